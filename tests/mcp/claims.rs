//! Named workers, and claims that end.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::client::{Client, assert_says, text};
use crate::support::{Sandbox, Terminal};

fn claim(client: &mut Client, worker: &str, lease: u32) -> Value {
    let arguments = json!({"workflowId": "last", "claim": true, "worker": worker, "leaseSeconds": lease});
    client.call("pde_next_tasks", arguments)
}

fn report(task: &Value, status: &str, output: &str) -> Value {
    json!({"workflowId": "last", "taskId": task["taskId"], "claimId": task["claimId"], "status": status, "output": output})
}

fn until<T>(mut found: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        match found() {
            Some(found) => return found,
            None => assert!(began.elapsed() < Duration::from_secs(60), "it never happened"),
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn a_lapsed_claim_goes_to_the_next_worker_and_its_report_is_refused() {
    let sandbox = Sandbox::new();
    let mut client = Client::with_plan(&sandbox, json!({"tasks": [{"id": "build", "attempts": 2}]}));
    let stale = claim(&mut client, "ana", 1)["tasks"][0].clone();
    let held = until(|| claim(&mut client, "ben", 600)["tasks"].get(0).cloned());
    assert_eq!((&held["attempt"], &held["leaseSeconds"]), (&json!(2), &json!(600)));
    assert_says(&held["lastError"], "the lease ended: ana was not heard for 1s");
    for status in ["done", "failed", "progress"] {
        let refusal = client.refused("pde_report_task", report(&stale, status, "late"), "INVALID_STATE");
        assert_says(&refusal["error"]["message"], "ben now holds");
    }
    client.refused("pde_report_task", report(&json!({"taskId": "build"}), "done", "late"), "INVALID_STATE");
    assert_eq!(client.call("pde_report_task", report(&held, "done", "right"))["status"], "completed");
    assert_eq!(sandbox.json("checkpoint last", 0)["contextSnapshot"]["outputs"]["build"], "right");
    assert!(sandbox.pde("log last").stdout.contains("(ben)"));
}

#[test]
fn progress_renews_a_lease_and_is_shown_but_is_no_result() {
    let sandbox = Sandbox::new();
    let mut client = Client::with_plan(&sandbox, json!({"tasks": [{"id": "build"}]}));
    let task = claim(&mut client, "ana", 600)["tasks"][0].clone();
    let first = client.look()["inProgress"][0].clone();
    std::thread::sleep(Duration::from_millis(5));
    let line = client.call("pde_report_task", report(&task, "progress", "3 of 9 files"))["tasks"][0].clone();
    assert_eq!([&first["worker"], &line["worker"], &line["progress"]], ["ana", "ana", "3 of 9 files"]);
    let heard = |line: &Value| text(&line["lastHeard"]).parse::<jiff::Timestamp>().unwrap();
    assert!(heard(&line) > heard(&first) && line["claimId"].is_null());
    assert!(sandbox.pde("status last").stdout.contains("ana, heard"));
    client.call("pde_report_task", json!({"workflowId": "last", "taskId": "build", "status": "done"}));
    assert_eq!(sandbox.json("checkpoint last", 0)["contextSnapshot"]["outputs"]["build"], "");
}

#[test]
fn any_claim_ends_at_its_tasks_timeout_when_anybody_looks() {
    let sandbox = Sandbox::new();
    let mut client =
        Client::with_plan(&sandbox, json!({"tasks": [{"id": "build", "timeout": "200ms", "attempts": 1}]}));
    assert!(client.claim()["tasks"][0]["claimId"].is_null());
    let status = until(|| Some(sandbox.pde("status last --json").json()).filter(|status| status["status"] == "failed"));
    assert_eq!(status["tasks"][0]["error"], "timed out after 200ms");
}

#[test]
fn the_monitor_shows_who_holds_what_and_ends_a_dead_workers_claim() {
    let sandbox = Sandbox::new();
    let tasks = json!([{"id": "a", "title": "Build it", "attempts": 1}, {"id": "b", "title": "Draw it"}]);
    let mut client = Client::with_plan(&sandbox, json!({ "tasks": tasks }));
    client.call("pde_report_task", json!({"workflowId": "last", "taskId": "b", "status": "started"}));
    let mut terminal = Terminal::run(&sandbox, "exec pde watch", 160, 40);
    terminal.wait_for("Draw it");
    claim(&mut client, "ana", 4);
    drop(client);
    terminal.wait_for("Build it (ana, heard").wait_for("ana silent for").wait_for("the lease ended");
}

#[test]
fn a_cancelled_claim_is_not_made() {
    let sandbox = Sandbox::new();
    let mut client = Client::with_plan(&sandbox, json!({"tasks": [{"id": "a", "attempts": 1}, {"id": "b"}]}));
    client.report("b", "done", "");
    // The claim waits for this lock, so the cancel is sure to come first.
    let database = rusqlite::Connection::open(sandbox.database()).unwrap();
    database.execute_batch("BEGIN IMMEDIATE").unwrap();
    let call = json!({"name": "pde_next_tasks", "arguments": {"workflowId": "last", "claim": true}});
    client.write(json!({"jsonrpc": "2.0", "id": "c", "method": "tools/call", "params": call}).to_string());
    client.request("ping", json!({}));
    client.write(
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": "c"}}).to_string(),
    );
    client.request("ping", json!({}));
    drop(database);
    assert_eq!(client.claim()["tasks"][0]["taskId"], "a");
}

#[test]
fn eight_workers_of_which_some_are_killed_do_every_task_with_one_accepted_result() {
    let sandbox = Sandbox::new();
    let task = |number: usize| {
        let after = Vec::from_iter(number.checked_sub(12).map(|earlier| format!("t{earlier}")));
        json!({"id": format!("t{number}"), "title": "Build it", "after": after, "on_failure": "retry", "attempts": 5})
    };
    Client::with_plan(&sandbox, json!({"tasks": (0..36).map(task).collect::<Value>()}));
    let (accepted, deaths) = (Mutex::new(Vec::new()), Mutex::new(0));
    let work = |worker: u64| {
        let (mut random, mut client, mut orphans) =
            (fastrand::Rng::with_seed(worker), Client::new(&sandbox), Vec::new());
        until(|| {
            let answer = claim(&mut client, &format!("w{worker}"), 2);
            assert_ne!(answer["status"], "failed", "{answer}");
            let mut reports = Vec::from_iter(answer["tasks"].get(0).cloned());
            if reports.first().is_some_and(|task| task["attempt"] == 1 && random.u8(..3) == 0) {
                client = Client::new(&sandbox);
                *deaths.lock().unwrap() += 1;
                orphans.append(&mut reports);
            }
            // A dead worker's report arrives once its task has gone to another.
            let has_moved_on = |task: &mut Value| {
                let holders = answer["inProgress"].as_array().unwrap();
                !holders.iter().any(|line| line["taskId"] == task["taskId"] && line["worker"] == format!("w{worker}"))
            };
            reports.extend(orphans.extract_if(..orphans.len().saturating_sub(1), has_moved_on));
            for task in reports {
                let (id, result) = (text(&task["taskId"]).to_owned(), text(&task["claimId"]).to_owned());
                if client.result("pde_report_task", report(&task, "done", &result))["isError"] == false {
                    accepted.lock().unwrap().push((id, result));
                }
            }
            (answer["status"] == "completed").then_some(())
        });
    };
    std::thread::scope(|scope| (0..8).for_each(|worker| _ = scope.spawn(move || work(worker))));
    let accepted = accepted.into_inner().unwrap();
    assert!(accepted.len() == 36 && *deaths.lock().unwrap() > 0, "{accepted:?}");
    let outputs = &sandbox.json("checkpoint last", 0)["contextSnapshot"]["outputs"];
    assert_eq!(*outputs, json!(HashMap::<String, String>::from_iter(accepted)));
}
