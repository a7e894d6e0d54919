//! `detail: brief`.

use serde_json::{Value, json};

use crate::client::{Client, assert_says, text};
use crate::support::{Sandbox, column};

const TASKS: usize = 300;

fn large() -> Value {
    let task = |number| json!({"id": format!("t{number}"), "title": format!("Build {}", "é".repeat(300)), "direction": "south"});
    json!({"intention": "x".repeat(30_000), "tasks": (0..TASKS).map(task).collect::<Value>()})
}

fn brief(client: &mut Client, tool: &str, mut arguments: Value) -> Value {
    arguments["detail"] = "brief".into();
    let result = client.result(tool, arguments);
    let length = text(&result["content"][0]["text"]).chars().count();
    assert!(length < 20_000 && result["isError"] == false, "{tool} gives {length} characters: {result}");
    assert_says(&result["structuredContent"]["rest"], "detail: full");
    result["structuredContent"].clone()
}

#[test]
fn every_answer_fits_and_says_how_to_get_the_rest() {
    let sandbox = Sandbox::new();
    let (mut client, last) = (Client::new(&sandbox), json!({"workflowId": "last"}));
    let prompt: String = (0..TASKS).map(|number| format!("- Write chapter {number}\n")).collect();
    brief(&mut client, "pde_decompose", json!({ "prompt": prompt }));
    brief(&mut client, "pde_submit_plan", json!({"plan": large()}));
    brief(&mut client, "pde_execute_stage", json!({"workflowId": "last", "stageId": "stage-south"}));
    assert_eq!(brief(&mut client, "pde_get_checkpoint", last.clone())["stageId"], "stage-south");
    brief(&mut client, "pde_validate_plan", json!({"planId": "last"}));
    brief(&mut client, "pde_list_workflows", json!({}));
    let claimed = brief(&mut client, "pde_next_tasks", json!({"workflowId": "last", "claim": true, "limit": 50}));
    let status = brief(&mut client, "pde_report_task", json!({"workflowId": "last", "taskId": "t0", "status": "done"}));
    assert_eq!(status["tasks"].as_array().unwrap().len() + status["tasksLeftOut"].as_u64().unwrap() as usize, TASKS);
    // No task is claimed without being shown.
    assert_eq!(client.look()["inProgress"].as_array().unwrap().len() + 1, claimed["tasks"].as_array().unwrap().len());
    client.refused("pde_get_plan", json!({"planId": "last", "editable": true, "detail": "brief"}), "INPUT_TOO_LARGE");
}

#[test]
fn the_pages_of_a_plan_hold_each_task_once() {
    let sandbox = Sandbox::new();
    let (mut client, mut ids, mut offset) = (Client::with_plan(&sandbox, large()), Vec::new(), json!(0));
    while !offset.is_null() {
        let page = brief(&mut client, "pde_get_plan", json!({"planId": "last", "offset": offset}));
        ids.extend(column(&page["tasks"], "id").as_array().unwrap().clone());
        offset = page["nextOffset"].clone();
    }
    assert_eq!(Value::from(ids), column(&large()["tasks"], "id"));
}
