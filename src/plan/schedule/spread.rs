//! The lengths that a task may turn out to have. `docs/dates.md` gives these figures too.

use crate::plan::{Amount, Estimate, Millis};

/// The least and the most, as multiples of one figure. Work runs over by more than it runs under.
const STATED: (f64, f64) = (0.8, 1.5);
const GUESSED: (f64, f64) = (0.5, 2.5);
const MEASURED: (f64, f64) = (0.9, 1.2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shape {
    /// Every length is as likely as any other.
    Even,
    /// The planned length is the likeliest, and the chance falls in a straight line to both ends.
    Triangle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spread {
    least: Millis,
    /// What the schedule takes.
    pub planned: Millis,
    most: Millis,
    shape: Shape,
    /// What has been worked already. Only longer lengths are drawn, and this is taken off them.
    spent: Millis,
}

impl Spread {
    pub fn of(estimate: Estimate, measure: &dyn Fn(Amount) -> Millis) -> Self {
        let (amount, (below, above)) = match estimate {
            Estimate::Guessed(length) => (length.into(), GUESSED),
            Estimate::Measured(length) => (length.into(), MEASURED),
            Estimate::Stated(size) => match size.ends() {
                (None, only) => (only, STATED),
                (Some(least), most) => {
                    // "20h-1d" goes down on a calendar.
                    let (least, most) = (measure(least).min(measure(most)), measure(least).max(measure(most)));
                    let planned = Millis(least.0.midpoint(most.0));
                    return Self { least, planned, most, shape: Shape::Even, spent: Millis::ZERO };
                }
            },
        };
        let planned = measure(amount);
        let (least, most) = (planned.scaled(below), planned.scaled(above));
        Self { least, planned, most, shape: Shape::Triangle, spent: Millis::ZERO }
    }

    /// What is left after that much work.
    pub fn less(self, spent: Millis) -> Self {
        Self { spent, ..self }
    }

    /// What is left of the planned length.
    pub fn left(self) -> Millis {
        self.planned - self.spent
    }

    /// What is left of the length at this quantile, from 0 to 1, of those that are still possible.
    pub fn draw(self, quantile: f64) -> Millis {
        let [least, peak, most, spent] =
            [self.least, self.planned, self.most, self.spent].map(|length| length.0 as f64);
        if most <= least.max(spent) {
            return self.most - self.spent;
        }
        let (rise, fall, width) = (peak - least, most - peak, most - least);
        let passed = match self.shape {
            _ if spent <= least => 0.0,
            Shape::Even => (spent - least) / width,
            Shape::Triangle if spent <= peak => (spent - least).powi(2) / (width * rise),
            Shape::Triangle => 1.0 - (most - spent).powi(2) / (width * fall),
        };
        let share = passed + quantile * (1.0 - passed);
        let length = match self.shape {
            Shape::Even => least + share * width,
            Shape::Triangle if share * width < rise => least + (share * width * rise).sqrt(),
            Shape::Triangle => most - ((1.0 - share) * width * fall).sqrt(),
        };
        Millis(length as u64) - self.spent
    }
}
