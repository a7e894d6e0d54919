//! A plan of people and days. It lies in the far future, or has no start until a key gives it one, so that the
//! machine's clock changes nothing that is checked.

use super::*;
use crate::plan::Actual;

const FAIR: &str = r#"
intention = "Hold the book fair"
start = 2094-03-01
due = 2094-03-09
people.ben.away = ["2094-03-04..2094-03-05"]
task = [
  { id = "hall", title = "Book the hall", direction = "east", estimate = "2d", owner = "Ana", group = "Venue" },
  { id = "stalls", title = "Let the stalls", direction = "south", estimate = "2-4d", owner = "Ana", after = ["hall"], group = "Venue" },
  { id = "flyers", title = "Print the flyers", direction = "south", estimate = "3d", owner = "Ben", after = ["hall"], group = "Publicity" },
  { id = "banner", title = "Paint a banner", direction = "south", estimate = "3d", owner = "Ben", optional = true, group = "Publicity" },
  { id = "open", title = "Open the doors", direction = "north", estimate = "1d", owner = "Ana", after = ["stalls", "flyers", "banner"] },
]
"#;

fn fair() -> User {
    let mut user = User::with_plan(FAIR);
    user.app.workspace.notice = None;
    user
}

fn actual(user: &User, id: &str) -> Actual {
    user.session().open.actuals(user.run()).tasks[id]
}

#[test]
fn a_missed_deadline_shows_in_every_view_with_what_would_mend_it() {
    let mut user = fair();
    let screens = ["1", "3", "v", "%", "esc t", "1"].map(|keys| user.press(keys).screen());
    insta::assert_snapshot!(screens.join("\n"));
    user.press("n").sees("▲ Thu 11 Mar").press("t 1 y").sees("▲ Wed 10 Mar").press("u").sees("▲ Thu 11 Mar");
}

#[test]
fn one_key_starts_finishes_and_reopens_and_each_is_undone_exactly() {
    let mut user = fair();
    let mut states = vec![Actual::NotStarted];
    user.press("G p s").write("3 days ago").press("enter");
    for _ in 0..2 {
        states.push(actual(&user, "open"));
        user.press("d");
    }
    assert!(matches!(states[1..], [Actual::Started { .. }, Actual::Done { start: Some(_), .. }]), "{states:?}");
    assert_eq!(actual(&user, "open"), Actual::NotStarted);
    user.press("e e").write("2d").press("enter u");
    for state in states.into_iter().rev() {
        assert_eq!(actual(user.press("u"), "open"), state);
    }
    assert_eq!(user.run().mode(), crate::run::Mode::Reported);
    user.press("p d").write("tomorrow").press("enter").sees("is in the future");
}

#[test]
fn the_calendar_and_a_persons_order_are_set_by_keys() {
    let mut user = fair();
    user.press("c a").write("ben").press("enter ctrl-u").write("from 4 March").press("enter").sees("has no end");
    user.press("ctrl-u enter").sees("The finish moves from Thu 11 Mar to Tue 9");
    user.press("c w").write("mon-sun").press("enter").sees("Sun 7 Mar");
    user.press("/").write("flyers").press("enter m K").sees("Ben's pinned order").sees("moves from Sun 7 Mar to Tue 9");
    user.press("/").write("stalls").press("enter m K").sees("waits for the other");
    user.press("c s backspace enter");
    assert!(!user.plan().is_dated());
}

#[test]
fn a_new_plan_of_people_and_days_starts_out_dated_and_keeps_its_start() {
    let mut user = User::with_plan("Sam builds the stage (3d), then Jo paints it (2 days)");
    assert_eq!(user.plan().draft().settings.start, Some(jiff::civil::date(2027, 3, 1)));
    user.press("c s")
        .write("2094-03-01")
        .press("enter i")
        .write(", then Jo lights it (1d)")
        .press("enter")
        .sees("Mon 8 Mar");
    assert!(!User::with_plan("Run `make` (2d), then tidy up (1d)").plan().is_dated());
    assert!(!User::with_plan("Wash up (10m), then dry up (5m)").plan().is_dated());
}

#[test]
fn today_lists_one_persons_work_and_the_update_follows_it() {
    let mut user = fair();
    user.press("4 @").write("ben").press("enter d").sees("Under way 1");
    assert!(!user.screen().contains("Book the hall"));
    user.press("Y").sees("status for Ben").sees("## Under way");
    user.press("esc d").sees("Done 1").sees("▌ ◆ S flyers");
}
