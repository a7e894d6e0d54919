//! Blocking calls to the Temporal server that the usual settings name. Each gives up within seconds.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use futures::StreamExt;
use temporalio_client::envconfig::LoadClientConfigProfileOptions;
use temporalio_client::errors::{WorkflowQueryError, WorkflowUpdateError};
use temporalio_client::{
    Client, ClientOptions, Connection, NamespacedClient, QueryRejectCondition, WorkflowExecuteUpdateOptions,
    WorkflowHandle, WorkflowQueryOptions, WorkflowStartOptions, tonic,
};
use temporalio_common::protos::temporal::api::enums::v1::TaskQueueType;
use temporalio_common::protos::temporal::api::taskqueue::v1::TaskQueue;
use temporalio_common::protos::temporal::api::workflowservice::v1::DescribeTaskQueueRequest;

use super::protocol::{Origin, Page, queues_of};
use super::workflow::PdeRun;
use crate::plan::{Plan, RunId, WorkflowId};
use crate::run::Refusal;
use crate::store::{RequestBatch, RequestOutcome};

const SERVER_TIMEOUT: Duration = Duration::from_secs(3);
/// Allows for the workflow to move to another worker, and to be replayed there.
const WORKER_TIMEOUT: Duration = Duration::from_secs(7);
/// A worker that has just been started may not be listed yet.
const LISTING_DELAY: Duration = Duration::from_secs(2);
/// A live worker asks for work at least once a minute.
const LONGEST_POLL_SECONDS: i64 = 75;
const MOST_SEARCHED: usize = 5000;

#[derive(Clone, Debug, thiserror::Error)]
pub enum TemporalError {
    #[error("Temporal's settings cannot be read: {0}")]
    Settings(String),
    #[error("no Temporal server answers at {0}")]
    NoServer(String),
    #[error("no worker takes tasks from the queue \"{0}\"")]
    NoWorker(String),
    /// For a request: it may still be applied.
    #[error("no worker answers for the run on Temporal")]
    NoAnswer,
    #[error("Temporal at {0} does not have the run, or it was terminated there")]
    Gone(String),
    #[error("{0}")]
    Other(String),
}

type Result<T> = std::result::Result<T, TemporalError>;

pub struct Server {
    pub(super) runtime: &'static tokio::runtime::Runtime,
    pub(super) client: Client,
    pub address: String,
}

fn other(error: impl std::fmt::Display) -> TemporalError {
    TemporalError::Other(format!("Temporal says: {}", crate::text::clip(&error.to_string(), 300)))
}

/// Either id finds it.
fn name_of(workflow: WorkflowId, run: RunId) -> String {
    format!("pde/{workflow}/{run}")
}

impl Server {
    /// One connection serves the whole process.
    pub fn connect() -> Result<&'static Self> {
        static RUNTIME: OnceLock<std::io::Result<tokio::runtime::Runtime>> = OnceLock::new();
        static SERVER: OnceLock<Server> = OnceLock::new();
        if let Some(server) = SERVER.get() {
            return Ok(server);
        }
        let runtime =
            RUNTIME.get_or_init(|| tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build());
        let runtime =
            runtime.as_ref().map_err(|error| TemporalError::Other(format!("cannot start a thread: {error}")))?;
        let (connection, options) = ClientOptions::load_from_config(LoadClientConfigProfileOptions::default())
            .map_err(|error| TemporalError::Settings(error.to_string()))?;
        let target = &connection.target;
        let address =
            format!("{}:{}", target.host_str().unwrap_or_default(), target.port_or_known_default().unwrap_or_default());
        let connection = match runtime
            .block_on(async { tokio::time::timeout(SERVER_TIMEOUT, Connection::connect(connection)).await })
        {
            Ok(Ok(connection)) => connection,
            Ok(Err(error)) => {
                let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
                let cause = causes.last().map(ToString::to_string).unwrap_or_default();
                return Err(TemporalError::NoServer(format!("{address} ({})", crate::text::clip(&cause, 200))));
            }
            Err(_) => return Err(TemporalError::NoServer(address)),
        };
        let client = runtime.block_on(async { Client::new(connection, options) }).map_err(other)?;
        Ok(SERVER.get_or_init(|| Self { runtime, client, address }))
    }

    fn within<T>(&self, limit: Duration, call: impl Future<Output = T>) -> Option<T> {
        self.runtime.block_on(async { tokio::time::timeout(limit, call).await.ok() })
    }

    fn has_worker(&self, queue: &str) -> Result<bool> {
        let request = DescribeTaskQueueRequest {
            namespace: self.client.namespace(),
            task_queue: Some(TaskQueue { name: queue.into(), ..TaskQueue::default() }),
            task_queue_type: TaskQueueType::Activity.into(),
            ..DescribeTaskQueueRequest::default()
        };
        let mut service = self.client.connection().workflow_service();
        let described = match self.within(SERVER_TIMEOUT, service.describe_task_queue(tonic::Request::new(request))) {
            Some(Ok(described)) => described.into_inner(),
            Some(Err(status)) if status.code() != tonic::Code::Unavailable => return Err(other(status.message())),
            _ => return Err(TemporalError::NoServer(self.address.clone())),
        };
        let earliest = jiff::Timestamp::now().as_second() - LONGEST_POLL_SECONDS;
        Ok(described.pollers.iter().any(|poller| poller.last_access_time.is_none_or(|time| time.seconds >= earliest)))
    }

    pub fn check_workers(&self, plan: &Plan) -> Result<()> {
        let began = Instant::now();
        for queue in queues_of(plan) {
            while !self.has_worker(&queue)? {
                if began.elapsed() > LISTING_DELAY {
                    return Err(TemporalError::NoWorker(queue));
                }
                std::thread::sleep(Duration::from_millis(100));
            }
        }
        Ok(())
    }

    pub fn start(&self, origin: Origin) -> Result<()> {
        let queue = queues_of(&origin.plan).into_iter().next().unwrap_or_default();
        let options = WorkflowStartOptions::new(queue, name_of(origin.record.workflow, origin.record.id)).build();
        let started = self.within(WORKER_TIMEOUT, self.client.start_workflow(PdeRun::run, origin, options));
        started.ok_or_else(|| TemporalError::NoServer(self.address.clone()))?.map(drop).map_err(other)
    }

    /// The newest run whose own id, or whose workflow's, begins so.
    pub fn find(&self, prefix: &str) -> Result<Option<(WorkflowId, RunId)>> {
        let ids = |name: &str| {
            let (workflow, run) = name.strip_prefix("pde/")?.split_once('/')?;
            (workflow.starts_with(prefix) || run.starts_with(prefix)).then_some(())?;
            Some((workflow.parse::<uuid::Uuid>().ok()?.into(), run.parse::<uuid::Uuid>().ok()?.into()))
        };
        let search = async {
            let mut runs =
                self.client.list_workflows("WorkflowType = 'pde-run'", Default::default()).take(MOST_SEARCHED);
            while let Some(run) = runs.next().await {
                if let Some(found) = ids(run.map_err(other)?.id()) {
                    return Ok(Some(found));
                }
            }
            Ok(None)
        };
        self.within(WORKER_TIMEOUT, search).ok_or_else(|| TemporalError::NoServer(self.address.clone()))?
    }

    fn handle(&self, (workflow, run): (WorkflowId, RunId)) -> WorkflowHandle<Client, PdeRun> {
        self.client.get_workflow_handle(name_of(workflow, run))
    }

    /// Tells a silent server from a silent worker.
    fn silence(&self) -> TemporalError {
        self.has_worker(super::USUAL_QUEUE).err().unwrap_or(TemporalError::NoAnswer)
    }

    fn query<T>(&self, call: impl Future<Output = std::result::Result<T, WorkflowQueryError>>) -> Result<T> {
        match self.within(WORKER_TIMEOUT, call) {
            Some(Ok(answer)) => Ok(answer),
            Some(Err(WorkflowQueryError::NotFound(_) | WorkflowQueryError::Rejected { .. })) => {
                Err(TemporalError::Gone(self.address.clone()))
            }
            Some(Err(WorkflowQueryError::Rpc(status))) if status.code() == tonic::Code::InvalidArgument => {
                Err(other(status.message()))
            }
            Some(Err(WorkflowQueryError::Rpc(_))) | None => Err(self.silence()),
            Some(Err(error)) => Err(other(error)),
        }
    }

    pub fn origin(&self, run: (WorkflowId, RunId)) -> Result<Origin> {
        self.query(self.handle(run).query(PdeRun::origin, (), WorkflowQueryOptions::default()))
    }

    pub fn entries(&self, run: (WorkflowId, RunId), first: usize) -> Result<Page> {
        let options =
            WorkflowQueryOptions::builder().reject_condition(QueryRejectCondition::NotCompletedCleanly).build();
        self.query(self.handle(run).query(PdeRun::entries, first, options))
    }

    /// The client's own retries keep the id, so the request is applied once at most.
    pub fn request(&self, run: (WorkflowId, RunId), batch: RequestBatch) -> Result<RequestOutcome> {
        if super::limits::bytes_of(&batch) > super::limits::PAYLOAD_BYTES * 3 / 2 {
            return Err(TemporalError::Other("the request is too large for Temporal".into()));
        }
        let options = WorkflowExecuteUpdateOptions::builder().update_id(uuid::Uuid::new_v4().to_string()).build();
        match self.within(WORKER_TIMEOUT, self.handle(run).execute_update(PdeRun::request, batch, options)) {
            Some(Ok(outcome)) => Ok(outcome),
            Some(Err(WorkflowUpdateError::NotFound(_))) => Ok(Err(Refusal::Ended)),
            Some(Err(WorkflowUpdateError::Rpc(_))) | None => Err(self.silence()),
            Some(Err(error)) => Err(other(error)),
        }
    }
}
