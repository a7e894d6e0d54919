//! Storing plans, revising them and finding them again.

use serde_json::{Value, json};

use crate::client::{Client, assert_says, text};
use crate::reference::edges;
use crate::shop;
use crate::support::{Sandbox, column};

const SERVICES: &str = "Create user service, create order service, create product service, then integrate all services";

#[test]
fn options_reshape_the_plan() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let mut planned = |options: Value| {
        let plan = client.call("pde_decompose", json!({"prompt": SERVICES, "options": options}));
        (plan["graph"]["criticalPath"].as_array().unwrap().len(), column(&plan["stages"], "direction"), edges(&plan))
    };
    assert_eq!(planned(json!({"parallelization": false})).0, 4);
    assert_eq!(planned(json!({"medicineWheelEnabled": false})), (2, json!(["SOUTH"]), "1→4 2→4 3→4".into()));
    assert_eq!(planned(json!({"simple": true, "maxDepth": null})), (1, json!(["SOUTH"]), String::new()));

    let nested = "- Build the app\n  - Build the server\n    - Write the routes\n    - Write the models";
    let mut is_flattened = |depth: u32| {
        let plan = client.call("pde_decompose", json!({"prompt": nested, "options": {"maxDepth": depth}}));
        column(&plan["issues"], "code").as_array().unwrap().contains(&json!("DEPTH_EXCEEDED"))
    };
    assert_eq!((is_flattened(1), is_flattened(5)), (true, false));
    client.refused("pde_decompose", json!({"prompt": " "}), "PROMPT_TOO_VAGUE");
}

#[test]
fn context_reaches_every_prompt_and_no_file_is_opened() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", "what the file holds");
    let mut client = Client::new(&sandbox);
    let long = "é".repeat(50_000);
    let context = json!({"files": ["notes.txt", "absent.rs"], "previousResults": {"audit": {"open": 2}, "log": long}});
    let plan = client.call("pde_decompose", json!({"prompt": SERVICES, "context": context}));
    for task in plan["stages"].as_array().unwrap().iter().flat_map(|stage| stage["tasks"].as_array().unwrap()) {
        assert_says(&task["prompt"], "notes.txt, absent.rs");
        assert_says(&task["prompt"], r#"audit: {"open":2}"#);
        assert!(text(&task["prompt"]).len() < 6000);
    }
    assert!(text(&plan["notes"][0]).ends_with(&long));
    assert!(!plan.to_string().contains("what the file holds"));
}

#[test]
fn any_id_of_the_command_line_finds_the_same_plan_after_a_restart() {
    let sandbox = Sandbox::new();
    let plan = Client::new(&sandbox).call("pde_submit_plan", json!({"plan": shop()}));
    assert_eq!(sandbox.json("show last", 0), plan);
    let run = sandbox.json("run last", 0);
    let mut client = Client::new(&sandbox);
    let (plan_id, workflow_id) = (text(&plan["planId"]), text(&plan["workflowId"]));
    for id in [plan_id, workflow_id, &workflow_id[..8], text(&run["runId"]), "last"] {
        assert_eq!(client.call("pde_get_plan", json!({ "planId": id })), plan);
        assert_eq!(client.call("pde_validate_plan", json!({ "planId": id })), sandbox.json("validate last", 0));
        assert_eq!(client.call("pde_get_status", json!({ "workflowId": id })), run);
        assert_eq!(client.call("pde_get_checkpoint", json!({ "workflowId": id })), sandbox.json("checkpoint last", 0));
    }
}

#[test]
fn unknown_ids_get_helpful_answers() {
    let sandbox = Sandbox::new();
    let mut client = Client::with_plan(&sandbox, shop());
    let missing = client.refused("pde_get_plan", json!({"planId": "nope"}), "PLAN_NOT_FOUND");
    assert_says(&missing["error"]["suggestion"], "pde_list_workflows");
    client.refused("pde_next_tasks", json!({"workflowId": "' OR 1=1 --"}), "WORKFLOW_NOT_FOUND");
    client.refused("pde_resume_workflow", json!({"workflowId": "last", "option": "skip"}), "RUN_NOT_FOUND");
    let validation = client.call("pde_validate_plan", json!({"planId": "nope"}));
    assert_eq!((&validation["isValid"], &validation["issues"][0]["code"]), (&json!(false), &json!("PLAN_NOT_FOUND")));

    let assert_none = |client: &mut Client, arguments: Value| {
        let result = client.result("pde_get_checkpoint", arguments);
        assert_eq!((&result["isError"], &result["structuredContent"]["found"]), (&json!(false), &json!(false)));
        assert_says(&result["content"][0]["text"], "not found");
    };
    assert_none(&mut client, json!({"workflowId": "nope"}));
    assert_none(&mut client, json!({"workflowId": "last"}));
    client.claim();
    assert_none(&mut client, json!({"workflowId": "last"}));
    client.report("choose", "done", "mugs");
    assert_none(&mut client, json!({"workflowId": "last", "stageId": "stage-west"}));
}

#[test]
fn the_list_is_an_array_as_text_and_filters_by_status() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let steps = ["run last", "run last --fail site", "report last choose done && pde cancel last"];
    for step in ["show last"; 8].into_iter().chain(steps).chain(["report last choose started"]) {
        client.call("pde_submit_plan", json!({"plan": shop()}));
        sandbox.pde(step);
    }
    let mut listed = |arguments: Value| {
        let result = client.result("pde_list_workflows", arguments);
        let array: Value = serde_json::from_str(text(&result["content"][0]["text"])).unwrap();
        assert_eq!(result["structuredContent"], json!({ "workflows": array }));
        column(&array, "status").as_array().unwrap().clone()
    };
    assert_eq!(listed(json!({})).len(), 10);
    assert_eq!(listed(json!({"status": "all", "limit": 4})), ["running", "cancelled", "failed", "completed"]);
    assert_eq!(listed(json!({"status": "active", "limit": 2})), ["running", "planned"]);
    assert_eq!(listed(json!({"status": "failed"})), ["failed"]);
    assert_eq!(listed(json!({"status": "completed"})), ["completed"]);
}

#[test]
fn an_invalid_plan_is_refused_with_what_to_mend() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let mut submit = |tasks: Value, code| client.refused("pde_submit_plan", json!({"plan": {"tasks": tasks}}), code);
    let misnamed = submit(json!([{"id": "a"}, {"id": "b", "depends_on": ["a"]}]), "INVALID_INPUT");
    assert_says(&misnamed["error"]["message"], r#"task "b": unknown key "depends_on" (did you mean "after"?)"#);
    let mistyped = submit(json!([{"id": "b", "alternative": "a"}]), "INVALID_INPUT");
    assert_says(&mistyped["error"]["suggestion"], r#""alternative": { "title": "Use the mirror", "run": "#);
    assert_says(&submit(json!([]), "INVALID_INPUT")["error"]["suggestion"], r#"{"tasks": ["#);
    let circle =
        submit(json!([{"id": "hen", "after": ["egg"]}, {"id": "egg", "after": ["hen"]}]), "CIRCULAR_DEPENDENCY");
    assert_says(&circle["issues"][0]["location"], "egg");
    let gaps = submit(json!([{"id": "a", "after": ["x1"]}, {"id": "b", "after": ["x2"]}]), "MISSING_DEPENDENCY");
    assert_says(&gaps["issues"][1]["message"], "x2");
    assert_eq!(sandbox.json("list", 0), json!([]));
}

#[test]
fn a_revision_keeps_finished_work_even_after_the_run_has_completed() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let first = client.call("pde_decompose", json!({"prompt": "Write the parser, then test it"}));
    client.report("1", "done", "parser.rs");
    let mut editable = client.call("pde_get_plan", json!({"planId": "last", "editable": true}));
    let unchanged = client.call("pde_submit_plan", editable.clone());
    assert_eq!((&unchanged["stages"], &unchanged["graph"]), (&first["stages"], &first["graph"]));
    assert_eq!(client.call("pde_get_status", json!({"workflowId": "last"}))["planId"], unchanged["planId"]);

    let without_it = json!({"workflowId": "last", "plan": {"tasks": [{"id": "task-2"}]}});
    assert_says(
        &client.refused("pde_submit_plan", without_it, "INVALID_STATE")["error"]["message"],
        "Write the parser",
    );
    assert_eq!(client.report("2", "done", "green")["status"], "completed");

    editable["plan"]["tasks"].as_array_mut().unwrap().push(json!({"id": "fuzz", "after": ["task-1"]}));
    assert_eq!(client.call("pde_submit_plan", editable)["workflowId"], first["workflowId"]);
    let next = client.claim();
    assert_eq!((&next["doneTasks"], column(&next["tasks"], "taskId")), (&json!(2), json!(["fuzz"])));
    assert_eq!(next["tasks"][0]["inputs"][0]["output"], "parser.rs");
    assert_eq!(client.report("fuzz", "done", "")["status"], "completed");
}

#[test]
fn two_clients_that_revise_one_plan_lose_nothing() {
    let sandbox = Sandbox::new();
    let (mut first, mut second) = (Client::new(&sandbox), Client::new(&sandbox));
    first.call("pde_submit_plan", json!({"plan": {"tasks": [{"id": "build"}]}}));
    let editable = second.call("pde_get_plan", json!({"planId": "last", "editable": true}));
    let with = |task: serde_json::Value| {
        let mut editable = editable.clone();
        editable["plan"]["tasks"].as_array_mut().unwrap().push(task);
        editable
    };
    first.call("pde_submit_plan", with(json!({"id": "test", "after": ["build"]})));
    second.call("pde_submit_plan", with(json!({"id": "docs"})));
    let refused = second.refused("pde_submit_plan", with(json!({"id": "test", "title": "Other"})), "REVISION_CONFLICT");
    assert_says(&refused["error"]["suggestion"], "pde_get_plan");
    let stored = first.call("pde_get_plan", json!({"planId": "last", "editable": true}));
    assert_eq!(column(&stored["plan"]["tasks"], "id"), json!(["build", "docs", "test"]));

    first.call("pde_submit_plan", json!({"plan": {"tasks": [{"id": "other"}]}}));
    let mut misplaced = editable;
    misplaced["workflowId"] = "last".into();
    assert_says(&first.refused("pde_submit_plan", misplaced, "INVALID_INPUT")["error"]["message"], "another workflow");
}
