//! Choices about a run. In a real run, whatever can start a command is confirmed first.

use std::sync::Arc;

use crate::plan::{Alternative, Edit, StageId, Task, TaskId, TaskIx, Work};
use crate::run::{Mode, Phase, Report, Request, ResumeOption, Run, Status, checkpoint_name};
use crate::service::{Planned, Result, Start, find_task, planned_work};
use crate::store::{DriverLock, Journal, RequestBatch};
use crate::text;
use crate::tui::action::{Action, Pick, View};
use crate::tui::app::App;
use crate::tui::demo::Pace;
use crate::tui::overlay::{Item, Menu, Page, Paragraph, Prompt};
use crate::tui::theme;
use crate::tui::widgets::{muted, plain, span};

fn listing(work: Vec<Planned>) -> impl Iterator<Item = Paragraph> {
    work.into_iter().flat_map(|planned| {
        // "6 Run `make`" would say the command twice.
        if let [("$", command)] = &planned.steps[..]
            && let Some(lead) = planned.task.strip_suffix(&format!("`{command}`")).filter(|_| !command.contains('\n'))
        {
            return vec![Paragraph::new(4, [span(lead, theme::STRONG), muted("$ "), plain(command)])];
        }
        let steps = planned.steps.into_iter().flat_map(|(label, words)| {
            let lines: Vec<String> = words.lines().map(String::from).collect();
            let labels = std::iter::once(format!("  {label}")).chain(std::iter::repeat(String::new()));
            labels.zip(lines).map(|(label, words)| Paragraph::field(&label, [plain(words)]))
        });
        std::iter::once(Paragraph::new(2, [span(planned.task, theme::STRONG)])).chain(steps).collect()
    })
}

impl App {
    /// Changes the open run, in a fork if an earlier event of it is shown.
    fn change_run(
        &mut self,
        change: impl FnOnce(&crate::service::Service, &mut Journal) -> Result<Option<DriverLock>>,
    ) -> Result<()> {
        self.set_pace(Pace::TakenOver);
        if self.session_or_new()?.is_in_past() {
            self.fork()?;
        }
        self.save_steps()?;
        let Some(session) = &mut self.desk.session else { return Ok(()) };
        let was = session.journal.id();
        let changed = change(&self.service, &mut session.journal);
        let driven =
            changed.and_then(|lock| lock.map_or(Ok(()), |lock| self.service.detach(&mut session.journal, lock)));
        if session.journal.id() != was {
            session.start_over(Status::Paused);
            self.desk.current_run = Some(session.journal.id());
        }
        session.observe(&self.service)?;
        driven
    }

    pub fn ask(&mut self, ask: RequestBatch) -> Result<()> {
        self.change_run(|service, journal| service.steer(journal, &ask))
    }

    /// The run and the task that a choice is about: the failure on offer, unless the selected task waits.
    fn task_in_question(&self) -> Option<(&Run, TaskIx)> {
        let (shown, session) = (self.shown()?, self.session()?);
        let (run, selected) = shown.in_run(shown.selected)?;
        let waits = self.offers(Action::MarkFailed) || self.offers(Action::Approve);
        Some((run, session.recovery(Some(selected)).filter(|_| !waits).map_or(selected, |recovery| recovery.task)))
    }

    fn questioned(&self) -> Option<(Mode, Task)> {
        self.task_in_question().map(|(run, task)| (run.mode(), run.plan()[task].clone()))
    }

    /// Goes on with a `Continue`, a `Resume` or a `Rerun`.
    pub(super) fn resume(&mut self, request: Request) -> Result<()> {
        let go = |app: &mut App, request: &Request| {
            app.change_run(|service, journal| service.resume(journal, request.clone()))?;
            app.follow_run = true;
            app.attend();
            let keep_notice = app.notice.take();
            app.perform_if_offered(Action::Play)?;
            app.notice = keep_notice;
            Ok(())
        };
        match self.session().map(|session| session.run().mode()) {
            Some(Mode::Real) => {
                let revise =
                    self.session().map(|session| self.service.newer_revision(&session.journal)).transpose()?.flatten();
                let page = self.what_follows(revise, &request)?;
                self.open(page.confirm("go ahead", move |app| go(app, &request)))
            }
            _ => go(self, &request),
        }
    }

    /// Shows what a request to a real run would set going.
    fn what_follows(&self, revise: Option<Request>, request: &Request) -> Result<Page> {
        let session = self.session().ok_or(crate::run::Refusal::Ended)?;
        let mut future = session.run().clone();
        let mut grant = |request: &Request| {
            future
                .decide(request)
                .map(|events| events.into_iter().for_each(|event| _ = future.record(session.now(), event)))
        };
        // A revision that does not fit is refused with the request itself, and says why.
        _ = revise.as_ref().map(&mut grant);
        grant(request)?;

        let folder = session.journal.record().setup.folder.display().to_string();
        let mut paragraphs = Vec::new();
        if let Phase::RollingBack { to, .. } = future.phase() {
            let left: Vec<String> =
                future.not_undone(*to).into_iter().map(|task| future.plan()[task].label()).collect();
            if !left.is_empty() {
                let words = format!("The effects of {} cannot be undone.", text::listed(left, 12));
                paragraphs.extend([Paragraph::new(0, [span(words, theme::CAUTION)]), Paragraph::default()]);
            }
        }
        let work = planned_work(&future);
        let lead = if work.is_empty() { "No command is left to run in " } else { "This runs in " };
        paragraphs.extend([Paragraph::new(0, [muted(lead), plain(folder)]), Paragraph::default()]);
        let plan = future.plan();
        let name =
            |id: &TaskId| plan.find(id.as_str()).map_or(id.to_string(), |task| text::clip(&plan[task].label(), 40));
        let title = match request {
            Request::Resume(_, ResumeOption::Rollback(to)) => format!("Roll back to {}?", checkpoint_name(*to)),
            Request::Resume(Some(task), ResumeOption::Skip) => format!("Skip {} and continue?", name(task)),
            Request::Resume(Some(task), _) => format!("Retry {} for real?", name(task)),
            Request::Rerun(task) => format!("Rerun {} for real?", name(task)),
            Request::Approve(task) => format!("Approve {}?", name(task)),
            Request::Report(task, Report::Done) => format!("Is {} done?", name(task)),
            _ => "Continue the real run?".into(),
        };
        Ok(Page::new(title, paragraphs.into_iter().chain(listing(work))))
    }

    pub(super) fn choose(&mut self, pick: Pick) -> Result<()> {
        let Some((run, task)) = self.task_in_question() else { return Ok(()) };
        let (id, label, mode) = (run.plan()[task].id.clone(), run.plan()[task].label(), run.mode());
        let option = match pick {
            Pick::Retry => ResumeOption::Retry,
            Pick::Skip => ResumeOption::Skip,
            Pick::Rollback => ResumeOption::Rollback(run.latest_checkpoint().map(|checkpoint| checkpoint.stage)),
            Pick::Alternative if run.known_alternative(task).is_some() => ResumeOption::Alternative(None),
            Pick::Alternative => return self.ask_alternative(id, label, mode),
        };
        self.resume(Request::Resume(Some(id), option))
    }

    fn ask_alternative(&mut self, id: TaskId, label: String, mode: Mode) -> Result<()> {
        let heading = format!("What should be tried in place of {label}?");
        self.open(Prompt::new(heading, "In words, such as \"use the mirror\".", move |app, title| {
            if title.is_empty() {
                return Err(crate::run::Refusal::NeedsAlternative(label.clone()).into());
            }
            let (id, title) = (id.clone(), title.to_owned());
            let go = move |app: &mut App, command: &str| {
                let alternative =
                    Alternative { title: title.clone(), run: (!command.is_empty()).then(|| command.into()) };
                app.resume(Request::Resume(Some(id.clone()), ResumeOption::Alternative(Some(alternative))))
            };
            match mode {
                Mode::Real => app.open(Prompt::new(
                    "Its command",
                    "Words are never run. Leave it empty to do the step yourself.",
                    go,
                )),
                _ => go(app, ""),
            }
        }))
    }

    pub(super) fn mend_command(&mut self) -> Result<()> {
        let Some((run, task)) = self.task_in_question() else { return Ok(()) };
        let (undoing, task) = (matches!(run.phase(), Phase::RollingBack { .. }), run.plan()[task].clone());
        let command = if undoing { task.undo.as_deref() } else { task.work.command() }.unwrap_or_default().to_owned();
        let heading = format!("{} of {}", if undoing { "Undo command" } else { "Command" }, task.label());
        let prompt = Prompt::new(heading, "Finished tasks are not run again.", move |app, command| {
            let plan: Arc<_> = app.stored_workflow()?.plan;
            let mut mended = plan[find_task(&plan, task.id.as_str())?].clone();
            let command = (!command.is_empty()).then(|| command.to_owned());
            match undoing {
                true => mended.undo = command,
                false => mended.work = command.map_or(Work::Person, Work::Command),
            }
            app.edit(Edit::Replace(mended))?;
            app.notice = None;
            app.resume(Request::Resume(Some(task.id.clone()), ResumeOption::Retry))
        });
        self.open(prompt.with(&command))
    }

    pub(super) fn pick_rollback(&mut self) -> Result<()> {
        let Some(run) = self.session().map(|session| session.run()) else { return Ok(()) };
        let standing = run.checkpoints().iter().rev().filter(|checkpoint| !checkpoint.superseded);
        let item = |to: Option<StageId>| {
            let redone =
                run.tasks_after(to).filter(|&task| run.task(task).progress != crate::run::Progress::Pending).count();
            Item::new(checkpoint_name(to), move |app| app.resume(Request::Resume(None, ResumeOption::Rollback(to))))
                .detail(format!("redoes {}", text::count(redone, "task")))
        };
        let menu = Menu::new(
            "Roll back to",
            standing.map(|checkpoint| Some(checkpoint.stage)).chain([None]).take(200).map(item),
        );
        self.open(menu)
    }

    pub(super) fn rerun(&mut self) -> Result<()> {
        let Some(task) = self.shown().map(|shown| shown.task().id.clone()) else { return Ok(()) };
        self.resume(Request::Rerun(task))
    }

    /// For an approval or a report, after which a real run's next commands start.
    fn ask_confirmed(&mut self, request: Request, yes: &str) -> Result<()> {
        if self.session().is_some_and(|session| session.run().mode() == Mode::Real) {
            let page = self.what_follows(None, &request)?;
            return self.open(page.confirm(yes, move |app| app.ask_and_follow(request.clone().into())));
        }
        self.ask_and_follow(request.into())?;
        self.perform_if_offered(Action::Play)
    }

    /// A run that was paused only for want of a driver goes on too.
    fn ask_and_follow(&mut self, mut ask: RequestBatch) -> Result<()> {
        ask.requests.push(Request::Continue);
        self.follow_run = true;
        self.ask(ask).map(|()| self.attend())
    }

    pub(super) fn approve(&mut self) -> Result<()> {
        self.questioned().map_or(Ok(()), |(_, task)| self.ask_confirmed(Request::Approve(task.id), "approve"))
    }

    pub(super) fn mark_done(&mut self) -> Result<()> {
        self.questioned()
            .map_or(Ok(()), |(_, task)| self.ask_confirmed(Request::Report(task.id, Report::Done), "it is done"))
    }

    pub(super) fn mark_failed(&mut self) -> Result<()> {
        let Some((_, task)) = self.questioned() else { return Ok(()) };
        let (heading, help) =
            (format!("Why did {} fail?", task.label()), format!("Its recovery follows: {}.", task.strategy()));
        self.open(Prompt::new(heading, help, move |app, reason| {
            app.ask_confirmed(Request::Report(task.id.clone(), Report::failed_with(Some(reason))), "it failed")
        }))
    }

    pub(super) fn cancel(&mut self) -> Result<()> {
        let page = Page::new(
            "Cancel the run?",
            [Paragraph::text("What is running is stopped, and the run cannot be resumed. Its history stays.")],
        );
        self.open(page.confirm("cancel the run", |app| app.ask(Request::Cancel.into())))
    }

    pub(super) fn run_for_real(&mut self) -> Result<()> {
        let workflow = self.stored_workflow()?;
        let jobs = self.jobs.or(Some(std::num::NonZeroUsize::MIN));
        let start = Start { requests: vec![Request::SetJobs(jobs)], ..Start::default() };
        let journal = self.service.prepare(&workflow, Mode::Real, start)?;
        let folder = journal.record().setup.folder.display().to_string();
        let pace = format!(
            ", {} at a time (J in the timeline changes that).",
            text::count(jobs.map_or(1, |jobs| jobs.get()), "job")
        );
        let lead = [
            Paragraph::new(0, [muted("This runs in "), plain(folder), muted(pace)]),
            Paragraph::new(0, [muted("It goes on if you quit.")]),
            Paragraph::default(),
        ];
        let page = Page::new("Run for real?", lead.into_iter().chain(listing(planned_work(journal.run()))));
        let journal = std::cell::Cell::new(Some(journal));
        self.open(page.confirm("run it", move |app| {
            let Some(mut journal) = journal.take() else { return Ok(()) };
            let lock = app.service.begin_real(&mut journal)?;
            app.service.detach(&mut journal, lock)?;
            let seen = app.service.observe(&mut journal)?;
            app.view = View::Run;
            app.follow(journal, seen)
        }))
    }
}
