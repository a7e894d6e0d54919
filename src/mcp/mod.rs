//! The MCP server: agents plan and report through the same service and database as the interface.

mod answer;
mod arguments;
mod batches;
mod brief;
mod resources;
mod schema;
mod tools;
mod transport;

use std::io::IsTerminal;
use std::path::PathBuf;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, ListResourcesResult, ListToolsResult,
    PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::Mutex;

use crate::service::{self, Code, Error};

const INSTRUCTIONS: &str = "\
pde turns a request into tasks and keeps track of them while you do the work; a person may be watching. The loop:
1. Plan: pde_decompose with the request in plain words, or pde_submit_plan with tasks of your own. Keep the workflowId.
2. pde_next_tasks with claim: true gives you a task, its prompt and the outputs of what it builds on.
3. Do it yourself, then pde_report_task: done with an output for later tasks, or failed with the reason.
4. Repeat from 2 until the status is completed. If a task has failed for good, choose with pde_resume_workflow.
Pass detail: \"brief\" with every call: the answer then stays under 20,000 characters, and its `rest` says how to get more.
Beside other agents, claim with a worker name, and give the task's claimId in each report. Report the status progress \
within every leaseSeconds, or the task goes to another. pde_edit_plan adds work that you find on the way.
An answer's `next` says what to do. pde never runs a command for you, and pde_execute_stage is only a rehearsal.";

/// Serves stdio until the client closes it.
pub fn serve(database: Option<PathBuf>) -> service::Result<()> {
    fn broken(error: impl std::fmt::Display) -> Error {
        Error::new(Code::IoError, format!("the MCP server stopped: {error}"), "Start it again from an MCP client.")
    }
    if std::io::stdin().is_terminal() {
        eprintln!("pde is waiting for an MCP client on stdin. Add the command `pde mcp` to yours; Ctrl-D ends this.");
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().map_err(broken)?;
    let ending = runtime.block_on(async {
        match (Server { database, turn: Mutex::new(()) }).serve(transport::stdio()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(broken),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(broken(error)),
        }
    });
    // A read of stdin cannot be cancelled, and would hold an orderly shutdown.
    runtime.shutdown_background();
    ending
}

/// Keeps nothing between calls: each opens the database, so a restart loses nothing and a mended file is noticed.
struct Server {
    database: Option<PathBuf>,
    /// Calls take effect in the order in which they came.
    turn: Mutex<()>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_resources().enable_tools().build())
            .with_server_info(Implementation::new("pde", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::list()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = tools::named(&request.name)?;
        let (database, arguments) = (self.database.clone(), request.arguments.unwrap_or_default());
        let _turn = self.turn.lock().await;
        let answered =
            tokio::task::spawn_blocking(move || tool(database.as_deref(), arguments, &|| context.ct.is_cancelled()))
                .await;
        let answer = answered.map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        Ok(answer.into())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::with_all_items(resources::list()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        resources::read(&request.uri).map(Into::into)
    }
}
