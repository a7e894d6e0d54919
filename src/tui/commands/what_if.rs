//! How sure the finish is, and changes that are tried before they are kept.

use std::sync::Arc;

use super::editing::edited_task;
use crate::plan::{Forecast, Plan, Remedy, Slip, Trial};
use crate::service::{Code, Error, Result, dates, now};
use crate::text;
use crate::tui::overlay::{Menu, MenuItem, Page, Paragraph, Prompt};
use crate::tui::theme;
use crate::tui::widgets::{muted, plain, span};
use crate::tui::workspace::{Cause, Workspace};

const BAR_COLUMNS: usize = 32;
const MOST_DRIVERS: usize = 4;
const MOST_MOVED: usize = 6;

/// The stored plan, tracked as the shown one is.
fn current(ws: &mut Workspace) -> Result<Arc<Plan>> {
    let stored = ws.stored_workflow()?.plan;
    ws.keep_dates_current();
    Ok(ws.shown().map_or(stored.clone(), |shown| (*stored).clone().tracked_like(shown.plan).into()))
}

pub(super) fn read_forecast(ws: &mut Workspace) -> Result<()> {
    let Some(plan) = ws.shown().map(|shown| shown.plan.clone()) else { return Ok(()) };
    ws.work_out_overlay(
        move || forecast_page(&plan),
        |ws, paragraphs| ws.open_overlay(Page::new("How sure is the finish?", paragraphs)),
    )
}

fn forecast_page(plan: &Plan) -> Vec<Paragraph> {
    let Some(forecast) = plan.forecast(0) else { return Vec::new() };
    let mut page = Vec::from_iter(plan.schedule().map(|schedule| Paragraph::text(schedule.outlook(plan))));
    page.extend(forecast.in_words(plan).into_iter().map(|sentence| Paragraph::new(0, [span(sentence, theme::STRONG)])));
    page.extend(forecast.bars(plan, BAR_COLUMNS).into_iter().map(|bar| {
        let colour = if bar.is_late { theme::caution() } else { theme::accent() };
        Paragraph::new(
            0,
            [plain(format!("  {} ", bar.label)), span(bar.bar, colour), muted(format!(" {}", bar.chance))],
        )
    }));
    let drivers = forecast.drivers(plan);
    page.extend(
        (!drivers.is_empty()).then(|| Paragraph::new(0, [span("Most often decides the finish", theme::STRONG)])),
    );
    page.extend(drivers.into_iter().take(MOST_DRIVERS).map(|(task, share)| {
        let owner = plan[task].owner.as_ref().map(|owner| format!("  @{owner}")).unwrap_or_default();
        let name = plain(format!("  {:>4}  {}", Forecast::percent(share), text::clip(&plan[task].label(), 44)));
        Paragraph::new(8, [name, muted(format!("  {}{owner}", plan.estimate_in_brief(task)))])
    }));
    page
}

pub(super) fn pick_trial(ws: &mut Workspace) -> Result<()> {
    let plan = current(ws)?;
    ws.work_out_overlay(move || (plan.remedies(), plan), |ws, (remedies, plan)| offer(ws, &plan, remedies))
}

fn offer(ws: &mut Workspace, plan: &Plan, remedies: Vec<Remedy>) -> Result<()> {
    let (_, task) = edited_task(ws)?;
    let remedy = |(remedy, key): (Remedy, char)| {
        let (words, gain) = (remedy.in_words(plan), remedy.gain_in_words(plan));
        MenuItem::new(words, move |ws| try_together(ws, &remedy.trials)).key(key).detail(gain)
    };
    let mut items: Vec<MenuItem> = remedies.into_iter().zip('1'..).map(remedy).collect();
    let (name, today) = (text::clip(&task.label(), 36), dates::today_for(plan, now()));

    let absence = |owner: String| {
        let name = owner.clone();
        let prompt = Prompt::new(
            format!("When would {owner} be away?"),
            "Such as next week, 8-12 March or Friday.",
            move |ws, answer| try_out(ws, Trial::Away(name.clone(), dates::days(answer, today)?)),
        );
        MenuItem::new(owner, |ws| ws.open_overlay(prompt))
    };
    if let owners @ [_, ..] = &plan.owners()[..] {
        let menu = Menu::new("Who would be away?", owners.iter().cloned().map(absence));
        items.push(MenuItem::new("Somebody is away", |ws| ws.open_overlay(menu)).key('a'));
    }
    let id = task.id.clone();
    let size = Prompt::new(format!("How long would {name} take?"), "Such as 8d, 2w or 3-5d.", move |ws, answer| {
        let size = answer
            .parse()
            .map_err(|problem: String| Error::new(Code::InvalidEdit, problem, "Correct it, or press esc."))?;
        try_out(ws, Trial::Resize(id.clone(), size))
    });
    items.push(MenuItem::new(format!("Another size for {name}"), |ws| ws.open_overlay(size)).key('l'));
    let id = task.id.clone();
    let owner = Prompt::new(
        format!("Who would do {name}?"),
        format!("{}, or somebody new.", plan.owners().join(", ")),
        move |ws, answer| {
            let known = crate::service::find_owner(&ws.stored_workflow()?.plan, answer).ok();
            let name = known.or((!answer.is_empty()).then(|| answer.trim_start_matches('@').into()));
            try_out(
                ws,
                Trial::Hand(
                    id.clone(),
                    name.ok_or_else(|| Error::new(Code::InvalidEdit, "no name was given", "Type one, or press esc."))?,
                ),
            )
        },
    );
    let owner = owner.completing(plan.owners(), false);
    items.push(MenuItem::new(format!("Another owner for {name}"), |ws| ws.open_overlay(owner)).key('o'));
    items.push(MenuItem::new(format!("Without {name}"), move |ws| try_out(ws, Trial::Cut(vec![task.id]))).key('x'));
    ws.open_overlay(Menu::new("What if", items))
}

fn try_out(ws: &mut Workspace, trial: Trial) -> Result<()> {
    try_together(ws, &[trial])
}

fn try_together(ws: &mut Workspace, trials: &[Trial]) -> Result<()> {
    let (base, before) = (ws.stored_workflow()?.plan, current(ws)?);
    let (changes, after) =
        (trials.iter().map(|trial| trial.in_words(&before)).collect::<Vec<_>>(), before.tried_together(trials)?);
    ws.work_out_overlay(
        move || (comparison(&before, &after), Arc::new(Plan::from(after.draft().clone()))),
        |ws, (paragraphs, changed)| {
            ws.open_overlay(
                Page::new("What if", changes.into_iter().map(Paragraph::text).chain(paragraphs))
                    .confirm("keep it", move |ws| ws.change_plan(&base, changed, Cause::Edit("Kept"))),
            )
        },
    )
}

fn comparison(before: &Plan, after: &Plan) -> Vec<Paragraph> {
    let (Some(old), Some(new)) = (before.schedule(), after.schedule()) else { return Vec::new() };
    let colour = |slip| match slip {
        Slip::Earlier(_) => theme::good(),
        Slip::None => theme::muted(),
        Slip::Later(_) => theme::caution(),
    };
    let row = |label: &str, from: String, to: String| {
        Paragraph::field(label, [muted(format!("{from:<12} → ")), span(to, theme::STRONG)])
    };
    let slip = new.slip(old.finish(), new.finish());
    let verdict = before.finish_move(after).unwrap_or("The finish does not move".into());
    let mut page =
        vec![Paragraph::new(0, [span(verdict + ".", colour(slip).patch(theme::STRONG))]), Paragraph::default()];
    if let (Some(was), Some(is)) = (before.forecast(0), after.forecast(0)) {
        page.push(row("80% by", Forecast::name(before, was.percentile(80)), Forecast::name(after, is.percentile(80))));
        page.extend(
            was.chance_on_time
                .zip(is.chance_on_time)
                .map(|(was, is)| row("On time", Forecast::percent(was), Forecast::percent(is))),
        );
    }
    let moved = |task| {
        let (was, is) = (old.slot(before.find(after[task].id.as_str())?)?, new.slot(task)?);
        let slip = new.slip(was.end, is.end);
        let words = format!(
            "  {}  {} → {}  ",
            text::fit(&after[task].label(), 30),
            old.short_date(was.last_day()),
            new.short_date(is.last_day())
        );
        Some(Paragraph::new(2, [plain(words), span(new.slip_in_brief(slip)?, colour(slip))]))
    };
    // The critical ones first, as they are why the finish moves.
    let critical_first =
        after.critical_path().iter().copied().chain(after.indexes().filter(|&task| !after.is_critical(task)));
    let moved: Vec<Paragraph> = critical_first.filter_map(moved).collect();
    if !moved.is_empty() {
        page.extend(Paragraph::heading(&format!(
            "{} at another time",
            if moved.len() == 1 { "1 task ends".into() } else { format!("{} tasks end", moved.len()) }
        )));
        page.extend(moved.into_iter().take(MOST_MOVED));
    }
    page
}
