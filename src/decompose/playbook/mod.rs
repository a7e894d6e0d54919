//! Playbooks, which expand a one-line goal into tasks in all four directions.

mod fit;
mod goal;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use toml::Spanned;

use fit::Fit;
pub use goal::Goal;

use super::user_file::{self, Length, UserFileError};
use crate::plan::{Basis, Direction, Draft, Edge, EdgeKind, Estimate, Origin, Task, TaskId};
use crate::text;

macro_rules! embedded {
    ($($name:literal),*) => { [$(include_str!(concat!("../../../assets/playbooks/", $name, ".toml"))),*] };
}

/// The first that fits is used, so the more particular come first.
pub static BUILT_IN: LazyLock<Vec<Playbook>> = LazyLock::new(|| {
    let files = embedded!(
        "incident",
        "bug",
        "event",
        "trip",
        "relocation",
        "learning",
        "venture",
        "retirement",
        "hiring",
        "writing",
        "performance",
        "infrastructure",
        "feature",
        "migration",
        "upgrade",
        "release",
        "refactor",
        "launch",
        "general"
    );
    files
        .iter()
        .map(|file| Playbook::parse("built in", file).expect("the built-in playbooks are well formed"))
        .collect()
});

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Playbook {
    pub name: String,
    #[serde(default)]
    description: String,
    /// These four are a [`Fit`]. Serde cannot flatten one where unknown keys are refused.
    verbs: Vec<String>,
    #[serde(default)]
    nouns: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    objects: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unless: Vec<String>,
    /// Other goals that it is for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    also: Vec<Fit>,
    #[serde(rename(deserialize = "task"))]
    tasks: Vec<PlaybookStep>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PlaybookStep {
    id: Spanned<String>,
    title: Spanned<String>,
    #[serde(default)]
    after: Vec<Spanned<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    direction: Option<AnyCase>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    estimate: Option<Length>,
    /// If any are given, the step is left out unless the goal holds one of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    when: Vec<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "String")]
struct AnyCase(Direction);

impl TryFrom<String> for AnyCase {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse().map(Self)
    }
}

impl Playbook {
    pub fn parse(file: &str, contents: &str) -> Result<Self, UserFileError> {
        let contents = &*text::straightened_toml(contents);
        let playbook: Self = user_file::parse(file, contents)?;
        let fault =
            |at: &Spanned<String>, problem: String| Err(UserFileError::at(file, contents, at.span().start, problem));
        let mut ids: Vec<&str> = Vec::new();
        for step in &playbook.tasks {
            if let Some(unknown) = step.after.iter().find(|id| !ids.contains(&id.get_ref().as_str())) {
                let hint = text::nearest(unknown.get_ref(), ids)
                    .map_or("remove it".into(), |near| format!("did you mean \"{near}\"?"));
                return fault(unknown, format!("\"{unknown}\" is not the id of an earlier task: {hint}"));
            }
            if ids.contains(&step.id.get_ref().as_str()) {
                return fault(&step.id, format!("two tasks have the id \"{}\": rename one", step.id));
            }
            if step.title.get_ref().trim().is_empty() {
                return fault(&step.title, "the title is empty: say what to do".into());
            }
            let mut blanks = step.title.get_ref().split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
            if let Some(blank) = blanks.find(|blank| !goal::BLANKS.contains(blank)) {
                let known = goal::BLANKS.map(|known| format!("{{{known}}}")).join(", ");
                return fault(&step.title, format!("{{{blank}}} is not known: use one of {known}"));
            }
            ids.push(step.id.get_ref());
        }
        if playbook.tasks.iter().filter(|step| step.is_goal() && step.when.is_empty()).count() != 1 {
            return Err(UserFileError::at(
                file,
                contents,
                0,
                "give exactly one task the title \"{goal}\", and no `when`",
            ));
        }
        Ok(playbook)
    }

    pub fn fits(&self, goal: &Goal) -> bool {
        let is_meant = fit::fits(goal, &self.verbs, &self.nouns, &self.objects, &self.unless)
            || self.also.iter().any(|other| other.fits(goal));
        is_meant && self.tasks.iter().all(|step| goal.can_fill(step.title.get_ref()))
    }

    /// Adds implied tasks before and after the draft's one task. `task` makes a task from a title.
    pub fn expand(&self, goal: &Goal, draft: &mut Draft, task: impl Fn(TaskId, &str) -> Task) {
        let Some(stated) = draft.tasks.pop() else { return };
        // A step that waits for an omitted step waits for that step's own prerequisites.
        let mut ends: HashMap<&str, Vec<usize>> = HashMap::new();
        let mut ancestors: Vec<Vec<usize>> = Vec::new();
        for step in &self.tasks {
            let mut earlier: Vec<usize> =
                step.after.iter().flat_map(|id| &ends[id.get_ref().as_str()]).copied().collect();
            earlier.sort_unstable();
            earlier.dedup();
            let mut implied: Vec<usize> = earlier.iter().flat_map(|&task| &ancestors[task]).copied().collect();
            implied.sort_unstable();
            implied.dedup();
            earlier.retain(|task| !implied.contains(task));
            let first = draft.tasks.len();
            let applies = step.when.is_empty() || fit::holds_any(goal, &step.when);
            for title in goal.fill(step.title.get_ref()).into_iter().filter(|_| applies) {
                let id = TaskId::numbered(draft.tasks.len() + 1);
                let reason = format!("the {} playbook puts them in this order", self.name);
                let edge = |&task: &usize| {
                    Edge::between(
                        TaskId::numbered(task + 1),
                        id.clone(),
                        EdgeKind::MustPrecede,
                        Basis::Inferred,
                        &reason,
                    )
                };
                draft.edges.extend(earlier.iter().map(edge));
                let mut task = if step.is_goal() {
                    Task { id, ..stated.clone() }
                } else {
                    Task { origin: Origin::Implied, span: stated.span, ..task(id, &title) }
                };
                self.adjust(step, &mut task);
                draft.tasks.push(task);
                ancestors.push([&implied[..], &earlier].concat());
            }
            ends.insert(
                step.id.get_ref(),
                if draft.tasks.len() > first { (first..draft.tasks.len()).collect() } else { earlier },
            );
        }
    }

    fn adjust(&self, step: &PlaybookStep, task: &mut Task) {
        task.estimate = step.estimate.map_or(task.estimate, |length| Estimate::Guessed(length.0));
        if let Some(AnyCase(direction)) = step.direction.filter(|chosen| chosen.0 != task.direction) {
            task.direction = direction;
            task.direction_reason = format!("in the {} playbook this step {}", self.name, direction.work());
        }
    }
}

impl PlaybookStep {
    fn is_goal(&self) -> bool {
        self.title.get_ref() == "{goal}"
    }
}
