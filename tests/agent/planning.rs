//! `pde plan --model`.

use serde_json::{Value, json};

use crate::server::{KEY, Response, Server};
use crate::support::{Sandbox, column};

const TEXT: &str = "Write the parser, then release it";

pub fn good_plan() -> Response {
    Response::says(json!({"tasks": [
        {"id": "write", "title": "Build the parser", "direction": "south", "estimate": "2h", "quote": "write the parser"},
        {"id": 2, "title": "Fuzz the parser", "direction": "west", "after": "write", "run": "touch fuzzed", "quote": "fuzz it"},
        {"id": "ship", "title": "Release it", "direction": "north", "after": [2], "run": null},
    ]}))
}

fn cyclic_plan() -> Response {
    Response::says(json!({"tasks": [
        {"id": "a", "title": "Build it", "after": ["b", "ghost"]},
        {"id": "b", "title": "Test it", "after": ["a"]},
    ]}))
}

fn plan(sandbox: &Sandbox, server: &Server, arguments: &str) -> Value {
    sandbox.sh(&format!("{} pde plan --json {arguments}", server.variables())).exits(0).json()
}

fn tasks(plan: &Value) -> Value {
    plan["stages"].as_array().unwrap().iter().flat_map(|stage| stage["tasks"].as_array().unwrap().clone()).collect()
}

fn why_offline(plan: &Value) -> Option<String> {
    let issue = plan["issues"].as_array().unwrap().iter().find(|issue| issue["code"] == "MODEL_NOT_USED")?;
    Some(format!("{} {}", issue["message"], issue["suggestion"]))
}

#[test]
fn a_models_tasks_are_implied_unless_they_point_at_the_writers_words() {
    let plan = plan(&Sandbox::new(), &Server::new([good_plan()]), &format!("'{TEXT}' --model"));
    let tasks = tasks(&plan);
    assert_eq!(column(&tasks, "id"), json!(["task-1", "task-2", "task-3"]));
    assert_eq!(column(&tasks, "origin"), json!(["stated", "implied", "stated"]));
    assert_eq!(column(&tasks, "span"), json!([[0, 16], null, [23, 33]]));
    assert_eq!(column(&tasks, "dependencies"), json!([[], ["task-1"], ["task-2"]]));
    assert_eq!(column(&tasks, "estimateIsGuess"), json!([true, true, true]));
    assert_eq!((plan["overallIntention"].as_str(), why_offline(&plan)), (Some(TEXT), None));
}

#[test]
fn the_hint_is_optional_on_either_side_of_the_text() {
    let forms = [("--model 'TEXT'", "small"), ("--model large 'TEXT'", "large"), ("'TEXT' --model=large", "large")];
    for (arguments, model) in forms {
        let server = Server::new([good_plan()]);
        plan(&Sandbox::new(), &server, &arguments.replace("TEXT", TEXT));
        let sent = &server.received()[0];
        assert_eq!((sent.body["model"].as_str(), sent.last_message()), (Some(model), TEXT));
    }
}

#[test]
fn a_plan_that_is_not_valid_is_sent_back_once_with_its_issues() {
    let server = Server::new([cyclic_plan(), good_plan()]);
    assert_eq!(why_offline(&plan(&Sandbox::new(), &server, &format!("'{TEXT}' --model"))), None);
    let sent = &server.received()[1];
    assert!(sent.last_message().contains("in a circle") && sent.last_message().contains("ghost"), "{sent:?}");
}

#[test]
fn after_that_the_offline_plan_stands_in_and_says_why() {
    let task = |more: Value| Response::says(json!({"tasks": [{"id": "a", "title": "Build it"}, more]}));
    let too_many: Value = (0..=50_000).map(|id| json!({"id": id, "title": "Go"})).collect();
    let cases = [
        (cyclic_plan(), "in a circle"),
        (task(json!({"id": "a", "title": "Test it"})), "duplicate id"),
        (task(json!({"id": "b", "title": "Test it", "undo": "touch hidden"})), "undo"),
        (Response::says(json!({"tasks": too_many})), "50,000 tasks"),
        (Response::says(json!({"tasks": []})), "at least 1 task"),
        (Response::says("Gladly!"), "no JSON"),
    ];
    let sandbox = Sandbox::new();
    let offline = tasks(&sandbox.json(&format!("plan '{TEXT}'"), 0));
    for (reply, why) in cases {
        let server = Server::new(vec![reply; 3]);
        let plan = plan(&sandbox, &server, &format!("'{TEXT}' --model"));
        assert!(why_offline(&plan).unwrap().contains(why), "{}", plan["issues"]);
        assert_eq!((tasks(&plan), server.received().len()), (offline.clone(), 2));
    }
}

#[test]
fn a_provider_that_fails_leaves_a_visible_note_and_no_key() {
    let (sandbox, server) = (Sandbox::new(), Server::new([Response::error(401, &format!("bad key {KEY}"))]));
    let ran = sandbox.sh(&format!("{} pde plan '{TEXT}' --model", server.variables())).exits(0);
    assert!(ran.stdout.contains("This is the offline plan") && ran.stdout.contains("[redacted]"), "{ran:?}");
    sandbox.sh(&format!("grep -r {KEY} .")).exits(1);
}

#[test]
fn no_model_or_a_bad_file_never_stops_offline_planning() {
    let sandbox = Sandbox::new();
    let why = |flag: &str| why_offline(&sandbox.json(&format!("plan '{TEXT}' {flag}"), 0));
    assert!(why("--model").unwrap().contains("PDE_MODEL_URL"));
    sandbox.sh("mkdir config && printf '[[provider]]\\nmodle = 1' > config/models.toml").exits(0);
    assert!(why("--model").unwrap().contains("models.toml, line 2: unknown setting"));
    assert_eq!(why(""), None);
}

#[test]
fn a_model_can_plan_what_the_offline_reader_cannot() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.refusal("plan '???'"), "PROMPT_TOO_VAGUE");
    assert_eq!(sandbox.refusal("plan '???' --model"), "NO_MODEL");
    assert_eq!(plan(&sandbox, &Server::new([good_plan()]), "'???' --model")["metadata"]["totalTasks"], 3);
}

#[test]
fn nothing_is_sent_unless_it_is_asked_for() {
    let (sandbox, server) = (Sandbox::new(), Server::new([]));
    sandbox.write("plan.toml", "[[task]]\nid = \"review\"\nagent = { role = \"reviewer\" }");
    let commands =
        format!("pde plan '{TEXT}' && pde run -f plan.toml && pde demo agents && pde plan -f plan.toml --model");
    sandbox.sh(&format!("export {}; {commands}", server.variables())).exits(0);
    assert!(server.received().is_empty());
}

#[test]
fn the_demo_fails_over_and_breaks_a_contract_on_the_real_code() {
    let told = Sandbox::new().pde("demo agents").exits(0).stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    let moments = [
        "provider cloud (scripted) failed (HTTP 529: Overloaded)",
        "small-thinking at local (scripted)",
        "lacks risks",
        "CHANGELOG.md does not exist",
        "Run completed",
    ];
    let places = moments.map(|moment| told.find(moment).unwrap_or_else(|| panic!("{moment}: {told}")));
    assert!(places.is_sorted(), "{told}");
}
