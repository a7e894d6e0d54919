//! As much of the shell's syntax as it takes to tell where a command ends.

/// Each top-level command, with the lines that carry it on.
pub fn commands(script: &str) -> impl Iterator<Item = &str> {
    statements(script).into_iter().map(str::trim).filter(|command| !command.is_empty() && !command.starts_with('#'))
}

/// The same with comments and empty lines, so that together they are the whole script.
pub fn statements(script: &str) -> Vec<&str> {
    if !script.is_empty() && !script.trim_end_matches('\n').contains('\n') && !script.ends_with("\n\n") {
        return vec![script];
    }
    let (mut found, mut start, mut end, mut syntax) = (Vec::new(), 0, 0, Syntax::default());
    for line in script.split_inclusive('\n') {
        syntax.take(line.trim_end_matches('\n'));
        end += line.len();
        if !syntax.is_open() || end == script.len() {
            found.push(&script[std::mem::replace(&mut start, end)..end]);
        }
    }
    found
}

/// What the lines so far have left open.
#[derive(Default)]
pub struct Syntax {
    quote: Option<char>,
    pub here_document: Option<String>,
    pub is_continued: bool,
    /// Loops, conditions and brackets.
    depth: usize,
}

impl Syntax {
    pub fn is_open(&self) -> bool {
        self.quote.is_some() || self.here_document.is_some() || self.is_continued || self.depth > 0
    }

    pub fn take(&mut self, line: &str) {
        if let Some(end) = &self.here_document {
            return self.here_document = Some(end.clone()).filter(|end| end != line.trim());
        }
        // The line with what is quoted or escaped left out.
        let mut bare = String::new();
        let mut chars = line.char_indices();
        while let Some((at, c)) = chars.next() {
            match (self.quote, c) {
                (None | Some('"'), '\\') => bare.push(if chars.next().is_some() { '_' } else { '\\' }),
                (Some(quote), _) => self.quote = Some(quote).filter(|&quote| quote != c),
                (None, '\'' | '"') => {
                    self.quote = Some(c);
                    bare.push('_');
                }
                (None, '#') if bare.is_empty() || bare.ends_with(char::is_whitespace) => break,
                (None, '<') if bare.ends_with('<') && !bare.ends_with("<<") => {
                    let word = line[at + 1..].trim_start_matches(['-', ' ', '\'', '"', '\\']);
                    let word = word.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
                    self.here_document = word.starts_with(char::is_alphabetic).then(|| word.to_owned());
                    bare.push(c);
                }
                (None, _) => bare.push(c),
            }
        }
        let bare = bare.trim_end();
        self.is_continued = bare.ends_with(['\\', '|']) || bare.ends_with("&&");
        for command in bare.split([';', '|', '&']) {
            match command.split_whitespace().find(|word| !matches!(*word, "do" | "then" | "else")) {
                Some("for" | "while" | "until" | "if" | "case") => self.depth += 1,
                Some("done" | "fi" | "esac") => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
        }
        self.depth = (self.depth + bare.matches('(').count()).saturating_sub(
            bare.matches(')').count().min(bare.matches('(').count() + usize::from(bare.trim_start().starts_with(')'))),
        );
    }
}
