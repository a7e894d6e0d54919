//! The timeline as a picture for a slide: 16 by 9, and taller only where the rows would not be legible.

use std::fmt::Write;

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use super::prompt::opening;
use crate::plan::{Actual, Forecast, Group, Grouping, Millis, Moment, Plan, Schedule, Slot, TaskIx};
use crate::text;

const WIDTH: f64 = 1600.0;
const HEIGHT: f64 = 900.0;
const MARGIN: f64 = 48.0;
const TOP: f64 = 150.0;
const FOOT: f64 = 64.0;
const CHART_LEFT: f64 = 480.0;
/// Leaves room for the dates beside the last bar.
const CHART_RIGHT: f64 = WIDTH - MARGIN - 70.0;
const ROW_HEIGHTS: (f64, f64) = (16.0, 44.0);
/// The mean width of a letter, in font sizes.
const LETTER: f64 = 0.53;

const INK: &str = "#1f2933";
const QUIET: &str = "#6b7683";
const RULE: &str = "#dde2e8";
const DAY_OFF: &str = "#f2f4f7";
const WORK: &str = "#7fa8d6";
const CRITICAL: &str = "#1d4f91";
const DONE: &str = "#8fc09b";
const ALERT: &str = "#c62828";
const TODAY: &str = "#e08600";

/// Text stays text: XML has no way to hold a control code, so those are shown as pictures of themselves.
fn escape(words: &str) -> String {
    let words = text::one_line(words).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    words.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

struct Picture<'a> {
    plan: &'a Plan,
    schedule: &'a Schedule,
    from: Moment,
    until: Moment,
    row: f64,
    bottom: f64,
    svg: String,
}

pub fn write(plan: &Plan, schedule: &Schedule, grouping: Grouping) -> String {
    let mut groups = plan.grouped(grouping);
    groups.iter_mut().for_each(|group| group.tasks.retain(|&task| schedule.slot(task).is_some()));
    groups.retain(|group| !group.tasks.is_empty());
    let rows = groups.iter().map(|group| group.tasks.len() + 1).sum::<usize>() as f64;
    let row = ((HEIGHT - TOP - FOOT) / rows).clamp(ROW_HEIGHTS.0, ROW_HEIGHTS.1);
    let (bottom, (from, until)) = (TOP + rows * row, schedule.extent(plan));
    let height = HEIGHT.max(bottom + FOOT).ceil();
    let svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {height}\" width=\"{WIDTH}\" height=\"{height}\" \
         font-family=\"Helvetica, Arial, sans-serif\">\n<rect width=\"{WIDTH}\" height=\"{height}\" fill=\"#ffffff\"/>\n"
    );
    let mut picture = Picture { plan, schedule, from, until, row, bottom, svg };
    picture.heading();
    if plan.is_dated() {
        picture.days()
    } else {
        picture.hours()
    }
    let mut y = TOP;
    for group in &groups {
        picture.group(group, y);
        for &task in &group.tasks {
            y += row;
            picture.task(task, y, grouping != Grouping::Person);
        }
        y += row;
    }
    picture.markers();
    picture.legend(height - FOOT / 2.0);
    picture.svg + "</svg>\n"
}

impl Picture<'_> {
    fn x(&self, at: Moment) -> f64 {
        let share = self.schedule.share_of(self.plan, (self.from, self.until), at).clamp(0.0, 1.0);
        CHART_LEFT + share * (CHART_RIGHT - CHART_LEFT)
    }

    fn font(&self) -> f64 {
        (self.row * 0.72).min(20.0)
    }

    /// `y` is the middle of the line. `more` holds further attributes.
    fn text(&mut self, (x, y): (f64, f64), size: f64, colour: &str, more: &str, words: &str) {
        let (y, words) = (y + size * 0.35, escape(words));
        _ = writeln!(
            self.svg,
            "<text x=\"{x:.1}\" y=\"{y:.1}\" font-size=\"{size:.1}\" fill=\"{colour}\"{more}>{words}</text>"
        );
    }

    fn rect(&mut self, (left, right): (f64, f64), (top, height): (f64, f64), radius: f64, colour: &str) {
        let width = right - left;
        _ = writeln!(
            self.svg,
            "<rect x=\"{left:.1}\" y=\"{top:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" rx=\"{radius}\" fill=\"{colour}\"/>"
        );
    }

    fn line(&mut self, (x1, y1): (f64, f64), (x2, y2): (f64, f64), colour: &str, more: &str) {
        _ = writeln!(
            self.svg,
            "<line x1=\"{x1:.1}\" y1=\"{y1:.1}\" x2=\"{x2:.1}\" y2=\"{y2:.1}\" stroke=\"{colour}\"{more}/>"
        );
    }

    fn diamond(&mut self, (x, y): (f64, f64), size: f64, colour: &str) {
        let (top, across) = (y - size, format!("l{size:.1} {size:.1}l-{size:.1} {size:.1}l-{size:.1} -{size:.1}z"));
        _ = writeln!(self.svg, "<path d=\"M{x:.1} {top:.1}{across}\" fill=\"{colour}\"/>");
    }

    fn heading(&mut self) {
        let title = self.plan.headline();
        _ = writeln!(self.svg, "<title>{}</title>", escape(&title));
        self.text((MARGIN, 52.0), 32.0, INK, " font-weight=\"bold\"", &text::clip(&title, 80));
        let facts = match self.plan.is_dated() {
            true => self.schedule.outlook(self.plan),
            false => format!("Takes {}.", Forecast::length(self.schedule.finish()).in_words()),
        };
        self.text((MARGIN, 88.0), 19.0, QUIET, "", &facts);
    }

    fn tick(&mut self, at: Moment, words: &str) {
        let x = self.x(at);
        self.line((x, TOP - 20.0), (x, self.bottom), RULE, "");
        self.text((x + 5.0, TOP - 12.0), 14.0, QUIET, "", words);
    }

    fn days(&mut self) {
        let (first, last) = (self.from.date(), self.until.closing_date());
        let day_width = (CHART_RIGHT - CHART_LEFT) / (self.until.since(self.from).0 as f64 / Millis::DAY.0 as f64);
        let days = || first.series(1.days()).take_while(move |&day| day <= last);
        for day in days()
            .take_while(|_| day_width >= 3.0)
            .filter(|&day| !self.schedule.calendar().works_on(day))
            .collect::<Vec<_>>()
        {
            let ends = (self.x(Moment::midnight_before(day)), self.x(Moment::midnight_after(day)));
            self.rect(ends, (TOP, self.bottom - TOP), 0.0, DAY_OFF);
        }
        let (is_tick, format): (fn(Date) -> bool, _) = match day_width {
            52.0.. => (|_| true, "%a %-d"),
            8.0.. => (|day| day.weekday() == Weekday::Monday, "%-d %b"),
            2.2.. => (|day| day.day() == 1, "%b %Y"),
            0.7.. => (|day| day.day() == 1 && day.month() % 3 == 1, "%b %Y"),
            _ => (|day| day.day_of_year() == 1, "%Y"),
        };
        let mut free_from = 0.0;
        for day in days().filter(|&day| is_tick(day)) {
            let at = Moment::midnight_before(day);
            if self.x(at) >= free_from {
                free_from = self.x(at) + 50.0;
                self.tick(at, &day.strftime(format).to_string());
            }
        }
    }

    fn hours(&mut self) {
        let length = self.until.since(self.from);
        let step = Millis::round_step(length.0 as f64 / 12.0);
        for time in (0..=length.0 / step.0).map(|count| step.times(count)) {
            self.tick(self.from.plus(time), &time.exact());
        }
    }

    fn group(&mut self, group: &Group, y: f64) {
        self.line((MARGIN, y), (WIDTH - MARGIN, y), RULE, "");
        let name = opening(&group.name.to_string(), ((CHART_LEFT - MARGIN) / (self.font() * LETTER * 1.1)) as usize);
        self.text((MARGIN, y + self.row * 0.55), self.font(), INK, " font-weight=\"bold\"", &name);
    }

    fn task(&mut self, index: TaskIx, top: f64, names_owner: bool) {
        let Some(&slot @ Slot { start, end, .. }) = self.schedule.slot(index) else { return };
        let (task, y, font) = (&self.plan[index], top + self.row / 2.0, self.font());
        let owner =
            task.owner.as_deref().filter(|_| names_owner).map(|owner| text::clip(owner, 12)).unwrap_or_default();
        let room = ((CHART_LEFT - MARGIN - 30.0) / (font * LETTER)) as usize - text::cells(&owner) - 1;
        self.text((MARGIN + 14.0, y), font, INK, "", &text::clip(&task.title, room));
        self.text((CHART_LEFT - 12.0, y), font, QUIET, " text-anchor=\"end\"", &owner);

        let (left, height) = (self.x(start), (self.row * 0.6).min(22.0));
        let right = self.x(end).max(left + 4.0);
        if let Some((since, _)) = slot.delay {
            self.line((self.x(since), y), (left, y), "#b6bec8", " stroke-dasharray=\"2 4\"");
        }
        let baseline = self.schedule.baseline_of(index).filter(|&extent| extent != (start, end));
        if let Some((start, end)) = baseline {
            self.rect((self.x(start), self.x(end).max(self.x(start) + 4.0)), (y + height / 2.0 + 0.5, 2.5), 1.0, QUIET);
        }
        let colour = match self.plan.actual(index) {
            Actual::Done { .. } => DONE,
            _ if slot.critical => CRITICAL,
            _ => WORK,
        };
        match () {
            () if task.is_milestone() => self.diamond((left, y), height * 0.65, colour),
            () if task.dates.elapsed => self.rect((left, right), (y - height / 6.0, height / 3.0), 2.0, colour),
            () => self.rect((left, right), (y - height / 2.0, height), 3.0, colour),
        }
        let due = task.dates.due.filter(|_| self.plan.is_dated()).map(Moment::midnight_after);
        let is_late = due.is_some_and(|due| end > due);
        let mark = due.filter(|&due| due <= self.until).map(|due| self.x(due));
        mark.into_iter().for_each(|x| self.diamond((x, y), height * 0.4, if is_late { ALERT } else { INK }));
        let words = if self.plan.is_dated() { self.schedule.dates_of(&slot) } else { task.estimate.to_string() };
        let after = mark.filter(|x| (right - 6.0..right + 100.0).contains(x)).unwrap_or(right) + 10.0;
        self.text((after, y), font * 0.85, if is_late { ALERT } else { QUIET }, "", &words);
    }

    fn markers(&mut self) {
        let due = self
            .plan
            .draft()
            .settings
            .due
            .map(|due| (Moment::midnight_after(due), ALERT, format!("Due {}", self.schedule.short_date(due))));
        let today = self.plan.actuals().map(|actuals| (actuals.now, TODAY, "Today".to_owned()));
        let mut taken: Option<f64> = None;
        for (at, colour, words) in due
            .into_iter()
            .chain(today)
            .filter(|(at, ..)| self.plan.is_dated() && (self.from..=self.until).contains(at))
            .collect::<Vec<_>>()
        {
            let x = self.x(at);
            self.line((x, TOP), (x, self.bottom + 4.0), colour, " stroke-width=\"2\" stroke-dasharray=\"6 4\"");
            let y = if taken.replace(x).is_some_and(|other| (other - x).abs() < 90.0) {
                TOP - 32.0
            } else {
                self.bottom + 14.0
            };
            self.text((x, y), 14.0, colour, " text-anchor=\"middle\" font-weight=\"bold\"", &words);
        }
    }

    fn legend(&mut self, y: f64) {
        let any = |test: &dyn Fn(TaskIx, &Slot) -> bool| {
            self.plan.indexes().any(|task| self.schedule.slot(task).is_some_and(|slot| test(task, slot)))
        };
        let entries = [
            (true, CRITICAL, 12.0, "decides the finish"),
            (any(&|_, slot| !slot.critical), WORK, 12.0, "can slip"),
            (any(&|task, _| self.plan.actual(task).is_done()), DONE, 12.0, "done"),
            (any(&|task, _| self.plan[task].dates.elapsed), WORK, 4.0, "passes by the clock"),
            (any(&|_, slot| slot.delay.is_some()), "#b6bec8", 1.0, "waits"),
            (self.schedule.baseline_finish().is_some(), QUIET, 2.5, "baseline"),
        ];
        let (mut x, y) = (MARGIN, y + 10.0);
        for (_, colour, height, words) in entries.into_iter().filter(|(is_used, ..)| *is_used) {
            self.rect((x, x + 26.0), (y - height / 2.0, height), 1.0, colour);
            self.text((x + 34.0, y), 14.0, QUIET, "", words);
            x += 64.0 + words.len() as f64 * 14.0 * LETTER;
        }
    }
}
