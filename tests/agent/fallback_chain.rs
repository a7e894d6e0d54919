//! 5. A provider that fails hands over to the next.

use std::time::Duration;

use pde::agent::*;
use serde_json::json;

use crate::script::*;

fn busy(wait: Duration) -> Result<Reply, ProviderError> {
    Err(ProviderError::Busy("HTTP 429".into(), Some(wait)))
}

#[test]
fn when_one_fails_the_next_answers_and_the_rest_are_not_asked() {
    let failures = [
        ProviderError::Rejected("HTTP 401".into()),
        ProviderError::Refused("I will not".into()),
        ProviderError::Truncated,
    ];
    for failure in failures {
        let [first, second, third] = [
            ScriptedProvider::new([Err(failure.clone())]),
            ScriptedProvider::answering("hello"),
            ScriptedProvider::new([]),
        ];
        let chain = Chain::new([first.route("first"), second.route("second"), third.route("third")]);
        let (answer, events) = watch(&Agent::new("a").router(&chain));
        assert_eq!(answer.unwrap().text, "hello");
        let [Event::Fallback { provider: failed, reason, .. }, Event::Turn { provider, model, .. }] = &events[..]
        else {
            panic!("{events:?}");
        };
        assert_eq!([failed, reason, provider, model], ["first", &failure.to_string(), "second", "second-default"]);
        assert!(third.models().is_empty());
    }
}

#[test]
fn when_all_fail_one_error_lists_each_reason() {
    let (first, second) =
        (ScriptedProvider::rejecting("bad key"), ScriptedProvider::new([Err(ProviderError::Refused("no".into()))]));
    let chain = Chain::new([first.route("first"), second.route("second")]);
    let error = run(&Agent::new("a").router(&chain)).unwrap_err();
    assert_eq!(error.to_string(), "no provider answered: first: bad key; second: the model refused: no");
}

#[test]
fn a_busy_provider_is_asked_again_and_after_giving_up_is_asked_last() {
    let first = ScriptedProvider::new(vec![busy(Duration::ZERO); 3]);
    let second = ScriptedProvider::new([Ok(calling("double", json!({"n": 1}))), Ok(Reply::text("2"))]);
    let chain = Chain::new([first.route("first"), second.route("second")]);
    let (answer, events) = watch(&Agent::new("a").router(&chain).tools(doubler()));
    assert_eq!((answer.unwrap().turns, first.models().len()), (2, 3));
    assert!(matches!(events[..3], [Event::Retry { .. }, Event::Retry { .. }, Event::Fallback { .. }]), "{events:?}");
}

#[test]
fn a_wait_of_over_a_minute_is_a_failure_and_a_shorter_one_can_be_stopped() {
    let provider = ScriptedProvider::new([busy(Duration::from_secs(3600)), busy(Duration::from_secs(59))]);
    let chain = Chain::new([provider.route("only")]);
    let agent = Agent::new("a").router(&chain);
    assert!(run(&agent).unwrap_err().to_string().ends_with("a wait of 3600s)"));

    let is_waiting = std::cell::Cell::new(false);
    let (stop, tell) = (|| is_waiting.get(), |_| is_waiting.set(true));
    assert_eq!(agent.run("Go", &Context::new().stop_when(&stop).on_event(&tell)), Err(Error::Stopped));
}

#[test]
fn an_empty_reply_is_asked_to_go_on_once() {
    let (first, second) = (ScriptedProvider::new(vec![Ok(Reply::text(" ")); 2]), ScriptedProvider::answering("hello"));
    let chain = Chain::new([first.route("first"), second.route("second")]);
    assert_eq!(run(&Agent::new("a").router(&chain)).unwrap().text, "hello");
    assert!(words(&first.last_request().messages[2]).contains("continue"));
    assert_eq!(second.last_request().messages.len(), 2);
}

#[test]
fn a_provider_without_native_tools_takes_over_a_native_conversation_in_words() {
    let first = ScriptedProvider::new([Ok(calling("double", json!({"n": 4}))), Err(ProviderError::Truncated)]);
    let second = ScriptedProvider::answering("8");
    let chain = Chain::new([first.route("first"), second.route("second").native_tools(false)]);
    run(&Agent::new("a").router(&chain).tools(doubler())).unwrap();
    let Request { messages, tools, .. } = second.last_request();
    assert!(tools.is_empty());
    assert_eq!(roles(&messages), ["system", "user", "assistant", "user"]);
    assert!(words(&messages[0]).contains(r#""name":"double""#) && words(&messages[0]).contains("tool_calls"));
    assert!(words(&messages[3]).starts_with("Tool Execution Results") && words(&messages[3]).contains(r#""data":8"#));
}
