//! The tools that store a plan.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Call};
use crate::decompose;
use crate::format::json::{IssueJson, PlanJson};
use crate::format::{self, FormatError, Kind, PlanFile};
use crate::mcp::answer;
use crate::mcp::arguments::Count;
use crate::plan::{Draft, Limit, Plan};
use crate::service::{Code, Error, Result, Service, user_reader};

/// How much context a prompt carries. Every prompt repeats it, so a large plan gives each a share of the total.
const CONTEXT_BYTES_IN_A_PROMPT: usize = 4000;
const CONTEXT_BYTES_IN_ALL: usize = 4 << 20;
const MOST_ISSUES: usize = 50;
const KEEP_FINISHED_WORK: &str = "Keep that task's id and work as they were, or leave workflowId out to start afresh.";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Decompose {
    prompt: String,
    #[serde(default)]
    context: Context,
    #[serde(default)]
    options: Options,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
struct Context {
    files: Vec<String>,
    previous_results: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
struct Options {
    max_depth: Option<Count<100>>,
    parallelization: Option<bool>,
    medicine_wheel_enabled: Option<bool>,
    simple: bool,
}

/// Says which argument an error is about.
fn of_field(field: &str, error: impl Into<Error>) -> Error {
    let error = error.into();
    Error { message: format!("{field}: {}", error.message), ..error }
}

impl Call for Decompose {
    fn answer(self, service: &Service) -> Answer {
        let Self { prompt, context, options } = self;
        let mut reading = decompose::Options::default();
        reading.max_depth = options.max_depth.map_or(reading.max_depth, |Count(depth)| depth);
        let mut draft =
            format::read(&user_reader()?, &prompt, Kind::Text, reading).map_err(|error| of_field("prompt", error))?;
        if options.simple {
            draft = draft.flat();
        } else if options.medicine_wheel_enabled == Some(false) {
            draft = draft.in_one_stage();
        }
        if options.parallelization == Some(false) {
            draft = draft.chained();
        }
        context.add_to(&mut draft)?;
        draft.check_limits()?;
        let workflow = service.save(Plan::from(draft))?;
        Ok(answer::of(PlanJson::new(&workflow.plan, workflow.plan_id, workflow.id)))
    }
}

impl Context {
    fn notes(self) -> Vec<String> {
        let words = |value: Value| if let Value::String(words) = value { words } else { value.to_string() };
        let results: Vec<String> = match self.previous_results {
            Value::Null => Vec::new(),
            Value::Object(named) => {
                named.into_iter().map(|(name, value)| format!("{name}: {}", words(value))).collect()
            }
            Value::Array(listed) => listed.into_iter().map(words).collect(),
            single => vec![words(single)],
        };
        let note = |lead: &str, items: String| (!items.trim().is_empty()).then(|| format!("{lead}: {items}"));
        let notes = [note("Relevant files", self.files.join(", ")), note("Previous results", results.join("; "))];
        notes.into_iter().flatten().collect()
    }

    fn add_to(self, draft: &mut Draft) -> Result<()> {
        let notes = self.notes();
        Limit::TextBytes.check(notes.iter().map(String::len).sum()).map_err(|limit| of_field("context", limit))?;
        let share = CONTEXT_BYTES_IN_A_PROMPT.min(CONTEXT_BYTES_IN_ALL / draft.tasks.len().max(1));
        for mut note in notes {
            if note.len() > share {
                let start = &note[..note.floor_char_boundary(share)];
                let cut = format!("{start}… (the rest is in the plan's notes)");
                draft.notes.push(std::mem::replace(&mut note, cut));
            }
            draft.tasks.iter_mut().for_each(|task| task.notes.push(note.clone()));
            draft.edited = true;
        }
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct SubmitPlan {
    plan: serde_json::Map<String, Value>,
    workflow_id: Option<String>,
}

/// A plan file's hints are written for TOML.
fn in_json_terms(error: FormatError) -> Error {
    let error = of_field("plan", error);
    let quote_key = |piece: &str| match piece.strip_suffix(" = ").and_then(|lead| lead.rsplit_once(' ')) {
        Some((lead, key)) => format!("{lead} \"{key}\": "),
        None => piece.into(),
    };
    let suggestion = match &error.suggestion {
        hint if hint.contains("[[task]]") => r#"Give a list of tasks: {"tasks": [{"id": "build"}]}."#.into(),
        hint if hint.contains("toml") => "pde_get_plan with editable: true gives the form to submit.".into(),
        hint => hint.split_inclusive(" = ").map(quote_key).collect(),
    };
    Error { suggestion, ..error }
}

impl Call for SubmitPlan {
    fn answer(self, service: &Service) -> Answer {
        let file = Value::Object(self.plan);
        Limit::PlanFileBytes.check(file.to_string().len()).map_err(|limit| of_field("plan", limit))?;
        let earlier = self.workflow_id.map(|id| service.workflow(&id)).transpose()?;
        let states_intention = file["intention"].is_string();
        let reader = user_reader()?;
        let mut draft = PlanFile::from_json(file).and_then(|file| file.into_draft(&reader)).map_err(in_json_terms)?;
        if let Some(earlier) = &earlier {
            if !states_intention {
                draft.intention = earlier.plan.intention().into();
            }
            format::carry_over(earlier.plan.draft(), &mut draft);
        }
        let plan = Plan::from(draft);
        if let Some(first) = plan.first_error() {
            let issues: Vec<IssueJson> = plan.issues().iter().take(MOST_ISSUES).map(IssueJson::from).collect();
            return Ok(answer::failure(json!({"error": Error::from(first), "issues": issues})));
        }
        let workflow = match earlier {
            Some(earlier) => service.revise_from_outside(earlier.id, plan).map_err(|error| match error.code {
                Code::InvalidState => Error { suggestion: KEEP_FINISHED_WORK.into(), ..error },
                _ => error,
            })?,
            None => service.save(plan)?,
        };
        Ok(answer::of(PlanJson::new(&workflow.plan, workflow.plan_id, workflow.id)))
    }
}
