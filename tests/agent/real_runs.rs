//! Agents in a real run of the binary, on a loopback server.

use serde_json::{Value, json};

use crate::planning::good_plan;
use crate::server::{KEY, Response, Server, eventually};
use crate::support::{Ran, Sandbox, column};

/// One agent's task, with more settings.
fn reviewer(tools: &str, settings: &str) -> String {
    format!(
        "[[task]]\nid = \"review\"\nagent = {{ role = \"reviewer\", model = \"fast\", tools = [{tools}] }}\n{settings}\n"
    )
}

fn run(sandbox: &Sandbox, server: &Server) -> Ran {
    sandbox.sh(&format!("{} pde run last --real --yes --json", server.variables()))
}

fn tool_result(server: &Server, request: usize) -> Value {
    serde_json::from_str(server.received()[request].last_message()).unwrap()
}

fn is_alive(sandbox: &Sandbox, pid_file: &str) -> bool {
    let state =
        sandbox.sh(&format!("test -s {pid_file} || exit 2; ps -o stat= -p $(cat {pid_file}); true")).exits(0).stdout;
    !state.trim().is_empty() && !state.trim().starts_with('Z')
}

#[test]
fn an_agent_reads_its_inputs_fails_over_uses_tools_and_hands_its_answer_on() {
    let before = "[[task]]\nid = \"list\"\nrun = \"echo first; seq 100000; echo last\"\n";
    let after = "[[task]]\nid = \"keep\"\nafter = [\"review\"]\nrun = \"cp $PDE_OUTPUTS/review kept\"\n";
    let sandbox = Sandbox::with_plan(&format!("{before}{}{after}", reviewer("\"write_file\"", "after = [\"list\"]")));
    let down = Server::new([Response::error(503, "Overloaded")]);
    let up = Server::new([
        Response::calls("write_file", json!({"path": "notes.md", "content": "hi"})),
        Response::says("Ship it"),
    ]);
    sandbox.sh("mkdir config").exits(0);
    sandbox.write(
        "config/models.toml",
        down.provider("down", "retries = 0") + &up.provider("up", "aliases.fast = \"quick\""),
    );
    assert_eq!(sandbox.json("run last --real --yes", 0)["status"], "completed");

    let prompt = up.received()[0].last_message().to_owned();
    assert!(prompt.contains("first\n1\n") && prompt.contains("100000\nlast") && prompt.len() < 17 << 10, "{prompt}");
    assert_eq!(sandbox.sh("cat notes.md kept").stdout, "hiShip it\n");
    let log = sandbox.json("log last", 0).to_string();
    for note in
        ["provider down failed (HTTP 503: Overloaded)", "turn 2: quick at up, 11 tokens in, 7 out", "tool write_file"]
    {
        assert!(log.contains(note), "{note}: {log}");
    }
}

#[test]
fn a_failed_precondition_calls_no_model_and_is_not_retried() {
    let (sandbox, server) =
        (Sandbox::with_plan(&reviewer("", "requires = [{ file_exists = \"gone\" }]")), Server::new([]));
    let task = &run(&sandbox, &server).exits(1).json()["tasks"][0];
    assert_eq!(
        (&task["error"], &task["attempts"]),
        (&json!("a requirement is not met: gone does not exist"), &json!(1))
    );
    assert!(server.received().is_empty());
}

#[test]
fn a_failed_postcondition_fails_the_attempt_and_recovery_takes_over() {
    let sandbox =
        Sandbox::with_plan(&reviewer("", "backoff = \"1ms\"\nensures = [{ json_fields = [\"verdict\", \"risks\"] }]"));
    let server =
        Server::new([r#"{"verdict": 1}"#, "So:\n```json\n{\"verdict\": 1, \"risks\": []}\n```"].map(Response::says));
    assert_eq!(column(&run(&sandbox, &server).exits(0).json()["tasks"], "attempts"), json!([2]));
    assert!(sandbox.json("log last", 0).to_string().contains("lacks risks"));
    assert!(sandbox.pde("log last review").stdout.contains(r#"{"verdict":1,"risks":[]}"#));
    assert_eq!(server.received()[0].body["model"], "fast");
}

#[test]
fn with_no_model_the_task_fails_once_and_says_how_to_configure_one() {
    let task = &Sandbox::with_plan(&reviewer("", "")).json("run last --real --yes", 1)["tasks"][0];
    assert!(task["error"].as_str().unwrap().contains("Set PDE_MODEL_URL") && task["attempts"] == 1, "{task}");
}

#[test]
fn the_key_reaches_no_command_no_model_and_no_record() {
    let sandbox = Sandbox::with_plan(&reviewer("\"run_command\", \"read_file\"", ""));
    sandbox.write("dotenv", format!("KEY={KEY}\n"));
    let server = Server::new([
        Response::calls("run_command", json!({"command": "env | grep -c PDE_MODEL_; cat dotenv; exit 3"})),
        Response::calls("read_file", json!({"path": "dotenv"})),
        Response::says(format!("It is {KEY}")),
    ]);
    let ran = run(&sandbox, &server).exits(0);
    assert_eq!(tool_result(&server, 1)["data"], json!({"exit_code": 3, "output": "0\nKEY=[redacted]\n"}));
    assert_eq!(tool_result(&server, 2)["data"]["content"], "KEY=[redacted]\n");
    assert!(sandbox.pde("log last review").stdout.contains("It is [redacted]") && !format!("{ran:?}").contains(KEY));
    assert_eq!(sandbox.sh(&format!("grep -rl {KEY} .")).stdout, "./dotenv\n");
}

#[test]
fn a_commands_output_is_bounded() {
    let sandbox = Sandbox::with_plan(&reviewer("\"run_command\"", ""));
    let server =
        Server::new([Response::calls("run_command", json!({"command": "seq 500000"})), Response::says("Done")]);
    run(&sandbox, &server).exits(0);
    let output = tool_result(&server, 1)["data"]["output"].as_str().unwrap().to_owned();
    assert!(output.starts_with("1\n2\n") && output.ends_with("\n500000\n") && output.len() <= 32 << 10);
}

#[test]
fn a_timeout_ends_a_request_that_hangs() {
    let (sandbox, server) =
        (Sandbox::with_plan(&reviewer("", "timeout = \"300ms\"\nattempts = 1")), Server::new([Response::Silence]));
    assert_eq!(run(&sandbox, &server).exits(1).json()["tasks"][0]["error"], "timed out after 300ms");
}

#[test]
fn a_cancel_ends_an_agents_command_with_its_children_and_asks_the_model_no_more() {
    let sandbox = Sandbox::with_plan(&reviewer("\"run_command\"", ""));
    let server = Server::new([Response::calls(
        "run_command",
        json!({"command": "sleep 60 & echo $! > new; mv new child; wait"}),
    )]);
    std::thread::scope(|scope| {
        let running = scope.spawn(|| run(&sandbox, &server));
        eventually(|| sandbox.path("child").exists());
        assert!(is_alive(&sandbox, "child"));
        // The turn is in the journal while the attempt is still going.
        eventually(|| sandbox.json("log last", 0).to_string().contains("turn 1"));
        sandbox.pde("cancel last");
        assert_eq!(running.join().unwrap().json()["status"], "cancelled");
    });
    assert!(!is_alive(&sandbox, "child"));
    assert_eq!(server.received().len(), 1);
}

#[test]
fn neither_an_agent_nor_a_models_command_runs_unconfirmed() {
    let (sandbox, server) = (Sandbox::with_plan(&reviewer("\"run_command\"", "")), Server::new([good_plan()]));
    let mut terminal =
        crate::support::Terminal::run(&sandbox, &format!("{} pde run last --real", server.variables()), 160, 30);
    terminal.wait_for("run_command is a real shell").wait_for("[y/N]").send("n\r").finish();
    assert!(server.received().is_empty());

    sandbox.sh(&format!("{} pde plan --model 'Write the parser'", server.variables())).exits(0);
    sandbox.pde("run last").exits(0);
    assert_ne!(sandbox.pde("run last --real").exit, 0);
    assert_eq!(sandbox.json("status last", 0)["mode"], "simulated");
    assert!(!sandbox.path("fuzzed").exists());
}

#[test]
fn a_command_line_agent_reads_its_prompt_and_is_retried_with_the_reason() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "agent",
        "cat > \"prompt-$PDE_ATTEMPT\"; grep -q 'lacks a title' \"prompt-$PDE_ATTEMPT\" && touch notes.md; true",
    );
    sandbox.write(
        "plan.toml",
        r#"
        [[task]]
        id = "changes"
        notes = ["A long note, so that the next prompt would show it if the file kept its old end.", "And a second note, which is there for the same reason, and is long enough for that.", "And a third, and then the end of it: leftover"]
        run = "echo 'fixed $(the) parser'"
        [[task]]
        id = "notes"
        title = "Write the release notes"
        after = ["changes"]
        run = 'sh agent < "$PDE_PROMPT_FILE"'
        ensures = [{ state_check = "test -f notes.md || { echo it lacks a \"$(echo title)\"; false; }" }]
        attempts = 2
        backoff = "1ms"
        "#,
    );
    sandbox.pde("run -f plan.toml --real --yes").exits(0);
    let [first, second] = ["prompt-1", "prompt-2"].map(|name| std::fs::read_to_string(sandbox.path(name)).unwrap());
    assert!(
        first.starts_with("Write the release notes") && first.ends_with("fixed $(the) parser\n</output>\n"),
        "{first}"
    );
    assert!(second.starts_with(first.trim_end()) && second.contains("The last attempt failed: `test -f"), "{second}");
}
