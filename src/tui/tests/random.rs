//! Thousands of random keys, clicks, pastes and resizes.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use fastrand::Rng;

use super::*;
use crate::plan::samples::{for_seeds, random};
use crate::scenario::Scenario;
use crate::tui::keymap;
use crate::tui::keys::{Command, TABLE};
use crate::tui::overlay::Overlay;

const TEXTS: [&str; 7] =
    [FEATURE, MEETUP, "Add OAuth login", "- 日本語を書く\n- e\u{301}\t\x1b[31m 👩‍👩‍👧 test", "90m", "3", ""];
const SIZES: [(u16, u16); 9] =
    [(0, 0), (1, 1), (59, 30), (60, 18), (61, 19), (80, 24), (109, 20), (110, 18), (140, 50)];

fn all_keys() -> impl Iterator<Item = &'static str> {
    TABLE.iter().flat_map(|group| group.bindings.iter().flat_map(|binding| binding.keys(false)))
}

fn opening(rng: &mut Rng) -> User {
    if rng.u8(..5) == 0 {
        return User::launching(Opening::Demo { scenario: rng.choice(Scenario::demos()).unwrap(), by_key: rng.bool() });
    }
    let mut user = User::new();
    if rng.bool() {
        let plan = Plan::from(random(rng, 25));
        let workflow = user.with_service(|service| service.save(plan).unwrap());
        user.press("esc").open(ResolvedId::Workflow(workflow.id));
    }
    user
}

fn act(user: &mut User, rng: &mut Rng) {
    let key = |name| Event::Key(key_named(name));
    let event = match rng.u8(..100) {
        0..3 => {
            user.size = rng.choice(SIZES).unwrap();
            Event::Resize(user.size.0, user.size.1)
        }
        3..6 => Event::Paste(rng.choice(TEXTS).unwrap().into()),
        6..12 => {
            user.app.tick(Instant::now() + Duration::from_secs(rng.u64(..10)));
            Event::FocusGained
        }
        12..22 => {
            use MouseEventKind::*;
            let kind = rng
                .choice([
                    Down(MouseButton::Left),
                    Down(MouseButton::Left),
                    Drag(MouseButton::Left),
                    ScrollUp,
                    ScrollDown,
                    ScrollRight,
                ])
                .unwrap();
            let (column, row) = (rng.u16(..=user.size.0), rng.u16(..=user.size.1));
            Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE })
        }
        22..35 => key(all_keys().nth(rng.usize(..all_keys().count())).unwrap()),
        _ if user.app.workspace.focus.overlay.is_some() => key(rng
            .choice([
                "enter",
                "enter",
                "y",
                "↓",
                "↓",
                "a",
                "e",
                "2",
                "backspace",
                "esc",
                "r",
                "s",
                "b",
                "D",
                "f",
                "tab",
            ])
            .unwrap()),
        35..45 => key("m"),
        45..50 => {
            let commands: Vec<Command> = <Command as strum::IntoEnumIterator>::iter().collect();
            if !user.app.workspace.focus.typing {
                user.press(":").paste(rng.choice(commands).unwrap().name());
            }
            key("enter")
        }
        _ => key(rng.choice(keymap::reachable(&user.app)).unwrap().keys[0]),
    };
    input::handle(&mut user.app, event);
    user.rest();
}

#[test]
fn no_input_makes_it_panic_or_draw_a_control_code() {
    for_seeds(24, |rng| {
        let mut user = opening(rng);
        for _ in 0..300 {
            act(&mut user, rng);
            // The one thing that would leave the process: a file in the current folder.
            user.app
                .workspace
                .focus
                .overlay
                .take_if(|overlay| matches!(overlay, Overlay::Prompt(prompt) if prompt.title == "Save as"));
            user.app.workspace.effects.clear();
            assert!(!user.frame().content.iter().any(|cell| cell.symbol().contains(crate::text::is_terminal_code)));
        }
    });
}

#[test]
fn every_key_in_the_table_can_be_typed() {
    for key in all_keys() {
        assert_eq!(crate::tui::keys::name_of(key_named(key)), key);
    }
}

#[test]
fn every_command_does_something_and_no_menu_letter_is_one_that_moves() {
    let bindings = || TABLE.iter().flat_map(|group| group.bindings);
    for command in <Command as strum::IntoEnumIterator>::iter() {
        let is_its = |trigger| matches!(trigger, crate::tui::keys::Trigger::Command(own) if own == command);
        assert!(bindings().any(|binding| is_its(binding.trigger)), "{command:?}");
    }
    assert!(bindings().filter_map(|binding| binding.menu).all(|(letter, _)| !"jkgGq".contains(letter)));
}
