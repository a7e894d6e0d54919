//! Turns a blank such as `<VERSION>` into a reference to a variable, so that its value is never read as code.

use super::quoting::{Quoting, parts};
use super::settings::Parameter;

/// These hand their words to another shell, so quoting does not protect a value.
const RUNNERS: [&str; 5] = ["eval", "ssh", "su", "watch", "trap"];
/// On a line with one of these, some shells run what a value holds.
const ARITHMETIC: [&str; 8] = ["((", "let ", " -eq ", " -ne ", " -lt ", " -le ", " -gt ", " -ge "];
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
        let hands_on = |line: &str| {
            let words: Vec<&str> =
                line.split([' ', '\t', '<', '|', ';', '(', '&']).filter(|word| !word.is_empty()).collect();
            let takes_script =
                |rest: &[&str]| rest.first().is_none_or(|flag| flag.starts_with('-')) || line.contains("<<");
            let starts_shell = (0..words.len()).any(|at| SHELLS.contains(&words[at]) && takes_script(&words[at + 1..]));
            starts_shell || words.iter().any(|word| RUNNERS.contains(word))
        };
        let computes = |line: &str| self.is_blank_in(line) && ARITHMETIC.iter().any(|sign| line.contains(sign));
        self.is_blank_in(script) && script.lines().any(|line| hands_on(line) || computes(line))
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
