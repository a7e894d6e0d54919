//! 7. No router, JSON in every wrapping, and tools that misbehave.

use pde::agent::*;
use serde_json::{Value, json};

use crate::script::*;

const OBJECT: &str = r#"{"a": [1, 2], "b": {"c": "} ``` \" {"}, "d": true}"#;

fn encoded(text: &str, times: usize) -> String {
    (0..times).fold(text.to_owned(), |text, _| json!(text).to_string())
}

fn wrappings(json: &str) -> [String; 5] {
    [
        json.into(),
        format!("```json\n{json}\n```"),
        format!("Sure [1], with {{braces}} and \"quotes\":\n```\n{json}\n```\nAnything else?"),
        format!("The answer is {json}, see [2] :-[ sorry"),
        format!("<think>Perhaps {{\"a\": 0}}, or {{\"a\"</think>\n{json}"),
    ]
}

#[test]
fn with_no_router_the_error_says_how_to_configure_one() {
    let (bare, empty) = (Agent::new("a"), Chain::new([]));
    for error in [run(&bare), run(&Agent::new("a").router(&empty))].map(Result::unwrap_err) {
        assert_eq!(error, Error::NoRouter);
        assert!(["PDE_MODEL_URL", "models.toml"].iter().all(|words| error.to_string().contains(words)));
    }
}

#[test]
fn json_is_found_in_every_wrapping_with_up_to_three_reparses() {
    let expected: Value = serde_json::from_str(OBJECT).unwrap();
    for reply in (0..=3).flat_map(|times| wrappings(&encoded(OBJECT, times))) {
        assert_eq!(extract_json(&reply).as_ref(), Ok(&expected), "{reply}");
        let router = ScriptedRouter::saying([&reply]);
        assert_eq!(run(&Agent::new("a").router(&router).expect_json()).unwrap().json.as_ref(), Some(&expected));
    }
    assert_eq!(extract_json(&encoded(&wrappings(OBJECT)[1], 1)), Ok(expected));
}

#[test]
fn a_fourth_reparse_is_an_error() {
    for reply in (4..=6).flat_map(|times| wrappings(&encoded(OBJECT, times))) {
        assert_eq!(extract_json(&reply), Err(JsonError::TooDeep), "{reply}");
    }
}

#[test]
fn json_that_is_cut_anywhere_never_gives_a_part() {
    for whole in [OBJECT, r#"[{"a": 1}, {"b": [2]}]"#, "[1, [2], [3]]"] {
        for cut in (1..whole.len()).map(|end| &whole[..end]) {
            assert_eq!(extract_json(cut), Err(JsonError::Truncated), "{cut}");
            for reply in (0..=2).flat_map(|times| wrappings(&encoded(cut, times))) {
                assert!(extract_json(&reply).is_err(), "{reply}");
            }
        }
    }
}

#[test]
fn broken_json_gives_no_part_and_prose_gives_nothing() {
    for broken in [r#"{"a": [1, 2], oops}"#, r#"{tasks: [{"id": 1}]}"#, r#"{"a": {"b": 1},}"#] {
        assert!(matches!(extract_json(broken), Err(JsonError::Malformed(_))), "{broken}");
    }
    for prose in ["", "42", "\"hello\"", "Use {name} or [a link](there)."] {
        assert_eq!(extract_json(prose), Err(JsonError::NotFound), "{prose}");
    }
    assert!(extract_json(&"[".repeat(100_000)).is_err());
}

#[test]
fn a_tool_that_panics_is_a_result_and_the_work_goes_on() {
    let tools = doubler().with(Function("explode", |_: &Value| -> ToolResult { panic!("boom") }));
    let router =
        ScriptedRouter::new([calling("explode", json!({})), calling("double", json!({"n": 2})), Reply::text("4")]);
    assert_eq!(run(&Agent::new("a").router(&router).tools(tools)).unwrap().text, "4");
    assert_eq!(router.tool_results(), [ToolResult::failed("the tool crashed: boom"), ToolResult::ok(4)]);
}

#[test]
fn a_tools_output_is_bounded_and_keeps_both_ends() {
    for flood in [json!(format!("start{}end", "é".repeat(1 << 20))), json!([["start"], vec!["many"; 100_000], ["end"]])]
    {
        let tools = Tools::new().with(Function("flood", move |_: &Value| ToolResult::ok(flood.clone())));
        let data = tools.call(&ToolCall::new("flood", json!({})), &Context::new()).data;
        let text = data.as_str().unwrap();
        assert!(text.len() < 33 << 10 && ["start", "bytes left out", "end"].iter().all(|words| text.contains(words)));
    }
}
