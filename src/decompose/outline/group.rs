//! Groups: headings, lists, and items with steps under them.

use super::{OpenGroup, Opener, OutlineBuilder, OutlineEntry, Sequence, says_any_order};
use crate::decompose::clause;
use crate::decompose::lexicon::{Cue, Cues};
use crate::decompose::words::{Words, WordsExt};
use crate::plan::{Issue, IssueCode, Severity};

impl<'t> OutlineBuilder<'t> {
    pub(super) fn current_list(&self) -> usize {
        let innermost = self
            .groups
            .iter()
            .rev()
            .find_map(|group| if let Opener::List { list, .. } = group.opener { Some(list) } else { None });
        innermost.filter(|&list| self.outline.lists[list].is_numbered).unwrap_or(self.main_list)
    }

    pub(super) fn is_in_list(&self) -> bool {
        matches!(self.groups.last(), Some(OpenGroup { opener: Opener::List { .. }, .. }))
    }

    pub(super) fn inherited(&self) -> Cues {
        self.groups.last().map(|group| group.cues).unwrap_or_default()
    }

    pub(super) fn open(&mut self, opener: Opener, title: Words<'t>, sequence: Option<Sequence<'t>>, mut cues: Cues) {
        let marks = cues;
        let mut inherited = self.inherited();
        if !title.is_empty() {
            inherited.remove([Cue::Together, Cue::InOrder, Cue::Background]);
        }
        cues.add(inherited);
        let depth = self.groups.iter().filter(|group| !group.title.is_empty()).count();
        let is_flattened = !title.is_empty() && depth >= self.max_depth;
        if is_flattened && !self.groups.iter().any(|group| group.is_flattened) {
            let message = format!(
                "{} is nested more than {} deep, so its steps join the group above",
                title.quoted(),
                self.max_depth
            );
            let issue = Issue::new(Severity::Warning, IssueCode::DepthExceeded, message).at(title.span());
            self.outline
                .issues
                .push(issue.suggest("Can the list be flatter? If not, raise the depth with --max-depth."));
        }
        self.outline.entries.push(OutlineEntry::Open { sequence, marks });
        self.groups.push(OpenGroup {
            opener,
            title,
            first_intent: self.outline.intents.len(),
            cues,
            has_phases: false,
            is_flattened,
        });
    }

    pub(super) fn close_while(&mut self, closes: impl Fn(Opener) -> bool) {
        while let Some(group) = self.groups.last().filter(|group| closes(group.opener)) {
            let (opener, title, first_intent) = (group.opener, group.title, group.first_intent);
            // A heading with no steps under it is itself a step: "## 2. Restart the server".
            let name = title
                .past(Cue::Step)
                .from(usize::from(title.past(Cue::Step).first().is_some_and(|first| first.is_number())))
                .trimmed();
            let is_empty = first_intent == self.outline.intents.len()
                && self.outline.intents.last().is_none_or(|last| last.span().1 <= title.span().0);
            if is_empty
                && matches!(opener, Opener::Heading { .. })
                && !group.cues.has([Cue::Background, Cue::Excluded])
                && name.len() > 1
                && clause::opens_request(self.lexicon, name)
            {
                self.item(name, None, false);
            }
            if let Opener::Parent { list, number, .. } = opener {
                self.outline.lists[list].steps.insert(number, first_intent..self.outline.intents.len());
            }
            self.groups.pop();
            self.outline.entries.push(OutlineEntry::Close);
        }
    }
}

/// What a group's title says about its contents.
pub(super) fn title_cues(title: Words) -> Cues {
    let mut cues = Cues::default();
    if let Some((cue, _)) = title.cue([Cue::Background, Cue::Excluded]).filter(|&(_, length)| length == title.len()) {
        cues.add(cue);
    }
    for cue in [Cue::Together, Cue::InOrder, Cue::Optional].into_iter().filter(|&cue| title.mentions(cue)) {
        cues.add(cue);
    }
    if says_any_order(title) {
        cues.add(Cue::Together);
    }
    if title.mentions(Cue::InOrder) && title.word(title.find_cue(Cue::InOrder).unwrap_or(0) + 2) == "to" {
        cues.remove(Cue::InOrder);
    }
    if let Some((cue, _)) = title.cue([Cue::Meanwhile, Cue::Apart]).filter(|_| !cues.has(Cue::Together)) {
        cues.add(cue);
    }
    cues
}
