//! The real executor: jobs on a tokio runtime, and the signals that reach the driver.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use tokio::runtime::Runtime;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;
use tokio::task::LocalSet;
use tokio::time::MissedTickBehavior;

use super::agent::Models;
use super::attempt::JobKind;
use super::driver::{Executor, Notice};
use super::environment::RunEnvironment;
use super::job::Job;
use super::results::ResultFiles;
use super::secrets::Secrets;
use super::survivors::SweepScope;
use super::transcript::Transcript;
use super::{attempt, prompt};
use crate::plan::TaskIx;
use crate::run::Effect;
use crate::store::{Journal, Store, StoreError};

/// How often live output is committed, and requests and backoffs are looked at.
const TICK: Duration = Duration::from_millis(25);

pub struct ShellSettings {
    pub models: Models,
    pub secrets: Secrets,
    /// For a command in the foreground.
    pub terminal: Option<File>,
    /// Called after each commit, with the index of its first entry.
    pub on_commit: fn(&Journal, usize),
}

pub struct Shell {
    on_commit: fn(&Journal, usize),
    committed: usize,
    shared: Rc<RunEnvironment>,
    /// The run's scratch folder, until it is found to be gone.
    scratch: Option<PathBuf>,
    results: ResultFiles,
    jobs: Vec<Rc<Job>>,
    notices: mpsc::UnboundedReceiver<Notice>,
    tasks: LocalSet,
    runtime: Runtime,
}

impl Shell {
    /// From here on the process survives a hang-up, and Ctrl-C and SIGTERM go to the driver.
    pub fn new(store: &Store, journal: &Journal, settings: ShellSettings) -> io::Result<Self> {
        let ShellSettings { models, secrets, terminal, on_commit } = settings;
        let scratch = store.run_folder(journal.id()).ok_or_else(|| io::Error::other("the database is not a file"))?;
        // What an earlier driver left in it no longer explains the run's status.
        store.new_driver_log(journal.id())?;
        let (sender, notices) = mpsc::unbounded_channel();
        let shared = RunEnvironment::new(journal.id(), &journal.record().setup.folder, &scratch, models, sender)?;
        let shared = Rc::new(RunEnvironment { secrets, terminal, ..shared });
        let results = ResultFiles::new(shared.outputs.clone());
        let (runtime, tasks) = (tokio::runtime::Builder::new_current_thread().enable_all().build()?, LocalSet::new());
        tasks.spawn_local(runtime.block_on(async { listen(shared.clone()) })?);
        Ok(Self {
            on_commit,
            committed: journal.entries().len(),
            shared,
            scratch: Some(scratch),
            results,
            jobs: Vec::new(),
            notices,
            tasks,
            runtime,
        })
    }

    /// Stops what still runs, for a driver that can no longer record it.
    pub fn shut_down(mut self) {
        self.stop_all();
        while self.jobs.iter().any(is_running) {
            self.receive();
        }
    }

    fn receive(&mut self) -> Vec<Notice> {
        let mut notices = Vec::new();
        self.tasks.block_on(&self.runtime, self.notices.recv_many(&mut notices, usize::MAX));
        notices
    }

    fn job(&mut self, task: TaskIx, kind: &JobKind, journal: &Journal, store: &Store) -> Result<Rc<Job>, StoreError> {
        let (plan, attempt) = (journal.run().plan().clone(), journal.run().attempt(task));
        let tag = kind.tag(&attempt);
        self.results.sync(journal, store)?;
        let in_use: HashSet<&Path> =
            self.jobs.iter().filter(|job| is_running(job)).map(|job| &*job.prompt_file).collect();
        let scratch = self.shared.outputs.parent().unwrap_or(&self.shared.outputs);
        let prompt_file = prompt::free_file(scratch, |path| in_use.contains(path));
        let mut variables = self.results.variables(&plan, task);
        variables.extend(self.shared.job_variables(&attempt, &tag, &prompt_file)?);
        let position = if let JobKind::Attempt(_) = kind { 0 } else { store.output_end(journal.id(), &attempt)? };
        let transcript = RefCell::new(Transcript::new(attempt.clone(), position));
        let shared = self.shared.clone();
        Ok(Rc::new(Job {
            sources: self.results.sources(&plan, task),
            attempt,
            plan,
            index: task,
            shared,
            tag,
            variables,
            run_variables: journal.variables(),
            shell: journal.run().shell_for(task).into(),
            transcript,
            control: Default::default(),
            prompt_file,
            last_failure: prompt::last_failure(task, journal, store)?,
        }))
    }

    fn begin(&mut self, task: TaskIx, kind: Result<JobKind, StoreError>, journal: &Journal, store: &Store) {
        let attempt = journal.run().attempt(task);
        let (kind, job) = match kind {
            Ok(kind) => (kind.clone(), self.job(task, &kind, journal, store)),
            Err(error) => (JobKind::Verify(String::new()), Err(error)),
        };
        match job {
            Ok(job) => {
                self.jobs.push(job.clone());
                self.tasks.spawn_local(async move { attempt::perform(&job, &kind).await });
            }
            Err(error) => {
                let ending = attempt::blocked(format!("the folder of earlier outputs {error}"));
                _ = self.shared.notices.send(Notice::Event(kind.ended(attempt, ending)));
            }
        }
    }
}

/// A job's future holds the other reference to it.
fn is_running(job: &Rc<Job>) -> bool {
    Rc::strong_count(job) > 1
}

/// Turns time and signals into notices. A second Ctrl-C ends the grace period.
fn listen(shared: Rc<RunEnvironment>) -> io::Result<impl Future<Output = ()>> {
    // The handlers stay installed, so neither signal kills the driver. A write past a size limit returns an error.
    for ignored in [SignalKind::hangup(), SignalKind::from_raw(nix::libc::SIGXFSZ)] {
        drop(signal(ignored)?);
    }
    let (mut ctrl_c, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut ticks = tokio::time::interval_at(tokio::time::Instant::now() + TICK, TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    Ok(async move {
        let mut interrupted = false;
        loop {
            let notice = tokio::select! {
                _ = ticks.tick() => Notice::Tick,
                _ = terminate.recv() => Notice::Interrupt,
                _ = ctrl_c.recv() => {
                    if std::mem::replace(&mut interrupted, true) {
                        shared.survivors.end_grace();
                    }
                    Notice::Interrupt
                }
            };
            _ = shared.notices.send(notice);
        }
    })
}

impl Executor for Shell {
    fn perform(&mut self, effects: Vec<Effect>, journal: &Journal, store: &Store) {
        (self.on_commit)(journal, std::mem::replace(&mut self.committed, journal.entries().len()));
        for effect in effects {
            match effect {
                Effect::Start(task) => self.begin(task, Ok(JobKind::Attempt(journal.run().work(task))), journal, store),
                Effect::Verify(task) => {
                    let reported = store.output(journal.id(), &journal.run().attempt(task), 0);
                    let kind =
                        reported.map(|output| JobKind::Verify(String::from_utf8_lossy(&output.stdout()).into_owned()));
                    self.begin(task, kind, journal, store);
                }
                Effect::Undo(task) => self.begin(task, Ok(JobKind::Undo), journal, store),
                Effect::Stop(task) => {
                    self.jobs.iter().filter(|job| job.attempt.task == task).for_each(|job| job.stop())
                }
                Effect::StopAll => self.stop_all(),
                // The driver calls `sweep` itself, since it must wait for the result.
                Effect::Sweep(_) => {}
            }
        }
    }

    fn stop_all(&mut self) {
        self.jobs.iter().for_each(|job| job.stop());
    }

    fn sweep(&mut self, scope: SweepScope) {
        let shared = self.shared.clone();
        self.tasks.spawn_local(async move {
            // What cannot be killed is reported by the attempt that it blocks.
            _ = shared.survivors.sweep(scope, Vec::new()).await;
            _ = shared.notices.send(Notice::Swept);
        });
    }

    fn wait(&mut self, journal: &mut Journal) -> Vec<Notice> {
        let mut notices = self.receive();
        notices.extend(self.scratch.take_if(|folder| !folder.is_dir()).map(|_| Notice::FolderLost));
        self.jobs.iter().for_each(|job| job.transcript.borrow_mut().save(journal));
        self.jobs.retain(is_running);
        notices
    }
}
