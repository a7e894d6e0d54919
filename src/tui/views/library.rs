//! The Library view: every stored workflow, and how far its live run has come.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use ratatui::layout::{Margin, Rect};
use ratatui::text::Line;

use super::Canvas;
use crate::plan::{Millis, RunId, WorkflowId};
use crate::run::{Mode, Progress, Status};
use crate::service::{Result, Service};
use crate::store::{Journal, ResolvedId, Summary};
use crate::text;
use crate::tui::action::Motion;
use crate::tui::app::Target;
use crate::tui::theme;
use crate::tui::widgets::{Scroll, hint, line, muted, plain, put, put_centred, row_of, scrollbar, span};

/// Following a run means holding its journal, so only this many show their progress.
const MOST_FOLLOWED: usize = 50;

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

    fn admits(self, &Summary { status, run, .. }: &Summary) -> bool {
        match self {
            Self::All => true,
            Self::Active if matches!(run, Some((_, Mode::Simulated))) => status == Status::Running,
            Self::Active => !matches!(status, Status::Planned | Status::Completed | Status::Cancelled),
            Self::Only(only) => status == only,
        }
    }
}

pub struct Library {
    all: Vec<Summary>,
    /// Places in `all`.
    listed: Vec<usize>,
    pub place: usize,
    query: String,
    filter: Filter,
    /// They stay in the list of active runs once they end, so that a watcher sees how.
    seen_active: HashSet<WorkflowId>,
    followed: HashMap<RunId, Journal>,
    scroll: Scroll,
}

/// "5m ago".
pub fn ago(time: Timestamp) -> String {
    match Millis(u64::try_from(Timestamp::now().as_millisecond() - time.as_millisecond()).unwrap_or(0)) {
        age if age < Millis::MINUTE => "just now".into(),
        age => format!("{} ago", age.exact().split(' ').next().unwrap_or_default()),
    }
}

impl Library {
    pub fn new(all: Vec<Summary>) -> Self {
        let listed = (0..all.len()).collect();
        Self {
            all,
            listed,
            place: 0,
            query: String::new(),
            filter: Filter::All,
            seen_active: HashSet::new(),
            followed: HashMap::new(),
            scroll: Scroll::default(),
        }
    }

    /// Says whether anything changed.
    pub fn reload(&mut self, all: Vec<Summary>, service: &Service) -> Result<bool> {
        let mut changed = all != self.all;
        if changed {
            // Someone who is at the top stays there, to see what is new.
            let selected = self.selected().filter(|_| self.place > 0).map(|summary| summary.id);
            self.all = all;
            self.narrow(selected);
        }
        let is_live = |summary: &&Summary| {
            Filter::Active.admits(summary) && summary.run.is_some_and(|(_, mode)| mode != Mode::Simulated)
        };
        let mut earlier = std::mem::take(&mut self.followed);
        for (workflow, run) in
            self.all.iter().filter(is_live).filter_map(|summary| Some((summary.id, summary.run?.0))).take(MOST_FOLLOWED)
        {
            let known = earlier.remove(&run);
            let events = known.as_ref().map(|journal| journal.entries().len());
            let Some(mut journal) =
                known.map_or_else(|| service.journal(ResolvedId::Run(workflow, run), None), |known| Ok(Some(known)))?
            else {
                continue;
            };
            service.observe(&mut journal)?;
            changed |= events != Some(journal.entries().len());
            self.followed.insert(run, journal);
        }
        Ok(changed)
    }

    fn narrow(&mut self, keep: Option<WorkflowId>) {
        let query = self.query.to_lowercase();
        let matches = |summary: &Summary| {
            query.is_empty() || {
                let (words, id) = (summary.intention.to_lowercase(), summary.id.to_string());
                query.split_whitespace().all(|word| words.contains(word) || id.starts_with(word))
            }
        };
        let active = self.all.iter().filter(|summary| self.filter == Filter::Active && self.filter.admits(summary));
        self.seen_active.extend(active.map(|summary| summary.id));
        let admits = |summary: &Summary| self.filter.admits(summary) || self.seen_active.contains(&summary.id);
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
        (self.filter, self.place, self.seen_active) = (filter, 0, HashSet::new());
        self.narrow(None);
    }

    pub fn widen(&mut self) {
        let selected = self.selected().map(|summary| summary.id);
        (self.query, self.filter) = (String::new(), Filter::All);
        self.narrow(selected);
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn is_narrowed(&self) -> bool {
        !self.query.is_empty() || self.filter != Filter::All
    }

    pub fn has_live_runs(&self) -> bool {
        self.all.iter().any(|summary| summary.status == Status::Running)
    }

    pub fn count(&self, filter: Filter) -> usize {
        self.all.iter().filter(|summary| filter.admits(summary)).count()
    }

    pub fn status_of(&self, id: WorkflowId) -> Option<Status> {
        self.all.iter().find(|summary| summary.id == id).map(|summary| summary.status)
    }

    pub fn selected(&self) -> Option<&Summary> {
        self.listed.get(self.place).map(|&place| &self.all[place])
    }

    pub fn move_selection(&mut self, motion: Motion, page: usize) {
        self.place = motion.from(self.place, self.listed.len().saturating_sub(1), page);
    }

    pub fn draw(&mut self, open: Option<WorkflowId>, area: Rect, canvas: &mut Canvas) {
        let area = area.inner(Margin::new(1, 0));
        let mut heading = line([plain(text::count(self.listed.len(), "workflow"))]);
        if self.is_narrowed() {
            heading.push_span(muted(format!(" of {}", self.all.len())));
            heading.extend(
                (self.filter != Filter::All).then(|| span(format!(" · {}", self.filter.name()), theme::ACCENT)),
            );
            heading.extend((!self.query.is_empty()).then(|| span(format!(" · \"{}\"", self.query), theme::ACCENT)));
            heading.push_span(muted("  (esc shows all)"));
        }
        put(&heading, area, 1, canvas.buf);
        let list = Rect { y: area.y + 2, height: area.height - 2, ..area };
        if self.listed.is_empty() {
            let lines = match (self.filter, self.all.is_empty()) {
                (Filter::Active, _) => {
                    [line([plain("No run is active.")]), line([muted("One that starts anywhere shows here.")])]
                }
                (_, true) => [line([plain("Nothing is stored yet.")]), line(hint("i", "writes an intention"))],
                _ => [line([plain("Nothing matches.")]), line([])],
            };
            return put_centred(lines, list, canvas.buf);
        }
        let window = self.scroll.window(self.place, self.listed.len(), list.height / 2);
        let body = Rect { width: list.width - 1, ..list };
        for (row, place) in window.clone().enumerate().map(|(row, place)| (row * 2, place)) {
            let summary = &self.all[self.listed[place]];
            let badge = theme::status(summary.status);
            let status = span(format!(" {} {:<12}", badge.glyph, summary.status.name()), badge.style);
            put(&line([status, plain(text::clip(summary.intention.trim(), body.width.into()))]), body, row, canvas.buf);
            put(&self.particulars(summary, open), body, row + 1, canvas.buf);
            canvas.targets.extend([row, row + 1].map(|row| (row_of(body, row), Target::Workflow(place))));
            if place == self.place {
                canvas.buf.set_style(row_of(body, row), theme::SELECTED_ROW);
            }
        }
        scrollbar(&window, self.listed.len(), list, canvas.buf);
    }

    fn particulars(&self, summary: &Summary, open: Option<WorkflowId>) -> Line<'static> {
        let mode = summary.run.map_or("", |(_, mode)| mode.name());
        let mut words = line([muted(format!("   {mode:<12}{} · ", summary.id.short()))]);
        match summary.run.and_then(|(run, _)| self.followed.get(&run)) {
            Some(journal) => {
                let run = journal.run();
                let done = run.tasks_where(Progress::is_done).count();
                words.push_span(plain(format!("{done}/{} done", run.plan().len())));
                let current = run.tasks_where(Progress::needs_person).next();
                if let Some(task) = current.or_else(|| run.tasks_where(Progress::is_under_way).next()) {
                    words.extend([
                        muted(" · "),
                        theme::progress(run.task(task)).span(),
                        plain(format!(" {}", run.plan()[task].label())),
                    ]);
                }
            }
            None => words.push_span(muted(format!(
                "{} · {}",
                text::count(summary.task_count, "task"),
                ago(summary.created_at)
            ))),
        }
        words.extend((open == Some(summary.id)).then(|| span(" · open", theme::ACCENT)));
        words
    }
}
