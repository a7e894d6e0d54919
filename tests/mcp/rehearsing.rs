//! Simulating one stage at a time.

use serde_json::{Value, json};

use crate::client::{Client, assert_says};
use crate::shop;
use crate::support::{Sandbox, column};

fn stage(id: &str) -> Value {
    json!({"workflowId": "last", "stageId": id})
}

#[test]
fn a_simulation_goes_on_from_where_it_stands() {
    let sandbox = Sandbox::new();
    let south = Client::with_plan(&sandbox, shop()).call("pde_execute_stage", stage("stage-south"));
    assert_eq!(column(&south["results"], "taskId"), json!(["photos", "site"]));
    assert_says(&south["results"][0]["output"], "(simulated)");
    assert_eq!(south["checkpoint"], sandbox.json("checkpoint last", 0));
    assert_eq!((&south["status"], &south["tasks"][3]["status"]), (&json!("paused"), &json!("pending")));

    let mut client = Client::new(&sandbox);
    assert_eq!(client.call("pde_execute_stage", stage("stage-south")), south);
    assert_eq!(client.call("pde_execute_stage", stage("stage-east"))["tasks"], south["tasks"]);
    let north = client.call("pde_execute_stage", stage("stage-north"));
    assert_eq!((&north["status"], &north["runId"]), (&json!("completed"), &south["runId"]));
    assert_eq!(column(&north["tasks"], "attempts"), json!([1, 1, 1, 1, 1]));
    assert_eq!(client.call("pde_execute_stage", stage("stage-north")), north);

    let work = client.claim();
    assert_eq!((&work["mode"], &work["tasks"][0]["taskId"]), (&json!("reported"), &json!("choose")));
}

#[test]
fn a_wrong_stage_or_fault_starts_nothing() {
    let sandbox = Sandbox::new();
    let mut client = Client::with_plan(&sandbox, shop());
    let wrong = client.refused("pde_execute_stage", stage("stage-west-2"), "INVALID_INPUT");
    assert_says(&wrong["error"]["suggestion"], "stage-east, stage-south, stage-west and stage-north");
    for (fault, code) in [("site:0", "INVALID_INPUT"), ("sight", "TASK_NOT_FOUND")] {
        client.refused("pde_execute_stage", json!({"workflowId": "last", "stageId": "west", "fail": [fault]}), code);
    }
    assert_eq!(sandbox.json("status last", 0)["status"], "planned");
}

#[test]
fn a_simulation_beside_reported_work_has_to_be_asked_for() {
    let sandbox = Sandbox::new();
    let mut client = Client::with_plan(&sandbox, shop());
    let work = client.claim();
    client.refused("pde_execute_stage", stage("stage-east"), "RUN_IN_PROGRESS");
    let beside = client.call("pde_execute_stage", json!({"workflowId": "last", "stageId": "east", "restart": true}));
    let further = client.call("pde_execute_stage", json!({"workflowId": beside["runId"], "stageId": "north"}));
    assert_eq!((&further["status"], &further["runId"]), (&json!("completed"), &beside["runId"]));
    assert_eq!(client.report("choose", "done", "")["runId"], work["runId"]);
}
