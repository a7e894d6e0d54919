//! What holds for every graph, fault and choice.

use std::num::NonZeroUsize;
use std::sync::Arc;

use fastrand::Rng;

use super::*;
use crate::plan::samples::{for_seeds, random};
use crate::plan::{Alternative, Edge, EdgeKind, Outcome, Plan, PlanId, TaskIx};

/// A simulation that checks the invariants at every event.
struct Checked {
    start: Run,
    run: Run,
    journal: Vec<Entry>,
}

impl Checked {
    fn new(plan: Plan) -> Self {
        let run = Run::new(PlanId::fresh(), Arc::new(plan), Mode::Simulated);
        Self { start: run.clone(), run, journal: Vec::new() }
    }

    fn request(&mut self, request: Request) {
        for event in self.run.decide(&request).unwrap_or_default() {
            self.journal.push(self.run.record(self.run.clock(), event));
        }
    }

    fn step(&mut self) -> bool {
        let before = self.run.clone();
        let Some(entry) = self.run.step() else { return false };
        if let Event::Task(id, TaskEvent::Started) = &entry.event {
            may_start(&before, before.plan().find(id.as_str()).unwrap());
        }
        if entry.event.is_routine() && self.run.is_on_course() {
            assert_eq!(before.forecast(before.clock()).clock(), self.run.forecast(self.run.clock()).clock());
        }
        let mut rebuilt = self.run.clone();
        rebuilt.requeue_all();
        assert_eq!(rebuilt, self.run, "the queues drifted from the tasks");
        marks_are_right(&self.run);
        self.journal.push(entry);
        true
    }
}

/// What the followers' marks say is what a search of the whole plan finds.
fn marks_are_right(run: &Run) {
    let (plan, Some(followers)) = (run.plan(), &run.queues.followers) else { return };
    let moving = plan.descendants(plan.indexes().filter(|&task| run.may_still_move(task)));
    let begun = plan.descendants(plan.indexes().filter(|&task| !run.task(task).attempts.is_empty()));
    let ended =
        plan.ancestors(followers.tasks.iter().copied().filter(|&task| run.task(task).progress != Progress::Pending));
    for task in plan.indexes() {
        let marks = (followers.moving.reach(task), followers.begun.reach(task), followers.has_ended_after(task));
        assert_eq!(marks, (moving[task], begun[task], ended[task]), "{task:?}");
    }
}

fn may_start(run: &Run, task: TaskIx) {
    let plan = run.plan();
    let mut later = plan.descendants([task]).marked().collect::<Vec<_>>().into_iter();
    assert!(later.all(|later| !plan.is_cleanup(later) || !run.task(later).progress.is_under_way()));
    for link in plan.waits_for(task).iter().filter(|link| !plan.is_always(link)) {
        let progress = run.task(link.task).progress;
        let failed = matches!(progress, Progress::Failed { .. });
        match link.condition {
            Some(Outcome::Success) => assert_eq!(progress, Progress::Completed),
            Some(Outcome::Failure) => assert!(failed || progress == Progress::Skipped),
            None => assert!(progress.is_done() || failed && run.is_handled(link.task)),
        }
    }
    let running: Vec<TaskIx> = run.tasks_where(|progress| progress == Progress::Running).collect();
    assert!(run.jobs().is_none_or(|jobs| running.len() < jobs.get()));
    for other in running {
        assert!(plan.excludes(task).iter().all(|link| link.task != other), "blocks pairs overlap");
        assert!(plan[task].owner.is_none() || plan[task].owner != plan[other].owner, "an owner has two tasks");
    }
}

fn random_option(rng: &mut Rng, run: &Run) -> ResumeOption {
    let standing = run.checkpoints().iter().filter(|checkpoint| !checkpoint.superseded);
    let targets: Vec<_> = standing.map(|checkpoint| Some(checkpoint.stage)).chain([None]).collect();
    match rng.u8(..4) {
        0 => ResumeOption::Retry,
        1 => ResumeOption::Alternative(Some(Alternative { title: "Otherwise".into(), run: None })),
        2 => ResumeOption::Skip,
        _ => ResumeOption::Rollback(rng.choice(targets).unwrap()),
    }
}

fn run_with_faults(rng: &mut Rng) -> Checked {
    let (mut draft, has_followers) = (random(rng, 12), rng.bool());
    let may_be_always = |edge: &&mut Edge| !matches!(edge.kind, EdgeKind::Blocks | EdgeKind::Enables(Outcome::Success));
    draft.edges.iter_mut().filter(may_be_always).for_each(|edge| edge.always = has_followers && rng.u8(..3) == 0);
    let mut checked = Checked::new(draft.into());
    let ids: Vec<_> = checked.run.plan().tasks().iter().map(|task| task.id.clone()).collect();
    checked.request(Request::SetJobs(NonZeroUsize::new(rng.usize(..4))));
    checked.request(Request::SetFaultRate(FaultRate { percent: rng.u8(..=100) * rng.u8(..2), seed: rng.u64(..) }));
    for _ in 0..60 {
        let task = ids[rng.usize(..ids.len())].clone();
        match rng.u8(..24) {
            0..3 => checked.request(Request::SetFault(task, rng.choice([Fault::Always, Fault::Hang, Fault::Times(2)]))),
            3..6 => checked.request(Request::Resume(Some(task), random_option(rng, &checked.run))),
            6 => checked.request(Request::Rerun(task)),
            7 => checked.request(Request::Report(task, Report::Done)),
            _ => _ = checked.step(),
        }
    }
    // Each choice clears a fault, so a bounded number of them ends any run.
    for _ in 0..=ids.len() * 2 {
        while checked.step() {}
        let Some(failed) = checked.run.tasks_where(Progress::needs_choice).last() else { break };
        assert_eq!(checked.run.status(), Status::Failed);
        checked.request(Request::Resume(Some(ids[failed.index()].clone()), random_option(rng, &checked.run)));
    }
    checked
}

#[test]
fn order_and_exclusions_hold_and_every_run_can_be_brought_to_an_end() {
    for_seeds(400, |rng| {
        let run = run_with_faults(rng).run;
        assert_eq!(run.status(), Status::Completed);
        assert!(run.tasks_where(|progress| !progress.is_done()).next().is_none());
        let standing = run.checkpoints().iter().filter(|checkpoint| !checkpoint.superseded);
        assert!(standing.map(|checkpoint| checkpoint.stage).eq(run.plan().stages().iter().map(|stage| stage.id)));
    });
}

#[test]
fn replaying_the_stored_journal_gives_the_live_state() {
    for_seeds(100, |rng| {
        let Checked { mut start, run, journal } = run_with_faults(rng);
        for entry in journal {
            let event = serde_json::from_str(&serde_json::to_string(&entry.event).unwrap()).unwrap();
            start.apply(&Entry { at: entry.at, event });
        }
        assert_eq!(start, run);
    });
}

#[test]
fn an_untroubled_simulation_lasts_as_long_as_the_critical_path() {
    for_seeds(1000, |rng| {
        let mut draft = random(rng, 14);
        draft.edges.retain(|edge| edge.kind != EdgeKind::Blocks);
        draft.tasks.iter_mut().for_each(|task| task.owner = None);
        let mut checked = Checked::new(draft.into());
        while checked.step() {}
        let (run, plan) = (&checked.run, checked.run.plan());
        assert_eq!((run.status(), run.clock()), (Status::Completed, plan.duration().length()));
        assert!(plan.indexes().all(|task| plan.timing(task).failure_branch == run.task(task).attempts.is_empty()));
    });
}

#[test]
fn the_same_seed_gives_the_same_run_and_another_seed_another() {
    let journal = |seed| {
        let mut checked = Checked::new(crate::plan::samples::sketch("a b c d e f g h", "a>b c>d").into());
        checked.request(Request::SetFaultRate(FaultRate { percent: 40, seed }));
        while checked.step() {}
        checked.run.plan().indexes().map(|task| checked.run.task(task).attempts.clone()).collect::<Vec<_>>()
    };
    assert_eq!(journal(7), journal(7));
    assert_ne!(journal(7), journal(8));
}

#[test]
fn a_simulation_follows_the_schedule() {
    for_seeds(200, |rng| {
        let plan = std::sync::Arc::new(Plan::from(crate::plan::samples::random_dated(rng, 16)));
        let (run, schedule) = (Run::rehearsal(plan.clone(), None), plan.schedule().unwrap());
        for task in plan.indexes() {
            let attempt = run.task(task).attempts.first().map(|attempt| [attempt.start, attempt.end.unwrap().0]);
            let slot = schedule.slot(task).map(|slot| [slot.start, slot.end]);
            assert_eq!(attempt.map(|times| times.map(|time| schedule.origin().plus(time))), slot, "{task:?}");
        }
    });
}

#[test]
fn reversing_an_event_gives_the_run_as_it_was() {
    let reversed = std::cell::Cell::new(0);
    for_seeds(300, |rng| {
        let Checked { start: mut run, journal, .. } = if rng.bool() {
            run_with_faults(rng)
        } else {
            let mut checked = Checked::new(crate::plan::samples::random_dated(rng, 10).into());
            (0..200).map_while(|_| checked.run.step()).for_each(|entry| checked.journal.push(entry));
            checked
        };
        for entry in journal {
            let (before, reversal) = (run.clone(), run.reversal_of(&entry));
            run.apply(&entry);
            if let Some(reversal) = reversal {
                let mut back = run.clone();
                back.reverse(&reversal);
                assert_eq!(back, before, "{entry:?}");
                reversed.set(reversed.get() + 1);
            }
        }
    });
    assert!(reversed.get() > 3000);
}
