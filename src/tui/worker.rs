//! Does whatever can wait, away from the thread that draws. Each result comes back as a reply to apply.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use super::workspace::Workspace;
use crate::service::{Code, Connector, Error, Result, Service};

/// How long the next key or frame waits for a result that would change its meaning. Most take a few milliseconds,
/// so keys that are typed ahead act on what they were meant for.
const GRACE: Duration = Duration::from_millis(100);
/// From this age on, the screen says what is being waited for.
pub const SLOW: Duration = Duration::from_millis(400);
const LOOK_AFTER: [Duration; 2] = [Duration::from_millis(1), Duration::from_millis(20)];

/// Says whether the screen has changed.
pub type Reply = Box<dyn FnOnce(&mut Workspace) -> Result<bool> + Send>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// One job at a time, in order, so a read sees every earlier write.
    Database,
    /// A thread and a connection for each request to a real run, as a driver may be stuck.
    Driver,
    /// A thread for each question to a model.
    Model,
    /// A thread for each search or forecast that a person has asked for.
    Search,
    /// A thread for the header's forecast, which nobody waits for.
    Forecast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Urgency {
    /// The person is waiting for it.
    Awaited,
    Background,
}

struct Pending {
    number: u64,
    lane: Lane,
    urgency: Urgency,
    since: Instant,
}

/// Carries a job's reply back, or its panic.
struct ReturnAddress(u64, Sender<(u64, Reply)>);

type DatabaseJob = Box<dyn FnOnce(&Service) + Send>;

pub struct Worker {
    database: Sender<DatabaseJob>,
    connector: Option<Connector>,
    reply_to: Sender<(u64, Reply)>,
    replies: Receiver<(u64, Reply)>,
    /// Oldest first.
    pending: Vec<Pending>,
    submitted: u64,
}

impl ReturnAddress {
    fn answer(self, job: impl FnOnce() -> Reply) {
        let reply = catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|panic| Box::new(move |_| resume_unwind(panic)));
        // Nobody listens once the interface has ended.
        _ = self.1.send((self.0, reply));
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> Result<()> {
    let unstarted = |error| Error::new(Code::IoError, format!("cannot start a thread: {error}"), "Try again.");
    std::thread::Builder::new().spawn(work).map(drop).map_err(unstarted)
}

impl Worker {
    pub fn new(service: Service) -> Result<Self> {
        let ((database, jobs), connector) = (channel::<DatabaseJob>(), service.connector());
        spawn(move || jobs.into_iter().for_each(|job| job(&service)))?;
        let (reply_to, replies) = channel();
        Ok(Self { database, connector, reply_to, replies, pending: Vec::new(), submitted: 0 })
    }

    fn register(&mut self, lane: Lane, urgency: Urgency) -> ReturnAddress {
        self.submitted += 1;
        self.pending.push(Pending { number: self.submitted, lane, urgency, since: Instant::now() });
        ReturnAddress(self.submitted, self.reply_to.clone())
    }

    /// Runs `job` on the database's thread, and later `then` with its result.
    pub fn submit<T: Send + 'static>(
        &mut self,
        urgency: Urgency,
        job: impl FnOnce(&Service) -> T + Send + 'static,
        then: impl FnOnce(&mut Workspace, T) -> Result<bool> + Send + 'static,
    ) {
        let address = self.register(Lane::Database, urgency);
        // Its thread ends only when this sender is dropped.
        _ = self.database.send(Box::new(move |service| address.answer(|| reply(job(service), then))));
    }

    /// The same for a job that the person waits for, and whose result changes the screen.
    pub fn ask<T: Send + 'static>(
        &mut self,
        job: impl FnOnce(&Service) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut Workspace, T) -> Result<()> + Send + 'static,
    ) {
        self.submit(Urgency::Awaited, job, |workspace, found| then(workspace, found?).map(|()| true));
    }

    /// Like [`Self::ask`], for a job that may have to wait for a real run's driver.
    pub fn ask_driver<T: Send + 'static>(
        &mut self,
        job: impl FnOnce(&Service) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut Workspace, T) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let Some(connector) = self.connector.clone() else {
            self.ask(job, then);
            return Ok(());
        };
        self.on_own_thread(Lane::Driver, move || job(&connector.connect()?), |workspace, found| then(workspace, found?))
    }

    pub fn on_own_thread<T: Send + 'static>(
        &mut self,
        lane: Lane,
        job: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut Workspace, T) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let address = self.register(
            lane,
            if matches!(lane, Lane::Driver | Lane::Search) { Urgency::Awaited } else { Urgency::Background },
        );
        let then = |workspace: &mut Workspace, found| then(workspace, found).map(|()| true);
        spawn(move || address.answer(|| reply(job(), then))).inspect_err(|_| _ = self.pending.pop())
    }

    /// A reply that has come, or that comes within the grace of an awaited job.
    pub fn next_reply(&mut self) -> Option<Reply> {
        // A job behind one that is stuck gets no grace of its own.
        let ends = self.pending.iter().filter(|job| job.urgency == Urgency::Awaited).filter_map(|job| {
            Some(if job.lane == Lane::Database { self.oldest(job.lane)? } else { job.since } + GRACE)
        });
        self.reply_within(ends.max().map_or(Duration::ZERO, |end| end.saturating_duration_since(Instant::now())))
    }

    pub fn reply_within(&mut self, patience: Duration) -> Option<Reply> {
        let (number, reply) = self.replies.recv_timeout(patience).ok()?;
        self.pending.retain(|job| job.number != number);
        Some(reply)
    }

    fn oldest(&self, lane: Lane) -> Option<Instant> {
        self.pending.iter().find(|job| job.lane == lane).map(|job| job.since)
    }

    pub fn is_busy(&self, lane: Lane) -> bool {
        self.oldest(lane).is_some()
    }

    /// What has kept a job waiting for long, a model aside.
    pub fn slow_lane(&self) -> Option<Lane> {
        [Lane::Database, Lane::Driver]
            .into_iter()
            .find(|&lane| self.oldest(lane).is_some_and(|since| since.elapsed() > SLOW))
    }

    /// When to look for replies, as nothing else wakes a thread that waits for a key.
    pub fn next_look(&self) -> Option<Instant> {
        self.pending.last().map(|job| Instant::now() + (job.since.elapsed() / 4).clamp(LOOK_AFTER[0], LOOK_AFTER[1]))
    }

    /// A connection for the thread that draws, while it has lent the terminal and draws nothing.
    pub fn connect(&self) -> Result<Service> {
        self.connector.as_ref().map_or_else(Service::in_memory, Connector::connect)
    }

    pub fn stop_waiting_for_drivers(&self) {
        self.connector.iter().for_each(Connector::stop_waiting);
    }
}

fn reply<T: Send + 'static>(found: T, then: impl FnOnce(&mut Workspace, T) -> Result<bool> + Send + 'static) -> Reply {
    Box::new(move |workspace| then(workspace, found))
}
