//! Where the user's files are, and reading them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Once;

use super::{Code, Error, Result};
use crate::decompose::{Clock, Reader};
use crate::plan::{Calendar, Moment};
use crate::store::FIXED_PRESENT;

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

/// A `PDE_NOW` that is no time must not pass for the system's clock.
pub(super) fn check_present() -> Result<()> {
    FIXED_PRESENT.as_ref().map(drop).map_err(|now| {
        let message = format!("PDE_NOW is \"{}\", which is not a date", crate::text::clip(now, 40));
        Error::new(Code::InvalidConfig, message, "Write it as 2027-03-01T09:00, or unset it.")
    })
}

/// `PDE_NOW`, or the system's clock.
pub fn now() -> Moment {
    FIXED_PRESENT.clone().ok().flatten().unwrap_or_else(|| jiff::Timestamp::now().into())
}

/// A reader that also knows the date, and the user's own words, playbooks and calendar.
pub fn user_reader() -> Result<Reader> {
    check_present()?;
    // Looking up the time zone takes about as long, so the two go on side by side.
    static PRELOADING: Once = Once::new();
    PRELOADING.call_once(|| _ = std::thread::Builder::new().spawn(Reader::preload));
    Ok(reader_with_user_files()?.with_clock(Clock::Running(|| now().date())).with_calendar(user_calendar()?))
}

fn user_calendar() -> Result<Calendar> {
    let Some(path) = config_folder().map(|folder| folder.join("calendar.toml")) else { return Ok(Calendar::default()) };
    let read = read_config_file(&path)?.map(|text| crate::format::read_calendar(&text)).transpose();
    let calendar = read.map_err(|error| Error {
        code: Code::InvalidConfig,
        message: format!("{}: {error}", path.display()),
        ..error.into()
    })?;
    Ok(calendar.unwrap_or_default())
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
