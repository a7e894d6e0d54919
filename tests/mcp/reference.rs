//! The reference cases, as an agent meets them.

use serde_json::{Value, json};

use crate::client::{Client, assert_says};
use crate::support::{Sandbox, column};

fn planned(prompt: &str) -> (Value, Value) {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let plan = client.call("pde_decompose", json!({ "prompt": prompt }));
    let validation = client.call("pde_validate_plan", json!({"planId": plan["planId"]}));
    (plan, validation)
}

/// Such as "1→2 2→3".
pub fn edges(plan: &Value) -> String {
    let tasks = plan["stages"].as_array().unwrap().iter().flat_map(|stage| stage["tasks"].as_array().unwrap());
    let into = |task: &Value| -> Vec<String> {
        task["dependencies"].as_array().unwrap().iter().map(|from| format!("{from}→{}", task["id"])).collect()
    };
    let mut edges: Vec<String> = tasks.flat_map(into).collect();
    edges.sort();
    edges.join(" ").replace("task-", "").replace('"', "")
}

fn cycle_issue(validation: &Value) -> &Value {
    validation["issues"].as_array().unwrap().iter().find(|issue| issue["code"] == "CIRCULAR_DEPENDENCY").unwrap()
}

#[test]
fn a_chain() {
    let (plan, _) =
        planned("Research best practices, then design the architecture, then implement the solution, then write tests");
    assert_eq!(edges(&plan), "1→2 2→3 3→4");
    assert_eq!(plan["graph"]["criticalPath"], json!(["task-1", "task-2", "task-3", "task-4"]));
    assert_eq!(plan["metadata"]["parallelizableTasks"], 0);
}

#[test]
fn three_at_once_and_a_join() {
    let (plan, _) =
        planned("Create user service, create order service, create product service, then integrate all services");
    assert_eq!(edges(&plan), "1→4 2→4 3→4");
    assert_eq!(plan["stages"][0]["executionType"], "parallel");
}

#[test]
fn tests_go_with_their_layer() {
    let (plan, _) = planned(
        "Analyze requirements, create database schema, create API endpoints, write unit tests, write integration \
         tests, deploy",
    );
    assert_eq!(edges(&plan), "1→2 2→3 2→4 3→5 4→6 5→6");
}

#[test]
fn a_circle_in_the_subject_is_a_warning() {
    let (plan, validation) =
        planned("Module A imports from Module B, Module B imports from Module A, refactor to remove cycle");
    assert_eq!((&plan["metadata"]["totalTasks"], &validation["isValid"]), (&json!(1), &json!(true)));
    assert_eq!(cycle_issue(&validation)["severity"], "warning");
    assert_says(&cycle_issue(&validation)["message"], "Module B");
}

#[test]
fn a_circle_among_tasks_will_not_run() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let prompt = "Build the client after the server is built. Build the server after the client is built.";
    assert_eq!(client.call("pde_decompose", json!({ "prompt": prompt }))["graph"]["hasCycles"], true);
    let validation = client.call("pde_validate_plan", json!({"planId": "last"}));
    assert_eq!((&validation["isValid"], &cycle_issue(&validation)["severity"]), (&json!(false), &json!("error")));
    assert_says(&cycle_issue(&validation)["message"], "→");
    client.refused("pde_execute_stage", json!({"workflowId": "last", "stageId": "south"}), "CIRCULAR_DEPENDENCY");
    for claim in [false, true] {
        client.refused("pde_next_tasks", json!({"workflowId": "last", "claim": claim}), "CIRCULAR_DEPENDENCY");
    }
}

#[test]
fn each_resume_option_completes_a_failed_rehearsal() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let options = ["retry", "alternative", "skip", "rollback"];
    for option in options {
        let prompt = "Create database models, generate API routes, write tests, deploy to staging";
        let plan = client.call("pde_decompose", json!({ "prompt": prompt }));
        assert_eq!(column(&plan["stages"], "direction"), json!(["SOUTH", "WEST", "NORTH"]));
        let id = &plan["workflowId"];
        let failed =
            client.call("pde_execute_stage", json!({"workflowId": id, "stageId": "stage-north", "fail": ["task-3"]}));
        assert_eq!((&failed["status"], &failed["tasks"][2]["attempts"]), (&json!("failed"), &json!(3)));
        assert_eq!((&failed["resumeOptions"], &failed["checkpoint"]), (&json!(options), &Value::Null));
        let checkpoint = client.call("pde_get_checkpoint", json!({ "workflowId": id }));
        assert_eq!(checkpoint["resumeInstructions"], "Resume from stage stage-west, task task-3");

        let how = (option == "alternative").then_some("test by hand");
        let resumed =
            client.call("pde_resume_workflow", json!({"workflowId": id, "option": option, "alternative": how}));
        assert_eq!(resumed["status"], "completed", "{option}");
        assert_eq!(column(&resumed["tasks"], "attempts").as_array().unwrap()[..2], [1, 1]);
        assert_eq!(resumed["checkpoints"].as_array().unwrap().len(), 3);
    }
}
