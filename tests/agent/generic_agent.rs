//! 4. One agent serves every role, and hooks change its prompt and its result.

use pde::agent::*;
use serde_json::json;

use crate::script::*;

#[test]
fn only_the_role_sets_two_agents_apart() {
    let router = ScriptedRouter::saying(["a", "b"]);
    let prompts = ["security reviewer", "translator"].map(|role| {
        run(&Agent::new(role).router(&router)).unwrap();
        let prompt = words(&router.messages()[0]).to_owned();
        assert!(prompt.contains(role));
        prompt.replace(role, "")
    });
    assert_eq!(prompts[0], prompts[1]);
}

#[test]
fn hooks_override_the_prompts() {
    struct Terse;
    impl Hooks for Terse {
        fn system_prompt(&self, usual: String) -> String {
            format!("Be terse. {usual}")
        }
        fn user_prompt(&self, task: String) -> String {
            task.to_uppercase()
        }
    }
    let router = ScriptedRouter::saying(["ok"]);
    assert_eq!(run(&Agent::new("poet").router(&router).hooks(&Terse)).unwrap().text, "ok");
    assert!(words(&router.messages()[0]).starts_with("Be terse. Your role: poet."));
    assert_eq!(words(&router.messages()[1]), "DO THE TASK");
}

struct Score;

impl Hooks for Score {
    fn handle_result(&self, mut answer: Answer) -> Result<Answer, String> {
        let score = answer.json.as_ref().and_then(|json| json["score"].as_u64()).ok_or("the score is missing")?;
        answer.text = format!("{score} out of 10");
        Ok(answer)
    }
}

#[test]
fn a_hook_reshapes_the_result_before_the_contract_sees_it() {
    let router = ScriptedRouter::saying([r#"{"score": 7}"#]);
    let contract = Contract::new().ensures([Check::OutputContains("out of 10".into())]);
    assert_eq!(run(&Agent::new("judge").router(&router).hooks(&Score).contract(contract)).unwrap().text, "7 out of 10");
}

#[test]
fn a_hook_that_refuses_a_result_sends_it_back_once() {
    let router = ScriptedRouter::saying(["Good", r#"{"score": 9}"#]);
    assert_eq!(run(&Agent::new("judge").router(&router).hooks(&Score)).unwrap().text, "9 out of 10");
    assert!(words(&router.messages()[3]).contains("the score is missing"));

    let router = ScriptedRouter::saying(["Good", "Very good"]);
    let refused = run(&Agent::new("judge").router(&router).hooks(&Score));
    assert_eq!(refused, Err(Error::Unparseable("the score is missing".into())));
}

#[test]
fn an_agent_has_only_the_tools_that_it_lists() {
    let router = ScriptedRouter::new([calling("run_command", json!({"command": "true"})), Reply::text("I cannot")]);
    run(&Agent::new("reader").router(&router).tools(Tools::standard(["read_file"]).unwrap())).unwrap();
    assert_eq!(Vec::from_iter(router.calls()[0].tools.iter().map(|tool| &tool.name)), ["read_file"]);
    assert!(router.tool_results()[0].error.as_ref().unwrap().starts_with("unknown tool"));
    assert_eq!(Tools::standard(["browse"]).err(), Some(Error::UnknownTool("browse".into())));
}
