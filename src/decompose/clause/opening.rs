//! What stands before a clause's verb, and after its last word of substance.

use super::verb::{Setting, is_imperative};
use crate::decompose::lexicon::{Cue, Cues, Form, Lexicon};
use crate::decompose::token::Token;
use crate::decompose::words::{Words, WordsExt};

/// No opening is longer than this, which keeps reading linear on any text.
const LONGEST_OPENING: usize = 32;

const MARKS: [Cue; 15] = {
    use Cue::*;
    [
        Then,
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
pub const LINKS: Cues = {
    use Cue::*;
    Cues::of(&[After, Until, Before, Alongside, NotWith, If, Unless, Fallback, Reason])
};
pub const RELATIONS: Cues = Cues::of(&[Cue::Needs, Cue::Precedes]);

/// The words that place a clause among the others: "then", "meanwhile", "if there is time".
#[derive(Clone, Copy, Debug, Default)]
pub struct Marks<'t> {
    pub cues: Cues,
    /// The first of them that bears on order.
    pub said: Words<'t>,
}

impl<'t> Marks<'t> {
    pub fn has(&self, any_of: impl Into<Cues>) -> bool {
        self.cues.has(any_of)
    }

    /// Takes every meaning of exactly these words.
    fn take(&mut self, words: Words<'t>) {
        for mark in MARKS.into_iter().filter(|&mark| words.cue(mark).is_some_and(|(_, length)| length == words.len())) {
            self.cues.add(mark);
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

/// The words that tie a clause to another: "after", "depends on".
#[derive(Clone, Copy, Debug)]
pub struct Link<'t> {
    pub cue: Cue,
    pub said: Words<'t>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Opening<'t> {
    /// How many words it takes.
    pub length: usize,
    pub marks: Marks<'t>,
    pub link: Option<Link<'t>>,
    /// Which of `Request`, `Help`, `Hold`, `Forbid` and `Able` it holds.
    pub asks: Cues,
    pub has_subject: bool,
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
        let link = link_at(rest, true).filter(|_| !self.is_request());
        let longest = [mark, idle, ask.map_or(0, |ask| ask.1), link.map_or(0, |link| link.said.len())]
            .into_iter()
            .max()
            .unwrap_or(0);
        match (ask, link) {
            _ if longest == 0 => return self.step_by_grammar(rest),
            _ if mark == longest => {
                self.marks.take(&rest[..mark]);
                if rest.word(mark - 1) == "by" {
                    self.asks.add(Cue::Request);
                }
            }
            (Some((cue, length)), _) if length == longest => self.asks.add(cue),
            _ if idle == longest => {}
            _ => self.link = link,
        }
        longest
    }

    fn can_ask(&self, cue: Cue, rest: Words, length: usize) -> bool {
        let next = rest.from(length);
        let verb_follows = next.first().is_some_and(|token| token.verb.is_some() && !token.is_plural());
        match cue {
            Cue::Hold => next.first().is_some_and(|token| token.has_form(Form::Gerund)) || length > 1,
            Cue::Help => length > 1 || verb_follows,
            _ if rest.word(0) == "let" && next.word(0) == "know" => false,
            _ => length > 1 || next.first().is_some_and(|token| token.has_form(Form::Gerund)),
        }
    }

    /// Subjects, modals and negation: "we should probably", "could you", "you do not have to".
    fn step_by_grammar(&mut self, rest: Words<'t>) -> usize {
        if let Some(length) = politeness(rest).filter(|_| !self.is_request()) {
            self.asks.add(Cue::Request);
            return length;
        }
        let helps = [Cue::Modal, Cue::Able];
        if let Some((_, length)) = rest.cue(Cue::Person) {
            let next = rest.from(length).past(Cue::Adverb);
            let goes_on = next.starts(helps)
                || next.starts([Cue::Request, Cue::Help, Cue::Want])
                || (next.word(0) == "do" && next.word(1) == "not")
                || hedged_be(next).is_some();
            let narrates = self.marks.has([Cue::Then, Cue::First, Cue::Finally, Cue::Meanwhile])
                && next
                    .first()
                    .is_some_and(|token| token.verb.is_some_and(|verb| verb.is_work && verb.form == Form::Base));
            if !(goes_on || narrates || self.is_request()) {
                return 0;
            }
            self.has_subject = true;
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
        let wants = rest.cue(Cue::Want).map_or(0, |(_, length)| length);
        if let Some((cue, length)) = rest.cue(helps).filter(|&(_, length)| length > wants) {
            let next = rest.from(length).past(Cue::Adverb);
            if self.has_subject
                || next.starts([Cue::Person, Cue::Request])
                || next.first().is_some_and(|token| token.has_form(Form::Base) || length > 1)
            {
                self.asks.add(Cue::Request);
                if cue == Cue::Able && self.has_subject {
                    self.asks.add(Cue::Able);
                }
                return length;
            }
        }
        if let Some((_, length)) = rest.cue(Cue::Forbid).filter(|&(_, length)| {
            length > 1
                || !rest[0].has_form(Form::Base)
                || rest.from(1).first().is_some_and(|next| next.has_form(Form::Gerund))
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
                    || (!rest[0].is(Cue::Determiner) && next.first().is_some_and(|token| token.has_form(Form::Base)))),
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
        words.word(0) == "it" && !verb[at - 1].has_form(Form::Gerund) && !verb[at - 1].is(Cue::Hard)
            || verb[at - 1].word == "happy"
    } else {
        verb.from(at + 1).starts(Cue::Person)
    };
    (asks && !verb[..at].mentions(Cue::Modal)).then(|| words.len() - verb.len() + at + 1)
}

/// "am also going to", "are still interested in": a lead with an adverb inside it.
fn hedged_be(words: Words) -> Option<usize> {
    let rest = words.from(1).past(Cue::Adverb);
    let leads = matches!([rest.word(0), rest.word(1)], ["going" | "planning" | "hoping", "to"] | ["interested", "in"]);
    (words.is_at(0, Cue::Be) && leads && rest.len() + 1 < words.len()).then(|| words.len() - rest.len() + 2)
}

/// Whether a mark is one here: not in "after that migration", "last week" or "parallel builds".
fn stands_alone(lexicon: &Lexicon, words: Words, length: usize) -> bool {
    let is_doubtful = matches!(
        words.word(length - 1),
        "that"
            | "this"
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
    );
    let next = words.from(length);
    let Some(token) = next.first().filter(|_| is_doubtful) else { return true };
    if words.word(length - 1) == "whenever" || words.word(0) == "to" {
        return token.is_mark();
    }
    token.is_mark()
        || token.is([Cue::Person, Cue::Determiner, Cue::Adverb, Cue::Conjunction])
        || next.starts([Cue::Request, Cue::Able, Cue::Then])
        || is_imperative(lexicon, next, Setting::Start)
}

/// The link that starts here. Some words link only where they open a clause.
pub fn link_at<'t>(words: Words<'t>, opens: bool) -> Option<Link<'t>> {
    let link = |(cue, length): (Cue, usize)| Link { cue, said: &words[..length] };
    if let Some((cue, length)) = words.cue(LINKS) {
        let only_opens =
            matches!(words.word(0), "having" | "should" | "provided" | "providing" | "cause" | "pending" | "fallback");
        let length = if words.word(0) == "should" { 1 } else { length };
        return (opens || !only_opens || words.word(1) == "that").then(|| link((cue, length)));
    }
    if !opens {
        return None;
    }
    let outcome = words.at_most(4).iter().take_while(|token| !token.is_mark());
    match words.word(0) {
        "wait" if words.word(1) == "until" => Some(link((Cue::After, 2))),
        "on" if outcome.clone().any(|token| {
            matches!(&*token.word, "success" | "failure" | "green" | "red" | "error" | "approval" | "pass")
        }) =>
        {
            Some(link((Cue::If, 1)))
        }
        "with" if is_absolute(words) => Some(link((Cue::After, 1))),
        _ => relation_at(words).filter(|_| {
            !words[0].has_form(Form::Base)
                || words.from(2).past(Cue::Step).first().is_some_and(Token::is_number) && words.word(0) == "wait"
        }),
    }
}

/// "with the workers stopped," and "with strict mode on,".
fn is_absolute(words: Words) -> bool {
    let Some(comma) = words.at_most(9).iter().position(|token| token.word == ",").filter(|&comma| comma > 2) else {
        return false;
    };
    let last = &words[comma - 1];
    last.has_form(Form::Past)
        || last.is([Cue::Particle, Cue::Preposition, Cue::Success])
        || words[..comma].last_cue(Cue::Done).is_some()
}

/// "depends on", "is required for"; but not "needs to" or "needs painting".
pub fn relation_at(words: Words<'_>) -> Option<Link<'_>> {
    let (cue, length) = words.cue(RELATIONS)?;
    let next = words.from(length);
    let is_modal = words.word(0).starts_with("need")
        && length == 1
        && (next.word(0) == "to" || next.first().is_some_and(|token| token.has_form(Form::Gerund)));
    (!is_modal && !next.is_empty()).then(|| Link { cue, said: &words[..length] })
}

/// The words without their closing marks and courtesies, and those marks.
pub fn closing<'t>(mut words: Words<'t>) -> (Words<'t>, Marks<'t>) {
    let mut marks = Marks::default();
    for _ in 0..LONGEST_OPENING {
        let stray = words
            .iter()
            .rev()
            .take_while(|token| {
                (token.is_mark() && !matches!(&*token.word, ")" | "\"" | "%" | "*")) || token.is(Cue::Conjunction)
            })
            .count();
        words = &words[..words.len() - stray];
        let mut closers = ANY_MARK;
        closers.add([Cue::Tail, Cue::Courtesy]);
        closers.remove([Cue::Specifically, Cue::Otherwise]);
        let Some((_, length)) = words.last_cue(closers) else { break };
        let (rest, last) = words.split_at(words.len() - length);
        if rest.last().is_some_and(|before| belongs_to(before, last, rest.len())) {
            break;
        }
        marks.take(last);
        let says_how_much = last.word(0) == "later"
            && rest.len() > 3
            && matches!(rest.word(rest.len() - 2), "a" | "an" | "two" | "three");
        words = &rest[..rest.len() - if says_how_much { 2 } else { 0 }];
    }
    (words, marks)
}

/// Whether the closing words are part of the phrase: "the first", "say thanks", "make it optional".
fn belongs_to(before: &Token, last: Words, words_before: usize) -> bool {
    if before.is_mark() {
        return false;
    }
    let is_noun_like = last.len() == 1
        && matches!(
            last.word(0),
            "second"
                | "third"
                | "fourth"
                | "fifth"
                | "optional"
                | "bonus"
                | "morning"
                | "afternoon"
                | "hello"
                | "hi"
                | "parallel"
                | "ok"
                | "okay"
                | "plus"
                | "goodbye"
                | "sorry"
                | "independent"
                | "unordered"
                | "unrelated"
                | "tomorrow"
        );
    let is_object = words_before == 1 && last.starts(Cue::Courtesy) && last.word(0) != "please";
    let is_governed = last.len() == 1
        && (matches!(&*before.word, "a" | "the" | "at" | "for" | "to" | "of" | "until") || before.is(Cue::Be));
    is_noun_like
        || is_object
        || is_governed
        || last.word(0) == "to"
        || matches!(last.word(last.len() - 1), "by" | "with")
}
