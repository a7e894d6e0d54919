//! The first use of a model, with no config file.

use serde_json::json;

use crate::planning::good_plan;
use crate::server::{KEY, Response, Server};
use crate::support::{Sandbox, Terminal};

const PLAN: &str = "pde plan 'Move house' --model";

fn remembered(sandbox: &Sandbox) -> String {
    std::fs::read_to_string(sandbox.path("config/models.toml")).unwrap_or_default()
}

#[test]
fn a_key_is_offered_and_used_only_once_it_is_chosen() {
    let (sandbox, server) = (Sandbox::new(), Server::new([good_plan(), good_plan()]));
    let command = format!("OPENAI_API_KEY={KEY} OPENAI_BASE_URL={} {PLAN}", server.url);
    assert!(sandbox.sh(&format!("{command} --json")).stdout.contains("to choose from OpenAI"));
    Terminal::run(&sandbox, &command, 160, 30).wait_for("Which one?").send("\r").wait_for("no model was chosen");
    let mut terminal = Terminal::run(&sandbox, &command, 160, 30);
    terminal.wait_for("1 OpenAI: sends your text to 127.0.0.1").wait_for("Which one?");
    assert!(server.received().is_empty() && remembered(&sandbox).is_empty());
    terminal.send("1\r").wait_for("Stored as");
    assert!(sandbox.sh(&command).exits(0).stdout.contains("Fuzz the parser"));
    assert_eq!(server.received()[1].headers["authorization"], format!("Bearer {KEY}"));
    assert!(!remembered(&sandbox).contains(KEY));
}

#[test]
fn ollama_is_offered_in_the_interface_and_asked_for_a_local_model() {
    let models = json!({"data": [{"id": "big:cloud"}, {"id": "nomic-embed-text"}, {"id": "qwen3:8b"}]});
    let (sandbox, server) = (Sandbox::new(), Server::new([Response::status(200, models), good_plan()]));
    let host = server.url.trim_start_matches("http://").trim_end_matches("/v1");
    let mut terminal = Terminal::run(&sandbox, &format!("OLLAMA_HOST={host} exec pde"), 120, 36);
    terminal.wait_for("Intention").send("Move house").wait_for("Move house").send("\x07").wait_for("1 Ollama");
    terminal.send("1").wait_for("Use Ollama?").wait_for(host);
    assert!(server.received().is_empty());
    terminal.send("y").wait_for("Take the model's plan?");
    assert_eq!(server.received()[0].path, "/v1/models");
    assert!(remembered(&sandbox).contains("model = \"qwen3:8b\""));
}

#[test]
fn a_coding_agent_plans_with_its_tools_off_in_an_empty_folder() {
    let sandbox = Sandbox::new();
    let reply = r#"{"tasks": [{"id": "a", "title": "Pack the kitchen"}]}"#;
    sandbox.write("claude", format!("#!/bin/sh\n(printf '[%s]' \"$@\"; ls; cat) > \"$HOME/seen\"\necho '{reply}'\n"));
    let command = format!("chmod +x claude; PATH=$PWD:$PATH {PLAN}");
    let mut terminal = Terminal::run(&sandbox, &command, 160, 30);
    terminal.wait_for("Claude Code: sends your text").wait_for("Which one?");
    let number = if terminal.screen().contents().contains("2 Claude Code") { "2\r" } else { "1\r" };
    terminal.send(number).wait_for("Pack the kitchen");
    let seen = std::fs::read_to_string(sandbox.path("seen")).unwrap();
    assert!(
        seen.starts_with("[--print][--tools][][--strict-mcp-config][--no-session-persistence]You plan work"),
        "{seen}"
    );
    assert!(seen.ends_with("Move house"));
    sandbox.write("claude", "#!/bin/sh\necho 'Not logged in' >&2; exit 1");
    assert!(sandbox.sh(&format!("{command} --json")).stdout.contains("Not logged in"));
}
