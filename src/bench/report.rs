//! Prints each figure as a row of a Markdown table.

use std::time::{Duration, Instant};

use crate::Result;

pub struct Report {
    pub missed: usize,
}

impl Report {
    pub fn begin() -> Self {
        println!("| Work | Measured | Target |\n|---|---|---|");
        Self { missed: 0 }
    }

    pub fn figure(&mut self, work: &str, measured: f64, most: f64, unit: &str) {
        let decimals = usize::from(measured < 100.0) + usize::from(measured < 10.0);
        let verdict = if measured <= most { "" } else { " MISSED" };
        self.missed += usize::from(measured > most);
        println!("| {work} | {measured:.decimals$}{unit} | {most}{unit}{verdict} |");
    }

    /// A time that has no target.
    #[cfg(feature = "temporal")]
    pub fn fact(&mut self, work: &str, measured: Duration) {
        println!("| {work} | {:.1} ms | |", measured.as_secs_f64() * 1e3);
    }

    pub fn time(&mut self, work: &str, measured: Duration, most_ms: f64) {
        self.figure(work, measured.as_secs_f64() * 1e3, most_ms, " ms");
    }
}

pub fn timed(work: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let began = Instant::now();
    work().map(|()| began.elapsed())
}

pub fn percentile<T: PartialOrd + Copy>(mut samples: Vec<T>, percent: usize) -> Result<T> {
    samples.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    Ok(*samples.get((samples.len() * percent).div_ceil(100).saturating_sub(1)).ok_or("nothing was measured")?)
}

pub fn median<T: PartialOrd + Copy>(rounds: usize, mut measure: impl FnMut() -> Result<T>) -> Result<T> {
    percentile((0..rounds).map(|_| measure()).collect::<Result<_>>()?, 50)
}
