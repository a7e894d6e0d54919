//! Runs on a real Temporal server.

mod cluster;
#[path = "../support/mod.rs"]
pub mod support;

use cluster::{Cluster, until};
use serde_json::json;
use support::{Terminal, column};

const RUN: &str = "run -f plan.toml --real --on temporal --yes";

/// Its command adds its id to the file `done`, and then goes on with `then`.
fn task(id: &str, keys: &str, then: &str) -> String {
    format!("[[task]]\nid = '{id}'\nrun = '''echo {id} >> ~/done; {then}'''\n{keys}\n")
}

/// Says where it runs, and waits for the file `go`, or for the end of the test.
const WAIT: &str = "echo $WORKER > ~/holder; until [ -e ~/go ] || [ ! -d ~ ]; do sleep 0.05; done";

fn holder(cluster: &Cluster) -> String {
    until(|| cluster.read("holder").ends_with('\n'));
    cluster.read("holder").trim().into()
}

#[test]
fn results_cross_queues_and_a_secret_stays_with_its_worker() {
    let plan = [
        "[params]\nTOKEN = { secret = true }\nTAG = {}\n".into(),
        task("dump", "queue = 'db'", "echo \"$WORKER $TAG $TOKEN\"; echo $TOKEN > token"),
        task("load", "after = ['dump']", "echo \"$PDE_OUTPUT_DUMP\" > ~/result; head -c 3000000 /dev/zero"),
        task("check", "after = ['load']", "cat \"$PDE_OUTPUTS/dump\" >> ~/result; wc -c < \"$PDE_OUTPUTS/load\""),
    ];
    let mut cluster = Cluster::new(&plan.concat());
    let refusal = cluster.json(&format!("{RUN} --set TAG=v2"), 1);
    assert_eq!(refusal["error"]["message"], "no worker takes tasks from the queue \"db\"");
    cluster.add_worker("db", "TOKEN=hunter22", "--queue db");
    assert_eq!(cluster.json(&format!("{RUN} --set TAG=v2 --set TOKEN=x"), 1)["error"]["code"], "INVALID_INPUT");
    assert_eq!(
        cluster.sh("pde run -f plan.toml --real --on temporal --set TAG=v2 --json").error_code(),
        "NOT_CONFIRMED"
    );
    assert_eq!(cluster.json(&format!("{RUN} --set TAG=v2"), 0)["status"], "completed");
    assert_eq!([cluster.read("result"), cluster.read("db/token")], ["db v2 ***\ndb v2 ***\n", "hunter22\n"]);
    assert!(cluster.sh("pde log last load").stdout.contains("bytes cut here, to fit on Temporal"));
    cluster.sandbox.write("history.json", cluster.history());
    let payloads = cluster.sh("sed -n 's/.*\"data\": *\"\\([^\"]*\\)\".*/\\1/p' history.json | while read -r data; do echo \"$data\" | base64 -d; done").stdout;
    assert!(payloads.contains("db v2 ***") && !payloads.contains("hunter22"));
}

#[test]
fn a_run_is_watched_approved_and_recovered_from_a_machine_that_never_saw_it() {
    let plan = [
        task("build", "direction = 'south'\nundo = 'echo unbuild >> ~/done'", "true"),
        task("test", "direction = 'west'\nafter = ['build']\nattempts = 2\nbackoff = '50ms'", "echo broken >&2; false"),
        task("ship", "direction = 'north'\nafter = ['test']\napprove = true", "false"),
        task("tell", "direction = 'north'\nafter = ['ship']", "false"),
    ];
    let cluster = Cluster::new(&plan.concat());
    let id = cluster.json(&format!("{RUN} --detach"), 0)["workflowId"].as_str().unwrap()[..8].to_owned();
    let elsewhere = |arguments: &str| cluster.sh(&format!("pde --db other.db {}", arguments.replace("ID", &id)));
    until(|| elsewhere("status ID --json").json()["status"] == "failed");
    assert!(elsewhere("log ID test").stdout.contains("broken"));
    let mut watch =
        Terminal::run(&cluster.sandbox, &cluster.script(&format!("exec pde --db third.db watch {id}")), 120, 36);
    watch.wait_for("Retry the same way");
    elsewhere("resume ID --rollback start --yes").exits(3);
    elsewhere("resume ID --yes").exits(1);
    elsewhere("resume ID --retry --command true --yes").exits(3);
    watch.wait_for("It waits for your approval");
    elsewhere("approve ID ship");
    cluster.reaches("failed");
    cluster.sh("pde resume last --alternative=other --command 'echo other >> ~/done' --yes").exits(1);
    assert_eq!(elsewhere("resume ID --skip --yes --json").exits(0).json()["status"], "completed");
    assert_eq!(cluster.read("done").replace('\n', " "), "build test test unbuild build test test ship other tell ");
    let messages = |log: support::Ran| column(&log.json(), "message");
    assert_eq!(messages(cluster.sh("pde log last --json")), messages(elsewhere("log ID --json")));
    if let Some(path) = std::env::var_os("PDE_RECORD_HISTORY") {
        std::fs::write(path, cluster.replayable_history()).unwrap();
    }
}

#[test]
fn a_killed_workers_task_is_interrupted_and_runs_again_only_if_repeatable() {
    for repeatable in [false, true] {
        let plan =
            task("first", "", "true") + &task("slow", &format!("after = ['first']\nrepeatable = {repeatable}"), WAIT);
        let mut cluster = Cluster::new(&plan);
        cluster.sh(&format!("PDE_HEARTBEAT_TIMEOUT=3s pde {RUN} --detach")).exits(0);
        cluster.kill_worker(&holder(&cluster));
        cluster.sandbox.write("go", "");
        if !repeatable {
            assert_eq!(column(&cluster.reaches("waiting")["tasks"], "status"), json!(["completed", "interrupted"]));
            assert_eq!(cluster.read("done"), "first\nslow\n");
            cluster.json("resume last --retry --yes", 0);
        }
        cluster.reaches("completed");
        assert_eq!(cluster.read("done"), "first\nslow\nslow\n");
    }
}

#[test]
fn a_restart_of_the_server_loses_nothing_and_fails_no_task() {
    let plan = task("first", "", "true")
        + &task("slow", "after = ['first']", WAIT)
        + &task("last", "after = ['slow']", "true");
    let mut cluster = Cluster::new(&plan);
    cluster.json(&format!("{RUN} --detach"), 0);
    holder(&cluster);
    cluster.kill_server();
    assert_eq!(cluster.json("status last", 1)["error"]["code"], "TEMPORAL_UNAVAILABLE");
    cluster.sandbox.write("go", "");
    cluster.start_server();
    assert_eq!(column(&cluster.reaches("completed")["tasks"], "attempts"), json!([1, 1, 1]));
    assert_eq!(cluster.read("done"), "first\nslow\nlast\n");
}

#[test]
fn a_pause_holds_and_a_cancel_stops_the_command_before_its_clean_up() {
    let slow = "trap 'sleep 0.3; echo stopped >> ~/done; exit 1' TERM; echo $WORKER > ~/holder; sleep 60 & wait";
    let plan =
        task("first", "", WAIT) + &task("slow", "after = ['first']", slow) + &task("tidy", "always = ['slow']", "true");
    let cluster = Cluster::new(&plan);
    cluster.json(&format!("{RUN} --detach"), 0);
    holder(&cluster);
    cluster.sh("pde pause last; rm holder; touch go");
    until(|| cluster.sh("pde status last --json").json()["tasks"][0]["status"] == "completed");
    assert_eq!(
        (cluster.reaches("paused")["tasks"][1]["attempts"].clone(), cluster.read("done")),
        (json!(0), "first\n".into())
    );
    cluster.json("resume last --yes --detach", 0);
    holder(&cluster);
    assert_eq!(cluster.json("rm last", 1)["error"]["code"], "RUN_IN_PROGRESS");
    cluster.sh("pde cancel last");
    cluster.reaches("cancelled");
    assert_eq!(cluster.read("done"), "first\nslow\nstopped\ntidy\n");
}

#[test]
fn a_plan_past_the_limits_and_a_missing_server_are_refused_with_nothing_stored() {
    let cluster = Cluster::without_server(&task("only", "", "true"));
    assert!(
        cluster.json(RUN, 1)["error"]["message"]
            .as_str()
            .unwrap()
            .starts_with("no Temporal server answers at 127.0.0.1")
    );
    assert_eq!(cluster.json("worker", 1)["error"]["code"], "TEMPORAL_UNAVAILABLE");
    for plan in
        [(0..2001).map(|id| task(&format!("t{id}"), "", "true")).collect(), task("long", "", &"x".repeat(1 << 20))]
    {
        cluster.sandbox.write("plan.toml", plan);
        assert_eq!(cluster.json(RUN, 1)["error"]["code"], "INPUT_TOO_LARGE");
    }
    assert_eq!(cluster.json("list", 0), json!([]));
}
