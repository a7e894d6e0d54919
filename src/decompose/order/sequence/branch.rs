//! Branches on how a task ends: "if it passes", "if not", "otherwise".

use super::{Prerequisites, Sequencer};
use crate::decompose::order::graph::EdgeCause;
use crate::decompose::order::reference::Referent;
use crate::decompose::order::stated::PendingTie;
use crate::plan::{Direction, EdgeKind, Outcome};

impl Sequencer<'_, '_> {
    pub(super) fn branch(
        &mut self,
        tie: &PendingTie,
        targets: &[usize],
        outcome: Outcome,
        cause: &EdgeCause,
        tasks: &[usize],
    ) {
        let is_check = |task: &usize| self.orderer.intents[*task].task.direction == Direction::West;
        let is_vague = !matches!(tie.target, Referent::Tasks { .. });
        let asked = match &self.condition {
            // "If it passes, ship. If it fails, revert": the second "it" is the first.
            Some((asked, before)) if is_vague && *before != outcome && !targets.last().is_some_and(is_check) => {
                asked.clone()
            }
            _ if is_vague && targets.iter().any(is_check) => targets.iter().copied().filter(is_check).collect(),
            _ => targets.to_vec(),
        };
        if tie.leads {
            self.enter_branch(asked, outcome, cause);
        } else {
            self.orderer.meet(&tie.relation, tasks, &asked, true);
            self.condition = Some((asked, outcome));
        }
    }

    fn enter_branch(&mut self, asked: Vec<usize>, outcome: Outcome, cause: &EdgeCause) {
        (self.group.prerequisites, self.group.guess_start) = (Prerequisites::on(asked.clone(), cause), self.next());
        (self.condition, self.branch_start) = (Some((asked, outcome)), Some(self.next()));
    }

    pub(super) fn otherwise(&mut self, cause: EdgeCause) {
        let latest = || (self.placed.last().copied().into_iter().collect(), Outcome::Success);
        let (asked, outcome) = self.condition.clone().unwrap_or_else(latest);
        let opposite = if outcome == Outcome::Success { Outcome::Failure } else { Outcome::Success };
        self.enter_branch(asked, opposite, &EdgeCause { kind: EdgeKind::Enables(opposite), ..cause });
    }

    /// What "if the disk is full" asks about, which a later "if not" asks about too.
    pub(super) fn asked_plainly(&mut self, latest: Vec<usize>) -> Vec<usize> {
        let is_in_branch = |task: &usize| {
            self.branch_start.is_some_and(|start| *task >= start)
                && self.orderer.intents[*task].task.direction != Direction::West
        };
        let asked = match &self.condition {
            Some((asked, _)) if latest.iter().all(is_in_branch) && self.branch_start >= Some(self.last_sentence.0) => {
                asked.clone()
            }
            _ => latest,
        };
        (self.condition, self.branch_start) = (Some((asked.clone(), Outcome::Success)), Some(self.next()));
        asked
    }
}
