//! One job's script. It calls the functions in `assets/github-actions.sh`.

use std::collections::HashMap;
use std::fmt::Write;

use super::{EXPRESSION, UNSAFE_IN_YAML};
use crate::plan::invocation::{file_name, is_shell, script_flags, variable_name};
use crate::plan::{Check, Millis, OnFailure, Plan, TaskIx, Work, blanks};
use crate::text;

/// One word for bash, which holds no expression for GitHub and nothing that YAML would change.
fn word(text: &str) -> String {
    let mut word = String::from("'");
    for c in text.chars() {
        match c {
            '\'' => word += r"'\''",
            '\n' => word.push(c),
            _ if text::is_terminal_code(c) || c.is_control() || UNSAFE_IN_YAML.contains(&c) => {
                let bytes: String = c.encode_utf8(&mut [0; 4]).bytes().map(|byte| format!("\\x{byte:02x}")).collect();
                _ = write!(word, "'$'{bytes}''");
            }
            _ => word.push(c),
        }
    }
    // actionlint takes any "::set-" or "::add-" for a command to the runner.
    [(EXPRESSION, "$''{{"), ("::s", ":'':s"), ("::a", ":'':a")]
        .into_iter()
        .fold(word, |word, (from, to)| word.replace(from, to))
        + "'"
}

fn seconds(length: Millis) -> f64 {
    length.0 as f64 / 1000.0
}

pub fn of(plan: &Plan, index: TaskIx, sources: &[TaskIx]) -> String {
    let (task, strategy) = (&plan[index], plan[index].strategy());
    let mut script = format!("eval \"$PDE_FUNCTIONS\"\nexport PDE_TASK_ID={}\n", word(task.id.as_str()));
    let mut uses: HashMap<String, usize> = HashMap::new();
    sources.iter().for_each(|&source| *uses.entry(variable_name(&plan[source].id)).or_default() += 1);
    for (number, &source) in (1..).zip(sources) {
        let (id, name) = (&plan[source].id, variable_name(&plan[source].id));
        let variable = if uses[&name] == 1 { &name } else { "''" };
        _ = writeln!(script, "input {} {variable} \"$PDE_INPUT_{number}\"", word(&file_name(id)));
    }
    let (settings, usual) = (plan.commands_of(index), &plan.draft().settings.commands.env);
    // A parameter wins over the plan's defaults, and not over the task's own.
    let yields = |name: &String, value| {
        !task.commands.env.contains_key(name)
            && usual.get(name) == Some(value)
            && plan.parameters().iter().any(|known| known.name == *name)
    };
    for (name, value) in settings.env.iter().filter(|(name, value)| !yields(name, value)) {
        _ = writeln!(script, "export {name}={}", word(value));
    }
    settings.dir.iter().for_each(|dir| _ = writeln!(script, "cd -- {} || finish 1", word(&dir.to_string_lossy())));
    let other_way =
        task.alternative.as_ref().filter(|other| other.run.is_some() && strategy.on_failure == OnFailure::Alternative);
    let ways = [("task", task.work.clone())].into_iter().chain(other_way.map(|other| ("alternative", other.work())));
    let timeout = plan.timeout_of(index).map_or(0.0, seconds);
    let mut tries = String::new();
    for (name, work) in ways {
        _ = write!(script, "{name}() {{\n{}}}\n", attempt(plan, index, &work));
        _ = writeln!(tries, "try {name} {} {} {timeout} && finish 0", strategy.attempts, strategy.backoff.0);
    }
    script + &tries + if strategy.on_failure == OnFailure::Skip { "finish 0 skipped\n" } else { "finish 1\n" }
}

fn invocation(plan: &Plan, index: TaskIx, command: &str) -> String {
    let interpreter = plan.shell_of(index);
    let script = if is_shell(interpreter) { blanks::fill(command, plan.parameters()) } else { command.into() };
    let start =
        interpreter.map_or("/bin/sh -c".into(), |name| format!("{} {}", word(name), script_flags(name).join(" ")));
    format!("{start} {}", word(&script))
}

fn attempt(plan: &Plan, index: TaskIx, work: &Work) -> String {
    let task = &plan[index];
    let test = |check: &Check, outputs: &str, all_outputs: &str| match check {
        Check::FileExists(path) => Some(format!("test -e {}", word(path))),
        Check::OutputContains(text) => Some(format!("contains {} {all_outputs}", word(text))),
        Check::JsonFields(fields) => {
            Some(format!("has_fields {} {outputs}", word(&serde_json::json!(fields).to_string())))
        }
        Check::StateCheck(command) => Some(format!("{} < /dev/null", invocation(plan, index, command))),
        Check::ExitCode(_) => None,
    };
    let (mut lines, inputs) = (String::new(), "/dev/null \"$PDE_OUTPUTS\"/*");
    for test in task.requires.iter().filter_map(|check| test(check, inputs, inputs)) {
        _ = writeln!(lines, "  {test} || unmet");
    }
    let code = task.ensures.iter().find_map(|check| if let Check::ExitCode(code) = check { Some(*code) } else { None });
    _ = match work {
        Work::Command(command) => {
            writeln!(lines, "  work {} {} || return 1", code.unwrap_or(0), invocation(plan, index, command))
        }
        Work::Person => writeln!(
            lines,
            "  printf '%s\\n' {}",
            [&task.title].into_iter().chain(&task.notes).map(|text| word(text)).collect::<Vec<_>>().join(" ")
        ),
        Work::Agent(_) => writeln!(lines, "  echo 'This task is for an agent, which only pde runs.' >&2; return 1"),
    };
    for check in &task.ensures {
        let Some(test) = test(check, "\"$pde_folder/out\"", "\"$pde_folder/out\" \"$pde_folder/err\"") else {
            continue;
        };
        _ = match task.poll.filter(|_| check.can_change()) {
            Some(pause) => writeln!(lines, "  until {test}; do sleep {}; done", seconds(pause)),
            None => writeln!(lines, "  {test} || {{ echo 'A check does not hold.' >&2; return 1; }}"),
        };
    }
    lines
}
