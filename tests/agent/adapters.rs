//! Both HTTP adapters, on a loopback server.

use std::time::Duration;

use pde::agent::*;
use serde_json::{Value, json};

use crate::script::{doubler, run, watch};
use crate::server::{KEY, Response, Server, eventually};

const OPENAI: &str = "key_env = \"TEST_KEY\"";
const ANTHROPIC: &str = "key_env = \"TEST_KEY\"\nkind = \"anthropic\"";

fn chain(config: &str) -> Chain {
    Chain::from_config(config, |name| (name == "TEST_KEY").then(|| KEY.into())).unwrap()
}

fn ask(server: &Server, settings: &str) -> (Result<Answer, Error>, Vec<Event>) {
    watch(&Agent::new("calculator").router(&chain(&server.provider("p", settings))).tools(doubler()))
}

fn hello(settings: &str) -> Response {
    match settings {
        ANTHROPIC => Response::anthropic(json!([{"type": "text", "text": "hello"}]), "end_turn"),
        _ => Response::says("hello"),
    }
}

#[test]
fn openai_carries_a_tool_call_there_and_back() {
    let server = Server::new([Response::calls("double", json!({"n": 21})), Response::says("42")]);
    let answer = ask(&server, OPENAI).0.unwrap();
    assert_eq!((&*answer.text, answer.input_tokens, answer.output_tokens), ("42", 22, 14));
    let sent = &server.received()[1];
    assert_eq!((&*sent.path, &sent.headers["authorization"]), ("/v1/chat/completions", &format!("Bearer {KEY}")));
    assert_eq!([&sent.body["model"], &sent.body["tools"][0]["function"]["name"]], ["p-default", "double"]);
    let call = json!({"id": "c1", "type": "function", "function": {"name": "double", "arguments": "{\"n\":21}"}});
    let expected = [
        json!({"role": "user", "content": "Do the task"}),
        json!({"role": "assistant", "content": null, "tool_calls": [call]}),
        json!({"role": "tool", "tool_call_id": "c1", "content": r#"{"success":true,"data":42,"error":null}"#}),
    ];
    assert_eq!(sent.body["messages"][0]["role"], "system");
    assert_eq!(sent.body["messages"].as_array().unwrap()[1..], expected);
}

#[test]
fn anthropic_carries_two_tool_calls_there_and_back() {
    let asked = json!([
        {"type": "thinking", "thinking": "Twice.", "signature": "c2ln"},
        {"type": "text", "text": "Let me see."},
        {"type": "tool_use", "id": "toolu_1", "name": "double", "input": {"n": 21}},
        {"type": "tool_use", "id": "toolu_2", "name": "double", "input": {}},
    ]);
    let server = Server::new([Response::anthropic(asked.clone(), "tool_use"), hello(ANTHROPIC)]);
    let answer = ask(&server, ANTHROPIC).0.unwrap();
    assert_eq!((&*answer.text, answer.input_tokens, answer.output_tokens), ("hello", 26, 14));
    let sent = &server.received()[1];
    assert_eq!(
        [&sent.path, &sent.headers["x-api-key"], &sent.headers["anthropic-version"]],
        ["/v1/messages", KEY, "2023-06-01"]
    );
    assert!(sent.body["system"].as_str().unwrap().contains("calculator") && sent.body["max_tokens"] == 20_000);
    assert_eq!(sent.body["tools"][0]["input_schema"], json!({"type": "object"}));
    let [_, assistant, results] = &sent.body["messages"].as_array().unwrap()[..] else { panic!("{sent:?}") };
    assert_eq!(*assistant, json!({"role": "assistant", "content": asked}));
    let brief = |block: &Value| json!([block["type"], block["tool_use_id"], block["is_error"]]);
    let blocks: Value = results["content"].as_array().unwrap().iter().map(brief).collect();
    assert_eq!(blocks, json!([["tool_result", "toolu_1", false], ["tool_result", "toolu_2", true]]));
}

#[test]
fn what_may_pass_is_asked_again_after_the_wait_that_is_asked_for() {
    let now = |response: Response| (response.header("retry-after", "0"), Duration::ZERO);
    let cases = [
        (Response::error(429, "slow down").header("retry-after", "0.02"), Duration::from_millis(20)),
        (
            Response::error(429, "slow").header("retry-after-ms", "5").header("retry-after", "9"),
            Duration::from_millis(5),
        ),
        (Response::error(429, "slow").header("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT"), Duration::ZERO),
        now(Response::error(529, "Overloaded")),
        now(Response::status(503, "<html>Bad day</html>")),
        now(Response::status(200, json!({"error": {"code": 502, "message": "the model is down"}}))),
    ];
    for settings in [OPENAI, ANTHROPIC] {
        for (response, asked) in cases.clone() {
            let (answer, events) = ask(&Server::new([response, hello(settings)]), settings);
            assert_eq!(answer.unwrap().text, "hello");
            assert!(matches!(events[0], Event::Retry { wait, .. } if wait == asked), "{events:?}");
        }
    }
}

#[test]
fn a_5xx_that_names_no_wait_backs_off() {
    let (answer, events) = ask(&Server::new([Response::error(500, "oops"), hello(OPENAI)]), OPENAI);
    assert!(
        answer.is_ok() && matches!(events[0], Event::Retry { wait, .. } if (375..=500).contains(&wait.as_millis()))
    );
}

#[test]
fn what_will_not_pass_fails_at_once_with_its_reason() {
    let text = |words: &str| json!([{"type": "text", "text": words}]);
    let cases = [
        (OPENAI, Response::error(401, "Incorrect API key"), "HTTP 401: Incorrect API key"),
        (
            OPENAI,
            Response::status(429, json!({"error": {"message": "Pay up", "code": "insufficient_quota"}})),
            "Pay up",
        ),
        (OPENAI, Response::openai(json!({"content": null, "refusal": "I will not"}), "stop"), "refused: I will not"),
        (OPENAI, Response::openai(json!({"content": ""}), "content_filter"), "content filter"),
        (OPENAI, Response::openai(json!({"content": "The answer is"}), "length"), "cut off"),
        (OPENAI, Response::status(200, "<html>Welcome</html>"), "not a model's reply"),
        (OPENAI, Response::status(200, "x".repeat(9 << 20)), "larger than 8 MiB"),
        (ANTHROPIC, Response::error(500, "no use").header("x-should-retry", "false"), "HTTP 500: no use"),
        (ANTHROPIC, Response::anthropic(json!([]), "refusal"), "the model refused"),
        (ANTHROPIC, Response::anthropic(text("The answer is"), "max_tokens"), "cut off"),
        (ANTHROPIC, Response::anthropic(text("The answer is"), "model_context_window_exceeded"), "cut off"),
        (ANTHROPIC, Response::says("in the other format"), "check the provider's url and kind"),
    ];
    for (settings, response, reason) in cases {
        let server = Server::new([response]);
        let error = ask(&server, settings).0.unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
        assert_eq!(server.received().len(), 1, "{error}");
    }
}

#[test]
fn an_empty_reply_is_asked_for_again() {
    for (settings, empty) in [(OPENAI, Response::says("")), (ANTHROPIC, Response::anthropic(json!([]), "end_turn"))] {
        assert_eq!(ask(&Server::new([empty, hello(settings)]), settings).0.unwrap().text, "hello");
    }
}

#[test]
fn a_timeout_falls_through_to_a_provider_of_the_other_kind() {
    let (slow, quick) = (Server::new([Response::Silence]), Server::new([hello(ANTHROPIC)]));
    let chain =
        chain(&(slow.provider("slow", "timeout = \"300ms\"\nretries = 0") + &quick.provider("quick", ANTHROPIC)));
    let (answer, events) = watch(&Agent::new("a").router(&chain));
    assert_eq!(answer.unwrap().text, "hello");
    assert!(matches!(&events[0], Event::Fallback { reason, .. } if reason == "no reply within 300ms"), "{events:?}");
}

#[test]
fn a_stop_hangs_up_on_a_request() {
    let server = Server::new([Response::Silence]);
    let (chain, stop) = (chain(&server.provider("p", "")), || !server.received().is_empty());
    assert_eq!(Agent::new("a").router(&chain).run("Go", &Context::new().stop_when(&stop)), Err(Error::Stopped));
    eventually(|| server.has_been_hung_up_on());
}

#[test]
fn a_model_that_takes_no_tools_is_given_them_in_words() {
    let written = Response::says(json!({"tool_calls": [{"name": "double", "arguments": {"n": 2}}]}));
    let server = Server::new([Response::error(400, "tiny does not support tools"), written, Response::says("4")]);
    assert_eq!(ask(&server, OPENAI).0.unwrap().text, "4");
    let sent = server.received();
    assert_eq!(Vec::from_iter(sent.iter().map(|sent| sent.body.get("tools").is_some())), [true, false, false]);
    assert!(sent[2].last_message().starts_with("Tool Execution Results"));
}

#[test]
fn a_redirect_is_followed_only_on_the_same_server() {
    for settings in [OPENAI, ANTHROPIC] {
        let other = Server::new([hello(settings)]);
        let server = Server::new([Response::status(307, "").header("location", &other.url)]);
        assert!(ask(&server, settings).0.unwrap_err().to_string().contains("redirect"));
        assert!(other.received().is_empty());

        let server = Server::new([Response::status(308, "").header("location", "/moved"), hello(settings)]);
        assert_eq!((ask(&server, settings).0.unwrap().text, &*server.received()[1].path), ("hello".into(), "/moved"));
    }
}

#[test]
fn a_key_that_is_echoed_is_in_no_error_event_or_answer() {
    let in_url = "url-4d1f";
    let echo = format!("bad key {KEY} (starting {}) for /v1?key={in_url}", &KEY[..14]);
    let server =
        Server::new([Response::error(401, &echo), Response::calls("double", json!({"n": KEY})), Response::says(&echo)]);
    let chain = chain(&server.provider("p", OPENAI).replace("/v1", &format!("/v1?key={in_url}")));
    let agent = Agent::new("a").router(&chain).tools(doubler());
    let told = format!("{:?}", [watch(&agent), watch(&agent)]);
    assert!(!told.contains(&KEY[..14]) && !told.contains(in_url), "{told}");
    assert!(told.contains("bad key [redacted] (starting [redacted]) for /v1?key=[redacted]"), "{told}");
    assert_eq!(server.received()[0].path, format!("/v1/chat/completions?key={in_url}"));
}

#[test]
fn a_provider_whose_key_is_not_set_is_not_contacted() {
    let server = Server::new([]);
    let chain = chain(&server.provider("p", "key_env = \"OTHER_KEY\""));
    assert!(run(&Agent::new("a").router(&chain)).unwrap_err().to_string().ends_with("p: OTHER_KEY is not set"));
    assert!(server.received().is_empty());
}
