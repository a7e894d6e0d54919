//! What is wrong with a plan file, in words that its writer can act on.

use std::fmt::Write;

use serde_path_to_error::{Path, Segment};

use super::Syntax;
use crate::format::FormatError;
use crate::format::prompt::opening;
use crate::text;

/// A key or an index on the way from the top of a file to a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PathSegment {
    Key(String),
    Item(usize),
}

#[derive(Debug)]
pub struct Problem {
    pub path: Vec<PathSegment>,
    message: String,
    suggestion: String,
}

/// What other tools call our keys. Edit distance would not find these.
const OTHER_NAMES: [(&str, &[&str]); 17] = [
    ("after", &["depends_on", "depends", "dependencies", "deps", "needs"]),
    ("run", &["command", "cmd", "script"]),
    ("title", &["name", "description", "summary"]),
    ("estimate", &["duration", "time"]),
    ("owner", &["assignee", "who"]),
    ("attempts", &["retries", "retry", "retry_count"]),
    ("alternative", &["fallback"]),
    ("intention", &["title", "name", "goal", "description"]),
    ("dir", &["cwd", "workdir", "working_directory", "working-directory", "directory", "folder"]),
    ("env", &["environment", "vars", "variables"]),
    ("due", &["deadline", "due_date", "end"]),
    ("not_before", &["start", "start_date"]),
    ("group", &["phase", "section", "stage"]),
    ("notes", &["comment", "comments", "details"]),
    ("params", &["parameters", "param", "inputs", "args"]),
    ("for_each", &["matrix", "foreach", "loop", "with_items"]),
    ("task", &["step", "steps", "job", "jobs"]),
];

pub fn quoted(value: &str) -> String {
    format!("\"{}\"", opening(value, 60))
}

impl Problem {
    /// `id` names the task that the path leads into, if it has a name.
    pub fn new(path: Vec<PathSegment>, id: Option<&str>, what: &str, suggestion: impl Into<String>) -> Self {
        let (task, keys) = match path.as_slice() {
            [PathSegment::Key(list), PathSegment::Item(index), keys @ ..] if list == "task" || list == "tasks" => {
                let name = id.filter(|id| !id.trim().is_empty()).map_or(format!("number {}", index + 1), quoted);
                (Some(format!("task {name}")), keys)
            }
            keys => (None, keys),
        };
        let keys: Vec<&str> = keys
            .iter()
            .filter_map(|step| if let PathSegment::Key(key) = step { Some(key.as_str()) } else { None })
            .collect();
        let mut message =
            task.into_iter().chain((!keys.is_empty()).then(|| keys.join("."))).collect::<Vec<_>>().join(", ");
        _ = write!(message, "{}{}", if message.is_empty() { "" } else { ": " }, opening(what, 300));
        Self { path, message, suggestion: suggestion.into() }
    }

    pub fn at_line(self, line: Option<usize>) -> FormatError {
        FormatError::invalid(line, self.message, self.suggestion)
    }
}

/// Whether at most a third of the known key's letters are wrong.
fn is_slip(written: &str, known: &str) -> bool {
    written.len() <= 2 * known.len() && strsim::damerau_levenshtein(written, known) <= known.len() / 3
}

/// Rewords serde's refusal of a key or of a value's type.
pub fn of_shape<'a>(path: &Path, refusal: &str, syntax: Syntax, id_of: impl Fn(usize) -> Option<&'a str>) -> Problem {
    let step = |segment: &Segment| match segment {
        Segment::Seq { index } => Some(PathSegment::Item(*index)),
        Segment::Map { key } => Some(PathSegment::Key(key.clone())),
        Segment::Enum { .. } | Segment::Unknown => None,
    };
    let mut path: Vec<PathSegment> = path.iter().filter_map(step).collect();
    let id = if let Some(&PathSegment::Item(index)) = path.get(1) { id_of(index) } else { None };
    if let Some((key, known)) = refusal.strip_prefix("unknown field `").and_then(|rest| rest.rsplit_once("`, expected"))
    {
        path.pop_if(|last| *last == PathSegment::Key(key.into()));
        let known = text::backticked(known);
        let lowercase = key.to_lowercase();
        let other_name =
            OTHER_NAMES.iter().find(|(ours, theirs)| known.contains(ours) && theirs.contains(&&*lowercase));
        let near = text::nearest(&lowercase, known.clone()).filter(|near| is_slip(&lowercase, near));
        let hint = other_name.map(|(ours, _)| *ours).or(near).map(|meant| format!(" (did you mean \"{meant}\"?)"));
        let what = format!("unknown key {}{}", quoted(key), hint.unwrap_or_default());
        return Problem::new(path, id, &what, format!("The keys here are {}.", text::listed(known, usize::MAX)));
    }
    let key =
        path.iter().rev().find_map(|step| if let PathSegment::Key(key) = step { Some(key.as_str()) } else { None });
    let suggestion = match key.unwrap_or("task") {
        "task" | "tasks" => syntax.list_the_tasks().into(),
        key => format!("Write it like {}.", syntax.example(key)),
    };
    let plain = [
        ("invalid type: ", "found "),
        ("a sequence", "a list"),
        ("sequence", "a list"),
        ("found map", "found a table"),
    ];
    let plain = plain.into_iter().chain([
        ("i64", "a whole number"),
        ("i32", "a small whole number"),
        ("struct AgentSpec", "a table"),
    ]);
    Problem::new(path, id, &plain.fold(refusal.to_owned(), |words, (from, to)| words.replace(from, to)), suggestion)
}
