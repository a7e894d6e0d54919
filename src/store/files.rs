//! The files beside the database, and keeping them all private. The umask is left alone, as commands inherit it.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

/// Options that give a new file to its owner alone.
pub fn private() -> OpenOptions {
    let mut options = File::options();
    options.mode(0o600);
    options
}

/// Creates the folder and its missing parents for their owner alone. One that exists keeps its mode.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub(super) fn beside(database: &Path, suffix: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

pub(super) fn side_folder(database: &Path) -> PathBuf {
    beside(database, "-runs")
}

/// Tells a file from another that has taken its name.
pub(super) fn identity(file: &fs::Metadata) -> (u64, u64) {
    (file.dev(), file.ino())
}

/// A file that SQLite has open.
pub(super) struct OpenFile {
    path: PathBuf,
    identity: (u64, u64),
}

impl OpenFile {
    pub fn at(path: PathBuf) -> Option<Self> {
        Some(Self { identity: identity(&fs::metadata(&path).ok()?), path })
    }

    pub fn exists(&self) -> bool {
        nix::unistd::access(&self.path, nix::unistd::AccessFlags::F_OK).is_ok()
    }

    pub fn is_in_place(&self) -> bool {
        fs::metadata(&self.path).is_ok_and(|found| identity(&found) == self.identity)
    }
}

/// For what an earlier pde made. Of the folders that hold the database, only the default one is known to be pde's.
pub(super) fn make_all_private(database: &Path) {
    for suffix in ["", "-wal", "-shm"] {
        make_private(&beside(database, suffix));
    }
    let mut pending = vec![side_folder(database)];
    while let Some(path) = pending.pop() {
        if make_private(&path).is_some_and(|found| found.is_dir()) {
            pending.extend(fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path()));
        }
    }
    let data_folder = dirs::data_dir().and_then(|data| Some(data.canonicalize().ok()?.join("pde")));
    if let Some(folder) = data_folder.filter(|folder| database.parent() == Some(folder)) {
        make_private(&folder);
    }
}

/// Skips a symbolic link, and a file whose mode this user may not change.
fn make_private(path: &Path) -> Option<fs::Metadata> {
    let found = path.symlink_metadata().ok().filter(|found| !found.is_symlink())?;
    _ = fs::set_permissions(path, Permissions::from_mode(found.mode() & 0o700));
    Some(found)
}
