use insta::assert_snapshot;
use serde_json::json;

use crate::SHOP;
use crate::support::{Sandbox, column};

fn failed_shop() -> Sandbox {
    let sandbox = Sandbox::with_plan(SHOP);
    sandbox.pde("run last --fail 4").exits(1);
    sandbox
}

#[test]
fn a_run_fails_and_is_recovered() {
    let commands = [
        "run last --fail 4",
        "status last",
        "checkpoint last",
        "log last 2",
        "log last 4",
        "resume last --skip",
        "show last",
    ];
    assert_snapshot!(Sandbox::with_plan(SHOP).transcript(&commands));
}

#[test]
fn the_json_of_a_failed_run() {
    assert_snapshot!(failed_shop().transcript(&["status last --json", "checkpoint last --json", "log last 2 --json"]));
}

#[test]
fn each_option_that_is_printed_completes_the_run() {
    for option in ["--retry", "--alternative", "--skip", "--rollback"] {
        let sandbox = Sandbox::new();
        sandbox.write("shop.toml", SHOP.replace("attempts = 3", "alternative = { title = 'Phone it in' }"));
        let failure = sandbox.pde("run -f shop.toml --fail 4 --db \"Sam's shop.db\"").exits(1).stdout;
        let command = failure.lines().find(|line| line.contains(option)).unwrap();
        let status = sandbox.sh(&format!("{command} --json")).exits(0).json();
        assert_eq!(status["status"], "completed");
        assert_eq!(column(&status["tasks"], "attempts").as_array().unwrap()[..3], [1, 1, 1]);
        assert!(!sandbox.database().exists());
    }
}

#[test]
fn the_next_command_leads_from_any_stop_to_the_end() {
    let sandbox = Sandbox::with_plan(SHOP);
    let mut seen = vec![sandbox.json("run last --fail 2 --fail 3 --fail 4:hang", 1)];
    while let Some(command) = seen[seen.len() - 1]["nextCommand"].as_str().filter(|_| seen.len() < 9) {
        seen.push(sandbox.sh(&format!("{command} --json")).json());
    }
    assert_eq!(column(&seen.into(), "status"), json!(["failed", "failed", "failed", "completed"]));
}

#[test]
fn the_next_command_names_a_run_that_is_no_longer_the_latest() {
    let sandbox = failed_shop();
    let first = sandbox.json("status last", 1)["runId"].clone();
    sandbox.pde("run last").exits(0);
    let status = sandbox.json(&format!("status {first}"), 1);
    let resumed = sandbox.sh(&format!("{} --json", status["nextCommand"].as_str().unwrap())).exits(0).json();
    assert_eq!(resumed["runId"], first);
}

#[test]
fn a_printed_command_carries_any_task_id() {
    let sandbox = Sandbox::with_plan("[[task]]\nid = \"-it's $HOME\"\napprove = true\n[[task]]\nid = 'b'");
    let mut status = sandbox.json("report last b done", 0);
    for _ in ["approve", "report"] {
        status = sandbox.sh(&format!("{} --json", status["nextCommand"].as_str().unwrap())).exits(0).json();
    }
    assert_eq!(status["status"], "completed");
}

#[test]
fn jobs_and_faults_shape_a_simulation() {
    let sandbox = Sandbox::with_plan(SHOP);
    assert_eq!(sandbox.json("run last", 0)["elapsedSeconds"], 16_800);
    assert_eq!(sandbox.json("run last --jobs 1", 0)["elapsedSeconds"], 20_400);
    let status = sandbox.json("run last --fail task-2:2 --fail 3:1", 0);
    assert_eq!(column(&status["tasks"], "attempts"), json!([1, 3, 2, 1, 1]));
    let history = |seed: u8| {
        sandbox.pde(&format!("run last --fail-rate 50% --seed {seed}"));
        column(&sandbox.json("log last", 0), "event")
    };
    assert_eq!(history(1), history(1));
    assert!((2..6).any(|seed| history(seed) != history(1)));
}

#[test]
fn a_rollback_takes_a_checkpoint_a_stage_or_the_start() {
    for (target, attempts) in [("id", [1, 2, 2, 4, 1]), ("south", [1, 1, 1, 4, 1]), ("start", [2, 2, 2, 4, 1])] {
        let sandbox = failed_shop();
        let id = sandbox.json("checkpoint last --stage stage-east", 0)["checkpointId"].to_string();
        let status = sandbox.json(&format!("resume last --rollback {}", target.replace("id", &id)), 0);
        assert_eq!(column(&status["tasks"], "attempts"), json!(attempts));
    }
    assert_eq!(failed_shop().refusal("resume last --rollback north"), "CHECKPOINT_NOT_FOUND");
}

#[test]
fn an_alternative_is_needed_and_can_be_given_either_way() {
    assert_eq!(failed_shop().refusal("resume last --alternative"), "ALTERNATIVE_NEEDED");
    for given in ["--alternative='Phone it in'", "--alternative 'Phone it in'"] {
        let history = failed_shop().pde(&format!("resume last {given}")).exits(0).stdout;
        assert!(history.contains("with the alternative \"Phone it in\""), "{history}");
    }
}

#[test]
fn a_rerun_of_a_completed_run_is_a_fork() {
    let sandbox = Sandbox::with_plan(SHOP);
    let parent = sandbox.json("run last", 0);
    let fork = sandbox.json("resume last --rerun 3", 0);
    assert_ne!(fork["runId"], parent["runId"]);
    assert_eq!(column(&fork["tasks"], "attempts"), json!([1, 1, 2, 2, 2]));
    assert_eq!(sandbox.json(&format!("status {}", parent["runId"]), 0), parent);
}

#[test]
fn an_ended_run_stays_ended() {
    let sandbox = failed_shop();
    assert_eq!(sandbox.json("cancel last", 0)["status"], "cancelled");
    assert_eq!(sandbox.json("resume last", 1)["status"], "cancelled");
    for command in ["resume last --retry", "resume last --rerun 1", "pause last", "approve last 5"] {
        assert_eq!(sandbox.refusal(command), "INVALID_STATE");
    }
}

#[test]
fn what_is_not_there_is_named() {
    let sandbox = Sandbox::with_plan(SHOP);
    assert_eq!(sandbox.refusal("run last --fail 9"), "TASK_NOT_FOUND");
    assert_eq!(sandbox.refusal("resume last"), "RUN_NOT_FOUND");
    assert_eq!(sandbox.refusal("checkpoint last"), "CHECKPOINT_NOT_FOUND");
    sandbox.pde("run last --fail 1").exits(1);
    assert_eq!(sandbox.refusal("checkpoint last"), "CHECKPOINT_NOT_FOUND");
    assert_eq!(sandbox.refusal("log last 1 --attempt 4"), "INVALID_INPUT");
}

#[test]
fn a_resumed_workflow_becomes_the_last() {
    let sandbox = failed_shop();
    let shop = sandbox.json("show last", 0)["workflowId"].clone();
    sandbox.json("plan 'Paint the fence'", 0);
    sandbox.json(&format!("resume {shop} --skip"), 0);
    assert_eq!(sandbox.json("status last", 0)["workflowId"], shop);
}

#[test]
fn a_task_with_a_colon_in_its_id_can_be_made_to_fail() {
    let sandbox = Sandbox::with_plan("[[task]]\nid = 'build:prod'");
    assert_eq!(sandbox.json("run last --fail build:prod", 1)["status"], "failed");
    assert_eq!(sandbox.json("run last --fail build:prod:1", 0)["tasks"][0]["attempts"], 2);
    assert_eq!(sandbox.refusal("run last --fail build:prod:never"), "TASK_NOT_FOUND");
}

#[test]
fn a_pause_does_not_hide_a_failure() {
    let sandbox = failed_shop();
    assert_eq!(sandbox.json("pause last", 0)["status"], "failed");
}
