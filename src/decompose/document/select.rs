//! Narrows the steps to the ones that the document is about.

use super::actions;
use super::commands::has_inline_command;
use super::phrases::{Phrase, Wording};
use super::section::{Role, Section};
use super::shell::Script;
use super::step::{Form, Found, Place, Step};
use super::text::field;
use super::title::Labelled;
use super::tree::{Checkbox, Node, visit};
use super::walk::Walker;
use crate::decompose::lexicon::Lexicon;

/// Beside this many steps of a guide or of phases, "Next steps" are what to read or do some other day.
const FEWEST_MAIN_STEPS: usize = 5;

/// Each section, in written order.
pub fn all_sections(section: &Section) -> Vec<&Section> {
    std::iter::once(section).chain(section.sections.iter().flat_map(all_sections)).collect()
}

pub fn steps<'d>(lexicon: &'d Lexicon, root: &'d Section) -> Found<'d> {
    let walk = |is_lenient| {
        let mut walker = Walker { lexicon, found: Found::default(), is_lenient, is_procedure: false };
        walker.section(root, Place::default(), false);
        walker.found
    };
    let sections = all_sections(root);
    let mut found = walk(false);
    let is_record = is_record(&sections);
    let mut marked = Vec::new();
    sections.iter().for_each(|section| actions::collect(lexicon, &section.nodes, false, &mut marked));
    let has_actions = found.steps.iter().any(|step| step.place.role == Role::Actions && step.form != Form::Prose);
    let has_commands = found.steps.iter().any(has_command);
    if is_record || (has_actions || !marked.is_empty()) && !has_commands {
        narrow_to_actions(lexicon, &sections, &mut found, marked, is_record);
        return found;
    }
    narrow_to_work(&sections, &mut found);
    // In a runbook, "Actions" are steps in their turn.
    for step in 0..found.steps.len() {
        if has_commands && is_under(&found, &found.steps[step], |title| title.eq_ignore_ascii_case("actions")) {
            let role = &mut found.steps[step].place.role;
            *role = if *role == Role::Actions { Role::Work } else { *role };
        }
    }
    if found.steps.is_empty() && checkboxes(&sections).is_empty() {
        found = walk(true);
        found.steps.retain(|step| step.number.is_some() || has_command(step));
    }
    if only_describes(root, &found) {
        found.steps.retain(|step| step.form == Form::Checkbox || step.number.is_some() || is_in_work(step));
    }
    // With no other steps, the document is itself the way to recover.
    if found.steps.iter().all(|step| step.place.role == Role::Recovery) {
        found.steps.iter_mut().for_each(|step| step.place.role = Role::Plain);
    }
    found
}

/// Its title says that it explains something, or all that it asks is for some cases only.
fn only_describes(root: &Section, found: &Found) -> bool {
    let [Section { heading: Some(title), .. }] = &root.sections[..] else { return false };
    let is_advice = |step: &Step| Wording::of(step.words).opens(Phrase::Condition) && !has_command(step);
    let title = Wording::of(&title.plain);
    !title.has(Phrase::Work) && (title.opens(Phrase::Description) || found.steps.iter().all(is_advice))
}

fn is_in_work(step: &Step) -> bool {
    matches!(step.place.role, Role::Work | Role::Phase | Role::Actions)
}

/// Whether the title of a group around the step passes the test.
fn is_under(found: &Found, step: &Step, test: fn(&str) -> bool) -> bool {
    found.path(step.place).iter().any(|&group| test(found.groups[group].title))
}

/// Minutes and incident reports tell what happened, and only their action items are work.
pub fn is_record(sections: &[&Section]) -> bool {
    let title = sections.iter().find_map(|section| section.heading.as_ref());
    let title = title.map_or(String::new(), |title| title.plain.to_lowercase());
    let records = sections.iter().filter(|section| section.role == Role::Record).count();
    // "Attending: Ana, Sam" under the title counts as such a heading does.
    let opening = sections.iter().take(2).flat_map(|section| &section.nodes).filter_map(Node::text);
    let records = records.max(usize::from(
        opening.filter_map(|text| field(&text.plain)).any(|(label, _)| Wording::of(label).is(Phrase::Record)),
    ));
    let is_titled = ["meeting", "minutes", "postmortem", "post-mortem", "incident", "standup", "weekly"]
        .iter()
        .any(|word| title.contains(word))
        || title.len() == 10 && title.chars().all(|c| c.is_ascii_digit() || c == '-');
    let has_actions = sections.iter().any(|section| section.role == Role::Actions);
    let is_plan = Wording::of(&title).has(Phrase::Procedure) || title.contains("plan");
    !is_plan && records + usize::from(is_titled) + usize::from(has_actions && records > 0) > 1
}

fn narrow_to_actions<'d>(
    lexicon: &Lexicon,
    sections: &[&'d Section],
    found: &mut Found<'d>,
    mut marked: Vec<Step<'d>>,
    is_record: bool,
) {
    let is_next = |title: &str| Wording::of(title).opens_or_ends(Phrase::Next);
    let steps = std::mem::take(&mut found.steps);
    let is_work = |step: &Step| !is_record && matches!(step.place.role, Role::Work | Role::Phase);
    let is_action = |step: &Step| {
        step.place.role == Role::Actions
            || step.form == Form::Checkbox
            || is_work(step)
            || is_under(found, step, is_next)
    };
    let is_person = |step: &Step| is_under(found, step, |title| Wording::of(title).is(Phrase::Attendance));
    let is_action = |step: &Step| is_action(step) && (step.place.role == Role::Actions || !is_person(step));
    let mut steps: Vec<Step> = steps.into_iter().filter(is_action).collect();
    if steps.is_empty() && marked.is_empty() {
        sections.iter().for_each(|section| actions::collect(lexicon, &section.nodes, true, &mut marked));
    }
    steps.iter_mut().filter(|step| !is_work(step)).for_each(|step| step.place.role = Role::Actions);
    steps.iter_mut().for_each(|step| step.words = actions::marked(step.words).unwrap_or(step.words));
    steps.retain(|step| {
        !step.words.is_empty() && !matches!(&*step.words.trim_end_matches('.').to_lowercase(), "none" | "n/a")
    });
    steps.extend(marked);
    steps.sort_by_key(|step| step.span.0);
    steps.dedup_by_key(|step| step.span.0);
    found.steps = steps;
}

/// Where checkboxes, phases or a section of steps hold the work, what stands elsewhere only describes it.
fn narrow_to_work(sections: &[&Section], found: &mut Found) {
    let count = |holds: &dyn Fn(&Step) -> bool| found.steps.iter().filter(|step| holds(step)).count();
    let is_afterword = |step: &Step| {
        let is_next =
            |title: &str| ["next steps", "what's next"].iter().any(|name| title.to_lowercase().ends_with(name));
        step.form != Form::Checkbox && is_under(found, step, is_next) && !has_command(step)
    };
    // Under "4. Publish it", a numbered list spells that step out.
    let is_substep = |step: &Step| {
        step.number.is_some()
            && step.place.is_under_action
            && is_under(found, step, |title| Labelled::of(title).number.is_some())
    };
    let boxes = checkboxes(sections).len();
    let is_checklist =
        boxes > 0 && 2 * boxes >= count(&|step| step.form != Form::Checkbox && step.place.role != Role::Recovery);
    let has_phases = count(&|step| step.place.role == Role::Phase) > 1;
    let has_work =
        count(&|step| is_in_work(step) && step.form != Form::Prose) > 1 && 2 * count(&is_in_work) >= found.steps.len();
    let has_lists = count(&|step| matches!(step.form, Form::Item | Form::Checkbox)) > 0;
    let has_commands = count(&has_command) > 0;
    let has_sections = count(&|step| step.place.group.is_some() || step.form == Form::Heading) > 1;
    let has_main_steps = (has_phases || has_commands) && count(&|step| !is_afterword(step)) >= FEWEST_MAIN_STEPS;
    let opening = sections[0].nodes.first().and_then(Node::paragraph).map(|text| text.span);
    let is_kept = |step: &Step| match step.form {
        Form::Checkbox => true,
        // Someone has ticked part of a plain list.
        Form::Item if step.place.is_among_boxes => true,
        _ if step.place.role == Role::Recovery => true,
        _ if has_main_steps && is_afterword(step) => false,
        Form::Prose if Some(step.span) == opening && sections[0].nodes.len() == 1 => true,
        Form::Prose if !has_command(step) && step.body.iter().all(|node| !matches!(node, Node::Code(_))) => {
            let is_preamble = has_sections && step.place.group.is_none();
            !(is_checklist || has_phases || is_preamble)
                && (step.place.is_under_action
                    || !has_lists && (has_commands || is_in_work(step) || sections.len() < 3)
                    || has_commands && step.place.is_under_heading && step.place.group.is_some() && !has_work)
        }
        Form::Prose | Form::Heading if is_checklist => {
            step.form == Form::Heading && (is_in_work(step) || has_command(step)) || has_command(step) && !has_phases
        }
        _ if is_checklist => is_in_work(step) || is_substep(step) && !has_phases || has_command(step) && !has_phases,
        _ if has_phases => is_in_work(step),
        _ if has_work => is_in_work(step) || has_command(step) || step.place.is_under_action,
        _ => true,
    };
    let mut kept = found.steps.iter().map(is_kept).collect::<Vec<_>>().into_iter();
    let dropped = found.steps.extract_if(.., |_| kept.next() == Some(false));
    found.notes.extend(dropped.filter_map(|step| step.text));
}

pub fn checkboxes(sections: &[&Section]) -> Vec<Checkbox> {
    let mut boxes = Vec::new();
    for node in sections.iter().flat_map(|section| &section.nodes) {
        visit(node, &mut |node| boxes.extend(node.item().and_then(|item| item.checkbox)));
    }
    boxes
}

fn has_command(step: &Step) -> bool {
    step.body.iter().any(|node| matches!(node, Node::Code(code) if Script::of(code, true).is_some()))
        || step.text.is_some_and(|text| has_inline_command(&text.plain))
}
