//! A plan's issues and scores as JSON.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::plan::{Aspect, Issue, IssueCode, Plan, Severity, TaskId};
use crate::text;

#[derive(Clone, Debug, Serialize)]
pub struct IssueJson {
    pub severity: Severity,
    pub code: IssueCode,
    pub message: String,
    /// The ids of the tasks that it concerns, joined by commas.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<String>,
}

impl From<&Issue> for IssueJson {
    fn from(issue: &Issue) -> Self {
        let tasks: Vec<&str> = issue.tasks.iter().map(TaskId::as_str).collect();
        Self {
            severity: issue.severity,
            code: issue.code,
            message: issue.message.clone(),
            location: (!tasks.is_empty()).then(|| tasks.join(", ")),
            suggestion: issue.suggestion.clone(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ValidationJson {
    pub is_valid: bool,
    pub issues: Vec<IssueJson>,
    pub suggestions: Vec<String>,
    pub coherence_score: u8,
    pub completeness_score: u8,
}

impl ValidationJson {
    pub fn new(plan: &Plan) -> Self {
        Self::of(plan.issues(), plan.score(Aspect::Coherence), plan.score(Aspect::Completeness))
    }

    pub fn not_found(id: &str) -> Self {
        let message = format!("Plan not found: no plan has the id \"{}\"", text::clip(id, 80));
        let issue = Issue::new(Severity::Error, IssueCode::PlanNotFound, message);
        Self::of(&[issue.suggest("List the stored workflows to find the id, or make a new plan.")], 0, 0)
    }

    fn of(issues: &[Issue], coherence_score: u8, completeness_score: u8) -> Self {
        let mut seen = BTreeSet::new();
        let suggestions = issues.iter().filter_map(|issue| issue.suggestion.as_ref());
        Self {
            is_valid: issues.iter().all(|issue| issue.severity != Severity::Error),
            issues: issues.iter().map(IssueJson::from).collect(),
            suggestions: suggestions.filter(|&suggestion| seen.insert(suggestion)).cloned().collect(),
            coherence_score,
            completeness_score,
        }
    }
}
