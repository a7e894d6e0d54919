//! One attempt, check or undo of a task: its commands, its output, its timeout and its stop signal.

use std::cell::RefCell;
use std::ffi::{CStr, CString};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use nix::unistd::Pid;
use tokio::sync::{Notify, mpsc};

use super::agent::Models;
use super::driver::Notice;
use super::process::{Process, ProcessSettings};
use super::results::file_name;
use super::survivors::{Survivors, SweepScope, Tag};
use super::transcript::Transcript;
use crate::agent::Exit;
use crate::plan::{Plan, Task, TaskIx};
use crate::run::{AttemptId, Ending, ExecutorEvent, Failure, Stream};

/// How long the last output of a killed command is waited for.
const LAST_OUTPUT_TIMEOUT: Duration = Duration::from_secs(1);

/// What all the jobs of a run share.
pub struct RunEnvironment {
    pub folder: PathBuf,
    /// The folder of `$PDE_OUTPUTS`.
    pub outputs: PathBuf,
    pub environment: Vec<CString>,
    pub has_own_path: bool,
    pub null_device: File,
    pub survivors: Survivors,
    pub models: Models,
    pub notices: mpsc::UnboundedSender<Notice>,
}

pub struct Job {
    pub attempt: AttemptId,
    pub plan: Arc<Plan>,
    pub index: TaskIx,
    pub(super) shared: Rc<RunEnvironment>,
    pub(super) tag: Tag,
    /// Added to the run's environment.
    pub(super) variables: Vec<CString>,
    pub(super) transcript: RefCell<Transcript>,
    pub(super) control: Control,
}

#[derive(Default)]
pub struct Control {
    stop: Notify,
    is_stopping: Arc<AtomicBool>,
    commands: RefCell<Vec<Pid>>,
    command_ended: Notify,
}

impl Job {
    pub fn task(&self) -> &Task {
        &self.plan[self.index]
    }

    pub fn folder(&self) -> &Path {
        &self.shared.folder
    }

    /// The tasks that this one waits for and that left a result, each with it.
    pub fn inputs(&self) -> impl Iterator<Item = (&Task, Vec<u8>)> {
        let tasks = self.plan.waits_for(self.index).iter().map(|link| &self.plan[link.task]);
        tasks.filter_map(|task| Some((task, std::fs::read(self.shared.outputs.join(file_name(&task.id))).ok()?)))
    }

    /// Adds to the attempt's output. Standard output is the task's result.
    pub fn write(&self, stream: Stream, bytes: &[u8]) {
        self.transcript.borrow_mut().write(stream, bytes);
    }

    pub fn notify(&self, event: ExecutorEvent) {
        // The receiver is gone once the driver has failed.
        _ = self.shared.notices.send(Notice::Event(event));
    }

    /// Runs a command to its end, in the run's folder and environment. The error says why it could not be run.
    pub async fn run(&self, command: &str, sink: impl FnMut(Stream, &[u8])) -> Result<Exit, String> {
        self.run_under(self.task().commands.shell.as_deref(), &[], command, sink).await
    }

    /// Runs an agent's command, with these variables left out of the environment.
    pub async fn run_without(
        &self,
        withheld: &[String],
        command: &str,
        sink: impl FnMut(Stream, &[u8]),
    ) -> Result<Exit, String> {
        self.run_under(None, withheld, command, sink).await
    }

    async fn run_under(
        &self,
        interpreter: Option<&str>,
        withheld: &[String],
        command: &str,
        sink: impl FnMut(Stream, &[u8]),
    ) -> Result<Exit, String> {
        if self.control.is_stopping.load(Ordering::SeqCst) {
            return Err("the task is being stopped".into());
        }
        let process = self.start(interpreter, command, withheld).map_err(|error| match self.folder().is_dir() {
            true => format!("the command could not be started: {error}"),
            false => format!("the run's folder {} is gone", self.folder().display()),
        })?;
        let session = self.shared.survivors.record(process.pid, &self.tag);
        self.control.commands.borrow_mut().push(process.pid);
        let (task, attempt, child) = (self.attempt.task.as_str(), self.attempt.number, process.pid.as_raw());
        tracing::debug!(task, attempt, child, "command started");
        let exit = process.finish(sink).await;
        tracing::debug!(task, attempt, child, ?exit, "command ended");
        self.control.commands.borrow_mut().retain(|&pid| pid != session.leader);
        self.control.command_ended.notify_waiters();
        self.shared.survivors.record_end(session);
        exit.map_err(|error| format!("the command could not be followed: {error}"))
    }

    fn start(&self, interpreter: Option<&str>, command: &str, withheld: &[String]) -> io::Result<Process> {
        let RunEnvironment { folder, environment, has_own_path, null_device, .. } = &*self.shared;
        let is_given = |variable: &&CStr| {
            let name = variable.to_bytes().split(|&byte| byte == b'=').next();
            !withheld.iter().any(|withheld| name == Some(withheld.as_bytes()))
        };
        let environment: Vec<&CStr> =
            environment.iter().chain(&self.variables).map(CString::as_c_str).filter(is_given).collect();
        let settings = ProcessSettings {
            folder,
            environment: &environment,
            has_own_path: *has_own_path,
            stdin: null_device,
            interpreter,
        };
        Process::start(command, &settings)
    }

    pub(super) async fn sweep(&self, scope: SweepScope) -> Result<(), String> {
        let commands = self.control.commands.borrow().clone();
        self.shared.survivors.sweep(scope, commands).await
    }

    /// Set once a timeout or a stop has come, for work on another thread.
    pub(super) fn stopping(&self) -> Arc<AtomicBool> {
        self.control.is_stopping.clone()
    }

    pub(super) fn stop(&self) {
        self.control.stop.notify_one();
    }

    /// Does the work unless the task's timeout or a stop comes first. Then no process of it is left.
    pub(super) async fn within_limits(&self, work: impl Future<Output = Ending>) -> Ending {
        let mut work = pin!(work);
        let timeout = async {
            let Some(limit) = self.task().timeout else { return std::future::pending().await };
            tokio::time::sleep(limit.into()).await;
            Ending::Failed(Failure::of_work(format!("timed out after {limit}")))
        };
        let ending = tokio::select! {
            biased;
            () = self.control.stop.notified() => Ending::Stopped,
            ending = timeout => ending,
            ending = &mut work => return ending,
        };
        self.stop_processes(work).await;
        ending
    }

    /// The work is polled meanwhile, so that what a command prints as it cleans up is read and kept.
    async fn stop_processes(&self, work: impl Future) {
        self.control.is_stopping.store(true, Ordering::SeqCst);
        let ended = async {
            if let Err(message) = self.sweep(self.tag.scope()).await {
                self.write(Stream::Stderr, format!("\n[pde: {message}]\n").as_bytes());
            }
            if !self.control.commands.borrow().is_empty() {
                _ = tokio::time::timeout(LAST_OUTPUT_TIMEOUT, self.control.command_ended.notified()).await;
            }
        };
        let read = async {
            if !self.control.commands.borrow().is_empty() {
                work.await;
            }
            std::future::pending().await
        };
        tokio::select! { () = ended => {}, () = read => {} }
    }
}
