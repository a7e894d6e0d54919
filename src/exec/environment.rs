//! What all the jobs of a run share.

use std::collections::BTreeMap;
use std::ffi::{CString, OsString};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tokio::sync::mpsc;

use super::agent::Models;
use super::driver::Notice;
use super::secrets::Secrets;
use super::spawn::variable;
use super::survivors::{Survivors, Tag};
use crate::plan::RunId;
use crate::run::AttemptId;

pub struct RunEnvironment {
    pub folder: PathBuf,
    /// The folder of `$PDE_OUTPUTS`.
    pub outputs: PathBuf,
    pub environment: Vec<CString>,
    pub has_own_path: bool,
    pub secrets: Secrets,
    pub null_device: File,
    /// Where the task's own command runs in the foreground.
    pub terminal: Option<File>,
    pub survivors: Survivors,
    pub models: Models,
    pub notices: mpsc::UnboundedSender<Notice>,
}

impl RunEnvironment {
    /// With this process's variables, and with no secrets and no terminal.
    pub fn new(
        run: RunId,
        folder: &Path,
        scratch: &Path,
        models: Models,
        notices: mpsc::UnboundedSender<Notice>,
    ) -> io::Result<Self> {
        let (outputs, survivors) = (scratch.join("outputs"), Survivors::recording(run, scratch.into())?);
        let is_stale = |name: &OsString| {
            survivors.is_marker(name)
                || name.to_str().is_some_and(|name| {
                    ["PDE_OUTPUT_", "PDE_PARAM_"].iter().any(|prefix| name.starts_with(prefix))
                        || ["PDE_TASK_ID", "PDE_ATTEMPT", "PDE_PROMPT_FILE"].contains(&name)
                })
        };
        let mut variables: BTreeMap<_, _> = std::env::vars_os().filter(|(name, _)| !is_stale(name)).collect();
        variables.insert("PWD".into(), folder.into());
        variables.insert("PDE_RUN_ID".into(), run.to_string().into());
        variables.insert("PDE_OUTPUTS".into(), outputs.clone().into());
        Ok(Self {
            folder: folder.into(),
            outputs,
            environment: variables.iter().map(|(name, value)| variable(name, value)).collect::<io::Result<_>>()?,
            has_own_path: path_has_relative_folder(),
            secrets: Secrets::default(),
            terminal: None,
            null_device: File::open("/dev/null")?,
            survivors,
            models,
            notices,
        })
    }

    /// Those that say which job a command belongs to.
    pub fn job_variables(&self, attempt: &AttemptId, tag: &Tag, prompt_file: &Path) -> io::Result<[CString; 4]> {
        Ok([
            variable("PDE_TASK_ID", attempt.task.as_str())?,
            variable("PDE_ATTEMPT", attempt.number.to_string())?,
            variable("PDE_PROMPT_FILE", prompt_file)?,
            self.survivors.marker(tag)?,
        ])
    }
}

fn path_has_relative_folder() -> bool {
    std::env::var_os("PATH").is_some_and(|path| std::env::split_paths(&path).any(|folder| folder.is_relative()))
}
