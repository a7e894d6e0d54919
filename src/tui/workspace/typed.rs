//! The plan of the text in the editor, with the corrections that were made to the stored one.

use std::sync::Arc;

use jiff::civil::Date;

use super::Workspace;
use crate::decompose::Options;
use crate::format::{self, Kind};
use crate::plan::{Conflict, Corrections, Draft, Estimate, Millis, Plan, Replanned, Task, Work};
use crate::service::{Error, Result};
use crate::text;
use crate::tui::overlay::{Menu, MenuItem, Page, Paragraph};

pub struct Typed {
    pub text: String,
    pub plan: Result<Arc<Plan>>,
    edits: Edits,
}

/// What becomes of the stored plan's edits if the text is stored.
enum Edits {
    /// Also where there are none.
    Kept,
    /// The text changed some of the same things.
    Contested(Arc<Contest>),
    /// The text is a whole plan file or an export, which says everything itself.
    Replaced,
}

struct Contest {
    corrections: Arc<Corrections>,
    read: Draft,
    conflicts: Vec<Conflict>,
}

impl Typed {
    /// Storing it takes a decision.
    pub fn contests_edits(&self) -> bool {
        !matches!(self.edits, Edits::Kept)
    }
}

impl Workspace {
    pub fn read_typed(&mut self, text: &str) -> Typed {
        let (plan, edits) = match self.read(text, self.stored_start()).and_then(|draft| self.corrected(draft, text)) {
            Ok((plan, edits)) => (Ok(Arc::new(plan)), edits),
            Err(error) => (Err(error), Edits::Kept),
        };
        Typed { text: text.into(), plan, edits }
    }

    /// "By Friday" must mean the same day whenever a stored plan's text is read again.
    fn stored_start(&self) -> Option<Date> {
        self.open.workflow.as_ref()?.plan.draft().settings.start
    }

    fn read(&self, text: &str, today: Option<Date>) -> Result<Draft> {
        let options = self.reader.options();
        Ok(format::read(
            &self.reader,
            text,
            Kind::Unknown,
            Options { today: today.unwrap_or(options.today), ..options },
        )?)
    }

    fn corrected(&mut self, mut draft: Draft, text: &str) -> Result<(Plan, Edits)> {
        let Some((id, stored)) = self.open.workflow.as_ref().map(|workflow| (workflow.id, workflow.plan.clone()))
        else {
            return Ok((self.dated_if_for_people(draft, text).into(), Edits::Kept));
        };
        let (old, is_same_subject) = (stored.draft(), draft.has_subject_of(stored.draft()));
        if draft.intention != text {
            return Ok((draft.into(), if old.edited && is_same_subject { Edits::Replaced } else { Edits::Kept }));
        }
        if let Some(corrections) = old.edited.then(|| self.corrections(&stored)).filter(|known| known.bear_on(&draft)) {
            let replanned = corrections.applied_to(draft.clone(), &[]);
            let Replanned { plan, conflicts } = replanned.map_err(|conflict| Error::of_conflict(&conflict, id))?;
            return Ok(match conflicts.is_empty() {
                true => (plan, Edits::Kept),
                false => (plan, Edits::Contested(Arc::new(Contest { corrections, read: draft, conflicts }))),
            });
        }
        if !is_same_subject {
            return Ok((self.dated_if_for_people(self.read(text, None)?, text).into(), Edits::Kept));
        }
        if let Some(start) = old.settings.start.filter(|_| draft.settings.start.is_none()) {
            draft.settings.start_on(start, self.reader.calendar());
        }
        // Until an edit or a run refers to them, ids may as well follow the text.
        if old.retired_number > 0 || self.open.run.or(self.open.stored.current_run).is_some() {
            draft.adopt_ids_of(old);
            return Ok((stored.followed_by(draft), Edits::Kept));
        }
        Ok((draft.into(), Edits::Kept))
    }

    /// Work by people that is sized in days or weeks is a project, and begins today. A plan file says so itself.
    fn dated_if_for_people(&self, mut draft: Draft, text: &str) -> Draft {
        let is_in_days = |task: &&Task| matches!(task.estimate, Estimate::Stated(size) if size.length() >= Millis::DAY && !task.dates.elapsed);
        let sized = draft.tasks.iter().filter(|task| !task.estimate.is_guess());
        let is_project = sized.clone().filter(is_in_days).count() * 3 >= sized.count().max(1)
            && draft.tasks.iter().all(|task| task.work == Work::Person);
        if is_project && draft.intention == text && draft.settings.start.is_none() {
            draft.settings.start_on(self.reader.options().today, self.reader.calendar());
        }
        draft
    }

    /// Worked out once for a revision, not at every key.
    fn corrections(&mut self, stored: &Arc<Plan>) -> Arc<Corrections> {
        let known = self.open.corrections.take().filter(|known| known.are_of(stored));
        let corrections = known.unwrap_or_else(|| {
            let unread = |_| Draft { intention: stored.intention().into(), ..Draft::default() };
            Arc::new(Corrections::of(
                stored.clone(),
                self.read(stored.intention(), self.stored_start()).unwrap_or_else(unread),
            ))
        });
        self.open.corrections.insert(corrections).clone()
    }

    /// Stores the typed text, once the person has decided whatever it contests.
    pub fn store_after_asking(&mut self) -> Result<()> {
        match (self.open.typed.as_ref().map(|typed| &typed.edits), self.open.replanned().zip(self.open.typed_plan())) {
            (Some(Edits::Contested(contest)), _) => self.ask_about(contest.clone(), 0, Vec::new()),
            (Some(Edits::Replaced), Some((stored, typed))) => {
                let changes = stored.changes_to(typed).into_iter().map(|change| Paragraph::text(format!("  {change}")));
                let warning =
                    Paragraph::text("This plan has edits that the text does not hold. Planning again changes:");
                let after = [
                    Paragraph::default(),
                    Paragraph::text(format!("You can undo it with {}.", crate::tui::keys::Command::Undo)),
                ];
                let page = Page::new("Plan again from the text?", [warning].into_iter().chain(changes).chain(after));
                self.open_overlay(page.confirm("plan again", Workspace::store_typed))
            }
            _ => self.store_typed(),
        }
    }

    /// Asks about the conflict at `place` and those after it, and then stores the outcome.
    fn ask_about(&mut self, contest: Arc<Contest>, place: usize, text_wins: Vec<Conflict>) -> Result<()> {
        let Some(id) = self.open.id() else { return Ok(()) };
        let outcome = |text_wins: &[Conflict]| {
            let replanned = contest.corrections.applied_to(contest.read.clone(), text_wins);
            replanned.map(|replanned| replanned.plan).map_err(|conflict| Error::of_conflict(&conflict, id))
        };
        let kept = outcome(&text_wins)?;
        let Some(conflict) = contest.conflicts.get(place) else {
            self.open.typed.iter_mut().zip([kept]).for_each(|(typed, plan)| typed.plan = Ok(Arc::new(plan)));
            return self.store_typed();
        };
        let with_this = [&text_wins[..], std::slice::from_ref(conflict)].concat();
        let difference = text::listed(kept.changes_to(&outcome(&with_this)?).iter().map(ToString::to_string), 2);
        let answer = |label: &str, key, text_wins| {
            let contest = contest.clone();
            MenuItem::new(label, move |ws| ws.ask_about(contest, place + 1, text_wins)).key(key)
        };
        let answers =
            [answer("Keep my correction", 'c', text_wins), answer("Take the text", 't', with_this).detail(difference)];
        let title = match conflict {
            Conflict::Removed(task) => format!("You deleted {task}, and now its text has changed"),
            conflict => format!("You and the text {conflict}"),
        };
        self.open_overlay(Menu::new(title, answers))
    }
}
