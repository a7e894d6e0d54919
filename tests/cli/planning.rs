use insta::assert_snapshot;
use serde_json::json;

use crate::support::{Sandbox, column};
use crate::{CIRCLE, SHOP};

#[test]
fn a_plan_is_stored_shown_listed_and_deleted() {
    let sandbox = Sandbox::new();
    sandbox.write("shop.toml", SHOP);
    let commands = ["list", "plan -f shop.toml", "validate last", "status last", "list", "rm last", "show last"];
    assert_snapshot!(sandbox.transcript(&commands));
}

#[test]
fn show_and_export_give_the_json_that_plan_gave() {
    let sandbox = Sandbox::new();
    let plan = sandbox.json("plan 'Write the parser, then test it'", 0);
    assert_eq!(plan["metadata"]["totalTasks"], 2);
    let (workflow, plan_id) = (plan["workflowId"].as_str().unwrap(), plan["planId"].as_str().unwrap());
    for id in [workflow, plan_id, &workflow[..8].to_uppercase(), "last"] {
        assert_eq!(sandbox.json(&format!("show {id}"), 0), plan);
    }
    assert_eq!(sandbox.pde("export last --format json").json(), plan);
    let listed = &sandbox.json("list", 0)[0];
    for (field, value) in [("workflowId", json!(workflow)), ("taskCount", json!(2)), ("status", json!("planned"))] {
        assert_eq!(listed[field], value);
    }
}

#[test]
fn an_intention_comes_from_words_a_file_or_a_pipe() {
    let (sandbox, text) = (Sandbox::new(), "- Write the parser\n- Test the parser");
    sandbox.write("list.md", text);
    for source in [&format!("'{text}'"), "-f list.md", "-f -", "-", ""] {
        let plan = sandbox.feed(&format!("pde plan {source} --no-save --json"), text).exits(0).json();
        assert_eq!((&plan["overallIntention"], &plan["metadata"]["totalTasks"]), (&json!(text), &json!(2)), "{source}");
    }
    assert_eq!(sandbox.json("plan write the parser --no-save", 0)["overallIntention"], "write the parser");
    assert!(!sandbox.database().exists(), "--no-save touched the database");
}

#[test]
fn the_database_is_the_option_then_the_variable_then_the_users_own() {
    let sandbox = Sandbox::new();
    sandbox.pde("plan 'Write it' --db deep/other.db").exits(0);
    assert!(sandbox.path("deep/other.db").exists() && !sandbox.database().exists());
    sandbox.sh("PDE_DB= pde plan 'Write it'").exits(0);
    assert_eq!(sandbox.sh("find . -name pde.db").stdout.matches("/pde/pde.db").count(), 1);
}

#[test]
fn a_list_is_newest_first_and_can_be_narrowed() {
    let sandbox = Sandbox::new();
    sandbox.sh("pde plan 'Write one' && pde run last && pde plan 'Write two' && pde plan 'Write three'").exits(0);
    let intentions = |options: &str| column(&sandbox.json(&format!("list {options}"), 0), "intention");
    assert_eq!(intentions(""), json!(["Write three", "Write two", "Write one"]));
    assert_eq!(intentions("--status completed --limit 1"), json!(["Write one"]));
    assert_eq!(intentions("--limit 1"), json!(["Write three"]));
}

#[test]
fn a_cycle_is_printed_and_stored_and_will_not_run() {
    let sandbox = Sandbox::new();
    sandbox.write("circle.toml", CIRCLE);
    assert_eq!(sandbox.refusal("run -f circle.toml"), "CIRCULAR_DEPENDENCY");
    assert_eq!(sandbox.json("list", 0), json!([]));
    assert_eq!(sandbox.json("plan -f circle.toml", 1)["graph"]["hasCycles"], true);
    assert_eq!(sandbox.json("validate last", 1)["issues"][0]["code"], "CIRCULAR_DEPENDENCY");
    assert!(sandbox.pde("run last").exits(1).stderr.contains("hen → egg"));
}

#[test]
fn validating_an_unknown_id_is_an_answer_and_no_error() {
    let answer = Sandbox::new().json("validate nothing", 1);
    assert_eq!((&answer["isValid"], &answer["issues"][0]["code"]), (&json!(false), &json!("PLAN_NOT_FOUND")));
}

#[test]
fn exports_read_back_through_a_pipe() {
    let sandbox = Sandbox::with_plan(SHOP);
    let original = sandbox.json("show last", 0);
    for format in ["toml", "markdown"] {
        let copy = sandbox.sh(&format!("pde export last --format {format} | pde plan --no-save --json")).json();
        for field in ["taskId", "stageId", "command", "recoveryStrategy"] {
            assert_eq!(column(&copy["tasks"], field), column(&original["tasks"], field), "{format}");
        }
        assert_eq!(copy["metadata"], original["metadata"], "{format}");
    }
    let wrapped = sandbox.json("export last --format dot", 0);
    assert_eq!(wrapped["content"], sandbox.pde("export last --format dot").stdout);
}

#[test]
fn the_graph_is_drawn_with_every_task() {
    let drawn = Sandbox::with_plan(SHOP).pde("show last --graph").exits(0).stdout;
    for words in ["products", "Build the site", "Take the photos", "Go live", "┃"] {
        assert!(drawn.contains(words), "{drawn}");
    }
}

#[test]
fn a_plan_says_how_long_it_takes_where_an_owner_has_two_tasks_at_once() {
    let sandbox = Sandbox::with_plan(&SHOP.replace("outputs = [\"photos\"]", "owner = \"Sam\""));
    let shown = sandbox.pde("show last").stdout;
    assert!(shown.contains("4h 40m along the critical path (◆) · 5h 40m as tasks wait their turn"), "{shown}");
}
