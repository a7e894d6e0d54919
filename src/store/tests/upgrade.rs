//! Databases that the release of format 1 wrote.

use super::*;
use crate::plan::{Plan, StageNumber};

const FINISHED: &[u8] = include_bytes!("../../../tests/fixtures/format-1.db");
const UNFINISHED: &[u8] = include_bytes!("../../../tests/fixtures/format-1-unfinished.db");

fn format_1(bytes: &[u8], changes: &str) -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pde.db");
    fs::write(&path, bytes).unwrap();
    Connection::open(&path).unwrap().execute_batch(changes).unwrap();
    (folder, path)
}

/// The format's number, and every row of every table.
fn contents(path: &Path) -> Vec<String> {
    let db = Connection::open(path).unwrap();
    let rows = |query: &str| -> Vec<String> {
        let mut statement = db.prepare(query).unwrap();
        let columns = statement.column_count();
        let text = |row: &rusqlite::Row| Ok((0..columns).map(|column| format!("{:?}", row.get_ref(column))).collect());
        statement.query_map([], text).unwrap().map(|row| row.unwrap()).collect()
    };
    let tables = ["pragma_user_version", "workflows", "plans", "runs", "events", "outputs", "requests", "unsent"];
    tables.iter().flat_map(|table| rows(&format!("SELECT * FROM {table}"))).collect()
}

fn copies(path: &Path) -> Vec<String> {
    let names = fs::read_dir(path.parent().unwrap()).unwrap().map(|file| file.unwrap().file_name().into_string());
    let mut copies: Vec<String> = names.flatten().filter(|name| name.contains("format")).collect();
    copies.sort();
    copies
}

fn journals(store: &Store) -> Vec<Journal> {
    let runs = store.summaries().unwrap().into_iter().flat_map(|workflow| store.runs_of(workflow.id).unwrap());
    runs.map(|run| Journal::load(store, run, None).unwrap()).collect()
}

#[test]
fn every_revision_and_event_is_carried_over() {
    for fixture in [FINISHED, UNFINISHED] {
        let (_folder, path) = format_1(fixture, "");
        let store = Store::open(&path).unwrap();
        let old = Connection::open(files::beside(&path, ".format-1")).unwrap();
        let mut plans = old.prepare("SELECT id, revision, stage_count, draft FROM plans").unwrap();
        for row in plans.query_map([], |row| <(String, u32, u32, String)>::try_from(row)).unwrap() {
            let (id, number, stages, draft) = row.unwrap();
            let read = store.revision(id.parse().unwrap()).unwrap();
            assert_eq!((read.revision, read.plan.stages().len()), (number, stages as usize));
            assert_eq!(*read.plan, serde_json::from_str::<Plan>(&draft).unwrap());
        }
        let mut events =
            old.prepare("SELECT event FROM events JOIN runs ON key = run WHERE id = ? ORDER BY seq").unwrap();
        for journal in journals(&store) {
            let written = events.query_map([journal.id().to_string()], |row| row.get::<_, String>(0)).unwrap();
            let written: Vec<crate::run::Event> =
                written.map(|json| serde_json::from_str(&json.unwrap()).unwrap()).collect();
            assert!(journal.entries().iter().map(|entry| &entry.event).eq(&written));
        }
    }
}

#[test]
fn the_stages_of_format_1_are_pinned() {
    let (_folder, path) = format_1(UNFINISHED, "");
    let store = Store::open(&path).unwrap();
    let stages = store.latest_revision(store.summaries().unwrap()[0].id).unwrap().plan.stage_numbers();
    assert_eq!(stages, [0, 1, 2, 5, 7].map(StageNumber));
}

#[test]
fn pending_requests_and_unplanned_text_are_carried_over() {
    let (_folder, path) = format_1(UNFINISHED, "");
    let store = Store::open(&path).unwrap();
    assert_eq!(store.unplanned_text().unwrap().text, "Repaint the hall");
    let pending: Vec<_> = journals(&store).iter().flat_map(|run| store.unanswered(run.record()).unwrap()).collect();
    let [Request::Revise(_, plan), Request::Resume(..)] = &pending[0].1.requests[..] else { panic!("{pending:?}") };
    assert_eq!(plan.tasks()[1].work.command(), Some("echo rotated"));
}

#[test]
fn a_plan_that_only_an_event_holds_is_kept() {
    let (_whole, whole) = format_1(UNFINISHED, "");
    let (_folder, path) = format_1(UNFINISHED, "DELETE FROM plans WHERE revision > 1");
    let (whole, store) = (Store::open(&whole).unwrap(), Store::open(&path).unwrap());
    for (expected, journal) in journals(&whole).iter().zip(journals(&store)) {
        assert_eq!((journal.entries(), journal.run()), (expected.entries(), expected.run()));
        assert_eq!(store.unanswered(journal.record()).unwrap(), whole.unanswered(journal.record()).unwrap());
        assert_eq!(store.latest_revision(journal.record().workflow).unwrap().revision, 1);
    }
}

#[test]
fn a_damaged_revision_spoils_no_other() {
    let (_folder, path) = format_1(UNFINISHED, "UPDATE plans SET draft = '{' WHERE revision = 2");
    let store = Store::open(&path).unwrap();
    let latest: Vec<_> = store.summaries().unwrap().iter().map(|workflow| store.latest_revision(workflow.id)).collect();
    assert!(matches!(latest[..], [Ok(_), Err(StoreError::Corrupt(_)), Err(StoreError::Corrupt(_))]));
}

#[test]
fn the_copy_holds_what_was_only_in_the_log_and_replaces_no_earlier_copy() {
    let (folder, source) = format_1(UNFINISHED, "");
    let crashed = Connection::open(&source).unwrap();
    crashed.execute("UPDATE unsent SET text = 'only in the log'", []).unwrap();
    let path = folder.path().join("crashed.db");
    for suffix in ["", "-wal"] {
        fs::copy(files::beside(&source, suffix), files::beside(&path, suffix)).unwrap();
    }
    fs::write(files::beside(&path, ".format-1"), "earlier").unwrap();

    assert_eq!(Store::open(&path).unwrap().unplanned_text().unwrap().text, "only in the log");
    assert_eq!(fs::read(files::beside(&path, ".format-1")).unwrap(), b"earlier");
    assert_eq!(contents(&files::beside(&path, ".format-1.2")), contents(&source));
}

#[test]
fn a_failed_upgrade_leaves_format_1_as_it_was() {
    let trap = "CREATE TRIGGER trap BEFORE UPDATE ON requests BEGIN SELECT raise(ABORT, 'late failure'); END";
    let (_folder, path) = format_1(UNFINISHED, trap);
    let before = contents(&path);
    assert!(Store::open(&path).err().unwrap().to_string().contains("late failure"));
    assert_eq!((contents(&path), copies(&path)), (before, Vec::new()));
}

#[test]
fn it_is_not_upgraded_under_a_process_that_has_it_open() {
    let (_folder, path) = format_1(UNFINISHED, "");
    let earlier = Connection::open(&path).unwrap();
    earlier.execute("UPDATE unsent SET text = 'before'", []).unwrap();
    assert!(Store::open(&path).err().unwrap().to_string().contains("an earlier pde"));
    earlier.execute("UPDATE unsent SET text = 'after'", []).unwrap();
    drop(earlier);
    assert_eq!(Store::open(&path).unwrap().unplanned_text().unwrap().text, "after");
    assert_eq!(copies(&path), ["pde.db.format-1"]);
}
