//! A router, a provider and a tool that follow a script and record their calls.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use pde::agent::*;
use serde_json::{Value, json};

pub struct ScriptedRouter {
    replies: RefCell<VecDeque<Reply>>,
    calls: RefCell<Vec<Request>>,
}

impl ScriptedRouter {
    pub fn new(replies: impl IntoIterator<Item = Reply>) -> Self {
        Self { replies: RefCell::new(replies.into_iter().collect()), calls: RefCell::default() }
    }

    pub fn saying<const N: usize>(replies: [&str; N]) -> Self {
        Self::new(replies.map(Reply::text))
    }

    pub fn calls(&self) -> Vec<Request> {
        self.calls.borrow().clone()
    }

    /// The conversation as it was last sent.
    pub fn messages(&self) -> Vec<Message> {
        self.calls().pop().unwrap().messages
    }

    pub fn tool_results(&self) -> Vec<ToolResult> {
        let result = |message| if let Message::Tool(_, result) = message { Some(result) } else { None };
        self.messages().into_iter().filter_map(result).collect()
    }
}

impl Router for ScriptedRouter {
    fn complete(&self, request: &Request, _: &Context) -> Result<Reply, Error> {
        self.calls.borrow_mut().push(request.clone());
        Ok(self.replies.borrow_mut().pop_front().expect("the router was called more often than its script allows"))
    }
}

type Outcome = Result<Reply, ProviderError>;

#[derive(Clone)]
pub struct ScriptedProvider {
    outcomes: Arc<Mutex<VecDeque<Outcome>>>,
    calls: Arc<Mutex<Vec<(String, Request)>>>,
}

impl ScriptedProvider {
    pub fn new(outcomes: impl IntoIterator<Item = Outcome>) -> Self {
        Self { outcomes: Arc::new(Mutex::new(outcomes.into_iter().collect())), calls: Arc::default() }
    }

    pub fn answering(text: &str) -> Self {
        Self::new([Ok(Reply::text(text))])
    }

    pub fn rejecting(reason: &str) -> Self {
        Self::new([Err(ProviderError::Rejected(reason.into()))])
    }

    /// Its default model is `NAME-default`.
    pub fn route(&self, name: &str) -> Route {
        Route::new(name, self.clone(), format!("{name}-default"))
    }

    pub fn models(&self) -> Vec<String> {
        self.calls.lock().unwrap().iter().map(|(model, _)| model.clone()).collect()
    }

    pub fn last_request(&self) -> Request {
        self.calls.lock().unwrap().last().unwrap().1.clone()
    }
}

impl Provider for ScriptedProvider {
    fn complete(&self, model: &str, request: &Request, _: &Context) -> Outcome {
        self.calls.lock().unwrap().push((model.into(), request.clone()));
        self.outcomes.lock().unwrap().pop_front().expect("the provider was called more often than its script allows")
    }
}

/// A tool made of a name and a function.
pub struct Function<F>(pub &'static str, pub F);

impl<F: Fn(&Value) -> ToolResult> Tool for Function<F> {
    fn spec(&self) -> ToolSpec {
        ToolSpec::new(self.0, "A tool for tests", json!({"type": "object"}))
    }

    fn call(&self, arguments: &Value, _: &Context) -> ToolResult {
        self.1(arguments)
    }
}

/// One tool, `double`, which doubles `n`.
pub fn doubler() -> Tools {
    let double = |arguments: &Value| match arguments["n"].as_i64() {
        Some(n) => ToolResult::ok(n * 2),
        None => ToolResult::failed("n must be a number"),
    };
    Tools::new().with(Function("double", double))
}

pub fn calling(name: &str, arguments: Value) -> Reply {
    Reply::calling([ToolCall::new(name, arguments)])
}

/// Runs a task, and gives what came of it with all that happened on the way.
pub fn watch(agent: &Agent) -> (Result<Answer, Error>, Vec<Event>) {
    let events = RefCell::new(Vec::new());
    let outcome = agent.run("Do the task", &Context::new().on_event(&|event| events.borrow_mut().push(event)));
    (outcome, events.take())
}

pub fn run(agent: &Agent) -> Result<Answer, Error> {
    watch(agent).0
}

pub fn roles(messages: &[Message]) -> Vec<&'static str> {
    let role = |message: &Message| match message {
        Message::System(_) => "system",
        Message::User(_) => "user",
        Message::Assistant(_) => "assistant",
        Message::Tool(..) => "tool",
        other => panic!("{other:?}"),
    };
    messages.iter().map(role).collect()
}

pub fn words(message: &Message) -> &str {
    match message {
        Message::System(text) | Message::User(text) => text,
        other => panic!("{other:?}"),
    }
}
