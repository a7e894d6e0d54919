//! A run at any event of its history, with the history in words.

use super::{HistoryFormatter, HistoryLine, OpenRun};
use crate::run::{Reversal, Run};

pub struct Replay {
    formatter: HistoryFormatter,
    /// These three cover every event that it has passed so far.
    lines: Vec<HistoryLine>,
    reversals: Vec<Option<Reversal>>,
    landmarks: Vec<usize>,
}

impl Replay {
    /// At the present.
    pub fn of(open: &OpenRun) -> Self {
        let formatter = HistoryFormatter::after(open, 0);
        let mut replay = Self { formatter, lines: Vec::new(), reversals: Vec::new(), landmarks: Vec::new() };
        replay.go_to(open, usize::MAX);
        replay
    }

    pub fn run(&self) -> &Run {
        self.formatter.run()
    }

    /// Up to the event that it is at.
    pub fn lines(&self) -> &[HistoryLine] {
        &self.lines[..self.run().events()]
    }

    /// The indexes of the checkpoints and failures, later ones included.
    pub fn landmarks(&self) -> &[usize] {
        &self.landmarks
    }

    /// To after that many events, or to the last.
    pub fn go_to(&mut self, open: &OpenRun, events: usize) {
        if let Some(taken_back) = self.reversals.get(events..self.run().events()) {
            if taken_back.len() <= events && taken_back.iter().all(Option::is_some) {
                taken_back.iter().rev().flatten().for_each(|reversal| self.formatter.0.reverse(reversal));
            } else {
                self.formatter = HistoryFormatter::after(open, events);
            }
        }
        for (place, entry) in open.entries().iter().enumerate().take(events).skip(self.run().events()) {
            if place < self.lines.len() {
                self.formatter.0.apply(entry);
            } else {
                self.reversals.push(self.run().reversal_of(entry));
                self.landmarks.extend(entry.event.is_landmark().then_some(place));
                self.lines.extend(self.formatter.next_line(open));
            }
        }
    }
}
