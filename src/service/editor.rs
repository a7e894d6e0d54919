//! The user's own editor.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::NamedTempFile;

use super::{Code, Error, Result};
use crate::format;

/// Opens a plan file's text in `$VISUAL` or `$EDITOR`, and returns it as it was saved.
pub fn edit_in_editor(text: &str) -> Result<String> {
    let chosen = ["VISUAL", "EDITOR"].iter().filter_map(|name| std::env::var(name).ok()).find(|e| !e.trim().is_empty());
    let editor = chosen.or_else(|| io::stdin().is_terminal().then(|| "vi".into())).ok_or_else(|| {
        Error::new(Code::NoTerminal, "there is no terminal for an editor", "Give the edited plan file with -f.")
    })?;
    let file = file_with(text)?;
    // Through the shell, as git does it, so that the editor may have arguments. Its output stays out of a pipe.
    let status = Command::new("sh")
        .args(["-c", &format!("{editor} \"$@\""), "sh"])
        .arg(file.path())
        .stdout(if io::stdout().is_terminal() { Stdio::inherit() } else { io::stderr().into() })
        .status()
        .map_err(unusable)?;
    let saved = std::fs::read(file.path()).map_err(unusable)?;
    let problem = match format::decode(&saved) {
        Ok(edited) if status.success() => return Ok(edited),
        Err(error) if status.success() => error.to_string(),
        _ => format!("the editor `{editor}` failed ({status})"),
    };
    let suggestion = match saved == text.as_bytes() {
        true => "Nothing was changed. VISUAL or EDITOR names the editor.".into(),
        false => format!("The plan was not changed. What you saved is in {}.", kept(file)?.display()),
    };
    Err(Error::new(Code::IoError, problem, suggestion))
}

/// Puts an edit that could not be stored where its writer can go on with it.
pub fn keep_in_file(text: &str) -> Result<PathBuf> {
    kept(file_with(text)?)
}

fn file_with(text: &str) -> Result<NamedTempFile> {
    let mut file = tempfile::Builder::new().prefix("pde-plan-").suffix(".toml").tempfile().map_err(unusable)?;
    file.write_all(text.as_bytes()).map_err(unusable)?;
    Ok(file)
}

fn kept(file: NamedTempFile) -> Result<PathBuf> {
    file.into_temp_path().keep().map_err(|error| unusable(error.error))
}

fn unusable(error: io::Error) -> Error {
    let message = format!("the plan could not be handed to the editor and back: {error}");
    Error::new(Code::IoError, message, "Check that the folder in TMPDIR is writable.")
}
