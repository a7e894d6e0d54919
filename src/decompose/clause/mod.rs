//! The third layer: a sentence becomes clauses, each with its marks, its link and its mood.

mod closing;
mod continuation;
mod link;
mod mood;
mod opening;
mod split;
mod subject;
mod verb;

pub use closing::closing;
use continuation::continue_from;
pub use link::{ClauseLink, LINKS, relation_at};
use mood::MoodReader;
pub use mood::{Force, Imperative, Mood};
pub use opening::Marks;
use opening::Opening;
pub use split::Joint;
pub use subject::person;
use verb::{VerbContext, is_imperative};
pub use verb::{delegated, subject_length};

use super::lexicon::{Cue, Lexicon};
use super::words::{Words, WordsExt};

#[derive(Clone, Debug)]
pub struct Clause<'t> {
    pub joint: Joint,
    pub link: Option<ClauseLink<'t>>,
    pub marks: Marks<'t>,
    /// All its tokens, with the opening and the closing marks.
    pub whole: Words<'t>,
    /// Without what opens and closes it.
    pub body: Words<'t>,
    pub mood: Mood<'t>,
    /// Whether it is a second verb or subject under the opening of the clause before it.
    pub continues: bool,
    /// Whether its opening negates or postpones it.
    pub is_held: bool,
}

impl<'t> Clause<'t> {
    pub fn action(&self) -> Option<&Imperative<'t>> {
        if let Mood::Acts(action) = &self.mood { Some(action) } else { None }
    }

    pub fn forbidden(&self) -> Option<&Imperative<'t>> {
        if let Mood::Forbids(action) = &self.mood { action.as_ref() } else { None }
    }
}

pub fn opens_request(lexicon: &Lexicon, words: Words) -> bool {
    let opening = Opening::of(lexicon, words);
    opening.is_request() || is_imperative(lexicon, words.from(opening.length), VerbContext::Full)
}

/// The work that a piece of background says is still undone.
pub fn undone<'t>(lexicon: &'t Lexicon, body: Words<'t>) -> Option<Imperative<'t>> {
    MoodReader { lexicon }.undone(body)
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
            None if piece.words.trimmed().past([Cue::Conjunction, Cue::Filler]).starts(Cue::SignOff)
                || body.starts(Cue::SignOff) =>
            {
                Mood::Idle
            }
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
            // "Merge the branches after."
            Some(before) if matches!(piece.words, [after, stop] if after.word == "after" && stop.word == ".") => {
                before.marks.merge(Marks { cues: Cue::Then.into(), said: &piece.words[..1] });
            }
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
    for index in 0..clauses.len() {
        let link = clauses.get(index + 1).filter(|next| next.joint == Joint::None).and_then(|next| next.link);
        let clause = &mut clauses[index];
        let is_placed = clause.marks.has([Cue::First, Cue::Foremost, Cue::AtEnd, Cue::Then, Cue::Meanwhile])
            || link.is_some_and(|link| !matches!(link.cue, Cue::Reason | Cue::If | Cue::Unless));
        if is_placed
            && clause.link.is_none()
            && matches!(clause.mood, Mood::States)
            && let Some(action) = reader
                .named_by_subject(clause.body, link.is_some_and(|link| link::RELATIONS.has(link.cue)))
                .or_else(|| reader.scheduled_passive(clause.body))
        {
            clause.mood = Mood::Acts(action);
        }
    }
    clauses
}

/// A label or a subject, though it may look like a verb: "Release prep:", "Email goes after…".
fn is_short_name(words: Words) -> bool {
    let is_count =
        |at: usize| at == 1 && words.len() == 2 && matches!(words.word(1), "one" | "two" | "three" | "four" | "a");
    words.len() <= 3 && words.iter().enumerate().all(|(at, token)| token.is_content() || is_count(at))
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
