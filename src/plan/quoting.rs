//! Divides a shell script into parts by how each is quoted.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    None,
    Double,
    Single,
    /// `$'…'`
    Escapes,
    /// `$((…))`, where some shells run what a variable holds.
    Arithmetic,
    HereDocument,
    /// The body of a here-document whose delimiter is quoted.
    LiteralHereDocument,
    /// The quoted word after `<<`.
    LiteralDelimiter,
    /// A comment, a character after a backslash, or the line that ends a here-document.
    Inert,
}

impl Quoting {
    pub fn expands(self) -> bool {
        matches!(self, Self::None | Self::Double | Self::Arithmetic | Self::HereDocument)
    }
}

struct PendingHereDocument {
    delimiter: String,
    is_literal: bool,
}

struct Scanner<'a> {
    script: &'a str,
    at: usize,
    /// The end of each part.
    ends: Vec<(Quoting, usize)>,
    /// What is open, innermost last, each with the text that closes it.
    open: Vec<(Quoting, &'static str)>,
    here_documents: Vec<PendingHereDocument>,
}

/// Together the parts are the whole script. A literal delimiter and its body are each one part, in the same order.
pub fn parts(script: &str) -> Vec<(Quoting, &str)> {
    let mut scanner = Scanner { script, at: 0, ends: Vec::new(), open: Vec::new(), here_documents: Vec::new() };
    while let Some(next) = scanner.rest().chars().next() {
        scanner.step(next);
    }
    let part = |start: &mut usize, (quoting, end)| Some((quoting, &script[std::mem::replace(start, end)..end]));
    scanner.ends.into_iter().scan(0, part).collect()
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a str {
        &self.script[self.at..]
    }

    fn take(&mut self, quoting: Quoting, bytes: usize) {
        self.at += bytes;
        match self.ends.last_mut() {
            Some((last, end)) if *last == quoting => *end = self.at,
            _ => self.ends.push((quoting, self.at)),
        }
    }

    fn step(&mut self, next: char) {
        use Quoting::{Arithmetic, Double, Escapes, Inert, Single};
        let (rest, (quoting, closer)) = (self.rest(), self.open.last().copied().unwrap_or((Quoting::None, "")));
        let openers: &[(&str, Quoting, &str)] = match quoting {
            Quoting::None => &[
                ("$((", Arithmetic, "))"),
                ("((", Arithmetic, "))"),
                ("$'", Escapes, "'"),
                ("(", Quoting::None, ")"),
                ("`", Quoting::None, "`"),
                ("'", Single, "'"),
                ("\"", Double, "\""),
            ],
            Double => &[("$((", Arithmetic, "))"), ("$(", Quoting::None, ")"), ("`", Quoting::None, "`")],
            Arithmetic => &[("(", Arithmetic, ")")],
            _ => &[],
        };
        let is_bare = quoting == Quoting::None;
        let starts_word = self.script[..self.at].chars().next_back().is_none_or(|last| " \t\n;(&|".contains(last));
        if next == '\\' && quoting != Single {
            self.take(Inert, rest.chars().take(2).map(char::len_utf8).sum());
        } else if !closer.is_empty() && rest.starts_with(closer) {
            self.take(quoting, closer.len());
            self.open.pop();
        } else if let Some(&(opener, inner, closer)) = openers.iter().find(|(opener, ..)| rest.starts_with(opener)) {
            self.take(inner, opener.len());
            self.open.push((inner, closer));
        } else if is_bare && next == '#' && starts_word {
            self.take(Inert, rest.find('\n').unwrap_or(rest.len()));
        } else if is_bare && rest.starts_with("<<<") {
            self.take(quoting, 3);
        } else if is_bare && rest.starts_with("<<") {
            self.delimiter();
        } else {
            self.take(quoting, next.len_utf8());
            if is_bare && next == '\n' {
                std::mem::take(&mut self.here_documents).into_iter().for_each(|pending| self.body(&pending));
            }
        }
    }

    fn delimiter(&mut self) {
        let after_operator = self.rest()[2..].trim_start_matches(['-', ' ', '\t']);
        self.take(Quoting::None, self.rest().len() - after_operator.len());
        let word =
            after_operator.split(|c: char| c.is_whitespace() || ";&|<>()".contains(c)).next().unwrap_or_default();
        let delimiter = word.replace(['\'', '"', '\\'], "");
        let is_literal = delimiter != word;
        self.take(if is_literal { Quoting::LiteralDelimiter } else { Quoting::None }, word.len());
        self.here_documents.push(PendingHereDocument { delimiter, is_literal });
    }

    fn body(&mut self, PendingHereDocument { delimiter, is_literal }: &PendingHereDocument) {
        let lines = self.rest().split_inclusive('\n');
        let length = lines.take_while(|line| line.trim_matches(['\t', '\n']) != delimiter).map(str::len).sum();
        self.take(if *is_literal { Quoting::LiteralHereDocument } else { Quoting::HereDocument }, length);
        self.take(Quoting::Inert, self.rest().split_inclusive('\n').next().map_or(0, str::len));
    }
}
