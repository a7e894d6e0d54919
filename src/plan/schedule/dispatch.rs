//! A first order: whenever a person is free, they take the most urgent of their jobs that are ready.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Moment;
use super::problem::{JobState, Problem};

/// At one moment, every job arrives before anybody chooses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Happening {
    Arrives(usize),
    IsFree(usize),
}

struct Dispatcher<'a> {
    problem: &'a Problem,
    /// For each job, the one that wants to follow it.
    follower: Vec<Option<usize>>,
    /// How many inputs and wishes each job still waits for.
    open: Vec<usize>,
    ready: Vec<Moment>,
    agenda: BinaryHeap<Reverse<(Moment, Happening)>>,
    order: Vec<usize>,
}

/// Every job after its inputs, and after the job that `wishes` names for it unless that would make a circle.
pub fn order(problem: &Problem, urgency: &[i64], wishes: &[Option<usize>]) -> Vec<usize> {
    let jobs = &problem.jobs;
    let mut dispatcher = Dispatcher {
        problem,
        follower: vec![None; jobs.len()],
        open: jobs.iter().zip(wishes).map(|(job, wish)| job.inputs.len() + usize::from(wish.is_some())).collect(),
        ready: jobs.iter().map(|job| job.earliest).collect(),
        agenda: BinaryHeap::new(),
        order: Vec::with_capacity(jobs.len()),
    };
    for (job, wish) in wishes.iter().enumerate() {
        wish.iter().for_each(|&earlier| dispatcher.follower[earlier] = Some(job));
        dispatcher.arrive_if_ready(job);
    }
    let mut queues = vec![BinaryHeap::new(); problem.workers];
    let mut free_at = vec![Moment(i64::MIN); problem.workers];
    let mut stuck = problem.topological.iter().copied();
    while dispatcher.order.len() < jobs.len() {
        match dispatcher.agenda.pop() {
            Some(Reverse((at, Happening::Arrives(job)))) => match jobs[job].worker {
                None => _ = dispatcher.take(job, at),
                Some(worker) => {
                    queues[worker].push((jobs[job].state != JobState::Open, urgency[job], Reverse(job)));
                    dispatcher.agenda.push(Reverse((at.max(free_at[worker]), Happening::IsFree(worker))));
                }
            },
            Some(Reverse((at, Happening::IsFree(worker)))) if at >= free_at[worker] => {
                if let Some((.., Reverse(job))) = queues[worker].pop() {
                    free_at[worker] = dispatcher.take(job, at);
                    dispatcher.agenda.push(Reverse((free_at[worker], Happening::IsFree(worker))));
                }
            }
            Some(_) => {}
            None => {
                // The first job that is left has all its inputs, so only its wish holds it.
                let Some(job) = stuck.find(|&job| dispatcher.open[job] > 0) else { break };
                wishes[job].into_iter().for_each(|earlier| dispatcher.follower[earlier] = None);
                dispatcher.open[job] = 0;
                dispatcher.arrive_if_ready(job);
            }
        }
    }
    // Work that has begun waits for nothing, so it goes before all that it could hold up.
    let (mut begun, rest): (Vec<_>, Vec<_>) =
        dispatcher.order.into_iter().partition(|&job| matches!(jobs[job].state, JobState::Started(_)));
    begun.extend(rest);
    begun
}

impl Dispatcher<'_> {
    fn arrive_if_ready(&mut self, job: usize) {
        if self.open[job] == 0 {
            self.agenda.push(Reverse((self.ready[job], Happening::Arrives(job))));
        }
    }

    /// Returns when the job ends.
    fn take(&mut self, number: usize, at: Moment) -> Moment {
        let job = &self.problem.jobs[number];
        let end = if job.is_to_do() { self.problem.place(job, at, job.length.left()).1 } else { at };
        self.order.push(number);
        for later in job.outputs.iter().copied().chain(self.follower[number]) {
            self.ready[later] = self.ready[later].max(end);
            self.open[later] -= 1;
            self.arrive_if_ready(later);
        }
        end
    }
}
