//! The release binary in a folder of its own, on the disk that holds the build, with or without a terminal.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::Result;
use crate::usage::{self, Usage};

pub const BINARY: &str = env!("CARGO_BIN_EXE_pde");
const PATIENCE: Duration = Duration::from_secs(20);
/// Output that has paused this long is a whole frame.
const SETTLED: Duration = Duration::from_millis(4);

pub struct Workbench {
    folder: tempfile::TempDir,
    pub temporal_address: Option<String>,
}

/// It is killed when this is dropped.
#[cfg(feature = "temporal")]
pub struct Background(std::process::Child);

#[cfg(feature = "temporal")]
impl Drop for Background {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Workbench {
    pub fn new() -> Result<Self> {
        Ok(Self { folder: tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?, temporal_address: None })
    }

    pub fn with_plan(plan_file: &str) -> Result<Self> {
        let bench = Self::new()?;
        std::fs::write(bench.path("plan.toml"), plan_file)?;
        Ok(bench)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn variables(&self) -> [(&str, PathBuf); 2] {
        [("PDE_DB", self.path("pde.db")), ("PDE_CONFIG_DIR", self.path("config"))]
    }

    fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.folder.path()).envs(self.variables());
        // Cargo's own settings would slow every command down, and hand make a job server.
        ["LD_LIBRARY_PATH", "CARGO_MAKEFLAGS", "MAKEFLAGS"].iter().for_each(|name| _ = command.env_remove(name));
        command.envs(self.temporal_address.iter().map(|address| ("TEMPORAL_ADDRESS", address)));
        command.stdin(Stdio::null()).stdout(Stdio::null());
        command
    }

    #[cfg(feature = "temporal")]
    pub fn start(&self, program: &str, arguments: &[&str]) -> Result<Background> {
        Ok(Background(self.command(program, arguments).stderr(Stdio::null()).spawn()?))
    }

    pub fn run(&self, program: &str, arguments: &[&str]) -> Result<()> {
        let ended = self.command(program, arguments).output()?;
        if ended.status.success() { Ok(()) } else { Err(format!("{program} {arguments:?}: {ended:?}").into()) }
    }

    pub fn pde(&self, arguments: &[&str]) -> Result<()> {
        self.run(BINARY, arguments)
    }

    /// An error unless pde prints no error, or one with the words of `refusal`. A run may fail.
    pub fn usage(&self, arguments: &str, refusal: Option<&str>) -> Result<Usage> {
        let arguments: Vec<&str> = [usage::FLAG].into_iter().chain(arguments.split(' ')).collect();
        let ended =
            self.command(&std::env::current_exe()?.to_string_lossy(), &arguments).stdout(Stdio::piped()).output()?;
        let errors = String::from_utf8_lossy(&ended.stderr);
        if refusal.map_or(errors.contains("error:"), |words| !errors.contains(words)) {
            return Err(format!("{arguments:?}: {errors}").into());
        }
        Usage::parse(&String::from_utf8_lossy(&ended.stdout))
    }

    pub fn open(&self, arguments: &[&str]) -> Result<Screen> {
        let (rows, cols) = (40, 120);
        let pty = native_pty_system().openpty(PtySize { rows, cols, ..PtySize::default() })?;
        let mut command = CommandBuilder::new(BINARY);
        command.args(arguments);
        command.cwd(self.folder.path());
        self.variables().into_iter().for_each(|(name, value)| command.env(name, value));
        let (mut reader, (sender, output)) = (pty.master.try_clone_reader()?, channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 1 << 16];
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                _ = sender.send((Instant::now(), buffer[..length].to_vec()));
            }
        });
        let (keys, opened) = (pty.master.take_writer()?, Instant::now());
        let child = pty.slave.spawn_command(command)?;
        Ok(Screen { opened, child, keys, output, cells: vt100::Parser::new(rows, cols, 0), _master: pty.master })
    }
}

pub struct Screen {
    pub opened: Instant,
    child: Box<dyn Child + Send + Sync>,
    keys: Box<dyn Write + Send>,
    output: Receiver<(Instant, Vec<u8>)>,
    cells: vt100::Parser,
    _master: Box<dyn MasterPty + Send>,
}

impl Screen {
    fn read(&mut self, patience: Duration) -> Option<Instant> {
        let (arrived, bytes) = self.output.recv_timeout(patience).ok()?;
        self.cells.process(&bytes);
        Some(arrived)
    }

    /// When the words arrived.
    pub fn wait_for(&mut self, words: &str) -> Result<Instant> {
        let mut arrived = Instant::now();
        while !self.cells.screen().contents().contains(words) {
            arrived = self
                .read(PATIENCE)
                .ok_or_else(|| format!("\"{words}\" never showed:\n{}", self.cells.screen().contents()))?;
        }
        Ok(arrived)
    }

    pub fn wait_until_quiet(&mut self) {
        while self.read(Duration::from_millis(700)).is_some() {}
    }

    pub fn process(&self) -> Option<u32> {
        self.child.process_id()
    }

    /// From the key to the last byte of the frame that it causes.
    pub fn press(&mut self, key: &str) -> Result<Duration> {
        while self.read(Duration::ZERO).is_some() {}
        let pressed = Instant::now();
        self.keys.write_all(key.as_bytes())?;
        let first = self.read(PATIENCE).ok_or("a key drew nothing")?;
        Ok(std::iter::from_fn(|| self.read(SETTLED)).last().unwrap_or(first) - pressed)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        _ = self.keys.write_all(b"\x03");
        _ = self.child.wait();
    }
}
