//! 3. The loop between a model and its tools.

use std::cell::Cell;
use std::rc::Rc;

use pde::agent::*;
use serde_json::{Value, json};

use crate::script::*;

const WRITTEN_CALL: &str = r#"{"tool_calls": [{"name": "double", "arguments": {"n": 21}}]}"#;

fn agent(router: &ScriptedRouter) -> Agent<'_> {
    Agent::new("calculator").router(router).tools(doubler())
}

fn double(n: i64) -> Reply {
    calling("double", json!({"n": n}))
}

#[test]
fn a_direct_answer_takes_one_turn_and_no_tool() {
    let router = ScriptedRouter::saying([r#"{"result": 42}"#]);
    let (answer, events) = watch(&agent(&router));
    assert_eq!(answer.unwrap().json, Some(json!({"result": 42})));
    assert!(matches!(events[..], [Event::Turn { number: 1, .. }]), "{events:?}");
    assert_eq!(router.calls()[0].tools[0].name, "double");
}

#[test]
fn one_turn_of_native_calls_gets_each_result_in_order() {
    let calls = [1, 2].map(|n| ToolCall::new("double", json!({"n": n})));
    let router = ScriptedRouter::new([Reply::calling(calls), Reply::text("2 and 4")]);
    assert_eq!(run(&agent(&router)).unwrap().turns, 2);
    assert_eq!(router.tool_results(), [ToolResult::ok(2), ToolResult::ok(4)]);
    let [_, _, Message::Assistant(asked), Message::Tool(first, _), Message::Tool(second, _)] = &router.messages()[..]
    else {
        panic!("{:?}", router.messages());
    };
    assert_eq!(asked.tool_calls, [first.clone(), second.clone()]);
    assert_ne!(first.id, second.id);
}

#[test]
fn a_written_call_is_answered_by_a_user_message() {
    for reply in [WRITTEN_CALL.to_owned(), format!("Let me see.\n```json\n{WRITTEN_CALL}\n```")] {
        let router = ScriptedRouter::saying([&reply, "42"]);
        assert_eq!(run(&agent(&router)).unwrap().text, "42");
        assert_eq!(roles(&router.messages()), ["system", "user", "assistant", "user"]);
        let expected = "Tool Execution Results\n\ndouble: {\"success\":true,\"data\":42,\"error\":null}";
        assert_eq!(words(&router.messages()[3]), expected);
    }
}

#[test]
fn over_many_turns_the_messages_keep_their_order_and_tokens_add_up() {
    let replies = [double(1), Reply::text(WRITTEN_CALL), double(4), Reply::text("8")];
    let router = ScriptedRouter::new(replies.map(|reply| reply.tokens(10, 1)));
    let (answer, events) = watch(&agent(&router));
    let answer = answer.unwrap();
    assert_eq!((answer.turns, answer.input_tokens, answer.output_tokens), (4, 40, 4));
    let order = ["system", "user", "assistant", "tool", "assistant", "user", "assistant", "tool"];
    assert_eq!(roles(&router.messages()), order);
    for (call, length) in router.calls().iter().zip([2, 4, 6, 8]) {
        assert_eq!(call.messages, router.messages()[..length]);
    }
    let kinds: String = events.iter().map(|event| if matches!(event, Event::Tool(..)) { 't' } else { 'M' }).collect();
    assert_eq!(kinds, "MtMtMtM");
}

#[test]
fn whatever_goes_wrong_with_a_call_is_a_result_to_read() {
    let cases = [
        (calling("double", json!({"n": "two"})), "n must be a number"),
        (calling("triple", json!({})), "unknown tool \"triple\": this task has double"),
        (calling("double", json!("{\"n\": 2")), "bad arguments"),
        (calling("double", json!([2])), "bad arguments"),
    ];
    for (reply, error) in cases {
        let router = ScriptedRouter::new([reply, Reply::text("It did not work")]);
        assert_eq!(run(&agent(&router)).unwrap().text, "It did not work");
        let result = &router.tool_results()[0];
        assert!(
            !result.success && result.data.is_null() && result.error.as_ref().unwrap().contains(error),
            "{result:?}"
        );
    }
}

#[test]
fn at_the_cap_a_parseable_answer_succeeds() {
    let router = ScriptedRouter::new([double(1), double(2), Reply::text(r#"{"result": 4}"#)]);
    assert_eq!(run(&agent(&router).max_turns(3).expect_json()).unwrap().json, Some(json!({"result": 4})));
}

#[test]
fn at_the_cap_an_unparseable_reply_fails() {
    for last in [r#"{"result": 4, "ste"#, r#"I call {"tool_calls": [oops]}"#, r#"{"tool_calls": []}"#, " "] {
        let router = ScriptedRouter::new([double(1), Reply::text(last)]);
        assert!(matches!(run(&agent(&router).max_turns(2)), Err(Error::Unparseable(_))), "{last}");
    }
    let router = ScriptedRouter::new([double(1), Reply::text("Prose, where JSON is needed")]);
    assert!(matches!(run(&agent(&router).max_turns(2).expect_json()), Err(Error::Unparseable(_))));
}

#[test]
fn at_the_cap_asking_for_tools_fails_though_it_is_valid_json_and_runs_none() {
    for asking in [double(1), Reply::text(WRITTEN_CALL)] {
        let runs = Rc::new(Cell::new(0));
        let counted = runs.clone();
        let tool = Function("double", move |_: &Value| ToolResult::ok(counted.replace(counted.get() + 1)));
        let router = ScriptedRouter::new(vec![asking; 3]);
        assert_eq!(run(&agent(&router).tools(Tools::new().with(tool)).max_turns(3)), Err(Error::OutOfTurns(3)));
        assert_eq!((router.calls().len(), runs.get()), (3, 2));
    }
}

#[test]
fn before_the_cap_an_unparseable_reply_is_sent_back_once() {
    let router = ScriptedRouter::saying([r#"{"result": "#, r#"{"result": 4}"#]);
    assert_eq!(run(&agent(&router)).unwrap().turns, 2);
    assert!(words(&router.messages()[3]).contains("cut off"));

    let router = ScriptedRouter::saying([r#"{"result": "#, r#"{"result": "#]);
    assert!(matches!(run(&agent(&router)), Err(Error::Unparseable(_))));
}

#[test]
fn a_stop_ends_the_loop_before_the_next_tool() {
    let router = ScriptedRouter::new([double(1)]);
    let (stop, tell) = (|| !router.calls().is_empty(), |event| assert!(matches!(event, Event::Turn { .. })));
    assert_eq!(agent(&router).run("Go", &Context::new().stop_when(&stop).on_event(&tell)), Err(Error::Stopped));
}
