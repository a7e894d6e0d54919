//! Starts a process in a session of its own, where it has no terminal to prompt on or to be hung up by.
//!
//! This is the only unsafe code. std can start a session only from `pre_exec`, which costs a full fork for every
//! command, and nix's `posix_spawn` cannot set the child's folder.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, OsStr, OsString, c_char, c_int};
use std::fs::File;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use nix::libc;
use nix::sys::signal::SigSet;
use nix::unistd::Pid;

#[cfg(not(target_vendor = "apple"))]
const NEW_SESSION: c_int = libc::POSIX_SPAWN_SETSID as c_int;
#[cfg(target_vendor = "apple")]
const NEW_SESSION: c_int = 0x400;

unsafe extern "C" {
    fn posix_spawn_file_actions_addchdir_np(actions: *mut libc::posix_spawn_file_actions_t, to: *const c_char)
    -> c_int;
}

pub struct Spawn<'a> {
    /// The program and its arguments. A bare name is looked up in this process's `PATH`, and a path in `folder`.
    pub words: &'a [CString],
    /// Each is `NAME=VALUE`.
    pub environment: &'a [&'a CStr],
    pub folder: &'a Path,
    /// Standard input, output and error.
    pub streams: [BorrowedFd<'a>; 3],
    /// It stays in this process's session and group, and so has its terminal.
    pub in_foreground: bool,
}

/// One of libc's structures. It is boxed because it may not move once it is initialised.
struct Owned<T> {
    value: Box<MaybeUninit<T>>,
    destroy: unsafe extern "C" fn(*mut T) -> c_int,
}

impl<T> Owned<T> {
    /// # Safety
    /// `init` and `destroy` must be libc's pair for `T`.
    unsafe fn new(
        init: unsafe extern "C" fn(*mut T) -> c_int,
        destroy: unsafe extern "C" fn(*mut T) -> c_int,
    ) -> io::Result<Self> {
        let mut value = Box::new_uninit();
        // SAFETY: `init` takes uninitialised memory of this size.
        checked(unsafe { init(value.as_mut_ptr()) })?;
        Ok(Self { value, destroy })
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: `new` initialised it, and it is never used again.
        unsafe { (self.destroy)(self.value.as_mut_ptr()) };
    }
}

fn checked(code: c_int) -> io::Result<()> {
    if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code)) }
}

fn pointers<'a>(strings: impl Iterator<Item = &'a CStr>) -> Vec<*mut c_char> {
    strings.map(|string| string.as_ptr().cast_mut()).chain([std::ptr::null_mut()]).collect()
}

pub fn c_string(text: impl AsRef<OsStr>) -> io::Result<CString> {
    CString::new(text.as_ref().as_bytes()).map_err(|_| io::Error::other("it holds a NUL character"))
}

pub fn variable(name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> io::Result<CString> {
    c_string([name.as_ref(), value.as_ref()].join("=".as_ref()))
}

impl Spawn<'_> {
    /// The child's pid is also its group's and its session's, unless it is in the foreground. It starts with no signal
    /// ignored or blocked.
    pub fn start(&self) -> io::Result<Pid> {
        let program = self.words.first().ok_or(io::ErrorKind::InvalidInput)?;
        // macOS starts a relative program in the child's folder, but looks for it in ours and reports ENOENT, so the
        // caller would start it again (rust-lang/rust#80537). In our own folder a script keeps its `$0`.
        let is_elsewhere = || std::env::current_dir().ok().is_none_or(|own| own != self.folder);
        let program = match OsStr::from_bytes(program.to_bytes()) {
            path if path.as_bytes().contains(&b'/') && Path::new(path).is_relative() && is_elsewhere() => {
                c_string(self.folder.join(path))?
            }
            _ => program.clone(),
        };
        let folder = c_string(self.folder)?;
        let words = pointers(self.words.iter().map(CString::as_c_str));
        let environment = pointers(self.environment.iter().copied());
        let session = if self.in_foreground { 0 } else { NEW_SESSION };
        let flags = session | libc::POSIX_SPAWN_SETSIGDEF | libc::POSIX_SPAWN_SETSIGMASK;
        let mut pid = 0;
        // SAFETY: both structures are initialised before use. Every string ends in NUL, both lists end in a null
        // pointer, all of them outlive the call, and `posix_spawnp` writes to none of them.
        unsafe {
            let mut actions = Owned::new(libc::posix_spawn_file_actions_init, libc::posix_spawn_file_actions_destroy)?;
            let mut attributes = Owned::new(libc::posix_spawnattr_init, libc::posix_spawnattr_destroy)?;
            let (actions, attributes) = (actions.value.as_mut_ptr(), attributes.value.as_mut_ptr());
            for (number, stream) in (0..).zip(self.streams) {
                checked(libc::posix_spawn_file_actions_adddup2(actions, stream.as_raw_fd(), number))?;
            }
            checked(posix_spawn_file_actions_addchdir_np(actions, folder.as_ptr()))?;
            checked(libc::posix_spawnattr_setsigdefault(attributes, SigSet::all().as_ref()))?;
            checked(libc::posix_spawnattr_setsigmask(attributes, SigSet::empty().as_ref()))?;
            checked(libc::posix_spawnattr_setflags(attributes, flags as libc::c_short))?;
            let (words, environment) = (words.as_ptr(), environment.as_ptr());
            checked(libc::posix_spawnp(&mut pid, program.as_ptr(), actions, attributes, words, environment))?;
        }
        Ok(Pid::from_raw(pid))
    }
}

/// Starts a program that outlives this process and its terminal, and whose standard output goes nowhere.
pub fn start_detached(
    words: &[&OsStr],
    added: &BTreeMap<String, String>,
    stdin: impl AsFd,
    stderr: Option<&File>,
) -> io::Result<()> {
    let words = words.iter().map(c_string).collect::<io::Result<Vec<_>>>()?;
    let added = added.iter().map(|(name, value)| (name.into(), value.into()));
    let variables: BTreeMap<OsString, OsString> = std::env::vars_os().chain(added).collect();
    let variables = variables.into_iter().map(|(name, value)| variable(name, value)).collect::<io::Result<Vec<_>>>()?;
    let environment: Vec<&CStr> = variables.iter().map(CString::as_c_str).collect();
    let nowhere = File::options().write(true).open("/dev/null")?;
    let folder = Path::new(".");
    let streams = [stdin.as_fd(), nowhere.as_fd(), stderr.unwrap_or(&nowhere).as_fd()];
    let child = Spawn { words: &words, environment: &environment, folder, streams, in_foreground: false }.start()?;
    // Reaped when it ends, should this process still be there.
    _ = std::thread::Builder::new().spawn(move || nix::sys::wait::waitpid(child, None));
    Ok(())
}
