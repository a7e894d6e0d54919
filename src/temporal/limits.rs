//! Keeps a run within what Temporal holds: 2 MB in a payload, 50 MB and 50,000 events in a history, and 2,000
//! pending activities.

use serde::Serialize;

use crate::plan::{Draft, Plan, Task, TaskIx};
use crate::text;

const MOST_TASKS: usize = 2000;
pub const PAYLOAD_BYTES: usize = 1 << 20;
/// For all the tasks' parts of the plan, and as much again for their results. The rest is left for retries.
const SHARE_BYTES: usize = 12 << 20;
const RESULT_BYTES: usize = 128 << 10;
pub const HISTORY_BYTES: usize = 40 << 20;
pub const HISTORY_EVENTS: u32 = 45_000;

pub fn bytes_of(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(usize::MAX, |json| json.len())
}

/// Why the plan is too large, if it is.
pub fn check_size(plan: &Plan) -> Result<(), String> {
    if plan.len() > MOST_TASKS {
        return Err(format!("it has {} tasks, and the limit is {MOST_TASKS}", plan.len()));
    }
    if bytes_of(plan) > PAYLOAD_BYTES {
        return Err("it takes more than 1 MiB".into());
    }
    let mut room = SHARE_BYTES;
    let mut fits = |task| room.checked_sub(bytes_of(&part_for(plan, task))).map(|left| room = left).is_some();
    plan.indexes().all(&mut fits).then_some(()).ok_or("what its tasks need of it takes more than 12 MiB in all".into())
}

/// How much of each stream an attempt keeps, so that every copy of every result fits.
pub fn result_bytes(plan: &Plan) -> usize {
    let counts: Vec<usize> = plan.indexes().map(|task| plan.result_sources(task).len() + 2).collect();
    let widest = counts.iter().copied().max().unwrap_or(1);
    RESULT_BYTES.min(SHARE_BYTES / counts.iter().sum::<usize>().max(1)).min(PAYLOAD_BYTES / 2 / widest)
}

/// The start and the end of the text, which take no more than `bytes` as JSON, beside the line that marks a cut.
pub fn cut(text: &str, bytes: usize) -> String {
    let size = bytes_of(&text).saturating_sub(2);
    if size <= bytes {
        return text.into();
    }
    let mut kept = bytes.min(text.len());
    loop {
        let (head, tail) = (text.floor_char_boundary(kept / 2), text.ceil_char_boundary(text.len() - kept / 2));
        if kept == 0 || bytes_of(&[&text[..head], &text[tail..]]) <= bytes + 8 {
            return format!(
                "{}\n[pde: {} bytes cut here, to fit on Temporal]\n{}",
                &text[..head],
                tail - head,
                &text[tail..]
            );
        }
        kept = kept * 3 / 4;
    }
}

/// The task with what its prompt and its commands need of the others.
pub fn part_for(plan: &Plan, task: TaskIx) -> Plan {
    let whole = plan.draft();
    if whole.settings.shared_shell && plan[task].scripts().any(crate::plan::script::loads_settings) {
        return plan.clone();
    }
    let outline = |other: &Task| Task {
        outputs: other.outputs.clone(),
        ..Task::new(other.id.clone(), text::clip(&other.title, 200), other.direction, other.estimate)
    };
    let mut inputs: Vec<TaskIx> = plan.waits_for(task).iter().map(|link| link.task).collect();
    inputs.sort_unstable();
    inputs.dedup();
    let mut settings = whole.settings.clone();
    (settings.start, settings.people) = (None, Default::default());
    Plan::from(Draft {
        intention: text::clip(&whole.intention, 400),
        notes: whole.notes.iter().take(8).map(|note| text::clip(note, 300)).collect(),
        tasks: inputs
            .iter()
            .map(|&input| outline(&plan[input]))
            .chain([Task { span: None, ..plan[task].clone() }])
            .collect(),
        edges: plan.waits_for(task).iter().map(|link| plan.edges()[link.edge].clone()).collect(),
        settings,
        ..Draft::default()
    })
}
