//! Clauses that ask for nothing: facts about a task, statements of order, labels and background.

use super::lead_in::says_any_order;
use super::prose::SentenceState;
use super::remark::{self, Remarks};
use super::{LOOK_BACK, OutlineBuilder, within};
use crate::decompose::clause::{self, Clause, Force, Imperative, Marks, Mood};
use crate::decompose::duration;
use crate::decompose::intent::{self, Intent};
use crate::decompose::lexicon::Cue;
use crate::decompose::token::Token;
use crate::decompose::words::{Words, WordsExt};
use crate::plan::{Estimate, Span};

/// More verbless words than this before a request are background, not its label.
const LONGEST_LABEL: usize = 6;

impl<'t> OutlineBuilder<'t> {
    /// Reads the condition of a prohibition. "Don't touch it until you have taken a backup" is a note, and a backup
    /// task.
    pub(super) fn read_prohibition_condition(
        &mut self,
        state: &mut SentenceState<'t>,
        main: &Clause<'t>,
        clause: &Clause<'t>,
        in_item: bool,
    ) {
        match state.background.last_mut().filter(|_| matches!(main.mood, Mood::Forbids(_))) {
            Some(ban) => *ban = within(state.sentence, Span(ban.span().0, clause.whole.span().1)),
            None => return state.background.push(clause.whole),
        }
        let is_awaited = clause.link.is_some_and(|link| matches!(link.cue, Cue::Until | Cue::Before)) && !in_item;
        if let Some(action) = clause.action().filter(|action| is_awaited && action.force == Force::Named) {
            let first = self.outline.intents.len();
            self.add_intents(action, clause, &mut Remarks::default());
            state.statements.push(self.statement(clause.body, first, Marks::default()));
        }
    }

    /// Takes an estimate or an owner for an earlier task: ", which takes an hour", "The build takes ten minutes."
    pub(super) fn take_fact(
        &mut self,
        state: &mut SentenceState<'t>,
        clause: &Clause<'t>,
        later: &[Clause<'t>],
    ) -> bool {
        let mut remarks = Remarks::default();
        let words = clause.whole.trimmed();
        if (duration::whole(words).is_some() || later.is_empty() && !state.statements.is_empty())
            && remarks.take_fact(words)
        {
            self.outline.intents.last_mut().into_iter().for_each(|last| remarks.apply_to_task(&mut last.task));
            return true;
        }
        let Some((subject, size)) =
            words.find_cue(Cue::Takes).and_then(|at| Some((&words[..at], duration::whole(&words[at..])?)))
        else {
            return false;
        };
        let hits = |intent: &Intent| {
            subject
                .iter()
                .filter(|token| token.is_content())
                .map(|token| {
                    2 * usize::from(intent.topic.verb == Some(token.stem))
                        + usize::from(intent.topic.nouns.contains(&token.stem))
                })
                .sum::<usize>()
        };
        let named = self
            .outline
            .intents
            .iter_mut()
            .rev()
            .take(LOOK_BACK)
            .rev()
            .filter(|intent| hits(intent) > 0)
            .max_by_key(|intent| hits(intent));
        named.map(|intent| intent.task.estimate = Estimate::Stated(size)).is_some()
    }

    /// Whether a clause with no request in it still says how tasks are ordered.
    pub(super) fn states_order(
        &self,
        clause: &Clause<'t>,
        next_link: Option<Cue>,
        state: &SentenceState,
        marks: &mut Marks<'t>,
    ) -> bool {
        let body = clause.body;
        let is_free = says_any_order(body);
        if is_free {
            marks.cues.add(Cue::Together);
        }
        let is_scheduled = body.mentions([Cue::Modal, Cue::Able])
            || body.last_cue([Cue::Done, Cue::Particle, Cue::Be]).is_some()
            || clause::subject_length(body).is_none() && !body.mentions(Cue::Person);
        let is_tied =
            next_link.is_some_and(|link| link != Cue::Reason && link != Cue::Fallback) || !state.ties.is_empty();
        let is_placed = marks.has([Cue::First, Cue::Foremost, Cue::AtEnd, Cue::Apart, Cue::Meanwhile, Cue::Optional])
            && marks.said.span().0 > body.span().0;
        matches!(next_link, Some(Cue::Needs | Cue::Precedes))
            || marks.has([Cue::Together, Cue::Exclusive]) && (is_scheduled || is_free)
            || (is_scheduled && (is_tied || is_placed) && !body.is_at(0, Cue::Preposition))
    }

    pub(super) fn background(&mut self, state: &mut SentenceState<'t>, clause: &Clause<'t>, later: &[Clause<'t>]) {
        let (body, sentence) = (clause.body, state.sentence);
        let subject = clause::subject_length(body);
        let prefaces = matches!(clause.mood, Mood::States)
            && subject.is_none()
            && (body.is_at(0, Cue::Preposition)
                || !body.mentions([Cue::Uses, Cue::Person]) && body.len() <= LONGEST_LABEL)
            && later.first().is_some_and(|next| next.action().is_some() || next.link.is_some());
        if prefaces {
            state.marks.merge(clause.marks);
            match remark::owner(body) {
                Some(owner) => state.owner = Some(owner),
                None if body.starts(Cue::Background) => {}
                None => state.preface = Some(body),
            }
            return;
        }
        self.undone = clause::undone(self.lexicon, body).or(self.undone.take());
        if !body.is_at(0, [Cue::OneBack, Cue::ManyBack]) && body.mentions(Cue::Be) && body.has_word(&["the"]) {
            self.antecedent.clear();
        }
        if let Some(length) = subject.filter(|_| body.is_at(0, Cue::Determiner) && !body.is_at(0, Cue::OneBack)) {
            // "The build is slow" is about the build; "the client says…" is not about the client.
            let is_about_subject = body.is_at(length, [Cue::Be, Cue::Auxiliary, Cue::Failure])
                && !body[length..].mentions(Cue::Determiner)
                && !body[..length].mentions(Cue::Environment);
            self.antecedent = intent::object(&body[..if is_about_subject { length } else { 0 }]).to_vec();
        }
        let start = state.ties.drain(..).next().map_or(clause.whole.span().0, |tie| tie.words.span().0);
        let start = match state.background.last() {
            Some(before) if within(sentence, Span(before.span().1, start)).is_empty() => {
                state.background.pop().map_or(start, |before| before.span().0)
            }
            _ => start,
        };
        state.background.push(within(sentence, Span(start, clause.whole.span().1)));
    }
}

/// "Do the following", "I need your help": it only announces the tasks.
pub(super) fn is_placeholder(action: &Imperative, is_before_colon: bool) -> bool {
    let object = intent::object(action.words.from(1).past(Cue::Preposition));
    let is_count = |token: &Token| {
        token.is([Cue::Determiner, Cue::Placeholder, Cue::ManyBack]) || token.is_number() || token.word == "of"
    };
    if is_before_colon && action.words.word(0) == "go" && action.words.word(1) == "with" {
        return true;
    }
    if is_before_colon
        && (action.words.starts([Cue::PhaseVerb, Cue::RunningVerb])
            || matches!(action.words.word(0), "split" | "divide"))
        && action.words[1..].past(Cue::Preposition).iter().all(is_count)
    {
        return true;
    }
    if matches!(action.words.word(0), "obey" | "respect" | "observe" | "follow")
        && object.last().is_some_and(|head| head.is(Cue::Background))
        && object.is_at(0, [Cue::OneBack, Cue::ManyBack])
    {
        return true;
    }
    let is_light = action.words.starts([Cue::LightVerb, Cue::PhaseVerb, Cue::Help]) || action.words.word(0) == "follow";
    let is_unspecific = object.word(0) == "some"
        && matches!(object.word(1), "information" | "info")
        && !action.words.has_word(&["about", "on", "regarding"]);
    is_unspecific
        || is_light
            && !object.is_empty()
            && object.iter().all(|token| token.is([Cue::Placeholder, Cue::Determiner]))
            && object.mentions(Cue::Placeholder)
}

/// "Don't deploy until the tests pass" asks for a deployment; "don't deploy before noon" does not.
pub(super) fn is_postponed(state: &SentenceState, later: &[Clause]) -> bool {
    let is_held = |cue| matches!(cue, Cue::Until | Cue::Before | Cue::Unless | Cue::Alongside);
    let names_work = |words: Words| !words.mentions(Cue::Day) && !words.first().is_some_and(Token::is_number);
    state.ties.iter().any(|tie| is_held(tie.link.cue))
        || later.first().is_some_and(|next| {
            next.link.is_some_and(|link| is_held(link.cue) && link.said.word(0) != "during") && names_work(next.body)
        })
}
