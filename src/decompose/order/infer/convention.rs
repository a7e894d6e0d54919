//! The conventional order of kinds of work, whatever their subjects: build before test, test before deploy.

use super::{GuessInput, Guesses, WINDOW, is_like_work, layer, thing};
use crate::decompose::intent::Intent;
use crate::decompose::lexicon::{Cue, WorkKind};
use crate::plan::Direction::{East, South, West};

impl GuessInput<'_, '_> {
    pub(super) fn by_convention(&self, open: &impl Fn() -> Vec<usize>, is_linked: bool) -> Guesses {
        let (own, previous) = (self.own, self.intent(self.previous));
        if self.orderer.states[self.task].is_unrelated_job {
            return self.like_previous(previous);
        }
        let open_where = |keep: &dyn Fn(&Intent) -> bool| -> Vec<usize> {
            let mut tasks: Vec<usize> = open().into_iter().filter(|&task| keep(self.intent(task))).collect();
            // Peers wait for the same things: "deploy the API, deploy the site".
            if !keep(previous) && previous.task.direction == own.task.direction {
                tasks.extend(self.orderer.graph.before(self.previous).iter().take(WINDOW / 2));
            }
            tasks
        };
        let is_own_errand = !own.topic.is_generic && !is_linked;
        let has_delivered = matches!(previous.kind, WorkKind::Deploy | WorkKind::Test | WorkKind::Integrate);
        match own.kind {
            WorkKind::Test | WorkKind::Review | WorkKind::Monitor | WorkKind::Integrate => {
                if (is_linked && !own.topic.is_generic && own.kind != WorkKind::Integrate)
                    || (own.kind == WorkKind::Review && is_own_errand && !has_delivered)
                {
                    return Vec::new();
                }
                let is_peer = |other: &Intent| {
                    other.kind == own.kind && (other.topic.verb == own.topic.verb || !own.topic.is_generic)
                        || other.kind == WorkKind::Document
                };
                let verb = if own.kind == WorkKind::Integrate {
                    "a join waits for its parts, such as"
                } else {
                    "a check waits for what it checks:"
                };
                self.each(open_where(&|other| !is_peer(other)), |thing| format!("{verb} {thing}"))
            }
            WorkKind::Document
                if is_own_errand && previous.task.direction != East || is_linked && !own.topic.is_generic =>
            {
                Vec::new()
            }
            WorkKind::Document => self.each(open_where(&|other| other.kind != WorkKind::Document), |thing| {
                format!("it describes the work on {thing}")
            }),
            WorkKind::Contact | WorkKind::Deliver
                if is_own_errand
                    && (own.kind == WorkKind::Contact || own.topic.object_length > 0)
                    && !has_delivered
                    && !self.is_in_flow()
                    && previous.kind != WorkKind::Document =>
            {
                Vec::new()
            }
            WorkKind::Announce
                if is_own_errand
                    && previous.kind == WorkKind::Acquire
                    && !self.is_in_flow()
                    && (own.topic.has_name || self.sentence_start().is_none()) =>
            {
                Vec::new()
            }
            WorkKind::Deploy | WorkKind::Deliver | WorkKind::Announce | WorkKind::Contact => {
                let is_rehearsal = |other: &Intent| {
                    other.topic.cues.has(Cue::RehearsalPlace) && !own.topic.cues.has(Cue::RehearsalPlace)
                };
                let tells = |intent: &Intent| matches!(intent.kind, WorkKind::Announce | WorkKind::Contact);
                let is_peer =
                    |other: &Intent| (is_like_work(other, own) && !is_rehearsal(other)) || (tells(other) && tells(own));
                let reason = |task: usize| match self.intent(task).task.direction {
                    West => "a delivery waits for its checks".to_owned(),
                    _ => format!("it delivers or reports the work on {}", thing(self.intent(task))),
                };
                open_where(&|other| !is_peer(other)).into_iter().map(|task| (task, reason(task))).collect()
            }
            _ if own.task.direction == South
                && previous.task.direction == East
                && !(previous.topic.has_name
                    && is_own_errand
                    && own.kind >= WorkKind::Change
                    && self.sentence_start().is_none()) =>
            {
                self.each(open_where(&|other| other.task.direction == East), |thing| {
                    format!("it acts on what is found out about {thing}")
                })
            }
            WorkKind::Operate if !is_like_work(previous, own) => self.each(
                open_where(&|other| {
                    !matches!(
                        other.kind,
                        WorkKind::Document | WorkKind::Acquire | WorkKind::Contact | WorkKind::Deliver
                    )
                }),
                |thing| format!("it is a step that follows the work on {thing}"),
            ),
            _ => self
                .customary(previous)
                .map(|reason| (self.previous, reason.into()))
                .into_iter()
                .collect::<Guesses>()
                .into_iter()
                .chain(self.like_previous(previous))
                .collect(),
        }
    }

    fn sentence_start(&self) -> Option<usize> {
        self.orderer.states[self.task].in_prose_after
    }

    /// Whether the sentence describes a procedure: the task before this one already waits for something.
    fn is_in_flow(&self) -> bool {
        let differs = self.intent(self.previous).kind != self.own.kind;
        self.sentence_start().is_some_and(|start| {
            self.orderer.graph.before(self.previous).iter().any(|&earlier| earlier >= start || differs)
        })
    }

    fn customary(&self, previous: &Intent) -> Option<&'static str> {
        let own = self.own;
        if is_like_work(previous, own) {
            return None;
        }
        Some(match (previous.kind, own.kind) {
            (WorkKind::Research | WorkKind::Gather, WorkKind::Analyze | WorkKind::Decide)
            | (WorkKind::Gather, WorkKind::Research)
            | (WorkKind::Analyze | WorkKind::Test, WorkKind::Decide)
                if own.kind == WorkKind::Decide || self.sentence_start().is_some() =>
            {
                "it works on what that task finds"
            }
            (WorkKind::Prepare, _)
                if own.kind != WorkKind::Acquire
                    && own.task.direction == South
                    && (self.sentence_start().is_some()
                        || own.kind != WorkKind::Prepare
                            && (previous.topic.is_groundwork
                                || self.orderer.states[self.task].is_prose && !own.task.optional)) =>
            {
                "getting ready comes first"
            }
            (WorkKind::Build, WorkKind::Build)
                if layer(previous) == Some(0) && layer(own) == Some(0) && previous.topic.head() != own.topic.head() =>
            {
                "it rests on the data layer before it"
            }
            (WorkKind::Acquire, WorkKind::Build) if self.sentence_start().is_some() => {
                "what it is made of has to be got first"
            }
            (WorkKind::Design, WorkKind::Build) => "building follows the design",
            (WorkKind::Test | WorkKind::Review | WorkKind::Monitor, WorkKind::Fix) => "it mends what the check finds",
            (WorkKind::Test | WorkKind::Deploy | WorkKind::Operate | WorkKind::Integrate, WorkKind::Remove) => {
                "the old is removed only when the new is in place"
            }
            (WorkKind::Deploy | WorkKind::Operate, WorkKind::Gather | WorkKind::Analyze) => {
                "it looks at the result of that step"
            }
            (WorkKind::Build, WorkKind::Analyze) if self.sentence_start().is_some() => {
                "it looks at what that task makes"
            }
            (WorkKind::Operate, _) if self.orderer.states[self.task].is_prose && own.kind != WorkKind::Acquire => {
                "the text tells a procedure, step by step"
            }
            (WorkKind::Prepare, WorkKind::Research | WorkKind::Gather | WorkKind::Analyze)
                if self.sentence_start().is_some() =>
            {
                "getting ready comes first"
            }
            _ if self.is_in_flow() => "the sentence lists its steps in order",
            _ => return None,
        })
    }

    /// "Research X, build A, build B": both builds use the research.
    fn like_previous(&self, previous: &Intent) -> Guesses {
        let earlier = self.orderer.graph.before(self.previous).iter().take(WINDOW).copied();
        let is_shared = |&task: &usize| {
            self.recent.contains(&task)
                && (self.intent(task).task.direction == East || self.intent(task).kind == WorkKind::Design)
                && previous.kind == self.own.kind
        };
        self.each(earlier.filter(is_shared), |thing| format!("it acts on the work on {thing}"))
    }
}
