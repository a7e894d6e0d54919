//! Gathers what a document states of each step: dates, owners and sizes.

use std::collections::BTreeSet;

use jiff::civil::Date;

use super::dates::{self, DateReader, Dated};
use super::facts::{Facts, Staffing};
use super::section::Role;
use super::step::{Found, Step};
use super::text::sentences;
use super::title::Labelled;
use crate::decompose::lexicon::Lexicon;
use crate::plan::{Issue, IssueCode, Severity, Task};
use crate::text;

/// A longer sentence is not a date and nothing else.
const LONGEST_FIELD: usize = 80;
/// Once a plan has this many issues, no more dates are asked about.
const MOST_ISSUES: usize = 200;

pub struct Stated {
    /// One for each step.
    pub facts: Vec<Facts>,
    /// The dates in each group's title.
    of_groups: Vec<Vec<Dated>>,
    reader: DateReader,
}

impl Stated {
    pub fn of(lexicon: &Lexicon, found: &Found, today: Date) -> Self {
        let mut facts: Vec<Facts> = found.steps.iter().map(|step| Facts::with_dates(opening(step), today)).collect();
        for (step, facts) in found.steps.iter().zip(&mut facts) {
            let own = step.text.map(|text| Labelled::of(&text.plain).words);
            let details = own.into_iter().chain(step.details().map(|text| &*text.plain));
            facts.dates.extend(details.flat_map(|words| fields(words, today)));
            let staffing = match step.place.role {
                Role::Actions => Staffing::Expected,
                _ if !facts.dates.is_empty() => Staffing::Possible,
                _ => Staffing::Unlikely,
            };
            facts.take_remarks(lexicon, opening(step), staffing);
        }
        let of_groups: Vec<_> = found.groups.iter().map(|group| Facts::with_dates(group.title, today).dates).collect();
        let all = facts.iter().map(|facts| &facts.dates).chain(&of_groups).flatten();
        let reader = DateReader::new(&all.collect::<Vec<_>>(), today);
        Self { facts, of_groups, reader }
    }

    /// A step with no date of its own has that of the nearest group around it.
    pub fn give(&self, task: &mut Task, found: &Found, step: usize, issues: &mut Vec<Issue>) {
        let (facts, step) = (&self.facts[step], &found.steps[step]);
        facts.give(task);
        let inherited = found.path(step.place).into_iter().rev().flat_map(|group| &self.of_groups[group]);
        let (dates, questions) =
            self.reader.read(&facts.dates.iter().chain(inherited).cloned().collect::<Vec<_>>(), step.span);
        (task.dates.due, task.dates.not_before) = (dates.due, dates.not_before);
        let room = MOST_ISSUES.saturating_sub(issues.len());
        issues.extend(questions.into_iter().take(room).map(|issue| issue.about([task.id.clone()])));
    }

    /// A product's name can stand where a person's does, so the names that nothing marks are shown.
    pub fn guessed_owners(&self, found: &Found) -> Option<Issue> {
        let names: BTreeSet<&str> = self.facts.iter().filter_map(Facts::guessed_owner).collect();
        let message = format!("Read as owners: {}", text::listed(&names, 6));
        let issue = Issue::new(Severity::Info, IssueCode::NotUnderstood, message);
        let span = found.steps[self.facts.iter().position(|facts| facts.guessed_owner().is_some())?].span;
        Some(issue.at(span).suggest("Are they all people? If not, put the word in backticks."))
    }
}

/// The sentence that a step's title is made from.
fn opening<'d>(step: &Step<'d>) -> &'d str {
    sentences(Labelled::of(step.words).words).first().copied().unwrap_or_default()
}

/// The dates of the sentences that say nothing else: "Due: 5 March", "Owner: Ana | Due: Friday".
fn fields(words: &str, today: Date) -> Vec<Dated> {
    let parts = sentences(words).into_iter().flat_map(|sentence| sentence.split(['|', ';', '·']));
    let taken = parts.filter(|part| part.len() <= LONGEST_FIELD).map(|part| dates::take(part.trim(), today));
    let is_field =
        |rest: &str| !rest.contains(char::is_alphanumeric) || rest.contains(": ") && rest.split(' ').count() <= 4;
    taken.filter(|(rest, _)| is_field(rest)).flat_map(|(_, dates)| dates).collect()
}
