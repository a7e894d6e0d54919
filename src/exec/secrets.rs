//! The values of a run's secret parameters, which stay in memory and are masked in all that is stored.

use std::collections::BTreeMap;

use crate::plan::Plan;

const MASK: &[u8] = b"***";

/// By name. It has no `Debug`, so that no trace can show it.
#[derive(Clone, Default)]
pub struct Secrets(pub BTreeMap<String, String>);

impl Secrets {
    /// Those that this process has in its environment.
    pub fn from_environment(plan: &Plan) -> Self {
        let names = plan.parameters().iter().filter(|parameter| parameter.secret).map(|parameter| &parameter.name);
        let value = |name: &String| Some((name.clone(), std::env::var(name).ok().filter(|value| !value.is_empty())?));
        Self(names.filter_map(value).collect())
    }

    /// The longest secret that the bytes begin with.
    fn at_start(&self, bytes: &[u8]) -> Option<(&String, &String)> {
        let found = self.0.iter().filter(|(_, value)| !value.is_empty() && bytes.starts_with(value.as_bytes()));
        found.max_by_key(|(_, value)| value.len())
    }

    fn replaced(&self, text: &str, with: impl Fn(&str) -> String) -> String {
        let (mut replaced, mut rest) = (String::new(), text);
        while let Some(next) = rest.chars().next() {
            let (piece, length) = match self.at_start(rest.as_bytes()) {
                Some((name, value)) => (with(name), value.len()),
                None => (next.into(), next.len_utf8()),
            };
            replaced += &piece;
            rest = &rest[length..];
        }
        replaced
    }

    pub fn masked(&self, text: &str) -> String {
        self.replaced(text, |_| String::from_utf8_lossy(MASK).into_owned())
    }

    /// For a value that is stored and used again. No variable can hold a NUL, so two of them mark a secret's name.
    pub fn concealed(&self, text: &str) -> String {
        self.replaced(text, |name| format!("\0{name}\0"))
    }

    pub fn revealed(&self, text: &str) -> String {
        let value = |name: &str| self.0.get(name).map_or("", String::as_str);
        text.split('\0').enumerate().map(|(place, part)| if place % 2 == 0 { part } else { value(part) }).collect()
    }
}

/// Masks one stream. What could be the start of a secret is held back until more of the stream has come.
#[derive(Default)]
pub struct Masker {
    held: Vec<u8>,
}

impl Masker {
    /// `None` ends the stream.
    pub fn pass(&mut self, secrets: &Secrets, more: Option<&[u8]>) -> Vec<u8> {
        self.held.extend(more.unwrap_or_default());
        let (mut passed, mut at) = (Vec::with_capacity(self.held.len()), 0);
        while let rest @ [first, ..] = &self.held[at..] {
            let may_grow = |secret: &String| secret.len() > rest.len() && secret.as_bytes().starts_with(rest);
            if more.is_some() && secrets.0.values().any(may_grow) {
                break;
            }
            match secrets.at_start(rest) {
                Some((_, secret)) => {
                    passed.extend(MASK);
                    at += secret.len();
                }
                None => {
                    passed.push(*first);
                    at += 1;
                }
            }
        }
        self.held.drain(..at);
        passed
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::samples::for_seeds;

    #[test]
    fn a_secret_is_masked_wherever_the_reads_split_it() {
        let secrets = Secrets([("A", "abab"), ("B", "ababé")].map(|(name, value)| (name.into(), value.into())).into());
        for_seeds(300, |rng| {
            let text: String = (0..rng.usize(..12)).map(|_| ["ab", "a", "é", "x\n"][rng.usize(..4)]).collect();
            let (mut masker, mut rest, mut passed) = (Masker::default(), text.as_bytes(), Vec::new());
            while let Some(read) = rest.split_off(..rng.usize(1..4).min(rest.len())).filter(|read| !read.is_empty()) {
                passed.extend(masker.pass(&secrets, Some(read)));
            }
            passed.extend(masker.pass(&secrets, None));
            let expected = secrets.masked(&text);
            assert!(!expected.contains("abab"));
            assert_eq!(String::from_utf8(passed).unwrap(), expected);
            assert_eq!(secrets.revealed(&secrets.concealed(&text)), text);
        });
    }
}
