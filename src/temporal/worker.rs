//! A worker: it hosts workflows, and runs the jobs of one queue.

use std::sync::Arc;
use std::time::Duration;

use temporalio_macros::activities;
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use temporalio_sdk::{Runtime, Worker, WorkerOptions};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::oneshot;

use super::client::{Server, TemporalError};
use super::limits;
use super::protocol::JobInput;
use super::workflow::PdeRun;
use crate::exec::{self, Finished, Models};
use crate::run::{Cause, Ending, ExecutorEvent, Failure};

/// A stop reaches a job with the answer to a heartbeat.
const HEARTBEAT: Duration = Duration::from_millis(500);
/// After this long, another worker takes over a workflow that a dead one held.
const STICKY_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Jobs {
    models: Models,
    log: fn(&str),
}

#[activities]
impl Jobs {
    #[activity(name = "pde-job")]
    pub async fn job(self: Arc<Self>, ctx: ActivityContext, input: JobInput) -> Result<Finished, ActivityError> {
        Ok(self.run(&ctx, input).await)
    }
}

impl Jobs {
    async fn run(&self, ctx: &ActivityContext, JobInput { assignment, most_bytes }: JobInput) -> Finished {
        let (attempt, kind, models) = (assignment.attempt.clone(), assignment.kind.clone(), self.models);
        let name = format!("run {}, {}, attempt {}", assignment.run.short(), attempt.task.as_str(), attempt.number);
        (self.log)(&format!("{name}: began"));
        let ((stop, stopped), (sender, mut outcome)) = (oneshot::channel::<()>(), oneshot::channel());
        let spawned =
            std::thread::Builder::new().spawn(move || _ = sender.send(exec::run_alone(assignment, models, stopped)));
        let (mut stop, mut beats) =
            (Some(stop), tokio::time::interval_at(tokio::time::Instant::now() + HEARTBEAT, HEARTBEAT));
        let outcome = loop {
            tokio::select! {
                outcome = &mut outcome => break spawned.and_then(|_| outcome.map_err(std::io::Error::other)?),
                _ = beats.tick() => drop(ctx.record_heartbeat(()).await),
                () = ctx.cancelled(), if stop.is_some() => drop(stop.take()),
            }
        };
        let mut finished = outcome.unwrap_or_else(|error| {
            let failure =
                Failure { message: format!("the worker could not run it: {error}"), cause: Cause::Precondition };
            Finished { events: vec![kind.ended(attempt.clone(), Ending::Failed(failure))], ..Finished::default() }
        });
        if limits::bytes_of(&finished.events) > limits::PAYLOAD_BYTES / 2 {
            let failure = Failure::of_work("what it left in the shell is too large for Temporal");
            finished.events = vec![kind.ended(attempt, Ending::Failed(failure))];
        }
        let how = match finished.events.last() {
            Some(
                ExecutorEvent::Ended(_, Ending::Failed(Failure { message, .. }))
                | ExecutorEvent::UndoEnded(_, Err(message)),
            ) => message,
            Some(ExecutorEvent::Ended(_, Ending::Stopped)) => "stopped",
            _ => "ended",
        };
        (self.log)(&format!("{name}: {how}"));
        Finished {
            stdout: limits::cut(&finished.stdout, most_bytes),
            stderr: limits::cut(&finished.stderr, most_bytes),
            ..finished
        }
    }
}

/// Serves until Ctrl-C or SIGTERM, which stops its jobs and reports them as interrupted.
pub fn serve(queue: &str, models: Models, log: fn(&str)) -> Result<(), TemporalError> {
    let server = Server::connect()?;
    let failed = |error: &dyn std::fmt::Display| TemporalError::Other(format!("the worker stopped: {error}"));
    server.runtime.block_on(async {
        let runtime = Runtime::from_current_tokio(Default::default()).map_err(|error| failed(&error))?;
        let options = WorkerOptions::new(queue)
            .register_workflow::<PdeRun>()
            .map_err(|error| failed(&error))?
            .register_activities(Jobs { models, log })
            .max_heartbeat_throttle_interval(HEARTBEAT)
            .sticky_queue_schedule_to_start_timeout(STICKY_TIMEOUT)
            .graceful_shutdown_period(Duration::ZERO)
            .build();
        let mut worker = Worker::new(&runtime, server.client.clone(), options).map_err(|error| failed(&error))?;
        let [interrupt, terminate] = [SignalKind::interrupt(), SignalKind::terminate()].map(signal);
        let (mut interrupt, mut terminate) =
            (interrupt.map_err(|error| failed(&error))?, terminate.map_err(|error| failed(&error))?);
        let shut_down = worker.shutdown_handle();
        let until_signal = async {
            tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
            shut_down();
            std::future::pending().await
        };
        log(&format!("Taking tasks from the queue \"{queue}\" at {}. Ctrl-C stops.", server.address));
        tokio::select! { ended = worker.run() => ended.map_err(|error| failed(&error)), ended = until_signal => ended }
    })
}
