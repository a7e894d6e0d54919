//! A draft as a numbered list that reads back as the same tasks in the same order.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::document::{BETWEEN_GROUPS, GROUP_LABEL, NEEDS_APPROVAL};
use super::lexicon::BUILT_IN;
use super::token::tokens;
use super::{Options, Reader, duration, intent, pipeline};
use crate::plan::{Draft, Edge, EdgeKind, Estimate, Outcome, PlanSettings, Size, Task, TaskId, Work};
use crate::text;

/// A longer list of steps is split over several brackets.
const STEPS_PER_REMARK: usize = 8;

/// The draft's tasks, implied ones too, as text to build on.
pub fn as_text(draft: &Draft) -> String {
    let (reader, plain) = (Reader::default(), list(draft, false));
    let lost = differences(&reader, draft, &plain).map_or(usize::MAX, |lost| lost.len());
    // Checkboxes make it a document, whose reader knows more of the notation.
    let is_better = |text: &String| differences(&reader, draft, text).is_some_and(|other| other.len() < lost);
    (lost > 0).then(|| list(draft, true)).filter(is_better).unwrap_or(plain)
}

fn list(draft: &Draft, is_document: bool) -> String {
    let numbers: HashMap<&TaskId, usize> =
        draft.tasks.iter().zip(1..).map(|(task, number)| (&task.id, number)).collect();
    let mut ties: Vec<Vec<(usize, EdgeKind)>> = vec![Vec::new(); draft.tasks.len() + 1];
    for edge in &draft.edges {
        let (earlier, later) = edge.ends();
        if let Some((&earlier, &later)) = numbers.get(earlier).zip(numbers.get(later)) {
            ties[later].push((earlier, edge.kind));
        }
    }
    // A plain item waits for all that is still open above it, so that much can go unsaid.
    let mut open = Some(BTreeSet::new());
    let PlanSettings { start, due, .. } = draft.settings;
    let fields = [("Start", start), ("Due", due)].into_iter();
    let mut text: String = fields.filter_map(|(label, day)| Some(format!("{label}: {}\n\n", day?))).collect();
    for (task, number) in draft.tasks.iter().zip(1..) {
        let ties = &ties[number];
        let is_plain = |&(earlier, kind): &(usize, EdgeKind)| {
            earlier < number && matches!(kind, EdgeKind::MustPrecede | EdgeKind::MustFollow)
        };
        open = open.filter(|_| ties.iter().all(is_plain));
        let waits: BTreeSet<usize> = ties.iter().map(|&(earlier, _)| earlier).collect();
        let order = if open.as_ref() == Some(&waits) { Vec::new() } else { order_remarks(ties) };
        if let Some(open) = &mut open {
            waits.iter().for_each(|earlier| _ = open.remove(earlier));
            open.insert(number);
        }
        text += &item(number, task, order, is_document);
    }
    text
}

fn order_remarks(ties: &[(usize, EdgeKind)]) -> Vec<String> {
    let (mut plain, mut others) = (Vec::new(), Vec::new());
    for &(earlier, kind) in ties {
        match kind {
            EdgeKind::MustPrecede | EdgeKind::MustFollow => plain.push(earlier.to_string()),
            EdgeKind::Blocks => others.push(format!("not at the same time as {earlier}")),
            EdgeKind::Enables(Outcome::Success) => others.push(format!("if {earlier} succeeds")),
            EdgeKind::Enables(Outcome::Failure) => others.push(format!("if {earlier} fails")),
        }
    }
    let is_free = ties.iter().all(|&(_, kind)| kind == EdgeKind::Blocks);
    let after = plain.chunks(STEPS_PER_REMARK).map(|steps| format!("after {}", text::listed(steps, STEPS_PER_REMARK)));
    is_free.then(|| "no dependencies".to_owned()).into_iter().chain(after).chain(others).collect()
}

/// Says what of the draft its text does not read back as, if anything.
pub fn lost_as_text(reader: &Reader, draft: &Draft, text: &str) -> Option<String> {
    let Some(lost) = differences(reader, draft, text) else {
        return Some("This text does not read back as the same tasks".into());
    };
    (!lost.is_empty()).then(|| format!("This text does not keep the plan's {}", text::listed(&lost, lost.len())))
}

/// The names of the parts that differ. `None` where the text gives other tasks.
fn differences(reader: &Reader, draft: &Draft, text: &str) -> Option<Vec<&'static str>> {
    type Same = fn(&Task, &Task) -> bool;
    let parts: [(&str, Same); 10] = [
        ("titles", |a, b| a.title == b.title),
        ("commands", |a, b| a.work == b.work),
        ("approvals", |a, b| a.approve == b.approve),
        ("sizes", |a, b| a.estimate == b.estimate),
        ("owners", |a, b| a.owner == b.owner),
        ("dates", |a, b| a.dates == b.dates),
        ("groups", |a, b| a.group == b.group),
        ("notes", |a, b| a.notes.iter().all(|note| b.notes.contains(note))),
        ("checks", |a, b| a.requires == b.requires && a.ensures == b.ensures),
        ("run settings", |a, b| {
            (&a.commands, &a.undo, a.timeout, a.repeatable, a.optional, &a.recovery, &a.alternative, &a.checkpoint)
                == (
                    &b.commands,
                    &b.undo,
                    b.timeout,
                    b.repeatable,
                    b.optional,
                    &b.recovery,
                    &b.alternative,
                    &b.checkpoint,
                )
        }),
    ];
    let reread = reader.read(text, Options { expand: false, ..reader.options() }).ok();
    let reread = reread.filter(|reread| reread.tasks.len() == draft.tasks.len())?;
    let differs = |same: Same| !draft.tasks.iter().zip(&reread.tasks).all(|(a, b)| same(a, b));
    let mut lost: Vec<&str> = parts.iter().filter(|(_, same)| differs(*same)).map(|(name, _)| *name).collect();
    lost.extend((links(draft) != links(&reread)).then_some("links"));
    lost.extend((draft.settings != reread.settings).then_some("plan settings"));
    Some(lost)
}

/// Each edge by the places of its tasks, with the outcome that it needs.
fn links(draft: &Draft) -> HashSet<(Option<usize>, Option<usize>, Option<bool>)> {
    let places: HashMap<&TaskId, usize> = draft.tasks.iter().map(|task| &task.id).zip(0..).collect();
    let link = |edge: &Edge| {
        let (earlier, later) = (places.get(edge.ends().0).copied(), places.get(edge.ends().1).copied());
        let (earlier, later) =
            if edge.kind == EdgeKind::Blocks { (earlier.min(later), earlier.max(later)) } else { (earlier, later) };
        (earlier, later, edge.kind.condition().map(|outcome| outcome == Outcome::Success))
    };
    draft.edges.iter().map(link).collect()
}

/// The remarks that only a document can hold.
fn marks(task: &Task) -> Vec<String> {
    let marks = [
        task.dates.not_before.map(|day| format!("not before {day}")),
        task.dates.due.map(|day| format!("due {day}")),
        task.approve.then(|| NEEDS_APPROVAL.into()),
        (!task.group.is_empty())
            .then(|| escaped(&format!("{GROUP_LABEL}{}", text::one_line(&task.group.join(BETWEEN_GROUPS))))),
    ];
    marks.into_iter().flatten().collect()
}

/// So that Markdown leaves the words as they are. Code spans need nothing.
fn escaped(words: &str) -> String {
    let (mut safe, mut is_code) = (String::new(), false);
    for c in words.chars() {
        is_code ^= c == '`';
        safe.extend((!is_code && "\\*_[<~&".contains(c)).then_some('\\').into_iter().chain([c]));
    }
    safe
}

fn item(number: usize, task: &Task, order: Vec<String>, is_document: bool) -> String {
    let title = text::one_line(&task.title);
    let alone = if is_document {
        let reader = Reader::default();
        reader.read(&format!("1. [ ] Start\n2. [ ] {title}\n3. [ ] End"), reader.options()).ok()
    } else {
        pipeline::read(&BUILT_IN, &format!("1. Start\n2. {title}\n3. End"), super::DEFAULT_DEPTH).ok()
    };
    let reread =
        alone.as_ref().filter(|draft| draft.tasks.len() == 3 && draft.edges.len() == 2).map(|draft| &draft.tasks[1]);
    // Quotes keep a title whole where its words would be read as order or remarks.
    let is_safe = reread
        .is_some_and(|reread| reread.title == title && [&Work::Person, &task.work].contains(&&reread.work))
        && !pipeline::could_refer(&BUILT_IN, &title);
    let mut line = match (is_document, is_safe) {
        (false, true) => format!("{number}. {title}"),
        (false, false) => format!("{number}. \"{title}\""),
        (true, true) => format!("{number}. [ ] {title}"),
        (true, false) => format!("{number}. [ ] \"{}\"", escaped(&title)),
    };
    let command = task.work.command();
    let mut unsaid = Reader::default().task(task.id.clone(), &title);
    command.into_iter().for_each(|command| intent::give_command(&mut unsaid, command));
    let estimate = match task.estimate {
        Estimate::Guessed(length) => (task.estimate != unsaid.estimate).then(|| format!("guess: {}", length.exact())),
        Estimate::Stated(size) => Some(size_remark(size)),
        Estimate::Measured(length) => Some(length.exact()),
    };
    let facts = [
        estimate,
        task.owner.as_ref().map(|owner| format!("owner: {}", text::one_line(owner))),
        task.optional.then(|| "optional".into()),
    ];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let alternative = task.alternative.iter().map(|other| format!("or else {}", text::one_line(&other.title)));
    for remark in
        Some(facts).filter(|facts| !facts.is_empty()).into_iter().chain(order).chain(alternative).chain(marks(task))
    {
        line += &format!(" ({remark})");
    }
    let is_in_title =
        is_safe && task.commands.shell.is_none() && command.is_some_and(|command| title == format!("Run `{command}`"));
    if let Some(command) = command.filter(|_| !is_in_title) {
        let margin = format!("\n{}", " ".repeat(format!("{number}. ").len()));
        block(command, task.commands.shell.as_deref()).lines().for_each(|row| line.extend([&margin, row]));
    }
    line + "\n"
}

/// One line follows a prompt. A script, or a command with its own shell, goes in a fence.
fn block(command: &str, shell: Option<&str>) -> String {
    if shell.is_none() && !command.contains('\n') {
        return format!("$ {command}");
    }
    let longest_run = command.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest_run + 1));
    let language = shell.filter(|shell| ["sh", "bash", "zsh"].contains(shell)).unwrap_or("shell");
    format!("{fence}{language}\n{command}\n{fence}")
}

/// Without its spaces where they would split it, as in "1h 30m-2h".
fn size_remark(size: Size) -> String {
    let spaced = size.to_string();
    let reads_back = duration::whole(&tokens(&BUILT_IN, &spaced, 0..spaced.len())) == Some(size);
    if reads_back { spaced } else { spaced.replace(' ', "") }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Draft {
        Reader::default().read(text, Options::default()).unwrap()
    }

    fn lost(draft: &Draft) -> Option<String> {
        lost_as_text(&Reader::default(), draft, &as_text(draft))
    }

    #[test]
    fn scripts_dates_groups_and_approvals_read_back() {
        let mut draft = read("1. [ ] Pack\n2. [ ] Ship (2h, @kim)\n3. [ ] Tell the shop");
        let day = |day| Some(jiff::civil::date(2027, 3, day));
        let script = "cat > a.md <<END\n```\n\n  # code\n```\nEND\nls".to_owned();
        intent::give_command(&mut draft.tasks[0], &script);
        (draft.tasks[0].commands.shell, draft.tasks[0].approve) = (Some("bash".into()), true);
        (draft.tasks[1].dates.not_before, draft.tasks[1].dates.due) = (day(8), day(9));
        draft.tasks[1].group = vec!["Rollback".into(), "*Late* (rare), maybe".into()];
        draft.tasks[2].title = "Sort *all* of it (after 1). Then rest".into();
        draft.tasks[2].estimate = Estimate::Stated("1d".parse().unwrap());
        (draft.settings.start, draft.settings.due) = (day(2), day(30));

        let text = as_text(&draft);
        let reread = read(&text);
        assert_eq!(
            (&reread.tasks[0].work, &reread.tasks[1].group),
            (&Work::Command(script), &draft.tasks[1].group),
            "{text}"
        );
        assert_eq!(lost(&draft), None, "{text}");
    }

    #[test]
    fn what_the_text_cannot_hold_is_named() {
        let mut draft = read("1. Pack\n2. Ship");
        assert_eq!(lost(&draft), None);
        draft.tasks[0].notes.push("Use the big box".into());
        draft.tasks[1].undo = Some("unship".into());
        assert_eq!(lost(&draft).unwrap(), "This text does not keep the plan's notes and run settings");
    }
}
