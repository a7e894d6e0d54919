//! The workflow: it turns a [`Host`]'s orders into activities and timers, and their ends back into events.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::Poll;
use std::time::Duration;

use temporalio_common::RetryPolicy;
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{
    ActivityCancellationType, ActivityExecutionError, ActivityOptions, SyncWorkflowContext, TimeoutType,
    WaitConditionOptions, WorkflowCancellationToken, WorkflowContext, WorkflowContextView, WorkflowResult,
};

use super::host::{Host, Order};
use super::protocol::{JobInput, Origin, Page};
use super::worker::Jobs;
use crate::exec::{Assignment, Finished};
use crate::plan::Millis;
use crate::run::{Cause, Ending, Failure, Request};
use crate::store::{Attribution, RequestBatch, RequestOutcome};

/// The worker enforces a task's own timeout.
const LONGEST_JOB: Duration = Duration::from_secs(365 * 24 * 3600);
const LONGEST_WAIT_FOR_WORKER: Millis = Millis(600_000);

type Waiting<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;

#[workflow]
pub struct PdeRun {
    host: Host,
    has_news: bool,
}

#[workflow_methods]
impl PdeRun {
    #[init]
    fn new(_: &WorkflowContextView, origin: Origin) -> Self {
        Self { host: Host::new(origin), has_news: false }
    }

    #[run(name = "pde-run")]
    pub async fn run(ctx: &mut WorkflowContext<Self>) -> WorkflowResult<()> {
        drive(ctx).await;
        Ok(())
    }

    #[update]
    pub fn request(&mut self, ctx: &mut SyncWorkflowContext<Self>, batch: RequestBatch) -> RequestOutcome {
        self.has_news = true;
        self.host.set_time(ctx.workflow_time());
        self.host.apply(&batch)
    }

    #[query]
    pub fn entries(&self, _ctx: &WorkflowContextView, first: usize) -> Page {
        self.host.page(first)
    }

    #[query]
    pub fn origin(&self, _ctx: &WorkflowContextView) -> Origin {
        self.host.origin.clone()
    }
}

struct Running<'a> {
    assignment: Assignment,
    queue: String,
    stop: WorkflowCancellationToken,
    ending: Waiting<'a, Result<Finished, ActivityExecutionError>>,
}

enum Wake {
    Ended(usize, Finished),
    /// By Temporal's own tools.
    Cancelled,
    TimeIsUp,
    Request,
}

async fn drive(ctx: &WorkflowContext<PdeRun>) {
    let (mut jobs, mut timer): (Vec<Running>, Option<(Millis, Waiting<()>)>) = (Vec::new(), None);
    let mut cancelled: Option<Waiting<()>> = Some(Box::pin(async { _ = ctx.cancelled().await }));
    ctx.state_mut(|state| state.host.set_time(ctx.workflow_time()));
    loop {
        for order in ctx.state_mut(|state| (state.has_news = false, state.host.advance(ctx.history_length())).1) {
            match order {
                Order::Start { queue, input } => jobs.push(start(ctx, queue, *input)),
                Order::Stop(task) => {
                    let is_meant =
                        |job: &&Running| task.as_ref().is_none_or(|task| job.assignment.attempt.task == *task);
                    jobs.iter().filter(is_meant).for_each(|job| job.stop.cancel());
                }
            }
        }
        if ctx.state(|state| state.host.has_ended()) {
            return;
        }
        let next_timer = ctx.state(|state| state.host.next_timer());
        if let Some((due, wait)) = next_timer.filter(|(due, _)| timer.as_ref().is_none_or(|(set, _)| due < set)) {
            let fired = ctx.timer(Duration::from(wait));
            timer = Some((due, Box::pin(async { _ = fired.await })));
        }
        let uncancellable =
            WaitConditionOptions::builder().cancellation_token(WorkflowCancellationToken::new()).build();
        let mut request = pin!(ctx.wait_condition_with_options(|state| state.has_news, uncancellable));
        // Always in this order, so that a replay takes the same turns.
        let wake = poll_fn(|task| {
            if request.as_mut().poll(task).is_ready() {
                return Poll::Ready(Wake::Request);
            }
            for (place, job) in jobs.iter_mut().enumerate() {
                if let Poll::Ready(outcome) = job.ending.as_mut().poll(task) {
                    return Poll::Ready(Wake::Ended(place, outcome.unwrap_or_else(|error| unfinished(job, &error))));
                }
            }
            if cancelled.take_if(|cancelled| cancelled.as_mut().poll(task).is_ready()).is_some() {
                return Poll::Ready(Wake::Cancelled);
            }
            timer
                .take_if(|(_, fired)| fired.as_mut().poll(task).is_ready())
                .map_or(Poll::Pending, |_| Poll::Ready(Wake::TimeIsUp))
        })
        .await;
        ctx.state_mut(|PdeRun { host, .. }| {
            host.set_time(ctx.workflow_time());
            match wake {
                Wake::Ended(place, finished) => host.finish(jobs.remove(place).assignment, finished),
                Wake::Cancelled => {
                    let attribution =
                        Attribution { reason: Some("cancelled on Temporal".into()), ..Attribution::default() };
                    _ = host.apply(&RequestBatch { attribution, ..Request::Cancel.into() });
                }
                Wake::TimeIsUp | Wake::Request => {}
            }
        });
    }
}

fn start(ctx: &WorkflowContext<PdeRun>, queue: String, input: JobInput) -> Running<'_> {
    let (stop, assignment) = (WorkflowCancellationToken::new(), input.assignment.clone());
    let options = ActivityOptions::with_start_to_close_timeout(LONGEST_JOB)
        .task_queue(queue.clone())
        .summary(crate::text::clip(assignment.attempt.task.as_str(), 80))
        .schedule_to_start_timeout(LONGEST_WAIT_FOR_WORKER.into())
        .heartbeat_timeout(ctx.state(|state| state.host.origin.heartbeat_timeout).into())
        // Retries are the run's own.
        .retry_policy(RetryPolicy::builder().maximum_attempts(1).build())
        // Otherwise an undo could overlap the command that it undoes.
        .cancellation_type(ActivityCancellationType::WaitCancellationCompleted)
        .cancellation_token(stop.clone())
        .build();
    Running { assignment, queue, stop, ending: Box::pin(ctx.execute_activity(Jobs::job, input, options)) }
}

/// A job that gave no result may have done any part of its work, unless no worker ever took it.
fn unfinished(job: &Running, error: &ActivityExecutionError) -> Finished {
    let (ending, stderr) = match error.as_timeout().map(|timeout| timeout.timeout_type()) {
        Some(TimeoutType::ScheduleToStart) => {
            let message =
                format!("no worker took it from the queue \"{}\" within {LONGEST_WAIT_FOR_WORKER}", job.queue);
            (Ending::Failed(Failure { message, cause: Cause::Precondition }), String::new())
        }
        Some(_) => (Ending::Stopped, "[pde: its worker stopped answering, and the command may have gone on]\n".into()),
        None => (Ending::Stopped, format!("[pde: {error}]\n")),
    };
    let events = vec![job.assignment.kind.ended(job.assignment.attempt.clone(), ending)];
    Finished { events, stderr, ..Finished::default() }
}

#[cfg(test)]
mod tests {
    use temporalio_client::WorkflowHistory;
    use temporalio_sdk::workflow_replayer::{WorkflowReplayer, WorkflowReplayerOptions};

    /// A failure here means that runs which are open on a server would break. docs/temporal.md says what to do.
    #[tokio::test]
    async fn a_recorded_history_replays() {
        let history = WorkflowHistory::from_json(include_bytes!("../../tests/fixtures/temporal-history.json")).unwrap();
        let options = WorkflowReplayerOptions::new().register_workflow::<super::PdeRun>().unwrap().build();
        WorkflowReplayer::new(options).unwrap().replay_workflow(history).await.unwrap();
    }
}
