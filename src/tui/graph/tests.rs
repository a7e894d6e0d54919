use ratatui::buffer::CellWidth;
use ratatui::style::{Modifier, Style};
use unicode_width::UnicodeWidthStr;

use super::*;
use crate::plan::samples::{for_seeds, random, sketch};
use crate::plan::{Draft, Estimate, Origin};
use crate::tui::theme;

const HEADINGS: [Heading; 4] = [Heading::Up, Heading::Down, Heading::Left, Heading::Right];

/// A sketch whose ids are numbers, with titles and guessed estimates.
fn titled(tasks: &str, edges: &str, titles: &str) -> Draft {
    let mut draft = sketch(tasks, edges);
    let number = |id: &mut TaskId| *id = TaskId::numbered(id.as_str().parse().unwrap());
    draft.edges.iter_mut().flat_map(|edge| [&mut edge.from, &mut edge.to]).for_each(number);
    for (task, title) in draft.tasks.iter_mut().zip(titles.split(", ")) {
        number(&mut task.id);
        (task.title, task.estimate) = (title.into(), Estimate::Guessed(task.estimate.length()));
    }
    draft
}

fn reference() -> Draft {
    titled(
        "1:east:60 2:south:60 3:south:120 4:west:60 5:west:60 6:north:30",
        "1>2 2>3 2>4 3>5 4>6 5>6",
        "Analyze requirements, Create database schema, Create API endpoints, Write unit tests, \
         Write integration tests, Deploy",
    )
}

fn branching() -> Draft {
    let mut draft = titled(
        "1:south:20 2 3 4:west 5:north 6:north",
        "1>4 2>4 2!3 4+5 4-6",
        "Build the image, Migrate, Back up, Test 日本語, Promote, Roll back",
    );
    draft.tasks[2].origin = Origin::Implied;
    draft.edges[1].kind = crate::plan::EdgeKind::MustFollow;
    let edge = &mut draft.edges[1];
    std::mem::swap(&mut edge.from, &mut edge.to);
    draft
}

fn chain(length: usize) -> Draft {
    let tasks: String = (0..length).map(|task| format!("t{task} ")).collect();
    sketch(&tasks, &(1..length).map(|task| format!("t{}>t{task} ", task - 1)).collect::<String>())
}

struct Screen {
    view: GraphWidget,
    plan: Arc<Plan>,
    selected: Option<TaskIx>,
    badge: Option<Badge>,
    area: Rect,
}

impl Screen {
    fn new(draft: Draft, width: u16, height: u16) -> Self {
        let (plan, area) = (Arc::new(draft.into()), Rect::new(2, 1, width, height));
        let screen = Self { view: GraphWidget::default(), plan, selected: None, badge: None, area };
        screen.after(&[])
    }

    fn buffer(&mut self) -> Buffer {
        let mut buffer = Buffer::empty(self.area);
        let look = |_| TaskLook { badge: self.badge, ..TaskLook::default() };
        let scene = Scene { plan: &self.plan, look: &look, run: None };
        self.view.layout(&self.plan, self.selected, self.area);
        self.view.draw(&scene, self.area, &mut buffer);
        buffer
    }

    fn text(&mut self) -> String {
        let buffer = self.buffer();
        let row = |y| {
            let mut row = String::new();
            while let Some(cell) = buffer.cell((self.area.x + row.width() as u16, y)) {
                row += cell.symbol();
            }
            row.trim_end().to_owned() + "\n"
        };
        (self.area.top()..self.area.bottom()).map(row).collect()
    }

    fn folding(mut self, stage: usize) -> Self {
        self.view.fold(&self.plan.grouped(crate::plan::Grouping::Stage)[stage..=stage].into());
        self
    }

    fn selecting(mut self, index: usize) -> Self {
        self.selected = Some(TaskIx::new(index));
        self.after(&[])
    }

    fn after(mut self, actions: &[GraphAction]) -> Self {
        self.buffer();
        for &action in actions {
            self.selected = self.view.act(action, &self.plan, self.selected);
            self.buffer();
        }
        self
    }

    fn place_of(&mut self, word: &str) -> Position {
        let text = self.text();
        let found = text.lines().enumerate().find_map(|(y, line)| Some((line[..line.find(word)?].width(), y)));
        let (x, y) = found.unwrap_or_else(|| panic!("no {word} in\n{text}"));
        Position::new(self.area.x + x as u16, self.area.y + y as u16)
    }

    fn style_of(&mut self, word: &str) -> Style {
        let place = self.place_of(word);
        self.buffer()[place].style()
    }
}

#[test]
fn the_reference_plan_shows_whole_at_every_usual_size() {
    for (width, height) in [(80, 16), (84, 36), (120, 30)] {
        let text = Screen::new(reference(), width, height).text();
        assert!(!text.contains(['…', '●']) && !text.contains("more"), "{text}");
        insta::assert_snapshot!(format!("reference_{width}x{height}"), text);
    }
}

#[test]
fn every_kind_of_edge_has_its_own_marks() {
    insta::assert_snapshot!("kinds_in_boxes", Screen::new(branching(), 110, 16).text());
    insta::assert_snapshot!(
        "kinds_in_lanes",
        Screen::new(branching(), 110, 16).after(&[GraphAction::ToggleLanes]).text()
    );
}

#[test]
fn a_cycle_is_red_with_its_closing_edge() {
    let mut screen =
        Screen::new(titled("1:east 2 3", "1>2 2>3 3>2", "Design, Build the client, Build the server"), 80, 12);
    assert_eq!(screen.style_of("⇐").fg, theme::bad().fg);
    insta::assert_snapshot!("cycle_in_boxes", screen.text());
    insta::assert_snapshot!("cycle_in_lanes", screen.after(&[GraphAction::ToggleLanes]).text());
}

#[test]
fn a_closing_edge_keeps_its_lane_beside_a_fan() {
    let mut screen = Screen::new(sketch("a b c d", "a>b b>c c>a b>d"), 60, 6);
    screen.view.options.preference = Preference::Lanes;
    assert!(screen.text().contains('⇐') && !screen.text().contains('↺'), "{}", screen.text());
}

#[test]
fn an_edge_without_a_lane_names_its_other_end() {
    let edges: String = (1..=8).map(|task| format!("{task}>{} ", task + 8)).collect();
    let tasks: String = (1..=16).map(|task| format!("{task} ")).collect();
    let titles: Vec<String> = (0..16).map(|task| format!("{} part {}", ["Make", "Use"][task / 8], task % 8)).collect();
    let mut screen = Screen::new(titled(&tasks, &edges, &titles.join(", ")), 42, 18);
    screen.view.options.preference = Preference::Lanes;
    insta::assert_snapshot!("stubs", screen.text());
}

#[test]
fn a_wide_fan_shares_two_trunks_and_needs_no_stubs() {
    let tasks: String = (1..=40).map(|task| format!("t{task} ")).collect();
    let edges: String = (2..40).map(|task| format!("t1>t{task} t{task}>t40 ")).collect();
    let mut screen = Screen::new(sketch(&tasks, &edges), 60, 8).selecting(39);
    screen.view.options.preference = Preference::Lanes;
    assert!(!screen.text().contains("waits for"));
    insta::assert_snapshot!("fan", screen.text());
}

#[test]
fn the_selection_lights_what_it_waits_for_and_what_it_holds_up() {
    let mut screen = Screen::new(reference(), 84, 36).selecting(2);
    assert!(screen.style_of("Create API").add_modifier.contains(Modifier::REVERSED));
    assert_eq!(screen.style_of("Create database").fg, theme::upstream().fg);
    assert_eq!(screen.style_of("Write integration").fg, theme::downstream().fg);
    assert_eq!(screen.style_of("Write unit").fg, screen.style_of("Deploy").fg);
    assert_eq!(screen.style_of("▼").fg, Some(ratatui::style::Color::Reset), "the critical path keeps its colour");
    let mut beside = screen.selecting(3);
    assert!(beside.buffer().content.iter().any(|cell| cell.symbol() == "│" && Some(cell.fg) == theme::downstream().fg));
}

#[test]
fn borders_line_up_as_the_terminal_measures_them() {
    let titles = "ｶﾞｲﾄﾞを読む, Cafe\u{301} ❤\u{fe0f} 👩‍👩‍👧, \x1b[2J\u{200b}لا";
    let buffer = Screen::new(titled("1 2 3", "1>2 2>3", titles), 30, 14).buffer();
    for row in buffer.content.chunks(30) {
        let mut column = 0;
        let mut shown = String::new();
        while let Some(cell) = row.get(column) {
            assert!(row[column + 1..column + usize::from(cell.cell_width())].iter().all(|cell| cell.symbol() == " "));
            shown += cell.symbol();
            column += usize::from(cell.cell_width());
        }
        assert!(!shown.contains(char::is_control), "{shown}");
    }
}

#[test]
fn a_status_moves_nothing() {
    for toggles in [&[][..], &[GraphAction::ToggleLanes]] {
        let mut screen = Screen::new(reference(), 80, 16).after(toggles);
        let places = |screen: &mut Screen| ["Analyze", "unit", "Deploy"].map(|word| screen.place_of(word));
        let before = places(&mut screen);
        screen.badge = Some(Badge { glyph: "✓", style: theme::good() });
        assert_eq!(screen.text().matches('✓').count(), 6);
        assert_eq!(places(&mut screen), before);
    }
}

#[test]
fn a_folded_stage_shows_its_most_urgent_status_and_its_search_hits() {
    let mut screen = Screen::new(reference(), 84, 36).folding(2).selecting(1);
    let title = screen.place_of("Validation");
    let look = |task: TaskIx| {
        let badge = if task.index() == 4 {
            Badge { glyph: "✗", style: theme::bad() }
        } else {
            Badge { glyph: "✓", style: theme::good() }
        };
        TaskLook { badge: Some(badge), is_hit: task.index() == 4, ..TaskLook::default() }
    };
    let mut buffer = Buffer::empty(screen.area);
    let scene = Scene { plan: &screen.plan, look: &look, run: None };
    screen.view.layout(&screen.plan, screen.selected, screen.area);
    screen.view.draw(&scene, screen.area, &mut buffer);
    assert_eq!(buffer.content.iter().filter(|cell| cell.symbol() == "✗").count(), 1);
    assert!(buffer[title].modifier.contains(Modifier::UNDERLINED));
}

#[test]
fn keys_follow_edges_and_the_critical_path() {
    use GraphAction::{Move, NextCritical, PreviousCritical};
    let reach = |actions: &[GraphAction]| {
        Screen::new(reference(), 84, 36).selecting(1).after(actions).selected.unwrap().index() + 1
    };
    assert_eq!(reach(&[Move(Heading::Down)]), 3);
    assert_eq!(reach(&[Move(Heading::Down), Move(Heading::Right), Move(Heading::Down)]), 6);
    assert_eq!(reach(&[Move(Heading::Up), Move(Heading::Up)]), 1);
    assert_eq!(reach(&[NextCritical, NextCritical]), 5);
    assert_eq!(reach(&[NextCritical, NextCritical, PreviousCritical]), 3);
}

#[test]
fn scopes_give_way_to_a_selection_made_elsewhere() {
    let screen = || Screen::new(reference(), 84, 36);
    let mut critical = screen().selecting(3).after(&[GraphAction::ToggleCriticalOnly]);
    assert!(!critical.text().contains("unit") && critical.text().contains("critical path only"));
    assert!(critical.selecting(3).text().contains("unit"));

    insta::assert_snapshot!("folded", screen().folding(2).selecting(4).text());

    let mut focused = Screen::new(chain(30), 80, 16).selecting(10).after(&[GraphAction::ToggleFocus]);
    assert!(focused.text().contains("t12") && !focused.text().contains("t13"));
    assert!(focused.selecting(25).text().contains("focus on t25"));
}

#[test]
fn the_window_follows_the_selection_but_stays_where_it_is_scrolled() {
    let mut screen = Screen::new(chain(2000), 80, 16).selecting(1500);
    let place = screen.place_of("t1500");
    assert_eq!(screen.view.task_at(place), Some(TaskIx::new(1500)));
    screen.view.scroll(0, i32::MAX);
    assert!(screen.text().contains("t1999") && screen.text().contains("↑1985 more"));
    assert!(screen.after(&[GraphAction::Move(Heading::Down)]).text().contains("t1501"));
}

#[test]
fn no_keys_sizes_or_plans_panic_or_hide_a_moved_selection() {
    use GraphAction::*;
    let others = [NextCritical, PreviousCritical, ToggleLanes, ToggleCriticalOnly, ToggleFocus];
    let actions = [&HEADINGS.map(Move)[..], &HEADINGS.map(Pan), &others].concat();
    for_seeds(25, |rng| {
        let mut screen = Screen::new(Draft::default(), 0, 0);
        for _ in 0..60 {
            match rng.u8(..12) {
                0 => screen.plan = Arc::new(if rng.u8(..5) == 0 { Draft::default() } else { random(rng, 14) }.into()),
                1 => screen.area = Rect::new(2, 1, rng.u16(..4), rng.u16(..4)),
                2 | 3 => screen.area = Rect::new(2, 1, rng.u16(..100), rng.u16(..30)),
                4 => screen.selected = Some(TaskIx::new(rng.usize(..16))),
                5 => screen.view.scroll(rng.i32(..), rng.i32(..)),
                6 => screen.selected = screen.view.task_at(Position::new(rng.u16(..100), rng.u16(..30))),
                _ => {
                    let action = *rng.choice(&actions).unwrap();
                    screen.selected = screen.view.act(action, &screen.plan, screen.selected);
                    assert!(screen.selected.is_none_or(|task| task.index() < screen.plan.len()));
                    let is_lit = |cell: &ratatui::buffer::Cell| cell.modifier.contains(Modifier::REVERSED);
                    if matches!(action, Move(_))
                        && !screen.plan.is_empty()
                        && screen.area.width > 30
                        && screen.area.height > 8
                    {
                        assert!(screen.buffer().content.iter().any(is_lit));
                    }
                }
            }
            if rng.bool() {
                assert!(screen.text().chars().all(|symbol| symbol.is_ascii() || ascii(symbol).is_some()));
            }
        }
    });
}
