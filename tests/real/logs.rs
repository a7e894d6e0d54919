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
