//! One running command: its output as it comes, and how it ended.

use std::ffi::{CStr, CString};
use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::path::Path;
use std::time::Duration;

use nix::errno::Errno;
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::Instant;

use super::command::{interpreted, plain_words};
use super::spawn::{Spawn, c_string, start_detached};
use crate::agent::Exit;
use crate::run::Stream;

const READ_BYTES: usize = 64 << 10;
/// No pipe holds more, so anything further was written after the command had ended.
const PIPE_BYTES: usize = 1 << 20;
/// How long a child such as `tee` may take to pass on the last of a command's output.
const LINGER: Duration = Duration::from_millis(100);

/// Where and with what a command runs.
pub struct ProcessSettings<'a> {
    pub folder: &'a Path,
    pub environment: &'a [&'a CStr],
    /// Its `PATH` is not this process's, or depends on the folder, so only a shell finds the right program.
    pub has_own_path: bool,
    pub stdin: &'a File,
    /// `None` is `/bin/sh -c`.
    pub interpreter: Option<&'a str>,
    /// For the script, from `$0` on.
    pub arguments: &'a [&'a str],
    /// It takes the place of all three streams.
    pub terminal: Option<&'a File>,
}

pub struct Process {
    pub pid: Pid,
    stdout: Pipe,
    stderr: Pipe,
    child_ended: tokio::signal::unix::Signal,
}

struct Pipe {
    stream: Stream,
    /// `None` once every writer has closed it.
    open: Option<Receiver>,
    buffer: Vec<u8>,
}

impl Process {
    pub fn start(command: &str, settings: &ProcessSettings) -> io::Result<Self> {
        let child_ended = signal(SignalKind::child())?;
        let ((stdout, to_stdout), (stderr, to_stderr)) = (Pipe::new(Stream::Stdout)?, Pipe::new(Stream::Stderr)?);
        let start = |words: &[&str]| {
            let words = words.iter().map(c_string).collect::<io::Result<Vec<CString>>>()?;
            let streams = [settings.stdin.as_fd(), to_stdout.as_fd(), to_stderr.as_fd()];
            let streams = settings.terminal.map_or(streams, |terminal| [terminal.as_fd(); 3]);
            let (ProcessSettings { environment, folder, .. }, in_foreground) = (settings, settings.terminal.is_some());
            Spawn { words: &words, environment, folder, streams, in_foreground }.start()
        };
        if let Some(interpreter) = settings.interpreter {
            let words = [&interpreted(interpreter, command), settings.arguments].concat();
            return Ok(Self { pid: start(&words)?, stdout, stderr, child_ended });
        }
        // What cannot be started directly goes to the shell too, which runs it as a script or says what is wrong.
        let direct = plain_words(command).filter(|_| !settings.has_own_path).and_then(|words| start(&words).ok());
        let pid =
            direct.map_or_else(|| start(&[&["/bin/sh", "-c", "--", command], settings.arguments].concat()), Ok)?;
        Ok(Self { pid, stdout, stderr, child_ended })
    }

    /// Waits for the command itself, and not for what it left in the background.
    pub async fn finish(self, mut sink: impl FnMut(Stream, &[u8])) -> io::Result<Exit> {
        let Self { pid, mut stdout, mut stderr, mut child_ended } = self;
        let exit = loop {
            tokio::select! {
                () = stdout.fill(), if stdout.open.is_some() => stdout.empty_into(&mut sink),
                () = stderr.fill(), if stderr.open.is_some() => stderr.empty_into(&mut sink),
                _ = child_ended.recv() => if let Some(exit) = reap(pid)? { break exit },
            }
        };
        let deadline = Instant::now() + LINGER;
        stdout.drain(&mut sink, deadline).await;
        stderr.drain(&mut sink, deadline).await;
        Ok(exit)
    }
}

fn reap(pid: Pid) -> io::Result<Option<Exit>> {
    match waitpid(pid, Some(WaitPidFlag::WNOHANG)) {
        Ok(WaitStatus::Exited(_, code)) => Ok(Some(Exit::Code(code))),
        Ok(WaitStatus::Signaled(_, signal, _)) => Ok(Some(Exit::Killed(Some(signal)))),
        Ok(_) => Ok(None),
        // It was reaped, and nix has no name for the real-time signal that killed it.
        Err(Errno::EINVAL) => Ok(Some(Exit::Killed(None))),
        Err(error) => Err(error.into()),
    }
}

impl Pipe {
    fn new(stream: Stream) -> io::Result<(Self, io::PipeWriter)> {
        let (reader, writer) = io::pipe()?;
        nix::fcntl::fcntl(&reader, nix::fcntl::F_SETFL(nix::fcntl::OFlag::O_NONBLOCK))?;
        let open = Some(Receiver::from_owned_fd_unchecked(reader.into())?);
        Ok((Self { stream, open, buffer: Vec::with_capacity(READ_BYTES) }, writer))
    }

    async fn fill(&mut self) {
        if let Some(pipe) = &mut self.open
            && !matches!(pipe.read_buf(&mut self.buffer).await, Ok(1..))
        {
            self.open = None;
        }
    }

    fn empty_into(&mut self, sink: &mut impl FnMut(Stream, &[u8])) {
        if !self.buffer.is_empty() {
            sink(self.stream, &self.buffer);
            self.buffer.clear();
        }
    }

    async fn drain(mut self, sink: &mut impl FnMut(Stream, &[u8]), deadline: Instant) {
        // Read directly, as tokio may not have been woken yet for what the pipe holds.
        let (mut buffer, mut taken) = ([0; 4096], 0);
        while let Some(pipe) = self.open.as_ref().filter(|_| taken <= PIPE_BYTES) {
            match nix::unistd::read(pipe, &mut buffer) {
                Ok(0) => return,
                Ok(length) => {
                    sink(self.stream, &buffer[..length]);
                    taken += length;
                }
                Err(_) => break,
            }
        }
        let until_closed = async {
            while self.open.is_some() {
                self.fill().await;
                self.empty_into(sink);
            }
        };
        _ = tokio::time::timeout_at(deadline, until_closed).await;
        // A background child still holds the pipe, and would die of SIGPIPE without a reader that outlives the driver.
        if let Some(Ok(pipe)) = self.open.map(Receiver::into_blocking_fd) {
            _ = start_detached(&["cat".as_ref()], &Default::default(), pipe, None);
        }
    }
}
