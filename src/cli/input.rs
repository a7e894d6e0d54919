//! Reads an intention, a plan file or a table from an argument, a file or stdin, and never more than the limit.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::decompose::Options;
use crate::format::{self, FormatError, Kind};
use crate::plan::{Draft, Limit};
use crate::service::{Code, Error, Result, user_reader};

const STDIN: &str = "-";

pub fn read_file(path: &Path, options: Options) -> Result<Draft> {
    let text = text_of(path, Kind::of(path))?;
    format::read(&user_reader()?, &text, Kind::of(path), options).map_err(|error| in_file(path, error))
}

/// The contents of a file, or of stdin for `-`.
pub fn text_of(path: &Path, kind: Kind) -> Result<String> {
    let unreadable = |error: io::Error| {
        let message = format!("cannot read {}: {}", name(path), error.kind());
        Error::new(
            Code::IoError,
            message.replace("entity not found", "no such file"),
            "Check the path and its permissions.",
        )
    };
    let mut source: Box<dyn Read> =
        if path == STDIN { Box::new(io::stdin()) } else { Box::new(File::open(path).map_err(unreadable)?) };
    let mut bytes = Vec::new();
    let mut read_past = |limit: Limit, bytes: &mut Vec<u8>| {
        source.by_ref().take((limit.most() + 1 - bytes.len()) as u64).read_to_end(bytes).map_err(unreadable)
    };
    if read_past(Limit::TextBytes, &mut bytes)? > Limit::TextBytes.most() {
        let limit = kind.limit(&bytes);
        read_past(limit, &mut bytes)?;
        limit.check(bytes.len())?;
    }
    format::decode_file(&bytes).map_err(|error| in_file(path, error))
}

/// The error, naming the file that it is in.
pub fn in_file(path: &Path, error: FormatError) -> Error {
    let separator = match error {
        FormatError::Invalid { line: Some(_), .. } => ", ",
        FormatError::Invalid { line: None, .. } => ": ",
        FormatError::Reading(_) | FormatError::TooLarge(_) => return error.into(),
    };
    let error = Error::from(error);
    Error { message: format!("{}{separator}{}", name(path), error.message), ..error }
}

fn name(path: &Path) -> String {
    if path == STDIN { "stdin".into() } else { path.display().to_string() }
}
