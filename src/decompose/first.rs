//! Splits at punctuation, and orders by "then", "after" and direction.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::kind::{Kind, KindInfo};
use crate::plan::*;

pub static KINDS: LazyLock<Vec<KindInfo>> = LazyLock::new(|| {
    let table: BTreeMap<Kind, toml::Table> = toml::from_str(include_str!("../../assets/lexicon/kinds.toml")).unwrap();
    let info = |(name, row): (Kind, toml::Table)| {
        let text = |key: &str| row.get(key).and_then(toml::Value::as_str).unwrap_or_default();
        let list = |key| text(key).split(',').map(|word| word.trim().to_owned()).collect();
        let (direction, estimate) = (text("direction").parse().unwrap(), text("estimate").parse().unwrap());
        let (does, hard_to_undo) = (text("does").into(), row.contains_key("hard_to_undo"));
        KindInfo { name, direction, does, estimate, hard_to_undo, verbs: list("verbs"), objects: list("objects") }
    };
    table.into_iter().map(info).collect()
});

fn kind_of(title: &str) -> Option<&'static KindInfo> {
    let lower = title.to_lowercase();
    let (verb, last) = (lower.split(' ').next()?, lower.rsplit(' ').next()?.trim_end_matches('s'));
    let by_verb = KINDS.iter().find(|kind| kind.verbs.iter().any(|known| known == verb))?;
    let by_object = KINDS.iter().find(|kind| kind.objects.iter().any(|known| known == last));
    by_object.filter(|_| matches!(by_verb.name, Kind::Build | Kind::Operate)).or(Some(by_verb))
}

pub fn task(id: TaskId, title: &str) -> Task {
    let kind = kind_of(title).unwrap_or(&KINDS[Kind::Change as usize]);
    let mut task = Task::new(id, title, kind.direction, Estimate::Guessed(kind.estimate));
    task.direction_reason = format!("it {}", kind.does);
    task.hard_to_undo = kind.hard_to_undo;
    task.outputs.extend(title.split_once(' ').map(|(_, object)| object.to_owned()));
    task
}

pub fn read(text: &str) -> Draft {
    let mut draft = Draft { intention: text.into(), ..Draft::default() };
    let (mut thens, mut afters, mut imports) = (Vec::new(), Vec::new(), Vec::new());
    for piece in text.split([',', '.', '\n', ';']) {
        let piece = piece.trim_start_matches(|c: char| !c.is_alphabetic()).trim_end();
        let then = piece.to_lowercase().starts_with("then ");
        let piece = piece.get(if then { 5 } else { 0 }..).unwrap_or(piece);
        let (phrase, after) = piece.split_once(" after ").unwrap_or((piece, ""));
        imports.extend(phrase.split_once(" imports from "));
        if kind_of(phrase).is_some() {
            let start = phrase.as_ptr() as usize - text.as_ptr() as usize;
            let title: String =
                phrase.chars().take(1).flat_map(char::to_uppercase).chain(phrase.chars().skip(1)).collect();
            let task = task(TaskId::numbered(draft.tasks.len() + 1), &title);
            draft.tasks.push(Task { span: Some(Span(start, start + phrase.len())), ..task });
            thens.push(then);
            afters.push(after);
        }
    }
    if let Some((a, b)) = imports.iter().take(50).find(|(a, b)| imports.contains(&(b, a))) {
        let message = format!("The text describes a circle: {a} → {b} → {a}");
        draft.issues.push(Issue::new(Severity::Warning, IssueCode::CircularDependency, message));
    }
    let tasks = &draft.tasks;
    let mut open: Vec<usize> = Vec::new();
    for (index, task) in tasks.iter().enumerate() {
        let mut link = |earlier: usize, kind, basis, reason: &str| {
            draft.edges.push(Edge::between(tasks[earlier].id.clone(), task.id.clone(), kind, basis, reason));
        };
        let has = |at: usize, word: &str| tasks[at].title.contains(word);
        let near = || index.saturating_sub(20)..tasks.len().min(index + 20);
        let named = near().find(|&at| at != index && tasks[at].outputs.iter().any(|made| afters[index].contains(made)));
        let layer = [("API", "database"), ("unit test", "database"), ("integration test", "API")]
            .into_iter()
            .find_map(|(own, lower)| near().find(|&at| at < index && has(index, own) && has(at, lower)));
        if let Some(earlier) = named {
            link(earlier, EdgeKind::MustFollow, Basis::Stated, "the text says \"after\"");
        } else if thens[index] {
            open.drain(..).for_each(|at| link(at, EdgeKind::MustPrecede, Basis::Stated, "the text says \"then\""));
        } else if let Some(earlier) = layer {
            link(earlier, EdgeKind::MustPrecede, Basis::Inferred, "it rests on that layer");
            open.retain(|&at| at != earlier);
        } else {
            for at in open.extract_if(.., |&mut at| tasks[at].direction < task.direction) {
                link(at, EdgeKind::MustPrecede, Basis::Inferred, "it uses the result of that work");
            }
        }
        open.push(index);
    }
    draft
}
