//! Language models as workers: a router over providers, an agent with tools, and contracts around its work.
//!
//! An [`Agent`] has a role and is given a [`Router`]. It sends a task, runs the [`Tools`] that the model asks for, and
//! returns an [`Answer`] that meets its [`Contract`]. [`Chain`] is the router that pde uses: it tries [`Provider`]s in
//! order. Every call blocks; a [`Context`] says where it works, when to stop and whom to tell.
//!
//! ```
//! use pde::agent::{Agent, Check, Context, Contract, Error, Reply, Request, Router};
//!
//! struct Yes;
//!
//! impl Router for Yes {
//!     fn complete(&self, _: &Request, _: &Context) -> Result<Reply, Error> {
//!         Ok(Reply::text(r#"Here it is: {"verdict": "ship"}"#))
//!     }
//! }
//!
//! let contract = Contract::new().ensures([Check::JsonFields(vec!["verdict".into()])]);
//! let agent = Agent::new("reviewer").router(&Yes).contract(contract);
//! let answer = agent.run("Review the change", &Context::new())?;
//! assert_eq!(answer.json.unwrap()["verdict"], "ship");
//! # Ok::<(), Error>(())
//! ```

mod chain;
mod checks;
mod command;
mod config;
mod context;
mod contract;
mod discovery;
mod error;
mod http;
mod json;
mod message;
pub(crate) mod planning;
mod secrets;
mod tools;
mod work;
mod written_calls;

pub use chain::{Chain, Provider, Route, Router};
pub(crate) use checks::{Evidence, Exit, verify};
pub(crate) use config::CONFIG_FILE;
pub use context::{Context, Event, Shell, ShellOutput};
pub use contract::Contract;
pub(crate) use discovery::ModelOffer;
pub use error::{Error, ProviderError};
pub use json::{JsonError, extract_json};
pub use message::{Message, Reply, Request, ToolCall, ToolResult, ToolSpec};
pub(crate) use tools::bounded;
pub use tools::{Tool, Tools};
pub use work::{Agent, Answer, Hooks};

pub use crate::plan::Check;
