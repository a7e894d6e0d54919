//! Agents and models: the library on a scripted router, and the adapters and the binary on a loopback server.

#[path = "../support/mod.rs"]
pub mod support;

mod script;
mod server;

mod changing;
mod choosing;
mod contracts;
mod edge_cases;
mod fallback_chain;
mod generic_agent;
mod model_hints;
mod providers;
mod router_injection;
mod tool_loop;

mod adapters;
mod config;
mod file_tools;
mod interface;
mod planning;
mod real_runs;
mod transport;
