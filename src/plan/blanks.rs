//! Turns a blank such as `<VERSION>` into a reference to a variable, so that its value is never read as code.

use super::quoting::{Quoting, parts};
use super::settings::Parameter;

/// These hand their words to another shell, or work them out as a sum, so quoting does not protect a value.
const READS_AGAIN: [&str; 16] = [
    "eval ", "ssh ", "sh -c", "sh -lc", "sh -ec", "su ", "watch ", "trap ", "((", "let ", " -eq ", " -ne ", " -lt ",
    " -le ", " -gt ", " -ge ",
];
const SHELLS: [&str; 6] = ["sh", "bash", "zsh", "dash", "ksh", "/bin/sh"];

impl Parameter {
    /// Not its own name, which a step of the document may give another value.
    pub fn blank_variable(&self) -> String {
        format!("PDE_PARAM_{}", self.name)
    }

    pub fn is_blank_in(&self, script: &str) -> bool {
        self.blanks.iter().any(|blank| script.contains(blank))
    }

    /// Whether the script may read the blank's value as code after all.
    pub fn is_read_again_by(&self, script: &str) -> bool {
        let feeds_shell = || {
            let lines = script.lines().filter(|line| line.contains("<<") || line.contains('|'));
            lines.flat_map(|line| line.split([' ', '<', '|'])).any(|word| SHELLS.contains(&word))
        };
        let has = |sign: &&str| {
            let is_word = |at: usize| !script[..at].ends_with(|c: char| c.is_alphanumeric() || c == '-');
            script
                .match_indices(sign)
                .any(|(at, _)| is_word(at) || sign.starts_with([' ', '(']) || sign.starts_with("sh "))
        };
        self.is_blank_in(script) && (READS_AGAIN.iter().any(has) || feeds_shell())
    }
}

/// The script with each blank replaced by its variable, quoted as its place needs.
pub fn fill(script: &str, parameters: &[Parameter]) -> String {
    let used: Vec<&Parameter> = parameters.iter().filter(|parameter| parameter.is_blank_in(script)).collect();
    if used.is_empty() {
        return script.into();
    }
    let parts = parts(script);
    let has_blank = |part: &str| used.iter().any(|parameter| parameter.is_blank_in(part));
    let mut literal_bodies = parts.iter().filter(|(quoting, _)| *quoting == Quoting::LiteralHereDocument);
    let mut filled = String::new();
    for &(quoting, part) in &parts {
        let (part, before, after) = match quoting {
            Quoting::None => (part.into(), "\"", "\""),
            Quoting::Double | Quoting::Arithmetic | Quoting::HereDocument => (part.into(), "", ""),
            Quoting::Single => (part.into(), "'\"", "\"'"),
            Quoting::Escapes => (part.into(), "'\"", "\"$'"),
            // The here-document has to expand the variable, and nothing else.
            Quoting::LiteralHereDocument if has_blank(part) => {
                (part.replace('\\', r"\\").replace('$', r"\$").replace('`', r"\`"), "", "")
            }
            Quoting::LiteralDelimiter if literal_bodies.next().is_some_and(|(_, body)| has_blank(body)) => {
                (part.replace(['\'', '"', '\\'], ""), "", "")
            }
            Quoting::LiteralHereDocument | Quoting::LiteralDelimiter | Quoting::Inert => {
                filled += part;
                continue;
            }
        };
        let mut rest = part.as_str();
        while let Some((at, blank, parameter)) = first_blank(rest, &used) {
            filled.extend([&rest[..at], before, "${", &parameter.blank_variable(), "}", after]);
            rest = &rest[at + blank.len()..];
        }
        filled += rest;
    }
    filled
}

/// `${TAG}` is a variable, also where `{TAG}` is a blank.
fn first_blank<'a>(text: &str, parameters: &[&'a Parameter]) -> Option<(usize, &'a str, &'a Parameter)> {
    let blanks = parameters.iter().flat_map(|&parameter| parameter.blanks.iter().map(move |blank| (blank, parameter)));
    let found = blanks.filter_map(|(blank, parameter)| {
        let mut places = text.match_indices(blank.as_str()).map(|(at, _)| at);
        Some((places.find(|&at| !(blank.starts_with('{') && text[..at].ends_with('$')))?, blank.as_str(), parameter))
    });
    found.min_by_key(|&(at, blank, _)| (at, usize::MAX - blank.len()))
}
