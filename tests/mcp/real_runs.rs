//! The server reads a real run, and never starts or changes one.

use serde_json::{Value, json};

use crate::client::{Client, assert_says};
use crate::support::{Sandbox, column};

fn commands(second: Value) -> Value {
    json!({"tasks": [{"id": "greet", "direction": "south", "run": "echo hello | tee -a ran"}, second]})
}

#[test]
fn no_tool_runs_a_command() {
    let sandbox = Sandbox::new();
    let check = json!({"id": "check", "after": ["greet"], "direction": "west", "ensures": [{"state_check": "touch ran"}], "undo": "touch ran"});
    let mut client = Client::with_plan(&sandbox, commands(check));
    client.call("pde_execute_stage", json!({"workflowId": "last", "stageId": "stage-south"}));
    assert_eq!(client.claim()["tasks"][0]["command"], "echo hello | tee -a ran");
    client.report("greet", "done", "");
    client.call("pde_resume_workflow", json!({"workflowId": "last", "option": "rollback", "checkpointId": "start"}));
    client.report("greet", "done", "");
    assert_eq!(client.report("check", "done", "")["status"], "completed");
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn a_real_run_can_be_read_and_no_tool_changes_it() {
    for (command, exit, list) in [(Some("false"), 1, "failed"), (None, 3, "waiting")] {
        let sandbox = Sandbox::new();
        let plan = commands(json!({"id": "check", "after": ["greet"], "direction": "west", "run": command}));
        let mut client = Client::with_plan(&sandbox, plan.clone());
        let run = sandbox.json("run last --real --yes", exit);
        let stored = || [sandbox.json("log last", 0), sandbox.json("show last", 0)];
        let before = stored();

        for id in ["workflowId", "planId", "runId"].map(|id| &run[id]) {
            let seen = client.call("pde_next_tasks", json!({ "workflowId": id }));
            assert_eq!((&seen["mode"], &seen["tasks"]), (&json!("real"), &json!([])));
            assert_eq!(column(&seen[list], "taskId"), json!(["check"]));
            assert_eq!(client.call("pde_get_status", json!({ "workflowId": id }))["tasks"], run["tasks"]);
            let checkpoint = client.call("pde_get_checkpoint", json!({ "workflowId": id }));
            assert_says(&checkpoint["contextSnapshot"]["outputs"]["greet"], "hello");

            let reports = ["started", "done", "failed"].map(|status| json!({"taskId": "check", "status": status}));
            let options = ["retry", "alternative", "skip", "rollback"].map(|option| json!({ "option": option }));
            let others = [
                ("pde_next_tasks", json!({"claim": true})),
                ("pde_execute_stage", json!({"stageId": "stage-west"})),
                ("pde_submit_plan", json!({ "plan": plan })),
            ];
            let reports = reports.map(|report| ("pde_report_task", report));
            let options = options.map(|option| ("pde_resume_workflow", option));
            for (tool, mut arguments) in reports.into_iter().chain(options).chain(others) {
                arguments["workflowId"] = id.clone();
                client.refused(tool, arguments, "REAL_RUN_READ_ONLY");
            }
        }
        let beside =
            client.call("pde_execute_stage", json!({"workflowId": "last", "stageId": "west", "restart": true}));
        let by_the_simulation = json!({"workflowId": beside["runId"], "taskId": "check", "status": "done"});
        client.refused("pde_report_task", by_the_simulation, "REAL_RUN_READ_ONLY");
        assert_eq!(stored(), before);
    }
}
