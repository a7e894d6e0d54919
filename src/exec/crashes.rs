//! The real driver loop over a fake executor, crashed after every single commit of random runs.

use std::collections::{HashMap, HashSet};
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use fastrand::Rng;

use super::driver::{Executor, Notice, drive};
use super::survivors::SweepScope;
use crate::plan::samples::{for_seeds, random};
use crate::plan::{Alternative, EdgeKind, Instance, Millis, Outcome, Plan, TaskId, Work};
use crate::run::*;
use crate::store::{Chunk, Journal, Setup, Store};

/// Failures and random requests stop after this many, so that every run ends.
const MOST_FAULTS: u32 = 6;

struct Crash;

/// Everything that outlives a driver, and the executor of each.
struct FakeExecutor {
    rng: Rng,
    faults_left: u32,
    /// How many more commits succeed before the driver dies, and whether the last one's effects still begin.
    crash: Option<(usize, bool)>,
    committed: usize,
    running: Vec<ExecutorEvent>,
    notices: Vec<Notice>,
    /// Attempts whose driver died.
    survivors: HashSet<TaskId>,
    succeeded: HashSet<AttemptId>,
}

fn output_of(attempt: &AttemptId) -> Vec<u8> {
    format!("{attempt:?}").into_bytes()
}

fn shell_change_of(attempt: &AttemptId) -> ShellState {
    let variables = [(attempt.task.to_string(), Variable::Exported(attempt.number.to_string()))].into();
    ShellState { variables, ..ShellState::default() }
}

impl FakeExecutor {
    fn draws_fault(&mut self, one_in: u8) -> bool {
        let drawn = self.faults_left > 0 && self.rng.u8(..one_in) == 0;
        self.faults_left -= u32::from(drawn);
        drawn
    }

    fn begin(&mut self, effect: Effect, stored: &Run) {
        let event = match effect {
            Effect::Start(task) | Effect::Verify(task) => {
                let attempt = stored.attempt(task);
                assert_eq!(stored.task(task).progress, Progress::Running, "it starts before the journal says so");
                assert!(!self.survivors.contains(&attempt.task), "it runs beside a copy of itself");
                let mut left = ShellState::default();
                let completed =
                    stored.tasks_where(|progress| progress == Progress::Completed).map(|task| stored.attempt(task));
                completed
                    .filter(|done| self.succeeded.contains(done))
                    .for_each(|done| left.extend(&shell_change_of(&done)));
                assert_eq!(stored.shell_for(task), left, "its shell is not what the completed tasks left");
                let ending = match stored.work(task) {
                    _ if self.draws_fault(4) => Ending::Failed(Failure::of_work("drawn")),
                    Work::Person if matches!(effect, Effect::Start(_)) => Ending::NeedsPerson,
                    _ => Ending::Succeeded,
                };
                ExecutorEvent::Ended(attempt, ending)
            }
            Effect::Undo(task) => {
                let result = if self.draws_fault(4) { Err("drawn".into()) } else { Ok(()) };
                ExecutorEvent::UndoEnded(stored.plan()[task].id.clone(), result)
            }
            Effect::Stop(task) => {
                for event in &mut self.running {
                    if let ExecutorEvent::Ended(attempt, ending) = event
                        && attempt.task == task
                    {
                        *ending = Ending::Stopped;
                    }
                }
                return;
            }
            Effect::StopAll => return self.stop_all(),
            Effect::Sweep(_) => return,
        };
        self.running.push(event);
    }

    fn die(&mut self) -> ! {
        self.notices.clear();
        for event in self.running.drain(..) {
            if let ExecutorEvent::Ended(attempt, _) = event {
                self.survivors.insert(attempt.task);
            }
        }
        resume_unwind(Box::new(Crash))
    }

    fn random_request(&mut self, run: &Run) -> Request {
        let current = run.checkpoints().iter().filter(|checkpoint| !checkpoint.superseded);
        let targets: Vec<_> = current.map(|checkpoint| Some(checkpoint.stage)).chain([None]).collect();
        let task = self.rng.choice(run.plan().tasks()).unwrap().id.clone();
        match self.rng.u8(..12) {
            8 => Request::Stop(task, Stop::Fail),
            9 => Request::Stop(task, Stop::Restart),
            10 => Request::WantUndo(task),
            11 => Request::SetStepping(self.rng.bool()),
            0 => Request::Cancel,
            1 | 2 => Request::Pause,
            3 => Request::Resume(None, ResumeOption::Skip),
            4 => Request::Resume(None, ResumeOption::Alternative(None)),
            _ => Request::Resume(None, ResumeOption::Rollback(self.rng.choice(targets).unwrap())),
        }
    }

    /// What a person does for a run that has stopped.
    fn unblocking_request(&mut self, run: &Run) -> Request {
        let first =
            |progress| run.tasks_where(|other| other == progress).next().map(|task| run.plan()[task].id.clone());
        let candidates = [
            self.draws_fault(2).then(|| self.random_request(run)),
            Some(Request::Resume(None, ResumeOption::Retry)),
            first(Progress::Waiting(Need::Approval)).map(Request::Approve),
            first(Progress::Waiting(Need::Step)).map(|task| Request::Report(task, Report::Done)),
        ];
        candidates.into_iter().flatten().find(|request| run.decide(request).is_ok()).unwrap_or(Request::Continue)
    }
}

impl Executor for FakeExecutor {
    fn perform(&mut self, effects: Vec<Effect>, journal: &Journal, store: &Store) {
        if std::mem::replace(&mut self.committed, journal.entries().len()) == journal.entries().len() {
            return assert_eq!(effects, []);
        }
        let stored = Journal::load(store, journal.record().clone(), None).unwrap();
        assert_eq!(stored.run(), journal.run());
        let fatal = self.crash.take_if(|(left, _)| *left == 0);
        self.crash = self.crash.map(|(left, begins)| (left - 1, begins));
        if fatal.is_none_or(|(_, begins)| begins) {
            effects.into_iter().for_each(|effect| self.begin(effect, stored.run()));
        }
        if fatal.is_some() {
            self.die();
        }
        if self.draws_fault(12) {
            store.post(journal.record(), &self.random_request(journal.run()).into()).unwrap();
        }
    }

    fn stop_all(&mut self) {
        for event in &mut self.running {
            if let ExecutorEvent::Ended(_, ending) = event {
                *ending = Ending::Stopped;
            }
        }
    }

    fn sweep(&mut self, scope: SweepScope) {
        self.survivors.retain(|task| matches!(&scope, SweepScope::Tasks(tasks) if !tasks.contains(task)));
        self.notices.push(Notice::Swept);
    }

    fn wait(&mut self, journal: &mut Journal) -> Vec<Notice> {
        assert!(self.running.len() + self.notices.len() > 0, "the driver waits for nothing");
        self.rng.shuffle(&mut self.running);
        for event in self.running.split_off(self.rng.usize(..=self.running.len())) {
            if let ExecutorEvent::Ended(attempt, Ending::Succeeded) = &event {
                let chunk = Chunk { position: 0, offset: 0, stream: Stream::Stdout, bytes: output_of(attempt) };
                journal.add_output(attempt.clone(), chunk);
                self.succeeded.insert(attempt.clone());
                self.notices
                    .push(Notice::Event(ExecutorEvent::ShellChanged(attempt.clone(), shell_change_of(attempt))));
            }
            self.notices.push(Notice::Event(event));
        }
        let signal = self.draws_fault(30).then_some(Notice::Interrupt);
        self.notices.drain(..).chain(signal).chain([Notice::Tick]).collect()
    }
}

fn real_plan(rng: &mut Rng) -> Plan {
    let mut draft = random(rng, 6);
    for task in &mut draft.tasks {
        task.work = if rng.u8(..6) == 0 { Work::Person } else { Work::Command("work".into()) };
        task.alternative = rng.bool().then(|| Alternative { title: "Otherwise".into(), run: Some("other".into()) });
        task.undo = rng.bool().then(|| "undo".into());
        task.approve = rng.u8(..6) == 0;
        task.recovery.backoff = Some(Millis::ZERO);
        task.checkpoint = (rng.u8(..6) == 0).then(|| task.id.to_string());
        let instance = Instance { of: "each".into(), values: Default::default(), at_once: NonZeroUsize::new(2) };
        task.instance = rng.bool().then(|| instance.into());
    }
    for edge in draft
        .edges
        .iter_mut()
        .filter(|edge| !matches!(edge.kind, EdgeKind::Blocks | EdgeKind::Enables(Outcome::Success)))
    {
        edge.always = rng.u8(..4) == 0;
    }
    draft.into()
}

/// Takes a run to its end, and says whether the crash came before that.
fn run_with(store: &Store, plan: &Arc<Plan>, mut rng: Rng, crash: (usize, bool)) -> bool {
    let workflow = crate::store::Workflow::new(plan.clone());
    store.create_workflow(&workflow).unwrap();
    let mut journal = Journal::begin(&workflow, Mode::Real, Setup::default());
    journal.apply_requests(&Request::SetJobs(NonZeroUsize::new(rng.usize(1..4))).into()).unwrap();
    journal.commit(store).unwrap();
    let mut executor = FakeExecutor {
        rng,
        faults_left: MOST_FAULTS,
        crash: Some(crash),
        committed: 0,
        running: Vec::new(),
        notices: Vec::new(),
        survivors: HashSet::new(),
        succeeded: HashSet::new(),
    };
    for _ in 0..200 {
        let driven = catch_unwind(AssertUnwindSafe(|| drive(store, &mut journal, &mut executor).unwrap()));
        journal = Journal::load(store, store.run(journal.id()).unwrap(), None).unwrap();
        match driven {
            Err(panic) if !panic.is::<Crash>() => resume_unwind(panic),
            _ if journal.run().has_ended() => {
                assert_consistent(store, &journal, &executor);
                return executor.crash.is_none();
            }
            Err(_) => journal.on_executor_event(ExecutorEvent::DriverLost),
            Ok(()) => assert!(executor.running.is_empty(), "the driver left work running"),
        }
        // The request is committed before the next driver starts, so that driver never gets its effects.
        journal.apply_requests(&executor.unblocking_request(journal.run()).into()).unwrap();
        journal.commit(store).unwrap();
        executor.committed = journal.entries().len();
    }
    panic!("the run never ends: {:#?}", journal.entries());
}

fn assert_consistent(store: &Store, journal: &Journal, executor: &FakeExecutor) {
    let run = journal.run();
    assert_eq!(executor.survivors, HashSet::new());
    assert_eq!(journal.record().status, run.status());
    assert!(run.status() == Status::Cancelled || run.tasks_where(|progress| !progress.is_done()).next().is_none());
    for task in
        run.tasks_where(|progress| progress == Progress::Completed).filter(|&task| run.work(task) != Work::Person)
    {
        let attempt = run.attempt(task);
        assert!(executor.succeeded.contains(&attempt), "{attempt:?} is completed, but never succeeded");
        assert_eq!(store.output(journal.id(), &attempt, 0).unwrap().stdout(), output_of(&attempt));
    }
    let mut barred: HashMap<&TaskId, &TaskEvent> = HashMap::new();
    let mut rolled_back = None;
    for entry in journal.entries() {
        let place = |id: &TaskId| run.plan().find(id.as_str()).unwrap();
        match &entry.event {
            Event::Task(id, TaskEvent::Started) => {
                assert_eq!(barred.get(id), None, "{id} runs again unasked");
                // What always follows it runs again too.
                let (plan, later) = (run.plan(), run.plan().descendants([place(id)]));
                let followers =
                    later.marked().filter(|&task| plan.waits_for(task).iter().any(|link| plan.is_always(link)));
                let mut again: Vec<_> = followers.collect();
                let branches = plan.descendants(again.clone());
                again.extend(branches.marked().filter(|&task| plan.timing(task).failure_branch));
                barred.retain(|id, _| !again.contains(&place(id)));
            }
            Event::Task(id, event @ TaskEvent::Completed) => _ = barred.insert(id, event),
            Event::Task(id, event @ TaskEvent::Interrupted) if !run.plan()[place(id)].repeatable => {
                barred.insert(id, event);
            }
            Event::Task(id, TaskEvent::Chose(_) | TaskEvent::Undone | TaskEvent::UndoSkipped) => _ = barred.remove(id),
            Event::RollbackBegan(to) => rolled_back = *to,
            Event::RolledBack => barred.retain(|id, _| Some(run.plan().stage_id(place(id))) <= rolled_back),
            _ => {}
        }
    }
}

#[test]
fn a_crash_after_any_commit_still_ends_in_a_right_state() {
    let store = Store::in_memory().unwrap();
    for_seeds(40, |rng| {
        let plan = Arc::new(real_plan(rng));
        for effects_begin in [false, true] {
            let crashes = (0..).take_while(|&commit| run_with(&store, &plan, rng.clone(), (commit, effects_begin)));
            assert!(crashes.count() > 0);
        }
    });
}
