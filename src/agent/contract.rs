//! What must hold before and after an agent's work.

use std::pin::pin;
use std::task::{self, Poll, Waker};

use super::{Check, Context, Error, Evidence, Exit, verify};

/// The checks around one piece of work, in the order in which they are made.
///
/// Checks on output read the answer, so they belong in `ensures`. An agent has no exit code, and passes that check.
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

    pub(super) fn check_before(&self, cx: &Context) -> Result<(), Error> {
        judge(&self.requires, "", cx, Error::Precondition)
    }

    pub(super) fn check_answer(&self, answer: &str, cx: &Context) -> Result<(), Error> {
        judge(&self.ensures, answer, cx, Error::Postcondition)
    }
}

fn judge(checks: &[Check], output: &str, cx: &Context, breach: fn(String) -> Error) -> Result<(), Error> {
    let evidence = Evidence::of_answer(checks, output.as_bytes());
    let run = async |command: &str| Ok(Exit::Code(cx.shell(command)?.exit_code));
    // `verify` is async for the driver. This shell blocks, so the future is ready at its first poll.
    let verdict =
        pin!(verify(checks, &evidence, cx.folder().ok(), run)).poll(&mut task::Context::from_waker(Waker::noop()));
    cx.check_stop()?;
    match verdict {
        Poll::Ready(verdict) => verdict.map_err(breach),
        Poll::Pending => Err(Error::Stopped),
    }
}
