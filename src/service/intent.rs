//! What a person wants of a run, before it is worked out and shown.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Engine, OpenRun, ResolvedId, Variables, Workflow};
use crate::plan::{Plan, TaskId};
use crate::run::Request;

#[derive(Clone)]
pub enum Intent {
    Start(Start),
    Steer(Box<Steering>),
}

/// A new real run.
#[derive(Clone)]
pub struct Start {
    pub source: RunSource,
    pub jobs: Option<NonZeroUsize>,
    /// The values that a person gave, secrets included.
    pub variables: Variables,
    /// `None` is this process's.
    pub folder: Option<PathBuf>,
    /// Each command waits for approval.
    pub is_stepping: bool,
    pub engine: Engine,
}

#[derive(Clone)]
pub struct Steering {
    pub run: OpenRun,
    /// A `Continue`, a `Resume` or a `Rerun`, which also moves the run to the plan's latest revision; or an `Approve`
    /// or a `Report`, after which the run goes on.
    pub request: Request,
    pub change: Option<PlanChange>,
    pub jobs: Option<NonZeroUsize>,
    /// Secrets, and new values for other variables.
    pub variables: Variables,
    /// `None` leaves it as it is.
    pub is_stepping: Option<bool>,
    /// A rollback also runs the `undo` of the tasks that failed or were interrupted.
    pub undoes_failed: bool,
    /// This task runs first, and has the person's terminal.
    pub foreground: Option<TaskId>,
    pub reason: Option<String>,
}

#[derive(Clone)]
pub enum RunSource {
    Stored(ResolvedId),
    /// Stored only if it runs: as a new workflow, or as a revision of the one that has its name.
    Unsaved(Arc<Plan>),
}

/// An edit that is stored only together with the request that it is for.
#[derive(Clone)]
pub struct PlanChange {
    pub base: Workflow,
    pub plan: Arc<Plan>,
}

impl Intent {
    pub fn steer(run: OpenRun, request: Request) -> Self {
        Steering::new(run, request).into()
    }

    pub fn variables_mut(&mut self) -> &mut Variables {
        match self {
            Self::Start(start) => &mut start.variables,
            Self::Steer(steering) => &mut steering.variables,
        }
    }
}

impl From<Steering> for Intent {
    fn from(steering: Steering) -> Self {
        Self::Steer(steering.into())
    }
}

impl Start {
    pub fn new(source: RunSource) -> Self {
        Self {
            source,
            jobs: None,
            variables: Variables::new(),
            folder: None,
            is_stepping: false,
            engine: Engine::Local,
        }
    }
}

impl Steering {
    pub fn new(run: OpenRun, request: Request) -> Self {
        let (change, jobs, variables, is_stepping, undoes_failed, foreground, reason) = Default::default();
        Self { run, request, change, jobs, variables, is_stepping, undoes_failed, foreground, reason }
    }
}
