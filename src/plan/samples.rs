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

/// Sizes whose unit or range a length alone would lose.
pub const SIZES: [&str; 10] = ["2w", "36h", "3-5d", "1.5d", "3mo", "4h-1d", "0.5-1mo", "1w 2d", "1d 36h", "1h 30m-2h"];

/// Checks a property for each seed, and names the seed that breaks it.
pub fn for_seeds(seeds: u64, property: impl Fn(&mut Rng)) {
    for seed in 0..seeds {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| property(&mut Rng::with_seed(seed))));
        assert!(outcome.is_ok(), "the property fails with seed {seed}");
    }
}
