use serde_json::json;

use crate::SHOP;
use crate::support::{Sandbox, column};

#[test]
fn reports_drive_a_run_to_its_end() {
    let sandbox = Sandbox::with_plan(SHOP);
    let status = sandbox.json("report last 1 started", 0);
    assert_eq!((&status["mode"], &status["status"]), (&json!("reported"), &json!("running")));
    sandbox.sh("for task in 1 2 3 4; do pde report last $task done || exit; done").exits(0);
    let waiting = sandbox.json("status last", 3);
    assert_eq!(waiting["tasks"][4]["waitingFor"], "approval");
    assert_eq!(sandbox.refusal("report last 5 done"), "INVALID_STATE");
    sandbox.sh(waiting["nextCommand"].as_str().unwrap()).exits(0);
    let status = sandbox.json("report last 5 done", 0);
    assert_eq!((&status["status"], &status["runId"]), (&json!("completed"), &waiting["runId"]));
    assert_eq!(status["checkpoints"].as_array().unwrap().len(), 4);
}

#[test]
fn a_refused_first_report_leaves_no_run() {
    let sandbox = Sandbox::with_plan(SHOP);
    assert_eq!(sandbox.refusal("report last 4 done"), "INVALID_STATE");
    assert_eq!(sandbox.refusal("report last 9 done"), "TASK_NOT_FOUND");
    assert_eq!(sandbox.json("status last", 0)["status"], "planned");
}

#[test]
fn first_reports_at_once_share_one_run() {
    let sandbox =
        Sandbox::with_plan(&(1..=6).map(|task| format!("[[task]]\nid = 'task-{task}'\n")).collect::<String>());
    assert_eq!(sandbox.sh("for task in 1 2 3 4 5 6; do pde report last $task done & done; wait").stderr, "");
    assert_eq!(sandbox.json("status last", 0)["status"], "completed");
}

#[test]
fn done_by_hand_goes_to_the_simulation_in_which_the_task_failed() {
    let sandbox = Sandbox::with_plan(SHOP);
    let simulation = sandbox.json("run last --fail 1", 1)["runId"].clone();
    assert_eq!(sandbox.refusal(&format!("report {simulation} 1 started")), "INVALID_STATE");
    assert_eq!(sandbox.json("report last 1 done", 0)["runId"], simulation);
    assert_eq!(sandbox.json("resume last", 0)["status"], "completed");

    sandbox.pde("run last --fail 2").exits(1);
    assert_eq!(sandbox.json("report last 1 done", 0)["mode"], "reported");
}

#[test]
fn a_reported_failure_is_recovered_like_any_other() {
    let sandbox = Sandbox::with_plan(&SHOP.replace("estimate = \"1h\"", "attempts = 1"));
    let status = sandbox.json("report last 1 failed --output '- no stock\nat all'", 0);
    assert_eq!((&status["status"], &status["tasks"][0]["error"]), (&json!("failed"), &json!("- no stock")));
    let status = sandbox.json("resume last --skip", 0);
    assert_eq!(column(&status["tasks"], "status"), json!(["skipped", "pending", "pending", "pending", "pending"]));
}

#[test]
fn a_pipe_gets_an_output_byte_for_byte() {
    let (sandbox, output) = (Sandbox::with_plan(SHOP), "\x1b[2J\x1b[31mred\r\nno line end");
    sandbox.pde(&format!("report last 1 done --output '{output}'")).exits(0);
    assert_eq!(sandbox.pde("log last 1").stdout, output);
    assert_eq!(sandbox.json("checkpoint last", 0)["contextSnapshot"]["outputs"]["task-1"], output);
}

#[test]
fn a_late_report_does_not_begin_the_work_again() {
    let sandbox = Sandbox::with_plan(SHOP);
    let first = sandbox.json("report last 1 started", 0)["runId"].clone();
    assert_eq!(sandbox.refusal("report last 1 done --new-run"), "RUN_IN_PROGRESS");
    sandbox.pde("cancel last").exits(0);
    assert_eq!(sandbox.refusal("report last 1 done"), "INVALID_STATE");
    assert_ne!(sandbox.json("report last 1 done --new-run", 0)["runId"], first);
}

#[test]
fn a_reported_failure_that_is_retried_says_how_to_go_on() {
    let sandbox = Sandbox::with_plan(SHOP);
    let status = sandbox.json("report last 1 failed", 0);
    sandbox.sh(status["nextCommand"].as_str().unwrap()).exits(0);
    assert_eq!(sandbox.json("status last", 0)["tasks"][0]["status"], "completed");
}
