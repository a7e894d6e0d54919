//! Plans as files: reading what people save, and writing every export.

mod actions;
mod decode;
mod drawing;
mod foreign;
mod gantt;
pub mod json;
mod markdown;
mod plan_file;
mod prompt;
mod summary;
mod svg;
mod table;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use decode::{decode, decode_file};
pub use markdown::{code, escape};
pub use plan_file::{Fields, PlanFile, TaskEdits, as_json as plan_file_json, carry_over, read_calendar};
pub use prompt::prompt;
pub use summary::summary;

use crate::decompose::{self, Options, ReadError, Reader};
use crate::plan::{Draft, Grouping, Limit, Plan, PlanId, WorkflowId};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    #[error(transparent)]
    Reading(#[from] ReadError),
    #[error(transparent)]
    TooLarge(#[from] Limit),
    #[error("{}{message}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
    Invalid { line: Option<usize>, message: String, suggestion: String },
}

impl FormatError {
    fn invalid(line: Option<usize>, message: impl Into<String>, suggestion: impl Into<String>) -> Self {
        Self::Invalid { line, message: message.into(), suggestion: suggestion.into() }
    }
}

/// What is known of an input before it is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Plain words or Markdown.
    Text,
    PlanFile,
    /// CSV, TSV or a workbook.
    Table,
    Yaml,
    /// Its content decides.
    Unknown,
}

impl Kind {
    pub fn of(path: impl AsRef<Path>) -> Self {
        match path.as_ref().extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("toml") => Self::PlanFile,
            Some("csv" | "tsv" | "xlsx" | "xlsm") => Self::Table,
            Some("yaml" | "yml") => Self::Yaml,
            Some("txt" | "md" | "markdown") => Self::Text,
            _ => Self::Unknown,
        }
    }

    /// The limit for an input that begins with these bytes, so that the rest need not be read to refuse it.
    pub fn limit(self, head: &[u8]) -> Limit {
        if self == Self::Table || table::workbook::recognises(head) {
            return Limit::PlanFileBytes;
        }
        let head = String::from_utf8_lossy(head);
        let head = head.trim_start_matches('\u{feff}');
        let is_plan_file = self == Self::Unknown && (plan_file::recognises(head) || head.trim_start().starts_with('{'));
        if self == Self::PlanFile || is_plan_file || markdown::recognises(head) || table::recognises(head) {
            Limit::PlanFileBytes
        } else {
            Limit::TextBytes
        }
    }
}

/// The one place where an input becomes a draft.
pub fn read(reader: &Reader, text: &str, kind: Kind, options: Options) -> Result<Draft, FormatError> {
    let bare = text.trim_start_matches('\u{feff}');
    if kind == Kind::PlanFile || (kind == Kind::Unknown && plan_file::recognises(bare)) {
        Limit::PlanFileBytes.check(bare.len())?;
        return plan_file::read(reader, bare);
    }
    if bare.len() <= Limit::PlanFileBytes.most() {
        if kind != Kind::Table && markdown::recognises(bare) {
            return markdown::read(reader, bare);
        }
        foreign::refuse(bare, kind)?;
        if kind == Kind::Unknown && foreign::opens_as_json(bare) {
            return PlanFile::from_json(foreign::json(bare)?)?.into_draft(reader);
        }
        if let Some(mut draft) = table::read(reader, bare, kind, options)? {
            decompose::date_table(&mut draft, options.today);
            // A start that stands above the table is the day from which its cells count.
            if let Some(today) = draft.settings.start.filter(|&start| start != options.today)
                && let Some(again) = table::read(reader, bare, kind, Options { today, ..options })?
            {
                draft.tasks = again.tasks;
            }
            return Ok(with_usual_calendar(draft, reader));
        }
    }
    match reader.read(text, options) {
        Err(ReadError::TooLarge(limit)) => Err(limit.into()),
        outcome => Ok(with_usual_calendar(outcome?, reader)),
    }
}

fn with_usual_calendar(mut draft: Draft, reader: &Reader) -> Draft {
    if draft.settings.start.is_some() {
        draft.settings.take_usual_calendar(reader.calendar());
    }
    draft
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    /// A plan file, which reads back as the same plan
    Toml,
    /// The plan and all that follows from it
    Json,
    /// A checklist to send to a team
    #[value(alias = "md")]
    Markdown,
    /// A flowchart for Mermaid
    Mermaid,
    /// A graph for Graphviz
    Dot,
    /// A table for a spreadsheet, which reads back as the same tasks
    Csv,
    /// The timeline as a Mermaid gantt
    Gantt,
    /// The timeline as a picture for a slide
    Svg,
    /// A workflow for GitHub Actions, with a job for each task
    #[strum(serialize = "github-actions")]
    GithubActions,
}

impl Format {
    pub const ALL: [Self; 9] = [
        Self::Toml,
        Self::Json,
        Self::Markdown,
        Self::Mermaid,
        Self::Dot,
        Self::Csv,
        Self::Gantt,
        Self::Svg,
        Self::GithubActions,
    ];

    /// Whether it is for people to look at, and so shows how far a tracked plan has got.
    pub fn shows_progress(self) -> bool {
        !matches!(self, Self::Toml | Self::Json | Self::Csv | Self::GithubActions)
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Toml => "toml",
            Self::Json => "json",
            Self::Markdown => "md",
            Self::Mermaid | Self::Gantt => "mmd",
            Self::Svg => "svg",
            Self::Dot => "dot",
            Self::Csv => "csv",
            Self::GithubActions => "yml",
        }
    }
}

/// A whole file, ending in a line break. It holds no other terminal code, so it is safe to print.
pub fn export(plan: &Plan, plan_id: PlanId, workflow_id: WorkflowId, format: Format) -> String {
    match format {
        Format::Toml => plan_file::write(plan),
        Format::Json => json::to_string(&json::PlanJson::new(plan, plan_id, workflow_id), true) + "\n",
        Format::Markdown => markdown::write(plan),
        Format::Mermaid => drawing::mermaid(plan),
        Format::Dot => drawing::dot(plan),
        Format::Csv => table::write(plan),
        Format::GithubActions => actions::write(plan),
        Format::Gantt | Format::Svg => timeline(plan, format, plan.usual_grouping()),
    }
}

/// As [`export`] for `Gantt` or `Svg`, under these headings. A plan with a cycle gives an empty chart.
pub fn timeline(plan: &Plan, format: Format, grouping: Grouping) -> String {
    let undated = (!plan.is_dated()).then(|| plan.schedule_without_dates()).flatten();
    match (plan.schedule().or(undated.as_ref()), format) {
        (None, _) => String::new(),
        (Some(schedule), Format::Gantt) => gantt::write(plan, schedule, grouping),
        (Some(schedule), _) => svg::write(plan, schedule, grouping),
    }
}

/// The issue that keeps a plan from being written in that format.
pub fn export_obstacle(plan: &Plan, format: Format) -> Option<&crate::plan::Issue> {
    let has_no_order = matches!(format, Format::Gantt | Format::Svg) && !plan.cycles().is_empty();
    plan.first_error().filter(|_| has_no_order || format == Format::GithubActions)
}

/// What an export leaves out, or why the tool that it is for will refuse it.
pub fn export_warnings(plan: &Plan, format: Format) -> Vec<String> {
    match format {
        Format::Mermaid => drawing::mermaid_warning(plan).into_iter().collect(),
        Format::Csv if plan.draft().settings != Default::default() => {
            vec!["a table holds the tasks alone, without the plan's calendar, parameters and other settings".into()]
        }
        Format::GithubActions => actions::warnings(plan),
        _ => Vec::new(),
    }
}
