use std::collections::BTreeSet;

use fastrand::Rng;

use super::*;
use crate::plan::Edge;
use crate::plan::samples::{self, for_seeds};

/// What must hold of the reading of any text at all.
fn assert_sound(text: &str) {
    let reader = Reader::default();
    reader.task("title".into(), text);
    let Ok(draft) = reader.read(text, Options::default()) else { return };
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

fn any_char(rng: &mut Rng) -> char {
    const AWKWARD: &str = "\n\r\t \u{a0}\u{200b}\u{2028}\u{301}\0()[]`\"'“”’.,;:!?-–—#*>~@$/1aİßǆ日。🙂";
    if rng.bool() { rng.choice(AWKWARD.chars().collect::<Vec<_>>()).unwrap() } else { rng.char(..) }
}

#[test]
fn any_unicode_reads_soundly() {
    for_seeds(400, |rng| assert_sound(&(0..rng.usize(..60)).map(|_| any_char(rng)).collect::<String>()));
}

#[test]
fn any_jumble_of_real_words_reads_soundly() {
    let texts: Vec<String> = cases().map(|(text, _)| text).collect();
    let pieces: Vec<&str> = texts.iter().flat_map(|text| text.split_inclusive([' ', '\n'])).collect();
    for_seeds(2000, |rng| {
        let mut text = String::new();
        for _ in 0..rng.usize(1..12) {
            text.extend(pieces[rng.usize(..pieces.len())..].iter().take(rng.usize(1..6)).copied());
            text.extend((rng.u8(..6) == 0).then(|| any_char(rng)));
        }
        assert_sound(&text);
    });
}

#[test]
fn half_typed_text_reads_soundly() {
    for (text, _) in cases() {
        text.char_indices().step_by(3).for_each(|(end, _)| assert_sound(&text[..end]));
    }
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
    for (text, _) in cases() {
        let shape_of = |text: &str| Reader::default().read(text, Options::default()).map(|draft| shape(&draft));
        for variant in [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            smart(&text),
            text.replace(' ', "\u{a0}"),
            text.to_uppercase(),
            text.lines().map(|line| format!("\x1b[1;32m{}\x1b[m\n", line.replace(' ', "\x1b[0m \x1b[4m"))).collect(),
        ] {
            assert_eq!(shape_of(&variant), shape_of(&text), "{variant}");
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
    cases()
        .filter_map(|(text, _)| Reader::default().read(&text, Options::default()).ok())
        .for_each(|draft| assert_same(&draft));
    for_seeds(100, |rng| assert_same(&samples::random(rng, 12)));
}
