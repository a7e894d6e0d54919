//! Writing an intention and correcting its plan.

use super::*;
use crate::plan::{Direction, EdgeKind, Origin, Outcome, Task};
use crate::tui::commands::take_plan_file;
use crate::tui::workspace::{PlanFileEdit, TerminalEffect};

fn titles(user: &User) -> Vec<&str> {
    user.plan().tasks().iter().map(|task| task.title.as_str()).collect()
}

#[test]
fn enter_goes_on_with_a_list_and_stores_it_on_an_empty_item() {
    let mut user = User::new();
    user.write("1. Write the parser").press("enter").write("Test the parser").press("enter enter");
    assert_eq!(user.plan().intention(), "1. Write the parser\n2. Test the parser");
    assert!(!user.app.workspace.focus.typing);
}

#[test]
fn text_with_no_action_is_refused_and_kept() {
    let mut user = User::new();
    user.write("Thanks!").press("enter").sees("nothing to do");
    assert_eq!((user.stored().len(), user.app.views.plan.text()), (0, "Thanks!"));
}

#[test]
fn pasted_control_codes_become_visible_signs() {
    let user = User::with_plan("Write the \x1b[2Jparser\r\nTest it");
    assert_eq!(user.plan().intention(), "Write the ␛[2Jparser\nTest it");
}

#[test]
fn earlier_intentions_come_back_with_the_up_key() {
    let mut user = User::with_plan(FEATURE);
    user.press("ctrl-n ↑");
    assert_eq!(user.app.views.plan.text(), FEATURE);
}

#[test]
fn every_edit_is_a_revision_that_can_be_undone_and_redone() {
    let mut user = User::with_plan("Write the parser, then test the parser");
    user.press(":rename").write(" in Rust").press("enter a").write("Profile the parser").press("enter");
    user.press(":split ctrl-u").write("Record a profile; Read the profile").press("enter");
    assert_eq!(titles(&user).len(), 4);
    user.press(":merge")
        .write("read")
        .press("enter e d n e e")
        .write("2h")
        .press("enter e o")
        .write("Sam")
        .press("enter");
    let merged = &user.plan()[user.plan().find("task-3").unwrap()];
    assert_eq!(
        (merged.direction, merged.estimate.to_string(), merged.owner.as_deref()),
        (Direction::North, "2h".into(), Some("Sam"))
    );
    user.press("delete");
    assert_eq!(titles(&user), ["Write the parser in Rust", "Test the parser"]);

    user.press("u u u u u u u u");
    assert_eq!(titles(&user), ["Write the parser", "Test the parser"]);
    user.press("ctrl-r");
    assert_eq!(
        (titles(&user)[0], user.app.workspace.open.workflow.as_ref().unwrap().revision),
        ("Write the parser in Rust", 18)
    );
}

#[test]
fn a_refused_answer_stays_to_be_mended() {
    let mut user = User::with_plan(FEATURE);
    user.press("e e").write("5x").press("enter").sees("is not a duration").press("backspace m enter");
    assert_eq!(user.plan().tasks()[0].estimate.to_string(), "5m");
}

#[test]
fn links_of_any_kind_come_and_go_but_never_close_a_cycle() {
    let mut user = User::with_plan(FEATURE);
    user.press(":link").write("deploy").press("enter a").sees("in a circle");
    assert!(user.plan().cycles().is_empty());
    user.press("G m l").write("unit").press("enter s");
    assert!(user.plan().edges().iter().any(|edge| edge.kind == EdgeKind::Enables(Outcome::Success)));
    user.press("m U").write("unit").press("enter");
    assert_eq!(user.plan().edges().len(), 5);
}

#[test]
fn corrections_outlive_a_longer_text() {
    let mut user = User::with_plan("Write the parser, then test the parser, then document the parser");
    user.press("e o").write("Sam").press("enter m n ctrl-a ctrl-k").write("Craft a reader").press("enter");
    user.press("G m D i").write(", then release it").press("enter");
    assert_eq!(titles(&user), ["Craft a reader", "Test the parser", "Release the parser"]);
    let plan = user.plan().clone();
    assert_eq!(plan.tasks()[0].owner.as_deref(), Some("Sam"));
    assert_eq!(
        plan.edges().iter().map(|edge| edge.ends()).map(|(a, b)| (a.short(), b.short())).collect::<Vec<_>>(),
        [("1", "2"), ("2", "4")]
    );
    user.press("i").write(", then announce the release").press("enter");
    assert_eq!(titles(&user), ["Craft a reader", "Test the parser", "Release the parser", "Announce the release"]);
    user.press("u u");
    assert_eq!((titles(&user).len(), user.stored().len()), (2, 1));
}

#[test]
fn where_text_and_correction_change_one_thing_the_person_decides() {
    for (answer, owner) in [("c", "Sam"), ("t", "Kim")] {
        let mut user = User::with_plan("Write the parser, then test the parser");
        user.press("G e o").write("Sam").press("enter i").write(" (owner: Kim, 2h)").press("enter");
        user.sees("You and the text both changed the owner of 2 Test the parser");
        user.press(answer);
        let task = user.plan().tasks()[1].clone();
        assert_eq!((task.owner.as_deref(), task.estimate.to_string().as_str()), (Some(owner), "2h"));
    }
}

#[test]
fn a_guessed_link_that_moves_the_finish_is_a_question_until_it_is_answered() {
    for (answer, edges) in [("y", 1), ("n", 0)] {
        let mut user = User::with_plan("Write the parser. Test the parser.");
        user.sees("1 question");
        user.press("Q").sees("Does \"Test the parser\" wait for \"Write the parser\"?");
        assert_eq!(user.press(answer).plan().questions().count(), 0);
        user.press("i").write(" Then go home.").press("enter");
        assert_eq!(user.plan().edges().iter().filter(|edge| edge.ends().1.short() == "2").count(), edges);
    }
}

#[test]
fn text_about_something_else_is_a_new_workflow() {
    let mut user = User::with_plan("Write the parser");
    user.press("i ctrl-a ctrl-k").write("Paint the fence").press("enter");
    assert_eq!(user.stored().len(), 2);
}

#[test]
fn implied_tasks_go_with_one_key_or_become_text() {
    let mut user = User::with_plan("Add OAuth login");
    let implied = titles(&user).len();
    user.press(":drop-implied");
    assert_eq!(titles(&user), ["Add OAuth login"]);
    user.press("u :as-text ctrl-s y");
    assert_eq!(user.plan().tasks().iter().filter(|task| task.origin == Origin::Stated).count(), implied);
}

#[test]
fn one_key_accepts_the_suggestion_for_an_empty_direction() {
    let mut user = User::with_plan("Write the parser, then release the parser");
    user.press("m W");
    let stages: Vec<Direction> = user.plan().stages().iter().map(|stage| stage.id.direction).collect();
    assert_eq!(stages, [Direction::South, Direction::West, Direction::North]);
}

#[test]
fn a_plan_file_that_does_not_parse_is_offered_again() {
    let mut user = User::with_plan(FEATURE);
    let open_editor = |user: &mut User| match user.press(":plan-file").app.workspace.effects.pop() {
        Some(TerminalEffect::EditPlanFile(file)) => file,
        _ => panic!("no editor was asked for"),
    };
    let PlanFileEdit { base, text } = open_editor(&mut user);
    let save =
        |user: &mut User, text| take_plan_file(&mut user.app.workspace, PlanFileEdit { base: base.clone(), text });
    let broken = text.replace("Deploy", "Ship").replacen("estimate", "estimat", 1);
    assert!(save(&mut user, broken.clone()).unwrap_err().message.contains("line"));
    assert_eq!(open_editor(&mut user).text, broken);
    save(&mut user, broken.replace("estimat ", "estimate ")).unwrap();
    assert_eq!(titles(&user)[5], "Ship");
}

#[test]
fn a_plan_is_copied_and_exported_without_replacing_a_file_unasked() {
    let mut user = User::with_plan(MEETUP);
    assert!(
        matches!(user.press(":copy").app.workspace.effects.pop(), Some(TerminalEffect::Copy(text)) if text.contains("- [ ]") && text.contains("Ana"))
    );
    let file = tempfile::NamedTempFile::new().unwrap();
    user.press(":export d ctrl-u").paste(file.path().to_str().unwrap()).press("enter").sees("Replace the file?");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "");
    user.press("y");
    assert!(std::fs::read_to_string(&file).unwrap().contains("digraph"));
}

#[test]
fn the_library_is_searched_filtered_and_deleted_from() {
    let mut user = User::with_plan(FEATURE);
    user.press("space").wait().press("ctrl-n").paste(MEETUP).press("ctrl-s 6").sees("2 workflows");
    user.press("/").write("schema").press("enter").sees("1 workflow of 2").press("esc m f n").sees("Hold the meetup");
    user.press("delete n").sees("Hold the meetup").press("m D y").sees("Nothing matches");
    assert_eq!(user.stored()[0].intention, FEATURE);
}

#[test]
fn planning_again_never_gives_an_id_to_another_task() {
    let mut user = User::with_plan("Write the parser, then test the parser");
    user.press("a").write("Back up the disk").press("enter i").write(", then release the parser").press("enter");
    assert_eq!(
        user.plan().tasks().iter().map(Task::label).collect::<Vec<_>>(),
        ["1 Write the parser", "3 Back up the disk", "2 Test the parser", "4 Release the parser"]
    );
}

#[test]
fn undo_takes_back_unplanned_typing_before_any_edit() {
    let mut user = User::with_plan("Write the report, then review it");
    user.press("e o").write("Ana").press("enter i").write(", then archive it").press("esc").sees("Not stored");
    user.press("u");
    assert_eq!((user.plan().len(), user.plan().tasks()[0].owner.as_deref()), (2, Some("Ana")));
    user.press("u").sees("Undone: change 1 Write the report: owner nobody → Ana");
}

#[test]
fn an_added_task_takes_its_estimate_and_owner_and_is_found_by_them() {
    let mut user = User::with_plan("Write the report, then review it");
    user.press("a").write("Take a snapshot (30m) @Tom").press("enter");
    let added = &user.plan().tasks()[1];
    assert_eq!((&*added.title, added.owner.as_deref()), ("Take a snapshot", Some("Tom")));
    assert_eq!(added.estimate.to_string(), "30m");
    user.press("/").write("@tom").press("enter").sees("1 task");
}

#[test]
fn a_task_with_more_inputs_than_fit_still_shows_that_it_waits() {
    let inputs: Vec<String> = (1..=30).map(|number| format!("input-{number}")).collect();
    let tasks: String = inputs.iter().map(|id| format!("[[task]]\nid = '{id}'\n")).collect();
    let mut user = User::with_plan(&format!("{tasks}[[task]]\nid = 'join'\nafter = {inputs:?}"));
    assert!(user.press("G").screen().lines().any(|row| row.contains("after input-1") && row.contains(" +2")));
}
