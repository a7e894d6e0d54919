//! What a monitor asks: which runs are active, what they last printed, and which tasks take longer than they should.

use super::{OpenRun, Result, Service};
use crate::plan::{Estimate, Millis, RunId, TaskIx};
use crate::run::{AttemptId, Mode, Progress};
use crate::text;

/// A running task that has taken clearly longer than it did last time, or than its writer said.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Overrun {
    pub task: TaskIx,
    pub factor: f64,
    pub is_measured: bool,
}

impl Overrun {
    /// "2.5× its usual".
    pub fn in_words(self) -> String {
        let factor = format!("{:.*}", usize::from(self.factor < 10.0), self.factor);
        format!("{}× its {}", factor.trim_end_matches(".0"), if self.is_measured { "usual" } else { "estimate" })
    }
}

impl OpenRun {
    pub fn overrun_of(&self, task: TaskIx) -> Option<Overrun> {
        let run = self.run();
        // A dated plan counts working time, and its schedule says what is late.
        let is_timed = run.mode() != Mode::Simulated && !run.is_tracking();
        let attempt =
            run.task(task).attempts.last().filter(|_| is_timed && run.task(task).progress == Progress::Running)?;
        let (estimate, took) = (run.plan()[task].estimate, self.now() - attempt.start);
        (!estimate.is_guess() && super::comparison::is_slower(took, estimate.length())).then(|| Overrun {
            task,
            factor: took.0 as f64 / estimate.length().max(Millis(1)).0 as f64,
            is_measured: matches!(estimate, Estimate::Measured(_)),
        })
    }
}

impl Service {
    /// Real and reported runs that have not ended, and simulations that are playing. Newest first.
    pub fn active_runs(&self) -> Result<Vec<RunId>> {
        self.stored(|store| {
            let mut active = Vec::new();
            for (run, mode) in store.unfinished_runs()? {
                active.extend((mode != Mode::Simulated || store.driver_state(run)?.is_driven()).then_some(run));
            }
            Ok(active)
        })
    }

    /// The last line with any text that the attempt wrote, as a terminal would leave it.
    pub fn last_line(&self, run: RunId, attempt: &AttemptId) -> Result<Option<String>> {
        let tail = self.stored(|store| store.output_tail(run, attempt))?;
        let tail = text::without_codes(&String::from_utf8_lossy(&tail).replace('\r', "\n"));
        Ok(tail.lines().map(str::trim).rfind(|line| !line.is_empty()).map(|line| text::clip(line, 200)))
    }
}
