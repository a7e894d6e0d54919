//! A planning session: groups, folds, marks, the inbox and tasks that are typed in.

use ratatui::style::Modifier;

use super::*;
use crate::plan::Basis;

const GARDEN: &str = "## Beds
- Kim: dig the beds (2d)
- Kim: order the soil (1d)
- Noor: plant the roses (3d) after the beds

## Fence
- Noor: buy the planks (1d)
- Kim: paint the fence (2d) after the planks
";

fn owners(user: &User) -> Vec<&str> {
    user.plan().tasks().iter().map(|task| task.owner.as_deref().unwrap_or("-")).collect()
}

#[test]
fn a_fold_holds_in_every_view_and_gives_way_to_a_search() {
    let mut user = User::with_plan(GARDEN).sized(100, 24);
    user.press("z");
    for view in ["2", "3", "1"] {
        let screen = user.press(view).screen();
        assert!(
            !screen.contains("2 Order") && screen.contains("Beds") && screen.contains("Buy the planks"),
            "{screen}"
        );
    }
    user.press("j").sees("▌ ◇ S 4").press("k enter").sees("2 Order").press("Z").lacks("4 Buy");
    user.press("/").write("paint").press("enter").sees("4 Buy").lacks("2 Order");
}

#[test]
fn tasks_are_arranged_three_ways_with_their_direction_in_sight() {
    let mut user = User::with_plan(GARDEN);
    user.sees("▾ Beds").sees("S 1 Dig").press("v").sees("▾ @Kim").sees("S 1 Dig").press("v").sees("▾ SOUTH");
    user.press("3").sees("▾ SOUTH");
}

#[test]
fn marked_tasks_change_in_one_step() {
    let mut user = User::with_plan(GARDEN);
    user.press("x x").sees("2 tasks marked").press("e o").write("n").press("tab enter");
    assert_eq!(owners(&user), ["Noor", "Noor", "Noor", "Noor", "Kim"]);
    user.press("m").lacks("Rename").press("D");
    assert_eq!(user.plan().len(), 3);
    user.press("u u");
    assert_eq!(owners(&user), ["Kim", "Kim", "Noor", "Noor", "Kim"]);
}

#[test]
fn a_new_task_is_read_as_the_editor_would_read_it() {
    let mut user = User::with_plan(GARDEN);
    user.press("a").write("hang the gate 2-3d @no").press("tab").write(" after the planks");
    user.sees("Hang the gate · SOUTH · 2-3d · @Noor · after Buy the planks").press("enter");
    let (plan, gate) = (user.plan(), user.plan().find("task-6").unwrap());
    assert_eq!(
        plan.waits_for(gate).iter().map(|link| plan[link.task].label()).collect::<Vec<_>>(),
        ["4 Buy the planks"]
    );
    user.press("i").write("- mow the lawn 1d @k").press("tab");
    assert!(user.app.views.plan.text().ends_with("@Kim"));
}

#[test]
fn text_and_plan_show_each_others_selection() {
    let mut user = User::with_plan(GARDEN).sized(120, 40);
    assert!(user.press("G").style_of("paint the fence").add_modifier.contains(Modifier::REVERSED));
    user.press("i ↑ ↑ end");
    assert_eq!(user.app.workspace.shown().unwrap().task().title, "Buy the planks");
}

#[test]
fn questions_are_answered_key_by_key_and_guesses_are_dropped_in_one_place() {
    let text = "Write the parser. Test the parser. Release the parser.";
    let guesses = |user: &User| user.plan().edges().iter().filter(|edge| edge.basis == Basis::Inferred).count();
    let mut user = User::with_plan(text);
    user.press("Q").sees("Question 1 of 2").press("l").sees("Question 2 of 2").press("y").sees("1 question left");
    user.press("Q n").sees("No question is left");

    let mut user = User::with_plan(text);
    let all = guesses(&user);
    user.press("m L enter").sees("guessed link");
    assert_eq!(guesses(&user), all - 1);
    user.write("all of").press("enter");
    assert_eq!(guesses(&user), 0);
}

#[test]
fn details_hold_no_filler() {
    let mut user = User::with_plan("Interview the customers, then run `make`");
    user.press("enter").lacks("On failure").lacks("Succeeds").press("esc j enter").sees("$ make").sees("On failure");
}

#[test]
fn a_key_that_finishes_a_task_deletes_nothing_elsewhere() {
    let mut user = User::with_plan(FEATURE);
    user.press("6 d y x y 1");
    assert_eq!((user.stored().len(), user.plan().len()), (1, 6));
}

#[test]
fn a_size_or_a_date_that_went_into_no_task_is_given_to_one() {
    let mut user =
        User::with_plan("- Kim: paint the hall, 2d, then 3 hours\n- Jo: hang the signs 1d\n\nThe fair is on 9 April.");
    user.press("Q").sees("\"2d\" is a size").press("t").write("signs").press("enter");
    assert_eq!(user.plan().tasks()[1].estimate.to_string(), "2d");
    user.sees("\"9 April\" is a date").press("p");
    assert_eq!(user.plan().draft().settings.due, Some(jiff::civil::date(2027, 4, 9)));

    user.press("esc u Q i").write("16 April");
    user.sees("The fair is on 16 April.");
}

#[test]
fn words_of_order_that_name_no_task_are_given_one() {
    let mut user = User::with_plan("paint the hall 2d Kim\norder the tiles 1d Sam\nlay floor 3d Kim after the survey");
    user.press("Q").sees("\"survey\" names no task").press("w enter");
    let plan = user.plan();
    let inputs = plan.waits_for(plan.indexes().last().unwrap()).iter().map(|link| &*plan[link.task].title);
    assert_eq!(inputs.collect::<Vec<_>>(), ["Order the tiles"]);
}
