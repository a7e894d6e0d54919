//! An agent's attempt in a scenario. Only the providers are scripted: the router, the loop, the file tools and the
//! contract are those of a real run. It has a folder of its own and no shell, so it runs no command.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;

use serde::Deserialize;
use serde_json::json;

use super::action::task_in;
use crate::agent::{self, Agent, Chain, Context, Provider, ProviderError, Reply, Request, Route, ToolCall, Tools};
use crate::format;
use crate::plan::Work;
use crate::run::{Cause, Ending, ExecutorEvent, Failure, Progress, Run};

/// A script has no tokenizer, so its counts are this rule of thumb.
const BYTES_PER_TOKEN: usize = 4;

#[derive(Clone, Debug)]
pub struct AgentScript {
    pub task: String,
    pub providers: Vec<ProviderScript>,
    /// The names and contents of what is in its folder.
    pub files: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProviderScript {
    name: String,
    model: String,
    #[serde(default)]
    aliases: BTreeMap<String, String>,
    replies: Vec<ScriptedReply>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ScriptedReply {
    Text(String),
    Busy(String),
    Refusal(String),
}

struct Scripted(Mutex<VecDeque<ScriptedReply>>);

impl Provider for Scripted {
    fn complete(&self, _: &str, request: &Request, _: &Context) -> Result<Reply, ProviderError> {
        let tokens = |text: &str| text.len().div_ceil(BYTES_PER_TOKEN) as u64;
        match self.0.lock().ok().and_then(|mut lines| lines.pop_front()) {
            Some(ScriptedReply::Text(text)) => {
                Ok(Reply::text(&text).tokens(tokens(&request.transcript()), tokens(&text)))
            }
            Some(ScriptedReply::Busy(reason)) => Err(ProviderError::Busy(reason, None)),
            Some(ScriptedReply::Refusal(words)) => Err(ProviderError::Refused(words)),
            None => Err(ProviderError::Rejected("its script has no more replies".into())),
        }
    }
}

impl AgentScript {
    /// The attempt's executor events. A success has no final event: it ends at its estimate, like any simulated work.
    pub fn executor_events(&self, run: &Run) -> Result<VecDeque<ExecutorEvent>, String> {
        let (plan, task) = (run.plan(), task_in(run.plan(), &self.task)?);
        let index = plan.named(&self.task).filter(|&index| run.task(index).progress == Progress::Running);
        let (Some(index), Work::Agent(spec)) = (index, &task.work) else {
            return Err(format!("{} is not an agent's task that is running", task.label()));
        };
        let folder = tempfile::tempdir().map_err(|error| format!("cannot make a folder for the agent: {error}"))?;
        let executor_events = RefCell::new(VecDeque::new());
        let tell = |event: agent::Event| {
            executor_events.borrow_mut().push_back(ExecutorEvent::Agent(run.attempt(index), event.into_note()))
        };
        let cx = Context::new().in_folder(folder.path()).on_event(&tell);
        self.write_files(&cx)?;

        let chain = Chain::new(self.providers.iter().map(ProviderScript::route));
        let outcome =
            Agent::for_task(task, spec).and_then(|agent| agent.router(&chain).run(&format::prompt(plan, index), &cx));
        let mut executor_events = executor_events.take();
        if let Err(error) = outcome {
            let cause = if matches!(error, agent::Error::Precondition(_)) { Cause::Precondition } else { Cause::Work };
            executor_events.push_back(ExecutorEvent::Ended(
                run.attempt(index),
                Ending::Failed(Failure { message: error.to_string(), cause }),
            ));
        }
        Ok(executor_events)
    }

    /// With the agent's own tool, which keeps them inside the folder.
    fn write_files(&self, cx: &Context) -> Result<(), String> {
        let tools = Tools::standard(["write_file"]).map_err(|error| error.to_string())?;
        let write =
            |(path, content)| tools.call(&ToolCall::new("write_file", json!({"path": path, "content": content})), cx);
        self.files.iter().map(write).find_map(|result| result.error).map_or(Ok(()), Err)
    }
}

impl ProviderScript {
    /// No retries: a demo never waits on the real clock.
    fn route(&self) -> Route {
        let provider = Scripted(Mutex::new(self.replies.iter().cloned().collect()));
        let route =
            Route::new(format!("{} (scripted)", self.name), provider, &self.model).retries(0).native_tools(false);
        self.aliases.iter().fold(route, |route, (alias, model)| route.alias(alias, model))
    }
}
