//! `pde demo`. It never opens the user's database.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::json;

use super::interface::{self, FirstScreen, Interface};
use super::invocation::Invocation;
use super::{Exit, Outcome, input, view};
use crate::decompose::Reader;
use crate::format::Kind;
use crate::format::json::Seconds;
use crate::plan::TaskId;
use crate::scenario::{Moment, Scenario, perform};
use crate::service::{Code, Error, Result, Service, user_reader};
use crate::text;

const EXAMPLES: &str = "\
Examples:
  pde demo                   list the demos
  pde demo tour              play one
  pde demo tour --manual     go on a key at a time
  pde demo rehearsal.toml    play a scenario file

With --json or no terminal, it prints the captions and the history, and checks
what the scenario expects.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct DemoArgs {
    /// A demo's name or a scenario file [default: list the demos]
    #[arg(value_name = "NAME|FILE")]
    name: Option<PathBuf>,
    /// Wait for a key at each caption
    #[arg(long, requires = "name")]
    manual: bool,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum MomentJson<'a> {
    Caption {
        caption: &'a str,
    },
    Edit {
        changes: Vec<String>,
    },
    Event {
        at_seconds: Seconds,
        event: &'static str,
        #[serde(skip_serializing_if = "Option::is_none")]
        task_id: Option<&'a TaskId>,
        message: &'a str,
    },
}

fn moment_json(moment: &Moment) -> Option<MomentJson<'_>> {
    Some(match moment {
        Moment::Caption(caption) => MomentJson::Caption { caption },
        Moment::View(..) => return None,
        Moment::Edit(changes, _) => MomentJson::Edit { changes: changes.iter().map(ToString::to_string).collect() },
        Moment::Event(entry, told) => MomentJson::Event {
            at_seconds: Seconds(entry.at),
            event: told.kind,
            task_id: entry.event.task(),
            message: &told.words,
        },
    })
}

pub fn demo(cx: &mut Invocation, args: DemoArgs) -> Result<Outcome> {
    let Some(name) = &args.name else { return Ok(Outcome::Exit(list(cx))) };
    let (scenario, reader) = find(name)?;
    let in_file = |error| input::in_file(name, error);
    if interface::is_possible(cx) {
        scenario.draft(&reader).map_err(in_file)?;
        let screen = FirstScreen::Demo { scenario, by_key: args.manual };
        return Ok(Outcome::Interface(Box::new(Interface {
            service: Service::in_memory()?,
            reader,
            screen,
            ascii: cx.ascii,
        })));
    }
    let performance = perform(&scenario, &reader).map_err(in_file)?;
    if cx.json {
        cx.out.json(&json!({
            "name": scenario.name,
            "title": scenario.title,
            "summary": scenario.summary,
            "transcript": performance.moments.iter().filter_map(moment_json).collect::<Vec<_>>(),
            "status": performance.status(),
            "surprises": performance.mismatches,
        }));
    } else {
        view::performance(&mut cx.out, &scenario, &performance);
    }
    Ok(Outcome::Exit(if performance.mismatches.is_empty() { Exit::Done } else { Exit::Failed }))
}

fn list(cx: &mut Invocation) -> Exit {
    let demos = Scenario::demos();
    if cx.json {
        let line = |demo: &Scenario| json!({"name": demo.name, "title": demo.title, "summary": demo.summary});
        cx.out.json(&demos.iter().map(line).collect::<Vec<_>>());
    } else {
        view::demos(&mut cx.out, &demos);
    }
    Exit::Done
}

/// A demo is read with the built-in words alone, so that it plays the same for everyone.
fn find(name: &Path) -> Result<(Scenario, Reader)> {
    let (demos, word) = (Scenario::demos(), name.to_string_lossy());
    if let Some(demo) = demos.iter().find(|demo| demo.name == word) {
        return Ok((demo.clone(), Reader::default()));
    }
    if !name.is_file() && !word.contains(['.', '/']) && word != "-" {
        let nearest = text::nearest(&word, demos.iter().map(|demo| demo.name.as_str())).unwrap_or_default();
        let message = format!("there is no demo \"{}\"", text::clip(&word, 60));
        return Err(Error::new(
            Code::InvalidInput,
            message,
            format!("Did you mean \"{nearest}\"? `pde demo` lists them."),
        ));
    }
    let stem = name.file_stem().unwrap_or_default().to_string_lossy();
    let scenario = Scenario::parse(&stem, &input::text_of(name, Kind::PlanFile)?);
    Ok((scenario.map_err(|error| input::in_file(name, error))?, user_reader()?))
}
