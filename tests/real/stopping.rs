//! Cancel, timeouts, signals, and commands that would hang a run.

use nix::sys::signal::Signal;
use nix::unistd::Pid;

use crate::scene::{RUN, Scene, is_alive, until};

/// A command that cleans up when asked to, with children that hide from it or will not listen.
const FAMILY: &str = r#"trap 'echo cleaned up; exit 0' TERM
sh hold child &
(setsid sh hold daemon &)
(env -i sh hold bare &)
env -i setsid sh hold hidden &
(trap '' TERM; exec sh hold deaf) &
wait"#;

fn family(timeout: &str) -> Scene {
    let scene = Scene::new(&format!(
        "{{ id = 'a', run = 'sh family', timeout = '{timeout}' }}, {{ id = 'b', after = ['a'], run = 'touch later' }}"
    ));
    scene.write("family", FAMILY);
    scene
}

fn members(scene: &Scene) -> [Pid; 5] {
    ["child", "daemon", "bare", "hidden", "deaf"].map(|name| scene.held(name))
}

#[track_caller]
fn nothing_is_left(scene: &Scene, members: [Pid; 5]) {
    assert_eq!(members.map(is_alive), [false; 5]);
    assert!(scene.output("a").contains("cleaned up\n"));
    assert!(!scene.path("later").exists());
}

#[test]
fn ctrl_c_and_sigterm_leave_no_descendant_and_pause_the_run() {
    for signal in [Signal::SIGINT, Signal::SIGTERM] {
        let scene = family("1h");
        let mut driver = scene.spawn(&format!("PDE_GRACE=1s exec pde {RUN}"));
        let members = members(&scene);
        driver.signal(signal);
        assert_eq!((driver.exit(), scene.standing().as_str()), (Some(3), "paused: interrupted pending"));
        nothing_is_left(&scene, members);
        assert!(scene.status()["nextCommand"].as_str().unwrap().ends_with("--retry"));
    }
}

#[test]
fn a_second_ctrl_c_ends_the_grace_period() {
    let scene = family("1h");
    let mut driver = scene.spawn(&format!("PDE_GRACE=1h exec pde {RUN}"));
    let members = members(&scene);
    driver.signal(Signal::SIGINT);
    until("the clean-up", || scene.output("a").contains("cleaned up").then_some(()));
    assert!(is_alive(members[4]) && !driver.has_exited());
    driver.signal(Signal::SIGINT);
    assert_eq!(driver.exit(), Some(3));
    nothing_is_left(&scene, members);
}

#[test]
fn a_cancel_leaves_no_descendant_by_the_time_it_returns() {
    let scene = family("1h");
    let mut driver = scene.spawn(&format!("PDE_GRACE=1s exec pde {RUN}"));
    let members = members(&scene);
    assert_eq!(scene.after("cancel last", 0), "cancelled: cancelled cancelled");
    nothing_is_left(&scene, members);
    assert_eq!(driver.exit(), Some(1));
}

#[test]
fn a_timeout_leaves_no_descendant_and_fails_the_task() {
    let scene = family("2s");
    let status = scene.sh(&format!("PDE_GRACE=1s pde {RUN} --json")).exits(1).json();
    assert_eq!(status["tasks"][0]["error"], "timed out after 2s");
    nothing_is_left(&scene, members(&scene));
}

#[test]
fn the_timeout_covers_the_checks_too() {
    let scene = Scene::new(
        "{ id = 'a', run = 'touch ran', timeout = '100ms', requires = [{ state_check = 'sh hold check' }] }",
    );
    assert_eq!(scene.json(RUN, 1)["tasks"][0]["error"], "timed out after 100ms");
    assert!(!scene.path("ran").exists());
}

#[test]
fn a_pause_lets_the_running_task_finish() {
    let scene = Scene::chain(["sh hold a", "sh hold b", "true"]);
    let mut driver = scene.drive(RUN);
    scene.held("a");
    scene.sh("pde pause last && pde resume last --yes").exits(0);
    scene.release("a");
    scene.held("b");
    scene.pde("pause last").exits(0);
    scene.release("b");
    assert_eq!((driver.exit(), scene.standing().as_str()), (Some(3), "paused: completed completed pending"));
}

#[test]
fn a_command_that_reads_stdin_gets_its_end() {
    let scene = Scene::chain(["cat"]);
    scene.feed(&format!("pde {RUN}"), "not for the task").exits(0);
    assert_eq!(scene.output("1"), "");
}

#[test]
fn a_background_child_holds_nothing_up_and_lives_until_a_cancel() {
    let server = "(sh hold quiet; echo still here && echo and here >&2 && exec sh hold spoke) & echo started";
    let scene = Scene::chain([server, "env -i sh hold bare &", "false"]);
    assert_eq!(scene.after(RUN, 1), "failed: completed completed failed");
    assert_eq!(scene.output("1"), "started\n");
    scene.release("quiet");
    let children = [scene.held("spoke"), scene.held("bare")];
    assert_eq!(children.map(is_alive), [true; 2]);
    scene.pde("cancel last").exits(0);
    assert_eq!(children.map(is_alive), [false; 2]);
}

#[test]
fn a_background_child_that_never_stops_writing_holds_nothing_up() {
    let scene = Scene::chain(["yes & echo $! > yes.pid", "kill $(cat yes.pid)"]);
    assert_eq!(scene.after(RUN, 0), "completed: completed completed");
}

#[test]
fn a_retry_never_runs_beside_what_the_failed_attempt_left() {
    let scene = Scene::new(
        "{ id = 'a', attempts = 2, backoff = '0s', run = 'sh hold left$PDE_ATTEMPT & sh hold try$PDE_ATTEMPT; test $PDE_ATTEMPT = 2' }",
    );
    let _driver = scene.drive(RUN);
    let left = scene.held("left1");
    scene.release("try1");
    scene.held("try2");
    assert!(!is_alive(left));
}

#[test]
fn a_hang_up_and_a_reader_that_leaves_or_stalls_do_not_stop_the_run() {
    let scene = Scene::chain(["sh hold a", "true"]);
    let mut driver = scene.drive(RUN);
    scene.held("a");
    driver.signal(Signal::SIGHUP);
    scene.release("a");
    assert_eq!(driver.exit(), Some(0));
    assert_eq!(scene.sh(&format!("(pde {RUN}; echo $? >&2) | true")).stderr, "0\n");

    let task = |n| format!("{{ id = 't{n}', title = '{}', run = 'sleep 0.01' }},", "long ".repeat(1000));
    let scene = Scene::new(&(0..30).map(task).collect::<String>());
    let _stalled = scene.spawn(&format!("pde {RUN} | sh hold reader"));
    until("the run's end", || (scene.status()["status"] == "completed").then_some(()));
}
