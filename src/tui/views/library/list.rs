//! The stored workflows that a search and a filter leave, and which of them is selected.

use std::sync::Arc;

use crate::plan::WorkflowId;
use crate::run::Status;
use crate::service::Summary;
use crate::tui::action::Motion;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    All,
    /// Work that has begun and not ended, and simulations while they play.
    Active,
    Only(Status),
}

impl Filter {
    pub const ALL: [(char, Self); 10] = [
        ('e', Self::All),
        ('a', Self::Active),
        ('n', Self::Only(Status::Planned)),
        ('r', Self::Only(Status::Running)),
        ('p', Self::Only(Status::Paused)),
        ('w', Self::Only(Status::Waiting)),
        ('i', Self::Only(Status::Interrupted)),
        ('f', Self::Only(Status::Failed)),
        ('c', Self::Only(Status::Completed)),
        ('x', Self::Only(Status::Cancelled)),
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::All => "everything",
            Self::Active => "active",
            Self::Only(status) => status.name(),
        }
    }

    fn admits(self, summary: &Summary) -> bool {
        match self {
            Self::All => true,
            Self::Active => summary.status == Status::Running || summary.unfinished_work().is_some(),
            Self::Only(only) => summary.status == only,
        }
    }
}

pub struct List {
    pub all: Arc<[Summary]>,
    /// Places in `all`.
    pub listed: Vec<usize>,
    pub place: usize,
    pub query: String,
    pub filter: Filter,
}

impl List {
    pub fn new(all: Arc<[Summary]>) -> Self {
        let listed = (0..all.len()).collect();
        Self { all, listed, place: 0, query: String::new(), filter: Filter::All }
    }

    pub fn reload(&mut self, all: &Arc<[Summary]>) {
        if *all != self.all {
            // Someone who is at the top stays there, to see what is new.
            let selected = self.selected().filter(|_| self.place > 0).map(|summary| summary.id);
            self.all = all.clone();
            self.narrow(selected);
        }
    }

    fn narrow(&mut self, keep: Option<WorkflowId>) {
        let query = self.query.to_lowercase();
        let matches = |summary: &Summary| {
            query.is_empty() || {
                let (words, id) = (
                    format!("{} {}", summary.name.as_ref().map_or("", |name| &name.0), summary.intention)
                        .to_lowercase(),
                    summary.id.to_string(),
                );
                query.split_whitespace().all(|word| words.contains(word) || id.starts_with(word))
            }
        };
        let admits = |summary: &Summary| self.filter.admits(summary);
        self.listed =
            (0..self.all.len()).filter(|&place| admits(&self.all[place]) && matches(&self.all[place])).collect();
        let kept = self.listed.iter().position(|&place| Some(self.all[place].id) == keep);
        self.place = kept.unwrap_or(self.place).min(self.listed.len().saturating_sub(1));
    }

    pub fn search(&mut self, query: &str) {
        (self.query, self.place) = (query.trim().into(), 0);
        self.narrow(None);
    }

    pub fn filter(&mut self, filter: Filter) {
        (self.filter, self.place) = (filter, 0);
        self.narrow(None);
    }

    pub fn widen(&mut self) {
        let selected = self.selected().map(|summary| summary.id);
        (self.query, self.filter) = (String::new(), Filter::All);
        self.narrow(selected);
    }

    pub fn is_narrowed(&self) -> bool {
        !self.query.is_empty() || self.filter != Filter::All
    }

    pub fn count(&self, filter: Filter) -> usize {
        self.all.iter().filter(|summary| filter.admits(summary)).count()
    }

    pub fn selected(&self) -> Option<&Summary> {
        self.listed.get(self.place).map(|&place| &self.all[place])
    }

    pub fn move_selection(&mut self, motion: Motion, page: usize) {
        self.place = motion.from(self.place, self.listed.len().saturating_sub(1), page);
    }
}
