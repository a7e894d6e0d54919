//! Plans for tests: sketched in one line, or drawn from a seed.

use fastrand::Rng;

use super::*;

/// Tasks such as `a`, `b:west` or `c:north:30` (minutes), and edges such as `a>b`, `a!b` (blocks), `a+b` and `a-b`
/// (if it succeeds, if it fails).
pub fn sketch(tasks: &str, edges: &str) -> Draft {
    let task = |word: &str| {
        let mut parts = word.split(':');
        let id = parts.next().unwrap();
        let direction = parts.next().map_or(Direction::South, |name| name.parse().unwrap());
        let minutes = parts.next().map_or(10, |minutes| minutes.parse().unwrap());
        Task::new(id.into(), id, direction, Estimate::stated(Millis::MINUTE.times(minutes)))
    };
    let edge = |word: &str| {
        let at = word.find(['>', '!', '+', '-']).unwrap();
        let kind = match &word[at..=at] {
            ">" => EdgeKind::MustPrecede,
            "!" => EdgeKind::Blocks,
            "+" => EdgeKind::Enables(Outcome::Success),
            _ => EdgeKind::Enables(Outcome::Failure),
        };
        Edge::between(word[..at].into(), word[at + 1..].into(), kind, Basis::Stated, "sketched")
    };
    let (tasks, edges) = (tasks.split_whitespace().map(task).collect(), edges.split_whitespace().map(edge).collect());
    Draft { intention: "A sketch".into(), tasks, edges, ..Draft::default() }
}

/// An acyclic plan of 1 to `most` tasks with every edge type, recovery and a few owners, written in no useful order.
pub fn random(rng: &mut Rng, most: usize) -> Draft {
    let count = rng.usize(1..=most);
    let mut draft = Draft { intention: "A random plan".into(), ..Draft::default() };
    for number in 1..=count {
        let estimate = Estimate::stated(Millis::MINUTE.times(rng.u64(0..6)));
        let direction = Direction::ALL[rng.usize(..4)];
        let mut task = Task::new(TaskId::numbered(number), format!("Step {number}"), direction, estimate);
        task.owner = (rng.u8(..4) == 0).then(|| format!("owner {}", rng.u8(..2)));
        task.recovery.on_failure = rng.choice(OnFailure::ALL);
        task.recovery.attempts = rng.bool().then(|| rng.u8(1..=3));
        task.alternative = rng.bool().then(|| Alternative { title: "Another way".into(), run: None });
        task.repeatable = rng.bool();
        draft.tasks.push(task);
    }
    let mut order: Vec<TaskId> = draft.tasks.iter().map(|task| task.id.clone()).collect();
    rng.shuffle(&mut order);
    let mut pairs = std::collections::BTreeSet::new();
    for _ in 0..rng.usize(..=count * 2) {
        let (a, b) = (rng.usize(..count), rng.usize(..count));
        let kind = match rng.u8(..10) {
            0 => EdgeKind::Blocks,
            1 => EdgeKind::Enables(Outcome::Success),
            2 => EdgeKind::Enables(Outcome::Failure),
            3 | 4 => EdgeKind::MustFollow,
            _ => EdgeKind::MustPrecede,
        };
        if a != b && pairs.insert((a.min(b), a.max(b))) {
            let (earlier, later) = (order[a.min(b)].clone(), order[a.max(b)].clone());
            draft.edges.push(Edge::between(earlier, later, kind, Basis::Stated, "drawn"));
        }
    }
    draft
}

/// With whole hours, at least one working day, and a few holidays in the spring of 2027.
pub fn random_calendar(rng: &mut Rng) -> Calendar {
    let mut days: Vec<Weekday> = Weekday::ALL.into_iter().filter(|_| rng.u8(..10) < 7).collect();
    days.extend(days.is_empty().then_some(Weekday::Wed));
    let from = rng.u8(4..12);
    let hours = format!("{from}-{}", rng.u8(from + 1..=24)).parse().ok();
    Calendar { days: Some(days), hours, holidays: Some(random_days(rng)) }
}

fn random_days(rng: &mut Rng) -> Vec<DateRange> {
    let day = |number: i64| jiff::civil::date(2027, 4, 1).saturating_add(jiff::ToSpan::days(number));
    let range = |first: i64, more: i64| DateRange { first: day(first), last: day(first + more) };
    (0..rng.u8(..4)).map(|_| range(rng.i64(0..40), rng.i64(0..6))).collect()
}

impl Calendar {
    /// By the plain definition, to check the schedule's arithmetic against.
    pub fn is_working(&self, at: jiff::civil::DateTime, away: &[DateRange]) -> bool {
        let (hours, weekday) = (self.working_hours(), Weekday::ALL[at.weekday().to_monday_zero_offset() as usize]);
        self.working_days().contains(&weekday)
            && hours.from <= at.time()
            && (at.time() < hours.until || hours.until == jiff::civil::Time::midnight())
            && !self.holidays.iter().flatten().chain(away).any(|range| range.contains(at.date()))
    }
}

/// A random plan that starts on 1 April 2027, with people, their absences, ranges, waits, commands and dates.
pub fn random_dated(rng: &mut Rng, most: usize) -> Draft {
    let mut draft = random(rng, most);
    (draft.settings.start, draft.settings.calendar) = (Some(jiff::civil::date(2027, 4, 1)), random_calendar(rng));
    let day = |rng: &mut Rng| random_days(rng).first().map(|range| range.first).filter(|_| rng.u8(..5) == 0);
    for task in &mut draft.tasks {
        task.estimate = Estimate::Stated(["0", "1h", "3h", "1d", "2d", "1-3d", "1w"][rng.usize(..7)].parse().unwrap());
        task.owner = ["Ana", "ana", "Ben", "Cy"].get(rng.usize(..5)).map(|name| name.to_string());
        task.dates = TaskDates { not_before: day(rng), due: day(rng), elapsed: rng.u8(..8) == 0 };
        if rng.u8(..8) == 0 {
            task.work = Work::Command("true".into());
        }
    }
    for name in ["ana", "ben"] {
        let theirs = draft.tasks.iter().filter(|task| task.is_owned_by(name)).map(|task| task.id.clone());
        let pinned_order = theirs.filter(|_| rng.u8(..4) == 0).collect();
        let person =
            Person { away: random_days(rng), share: Share::of([0.5, 1.0][rng.usize(..2)]).unwrap(), pinned_order };
        draft.settings.people.extend((person != Person::default()).then(|| (name.to_owned(), person)));
    }
    draft.settings.due = day(rng);
    draft
}

/// Sizes whose unit or range a length alone would lose.
pub const SIZES: [&str; 10] = ["2w", "36h", "3-5d", "1.5d", "3mo", "4h-1d", "0.5-1mo", "1w 2d", "1d 36h", "1h 30m-2h"];

/// Checks a property for each seed, and names the seed that breaks it.
pub fn for_seeds(seeds: u64, property: impl Fn(&mut Rng)) {
    for seed in 0..seeds {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| property(&mut Rng::with_seed(seed))));
        assert!(outcome.is_ok(), "the property fails with seed {seed}");
    }
}
