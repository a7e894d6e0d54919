//! What stands before a clause's verb.

use super::link::{ClauseLink, RELATIONS, link_at};
use super::verb::{VerbContext, is_imperative};
use crate::decompose::lexicon::{Cue, Cues, Lexicon, VerbForm};

use crate::decompose::words::{Words, WordsExt};

/// No opening is longer than this, which keeps reading linear on any text.
pub const LONGEST_OPENING: usize = 32;

const MARKS: [Cue; 16] = {
    use Cue::*;
    [
        Then,
        Always,
        First,
        Foremost,
        Beforehand,
        Finally,
        AtEnd,
        Meanwhile,
        Apart,
        Together,
        Exclusive,
        InOrder,
        Also,
        Specifically,
        Optional,
        Otherwise,
    ]
};
pub const ANY_MARK: Cues = Cues::of(&MARKS);

/// The words that place a clause among the others: "then", "meanwhile", "if there is time".
#[derive(Clone, Copy, Debug, Default)]
pub struct Marks<'t> {
    pub cues: Cues,
    /// The first of the words that affects order, for quoting in a reason.
    pub said: Words<'t>,
}

impl<'t> Marks<'t> {
    pub fn has(&self, any_of: impl Into<Cues>) -> bool {
        self.cues.has(any_of)
    }

    /// Adds each mark that these words, taken whole, are listed under.
    pub fn take(&mut self, words: Words<'t>) {
        for mark in MARKS.into_iter().filter(|&mark| words.cue(mark).is_some_and(|(_, length)| length == words.len())) {
            self.cues.add(mark);
            if mark == Cue::Always {
                self.cues.add(Cue::Then);
            }
            if self.said.is_empty() && !matches!(mark, Cue::Also | Cue::Optional) {
                self.said = words;
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.cues.add(other.cues);
        if self.said.is_empty() {
            self.said = other.said;
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Opening<'t> {
    /// How many words it takes.
    pub length: usize,
    pub marks: Marks<'t>,
    pub link: Option<ClauseLink<'t>>,
    /// Which of `Request`, `Help`, `Hold`, `Forbid` and `Able` it holds.
    pub asks: Cues,
    pub has_subject: bool,
    /// Whether it speaks of several things: "they should", "need to".
    pub is_plural: bool,
    /// Whether a past tense after it still asks: "it would be good if we added", "make sure you have saved".
    pub takes_past: bool,
    /// Whether "maybe" has just made a proposal of the present tense: "maybe we profile it".
    pub is_proposal: bool,
}

impl<'t> Opening<'t> {
    pub fn of(lexicon: &Lexicon, words: Words<'t>) -> Self {
        let mut opening = Self::default();
        while opening.length < LONGEST_OPENING && opening.link.is_none() {
            match opening.step(lexicon, words.from(opening.length)) {
                0 => break,
                length => opening.length += length,
            }
        }
        opening
    }

    pub fn is_request(&self) -> bool {
        self.asks.has([Cue::Request, Cue::Help, Cue::Hold])
    }

    /// Takes one more piece of the opening, and gives its length.
    fn step(&mut self, lexicon: &Lexicon, rest: Words<'t>) -> usize {
        let Some(first) = rest.first() else { return 0 };
        if first.is_mark() {
            if first.word == "→" {
                self.marks.merge(Marks { cues: Cue::Then.into(), said: &rest[..1] });
            }
            return usize::from(!matches!(&*first.word, "$" | "£" | "€"));
        }
        let length_of = |cues: Cues| rest.cue(cues).map_or(0, |(_, length)| length);
        let mark =
            Some(length_of(ANY_MARK)).filter(|&length| length > 0 && stands_alone(lexicon, rest, length)).unwrap_or(0);
        let idle = length_of([Cue::Filler, Cue::Courtesy, Cue::Conjunction].into());
        let ask =
            rest.cue([Cue::Request, Cue::Help, Cue::Hold]).filter(|&(cue, length)| self.can_ask(cue, rest, length));
        let idle = if first.is(Cue::Interjection) && rest.word(1) == "," { 1 } else { idle };
        let link = link_at(rest, true).filter(|_| !self.is_request());
        let longest = [mark, idle, ask.map_or(0, |ask| ask.1), link.map_or(0, |link| link.said.len())]
            .into_iter()
            .max()
            .unwrap_or(0);
        match (ask, link) {
            _ if longest == 0 => return self.step_by_grammar(rest),
            _ if mark == longest => {
                self.marks.take(&rest[..mark]);
                if matches!(rest.word(mark - 1), "by" | "to" | "us" | "you") {
                    self.asks.add(Cue::Request);
                }
            }
            (Some((cue, length)), _) if length == longest => {
                self.asks.add(cue);
                self.takes_past |= rest[..length].has_word(&["if", "time", "sure"]);
            }
            // "Straight after, publish it."
            (_, Some(link))
                if matches!(link.said.word(longest - 1), "after" | "before") && rest.word(longest) == "," =>
            {
                let cue = if link.cue == Cue::After { Cue::Then } else { Cue::Beforehand };
                self.marks.merge(Marks { cues: cue.into(), said: link.said });
            }
            _ if idle == longest => self.is_proposal = matches!(rest.word(0), "maybe" | "perhaps" | "ideally"),
            _ => self.link = link,
        }
        longest
    }

    fn can_ask(&self, cue: Cue, rest: Words, length: usize) -> bool {
        let next = rest.from(length);
        let verb_follows = next.first().is_some_and(|token| token.verb.is_some() && !token.is_plural());
        match cue {
            Cue::Hold => next.first().is_some_and(|token| token.has_form(VerbForm::Gerund)) || length > 1,
            Cue::Help => length > 1 || verb_follows,
            _ if rest.word(0) == "let" && next.word(0) == "know" => false,
            _ if matches!(rest.word(length - 1), "of" | "on" | "with" | "at" | "about" | "leaves")
                && !matches!(rest.word(0), "how" | "what" | "am" | "are")
                || rest.word(0) == "see" && length == 2 =>
            {
                next.first().is_some_and(|token| token.has_form(VerbForm::Gerund))
            }
            _ => length > 1 || next.first().is_some_and(|token| token.has_form(VerbForm::Gerund)),
        }
    }

    /// Subjects, modals and negation: "we should probably", "could you", "you do not have to".
    fn step_by_grammar(&mut self, rest: Words<'t>) -> usize {
        if let Some(length) = politeness(rest).filter(|_| !self.is_request()) {
            self.takes_past = rest.word(length - 1) == "if";
            self.asks.add(Cue::Request);
            return length;
        }
        let helps = [Cue::Modal, Cue::Able];
        if let Some((_, length)) = rest.cue(Cue::Person) {
            let next = rest.from(length).past(Cue::Adverb);
            let goes_on = next.starts(helps)
                || next.starts([Cue::Request, Cue::Help, Cue::Want])
                || (next.word(0) == "do" && next.word(1) == "not")
                || hedged_be(next).is_some()
                || next.word(0) == "do" && next.from(1).starts([Cue::Modal, Cue::Want]);
            let narrates = (self.is_proposal || self.marks.has([Cue::Then, Cue::First, Cue::Finally, Cue::Meanwhile]))
                && next.first().is_some_and(|token| {
                    token.verb.is_some_and(|verb| {
                        verb.form == VerbForm::Base
                            && (verb.is_work
                                || next.is_at(1, Cue::Determiner) && !token.is([Cue::Stative, Cue::Passing]))
                    })
                });
            if !(goes_on || narrates || self.is_request()) {
                return 0;
            }
            self.has_subject = true;
            self.is_plural = rest.word(0) == "they";
            if narrates {
                self.asks.add(Cue::Request);
            }
            return length;
        }
        if let Some(length) = hedged_be(rest).filter(|_| self.has_subject) {
            self.asks.add(Cue::Request);
            if rest.at_most(length).mentions(Cue::Also) {
                self.marks.cues.add(Cue::Also);
            }
            return length;
        }
        if self.takes_past
            && rest.word(0) == "have"
            && rest.from(1).past(Cue::Adverb).first().is_some_and(|verb| verb.has_form(VerbForm::Past))
        {
            return 1;
        }
        if let Some(length) = asker(rest).filter(|_| !self.has_subject && !self.is_request()) {
            return length;
        }
        if self.has_subject && rest.word(0) == "do" && rest.from(1).starts([Cue::Modal, Cue::Want]) {
            return 1;
        }
        // "do add a note"
        if rest.word(0) == "do"
            && rest.get(1).and_then(|next| next.verb).is_some_and(|verb| verb.form == VerbForm::Base && verb.is_work)
            && rest.is_at(2, [Cue::Determiner, Cue::Pronoun])
            && !rest.is_at(3, Cue::Day)
        {
            return 1;
        }
        let wants = rest.cue(Cue::Want).map_or(0, |(_, length)| length);
        if let Some((cue, length)) = rest.cue(helps).filter(|&(_, length)| length > wants) {
            let next = rest.from(length).past(Cue::Adverb);
            if self.has_subject
                || next.starts([Cue::Person, Cue::Request])
                || next.first().is_some_and(|token| token.has_form(VerbForm::Base) || length > 1)
            {
                self.asks.add(Cue::Request);
                self.is_plural |= !self.has_subject && matches!(rest.word(0), "need" | "have" | "are");
                if cue == Cue::Able && (self.has_subject || next.word(0) == "be") {
                    self.asks.add(Cue::Able);
                }
                return length;
            }
        }
        if let Some((_, length)) = rest.cue(Cue::Forbid).filter(|&(_, length)| {
            length > 1
                || !rest[0].has_form(VerbForm::Base)
                || rest.from(1).first().is_some_and(|next| next.has_form(VerbForm::Gerund))
        }) {
            self.asks.add(Cue::Forbid);
            return length;
        }
        let is_adverb = rest[0].is(Cue::Adverb)
            || (rest[0].verb.is_none()
                && rest[0].word.len() > 5
                && rest[0].word.ends_with("ly")
                && !rest[0].word.ends_with("pply"));
        let next = rest.from(1);
        usize::from(
            is_adverb
                && (self.has_subject
                    || self.is_request()
                    || next.starts(RELATIONS)
                    || next.starts(Cue::Person) && next.from(1).past(Cue::Adverb).starts([Cue::Modal, Cue::Able])
                    || rest[0].word == "either" && next.is_at(1, [Cue::Determiner, Cue::Pronoun])
                    || (!rest[0].is(Cue::Determiner)
                        && next.first().is_some_and(|token| token.has_form(VerbForm::Base)))),
        )
    }
}

/// "it would be really helpful if", "I'd be grateful if", "it is important that", "it might be wise to".
fn politeness(words: Words) -> Option<usize> {
    let subject = usize::from(matches!(words.word(0), "it" | "i" | "we"));
    let verb = words.from(subject).past([Cue::Modal, Cue::Able, Cue::Adverb]);
    if !(verb.word(0) == "be" || verb.word(0) == "is" && words.word(0) == "it") || verb.len() == words.len() {
        return None;
    }
    let at = (2..6)
        .find(|&at| matches!(verb.word(at), "if" | "that" | "to"))
        .filter(|&at| !verb[..at].mentions([Cue::Not, Cue::Failure]))?;
    let asks = if verb.word(at) == "to" {
        // "it must be sent to" is the work itself, and "it is recommended to" only leads up to it.
        let is_passive = verb[at - 1].has_form(VerbForm::Past)
            && matches!(words.word(1), "must" | "should" | "needs" | "has")
            || verb.is_at(at + 1, [Cue::Determiner, Cue::Pronoun, Cue::Environment]);
        words.word(0) == "it" && !is_passive && !verb[at - 1].has_form(VerbForm::Gerund) && !verb[at - 1].is(Cue::Hard)
            || verb[at - 1].word == "happy"
    } else {
        verb.from(at + 1).starts(Cue::Person)
    };
    (asks && !verb[..at].mentions(Cue::Modal)).then(|| words.len() - verb.len() + at + 1)
}

/// The length of "the client" in "the client has asked us to".
fn asker(words: Words) -> Option<usize> {
    let nouns = words.at_most(3).iter().take_while(|token| token.is_content() || token.is(Cue::Determiner)).count();
    (1..=nouns).find(|&at| {
        let asks = words.from(at).cue(Cue::Request).map_or(&[][..], |(_, length)| &words[at..at + length]);
        asks.len() > 2
            && matches!([asks.word(asks.len() - 2), asks.word(asks.len() - 1)], ["me" | "us", "to"])
            && !matches!(asks.word(0), "remind" | "help")
    })
}

/// "am also going to", "are still interested in": a lead with an adverb inside it.
fn hedged_be(words: Words) -> Option<usize> {
    let rest = words.from(1).past(Cue::Adverb);
    let leads = matches!([rest.word(0), rest.word(1)], ["going" | "planning" | "hoping", "to"] | ["interested", "in"]);
    (words.is_at(0, Cue::Be) && leads && rest.len() + 1 < words.len()).then(|| words.len() - rest.len() + 2)
}

/// Whether the words are an order mark here. They are not in "after that migration" or "parallel builds".
fn stands_alone(lexicon: &Lexicon, words: Words, length: usize) -> bool {
    let is_doubtful = matches!(
        words.word(length - 1),
        "that"
            | "this"
            | "those"
            | "these"
            | "both"
            | "last"
            | "second"
            | "third"
            | "parallel"
            | "optional"
            | "bonus"
            | "independent"
            | "unrelated"
            | "whenever"
            | "done"
            | "later"
            | "start"
            | "begin"
            | "finish"
            | "close"
            | "conclude"
            | "middle"
    );
    let next = words.from(length);
    let Some(token) = next.first().filter(|_| is_doubtful) else { return true };
    if matches!(words.word(length - 1), "whenever" | "middle") || words.word(0) == "to" {
        return token.is_mark();
    }
    token.is_mark()
        || token.is([Cue::Person, Cue::Determiner, Cue::Adverb, Cue::Conjunction])
        || next.starts([Cue::Request, Cue::Able, Cue::Then])
        || is_imperative(lexicon, next, VerbContext::Start)
            && !(next.word(1) == ","
                && is_imperative(lexicon, next.from(2), VerbContext::Full)
                && token.is(Cue::Compounding))
}
