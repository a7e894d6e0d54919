//! What a step does. Tasks are held by name, and looked up in the plan when the step is played.

use std::num::NonZeroUsize;
use std::sync::Arc;

use super::Directive;
use crate::plan::{EdgeKind, Edit, Plan, PlanId, Task};
use crate::run::{ExecutorEvent, Fault, FaultRate, Report, Request, ResumeOption};

#[derive(Clone, Debug)]
pub enum StepAction {
    Fault(String, Option<Fault>),
    FaultRate(FaultRate),
    Jobs(Option<NonZeroUsize>),
    Choose(Option<String>, ResumeOption),
    Rerun(String),
    Done(String),
    Approve(String),
    Pause,
    Continue,
    Cancel,
    Crash,
    /// The task, and the one that it is to wait for.
    Link(String, String),
    Unlink(String, String),
    /// The task, and its new owner.
    Assign(String, String),
    Delete(String),
    /// Moves the run to another plan.
    Revise(Arc<Plan>),
}

impl StepAction {
    pub fn task_names(&self) -> Vec<&String> {
        match self {
            Self::Link(task, after) | Self::Unlink(task, after) => vec![task, after],
            Self::Fault(task, _) | Self::Choose(Some(task), _) | Self::Assign(task, _) => vec![task],
            Self::Rerun(task) | Self::Done(task) | Self::Approve(task) | Self::Delete(task) => vec![task],
            _ => Vec::new(),
        }
    }

    /// Edits name tasks of `plan`, and requests those of the plan that the run is on.
    pub fn directive(&self, plan: &Plan, running: &Plan) -> Result<Directive, String> {
        let id = |name: &String| task_in(running, name).map(|task| task.id.clone());
        let edited = |name: &String| task_in(plan, name).map(|task| task.id.clone());
        Ok(match self {
            Self::Fault(task, fault) => Directive::Request(Request::SetFault(id(task)?, *fault)),
            Self::FaultRate(rate) => Directive::Request(Request::SetFaultRate(*rate)),
            Self::Jobs(jobs) => Directive::Request(Request::SetJobs(*jobs)),
            Self::Choose(task, option) => {
                Directive::Request(Request::Resume(task.as_ref().map(id).transpose()?, option.clone()))
            }
            Self::Rerun(task) => Directive::Request(Request::Rerun(id(task)?)),
            Self::Done(task) => Directive::Request(Request::Report(id(task)?, Report::Done)),
            Self::Approve(task) => Directive::Request(Request::Approve(id(task)?)),
            Self::Pause => Directive::Request(Request::Pause),
            Self::Continue => Directive::Request(Request::Continue),
            Self::Cancel => Directive::Request(Request::Cancel),
            Self::Revise(revised) => Directive::Request(Request::Revise(PlanId::fresh(), revised.clone())),
            Self::Crash => Directive::Executor(ExecutorEvent::DriverLost),
            Self::Link(task, after) => Directive::Edit(Edit::Link {
                earlier: edited(after)?,
                later: edited(task)?,
                kind: EdgeKind::MustPrecede,
            }),
            Self::Unlink(task, after) => Directive::Edit(Edit::Unlink(edited(after)?, edited(task)?)),
            Self::Assign(task, owner) => {
                Directive::Edit(Edit::Replace(Task { owner: Some(owner.clone()), ..task_in(plan, task)?.clone() }))
            }
            Self::Delete(task) => Directive::Edit(Edit::Delete(edited(task)?)),
        })
    }
}

pub fn task_in<'a>(plan: &'a Plan, name: &str) -> Result<&'a Task, String> {
    plan.named(name).map(|task| &plan[task]).ok_or_else(|| format!("the plan has no task \"{name}\""))
}
