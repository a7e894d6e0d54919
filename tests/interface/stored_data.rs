//! Every database that a release wrote must open whole. Each fixture lies beside the answers that it gave then.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Sandbox, column};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/{name}.db"))
}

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

fn assert_answers(fixture: &Path, sandbox: &Sandbox) {
    let answers: Value = serde_json::from_slice(&std::fs::read(fixture.with_extension("json")).unwrap()).unwrap();
    for (command, then) in answers.as_object().unwrap() {
        assert_keeps(then, &sandbox.pde(&format!("--json {command}")).json(), command);
    }
}

#[test]
fn a_stored_database_gives_the_answers_that_it_gave_when_it_was_written() {
    for fixture in fixtures() {
        assert_answers(&fixture, &copy_of(&fixture));
    }
}

#[test]
fn a_read_only_one_gives_them_too_and_is_never_written() {
    for fixture in fixtures() {
        let sandbox = copy_of(&fixture);
        sandbox.sh("chmod a-w pde.db").exits(0);
        assert_answers(&fixture, &sandbox);
        assert!(sandbox.pde("export last --format toml").exits(0).stdout.contains("[[task]]"));
        assert_eq!(sandbox.refusal("plan 'Write it'"), "DATABASE_READ_ONLY");
        assert!(std::fs::read(sandbox.database()).unwrap() == std::fs::read(&fixture).unwrap());
        assert_eq!(sandbox.sh("ls").stdout, "pde.db\n");
    }
}

#[test]
fn of_eight_processes_that_open_format_1_at_once_one_upgrades_it() {
    let fixture = fixture("format-1");
    let sandbox = copy_of(&fixture);
    let all = "for n in 1 2 3 4 5 6 7 8; do (pde list > /dev/null || echo failed >&2) & done; wait";
    assert_eq!(sandbox.sh(all).stderr, "");
    assert_eq!(sandbox.sh("ls -d *format*").stdout, "pde.db.format-1\n");
    assert_answers(&fixture, &sandbox);
}

#[test]
fn an_upgrade_that_is_killed_part_of_the_way_loses_nothing() {
    let fixture = fixture("format-1-unfinished");
    let sandbox = copy_of(&fixture);
    // SIGXFSZ ends the process at its first write past the limit, which comes later in each round.
    for blocks in (8..400).step_by(24) {
        sandbox.sh(&format!("ulimit -c 0; ulimit -f {blocks}; pde list; true"));
    }
    assert_answers(&fixture, &sandbox);
}

/// In these fixtures one run failed for want of `$FIXED`, and another's driver died with a request unanswered.
#[test]
fn its_unfinished_real_runs_are_resumed() {
    for name in ["format-1-unfinished", "format-2"] {
        let sandbox = copy_of(&fixture(name));
        let resumed = |status: &str, options: &str, task: &str| {
            let workflows = sandbox.json(&format!("list --status {status}"), 0);
            let id = &workflows.as_array().unwrap().iter().find(|found| found["mode"] == "real").unwrap()["workflowId"];
            let status = sandbox.sh(&format!("FIXED=1 pde --json resume {id} --yes {options}")).exits(0).json();
            (column(&status["tasks"], "attempts"), sandbox.pde(&format!("log {id} {task}")).stdout)
        };
        assert_eq!(resumed("failed", "--retry", "publish"), (json!([1, 3, 1]), "published v7 from built v7\n".into()));
        assert_eq!(resumed("interrupted", "", "rotate"), (json!([2, 2]), "rotated\n".into()));
    }
}

#[test]
fn the_user_is_recorded_for_what_they_do() {
    let sandbox = Sandbox::new();
    sandbox.sh("USER=ana pde plan 'Write it, then test it' && USER=bo pde report last 1 started").exits(0);
    sandbox.sh("LOGNAME=cy pde report last 1 done");
    let query = "SELECT (SELECT author FROM revisions), (SELECT author FROM runs), group_concat(author) FROM events";
    let database = rusqlite::Connection::open(sandbox.database()).unwrap();
    let authors: (String, String, String) = database.query_row(query, [], |row| row.try_into()).unwrap();
    assert_eq!(authors, ("ana".into(), "bo".into(), "bo,cy".into()));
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
