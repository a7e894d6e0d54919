//! A run as it plays on the graph.

use ratatui::style::{Modifier, Style};

use super::*;
use crate::scenario::Scenario;
use crate::tui::theme;

fn failed() -> User {
    let mut user = User::with_plan(FEATURE).sized(120, 40);
    user.press("j j j j f space").wait();
    user
}

fn is_filled(style: Style, colour: Style) -> bool {
    style.fg == colour.fg && style.add_modifier.contains(Modifier::REVERSED)
}

fn filled_cells(user: &mut User, colour: Style) -> usize {
    user.frame().content.iter().skip(240).filter(|cell| is_filled(cell.style(), colour)).count()
}

#[test]
fn a_failure_holds_what_waits_and_each_option_lights_what_it_would_do() {
    let mut user = failed();
    user.sees("⚑").sees("‖ 6");
    assert!(is_filled(user.style_of("Write integration"), theme::bad()));
    assert_eq!(user.style_of("Deploy").fg, theme::bad().fg);
    user.press("r").sees("↻ 5").lacks("↺").press("↓ ↓").sees("↷ 5").sees("▲ 6");
    user.press("↓").sees("↺ 4").sees("↺ 5").sees("✓ 3");
    assert_eq!(user.press("esc").run().events(), failed().run().events());
}

#[test]
fn work_fills_its_box_and_a_rollback_drains_unless_motion_is_off() {
    let at = |user: &mut User, millis, colour| {
        user.app.workspace.animation.now = Instant::now() + Duration::from_millis(millis);
        filled_cells(user, colour)
    };
    let mut user = User::with_plan(FEATURE).sized(120, 40);
    user.press("space");
    assert!(at(&mut user, 0, theme::accent()) < at(&mut user, 5000, theme::accent()));
    user.press(":motion");
    assert_eq!(at(&mut user, 0, theme::accent()), at(&mut user, 5000, theme::accent()));
    assert_eq!(user.app.workspace.animation.next_frame, None);

    let mut user = failed();
    user.press("r b");
    while !user.session().has_just_rolled_back() {
        user.press(".");
    }
    user.app.workspace.animation.now = Instant::now() - Duration::from_secs(600);
    assert!(filled_cells(&mut user, theme::caution()) > 0);
    assert_eq!(at(&mut user, 5000, theme::caution()), 0);
}

#[test]
fn forty_tasks_stay_in_boxes_with_an_overview_where_they_pan() {
    let scenario = Scenario::demos().into_iter().find(|demo| demo.name == "release").unwrap();
    let mut user = User::launching(Opening::Demo { scenario, by_key: true }).sized(120, 40);
    user.app.demo = None;
    (user.app.workspace.focus.is_narrated, user.app.workspace.purpose) = (false, crate::tui::workspace::Purpose::Work);
    user.press("2").sees("▪").sees("Agree the scope").lacks("●");
    user.press("G").sees("Brief the");
}
