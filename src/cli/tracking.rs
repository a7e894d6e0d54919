//! `pde summary` and `pde baseline`.

use serde_json::json;

use super::Exit;
use super::args::Target;
use super::invocation::Invocation;
use super::run::{Detail, conclude};
use crate::service::Result;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  pde summary last\n  pde summary last --for ana")]
pub struct SummaryArgs {
    #[command(flatten)]
    target: Target,
    /// Only this person's tasks
    #[arg(long = "for", value_name = "NAME")]
    owner: Option<String>,
}

pub fn summary(cx: &mut Invocation, args: SummaryArgs) -> Result<Exit> {
    let service = cx.service()?;
    let content = service.summary(service.resolve(&args.target.id)?, args.owner.as_deref())?;
    if cx.json {
        cx.out.json(&json!({"format": "markdown", "content": content}));
    } else {
        cx.out.exactly(content.as_bytes());
    }
    Ok(Exit::Done)
}

pub fn baseline(cx: &mut Invocation, id: &str) -> Result<Exit> {
    let service = cx.service()?;
    let run = service.set_baseline(service.resolve(id)?)?;
    conclude(cx, &service, &run, Detail::HistoryFrom(run.entries().len().saturating_sub(1))).map(|_| Exit::Done)
}
