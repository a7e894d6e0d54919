//! The third layer: a sentence becomes clauses, each with its marks, its link and its mood.

mod closing;
mod link;
mod mood;
mod opening;
mod split;
mod subject;
mod verb;

pub use closing::closing;
pub use link::{LINKS, Link, relation_at};
use mood::MoodReader;
pub use mood::{Action, Force, Mood};
pub use opening::Marks;
use opening::Opening;
pub use split::Joint;
pub use subject::person;
use verb::{Setting, is_imperative};
pub use verb::{delegated, subject_length};

use super::lexicon::{Cue, Form, Lexicon};
use super::words::{Words, WordsExt};

#[derive(Clone, Debug)]
pub struct Clause<'t> {
    pub joint: Joint,
    pub link: Option<Link<'t>>,
    pub marks: Marks<'t>,
    /// From its joint to its last mark.
    pub whole: Words<'t>,
    /// Without what opens and closes it.
    pub body: Words<'t>,
    pub mood: Mood<'t>,
    /// Whether it is a second verb or subject under the opening of the clause before it.
    pub continues: bool,
    /// Whether its opening says "not", or holds it back.
    pub is_held: bool,
}

impl<'t> Clause<'t> {
    pub fn action(&self) -> Option<&Action<'t>> {
        if let Mood::Acts(action) = &self.mood { Some(action) } else { None }
    }
}

pub fn opens_request(lexicon: &Lexicon, words: Words) -> bool {
    let opening = Opening::of(lexicon, words);
    opening.is_request() || is_imperative(lexicon, words.from(opening.length), Setting::Full)
}

pub fn clauses<'t>(lexicon: &'t Lexicon, sentence: Words<'t>) -> Vec<Clause<'t>> {
    let reader = MoodReader { lexicon };
    let mut clauses: Vec<Clause> = Vec::new();
    for piece in split::pieces(lexicon, sentence) {
        let opening = piece.opening;
        let waits = opening.link.is_some_and(|link| link.said.word(0) == "wait")
            && piece.words.word(piece.words.len() - 1) == "to";
        let (body, mut closing) = closing(piece.words[..piece.words.len() - usize::from(waits)].from(opening.length));
        let mood = match opening.link {
            Some(link) => reader.linked(link.cue, link.said, body),
            None => reader.main(&opening, body),
        };
        // In "wash and dry it first", "first" covers both verbs.
        if closing.has([Cue::First, Cue::Foremost, Cue::Beforehand])
            && piece.joint == Joint::And
            && piece.words[0].is_word()
            && (opening.length == 1 || opening.length == 2 && opening.marks.has(Cue::Then))
            && let Some(before) = clauses.last_mut().filter(|before| before.link.is_none())
        {
            before.marks.merge(std::mem::take(&mut closing));
            if opening.marks.has(Cue::Then) {
                closing.cues.add(Cue::Beforehand);
            }
        }
        if closing.has(Cue::Finally) {
            closing.cues.add(Cue::AtEnd);
        }
        let mut marks = opening.marks;
        if marks.has([Cue::Meanwhile, Cue::Apart]) && !marks.has([Cue::Then, Cue::First]) && !body.is_empty() {
            marks.cues.remove(Cue::Together);
        }
        marks.merge(closing);
        let is_held = opening.asks.has([Cue::Forbid, Cue::Hold]);
        let mut clause = Clause {
            joint: piece.joint,
            link: opening.link,
            marks,
            whole: piece.words,
            body,
            mood,
            continues: false,
            is_held,
        };
        mark_by_subject(&mut clause);
        match clauses.last_mut() {
            Some(before) if body.is_empty() && clause.link.is_none() => {
                clause.marks.cues.remove([Cue::Then, Cue::Also]);
                before.marks.merge(clause.marks);
            }
            Some(before) => {
                let is_subject = piece.joint == Joint::None
                    && (before.link.is_none() || before.continues)
                    && is_short_name(before.body)
                    && clause.link.is_some_and(|link| link::RELATIONS.has(link.cue));
                if is_subject || before.link.is_none() && is_short_name(before.body) && piece.words.word(0) == ":" {
                    (before.mood, before.link, before.continues) = (Mood::States, None, false);
                }
                let only_follows = clause.action().is_none() && clause.marks.has(Cue::Then);
                if clause.link.is_none() && (!opening.is_request() || only_follows) && !is_held {
                    continue_from(&reader, before, &mut clause);
                }
                clauses.push(clause);
            }
            None => clauses.push(clause),
        }
    }
    clauses
}

/// A label or a subject, though it may look like a verb: "Release prep:", "Email goes after…".
fn is_short_name(words: Words) -> bool {
    words.len() <= 3 && words.iter().all(|token| token.is_content())
}

/// "The last thing to do is…", "the totals will then be checked": a mark inside the clause.
fn mark_by_subject(clause: &mut Clause) {
    let Some(verb) = clause.action().and_then(|action| action.words.first()).filter(|_| clause.link.is_none()) else {
        return;
    };
    let before_verb = &clause.body[..clause.body.iter().take_while(|token| token.end <= verb.start).count()];
    for (at, token) in before_verb.iter().enumerate() {
        let names_step = before_verb.is_at(at + 1, [Cue::PlanNoun, Cue::Be]);
        let cue = match &*token.word {
            "then" => Cue::Then,
            "next" | "second" | "third" if names_step => Cue::Then,
            "first" if names_step || !before_verb.is_at(at.wrapping_sub(1), Cue::Determiner) => Cue::First,
            "last" | "final" if names_step => Cue::Finally,
            "also" => Cue::Also,
            _ => continue,
        };
        clause.marks.merge(Marks { cues: cue.into(), said: &before_verb[at..=at] });
    }
}

/// A clause with no opening of its own takes its sense from the one before: "before building and testing it".
fn continue_from<'t>(reader: &MoodReader<'t>, before: &Clause<'t>, clause: &mut Clause<'t>) {
    let body = clause.body;
    let Some(first) = body.first() else { return };
    let has_comma = clause.whole[0].is_mark();
    let is_joined = clause.joint == Joint::And
        && !has_comma
        && !clause.marks.has([Cue::Then, Cue::Finally, Cue::Meanwhile, Cue::Also]);
    let echoes = first.has_form(Form::Gerund) || first.has_form(Form::Past);
    let is_plain_command = clause.action().is_some_and(|action| action.words[0].start == first.start);
    let narrated = body.cue(Cue::Person).map(|(_, length)| body[length..].past(Cue::Adverb));
    let gapped = verb::gapped_participle(body);
    match &before.mood {
        Mood::Acts(action)
            if !action.patient.is_empty()
                && let Some(at) = gapped =>
        {
            clause.mood = Mood::Acts(reader.action(&body[at..], &body[..at], action.force));
            (clause.link, clause.continues) = (before.link, before.link.is_some());
        }
        // "The plan is that we freeze the branch, we run the tests, we ship."
        Mood::Acts(action)
            if before.link.is_none()
                && clause.action().is_none()
                && clause.joint != Joint::Break
                && before
                    .whole
                    .iter()
                    .take_while(|token| token.start < action.words[0].start)
                    .any(|token| token.word == body.word(0))
                && let Some(told) = narrated.filter(|told| is_imperative(reader.lexicon, told, Setting::Start)) =>
        {
            clause.mood = Mood::Acts(reader.action(told, &[], action.force));
        }
        // "Two jobs are left: rotating the logs and renewing the certificate."
        Mood::States
            if clause.whole.word(0) == ":"
                && first.has_form(Form::Gerund)
                && clause.action().is_none()
                && before.body.mentions([Cue::Placeholder, Cue::PlanNoun])
                && subject_length(body).is_none() =>
        {
            clause.mood = Mood::Acts(reader.action(body, &[], Force::Asked));
        }
        Mood::Acts(action) if echoes && clause.joint != Joint::Break && subject_length(body).is_none() => {
            let patient = if first.has_form(Form::Past) { action.patient } else { &[] };
            clause.mood =
                Mood::Acts(Action { owner: action.owner.clone(), ..reader.action(body, patient, action.force) });
            (clause.link, clause.continues) = (before.link, true);
        }
        _ if before.link.is_some() && is_joined && !is_plain_command => {
            let link = before
                .link
                .filter(|link| !matches!(link.cue, Cue::Needs | Cue::Precedes | Cue::Fallback | Cue::Reason));
            if let Some(link) = link.filter(|_| clause.action().is_none()) {
                (clause.mood, clause.link, clause.continues) =
                    (reader.linked(link.cue, link.said, body), Some(link), true);
            }
        }
        Mood::Acts(action) if is_plain_command && before.link.is_some() => {
            let shares_subject = is_joined
                && before.body.starts(Cue::Person)
                && before.body.get(1).is_some_and(|verb| verb.has_form(Form::Base));
            if shares_subject && before.link.is_some_and(|link| link.cue != Cue::Fallback) {
                (clause.mood, clause.link, clause.continues) =
                    (Mood::Acts(reader.action(body, &[], action.force)), before.link, true);
            }
        }
        Mood::Acts(action) if is_plain_command && clause.joint != Joint::Break => {
            if let Mood::Acts(own) = &mut clause.mood {
                own.owner.clone_from(&action.owner);
            }
        }
        Mood::Acts(action) if action.owner.is_some() && first.has_form(Form::Present) && clause.action().is_none() => {
            clause.mood = Mood::Acts(Action { owner: action.owner.clone(), ..reader.action(body, &[], action.force) });
        }
        // "Paint the walls, then the ceiling": the verb is understood.
        Mood::Acts(action)
            if before.link.is_none()
                && clause.action().is_none()
                && clause.marks.has([Cue::Then, Cue::Finally])
                && subject_length(body).is_none() =>
        {
            let governing = action
                .words
                .get(1)
                .filter(|second| second.is([Cue::Preposition, Cue::Particle]) && !first.is(Cue::Preposition));
            let verb = action.words.iter().take(1).chain(governing).map(|token| token.moved_to(first));
            let words = verb.chain(body.iter().cloned()).collect();
            clause.mood = Mood::Acts(Action { words, force: Force::Asked, owner: action.owner.clone(), patient: &[] });
        }
        // "We run a shop and sell shoes" is all background.
        Mood::States if before.link.is_none() && is_joined && is_plain_command => {
            let verb = subject_length(before.body).map(|length| &before.body[length]);
            if verb.is_some_and(|verb| {
                verb.is([Cue::Modal, Cue::Able]) || (verb.has_form(Form::Base) && !verb.is(Cue::Auxiliary))
            }) {
                clause.mood = Mood::States;
            }
        }
        _ => {}
    }
}
