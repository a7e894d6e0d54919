//! What must hold before and after a task's work, be it an agent's, a command's or a person's.

use super::{Check, Context, Error, extract_json};
use crate::text;

/// The checks around one piece of work, in the order in which they are made.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Contract {
    requires: Vec<Check>,
    ensures: Vec<Check>,
}

impl Contract {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn requires(mut self, checks: impl IntoIterator<Item = Check>) -> Self {
        self.requires.extend(checks);
        self
    }

    pub fn ensures(mut self, checks: impl IntoIterator<Item = Check>) -> Self {
        self.ensures.extend(checks);
        self
    }

    /// The fields that the answer must have, if it must be JSON.
    pub(super) fn json_fields(&self) -> Option<Vec<&String>> {
        let lists = self
            .ensures
            .iter()
            .filter_map(|check| if let Check::JsonFields(fields) = check { Some(fields) } else { None });
        lists.clone().next().map(|_| lists.flatten().collect())
    }

    pub(crate) fn check_before(&self, cx: &Context) -> Result<(), Error> {
        first_breach(&self.requires, "", cx)?
            .map_or(Ok(()), |breach| Err(Error::Precondition(format!("requires that {breach}"))))
    }

    pub(crate) fn check_answer(&self, answer: &str, cx: &Context) -> Result<(), Error> {
        first_breach(&self.ensures, answer, cx)?
            .map_or(Ok(()), |breach| Err(Error::Postcondition(format!("ensures that {breach}"))))
    }
}

fn first_breach(checks: &[Check], output: &str, cx: &Context) -> Result<Option<String>, Error> {
    for check in checks {
        let verdict = judge(check, output, cx);
        cx.go_on()?;
        if let Err(why) = verdict {
            return Ok(Some(format!("{check}, but {why}")));
        }
    }
    Ok(None)
}

fn judge(check: &Check, output: &str, cx: &Context) -> Result<(), String> {
    let holds = |holds: bool, otherwise: &str| if holds { Ok(()) } else { Err(otherwise.to_owned()) };
    match check {
        Check::FileExists(path) => holds(cx.folder()?.join(path).exists(), "it does not"),
        Check::OutputContains(words) => holds(output.contains(words), "it does not"),
        Check::ExitCode(code) => holds(*code == 0, "an answer counts as 0"),
        Check::StateCheck(command) => {
            let code = cx.shell(command)?.exit_code;
            holds(code == 0, &format!("it exited with {code}"))
        }
        Check::JsonFields(fields) => {
            let json = extract_json(output).map_err(|error| error.to_string())?;
            let missing = text::listed(fields.iter().filter(|field| json.get(field).is_none()), 8);
            holds(missing.is_empty(), &format!("it lacks {missing}"))
        }
    }
}
