//! A clause with no opening of its own takes its sense from the one before: "before building and testing it".

use super::mood::MoodReader;
use super::verb::{self, VerbContext, is_imperative, subject_length};
use super::{Clause, Force, Imperative, Joint, Mood};
use crate::decompose::lexicon::{Cue, VerbForm};
use crate::decompose::words::WordsExt;

pub fn continue_from<'t>(reader: &MoodReader<'t>, before: &Clause<'t>, clause: &mut Clause<'t>) {
    let body = clause.body;
    let Some(first) = body.first() else { return };
    let has_comma = clause.whole[0].is_mark();
    let is_joined = clause.joint == Joint::And
        && !has_comma
        && !clause.marks.has([Cue::Then, Cue::Finally, Cue::Meanwhile, Cue::Also]);
    let echoes = first.has_form(VerbForm::Gerund) || first.has_form(VerbForm::Past);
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
                && let Some(told) = narrated.filter(|told| is_imperative(reader.lexicon, told, VerbContext::Start)) =>
        {
            clause.mood = Mood::Acts(reader.action(told, &[], action.force));
        }
        // "Two jobs are left: rotating the logs and renewing the certificate."
        Mood::States
            if clause.whole.word(0) == ":"
                && first.has_form(VerbForm::Gerund)
                && clause.action().is_none()
                && before.body.mentions([Cue::Placeholder, Cue::PlanNoun])
                && subject_length(body).is_none() =>
        {
            clause.mood = Mood::Acts(reader.action(body, &[], Force::Asked));
        }
        Mood::Acts(action) if echoes && clause.joint != Joint::Break && subject_length(body).is_none() => {
            let shares_patient = first.has_form(VerbForm::Past)
                || !body.get(1).is_some_and(|next| next.is_content() || next.is([Cue::Determiner, Cue::Pronoun]));
            let patient = if shares_patient { action.patient } else { &[] };
            let own = reader.caused(body, true).unwrap_or_else(|| reader.action(body, patient, action.force));
            clause.mood = Mood::Acts(Imperative { owner: action.owner.clone(), force: action.force, ..own });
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
                && before.body.get(1).is_some_and(|verb| verb.has_form(VerbForm::Base));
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
        Mood::Acts(action)
            if action.owner.is_some() && first.has_form(VerbForm::Present) && clause.action().is_none() =>
        {
            clause.mood =
                Mood::Acts(Imperative { owner: action.owner.clone(), ..reader.action(body, &[], action.force) });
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
            clause.mood =
                Mood::Acts(Imperative { words, force: Force::Asked, owner: action.owner.clone(), patient: &[] });
        }
        // "We run a shop and sell shoes" is all background.
        Mood::States if before.link.is_none() && is_joined && is_plain_command => {
            let verb = subject_length(before.body).map(|length| &before.body[length]);
            if verb.is_some_and(|verb| {
                verb.is([Cue::Modal, Cue::Able]) || (verb.has_form(VerbForm::Base) && !verb.is(Cue::Auxiliary))
            }) {
                clause.mood = Mood::States;
            }
        }
        _ => {}
    }
}
