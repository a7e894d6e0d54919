//! What a checkpoint holds. It is derived from the run at the checkpoint's event, so storage stays linear.

use super::{Checkpoint, Progress, Run};
use crate::plan::{CheckpointId, RunId, StageId, TaskIx};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    /// Of the checkpoint's stage and every earlier one, in written order.
    pub completed: Vec<TaskIx>,
    pub skipped: Vec<TaskIx>,
    pub last_to_finish: Option<TaskIx>,
    pub resume_instructions: String,
}

impl Checkpoint {
    /// The same each time it is worked out, and different for every run and event.
    pub fn id(&self, run: RunId) -> CheckpointId {
        const SPREAD: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
        let bits = uuid::Uuid::from(run).as_u128() ^ (self.event as u128 + 1).wrapping_mul(SPREAD);
        uuid::Builder::from_random_bytes(bits.to_be_bytes()).into_uuid().into()
    }
}

impl Run {
    /// To be asked of the run as it was just after the checkpoint's event.
    pub fn snapshot(&self, stage: StageId) -> Snapshot {
        let saved = |progress: Progress| -> Vec<TaskIx> {
            self.tasks_where(|other| other == progress).filter(|&task| self.plan.stage_id(task) <= stage).collect()
        };
        let (completed, skipped) = (saved(Progress::Completed), saved(Progress::Skipped));
        let last_to_finish =
            completed.iter().chain(&skipped).copied().max_by_key(|&task| self.tasks[task].settled_after);
        let ahead = || self.tasks_after(Some(stage));
        let next = ahead().find(|&task| !self.plan.timing(task).failure_branch).or_else(|| ahead().next());
        let resume_instructions = match next {
            Some(next) => format!("Resume from stage {}, task {}", self.plan.stage_id(next), self.plan[next].id),
            None => "Every stage is done: there is nothing to resume".into(),
        };
        Snapshot { completed, skipped, last_to_finish, resume_instructions }
    }
}
