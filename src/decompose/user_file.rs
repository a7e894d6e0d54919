//! Reading the user's words and playbooks, with errors that point at the line.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::plan::Millis;
use crate::text::LineIndex;

/// A fault in the user's words or playbooks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}, line {line}: {problem}")]
pub struct UserFileError {
    file: String,
    line: usize,
    /// What is wrong, and what would be right.
    problem: String,
}

impl UserFileError {
    pub(super) fn at(file: &str, contents: &str, byte: usize, problem: impl Into<String>) -> Self {
        let line = LineIndex::of(contents).at(byte);
        Self { file: file.into(), line, problem: problem.into() }
    }
}

pub fn parse<T: DeserializeOwned>(file: &str, contents: &str) -> Result<T, UserFileError> {
    toml::from_str(contents).map_err(|error| {
        let problem = error
            .message()
            .replace("unknown variant", "unknown name")
            .replace("unknown field", "unknown key")
            .replace("missing field", "add the missing key")
            .replace("a sequence", "a list such as [\"one\", \"two\"]");
        UserFileError::at(file, contents, error.span().map_or(0, |span| span.start), problem.trim())
    })
}

/// A length of time as people write it: "1h 30m".
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Length(pub Millis);

impl TryFrom<String> for Length {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map(Self)
    }
}

impl From<Length> for String {
    fn from(length: Length) -> Self {
        length.0.exact()
    }
}
