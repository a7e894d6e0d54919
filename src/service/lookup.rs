//! Finds what a person means by an id, a task or a checkpoint.

use super::{Code, Error, NextStep, OpenRun, Result, Service};
use crate::plan::{Plan, RunId, StageId, TaskIx, WorkflowName};
use crate::run::{Checkpoint, Mode};
use crate::store::{Journal, ResolvedId, Workflow};
use crate::text;

impl Service {
    /// Takes a workflow's name, a workflow's, a plan's or a run's id, a unique prefix of one, or `last`.
    pub fn resolve(&self, id: &str) -> Result<ResolvedId> {
        let prefix = id.trim().to_lowercase();
        let missing = |message: String| Error::new(Code::WorkflowNotFound, message, NextStep::ListWorkflows);
        if prefix == "last" {
            let last = self.stored(|store| store.last_workflow())?;
            return last.map(ResolvedId::Workflow).ok_or_else(|| missing("nothing is stored yet".into()));
        }
        if let Some(workflow) = self.stored(|store| store.workflow_named(&WorkflowName(id.trim().into())))? {
            return Ok(ResolvedId::Workflow(workflow));
        }
        let found = if prefix.is_empty() { Vec::new() } else { self.stored(|store| store.named(&prefix))? };
        match found[..] {
            [] => self
                .fetch_remote(&prefix)?
                .ok_or_else(|| missing(format!("no workflow, plan or run has the id \"{}\"", text::clip(id, 60)))),
            [only] => Ok(only),
            _ => {
                let spell = |named: &ResolvedId| match named {
                    ResolvedId::Workflow(id) => format!("workflow {id}"),
                    ResolvedId::Plan(_, id) => format!("plan {id}"),
                    ResolvedId::Run(_, id) => format!("run {id}"),
                };
                let message = format!(
                    "\"{prefix}\" begins several ids, such as {}",
                    text::listed(found.iter().take(3).map(spell), 3)
                );
                Err(Error::new(Code::AmbiguousId, message, "Give more of the id."))
            }
        }
    }

    /// The revision that the id names: a plan's own, the one that a run is on, or a workflow's latest.
    pub fn workflow(&self, id: &str) -> Result<Workflow> {
        self.revision_of(self.resolve(id)?)
    }

    pub fn revision_of(&self, named: ResolvedId) -> Result<Workflow> {
        self.stored(|store| match named {
            ResolvedId::Workflow(id) => store.latest_revision(id),
            ResolvedId::Plan(_, id) => store.revision(id),
            ResolvedId::Run(_, id) => store.revision(Journal::load(store, store.run(id)?, None)?.run().plan_id()),
        })
    }

    /// The run that the id names, or its workflow's; `None` before the first. `loaded` may spare reading its plan.
    pub fn open_run(&self, id: ResolvedId, loaded: Option<&Workflow>) -> Result<Option<OpenRun>> {
        let run = self.journal(id, loaded)?.map(|journal| self.observed(journal)).transpose()?;
        // A copy that could not be brought up to date must not pass for the run.
        run.as_ref().and_then(OpenRun::unreachable).cloned().map_or(Ok(run), Err)
    }

    pub fn run(&self, id: RunId) -> Result<OpenRun> {
        self.observed(self.stored(|store| Journal::load(store, store.run(id)?, None))?)
    }

    pub(super) fn journal(&self, named: ResolvedId, loaded: Option<&Workflow>) -> Result<Option<Journal>> {
        self.stored(|store| {
            let record = match named {
                ResolvedId::Run(_, id) => Some(store.run(id)?),
                other => store.current_run(other.workflow())?,
            };
            record.map(|record| Journal::load(store, record, loaded)).transpose()
        })
    }

    /// The id to use for this run: its workflow's, unless that stands for another run.
    pub(super) fn id_for(&self, run: &OpenRun) -> Result<ResolvedId> {
        let may_overlap = run.mode() == Mode::Real && run.run().plan().draft().settings.name.is_some();
        let is_current = !may_overlap && self.current_run(run.workflow())? == Some(run.id());
        Ok(if is_current { ResolvedId::Workflow(run.workflow()) } else { ResolvedId::Run(run.workflow(), run.id()) })
    }

    /// What a person types for this run.
    pub fn short_name(&self, run: &OpenRun) -> Result<String> {
        self.id_for(run).map(ResolvedId::short)
    }

    /// Refuses an id that could mean either of two unfinished runs.
    pub(super) fn refuse_overlap(&self, id: ResolvedId) -> Result<()> {
        let runs =
            if let ResolvedId::Run(..) = id { Vec::new() } else { self.stored(|store| store.runs_of(id.workflow()))? };
        let described = runs.iter().filter(|run| run.excludes(None)).map(|run| {
            let values = run.setup.variables.iter().map(|(name, value)| text::clip(&format!("{name}={value}"), 30));
            format!("{} ({})", run.id.short(), text::listed(values, 3))
        });
        match described.collect::<Vec<_>>() {
            runs if runs.len() > 1 => {
                let message = format!("the workflow has {} unfinished runs: {}", runs.len(), text::listed(&runs, 5));
                Err(Error::new(Code::AmbiguousId, message, "Give the id of the run that you mean."))
            }
            _ => Ok(()),
        }
    }

    /// Like [`Self::open_run`], where having no run is an error.
    pub fn started_run(&self, id: &str) -> Result<OpenRun> {
        let id = self.resolve(id)?;
        self.refuse_overlap(id)?;
        self.open_run(id, None)?.ok_or_else(|| {
            let message = format!("workflow {} has not been run", id.workflow().short());
            Error::new(Code::RunNotFound, message, NextStep::Simulate(id.workflow()))
        })
    }
}

impl ResolvedId {
    pub fn short(self) -> String {
        match self {
            Self::Workflow(id) => id.short(),
            Self::Plan(_, id) => id.short(),
            Self::Run(_, id) => id.short(),
        }
    }
}

/// Takes a task's id, or the bare number of `task-3`.
pub fn find_task(plan: &Plan, name: &str) -> Result<TaskIx> {
    plan.named(name).ok_or_else(|| {
        let ids = || plan.tasks().iter().map(|task| task.id.as_str());
        let suggestion = match text::nearest(name, ids()) {
            Some(near) if plan.len() > 8 => format!("The nearest id is \"{near}\"."),
            _ => format!("Its tasks are {}.", text::listed(ids(), 8)),
        };
        Error::new(Code::TaskNotFound, format!("the plan has no task \"{}\"", text::clip(name, 60)), suggestion)
    })
}

/// An owner's name as the plan writes it, whatever the capitals.
pub fn find_owner(plan: &Plan, name: &str) -> Result<String> {
    let name = name.trim().trim_start_matches('@');
    plan.tasks().iter().find(|task| task.is_owned_by(name)).and_then(|task| task.owner.clone()).ok_or_else(|| {
        let suggestion = match text::listed(plan.owners(), 8) {
            none if none.is_empty() => "Give a task an owner first.".into(),
            owners => format!("Its owners are {owners}."),
        };
        Error::new(Code::InvalidInput, format!("\"{}\" owns no task of the plan", text::clip(name, 60)), suggestion)
    })
}

impl OpenRun {
    /// Takes a checkpoint's name, its id or a prefix of it, or its stage; without a name, or with `last`, the latest that stands.
    pub fn find_checkpoint(&self, name: Option<&str>) -> Result<Checkpoint> {
        let (run, checkpoints) = (self.run(), self.run().checkpoints());
        let name =
            name.map(|name| name.trim().to_lowercase()).filter(|name| !["last", "latest"].contains(&name.as_str()));
        let given_name = |checkpoint: &Checkpoint| run.plan().given_checkpoint_name(checkpoint.stage);
        let is_named = |checkpoint: &Checkpoint, name: &str| {
            given_name(checkpoint).is_some_and(|given| given.to_lowercase() == name)
        };
        let found =
            match name.as_deref().map(|name| (name, name.strip_prefix("after ").unwrap_or(name).parse::<StageId>())) {
                None => run.latest_checkpoint(),
                Some((name, _)) if checkpoints.iter().any(|checkpoint| is_named(checkpoint, name)) => {
                    checkpoints.iter().rfind(|checkpoint| is_named(checkpoint, name))
                }
                Some((_, Ok(stage))) => checkpoints.iter().rfind(|checkpoint| checkpoint.stage == stage),
                Some((prefix, Err(_))) => {
                    let mut matching = checkpoints
                        .iter()
                        .filter(|checkpoint| checkpoint.id(self.id()).to_string().starts_with(prefix));
                    matching.next().filter(|_| matching.next().is_none() && !prefix.is_empty())
                }
            };
        found.copied().ok_or_else(|| {
            let standing = checkpoints.iter().filter(|checkpoint| !checkpoint.superseded).map(|checkpoint| {
                given_name(checkpoint).map_or(checkpoint.stage.to_string(), |name| format!("\"{name}\""))
            });
            let suggestion = match text::listed(standing, 8) {
                none if none.is_empty() => "A checkpoint is taken once a stage and every earlier one are done.".into(),
                stages => format!("There are checkpoints for {stages}."),
            };
            let message = name.map_or("the run has no checkpoint yet".into(), |name| {
                format!("the run has no checkpoint \"{}\"", text::clip(&name, 60))
            });
            Error::new(Code::CheckpointNotFound, message, suggestion)
        })
    }

    /// Where a rollback goes: a checkpoint that stands, or `start`.
    pub fn find_rollback_target(&self, name: &str) -> Result<Option<StageId>> {
        if name.trim().eq_ignore_ascii_case("start") {
            return Ok(None);
        }
        match self.find_checkpoint(Some(name))? {
            checkpoint if checkpoint.superseded => {
                let message = format!(
                    "the checkpoint {} was superseded",
                    self.run().plan().checkpoint_name(Some(checkpoint.stage))
                );
                Err(Error::new(Code::CheckpointNotFound, message, "Roll back to an earlier checkpoint, or to `start`."))
            }
            checkpoint => Ok(Some(checkpoint.stage)),
        }
    }
}
