//! Searches for a good order of each person's jobs: a tabu search that swaps neighbours on the critical chain, after
//! Nowicki and Smutnicki (1996). It counts its steps and not the time, so it gives the same answer on every machine.

use std::collections::VecDeque;

use super::placement::{Cause, Placement, Score, Tails};
use super::problem::{JobState, Problem};
use super::{Moment, dispatch};

/// Jobs and links that a search may look at. A larger plan gets fewer moves.
const STEPS: usize = 700_000;
/// Moves without a better order, for each job that has a worker, after which it gives up.
const PATIENCE: usize = 6;
const TABU_MOVES: std::ops::Range<usize> = 6..14;
/// An order that people already know is changed in more places than this only to win [`WORTH_RESHUFFLING`].
const SMALL_CHANGE: usize = 6;
/// As a share of the time to the finish.
const WORTH_RESHUFFLING: f64 = 0.04;

/// Each person's jobs in the order of `ranks`, as far as the links allow. Jobs with no rank go in as written.
pub fn following(problem: &Problem, ranks: &[Option<usize>]) -> Placement {
    let mut ranked: Vec<(usize, usize)> =
        ranks.iter().enumerate().filter_map(|(job, rank)| Some(((*rank)?, job))).collect();
    ranked.sort_unstable();
    let (mut latest_of, mut wishes) = (vec![None; problem.workers], vec![None; ranks.len()]);
    for (_, job) in ranked.into_iter().filter(|&(_, job)| problem.jobs[job].state == JobState::Open) {
        wishes[job] = problem.jobs[job].worker.and_then(|worker| latest_of[worker].replace(job));
    }
    Placement::new(problem, dispatch::order(problem, &vec![0; ranks.len()], &wishes))
}

/// Whoever is free takes the job with the longest way ahead, as a run does.
pub fn longest_first(problem: &Problem) -> Placement {
    let mut ahead = vec![0; problem.jobs.len()];
    for &number in problem.topological.iter().rev() {
        let job = &problem.jobs[number];
        let own = if job.is_to_do() { job.length.left().0.cast_signed() } else { 0 };
        ahead[number] = own.saturating_add(job.outputs.iter().map(|&later| ahead[later]).max().unwrap_or(0));
    }
    Placement::new(problem, dispatch::order(problem, &ahead, &vec![None; ahead.len()]))
}

/// The best order found, changed from `usual` only where that gains. If people know `usual` already, a small gain
/// is not worth a large change.
pub fn improved(problem: &Problem, usual: Placement, is_known: bool) -> Placement {
    if !usual.jobs.iter().any(|placed| matches!(placed.cause, Some(Cause::Turn(_)))) {
        return usual;
    }
    let size: usize = problem.jobs.iter().map(|job| 1 + job.inputs.len() + job.excluded.len()).sum();
    let other = longest_first(problem);
    let mut best = if other.score < usual.score { other } else { usual.clone() };
    let mut moves = STEPS / size;
    if best.score.overdue.0 > 0 {
        moves /= 2;
        best = Search::new(problem, problem.jobs.iter().map(|job| job.due).collect()).run(best, moves);
    }
    // A date that cannot be met must not keep the search from the finish.
    let dues = problem.jobs.iter().zip(&best.jobs).map(|(job, placed)| Some(job.due?.max(placed.end))).collect();
    best = Search::new(problem, dues).run(best, moves);
    if best.score >= usual.score {
        return usual;
    }
    restore_usual_order(problem, &mut best, &usual, STEPS / size / 2);
    let changes = best.jobs.iter().zip(&usual.jobs).filter(|(new, old)| new.previous != old.previous).count();
    let from = problem.jobs.iter().map(|job| job.earliest).min().unwrap_or_default();
    let gain = usual.score.finish.since(best.score.finish) + (usual.score.overdue - best.score.overdue);
    let is_worth_it = changes <= SMALL_CHANGE || gain >= usual.score.finish.since(from).scaled(WORTH_RESHUFFLING);
    if !is_known || is_worth_it { best } else { usual }
}

/// Takes back each swap that the score does not need.
fn restore_usual_order(problem: &Problem, best: &mut Placement, usual: &Placement, mut tries: usize) {
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &job in &usual.order {
            while let Some(previous) = best.jobs[job].previous.filter(|&other| usual.place[other] > usual.place[job]) {
                let Some(left) = tries.checked_sub(1) else { return };
                tries = left;
                let mut tried = best.clone();
                if !tried.swap(problem, previous, job) {
                    break;
                }
                tried.update(problem);
                if tried.score > best.score {
                    break;
                }
                (*best, has_changed) = (tried, true);
            }
        }
    }
}

/// Two jobs of which the first now goes directly before the second.
type Swap = (usize, usize);

struct Search<'a> {
    problem: &'a Problem,
    dues: Vec<Option<Moment>>,
    /// Swaps that would take a recent one back.
    tabu: VecDeque<Swap>,
    random: fastrand::Rng,
}

impl<'a> Search<'a> {
    fn new(problem: &'a Problem, dues: Vec<Option<Moment>>) -> Self {
        Self { problem, dues, tabu: VecDeque::new(), random: fastrand::Rng::with_seed(0) }
    }

    fn run(mut self, mut best: Placement, moves: usize) -> Placement {
        let patience = PATIENCE * self.problem.jobs.iter().filter(|job| job.worker.is_some()).count();
        let (mut current, mut found_at) = (best.clone(), 0);
        for count in 0..moves {
            if count - found_at > patience || !self.step(&mut current, best.score) {
                break;
            }
            if current.score < best.score {
                (best, found_at) = (current.clone(), count);
            }
        }
        best
    }

    /// `false` if the chain has no swap that could gain.
    fn step(&mut self, current: &mut Placement, best: Score) -> bool {
        let worked = |at: Moment| self.problem.calendars[0].worked(at);
        let target = worked(best.finish);
        // A job that ends on its due date counts as one that ends the plan.
        let beyond: Vec<i64> = self.dues.iter().map(|due| due.map_or(0, |due| (target - worked(due)).max(0))).collect();
        let tails = Tails::of(self.problem, current, &beyond);
        let urgent =
            self.dues.iter().enumerate().filter(|(job, due)| due.is_some_and(|due| current.jobs[*job].end > due));
        let ends = urgent.map(|(job, _)| job).chain(current.last);
        let Some(last) = ends.max_by_key(|&job| (tails.end[job] + beyond[job], beyond[job])) else { return false };

        let mut swaps: Vec<(bool, i64, Swap)> = Vec::new();
        for swap in self.promising(current, &tails, last) {
            let estimate = self.estimate(current, &tails, &beyond, swap);
            swaps.push((self.tabu.contains(&swap) && estimate >= target, estimate, swap));
        }
        while !swaps.is_empty() {
            let chosen = match (0..swaps.len()).min_by_key(|&place| swaps[place]).filter(|&place| !swaps[place].0) {
                Some(place) => place,
                None => self.random.usize(..swaps.len()),
            };
            let (.., (earlier, later)) = swaps.swap_remove(chosen);
            if current.swap(self.problem, earlier, later) {
                current.update(self.problem);
                self.tabu.push_front((later, earlier));
                self.tabu.truncate(self.random.usize(TABU_MOVES));
                return true;
            }
        }
        false
    }

    /// Inside a run of turns a swap changes nothing, so only those at its two ends are tried.
    fn promising(&self, current: &Placement, tails: &Tails, last: usize) -> Vec<Swap> {
        let chain: Vec<usize> = current.chain_from(last).collect();
        let takes_turn = |place: usize| matches!(current.jobs[chain[place]].cause, Some(Cause::Turn(_)));
        let could_start_sooner = |job: usize| {
            let earliest = self.problem.jobs.iter().map(|job| job.earliest).min().unwrap_or_default();
            current.jobs[job].cause.is_some()
                || tails.end[job] - tails.length[job] > self.problem.calendars[0].worked(earliest)
        };
        let is_at_an_end = |&place: &usize| {
            let closes = if place == 0 { self.dues[last].is_some() } else { !takes_turn(place - 1) };
            closes || !takes_turn(place + 1) && (place + 2 < chain.len() || could_start_sooner(chain[place + 1]))
        };
        (0..chain.len() - 1)
            .filter(|&place| takes_turn(place))
            .filter(is_at_an_end)
            .map(|place| (chain[place + 1], chain[place]))
            .collect()
    }

    /// The end of the longest chain through either job after the swap.
    fn estimate(&self, current: &Placement, tails: &Tails, beyond: &[i64], (earlier, later): Swap) -> i64 {
        let jobs = &self.problem.jobs;
        let ready = |job: usize| self.problem.calendars[0].worked(current.jobs[job].ready.max(jobs[job].earliest));
        let after = |job: usize| jobs[job].outputs.iter().map(|&output| tails.tail[output]).fold(beyond[job], i64::max);
        let later_start = current.jobs[earlier].previous.map_or(ready(later), |job| tails.end[job].max(ready(later)));
        let earlier_start = ready(earlier).max(later_start + tails.length[later]);
        let earlier_tail =
            tails.length[earlier] + current.jobs[later].next.map_or(0, |job| tails.tail[job]).max(after(earlier));
        let later_tail = tails.length[later] + after(later).max(earlier_tail);
        (later_start + later_tail).max(earlier_start + earlier_tail)
    }
}
