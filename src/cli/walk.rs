//! Takes a person through a run that goes one step at a time.

use super::confirm::{confirm_and_commit, print_cautions, print_tasks};
use super::console::Console;
use super::view;
use crate::run::{Need, Progress, Report, Request, ResumeOption, Status};
use crate::service::{CommitOutcome, Committed, Consent, OpenRun, Result, Service, Steering, Variables};

/// Shows the step that the run waits at, and commits the person's answer. `None` once there is nothing to ask, or
/// they leave. `secrets` are the values that they gave before.
pub fn next_step(service: &Service, open: &OpenRun, secrets: &Variables) -> Result<Option<Committed>> {
    let (run, mut err) = (open.run(), Console::stderr());
    let waiting = run.tasks_where(|progress| matches!(progress, Progress::Waiting(_))).next();
    let Some(task) = waiting.filter(|_| run.is_stepping() && open.status() == Status::Waiting && err.can_ask()) else {
        return Ok(None);
    };
    let (id, is_command) = (&run.plan()[task].id, run.task(task).progress == Progress::Waiting(Need::Approval));
    let steering = |request| Steering { variables: secrets.clone(), ..Steering::new(open.clone(), request) };
    let go =
        || steering(if is_command { Request::Approve(id.clone()) } else { Request::Report(id.clone(), Report::Done) });

    loop {
        let shown = service.prepare(go().into())?;
        if !is_command {
            view::step_text(&mut err, &run.plan()[task]);
        }
        shown.preview().into_iter().for_each(|preview| {
            print_cautions(&mut err, preview);
            print_tasks(&mut err, preview);
        });
        let question = match is_command {
            true => "Run it? [y]es, in the [f]oreground, [s]kip, [a]ll the rest, [q]uit:",
            false => "Is it done? [y]es, [s]kip, [q]uit:",
        };
        // Enter alone decides nothing, and the step is still on the screen.
        let mut answers = std::iter::repeat_with(|| err.ask(question).unwrap_or("q".into()).to_lowercase());
        let answer = answers.find_map(|answer| answer.chars().next()).unwrap_or('q');
        err.blank();
        err.flush();
        let needs_terminal = is_command && run.work(task).command().is_some_and(crate::decompose::needs_terminal);
        let prepared = match (if answer == 'y' && needs_terminal { 'f' } else { answer }, is_command) {
            ('q' | 'n', _) => return Ok(None),
            ('y', _) => shown,
            ('f', true) => match service.prepare(Steering { foreground: Some(id.clone()), ..go() }.into())? {
                again if again.preview() == shown.preview() => again,
                _ => continue,
            },
            // These can start more than was shown, so they are confirmed as any resume is.
            ('s' | 'a', _) if is_command || answer == 's' => {
                let skip = || steering(Request::Resume(Some(id.clone()), ResumeOption::Skip));
                let choice = if answer == 's' { skip() } else { Steering { is_stepping: Some(false), ..go() } };
                return confirm_and_commit(service, &mut choice.into(), false).map(Some);
            }
            _ => continue,
        };
        if let CommitOutcome::Committed(committed) = service.commit(prepared, Consent::AsShown)? {
            return Ok(Some(committed));
        }
    }
}
