//! Planning with a model in the terminal interface.

use serde_json::{Value, json};

use crate::planning::good_plan;
use crate::server::{Response, Server, eventually};
use crate::support::{Sandbox, Terminal};

const CTRL_G: &str = "\x07";
const TEXT: &str = "Write the parser, then release it";

fn typed(sandbox: &Sandbox, variables: &str, text: &str) -> Terminal {
    let mut terminal = Terminal::run(sandbox, &format!("{variables} exec pde"), 120, 36);
    terminal.wait_for("Intention").send(text).wait_for(text);
    terminal
}

fn stored_tasks(sandbox: &Sandbox) -> Value {
    sandbox.json("list", 0)[0]["taskCount"].clone()
}

#[test]
fn a_whole_plan_is_shown_with_its_commands_then_accepted_and_undone() {
    let (sandbox, server) = (Sandbox::new(), Server::new([good_plan()]));
    let mut terminal = typed(&sandbox, &server.variables(), TEXT);
    terminal.send(CTRL_G).wait_for("Take the model's plan?").wait_for("$ touch fuzzed");
    assert_eq!(stored_tasks(&sandbox), Value::Null);
    terminal.send("y");
    eventually(|| stored_tasks(&sandbox) == 3);
    terminal.send("u");
    eventually(|| stored_tasks(&sandbox) == 2);
    assert!(!sandbox.path("fuzzed").exists());
}

#[test]
fn a_task_is_broken_down_in_its_place_and_only_on_yes() {
    let steps = Response::says(json!({"tasks": [
        {"id": "b", "title": "Write the grammar", "direction": "south", "after": ["a"]},
        {"id": "a", "title": "Write the lexer", "direction": "south"},
    ]}));
    let (sandbox, server) = (Sandbox::new(), Server::new([steps.clone(), steps]));
    let mut terminal = typed(&sandbox, &server.variables(), TEXT);
    terminal.send("\r").wait_for("Stored as").send("mb").wait_for("add 3 Write the grammar");
    terminal.send("nm").wait_for("Break down with a model");
    assert_eq!(stored_tasks(&sandbox), 2);
    terminal.send("q2mb").wait_for("Take the model's steps?").send("y");
    eventually(|| stored_tasks(&sandbox) == 3);
    assert_eq!(sandbox.json("show last", 0)["graph"]["criticalPath"], json!(["task-1", "task-3", "task-2"]));
    assert!(server.received()[0].last_message().starts_with("Write the parser"));
}

#[test]
fn the_screen_goes_on_while_the_model_works_and_esc_hangs_up() {
    let (sandbox, server) = (Sandbox::new(), Server::new([Response::Silence]));
    let mut terminal = typed(&sandbox, &server.variables(), TEXT);
    terminal.send("\r").wait_for("Stored as").send(":model-plan\r").wait_for("The model is planning");
    eventually(|| !server.received().is_empty());
    terminal.send("6").wait_for("planned").send("\x1b").wait_for("Cancelled");
    eventually(|| server.has_been_hung_up_on());
}

#[test]
fn text_with_no_action_in_it_can_go_to_the_model() {
    let (sandbox, server) = (Sandbox::new(), Server::new([good_plan()]));
    let mut terminal = typed(&sandbox, &server.variables(), "???");
    terminal.wait_for("ctrl-g to have a model plan it").send(CTRL_G).wait_for("add 1 Build the parser").send("y");
    eventually(|| stored_tasks(&sandbox) == 3);
}

#[test]
fn with_no_model_or_a_failing_one_the_key_says_what_to_do() {
    typed(&Sandbox::new(), "", TEXT).send(CTRL_G).wait_for("No model is configured").wait_for("PDE_MODEL_URL");
    let server = Server::new([Response::error(401, "bad key")]);
    typed(&Sandbox::new(), &server.variables(), TEXT)
        .send(CTRL_G)
        .wait_for("HTTP 401: bad key")
        .wait_for("The plan is as it was");
}
