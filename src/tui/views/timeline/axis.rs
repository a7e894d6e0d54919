//! Maps time to columns, and labels it in round steps.

use std::ops::Range;

use crate::plan::Millis;

/// The stretch of time that a number of columns shows.
#[derive(Clone, Copy)]
pub struct Axis {
    pub from: f64,
    pub length: f64,
    pub columns: u16,
}

const LABEL_ROOM: f64 = 9.0;

impl Axis {
    fn exact(self, time: Millis) -> f64 {
        (time.0 as f64 - self.from) / self.length * f64::from(self.columns)
    }

    /// The column of a moment; the very end counts as the last column.
    pub fn column(self, time: Millis) -> Option<usize> {
        let exact = self.exact(time).round();
        (0.0..=f64::from(self.columns))
            .contains(&exact)
            .then(|| (exact as usize).min(usize::from(self.columns).saturating_sub(1)))
    }

    /// The visible columns of a stretch, which gets one however short it is.
    pub fn columns(self, start: Millis, end: Millis) -> Range<usize> {
        let all = f64::from(self.columns);
        if self.exact(start) > all + 0.5 {
            return 0..0;
        }
        let first = self.exact(start).round().min(all - 1.0);
        let last = self.exact(end).round().max(first + 1.0);
        first.clamp(0.0, all) as usize..last.clamp(0.0, all) as usize
    }

    pub fn ticks(self) -> impl Iterator<Item = Millis> {
        let step = Millis::round_step(self.length / f64::from(self.columns.max(1)) * LABEL_ROOM);
        let first = (self.from / step.0 as f64).ceil() as u64;
        (first..)
            .map(move |count| step.times(count))
            .take(self.columns.into())
            .take_while(move |time| time.0 as f64 <= self.from + self.length)
    }
}
