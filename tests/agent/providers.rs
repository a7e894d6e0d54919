//! What particular providers need, on a loopback server that behaves as each is documented to.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use pde::agent::*;
use serde_json::{Value, json};

use crate::planning::good_plan;
use crate::script::{doubler, watch};
use crate::server::{Response, Server};
use crate::support::{Sandbox, column};

const ANTHROPIC: &str = "kind = \"anthropic\"";

fn ask_chain(config: &str) -> (Result<Answer, Error>, Vec<Event>) {
    watch(&Agent::new("calculator").router(&Chain::from_config(config, |_| None).unwrap()).tools(doubler()))
}

fn ask(server: &Server, settings: &str) -> (Result<Answer, Error>, Vec<Event>) {
    ask_chain(&server.provider("p", settings))
}

fn reasoned_call() -> Value {
    let function = json!({"name": "double", "arguments": "{ \"n\": 21 }"});
    let call = json!({"id": "c1", "type": "function", "function": function, "extra_content": {"google": {"thought_signature": "c2ln"}}});
    json!({"role": "assistant", "content": "", "reasoning_content": "", "reasoning_details": [{"data": "e30"}], "tool_calls": [call]})
}

#[test]
fn a_model_gets_its_own_message_back_unchanged() {
    let server = Server::new([Response::openai(reasoned_call(), "tool_calls"), Response::says("42")]);
    ask(&server, "").0.unwrap();
    assert_eq!(server.received()[1].body["messages"][2], reasoned_call());

    let thinking = |words| json!({"type": "thinking", "thinking": words, "signature": words});
    let call = |id| json!({"type": "tool_use", "id": id, "name": "double", "input": {"n": 1}});
    let blocks = json!([thinking("a"), call("t1"), {"type": "new_kind"}, {"type": "redacted_thinking", "data": "b"}, call("t2")]);
    let done = Response::anthropic(json!([{"type": "text", "text": "2"}]), "end_turn");
    let server = Server::new([Response::anthropic(blocks.clone(), "tool_use"), done]);
    ask(&server, ANTHROPIC).0.unwrap();
    assert_eq!(server.received()[1].body["messages"][1]["content"], blocks);
}

#[test]
fn another_provider_gets_none_of_the_first_ones_fields() {
    let (first, second) =
        (Server::new([Response::openai(reasoned_call(), "tool_calls")]), Server::new([Response::says("42")]));
    ask_chain(&(first.provider("p", "") + &second.provider("p", ""))).0.unwrap();
    let call = json!({"id": "c1", "type": "function", "function": {"name": "double", "arguments": "{\"n\":21}"}});
    assert_eq!(
        second.received()[0].body["messages"][2],
        json!({"role": "assistant", "content": null, "tool_calls": [call]})
    );
}

#[test]
fn a_request_adapts_to_what_the_error_asks_for_and_stays_so() {
    let server = Server::new([
        Response::error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        Response::error(400, "To use function tools, use /v1/responses or set reasoning_effort to 'none'."),
        Response::calls("double", json!({"n": 21})),
        Response::says("42"),
    ]);
    assert_eq!(
        ask(&server, "max_tokens = 99\nextra = { seed = 7, provider = { order = [\"a\"] } }").0.unwrap().text,
        "42"
    );
    let last = &server.received()[3].body;
    let sent = ["max_tokens", "max_completion_tokens", "reasoning_effort", "seed", "provider"].map(|key| &last[key]);
    assert_eq!(json!(sent), json!([null, 99, "none", 7, {"order": ["a"]}]));

    let server = Server::new(vec![Response::error(400, "max_tokens: 20000 > 8192, which is the maximum"); 3]);
    assert!(ask(&server, ANTHROPIC).0.is_err());
    assert_eq!(Vec::from_iter(server.received().iter().map(|sent| sent.body["max_tokens"].clone())), [20_000, 8192]);
}

#[test]
fn only_a_known_good_ending_is_a_success() {
    for ending in ["insufficient_system_resource", "aborted", "content_filter: SAFETY", "model_length", "brand_new"] {
        let without_message = Response::status(200, json!({"choices": [{"finish_reason": ending}]}));
        for response in [Response::openai(json!({"content": "The answer is"}), ending), without_message] {
            let error = ask(&Server::new([response]), "retries = 0").0.unwrap_err().to_string();
            assert!(error.contains("cut off") || error.contains("content filter"), "{ending}: {error}");
        }
    }
    let failed = Response::anthropic(json!([{"type": "text", "text": "{"}]), "schema_enforcement_failed");
    assert!(ask(&Server::new([failed]), ANTHROPIC).0.unwrap_err().to_string().contains("schema_enforcement_failed"));
}

#[test]
fn the_upstream_reason_is_said_and_the_delay_in_an_error_is_waited() {
    let raw = json!({"object": "error", "message": "Unexpected role"}).to_string();
    let wrapped = json!({"error": {"message": "Provider returned error", "code": 400, "metadata": {"raw": raw}}});
    let error = ask(&Server::new([Response::status(400, wrapped)]), "").0.unwrap_err();
    assert!(error.to_string().ends_with("Provider returned error: Unexpected role"), "{error}");

    let listed = json!([{"error": {"code": 429, "message": "Slow down", "details": [{}, {"retryDelay": "0.03s"}]}}]);
    let (_, events) = ask(&Server::new([Response::status(429, listed), Response::says("hello")]), "");
    let Event::Retry { reason, wait, .. } = &events[0] else { panic!("{events:?}") };
    assert_eq!((&**reason, *wait), ("HTTP 429: Slow down", Duration::from_millis(30)));
}

#[test]
fn a_prompt_that_was_cut_gives_a_warning() {
    let text = "Write the parser. ".repeat(3000);
    for (prompt_tokens, warns) in [(4096, true), (13_000, false)] {
        let choice = json!({"message": {"content": r#"{"tasks": [{"id": "a", "title": "Write it"}]}"#}, "finish_reason": "stop"});
        let server = Server::new([Response::status(
            200,
            json!({"choices": [choice], "usage": {"prompt_tokens": prompt_tokens}}),
        )]);
        let ran = Sandbox::new().feed(&format!("{} pde plan --model --no-save", server.variables()), &text).exits(0);
        assert_eq!(ran.stderr.contains("read only 4096 tokens"), warns, "{}", ran.stderr);
    }
}

#[test]
fn roles_alternate_after_an_empty_reply() {
    let roles = |server: &Server| column(&server.received().last().unwrap().body["messages"], "role");
    let server = Server::new([Response::says(""), Response::says("hello")]);
    ask(&server, "").0.unwrap();
    assert_eq!(roles(&server), json!(["system", "user"]));
    let server = Server::new([Response::calls("double", json!({"n": 1})), Response::says(""), Response::says("2")]);
    ask(&server, "").0.unwrap();
    assert_eq!(roles(&server), json!(["system", "user", "assistant", "tool", "assistant", "user"]));
}

#[test]
fn reasoning_without_an_opening_tag_is_dropped() {
    let answer = |reply: &str| ask(&Server::new([Response::says(reply)]), "").0.unwrap().text;
    assert_eq!(answer("Perhaps {\"n\": 1}? No.\n</think>\n\n42"), "42");
    for kept in ["Models end with `</think>`.", r#"{"tag": "a </think> b"}"#] {
        assert_eq!(answer(kept), kept);
    }
}

/// Takes one connection, and passes it on to the server whatever name it asks for.
fn socks_proxy(server: &Server) -> (String, std::thread::JoinHandle<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("socks5h://{}", listener.local_addr().unwrap());
    let target = server.url.trim_start_matches("http://").trim_end_matches("/v1").to_owned();
    let serve = move || {
        let mut client = listener.accept().unwrap().0;
        let read = |client: &mut TcpStream, count: usize| {
            let mut bytes = vec![0; count];
            client.read_exact(&mut bytes).map(|()| bytes).unwrap()
        };
        let methods = read(&mut client, 2)[1];
        read(&mut client, methods.into());
        client.write_all(&[5, 0]).unwrap();
        let length = read(&mut client, 5)[4].into();
        let name = String::from_utf8(read(&mut client, length + 2)[..length].into()).unwrap();
        client.write_all(&[5, 0, 0, 1, 127, 0, 0, 1, 0, 0]).unwrap();
        let upstream = TcpStream::connect(target).unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| std::io::copy(&mut &upstream, &mut &client));
            _ = std::io::copy(&mut &client, &mut &upstream);
            _ = upstream.shutdown(std::net::Shutdown::Both);
        });
        name
    };
    (address, std::thread::spawn(serve))
}

#[test]
fn a_socks_proxy_is_used() {
    let server = Server::new([good_plan()]);
    let (proxy, asked_for) = socks_proxy(&server);
    let command = format!("ALL_PROXY={proxy} PDE_MODEL_URL=http://model.invalid/v1 PDE_MODEL=m pde plan '???' --model");
    assert!(Sandbox::new().sh(&command).exits(0).stdout.contains("Fuzz the parser"));
    assert_eq!(asked_for.join().unwrap(), "model.invalid");
}
