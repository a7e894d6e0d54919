//! Two windows edit one workflow and steer its real run at random, while its commands end, fail and crash.

use std::cell::Cell;
use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;
use crate::exec::{self, Executor, Notice, SweepScope};
use crate::plan::samples::sketch;
use crate::plan::{Alternative, Edit, Plan, Task, TaskId, Work};
use crate::run::{Effect, Ending, ExecutorEvent, Failure, Progress, Report, Request, ResumeOption};
use crate::store::Journal;

const IDS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

#[derive(Clone, Copy, Debug)]
enum Field {
    Command,
    Undo,
    Title,
}

#[derive(Clone, Copy, Debug)]
enum Wish {
    /// Starts a run or continues it.
    GoOn,
    Retry,
    Mend,
    Alternative,
    Skip,
    RollBack,
    Rerun(usize),
}

#[derive(Clone, Debug)]
enum Move {
    Reload,
    Edit(usize, Field),
    Add,
    /// Shows a confirmation, and leaves it open.
    Ask(Wish),
    Confirm,
    AskAndConfirm(Wish),
    Pause,
    /// As `pde approve` and `pde report` do, with no confirmation.
    ApproveOrReport,
    /// Ends the command that has run longest, well or badly.
    Finish(bool),
    Crash,
}

fn moves() -> impl Strategy<Value = Vec<(usize, Move)>> {
    use Wish::*;
    let wish = || {
        prop_oneof![
            4 => prop::sample::select(vec![GoOn, GoOn, GoOn, Retry, Retry, Mend, Alternative, Skip, RollBack]),
            1 => (0..IDS.len()).prop_map(Rerun),
        ]
    };
    let field = prop::sample::select(vec![Field::Command, Field::Command, Field::Undo, Field::Title]);
    let one = prop_oneof![
        2 => Just(Move::Reload),
        4 => (0..IDS.len(), field).prop_map(|(task, field)| Move::Edit(task, field)),
        6 => wish().prop_map(Move::Ask),
        7 => Just(Move::Confirm),
        4 => wish().prop_map(Move::AskAndConfirm),
        7 => prop::bool::weighted(0.7).prop_map(Move::Finish),
        3 => prop::sample::select(vec![Move::Add, Move::Pause, Move::ApproveOrReport, Move::ApproveOrReport, Move::Crash]),
    ];
    prop::collection::vec((0..2usize, one), 60..120)
}

enum Order {
    Finish(bool),
    Crash,
    /// Answered once the driver has nothing left to do.
    Rest(Sender<()>),
}

/// Runs nothing: it notes each command, and ends it when it is told to.
struct Recorder {
    orders: Receiver<Order>,
    executed: Arc<Mutex<Vec<String>>>,
    running: Vec<ExecutorEvent>,
    due: Vec<Notice>,
}

impl Executor for Recorder {
    fn perform(&mut self, effects: Vec<Effect>, journal: &Journal, _: &Store) {
        let run = journal.run();
        for effect in effects {
            let (command, ending) = match effect {
                Effect::Start(task) => (
                    run.work(task).command().map(String::from),
                    ExecutorEvent::Ended(run.attempt(task), Ending::Succeeded),
                ),
                Effect::Undo(task) => {
                    (run.plan()[task].undo.clone(), ExecutorEvent::UndoEnded(run.attempt(task).task, Ok(())))
                }
                Effect::Stop(_) | Effect::StopAll => return self.stop_all(),
                _ => continue,
            };
            self.executed.lock().unwrap().extend(command);
            self.running.push(ending);
        }
    }

    /// Each command just manages to finish, which gives a rollback the most to undo.
    fn stop_all(&mut self) {
        self.due.extend(self.running.drain(..).map(Notice::Event));
    }

    fn sweep(&mut self, _: SweepScope) {
        self.due.push(Notice::Swept);
    }

    fn wait(&mut self, _: &mut Journal) -> Vec<Notice> {
        if !self.due.is_empty() {
            return std::mem::take(&mut self.due);
        }
        match self.orders.recv_timeout(Duration::from_millis(1)) {
            Ok(Order::Finish(succeeds)) if !self.running.is_empty() => {
                return vec![Notice::Event(match self.running.remove(0) {
                    ExecutorEvent::Ended(id, _) if !succeeds => {
                        ExecutorEvent::Ended(id, Ending::Failed(Failure::of_work("no")))
                    }
                    ExecutorEvent::UndoEnded(id, _) if !succeeds => ExecutorEvent::UndoEnded(id, Err("no".into())),
                    success => success,
                })];
            }
            Ok(Order::Crash) => std::panic::resume_unwind(Box::new(())),
            Ok(Order::Rest(answer)) => _ = answer.send(()),
            _ => {}
        }
        vec![Notice::Tick]
    }
}

struct Window {
    service: Service,
    workflow: Workflow,
    /// With the command that it would mend.
    asked: Option<(Prepared, Option<(TaskId, String)>)>,
}

/// What the moves led to, to show that the properties were put to the test.
#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    commands: usize,
    shown_again: usize,
    merged: usize,
    refused: usize,
}

struct World {
    windows: [Window; 2],
    driver: Option<(Sender<Order>, JoinHandle<()>)>,
    executed: Arc<Mutex<Vec<String>>>,
    /// The commands of the last confirmation.
    shown: HashSet<String>,
    /// The tasks as the accepted edits leave them.
    expected: Vec<Task>,
    /// Makes every edited value a new one.
    serial: usize,
    tally: Tally,
    _folder: tempfile::TempDir,
}

fn value(task: &Task, field: Field) -> Option<&str> {
    match field {
        Field::Command => task.work.command(),
        Field::Undo => task.undo.as_deref(),
        Field::Title => Some(&task.title),
    }
}

fn with_value(task: &Task, field: Field, value: String) -> Task {
    match field {
        Field::Command => Task { work: Work::Command(value), ..task.clone() },
        Field::Undo => Task { undo: Some(value), ..task.clone() },
        Field::Title => Task { title: value, ..task.clone() },
    }
}

fn task_of<'a>(plan: &'a Plan, id: &str) -> &'a Task {
    &plan[plan.find(id).unwrap()]
}

impl World {
    fn new() -> Self {
        let mut draft = sketch("a:east b c d:west e:west f:north", "a>b a>c b+d b-e d>f");
        for task in &mut draft.tasks {
            (task.work, task.undo) = (Work::Command(format!("run {}", task.id)), Some(format!("undo {}", task.id)));
            task.approve = task.id.as_str() == "f";
        }
        let folder = tempfile::tempdir().unwrap();
        let open = || Service::open(Some(&folder.path().join("pde.db"))).unwrap();
        let workflow = open().save(Plan::from(draft)).unwrap();
        Self {
            windows: [(); 2].map(|()| Window { service: open(), workflow: workflow.clone(), asked: None }),
            driver: None,
            executed: Arc::default(),
            shown: HashSet::new(),
            expected: workflow.plan.tasks().to_vec(),
            serial: 0,
            tally: Tally::default(),
            _folder: folder,
        }
    }

    fn make(&mut self, place: usize, what: &Move) {
        self.serial += 1;
        let window = &mut self.windows[place];
        let run = window.service.started_run("last").ok();
        match (what, run) {
            (Move::Reload, _) => window.workflow = window.service.workflow("last").unwrap(),
            (&Move::Edit(task, field), _) => self.edit(place, IDS[task], field),
            (Move::Add, _) => self.add(place),
            (&Move::Ask(wish), run) => self.ask(place, wish, run),
            (Move::Confirm, _) => self.confirm(place),
            (&Move::AskAndConfirm(wish), run) => {
                self.ask(place, wish, run);
                self.confirm(place);
            }
            (Move::Pause, Some(mut run)) => _ = window.service.control(&mut run, Control::Pause, None),
            (Move::ApproveOrReport, Some(mut run)) => {
                if let Some(task) =
                    { run.run().tasks_where(Progress::needs_person).next() }.map(|task| run.run().attempt(task).task)
                {
                    _ = window.service.control(&mut run, Control::Approve(task.clone()), None);
                    _ = window.service.report(
                        ResolvedId::Workflow(run.workflow()),
                        task.as_str(),
                        &Report::Done,
                        &ReportDetails::default(),
                    );
                }
            }
            (&Move::Finish(succeeds), _) => self.tell_driver(Order::Finish(succeeds)),
            (Move::Crash, _) => self.tell_driver(Order::Crash),
            (Move::Pause | Move::ApproveOrReport, None) => {}
        }
        self.let_driver_rest();
        self.check();
    }

    fn edit(&mut self, place: usize, id: &str, field: Field) {
        let Window { service, workflow, .. } = &mut self.windows[place];
        let (seen, new) = (task_of(&workflow.plan, id), format!("edit {}", self.serial));
        let expected = self.expected.iter_mut().find(|task| task.id == seen.id).unwrap();
        let next = workflow.next(workflow.plan.edited(Edit::Replace(with_value(seen, field, new.clone()))).unwrap());
        let outcome = service.revise(workflow, &next).map_err(|error| error.code);
        if value(seen, field) != value(expected, field) {
            assert_eq!(outcome.err(), Some(Code::RevisionConflict), "it replaced a value that it had not seen");
            self.tally.refused += 1;
            return;
        }
        *expected = with_value(expected, field, new);
        *workflow = outcome.expect("nothing stood against the edit").stored;
        self.tally.merged += usize::from(workflow.plan_id != next.plan_id);
    }

    fn add(&mut self, place: usize) {
        let Window { service, workflow, .. } = &mut self.windows[place];
        let name = format!("added {}", self.serial);
        let task =
            Task { title: name.clone(), work: Work::Command(name.clone()), ..task_of(&workflow.plan, "c").clone() };
        let edited = workflow.plan.edited(Edit::Add { task, after: vec!["a".into()], before: Vec::new() }).unwrap();
        *workflow = service.revise(workflow, &workflow.next(edited)).unwrap().stored;
        self.expected.push(workflow.plan.tasks().iter().find(|task| task.title == name).unwrap().clone());
    }

    fn ask(&mut self, place: usize, wish: Wish, run: Option<OpenRun>) {
        let Window { service, workflow, asked } = &mut self.windows[place];
        let Some(run) = run.filter(|run| !run.run().has_ended() || matches!(wish, Wish::Rerun(_))) else {
            let source = RunSource::Stored(ResolvedId::Workflow(workflow.id));
            let start = Start { jobs: std::num::NonZeroUsize::new(2), ..Start::new(source) };
            return *asked = service.prepare(Intent::Start(start)).ok().map(|prepared| (prepared, None));
        };
        let new = format!("mend {}", self.serial);
        let failed = run.recovery().map(|recovery| run.run().attempt(recovery.task).task);
        let mended = failed.clone().filter(|id| matches!(wish, Wish::Mend) && IDS.contains(&id.as_str()));
        let change = mended.as_ref().map(|id| {
            let task = with_value(task_of(&workflow.plan, id.as_str()), Field::Command, new.clone());
            PlanChange { base: workflow.clone(), plan: workflow.plan.edited(Edit::Replace(task)).unwrap().into() }
        });
        let other_way = Alternative { title: new.clone(), run: Some(new.clone()) };
        let request = match wish {
            Wish::GoOn => Request::Continue,
            Wish::Retry | Wish::Mend => Request::Resume(failed, ResumeOption::Retry),
            Wish::Alternative => Request::Resume(failed, ResumeOption::Alternative(Some(other_way))),
            Wish::Skip => Request::Resume(failed, ResumeOption::Skip),
            Wish::RollBack => Request::Resume(None, ResumeOption::Rollback(None)),
            Wish::Rerun(task) => Request::Rerun(IDS[task].into()),
        };
        let prepared = service.prepare(Steering { change, ..Steering::new(run, request) }.into());
        *asked = prepared.ok().map(|prepared| (prepared, mended.map(|id| (id, new))));
    }

    fn confirm(&mut self, place: usize) {
        let Window { service, asked, .. } = &mut self.windows[place];
        let Some((prepared, mend)) = asked.take() else { return };
        let preview = prepared.preview().unwrap().clone();
        let outcome = service.commit(prepared, Consent::AsShown);
        // A mend may be stored although the run then turns out to have moved.
        if let Some((id, command)) = &mend
            && task_of(&service.workflow("last").unwrap().plan, id.as_str()).work.command() == Some(command)
        {
            self.expected
                .iter_mut()
                .filter(|task| task.id == *id)
                .for_each(|task| task.work = Work::Command(command.clone()));
        }
        match outcome {
            Ok(CommitOutcome::Committed(committed)) => {
                if preview.starts_work {
                    self.shown = preview.tasks.into_iter().flat_map(|task| task.steps).map(|step| step.text).collect();
                }
                if let Committed::ToDrive(driver) = committed {
                    self.drive(*driver);
                }
            }
            Ok(CommitOutcome::Changed(again)) => {
                *asked = Some((*again, mend));
                self.tally.shown_again += 1;
            }
            Err(error) => assert!(!matches!(error.code, Code::DatabaseUnavailable | Code::DatabaseCorrupt), "{error}"),
        }
    }

    fn drive(&mut self, Driver { mut journal, lock, .. }: Driver) {
        let (service, (sender, orders)) = (self.windows[0].service.connector().unwrap().connect().unwrap(), channel());
        let mut recorder = Recorder { orders, executed: self.executed.clone(), running: Vec::new(), due: Vec::new() };
        let thread = std::thread::spawn(move || {
            exec::drive(&service.store, &mut journal, &mut recorder).unwrap();
            service.release(&mut journal, lock).unwrap();
        });
        self.driver.replace((sender, thread)).into_iter().for_each(|(_, earlier)| join(earlier));
    }

    fn tell_driver(&self, order: Order) {
        _ = self.driver.as_ref().map(|(orders, _)| orders.send(order));
    }

    fn let_driver_rest(&mut self) {
        let (answer, answered) = channel();
        self.tell_driver(Order::Rest(answer));
        self.driver.take_if(|_| answered.recv().is_err()).into_iter().for_each(|(_, ended)| join(ended));
    }

    fn check(&mut self) {
        for command in std::mem::take(&mut *self.executed.lock().unwrap()) {
            assert!(self.shown.contains(&command), "`{command}` ran, and only {:?} were shown", self.shown);
            self.tally.commands += 1;
        }
        let stored = self.windows[0].service.workflow("last").unwrap().plan;
        assert_eq!(stored.len(), self.expected.len());
        for (expected, field) in
            self.expected.iter().flat_map(|task| [Field::Command, Field::Undo, Field::Title].map(|field| (task, field)))
        {
            assert_eq!(
                value(task_of(&stored, expected.id.as_str()), field),
                value(expected, field),
                "an edit was lost"
            );
        }
    }
}

/// A crash that was ordered unwinds with `()`. Any other panic is the test's.
fn join(driver: JoinHandle<()>) {
    assert!(driver.join().err().is_none_or(|panic| panic.is::<()>()), "the driver failed");
}

#[test]
fn no_command_runs_that_was_not_shown_and_no_stored_edit_is_lost() {
    let config = Config {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_time: 60_000,
        ..Config::default()
    };
    let tally = Cell::new(Tally::default());
    let outcome = TestRunner::new(config).run(&moves(), |moves| {
        let mut world = World { tally: tally.get(), ..World::new() };
        moves.iter().for_each(|(window, what)| world.make(*window, what));
        world.make(0, &Move::Crash);
        tally.set(world.tally);
        Ok(())
    });
    outcome.unwrap();
    let Tally { commands, shown_again, merged, refused } = tally.get();
    assert!(commands > 200 && shown_again > 10 && merged > 20 && refused > 5, "{:?}", tally.get());
}
