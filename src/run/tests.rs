use std::num::NonZeroUsize;
use std::sync::Arc;

use super::*;
use crate::plan::samples::sketch;
use crate::plan::{Alternative, Draft, Millis, OnFailure, PlanId};

fn begin(draft: Draft, mode: Mode) -> Run {
    Run::new(PlanId::fresh(), Arc::new(draft.into()), mode)
}

fn request(run: &mut Run, request: Request) {
    for event in run.decide(&request).unwrap() {
        run.record(run.clock(), event);
    }
}

fn failing(draft: Draft, task: &str, fault: Fault) -> Run {
    let mut run = begin(draft, Mode::Simulated);
    request(&mut run, Request::SetFault(task.into(), Some(fault)));
    play(&mut run);
    run
}

fn play(run: &mut Run) {
    while run.step().is_some() {}
}

/// Lets a real or reported run do all that it does by itself, and returns the effects.
fn settle(run: &mut Run) -> Vec<Effect> {
    let mut effects = Vec::new();
    while let Some(event) = run.next(run.clock()) {
        effects.extend(run.effect(&event));
        run.record(run.clock(), event);
    }
    effects
}

fn notify(run: &mut Run, event: ExecutorEvent) -> Vec<Effect> {
    for event in run.on_executor_event(event) {
        run.record(run.clock(), event);
    }
    settle(run)
}

fn end(run: &mut Run, task: &str, ending: Ending) -> Vec<Effect> {
    let attempt = run.attempt(run.plan().find(task).unwrap());
    notify(run, ExecutorEvent::Ended(attempt, ending))
}

fn glyphs(run: &Run) -> String {
    run.plan().indexes().map(|task| run.task(task).progress.status().glyph()).collect()
}

fn attempts(run: &Run) -> Vec<usize> {
    run.plan().indexes().map(|task| run.task(task).attempts.len()).collect()
}

fn with(mut draft: Draft, task: &str, change: impl FnOnce(&mut crate::plan::Task)) -> Draft {
    change(draft.tasks.iter_mut().find(|found| found.id == task.into()).unwrap());
    draft
}

#[test]
fn retries_back_off_and_then_hold_only_what_waits() {
    let run = failing(sketch("a b other", "a>b"), "a", Fault::Always);
    assert_eq!((glyphs(&run).as_str(), run.status()), ("✗·✓", Status::Failed));
    assert_eq!(run.clock(), Millis::MINUTE.times(30) + Millis::SECOND.times(1 + 2));
}

#[test]
fn abort_holds_everything_but_its_failure_branch() {
    let draft = sketch("deploy slow:south:60 later undo tell", "slow>later deploy-undo undo>tell");
    let run = failing(with(draft, "deploy", |task| task.hard_to_undo = true), "deploy", Fault::Always);
    assert_eq!((glyphs(&run).as_str(), run.status()), ("✗✓·✓✓", Status::Failed));
}

#[test]
fn not_taken_spreads_but_a_join_runs() {
    let draft = || {
        sketch(
            "test promote announce fix join",
            "test+promote promote>announce test>announce test-fix announce>join fix>join test>join",
        )
    };
    assert_eq!(glyphs(&failing(draft(), "test", Fault::Always)), "✗∅∅✓✓");
    assert_eq!(glyphs(&failing(draft(), "test", Fault::Times(1))), "✓✓✓∅✓");
}

#[test]
fn a_branch_that_an_unhandled_failure_rules_out_comes_back_with_a_retry() {
    let mut run = failing(sketch("test ship docs join", "test+ship ship>join docs>join"), "test", Fault::Always);
    assert_eq!(glyphs(&run), "✗∅✓·");
    request(&mut run, Request::Resume(None, ResumeOption::Retry));
    play(&mut run);
    assert_eq!((glyphs(&run).as_str(), attempts(&run)), ("✓✓✓✓", vec![4, 1, 1, 1]));
}

#[test]
fn skip_and_alternative_happen_by_themselves() {
    let optional = with(sketch("a b", "a>b"), "a", |task| task.optional = true);
    assert_eq!(glyphs(&failing(optional, "a", Fault::Always)), "↷✓");
    let mirror = Alternative { title: "mirror".into(), run: None };
    let run = failing(with(sketch("a", ""), "a", |task| task.alternative = Some(mirror.clone())), "a", Fault::Times(1));
    assert_eq!((run.status(), &run.task(run.plan().order()[0]).alternative), (Status::Completed, &Some(mirror)));
}

#[test]
fn a_hang_lasts_until_the_timeout() {
    let draft = with(sketch("a", ""), "a", |task| {
        task.timeout = Some(Millis::HOUR);
        task.recovery.on_failure = Some(OnFailure::Abort);
    });
    assert_eq!(failing(draft, "a", Fault::Hang).clock(), Millis::HOUR);
}

#[test]
fn with_few_jobs_the_longest_path_goes_first() {
    let plan = sketch("short:south:10 also:south:10 head:south:10 tail:south:20", "head>tail");
    assert_eq!(Run::rehearsal(Arc::new(plan.into()), NonZeroUsize::new(2)).clock(), Millis::MINUTE.times(30));
}

#[test]
fn a_checkpoint_holds_stages_by_order_not_by_time() {
    let mut run = begin(sketch("slow:south:60 quick:north:1 check:west", "slow>check"), Mode::Simulated);
    while run.checkpoints().is_empty() {
        run.step().unwrap();
    }
    let snapshot = run.snapshot(run.checkpoints()[0].stage);
    assert_eq!(snapshot.completed, [run.plan().find("slow").unwrap()]);
    assert_eq!(snapshot.resume_instructions, "Resume from stage stage-west, task check");
}

#[test]
fn each_option_says_what_follows() {
    let run = failing(
        sketch("make unit:west full:west ship:north", "make>unit make>full unit>ship full>ship"),
        "full",
        Fault::Always,
    );
    let options = run.options(run.plan().find("full").unwrap(), run.clock());
    let effects: Vec<String> = options.iter().map(|option| option.effects(run.plan()).join(", ")).collect();
    assert_eq!(effects, ["redoes full", "asks which", "ship runs without it", "redoes unit and full"]);
    assert_eq!(
        options.iter().map(|option| option.remaining.to_string()).collect::<Vec<_>>(),
        ["20m", "20m", "10m", "20m"]
    );
    assert_eq!(options[3].title, "Roll back to after Implementation");
}

#[test]
fn a_rerun_redoes_exactly_what_depends_on_the_task() {
    let mut run = failing(sketch("a b:west c:west d:north", "a>b a>c b>d"), "a", Fault::Times(1));
    request(&mut run, Request::Rerun("b".into()));
    play(&mut run);
    assert_eq!(attempts(&run), [2, 2, 1, 2]);
    assert_eq!(run.checkpoints().iter().filter(|checkpoint| checkpoint.superseded).count(), 2);
}

#[test]
fn a_real_rollback_undoes_latest_first_halts_on_failure_and_pauses() {
    let mut draft = sketch("a b c", "");
    draft.tasks.iter_mut().for_each(|task| task.undo = Some("undo".into()));
    let mut run = begin(draft, Mode::Real);
    let [a, b] = ["a", "b"].map(|id| run.plan().find(id).unwrap());
    assert_eq!(settle(&mut run), [Effect::Start(a)]);
    end(&mut run, "a", Ending::Succeeded);
    end(&mut run, "b", Ending::Succeeded);
    request(&mut run, Request::Resume(None, ResumeOption::Rollback(None)));
    assert_eq!(settle(&mut run), []);
    assert_eq!(end(&mut run, "c", Ending::Stopped), [Effect::Undo(b)]);
    assert_eq!(notify(&mut run, ExecutorEvent::UndoEnded("b".into(), Err("no".into()))), []);
    assert_eq!(run.status(), Status::Failed);
    request(&mut run, Request::Resume(None, ResumeOption::Skip));
    assert_eq!(settle(&mut run), [Effect::Undo(a)]);
    notify(&mut run, ExecutorEvent::UndoEnded("a".into(), Ok(())));
    assert_eq!((glyphs(&run).as_str(), run.status()), ("···", Status::Paused));
}

#[test]
fn only_a_repeatable_task_runs_again_by_itself_and_stale_news_is_dropped() {
    let mut run = begin(with(sketch("safe risky", ""), "safe", |task| task.repeatable = true), Mode::Real);
    request(&mut run, Request::SetJobs(NonZeroUsize::new(2)));
    settle(&mut run);
    let stale = run.attempt(run.plan().find("safe").unwrap());
    notify(&mut run, ExecutorEvent::DriverLost);
    assert_eq!(glyphs(&run), "▶↯");
    assert_eq!(run.on_executor_event(ExecutorEvent::Ended(stale, Ending::Succeeded)), []);
    end(&mut run, "safe", Ending::Succeeded);
    assert_eq!(run.status(), Status::Waiting);
}

#[test]
fn reports_follow_the_order_and_a_task_is_claimed_once() {
    let mut run = begin(with(sketch("a b", "a>b"), "b", |task| task.approve = true), Mode::Reported);
    let refusal =
        |run: &Run, task: &str| run.decide(&Request::Report(task.into(), Report::Started)).unwrap_err().to_string();
    assert_eq!(refusal(&run, "b"), "b cannot start yet: it waits for a");
    request(&mut run, Request::Report("a".into(), Report::Started));
    assert!(refusal(&run, "a").starts_with("a is running"));
    request(&mut run, Request::Report("a".into(), Report::Done));
    settle(&mut run);
    assert_eq!(
        (refusal(&run, "b").as_str(), run.status()),
        ("b cannot start yet: it waits for approval", Status::Waiting)
    );
    request(&mut run, Request::Approve("b".into()));
    request(&mut run, Request::Report("b".into(), Report::Done));
    settle(&mut run);
    assert_eq!(run.status(), Status::Completed);
}

#[test]
fn a_revision_keeps_finished_work_and_may_not_change_it() {
    let mut run = failing(sketch("a b:west", "a>b"), "b", Fault::Always);
    assert_eq!(run.decide(&revision(sketch("b:west", ""))), Err(Refusal::ChangesFinishedWork("a".into())));
    request(&mut run, revision(sketch("mend:west a b:west", "a>mend mend>b")));
    request(&mut run, Request::Resume(None, ResumeOption::Retry));
    play(&mut run);
    assert_eq!((run.status(), attempts(&run), run.checkpoints().len()), (Status::Completed, vec![1, 1, 4], 2));
}

fn revision(draft: Draft) -> Request {
    Request::Revise(PlanId::fresh(), Arc::new(draft.into()))
}

fn report(run: &mut Run, task: &str, report: Report) {
    request(run, Request::Report(task.into(), report));
}

#[test]
fn an_abort_lets_the_failure_branch_of_any_task_run() {
    let draft = with(sketch("deploy:south:1 test tell later", "test-tell deploy>later"), "deploy", |task| {
        task.hard_to_undo = true
    });
    let mut run = begin(with(draft, "test", |task| task.recovery.attempts = Some(1)), Mode::Simulated);
    ["deploy", "test"]
        .into_iter()
        .for_each(|task| request(&mut run, Request::SetFault(task.into(), Some(Fault::Always))));
    play(&mut run);
    assert_eq!(glyphs(&run), "✗✗✓·");
}

#[test]
fn an_approval_that_an_abort_holds_does_not_hide_the_failure() {
    let draft = with(sketch("deploy undo other", "deploy-undo"), "deploy", |task| task.hard_to_undo = true);
    let mut run = begin(with(draft, "other", |task| task.approve = true), Mode::Real);
    settle(&mut run);
    end(&mut run, "deploy", Ending::Failed(Failure::of_work("no")));
    end(&mut run, "undo", Ending::Succeeded);
    assert_eq!((glyphs(&run).as_str(), run.status()), ("✗✓?", Status::Failed));
}

#[test]
fn a_retry_takes_back_what_the_failure_branch_had_left_open() {
    for ending in [Ending::NeedsPerson, Ending::Failed(Failure::of_work("no"))] {
        let mut draft = sketch("deploy undo", "deploy-undo");
        draft.tasks.iter_mut().for_each(|task| task.hard_to_undo = true);
        let mut run = begin(draft, Mode::Real);
        settle(&mut run);
        end(&mut run, "deploy", Ending::Failed(Failure::of_work("no")));
        end(&mut run, "undo", ending);
        request(&mut run, Request::Resume(Some("deploy".into()), ResumeOption::Retry));
        settle(&mut run);
        end(&mut run, "deploy", Ending::Succeeded);
        assert_eq!((glyphs(&run).as_str(), run.status()), ("✓∅", Status::Completed));
    }
}

#[test]
fn a_step_that_is_reported_before_a_driver_reaches_it_keeps_its_contract() {
    let check = || vec![crate::plan::Check::FileExists("signed".into())];
    let draft = with(sketch("ensured plain required", ""), "ensured", |task| task.ensures = check());
    let mut run = begin(with(draft, "required", |task| task.requires = check()), Mode::Real);
    assert!(matches!(run.decide(&Request::Report("required".into(), Report::Done)), Err(Refusal::NotReady { .. })));
    report(&mut run, "plain", Report::Failed("no".into()));
    report(&mut run, "ensured", Report::Done);
    assert_eq!(attempts(&run), [1, 1, 0]);
    assert_eq!(settle(&mut run), [Effect::Verify(run.plan().find("ensured").unwrap())]);
}

#[test]
fn a_waiting_step_that_is_given_a_command_runs() {
    let mut run = begin(sketch("a", ""), Mode::Real);
    settle(&mut run);
    end(&mut run, "a", Ending::NeedsPerson);
    request(
        &mut run,
        revision(with(sketch("a", ""), "a", |task| task.work = crate::plan::Work::Command("true".into()))),
    );
    assert_eq!(settle(&mut run), [Effect::Start(run.plan().find("a").unwrap())]);
}

#[test]
fn a_revision_keeps_the_checkpoint_of_a_stage_with_a_branch_not_taken() {
    let draft = || sketch("a fix tell b:west", "a-fix fix>tell a>b");
    let mut run = failing(draft(), "b", Fault::Always);
    request(&mut run, revision(with(draft(), "b", |task| task.title = "Check again".into())));
    assert_eq!((glyphs(&run).as_str(), run.is_saved(0)), ("✓∅∅✗", true));
}

#[test]
fn resume_instructions_pass_over_a_failure_branch() {
    let mut run = begin(sketch("a tell:west b:west", "a-tell a>b"), Mode::Simulated);
    play(&mut run);
    assert_eq!(run.snapshot(run.checkpoints()[0].stage).resume_instructions, "Resume from stage stage-west, task b");
}
