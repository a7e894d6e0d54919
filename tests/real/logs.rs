//! The trace that `PDE_LOG` asks for, and a detached driver's own log.

use std::collections::HashSet;
use std::os::unix::fs::PermissionsExt;

use crate::scene::{RUN, Scene, until};

fn mode(scene: &Scene, name: &str) -> u32 {
    scene.path(name).metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn every_process_appends_to_a_private_trace_that_holds_no_values() {
    let scene = Scene::chain(["echo $TOKEN $KEY plaintext"]);
    let start = format!("KEY=opensesame PDE_LOG=trace pde {RUN} --detach --set TOKEN=swordfish");
    scene.sh(&format!("umask 022; {start}")).exits(0);
    let trace = until("the driver's end", || Some(scene.read("trace")).filter(|text| text.contains("driver finished")));
    let pid = |line: &str| {
        let mut words = line.split(' ');
        words.next().unwrap().parse::<jiff::Timestamp>().unwrap();
        words.next().unwrap().strip_prefix("pid=").unwrap().parse::<u32>().unwrap()
    };
    assert_eq!(trace.lines().map(pid).collect::<HashSet<_>>().len(), 2, "{trace}");
    assert!(trace.contains(r#"event="Completed" task="task-1""#) && trace.contains("command ended"), "{trace}");
    assert_eq!(["swordfish", "opensesame", "plaintext"].into_iter().find(|value| trace.contains(value)), None);
    assert_eq!(mode(&scene, "trace"), 0o600);
}

#[test]
fn a_trace_that_cannot_be_written_stops_nothing() {
    let scene = Scene::chain(["true"]);
    assert!(scene.sh("PDE_LOG=missing/trace pde list").exits(0).stderr.contains("PDE_LOG"));
    assert_eq!(scene.sh("PDE_LOG= pde list").exits(0).stderr, "");
}

#[test]
fn a_detached_drivers_error_is_kept_until_the_next_driver_and_removed_with_the_run() {
    for (next, end) in [(" --detach", "cancel last"), ("", "rm last")] {
        // A request that cannot be read makes the driver fail.
        let scene = Scene::new("{ id = 'a', repeatable = true, run = 'sh hold a; false' }");
        scene.sh(&format!("umask 022; pde {RUN} --detach")).exits(0);
        scene.held("a");
        let log = format!("pde.db-runs/{}.log", scene.status()["runId"].as_str().unwrap());
        let database = rusqlite::Connection::open(scene.database()).unwrap();
        database.execute("INSERT INTO requests (run, batch) SELECT key, 'words' FROM runs", []).unwrap();
        until("the driver's error", || scene.read(&log).contains("hint:").then_some(()));
        assert!(scene.read(&log).contains("the run stopped") && mode(&scene, &log) == 0o600);

        database.execute("DELETE FROM requests", []).unwrap();
        scene.release("a");
        scene.pde(&format!("resume last --yes{next}"));
        scene.wait_for("failed: failed");
        assert_eq!(std::fs::read(scene.path(&log)).unwrap(), b"");
        scene.pde(end).exits(0);
        assert!(!scene.path(&log).exists());
    }
}

#[test]
fn a_detached_driver_whose_log_was_deleted_writes_a_new_one() {
    let scene = Scene::chain(["sh hold a"]);
    scene.pde(&format!("{RUN} --detach")).exits(0);
    scene.held("a");
    let log = format!("pde.db-runs/{}.log", scene.status()["runId"].as_str().unwrap());
    scene.sh("mv pde.db-runs gone").exits(0);
    until("the driver's error", || scene.read(&log).contains("deleted").then_some(()));
}
