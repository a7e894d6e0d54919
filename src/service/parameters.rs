//! Gives each of a plan's parameters its value: what was set, else the environment's, else its default.

use std::collections::BTreeMap;

use super::{Code, Error, NextStep, Result};
use crate::exec::Secrets;
use crate::plan::{Parameter, Plan};
use crate::text;

pub type Variables = BTreeMap<String, String>;

#[derive(Clone, Default)]
pub(super) struct Values {
    /// All that was given or found, but for the secrets.
    pub variables: Variables,
    pub secrets: Secrets,
    pub missing: Vec<Parameter>,
}

/// Where a value would come from if none were set. An empty variable is as good as none.
pub fn usual_value(parameter: &Parameter) -> Option<String> {
    std::env::var(&parameter.name).ok().filter(|value| !value.is_empty()).or(parameter.default.clone())
}

/// Refuses a value that the parameter cannot take. No message holds a secret.
pub fn check_value(plan: &Plan, parameter: &Parameter, value: &str) -> Result<()> {
    let (name, choices) = (&parameter.name, &parameter.choices);
    let refuse = |message: String, next: String| Err(Error::new(Code::InvalidInput, message, next));
    let is_plain = value.chars().all(|c| c.is_alphanumeric() || "._-/:@+=,".contains(c));
    let reads_again =
        || plan.tasks().iter().find(|task| task.scripts().any(|script| parameter.is_read_again_by(script)));
    if value.contains('\0') {
        refuse(format!("{name} holds a NUL character"), "Remove that character.".into())
    } else if !choices.is_empty() && !choices.iter().any(|choice| choice == value) {
        let message = format!("\"{}\" is not one of the choices for {name}", text::clip(value, 60));
        refuse(message, format!("They are {}.", text::listed(choices, 12)))
    } else if value.is_empty() && choices.is_empty() && parameter.default.as_deref() != Some("") {
        let next = "Give it a value. A parameter may be empty only where that is its default.";
        Err(Error::new(Code::ParameterNeeded, format!("{name} is empty"), next))
    } else if let Some(task) = (!is_plain).then(reads_again).flatten() {
        let message = format!("{} hands {name} to another shell or to arithmetic, which could run it", task.label());
        refuse(
            message,
            "Use only letters, digits and . _ - / : @ + = , in it, or write the value into the command.".into(),
        )
    } else {
        Ok(())
    }
}

impl Values {
    /// `known` are the values that the run has already.
    pub fn of(plan: &Plan, given: &Variables, known: &Variables) -> Result<Self> {
        let mut values = Self { variables: given.clone(), ..Self::default() };
        for parameter in plan.parameters() {
            let name = &parameter.name;
            match values.variables.remove(name).or(known.get(name).cloned()).or_else(|| usual_value(parameter)) {
                Some(value) => {
                    check_value(plan, parameter, &value)?;
                    if parameter.secret { &mut values.secrets.0 } else { &mut values.variables }
                        .insert(name.clone(), value);
                }
                None => values.missing.push(parameter.clone()),
            }
        }
        values.variables.retain(|name, value| known.get(name) != Some(value));
        Ok(values)
    }

    /// On Temporal a secret comes from each worker's environment, so that it never enters the history.
    pub fn leave_secrets_to_workers(&mut self, given: &Variables) -> Result<()> {
        if let Some(name) = self.secrets.0.keys().find(|name| given.contains_key(*name)) {
            let suggestion = format!("Set {name} in the environment of each `pde worker`.");
            return Err(Error::new(
                Code::InvalidInput,
                format!("{name} is secret, so it is not sent to Temporal"),
                suggestion,
            ));
        }
        self.secrets = Secrets::default();
        self.missing.retain(|parameter| !parameter.secret);
        Ok(())
    }

    pub fn refuse_missing(&self) -> Result<()> {
        if self.missing.is_empty() {
            return Ok(());
        }
        let named = |parameter: &Parameter| match &parameter.description {
            Some(description) => format!("{} ({})", parameter.name, text::clip(description.trim_end_matches('.'), 60)),
            None => parameter.name.clone(),
        };
        let message = format!("the run needs a value for {}", text::listed(self.missing.iter().map(named), 8));
        Err(Error::new(Code::ParameterNeeded, message, NextStep::GiveParameters(self.missing.clone())))
    }
}

impl Error {
    /// The parameters that a person could be asked for, to get past this error.
    pub fn missing_parameters(&self) -> &[Parameter] {
        match &self.next[..] {
            [NextStep::GiveParameters(parameters), ..] => parameters,
            _ => &[],
        }
    }
}
