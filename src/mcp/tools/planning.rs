//! The tools that store a plan.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Call, Caller, Effect, REST_OF_A_PLAN, ToolResult};
use crate::format::json::IssueJson;
use crate::format::{self, Fields, Kind, PlanFile, TaskEdits};
use crate::mcp::answer;
use crate::mcp::arguments::{Count, invalid};
use crate::mcp::schema::{ANY_ID, EditedTask, SubmittedPlan};
use crate::plan::{Draft, Limit, Plan};
use crate::service::{Code, Error, ResolvedId, Result, Revised, Service, Workflow, user_reader};

/// How much context a prompt carries. Every prompt repeats it, so a large plan gives each a share of the total.
const CONTEXT_BYTES_IN_A_PROMPT: usize = 4000;
const CONTEXT_BYTES_IN_ALL: usize = 4 << 20;
const MOST_ISSUES: usize = 50;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Decompose {
    /// The request: prose, a list or Markdown
    prompt: String,
    /// Goes into every task's prompt
    #[serde(default)]
    context: PromptContext,
    #[serde(default)]
    options: Options,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
struct PromptContext {
    /// Paths to mention; none is opened
    files: Vec<String>,
    /// Earlier results, by name
    #[schemars(extend("type" = "object"))]
    previous_results: Value,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
struct Options {
    /// Groups nested deeper are flattened
    #[schemars(extend("default" = 5))]
    max_depth: Option<Count<100>>,
    /// false gives one chain
    #[schemars(extend("default" = true))]
    parallelization: Option<bool>,
    /// false gives one SOUTH stage
    #[schemars(extend("default" = true))]
    medicine_wheel_enabled: Option<bool>,
    /// true gives a flat to-do list in one stage
    simple: bool,
}

/// Says which argument an error is about.
fn of_field(field: &str, error: impl Into<Error>) -> Error {
    let error = error.into();
    Error { message: format!("{field}: {}", error.message), ..error }
}

impl Call for Decompose {
    const NAME: &str = "pde_decompose";
    const TITLE: &str = "Plan a request";
    const DESCRIPTION: &str = "Turns a request in plain words into a stored plan: tasks with prompts and \
        dependencies, in stages (EAST finds out, SOUTH makes, WEST checks, NORTH delivers). Read its issues, then \
        work through it with pde_next_tasks.";
    const EFFECT: Effect = Effect::Adds;
    const REST: &str = REST_OF_A_PLAN;

    fn answer(self, service: &Service, caller: &Caller) -> ToolResult {
        let Self { prompt, context, options } = self;
        let reader = user_reader()?;
        let mut reading = reader.options();
        reading.max_depth = options.max_depth.map_or(reading.max_depth, |Count(depth)| depth);
        let mut draft =
            format::read(&reader, &prompt, Kind::Text, reading).map_err(|error| of_field("prompt", error))?;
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
        Ok(answer::of(caller.plan(&workflow)))
    }
}

impl PromptContext {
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

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct SubmitPlan {
    #[schemars(with = "SubmittedPlan")]
    plan: serde_json::Map<String, Value>,
    /// The workflow to revise; leave out for a new one
    workflow_id: Option<String>,
    /// From pde_get_plan with editable: true. Changes that others made since then are kept
    base_plan_id: Option<String>,
}

impl SubmitPlan {
    /// The revision that the plan is a change to; `None` for a new workflow.
    fn base(&self, service: &Service) -> Result<Option<Workflow>> {
        let Some(base) = &self.base_plan_id else {
            return self.workflow_id.as_ref().map(|id| service.workflow(id)).transpose();
        };
        let base = service.workflow(base).map_err(|error| of_field("basePlanId", error))?;
        match self.workflow_id.as_ref().map(|id| service.resolve(id)).transpose()? {
            Some(named) if named.workflow() == base.id => Ok(Some(base)),
            Some(_) => Err(invalid("basePlanId", "it is a revision of another workflow", FETCH_EDITABLE)),
            None => Err(invalid("basePlanId", "it goes with workflowId", "Give both, or neither for a new workflow.")),
        }
    }
}

const FETCH_EDITABLE: &str = "pde_get_plan with editable: true gives the form to submit.";

impl Call for SubmitPlan {
    const NAME: &str = "pde_submit_plan";
    const TITLE: &str = "Store or revise a plan";
    const DESCRIPTION: &str = "Stores a plan that you made yourself. With workflowId it replaces that \
        workflow's tasks as a new revision, merged with any made since basePlanId; keep the ids of finished tasks, \
        and an open run keeps their work. An invalid plan is not stored: mend its issues and submit it again.";
    const EFFECT: Effect = Effect::Destroys;
    const REST: &str = REST_OF_A_PLAN;

    fn answer(self, service: &Service, caller: &Caller) -> ToolResult {
        if self.plan.contains_key("planId") {
            return Err(invalid("plan", "this is a plan's JSON report, not a plan file", FETCH_EDITABLE));
        }
        let earlier = self.base(service)?;
        let file = Value::Object(self.plan);
        Limit::PlanFileBytes.check(file.to_string().len()).map_err(|limit| of_field("plan", limit))?;

        let states_intention = file["intention"].is_string();
        let reader = user_reader()?;
        let mut draft = PlanFile::from_json(file)
            .and_then(|file| file.into_draft(&reader))
            .map_err(|error| of_field("plan", error))?;
        if let Some(earlier) = &earlier {
            if !states_intention {
                draft.intention = earlier.plan.intention().into();
            }
            format::carry_over(earlier.plan.draft(), &mut draft);
        }
        let plan = Plan::from(draft);
        if let Some(refusal) = refusal_of(&plan) {
            return Ok(refusal);
        }
        let namesake = service.namesake(&plan)?.map(|id| service.revision_of(ResolvedId::Workflow(id)));
        let workflow = match earlier.map(Ok).or(namesake).transpose()? {
            Some(earlier) => service.revise_from_outside(&earlier, plan)?.stored,
            None => service.save(plan)?,
        };
        Ok(answer::of(caller.plan(&workflow)))
    }
}

fn refusal_of(plan: &Plan) -> Option<rmcp::model::CallToolResult> {
    let error = answer::worded(&plan.first_error()?.into());
    let issues: Vec<IssueJson> = plan.issues().iter().take(MOST_ISSUES).map(IssueJson::from).collect();
    Some(answer::failure(json!({"error": error, "issues": issues})))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct EditPlan {
    #[schemars(description = ANY_ID)]
    workflow_id: String,
    /// New tasks. One may list under before the ids that must wait for it
    #[serde(default)]
    #[schemars(with = "Vec<EditedTask>")]
    add: Vec<Fields>,
    /// Each has an id, and the keys to set; null takes a key away
    #[serde(default)]
    #[schemars(with = "Vec<EditedTask>")]
    change: Vec<Fields>,
    /// Ids
    #[serde(default)]
    remove: Vec<String>,
}

impl Call for EditPlan {
    const NAME: &str = "pde_edit_plan";
    const TITLE: &str = "Edit a plan";
    const DESCRIPTION: &str = "Adds, changes or removes tasks in the latest revision, all or nothing. Others' edits \
        and finished work are kept, and the run goes on with the new tasks.";
    const EFFECT: Effect = Effect::Destroys;
    const REST: &str = REST_OF_A_PLAN;

    fn answer(self, service: &Service, caller: &Caller) -> ToolResult {
        let edits = TaskEdits { add: self.add, change: self.change, remove: self.remove, ..TaskEdits::default() };
        if edits.is_empty() {
            return Err(invalid("add", "there is nothing to add, change or remove", "Give one of the three lists."));
        }
        let size = json!([edits.add, edits.change]).to_string().len();
        Limit::PlanFileBytes.check(size).map_err(|limit| of_field("add", limit))?;
        let (id, reader) = (ResolvedId::Workflow(service.resolve(&self.workflow_id)?.workflow()), user_reader()?);
        let Revised { replaced, stored } = loop {
            let latest = service.revision_of(id)?;
            let plan = edits.applied_to(&latest.plan, &reader)?;
            if let Some(refusal) = refusal_of(&plan).filter(|_| latest.plan.first_error().is_none()) {
                return Ok(refusal);
            }
            match service.revise_from_outside(&latest, plan) {
                // The edits name no revision, so they are made again on the one that came between.
                Err(error) if error.code == Code::RevisionConflict => {}
                revised => break revised?,
            }
        };
        let mut plan = caller.plan(&stored);
        plan["changes"] = replaced.plan.changes_to(&stored.plan).iter().map(ToString::to_string).collect();
        Ok(answer::of(plan))
    }
}
