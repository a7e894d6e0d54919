//! A plan as a GitHub Actions workflow: a job for each task.

mod condition;
mod script;
#[cfg(test)]
mod tests;
mod warnings;

use std::collections::HashSet;
use std::fmt::Write;

pub use warnings::warnings;

use condition::Conditions;

use super::json;
use crate::plan::{Parameter, PerTask, Plan, TaskIx, Work};
use crate::text;

const FUNCTIONS: &str = include_str!("../../../assets/github-actions.sh");
const EXPRESSION: &str = "${{";
/// The GitHub environment whose required reviewers stand for a person.
const APPROVAL: &str = "approval";

/// YAML takes these for line breaks, or refuses them.
const UNSAFE_IN_YAML: [char; 5] = ['\u{2028}', '\u{2029}', '\u{feff}', '\u{fffe}', '\u{ffff}'];

/// A JSON string is a YAML string too, once a few more signs are escaped.
fn quoted(words: &str) -> String {
    let escape = |json: String, sign: char| json.replace(sign, &format!("\\u{:04x}", u32::from(sign)));
    UNSAFE_IN_YAML.into_iter().fold(json::to_string(&words, false), escape)
}

/// For a name, in which GitHub would evaluate an expression.
fn label(words: &str) -> String {
    quoted(&text::clip(&words.replace(EXPRESSION, "$ {{"), 200))
}

fn indented(text: &str, spaces: usize) -> String {
    text.lines().map(|line| if line.is_empty() { "\n".into() } else { format!("{:spaces$}{line}\n", "") }).collect()
}

/// GitHub's ids are ASCII, start with a letter and ignore case.
fn job_ids(plan: &Plan) -> PerTask<String> {
    let mut taken = HashSet::new();
    let id = |task: TaskIx| {
        let letters = plan[task].id.as_str().chars().take(60);
        let mut id: String =
            letters.map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' }).collect();
        if !id.starts_with(|c: char| c.is_ascii_alphabetic()) {
            id.insert_str(0, "task-");
        }
        // No other id has an underscore.
        if taken.insert(id.clone()) { id } else { format!("{id}_{}", task.index() + 1) }
    };
    plan.indexes().map(id).collect()
}

fn needs_person(plan: &Plan, task: TaskIx) -> bool {
    let task = &plan[task];
    task.approve || task.work == Work::Person && !task.is_milestone() && !task.only_polls()
}

fn holds_expression(parameter: &Parameter) -> bool {
    parameter.default.iter().chain(&parameter.choices).any(|value| value.contains(EXPRESSION))
}

pub fn write(plan: &Plan) -> String {
    let title = plan.draft().settings.name.as_ref().map_or_else(|| plan.headline(), |name| name.0.clone());
    let mut file = format!("name: {}\n\non:\n  workflow_dispatch:\n", label(&title));
    let (secrets, inputs): (Vec<&Parameter>, Vec<&Parameter>) =
        plan.parameters().iter().partition(|parameter| parameter.secret);
    if !inputs.is_empty() {
        file += "    inputs:\n";
        inputs.into_iter().for_each(|parameter| file += &indented(&input(parameter), 6));
    }
    let secrets = quoted(&secrets.iter().map(|secret| secret.name.as_str()).collect::<Vec<_>>().join(" "));
    _ = write!(
        file,
        "\npermissions:\n  contents: read\n\nenv:\n  PDE_SECRETS: {secrets}\n  PDE_FUNCTIONS: |\n{}\njobs:",
        indented(FUNCTIONS, 4)
    );
    let (ids, conditions) = (job_ids(plan), Conditions::new(plan));
    for task in plan.indexes() {
        _ = write!(file, "\n  {}:\n{}", quoted(&ids[task]), indented(&job(plan, task, &ids, &conditions), 4));
    }
    file
}

fn input(parameter: &Parameter) -> String {
    let mut keys = format!("{}:\n", quoted(&parameter.name));
    _ = writeln!(keys, "  description: {}", label(parameter.description.as_deref().unwrap_or(&parameter.name)));
    _ = writeln!(keys, "  required: {}", parameter.default.as_deref() != Some(""));
    let (default, choices) = if holds_expression(parameter) {
        (None, &[][..])
    } else {
        (parameter.default.as_ref(), &parameter.choices[..])
    };
    default.into_iter().for_each(|default| _ = writeln!(keys, "  default: {}", quoted(default)));
    match choices.iter().map(|choice| quoted(choice)).collect::<Vec<_>>() {
        none if none.is_empty() => keys + "  type: string\n",
        options => keys + &format!("  type: choice\n  options: [{}]\n", options.join(", ")),
    }
}

fn job(plan: &Plan, task: TaskIx, ids: &PerTask<String>, conditions: &Conditions) -> String {
    let (mut job, sources) = (format!("name: {}\n", label(&plan[task].title)), plan.result_sources(task));
    let (mut needs, condition) = conditions.of(task, ids);
    needs.extend(&sources);
    if !needs.is_empty() {
        _ = writeln!(
            job,
            "needs: [{}]",
            needs.iter().map(|&earlier| quoted(&ids[earlier])).collect::<Vec<_>>().join(", ")
        );
    }
    condition.into_iter().for_each(|condition| _ = writeln!(job, "if: ${{{{ {condition} }}}}"));
    if needs_person(plan, task) {
        _ = writeln!(job, "environment: {APPROVAL}");
    }
    job += "runs-on: ubuntu-latest
outputs:
  result: ${{ steps.task.outputs.result }}
  outcome: ${{ steps.task.outputs.outcome }}
steps:
  - uses: actions/checkout@v5
  - id: task
    shell: bash
";
    let mut variables = String::new();
    for parameter in plan.parameters() {
        let (name, source) = (&parameter.name, if parameter.secret { "secrets" } else { "inputs" });
        let for_blanks = (!parameter.blanks.is_empty()).then(|| parameter.blank_variable());
        for variable in [name.clone()].into_iter().chain(for_blanks) {
            _ = writeln!(variables, "{}: ${{{{ {source}.{name} }}}}", quoted(&variable));
        }
    }
    for (number, &source) in (1..).zip(&sources) {
        _ = writeln!(variables, "PDE_INPUT_{number}: ${{{{ needs.{}.outputs.result }}}}", ids[source]);
    }
    if !variables.is_empty() {
        _ = write!(job, "    env:\n{}", indented(&variables, 6));
    }
    job + "    run: |\n" + &indented(&script::of(plan, task, &sources), 6)
}
