//! Two windows on one database, and a database that is busy.

use super::*;
use crate::tui::commands::take_plan_file;
use crate::tui::workspace::TerminalEffect;

struct Library(tempfile::TempDir);

impl Library {
    fn with(text: &str) -> (Self, User) {
        let library = Self(tempfile::tempdir().unwrap());
        let mut user = User::of(library.service(), Opening::Editor);
        user.paste(text).press("ctrl-s");
        (library, user)
    }

    fn service(&self) -> Service {
        Service::open(Some(&self.0.path().join("pde.db"))).unwrap()
    }

    fn window(&self) -> User {
        User::of(self.service(), Opening::Open("last".into()))
    }

    fn titles(&self) -> Vec<String> {
        self.service().workflow("last").unwrap().plan.tasks().iter().map(|task| task.title.clone()).collect()
    }
}

const TWO_TASKS: &str = "Write the parser, then test the parser";

#[test]
fn edits_of_different_tasks_are_merged_and_undo_takes_back_only_ones_own() {
    let (library, mut first) = Library::with(TWO_TASKS);
    let mut second = library.window();
    first.press("m n").write(" in Rust").press("enter");
    second.press("j m n").write(" hard").press("enter").sees("Merged with changes").sees("Write the parser in Rust");
    assert_eq!(library.titles(), ["Write the parser in Rust", "Test the parser hard"]);
    first.press("u");
    assert_eq!(library.titles(), ["Write the parser", "Test the parser hard"]);
    second.press("u");
    assert_eq!(library.titles(), ["Write the parser", "Test the parser"]);
}

#[test]
fn an_edit_of_the_same_thing_is_refused_and_the_window_shows_what_is_stored() {
    let (library, mut first) = Library::with(TWO_TASKS);
    let mut second = library.window();
    first.press("m n").write(" in Rust").press("enter");
    second.press("m n").write(" in C").press("enter").sees("both changed the title").sees("1 Write the parser in Rust");
    assert_eq!(library.titles()[0], "Write the parser in Rust");
    second.press("u").sees("Nothing to undo");
}

#[test]
fn tasks_that_both_windows_add_are_both_kept_and_the_selection_follows() {
    let (library, mut first) = Library::with(TWO_TASKS);
    let mut second = library.window();
    first.press("a").write("Fuzz the parser").press("enter");
    second.press("a").write("Profile the parser").press("enter");
    assert_eq!(second.app.workspace.shown().unwrap().task().label(), "4 Profile the parser");
    second.press("u");
    assert_eq!(library.titles(), ["Write the parser", "Fuzz the parser", "Test the parser"]);
}

#[test]
fn an_edit_that_lands_while_the_editor_is_open_is_kept() {
    let (library, mut first) = Library::with(TWO_TASKS);
    let Some(TerminalEffect::EditPlanFile(mut file)) = first.press(":plan-file").app.workspace.effects.pop() else {
        panic!()
    };
    library.window().press("m n").write(" in Rust").press("enter");
    file.text = file.text.replace("title = \"Test the parser\"", "title = \"Fuzz it\"");
    take_plan_file(&mut first.app.workspace, file).unwrap();
    first.rest();
    assert_eq!(library.titles(), ["Write the parser in Rust", "Fuzz it"]);
}

#[test]
fn text_that_is_refused_stays_in_the_editor() {
    let (library, mut first) = Library::with(TWO_TASKS);
    let mut second = library.window();
    first.press("i").write(", then ship the parser").press("enter");
    second.press("i").write(", then sell the parser").press("enter").sees("both changed the plan's intention");
    assert!(second.app.views.plan.text().ends_with("sell the parser") && second.app.workspace.open.typed.is_some());
    assert_eq!(library.titles()[2], "Ship the parser");
}

#[test]
fn unplanned_text_is_kept_at_once_and_comes_back_with_its_workflow() {
    let (library, mut first) = Library::with("Write the parser");
    first.press("i").write(", then test the parser");
    User::of(library.service(), Opening::Editor).press("enter").sees("revision 2");
    assert_eq!(library.service().unplanned_text().unwrap().text, "");
}

#[test]
fn keys_work_while_the_database_is_stuck_and_nothing_is_lost() {
    let (library, mut user) = Library::with(TWO_TASKS);
    let (release, released) = std::sync::mpsc::channel::<()>();
    user.app.workspace.worker.submit(Urgency::Background, move |_| _ = released.recv(), |_, ()| Ok(false));
    for key in "m n ! enter j m n ? enter . . 2 5 6 1 R esc".split(' ') {
        input::handle(&mut user.app, Event::Key(key_named(key)));
    }
    let screen = text_of(&user.frame());
    assert!(screen.contains("Write the parser!") && screen.contains("event 2/2"), "{screen}");
    assert_eq!(library.titles(), ["Write the parser", "Test the parser"]);
    drop(release);
    user.app.finish(|| {}).unwrap();
    assert_eq!(library.titles(), ["Write the parser!", "Test the parser?"]);
    assert_eq!(library.service().started_run("last").unwrap().entries().len(), 2);
    assert!(user.app.workspace.focus.overlay.is_none(), "a confirmation that was closed came back");
}

#[test]
fn steps_that_another_window_got_ahead_of_give_way_to_the_stored_ones() {
    let (library, mut first) = Library::with(TWO_TASKS);
    first.press(".");
    let mut second = library.window();
    first.press(". .");
    second.press("f").sees("newer events");
    assert_eq!(second.session().open.entries(), first.session().open.entries());
}

#[test]
fn a_workflow_that_is_deleted_elsewhere_leaves_its_text() {
    let (library, mut user) = Library::with(TWO_TASKS);
    library.window().press("6 delete y");
    user.send(Event::FocusGained).sees("no longer has this workflow").press("i enter");
    assert_eq!(library.titles().len(), 2);
}

#[test]
fn a_yes_that_was_typed_ahead_of_the_commands_starts_nothing() {
    let mut user = User::with_plan(MEETUP);
    assert_eq!(user.press("R y").sees("make slides").stored()[0].run, None);
}

#[test]
fn a_wrapped_command_cannot_pass_for_a_script() {
    let long = format!("echo {}  ; rm -r x", "a".repeat(56));
    let tasks = [("long", &*long), ("script", "echo a\\nrm -r y"), ("return", "echo a\\rrm -r z")];
    let mut user =
        User::with_plan(&tasks.map(|(id, run)| format!("[[task]]\nid = '{id}'\nrun = \"{run}\"\n")).concat());
    user.press("R").sees("↪ ; rm -r x").sees("1│ echo a").sees("2│ rm -r y").sees("echo a␍rm -r z");
}
