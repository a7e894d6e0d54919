//! The real binary on a pseudo-terminal.

mod picture;
mod readme;
mod stored_data;
#[path = "../support/mod.rs"]
pub mod support;
mod terminals;

use support::{Sandbox, Terminal, column};

const LEAVES_ALTERNATE_SCREEN: &str = "\x1b[?1049l";
const INTENTION: &str = "Create database models, generate API routes, write tests, deploy to staging";

fn open(sandbox: &Sandbox, script: &str) -> Terminal {
    Terminal::run(sandbox, script, 80, 24)
}

#[test]
fn an_intention_is_planned_rehearsed_broken_recovered_and_found_again() {
    let sandbox = Sandbox::new();
    let mut pde = open(&sandbox, "exec pde");
    pde.wait_for("start from an example")
        .send(INTENTION)
        .wait_for("4 Deploy to staging")
        .send("\r")
        .wait_for("Stored as");
    pde.send("2").wait_for("critical").send("}}").wait_for("╭ 3 Write tests").wait_for("3 Write tests ");
    pde.send("f4.").wait_for("Create database models started");
    pde.send(">>>> ").wait_for("3 Write tests failed · attempt 3/3").wait_for("checkpoint after Implementation");
    pde.wait_for("Retry the same way")
        .wait_for("Retry with an alternative")
        .wait_for("Skip and continue")
        .wait_for("Roll back to");
    pde.send(":checkpoints\r")
        .wait_for("Resume from stage stage-west, task task-3")
        .send("q")
        .wait_for("event 12/12")
        .send("q");
    let (exit, written) = pde.finish();
    assert!(exit == 0 && written.contains(LEAVES_ALTERNATE_SCREEN));

    let mut pde = open(&sandbox, "exec pde");
    pde.wait_for("start from an example")
        .send("\t6")
        .wait_for("✗ failed")
        .send("/routes\r")
        .wait_for("1 workflow of 1");
    pde.send("\r").wait_for("event 12/12").send(">>>>rr").wait_for("Run completed").send("q");
    assert_eq!(pde.finish().0, 0);
    assert_eq!(column(&sandbox.json("status last", 0)["tasks"], "attempts"), serde_json::json!([1, 1, 4, 1]));
}

#[test]
fn a_signal_restores_the_terminal_and_keeps_the_typed_text() {
    let sandbox = Sandbox::new();
    let mut pde = open(&sandbox, "echo $$ > pid; exec pde");
    pde.wait_for("Intention").send("Paint the fence").wait_for("1 Paint the fence");
    sandbox.sh("kill -TERM $(cat pid)").exits(0);
    assert!(pde.finish().1.contains(LEAVES_ALTERNATE_SCREEN));
    open(&sandbox, "exec pde").wait_for("1 Paint the fence");
}

#[test]
fn text_typed_without_a_pause_outlives_its_terminal() {
    let sandbox = Sandbox::new();
    let mut pde = open(&sandbox, "echo $$ > pid; exec pde");
    pde.wait_for("Intention").send("Paint the fence").wait_for("1 Paint the fence");
    // On a terminal that has closed, the interface never gets another turn, so nothing may be left to do.
    let database = rusqlite::Connection::open(sandbox.database()).unwrap();
    let is_kept = || {
        database.query_row("SELECT text FROM unplanned_texts", [], |row| row.get(0)) == Ok("Paint the fence".to_owned())
    };
    while !is_kept() {
        // Typing goes on, with never a pause.
        pde.send("!").wait_for("fence!").send("\x7f");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    sandbox.sh("kill -KILL $(cat pid)").exits(0);
    open(&sandbox, "exec pde").wait_for("1 Paint the fence");
}

#[test]
fn keys_work_while_another_program_locks_the_database() {
    let sandbox = Sandbox::with_plan("[[task]]\nid = 'paint'\ntitle = 'Paint'");
    let mut pde = open(&sandbox, "exec pde open last");
    pde.wait_for("Paint");
    let other = rusqlite::Connection::open(sandbox.database()).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    pde.send("mn it\r").wait_for("Paint it").wait_for("Waiting for the database").send("3").wait_for("With no limit");
    pde.send("q").wait_for("Waiting for the database...");
    drop(other);
    assert_eq!(pde.finish().0, 0);
    assert!(sandbox.pde("show last").stdout.contains("Paint it"));
}

#[test]
fn the_plan_goes_to_the_users_editor_and_comes_back() {
    let sandbox = Sandbox::new();
    sandbox.write("editor.sh", "sed 's/Deploy to staging/Ship it/' \"$1\" > new && cat new > \"$1\"");
    sandbox.pde(&format!("plan '{INTENTION}'")).exits(0);
    open(&sandbox, "EDITOR='sh editor.sh' exec pde open last")
        .wait_for("4 Deploy to staging")
        .send(":plan-file\r")
        .wait_for("4 Ship it");
}

#[test]
fn a_stored_control_code_never_reaches_the_terminal() {
    let sandbox = Sandbox::with_plan(
        "intention = \"Go \\u001b]0;owned\\u0007\"\n[[task]]\nid = \"a\"\ntitle = \"Ring \\u001b]0;owned\\u0007\"",
    );
    let mut pde = open(&sandbox, "exec pde open last");
    pde.wait_for("Ring ␛]0;owned")
        .send("2")
        .wait_for("critical")
        .send("3")
        .wait_for("With no limit")
        .send("4")
        .wait_for("not run yet");
    let (_, written) = pde.send("6").wait_for("1 workflow").send("q").finish();
    assert!(!written.contains("\x1b]0;") && !written.contains('\x07'));
}

#[test]
fn a_demo_leaves_the_library_alone() {
    let sandbox = Sandbox::new();
    assert_eq!(open(&sandbox, "exec pde demo retry --manual").wait_for("take over").send("\r\r\rq").finish().0, 0);
    assert!(!sandbox.database().exists());
}
