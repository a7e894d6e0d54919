//! The user's models, and planning with them.

use std::path::PathBuf;

use super::{Code, Error, Result, config_folder, read_config_file};
use crate::agent::planning::Planner;
use crate::agent::{self, CONFIG_FILE, Chain, Context};
use crate::decompose::Reader;
use crate::plan::{Draft, Issue, IssueCode, Plan, Severity, Task, TaskIx};

fn config_path() -> Option<PathBuf> {
    config_folder().map(|folder| folder.join(CONFIG_FILE))
}

/// The providers that the user has configured. Only what needs a model asks, so a bad file stops nothing else.
pub(super) fn user_router() -> Result<Chain> {
    // Unit tests press keys at random in this process, and must never reach a developer's own provider.
    if cfg!(test) {
        return Err(agent::Error::NoRouter.into());
    }
    let text = config_path().map(|path| read_config_file(&path)).transpose()?.flatten();
    Ok(Chain::from_config(&text.unwrap_or_default(), |name| std::env::var(name).ok())?)
}

impl From<agent::Error> for Error {
    fn from(error: agent::Error) -> Self {
        let file = config_path().map_or(CONFIG_FILE.into(), |path| path.display().to_string());
        match &error {
            agent::Error::NoRouter => Self::new(
                Code::NoModel,
                "no model is configured",
                format!(
                    "Set PDE_MODEL_URL (ending in /v1), PDE_MODEL and, if it needs one, PDE_MODEL_KEY; \
                     or list providers in {file}."
                ),
            ),
            agent::Error::Config { line: Some(_), suggestion, .. } => {
                Self::new(Code::InvalidConfig, format!("{file}, {error}"), suggestion)
            }
            agent::Error::Config { suggestion, .. } => Self::new(Code::InvalidConfig, &error, suggestion),
            agent::Error::Providers(_) => {
                Self::new(Code::ModelFailed, error, "Check the provider's address, model and key, or try again later.")
            }
            _ => Self::new(Code::ModelFailed, error, "Try again, or try a stronger model."),
        }
    }
}

/// A model that was asked for by a hint, ready to plan.
pub struct ModelPlanner {
    router: Chain,
    reader: Reader,
    hint: Option<String>,
}

impl ModelPlanner {
    pub fn new(reader: Reader, hint: Option<String>) -> Result<Self> {
        Ok(Self { router: user_router()?, reader, hint })
    }

    fn planner(&self) -> Planner<'_> {
        Planner { router: &self.router, reader: &self.reader, hint: self.hint.as_deref() }
    }

    /// A valid plan for the intention. It keeps the constraints and background that the `offline` reading found.
    pub fn plan(&self, intention: &str, offline: Option<&Draft>, cx: &Context) -> Result<Draft> {
        let notes = offline.map(|draft| draft.notes.clone()).unwrap_or_default();
        Ok(Draft { notes, ..self.planner().plan(intention, cx)? })
    }

    /// The parts for an [`Edit::Split`](crate::plan::Edit::Split) of the task.
    pub fn steps(&self, plan: &Plan, task: TaskIx, cx: &Context) -> Result<Vec<Task>> {
        Ok(self.planner().steps(plan, task, cx)?)
    }
}

/// The offline plan, saying why it stands in for a model's.
pub fn without_model(mut offline: Draft, why: &Error) -> Draft {
    let message = format!("This is the offline plan, because {}", why.message);
    offline.issues.push(Issue::new(Severity::Warning, IssueCode::ModelNotUsed, message).suggest(why.advice()));
    offline
}
