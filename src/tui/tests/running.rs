//! Rehearsing, recovering, travelling in time and playing demos.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};

use super::*;
use crate::run::{Mode, Report, Status};
use crate::scenario::Scenario;

use crate::tui::demo::Pace;
use crate::tui::workspace::Purpose;

fn failed() -> User {
    let mut user = User::with_plan(FEATURE);
    user.press("j j j j f space").wait();
    user
}

fn attempts(user: &User) -> Vec<usize> {
    user.run().plan().indexes().map(|task| user.run().task(task).attempts.len()).collect()
}

fn click_on(user: &mut User, words: &str) {
    let screen = user.screen();
    let (row, line) = screen.lines().enumerate().find(|(_, line)| line.contains(words)).unwrap();
    let column = line[..line.find(words).unwrap()].chars().count() as u16;
    let kind = MouseEventKind::Down(MouseButton::Left);
    user.send(Event::Mouse(MouseEvent { kind, column, row: row as u16, modifiers: KeyModifiers::NONE }));
}

#[test]
fn each_resume_option_completes_the_run_without_redoing_earlier_stages() {
    for (keys, expected) in [
        ("r r", [1, 1, 1, 1, 4, 1]),
        ("r a x enter", [1, 1, 1, 1, 4, 1]),
        ("r s", [1, 1, 1, 1, 3, 1]),
        ("r b", [1, 1, 1, 2, 4, 1]),
        ("r d", [1, 1, 1, 1, 4, 1]),
    ] {
        let mut user = failed();
        user.press(keys).wait();
        assert_eq!((user.run().status(), attempts(&user)), (Status::Completed, expected.into()), "{keys}");
    }
}

#[test]
fn a_checkpoint_can_be_read() {
    failed()
        .press(":checkpoints enter")
        .sees("Resume from stage stage-west, task task-4")
        .sees("3 Create API endpoints");
}

#[test]
fn another_choice_in_the_past_forks_and_the_parent_stays() {
    let mut user = failed();
    user.press("r r").wait();
    let parent = user.session().open.clone();
    let parent_id = parent.id();
    user.press("[ [ [").sees("attempt 3/3").press("r s").wait();
    assert_eq!(attempts(&user), [1, 1, 1, 1, 3, 1]);
    let stored = user.with_service(move |service| service.run(parent_id).unwrap());
    assert_eq!(stored.entries(), parent.entries());
    user.press(":runs ↓ enter");
    assert_eq!(attempts(&user), [1, 1, 1, 1, 4, 1]);
}

#[test]
fn stepping_back_shows_exactly_what_stepping_forward_showed() {
    let mut user = User::with_plan(FEATURE);
    let forward: Vec<Run> = (0..8).map(|_| user.press(".").run().clone()).collect();
    for earlier in forward.iter().rev().skip(1) {
        assert_eq!(user.press(",").run(), earlier);
    }
}

#[test]
fn a_rerun_redoes_only_what_depends_on_the_task() {
    let mut user = User::with_plan(FEATURE);
    user.press("space").wait().press("1 g j j j m A").wait();
    assert_eq!(attempts(&user), [1, 1, 1, 2, 1, 2]);
}

#[test]
fn an_edit_during_a_rehearsal_keeps_the_finished_work() {
    let mut user = failed();
    user.press("1 g a").write("Review the results").press("enter 4 r r").wait();
    assert_eq!((user.run().status(), attempts(&user)), (Status::Completed, vec![1, 1, 1, 1, 1, 4, 1]));
}

#[test]
fn one_key_changes_the_jobs_and_the_finish_follows() {
    let mut user = User::with_plan(
        &["door", "gate", "shed"].map(|id| format!("[[task]]\nid = '{id}'\nestimate = '2h'\n")).concat(),
    );
    user.press("3")
        .sees("With no limit on jobs: 2h")
        .press("J")
        .sees("With 1 job: 6h")
        .press("J")
        .sees("With 2 jobs: 4h");
    user.press("space").wait().sees("Ended after 4h");
}

#[test]
fn the_mouse_switches_views_selects_and_chooses() {
    let mut user = failed();
    click_on(&mut user, "Graph");
    click_on(&mut user, "Deploy");
    assert_eq!(user.app.workspace.shown().unwrap().task().title, "Deploy");
    click_on(&mut user, "Run");
    click_on(&mut user, "Skip and continue");
    assert_eq!(user.wait().run().status(), Status::Completed);
}

#[test]
fn a_real_run_shows_its_commands_first_and_no_other_key_starts_it() {
    let mut user = User::with_plan(MEETUP);
    user.size = (120, 40);
    user.press("R").sees("make slides").press("enter space n");
    assert_eq!(user.stored()[0].status, Status::Planned);
}

#[test]
fn a_reported_run_is_worked_from_the_interface_unless_it_is_read_only() {
    let mut user = User::with_plan(FEATURE);
    let workflow = ResolvedId::Workflow(user.app.workspace.open.workflow.as_ref().unwrap().id);
    user.with_service(move |service| {
        drop(service.report(workflow, "1", &Report::Started, &Default::default()).unwrap())
    });
    user.open(workflow).app.workspace.purpose = Purpose::Watch { read_only: true };
    user.press("d m C y space e f esc esc");
    assert_eq!((user.run().mode(), user.run().events()), (Mode::Reported, 1));
    user.app.workspace.purpose = Purpose::Work;
    user.press("d").sees("Checkpoint");
}

#[test]
fn an_idle_screen_waits_for_nothing() {
    let mut user = failed();
    for view in ["1", "2", "3", "4", "6"] {
        assert_eq!(user.press(view).app.next_deadline(), None);
    }
}

#[test]
fn every_demo_plays_to_its_end_by_itself() {
    for scenario in Scenario::demos() {
        let name = scenario.name.clone();
        let mut user = User::launching(Opening::Demo { scenario, by_key: false });
        assert_eq!(user.wait().app.demo.as_ref().unwrap().pace, Pace::Over, "{name}");
        assert!(user.app.workspace.notice.is_none() && user.app.workspace.open.run.is_some(), "{name}");
    }
}

#[test]
fn a_presenter_takes_over_and_gives_back() {
    let scenario = Scenario::demos().into_iter().find(|demo| demo.name == "tour").unwrap();
    let mut user = User::launching(Opening::Demo { scenario, by_key: true });
    user.press("enter enter enter .").sees("you have taken over");
    let events = user.run().events();
    assert_eq!(user.wait().run().events(), events);
    user.press("D").wait().sees("the end");
}

#[test]
fn a_saved_rehearsal_plays_the_same_way() {
    let mut user = failed();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    user.press("r b").wait().press(":save-scenario ctrl-u").paste(path.to_str().unwrap()).press("enter");
    let scenario = Scenario::parse("mine", &std::fs::read_to_string(path).unwrap()).unwrap();
    let mut viewer = User::launching(Opening::Demo { scenario, by_key: false });
    let entries = |user: &User| user.session().open.entries().to_vec();
    assert_eq!(entries(viewer.wait()), entries(&user));
}

#[test]
fn a_task_that_needs_a_person_is_answered_in_every_view() {
    let mut user = failed();
    user.press("2 d").wait();
    assert_eq!((user.run().status(), user.plan().len()), (Status::Completed, 6));
    user.press(".").sees("the run has ended");
}

#[test]
fn the_header_gives_a_time_that_the_owners_can_reach() {
    User::with_plan(MEETUP).sees("6 tasks · 6h 45m");
}

#[test]
fn forks_are_listed_by_their_choices() {
    let mut user = failed();
    user.press("r s").wait().press("[ [ [ [").press(":start ] ] ] ] ] r r").wait();
    user.press(":runs").sees("retried #5").sees("skipped #5");
}
