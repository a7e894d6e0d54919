//! A provider that is a program, such as a coding agent: it reads the conversation on stdin and prints the reply.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

use super::context::STOP_POLL;
use super::{Context, Message, Provider, ProviderError, Reply, Request};
use crate::plan::Millis;

const LONGEST_REPLY: u64 = 8 << 20;

pub(super) struct CommandProvider {
    pub program: String,
    pub arguments: Vec<String>,
    pub timeout: Duration,
}

impl Provider for CommandProvider {
    fn complete(&self, _: &str, request: &Request, cx: &Context) -> Result<Reply, ProviderError> {
        let failed = |error| ProviderError::Rejected(format!("{} could not be run: {error}", self.program));
        match self.run(&conversation(request), cx).map_err(failed)? {
            (Some(status), [printed, _]) if status.success() && printed.len() as u64 == LONGEST_REPLY => {
                Err(ProviderError::Truncated)
            }
            (Some(status), [printed, _]) if status.success() => Ok(Reply::text(printed)),
            (Some(status), streams) => {
                let said = streams.iter().rev().find_map(|stream| stream.trim().lines().next_back());
                Err(ProviderError::Rejected(format!(
                    "{} failed ({status}): {}",
                    self.program,
                    said.unwrap_or("no reason given")
                )))
            }
            (None, _) => Err(ProviderError::Unreachable(format!("no reply within {}", Millis::from(self.timeout)))),
        }
    }
}

fn conversation(request: &Request) -> String {
    let words = |message: &Message| match message {
        Message::System(text) | Message::User(text) => text.clone(),
        Message::Assistant(reply) => format!("You replied:\n{}", reply.text),
        Message::Tool(_, result) => result.to_json().to_string(),
    };
    request.messages.iter().map(words).collect::<Vec<_>>().join("\n\n")
}

fn text_of(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(LONGEST_REPLY).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

impl CommandProvider {
    /// Its status, unless it had to be stopped, with its standard output and error.
    fn run(&self, prompt: &str, cx: &Context) -> io::Result<(Option<ExitStatus>, [String; 2])> {
        let (mut input, output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        input.write_all(prompt.as_bytes())?;
        input.rewind()?;
        // An empty folder, as a coding agent would read and send the instructions of the project that it is in.
        let folder = tempfile::tempdir()?;
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(&folder).process_group(0);
        let mut child = command.stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?).spawn()?;
        let began = Instant::now();
        let status = loop {
            match child.try_wait()? {
                None if cx.is_stopped() || began.elapsed() > self.timeout => {
                    _ = killpg(Pid::from_raw(child.id().cast_signed()), Signal::SIGKILL);
                    break child.wait().map(|_| None)?;
                }
                None => std::thread::sleep(STOP_POLL),
                ended => break ended,
            }
        };
        Ok((status, [text_of(output)?, text_of(errors)?]))
    }
}
