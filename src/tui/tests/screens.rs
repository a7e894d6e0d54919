//! Every view, at the smallest usual size and a roomy one.

use ratatui::style::Color;

use super::*;
use crate::plan::Direction;
use crate::scenario::Scenario;
use crate::tui::look::{self, Look};
use crate::tui::theme;

#[track_caller]
fn snapshot(name: &str, user: &mut User) {
    user.app.workspace.notice = None;
    let at = |size| {
        user.size = size;
        user.screen()
    };
    let screens = [(120, 40), (80, 24)].map(at);
    insta::assert_snapshot!(name, format!("{}\n{}", screens[1], screens[0]));
}

fn failed_feature() -> User {
    let mut user = User::with_plan(FEATURE);
    user.press("j j j j f space").wait();
    user
}

#[test]
fn the_first_screen() {
    snapshot("welcome", &mut User::new());
}

#[test]
fn a_plan_in_every_view() {
    let mut user = User::new();
    snapshot("typing", user.paste(FEATURE));
    snapshot("plan", user.press("enter j j j j"));
    snapshot("graph", user.press("2"));
    snapshot("lanes", user.press(":lanes"));
    snapshot("timeline", user.press("3"));
    snapshot("not_run", user.press("4"));
    snapshot("details", user.press("enter"));
    snapshot("help", user.press("esc ?"));
    snapshot("palette", user.press("esc :").write("fail"));
}

#[test]
fn a_run_in_every_view() {
    let mut user = failed_feature();
    snapshot("recovery", &mut user);
    snapshot("graph_of_a_run", user.press("2"));
    snapshot("timeline_of_a_run", user.press("3"));
    snapshot("the_past", user.press("4 [ [ ["));
    user.press("ctrl-n").paste(MEETUP).press("ctrl-s");
    snapshot("library", user.press("6"));
}

#[test]
fn owners_and_branches() {
    let mut user = User::with_plan(MEETUP);
    snapshot("owners", user.press("3 v j j"));
    snapshot("branches", user.press("2"));
    snapshot("edit_menu", user.press("e"));
}

#[test]
fn a_cycle() {
    let mut user =
        User::with_plan("Build the client after the server is built. Build the server after the client is built.");
    snapshot("cycle", &mut user);
    snapshot("cycle_graph", user.press("2"));
    user.press("space").sees("in a circle");
    assert!(user.app.workspace.open.run.is_none());
}

#[test]
fn a_demo() {
    let scenario = Scenario::demos().into_iter().find(|demo| demo.name == "retry").unwrap();
    snapshot("demo", User::launching(Opening::Demo { scenario, by_key: true }).press("enter enter"));
}

#[test]
fn each_phrase_takes_its_directions_colour_and_the_rest_is_dimmed() {
    let mut user = User::new();
    let text = "The build is slow. Investigate the cache, then fix the build, then test it, then deploy it to the staging cluster.";
    let frame = user.paste(text).frame();
    let screen = text_of(&frame);
    let colour_of = |words: &str| {
        let (row, line) = screen.lines().enumerate().find(|(_, line)| line.contains(words)).unwrap();
        Some(frame[(line[..line.find(words).unwrap()].chars().count() as u16, row as u16)].fg)
    };
    let expected = Direction::ALL.map(|direction| theme::direction(direction).fg);
    assert_eq!(["Investigate", "fix the", "test it", "cluster"].map(colour_of), expected);
    assert_eq!(colour_of("slow"), theme::muted().fg);
}

#[test]
fn every_view_can_do_without_unicode_and_colour() {
    let mut user = failed_feature();
    for keys in ["1", "x z", "2", ":lanes", "3", "v", "4", "r", "esc [", "5", "6", "?", "esc ctrl-n"] {
        let mut frame = user.press(keys).frame();
        look::finish(&mut frame, Look { ascii: true }, true);
        let screen = text_of(&frame);
        assert!(screen.is_ascii(), "{:?} after {keys}", screen.chars().find(|symbol| !symbol.is_ascii()));
        assert!(frame.content.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset)));
    }
}

#[test]
fn a_small_terminal_says_so() {
    let mut user = User::new();
    user.size = (40, 10);
    user.sees("too small");
}

#[test]
fn half_width_kana_with_sound_marks_are_drawn_whole() {
    let mut user = User::with_plan("[[task]]\nid = 'a'\ntitle = 'ｶﾞｲﾄﾞ.'");
    for view in ["1", "2", "3", "4"] {
        let mut frame = user.press(view).frame();
        look::finish(&mut frame, Look::default(), false);
        let start = frame.content.iter().rposition(|cell| cell.symbol() == "ｶ").unwrap();
        assert_eq!([1, 2, 3, 4, 5].map(|cells| frame.content[start + cells].symbol()), ["ﾞ", "ｲ", "ﾄ", "ﾞ", "."]);
    }
}
