mod revisions;
mod upgrade;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;

use super::*;
use crate::plan::samples::sketch;
use crate::run::{Mode, Report, Request, Status, Stream};

fn saved(store: &Store) -> Workflow {
    let workflow = Workflow::new(Arc::new(sketch("a b:west", "a>b").into()));
    store.create_workflow(&workflow).unwrap();
    workflow
}

fn on_disk() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new folder?/pde.db");
    saved(&Store::open(&path).unwrap());
    (folder, path)
}

fn refused_and_untouched(path: &Path) -> StoreError {
    let before = fs::read(path).unwrap();
    let error = Store::open(path).err().unwrap();
    assert_eq!(fs::read(path).unwrap(), before);
    error
}

#[test]
fn a_journal_goes_on_from_the_same_event() {
    let store = Store::in_memory().unwrap();
    let workflow = saved(&store);
    let mut journal = Journal::begin(&workflow, Mode::Simulated, Setup::default());
    assert!(journal.step() && journal.step());
    journal.commit(&store).unwrap();
    let loaded = Journal::load(&store, store.current_run(workflow.id).unwrap().unwrap(), None).unwrap();
    assert_eq!(loaded.run(), journal.run());
}

#[test]
fn a_fork_leaves_its_parent_as_it_was() {
    let store = Store::in_memory().unwrap();
    let mut parent = Journal::begin(&saved(&store), Mode::Simulated, Setup::default());
    while parent.step() {}
    parent.commit(&store).unwrap();
    let mut fork = parent.fork(1);
    fork.apply_requests(&Request::Cancel.into()).unwrap();
    while fork.step() {}
    fork.commit(&store).unwrap();
    assert!(!parent.refresh(&store).unwrap());
    assert_eq!(
        [parent.id(), fork.id()].map(|id| store.run(id).unwrap().status),
        [Status::Completed, Status::Cancelled]
    );
}

#[test]
fn of_two_writers_the_second_is_told_and_loses_nothing_stored() {
    let store = Store::in_memory().unwrap();
    let workflow = saved(&store);
    let mut first = Journal::begin(&workflow, Mode::Reported, Setup::default());
    first.commit(&store).unwrap();
    let mut second = Journal::load(&store, first.record().clone(), None).unwrap();
    for journal in [&mut first, &mut second] {
        journal.apply_requests(&Request::Report("a".into(), Report::Started).into()).unwrap();
    }
    first.commit(&store).unwrap();
    assert!(matches!(second.commit(&store), Err(StoreError::WriteConflict)));
    assert!(second.entries().is_empty() && second.refresh(&store).unwrap());
    let mut rival = Journal::begin(&workflow, Mode::Real, Setup::default());
    assert!(matches!(rival.commit(&store), Err(StoreError::WriteConflict)));
}

#[test]
fn requests_are_granted_together_or_not_at_all() {
    let mut journal = Journal::begin(&saved(&Store::in_memory().unwrap()), Mode::Simulated, Setup::default());
    assert!(journal.apply_requests(&vec![Request::Pause, Request::Approve("a".into())].into()).is_err());
    assert_eq!((journal.entries().len(), journal.run().status()), (0, Status::Running));
}

#[test]
fn a_cut_in_an_output_is_marked() {
    let chunk = |position, offset, stream, text: &str| Chunk { position, offset, stream, bytes: text.into() };
    let head = [chunk(0, 0, Stream::Stdout, "ab"), chunk(2, 0, Stream::Stderr, "!")];
    let ending_at = |offset| Output([&head[..], &[chunk(10, offset, Stream::Stdout, "z")]].concat());
    assert_eq!(ending_at(9).merged(), b"ab!\n[pde: 7 bytes cut here]\nz");
    assert_eq!(ending_at(9).stdout(), b"ab\n[pde: 7 bytes cut here]\nz");
    assert_eq!(ending_at(2).stdout(), b"abz", "only the other stream was cut");
}

#[test]
fn a_lock_has_one_holder_and_readers_see_it() {
    let (_folder, path) = on_disk();
    let (store, run) = (Store::open(&path).unwrap(), crate::plan::RunId::fresh());
    assert!(!store.driver_state(run).unwrap().is_driven());
    let _lock = store.try_lock(run).unwrap().unwrap();
    assert!(store.driver_state(run).unwrap().is_driven() && store.try_lock(run).unwrap().is_none());
}

#[test]
fn a_read_only_database_is_read_but_not_written() {
    let (_folder, path) = on_disk();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o444)).unwrap();
    let store = Store::open(&path).unwrap();
    let id = store.summaries().unwrap()[0].id;
    assert!(matches!(store.delete_workflow(id, &[]), Err(StoreError::ReadOnly)));
    assert!(!path.with_extension("db-wal").exists());
}

#[test]
fn newer_foreign_and_damaged_files_are_left_untouched() {
    let (folder, path) = on_disk();
    Connection::open(&path).unwrap().pragma_update(None, "user_version", 99).unwrap();
    assert!(matches!(refused_and_untouched(&path), StoreError::Newer { found: 99, .. }));

    let foreign = folder.path().join("foreign.db");
    Connection::open(&foreign).unwrap().execute_batch("CREATE TABLE recipes (name)").unwrap();
    assert!(matches!(refused_and_untouched(&foreign), StoreError::Corrupt(_)));

    for garbage in ["x", &"not a database ".repeat(100)] {
        fs::write(&path, garbage).unwrap();
        assert!(matches!(refused_and_untouched(&path), StoreError::Corrupt(_)));
    }
}

#[test]
fn who_asked_when_and_why_is_stored_with_what_they_caused() {
    let store = Store::in_memory().unwrap();
    let mut journal = Journal::begin(&saved(&store), Mode::Reported, Setup::default());
    journal.commit(&store).unwrap();
    let happened_at = "2027-03-01T09:00Z".parse().ok();
    let attribution = Attribution { author: Some("ana".into()), happened_at, reason: Some("it was urgent".into()) };
    let batch = RequestBatch { attribution: attribution.clone(), ..Request::Report("a".into(), Report::Done).into() };
    store.post(journal.record(), &batch).unwrap();
    let (id, received) = store.unanswered(journal.record()).unwrap().remove(0);
    journal.answer(id, &received);
    journal.append(journal.run().next_without_driver().unwrap());
    journal.commit(&store).unwrap();

    let loaded = Journal::load(&store, store.run(journal.id()).unwrap(), None).unwrap();
    for journal in [loaded.fork(3), loaded] {
        assert_eq!([0, 1, 2].map(|entry| journal.attribution(entry)), [Some(&attribution), Some(&attribution), None]);
        assert_eq!(journal.record().attribution, Attribution::current_user());
    }
}

#[test]
fn a_secret_parameter_is_given_to_the_run_and_never_stored() {
    let (store, mut draft) = (Store::in_memory().unwrap(), sketch("a", ""));
    draft.settings.parameters = serde_json::from_str(r#"[{"name": "KEY", "secret": true}, {"name": "TAG"}]"#).unwrap();
    let workflow = Workflow::new(Arc::new(draft.into()));
    store.create_workflow(&workflow).unwrap();
    let variables = [("KEY".into(), "hidden".into()), ("TAG".into(), "v2".into())].into();
    let mut journal = Journal::begin(&workflow, Mode::Real, Setup { variables, ..Setup::default() });
    journal.commit(&store).unwrap();
    assert_eq!(journal.record().setup.variables.len(), 2);
    assert_eq!(store.run(journal.id()).unwrap().setup.variables, [("TAG".into(), "v2".into())].into());
}

#[test]
#[cfg(target_os = "linux")]
fn a_lock_outlasts_its_file_and_is_not_shared_with_a_copy_of_the_database() {
    let (_folder, path) = on_disk();
    fs::copy(&path, path.with_extension("copy")).unwrap();
    let (store, run) = (Store::open(&path).unwrap(), crate::plan::RunId::fresh());
    let _lock = store.try_lock(run).unwrap().unwrap();
    fs::remove_dir_all(store.side_folder().unwrap()).unwrap();
    assert!(store.driver_state(run).unwrap().is_driven() && store.try_lock(run).unwrap().is_none());
    assert!(Store::open(&path.with_extension("copy")).unwrap().try_lock(run).unwrap().is_some());
}

#[test]
fn a_commit_is_synced_past_the_disks_cache() {
    let (_folder, path) = on_disk();
    let store = Store::open(&path).unwrap();
    let setting = |name| store.db.pragma_query_value(None, name, |row| row.get::<_, i64>(0)).unwrap();
    assert_eq!(["synchronous", "fullfsync", "checkpoint_fullfsync"].map(setting), [2, 1, 1]);
}

#[test]
fn a_read_only_database_behind_a_symbolic_link_is_read_with_its_log() {
    let (folder, path) = on_disk();
    let writer = Store::open(&path).unwrap();
    saved(&writer);
    fs::set_permissions(&path, fs::Permissions::from_mode(0o400)).unwrap();
    let link = folder.path().join("link.db");
    std::os::unix::fs::symlink(&path, &link).unwrap();
    assert_eq!(Store::open(&link).unwrap().summaries().unwrap().len(), 2);
}
