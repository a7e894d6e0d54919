use insta::assert_snapshot;
use serde_json::json;

use crate::support::{Ran, Sandbox, Terminal, column};
use crate::{CIRCLE, SHOP};

/// An editor that applies a `sed` script.
fn editor(sandbox: &Sandbox, script: &str) -> &'static str {
    sandbox.write("editor", format!("sed '{script}' \"$1\" > edited && cat edited > \"$1\""));
    "EDITOR='sh editor'"
}

fn edit(sandbox: &Sandbox, script: &str, options: &str) -> Ran {
    sandbox.sh(&format!("{} pde edit last {options}", editor(sandbox, script)))
}

#[test]
fn an_edit_makes_a_revision_and_says_what_changed() {
    let sandbox = Sandbox::with_plan(SHOP);
    assert_eq!(edit(&sandbox, "", "").exits(0).stdout, "Nothing changed.\n");
    let edited = edit(&sandbox, r#"s/"3h"/"2h"/; s/\["task-2", "task-3"\]/["task-2"]/"#, "").exits(0);
    assert_snapshot!(sandbox.redacted(&edited.stdout));
}

#[test]
fn an_edit_with_an_error_is_kept_and_can_be_mended() {
    for (mistake, code) in [("ownr = \"Kim\"", "INVALID_INPUT"), ("if_failed = [\"task-5\"]", "CIRCULAR_DEPENDENCY")] {
        let sandbox = Sandbox::with_plan(SHOP);
        let before = sandbox.json("show last", 0);
        let refused = edit(&sandbox, &format!("s/Go live/Open the doors/; s/owner = .*/{mistake}/"), "--json").exits(1);
        assert_eq!(refused.error_code(), code);
        assert_eq!(sandbox.json("show last", 0), before);

        let error = refused.json();
        let command = error["error"]["suggestion"].as_str().unwrap().rsplit('`').nth(1).unwrap();
        let kept = command.rsplit(' ').next().unwrap();
        std::fs::write(kept, std::fs::read_to_string(kept).unwrap().replace(mistake, "")).unwrap();
        assert!(sandbox.sh(command).exits(0).stdout.contains("Open the doors"));
    }
}

#[test]
fn on_a_terminal_the_editor_opens_again() {
    let sandbox = Sandbox::with_plan(SHOP);
    let script =
        format!("{} pde edit last", editor(&sandbox, "s/ownr = .*/owner = \"Kim\"/; s/owner = \"Sam\"/ownr = 1/"));
    let mut terminal = Terminal::run(&sandbox, &script, 80, 24);
    assert_eq!(terminal.wait_for("Edit it again?").send("\n").wait_for("owner Sam → Kim").finish().0, 0);
}

#[test]
fn an_editor_that_fails_or_is_missing_changes_nothing() {
    let sandbox = Sandbox::with_plan(SHOP);
    assert_eq!(sandbox.sh("VISUAL=false EDITOR=true pde edit last --json").exits(1).error_code(), "IO_ERROR");
    assert_eq!(sandbox.refusal("edit last"), "NO_TERMINAL");
}

#[test]
fn an_invalid_plan_can_be_mended() {
    let sandbox = Sandbox::with_plan(CIRCLE);
    let mended = edit(&sandbox, r#"/after = \["egg"\]/d"#, "--json").exits(0).json();
    assert_eq!((&mended["revision"], &mended["changes"]), (&json!(2), &json!(["unlink hen after egg"])));
}

#[test]
fn a_resumed_run_moves_to_the_new_revision_and_keeps_its_work() {
    let sandbox = Sandbox::with_plan(SHOP);
    sandbox.pde("run last --fail 4").exits(1);
    let revised =
        sandbox.feed("pde edit last -f - --json", sandbox.pde("export last").stdout.replace("--test", "--dry"));
    let status = sandbox.json("resume last --retry", 0);
    assert_eq!(status["planId"], revised.exits(0).json()["planId"]);
    assert_eq!(column(&status["tasks"], "attempts"), json!([1, 1, 1, 4, 1]));
}

#[test]
fn an_edit_of_finished_work_needs_that_work_done_again() {
    for (option, attempts) in [("--rollback east", [1, 2, 2, 4, 1]), ("--rerun 2", [1, 2, 1, 4, 1])] {
        let sandbox = Sandbox::with_plan(SHOP);
        sandbox.pde("run last --fail 4:3").exits(1);
        let revised = edit(&sandbox, "s/owner = .*/run = \"make\"/", "--json").exits(0).json();
        assert_eq!(sandbox.refusal("resume last --retry"), "INVALID_STATE");
        let status = sandbox.json(&format!("resume last {option}"), 0);
        assert_eq!((&status["planId"], column(&status["tasks"], "attempts")), (&revised["planId"], json!(attempts)));
    }
}

#[test]
fn a_run_of_an_earlier_revision_stays_on_it() {
    let sandbox = Sandbox::with_plan(SHOP);
    let first = sandbox.json("show last", 0)["planId"].clone();
    edit(&sandbox, "s/owner = .*/run = \"make\"/", "").exits(0);
    sandbox.pde(&format!("run {first} --fail 4")).exits(1);
    assert_eq!(sandbox.json("resume last --retry", 0)["planId"], first);
}

/// An editor during which another terminal applies `elsewhere`.
fn edit_beside(sandbox: &Sandbox, script: &str, elsewhere: &str) -> Ran {
    let other = format!("pde export last | sed '{elsewhere}' | pde edit last -f - > /dev/null");
    sandbox.write("editor", format!("{other}; sed '{script}' \"$1\" > edited && cat edited > \"$1\""));
    sandbox.sh("EDITOR='sh editor' pde edit last --json")
}

#[test]
fn an_edit_that_lands_while_the_editor_is_open_is_merged() {
    let sandbox = Sandbox::with_plan(SHOP);
    let edited = edit_beside(&sandbox, "s/Go live/Open the doors/", "s/\"Sam\"/\"Kim\"/").exits(0).json();
    assert_eq!((&edited["revision"], edited["changes"].as_array().unwrap().len()), (&json!(3), 1));
    let stored = sandbox.pde("export last").stdout;
    assert!(stored.contains("Open the doors") && stored.contains("Kim"), "{stored}");
}

#[test]
fn an_edit_of_the_same_thing_is_refused_and_its_kept_file_stays_a_change_to_its_base() {
    let sandbox = Sandbox::with_plan(SHOP);
    let refused = edit_beside(&sandbox, "s/Go live/Open the doors/; s/\"Sam\"/\"Lee\"/", "s/\"Sam\"/\"Kim\"/").exits(1);
    assert_eq!(refused.error_code(), "REVISION_CONFLICT");

    let error = refused.json();
    let command = error["error"]["suggestion"].as_str().unwrap().rsplit('`').nth(1).unwrap();
    let kept = command.rsplit(' ').next().unwrap();
    std::fs::write(kept, std::fs::read_to_string(kept).unwrap().replace("Lee", "Sam")).unwrap();
    assert!(sandbox.sh(command).exits(0).stdout.contains("Merged with what was changed since revision 1."));
    let stored = sandbox.pde("export last").stdout;
    assert!(stored.contains("Open the doors") && stored.contains("Kim"), "{stored}");
}
