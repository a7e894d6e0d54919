//! The fourth layer: an imperative becomes an intent, which is a task and what it is about.

mod coordination;
mod kind;

pub use coordination::{distributed, enumerated, share_objects, take_mark_among_objects};
pub use kind::{object, of_object};

use super::clause::Force;
use super::duration;
use super::lexicon::{Cue, Cues, Lexicon, Stem, WorkKind};
use super::token::Token;
use super::words::WordsExt;
use crate::plan::{Estimate, Millis, Size, Span, Task, TaskId, Work};
use crate::text::capitalised;

/// Only the first nouns of a long task are compared with other tasks.
const MOST_NOUNS: usize = 12;

#[derive(Clone, Debug)]
pub struct Intent {
    /// Its id is empty until restatements have been dropped and the tasks are numbered.
    pub task: Task,
    pub kind: WorkKind,
    pub topic: Topic,
    pub force: Force,
    /// How many words its verb takes: two in "look into".
    pub verb_length: usize,
    /// False once it turns out to restate another intent.
    pub is_task: bool,
}

/// What an intent is about, for comparing it with others.
#[derive(Clone, Debug, Default)]
pub struct Topic {
    pub verb: Option<Stem>,
    pub nouns: Vec<Stem>,
    /// How many of the nouns are its direct object.
    pub object_length: usize,
    /// The cues among its words.
    pub cues: Cues,
    /// The cues among the last two words of its object.
    pub head_cues: Cues,
    /// Whether it names nothing of its own: "write tests", "tell the team".
    pub is_generic: bool,
    /// Whether it holds a quote, a path, a number or a given name.
    pub has_name: bool,
    /// Whether its object is new to the reader: "a script".
    pub is_indefinite: bool,
    /// Whether it is what one does before other work: a backup, an installation.
    pub is_groundwork: bool,
    /// Whether its object was "it" or "them", and so only a guess.
    pub is_pronoun: bool,
}

impl Topic {
    pub fn object(&self) -> &[Stem] {
        &self.nouns[..self.object_length]
    }

    pub fn head(&self) -> Option<Stem> {
        self.object().last().copied()
    }

    pub fn shares_noun(&self, other: &Self) -> bool {
        self.nouns.iter().any(|noun| other.nouns.contains(noun))
    }

    fn of(lexicon: &Lexicon, words: &[Token], verb_length: usize) -> Self {
        let rest = words.from(verb_length);
        let nouns = || rest.iter().filter(|token| token.is_content()).take(MOST_NOUNS);
        let object = object(rest);
        let object = &object[..object.len()
            - object
                .iter()
                .rev()
                .take_while(|token| token.is_number() || token.word.starts_with(|c: char| c.is_ascii_digit()))
                .count()];
        let mut topic = Self {
            verb: words.first().filter(|_| verb_length > 0).map(|verb| Stem::of(verb.base())),
            nouns: nouns().map(|token| token.stem).collect(),
            object_length: object.iter().filter(|token| token.is_content()).count(),
            is_generic: nouns().all(|token| {
                token.is([
                    Cue::Result,
                    Cue::Audience,
                    Cue::AllBack,
                    Cue::InnerTest,
                    Cue::OuterTest,
                    Cue::RehearsalPlace,
                    Cue::Whole,
                ]) || !lexicon.objects_ending(&token.word).is_empty()
            }),
            has_name: rest.iter().any(|token| token.is_literal() || token.is_number() || token.is(Cue::GivenName)),
            is_groundwork: words.at_most(5).mentions(Cue::Groundwork),
            is_indefinite: matches!(object.word(0), "a" | "an"),
            ..Self::default()
        };
        object.iter().rev().take(2).for_each(|token| topic.head_cues.add(token.cues));
        let mut has_own_noun = false;
        for (at, token) in rest.iter().enumerate().take(2 * MOST_NOUNS) {
            let mut cues = token.cues;
            // In "find the query and index it", only the second clause points back.
            let is_demonstrative = matches!(&*token.word, "this" | "that" | "these" | "those");
            let is_article = is_demonstrative
                && (rest.get(at + 1).is_some_and(|next| next.is_content() && !next.is(Cue::Result))
                    || at > 0 && rest[at - 1].is_content());
            let is_own = has_own_noun
                && (rest[..at].mentions([Cue::Question, Cue::Conjunction])
                    || rest.word(at.wrapping_sub(1)) == "make"
                    || token.is(Cue::Determiner) && token.word != "that" && token.word != "both");
            if is_article
                || is_own
                || (at == 0 && token.word == "that" && words.starts(Cue::AskingVerb))
                || rest.is_at(at + 1, Cue::Day)
            {
                cues.remove([Cue::OneBack, Cue::ManyBack, Cue::AllBack]);
            }
            has_own_noun |= token.is_content();
            topic.cues.add(cues);
        }
        if rest.at_most(2).starts(Cue::AllBack) {
            topic.cues.add(Cue::AllBack);
        }
        topic
    }
}

impl Intent {
    pub fn new(lexicon: &Lexicon, words: &[Token], force: Force) -> Self {
        let classification = kind::read(lexicon, words);
        let info = lexicon.kind(classification.kind);
        let keeps_case =
            words.first().is_none_or(|first| !first.is_word() || first.text.chars().skip(1).any(char::is_uppercase));
        let title = if keeps_case { words.written() } else { capitalised(&words.written()) };
        let mut task = Task::new(TaskId::from(""), title, info.direction, Estimate::Guessed(info.estimate));
        task.direction_reason = match &classification.evidence {
            Some(evidence) => format!("\"{evidence}\" {}", info.does),
            None => "no word says what kind of work it is, and most work makes or changes something".into(),
        };
        // The span runs from the earliest token to the latest, since a passive has been reordered.
        let (starts, ends) = (words.iter().map(|token| token.start), words.iter().map(|token| token.end));
        task.span = starts.min().zip(ends.max()).map(|(start, end)| Span(start, end));
        task.hard_to_undo = info.hard_to_undo || words.starts(Cue::Irreversible);
        task.outputs.extend(output(words.from(classification.verb_length)));
        if let Some(command) = kind::command(words) {
            give_command(&mut task, command);
        }
        if let Some(size) = lasting(words) {
            task.estimate = Estimate::Stated(size);
        }
        Self {
            task,
            kind: classification.kind,
            topic: Topic::of(lexicon, words, classification.verb_length),
            force,
            verb_length: classification.verb_length,
            is_task: true,
        }
    }

    pub fn span(&self) -> Span {
        self.task.span.unwrap_or(Span(0, 0))
    }

    /// Puts back into the title words that were taken for a reference but name no task: "retry when the network is
    /// back".
    /// `text` is how they read in the title.
    pub fn restore(&mut self, words: &[Token], text: &str, leads: bool) {
        let (span, own) = (words.span(), self.span());
        let mut letters = text.chars();
        let first: String = letters.next().into_iter().flat_map(char::to_lowercase).collect();
        self.task.title.extend([
            if words.word(0) == "not" || text.starts_with("not ") { ", " } else { " " },
            &first,
            letters.as_str(),
        ]);
        if !leads {
            self.task.span = Some(Span(own.0, own.1.max(span.1)));
        }
    }
}

/// Also guesses one minute: the lexicon's estimates are for people, and commands are quicker.
pub fn give_command(task: &mut Task, command: &str) {
    task.work = Work::Command(command.to_owned());
    if task.estimate.is_guess() {
        task.estimate = Estimate::Guessed(Millis::MINUTE);
    }
}

/// What the task leaves behind: its object, or failing that what it is aimed at.
fn output(rest: &[Token]) -> Option<String> {
    let direct = object(rest).past(Cue::Determiner);
    let is_purpose = rest.word(0) == "to"
        && rest.get(1).is_some_and(|next| next.verb.is_some_and(|verb| verb.is_work) && !next.is(Cue::RehearsalPlace));
    let named = if direct.is_empty() && !is_purpose {
        object(rest.past(Cue::Pronoun).past([Cue::Preposition, Cue::Particle])).past(Cue::Determiner)
    } else {
        direct
    };
    (!named.is_empty()).then(|| named.written())
}

/// "simmer for 20 minutes" and "wait an hour" say how long they take.
fn lasting(words: &[Token]) -> Option<Size> {
    // A size after "for" comes first, as in "monitor 429s for 24h".
    let starts =
        (2..words.len().min(24)).filter(|&at| words.word(at - 1) == "for").chain((words.len() > 1).then_some(1));
    starts
        .filter(|&at| words.starts(Cue::LastingVerb) || at == 1 && matches!(words.word(0), "spend" | "take"))
        .find_map(|at| duration::leading(words[at..].past(Cue::Roughly)))
        .map(|(size, _)| size)
}
