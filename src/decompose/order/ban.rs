//! "Don't X until Y": work that is put off, or a limit that asks for no work.

use super::reference::Referent;
use super::{ListMembership, Orderer};
use crate::decompose::clause;
use crate::decompose::lexicon::Cue;
use crate::decompose::outline::{Ban, Statement, Tie};
use crate::decompose::words::WordsExt;
use crate::plan::{Issue, IssueCode, Severity};

impl Orderer<'_> {
    /// Makes a note of a ban that only sets a limit. Work that is put off until something that is no task stays,
    /// with a question, and its command waits for approval.
    pub(super) fn drops_ban(&mut self, statement: &Statement, subjects: &[usize], place: ListMembership) -> bool {
        let names_no_task = |tie: &&Tie| {
            let target = self.trusted_target(tie, statement, subjects, place);
            !tie.is_remark && !matches!(target, Referent::Tasks { is_sure: true, .. })
        };
        let open = statement.ties.iter().find(names_no_task);
        let span = statement.subject.words.span();
        let has_no_end = statement.ties.is_empty() || open.is_some_and(|tie| tie.link.cue == Cue::NotWith);
        if statement.ban == Some(Ban::Rule) || has_no_end {
            subjects.iter().for_each(|&task| self.intents[task].is_task = false);
            self.unordered.push(span);
            return true;
        }
        for &task in subjects {
            let task = &mut self.intents[task].task;
            task.approve |= open.is_some() && task.work.command().is_some();
        }
        if open.is_some_and(|tie| tie.target.words.is_at(0, Cue::Person)) {
            let message =
                format!("{} is forbidden for now, and was read as work for later", statement.subject.words.quoted());
            let issue = Issue::new(Severity::Warning, IssueCode::NotUnderstood, message).at(span);
            self.issues.push((issue.suggest("Is it to be done at all? If not, remove it."), subjects.to_vec()));
        }
        false
    }
}

/// A title drops the "don't" of "don't merge until it is green", so the link has to say the opposite.
pub fn without_prohibition(tie: &Tie) -> String {
    let said = tie.link.said;
    let opposite = match (said.cue(clause::LINKS).map(|(cue, _)| cue), tie.link.cue) {
        (Some(Cue::Until), Cue::After) if clause::subject_length(tie.target.words).is_some() => "once",
        (Some(Cue::Until), Cue::After) if said.word(0) == "without" => "after",
        (Some(Cue::Until | Cue::Before), Cue::After) => "not before",
        (Some(Cue::Unless), Cue::If) => "only if",
        (Some(Cue::If), Cue::Unless) => "unless",
        (Some(Cue::Alongside), Cue::NotWith) => return format!("not {}", tie.words.written()),
        _ => return tie.words.written(),
    };
    format!("{opposite} {}", tie.target.words.written())
}
