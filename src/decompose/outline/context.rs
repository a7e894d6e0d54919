//! What a sentence takes from the ones before it: the meaning of "it", and whether it only adds detail.

use super::{LOOK_BACK, OutlineBuilder, Statement};
use crate::decompose::clause::{self, Force};
use crate::decompose::intent::{self, Intent};
use crate::decompose::lexicon::{Cue, VerbForm, WorkKind, is_common};
use crate::decompose::token::Token;
use crate::decompose::words::WordsExt;
use crate::plan::Direction;
use crate::text::capitalised;

impl<'t> OutlineBuilder<'t> {
    pub(super) fn remember_object(&mut self, words: &[Token<'t>], intent: &Intent) {
        let object = intent::object(words.from(intent.verb_length));
        let rest = words.from(intent.verb_length + object.len());
        let is_check = matches!(intent.kind, WorkKind::Test | WorkKind::Review)
            && intent::of_object(self.lexicon, object).is_some();
        let nouns = object.past(Cue::Determiner);
        let is_place = matches!(nouns, [only] if only.is(Cue::Environment));
        let is_addressee = intent.kind == WorkKind::Integrate && words.word(1) == "in"
            || words.word(0) == "ask"
            || nouns.last().is_some_and(|head| head.is(Cue::GivenName));
        let is_statement = !is_check
            && words.starts(Cue::AskingVerb)
            && object.last().is_some_and(|last| last.is([Cue::Done, Cue::Success]));
        if is_place || is_addressee || is_statement {
            self.antecedent.clear();
        } else if !is_check {
            let is_whole = !rest.starts(Cue::Conjunction) && !matches!(rest.word(0), "," | "of" | "to" | "into");
            self.antecedent = if is_whole { object.to_vec() } else { Vec::new() };
        }
    }

    /// In "once the backup is done, verify it", "it" may be the backup or what came before, so it is left as it is.
    pub(super) fn forget_ambiguous_antecedent(&mut self, words: &[Token<'t>]) {
        let Some(length) = clause::subject_length(words).filter(|_| words.word(0) == "the") else { return };
        let subject = intent::object(&words[..length]);
        let is_known = subject.last().zip(self.antecedent.last()).is_some_and(|(own, known)| own.stem == known.stem);
        let is_check = intent::of_object(self.lexicon, subject)
            .is_some_and(|(kind, _)| matches!(kind, WorkKind::Test | WorkKind::Review));
        if words.is_at(length, Cue::Be) && !is_known && !is_check {
            self.antecedent.clear();
        }
    }

    /// "Patch it" becomes "Patch the crash", so that the title stands by itself.
    pub(super) fn replace_pronoun(&self, words: &mut Vec<Token<'t>>) -> bool {
        let nouns = self.antecedent.past(Cue::Determiner);
        let at = clause::delegated(words).unwrap_or(0) + 1;
        let Some(head) = nouns.last().filter(|_| matches!(words.word(at), "it" | "them")) else { return false };
        let is_dummy = words.is_at(at + 1, Cue::Be)
            || words.iter().any(|token| token.stem == head.stem && token.start > words[at].start)
            || words.word(0) == "make"
            || words.get(at + 1).is_some_and(|next| next.has_form(VerbForm::Present));
        if head.is_plural() != (words.word(at) == "them") || nouns.len() > 3 || is_dummy {
            return false;
        }
        let place = words[at].clone();
        let article =
            (nouns.len() < self.antecedent.len() || head.is_plural() || head.verb.is_some() || is_common(&head.word))
                .then(|| place.reworded(self.lexicon, "the"))
                .filter(|_| !nouns[0].possessive || nouns.len() < self.antecedent.len());
        let named: Vec<_> = article
            .into_iter()
            .chain(nouns.iter().map(|noun| Token { end: place.end, ..noun.moved_to(&place) }))
            .collect();
        words.splice(at..=at, named);
        true
    }

    /// "I need data on wheat. Get the 2020 yields. Include the source." asks for one thing.
    pub(super) fn fold_elaborations(&mut self, statements: &[Statement<'t>], first: usize) {
        for statement in statements {
            let Some(index) = statement.subject.intents.clone().next() else { continue };
            let (earlier, [intent, ..]) = self.outline.intents.split_at_mut(index) else { continue };
            let Some(before) = earlier.iter_mut().rev().take(LOOK_BACK).find(|before| before.is_task) else { continue };
            if statement.marks.has([Cue::Then, Cue::Also, Cue::Finally, Cue::Meanwhile, Cue::Apart])
                || !statement.ties.is_empty()
            {
                continue;
            }
            let seeks = |intent: &Intent| intent.task.direction == Direction::East || intent.kind == WorkKind::Test;
            let (words, is_wish) = (statement.subject.words, matches!(before.force, Force::Wanted | Force::Goal));
            let adds_detail = statement.marks.has(Cue::Specifically)
                || (words.starts(Cue::ElaboratingVerb) && (seeks(before) || is_wish));
            let is_restated = is_wish
                && index == first
                && (statement.marks.has(Cue::First)
                    || seeks(before)
                    || before.topic.shares_noun(&intent.topic) && (seeks(intent) || intent.kind <= WorkKind::Build)
                    || before.force == Force::Goal);
            // "What I'd like is an export. Can you build that?"
            if before.force == Force::Wanted
                && intent.kind == WorkKind::Build
                && intent.topic.nouns.is_empty()
                && words.len() == 2
            {
                let thing = before.task.title.split_once(' ').map_or("", |(_, thing)| thing);
                intent.task.title = format!("{} {thing}", capitalised(words.word(0)));
                (intent.topic.nouns, intent.topic.object_length) =
                    (before.topic.nouns.clone(), before.topic.object_length);
                before.is_task = false;
                continue;
            }
            let is_means = words.word(0) == "use"
                && intent.topic.cues.has(Cue::Means)
                && (before.topic.shares_noun(&intent.topic) || intent.topic.cues.has(Cue::OneBack));
            let asks_more = words.word(0) == "know"
                && seeks(before)
                && !intent.topic.has_name
                && intent.topic.cues.has([Cue::OneBack, Cue::ManyBack]);
            let is_spelled_out = index == first
                && !before.topic.has_name
                && intent.topic.has_name
                && !statement.marks.has(Cue::Beforehand)
                && (before.topic.cues.has(Cue::Unspecified)
                    && (before.topic.shares_noun(&intent.topic) || before.kind == intent.kind)
                    || before.topic.is_indefinite
                        && before.topic.verb == intent.topic.verb
                        && before.topic.head() == intent.topic.head()
                        && !intent.topic.is_indefinite);
            let says_less = !intent.topic.has_name && (before.topic.has_name || !is_wish);
            if is_means
                || asks_more
                || statement.marks.has(Cue::Specifically) && seeks(before)
                || (adds_detail && says_less)
                || (is_restated
                    && says_less
                    && before.topic.shares_noun(&intent.topic)
                    && !statement.marks.has(Cue::First))
            {
                intent.is_task = false;
                before.task.notes.push(intent.task.title.clone());
                before.force = Force::Asked;
            } else if is_restated || is_spelled_out {
                before.is_task = false;
                intent.task.notes.push(before.task.title.clone());
            }
        }
    }
}
