//! Agents that do the work and report it.

use std::sync::Barrier;

use serde_json::{Value, json};

use crate::client::{Client, assert_says, text};
use crate::shop;
use crate::support::{Sandbox, column};

fn offered(answer: &Value) -> Value {
    column(&answer["tasks"], "taskId")
}

fn fail_the_order(client: &mut Client) -> Value {
    ["choose", "photos", "site"].iter().for_each(|task| _ = client.report(task, "done", "ready"));
    client.report("order", "failed", "no card");
    client.report("order", "failed", "no card")
}

#[test]
fn a_whole_run_with_a_failure_a_restart_and_a_resume() {
    let sandbox = Sandbox::new();
    let mut client = Client::with_plan(&sandbox, shop());
    assert_eq!(offered(&client.look()), json!(["choose"]));
    assert_eq!(sandbox.json("status last", 0)["status"], "planned", "looking starts nothing");

    assert_says(&client.claim()["tasks"][0]["prompt"], "Choose the products");
    let nothing = client.claim();
    assert_eq!((offered(&nothing), &nothing["claimed"]), (json!([]), &json!(false)));
    assert_eq!(column(&nothing["inProgress"], "taskId"), json!(["choose"]));
    assert_says(&nothing["waiting"][0]["reason"], "Choose the products");
    let early = json!({"workflowId": "last", "taskId": "site", "status": "started"});
    assert_says(&client.refused("pde_report_task", early, "INVALID_STATE")["error"]["message"], "cannot start yet");
    client.report("choose", "done", "mugs and hats");

    let both = client.look();
    assert_eq!((offered(&both), column(&both["tasks"], "critical")), (json!(["site", "photos"]), json!([true, false])));
    assert_eq!(
        both["tasks"][0]["inputs"],
        json!([{"taskId": "choose", "status": "completed", "output": "mugs and hats"}])
    );
    client.report("site", "done", "shop.example");
    client.report("photos", "done", "12 photos");
    client.claim();
    assert_says(&client.report("order", "failed", "no card\nat all")["next"], "another attempt");

    drop(client);
    let mut client = Client::new(&sandbox);
    let retry = &client.claim()["tasks"][0];
    assert_eq!((&retry["attempt"], &retry["lastError"]), (&json!(2), &json!("no card")));
    assert_eq!(retry["backoffSeconds"], 3600);
    let failed = client.report("order", "failed", "still no card");
    assert_eq!(failed["resumeOptions"], json!(["retry", "alternative", "skip", "rollback"]));
    let held = client.claim();
    assert_eq!((&held["status"], &held["failed"][0]["reason"]), (&json!("failed"), &json!("still no card")));
    assert_says(&held["next"], "pde_resume_workflow");
    let checkpoint = client.call("pde_get_checkpoint", json!({"workflowId": "last"}));
    assert_eq!(checkpoint["contextSnapshot"]["outputs"]["site"], "shop.example");

    client.refused("pde_resume_workflow", json!({"workflowId": "last", "option": "alternative"}), "ALTERNATIVE_NEEDED");
    client
        .call("pde_resume_workflow", json!({"workflowId": "last", "option": "alternative", "alternative": "pay cash"}));
    assert_says(&client.claim()["tasks"][0]["prompt"], "pay cash");
    client.report("order", "done", "paid");
    assert_eq!(client.report("open", "done", "open")["status"], "completed");
    let status = sandbox.json("status last", 0);
    assert_eq!((&status["mode"], column(&status["tasks"], "attempts")), (&json!("reported"), json!([1, 1, 1, 3, 1])));
}

#[test]
fn retry_skip_and_rollback_each_offer_the_right_task() {
    let cases = [
        (json!({"option": "retry"}), json!(["order"])),
        (json!({"option": "skip", "taskId": "order"}), json!(["open"])),
        (json!({"option": "rollback"}), json!(["order"])),
        (json!({"option": "rollback", "checkpointId": "stage-east"}), json!(["site", "photos"])),
        (json!({"option": "rollback", "checkpointId": "start"}), json!(["choose"])),
    ];
    for (mut arguments, ready) in cases {
        let sandbox = Sandbox::new();
        let mut client = Client::with_plan(&sandbox, shop());
        arguments["workflowId"] = fail_the_order(&mut client)["workflowId"].clone();
        assert_eq!(client.call("pde_resume_workflow", arguments)["status"], "running");
        assert_eq!(offered(&client.look()), ready);
    }
}

#[test]
fn a_persons_approval_pause_and_cancel_hold() {
    let sandbox = Sandbox::new();
    let mut client = Client::with_plan(&sandbox, json!({"tasks": [{"id": "pay", "approve": true}]}));
    assert_eq!(column(&client.look()["waiting"], "taskId"), json!(["pay"]));
    assert_says(&client.claim()["next"], "pde approve");
    let done = json!({"workflowId": "last", "taskId": "pay", "status": "done"});
    client.refused("pde_report_task", done.clone(), "INVALID_STATE");
    sandbox.sh("pde approve last pay && pde pause last").exits(0);
    assert_eq!(offered(&client.claim()), json!([]));
    client.refused("pde_resume_workflow", json!({"workflowId": "last", "option": "rollback"}), "INVALID_STATE");
    sandbox.pde("resume last");
    assert_eq!(offered(&client.claim()), json!(["pay"]));
    sandbox.pde("cancel last").exits(0);
    client.refused("pde_report_task", done, "INVALID_STATE");
    assert_eq!(client.claim()["status"], "cancelled");
}

#[test]
fn one_claim_never_takes_tasks_that_exclude_each_other() {
    let sandbox = Sandbox::new();
    let tasks =
        json!([{"id": "a", "owner": "Sam"}, {"id": "b", "owner": "Sam"}, {"id": "c"}, {"id": "d", "not_with": ["c"]}]);
    let mut client = Client::with_plan(&sandbox, json!({ "tasks": tasks }));
    let claimed = client.call("pde_next_tasks", json!({"workflowId": "last", "claim": true, "limit": 4}));
    assert_eq!(offered(&claimed), json!(["a", "c"]));
}

#[test]
fn long_outputs_are_cut_for_the_next_task_and_kept_whole() {
    let sandbox = Sandbox::new();
    let mut client = Client::with_plan(&sandbox, shop());
    let long = format!("first{}last", "日".repeat(100_000));
    client.report("choose", "done", "");
    client.report("photos", "done", "short");
    client.report("site", "done", &long);
    let inputs = &client.look()["tasks"][0]["inputs"];
    assert_eq!((&inputs[0]["output"], column(inputs, "truncated")), (&json!("short"), json!([null, true])));
    let cut = text(&inputs[1]["output"]);
    assert!(cut.starts_with("first") && cut.ends_with("last") && (15_000..16_100).contains(&cut.len()));
    assert_eq!(
        client.call("pde_get_checkpoint", json!({"workflowId": "last"}))["contextSnapshot"]["outputs"]["site"],
        long
    );
}

/// What each of several servers makes of the same moment.
fn race<T: Send>(clients: &mut [Client], act: impl Fn(&mut Client) -> T + Sync) -> Vec<T> {
    let (start, act) = (&Barrier::new(clients.len()), &act);
    std::thread::scope(|scope| {
        let racers = clients.iter_mut().map(|client| {
            scope.spawn(move || {
                start.wait();
                act(client)
            })
        });
        racers.collect::<Vec<_>>().into_iter().map(|racer| racer.join().unwrap()).collect()
    })
}

#[test]
fn of_servers_that_race_for_one_task_exactly_one_wins() {
    let sandbox = Sandbox::new();
    let mut clients = [(); 3].map(|()| Client::new(&sandbox));
    for status in ["started", "done"].repeat(5) {
        clients[0].call("pde_submit_plan", json!({"plan": {"tasks": [{"id": "only"}]}}));
        let report = json!({"workflowId": "last", "taskId": "only", "status": status});
        let results = race(&mut clients, |client| client.result("pde_report_task", report.clone()));
        let mut codes: Vec<_> =
            results.iter().map(|result| result["structuredContent"]["error"]["code"].as_str()).collect();
        codes.sort();
        assert_eq!(codes, [None, Some("INVALID_STATE"), Some("INVALID_STATE")], "{status}");
    }
}

#[test]
fn agents_that_share_a_plan_do_each_task_once_and_then_stop() {
    let sandbox = Sandbox::new();
    let mut clients = [(); 3].map(|()| Client::new(&sandbox));
    let ids: Vec<String> = (10..40).map(|number| format!("part-{number}")).collect();
    let tasks: Vec<Value> = ids.iter().map(|id| json!({ "id": id })).collect();
    clients[0].call("pde_submit_plan", json!({"plan": {"tasks": tasks}}));
    let work = |client: &mut Client| {
        let take = || {
            let id = client.claim()["tasks"][0]["taskId"].as_str()?.to_owned();
            client.report(&id, "done", "");
            Some(id)
        };
        std::iter::from_fn(take).take(ids.len() + 1).collect::<Vec<_>>()
    };
    let mut done = race(&mut clients, work).concat();
    done.sort();
    assert_eq!(done, ids);
    assert_eq!(clients[1].claim()["status"], "completed");
}

#[test]
fn a_simple_list_is_handed_out_in_its_written_order() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let prompt = "Back up the database, then implement the importer, then deploy";
    let plan = client.call("pde_decompose", json!({"prompt": prompt, "options": {"simple": true}}));
    let next = client.call("pde_next_tasks", json!({"workflowId": plan["workflowId"]}));
    assert_eq!(column(&next["tasks"], "taskId"), json!(["task-1", "task-2", "task-3"]));
}
