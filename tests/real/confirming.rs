//! What is confirmed is what runs, whatever other terminals do meanwhile.

use nix::sys::signal::Signal;

use crate::scene::{RUN, Scene};
use crate::support::Terminal;

fn terminal(scene: &Scene, script: &str) -> Terminal {
    Terminal::run(scene, script, 110, 32)
}

/// Changes the stored plan as another terminal would.
fn replace(scene: &Scene, old: &str, new: &str) {
    scene.write("edited.toml", scene.pde("export last").stdout.replace(old, new));
    scene.pde("edit last -f edited.toml").exits(0);
}

#[test]
fn a_retry_in_the_interface_is_shown_again_after_an_edit_elsewhere() {
    let scene = Scene::chain(["test -e old"]);
    scene.pde(RUN).exits(1);
    let mut window = terminal(&scene, "exec pde open last");
    window.wait_for("Retry the same way").send("rr").wait_for("for real?");
    replace(&scene, "test -e old", "touch new");
    window.send("y").wait_for("changed meanwhile").wait_for("touch new").wait_for("y go ahead");
    assert_eq!((scene.standing().as_str(), scene.path("new").exists()), ("failed: failed", false));
    window.send("y");
    scene.wait_for("completed: completed");
    assert!(scene.path("new").exists());
}

#[test]
fn a_rerun_in_a_watcher_shows_the_edited_command() {
    let scene = Scene::chain(["touch old"]);
    scene.pde(RUN).exits(0);
    let mut window = terminal(&scene, "exec pde watch last");
    window.wait_for("completed");
    replace(&scene, "touch old", "touch new");
    window.send("mA").wait_for("Rerun task-1").wait_for("$ touch new").send("y");
    crate::scene::until("the rerun", || scene.path("new").exists().then_some(()));
}

#[test]
fn the_command_line_asks_again_after_an_edit_elsewhere() {
    for (is_failed, command) in [(false, "pde run last --real"), (true, "pde resume last --retry")] {
        let scene = Scene::chain(["touch old; false"]);
        if is_failed {
            scene.sh(&format!("pde {RUN}; rm old")).exits(0);
        }
        let mut asking = terminal(&scene, command);
        asking.wait_for("[y/N]");
        replace(&scene, "touch old; false", "touch new");
        asking.send("y\n").wait_for("changed meanwhile").wait_for("$ touch new");
        assert!(!scene.path("new").exists());
        assert_eq!(asking.send("y\n").finish().0, 0);
        assert_eq!(["old", "new"].map(|file| scene.path(file).exists()), [false, true]);
    }
}

#[test]
fn a_rollback_is_shown_again_when_there_is_more_to_undo() {
    let scene = Scene::new(
        "{ id = 'a', run = 'sh hold a', undo = 'touch a.undone' },
         { id = 'b', after = ['a'], run = 'true', undo = 'touch b.undone' },
         { id = 'c', after = ['b'], run = 'sh hold c' }",
    );
    let _driver = scene.drive(RUN);
    scene.held("a");
    let mut asking = terminal(&scene, "pde resume last --rollback start");
    asking.wait_for("only if it finishes before it is stopped").wait_for("[y/N]");
    scene.release("a");
    scene.held("c");
    asking.send("y\n").wait_for("changed meanwhile").wait_for("touch b.undone");
    assert_eq!(asking.send("n\n").finish().0, 1);
    assert_eq!(scene.standing(), "running: completed completed running");
}

#[test]
fn a_confirmation_says_when_a_step_runs_and_hides_no_character() {
    let scene = Scene::new(
        "{ id = 'ship', run = \"true\\r\" }, { id = 'revert', if_failed = ['ship'], run = 'true' },
         { id = 'tell', after = ['revert'], run = 'true' }, { id = 'cheer', if_succeeded = ['ship'], run = 'true' }",
    );
    let mut asking = terminal(&scene, "pde run last --real");
    asking.wait_for("revert · only if ship fails").wait_for("tell · only after a failure");
    asking.wait_for("cheer · only if ship succeeds").wait_for("$ true␍");
}

#[test]
fn keys_work_while_a_suspended_driver_leaves_a_pause_unanswered() {
    let scene = Scene::chain(["sh hold a", "true"]);
    let driver = scene.drive(RUN);
    scene.held("a");
    let mut window = terminal(&scene, "exec pde watch last");
    window.wait_for("space pause");
    driver.signal(Signal::SIGSTOP);
    window.send(" ").wait_for("Waiting for the run's driver").send("?").wait_for("These keys are shortcuts");
    // The request is still open, so those keys were not waiting for it to time out.
    driver.signal(Signal::SIGCONT);
    window.send("q").wait_for("pausing");
}

#[test]
fn of_a_start_and_a_removal_at_once_one_is_refused() {
    for _ in 0..12 {
        let scene = Scene::chain(["sh hold a"]);
        let race = scene
            .sh("pde run last --real --yes --detach > /dev/null & pde rm last > /dev/null; echo $?; wait $!; echo $?");
        assert!(["0\n1\n", "1\n0\n"].contains(&race.stdout.as_str()), "{race:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_status_of_a_run_whose_driver_died_points_to_what_it_said() {
    let scene = Scene::chain(["echo its last words > /proc/$PPID/fd/2; kill -KILL $PPID"]);
    scene.pde("run last --real --yes --detach").exits(0);
    scene.wait_for("interrupted: interrupted");
    let log = scene.status()["driverLog"].as_str().unwrap().to_owned();
    assert_eq!(std::fs::read_to_string(&log).unwrap(), "its last words\n");
    assert!(scene.pde("status last").stdout.contains(&log));
}
