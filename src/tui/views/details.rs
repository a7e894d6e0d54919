//! All that is known of the selected task, most useful first.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Span;

use crate::plan::{EdgeKind, Estimate, Group, Issue, IssueCode, Link, Origin, Outcome, Plan, Work};
use crate::text;
use crate::tui::keys::Command;
use crate::tui::overlay::Paragraph;
use crate::tui::theme;
use crate::tui::widgets::{dotted, muted, panel, plain, put_all, put_on_edge, span};
use crate::tui::workspace::{Shown, Workspace};

/// A task with more edges than this lists the rest as a number.
const MOST_EDGES: usize = 40;

/// Shares an area between a list of that many rows and the details, which take only room that the list can spare.
pub fn beside_or_below(ws: &Workspace, area: Rect, rows: usize) -> [Rect; 2] {
    let spare = usize::from(area.height).saturating_sub(rows + 1).min(14) as u16;
    match spare {
        _ if ws.has_docked_menu() || ws.focus.is_narrated => [area, Rect::ZERO],
        _ if area.width >= 170 => Layout::horizontal([Constraint::Fill(1), Constraint::Length(60)]).areas(area),
        5.. => Layout::vertical([Constraint::Fill(1), Constraint::Length(spare)]).areas(area),
        _ => [area, Rect::ZERO],
    }
}

pub fn draw(ws: &Workspace, shown: &Shown, area: Rect, buf: &mut Buffer) {
    if area.is_empty() {
        return;
    }
    let fold = ws.selected_fold();
    let inner =
        panel(&fold.as_ref().map_or(shown.task().label(), |group| group.name.to_string()), theme::muted(), area, buf);
    let paragraphs = fold.as_ref().map_or_else(|| describe(shown), |group| describe_group(shown.plan, group));
    let mut rows: Vec<_> = paragraphs.iter().flat_map(|paragraph| paragraph.rows(inner.width)).collect();
    if rows.len() > inner.height.into() {
        if !ws.focus.typing && fold.is_none() {
            put_on_edge(Command::Open, "more", area, buf);
        }
        // In a low panel, the start of every fact is worth more than the whole of the first.
        if inner.height < 8 {
            rows = paragraphs.iter().map(|paragraph| paragraph.line().clone()).collect();
        }
    }
    put_all(&rows, inner, buf);
}

fn describe_group(plan: &Plan, group: &Group) -> Vec<Paragraph> {
    let tasks = || group.tasks.iter().take(MOST_EDGES).map(|&task| &plan[task]);
    let mut owners: Vec<String> = tasks().filter_map(|task| Some(format!("@{}", task.owner.as_ref()?))).collect();
    owners.sort_unstable();
    owners.dedup();
    let critical = group.tasks.iter().filter(|&&task| plan.is_critical(task)).count();
    let facts = [
        Some(plain(text::count(group.tasks.len(), "task"))),
        plan.schedule().and_then(|schedule| {
            schedule.span_of(&group.tasks).map(|(start, end)| plain(schedule.dates(start.date(), end.closing_date())))
        }),
        (critical > 0).then(|| span(format!("{critical} critical"), theme::STRONG)),
        (!owners.is_empty()).then(|| plain(text::listed(owners, 6))),
    ];
    vec![
        Paragraph::new(0, dotted(facts)),
        Paragraph::text(tasks().map(|task| task.title.as_str()).collect::<Vec<_>>().join(" · ")),
    ]
}

pub fn describe_issue(issue: &Issue) -> Paragraph {
    let badge = theme::severity(issue.severity);
    let suggestion = issue.suggestion.as_ref().map(|suggestion| muted(format!(" {suggestion}")));
    Paragraph::new(
        2,
        [badge.span(), span(format!(" {}.", issue.message.trim_end_matches('.')), badge.style)]
            .into_iter()
            .chain(suggestion),
    )
}

pub fn describe(shown: &Shown) -> Vec<Paragraph> {
    let (plan, index, task) = (&**shown.plan, shown.selected, shown.task());
    let mut facts = vec![Paragraph::new(0, headline(shown))];
    // "Waits for" already says which links are inferred.
    let issues = plan.issues().iter().filter(|issue| issue.code != IssueCode::GuessedOrder);
    facts.extend(issues.filter(|issue| issue.tasks.contains(&task.id)).take(5).map(describe_issue));
    if let Some(failure) = shown.in_run(index).and_then(|(run, task)| run.task(task).failure.as_ref()) {
        facts.push(Paragraph::field("Error", [span(&failure.message, theme::bad())]));
    }
    if let Some((schedule, slot)) = plan.schedule().and_then(|schedule| Some((schedule, schedule.slot(index)?))) {
        let when = format!("{} to {}", schedule.day_and_time(slot.start), schedule.day_and_time(slot.end));
        let delay = schedule.delay_in_words(plan, index).map(|delay| muted(format!("; {delay}")));
        facts.push(Paragraph::field("When", [plain(when)].into_iter().chain(delay)));
    }
    facts.extend(task.work.command().into_iter().flat_map(|command| Paragraph::script("$", command, theme::PLAIN)));
    let closing = plan.closing_edges().iter().filter(|arrow| arrow.later == index);
    let closing = closing.map(|arrow| Link { task: arrow.earlier, edge: arrow.edge, condition: arrow.condition });
    let inputs: Vec<Link> = plan.waits_for(index).iter().copied().chain(closing).collect();

    facts.extend(edges(plan, "Waits for", &inputs, theme::upstream()));
    facts.extend(edges(plan, "Not beside", plan.excludes(index), theme::PLAIN));
    let waiting = plan.holds_up(index).iter().map(|link| plan[link.task].label());
    // Retries say something of a person's work only where they were chosen, or are about to be rehearsed.
    let is_rehearsed = shown.session.is_some_and(|session| session.is_simulated());
    let may_fail =
        task.work != Work::Person || task.recovery != Default::default() || task.alternative.is_some() || is_rehearsed;
    let alternative = task.alternative.as_ref().map(|alternative| format!(": {}", alternative.title));
    let agent = if let Work::Agent(agent) = &task.work { Some(("Agent", agent.to_string())) } else { None };
    let flags = [
        (task.approve, "waits for approval"),
        (task.repeatable, "repeatable"),
        (task.optional, "optional"),
        (task.dates.elapsed, "timed by the clock, and takes nobody's time"),
        (task.hard_to_undo, "hard to undo"),
    ];
    let flags: Vec<&str> = flags.into_iter().filter(|(set, _)| *set).map(|(_, words)| words).collect();
    if !plan.holds_up(index).is_empty() {
        facts.push(Paragraph::field("Holds up", [span(text::listed(waiting, 8), theme::downstream())]));
    }
    let commands = if task.scripts().next().is_some() { plan.commands_of(index) } else { Default::default() };
    let further = [
        agent,
        (!task.ensures.is_empty()).then(|| ("Succeeds", task.success())),
        may_fail.then(|| ("On failure", task.strategy().to_string() + &alternative.unwrap_or_default())),
        commands.shell.map(|shell| ("Shell", shell)),
        commands.dir.map(|dir| ("Folder", dir.to_string_lossy().into_owned())),
        Some((
            "With",
            commands.env.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" "),
        )),
        task.instance
            .as_ref()
            .and_then(|instance| Some(("At once", format!("{} of {}", instance.at_once?, instance.of)))),
        task.poll.map(|pause| ("Polls", format!("every {pause}"))),
        task.checkpoint.clone().map(|name| ("Checkpoint", name)),
        task.expected_output.clone().map(|output| ("Prints", output)),
        task.alternative.as_ref().and_then(|alternative| Some(("Or else", alternative.run.clone()?))),
        task.undo.clone().map(|undo| ("Undo", undo)),
        Some(("Requires", text::listed(task.requires.iter().map(ToString::to_string), 8))),
        plan.timeout_of(index).map(|timeout| ("Timeout", timeout.exact())),
        Some(("Is", flags.join(", "))),
    ];
    let background = [
        Some(("Under", task.group.join(" ▸ "))),
        Some((
            "Direction",
            format!("{} {}: {}", task.direction, task.direction.work(), task.direction_reason)
                .trim_end_matches([':', ' '])
                .into(),
        )),
        task.span.and_then(|words| plan.intention().get(words.range())).map(|words| {
            (
                if task.origin == Origin::Implied { "Implied by" } else { "From" },
                format!("\"{}\"", text::clip(words, 300)),
            )
        }),
    ];
    let notes = task.notes.iter().map(|note| ("Note", note.clone()));
    let further = further
        .into_iter()
        .flatten()
        .chain(notes)
        .chain(background.into_iter().flatten())
        .filter(|(_, words)| !words.is_empty());
    facts.extend(further.map(|(label, words)| Paragraph::field(label, [plain(words)])));
    facts
}

fn headline(shown: &Shown) -> Vec<Span<'static>> {
    let (plan, task, timing) = (shown.plan, shown.task(), shown.plan.timing(shown.selected));
    let estimate = match task.estimate {
        Estimate::Guessed(_) => format!("{} (a guess)", task.estimate),
        Estimate::Measured(_) => format!("{} (measured)", task.estimate),
        Estimate::Stated(_) => plan.estimate_in_brief(shown.selected),
    };
    let slot = plan.schedule().and_then(|schedule| Some((schedule, schedule.slot(shown.selected)?)));
    let slack = match plan.slack_in_brief(shown.selected, plan.has_guesses()) {
        _ if plan.is_dated() && !plan.actual(shown.selected).is_open() => None,
        _ if !plan.cycles().is_empty() => None,
        _ if timing.failure_branch => Some(plain("only after a failure")),
        _ if plan.is_critical(shown.selected) => Some(span("critical, no slack", theme::STRONG)),
        None => Some(plain("no slack")),
        Some(slack) => {
            let caveat = if task.owner.is_some() && !plan.is_dated() { " if its owner is free" } else { "" };
            Some(plain(format!("slack {slack}{caveat}")))
        }
    };
    let status = shown
        .in_run(shown.selected)
        .map(|(run, task)| span(run.task(task).progress.status().to_string(), theme::progress(run.task(task)).style));
    let direction = span(task.direction.name(), theme::direction(task.direction).patch(theme::STRONG));
    let parts = [
        Some(direction),
        Some(plain(estimate)),
        slot.map(|(schedule, slot)| plain(schedule.dates_of(slot))),
        slack,
        task.owner.as_ref().map(|owner| plain(format!("@{owner}"))),
        task.dates.not_before.map(|date| plain(format!("not before {}", plan.date_in_brief(date)))),
        task.dates.due.map(|date| plain(format!("due {}", plan.date_in_brief(date)))),
        status,
    ];
    dotted(parts).collect()
}

fn edges(plan: &Plan, label: &str, links: &[Link], style: ratatui::style::Style) -> Vec<Paragraph> {
    let listed = links.iter().take(MOST_EDGES).enumerate().map(|(place, link)| {
        let edge = &plan.edges()[link.edge];
        let condition = match edge.kind {
            EdgeKind::Enables(Outcome::Success) => " to succeed",
            EdgeKind::Enables(Outcome::Failure) if edge.always => " or a task before it to fail",
            EdgeKind::Enables(Outcome::Failure) => " to fail",
            _ if edge.always => " to end, however it ends",
            _ => "",
        };
        let other = span(text::clip(&plan[link.task].label(), 44) + condition, style);
        let reason = if edge.reason.is_empty() { String::new() } else { format!(": {}", edge.reason) };
        Paragraph::field(
            if place == 0 { label } else { "" },
            [other, plain(reason), muted(format!(" ({})", edge.basis.name()))],
        )
    });
    let more = links.len().checked_sub(MOST_EDGES).filter(|&more| more > 0);
    listed.chain(more.map(|more| Paragraph::field("", [muted(format!("and {more} more"))]))).collect()
}
