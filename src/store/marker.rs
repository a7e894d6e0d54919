//! A second sign that a run has a driver, which deleting the lock file does not remove.
//!
//! It is a shared lock on one byte of the folder that holds the database. The database itself will not do, as closing
//! a descriptor of it drops SQLite's locks. Only Linux can lock a folder so; elsewhere no run is ever marked.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::plan::RunId;

/// Once set, it lasts until this value is dropped or its process dies.
pub struct Marker {
    folder: File,
    byte: u64,
}

impl Marker {
    pub fn of(database: &Path, run: RunId) -> Option<Self> {
        // A copy of the database in the same folder has the same run ids.
        let (file, (high, low)) = (fs::metadata(database).ok()?.ino(), uuid::Uuid::from(run).as_u64_pair());
        Some(Self { folder: File::open(database.parent()?).ok()?, byte: high ^ low ^ file })
    }
}

#[cfg(target_os = "linux")]
mod system {
    use nix::fcntl::{FcntlArg, fcntl};
    use nix::libc::{self, c_int, c_short, off_t};

    impl super::Marker {
        /// Where the file system refuses, the lock file is all there is.
        pub fn set(&self) {
            _ = fcntl(&self.folder, FcntlArg::F_OFD_SETLK(&self.lock(libc::F_RDLCK)));
        }

        pub fn is_set_by_another(&self) -> bool {
            let mut probe = self.lock(libc::F_WRLCK);
            fcntl(&self.folder, FcntlArg::F_OFD_GETLK(&mut probe)).is_ok() && probe.l_type != libc::F_UNLCK as c_short
        }

        fn lock(&self, kind: c_int) -> libc::flock {
            let l_start = (self.byte % off_t::MAX as u64) as off_t;
            libc::flock { l_type: kind as c_short, l_whence: libc::SEEK_SET as c_short, l_start, l_len: 1, l_pid: 0 }
        }
    }
}

#[cfg(not(target_os = "linux"))]
impl Marker {
    pub fn set(&self) {
        _ = (&self.folder, self.byte);
    }

    pub fn is_set_by_another(&self) -> bool {
        false
    }
}
