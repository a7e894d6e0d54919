//! What surrounds every view: the tab bar, a demo's caption, the status row, the footer and any overlay.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Clear, Widget};
use unicode_width::UnicodeWidthStr;

use super::{Canvas, graph, plan, run, strip, welcome};
use crate::plan::Severity;
use crate::text;
use crate::tui::action::{Action, View};
use crate::tui::app::{App, Notice, Target};
use crate::tui::demo::{Demo, Pace};
use crate::tui::overlay::Overlay;
use crate::tui::theme;
use crate::tui::widgets::{hint, line, muted, panel, plain, put, put_all, put_centred, put_right, span, wrap};

const SMALLEST: (u16, u16) = (60, 18);

impl App {
    pub fn draw(&mut self, frame: &mut Frame) {
        let (area, mut targets) = (frame.area(), Vec::new());
        let mut canvas = Canvas { buf: frame.buffer_mut(), targets: &mut targets };
        let cursor = if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
            let need = format!("pde needs {}x{}; this is {}x{}.", SMALLEST.0, SMALLEST.1, area.width, area.height);
            put_centred([line([plain("The terminal is too small.")]), line([muted(need)])], area, canvas.buf);
            None
        } else {
            self.draw_all(area, &mut canvas)
        };
        self.targets = targets;
        cursor.into_iter().for_each(|cursor| frame.set_cursor_position(cursor));
    }

    fn draw_all(&mut self, area: Rect, canvas: &mut Canvas) -> Option<Position> {
        let followed = self.follow_output();
        self.report(followed);
        let caption_rows = if self.demo.is_some() { 4 } else { 0 };
        let rows = [
            Constraint::Length(1),
            Constraint::Fill(1),
            Constraint::Length(caption_rows),
            Constraint::Length(1),
            Constraint::Length(1),
        ];
        let [tabs, body, caption, status, footer] = Layout::vertical(rows).areas(area);
        self.page_rows = usize::from(body.height / 2).max(1);
        self.draw_tabs(tabs, canvas);
        let cursor = self.draw_view(body, canvas);
        self.demo.iter().for_each(|demo| draw_caption(demo, caption, canvas));
        self.draw_status(status, canvas);
        self.draw_footer(footer, canvas);

        let over = body.union(caption);
        let shown = self.desk.shown(self.view, &self.search);
        match &mut self.overlay {
            None => return cursor,
            Some(Overlay::Menu(menu)) => return menu.render(over, canvas.buf),
            Some(Overlay::Prompt(prompt)) => return Some(prompt.render(over, status, canvas.buf)),
            Some(Overlay::Page(page)) => page.render(over, canvas.buf),
            Some(Overlay::Output(view)) => {
                if let Some((run, task)) = shown.and_then(|shown| shown.in_run(shown.selected)) {
                    view.render(&self.output, &run.plan()[task].label(), run.attempt(task).number, over, canvas.buf);
                }
            }
        }
        // A page learns whether it scrolls only by being drawn.
        Clear.render(footer, canvas.buf);
        self.draw_footer(footer, canvas);
        None
    }

    /// Keeps the output log on the task whose output is on the screen.
    fn follow_output(&mut self) -> crate::service::Result<()> {
        let Some(shown) = self.desk.shown(self.view, &self.search) else { return Ok(()) };
        let (Some(session), Some((_, selected))) = (shown.session, shown.in_run(shown.selected)) else { return Ok(()) };
        match &self.overlay {
            _ if session.is_simulated() => Ok(()),
            Some(Overlay::Output(view)) => self.output.follow(&self.service, session, selected, view.attempts_back),
            _ if self.view == View::Run => {
                self.output.follow(&self.service, session, run::task_in_panel(&shown, session), 0)
            }
            _ => Ok(()),
        }
    }

    fn draw_view(&mut self, area: Rect, canvas: &mut Canvas) -> Option<Position> {
        match (self.view, self.desk.shown(self.view, &self.search)) {
            (View::Plan, _) => return plan::draw(self, area, canvas),
            (View::Library, _) => self.library.draw(self.desk.workflow.as_ref().map(|open| open.id), area, canvas),
            (_, None) => welcome::no_plan(area, canvas.buf),
            (View::Graph, Some(shown)) => {
                let is_narrated = self.demo.as_ref().is_some_and(|demo| demo.pace != Pace::TakenOver);
                graph::draw(&shown, &mut self.graph, is_narrated, area, canvas)
            }
            (View::Timeline, Some(shown)) => self.timeline.draw(&shown, self.jobs, area, canvas),
            (View::Run, Some(shown)) => {
                let playing = self.demo.as_ref().is_some_and(|demo| demo.next_cue.is_some());
                let context = run::Context {
                    output: &self.output,
                    read_only: self.read_only,
                    speed: self.speed,
                    scripted: playing,
                };
                run::draw(&shown, &context, &mut self.list_scroll, area, canvas);
            }
        }
        None
    }

    fn draw_tabs(&mut self, area: Rect, canvas: &mut Canvas) {
        let mut tabs = line([span(" pde ", theme::STRONG)]);
        for (number, view) in (1..).zip(View::ALL) {
            let start = tabs.width() as u16;
            if view == self.view {
                tabs.push_span(span(
                    format!(" {number} {} ", view.title()),
                    theme::ACCENT.patch(theme::SELECTED).patch(theme::STRONG),
                ));
            } else {
                tabs.extend([muted(format!(" {number} ")), plain(format!("{} ", view.title()))]);
            }
            let tab = Rect { x: area.x + start, width: tabs.width() as u16 - start, ..area };
            canvas.targets.push((tab, Target::Action(Action::Show(view))));
        }
        put(&tabs, area, 0, canvas.buf);

        let mut parts = self.summary();
        let room = usize::from(area.width).saturating_sub(tabs.width() + 1);
        while parts.iter().map(|part| part.width() + 3).sum::<usize>() > room + 2 {
            parts.remove(0);
        }
        let joined = parts.into_iter().flat_map(|part| [muted(" · "), part]).skip(1);
        put_right(&line(joined.chain([plain(" ")])), area, 0, canvas.buf);
    }

    /// Least important first, since those go first when there is no room.
    fn summary(&mut self) -> Vec<ratatui::text::Span<'static>> {
        let mut parts = Vec::from_iter(self.read_only.then(|| span("read-only", theme::CAUTION)));
        let Some(shown) = self.desk.shown(self.view, &self.search) else { return parts };
        let count = |severity| shown.plan.issues().iter().filter(|issue| issue.severity == severity).count();
        if self.desk.previewed().is_some() && shown.session.is_none() {
            parts.push(muted("not stored"));
        }
        parts.push(plain(text::count(shown.plan.len(), "task")));
        if shown.plan.first_error().is_none() {
            let (critical, least) =
                (shown.plan.duration(), shown.plan.may_queue().then(|| self.timeline.least_time(shown.plan)));
            if let Some(least) = least.filter(|&least| least > critical.length()) {
                parts.insert(0, muted(format!("critical path {critical}")));
                parts.push(plain(least.marked(shown.plan.has_guesses())));
            } else {
                parts.push(plain(critical.to_string()));
            }
        }
        parts.push(match (count(Severity::Error), count(Severity::Warning)) {
            (0, 0) => span("valid", theme::GOOD),
            (0, warnings) => span(text::count(warnings, "warning"), theme::CAUTION),
            (errors, _) => span(text::count(errors, "error"), theme::BAD),
        });
        parts
    }

    fn draw_status(&self, area: Rect, canvas: &mut Canvas) {
        let told: Line = match (&self.notice, self.shown()) {
            (Some(Notice::News(news, _)), _) => line([span(" » ", theme::ACCENT), plain(news)]),
            (Some(Notice::Problem(error)), _) => line([
                span(format!(" ✗ {}. ", text::capitalised(&error.message)), theme::BAD),
                plain(&error.suggestion),
            ]),
            (None, _) if let Some(asking) = &self.asking => line([span(format!(" {}", asking.words()), theme::ACCENT)]),
            (None, Some(shown)) if !self.search.is_empty() => {
                let matches = shown.plan.indexes().filter(|&task| shown.matches(task)).count();
                line([
                    span(" / ", theme::ACCENT),
                    plain(&self.search),
                    muted(format!("  in {}", text::count(matches, "task"))),
                ])
            }
            (None, Some(shown)) => {
                return shown.session.into_iter().for_each(|session| strip::draw(session, area, canvas));
            }
            (None, None) => return,
        };
        // A long notice grows upwards, over the view.
        let rows = wrap(told, area.width - 1, 3);
        let height = rows.len().min(6) as u16;
        let area = Rect { y: area.bottom() - height, height, ..area };
        Clear.render(area, canvas.buf);
        put_all(&rows, area, canvas.buf);
    }

    fn draw_footer(&self, area: Rect, canvas: &mut Canvas) {
        let mut footer = line([plain(" ")]);
        if let Some(overlay) = &self.overlay {
            footer.extend(overlay.hints().iter().flat_map(|(key, does)| hint(key, does)));
            return put(&footer, area, 0, canvas.buf);
        }
        let help = line(hint(if self.typing { "f1" } else { "?" }, "help"));
        let reachable = self.reachable();
        let mut hints: Vec<_> =
            reachable.iter().filter_map(|(_, binding, keys)| Some((binding.hint?, keys[0], binding.action))).collect();
        hints.sort_by_key(|((rank, _), ..)| *rank);
        for ((_, word), key, action) in hints {
            let word = self.word_for(action).unwrap_or(word);
            let (start, width) = (footer.width(), key.width() + word.width() + 3);
            if start + width + help.width() <= usize::from(area.width) + 1 {
                footer.extend(hint(key, word));
                canvas
                    .targets
                    .push((Rect { x: area.x + start as u16, width: width as u16, ..area }, Target::Action(action)));
            }
        }
        put(&footer, area, 0, canvas.buf);
        let corner = Rect { x: area.right() + 1 - help.width() as u16, width: help.width() as u16 - 1, ..area };
        canvas.buf.set_line(corner.x, corner.y, &help, corner.width);
        canvas.targets.push((corner, Target::Action(Action::Help)));
    }

    /// Where the table's word for a key would mislead.
    fn word_for(&self, action: Action) -> Option<&'static str> {
        match action {
            Action::Store if self.would_replan() => Some("plan again"),
            Action::Store if self.desk.preview.is_none() => Some("browse"),
            Action::Play => {
                self.session().map(|session| if session.run().has_ended() { "simulate again" } else { "play" })
            }
            Action::Fail => {
                let (run, task) = self.shown().and_then(|shown| shown.in_run(shown.selected))?;
                run.task(task).fault.map(|_| "clear fault")
            }
            _ => None,
        }
    }
}

fn draw_caption(demo: &Demo, area: Rect, canvas: &mut Canvas) {
    let (said, all) = demo.player.progress();
    let state = match demo.pace {
        Pace::ByItself | Pace::ByKey => format!("{said}/{all}"),
        Pace::TakenOver => "you have taken over".into(),
        Pace::Over => "the end: explore, or q to leave".into(),
    };
    let inner = panel(&format!("{} · {state}", demo.title), theme::ATTENTION, area, canvas.buf);
    let style = if demo.pace == Pace::TakenOver { theme::MUTED } else { theme::STRONG };
    put_all(&wrap(line([span(&demo.caption, style)]), inner.width, 0), inner, canvas.buf);
}
