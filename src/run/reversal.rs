//! Takes an event back, so that stepping backwards need not replay a run from its start.

use super::*;
use crate::plan::{Millis, TaskIx};

/// What an event overwrote.
pub struct Reversal {
    clock: Millis,
    /// The tasks whose backoff the event's time ended.
    woken: Vec<TaskIx>,
    overwritten: Overwritten,
}

enum Overwritten {
    Task { task: TaskIx, state: Box<TaskState>, shell_changes: usize, exhausted_fault: Option<TaskIx> },
    Checkpoints,
    Phase(Phase),
}

impl Run {
    /// To be asked just before the entry is applied. `None` for an event that may change many tasks.
    pub fn reversal_of(&self, entry: &Entry) -> Option<Reversal> {
        use TaskEvent::*;
        let overwritten = match &entry.event {
            Event::Checkpoint(_) => Overwritten::Checkpoints,
            Event::Paused | Event::Continued | Event::Completed => Overwritten::Phase(self.phase.clone()),
            Event::Task(id, Started) if self.start_reopens_followers(self.plan.find(id.as_str())?) => return None,
            Event::Task(
                id,
                Started
                | Asked(_)
                | Approved
                | Claimed
                | Verifying
                | Completed
                | Failed(..)
                | NotTaken { .. }
                | Interrupted
                | Stopped
                | StopAsked(_)
                | ShellChanged(_)
                | FaultSet(_)
                | FaultCleared
                | TakenUp
                | TimeLeft(_)
                | Agent(_),
            ) => {
                let task = self.plan.find(id.as_str())?;
                Overwritten::Task {
                    task,
                    state: self.tasks[task].clone().into(),
                    shell_changes: self.shell_changes.len(),
                    exhausted_fault: self.exhausted_fault,
                }
            }
            _ => return None,
        };
        let woken = self.queues.backing_off().iter().take_while(|(until, _)| *until <= entry.at.max(self.clock));
        Some(Reversal { clock: self.clock, woken: woken.map(|&(_, task)| task).collect(), overwritten })
    }

    /// Takes back the latest event.
    pub fn reverse(&mut self, reversal: &Reversal) {
        (self.clock, self.events) = (reversal.clock, self.events.saturating_sub(1));
        match &reversal.overwritten {
            Overwritten::Task { task, state, shell_changes, exhausted_fault } => {
                self.tasks[*task] = TaskState { progress: self.tasks[*task].progress, ..TaskState::clone(state) };
                self.set_progress(*task, state.progress);
                self.tasks[*task].settled_after = state.settled_after;
                self.shell_changes.truncate(*shell_changes);
                self.exhausted_fault = *exhausted_fault;
            }
            Overwritten::Checkpoints => {
                self.checkpoints.pop();
                self.stages_saved = self.stages_saved.saturating_sub(1);
            }
            Overwritten::Phase(phase) => self.phase = phase.clone(),
        }
        reversal.woken.iter().for_each(|&task| self.requeue(task));
    }
}
