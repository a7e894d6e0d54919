//! A document's commands are written for one shell session. Steps share their folder and variables, but not a login,
//! and not what a person types in a step that was left to them.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::shell::assigned;
use super::syntax::commands;
use crate::plan::{Issue, IssueCode, Parameter, Severity, Task, script};
use crate::text;

/// Only the latest exports are named to each step.
const MOST_EXPORTS: usize = 4;

/// A command that later ones rely on, and the index of its task.
type Setting = (usize, String);

/// Makes each command that relies on what will not reach it wait for approval, and asks about it.
///
/// `scripts` has each task's script, also where that was left to a person.
pub fn guard(tasks: &mut [Task], scripts: &[Option<String>]) -> Vec<Issue> {
    let (mut folder, mut login): (Option<Setting>, Option<Setting>) = (None, None);
    let mut variables: HashMap<&str, Setting> = HashMap::new();
    // A variable that is exported and never spelled out is there for the programs that follow.
    let spelled_out: HashSet<&str> = scripts.iter().flatten().flat_map(|script| used_variables(script)).collect();
    let is_spelled_out = |name: &str| spelled_out.contains(name);
    let mut exports: Vec<&str> = Vec::new();
    let mut reliant: BTreeMap<usize, (String, Vec<usize>)> = BTreeMap::new();
    for (task, script) in scripts.iter().enumerate().filter_map(|(task, script)| Some((task, script.as_deref()?))) {
        let mut needed: Vec<Setting> = Vec::new();
        for command in commands(script).flat_map(|command| command.split(" && ")) {
            let words: Vec<&str> = command.split_whitespace().filter(|word| *word != "\\").collect();
            needed.extend(used_variables(command).filter_map(|name| variables.get(name)).cloned());
            let setting = || (task, text::clip(&text::one_line(command.trim()), 40));
            let by_hand = || tasks[task].work.command().is_none().then(setting);
            match words[..] {
                ["cd" | "pushd", path, ..] if path.starts_with(['/', '~']) => folder = None,
                _ => needed.extend(folder.clone()),
            }
            needed.extend(login.clone());
            needed.extend(exports.iter().rev().take(MOST_EXPORTS).filter_map(|name| variables.get(name)).cloned());
            match words[..] {
                ["cd" | "pushd", ..] => folder = by_hand().or(folder),
                ["exit" | "logout" | "deactivate"] => login = None,
                _ if script::loads_settings(command) => login = by_hand().or(login),
                _ if enters_session(&words) => login = Some(setting()),
                _ => set_variables(&words).for_each(|name| {
                    _ = by_hand().map_or(variables.remove(name), |setting| variables.insert(name, setting))
                }),
            }
            exports.extend(set_variables(&words).filter(|name| words[0] == "export" && !is_spelled_out(name)));
        }
        needed.retain(|(setter, _)| *setter != task);
        needed.sort();
        needed.dedup_by_key(|(setter, _)| *setter);
        for (setter, command) in needed.into_iter().filter(|_| tasks[task].work.command().is_some()).collect::<Vec<_>>()
        {
            tasks[task].approve = true;
            let note = format!("Runs without `{command}` from step {}", tasks[setter].id.short());
            tasks[task].notes.push(note);
            reliant.entry(setter).or_insert((command, Vec::new())).1.push(task);
        }
    }
    let issue = |(setter, (command, users)): (usize, (String, Vec<usize>))| {
        let ids = || users.iter().map(|&user| tasks[user].id.clone());
        let names = text::listed(ids().map(|id| id.mention()), 6);
        let message = format!("pde cannot carry `{command}` in {} over to {names}", tasks[setter].id.mention());
        let issue = Issue::new(Severity::Warning, IssueCode::NotUnderstood, message).about(ids());
        Issue { span: tasks[setter].span, ..issue }
            .suggest("Do they need it? If so, put it in their blocks too. As it is, they wait for approval.")
    };
    reliant.into_iter().map(issue).collect()
}

/// Once a step has set `pipefail`, a pipeline needs a shell that has it, which `sh` may not.
pub fn keep_pipefail(tasks: &mut [Task]) {
    let has = |task: &Task, words: &str| task.work.command().is_some_and(|command| command.contains(words));
    for task in tasks.iter_mut().skip_while(|task| !has(task, "pipefail")).filter(|task| has(task, "|")) {
        task.commands.shell = task.commands.shell.take().filter(|shell| shell != "sh").or(Some("bash".into()));
    }
}

/// Asks about each command that uses a variable which no command sets, since it would run with an empty value.
pub fn unset_variables<'a>(
    tasks: &'a [Task],
    scripts: &'a [Option<String>],
    parameters: &'a [Parameter],
) -> impl Iterator<Item = Issue> + 'a {
    const USUAL: [&str; 12] =
        ["HOME", "USER", "PATH", "PWD", "SHELL", "UID", "EDITOR", "TMPDIR", "HOSTNAME", "RANDOM", "DISPLAY", "OSTYPE"];
    let mut known: HashSet<&str> =
        scripts.iter().flatten().flat_map(|text| script::assigned(text)).chain(USUAL).collect();
    known.extend(parameters.iter().map(|parameter| parameter.name.as_str()));
    let loads_file = scripts.iter().flatten().any(|text| text.split_whitespace().any(|word| word == "source"));
    tasks.iter().filter(move |_| !loads_file).filter_map(move |task| {
        // In single quotes, a dollar sign is another program's. A here-document may be, too.
        let expanded = task.work.command()?.split("<<").take(1).flat_map(|script| script.split('\'').step_by(2));
        let mut names = expanded.flat_map(used_variables).filter(|name| name.starts_with(char::is_alphabetic));
        let name = names.find(|name| known.insert(name))?;
        let message = format!("No step sets ${name}, which the command of {} uses", task.id.mention());
        let issue = Issue::new(Severity::Warning, IssueCode::NotUnderstood, message).about([task.id.clone()]);
        Some(Issue { span: task.span, ..issue }.suggest("What is its value? Export it before the run, or write it in."))
    })
}

/// It changes the machine or the user of whatever is typed next.
fn enters_session(words: &[&str]) -> bool {
    let operands = words.iter().skip(1).filter(|word| !word.starts_with('-')).count();
    match words {
        ["chroot", ..] | [_, "shell", ..] => true,
        ["su", ..] | ["sudo", "su", ..] => !words.contains(&"-c"),
        ["sudo", ..] => operands <= 1 && words.iter().any(|word| matches!(*word, "-i" | "-s" | "-iu")),
        ["ssh", ..] => operands == 1 || words.last().is_some_and(|last| last.contains('@')),
        [.., last] => words.iter().any(|word| matches!(*word, "-it" | "-ti")) && last.ends_with("sh"),
        [] => false,
    }
}

fn set_variables<'a>(words: &[&'a str]) -> impl Iterator<Item = &'a str> {
    let names: Vec<&str> = match words {
        ["export" | "declare" | "readonly", rest @ ..] => rest.iter().filter_map(|word| assigned(word)).collect(),
        ["read", .., name] => vec![name],
        [first, rest @ ..] if rest.is_empty() || first.contains(['(', '"', '\'', '`']) => {
            assigned(first).into_iter().collect()
        }
        _ => Vec::new(),
    };
    names.into_iter()
}

fn used_variables(command: &str) -> impl Iterator<Item = &str> {
    let after_signs = command.split('$').skip(1).map(|rest| rest.trim_start_matches('{'));
    after_signs.filter_map(|rest| rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next())
}
