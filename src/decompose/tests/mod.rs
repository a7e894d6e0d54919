mod properties;
mod user_files;

use super::*;
use crate::plan::{Basis, Direction, EdgeKind, IssueCode, Origin, Outcome, Severity};

const CASES: &str = include_str!("cases.txt");
const UNEXPANDED: Options = Options { max_depth: 5, expand: false, today: jiff::civil::date(2027, 3, 1) };

fn read(text: &str) -> Draft {
    Reader::default().read(text, Options::default()).unwrap()
}

/// Each case's text, and the plan that it must give.
fn cases() -> impl Iterator<Item = (String, String)> {
    CASES.split("\n\n").filter(|case| case.starts_with('>')).map(|case| {
        let (text, plan): (Vec<&str>, Vec<&str>) = case.lines().partition(|line| line.starts_with('>'));
        let text: Vec<&str> = text.iter().map(|line| line.get(2..).unwrap_or_default()).collect();
        (text.join("\n"), plan.join("\n"))
    })
}

/// A plan in the notation that `cases.txt` explains.
fn sketch(result: &Result<Draft, ReadError>) -> String {
    let draft = match result {
        Ok(draft) => draft,
        Err(error) => return format!("{error:?}"),
    };
    let line = |task: &Task| {
        let ties = draft.edges.iter().filter(|edge| *edge.ends().1 == task.id).map(|edge| {
            let sign = match edge.kind {
                EdgeKind::MustPrecede | EdgeKind::MustFollow => "",
                EdgeKind::Blocks => "!",
                EdgeKind::Enables(Outcome::Success) => "+",
                EdgeKind::Enables(Outcome::Failure) => "-",
            };
            format!(" <{}{sign}{}", edge.ends().0.short(), if edge.basis == Basis::Inferred { "?" } else { "" })
        });
        let details = [
            (!task.estimate.is_guess()).then(|| format!(" [{}]", task.estimate)),
            task.owner.as_ref().map(|owner| format!(" [owner {owner}]")),
            task.optional.then(|| " [optional]".to_owned()),
            task.work.command().map(|command| format!(" [run {command}]")),
            task.alternative.as_ref().map(|other| format!(" [or {}]", other.title)),
            (task.origin == Origin::Implied).then(|| " [implied]".to_owned()),
        ];
        let notes = task.notes.iter().map(|note| format!(" [note {note}]"));
        let rest: String = ties.chain(details.into_iter().flatten()).chain(notes).collect();
        format!("{} {} {}{rest}", task.id.short(), &task.direction.name()[..1], task.title)
    };
    let notes = draft.notes.iter().map(|note| format!("note {note}"));
    let issues = draft.issues.iter().map(|issue| format!("issue {}", issue.message));
    draft.tasks.iter().map(line).chain(notes).chain(issues).collect::<Vec<_>>().join("\n")
}

#[test]
fn every_case_reads_as_written_down() {
    let check = |(text, expected): (String, String)| {
        let found = sketch(&Reader::default().read(&text, Options::default()));
        (found != expected).then(|| format!("{text}\n-- expected\n{expected}\n-- found\n{found}\n"))
    };
    let misses: Vec<String> = cases().filter_map(check).collect();
    assert!(cases().count() > 50 && misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn a_circle_in_the_subject_is_a_warning_and_one_among_tasks_an_error() {
    let severity = |text: &str| {
        let plan = Plan::from(read(text));
        plan.issues().iter().find(|issue| issue.code == IssueCode::CircularDependency).map(|issue| issue.severity)
    };
    assert_eq!(severity("Billing calls accounts, accounts calls billing, untangle them"), Some(Severity::Warning));
    assert_eq!(
        severity("Paint the door after the frame is painted. Paint the frame after the door is painted."),
        Some(Severity::Error)
    );
    assert_eq!(severity("Billing calls accounts, accounts calls the bank, untangle them"), None);
}

#[test]
fn a_quoted_word_says_nothing_about_order() {
    let edges = |title: &str| read(&format!("# {title}\n1. Paint the fence\n2. Book the hall")).edges.len();
    assert_eq!([edges("The order is arbitrary"), edges("The \"order\" is \"arbitrary\"")], [0, 1]);
}

#[test]
fn after_must_follow_and_then_must_precede() {
    let kind = |text: &str| read(text).edges[0].kind;
    assert_eq!(kind("Wash the car after buying soap"), EdgeKind::MustFollow);
    assert_eq!(kind("Buy soap, then wash the car"), EdgeKind::MustPrecede);
    assert_eq!(kind("Buy soap before washing the car"), EdgeKind::MustPrecede);
}

#[test]
fn either_way_waits_however_the_work_before_it_ends() {
    for text in [
        "Run `up`, then run `check`. Either way, run `down`. Then run `tell`.",
        "Run `up`, then run `check`. Run `down` even if it fails. Then run `tell`.",
        "1. Run `up`\n2. Run `check`\n3. Whatever happens, run `down`\n4. Run `tell`",
    ] {
        assert_eq!(read(text).edges.iter().map(|edge| edge.always).collect::<Vec<_>>(), [false, true, false], "{text}");
    }
}

#[test]
fn a_command_that_is_forbidden_for_now_waits_for_approval() {
    let approvals = |text| read(text).tasks.iter().map(|task| task.approve).collect::<Vec<_>>();
    assert_eq!(approvals("Sweep the floor. Don't run `make wax` until I say so."), [false, true]);
    assert_eq!(approvals("Sweep the floor. Don't run `make wax` until the floor is swept."), [false, false]);
}

#[test]
fn spans_cover_each_task_and_leave_out_the_rest() {
    let text = "Hi! Could you please fix the “café” page, then deploy it (10 min)? Thanks";
    let spans: Vec<&str> = read(text).tasks.iter().map(|task| &text[task.span.unwrap().range()]).collect();
    assert_eq!(spans, ["fix the “café” page", "deploy it"]);
}

#[test]
fn spans_lie_on_the_words_of_coloured_text() {
    let text = "\x1b[1m1.\x1b[0m \x1b[32mFix\x1b[0m the é\x1b[0m\n\x1b[1m2.\x1b[0m Ship it";
    let draft = read(text);
    let spans: Vec<&str> = draft.tasks.iter().map(|task| &text[task.span.unwrap().range()]).collect();
    assert_eq!((spans, &*draft.intention), (vec!["Fix\x1b[0m the é", "Ship it"], text));
}

#[test]
fn a_list_is_read_where_commonmark_finds_none() {
    for text in [
        "• Build it\n  $ make\n• Ship it",
        "a) Build it\n$ make\nb) Ship it",
        "    - Build it\n      $ make\n    - Ship it",
        "Step 1: Build it\n    ```sh\n    make\n    ```\nStep 2: Ship it",
        "1. Build it\n   ```sh\nmake\n   ```\n2. Ship it",
    ] {
        let draft = read(text);
        let tasks: Vec<_> = draft.tasks.iter().map(|task| (&*task.title, task.work.command())).collect();
        assert_eq!(tasks, [("Build it", Some("make")), ("Ship it", None)], "{text}");
    }
}

#[test]
fn a_command_is_guessed_to_take_a_minute() {
    let draft = read("1. Run `make test`\n2. Build it\n   $ make\n3. `make install` (5 min)");
    let minute = crate::plan::Millis::MINUTE;
    let estimates: Vec<Estimate> = draft.tasks.iter().map(|task| task.estimate).collect();
    assert_eq!(estimates, [Estimate::Guessed(minute), Estimate::Guessed(minute), Estimate::stated(minute.times(5))]);
}

#[test]
fn an_estimate_keeps_its_unit_and_range() {
    for (text, size) in [
        ("Paint the door (2 weeks)", "2w"),
        ("Paint the door (36h)", "36h"),
        ("Paint the door (3-5d)", "3-5d"),
        ("Paint the door (3–5 days)", "3-5d"),
        ("Paint the door (3-5 working days)", "3-5d"),
        ("Paint the door (5-3d)", "3d"),
        ("Paint the door (2-3-day)", "2-3d"),
        ("Paint the door, a 2-to-3-day job", "2-3d"),
        ("Paint the door, which takes two or three weeks", "2-3w"),
        ("Paint the door (a day and a half)", "1.5d"),
        ("Paint the door. The painting takes 1 week and 2 days.", "1w 2d"),
        ("Simmer for 24 to 48 hours", "24-48h"),
        ("1. Paint the door\n2. Wash the car\n\nStep 1 takes 2 months.", "2mo"),
    ] {
        assert_eq!(read(text).tasks[0].estimate, Estimate::Stated(size.parse().unwrap()), "{text}");
    }
    for size in crate::plan::samples::SIZES {
        let mut draft = read("1. Paint the door\n2. Wash the car");
        draft.tasks[0].estimate = Estimate::Stated(size.parse().unwrap());
        assert_eq!(read(&as_text(&draft)).tasks[0].estimate, draft.tasks[0].estimate, "{size}");
    }
}

#[test]
fn groups_past_the_depth_are_flattened_with_a_warning_and_lose_nothing() {
    let text = "1. Build\n   1. Backend\n      1. Write the parser\n      2. Write the printer\n2. Ship it";
    let at_depth = |max_depth| Reader::default().read(text, Options { max_depth, ..Options::default() }).unwrap();
    let (shallow, deep) = (at_depth(1), at_depth(2));
    assert_eq!((&shallow.tasks, &shallow.edges, deep.issues.len()), (&deep.tasks, &deep.edges, 0));
    assert_eq!(shallow.issues.iter().map(|issue| issue.code).collect::<Vec<_>>(), [IssueCode::DepthExceeded]);
}

#[test]
fn two_wide_phases_are_joined_by_a_milestone() {
    let phase = |name: &str| (0..300).map(|number| format!("- Paint {name}{number}\n")).collect::<String>();
    let plan = Plan::from(read(&format!("# Phase 1\n{}# Phase 2\n{}", phase("wall"), phase("door"))));
    assert!(plan.edges().len() < 20 * plan.len(), "{} edges", plan.edges().len());
    let waited_for = plan.ancestors(plan.find("task-600"));
    assert!(plan.indexes().take(300).all(|wall| waited_for[wall]));
}

#[test]
fn text_past_the_limits_is_refused() {
    let refusal = |text: String| Reader::default().read(&text, UNEXPANDED).unwrap_err();
    assert_eq!(refusal("a".repeat(Limit::TextBytes.most() + 1)), ReadError::TooLarge(Limit::TextBytes));
    assert_eq!(refusal("- x\n".repeat(Limit::Tasks.most() + 1)), ReadError::TooLarge(Limit::Tasks));
    assert_eq!(refusal(" \n\t".into()), ReadError::Empty);
}

#[test]
fn a_bare_title_keeps_its_words_and_gets_a_direction() {
    let task = Reader::default().task("ship".into(), "deploy the API, then relax");
    assert_eq!(
        (task.title.as_str(), task.direction, task.hard_to_undo),
        ("deploy the API, then relax", Direction::North, true)
    );
    assert_eq!((task.outputs, task.span), (vec!["API".to_owned()], None));
}

#[test]
fn every_playbook_goes_round_the_four_directions() {
    let goals = [
        "Handle the payments outage",
        "Fix the checkout crash",
        "Organise the team offsite",
        "Plan a trip to Lisbon",
        "Move to a new office",
        "Learn Spanish",
        "Open a bakery",
        "Retire the old API",
        "Hire a designer",
        "Write a blog post",
        "Speed up the search page",
        "Set up monitoring",
        "Add OAuth login",
        "Migrate to Postgres 17",
        "Upgrade to React 19",
        "Release 2.0",
        "Refactor the billing module",
        "Launch the podcast",
        "Renovate the kitchen",
    ];
    assert_eq!(goals.len(), playbook::BUILT_IN.len());
    for (goal, playbook) in goals.into_iter().zip(&*playbook::BUILT_IN) {
        let plan = Plan::from(read(goal));
        let stated: Vec<&str> =
            plan.tasks().iter().filter(|task| task.origin == Origin::Stated).map(|task| &*task.title).collect();
        assert_eq!(stated, [goal]);
        assert!(plan.edges()[0].reason.contains(&playbook.name), "{goal}: {}", plan.edges()[0].reason);
        assert_eq!(plan.issues(), [], "{goal}");
        assert_eq!(Reader::default().read(goal, UNEXPANDED).unwrap().tasks.len(), 1);
    }
}

#[test]
fn suggestions_use_the_plans_nouns() {
    let plan = Plan::from(read("Create the schema, then deploy to staging"));
    let suggestions = Reader::default().suggestions(&plan);
    let titles: Vec<&str> = suggestions.iter().map(|suggestion| &*suggestion.title).collect();
    assert_eq!(titles, ["Find out what is needed for the schema", "Check the schema"]);
    assert_eq!(
        (&suggestions[1].after[..], &suggestions[1].before[..]),
        (&["task-1".into()][..], &["task-2".into()][..])
    );
}

#[test]
fn the_examples_are_valid_plans_with_nothing_to_ask() {
    for (label, text) in examples() {
        let plan = Plan::from(read(text));
        assert!(
            plan.len() > 3 && plan.issues().iter().all(|issue| issue.severity == Severity::Info),
            "{label}: {:?}",
            plan.issues()
        );
        assert_eq!(plan.draft().issues, [], "{label}");
    }
}

#[test]
fn the_planners_data_is_published_as_json() {
    let reader = Reader::default();
    let kinds = serde_json::to_value(reader.intent_types()).unwrap();
    assert_eq!((&kinds[0]["name"], &kinds[0]["usualEstimateSeconds"]), (&"research".into(), &3600.into()));
    let playbooks = serde_json::to_value(reader.playbooks()).unwrap();
    assert_eq!(playbooks[0]["tasks"][1]["after"], serde_json::json!(["impact"]));
}
