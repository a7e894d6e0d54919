//! The first layer: lines become headings, list items and paragraphs.
//!
//! It is for prose and small plain lists. A text with code, checkboxes or real sections is read by `document`.

use std::ops::Range;

use super::lexicon::{Cue, Lexicon};
use super::sentences::sentences;
use super::token::{Token, tokens};
use super::words::WordsExt;
use super::{clause, duration};

/// A line at least this long may have been wrapped by an editor.
const WRAPPED_LINE: usize = 60;
/// A line of more words than this is no title, unless it ends in a colon.
const LONGEST_TITLE: usize = 8;
const TAB_WIDTH: usize = 4;
/// The level of a heading made by bold type or a colon: below every `#` heading.
pub const MINOR_HEADING: usize = 7;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ListItem {
    pub indent: usize,
    /// The 2 of "2." or of "b)".
    pub number: Option<usize>,
    /// Struck out, so finished or dropped.
    pub is_struck: bool,
    /// Where the whole title is in quotes, and so taken as it stands: how many tokens it has.
    pub quoted: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockRole {
    Heading {
        level: usize,
    },
    Item(ListItem),
    Paragraph,
    /// A line after `>`, in a text that has a list of its own.
    Quotation,
}

#[derive(Debug)]
pub struct Block<'a> {
    pub role: BlockRole,
    pub tokens: Vec<Token<'a>>,
}

pub fn blocks<'a>(lexicon: &'a Lexicon, text: &'a str) -> Vec<Block<'a>> {
    let mut reader = LineReader { lexicon, text, blocks: Vec::new(), open_line: None, last_step: 0 };
    let mut start = 0;
    for line in text.split_inclusive(['\n', '\u{2028}', '\u{2029}']).flat_map(split_at_lone_returns) {
        reader.read(start, line.trim_end());
        start += line.len();
    }
    let is_quoted = |block: &Block| {
        let before = block.tokens.first().map_or("", |first| &text[..first.start]);
        before.trim_end_matches(|c: char| c.is_whitespace() && !matches!(c, '\n' | '\r')).ends_with('>')
    };
    let has_own_list = || text.lines().flat_map(|line| line.split('\r')).any(|line| item(line.trim_start()).is_some());
    if reader.blocks.iter().any(is_quoted) && has_own_list() {
        let quoted = reader.blocks.iter_mut().filter(|block| block.role == BlockRole::Paragraph && is_quoted(block));
        quoted.for_each(|block| block.role = BlockRole::Quotation);
    }
    let mut blocks: Vec<_> = reader.blocks.into_iter().flat_map(split_inline_list).collect();
    for index in 1..blocks.len() {
        if matches!(blocks[index].role, BlockRole::Item(_)) && introduces_list(&blocks[index - 1]) {
            blocks[index - 1].role = BlockRole::Heading { level: MINOR_HEADING };
        }
    }
    if let [goal, step, ..] = &mut blocks[..]
        && matches!(step.role, BlockRole::Item(ListItem { number: Some(1), .. }))
        && is_goal(lexicon, goal)
    {
        goal.role = BlockRole::Heading { level: MINOR_HEADING };
    }
    blocks
}

/// One short request, such as "Make tea.", which the numbered steps under it spell out.
fn is_goal(lexicon: &Lexicon, block: &Block) -> bool {
    let words = block.tokens.trimmed();
    let is_short =
        block.role == BlockRole::Paragraph && words.len() <= LONGEST_TITLE && !words.iter().any(Token::is_mark);
    let asks = |only: &clause::Clause| only.action().is_some() && only.marks.said.is_empty();
    is_short && matches!(&clause::clauses(lexicon, words)[..], [only] if asks(only))
}

fn split_at_lone_returns(line: &str) -> impl Iterator<Item = &str> {
    let has_lone_return = line.trim_end().contains('\r');
    line.split_inclusive(move |c| has_lone_return && c == '\r')
}

struct LineReader<'a> {
    lexicon: &'a Lexicon,
    text: &'a str,
    blocks: Vec<Block<'a>>,

    /// The length of the line before, if this one could continue it.
    open_line: Option<usize>,
    /// The number of the latest numbered item.
    last_step: usize,
}

impl LineReader<'_> {
    fn read(&mut self, start: usize, line: &str) {
        let end = start + line.len();
        let body = line.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '>' | '\u{feff}'));
        let indent = line[..line.len() - body.len()].chars().map(|c| if c == '\t' { TAB_WIDTH } else { 1 }).sum();
        let open_line = self.open_line.take();
        if body.len() > 2 && body.chars().all(|c| "=-*_".contains(c)) {
            if let Some(last) =
                self.blocks.last_mut().filter(|last| open_line.is_some() && last.role == BlockRole::Paragraph)
            {
                last.role = BlockRole::Heading { level: if body.starts_with('=') { 1 } else { 2 } };
            }
        } else if let Some((level, title)) = heading(body) {
            self.push(BlockRole::Heading { level }, end - title.len()..end);
        } else if let Some((item, rest)) =
            item(body).filter(|(item, rest)| !self.remarks_on_step(*item, end - rest.len()..end))
        {
            self.last_step = item.number.unwrap_or(self.last_step);
            self.push_item(ListItem { indent, ..item }, end - rest.trim_start().len()..end);
            self.open_line = Some(line.chars().count());
        } else if !body.is_empty() {
            self.push(BlockRole::Paragraph, end - body.len()..end);
            if let Some(length) = open_line {
                self.join_if_wrapped(length, indent);
            }
            self.open_line = Some(line.chars().count());
        }
    }

    /// "Step 3: after step 1", below a list that has its step 3.
    fn remarks_on_step(&self, item: ListItem, rest: Range<usize>) -> bool {
        let label = self.text[..rest.start]
            .trim_end()
            .trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, ':' | ' ' | '\u{a0}'));
        let is_named = label.get(label.len().saturating_sub(4)..).is_some_and(|word| word.eq_ignore_ascii_case("step"));
        is_named && item.number.is_some_and(|number| number <= self.last_step) && {
            let words = tokens(self.lexicon, self.text, rest);
            let steps = words.past([Cue::After, Cue::Before, Cue::Needs, Cue::Precedes]);
            let names_steps = steps.len() < words.len() && steps.past(Cue::Step).first().is_some_and(Token::is_number);
            names_steps || duration::whole(&words).is_some()
        }
    }

    fn push(&mut self, role: BlockRole, range: Range<usize>) {
        self.blocks.push(Block { role, tokens: tokens(self.lexicon, self.text, range) });
    }

    fn push_item(&mut self, item: ListItem, range: Range<usize>) {
        let line = &self.text[range.clone()];
        let closing = line.strip_prefix(['"', '“']).and_then(|rest| rest.rsplit_once(['"', '”']));
        let Some((title, remarks)) =
            closing.filter(|(_, remarks)| remarks.is_empty() || remarks.starts_with(" (") && remarks.ends_with(')'))
        else {
            return self.push(BlockRole::Item(item), range);
        };
        let start = range.start + line.chars().next().map_or(0, char::len_utf8);
        let mut words = tokens(self.lexicon, self.text, start..start + title.len());
        let role = BlockRole::Item(ListItem { quoted: Some(words.len()), ..item });
        words.extend(tokens(self.lexicon, self.text, range.end - remarks.len()..range.end));
        self.blocks.push(Block { role, tokens: words });
    }

    fn join_if_wrapped(&mut self, length_before: usize, indent: usize) {
        let [.., before, line] = &mut self.blocks[..] else { return };
        let Some(last) = before.tokens.last() else { return };
        let hangs = last.word == ","
            || last.is([Cue::Determiner, Cue::Conjunction, Cue::Be, Cue::Modal])
            || ["to", "of", "with", "for"].contains(&&*last.word);
        let joins = match before.role {
            BlockRole::Item(item) => hangs || indent > item.indent,
            _ => hangs || (length_before >= WRAPPED_LINE && !clause::opens_request(self.lexicon, &line.tokens)),
        };
        if joins {
            before.tokens.append(&mut line.tokens);
            self.blocks.pop();
        }
    }
}

fn heading(line: &str) -> Option<(usize, &str)> {
    let title = line.trim_start_matches('#');
    let level = line.len() - title.len();
    if (1..MINOR_HEADING).contains(&level) && (title.is_empty() || title.starts_with(char::is_whitespace)) {
        return Some((level, title));
    }
    let bold = line.trim_end_matches(':').strip_prefix("**")?.strip_suffix("**")?;
    (!bold.contains("**")).then_some((MINOR_HEADING, line))
}

fn item(line: &str) -> Option<(ListItem, &str)> {
    let is_gap = |rest: &&str| rest.is_empty() || rest.starts_with(char::is_whitespace);
    let bullet = line
        .strip_prefix(['-', '*', '+', '–', '—', '→'])
        .filter(is_gap)
        .or(line.strip_prefix(['•', '◦', '▪', '‣', '·', '●', '・']));
    let unmarked = bullet.unwrap_or(line).trim_start();
    let (number, rest) =
        numbered(unmarked).map_or((None, unmarked), |(number, rest)| (Some(number), rest.trim_start()));
    let is_struck = rest.starts_with("~~") && rest.ends_with("~~");
    (bullet.is_some() || number.is_some()).then_some((ListItem { indent: 0, number, is_struck, quoted: None }, rest))
}

/// "2.", "2)", "(2)", "b)", "ii.", "2.1", "Step 2:".
fn numbered(line: &str) -> Option<(usize, &str)> {
    let named = line.get(..4).filter(|word| word.eq_ignore_ascii_case("step") || word.eq_ignore_ascii_case("task"));
    let named = named.filter(|_| !line[4..].starts_with(char::is_alphabetic));
    let line = if named.is_some() { line[4..].trim_start() } else { line.strip_prefix('(').unwrap_or(line) };
    let (label, rest) =
        line.split_at(line.find(|c: char| !c.is_ascii_alphanumeric() && c != '.').unwrap_or(line.len()));
    let closed = rest
        .strip_prefix([')', ':'])
        .filter(|_| named.is_some() || !rest.starts_with(':') || label.parse::<u8>().is_ok());
    let dashed = || rest.trim_start().strip_prefix(['-', '–', '—']).filter(|_| label.parse::<u16>().is_ok());
    let is_outline = label.contains('.') && label.len() <= 5 && rest.trim_start().starts_with(char::is_uppercase);
    let rest = closed.or_else(dashed).or((label.ends_with('.') || is_outline).then_some(rest))?;
    let number =
        ordinal(label.trim_end_matches('.').rsplit('.').next().filter(|_| {
            !label.contains('.') || label.len() == 2 || label.starts_with(|c: char| c.is_ascii_digit())
        })?)?;
    (rest.is_empty() || rest.starts_with(char::is_whitespace)).then_some((number, rest))
}

/// The place that a list's label stands for.
pub fn ordinal(label: &str) -> Option<usize> {
    match label.to_ascii_lowercase().as_bytes() {
        [letter @ b'a'..=b'z'] => Some(usize::from(letter - b'a') + 1),
        b"ii" => Some(2),
        b"iii" => Some(3),
        b"iv" => Some(4),
        _ => label.trim_start_matches('#').parse().ok().filter(|&number| number < 100_000),
    }
}

/// "tonight: 1) this 2) that" is a list on one line.
fn split_inline_list(block: Block<'_>) -> Vec<Block<'_>> {
    let first = match block.role {
        BlockRole::Paragraph => 1,
        BlockRole::Item(ListItem { number: Some(1), quoted: None, .. }) => 2,
        _ => return vec![block],
    };
    let mut labels: Vec<Range<usize>> = Vec::new();
    for at in 0..block.tokens.len() {
        labels.extend(inline_label(&block.tokens, at, first + labels.len()));
    }
    let is_dotted = |label: &Range<usize>| block.tokens.word(label.end - 1) == ".";
    if first + labels.len() < if first == 2 && labels.iter().any(is_dotted) { 4 } else { 3 } {
        return vec![block];
    }
    let part = |role, tokens: &[_]| {
        let tokens = tokens.trimmed();
        let tokens =
            &tokens[..tokens.len() - tokens.last_cue([Cue::Conjunction, Cue::Then]).map_or(0, |(_, length)| length)];
        Block { role, tokens: tokens.to_vec() }
    };
    let last = labels.last().map_or(0, |label| label.end);
    let list_end = last + sentences(&block.tokens[last..]).next().map_or(0, <[_]>::len);
    let rest = (list_end < block.tokens.len())
        .then(|| Block { role: BlockRole::Paragraph, tokens: block.tokens[list_end..].to_vec() });
    let ends = labels.iter().skip(1).map(|label| label.start).chain([list_end]);
    let items = labels.iter().zip(ends).enumerate().map(|(index, (label, end))| {
        part(
            BlockRole::Item(ListItem { number: Some(first + index), ..ListItem::default() }),
            &block.tokens[label.end.min(end)..end],
        )
    });
    let role = if first == 1 { BlockRole::Heading { level: MINOR_HEADING } } else { block.role };
    [part(role, &block.tokens[..labels[0].start])].into_iter().chain(items).chain(rest).collect()
}

fn inline_label(tokens: &[Token], at: usize, number: usize) -> Option<Range<usize>> {
    let is_label = |token: &Token| !token.is_literal() && token.text.len() < 4 && ordinal(token.text) == Some(number);
    let token = &tokens[at];
    if let Some(inner) = token.aside() {
        return (matches!(inner, [only] if is_label(only)) && at + 1 < tokens.len()).then_some(at..at + 1);
    }
    let named = at > 0 && tokens[at - 1].is(Cue::Step);
    let start = at - usize::from(named);
    let after_break = start == 0 || tokens[start - 1].is_mark();
    let closes = match tokens.word(at + 1) {
        ")" => true,
        ":" => named,
        "." => token.is_number() && (after_break || (number > 1 && !named)),
        _ => false,
    };
    (closes && is_label(token) && at + 2 < tokens.len()).then_some(start..at + 2)
}

/// A short line, or one that ends in a colon, is the title of the list under it.
fn introduces_list(block: &Block) -> bool {
    let tokens = &block.tokens[..];
    let is_one_sentence = !tokens.iter().any(|token| token.is_mark() && matches!(&*token.word, "." | "!" | "?"));
    block.role == BlockRole::Paragraph
        && is_one_sentence
        && (tokens.len() <= LONGEST_TITLE || tokens.word(tokens.len() - 1) == ":")
}
