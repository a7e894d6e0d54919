//! How commands start, and what decides whether they worked.

use serde_json::json;

use crate::scene::{RUN, Scene};
use crate::support::{Sandbox, column};

#[test]
fn nothing_starts_and_nothing_is_stored_without_a_yes() {
    let sandbox = Sandbox::new();
    sandbox.write("plan.toml", "task = [{ id = 'a', run = 'touch ran; false' }]");
    assert_eq!(sandbox.refusal("run -f plan.toml --real"), "NOT_CONFIRMED");
    sandbox.feed("pde run -f plan.toml --real", "y\n").exits(1);
    assert_eq!(sandbox.json("list", 0), json!([]));
    assert_eq!(sandbox.json("run -f plan.toml --yes", 0)["mode"], "simulated");
    assert!(!sandbox.path("ran").exists());

    let failed = sandbox.json(RUN, 1);
    std::fs::remove_file(sandbox.path("ran")).unwrap();
    assert_eq!(sandbox.refusal("resume last --retry --command 'touch ran'"), "NOT_CONFIRMED");
    assert_eq!(sandbox.refusal(&format!("drive {}", failed["runId"])), "WRONG_USAGE");
    assert_eq!(sandbox.json("status last", 1), failed);
    assert_eq!(sandbox.json("show last", 0)["tasks"][0]["command"], "touch ran; false");
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn options_that_do_not_fit_are_wrong_usage() {
    let scene = Scene::chain(["true"]);
    let runs =
        ["--real --fail 1", "--real --fail-rate 5", "--set A=1", "--detach", "--real --set A", "--real --set 1A=b"];
    for options in runs.into_iter().chain(["--real --set =b", "--real --set 'A B=c'", "--real --set PDE_RUN_ID=x"]) {
        scene.pde(&format!("run last --yes {options}")).exits(2);
    }
    for options in ["--command x", "--skip --command x", "--retry --command ' '", "--retry --command x -f plan.toml"] {
        scene.pde(&format!("resume last {options}")).exits(2);
    }
    assert_eq!(scene.status()["status"], "planned");
}

#[test]
fn a_named_shell_runs_the_script_and_stops_at_its_first_failure() {
    let scene = Scene::new(
        r#"{ id = 'plain', run = "false\necho on > plain" },
           { id = 'named', after = ['plain'], shell = 'bash', run = "a=(x y); echo ${a[1]} > named\nfalse\necho on >> named" }"#,
    );
    scene.json(RUN, 1);
    assert_eq!([scene.read("plain"), scene.read("named")], ["on\n", "y\n"]);
    assert_eq!(scene.json("show last", 0)["tasks"][1]["shell"], "bash");

    let scene = Scene::new("{ id = 'a', shell = 'no-such-shell', run = 'touch ran' }");
    scene.json(RUN, 1);
    assert!(scene.output("a").contains("no-such-shell") && !scene.path("ran").exists());
}

#[test]
fn one_job_follows_the_text_and_more_jobs_overlap() {
    let scene = Scene::new(
        "{ id = 'a', estimate = '1s', run = 'echo a >> order; sh hold a' },
         { id = 'b', estimate = '1h', run = 'echo b >> order; sh hold b' },
         { id = 'c', estimate = '1m', run = 'echo c >> order; sh hold c' }",
    );
    let mut driver = scene.drive(RUN);
    scene.held("a");
    assert_eq!(scene.standing(), "running: running pending pending");
    scene.pde("resume last --jobs 2 --yes").exits(0);
    scene.held("b");
    assert_eq!(scene.standing(), "running: running running pending");
    ["a", "b", "c"].into_iter().for_each(|task| scene.release(task));
    assert_eq!((driver.exit(), scene.read("order").as_str()), (Some(0), "a\nb\nc\n"));
}

#[test]
fn the_folder_and_the_variables_stay_with_the_run() {
    let scene = Scene::chain(["test -e ready", r#"echo "$TAG $PDE_TASK_ID $PDE_ATTEMPT $PDE_RUN_ID" > told"#]);
    scene.sh("SECRET=hunter2 pde run last --real --yes --set 'TAG=v2 $(x)=*'").exits(1);
    scene.write("ready", "");
    scene.sh("mkdir elsewhere; cd elsewhere; SECRET=hunter2 pde resume last --retry --yes").exits(0);
    assert_eq!(scene.read("told"), format!("v2 $(x)=* task-2 1 {}\n", scene.status()["runId"].as_str().unwrap()));
    let environment = &scene.json("checkpoint last", 0)["contextSnapshot"]["environment"];
    assert_eq!(Vec::from_iter(environment.as_object().unwrap().keys()), ["folder", "platform", "version"]);
    scene.sh("cat pde.db* 2>/dev/null | grep -c hunter2").exits(1);
}

#[test]
fn a_folder_that_is_gone_is_named() {
    let scene = Scene::chain(["rmdir ../work", "true"]);
    let status = scene.sh("mkdir work; cd work; pde run last --real --yes --json").exits(1).json();
    assert!(status["tasks"][1]["error"].as_str().unwrap().ends_with("/work is gone"), "{status}");
}

#[test]
fn a_command_means_the_same_with_or_without_a_shell() {
    let scene = Scene::chain(["./bare one", "tool", "ehco hi"]);
    scene.sh("mkdir bin; echo 'echo bare $1' > bare; printf '#!/bin/sh\necho tool' > bin/tool; chmod +x bare bin/tool");
    let status = scene.json(&format!("{RUN} --set PATH=bin:$PATH"), 1);
    assert_eq!((scene.output("1"), scene.output("2")), ("bare one\n".into(), "tool\n".into()));
    assert_eq!(status["tasks"][2]["error"], "the command exited with 127: command not found");
    scene.pde("cancel last").exits(0);
    assert_eq!(scene.after(RUN, 1), "failed: completed failed pending");
    assert!(scene.output("2").contains("tool: not found") || scene.output("2").contains("tool: command not found"));
}

#[test]
fn commands_start_with_no_signal_ignored() {
    let scene = Scene::new(
        "{ id = 'pipe', run = 'kill -PIPE $$', on_failure = 'skip' }, { id = 'hup', run = 'kill -HUP $$', on_failure = 'skip' },
         { id = 'quit', run = 'ulimit -c 0; kill -QUIT $$', on_failure = 'skip' }",
    );
    let status = scene.sh("trap '' HUP QUIT; pde run last --real --yes --json").exits(0).json();
    let killed = ["PIPE", "HUP", "QUIT"].map(|signal| format!("the command was killed by SIG{signal}"));
    assert_eq!(column(&status["tasks"], "error"), json!(killed));
}

#[test]
fn a_failed_requirement_blocks_the_task_and_is_not_retried() {
    let scene = Scene::new(
        "{ id = 'a', run = 'touch ran', attempts = 3, requires = [{ file_exists = 'key' }, { state_check = 'grep open key' }] }",
    );
    let task = &scene.json(RUN, 1)["tasks"][0];
    assert_eq!(
        (&task["attempts"], &task["error"]),
        (&json!(1), &json!("a requirement is not met: key does not exist"))
    );
    scene.write("key", "shut");
    assert_eq!(scene.after("resume last --retry --yes", 1), "failed: failed");
    assert!(!scene.path("ran").exists());
    scene.write("key", "open");
    assert_eq!(scene.after("resume last --retry --yes", 0), "completed: completed");
    assert_eq!(
        scene.json("checkpoint last", 0)["contextSnapshot"]["outputs"]["a"],
        "",
        "a check's output is no result"
    );
}

#[test]
fn each_kind_of_check_can_hold_and_can_fail() {
    let cases = [
        ("touch made", "file_exists = 'made'", None),
        ("true", "file_exists = 'other'", Some("other does not exist")),
        ("echo all ok >&2", "output_contains = 'all ok'", None),
        ("echo ok", "output_contains = 'all ok'", Some("the output does not contain \"all ok\"")),
        ("echo ok; exit 1", "output_contains = 'ok'", Some("the command exited with 1")),
        ("exit 3", "exit_code = 3", None),
        ("true", "exit_code = 3", Some("the command exited with 0, and should exit with 3")),
        ("true", "state_check = 'test -e made'", None),
        ("true", "state_check = 'exit 4'", Some("`exit 4` exited with 4")),
        (r#"echo {\"a\":1}; echo noise >&2"#, "json_fields = ['a']", None),
        (r#"echo {\"a\":1}"#, "json_fields = ['a', 'b']", Some("the output's JSON lacks b")),
        ("echo [1]", "json_fields = ['a']", Some("the output is not a JSON object")),
    ];
    let task = |(number, (run, check, _)): (usize, &(&str, &str, Option<&str>))| {
        format!("{{ id = 't{number}', run = '{run}', ensures = [{{ {check} }}], on_failure = 'skip' }},\n")
    };
    let scene = Scene::new(&cases.iter().enumerate().map(task).collect::<String>());
    assert_eq!(column(&scene.json(RUN, 0)["tasks"], "error"), json!(cases.map(|(.., error)| error)));
}

#[test]
fn attempts_back_off_and_then_the_alternative_runs() {
    let scene = Scene::new(
        "{ id = 'a', run = 'echo $PDE_ATTEMPT >> tried; false', attempts = 2, backoff = '150ms', on_failure = 'alternative', \
           alternative = { title = 'touch words', run = 'echo other >> tried' } }",
    );
    assert_eq!(scene.after(RUN, 0), "completed: completed");
    assert_eq!(scene.read("tried"), "1\n2\nother\n");
    let log = scene.json("log last", 0);
    let at = |event: usize| log[event]["atSeconds"].as_f64().unwrap();
    assert_eq!((&log[1]["event"], &log[2]["event"]), (&json!("failed"), &json!("started")));
    assert!(at(2) - at(1) > 0.149, "{log:#}");
    assert!(!scene.path("words").exists());
}

#[test]
fn steps_and_approvals_wait_and_the_printed_commands_continue_them() {
    let scene = Scene::new(
        "{ id = 'sign', requires = [{ state_check = 'echo checked' }], ensures = [{ output_contains = 'Sam' }], attempts = 1 },
         { id = 'send', after = ['sign'], approve = true, run = 'echo signed by $PDE_OUTPUT_SIGN' }",
    );
    assert_eq!(scene.after(RUN, 3), "waiting: waiting pending");
    scene.pde("report last sign done --output nobody").exits(0);
    assert_eq!(scene.after("resume last --yes", 1), "failed: failed pending");
    let report = scene.json("resume last --retry --yes", 3)["nextCommand"].as_str().unwrap().to_owned();
    let resume = scene.sh(&format!("{report} --output Sam --json")).exits(0).json()["nextCommand"].clone();
    let resume = format!("{} --yes --json", resume.as_str().unwrap());
    let approve = scene.sh(&resume).exits(3).json()["nextCommand"].clone();
    assert_eq!(scene.standing(), "waiting: completed waiting");
    scene.sh(approve.as_str().unwrap()).exits(0);
    scene.sh(&resume).exits(0);
    assert_eq!((scene.output("sign"), scene.output("send")), ("checked\nSam".into(), "signed by Sam\n".into()));
}

#[test]
fn measured_durations_become_the_next_runs_estimates() {
    let scene = Scene::chain(["sleep 0.2"]);
    assert!(scene.json("run last", 0)["elapsedSeconds"].as_f64().unwrap() > 60.0);
    let measured = scene.json(RUN, 0)["elapsedSeconds"].as_f64().unwrap();
    let rehearsed = scene.json("run last", 0)["elapsedSeconds"].as_f64().unwrap();
    assert!((0.2..=measured).contains(&rehearsed), "{rehearsed} against {measured}");
    assert_eq!(scene.json("show last", 0)["stages"][0]["tasks"][0]["estimateIsGuess"], false);
}

#[test]
fn a_reported_run_keeps_the_order_and_runs_no_command() {
    let scene = Scene::chain(["touch ran", "touch ran"]);
    assert_eq!(scene.after("report last 1 started", 0), "running: running pending");
    assert_eq!(scene.refusal("report last 2 done"), "INVALID_STATE");
    assert_eq!(scene.refusal(RUN), "RUN_IN_PROGRESS");
    assert_eq!(scene.after("report last 1 failed", 0), "failed: failed pending");
    assert_eq!(scene.after("resume last --retry", 0), "running: pending pending");
    scene.sh("pde report last 1 done && pde report last 2 done").exits(0);
    assert_eq!((scene.standing().as_str(), scene.path("ran").exists()), ("completed: completed completed", false));
}

#[test]
fn the_projects_own_checks_are_a_valid_plan() {
    let sandbox = Sandbox::with_plan(include_str!("../../scenarios/plans/checks.toml"));
    assert_eq!(sandbox.json("run last", 0)["status"], "completed");
    let commands = column(&sandbox.json("show last", 0)["tasks"], "command");
    // The checks that follow need tools that `.ci/run` installs.
    let usual = include_str!("../../.ci/run").lines().take_while(|line| !line.contains("--test actions"));
    for check in usual.filter(|line| line.starts_with("cargo ") && !line.contains("||")) {
        assert!(commands.as_array().unwrap().iter().any(|command| command == check), "the plan lacks `{check}`");
    }
}

#[test]
fn a_milestone_waits_for_nobody() {
    let scene = Scene::new("{ id = 'ready', estimate = '0s' }, { id = 'go', run = 'true', after = ['ready'] }");
    assert_eq!(scene.after(RUN, 0), "completed: completed completed");
}
