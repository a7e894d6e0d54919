//! A model's reply as it arrives, what it may carry, and changes that are asked for in words.

use serde_json::{Value, json};

use crate::planning::good_plan;
use crate::server::{Response, Server, eventually};
use crate::support::{Sandbox, Terminal, column};

const PIECES: [&str; 3] =
    [r#"{"tasks": [{"id": "a", "title": "Pack the kit"#, r#"chen"}, {"id": "b", "title": "Hire"#, r#" a van"}]}"#];

fn delta(piece: &str) -> Value {
    json!({"choices": [{"delta": {"content": piece}, "finish_reason": null}]})
}

fn planning(sandbox: &Sandbox, variables: &str) -> Terminal {
    let mut terminal = Terminal::run(sandbox, &format!("{variables} exec pde"), 120, 36);
    terminal.wait_for("Intention").send("Move house").wait_for("Move house").send("\x07");
    terminal
}

#[test]
fn tasks_appear_as_they_arrive() {
    let server = Server::new(vec![Response::events(PIECES[..2].iter().copied().map(delta)).unfinished(); 2]);
    planning(&Sandbox::new(), &server.variables()).wait_for("The model's tasks so far").wait_for("1 Pack the kitchen");
    let command = format!("{} exec pde plan 'Move house' --model", server.variables());
    Terminal::run(&Sandbox::new(), &command, 80, 24).wait_for("· Pack the kitchen");
}

#[test]
fn a_stream_counts_only_with_its_ending() {
    let ending = json!({"choices": [{"delta": {}, "finish_reason": "stop"}]});
    let server = Server::new([
        Response::events(PIECES.map(delta)),
        Response::events(PIECES.map(delta).into_iter().chain([ending])),
    ]);
    planning(&Sandbox::new(), &server.variables()).wait_for("Take the model's plan?").wait_for("Hire a van");
    assert_eq!(server.received().len(), 2);

    let events =
        PIECES.map(|text| json!({"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}}));
    let ending = json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}});
    let (sandbox, server) = (Sandbox::new(), Server::new([Response::events(events.into_iter().chain([ending]))]));
    sandbox.sh("mkdir config");
    sandbox.write("config/models.toml", server.provider("p", "kind = \"anthropic\""));
    planning(&sandbox, "").wait_for("Take the model's plan?").wait_for("Hire a van");
    assert_eq!(server.received()[0].body["output_config"]["format"]["type"], "json_schema");
}

#[test]
fn the_reply_is_held_to_a_schema_unless_the_provider_refuses_one() {
    let server = Server::new([Response::error(400, "This response_format type is unavailable now"), good_plan()]);
    Sandbox::new().sh(&format!("{} pde plan '???' --model", server.variables())).exits(0);
    let [first, second] = [0, 1].map(|place| server.received()[place].body["response_format"].clone());
    assert_eq!((&first["json_schema"]["schema"]["required"], second), (&json!(["tasks"]), Value::Null));
}

#[test]
fn a_models_plan_carries_groups_owners_ranges_and_dates() {
    let task =
        |due| json!({"id": "a", "title": "Pack", "estimate": "3-5d", "owner": "Kim", "group": "Home", "due": due});
    let reply = |due| {
        Response::says(
            json!({"start": "2027-03-01", "tasks": [task(due), {"id": "b", "title": "Move", "estimate": "2d", "after": ["a"]}]}),
        )
    };
    let (sandbox, server) = (Sandbox::new(), Server::new([reply("2027-02-30"), reply("2027-03-12")]));
    sandbox.sh(&format!("PDE_NOW=2027-02-26 {} pde plan 'Move house' --model", server.variables())).exits(0);
    assert!(server.received()[0].body["messages"][0].to_string().contains("Today is Friday 2027-02-26"));
    assert!(server.received()[1].last_message().contains("2027-02-30"));
    let file = sandbox.pde("export last").stdout;
    for line in ["start = 2027-03-01", "estimate = \"3-5d\"", "owner = \"Kim\"", "group = \"Home\"", "due = 2027-03-12"]
    {
        assert!(file.contains(line), "{line}: {file}");
    }
    let plan = sandbox.sh("PDE_NOW=2027-02-26 pde show last --json").json();
    assert!(plan["schedule"]["finish"].as_str().unwrap().starts_with("2027-03-08"), "{}", plan["schedule"]);
}

fn change() -> Response {
    let add = json!([{"id": "qa", "title": "Fuzz the parser", "after": ["task-1"], "run": "touch fuzzed"}]);
    Response::says(json!({"add": add, "change": [{"id": "task-2", "after": ["qa"], "title": null}], "remove": []}))
}

#[test]
fn a_change_in_words_is_shown_and_stored_only_on_yes() {
    let cycle = Response::says(json!({"change": [{"id": "task-1", "after": ["task-2"]}]}));
    let (sandbox, server) = (Sandbox::new(), Server::new([change(), cycle, change()]));
    sandbox.pde("plan 'Write the parser, then release it'").exits(0);
    let ask = format!("{} pde edit last --ask 'put QA before the release'", server.variables());
    let shown = sandbox.sh(&ask).exits(1).stderr;
    assert!(
        shown.contains("add 3 Fuzz the parser") && shown.contains("touch fuzzed") && shown.contains("--yes"),
        "{shown}"
    );
    assert_eq!(sandbox.json("list", 0)[0]["taskCount"], 2);
    let plan = sandbox.sh(&format!("{ask} --yes --json")).exits(0).json();
    assert_eq!(plan["graph"]["criticalPath"], json!(["task-1", "task-3", "task-2"]));
    assert_eq!(column(&plan["graph"]["edges"], "basis"), json!(["inferred", "inferred"]));
    assert!(server.received()[2].last_message().contains("in a circle"));
}

#[test]
fn a_change_is_asked_for_accepted_and_undone_in_the_interface() {
    let (sandbox, server) = (Sandbox::new(), Server::new([change()]));
    sandbox.pde("plan 'Write the parser, then release it'").exits(0);
    let mut terminal = Terminal::run(&sandbox, &format!("{} exec pde open last", server.variables()), 120, 36);
    terminal.wait_for("Release the parser").send("mw").wait_for("Tell a model what to change").send("add QA\r");
    terminal.wait_for("Take the model's change?").wait_for("$ touch fuzzed").send("y");
    eventually(|| sandbox.json("list", 0)[0]["taskCount"] == 3);
    terminal.send("u");
    eventually(|| sandbox.json("list", 0)[0]["taskCount"] == 2);
    assert!(server.received()[0].last_message().ends_with("The change to make: add QA"));
}
