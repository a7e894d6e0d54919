//! The folder and the variables that one task's commands get, beyond those of the run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::secrets::Secrets;
use super::shared_shell::{DEFINITIONS, LOCAL_PREFIX};
use crate::plan::invocation::shell_name;
use crate::plan::{Plan, TaskIx};
use crate::run::{ShellState, Variable};

pub struct Surroundings {
    pub folder: PathBuf,
    /// `None` takes a variable away.
    pub variables: BTreeMap<String, Option<String>>,
}

/// What a run gives each of its tasks.
#[derive(Clone, Copy)]
pub struct RunValues<'a> {
    pub folder: &'a Path,
    pub variables: &'a BTreeMap<String, String>,
    pub secrets: &'a Secrets,
}

impl Surroundings {
    /// Each takes the place of those before it: the plan's defaults, the run's values, what earlier steps left in
    /// the shell, and the task's own settings.
    pub fn of(plan: &Plan, task: TaskIx, run: RunValues, shell: &ShellState) -> Self {
        let (usual, own) = (&plan.draft().settings.commands, &plan[task].commands);
        let set = |(name, value): (&String, &String)| (name.clone(), Some(value.clone()));
        let given = || run.variables.iter().chain(&run.secrets.0);
        let mut variables: BTreeMap<_, _> = usual.env.iter().chain(given()).map(set).collect();
        for parameter in plan.parameters().iter().filter(|parameter| !parameter.blanks.is_empty()) {
            let value = given().find(|(name, _)| **name == parameter.name).map(|(_, value)| value.clone());
            variables.insert(parameter.blank_variable(), value);
        }
        let revealed = |text: &String| run.secrets.revealed(text);
        for (name, variable) in &shell.variables {
            let exported = if let Variable::Exported(value) = variable { Some(revealed(value)) } else { None };
            variables.insert(name.clone(), exported);
            if let Variable::Local(value) = variable {
                variables.insert(format!("{LOCAL_PREFIX}{name}"), Some(revealed(value)));
            }
        }
        let definitions = shell_name(plan.shell_of(task)).and_then(|name| shell.definitions.get(name));
        variables.extend(definitions.map(|text| (DEFINITIONS.into(), Some(revealed(text)))));
        variables.extend(shell.previous_folder.iter().map(|folder| ("OLDPWD".into(), Some(revealed(folder)))));
        let values = plan[task].instance.iter().flat_map(|instance| &instance.values);
        variables.extend(own.env.iter().chain(values).map(set));

        let left = shell.folder.as_ref().map(|folder| PathBuf::from(revealed(folder)));
        let folder = own.dir.clone().or(left).or(usual.dir.clone()).map(|dir| run.folder.join(dir));
        variables.extend(folder.iter().map(|folder| ("PWD".into(), Some(folder.to_string_lossy().into_owned()))));
        Self { folder: folder.unwrap_or_else(|| run.folder.into()), variables }
    }
}
