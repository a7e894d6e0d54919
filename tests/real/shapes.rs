//! `for_each`, `poll`, named checkpoints, a failed task's undo, and stopping one task.

use crate::scene::{RUN, Scene, is_alive};

#[test]
fn for_each_runs_as_many_together_as_at_once_says() {
    for jobs in ["", "--jobs 8"] {
        let scene = Scene::new(
            "{ id = 'deploy', for_each = { HOST = ['a', 'b', 'c'] }, at_once = 2, run = 'sh hold $HOST' },
             { id = 'check', after = ['deploy'], run = 'true' }",
        );
        let mut driver = scene.drive(&format!("{RUN} {jobs}"));
        _ = (scene.held("a"), scene.held("b"));
        assert_eq!(scene.standing(), "running: running running pending pending");
        scene.release("b");
        scene.held("c");
        scene.release("c");
        scene.wait_for("running: running completed completed pending");
        scene.release("a");
        assert_eq!((driver.exit(), &scene.status()["tasks"][2]["taskId"]), (Some(0), &"deploy-c".into()));
    }
}

#[test]
fn poll_tries_the_checks_and_not_the_command() {
    let scene = Scene::new(
        "{ id = 'start', run = 'echo once >> starts', poll = '10ms', ensures = [{ state_check = 'echo >> tries; test $(wc -l < tries) = 3' }] },
         { id = 'wait', after = ['start'], poll = '10ms', timeout = '200ms', ensures = [{ file_exists = 'never' }], attempts = 1 }",
    );
    assert_eq!(scene.after(RUN, 1), "failed: completed failed");
    assert_eq!((scene.read("starts"), scene.read("tries").len()), ("once\n".into(), 3));
    let error = scene.status()["tasks"][1]["error"].to_string();
    assert!(error.contains("timed out after 200ms: ") && error.contains("never"), "{error}");
}

#[test]
fn a_named_checkpoint_holds_its_task_and_what_that_waits_for() {
    let task =
        |id: &str, rest: &str| format!("{{ id = '{id}', direction = 'south', undo = 'echo {id} >> undone', {rest} }},");
    let tasks = [
        task("a", "run = 'true'"),
        task("aside", "run = 'true'"),
        task("b", "run = 'true', after = ['a'], checkpoint = 'servers updated'"),
        task("c", "run = 'true', after = ['b']"),
        task("d", "run = 'false', after = ['c']"),
    ];
    let scene = Scene::new(&tasks.concat());
    let failed = scene.pde(RUN).exits(1).stdout;
    assert!(failed.contains("--rollback 'servers updated'") && failed.contains("offers to undo d"), "{failed}");
    assert_eq!(scene.status()["checkpoints"][0]["name"], "servers updated");
    let plain = scene.pde("resume last --rollback 'servers updated' --yes").exits(3).stderr;
    assert_eq!(
        (plain.as_str(), scene.read("undone").as_str()),
        ("d did not finish, so its undo runs only with --undo-failed.\n", "c\naside\n")
    );
    assert_eq!(scene.standing(), "paused: completed pending completed pending pending");

    scene.pde("resume last --yes").exits(1);
    scene.pde("resume last --rollback start --undo-failed --yes").exits(3);
    assert_eq!(scene.read("undone"), "c\naside\nd\nc\naside\nb\na\n");
}

#[test]
fn one_task_is_stopped_or_restarted_while_the_others_go_on() {
    let scene = Scene::new(
        "{ id = 'a', run = 'sh hold a' }, { id = 'b', run = 'sh hold b' }, { id = 'c', after = ['b'], run = 'true' }",
    );
    let mut driver = scene.drive(&format!("{RUN} --jobs 2"));
    let (first, other) = (scene.held("a"), scene.held("b"));
    scene.pde("stop last a --restart").exits(0);
    let second = scene.held("a");
    assert_eq!(scene.after("stop last a", 0), "running: failed running pending");
    assert_eq!([first, second, other].map(is_alive), [false, false, true]);
    assert_eq!(scene.refusal("stop last c"), "INVALID_STATE");
    scene.release("b");
    assert_eq!((driver.exit(), scene.standing().as_str()), (Some(1), "failed: failed completed completed"));
}

#[test]
fn an_id_that_looks_like_something_else_can_be_named() {
    let scene = Scene::new("{ id = 'a:2', run = 'true' }, { id = '--help', approve = true, run = 'true' }");
    assert_eq!(scene.after("run last --fail a:2 --fail --help", 1), "failed: failed failed");
    let next = scene.json(RUN, 3)["nextCommand"].as_str().unwrap().to_owned();
    scene.sh(&next).exits(0);
    assert_eq!(scene.after("resume last --yes", 0), "completed: completed completed");
}

#[test]
fn a_title_gives_no_forecast_and_waiting_counts_as_time() {
    let scene = Scene::new("{ id = 'a', title = 'Build image', run = 'false' }");
    assert!(!scene.pde(RUN).exits(1).stdout.contains("to go"));
    let scene = Scene::new("{ id = 'a', approve = true, run = 'true' }");
    let before = scene.json(RUN, 3)["elapsedSeconds"].as_f64();
    crate::scene::until("a later time", || (scene.status()["elapsedSeconds"].as_f64() > before).then_some(()));
}
