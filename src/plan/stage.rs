use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::graph::Graph;
use super::{Direction, PerTask, Task, TaskIx};

/// `stage-west`, or `stage-west-2` on the second lap. Ordered as stages are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct StageId {
    pub lap: u32,
    pub direction: Direction,
}

impl StageId {
    /// "Validation", or "Validation (lap 2)" on the second lap.
    pub fn title(self) -> String {
        match self.lap {
            1 => self.direction.stage_title().into(),
            lap => format!("{} (lap {lap})", self.direction.stage_title()),
        }
    }

    fn successor(self) -> Self {
        StageNumber(StageNumber::from(self).0.saturating_add(1)).into()
    }

    fn next_of(self, direction: Direction) -> Self {
        Self { lap: self.lap + u32::from(direction < self.direction), direction }
    }
}

impl fmt::Display for StageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lap {
            1 => write!(f, "stage-{}", self.direction.lowercase()),
            lap => write!(f, "stage-{}-{lap}", self.direction.lowercase()),
        }
    }
}

impl FromStr for StageId {
    type Err = String;

    /// Also takes the short forms "west" and "west-2", and a stage's title.
    fn from_str(text: &str) -> Result<Self, String> {
        let lowercase = text.trim().trim_end_matches(')').to_lowercase().replace("(lap ", "");
        let name = lowercase.strip_prefix("stage-").unwrap_or(&lowercase);
        let numbered = name.rsplit_once(['-', ' ']).and_then(|(name, lap)| Some((name, lap.parse().ok()?)));
        let (name, lap) = numbered.unwrap_or((name, 1));
        Direction::ALL
            .into_iter()
            .find(|direction| direction.lowercase() == name || direction.stage_title().eq_ignore_ascii_case(name))
            .map(|direction| Self { lap, direction })
            .ok_or_else(|| format!("\"{text}\" is not a stage: write one like stage-south or stage-west-2"))
    }
}

impl From<StageId> for String {
    fn from(id: StageId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for StageId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// The stored form of a task's stage: 0 to 3 are east to north on the first lap, 4 to 7 on the second, and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StageNumber(pub u32);

impl From<StageId> for StageNumber {
    fn from(StageId { lap, direction }: StageId) -> Self {
        Self(lap.saturating_sub(1).saturating_mul(4) + direction as u32)
    }
}

impl From<StageNumber> for StageId {
    fn from(StageNumber(number): StageNumber) -> Self {
        Self { lap: number / 4 + 1, direction: Direction::ALL[number as usize % 4] }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Execution {
    Sequential,
    Parallel,
    Conditional,
}

#[derive(Clone, Debug)]
pub struct Stage {
    pub id: StageId,
    pub execution: Execution,
    /// Never empty. Each comes after those that it waits for.
    pub tasks: Vec<TaskIx>,
}

/// Each task's stage: the first of its direction that is not before the stage of anything that it waits for. A named
/// checkpoint ends a stage, so the tasks that it does not hold come later.
pub fn assign(tasks: &[Task], graph: &Graph) -> PerTask<StageId> {
    let mut first = StageId { lap: 1, direction: Direction::East };
    let (mut ids, mut last) = (PerTask::filled(tasks.len(), first), None);
    let holder = first_checkpoints(tasks, graph);
    let mut order = graph.order.clone();
    order.sort_by_key(|&task| holder[task]);
    for section in order.chunk_by(|&a, &b| holder[a] == holder[b]) {
        first = last.map_or(first, StageId::successor);
        for &task in section {
            let latest_input = graph.before[task].iter().map(|link| ids[link.task]).fold(first, StageId::max);
            ids[task] = latest_input.next_of(tasks[task.index()].direction);
            last = last.max(Some(ids[task]));
        }
    }
    ids
}

/// For each task, the rank of the first task with a named checkpoint that holds it. `usize::MAX` if none does.
fn first_checkpoints(tasks: &[Task], graph: &Graph) -> PerTask<usize> {
    let mut holder = PerTask::filled(tasks.len(), usize::MAX);
    for &task in graph.order.iter().rev() {
        let own = if tasks[task.index()].checkpoint.is_some() { graph.rank[task] } else { usize::MAX };
        holder[task] = graph.after[task].iter().map(|link| holder[link.task]).fold(own, usize::min);
    }
    holder
}

/// The stages, and for each task its stage's index among them.
pub fn group(ids: &PerTask<StageId>, graph: &Graph) -> (Vec<Stage>, PerTask<usize>) {
    let mut members = BTreeMap::<StageId, Vec<TaskIx>>::new();
    for &task in &graph.order {
        members.entry(ids[task]).or_default().push(task);
    }
    let stages: Vec<Stage> =
        members.into_iter().map(|(id, tasks)| Stage { id, execution: execution(&tasks, graph), tasks }).collect();
    let places = ids.map(|id| stages.partition_point(|stage| stage.id < *id));
    (stages, places)
}

fn execution(tasks: &[TaskIx], graph: &Graph) -> Execution {
    // A path between two tasks of a stage never leaves it, so a chain shows as edges between neighbours.
    let follows = |pair: &[TaskIx]| graph.before[pair[1]].iter().any(|link| link.task == pair[0]);
    if tasks.iter().flat_map(|&task| &graph.before[task]).any(|link| link.condition.is_some()) {
        Execution::Conditional
    } else if tasks.windows(2).all(follows) {
        Execution::Sequential
    } else {
        Execution::Parallel
    }
}
