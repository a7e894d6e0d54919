//! SIGKILL, and a disk that fills.

use nix::unistd::Pid;

use crate::scene::{RUN, Scene, is_alive, until};

/// With the pid of the command that outlived its driver.
fn crashed_in_task_two(repeatable: bool) -> (Scene, Pid) {
    let scene = Scene::new(&format!(
        r#"{{ id = 'one', run = 'echo one >> ran' }},
           {{ id = 'two', after = ['one'], repeatable = {repeatable}, run = 'echo two >> ran; sh hold two' }},
           {{ id = 'three', after = ['two'], run = 'echo three >> ran' }}"#
    ));
    let driver = scene.drive(RUN);
    let survivor = scene.held("two");
    driver.crash();
    assert_eq!(scene.standing(), "interrupted: completed interrupted pending");
    assert_eq!(scene.json("list", 0)[0]["status"], "interrupted");
    (scene, survivor)
}

#[test]
fn a_repeatable_task_runs_again_by_itself_but_never_beside_its_copy() {
    let (scene, survivor) = crashed_in_task_two(true);
    assert!(is_alive(survivor));
    let mut driver = scene.drive("resume last --yes");
    scene.held("two");
    assert!(!is_alive(survivor));
    scene.release("two");
    assert_eq!((driver.exit(), scene.read("ran").as_str()), (Some(0), "one\ntwo\ntwo\nthree\n"));
}

#[test]
fn any_other_task_waits_for_a_choice() {
    let (scene, survivor) = crashed_in_task_two(false);
    assert_eq!(scene.after("resume last --yes", 3), "waiting: completed interrupted pending");
    assert!(is_alive(survivor), "it may yet finish its work");
    assert!(scene.pde("status last").stdout.contains("two is still running, as process "));
    let mut driver = scene.drive("resume last --retry --yes");
    scene.held("two");
    assert!(!is_alive(survivor));
    scene.release("two");
    assert_eq!((driver.exit(), scene.read("ran").as_str()), (Some(0), "one\ntwo\ntwo\nthree\n"));
}

#[test]
fn whatever_gives_up_on_an_interrupted_task_ends_its_survivors() {
    let choices = [
        ("resume last --skip --yes", 0, "completed: completed skipped completed"),
        ("resume last --rollback start --yes", 3, "paused: pending pending pending"),
        ("cancel last", 0, "cancelled: completed cancelled cancelled"),
    ];
    for (choice, exit, standing) in choices {
        let (scene, survivor) = crashed_in_task_two(false);
        assert_eq!(scene.after(choice, exit), standing);
        assert!(!is_alive(survivor), "{choice}");
    }
    let (scene, survivor) = crashed_in_task_two(false);
    scene.pde("rm last").exits(0);
    assert!(!is_alive(survivor));
    assert_eq!(scene.sh("ls pde.db-runs").stdout, "migration.lock\n");
}

#[test]
fn a_survivor_is_found_without_its_marker_and_a_reused_pid_is_left_alone() {
    let scene = Scene::chain(["exec env -i sh hold bare"]);
    let driver = scene.drive(RUN);
    let survivor = scene.held("bare");
    let sessions = format!("pde.db-runs/{}/sessions", scene.status()["runId"].as_str().unwrap());
    until("the session's record", || scene.read(&sessions).ends_with('\n').then_some(()));
    driver.crash();
    let _stranger = scene.spawn("exec setsid sh hold stranger");
    let stranger = scene.held("stranger");
    scene.write(&sessions, format!("{}{stranger} 1000 1001 task task-1\n", scene.read(&sessions)));
    scene.pde("cancel last").exits(0);
    assert!(!is_alive(survivor) && is_alive(stranger));
}

#[test]
fn kills_at_any_moment_never_repeat_committed_work() {
    const TASKS: usize = 40;
    let task = |n| format!("{{ id = 't{n}', repeatable = true, run = 'echo t{n} >> ran' }},\n");
    let scene = Scene::new(&(0..TASKS).map(task).collect::<String>());
    let runs = |id: &str| scene.read("ran").lines().filter(|line| *line == id).count();
    let (mut command, mut settled) = (format!("{RUN} --jobs 2"), std::collections::HashMap::new());
    for round in 0.. {
        let before = scene.read("ran").len();
        let mut driver = scene.drive(&command);
        // Spinning, so that the kill lands among the commits and not after the last.
        while scene.read("ran").len() == before && !driver.has_exited() {}
        std::thread::sleep(std::time::Duration::from_micros(round * 370 % 3000));
        driver.crash();
        // A child holds its parent's files from fork to exec, which a busy machine can draw out.
        let status = until("a status", || Some(scene.status()).filter(|status| status["status"] != "running"));
        for task in status["tasks"].as_array().unwrap().iter().filter(|task| task["status"] == "completed") {
            let id = task["taskId"].as_str().unwrap();
            assert_eq!(*settled.entry(id.to_owned()).or_insert(runs(id)), runs(id).max(1), "{id}");
        }
        if status["status"] == "completed" {
            break;
        }
        assert_eq!(status["status"], "interrupted");
        command = "resume last --yes".into();
    }
    assert_eq!(settled.len(), TASKS);
}

#[test]
fn a_failed_commit_starts_nothing_more_and_the_run_resumes() {
    let scene = Scene::new(
        "{ id = 'beside', repeatable = true, run = 'sh hold beside' },
         { id = 'one', run = 'echo one >> ran' },
         { id = 'big', after = ['one'], repeatable = true, run = 'sh hold big; head -c 3000000 /dev/zero' },
         { id = 'later', after = ['big'], run = 'echo later >> ran' }",
    );
    let mut driver = scene.spawn("ulimit -f 1000; exec pde run last --real --yes --jobs 2 --json > answer");
    let beside = scene.held("beside");
    scene.release("big");
    assert_eq!(driver.exit(), Some(1));
    let error = &serde_json::from_str::<serde_json::Value>(&scene.read("answer")).unwrap()["error"];
    assert!(error["message"].as_str().unwrap().contains("a limit on file size"), "{error}");
    assert!(error["suggestion"].as_str().unwrap().contains("`pde resume "), "{error}");
    assert_eq!((scene.read("ran").as_str(), is_alive(beside)), ("one\n", false));
    assert_eq!(scene.standing(), "interrupted: interrupted completed interrupted pending");
    scene.release("beside");
    scene.pde("resume last --yes").exits(0);
    assert_eq!((scene.read("ran").as_str(), scene.output("big").len()), ("one\nlater\n", 3_000_000));
}
