//! A copy of the text that CommonMark reads as its writer meant it.
//!
//! CommonMark finds no list in "•", "a)" or "Step 2:" lines, takes an indented list for code, and ends a fence at an
//! unindented line. Only the starts of lines are changed, so every place in the copy maps back to the text.

use std::ops::Range;

const BULLETS: [char; 7] = ['•', '◦', '▪', '‣', '·', '●', '・'];
const BOXES: [(char, &str); 7] = [
    ('☐', "- [ ] "),
    ('⬜', "- [ ] "),
    ('☑', "- [x] "),
    ('☒', "- [x] "),
    ('✅', "- [x] "),
    ('✓', "- [x] "),
    ('✔', "- [x] "),
];

/// Where the kept part of a line starts.
struct Line {
    start_in_copy: usize,
    in_copy: usize,
    in_text: Range<usize>,
}

#[derive(Default)]
pub struct Source {
    pub copy: String,
    lines: Vec<Line>,
    pub front_matter: Option<Range<usize>>,
}

/// What the lines so far have left open.
#[derive(Default)]
struct Open<'a> {
    /// The marks of a fence, and its indentation.
    fence: Option<(&'a str, usize)>,
    /// Inside `:::note`.
    colon_note: bool,
    /// The indentation of `!!! note`.
    indented_note: Option<usize>,
}

impl Source {
    pub fn of(text: &str) -> Self {
        let mut source = Self { front_matter: front_matter(text), ..Self::default() };
        let mut start = source.front_matter.as_ref().map_or(0, |matter| matter.end);
        let lines = || text[source.front_matter.as_ref().map_or(0, |matter| matter.end)..].split_inclusive('\n');
        let lines: Vec<&str> = lines().flat_map(split_at_lone_returns).collect();
        let margin = lines.iter().filter(|line| !line.trim().is_empty()).map(|line| indent(line)).min().unwrap_or(0);
        let mut open = Open::default();
        for whole in lines {
            let line = whole.trim_end_matches(['\n', '\r']);
            let end = start + line.len();
            let line = line.trim_start_matches('\u{feff}');
            let line = line.char_indices().nth(margin).map_or("", |(at, _)| &line[at..]);
            let (prefix, kept) = open.rewrite(line);
            let start_in_copy = source.copy.len();
            source.copy += &prefix;
            source.lines.push(Line { start_in_copy, in_copy: source.copy.len(), in_text: end - kept.len()..end });
            source.copy += &kept.replace('\0', " ");
            source.copy.push('\n');
            start += whole.len();
        }
        source
    }

    /// The place in the text of a place in the copy.
    pub fn place(&self, at: usize) -> usize {
        let line = self.lines.partition_point(|line| line.start_in_copy <= at).saturating_sub(1);
        self.lines
            .get(line)
            .map_or(0, |line| line.in_text.end.min(line.in_text.start + at.saturating_sub(line.in_copy)))
    }
}

impl<'a> Open<'a> {
    /// A new start for the line, and the end of it that is kept.
    fn rewrite(&mut self, line: &'a str) -> (String, &'a str) {
        let (body, depth) = (line.trim_start(), indent(line));
        let margin = line[..line.len() - body.len()].replace(|c| c != '\t', " ");
        if let Some((marks, opened_at)) = self.fence {
            let closes = body.starts_with(marks) && fence_marks(body) == Some(body.trim_end());
            self.fence = self.fence.filter(|_| !closes);
            let quote = if self.colon_note { "> " } else { "" };
            // A line that is less indented than its fence would end the item around it.
            let is_misplaced = depth < opened_at && !line.starts_with('\t');
            let padding = if is_misplaced { " ".repeat(opened_at) } else { String::new() };
            let margin = if closes && is_misplaced { "" } else { &margin };
            return (format!("{quote}{padding}{margin}"), body);
        }
        self.indented_note = self.indented_note.filter(|&opened_at| body.is_empty() || depth > opened_at);
        if let Some(opened_at) = self.indented_note {
            return (" ".repeat(opened_at) + "> ", body);
        }
        if body.starts_with("!!! ") || body.starts_with("??? ") {
            self.indented_note = Some(depth);
            return (String::new(), "");
        }
        if let Some(kind) = body.strip_prefix(":::") {
            self.colon_note = !kind.trim_matches([':', ' ']).is_empty() && depth == 0;
            return (String::new(), "");
        }
        // These tags only fold or style the Markdown inside them, which CommonMark would take for HTML.
        if ["{{<", "{{%", "{%", "<details", "</details", "<summary", "<br", "<img", "<a "]
            .iter()
            .any(|tag| body.starts_with(tag))
        {
            return (String::new(), "");
        }
        self.fence = fence_marks(body).map(|marks| (marks, depth));
        if self.fence.is_none()
            && let Some(marks) = body.strip_prefix(['-', '*']).map(str::trim_start).and_then(fence_marks)
        {
            self.fence = Some((marks, depth + 2));
        }
        let quote = if self.colon_note { "> " } else { "" };
        let (mark, kept) = list_mark(body).unwrap_or((String::new(), body));
        (format!("{quote}{margin}{mark}"), kept)
    }
}

fn indent(line: &str) -> usize {
    line.chars().take_while(|c| c.is_whitespace()).count()
}

fn split_at_lone_returns(line: &str) -> impl Iterator<Item = &str> {
    let has_lone_return = line.trim_end().contains('\r');
    line.split_inclusive(move |c| has_lone_return && c == '\r')
}

fn fence_marks(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let rest = line.trim_start_matches(mark);
    Some(&line[..line.len() - rest.len()]).filter(|marks| marks.len() >= 3 && !rest.contains('`'))
}

/// CommonMark's mark for an item, and the item's words.
fn list_mark(line: &str) -> Option<(String, &str)> {
    if let Some(rest) = line.strip_prefix(BULLETS) {
        return Some(("- ".into(), rest.trim_start()));
    }
    if let Some((mark, rest)) = BOXES.iter().find_map(|&(sign, mark)| Some((mark, line.strip_prefix(sign)?))) {
        return Some((mark.into(), rest.trim_start()));
    }
    if ["[ ]", "[x]", "[X]", "[]"].iter().any(|mark| line.strip_prefix(mark).is_some_and(|rest| rest.starts_with(' ')))
    {
        return Some(("- ".into(), line));
    }
    let (label, rest) = line.split_once(char::is_whitespace)?;
    match label.as_bytes() {
        [letter @ b'a'..=b'z', b')'] | [b'(', letter @ b'a'..=b'z', b')'] | [letter @ b'a'..=b'h', b'.'] => {
            Some((format!("{}. ", letter - b'a' + 1), rest))
        }
        _ if label.eq_ignore_ascii_case("step") => {
            let (number, rest) = rest.split_once(char::is_whitespace)?;
            Some((format!("{}. ", number.strip_suffix([':', '.', ')'])?.parse::<u16>().ok()?), rest))
        }
        // A word processor leaves no-break spaces, and CommonMark wants a plain one after a mark.
        _ if line[label.len()..].starts_with('\u{a0}') => Some((format!("{label} "), rest))
            .filter(|_| label.chars().all(|c| c.is_ascii_digit() || "-*+#.)>".contains(c))),
        _ => None,
    }
}

/// Fields between two rules at the very top.
fn front_matter(text: &str) -> Option<Range<usize>> {
    let mut lines = text.split_inclusive('\n');
    let first = lines.next()?;
    let rule = Some(first.trim_start_matches('\u{feff}').trim_end()).filter(|rule| matches!(*rule, "---" | "+++"))?;
    let mut end = first.len();
    for (number, line) in lines.enumerate() {
        end += line.len();
        let is_field = line.split_once([':', '=']).is_some_and(|(key, _)| !key.trim().contains(' '));
        match () {
            () if line.trim_end() == rule => return Some(0..end),
            () if number == 0 && !is_field && !line.starts_with('#') => return None,
            () => {}
        }
    }
    None
}
