use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;
use crate::plan::Edge;
use crate::plan::samples::{self, SIZES};

/// Requests that have nothing to do with each other.
const TITLES: [&str; 8] = [
    "Paint the fence",
    "Book the hall",
    "Write the invitation",
    "Order the flowers",
    "Repair the bicycle",
    "Translate the menu",
    "Clean the garage",
    "Renew the passport",
];

/// Tries the same values on every run, and shrinks the first that fails.
fn check<S: Strategy>(cases: u32, values: S, property: impl Fn(S::Value)) {
    let config = Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&values, |value| {
        property(value);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

/// What must hold of any text at all: it reads soundly, and it cannot hide a request that stands above it.
fn assert_reads_soundly(text: &str) {
    let reader = Reader::default();
    assert_eq!(reader.task("title".into(), text).title, text);
    match reader.read(text, Options::default()) {
        Ok(draft) => assert_sound(text, draft),
        Err(ReadError::NoSteps(_)) => {}
        Err(refusal) => {
            assert_eq!(refusal, if text.trim().is_empty() { ReadError::Empty } else { ReadError::NoAction }, "{text:?}")
        }
    }
    let with_request = format!("Paint the fence.\n\n# Also\n\n{text}");
    let draft = read(&with_request);
    assert!(draft.tasks.iter().any(|task| task.title == "Paint the fence"), "{with_request:?}");
    assert_sound(&with_request, draft);
}

fn assert_sound(text: &str, draft: Draft) {
    let reader = Reader::default();
    assert!(!draft.tasks.is_empty(), "{text:?}");
    assert_eq!(draft.intention, text);
    for (task, number) in draft.tasks.iter().zip(1..) {
        assert_eq!(task.id.number(), Some(number));
        assert!(text.get(task.span.unwrap().range()).is_some_and(|words| !words.is_empty()), "{task:?} in {text:?}");
        assert!(!task.title.trim().is_empty() && !task.direction_reason.is_empty(), "{task:?} in {text:?}");
    }
    assert!(draft.edges.iter().all(|edge| !edge.reason.is_empty() && edge.from != edge.to), "{text:?}");
    assert!(
        draft.issues.iter().all(|issue| text.get(issue.span.unwrap().range()).is_some() && issue.suggestion.is_some()),
        "{text:?}"
    );
    let mut with_suggestions = draft.clone();
    let plan = Plan::from(draft);
    assert!(plan.closing_edges().iter().all(|arrow| plan.edges()[arrow.edge].basis == Basis::Stated), "{text:?}");
    assert!(plan.issues().iter().all(|issue| issue.code != IssueCode::MissingDependency), "{text:?}");
    if let Some(suggestion) = reader.suggestions(&plan).pop().filter(|_| plan.cycles().is_empty()) {
        let id = with_suggestions.fresh_id();
        let edge = |earlier: &TaskId, later: &TaskId| {
            Edge::between(earlier.clone(), later.clone(), EdgeKind::MustPrecede, Basis::Stated, "accepted")
        };
        with_suggestions.edges.extend(
            suggestion
                .after
                .iter()
                .map(|earlier| edge(earlier, &id))
                .chain(suggestion.before.iter().map(|later| edge(&id, later))),
        );
        with_suggestions.tasks.push(reader.task(id, &suggestion.title));
        assert!(Plan::from(with_suggestions).cycles().is_empty(), "{text:?}");
    }
}

fn any_char() -> impl Strategy<Value = char> {
    const AWKWARD: &str = "\n\r\t \u{a0}\u{200b}\u{2028}\u{301}\0()[]`\"'“”’.,;:!?-–—#*>~@$/1aİßǆ日。🙂";
    prop_oneof![select(AWKWARD.chars().collect::<Vec<_>>()), any::<char>()]
}

#[test]
fn any_unicode_reads_soundly() {
    check(400, vec(any_char(), 0..60).prop_map(String::from_iter), |text| assert_reads_soundly(&text));
}

#[test]
fn any_jumble_of_real_words_reads_soundly() {
    let texts: Vec<String> = cases().map(|(text, _)| text).collect();
    let words: Vec<&str> = texts.iter().flat_map(|text| text.split_inclusive([' ', '\n'])).collect();
    let phrase =
        (0..words.len(), 1..6usize, proptest::option::weighted(0.15, any_char())).prop_map(|(start, length, stray)| {
            words[start..].iter().take(length).flat_map(|word| word.chars()).chain(stray).collect()
        });
    check(500, vec(phrase, 1..12).prop_map(|phrases: Vec<String>| phrases.concat()), |text| {
        assert_reads_soundly(&text)
    });
}

#[test]
fn half_typed_text_reads_soundly() {
    for (text, _) in cases() {
        text.char_indices().step_by(11).for_each(|(end, _)| assert_reads_soundly(&text[..end]));
    }
}

#[test]
fn requests_in_a_stated_order_read_as_that_chain() {
    let titles = subsequence(TITLES.to_vec(), 2..=TITLES.len()).prop_shuffle();
    let sizes = vec(proptest::option::of(select(&SIZES[..7])), TITLES.len());
    let joiner = select(&[", then ", ". Then ", " and then ", "\n{n}. ", "\n{n}) ", "\nStep {n}: "][..]);
    check(300, (titles, sizes, joiner), |(titles, sizes, joiner)| {
        let mut text = String::new();
        for ((title, size), number) in titles.iter().zip(&sizes).zip(1..) {
            let is_list = joiner.starts_with('\n');
            text += &if is_list || number > 1 { joiner.replace("{n}", &number.to_string()) } else { String::new() };
            text += &(title.to_lowercase() + &size.map_or(String::new(), |size| format!(" ({size})")));
        }
        let draft = read(&text);
        assert_eq!(draft.tasks.iter().map(|task| &*task.title).collect::<Vec<_>>(), titles, "{text}");
        for (task, size) in draft.tasks.iter().zip(sizes) {
            let stated = Some(task.estimate).filter(|estimate| !estimate.is_guess());
            assert_eq!(stated, size.map(|size| Estimate::Stated(size.parse().unwrap())), "{text}");
        }
        let chain: Vec<_> = draft.tasks.windows(2).map(|pair| (&pair[0].id, &pair[1].id)).collect();
        assert_eq!(draft.edges.iter().map(Edge::ends).collect::<Vec<_>>(), chain, "{text}");
    });
}

/// Whether a case expects tasks, and not a refusal.
fn gives_tasks(plan: &str) -> bool {
    plan.starts_with('1')
}

/// The tasks and their order, whatever the case of their letters.
fn shape(draft: &Draft) -> (Vec<String>, BTreeSet<String>) {
    let task =
        |task: &Task| format!("{} {} {:?} {}", task.title, task.direction, task.owner, task.optional).to_lowercase();
    let edge = |edge: &Edge| format!("{:?} {:?} {}", edge.ends(), edge.kind.condition(), edge.kind == EdgeKind::Blocks);
    (draft.tasks.iter().map(task).collect(), draft.edges.iter().map(edge).collect())
}

#[test]
fn line_endings_quotes_spaces_colours_and_capitals_change_nothing() {
    let smart = |text: &str| text.replace(" \"", " “").replace('"', "”").replace(" '", " ‘").replace('\'', "’");
    for (text, plan) in cases() {
        let shape_of = |text: &str| Reader::default().read(text, Options::default()).map(|draft| shape(&draft));
        let expected = shape_of(&text);
        assert_eq!(expected.is_ok(), gives_tasks(&plan), "{text}");
        for variant in [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            smart(&text),
            text.replace(' ', "\u{a0}"),
            text.to_uppercase(),
            text.lines().map(|line| format!("\x1b[1;32m{}\x1b[m\n", line.replace(' ', "\x1b[0m \x1b[4m"))).collect(),
        ] {
            assert_eq!(shape_of(&variant), expected, "{variant}");
        }
    }
}

#[test]
fn a_plan_written_as_text_reads_back_the_same() {
    let assert_same = |draft: &Draft| {
        let text = as_text(draft);
        let reread = read(&text);
        let facts = |draft: &Draft| -> Vec<_> {
            draft
                .tasks
                .iter()
                .map(|task| (task.title.clone(), task.estimate, task.owner.clone(), task.optional, task.work.clone()))
                .collect()
        };
        assert_eq!((facts(&reread), shape(&reread).1), (facts(draft), shape(draft).1), "{text}");
    };
    cases().filter(|(_, plan)| gives_tasks(plan)).for_each(|(text, _)| assert_same(&read(&text)));
    check(100, (1..=12usize, any::<u64>().no_shrink()), |(most, seed)| {
        assert_same(&samples::random(&mut fastrand::Rng::with_seed(seed), most));
    });
}
