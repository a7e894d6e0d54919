//! Named workflows, the comparison of their runs, and a run's record.

use serde_json::{Value, json};

use crate::scene::{RUN, Scene, until};
use crate::support::column;

const WEEKLY: &str = "name = 'weekly'\nparams.TAG = {}";
const SHIP: &str = "{ id = 'build', estimate = '1h', run = 'sleep ${SLOW:-0}' }, { id = 'ship', after = ['build'], run = 'test $TAG != bad' }";

#[test]
fn a_name_keeps_runs_and_measured_times_together_while_the_file_changes() {
    let scene = Scene::with_settings(WEEKLY, SHIP);
    let run = |arguments: &str, exit| scene.json(&format!("run -f plan.toml --real --yes {arguments}"), exit);
    let estimate = || scene.json("show weekly", 0)["stages"][0]["tasks"][0]["estimateSeconds"].as_f64().unwrap();
    let first = run("--set TAG=v1", 0);
    run("--set TAG=bad", 1);
    scene.pde("cancel weekly").exits(0);
    assert!(estimate() < 60.0);
    let stored = scene.json("show weekly", 0)["planId"].clone();
    assert_eq!(scene.json("plan -f plan.toml", 0)["planId"], stored);

    scene.write("plan.toml", scene.read("plan.toml").replace("!= bad", "!= worse"));
    assert_eq!(run("--set TAG=v3 --set SLOW=1", 0)["workflowId"], first["workflowId"]);
    assert!(estimate() < 60.0 && scene.json("list", 0).as_array().unwrap().len() == 1);
    let history = scene.json("history weekly", 0);
    assert_eq!(column(&column(&history["runs"], "params"), "TAG"), json!(["v3", "bad", "v1"]));
    assert_eq!([&history["tasks"][0]["slowerThanUsual"], &history["tasks"][1]["failed"]], [&json!(true), &json!(1)]);
    let shown = scene.pde("history weekly").exits(0).stdout;
    assert!(shown.contains("slower than usual") && shown.contains("failed in 1 of 3 runs"), "{shown}");
}

#[test]
fn runs_of_one_name_overlap_only_if_their_parameters_differ() {
    let scene = Scene::with_settings(WEEKLY, "{ id = 'a', approve = true, run = 'touch $TAG' }");
    let first = scene.json("run weekly --real --yes --set TAG=v1", 3);
    assert_eq!(scene.refusal("run weekly --real --yes --set TAG=v1"), "RUN_IN_PROGRESS");
    scene.pde("run weekly --real --yes --set TAG=v2").exits(3);
    assert_eq!(scene.refusal("approve weekly a"), "AMBIGUOUS_ID");
    scene.sh(first["nextCommand"].as_str().unwrap()).exits(0);
    scene.pde(&format!("resume {} --yes", first["runId"].as_str().unwrap())).exits(0);
    assert!(scene.path("v1").exists() && !scene.path("v2").exists());
    assert_eq!(scene.after("cancel weekly", 0), "cancelled: cancelled");
}

#[test]
fn the_story_says_who_did_what_and_why() {
    let scene = Scene::new(
        "{ id = 'a', approve = true, run = \"echo first\\necho '```' broken; false\" }, { id = 'b', after = ['a'] }",
    );
    scene.sh(&format!("USER=ana pde {RUN} --set TAG=v2")).exits(3);
    scene.sh("USER=ben pde approve last a --reason 'agreed in *chat*'; pde resume last --yes").exits(1);
    scene.sh("USER=cy pde resume last --retry --yes --reason typo --command 'echo first\necho mended'").exits(3);
    scene.sh("pde approve last a; pde resume last --yes").exits(3);
    scene.sh("USER=cy pde resume last --skip --task b --yes --reason 'not needed'").exits(0);
    let log = scene.json("log last", 0);
    let approved = log.as_array().unwrap().iter().find(|line| line["event"] == "approved").unwrap();
    assert_eq!([&approved["by"], &approved["reason"]], ["ben", "agreed in *chat*"]);
    let story = scene.pde("summary last").exits(0).stdout;
    let parts = [
        " by ana\n",
        "- With: `TAG=v2`",
        r"** a approved (ben: agreed in \*chat\*)",
        "  ````text\n  first\n  ``` broken\n  ````",
        "    echo first\n  - echo '```' broken; false\n  + echo mended\n",
        "b skipped by choice (cy: not needed)",
    ];
    parts.iter().for_each(|part| assert!(story.contains(part), "{part} in {story}"));
}

#[test]
fn a_log_is_followed_to_the_end_and_output_can_go_to_a_ci_log() {
    let scene = Scene::chain(["echo early; sh hold a; printf late", "echo '::error::two'"]);
    let mut driver = scene.spawn(&format!("exec pde {RUN} --show-output > ci"));
    scene.held("a");
    let mut followers = ["log last -f > events", "log last 1 --follow > output"].map(|command| scene.drive(command));
    until("the first line", || {
        (scene.read("output") == "early\n" && scene.read("events").contains("started")).then_some(())
    });
    scene.release("a");
    assert_eq!((driver.exit(), followers.each_mut().map(|follower| follower.exit())), (Some(0), [Some(0); 2]));
    assert!(scene.read("output") == "early\nlate" && scene.read("events").ends_with("Run completed\n"));
    let ci = scene.read("ci");
    let places = ["1 │ early", "1 │ late", "task-1 completed", "2 │ ::error::two"].map(|part| ci.find(part));
    assert!(places[0].is_some() && places.is_sorted(), "{ci}");
}

#[test]
fn the_notify_program_gets_each_occasion_as_data() {
    let scene = Scene::new("{ id = 'a', title = '$(touch run)', approve = true, run = 'false' }");
    scene.sh("mkdir config; echo 'cat > \"$HOME/$PDE_EVENT.json\"' > config/notify").exits(0);
    assert!(scene.pde("run last --real").exits(1).stderr.contains("not executable"));
    scene
        .sh(&format!(
            "chmod +x config/notify; pde {RUN} --set TAG=v2; pde approve last a; pde resume last --yes; pde cancel last"
        ))
        .exits(0);
    let facts =
        |event: &str| until(event, || serde_json::from_str::<Value>(&scene.read(&format!("{event}.json"))).ok());
    assert_eq!([&facts("approval")["task"], &facts("failed")["error"]], ["$(touch run)", "the command exited with 1"]);
    assert_eq!((&facts("cancelled")["params"], scene.path("run").exists()), (&json!({"TAG": "v2"}), false));
}
