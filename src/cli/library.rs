//! `pde list` and `pde rm`.

use serde_json::json;

use super::invocation::Invocation;
use super::{Exit, view};
use crate::run::Status;
use crate::service::{Result, SummaryJson};
use crate::text;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  pde list --status failed --limit 5")]
pub struct ListArgs {
    /// Only workflows whose run has this status
    #[arg(long, ignore_case = true)]
    status: Option<Status>,
    /// At most this many
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
}

pub fn list(cx: &mut Invocation, args: ListArgs) -> Result<Exit> {
    let mut summaries = cx.service()?.list()?;
    let is_empty = summaries.is_empty();
    summaries.retain(|summary| args.status.is_none_or(|status| summary.status == status));
    summaries.truncate(args.limit.unwrap_or(usize::MAX));
    if cx.json {
        cx.out.json(&summaries.iter().map(SummaryJson::from).collect::<Vec<_>>());
    } else if is_empty {
        let example = cx.commands.spell(&["plan", "Write the parser, then test it"]);
        cx.out.command("Nothing is stored yet. Make a plan", &example);
    } else if summaries.is_empty() {
        cx.out.line("No workflow matches.");
    } else {
        view::library(&mut cx.out, &summaries);
    }
    Ok(Exit::Done)
}

pub fn remove(cx: &mut Invocation, id: &str) -> Result<Exit> {
    let service = cx.service()?;
    let workflow = service.workflow(id)?;
    let runs = service.remove(workflow.id)?;
    if cx.json {
        cx.out.json(&json!({"workflowId": workflow.id, "deleted": true}));
    } else {
        let with = if runs > 0 { format!(" and its {}", text::count(runs, "run")) } else { String::new() };
        let intention = text::clip(&text::title_or_opening(workflow.plan.intention()), 60);
        cx.out.paragraph(format!("Deleted workflow {}{with}: {intention}", workflow.id.short()));
    }
    Ok(Exit::Done)
}
