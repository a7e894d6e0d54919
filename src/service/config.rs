//! Where the user's files are, and reading them.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Code, Error, Result};
use crate::decompose::{Clock, Reader};

/// `PDE_CONFIG_DIR`, or `pde` in the user's config folder.
pub fn config_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("PDE_CONFIG_DIR").filter(|folder| !folder.is_empty());
    chosen.map(PathBuf::from).or_else(|| Some(dirs::config_dir()?.join("pde")))
}

pub(super) fn default_database() -> Result<PathBuf> {
    let homeless = || {
        Error::new(
            Code::DatabaseUnavailable,
            "there is no data folder for this user",
            "Name a file with --db or PDE_DB.",
        )
    };
    Ok(dirs::data_dir().ok_or_else(homeless)?.join("pde").join("pde.db"))
}

/// The text of a file in the config folder, if it is there.
pub fn read_config_file(path: &Path) -> Result<Option<String>> {
    let invalid = |problem: String| {
        Error::new(Code::InvalidConfig, format!("{}: {problem}", path.display()), "Mend the file, or move it aside.")
    };
    match fs::read(path) {
        Ok(bytes) => crate::format::decode(&bytes).map(Some).map_err(|error| invalid(error.to_string())),
        Err(error) if matches!(error.kind(), std::io::ErrorKind::NotFound | std::io::ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(invalid(error.to_string())),
    }
}

/// `PDE_NOW`, or the system's clock.
fn clock() -> Result<Clock> {
    let Some(now) = std::env::var_os("PDE_NOW").filter(|now| !now.is_empty()) else {
        return Ok(Clock::Running(|| jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::system()).date()));
    };
    let now = now.to_string_lossy();
    now.parse().map(Clock::Fixed).map_err(|_| {
        let message = format!("PDE_NOW is \"{}\", which is not a date", crate::text::clip(&now, 40));
        Error::new(Code::InvalidConfig, message, "Write it as 2027-03-01T09:00, or unset it.")
    })
}

/// A reader that also knows the date, and the user's own words and playbooks.
pub fn user_reader() -> Result<Reader> {
    Ok(reader_with_user_files()?.with_clock(clock()?))
}

fn reader_with_user_files() -> Result<Reader> {
    let Some(folder) = config_folder() else { return Ok(Reader::default()) };
    let named = |path: PathBuf| Ok(read_config_file(&path)?.map(|text| (path.display().to_string(), text)));
    let listed = fs::read_dir(folder.join("playbooks")).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<PathBuf> = listed.filter(|path| path.extension().is_some_and(|kind| kind == "toml")).collect();
    paths.sort();
    let playbooks: Vec<(String, String)> =
        paths.into_iter().filter_map(|path| named(path).transpose()).collect::<Result<_>>()?;
    let words = named(folder.join("words.toml"))?;

    fn borrowed((name, text): &(String, String)) -> (&str, &str) {
        (name, text)
    }
    Reader::with_user_files(words.as_ref().map(borrowed), &playbooks.iter().map(borrowed).collect::<Vec<_>>())
        .map_err(|error| Error::new(Code::InvalidConfig, error, "Mend the file, or move it aside."))
}
