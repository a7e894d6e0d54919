//! A plan file's `name`, `shared_shell`, `[defaults]` and `[params]`, read and written.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};

use super::checker::Checker;
use super::problem::{Problem, quoted};
use super::write::{Pair, flag, key, string, strings, variables};
use super::{PlanFile, Scalar};
use crate::plan::{CommandSettings, Parameter, PlanSettings};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub(super) struct DefaultsEntry {
    shell: Option<String>,
    dir: Option<String>,
    env: BTreeMap<String, Scalar>,
    timeout: Option<String>,
    queue: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
struct ParameterEntry {
    description: Option<String>,
    default: Option<Scalar>,
    choices: Vec<Scalar>,
    secret: bool,
    blanks: Vec<String>,
}

/// In written order, which is the order in which they are asked for.
#[derive(Clone, Debug, Default)]
pub(super) struct ParameterEntries(Vec<(String, ParameterEntry)>);

impl<'de> Deserialize<'de> for ParameterEntries {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for ParameterEntries {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a table")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

impl ParameterEntry {
    fn check(self, name: String) -> Result<Parameter, Problem> {
        let checker = Checker::of_table(&["params", &name]);
        Parameter::check_name(&name).map_err(|what| checker.refuse("", what, "Write it like [params.TAG]."))?;
        let default = self.default.map(|value| checker.value("default", value)).transpose()?;
        let choices: Vec<String> =
            self.choices.into_iter().map(|value| checker.value("choices", value)).collect::<Result<_, _>>()?;
        if self.secret && (default.is_some() || !choices.is_empty()) {
            let what = "a secret cannot have a default or choices, as the plan is stored";
            return Err(checker.refuse("secret", what, "Leave them out, and give its value when the run starts."));
        }
        if let Some(default) = default.as_ref().filter(|default| !choices.is_empty() && !choices.contains(default)) {
            let what = format!("{} is not one of the choices", quoted(default));
            return Err(checker.refuse("default", &what, "Add it to them, or name one of them."));
        }
        let blanks = self.blanks.into_iter().map(|blank| checker.words("blanks", blank)).collect::<Result<_, _>>()?;
        Ok(Parameter { name, description: self.description, default, choices, secret: self.secret, blanks })
    }
}

impl PlanFile {
    /// Adds what the file says about running to its dates and calendar.
    pub(super) fn with_running(&mut self, dates: PlanSettings) -> Result<PlanSettings, Problem> {
        let name = self.name.as_deref().map(str::parse).transpose();
        let name =
            name.map_err(|what: String| Checker::of_table(&[]).refuse("name", &what, "Use one such as \"billing\"."))?;
        let (DefaultsEntry { shell, dir, env, timeout, queue }, checker) =
            (std::mem::take(&mut self.defaults), Checker::of_table(&["defaults"]));
        Ok(PlanSettings {
            name,
            shared_shell: self.shared_shell,
            parameters: self.params.0.drain(..).map(|(name, entry)| entry.check(name)).collect::<Result<_, _>>()?,
            commands: checker.commands(shell, dir, env, queue)?,
            timeout: checker.period("timeout", timeout)?,
            ..dates
        })
    }
}

/// The keys for the top of the file.
pub(super) fn top(settings: &PlanSettings) -> [Pair; 2] {
    [("name", settings.name.as_ref().map(|name| string(&name.0))), ("shared_shell", flag(settings.shared_shell))]
}

pub(super) fn command_keys(CommandSettings { shell, dir, env, queue }: &CommandSettings) -> [Pair; 4] {
    [
        ("shell", shell.as_deref().map(string)),
        ("dir", dir.as_ref().map(|dir| string(&dir.to_string_lossy()))),
        ("env", (!env.is_empty()).then(|| variables(env))),
        ("queue", queue.as_deref().map(string)),
    ]
}

/// Each table's name and its keys.
pub(super) fn tables(settings: &PlanSettings) -> impl Iterator<Item = (String, Vec<Pair>)> {
    let timeout = ("timeout", settings.timeout.map(|timeout| string(&timeout.exact())));
    let defaults = ("defaults".into(), command_keys(&settings.commands).into_iter().chain([timeout]).collect());
    let parameters = settings.parameters.iter().map(|parameter| {
        let Parameter { name, description, default, choices, secret, blanks } = parameter;
        let is_bare = *parameter == Parameter { name: name.clone(), ..Parameter::default() };
        let keys = vec![
            ("description", description.as_deref().map(string)),
            ("default", default.as_deref().map(string)),
            ("choices", (!choices.is_empty()).then(|| strings(choices))),
            // A table with no key would not be written.
            ("secret", (*secret || is_bare).then(|| secret.to_string())),
            ("blanks", (!blanks.is_empty()).then(|| strings(blanks))),
        ];
        (format!("params.{}", key(name)), keys)
    });
    [defaults].into_iter().chain(parameters)
}
