//! An agent's work in a real run. It blocks, so it has a thread, and asks its job to run commands and to pass events on.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use tokio::sync::{mpsc, oneshot};

use super::job::Job;
use crate::agent::{self, Agent, Answer, Chain, Context, Event, Exit, Router, ShellOutput};

use crate::plan::AgentSpec;
use crate::run::{ExecutorEvent, Stream};

/// Of each end of a command's output. Both fit in one tool result.
const KEPT_BYTES: usize = 15 << 10;

/// Finds the user's providers, or says why not and what to do. Only an agent's attempt calls it.
pub type Models = fn() -> Result<Chain, String>;

enum Message {
    Event(Event),
    Command(String, oneshot::Sender<Result<ShellOutput, String>>),
    Ended(Result<Answer, agent::Error>),
}

struct ToJob(mpsc::UnboundedSender<Message>);

impl agent::Shell for ToJob {
    fn run(&self, command: &str) -> Result<ShellOutput, String> {
        let (sender, outcome) = oneshot::channel();
        _ = self.0.send(Message::Command(command.into(), sender));
        outcome.blocking_recv().unwrap_or_else(|_| Err("the task is being stopped".into()))
    }
}

/// The answer, which is also written as the task's output.
pub async fn work(job: &Job, spec: &AgentSpec, chain: Chain) -> Result<String, String> {
    let (chain, (sender, mut messages)) = (Arc::new(chain), mpsc::unbounded_channel());
    let (task, spec, prompt, folder) = (job.task().clone(), spec.clone(), super::prompt::of(job), job.folder());
    let (router, is_stopping, to_job) = (chain.clone(), job.stopping(), ToJob(sender));
    let run_agent = move || {
        let stop = || is_stopping.load(Ordering::SeqCst) || to_job.0.is_closed();
        let notify = |event| _ = to_job.0.send(Message::Event(event));
        let cx = Context::new().in_folder(&folder).with_shell(&to_job).stop_when(&stop).on_event(&notify);
        let answer = Agent::for_task(&task, &spec).and_then(|agent| agent.router(&*router).work(&prompt, &cx));
        _ = to_job.0.send(Message::Ended(answer));
    };
    std::thread::Builder::new().spawn(run_agent).map_err(|error| format!("the agent could not be started: {error}"))?;
    loop {
        match messages.recv().await.ok_or("the agent crashed")? {
            Message::Event(event) => job.notify(ExecutorEvent::Agent(job.attempt.clone(), event.into_note())),
            Message::Command(command, outcome) => _ = outcome.send(run_command(job, &command, &chain).await),
            Message::Ended(answer) => {
                let answer = answer.map_err(|error| error.to_string())?.text + "\n";
                job.write(Stream::Stdout, answer.as_bytes());
                return Ok(answer);
            }
        }
    }
}

/// The log gets the output only once the command has ended, as a key could be split between two reads.
async fn run_command(job: &Job, command: &str, chain: &Chain) -> Result<ShellOutput, String> {
    job.write(Stream::Stderr, format!("$ {command}\n").as_bytes());
    let mut kept = HeadAndTail::default();
    let exit = job.run_without(chain.key_variables(), command, |_, bytes| kept.add(bytes)).await?;
    let output = job.shared.secrets.masked(&chain.redact(&kept.into_text()));
    job.write(Stream::Stderr, output.as_bytes());
    if !output.is_empty() && !output.ends_with('\n') {
        job.write(Stream::Stderr, b"\n");
    }
    match exit {
        Exit::Code(code) => Ok(ShellOutput::new(code, output)),
        Exit::Killed(_) => Err(format!("the command {exit}, after printing: {output}")),
    }
}

/// The start and the end of any amount of output.
#[derive(Default)]
struct HeadAndTail {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    left_out: usize,
}

impl HeadAndTail {
    fn add(&mut self, bytes: &[u8]) {
        let (head, tail) = bytes.split_at(bytes.len().min(KEPT_BYTES - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        self.left_out += self.tail.drain(..self.tail.len().saturating_sub(KEPT_BYTES)).len();
    }

    fn into_text(mut self) -> String {
        if self.left_out > 0 {
            self.head.extend(format!("\n[{} bytes left out]\n", self.left_out).as_bytes());
        }
        self.head.extend(self.tail);
        String::from_utf8_lossy(&self.head).into_owned()
    }
}
