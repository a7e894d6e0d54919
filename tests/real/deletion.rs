//! The database, or the folder beside it, is deleted under a live driver.

use nix::sys::signal::Signal;

use crate::scene::{RUN, Scene, is_alive};

#[test]
#[cfg(target_os = "linux")]
fn a_run_keeps_its_one_driver_when_its_lock_file_is_deleted() {
    let scene = Scene::chain(["echo once >> ran; sh hold a"]);
    let driver = scene.drive(RUN);
    scene.held("a");
    // Suspended, so that it cannot notice and stop.
    driver.signal(Signal::SIGSTOP);
    scene.sh("rm -r pde.db-runs").exits(0);
    assert_eq!(scene.standing(), "running: running");
    for second in [RUN, "resume last --yes", "rm last"] {
        assert_eq!(scene.refusal(second), "RUN_IN_PROGRESS", "{second}");
    }
    driver.crash();
    scene.wait_for("interrupted: interrupted");
    assert_eq!(scene.read("ran"), "once\n");
}

#[test]
fn a_driver_whose_folder_is_deleted_stops_and_says_so_and_the_run_can_be_resumed() {
    let scene = Scene::chain(["echo result", "sh hold a", "cat $PDE_OUTPUTS/task-1"]);
    let mut driver = scene.drive(&format!("{RUN} 2> error"));
    let command = scene.held("a");
    scene.sh("mv pde.db-runs gone").exits(0);
    assert_eq!((driver.exit(), is_alive(command)), (Some(1), false));
    assert!(scene.read("error").contains("deleted"), "{}", scene.read("error"));
    assert_eq!(scene.standing(), "paused: completed interrupted pending");
    scene.release("a");
    scene.pde("resume last --retry --yes").exits(0);
    assert_eq!(scene.output("task-3"), "result\n");
}

#[test]
fn a_driver_whose_database_is_deleted_starts_nothing_more_and_says_so() {
    for deletion in [
        "rm pde.db",
        "rm pde.db-wal",
        "rm -r pde.db*",
        "mv pde.db other.db",
        "rm pde.db; sh hold a",
        "cp pde.db-wal new; mv new pde.db-wal; sh hold a",
    ] {
        let scene = Scene::chain([deletion, "touch ran"]);
        let error = &scene.json(RUN, 1)["error"];
        assert!(error["message"].as_str().unwrap().contains("deleted or moved"), "{deletion}: {error}");
        assert!(!scene.path("ran").exists(), "{deletion}");
    }
}
