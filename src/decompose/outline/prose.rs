//! A sentence's clauses become statements: intents with their marks and ties.

use super::remark::{self, Remarks};
use super::{Builder, Entry, Mention, Statement, Tie, within};
use crate::decompose::clause::{self, Action, Clause, Force, Joint, Link, Marks, Mood};
use crate::decompose::duration;
use crate::decompose::intent::{self, Intent};
use crate::decompose::lexicon::{Cue, Form, Kind};
use crate::decompose::token::Token;
use crate::decompose::words::{Words, WordsExt};
use crate::plan::{Direction, Estimate, Span};

/// How many tasks back "the build takes an hour" looks for the build.
const LOOK_BACK: usize = 32;

/// More verbless words than this before a request are background, not its label.
const LONGEST_LABEL: usize = 6;

/// The statements of one sentence, while it is being read.
#[derive(Default)]
struct Reading<'t> {
    statements: Vec<Statement<'t>>,
    /// Ties that wait for the clause they lead into.
    ties: Vec<Tie<'t>>,
    marks: Marks<'t>,
    owner: Option<String>,
    /// "On the backend," and "On Monday,".
    preface: Option<Words<'t>>,
    background: Vec<Words<'t>>,
}

impl<'t> Builder<'t> {
    pub(super) fn sentence(&mut self, sentence: Words<'t>) {
        let first = self.outline.intents.len();
        let mut clauses = clause::clauses(self.lexicon, sentence);
        intent::share_objects(&mut clauses);
        let statements = self.statements(sentence, clauses, false);
        if !statements.is_empty() {
            self.fold_elaborations(&statements, first);
            self.outline.entries.push(Entry::Sentence(statements));
        }
    }

    pub(super) fn statement(&self, words: Words<'t>, first_intent: usize, marks: Marks<'t>) -> Statement<'t> {
        let subject = Mention { words, intents: first_intent..self.outline.intents.len() };
        Statement { subject, marks, ties: Vec::new(), is_negated: false, opens_topic: false, list: self.current_list() }
    }

    pub(super) fn statements(
        &mut self,
        sentence: Words<'t>,
        clauses: Vec<Clause<'t>>,
        in_item: bool,
    ) -> Vec<Statement<'t>> {
        let mut reading = Reading::default();
        let mut after_main = false;
        for (index, clause) in clauses.iter().enumerate() {
            let later = &clauses[index + 1..];
            match clause.link {
                Some(link) => {
                    let next_main = later.iter().take(8).find(|next| next.link.is_none());
                    let flows_on = next_main
                        .is_some_and(|main| matches!(main.joint, Joint::Comma | Joint::None) && !main.continues);
                    let leads = if clause.continues {
                        !reading.ties.is_empty()
                    } else {
                        index == 0
                            || !reading.ties.is_empty()
                            || (clause.joint != Joint::None
                                && flows_on
                                && !matches!(link.cue, Cue::Fallback | Cue::Needs)
                                && !(clause.joint == Joint::Comma
                                    && after_main
                                    && next_main.is_some_and(|main| main.marks.has(Cue::Then))))
                    };
                    let serves_task = if leads {
                        next_main.is_none_or(|main| !matches!(main.mood, Mood::States))
                    } else {
                        after_main
                            && reading
                                .statements
                                .last()
                                .is_some_and(|host| !host.subject.intents.is_empty() || link.cue == Cue::Needs)
                    };
                    if leads || after_main {
                        self.linked_clause(&mut reading, clause, link, leads, serves_task && !in_item);
                    } else {
                        reading.background.push(clause.whole);
                    }
                }
                None => after_main = self.main_clause(&mut reading, clause, later, sentence),
            }
        }
        // Half-typed: "Before deploying," has no main clause yet.
        for tie in reading.ties.drain(..) {
            if tie.target.intents.is_empty() {
                reading.background.push(tie.words);
            } else {
                reading.statements.push(Statement { subject: tie.target, ..self.statement(&[], 0, Marks::default()) });
            }
        }
        if reading.statements.is_empty() && !(reading.background.is_empty() && reading.preface.is_none()) && !in_item {
            self.note(sentence);
        } else if !in_item {
            reading.background.into_iter().for_each(|words| self.note(words.trimmed().past(Cue::Conjunction)));
        }
        reading.statements
    }

    fn linked_clause(
        &mut self,
        reading: &mut Reading<'t>,
        clause: &Clause<'t>,
        link: Link<'t>,
        leads: bool,
        may_add: bool,
    ) {
        let mut remarks = Remarks::default();
        let words = within(clause.whole, Span(link.said.span().0, clause.body.span().1));
        match link.cue {
            Cue::Fallback => {
                remarks.alternative = self.alternative(clause);
                if let Some(last) = self.outline.intents.last_mut() {
                    remarks.apply_to_task(&mut last.task);
                }
                return;
            }
            Cue::Reason if leads => return reading.background.push(words),
            Cue::Reason => remarks.notes.push(words.written()),
            _ if clause.body.is_empty() => {}
            _ => {
                let first = self.outline.intents.len();
                if let Some(action) = clause.action().filter(|_| may_add) {
                    self.add_intents(action, clause, &mut Remarks::default());
                } else if !leads {
                    self.take_remarks(clause.body, clause.whole, &mut remarks);
                }
                let target = Mention { words: clause.body, intents: first..self.outline.intents.len() };
                let tie = Tie { link, target, words, leads, is_remark: false };
                if leads { reading.ties.push(tie) } else { remarks.ties.push(tie) }
            }
        }
        match reading.statements.last_mut().filter(|_| !leads) {
            Some(host) => {
                remarks
                    .ties
                    .iter_mut()
                    .filter(|tie| host.is_negated && !tie.is_remark)
                    .for_each(|tie| tie.link.cue = remark::negated(tie.link.cue));
                remarks.marks.merge(clause.marks);
                remarks.marks.cues.remove([Cue::First, Cue::Beforehand]);
                remarks.apply(host, &mut self.outline.intents);
            }
            None => reading.marks.merge(clause.marks),
        }
    }

    /// Whether a link after this clause has a statement to attach to.
    fn main_clause(
        &mut self,
        reading: &mut Reading<'t>,
        clause: &Clause<'t>,
        later: &[Clause<'t>],
        sentence: Words<'t>,
    ) -> bool {
        let mut remarks = Remarks::default();
        let next_link = later
            .first()
            .and_then(|next| next.link.filter(|_| next.joint == Joint::None || later.len() == 1))
            .map(|link| link.cue);
        let first = self.outline.intents.len();
        let mut marks = clause.marks;
        match &clause.mood {
            Mood::Idle => {
                reading.marks.merge(marks);
                return !reading.statements.is_empty();
            }
            _ if first > 0
                && clause.action().is_none_or(|_| clause.body.starts(Cue::Takes))
                && self.take_fact(reading, clause, later) =>
            {
                return !reading.statements.is_empty();
            }
            Mood::Acts(action) if is_placeholder(action) => {
                reading.marks.merge(marks);
                return false;
            }
            Mood::Acts(action)
                if action.force == Force::Permitted
                    && next_link.is_none()
                    && reading.ties.is_empty()
                    && marks.cues == Default::default() =>
            {
                reading.background.push(clause.whole);
                return false;
            }
            Mood::Acts(action) => {
                remarks.owner = reading.owner.take();
                self.add_intents(action, clause, &mut remarks);
            }
            Mood::Forbids(Some(action)) if holds_back(reading, later) => self.add_intents(action, clause, &mut remarks),
            Mood::States if self.states_order(clause, next_link, reading, &mut marks) => {}
            Mood::States | Mood::Forbids(_) => {
                self.background(reading, clause, later, sentence);
                return false;
            }
        }
        marks.merge(std::mem::take(&mut reading.marks));
        let mut statement = self.statement(clause.body, first, Marks::default());
        statement.is_negated = clause.is_held || before_verb(clause).mentions(Cue::Not);
        remarks.marks.merge(marks);
        remarks.ties.splice(..0, reading.ties.drain(..));
        remarks
            .ties
            .iter_mut()
            .filter(|tie| statement.is_negated && tie.leads)
            .for_each(|tie| tie.link.cue = remark::negated(tie.link.cue));
        if let Some(preface) = reading.preface.take() {
            let is_time = preface.mentions(Cue::Day);
            statement.opens_topic = !is_time;
            remarks.notes.push(preface.written());
            if is_time && first > 0 {
                remarks.marks.merge(Marks { cues: Cue::Then.into(), said: preface });
            }
        }
        remarks.apply(&mut statement, &mut self.outline.intents);
        reading.statements.push(statement);
        true
    }

    /// ", which takes an hour", "The build takes ten minutes."
    fn take_fact(&mut self, reading: &mut Reading<'t>, clause: &Clause<'t>, later: &[Clause<'t>]) -> bool {
        let mut remarks = Remarks::default();
        let words = clause.whole.trimmed();
        if (duration::whole(words).is_some() || later.is_empty() && !reading.statements.is_empty())
            && remarks.take_fact(words)
        {
            self.outline.intents.last_mut().into_iter().for_each(|last| remarks.apply_to_task(&mut last.task));
            return true;
        }
        let Some((subject, length)) =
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
        named.map(|intent| intent.task.estimate = Estimate::Stated(length)).is_some()
    }

    /// Whether a clause with no request in it still says how tasks are ordered.
    fn states_order(
        &self,
        clause: &Clause<'t>,
        next_link: Option<Cue>,
        reading: &Reading,
        marks: &mut Marks<'t>,
    ) -> bool {
        let body = clause.body;
        if body.mentions(Cue::Independent) {
            marks.cues.add(Cue::Together);
        }
        let is_scheduled = body.mentions([Cue::Modal, Cue::Able])
            || body.last_cue([Cue::Done, Cue::Particle, Cue::Be]).is_some()
            || clause::subject_length(body).is_none() && !body.mentions(Cue::Person);
        let is_tied =
            next_link.is_some_and(|link| link != Cue::Reason && link != Cue::Fallback) || !reading.ties.is_empty();
        let is_placed = marks.has([Cue::First, Cue::Foremost, Cue::AtEnd, Cue::Apart, Cue::Meanwhile, Cue::Optional])
            && marks.said.span().0 > body.span().0;
        matches!(next_link, Some(Cue::Needs | Cue::Precedes))
            || marks.has([Cue::Together, Cue::Exclusive]) && (is_scheduled || body.mentions(Cue::Independent))
            || (is_scheduled && (is_tied || is_placed) && !body.is_at(0, Cue::Preposition))
    }

    fn background(
        &mut self,
        reading: &mut Reading<'t>,
        clause: &Clause<'t>,
        later: &[Clause<'t>],
        sentence: Words<'t>,
    ) {
        let body = clause.body;
        let subject = clause::subject_length(body);
        let prefaces = matches!(clause.mood, Mood::States)
            && subject.is_none()
            && (body.is_at(0, Cue::Preposition)
                || !body.mentions([Cue::Uses, Cue::Person]) && body.len() <= LONGEST_LABEL)
            && later.first().is_some_and(|next| next.action().is_some() || next.link.is_some());
        if prefaces {
            reading.marks.merge(clause.marks);
            match remark::owner(body) {
                Some(owner) => reading.owner = Some(owner),
                None if body.starts(Cue::Background) => {}
                None => reading.preface = Some(body),
            }
            return;
        }
        if let Some(length) = subject.filter(|_| body.is_at(0, Cue::Determiner) && !body.is_at(0, Cue::OneBack)) {
            self.antecedent = intent::object(&body[..length]).to_vec();
        }
        let start = reading.ties.drain(..).next().map_or(clause.whole.span().0, |tie| tie.words.span().0);
        let start = match reading.background.last() {
            Some(before) if within(sentence, Span(before.span().1, start)).is_empty() => {
                reading.background.pop().map_or(start, |before| before.span().0)
            }
            _ => start,
        };
        reading.background.push(within(sentence, Span(start, clause.whole.span().1)));
    }

    fn add_intents(&mut self, action: &Action<'t>, clause: &Clause<'t>, remarks: &mut Remarks<'t>) {
        let mut words = self.take_remarks(&action.words, clause.whole, remarks);
        remarks.owner = action.owner.clone().or(remarks.owner.take());
        let points_back = self.name_the_object(&mut words);
        let is_distributive =
            !self.is_in_list() && (clause.marks.has(Cue::Together) || words.at_most(4).mentions(Cue::Each));
        let mut each = if is_distributive { intent::distributed(&words) } else { Vec::new() };
        if each.is_empty() {
            each.push(words);
        }
        // "Do the migration first" and "start the tests after lunch" may only place a task that is already there.
        let force = match action.force {
            Force::Asked
                if !self.is_in_list()
                    && action.words.starts(Cue::PhaseVerb)
                    && clause.link.is_none()
                    && matches!(action.words.word(0), "do" | "tackle" | "leave" | "save" | "handle")
                    && action.words.word(1) != "a" =>
            {
                Force::Alluded
            }
            force => force,
        };
        for words in each.into_iter().filter(|words| !words.trimmed().is_empty()) {
            let mut intent = Intent::new(self.lexicon, &words, force);
            intent.task.owner.clone_from(&action.owner);
            if points_back {
                intent.topic.cues.add(Cue::OneBack);
            } else if clause.link.is_none() {
                self.remember_object(&words, &intent);
            }
            self.outline.intents.push(intent);
        }
    }

    fn remember_object(&mut self, words: &[Token<'t>], intent: &Intent) {
        let object = intent::object(words.from(intent.verb_length));
        let rest = words.from(intent.verb_length + object.len());
        let is_check =
            matches!(intent.kind, Kind::Test | Kind::Review) && intent::of_object(self.lexicon, object).is_some();
        if !is_check {
            let is_whole = !rest.starts(Cue::Conjunction) && !matches!(rest.word(0), "," | "of" | "to" | "into");
            self.antecedent = if is_whole { object.to_vec() } else { Vec::new() };
        }
    }

    /// "Patch it" becomes "Patch the crash", so that the title stands by itself.
    fn name_the_object(&self, words: &mut Vec<Token<'t>>) -> bool {
        let nouns = self.antecedent.past(Cue::Determiner);
        let Some(head) = nouns.last().filter(|_| matches!(words.word(1), "it" | "them")) else { return false };
        let is_dummy = words.is_at(2, Cue::Be)
            || words.word(0) == "make"
            || words.get(2).is_some_and(|next| next.has_form(Form::Present));
        if head.is_plural() != (words.word(1) == "them") || nouns.len() > 2 || is_dummy {
            return false;
        }
        let place = words[1].clone();
        let article = (nouns.len() < self.antecedent.len()
            || head.is_word() && !head.text.starts_with(char::is_uppercase))
        .then(|| place.reworded(self.lexicon, "the"));
        let named: Vec<_> = article
            .into_iter()
            .chain(nouns.iter().map(|noun| Token { end: place.end, ..noun.moved_to(&place) }))
            .collect();
        words.splice(1..2, named);
        true
    }

    /// "I need data on wheat. Get the 2020 yields. Include the source." asks for one thing.
    fn fold_elaborations(&mut self, statements: &[Statement<'t>], first: usize) {
        for statement in statements {
            let Some(index) = statement.subject.intents.clone().next() else { continue };
            let (earlier, [intent, ..]) = self.outline.intents.split_at_mut(index) else { continue };
            let Some(before) = earlier.iter_mut().rev().take(LOOK_BACK).find(|before| before.is_task) else { continue };
            if statement.marks.has([Cue::Then, Cue::Also, Cue::Finally, Cue::Meanwhile, Cue::Apart])
                || !statement.ties.is_empty()
            {
                continue;
            }
            let seeks = |intent: &Intent| intent.task.direction == Direction::East || intent.kind == Kind::Test;
            let (words, is_wish) = (statement.subject.words, matches!(before.force, Force::Wanted | Force::Goal));
            let adds_detail = statement.marks.has(Cue::Specifically)
                || (words.starts(Cue::ElaboratingVerb) && (seeks(before) || is_wish));
            let is_restated = is_wish
                && index == first
                && (statement.marks.has(Cue::First)
                    || seeks(before)
                    || before.topic.shares_noun(&intent.topic) && (seeks(intent) || intent.kind <= Kind::Build)
                    || before.force == Force::Goal);
            let says_less = !intent.topic.has_name && (before.topic.has_name || !is_wish);
            if statement.marks.has(Cue::Specifically) && seeks(before)
                || (adds_detail && says_less)
                || (is_restated
                    && says_less
                    && before.topic.shares_noun(&intent.topic)
                    && !statement.marks.has(Cue::First))
            {
                intent.is_task = false;
                before.task.notes.push(intent.task.title.clone());
                before.force = Force::Asked;
            } else if is_restated {
                before.is_task = false;
                intent.task.notes.push(before.task.title.clone());
            }
        }
    }
}

/// "Do the following", "I need your help": it only announces the tasks.
fn is_placeholder(action: &Action) -> bool {
    let object = intent::object(action.words.from(1).past(Cue::Preposition));
    let is_light = action.words.starts([Cue::LightVerb, Cue::PhaseVerb, Cue::Help]) || action.words.word(0) == "follow";
    let is_unspecific = object.word(0) == "some"
        && matches!(object.word(1), "information" | "info")
        && !action.words.iter().any(|token| matches!(&*token.word, "about" | "on" | "regarding"));
    is_unspecific
        || is_light
            && !object.is_empty()
            && object.iter().all(|token| token.is([Cue::Placeholder, Cue::Determiner]))
            && object.mentions(Cue::Placeholder)
}

/// "Don't deploy until the tests pass" asks for a deployment; "don't deploy before noon" does not.
fn holds_back(reading: &Reading, later: &[Clause]) -> bool {
    let is_held = |cue| matches!(cue, Cue::Until | Cue::Before | Cue::Unless | Cue::Alongside);
    let names_work = |words: Words| !words.mentions(Cue::Day) && !words.first().is_some_and(Token::is_number);
    reading.ties.iter().any(|tie| is_held(tie.link.cue))
        || later.first().is_some_and(|next| {
            next.link.is_some_and(|link| is_held(link.cue) && link.said.word(0) != "during") && names_work(next.body)
        })
}

fn before_verb<'t>(clause: &Clause<'t>) -> Words<'t> {
    match clause.action().and_then(|action| action.words.first()) {
        Some(verb) => &clause.body[..clause.body.partition_point(|token| token.end <= verb.start)],
        None => clause.body,
    }
}
