//! Reads an intention in plain words as a draft plan.

mod as_text;
mod blocks;
mod calendar;
mod clause;
pub mod date;
mod document;
mod doubts;
mod duration;
mod examples;
mod excerpt;
mod headings;
mod intent;
mod jottings;
mod launch;
mod lead_times;
mod lexicon;
mod order;
mod outline;
mod owners;
mod pipeline;
mod playbook;
mod sentences;
mod steps;
mod suggest;
mod tagger;
#[cfg(test)]
mod tests;
mod token;
mod user_file;
mod words;

use std::sync::Arc;

use jiff::civil::Date;
use serde::Serialize;

pub use as_text::{as_text, lost_as_text};
use calendar::Dates;
pub use calendar::{date_table, days};
use clause::Force;
use document::NoSteps;
pub use document::{blank, needs_terminal};
pub use examples::examples;
use excerpt::Excerpt;
use intent::Intent;
use jottings::Reading;
pub use jottings::asks_for_link;
use lexicon::Lexicon;
use playbook::{Goal, Playbook};
pub use suggest::Suggestion;
pub use user_file::UserFileError;

use crate::plan::{Draft, Estimate, Limit, Plan, Task, TaskId, script};

/// A title's verb and object lie within this many bytes.
const LONGEST_READ_TITLE: usize = 200;
const DEFAULT_DEPTH: usize = 5;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Groups nested deeper than this are flattened.
    pub max_depth: usize,
    /// Whether a broad goal that is the whole text grows into a plan.
    pub expand: bool,
    /// The day from which "Friday" and "5 March" are counted.
    pub today: Date,
}

#[cfg(test)]
impl Default for Options {
    fn default() -> Self {
        Reader::default().options()
    }
}

/// Where a reader learns the date.
#[derive(Clone, Copy)]
pub enum Clock {
    Fixed(Date),
    Running(fn() -> Date),
}

/// A fixed Monday, so that tests and the benchmark read alike on every day.
impl Default for Clock {
    fn default() -> Self {
        Self::Fixed(jiff::civil::date(2027, 3, 1))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("the intention is empty")]
    Empty,
    #[error("the intention names nothing to do")]
    NoAction,
    #[error("the document names nothing to do: {0}")]
    NoSteps(NoSteps),
    #[error(transparent)]
    TooLarge(#[from] Limit),
}

#[derive(Clone, Default)]
pub struct Reader {
    /// The built-in words and the user's, where the user has any.
    lexicon: Option<Arc<Lexicon>>,
    own_playbooks: Arc<[Playbook]>,
    clock: Clock,
    /// What the user's config folder gives a plan that becomes dated.
    calendar: Arc<crate::plan::Calendar>,
}

impl Reader {
    /// Takes the name and contents of the user's `words.toml` and of each of their playbooks.
    pub fn with_user_files(words: Option<(&str, &str)>, playbooks: &[(&str, &str)]) -> Result<Self, UserFileError> {
        let lexicon = words.map(|(name, contents)| Lexicon::with_user_words(name, contents)).transpose()?;
        let own_playbooks =
            playbooks.iter().map(|(name, contents)| Playbook::parse(name, contents)).collect::<Result<_, _>>()?;
        Ok(Self { lexicon: lexicon.map(Arc::new), own_playbooks, ..Self::default() })
    }

    pub fn with_calendar(self, calendar: crate::plan::Calendar) -> Self {
        Self { calendar: calendar.into(), ..self }
    }

    pub fn calendar(&self) -> &crate::plan::Calendar {
        &self.calendar
    }

    /// Loads the built-in words, which the first reading would otherwise do.
    pub fn preload() {
        std::sync::LazyLock::force(&lexicon::BUILT_IN);
    }

    pub fn with_clock(self, clock: Clock) -> Self {
        Self { clock, ..self }
    }

    /// The usual options, as of now.
    pub fn options(&self) -> Options {
        let today = match self.clock {
            Clock::Fixed(today) => today,
            Clock::Running(today) => today(),
        };
        Options { max_depth: DEFAULT_DEPTH, expand: true, today }
    }

    fn lexicon(&self) -> &Lexicon {
        self.lexicon.as_deref().unwrap_or_else(|| &lexicon::BUILT_IN)
    }

    pub fn read(&self, text: &str, options: Options) -> Result<Draft, ReadError> {
        Limit::TextBytes.check(text.len())?;
        let Some(uncoloured) = Excerpt::uncoloured(text) else { return self.read_plain(text, options) };
        let mut draft = self.read_plain(&uncoloured.text, options)?;
        uncoloured.restore(&mut draft, text);
        Ok(draft)
    }

    fn read_plain(&self, text: &str, options: Options) -> Result<Draft, ReadError> {
        if text.trim().is_empty() {
            return Err(ReadError::Empty);
        }
        calendar::read(text, options.today, &|text, dates| {
            let mut draft = lead_times::read(self.lexicon(), text, |text| {
                let mut draft = self.read_tasks(text, Options { today: dates.start, ..options }, dates)?;
                launch::put_last(&mut draft);
                Ok(draft)
            })?;
            // Commands in a text are meant to be typed one after another.
            let commands = || draft.tasks.iter().filter_map(|task| task.work.command());
            let changes_shell = |command| script::first_setting(command).is_some() || script::sets_option(command);
            draft.settings.shared_shell = commands().nth(1).is_some() && commands().any(changes_shell);
            Ok(draft)
        })
    }

    fn read_tasks(&self, text: &str, options: Options, dates: Dates) -> Result<Draft, ReadError> {
        if let Some(draft) = document::read(self, text, options) {
            return Ok(jottings::in_place_of(draft?, self, options, dates));
        }
        let (mut draft, is_tagged) = match jottings::read(self, text, options, dates)? {
            Reading::Tagged(draft) => (draft, true),
            Reading::Ruled(draft) => (draft, false),
        };
        headings::keep_as_groups(&mut draft, text);
        owners::take_known(&mut draft);
        if is_tagged {
            return Ok(draft);
        }
        if draft.tasks.is_empty() {
            return Err(ReadError::NoAction);
        }
        if options.expand && pipeline::is_lone_goal(self.lexicon(), &draft) {
            let title = draft.tasks[0].title.clone();
            let words = token::tokens(self.lexicon(), &title, 0..title.len());
            if let Some(goal) = Goal::of(self.lexicon(), &words)
                && let Some(playbook) = self.all_playbooks().find(|playbook| playbook.fits(&goal))
            {
                playbook.expand(&goal, &mut draft, |id, title| self.task(id, title));
            }
        }
        Ok(draft)
    }

    /// The user's come first, and replace built-in ones of the same name.
    fn all_playbooks(&self) -> impl Iterator<Item = &Playbook> {
        let is_kept = |built_in: &&Playbook| self.own_playbooks.iter().all(|own| own.name != built_in.name);
        self.own_playbooks.iter().chain(playbook::BUILT_IN.iter().filter(is_kept))
    }

    /// A task from a bare title, which is kept as it is.
    pub fn task(&self, id: TaskId, title: &str) -> Task {
        let words = token::tokens(self.lexicon(), title, 0..title.floor_char_boundary(LONGEST_READ_TITLE));
        let Task { direction, direction_reason, estimate, outputs, hard_to_undo, .. } =
            Intent::new(self.lexicon(), &words, Force::Asked).task;
        Task {
            direction_reason,
            outputs,
            hard_to_undo,
            ..Task::new(id, title, direction, Estimate::Guessed(estimate.length()))
        }
    }

    /// The length of time that the words give, as jottings write one.
    pub fn size(&self, words: &str) -> Option<crate::plan::Size> {
        jottings::size::parse(self.lexicon(), words)
    }

    /// One for each empty direction.
    pub fn suggestions(&self, plan: &Plan) -> Vec<Suggestion> {
        suggest::suggestions(plan)
    }

    /// The kinds of work that the planner knows.
    pub fn intent_types(&self) -> impl Serialize {
        self.lexicon().kinds().cloned().collect::<Vec<_>>()
    }

    pub fn playbooks(&self) -> impl Serialize {
        self.all_playbooks().cloned().collect::<Vec<_>>()
    }
}
