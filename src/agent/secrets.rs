//! Takes keys out of text.

use std::ops::Range;

const MARK: &str = "[redacted]";
/// This much of a key in a row is hidden too: providers quote parts of keys, and output is cut anywhere.
const PIECE_CHARS: usize = 12;
/// What people give to local servers that ask for a key and never read it. Hiding these would only garble answers.
const PLACEHOLDERS: [&str; 6] = ["none", "empty", "dummy", "ollama", "lm-studio", "not-needed"];
const SHORTEST_KEY: usize = 4;

#[derive(Clone, Default)]
pub(super) struct Secrets {
    pieces: Vec<String>,
}

impl Secrets {
    pub fn add(&mut self, secret: &str) {
        if secret.len() < SHORTEST_KEY || PLACEHOLDERS.contains(&secret.to_lowercase().as_str()) {
            return;
        }
        let letters: Vec<char> = secret.chars().collect();
        self.pieces.extend(letters.windows(PIECE_CHARS.min(letters.len())).map(String::from_iter));
    }

    pub fn redact(&self, text: &str) -> String {
        let places = self.pieces.iter().flat_map(|piece| text.match_indices(piece.as_str()));
        let mut found: Vec<Range<usize>> = places.map(|(start, piece)| start..start + piece.len()).collect();
        found.sort_by_key(|place| place.start);
        let (mut safe, mut done) = (String::new(), 0);
        for place in found {
            if place.start > done || done == 0 {
                safe += &text[done..place.start];
                safe += MARK;
            }
            done = done.max(place.end);
        }
        safe + &text[done..]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redact(key: &str, text: &str) -> String {
        let mut secrets = Secrets::default();
        secrets.add(key);
        secrets.redact(text)
    }

    #[test]
    fn a_key_goes_whole_or_in_part() {
        let key = "sk-0123456789abcdéfghij";
        assert_eq!(redact(key, &format!("{key} is wrong, {key}")), "[redacted] is wrong, [redacted]");
        assert_eq!(redact(key, "cut: sk-0123456789a"), "cut: [redacted]");
        assert_eq!(redact(key, "89abcdéfghij at the start"), "[redacted] at the start");
        assert_eq!(redact("hunter2", "it is hunter2."), "it is [redacted].");
    }

    #[test]
    fn a_placeholder_is_no_secret() {
        assert_eq!(redact("ollama", "ask ollama"), "ask ollama");
        assert_eq!(redact("x", "text"), "text");
    }
}
