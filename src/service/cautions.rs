//! What a person should hear before a real run's commands start, such as a variable that is unset or has changed.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::os::unix::ffi::OsStrExt;

use super::{OpenRun, Service};
use crate::plan::{Plan, TaskIx, script};
use crate::run::{AttemptResult, Mode, Progress, Run};
use crate::store::Journal;
use crate::{exec, text};

/// Each look lists the system's processes.
const MOST_LOOKED_FOR: usize = 4;

/// Short on purpose: it tells a changed value from the same one, and says next to nothing about a password.
fn fingerprint(name: &str) -> Option<u16> {
    let fnv = |hash: u32, &byte: &u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let hash = std::env::var_os(name)?.as_bytes().iter().fold(0x811c_9dc5, fnv);
    Some((hash >> 16) as u16 ^ hash as u16)
}

fn mentioned(plan: &Plan, task: TaskIx) -> impl Iterator<Item = &str> {
    plan[task].scripts().flat_map(script::mentions).map(|mention| mention.name)
}

/// Of the variables that the plan's commands take from this process's environment.
pub(super) fn fingerprints(plan: &Plan) -> BTreeMap<String, Option<u16>> {
    let mut names: BTreeSet<&str> = plan.indexes().flat_map(|task| mentioned(plan, task)).collect();
    plan.parameters().iter().for_each(|parameter| _ = names.remove(parameter.name.as_str()));
    names.into_iter().map(|name| (name.into(), fingerprint(name))).collect()
}

/// For each variable of these tasks whose value here is not the one at the run's start.
pub(super) fn changed_variables(journal: &Journal, tasks: &[TaskIx]) -> Vec<String> {
    let (run, plan, set) = (journal.run(), journal.run().plan(), journal.variables());
    let changed = journal.record().setup.fingerprints.iter().filter(|(name, then)| **then != fingerprint(name));
    let caution = |(name, then): (&String, &Option<u16>)| {
        let takes_it = |&&task: &&TaskIx| {
            mentioned(plan, task).any(|mention| mention == name)
                && !plan.commands_of(task).env.contains_key(name)
                && !run.shell_for(task).variables.contains_key(name)
        };
        let user = plan[*tasks.iter().find(takes_it)?].label();
        let how = match (then, fingerprint(name)) {
            (Some(_), None) => "is not set here, but was when the run started",
            (None, _) => "is set here, but was not when the run started",
            (Some(_), Some(_)) => "has another value here than when the run started",
        };
        Some(format!("${name} {how}. {user} uses it."))
    };
    changed.filter(|(name, _)| !set.contains_key(*name)).filter_map(caution).collect()
}

/// For a run that is about to start. `given` are the names that a person set.
pub(super) fn at_start<'a>(journal: &Journal, given: impl Iterator<Item = &'a String>) -> Vec<String> {
    let (plan, set, named) = (journal.run().plan(), journal.variables(), &journal.record().setup.fingerprints);
    let is_declared = |name: &str| plan.parameters().iter().any(|parameter| parameter.name == name);
    let unknown =
        given.filter(|name| !plan.parameters().is_empty() && !is_declared(name) && !named.contains_key(*name));
    let mut cautions: Vec<String> =
        unknown.map(|name| format!("{name} is no parameter of the plan, and no command names it.")).collect();

    for parameter in plan.parameters().iter().filter(|parameter| !parameter.blanks.is_empty()) {
        let (name, value) = (&parameter.name, set.get(&parameter.name));
        let sets_another = |text: &str| {
            script::assigned(text).any(|assigned| assigned == name)
                && !parameter.is_blank_in(text)
                && value.is_some_and(|value| !text.contains(value))
        };
        let setter = plan.tasks().iter().find(|task| task.scripts().any(sets_another));
        cautions.extend(setter.map(|task| {
            format!("{} gives ${name} a value of its own, which {} does not follow.", task.label(), parameter.blanks[0])
        }));
    }
    let is_unset = |name: &str| named.get(name) == Some(&None) && !set.contains_key(name);
    let needed = if named.keys().any(|name| is_unset(name)) { outside_variables(plan) } else { Vec::new() };
    let unset = needed.into_iter().filter(|(name, _)| is_unset(name));
    cautions.extend(unset.map(|(name, task)| format!("${name} is not set, so it is empty in {}.", plan[task].label())));
    cautions
}

/// The variables that the commands need and nothing in the plan sets, each with the first task that needs it.
pub fn outside_variables(plan: &Plan) -> Vec<(&str, TaskIx)> {
    let scripts = || plan.tasks().iter().flat_map(|task| task.scripts());
    if scripts().any(script::loads_settings) {
        return Vec::new();
    }
    let declared = plan.parameters().iter().map(|parameter| parameter.name.as_str());
    let mut known: HashSet<&str> = scripts().flat_map(script::assigned).chain(declared).collect();
    let mut needed = Vec::new();
    for task in plan.indexes().filter(|&task| crate::plan::invocation::is_shell(plan.shell_of(task))) {
        for mention in plan[task].scripts().flat_map(script::expanded_parts).flat_map(script::mentions) {
            let name = mention.name;
            if !mention.has_fallback && !plan.commands_of(task).env.contains_key(name) && known.insert(name) {
                needed.push((name, task));
            }
        }
    }
    needed
}

/// For each variable that gets another value, the completed tasks that used the old one and do not run again.
pub(super) fn stale_work(before: &Journal, after: &Journal) -> Vec<String> {
    let (run, plan, old) = (after.run(), after.run().plan(), before.variables());
    let caution = |(name, value): (String, String)| {
        old.get(&name).filter(|old| **old != value)?;
        let parameter = plan.parameters().iter().find(|parameter| parameter.name == name);
        let used_it = |&task: &TaskIx| {
            mentioned(plan, task).any(|mention| mention == name)
                || parameter.is_some_and(|known| plan[task].names(known))
        };
        let users: Vec<TaskIx> = run.tasks_where(|progress| progress == Progress::Completed).filter(used_it).collect();
        let (first, labels) = (plan[*users.first()?].id.mention(), users.iter().map(|&task| plan[task].label()));
        Some(format!("{} ran with the old {name}. To use the new one there, rerun {first}.", text::listed(labels, 3)))
    };
    after.variables().into_iter().filter_map(caution).collect()
}

/// For a run that goes on past a failure although a step that mends one, such as a rollback, has run.
pub(super) fn finished_recovery(before: &Run, after: &Run) -> Option<String> {
    let plan = before.plan();
    let is_recovery = |&task: &TaskIx| {
        let follows_any_failure =
            plan.waits_for(task).iter().any(|link| plan.is_always(link)) && !plan.is_cleanup(task);
        follows_any_failure && before.work(task).command().is_some()
    };
    let [was_failing, is_failing] = [before, after].map(|run| run.tasks_where(Progress::needs_choice).next().is_some());
    let ran = before.tasks_where(|progress| progress == Progress::Completed).filter(is_recovery);
    let ran = text::listed(ran.map(|task| plan[task].label()), 3);
    (was_failing && !is_failing && !ran.is_empty())
        .then(|| format!("{ran} has run since the failure. If it took back an earlier task, rerun that task first."))
}

impl Service {
    /// For each interrupted task whose command has outlived its driver.
    pub fn still_running(&self, open: &OpenRun) -> Vec<String> {
        let (run, is_local) = (open.run(), open.mode() == Mode::Real && !open.record().is_remote());
        let caution = |task: TaskIx| {
            let first = exec::survivors(&self.store, open.id(), run.plan()[task].id.clone()).into_iter().min()?;
            let label = run.plan()[task].label();
            Some(format!(
                "{label} is still running, as process {first}. Any choice stops it first, so wait if it should finish."
            ))
        };
        let interrupted = run.tasks_where(|progress| is_local && progress == Progress::Interrupted);
        interrupted.take(MOST_LOOKED_FOR).filter_map(caution).collect()
    }
}

/// For each step of a shared shell that was passed over, although it sets something for the steps after it.
pub(super) fn missed_settings(journal: &Journal) -> Vec<String> {
    let (run, plan) = (journal.run(), journal.run().plan());
    let caution = |task: TaskIx| {
        let how = match (run.task(task).progress, run.task(task).attempts.last().and_then(|last| last.end)) {
            (Progress::Skipped, _) => "was skipped",
            (Progress::Completed, Some((_, AttemptResult::ByHand))) => "was done by hand",
            _ => return None,
        };
        let setting = text::clip(script::first_setting(plan[task].work.command()?)?, 40);
        Some(format!("{} {how}, so its `{setting}` does not reach the steps after it.", plan[task].label()))
    };
    plan.indexes().filter(|_| plan.draft().settings.shared_shell).filter_map(caution).collect()
}
