//! Several processes on one run, or on one database.

use crate::scene::{RUN, Scene};
use crate::support::{Sandbox, Terminal, column};

#[test]
fn a_second_driver_is_refused_and_told_of_watch() {
    let scene = Scene::chain(["echo once >> ran; sh hold a"]);
    let mut driver = scene.drive(RUN);
    scene.held("a");
    for second in [RUN, "resume last --yes", "resume last", "resume last --yes --detach"] {
        let error = &scene.json(second, 1)["error"];
        assert_eq!(error["code"], "RUN_IN_PROGRESS");
        assert!(error["suggestion"].as_str().unwrap().contains("`pde watch "), "{error}");
    }
    assert_eq!(scene.refusal("rm last"), "RUN_IN_PROGRESS");
    scene.release("a");
    assert_eq!((driver.exit(), scene.read("ran").as_str()), (Some(0), "once\n"));
}

#[test]
fn approvals_reports_and_choices_reach_the_live_driver_and_harm_no_task() {
    let scene = Scene::new(
        "{ id = 'long', run = 'sh hold long' }, { id = 'gate', approve = true, run = 'true' }, { id = 'step' },
         { id = 'typo', run = 'ehco', on_failure = 'retry', attempts = 1 }",
    );
    let mut driver = scene.drive(&format!("{RUN} --jobs 4"));
    scene.wait_for("running: running waiting waiting failed");
    assert_eq!(scene.refusal("approve last long"), "INVALID_STATE");
    for request in ["approve last gate", "report last step done", "resume last --retry --command true --yes"] {
        assert!(scene.after(request, 0).starts_with("running: running "), "{request}");
    }
    scene.wait_for("running: running completed completed completed");
    scene.release("long");
    assert_eq!(driver.exit(), Some(0));
    assert_eq!(column(&scene.status()["tasks"], "attempts"), serde_json::json!([1, 1, 1, 2]));
}

#[test]
fn a_detached_driver_goes_on_alone_and_keeps_its_lock_from_its_commands() {
    let scene = Scene::chain(["echo $PPID > driver.pid; sh hold a", "true"]);
    assert!(scene.after(&format!("{RUN} --detach"), 0).starts_with("running"));
    scene.held("a");
    assert_eq!(scene.standing(), "running: running pending");
    nix::sys::signal::kill(scene.held("driver"), nix::sys::signal::SIGKILL).unwrap();
    scene.wait_for("interrupted: interrupted pending");
    scene.release("a");
    scene.pde("resume last --retry --yes --detach").exits(0);
    scene.wait_for("completed: completed completed");
}

#[test]
fn eight_processes_write_to_one_new_database_while_another_watches() {
    const TASKS: usize = 25;
    let sandbox = Sandbox::new();
    sandbox.write(
        "plan.toml",
        (0..TASKS).map(|n| format!("[[task]]\nid = 't{n}'\nrun = 'echo {n}'\n")).collect::<String>(),
    );
    let mut watcher = Terminal::run(&sandbox, "pde watch", 100, 30);
    let run = "pde run -f plan.toml --real --yes --jobs 2 > /dev/null || echo failed >&2";
    assert_eq!(sandbox.sh(&format!("for n in 1 2 3 4 5 6 7 8; do ({run}) & done; wait")).stderr, "");
    let workflows = column(&sandbox.json("list", 0), "workflowId");
    assert_eq!(workflows.as_array().unwrap().len(), 8);
    for id in workflows.as_array().unwrap() {
        let outputs = &sandbox.json(&format!("checkpoint {id}"), 0)["contextSnapshot"]["outputs"];
        assert!((0..TASKS).all(|n| outputs[format!("t{n}")] == format!("{n}\n")), "{outputs}");
    }
    let (exit, shown) = watcher.wait_for("Library").send("q").finish();
    assert!(exit == 0 && !shown.contains("locked"), "{shown}");
}

#[test]
fn of_several_resumes_at_once_one_runs_the_command() {
    let scene = Scene::chain(["test -e fixed && echo once >> ran"]);
    scene.pde(RUN).exits(1);
    scene.sh("touch fixed; for n in 1 2 3 4; do pde resume last --retry --yes & done; wait");
    assert_eq!(scene.standing(), "completed: completed");
    assert_eq!(scene.read("ran"), "once\n");
}
