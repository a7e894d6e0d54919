//! The user's models, and planning with them.

use std::io::Write;
use std::path::PathBuf;

use super::{Code, Error, Result, config_folder, read_config_file};
use crate::agent::planning::Planner;
use crate::agent::{self, CONFIG_FILE, Chain, Context, ModelOffer};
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

/// For an agent's task, whose failure is a message.
pub(super) fn router_for_tasks() -> std::result::Result<Chain, String> {
    user_router().map_err(|error| format!("{error}. {}", error.advice()))
}

/// What a person who has configured no model could choose.
pub fn model_offers() -> Vec<ModelOffer> {
    let folders: Vec<PathBuf> = std::env::var_os("PATH").iter().flat_map(std::env::split_paths).collect();
    let is_on_path = |name: &str| folders.iter().any(|folder| folder.is_absolute() && folder.join(name).is_file());
    if cfg!(test) { Vec::new() } else { ModelOffer::all(&|name| std::env::var(name).ok(), &is_on_path) }
}

/// What choosing one of the offers means.
pub fn about_model_offers() -> String {
    let file = config_path().map_or(CONFIG_FILE.into(), |path| path.display().to_string());
    format!(
        "No model is set up yet. The one that you choose gets your text or your plan's tasks, and no files. The choice is kept in {file}."
    )
}

/// Makes the offer the user's model from now on.
pub fn remember_model(offer: &ModelOffer, cx: &Context) -> Result<()> {
    let (table, folder) = (offer.to_config(cx)?, config_folder().ok_or(agent::Error::NoRouter)?);
    let path = folder.join(CONFIG_FILE);
    let appended = std::fs::create_dir_all(&folder).and_then(|()| {
        let mut file = crate::store::files::private().append(true).create(true).open(&path)?;
        let gap = if file.metadata()?.len() > 0 { "\n" } else { "" };
        file.write_all(format!("{gap}{table}").as_bytes())
    });
    appended.map_err(|error| {
        let message = format!("the choice cannot be kept in {}: {error}", path.display());
        Error::new(Code::IoError, message, "Make that folder writable, or name another in PDE_CONFIG_DIR.")
    })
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

    /// The plan as it would be after the change that `wish` asks for in words.
    pub fn change(&self, plan: &Plan, wish: &str, cx: &Context) -> Result<Plan> {
        crate::plan::Limit::TextBytes.check(wish.len())?;
        Ok(self.planner().change(plan, wish, cx)?)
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
