//! Every database that a release wrote must open whole. Each fixture lies beside the answers that it gave then.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::Sandbox;

fn fixtures() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let databases: Vec<PathBuf> = files.filter(|path| path.extension().is_some_and(|kind| kind == "db")).collect();
    assert!(!databases.is_empty());
    databases
}

fn copy_of(fixture: &Path) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("pde.db", std::fs::read(fixture).unwrap());
    sandbox
}

/// A later version may add fields, and must keep every value.
#[track_caller]
fn assert_keeps(then: &Value, now: &Value, place: &str) {
    match (then, now) {
        (Value::Object(then), Value::Object(_)) => {
            then.iter().for_each(|(key, value)| assert_keeps(value, &now[key], &format!("{place}.{key}")))
        }
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => {
            then.iter().zip(now).for_each(|(then, now)| assert_keeps(then, now, place))
        }
        _ => assert_eq!(then, now, "{place}"),
    }
}

#[test]
fn a_stored_database_gives_the_answers_that_it_gave_when_it_was_written() {
    for fixture in fixtures() {
        let answers: Value = serde_json::from_slice(&std::fs::read(fixture.with_extension("json")).unwrap()).unwrap();
        let sandbox = copy_of(&fixture);
        for (command, then) in answers.as_object().unwrap() {
            assert_keeps(then, &sandbox.pde(&format!("--json {command}")).json(), command);
        }
    }
}

#[test]
fn its_unfinished_simulations_go_on_to_their_end() {
    for fixture in fixtures() {
        let sandbox = copy_of(&fixture);
        let failed = sandbox.json("list --status failed", 0);
        let simulated = failed.as_array().unwrap().iter().find(|workflow| workflow["mode"] == "simulated").unwrap();
        let resumed = sandbox.json(&format!("resume {} --rollback last", simulated["workflowId"]), 0);
        assert_eq!(resumed["status"], "completed");
    }
}

/// Fails when a released migration is edited, where a new one was needed.
#[test]
fn once_opened_it_has_the_tables_of_a_new_database() {
    let columns = |sandbox: &Sandbox| -> Vec<(String, String, String)> {
        sandbox.json("plan 'Write the report'", 0);
        let database = rusqlite::Connection::open(sandbox.path("pde.db")).unwrap();
        let sql = "SELECT t.name, c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c ORDER BY 1, 2";
        let mut query = database.prepare(sql).unwrap();
        query.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect()
    };
    for fixture in fixtures() {
        assert_eq!(columns(&copy_of(&fixture)), columns(&Sandbox::new()));
    }
}
