//! Reads an intention in plain words as a draft plan.

mod blocks;
mod clause;
mod doubts;
mod duration;
mod intent;
mod lexicon;
mod order;
mod outline;
mod pipeline;
mod sentences;
mod steps;
mod token;
mod user_file;
mod words;

use std::sync::Arc;

use serde::Serialize;

use clause::Force;
use intent::Intent;
use lexicon::Lexicon;
pub use user_file::UserFileError;

use crate::plan::{Direction, Draft, Estimate, Limit, Plan, Task, TaskId};

/// A title's verb and object lie within this many bytes.
const LONGEST_READ_TITLE: usize = 200;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Groups nested deeper than this are flattened.
    pub max_depth: usize,
    /// Whether a broad goal that is the whole text grows into a plan.
    pub expand: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { max_depth: 5, expand: true }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("the intention is empty")]
    Empty,
    #[error("the intention names nothing to do")]
    NoAction,
    #[error(transparent)]
    TooLarge(#[from] Limit),
}

/// A task that would fill an empty direction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suggestion {
    pub direction: Direction,
    pub title: String,
    pub after: Vec<TaskId>,
    pub before: Vec<TaskId>,
}

#[derive(Clone, Default)]
pub struct Reader {
    /// The built-in words and the user's, where the user has any.
    lexicon: Option<Arc<Lexicon>>,
}

impl Reader {
    /// Takes the name and contents of the user's `words.toml` and of each of their playbooks.
    pub fn with_user_files(words: Option<(&str, &str)>, playbooks: &[(&str, &str)]) -> Result<Self, UserFileError> {
        let _ = playbooks;
        let lexicon = words.map(|(name, contents)| Lexicon::with_user_words(name, contents)).transpose()?;
        Ok(Self { lexicon: lexicon.map(Arc::new) })
    }

    fn lexicon(&self) -> &Lexicon {
        self.lexicon.as_deref().unwrap_or_else(|| &lexicon::BUILT_IN)
    }

    pub fn read(&self, text: &str, options: Options) -> Result<Draft, ReadError> {
        Limit::TextBytes.check(text.len())?;
        if text.trim().is_empty() {
            return Err(ReadError::Empty);
        }
        let draft = pipeline::read(self.lexicon(), text, options.max_depth)?;
        if draft.tasks.is_empty() { Err(ReadError::NoAction) } else { Ok(draft) }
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

    /// One for each empty direction.
    pub fn suggestions(&self, plan: &Plan) -> Vec<Suggestion> {
        let ids = |keep: &dyn Fn(Direction) -> bool| {
            plan.tasks().iter().filter(|task| keep(task.direction)).map(|task| task.id.clone()).collect()
        };
        let suggest = |direction: Direction| Suggestion {
            direction,
            title: ["Find out what is needed", "Make the change", "Check the result", "Share the result"]
                [direction as usize]
                .into(),
            after: ids(&|other| other < direction),
            before: ids(&|other| other > direction),
        };
        Direction::ALL.into_iter().filter(|&direction| plan.count(direction) == 0).map(suggest).collect()
    }

    pub fn intent_types(&self) -> impl Serialize {
        self.lexicon().kinds().cloned().collect::<Vec<_>>()
    }

    pub fn playbooks(&self) -> impl Serialize {
        Vec::<String>::new()
    }
}

/// The draft's tasks as text to build on.
pub fn as_text(draft: &Draft) -> String {
    draft.tasks.iter().enumerate().map(|(index, task)| format!("{}. {}\n", index + 1, task.title)).collect()
}

/// Intentions for the empty first screen, each with a label.
pub fn examples() -> &'static [(&'static str, &'static str)] {
    &[
        (
            "A feature, in prose",
            "Analyze requirements, create database schema, create API endpoints, write unit tests, \
             write integration tests, deploy",
        ),
        (
            "A list with owners and durations",
            "1. Choose a date for the meetup (30 min)\n2. @ana: book the venue (2h)\n\
             3. @ben: prepare the talk (4h, in parallel with 2)\n4. Rehearse the talk at the venue (1h)\n\
             5. Announce the meetup (15 min)",
        ),
        (
            "A release that may go wrong",
            "Back up the database, then deploy to staging and run the smoke tests. If they pass, deploy to \
             production, then tell the team. If they fail, restore the backup.",
        ),
        ("A one-line goal", "Add OAuth login"),
    ]
}
