//! When somebody works, as arithmetic: a moment maps to the working time before it, and back.

use jiff::civil::{Date, Time};

use super::moment::{DAY, Moment, Offsets, day_number};
use crate::plan::{Amount, Calendar, DateRange, Millis};

/// 1 January 1970 was a Thursday, three days after a Monday.
const EPOCH_WEEKDAY: i64 = 3;

/// A run of days off, counted in the days that the week makes working days.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Off {
    first: i64,
    end: i64,
    /// Days off in earlier runs.
    earlier: i64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorkingTime {
    zone: Offsets,
    /// From Monday as 0, ascending and never empty.
    weekdays: Vec<i64>,
    /// How many of them come before each weekday, and in the whole week.
    before: [i64; 8],
    opens: i64,
    day_length: i64,
    off: Vec<Off>,
}

fn since_midnight(time: Time) -> i64 {
    time.duration_since(Time::midnight()).as_millis() as i64
}

impl WorkingTime {
    /// `away` is off as well as the calendar's holidays.
    pub fn new(calendar: &Calendar, away: &[DateRange], zone: Offsets) -> Self {
        let (days, hours) = (calendar.working_days(), calendar.working_hours());
        let weekdays: Vec<i64> = (0..7).filter(|&number| days.iter().any(|&day| day as i64 == number)).collect();
        let before = std::array::from_fn(|day| weekdays.iter().filter(|&&other| other < day as i64).count() as i64);
        let opens = since_midnight(hours.from);
        let closes = Some(since_midnight(hours.until)).filter(|&closes| closes > opens).unwrap_or(DAY);
        let mut time = Self { zone, weekdays, before, opens, day_length: closes - opens, off: Vec::new() };

        let ranges = calendar.holidays.iter().flatten().chain(away);
        let counted = |range: &DateRange| (day_number(range.first), day_number(range.last) + 1);
        let mut ranges: Vec<_> = ranges.map(counted).map(|(first, end)| (time.count(first), time.count(end))).collect();
        ranges.sort_unstable();
        for (first, end) in ranges.into_iter().filter(|(first, end)| first < end) {
            match time.off.last_mut() {
                Some(last) if first <= last.end => last.end = last.end.max(end),
                last => {
                    let earlier = last.map_or(0, |last| last.earlier + last.end - last.first);
                    time.off.push(Off { first, end, earlier });
                }
            }
        }
        time
    }

    /// How many of the week's working days lie before this day.
    fn count(&self, day: i64) -> i64 {
        let day = day + EPOCH_WEEKDAY;
        day.div_euclid(7) * self.before[7] + self.before[day.rem_euclid(7) as usize]
    }

    /// Only differences between two of these mean anything.
    pub(super) fn worked(&self, until: Moment) -> i64 {
        let local = self.zone.to_local(until);
        let day = local.div_euclid(DAY);
        let (count, is_weekday) = (self.count(day), self.count(day + 1) > self.count(day));
        let days_off = match self.off[..self.off.partition_point(|off| off.first <= count)].last() {
            Some(off) if count < off.end => return (off.first - off.earlier) * self.day_length,
            Some(off) => off.earlier + off.end - off.first,
            None => 0,
        };
        let today = if is_weekday { (local - day * DAY - self.opens).clamp(0, self.day_length) } else { 0 };
        (count - days_off) * self.day_length + today
    }

    /// When work goes on after that much of it.
    pub(super) fn resumes(&self, worked: i64) -> Moment {
        let days = worked.div_euclid(self.day_length);
        let passed = self.off[..self.off.partition_point(|off| off.first - off.earlier <= days)].last();
        let count = days + passed.map_or(0, |off| off.earlier + off.end - off.first);
        let (week, place) = (count.div_euclid(self.before[7]), count.rem_euclid(self.before[7]) as usize);
        let day = (week.saturating_mul(7) + self.weekdays[place] - EPOCH_WEEKDAY).min(Moment::LAST.0 / DAY + 1);
        self.zone.to_moment(day * DAY + self.opens + worked - days * self.day_length)
    }

    /// When that much work is complete.
    pub(super) fn completes(&self, worked: i64) -> Moment {
        self.resumes(worked - 1).plus(Millis(1))
    }

    /// The start and end of work that may begin at `ready`.
    pub fn place(&self, ready: Moment, work: Millis) -> (Moment, Moment) {
        let worked = self.worked(ready);
        let start = self.resumes(worked).max(ready);
        (start, self.completes(worked.saturating_add_unsigned(work.0).min(Moment::LAST.0)).max(start))
    }

    /// When work that is complete at `end` would have begun.
    pub fn start_for(&self, end: Moment, work: Millis) -> Moment {
        self.resumes(self.worked(end) - work.0.min(Millis::LONGEST.0).cast_signed()).min(end)
    }

    /// The hour at which work begins, on a working day or any other.
    pub fn morning_of(&self, date: Date) -> Moment {
        self.zone.to_moment(day_number(date) * DAY + self.opens)
    }

    pub fn between(&self, from: Moment, until: Moment) -> Millis {
        Millis((self.worked(until) - self.worked(from)).max(0).unsigned_abs())
    }

    /// Negative if `until` is the earlier.
    pub fn days_between(&self, from: Moment, until: Moment) -> f64 {
        self.days_of(self.between(from, until)) - self.days_of(self.between(until, from))
    }

    /// Rounded to thousandths.
    pub fn days_of(&self, work: Millis) -> f64 {
        (work.0 as f64 / self.day_length as f64 * 1000.0).round() / 1000.0
    }

    /// Days since 1970, where a day's working hours fill all of it. Charts are drawn on this scale.
    pub fn day_position(&self, at: Moment) -> f64 {
        let local = self.zone.to_local(at);
        let worked = (local.rem_euclid(DAY) - self.opens).clamp(0, self.day_length);
        local.div_euclid(DAY) as f64 + worked as f64 / self.day_length as f64
    }

    pub fn works_on(&self, date: Date) -> bool {
        let [from, until] = [0, 1].map(|days| self.zone.to_moment((day_number(date) + days) * DAY));
        self.worked(until) > self.worked(from)
    }

    pub fn day(&self) -> Millis {
        Millis(self.day_length.unsigned_abs())
    }

    /// The hours of work that an amount stands for.
    pub fn length_of(&self, amount: Amount) -> Millis {
        amount.working(self.day(), self.weekdays.len())
    }

    /// "3.5d", or "2h" for less than a working day.
    pub fn in_brief(&self, work: Millis) -> String {
        match (work.0 as f64 / self.day_length as f64 * 10.0).round() / 10.0 {
            days if days >= 1.0 => format!("{days}d"),
            _ if work >= Millis::HOUR => format!("{}h", (work.0 as f64 / Millis::HOUR.0 as f64 * 10.0).round() / 10.0),
            _ => work.to_string(),
        }
    }

    /// "3.5 working days", or "2 hours" for less than one.
    pub fn in_words(&self, work: Millis) -> String {
        match self.in_brief(work).strip_suffix('d') {
            Some("1") => "1 working day".into(),
            Some(days) => format!("{days} working days"),
            None => work.in_words(),
        }
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;
    use jiff::tz::TimeZone;

    use super::*;
    use crate::plan::samples::{for_seeds, random_calendar};

    /// Central Europe, without the need for a time zone database.
    fn berlin() -> TimeZone {
        TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap()
    }

    fn moment(local: &str) -> Moment {
        berlin().to_timestamp(local.parse().unwrap()).unwrap().into()
    }

    #[test]
    fn working_hours_keep_to_the_wall_clock_when_the_clocks_change() {
        let time = WorkingTime::new(&Calendar::default(), &[], Offsets::of(&berlin(), date(2027, 3, 1)));
        let placed = |ready, hours| time.place(moment(ready), Millis::HOUR.times(hours));
        assert_eq!(placed("2027-03-26T13:00", 8), (moment("2027-03-26T13:00"), moment("2027-03-29T13:00")));
        assert_eq!(placed("2027-10-29T17:00", 8), (moment("2027-11-01T09:00"), moment("2027-11-01T17:00")));
        assert_eq!(moment("2027-03-27T12:00").plus(Millis::DAY), moment("2027-03-28T13:00"));
    }

    #[test]
    fn the_arithmetic_agrees_with_counting_hour_by_hour() {
        for_seeds(60, |rng| {
            let (calendar, start) = (random_calendar(rng), date(2027, 4, 1));
            let time = WorkingTime::new(&calendar, &[], Offsets::of(&berlin(), start));
            let works = |at: Moment| calendar.is_working(berlin().to_datetime(at.timestamp()), &[]);
            let ready = moment("2027-04-01T00:00").plus(Millis::HOUR.times(rng.u64(..400)));
            let mut hours = (0..).map(|hour| ready.plus(Millis::HOUR.times(hour))).filter(|&at| works(at)).peekable();
            let (first, count) = (*hours.peek().unwrap(), rng.usize(1..60));
            let end = hours.nth(count - 1).unwrap().plus(Millis::HOUR);
            let work = Millis::HOUR.times(count as u64);
            assert_eq!(time.place(ready, work), (first, end));
            assert_eq!((time.between(ready, end), time.start_for(end, work)), (work, first));
        });
    }

    #[test]
    fn the_longest_work_on_the_thinnest_calendar_still_ends_on_a_date() {
        let calendar =
            Calendar { days: Some(vec![crate::plan::Weekday::Sun]), hours: "09:00-09:01".parse().ok(), holidays: None };
        let time = WorkingTime::new(&calendar, &[], Offsets::of(&berlin(), date(9999, 12, 31)));
        assert_eq!(time.place(moment("2027-03-01T09:00"), Millis(u64::MAX)).1, Moment::LAST);
    }
}
