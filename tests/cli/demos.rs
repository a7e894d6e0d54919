use serde_json::json;

use crate::support::{Sandbox, column};

#[test]
fn every_demo_plays_and_leaves_the_library_alone() {
    let sandbox = Sandbox::new();
    let names = column(&sandbox.json("demo", 0), "name");
    assert!(names.as_array().unwrap().contains(&json!("tour")));
    for name in names.as_array().unwrap() {
        let played = sandbox.json(&format!("demo {name}"), 0);
        assert_eq!((&played["status"], &played["surprises"]), (&json!("completed"), &json!([])));
        assert!(played["transcript"][0]["caption"].is_string());
    }
    assert_eq!(sandbox.refusal("demo tuor"), "INVALID_INPUT");
    assert!(!sandbox.database().exists());
}

#[test]
fn the_manuals_scenario_plays_and_a_surprise_fails_it() {
    let manual = include_str!("../../docs/scenarios.md");
    let scenario = manual.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("flaky.toml", scenario);
    let played = sandbox.pde("demo flaky.toml").exits(0).stdout;
    assert!(played.contains("> The tests fail") && played.contains("Run completed"), "{played}");
    sandbox.write("wrong.toml", scenario.replace("\"completed\"", "\"failed\""));
    assert!(sandbox.pde("demo wrong.toml").exits(1).stdout.contains("not as expected: line"));
}
