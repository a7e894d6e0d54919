//! The order that custom gives to kinds of work, whatever they are about.

use super::{Guesses, Scene, WINDOW, is_like_work, layer, thing};
use crate::decompose::intent::Intent;
use crate::decompose::lexicon::{Cue, Kind};
use crate::plan::Direction::{East, South, West};

impl Scene<'_, '_> {
    pub(super) fn by_custom(&self, open: &impl Fn() -> Vec<usize>, is_linked: bool) -> Guesses {
        let (own, previous) = (self.own, self.intent(self.previous));
        if self.orderer.states[self.task].is_errand {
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
        let has_delivered = matches!(previous.kind, Kind::Deploy | Kind::Test | Kind::Integrate);
        match own.kind {
            Kind::Test | Kind::Review | Kind::Monitor | Kind::Integrate => {
                if (is_linked && !own.topic.is_generic && own.kind != Kind::Integrate)
                    || (own.kind == Kind::Review && is_own_errand && !has_delivered)
                {
                    return Vec::new();
                }
                let is_peer = |other: &Intent| {
                    other.kind == own.kind && (other.topic.verb == own.topic.verb || !own.topic.is_generic)
                        || other.kind == Kind::Document
                };
                let verb = if own.kind == Kind::Integrate {
                    "a join waits for its parts, such as"
                } else {
                    "a check waits for what it checks:"
                };
                self.each(open_where(&|other| !is_peer(other)), |thing| format!("{verb} {thing}"))
            }
            Kind::Document
                if is_own_errand && previous.task.direction != East || is_linked && !own.topic.is_generic =>
            {
                Vec::new()
            }
            Kind::Document => self.each(open_where(&|other| other.kind != Kind::Document), |thing| {
                format!("it describes the work on {thing}")
            }),
            Kind::Contact | Kind::Deliver
                if is_own_errand
                    && (own.kind == Kind::Contact || own.topic.object_length > 0)
                    && !has_delivered
                    && !self.is_in_flow()
                    && previous.kind != Kind::Document =>
            {
                Vec::new()
            }
            Kind::Announce
                if is_own_errand
                    && previous.kind == Kind::Acquire
                    && !self.is_in_flow()
                    && (own.topic.has_name || self.sentence_start().is_none()) =>
            {
                Vec::new()
            }
            Kind::Deploy | Kind::Deliver | Kind::Announce | Kind::Contact => {
                let is_rehearsal = |other: &Intent| {
                    other.topic.cues.has(Cue::RehearsalPlace) && !own.topic.cues.has(Cue::RehearsalPlace)
                };
                let tells = |intent: &Intent| matches!(intent.kind, Kind::Announce | Kind::Contact);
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
                    && own.kind >= Kind::Change
                    && self.sentence_start().is_none()) =>
            {
                self.each(open_where(&|other| other.task.direction == East), |thing| {
                    format!("it acts on what is found out about {thing}")
                })
            }
            Kind::Operate if !is_like_work(previous, own) => self.each(
                open_where(&|other| {
                    !matches!(other.kind, Kind::Document | Kind::Acquire | Kind::Contact | Kind::Deliver)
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

    /// Whether the sentence is telling a procedure: the task before this one already waits for something.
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
            (Kind::Research | Kind::Gather, Kind::Analyze | Kind::Decide)
            | (Kind::Gather, Kind::Research)
            | (Kind::Analyze | Kind::Test, Kind::Decide)
                if own.kind == Kind::Decide || self.sentence_start().is_some() =>
            {
                "it works on what that task finds"
            }
            (Kind::Prepare, _)
                if own.kind != Kind::Acquire
                    && own.task.direction == South
                    && (self.sentence_start().is_some()
                        || own.kind != Kind::Prepare
                            && (previous.topic.is_groundwork
                                || self.orderer.states[self.task].is_prose && !own.task.optional)) =>
            {
                "getting ready comes first"
            }
            (Kind::Build, Kind::Build)
                if layer(previous) == Some(0) && layer(own) == Some(0) && previous.topic.head() != own.topic.head() =>
            {
                "it rests on the data layer before it"
            }
            (Kind::Acquire, Kind::Build) if self.sentence_start().is_some() => "what it is made of has to be got first",
            (Kind::Design, Kind::Build) => "building follows the design",
            (Kind::Test | Kind::Review | Kind::Monitor, Kind::Fix) => "it mends what the check finds",
            (Kind::Test | Kind::Deploy | Kind::Operate | Kind::Integrate, Kind::Remove) => {
                "the old is removed only when the new is in place"
            }
            (Kind::Deploy | Kind::Operate, Kind::Gather | Kind::Analyze) => "it looks at the result of that step",
            (Kind::Build, Kind::Analyze) if self.sentence_start().is_some() => "it looks at what that task makes",
            (Kind::Operate, _) if self.orderer.states[self.task].is_prose && own.kind != Kind::Acquire => {
                "the text tells a procedure, step by step"
            }
            (Kind::Prepare, Kind::Research | Kind::Gather | Kind::Analyze) if self.sentence_start().is_some() => {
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
                && (self.intent(task).task.direction == East || self.intent(task).kind == Kind::Design)
                && previous.kind == self.own.kind
        };
        self.each(earlier.filter(is_shared), |thing| format!("it acts on the work on {thing}"))
    }
}
