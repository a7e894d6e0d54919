//! One attempt, check or undo of a task: its commands, its output, its timeout and its stop signal.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{CStr, CString};
use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::pin::pin;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use nix::unistd::Pid;
use tokio::sync::Notify;

use super::driver::Notice;
use super::environment::RunEnvironment;
use super::process::{Process, ProcessSettings};
use super::secrets::Masker;
use super::shared_shell::{Reports, wrapper};
use super::spawn::variable;
use super::surroundings::{RunValues, Surroundings};
use super::survivors::{SweepScope, Tag};
use super::transcript::Transcript;
use crate::agent::Exit;
use crate::plan::invocation::{file_name, shell_name};
use crate::plan::{Plan, Task, TaskIx, blanks};
use crate::run::{AttemptId, Ending, ExecutorEvent, Failure, ShellState, Stream};

/// How long the last output of a killed command is waited for.
const LAST_OUTPUT_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Job {
    pub attempt: AttemptId,
    pub plan: Arc<Plan>,
    pub index: TaskIx,
    pub(super) shared: Rc<RunEnvironment>,
    pub(super) tag: Tag,
    /// The inputs that left a result.
    pub(super) sources: Vec<TaskIx>,
    /// Added to the run's environment.
    pub(super) variables: Vec<CString>,
    /// The run's parameters and variables as they now are, without the secrets.
    pub(super) run_variables: BTreeMap<String, String>,
    /// As earlier steps left it.
    pub(super) shell: RefCell<ShellState>,
    pub(super) transcript: RefCell<Transcript>,
    pub(super) control: Control,
    /// `$PDE_PROMPT_FILE`, which is written before the job's first command.
    pub(super) prompt_file: PathBuf,
    pub(super) last_failure: String,
}

#[derive(Default)]
pub struct Control {
    stop: Notify,
    is_stopping: Arc<AtomicBool>,
    commands: RefCell<Vec<Pid>>,
    command_ended: Notify,
    /// For standard output and error.
    maskers: RefCell<[Masker; 2]>,
    /// What a `poll` last found wrong.
    pub last_fault: RefCell<Option<String>>,
    pub shell_change: RefCell<Option<ShellState>>,
}

/// How one command is started.
#[derive(Clone, Copy, Default)]
struct Invocation<'a> {
    interpreter: Option<&'a str>,
    arguments: &'a [&'a str],
    withheld: &'a [String],
    terminal: Option<&'a File>,
}

impl Job {
    pub fn task(&self) -> &Task {
        &self.plan[self.index]
    }

    pub fn folder(&self) -> PathBuf {
        self.surroundings().folder
    }

    fn surroundings(&self) -> Surroundings {
        let RunEnvironment { folder, secrets, .. } = &*self.shared;
        let run = RunValues { folder, variables: &self.run_variables, secrets };
        Surroundings::of(&self.plan, self.index, run, &self.shell.borrow())
    }

    /// The tasks that this one waits for and that left a result, each with it.
    pub fn inputs(&self) -> impl Iterator<Item = (&Task, Vec<u8>)> {
        let tasks = self.sources.iter().map(|&source| &self.plan[source]);
        tasks.filter_map(|task| Some((task, std::fs::read(self.shared.outputs.join(file_name(&task.id))).ok()?)))
    }

    /// Adds to the attempt's output. Standard output is the task's result.
    pub fn write(&self, stream: Stream, bytes: &[u8]) {
        match self.shared.secrets.0.is_empty() {
            true => self.transcript.borrow_mut().write(stream, bytes),
            false => self.write_masked(stream, Some(bytes)),
        }
    }

    fn write_masked(&self, stream: Stream, bytes: Option<&[u8]>) {
        let passed = self.control.maskers.borrow_mut()[stream as usize].pass(&self.shared.secrets, bytes);
        self.transcript.borrow_mut().write(stream, &passed);
    }

    /// Writes what was held back in case a secret followed.
    pub(super) fn end_output(&self) {
        [Stream::Stdout, Stream::Stderr].into_iter().for_each(|stream| self.write_masked(stream, None));
    }

    pub fn notify(&self, event: ExecutorEvent) {
        // The receiver is gone once the driver has failed.
        _ = self.shared.notices.send(Notice::Event(event));
    }

    /// Runs a check or an undo to its end. The error says why it could not be run.
    pub async fn run(&self, command: &str, sink: impl FnMut(Stream, &[u8])) -> Result<Exit, String> {
        self.run_script(command, None, None, sink).await
    }

    /// Runs the task's own command. In a shared shell, what it changes there is handed on.
    pub async fn run_work(&self, command: &str, sink: impl FnMut(Stream, &[u8])) -> Result<Exit, String> {
        let terminal = self.shared.terminal.as_ref();
        if terminal.is_some() {
            self.write(Stream::Stderr, b"[pde: run in the foreground, where its output is not kept]\n");
        }
        let Some(shell) = self.shared_shell() else { return self.run_script(command, terminal, None, sink).await };
        let path = self.shared.outputs.with_file_name(format!("shell-{}-{}", self.index.index(), self.attempt.number));
        let mut reports =
            Reports::at(path).map_err(|error| format!("the shared shell could not be set up: {error}"))?;
        let pipe = reports.path.to_string_lossy().into_owned();
        let exit = reports.read_during(self.run_script(command, terminal, Some(&pipe), sink)).await?;
        match reports.change(command, shell, &self.shared.secrets) {
            Ok(change) if change != ShellState::default() => {
                self.shell.borrow_mut().extend(&change);
                // It counts only if the attempt is completed, and says nothing of one that is not.
                self.control.shell_change.replace(Some(change));
            }
            Err(why) if exit == Exit::Code(0) && crate::plan::script::first_setting(command).is_some() => {
                return Err(format!("its folder and variables cannot reach later steps, as {why}"));
            }
            _ => {}
        }
        Ok(exit)
    }

    /// The name of the task's shell, if that is shared with other steps.
    fn shared_shell(&self) -> Option<&str> {
        shell_name(self.plan.shell_of(self.index)).filter(|_| self.plan.draft().settings.shared_shell)
    }

    async fn run_script(
        &self,
        command: &str,
        terminal: Option<&File>,
        report_to: Option<&str>,
        sink: impl FnMut(Stream, &[u8]),
    ) -> Result<Exit, String> {
        let interpreter = self.plan.shell_of(self.index);
        let how = Invocation { interpreter, terminal, ..Invocation::default() };
        let filled = shell_name(interpreter).map(|_| blanks::fill(command, self.plan.parameters()));
        let script = filled.as_deref().unwrap_or(command);
        let Some(shell) = self.shared_shell() else { return self.run_as(how, script, sink).await };
        let wrapper = wrapper(&self.plan, command, shell, &self.shell.borrow(), report_to.is_some());
        self.run_as(Invocation { arguments: &[shell, script, report_to.unwrap_or_default()], ..how }, &wrapper, sink)
            .await
    }

    /// Runs an agent's command, with these variables and the run's secrets left out of the environment.
    pub async fn run_without(
        &self,
        keys: &[String],
        command: &str,
        sink: impl FnMut(Stream, &[u8]),
    ) -> Result<Exit, String> {
        let secrets = self.plan.parameters().iter().filter(|parameter| parameter.secret);
        let secrets = secrets.flat_map(|secret| [secret.name.clone(), secret.blank_variable()]);
        let withheld: Vec<String> = keys.iter().cloned().chain(secrets).collect();
        self.run_as(Invocation { withheld: &withheld, ..Invocation::default() }, command, sink).await
    }

    async fn run_as(
        &self,
        how: Invocation<'_>,
        command: &str,
        sink: impl FnMut(Stream, &[u8]),
    ) -> Result<Exit, String> {
        if self.control.is_stopping.load(Ordering::SeqCst) {
            return Err("the task is being stopped".into());
        }
        let process = self.start(how, command).map_err(|error| match self.folder() {
            folder if folder.is_dir() => format!("the command could not be started: {error}"),
            folder if folder == self.shared.folder => format!("the run's folder {} is gone", folder.display()),
            folder => format!("its folder {} does not exist", folder.display()),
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

    fn start(&self, how: Invocation, command: &str) -> io::Result<Process> {
        let RunEnvironment { environment, has_own_path, null_device, .. } = &*self.shared;
        let Surroundings { folder, variables: mut changed } = self.surroundings();
        changed.extend(how.withheld.iter().map(|name| (name.clone(), None)));
        let is_kept = |variable: &&CString| {
            let name = || str::from_utf8(variable.to_bytes().split(|&byte| byte == b'=').next()?).ok();
            changed.is_empty() || name().is_none_or(|name| !changed.contains_key(name))
        };
        let added = changed.iter().filter_map(|(name, value)| Some(variable(name, value.as_ref()?)));
        let added: Vec<CString> = added.collect::<io::Result<_>>()?;
        let environment = environment.iter().chain(&self.variables).filter(is_kept).chain(&added);
        let settings = ProcessSettings {
            folder: &folder,
            environment: &environment.map(CString::as_c_str).collect::<Vec<&CStr>>(),
            has_own_path: *has_own_path || changed.contains_key("PATH"),
            stdin: null_device,
            interpreter: how.interpreter,
            arguments: how.arguments,
            terminal: how.terminal,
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
            let Some(limit) = self.plan.timeout_of(self.index) else { return std::future::pending().await };
            tokio::time::sleep(limit.into()).await;
            let fault = self.control.last_fault.take().map(|fault| format!(": {fault}"));
            Ending::Failed(Failure::of_work(format!("timed out after {limit}{}", fault.unwrap_or_default())))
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
