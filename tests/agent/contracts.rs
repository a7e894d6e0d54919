//! 6. What must hold before and after an agent's work.

use std::cell::RefCell;

use pde::agent::*;
use serde_json::json;

use crate::script::*;

/// Records commands, of which only `true` succeeds.
#[derive(Default)]
struct ScriptedShell(RefCell<Vec<String>>);

impl Shell for ScriptedShell {
    fn run(&self, command: &str) -> Result<ShellOutput, String> {
        self.0.borrow_mut().push(command.into());
        Ok(ShellOutput::new(i32::from(command != "true"), ""))
    }
}

fn run_under(contract: Contract, router: &ScriptedRouter, shell: &ScriptedShell) -> Result<Answer, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("input.txt"), "").unwrap();
    let agent = Agent::new("a").router(router).tools(Tools::standard(["write_file"]).unwrap()).contract(contract);
    agent.run("Go", &Context::new().in_folder(folder.path()).with_shell(shell))
}

fn fields(names: &[&str]) -> Check {
    Check::JsonFields(names.iter().map(|name| name.to_string()).collect())
}

#[test]
fn a_failed_precondition_means_that_no_model_is_called() {
    for (check, named) in
        [(Check::FileExists("gone.txt".into()), "gone.txt"), (Check::StateCheck("false".into()), "false")]
    {
        let router = ScriptedRouter::new([]);
        let error = run_under(Contract::new().requires([check]), &router, &ScriptedShell::default()).unwrap_err();
        assert!(matches!(&error, Error::Precondition(why) if why.contains(named)), "{error:?}");
        assert!(router.calls().is_empty());
    }
}

#[test]
fn a_failed_postcondition_fails_the_attempt_and_says_what_is_missing() {
    let cases = [
        (fields(&["verdict", "risks"]), "lacks risks"),
        (Check::OutputContains("approved".into()), "approved"),
        (Check::FileExists("report.md".into()), "report.md"),
        (Check::StateCheck("false".into()), "false"),
    ];
    for (check, named) in cases {
        let router = ScriptedRouter::saying([r#"{"verdict": "ship"}"#]);
        let error = run_under(Contract::new().ensures([check]), &router, &ScriptedShell::default()).unwrap_err();
        assert!(matches!(&error, Error::Postcondition(why) if why.contains(named)), "{error:?}");
        assert_eq!(router.calls().len(), 1);
    }
}

#[test]
fn when_both_hold_the_answer_stands() {
    let write = calling("write_file", json!({"path": "report.md", "content": "fine"}));
    let router =
        ScriptedRouter::new([write, Reply::text("Here:\n```json\n{\"verdict\": \"ship\", \"risks\": []}\n```")]);
    let contract =
        Contract::new().requires([Check::FileExists("input.txt".into()), Check::StateCheck("true".into())]).ensures([
            fields(&["verdict", "risks"]),
            Check::FileExists("report.md".into()),
            Check::StateCheck("true".into()),
        ]);
    let shell = ScriptedShell::default();
    assert_eq!(run_under(contract, &router, &shell).unwrap().text, r#"{"verdict":"ship","risks":[]}"#);
    assert_eq!(shell.0.take(), ["true", "true"]);
    assert!(words(&router.messages()[0]).contains(r#""verdict" and "risks""#));
}
