//! Finds and ends a run's processes, whichever driver started them. A bare pid is never trusted, as pids are reused.
//!
//! A process belongs to a task if it carries the task's marker in its environment, is in a session that the task
//! started, or descends from one that does.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::ffi::CString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant, SystemTime};

use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::{Pid, getpid, getsid};
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::spawn::variable;
use crate::plan::invocation::file_name;
use crate::plan::{Millis, RunId, TaskId, TaskIx};
use crate::run::{AttemptResult, Phase, Progress, Run};
use crate::store::{Store, files};
use crate::text;

/// Between SIGTERM and SIGKILL, unless `PDE_GRACE` says otherwise.
const GRACE: Duration = Duration::from_secs(5);
/// What outlives SIGKILL for this long is another user's, or stuck in the kernel.
const KILL_TIMEOUT: Duration = Duration::from_secs(3);
/// The system rounds a process's start down twice: its boot time, and the time since.
const START_TOLERANCE_SECONDS: u64 = 2;

/// The task or undo that a command belongs to.
#[derive(Clone, Debug)]
pub enum Tag {
    Task(TaskId),
    Undo(TaskId),
}

/// Whose processes a sweep ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SweepScope {
    Run,
    /// These tasks and their undos.
    Tasks(Vec<TaskId>),
    Undo(TaskId),
}

impl Tag {
    fn marker_value(&self) -> String {
        match self {
            Self::Task(id) => format!("task {}", file_name(id)),
            Self::Undo(id) => format!("undo {}", file_name(id)),
        }
    }

    pub fn scope(&self) -> SweepScope {
        match self {
            Self::Task(id) => SweepScope::Tasks(vec![id.clone()]),
            Self::Undo(id) => SweepScope::Undo(id.clone()),
        }
    }
}

impl SweepScope {
    /// Stopped attempts, whose processes may still be running. An interrupted task is left alone until a
    /// person has chosen, as it may yet finish its work.
    pub fn abandoned(run: &Run) -> Option<Self> {
        let rolled_back: HashSet<TaskIx> = match run.phase() {
            Phase::Cancelling | Phase::Cancelled => return Some(Self::Run),
            Phase::RollingBack { to, .. } => run.tasks_after(*to).collect(),
            _ => HashSet::new(),
        };
        let is_abandoned = |&task: &TaskIx| {
            let state = run.task(task);
            let cut_short =
                matches!(state.attempts.last().and_then(|last| last.end), Some((_, AttemptResult::Stopped)));
            cut_short && (state.progress != Progress::Interrupted || rolled_back.contains(&task))
        };
        let tasks: Vec<TaskId> =
            run.plan().indexes().filter(is_abandoned).map(|task| run.plan()[task].id.clone()).collect();
        (!tasks.is_empty()).then_some(Self::Tasks(tasks))
    }

    /// `None` stands for every tag.
    fn tags(self) -> Option<HashSet<String>> {
        let tags: Vec<Tag> = match self {
            Self::Run => return None,
            Self::Tasks(ids) => ids.into_iter().flat_map(|id| [Tag::Task(id.clone()), Tag::Undo(id)]).collect(),
            Self::Undo(id) => vec![Tag::Undo(id)],
        };
        Some(tags.iter().map(Tag::marker_value).collect())
    }
}

/// A session, and the seconds in which its id is known to have been a task's.
pub struct Session {
    pub leader: Pid,
    from: u64,
    until: u64,
    tag: String,
}

impl Session {
    fn parse(line: &str) -> Option<Self> {
        let mut fields = line.splitn(4, ' ');
        let leader = Pid::from_raw(fields.next()?.parse().ok()?);
        let (from, until) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
        Some(Self { leader, from, until, tag: fields.next()?.into() })
    }

    fn began(&self, process: &LiveProcess) -> bool {
        (self.from.saturating_sub(START_TOLERANCE_SECONDS)..=self.until).contains(&process.started)
    }
}

struct LiveProcess {
    pid: Pid,
    parent: Option<Pid>,
    session: Option<Pid>,
    started: u64,
    tag: Option<String>,
}

pub struct Survivors {
    /// The name of the variable that marks this run's processes. It holds the run's id, so it survives a nested run.
    marker: String,
    sessions: Option<PathBuf>,
    log: Option<File>,
    grace: Cell<Duration>,
    /// The latest list of the system's processes, shared by sweeps that run together.
    process_list: RefCell<Option<(Instant, Rc<[LiveProcess]>)>>,
}

/// Ends processes of a run that has no driver, and returns once they are gone.
pub fn sweep(store: &Store, run: RunId, scope: SweepScope) {
    let survivors = Survivors::of(run, store.run_folder(run));
    let mut sweep = Sweep::new(&survivors, scope, Vec::new());
    while sweep.advance(Instant::now()).is_none() {
        std::thread::sleep(sweep.pause());
    }
}

/// The processes that are left of the task's attempts.
pub fn survivors(store: &Store, run: RunId, task: TaskId) -> Vec<Pid> {
    let survivors = Survivors::of(run, store.run_folder(run));
    Sweep::new(&survivors, SweepScope::Tasks(vec![task]), Vec::new()).find(&survivors.live_processes())
}

fn seconds_now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs())
}

impl Survivors {
    fn of(run: RunId, folder: Option<PathBuf>) -> Self {
        let grace = std::env::var("PDE_GRACE").ok().and_then(|grace| grace.parse::<Millis>().ok());
        Self {
            marker: format!("PDE_MARK_{}", uuid::Uuid::from(run).simple()),
            sessions: folder.map(|folder| folder.join("sessions")),
            log: None,
            grace: Cell::new(grace.map_or(GRACE, Duration::from)),
            process_list: RefCell::default(),
        }
    }

    /// For a driver, which adds to the record of sessions in `folder`.
    pub fn recording(run: RunId, folder: PathBuf) -> io::Result<Self> {
        files::create_private_folder(&folder)?;
        let survivors = Self::of(run, Some(folder));
        let log = survivors.sessions.as_ref().map(|path| files::private().append(true).create(true).open(path));
        Ok(Self { log: log.transpose()?, ..survivors })
    }

    pub fn is_marker(&self, name: &std::ffi::OsStr) -> bool {
        *name == *self.marker
    }

    pub fn marker(&self, tag: &Tag) -> io::Result<CString> {
        variable(&self.marker, tag.marker_value())
    }

    /// Sweeps go straight to SIGKILL from now on.
    pub fn end_grace(&self) {
        self.grace.set(Duration::ZERO);
    }

    pub fn record(&self, leader: Pid, tag: &Tag) -> Session {
        let now = seconds_now();
        let session = Session { leader, from: now.saturating_sub(1), until: now, tag: tag.marker_value() };
        self.write(&session);
        session
    }

    /// Whatever a command leaves in its group is known by having started while the command ran.
    pub fn record_end(&self, session: Session) {
        if killpg(session.leader, None).is_ok() {
            self.write(&Session { until: seconds_now(), ..session });
        }
    }

    /// It need not be durable, as no process outlives the machine. Without it there is still the marker.
    fn write(&self, Session { leader, from, until, tag }: &Session) {
        _ = self.log.as_ref().map(|mut log| log.write_all(format!("{leader} {from} {until} {tag}\n").as_bytes()));
    }

    /// SIGTERM, a grace period, then SIGKILL. `children` are commands that this process has yet to reap.
    pub async fn sweep(&self, scope: SweepScope, children: Vec<Pid>) -> Result<(), String> {
        let mut sweep = Sweep::new(self, scope, children);
        loop {
            let requested_at = Instant::now();
            tokio::task::yield_now().await;
            match sweep.advance(requested_at) {
                Some(result) => return result,
                None => tokio::time::sleep(sweep.pause()).await,
            }
        }
    }

    fn processes_since(&self, requested_at: Instant) -> Rc<[LiveProcess]> {
        let mut process_list = self.process_list.borrow_mut();
        process_list.take_if(|(taken, _)| *taken < requested_at);
        process_list.get_or_insert_with(|| (Instant::now(), self.live_processes())).1.clone()
    }

    fn live_processes(&self) -> Rc<[LiveProcess]> {
        // sysinfo would keep a file open for each process, and it raises a limit that commands would inherit.
        let limits = getrlimit(Resource::RLIMIT_NOFILE);
        sysinfo::set_open_files_limit(0);
        _ = limits.and_then(|(soft, hard)| setrlimit(Resource::RLIMIT_NOFILE, soft, hard));
        let mut system = System::new();
        let details = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);
        let pid = |pid: sysinfo::Pid| Pid::from_raw(pid.as_u32().cast_signed());
        let tag =
            |entry: &std::ffi::OsString| Some(entry.to_str()?.strip_prefix(&self.marker)?.strip_prefix('=')?.into());
        let is_alive =
            |process: &&sysinfo::Process| !matches!(process.status(), ProcessStatus::Zombie | ProcessStatus::Dead);
        let live_processes = system.processes().values().filter(is_alive).map(|process| LiveProcess {
            pid: pid(process.pid()),
            parent: process.parent().map(pid),
            session: getsid(Some(pid(process.pid()))).ok(),
            started: process.start_time(),
            tag: process.environ().iter().find_map(tag),
        });
        live_processes.filter(|process| process.pid != getpid()).collect()
    }
}

struct Sweep<'a> {
    survivors: &'a Survivors,
    tags: Option<HashSet<String>>,
    recorded: Vec<Session>,
    /// Sessions that are the scope's for certain. One is forgotten once it is empty, as its id is then free again.
    sessions: HashSet<Pid>,
    /// With their start times. They stay known when the parent by which they were found dies.
    found: HashSet<(Pid, u64)>,
    began: Instant,
    killing_since: Option<Instant>,
}

impl<'a> Sweep<'a> {
    fn new(survivors: &'a Survivors, scope: SweepScope, children: Vec<Pid>) -> Self {
        let log = survivors.sessions.as_ref().and_then(|path| fs::read(path).ok()).unwrap_or_default();
        let (tags, log) = (scope.tags(), String::from_utf8_lossy(&log));
        let in_scope = |session: &Session| tags.as_ref().is_none_or(|tags| tags.contains(&session.tag));
        let recorded = log.lines().filter_map(Session::parse).filter(in_scope).collect();
        let (sessions, found) = (children.into_iter().collect(), HashSet::new());
        Self { survivors, tags, recorded, sessions, found, began: Instant::now(), killing_since: None }
    }

    fn pause(&self) -> Duration {
        (self.began.elapsed() / 4).clamp(Duration::from_millis(2), Duration::from_millis(100))
    }

    /// Signals what is left. `None` while there is more to wait for.
    fn advance(&mut self, requested_at: Instant) -> Option<Result<(), String>> {
        let is_first = self.found.is_empty();
        let left = self.find(&self.survivors.processes_since(requested_at));
        if left.is_empty() {
            return Some(Ok(()));
        }
        if self.began.elapsed() >= self.survivors.grace.get() {
            self.signal(&left, Signal::SIGKILL);
            if self.killing_since.get_or_insert_with(Instant::now).elapsed() > KILL_TIMEOUT {
                let pids = text::listed(left.iter().map(Pid::to_string), 5);
                return Some(Err(format!(
                    "what the task started earlier is still running, and cannot be killed: {pids}"
                )));
            }
        } else if is_first {
            // Only once, so that what they start in order to clean up is left to do so. A stopped one must wake for it.
            self.signal(&left, Signal::SIGTERM);
            self.signal(&left, Signal::SIGCONT);
        }
        None
    }

    /// By group where it can, which also reaches a child that was forked a moment ago.
    fn signal(&self, processes: &[Pid], signal: Signal) {
        tracing::debug!(%signal, ?processes, "stopping processes");
        let own_group = |&pid: &Pid| nix::unistd::getpgid(Some(pid)).ok().filter(|group| self.sessions.contains(group));
        let mut groups = HashSet::new();
        for pid in processes {
            match own_group(pid).filter(|&group| group != nix::unistd::getpgrp()) {
                Some(group) => _ = groups.insert(group),
                None => _ = kill(*pid, signal),
            }
        }
        groups.into_iter().for_each(|group| _ = killpg(group, signal));
    }

    fn find(&mut self, all: &[LiveProcess]) -> Vec<Pid> {
        let mut members: HashMap<Pid, Vec<&LiveProcess>> = HashMap::new();
        all.iter().for_each(|process| {
            process.session.into_iter().for_each(|id| members.entry(id).or_default().push(process))
        });
        let is_genuine = |session: &&Session| {
            members.get(&session.leader).is_some_and(|members| members.iter().any(|process| session.began(process)))
        };
        self.sessions.extend(self.recorded.iter().filter(is_genuine).map(|session| session.leader));
        self.sessions.retain(|session| members.contains_key(session));

        let mut ours: HashSet<Pid> = HashSet::new();
        loop {
            let known = ours.len();
            for process in all {
                let is_marked =
                    process.tag.as_ref().is_some_and(|tag| self.tags.as_ref().is_none_or(|tags| tags.contains(tag)));
                if is_marked
                    || self.found.contains(&(process.pid, process.started))
                    || process.session.is_some_and(|session| self.sessions.contains(&session))
                    || process.parent.is_some_and(|parent| ours.contains(&parent))
                {
                    ours.insert(process.pid);
                    self.found.insert((process.pid, process.started));
                    self.sessions.extend(process.session.filter(|&session| session == process.pid));
                }
            }
            if ours.len() == known {
                return ours.into_iter().collect();
            }
        }
    }
}
