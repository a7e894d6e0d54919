//! A sentence's clauses become statements: intents with their marks and ties.

use super::background::{is_placeholder, is_postponed};
use super::lead_in::{lead_in_mark, says_parts_are_independent};
use super::remark::{self, Remarks};
use super::{Ban, Mention, OutlineBuilder, OutlineEntry, Statement, Tie, within};
use crate::decompose::clause::{self, Clause, ClauseLink, Force, Imperative, Joint, Marks, Mood};

use crate::decompose::intent::{self, Intent};
use crate::decompose::lexicon::Cue;

use crate::decompose::words::{Words, WordsExt};
use crate::plan::Span;

/// The statements of one sentence, while it is being read.
#[derive(Default)]
pub struct SentenceState<'t> {
    pub sentence: Words<'t>,
    pub statements: Vec<Statement<'t>>,
    /// Ties that came before their main clause, which is still to be read.
    pub ties: Vec<Tie<'t>>,
    pub marks: Marks<'t>,
    pub owner: Option<String>,
    /// An opening phrase that applies to the whole sentence: "On the backend,", "On Monday,".
    pub preface: Option<Words<'t>>,
    pub background: Vec<Words<'t>>,
}

impl<'t> OutlineBuilder<'t> {
    pub(super) fn sentence(&mut self, sentence: Words<'t>) {
        let first = self.outline.intents.len();
        let mut clauses = clause::clauses(self.lexicon, sentence);
        clauses.iter_mut().for_each(intent::take_mark_among_objects);
        intent::share_objects(&mut clauses);
        // "Build the API and the UI; they are independent": the one request holds several tasks.
        let has_independent_parts = std::mem::take(&mut self.has_independent_parts)
            || clauses.iter().any(|clause| {
                clause.action().is_none() && says_parts_are_independent(clause.whole) || does_them_together(clause)
            });
        let end = clauses.iter().position(does_them_together).unwrap_or(clauses.len());
        let mut requests = clauses[..end].iter_mut().filter(|clause| clause.action().is_some());
        if let (Some(only), None) = (requests.next(), requests.next())
            && (has_independent_parts || first == 0 && only.marks.said.starts(Cue::Together))
        {
            only.marks.cues.add(Cue::Together);
        }
        let statements = self.statements(sentence, clauses, false);
        if !statements.is_empty() {
            self.fold_elaborations(&statements, first);
            self.outline.entries.push(OutlineEntry::Sentence(statements));
        }
    }

    pub(super) fn statement(&self, words: Words<'t>, first_intent: usize, marks: Marks<'t>) -> Statement<'t> {
        let subject = Mention { words, intents: first_intent..self.outline.intents.len() };
        Statement {
            subject,
            marks,
            ties: Vec::new(),
            is_negated: false,
            ban: None,
            opens_topic: false,
            list: self.current_list(),
        }
    }

    pub(super) fn statements(
        &mut self,
        sentence: Words<'t>,
        clauses: Vec<Clause<'t>>,
        in_item: bool,
    ) -> Vec<Statement<'t>> {
        let mut state = SentenceState { sentence, ..SentenceState::default() };
        let mut after_main = false;
        for (index, clause) in clauses.iter().enumerate() {
            let later = &clauses[index + 1..];
            match clause.link {
                Some(link) => {
                    let next_main = later.iter().take(8).find(|next| next.link.is_none());
                    let flows_on = next_main
                        .is_some_and(|main| matches!(main.joint, Joint::Comma | Joint::None) && !main.continues);
                    let leads = if clause.continues {
                        !state.ties.is_empty()
                    } else {
                        index == 0
                            || !state.ties.is_empty()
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
                            && state.statements.last().is_some_and(|host| {
                                (!host.subject.intents.is_empty()
                                    || matches!(link.cue, Cue::Needs | Cue::Precedes)
                                    || is_scheduled(host.subject.words))
                                    && (link.cue != Cue::Until || host.is_negated)
                            })
                    };
                    if leads || after_main {
                        self.linked_clause(&mut state, clause, link, leads, serves_task && !in_item);
                    } else {
                        self.read_prohibition_condition(&mut state, &clauses[index - 1], clause, in_item);
                    }
                }
                None => after_main = self.main_clause(&mut state, clause, later),
            }
        }
        // Half-typed: "Before deploying," has no main clause yet.
        for tie in state.ties.drain(..) {
            if tie.target.intents.is_empty() {
                state.background.push(tie.words);
            } else {
                state.statements.push(Statement { subject: tie.target, ..self.statement(&[], 0, Marks::default()) });
            }
        }
        if state.statements.is_empty() && !(state.background.is_empty() && state.preface.is_none()) && !in_item {
            self.note(sentence);
        } else if !in_item {
            state.background.into_iter().for_each(|words| self.note(words.trimmed().past(Cue::Conjunction)));
        }
        state.statements
    }

    fn linked_clause(
        &mut self,
        state: &mut SentenceState<'t>,
        clause: &Clause<'t>,
        link: ClauseLink<'t>,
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
            Cue::Reason if leads => return state.background.push(words),
            Cue::Reason => remarks.notes.push(words.written()),
            _ if clause.body.is_empty() => {}
            _ => {
                let first = self.outline.intents.len();
                if let Some(action) = clause.action().filter(|_| may_add) {
                    self.add_intents(action, clause, &mut Remarks::default());
                } else if !leads {
                    self.take_remarks(clause.body, clause.whole, &mut remarks);
                }
                if leads && link.cue == Cue::After {
                    self.forget_ambiguous_antecedent(clause.body);
                }
                let target = Mention { words: clause.body, intents: first..self.outline.intents.len() };
                let tie = Tie { link, target, words, leads, is_remark: false };
                if leads { state.ties.push(tie) } else { remarks.ties.push(tie) }
            }
        }
        match state.statements.last_mut().filter(|_| !leads) {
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
            None => state.marks.merge(clause.marks),
        }
    }

    /// Whether a link after this clause has a statement to attach to.
    fn main_clause(&mut self, state: &mut SentenceState<'t>, clause: &Clause<'t>, later: &[Clause<'t>]) -> bool {
        let mut remarks = Remarks::default();
        let next_link = later
            .first()
            .and_then(|next| next.link.filter(|_| next.joint == Joint::None || later.len() == 1))
            .map(|link| link.cue);
        let first = self.outline.intents.len();
        let mut marks = clause.marks;
        match &clause.mood {
            Mood::Idle => {
                state.marks.merge(marks);
                return !state.statements.is_empty();
            }
            _ if first > 0
                && clause.action().is_none_or(|_| clause.body.starts(Cue::Takes))
                && self.take_fact(state, clause, later) =>
            {
                return !state.statements.is_empty();
            }
            Mood::Acts(action)
                if is_placeholder(action, later.first().is_some_and(|next| next.whole.word(0) == ":")) =>
            {
                state.marks.merge(marks);
                return false;
            }
            Mood::Acts(action)
                if action.force == Force::Permitted
                    && next_link.is_none()
                    && state.ties.is_empty()
                    && marks.cues == Default::default() =>
            {
                state.background.push(clause.whole);
                return false;
            }
            Mood::Acts(action) => {
                remarks.owner = state.owner.take();
                self.add_intents(action, clause, &mut remarks);
            }
            Mood::Forbids(Some(action)) if is_postponed(state, later) && !action.words.starts(Cue::Meddling) => {
                self.add_intents(action, clause, &mut remarks)
            }
            Mood::States
                if first > 0
                    && let Some(mark) = lead_in(clause, later).filter(|_| {
                        state.statements.is_empty() || clause.joint != Joint::Comma || marks.has(Cue::Then)
                    }) =>
            {
                state.marks.merge(marks);
                state.marks.merge(mark);
                state.preface =
                    state.preface.or(Some(clause.body)
                        .filter(|_| mark.has([Cue::Then, Cue::Meanwhile]) && !marks.has(Cue::Together)));
                return false;
            }
            Mood::States if self.states_order(clause, next_link, state, &mut marks) => {}
            Mood::States | Mood::Forbids(_) => {
                self.background(state, clause, later);
                return false;
            }
        }
        marks.merge(std::mem::take(&mut state.marks));
        if first == self.outline.intents.len()
            && later.first().is_some_and(|next| next.whole.word(0) == ":" && next.action().is_some())
        {
            // "Then three things can happen at once: …" speaks of the tasks to come.
            state.marks = marks;
            return false;
        }
        let relative_to =
            state.statements.last().and_then(|before| before.ties.last()).filter(|_| clause.body.word(0) == "which");
        let subject = if only_waits(clause.body) { &clause.body[2..] } else { clause.body };
        let mut statement =
            self.statement(relative_to.map_or(subject, |tie| tie.target.words), first, Marks::default());
        statement.is_negated = clause.is_held || is_denied(clause);
        statement.ban = ban(clause);
        remarks.marks.merge(marks);
        remarks.ties.splice(..0, state.ties.drain(..));
        remarks
            .ties
            .iter_mut()
            .filter(|tie| statement.is_negated && tie.leads)
            .for_each(|tie| tie.link.cue = remark::negated(tie.link.cue));
        if let Some(preface) = state.preface.take() {
            let mark = lead_in_mark(preface, false);
            statement.opens_topic = mark.is_none() && preface.word(0) != "as";
            remarks.notes.push(preface.written());
            remarks.marks.merge(mark.filter(|_| first > 0).unwrap_or_default());
        }
        remarks.apply(&mut statement, &mut self.outline.intents);
        state.statements.push(statement);
        true
    }

    pub(super) fn add_intents(&mut self, action: &Imperative<'t>, clause: &Clause<'t>, remarks: &mut Remarks<'t>) {
        let takes_up = matches!(&action.words[..], [verb, object] if verb.word == "do" && object.is(Cue::OneBack));
        let undone = self.undone.take().filter(|_| takes_up);
        let action = undone.as_ref().unwrap_or(action);
        let mut words = self.take_remarks(&action.words, clause.whole, remarks);
        remarks.owner = action.owner.clone().or(remarks.owner.take());

        let points_back = self.replace_pronoun(&mut words);
        let is_distributive =
            !self.is_in_list() && (clause.marks.has(Cue::Together) || words.at_most(4).mentions(Cue::Each));
        let mut each = if is_distributive {
            intent::enumerated(&action.words).unwrap_or_else(|| intent::distributed(&words))
        } else {
            Vec::new()
        };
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
                    && (clause.marks.said.span().0 > clause.body.span().0
                        || !matches!(action.words.word(0), "do" | "handle")
                        || action.words.is_at(1, [Cue::OneBack, Cue::ManyBack, Cue::AllBack])
                        || action.owner.is_none() && !clause.whole.mentions(Cue::Person))
                    && action.words.word(1) != "a"
                    && action.words.word(2) != "same" =>
            {
                Force::Alluded
            }
            Force::Asked if !self.is_in_list() && only_waits(&action.words) => Force::Alluded,
            Force::Named if takes_up && undone.is_none() => Force::Alluded,
            force => force,
        };
        let is_several = each.len() > 1;
        for words in each.into_iter().filter(|words| !words.trimmed().is_empty()) {
            let mut intent = Intent::new(self.lexicon, &words, force);
            intent.task.owner.clone_from(&action.owner);
            // A task whose words were all supplied from other clauses gets the span of its own clause.
            intent.task.span = intent.task.span.filter(|span| span.0 < span.1).or(Some(clause.whole.span()));
            if points_back {
                intent.topic.cues.add(Cue::OneBack);
                intent.topic.is_pronoun = true;
            } else if is_several {
                self.antecedent.clear();
            } else if clause.link.is_none() {
                self.remember_object(&words, &intent);
            }
            self.outline.intents.push(intent);
        }
    }
}

fn ban(clause: &Clause) -> Option<Ban> {
    let action = clause.action().or(clause.forbidden()).filter(|_| clause.is_held)?;
    let is_general = action.words.has_unquoted_word(&["any", "anything", "anyone", "anybody", "anywhere"])
        || action.words.starts(Cue::Meddling)
        || clause.whole.at_most(4).has_word(&["never", "ever", "avoid", "circumstances", "account"]);
    // A numbered item may keep its "don't" in its title.
    (!action.words.starts([Cue::Forbid, Cue::Hold])).then_some(if is_general { Ban::Rule } else { Ban::ForNow })
}

/// "Wait for the build to finish" is no task where the build is one.
fn only_waits(words: Words) -> bool {
    words.word(0) == "wait" && words.word(1) == "for" && words.last_cue([Cue::Done, Cue::Success]).is_some()
}

/// The mark that a clause gives the request that follows it.
fn lead_in<'t>(clause: &Clause<'t>, later: &[Clause<'t>]) -> Option<Marks<'t>> {
    let next = later.first().filter(|next| next.action().is_some() && next.link.is_none())?;
    let has_subject = clause::subject_length(clause.body).is_some();
    let is_set_off = next.whole.word(0) == ":" || next.joint == Joint::Comma && !next.marks.has(Cue::Then);
    // A known mark may have filler after it: "in whatever order suits you".
    let rounded = || {
        Some(clause.marks).filter(|marks| {
            marks.has([Cue::Together, Cue::Apart]) && clause.body.len() <= 4
                || marks.has(Cue::Beforehand) && next.whole.word(0) == ":"
        })
    };
    lead_in_mark(clause.body, has_subject).or_else(rounded).filter(|_| is_set_off)
}

/// "That can only happen", "both need to be done": a time clause after it names work.
fn is_scheduled(words: Words) -> bool {
    let is_vague = words.at_most(2).mentions([Cue::OneBack, Cue::ManyBack, Cue::AllBack]);
    words.mentions([Cue::Modal, Cue::Able]) && (is_vague || words.mentions([Cue::Done, Cue::Success]))
}

/// Whether a "not" stands outside the words of the action.
fn is_denied(clause: &Clause) -> bool {
    let own = clause
        .action()
        .and_then(|action| Some(action.words.first()?.start..action.words.iter().map(|token| token.end).max()?));
    clause.body.iter().any(|token| {
        token.is(Cue::Not) && !own.as_ref().is_some_and(|own| (own.start..=own.end).contains(&token.start))
    })
}

/// "do them in parallel".
fn does_them_together(clause: &Clause) -> bool {
    clause.marks.has(Cue::Together)
        && matches!(clause.body, [verb, object] if verb.word == "do" && object.is([Cue::ManyBack, Cue::AllBack]))
}
