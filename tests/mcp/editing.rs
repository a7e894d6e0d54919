//! `pde_edit_plan`.

use serde_json::{Value, json};

use crate::client::{Client, assert_says};
use crate::support::{Sandbox, column};

fn chain() -> Value {
    json!({"tasks": [{"id": "a"}, {"id": "b", "after": ["a"], "owner": "kim"}, {"id": "c", "after": ["b"]}]})
}

fn edit(mut edits: Value) -> Value {
    (edits["workflowId"], edits["detail"]) = ("last".into(), "brief".into());
    edits
}

#[test]
fn tasks_are_added_changed_and_removed_under_a_claim() {
    let sandbox = Sandbox::new();
    let mut client = Client::with_plan(&sandbox, chain());
    client.claim();
    let add = json!([{"title": "Mend the parser", "after": ["a"], "before": ["c"]}]);
    let plan = client.call("pde_edit_plan", edit(json!({"add": add, "change": [{"id": "b", "owner": null}]})));
    assert_eq!(column(&plan["tasks"], "dependencies"), json!([[], ["a"], ["b", "task-1"], ["a"]]));
    assert!(plan["tasks"][1]["owner"].is_null());
    let plan = client.call("pde_edit_plan", edit(json!({"remove": ["b", "task-1"]})));
    assert_eq!(column(&plan["tasks"], "dependencies"), json!([[], ["a"]]));
    client.report("a", "done", "");
    assert_eq!(client.claim()["tasks"][0]["taskId"], "c");
}

#[test]
fn a_bad_edit_changes_nothing() {
    let sandbox = Sandbox::new();
    let mut client = Client::with_plan(&sandbox, chain());
    client.claim();
    let cases = [
        (json!({}), "INVALID_INPUT", "nothing to add"),
        (json!({"add": [{"id": "b"}]}), "INVALID_INPUT", "duplicate id"),
        (json!({"add": [{"id": "d"}], "remove": ["z"]}), "INVALID_INPUT", "no task with the id \"z\""),
        (json!({"change": [{"id": "b", "ownr": "jo"}]}), "INVALID_INPUT", "ownr"),
        (json!({"add": [{"id": "d", "after": ["c"], "before": ["b"]}]}), "CIRCULAR_DEPENDENCY", "circle"),
        (json!({"remove": ["a"]}), "INVALID_STATE", "a"),
    ];
    let before = sandbox.json("show last", 0);
    for (edits, code, words) in cases {
        assert_says(&client.refused("pde_edit_plan", edit(edits), code)["error"]["message"], words);
        assert_eq!(sandbox.json("show last", 0), before);
    }
}

#[test]
fn edits_at_the_same_time_all_reach_the_run() {
    let sandbox = Sandbox::new();
    Client::with_plan(&sandbox, json!({"tasks": [{"id": "a"}]})).report("a", "done", "");
    let add = |worker: usize| {
        let mut client = Client::new(&sandbox);
        for number in 0..4 {
            let add = json!([{"title": format!("Build part {worker}.{number}")}]);
            client.call("pde_edit_plan", edit(json!({ "add": add })));
        }
    };
    std::thread::scope(|scope| (0..4).for_each(|worker| _ = scope.spawn(move || add(worker))));
    let status = sandbox.json("status last", 0);
    let mut titles: Vec<String> = serde_json::from_value(column(&status["tasks"], "description")).unwrap();
    titles.sort();
    titles.dedup();
    assert_eq!((titles.len(), &status["tasks"][0]["status"]), (17, &json!("completed")));
}
