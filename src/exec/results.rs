//! Hands tasks' results to later tasks, as files and as variables. The database has the originals.

use std::collections::HashMap;
use std::ffi::{CString, OsStr};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::spawn::variable;
use crate::plan::invocation::{file_name, variable_name};
use crate::plan::{Plan, TaskId, TaskIx};
use crate::run::{Event, Progress, TaskEvent};
use crate::store::{Journal, Store, StoreError, files};

const VARIABLE_BYTES: usize = 8 << 10;
/// Of all of one task's variables, as the system limits the size of an environment.
const ALL_VARIABLES_BYTES: usize = 64 << 10;

pub struct ResultFiles {
    folder: PathBuf,
    /// How many of the journal's entries the files reflect; `None` before the first sync.
    seen: Option<usize>,
    written: HashMap<TaskId, Written>,
}

struct Written {
    attempt: u32,
    /// The result, where it fits in a variable.
    small: Option<Vec<u8>>,
}

impl ResultFiles {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, seen: None, written: HashMap::new() }
    }

    /// Updates the files from the committed journal.
    pub fn sync(&mut self, journal: &Journal, store: &Store) -> Result<(), StoreError> {
        let plan = journal.run().plan();
        let events = journal.entries()[self.seen.unwrap_or(0)..].iter().map(|entry| &entry.event);
        let changes_many = |event: &Event| {
            matches!(event, Event::RolledBack | Event::Revised(..) | Event::Task(_, TaskEvent::Reopened))
        };
        if self.seen.is_none() {
            _ = fs::remove_dir_all(&self.folder);
            _ = fs::remove_file(self.empty_file());
            files::create_private_folder(&self.folder)?;
            fs::File::options().write(true).create_new(true).mode(0o400).open(self.empty_file())?;
        }
        let tasks: Vec<TaskIx> = match self.seen.is_none() || events.clone().any(changes_many) {
            true => plan.indexes().collect(),
            false => events.filter_map(|event| plan.find(event.task()?.as_str())).collect(),
        };
        tasks.into_iter().try_for_each(|task| self.update(journal, store, task))?;
        self.seen = Some(journal.entries().len());
        Ok(())
    }

    fn update(&mut self, journal: &Journal, store: &Store, task: TaskIx) -> Result<(), StoreError> {
        let attempt = journal.run().attempt(task);
        let path = || self.folder.join(file_name(&attempt.task));
        // A failure branch reads what the failed task wrote.
        if !matches!(journal.run().task(task).progress, Progress::Completed | Progress::Failed { .. }) {
            _ = self.written.remove(&attempt.task).map(|_| fs::remove_file(path()));
        } else if self.written.get(&attempt.task).is_none_or(|written| written.attempt != attempt.number) {
            let result = store.output(journal.id(), &attempt, 0)?.stdout();
            self.keep(attempt.task, attempt.number, result)?;
        }
        Ok(())
    }

    pub fn keep(&mut self, task: TaskId, attempt: u32, result: Vec<u8>) -> io::Result<()> {
        self.write(&self.folder.join(file_name(&task)), &result)?;
        let small = (result.len() <= VARIABLE_BYTES && !result.contains(&0)).then_some(result);
        self.written.insert(task, Written { attempt, small });
        Ok(())
    }

    fn write(&self, path: &Path, result: &[u8]) -> io::Result<()> {
        // Many commands print nothing, and a link costs a small part of what a new file does.
        if result.is_empty() && fs::hard_link(self.empty_file(), path).is_ok() {
            return Ok(());
        }
        _ = fs::remove_file(path);
        files::private().write(true).create_new(true).open(path)?.write_all(result)
    }

    fn empty_file(&self) -> PathBuf {
        self.folder.with_file_name("empty")
    }

    /// The tasks that this one waits for and whose result is not empty.
    pub fn sources(&self, plan: &Plan, task: TaskIx) -> Vec<TaskIx> {
        let has_result = |written: &Written| written.small.as_ref().is_none_or(|result| !result.is_empty());
        let inputs = plan.waits_for(task).iter().map(|link| link.task);
        inputs.filter(|&input| self.written.get(&plan[input].id).is_some_and(has_result)).collect()
    }

    /// `PDE_OUTPUT_<ID>` for the tasks that this one waits for. Two ids that give the same name get neither.
    pub fn variables(&self, plan: &Plan, task: TaskIx) -> Vec<CString> {
        let inputs = || plan.waits_for(task).iter().map(|link| &plan[link.task].id);
        let mut named: HashMap<String, Option<&TaskId>> = HashMap::new();
        for id in inputs() {
            named.entry(variable_name(id)).or_insert(Some(id)).take_if(|other| *other != id);
        }
        let with_value = |id: &TaskId| {
            let (name, value) = (variable_name(id), self.written.get(id)?.small.as_ref()?);
            named.remove(&name)??;
            // As `$(command)` gives it.
            let end = value.iter().rposition(|&byte| byte != b'\n').map_or(0, |last| last + 1);
            variable(name, OsStr::from_bytes(&value[..end])).ok()
        };
        let mut room = ALL_VARIABLES_BYTES;
        let fits = |variable: &CString| room.checked_sub(variable.count_bytes()).map(|left| room = left).is_some();
        inputs().filter_map(with_value).filter(fits).collect()
    }
}
