//! What stands in for runs on Temporal in a build without that feature.

use super::{Code, Error, ResolvedId, Result, Service};
use crate::plan::{Plan, RunId};
use crate::store::{Journal, RequestBatch, RequestOutcome};

fn absent<T>() -> Result<T> {
    let suggestion =
        "Install it with that feature, from its source: `cargo install --path . --locked --features temporal`.";
    Err(Error::new(Code::TemporalUnavailable, "this pde was built without Temporal", suggestion))
}

pub fn serve_queue(_: Option<&str>, _: fn(&str)) -> Result<()> {
    absent()
}

pub(super) fn check_plan(_: &Plan) -> Result<String> {
    absent()
}

pub(super) fn submit(_: &Journal) -> Result<()> {
    absent()
}

impl Service {
    pub(super) fn sync_if_due(&self, _: RunId) -> Result<()> {
        absent()
    }

    pub(super) fn send_remotely(&self, _: &mut Journal, _: &RequestBatch) -> Result<RequestOutcome> {
        absent()
    }

    pub(super) fn fetch_remote(&self, _: &str) -> Result<Option<ResolvedId>> {
        Ok(None)
    }
}
