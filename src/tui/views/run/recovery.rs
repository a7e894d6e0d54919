//! The recovery panel: the error, the checkpoint on offer, and what each resume option would lead to.

use ratatui::layout::Rect;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use crate::run::{Cause, Consequence, Phase, Progress, Run};
use crate::service::Recovery;
use crate::text;
use crate::tui::action::Action;
use crate::tui::commands::{Pick, RunAction};
use crate::tui::keys::Command;
use crate::tui::screen::{Canvas, Target};
use crate::tui::theme;
use crate::tui::widgets::{line, muted, panel, plain, put, put_all, put_on_edge, row_of, span, wrap};
use crate::tui::workspace::{Session, Workspace};

pub fn draw(ws: &Workspace, session: &Session, recovery: &Recovery, area: Rect, canvas: &mut Canvas) {
    let (run, state) = (session.run(), session.run().task(recovery.task));
    let task = &run.plan()[recovery.task];
    let output = (!session.is_simulated()).then(|| ws.outputs.of(&task.id));
    let what = match state.progress {
        Progress::Interrupted => "was interrupted".into(),
        Progress::Failed { .. } => format!("failed · attempt {}/{}", state.spent, task.strategy().attempts),
        _ => "could not be undone".into(),
    };
    let others = run.tasks_where(Progress::needs_choice).filter(|&other| other != recovery.task).count();
    let others = if others > 0 { format!(" · {others} more") } else { String::new() };
    let label = text::clip(&task.label(), usize::from(area.width).saturating_sub(what.len() + others.len() + 6));
    let inner = panel(&format!("{label} {what}{others}"), theme::bad(), area, canvas.buf);

    if RunAction::Respond.is_offered(ws) && !ws.focus.is_narrated {
        put_on_edge(Command::Respond, "chooses", area, canvas.buf);
    }
    // The options matter most, then the error; the output gets what is left.
    let options = option_rows(run, &recovery.options, super::looks::considered(ws, Some(recovery)), inner);
    let room = usize::from(inner.height).saturating_sub(options.len());
    let is_simulated = state.failure.as_ref().is_some_and(|failure| failure.cause == Cause::Simulated);
    let clears = muted(if is_simulated { " · a choice clears it" } else { "" });
    let mut above = wrap(line([span(&recovery.error, theme::bad()), clears]), inner.width, 0);
    above.truncate(room.saturating_sub(1).clamp(1, 3));
    let log = session.open.driver_log().filter(|_| !session.is_in_past());
    let log = log.map(|log| line([muted("Its driver died; see "), plain(log.to_string_lossy())]));
    above.extend(log.into_iter().flat_map(|log| wrap(log, inner.width, 0)));
    let offered = run.tasks_where(|progress| matches!(progress, Progress::Waiting(_)));
    let offered =
        offered.filter(|&step| run.plan().timing(step).failure_branch).map(|step| run.plan()[step].id.mention());
    let offered = Some(text::listed(offered, 3)).filter(|steps| !steps.is_empty());
    above.extend(offered.map(|steps| {
        line([span(format!("For a failure the plan offers {steps}: select it above"), theme::attention())])
    }));
    let context = (!matches!(run.phase(), Phase::RollingBack { .. })).then(|| context_line(run, recovery));
    let spare = room.saturating_sub(above.len() + 1);
    above.extend(
        output.into_iter().flat_map(|output| output.tail(usize::MAX, inner.width.saturating_sub(2), spare, "")).map(
            |mut row| {
                row.spans.insert(0, muted("> "));
                row
            },
        ),
    );
    let spare = room.saturating_sub(above.len());
    above.extend(
        context.into_iter().flat_map(|context| if spare > 1 { wrap(context, inner.width, 0) } else { vec![context] }),
    );
    above.truncate(room);
    put_all(&above, inner, canvas.buf);

    let first = (above.len() + 1).min(room);
    for (row, (pick, option)) in (first..).zip(&options) {
        put(option, inner, row, canvas.buf);
        canvas.targets.push((row_of(inner, row), Target::Action(Action::Run(RunAction::Choose(*pick)))));
    }
}

fn context_line(run: &Run, recovery: &Recovery) -> Line<'static> {
    let held = run.held_by(recovery.task);
    let holds = match held[..] {
        [] => "nothing waits for it".into(),
        [only] => format!("holds up {}", text::clip(&run.plan()[only].label(), 30)),
        _ => format!("holds up {}", text::count(held.len(), "task")),
    };
    let checkpoint = match run.latest_checkpoint() {
        Some(checkpoint) => {
            span(format!("⚑ checkpoint {}", run.plan().checkpoint_name(Some(checkpoint.stage))), theme::good())
        }
        None => muted("no checkpoint yet"),
    };
    line([plain(text::capitalised(&holds)), muted(" · "), checkpoint])
}

fn option_rows(
    run: &Run,
    options: &[Consequence],
    considered: Option<&Consequence>,
    area: Rect,
) -> Vec<(Pick, Line<'static>)> {
    let title_width = options.iter().map(|option| option.title.width()).max().unwrap_or(0);
    let row = |option: &Consequence| {
        let mut rows = vec![line([span("» ", theme::accent()), plain(text::fit(&option.title, title_width))])];
        let outlook = muted(format!("  {}", Pick::outlook(run, option)));
        match area.height >= 12 && rows[0].width() + outlook.width() > area.width.into() {
            true => rows.push(line([plain("  "), outlook])),
            false => rows[0].push_span(outlook),
        }
        let is_considered = considered.is_some_and(|considered| considered.option == option.option);
        let lit = move |row: Line<'static>| {
            if is_considered { line(row.into_iter().map(|part| part.style(theme::SELECTED_ROW))) } else { row }
        };
        let pick = Pick::of(&option.option);
        rows.into_iter().map(move |row| (pick, lit(row)))
    };
    options.iter().flat_map(row).collect()
}
