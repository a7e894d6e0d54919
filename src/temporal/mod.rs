//! Real runs on Temporal. One workflow hosts the run's own state machine, and each job is an activity with one try.

mod client;
mod host;
mod limits;
mod protocol;
mod worker;
mod workflow;

pub use client::{Server, TemporalError};
pub use limits::check_size;
pub use protocol::{Origin, Page, USUAL_QUEUE, queues_of};
pub use worker::serve;
