//! Reads a document: a procedure, a checklist, a runbook, a task file or minutes with sections.
//!
//! `tree` finds its blocks, `walk` and `select` its steps, `commands` what they run, and `layout` their order.

mod actions;
mod blank;
mod breaks;
mod cleanup;
mod commands;
mod dates;
mod details;
mod facts;
mod inline;
mod layout;
mod lead;
mod lists;
mod no_steps;
mod parameters;
mod phrases;
mod recovery;
mod references;
mod section;
mod select;
mod session;
mod shape;
mod shell;
mod source;
mod stated;
mod step;
mod syntax;
#[cfg(test)]
mod tests;
mod text;
mod title;
mod tree;
mod walk;

use std::collections::HashSet;

pub use blank::blank;
use commands::StepCommands;
pub use facts::{BETWEEN_GROUPS, GROUP_LABEL, NEEDS_APPROVAL};
use layout::Ordering;
pub use no_steps::NoSteps;
use references::References;
use section::{Role, Section};
use shape::Shape;
use shell::Script;
pub use shell::needs_terminal;
use source::Source;
use stated::Stated;
use step::{Found, Step};
use tree::{Node, visit};

use super::{Options, ReadError, Reader, pipeline};
use crate::plan::{Basis, Draft, Edge, EdgeKind, Issue, IssueCode, Limit, Severity, Span, TaskId};

/// No more unused blocks than this are asked about.
const MOST_QUESTIONS: usize = 20;
/// A document's background stays in its text. Only so much of it is repeated as notes.
const MOST_NOTES: usize = 12;

/// `None` where the text is no document.
pub fn read(reader: &Reader, text: &str, options: Options) -> Option<Result<Draft, ReadError>> {
    if !shape::may_be_document(text) {
        return None;
    }
    let source = Source::of(text);
    let root = section::sections(reader.lexicon(), tree::parse(reader.lexicon(), &source));
    let shape = Shape::of(reader.lexicon(), &root, &source, text)?;
    let found = select::steps(reader.lexicon(), &root);
    if found.steps.is_empty() && shape.is_bare_list {
        return None;
    }
    let draft = match shape.prose_only(&root, &found, text) {
        Some(prose) => pipeline::read(reader.lexicon(), &prose, options.max_depth).map(|mut draft| {
            draft.intention = text.into();
            draft.issues.extend(unused_blocks(&root, &HashSet::new()));
            draft
        }),
        None => draft(reader, text, &root, found, shape.is_procedure, options),
    };
    Some(match draft {
        Ok(draft) if draft.tasks.is_empty() => Err(ReadError::NoSteps(NoSteps::of(&root))),
        outcome => outcome.map_err(ReadError::from),
    })
}

fn draft(
    reader: &Reader,
    text: &str,
    root: &Section,
    mut found: Found,
    is_procedure: bool,
    Options { max_depth, today, .. }: Options,
) -> Result<Draft, Limit> {
    Limit::Tasks.check(found.steps.len())?;
    let recovery: Vec<Step> = found.steps.extract_if(.., |step| step.place.role == Role::Recovery).collect();
    let mut commands: Vec<StepCommands> = found.steps.iter().chain(&recovery).map(StepCommands::of).collect();
    let parameters = parameters::declare(&mut commands, found.steps.len());
    commands::hold_after_checks(&found.steps, &mut commands);
    let stated = Stated::of(reader.lexicon(), &found, today);
    let words = stated.facts.iter().map(|facts| &*facts.words);
    let words = words.chain(recovery.iter().map(|step| title::Labelled::of(step.words).words));
    let titles: Vec<String> = (found.steps.iter().chain(&recovery).zip(words).zip(&commands))
        .map(|((step, words), commands)| details::bare_title(step, words, commands))
        .collect();
    let mut references = References::of(&found);
    references.fields.sort_by_key(|span| span.0);
    let has_commands = commands.iter().take(found.steps.len()).any(|commands| commands.script().is_some());
    let ordering = Ordering::of(&found, &references, is_procedure || has_commands);
    let (ordered, steps) = layout::ordered(reader.lexicon(), &found, &titles, ordering, max_depth);

    let mut draft = Draft {
        intention: text.into(),
        tasks: ordered.tasks,
        edges: ordered.edges,
        issues: ordered.issues,
        ..Draft::default()
    };
    draft.settings.parameters = parameters;
    let (mut ids, mut scripts) = (vec![None; found.steps.len()], Vec::new());
    for (task, step) in draft.tasks.iter_mut().zip(steps) {
        scripts.push(step.and_then(|step| commands[step].typed_script()));
        let Some(step) = step else { continue };
        details::fill(task, &found.steps[step], &commands[step], &references.fields, &mut draft.issues);
        task.group = details::group(&found, &found.steps[step], max_depth);
        stated.give(task, &found, step, &mut draft.issues);
        ids[step] = Some(task.id.clone());
    }
    add_references(&mut draft, &references, &ids, ordering);
    draft.issues.extend(stated.guessed_owners(&found));
    let cleanups = found.steps.iter().zip(ids).filter(|(step, _)| cleanup::runs_always(step)).filter_map(|(_, id)| id);
    let cleanups: HashSet<TaskId> = cleanups.collect();
    cleanup::link(&mut draft, &cleanups);
    if let Some(first) = draft.tasks.first_mut().filter(|_| has_commands) {
        first.notes.splice(..0, details::prerequisites(root, &found));
    }

    let normal = draft.tasks.len();
    for (step, index) in recovery.iter().zip(found.steps.len()..) {
        let mut task = reader.task(TaskId::numbered(draft.tasks.len() + 1), &titles[index]);
        (task.span, task.group) = (Some(step.span), details::group(&found, step, max_depth));
        details::fill(&mut task, step, &commands[index], &[], &mut draft.issues);
        scripts.push(commands[index].typed_script());
        draft.tasks.push(task);
    }
    session::keep_pipefail(&mut draft.tasks);
    draft.issues.extend(session::guard(&mut draft.tasks, &scripts));
    draft
        .issues
        .extend(session::unset_variables(&draft.tasks, &scripts, &draft.settings.parameters).take(MOST_QUESTIONS));
    let recovery = draft.tasks.split_off(normal);
    recovery::add(&mut draft, recovery, &cleanups);

    let used = commands.iter().flat_map(|commands| commands.used.iter().chain(&commands.explained)).copied().collect();
    draft.issues.extend(unused_blocks(root, &used));
    found.notes.sort_by_key(|note| (!phrases::Wording::of(&note.plain).has(phrases::Phrase::Ban), note.span.0));
    draft.notes = found
        .notes
        .iter()
        .filter(|note| !note.plain.is_empty())
        .take(MOST_NOTES)
        .map(|note| note.plain.clone())
        .collect();
    draft.notes.extend(details::ticked(root));
    draft.check_limits()?;
    Ok(draft)
}

fn add_references(draft: &mut Draft, references: &References, ids: &[Option<TaskId>], ordering: Ordering) {
    let mut linked: HashSet<(TaskId, TaskId)> =
        draft.edges.iter().map(|edge| (edge.ends().0.clone(), edge.ends().1.clone())).collect();
    for link in &references.links {
        let Some((earlier, later)) = ids[link.earlier].clone().zip(ids[link.later].clone()) else { continue };
        let words = crate::text::clip(&link.words, 60);
        if ordering != Ordering::Stated && link.earlier > link.later {
            let message =
                format!("\"{words}\" puts {} first, but it is written after {}", earlier.mention(), later.mention());
            let span = later.number().and_then(|number| draft.tasks.get(number - 1)?.span);
            let issue = Issue::new(Severity::Warning, IssueCode::TextNotUsed, message).about([later]);
            draft.issues.push(Issue { span, ..issue }.suggest("Which comes first? Write the steps in that order."));
        } else if linked.insert((earlier.clone(), later.clone())) {
            draft.edges.push(Edge::between(
                earlier,
                later,
                EdgeKind::MustFollow,
                Basis::Stated,
                format!("the text says \"{words}\""),
            ));
        }
    }
}

/// The shell blocks that no task runs or shows as its own. `used` has the starts of the others.
fn unused_blocks(root: &Section, used: &HashSet<usize>) -> Vec<Issue> {
    let mut unused: Vec<(Span, String)> = Vec::new();
    for node in select::all_sections(root).into_iter().flat_map(|section| &section.nodes) {
        visit(node, &mut |node| {
            if let Node::Code(code) = node
                && !used.contains(&code.span.0)
                && let Some(script) = Script::of(code, false)
            {
                unused.extend(
                    syntax::commands(&script.text)
                        .next()
                        .and_then(|first| first.lines().next())
                        .map(|line| (code.span, line.to_owned())),
                );
            }
        });
    }
    let issue = |(span, line): (Span, String)| {
        let message = format!("No task runs the block that starts `{}`", crate::text::clip(&line, 50));
        Issue::new(Severity::Warning, IssueCode::TextNotUsed, message)
            .at(span)
            .suggest("Should it run? If so, make it a step of its own.")
    };
    unused.into_iter().take(MOST_QUESTIONS).map(issue).collect()
}
