//! Gives each job of an order the earliest time that the jobs before it leave.

use super::Moment;
use super::problem::{JobState, Problem};
use crate::plan::Millis;

/// The job whose end let another start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Input(usize),
    /// One person does both, or they may not overlap. The two could change places.
    Turn(usize),
}

impl Cause {
    pub fn job(self) -> usize {
        let (Self::Input(job) | Self::Turn(job)) = self;
        job
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Placed {
    /// Of what is left of it.
    pub start: Moment,
    pub end: Moment,
    /// When its inputs had ended.
    pub ready: Moment,
    pub cause: Option<Cause>,
    /// Its worker's jobs before and after it.
    pub previous: Option<usize>,
    pub next: Option<usize>,
}

/// Lower is better: first the time by which tasks miss their own due dates, then the finish.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score {
    pub overdue: Millis,
    pub finish: Moment,
}

#[derive(Clone, Debug)]
pub struct Placement {
    pub order: Vec<usize>,
    /// Each job's place in `order`.
    pub place: Vec<usize>,
    pub jobs: Vec<Placed>,
    pub score: Score,
    /// The job to do that ends last.
    pub last: Option<usize>,
}

pub fn places(order: &[usize]) -> Vec<usize> {
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &job)| places[job] = place);
    places
}

impl Placement {
    pub fn new(problem: &Problem, order: Vec<usize>) -> Self {
        let (place, jobs) = (places(&order), vec![Placed::default(); order.len()]);
        let mut placement = Self { order, place, jobs, score: Score::default(), last: None };
        placement.update(problem);
        placement
    }

    pub fn update(&mut self, problem: &Problem) {
        self.update_with(problem, &mut |job| problem.jobs[job].length.left());
    }

    pub fn update_with(&mut self, problem: &Problem, length: &mut dyn FnMut(usize) -> Millis) {
        let mut latest_of: Vec<Option<usize>> = vec![None; problem.workers];
        (self.score, self.last) = (Score { overdue: Millis::ZERO, finish: Moment(i64::MIN) }, None);
        for (place, &number) in self.order.iter().enumerate() {
            let job = &problem.jobs[number];
            let (mut ready, mut cause) = (Moment(i64::MIN), None);
            for &input in &job.inputs {
                if self.jobs[input].end > ready {
                    (ready, cause) = (self.jobs[input].end, Some(Cause::Input(input)));
                }
            }
            let previous = job.worker.and_then(|worker| latest_of[worker].replace(number));
            let mut free = ready;
            for other in job.excluded.iter().copied().filter(|&other| self.place[other] < place).chain(previous) {
                if self.jobs[other].end > free {
                    (free, cause) = (self.jobs[other].end, Some(Cause::Turn(other)));
                }
            }
            let (start, end) = match job.state {
                JobState::Done(start, end) => (start, end),
                JobState::LeftOut => (free, free),
                JobState::Open | JobState::Started(_) => {
                    cause = cause.filter(|_| free >= job.earliest);
                    problem.place(job, free.max(job.earliest), length(number))
                }
            };
            previous.into_iter().for_each(|previous| self.jobs[previous].next = Some(number));
            self.jobs[number] = Placed { start, end, ready, cause, previous, next: None };
            self.score.finish = self.score.finish.max(end);
            self.score.overdue = self.score.overdue + job.due.map_or(Millis::ZERO, |due| end.since(due));
            if job.is_to_do() && self.last.is_none_or(|last| end >= self.jobs[last].end) {
                self.last = Some(number);
            }
        }
        if self.score.finish == Moment(i64::MIN) {
            self.score.finish = problem.origin;
        }
    }

    /// The job, the one that let it start, and so on back.
    pub fn chain_from(&self, job: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(job), |&job| self.jobs[job].cause.map(Cause::job))
    }

    /// Puts `later` before `earlier`, with all that waits for that. `false` if it waits for it itself.
    /// The times are stale until the next update.
    pub fn swap(&mut self, problem: &Problem, earlier: usize, later: usize) -> bool {
        let (first, last) = (self.place[earlier], self.place[later]);
        if problem.jobs[earlier].state != JobState::Open {
            return false;
        }
        let mut follows = vec![false; last - first + 1];
        follows[0] = true;
        for place in first + 1..=last {
            let number = self.order[place];
            let job = &problem.jobs[number];
            let turns = job.excluded.iter().copied().chain(self.jobs[number].previous);
            let mut before =
                job.inputs.iter().copied().chain(turns.filter(|&other| (other, number) != (earlier, later)));
            follows[place - first] =
                before.any(|other| (first..place).contains(&self.place[other]) && follows[self.place[other] - first]);
        }
        if follows[last - first] {
            return false;
        }
        let window = self.order[first..=last].to_vec();
        let part = |wanted: bool| window.iter().zip(&follows).filter(move |(_, follows)| **follows == wanted);
        for (place, (&job, _)) in (first..).zip(part(false).chain(part(true))) {
            (self.order[place], self.place[job]) = (job, place);
        }
        true
    }
}

/// A placement on the plan's calendar, where nights and weekends take no room.
pub struct Tails {
    /// In working time.
    pub end: Vec<i64>,
    pub length: Vec<i64>,
    /// From each job's start to the finish, along the longest chain of inputs and turns.
    pub tail: Vec<i64>,
}

impl Tails {
    /// `beyond` is what each job's own end counts for on top of what follows it.
    pub fn of(problem: &Problem, placement: &Placement, beyond: &[i64]) -> Self {
        let count = problem.jobs.len();
        let mut tails = Self { end: vec![0; count], length: vec![0; count], tail: vec![0; count] };
        for (place, &number) in placement.order.iter().enumerate().rev() {
            let (job, placed) = (&problem.jobs[number], &placement.jobs[number]);
            let worked = |at: Moment| problem.calendars[0].worked(at.max(Moment(0)));
            // Time in which its person is away counts as part of it.
            let free = placed.cause.map_or(job.earliest, |cause| placement.jobs[cause.job()].end);
            tails.end[number] = worked(placed.end);
            tails.length[number] = if job.is_to_do() { tails.end[number] - worked(free) } else { 0 };
            let turns = job.excluded.iter().copied().filter(|&other| placement.place[other] > place).chain(placed.next);
            let after = job.outputs.iter().copied().chain(turns).map(|later| tails.tail[later]);
            tails.tail[number] = tails.length[number] + after.fold(beyond[number], i64::max);
        }
        tails
    }
}
