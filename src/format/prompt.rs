//! The brief for whoever does a task, an agent or a person.

use crate::plan::{Outcome, Plan, TaskIx};
use crate::text;

// What every prompt repeats is bounded, so that all prompts together grow with the plan and not with its square.
const GOAL_CHARS: usize = 300;
const BACKGROUND_CHARS: usize = 200;
const MOST_BACKGROUND: usize = 8;
const INPUT_CHARS: usize = 80;
const MOST_INPUTS: usize = 12;
const MOST_OUTPUTS_OF_AN_INPUT: usize = 4;

/// The task, the goal that it serves, its notes, what it builds on and what success means.
pub fn prompt(plan: &Plan, index: TaskIx) -> String {
    let task = &plan[index];
    let mut parts = vec![task.title.clone()];
    if !plan.intention().trim().is_empty() && plan.intention() != task.title {
        parts.push(format!("This is one step towards: {}", opening(plan.intention(), GOAL_CHARS)));
    }
    parts.extend(section("Notes", task.notes.iter().cloned(), usize::MAX));
    let background = plan.draft().notes.iter().map(|note| opening(note, BACKGROUND_CHARS));
    parts.extend(section("Keep in mind", background, MOST_BACKGROUND));
    let earlier = plan.waits_for(index).iter().map(|link| {
        let input = &plan[link.task];
        let leaves = match link.condition {
            Some(Outcome::Failure) => ", which failed".into(),
            _ if input.outputs.is_empty() => String::new(),
            _ => format!(": {}", outputs_of(plan, link.task).join(", ")),
        };
        let (title, id) = (opening(&input.title, INPUT_CHARS), opening(input.id.as_str(), INPUT_CHARS));
        if title == id { format!("{title}{leaves}") } else { format!("{title} ({id}){leaves}") }
    });
    parts.extend(section("It builds on", earlier, MOST_INPUTS));
    if !task.outputs.is_empty() {
        parts.push(format!("Expected: {}", task.outputs.join(", ")));
    }
    parts.push(format!("Success means: {}", task.success()));
    parts.join("\n\n")
}

/// What a task passes on to each that waits for it.
pub(super) fn outputs_of(plan: &Plan, task: TaskIx) -> Vec<String> {
    match plan[task].outputs.as_slice() {
        [] => plan[task].expected_outputs(),
        outputs => outputs.iter().take(MOST_OUTPUTS_OF_AN_INPUT).map(|name| opening(name, INPUT_CHARS)).collect(),
    }
}

/// The start of a text on one line, at a cost that does not depend on its length.
pub(super) fn opening(whole: &str, chars: usize) -> String {
    let whole = whole.trim();
    let Some((limit, _)) = whole.char_indices().nth(chars) else { return text::one_line(whole).into_owned() };
    let end = whole[..limit].rfind(' ').filter(|&space| space > limit / 2).unwrap_or(limit);
    format!("{}…", text::one_line(&whole[..end]))
}

fn section(heading: &str, items: impl ExactSizeIterator<Item = String>, most: usize) -> Option<String> {
    let more = items.len().saturating_sub(most);
    let rest = (more > 0).then(|| format!("and {more} more"));
    let list: String = items.take(most).chain(rest).map(|item| format!("\n- {item}")).collect();
    (!list.is_empty()).then(|| format!("{heading}:{list}"))
}
