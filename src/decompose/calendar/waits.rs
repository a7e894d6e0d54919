//! Tasks that pass round the clock and take nobody's time: "wait 2 days", "let it dry overnight".

use std::collections::HashSet;

use crate::plan::{Basis, Draft, Estimate, IssueCode, Millis, Span, Task};

/// What a thing does by itself, once it is left.
const SETTLING: &str = "dry cool rest cure set rise prove proof soak settle marinate chill harden ferment sit stand steep \
                        thaw defrost propagate bake run";
/// The bytes after a title in which its details are looked for.
const LONGEST_DETAILS: usize = 120;

pub fn mark(draft: &mut Draft) {
    let mut starts: Vec<usize> = draft.tasks.iter().filter_map(|task| Some(task.span?.0)).collect();
    starts.sort_unstable();
    let mut follows_task = None;
    let mut waits: Vec<Span> = Vec::new();
    for task in draft.tasks.iter_mut().filter(|task| task.work.command().is_none()) {
        let Some(Span(start, end)) = task.span else { continue };
        let next = starts.get(starts.partition_point(|&other| other < end)).copied().unwrap_or(usize::MAX);
        let rest = draft.intention.get(end..draft.intention.floor_char_boundary(next.min(end + LONGEST_DETAILS)));
        let details = rest.and_then(|rest| rest.lines().next()?.split(". ").next()).unwrap_or_default();
        let said = format!("{} {details}", task.title).to_ascii_lowercase();
        let words: Vec<&str> = said.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let awaited =
            words.windows(3).find(|three| matches!(three, ["waiting", "on" | "for", _])).map(|three| three[2]);
        // "waiting on legal" is a wait, unless it names a task or the work is someone else's.
        let waits_on_others = awaited.is_some_and(|awaited| {
            let follows_task = follows_task.get_or_insert_with(|| {
                let stated =
                    draft.edges.iter().filter(|edge| edge.basis == Basis::Stated && edge.reason.contains("ties"));
                stated.map(|edge| edge.ends().1).collect::<HashSet<_>>()
            });
            !task.estimate.is_guess()
                && !follows_task.contains(&task.id)
                && task.owner.as_ref().is_none_or(|owner| owner.eq_ignore_ascii_case(awaited))
        });
        task.dates.elapsed |= waits_on_others || is_wait(task, &words);
        if waits_on_others {
            waits.push(Span(start, end + details.len()));
        }
        if task.dates.elapsed
            && task.estimate.is_guess()
            && words.contains(&"overnight")
            && draft.settings.start.is_some()
        {
            task.estimate = Estimate::Guessed(Millis::HOUR.times(12));
        }
    }
    let is_in_wait = |own: Span| waits.iter().any(|wait| wait.0 <= own.0 && own.1 <= wait.1);
    draft.issues.retain(|issue| {
        !(issue.code == IssueCode::TextNotUsed
            && issue.message.contains("names no task")
            && issue.span.is_some_and(is_in_wait))
    });
}

/// `words` are those of its title and its details.
fn is_wait(task: &Task, words: &[&str]) -> bool {
    let has = |list: &str| words.iter().any(|word| list.split(' ').any(|listed| listed == *word));
    let is_timed = !task.estimate.is_guess() || words.contains(&"overnight");
    is_timed
        && match words.first().copied().unwrap_or_default() {
            "wait" | "waiting" | "await" | "awaiting" | "drying" | "curing" => true,
            "dry" | "cure" | "cool" if !task.title.contains(' ') => true,
            "let" | "leave" | "allow" => has(SETTLING) || has("overnight"),
            "monitor" | "watch" | "observe" | "soak" | "marinate" | "chill" | "refrigerate" | "ferment" | "cure" => {
                has("for overnight")
            }
            _ => {
                has("dries cures elapsed")
                    || words.windows(2).any(|two| {
                        matches!(
                            two,
                            ["lead" | "drying" | "curing", "time"]
                                | ["calendar", "days"]
                                | ["to", "dry" | "cure" | "arrive"]
                        )
                    })
            }
        }
}
