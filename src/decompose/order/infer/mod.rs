//! Guesses unstated order: a task waits for what it uses, a check for what it checks, a delivery for its checks.

mod convention;
mod listed;

pub use listed::survey_lists;

use super::Orderer;
use super::graph::EdgeCause;
use crate::decompose::intent::Intent;
use crate::decompose::lexicon::{Cue, WorkKind};
use crate::decompose::words::with_article;
use crate::plan::Direction::{North, South, West};

/// How many earlier tasks a guess compares a task with.
pub const WINDOW: usize = 24;
const LAYERS: [Cue; 4] = [Cue::DataLayer, Cue::LogicLayer, Cue::ApiLayer, Cue::ScreenLayer];

type Guesses = Vec<(usize, String)>;

/// `recent` are the tasks just before `task`, and `open` those that nothing waits for yet.
pub fn guess(orderer: &mut Orderer, task: usize, recent: &[usize], open: impl Fn() -> Vec<usize>, is_addition: bool) {
    let Some(&previous) = recent.last() else { return };
    let scene = GuessInput { orderer, task, previous, recent, own: &orderer.intents[task] };

    let mut guesses = scene.by_layer();
    if guesses.is_empty() {
        guesses = scene.by_pronoun(&open);
        guesses.extend(scene.by_noun());
        if !(is_addition && scene.own.task.direction != West) {
            guesses.extend(scene.by_convention(&open, !guesses.is_empty()));
        }
    }
    for (earlier, reason) in guesses {
        orderer.graph.link_if_consistent(earlier, task, &EdgeCause::inferred(reason));
    }
}

/// "When the migration ends, send the email" still waits for the task that writes the email.
pub fn find_producers(orderer: &mut Orderer, task: usize, recent: &[usize]) {
    for &maker in recent {
        let (made, own) = (&orderer.intents[maker], &orderer.intents[task]);
        let is_made = matches!(made.kind, WorkKind::Design | WorkKind::Build | WorkKind::Document)
            && !orderer.states[maker].is_failure_branch;
        if is_made
            && made.topic.head().is_some()
            && made.topic.head() == own.topic.head()
            && made.task.direction < own.task.direction
        {
            let cause = EdgeCause::inferred(format!("it uses the work on {}", thing(made)));
            orderer.graph.link_if_consistent(maker, task, &cause);
        }
    }
}

struct GuessInput<'s, 'l> {
    orderer: &'s Orderer<'l>,
    task: usize,
    own: &'s Intent,
    previous: usize,
    recent: &'s [usize],
}

/// "the API endpoints", for a reason's wording.
fn thing(intent: &Intent) -> String {
    intent.task.outputs.first().map_or("that task".into(), |output| with_article(output))
}

fn layer(intent: &Intent) -> Option<usize> {
    let is_made = matches!(intent.kind, WorkKind::Build | WorkKind::Design | WorkKind::Prepare);
    LAYERS.iter().rposition(|&layer| intent.topic.head_cues.has(layer)).filter(|_| is_made)
}

/// The same verb on another thing: "create the user service, create the order service".
fn is_like_work(earlier: &Intent, later: &Intent) -> bool {
    let builds_on =
        earlier.topic.head().is_some_and(|head| later.topic.nouns[later.topic.object_length..].contains(&head));
    let tells = |intent: &Intent| matches!(intent.kind, WorkKind::Document | WorkKind::Announce | WorkKind::Contact);
    let same_verb = earlier.topic.verb == later.topic.verb && earlier.kind == later.kind;
    (same_verb && !builds_on)
        || (earlier.kind == later.kind && tells(earlier) && !later.topic.cues.has([Cue::OneBack, Cue::ManyBack]))
}

impl GuessInput<'_, '_> {
    fn intent(&self, task: usize) -> &Intent {
        &self.orderer.intents[task]
    }

    fn each(&self, tasks: impl IntoIterator<Item = usize>, reason: impl Fn(&str) -> String) -> Guesses {
        tasks.into_iter().map(|task| (task, reason(&thing(self.intent(task))))).collect()
    }

    /// Each layer rests on the one below; unit tests go with the innermost and integration tests with the outermost.
    fn by_layer(&self) -> Guesses {
        let layered = || self.recent.iter().filter_map(|&task| Some((layer(self.intent(task))?, task)));
        let in_layer =
            |wanted: Option<usize>| layered().filter(move |&(layer, _)| Some(layer) == wanted).map(|(_, task)| task);
        let (layers, cues) = (|| layered().map(|(layer, _)| layer), self.own.topic.cues);
        if let Some(own) = layer(self.own) {
            let below: Vec<usize> = in_layer(layers().filter(|&layer| layer < own).max()).collect();
            let related: Vec<usize> =
                below.iter().copied().filter(|&task| self.intent(task).topic.shares_noun(&self.own.topic)).collect();
            let is_specific = |intent: &Intent| intent.topic.nouns.len() > intent.topic.object_length;
            let chosen = if related.is_empty() {
                below.into_iter().filter(|&task| !(is_specific(self.own) && is_specific(self.intent(task)))).collect()
            } else {
                related
            };
            return self.each(chosen, |thing| format!("it is built on {thing}"));
        }
        let all_layered = self
            .recent
            .iter()
            .all(|&task| self.intent(task).task.direction != South || layer(self.intent(task)).is_some());
        match () {
            () if self.own.kind != WorkKind::Test
                || !self.own.topic.is_generic
                || !all_layered
                || cues.has(Cue::InnerTest) && cues.has(Cue::OuterTest) =>
            {
                Vec::new()
            }
            () if self.recent.iter().any(|&task| {
                self.intent(task).task.direction == North
                    || self.intent(task).kind == WorkKind::Test && self.intent(task).topic.verb != self.own.topic.verb
            }) =>
            {
                Vec::new()
            }
            () if cues.has(Cue::InnerTest) => {
                self.each(in_layer(layers().min()), |thing| format!("unit tests exercise the innermost layer, {thing}"))
            }
            () if cues.has(Cue::OuterTest) => {
                self.each(in_layer(layers().max()), |thing| format!("integration tests exercise {thing}"))
            }
            () => Vec::new(),
        }
    }

    fn by_pronoun(&self, open: &impl Fn() -> Vec<usize>) -> Guesses {
        let (topic, previous) = (&self.own.topic, self.intent(self.previous));
        let uses_result = topic.cues.has(Cue::Result)
            && !topic.is_indefinite
            && (topic.is_generic || topic.head_cues.has(Cue::Result) && previous.task.direction != South);
        let means_several = topic.cues.has(Cue::ManyBack) && !self.orderer.states[self.previous].beside.is_empty();
        if means_several || topic.cues.has(Cue::AllBack) && (topic.is_generic || self.own.task.direction == West) {
            self.each(open(), |thing| format!("it takes in all the work before it, {thing} included"))
        } else if (topic.cues.has([Cue::OneBack, Cue::ManyBack]) || uses_result)
            && !(is_like_work(previous, self.own) && previous.task.direction == North)
        {
            vec![(self.previous, "its words point back at that task".into())]
        } else if topic.object_length == 0
            && !topic.cues.has(Cue::Pronoun)
            && self.own.task.direction <= South
            && self.orderer.states[self.task].in_prose_after.is_some()
            && (previous.task.direction == South || topic.nouns.is_empty())
            && !is_like_work(previous, self.own)
            && topic.verb.is_some()
        {
            vec![(self.previous, "it names no object, so it goes on with that task's".into())]
        } else {
            Vec::new()
        }
    }

    fn by_noun(&self) -> Guesses {
        let own = &self.own.topic;
        let uses = |&task: &usize| {
            let other = self.intent(task);
            let theirs = &other.topic;
            let names_its_object = theirs.head().is_some_and(|head| own.nouns.contains(&head))
                || own.head().is_some_and(|head| theirs.nouns.contains(&head));
            let are_siblings = own.head() == theirs.head()
                && own.object_length > 1
                && theirs.object_length > 1
                && own.object()[own.object_length - 2] != theirs.object()[theirs.object_length - 2]
                && other.task.direction == self.own.task.direction;
            let names_its_work = theirs
                .verb
                .is_some_and(|verb| own.nouns.contains(&verb) && !(own.is_indefinite && own.head() == Some(verb)));
            let changes_direction = other.task.direction < self.own.task.direction && own.shares_noun(theirs);
            let is_beside = is_like_work(other, self.own)
                || (other.task.direction == West && self.own.kind == WorkKind::Document)
                || (other.kind == WorkKind::Document
                    && self.own.task.direction != North
                    && own.head() != theirs.head()
                    && !(self.own.task.direction == West && names_its_object));
            !is_beside && ((names_its_object && !are_siblings) || names_its_work || changes_direction)
        };
        let reason = |thing: &str| match self.own.task.direction {
            West => format!("it checks the work on {thing}"),
            _ => format!("it uses the work on {thing}"),
        };
        self.each(self.recent.iter().copied().filter(uses), reason)
    }
}
