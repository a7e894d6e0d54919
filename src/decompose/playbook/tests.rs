use crate::decompose::{Options, Reader};
use crate::plan::Draft;

fn read(goal: &str) -> Draft {
    Reader::default().read(goal, Options::default()).unwrap()
}

fn playbook_of(goal: &str) -> Option<String> {
    read(goal).edges.first().map(|edge| edge.reason.split(' ').nth(1).unwrap().to_owned())
}

#[test]
fn a_word_that_software_shares_does_not_make_a_goal_software() {
    for goal in ["Repair the leaking gutter", "Upgrade the garage", "Rewrite my speech", "Improve my exam scores"] {
        assert_eq!(playbook_of(goal).as_deref(), Some("general"), "{goal}");
    }
    assert_eq!(playbook_of("Fix the memory leak").as_deref(), Some("bug"));
}

#[test]
fn a_playbook_goes_by_what_the_goal_acts_on() {
    assert_eq!(playbook_of("Plan a reunion").as_deref(), Some("event"));
    assert_eq!(playbook_of("Plan the menu for the reunion").as_deref(), Some("general"));
    assert_eq!(playbook_of("Move the piano to the studio"), None);
}

#[test]
fn a_broad_goal_grows_and_an_errand_does_not() {
    for goal in ["Redo the loft", "Buy a flat", "Train for a triathlon", "Learn to swim", "We need offline mode"] {
        assert!(read(goal).tasks.len() > 4, "{goal}");
    }
    for errand in ["Buy stamps", "Open the store", "Start the car", "Ship 4 boxes", "Turn off the heating"] {
        assert_eq!(read(errand).tasks.len(), 1, "{errand}");
    }
}

#[test]
fn the_sort_of_noun_makes_a_goal_broad() {
    for goal in ["Open another depot", "Become a pilot", "Start a choir", "Raise staff morale", "End loneliness"] {
        assert_eq!(playbook_of(goal).as_deref(), Some("general"), "{goal}");
    }
    for step in ["Open a window", "Create a branch", "Raise the limit", "Start a backup", "Lower volume to 5"] {
        assert_eq!(read(step).tasks.len(), 1, "{step}");
    }
}

#[test]
fn only_a_noun_phrase_fills_a_blank() {
    let titles = |goal| read(goal).tasks.into_iter().map(|task| task.title).collect::<Vec<_>>();
    assert_eq!(titles("Make the search page load faster")[0], "Measure the search page before any change");
    assert_eq!(titles("Add support for webhooks")[0], "Decide what support for webhooks must do");
    assert_eq!(titles("Build an app with my cousin").iter().filter(|title| title.contains("cousin")).count(), 1);
}
