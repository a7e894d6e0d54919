//! A script on a pseudo-terminal.

use std::io::{Read, Write};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use super::Sandbox;

const PATIENCE: Duration = Duration::from_secs(30);

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    keys: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    screen: vt100::Parser,
    written: Vec<u8>,
    _master: Box<dyn MasterPty + Send>,
}

impl Terminal {
    pub fn run(sandbox: &Sandbox, script: &str, columns: u16, rows: u16) -> Self {
        let shell = sandbox.shell(script);
        let mut command = CommandBuilder::new(shell.get_program());
        command.args(shell.get_args());
        command.cwd(shell.get_current_dir().unwrap());
        command.env_clear();
        shell.get_envs().for_each(|(name, value)| command.env(name, value.unwrap()));
        command.env("TERM", "xterm-256color");
        let pty = native_pty_system().openpty(PtySize { rows, cols: columns, ..PtySize::default() }).unwrap();
        let child = pty.slave.spawn_command(command).unwrap();
        let (mut reader, (sender, output)) = (pty.master.try_clone_reader().unwrap(), channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                _ = sender.send(buffer[..length].to_vec());
            }
        });
        let (keys, screen) = (pty.master.take_writer().unwrap(), vt100::Parser::new(rows, columns, 0));
        Self { child, keys, output, screen, written: Vec::new(), _master: pty.master }
    }

    fn read(&mut self) -> bool {
        let Ok(bytes) = self.output.recv_timeout(PATIENCE) else { return false };
        self.screen.process(&bytes);
        self.written.extend(bytes);
        true
    }

    #[track_caller]
    pub fn wait_for(&mut self, words: &str) -> &mut Self {
        // A clock on the screen never lets a read time out.
        let began = std::time::Instant::now();
        while !self.screen.screen().contents().contains(words) {
            assert!(
                self.read() && began.elapsed().as_secs() < 30,
                "\"{words}\" never showed:\n{}",
                self.screen.screen().contents()
            );
        }
        self
    }

    /// Reads on to the end of the frame that is arriving, which shows or hides the cursor last.
    pub fn wait_for_frame(&mut self) -> &mut Self {
        let is_whole = |written: &[u8]| {
            let tail = String::from_utf8_lossy(&written[written.len().saturating_sub(20)..]).into_owned();
            tail.ends_with("\x1b[?25l") || tail.contains("\x1b[?25h") && tail.ends_with(['H', 'h'])
        };
        while !is_whole(&self.written) {
            assert!(self.read(), "the frame never ended");
        }
        self
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.screen.screen()
    }

    pub fn send(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// The exit status, and every byte that reached the terminal.
    #[track_caller]
    pub fn finish(&mut self) -> (u32, String) {
        while self.read() {}
        for _ in 0..500 {
            if let Some(status) = self.child.try_wait().unwrap() {
                return (status.exit_code(), String::from_utf8_lossy(&self.written).into());
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        panic!("it did not end:\n{}", self.screen.screen().contents());
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            _ = self.child.kill();
        }
    }
}
