//! Grouping, folding and marking, which hold in every view of a plan.

use crate::plan::Grouping;
use crate::service::Result;
use crate::tui::action::{Action, Motion, View};
use crate::tui::keys::{Command, KeyGroup, bind};
use crate::tui::workspace::{Message, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArrangeAction {
    Regroup,
    Fold,
    Unfold,
    FoldAll,
    Mark,
}

#[rustfmt::skip]
pub const ARRANGE_KEYS: KeyGroup = KeyGroup { title: "Arranging", applies: |ws| !ws.focus.typing && ws.focus.view.shows_open_plan(), bindings: &[
    bind(Command::Arrange, Action::Arrange(ArrangeAction::Regroup), "Arrange by direction, by heading or by person").hint(4, "arrange"),
    bind(Command::Open, Action::Arrange(ArrangeAction::Unfold), "Unfold the group").hint(1, "unfold"),
    bind(Command::Fold, Action::Arrange(ArrangeAction::Fold), "Fold or unfold the task's group").hint(5, "fold").menu('z', "Fold or unfold its group"),
    bind(Command::FoldAll, Action::Arrange(ArrangeAction::FoldAll), "Fold or unfold every group"),
    bind(Command::Mark, Action::Arrange(ArrangeAction::Mark), "Mark the task, to change several at once").menu('x', "Mark or unmark"),
] };

impl ArrangeAction {
    pub fn is_offered(self, ws: &Workspace) -> bool {
        match self {
            Self::Regroup if ws.focus.view == View::Run && ws.shows_today() => false,
            Self::Unfold => ws.selected_fold().is_some(),
            _ => ws.shown().is_some(),
        }
    }

    pub fn perform(self, ws: &mut Workspace) -> Result<()> {
        let Some(shown) = ws.shown() else { return Ok(()) };
        let (plan, selected, arrangement) = (shown.plan.clone(), shown.selected, ws.arrangement(&shown));
        match self {
            Self::Regroup => {
                let ways = [
                    (Grouping::Group, "the writer's headings", plan.has_groups()),
                    (Grouping::Person, "person", plan.tasks().iter().any(|task| task.owner.is_some())),
                    (Grouping::Stage, "direction", true),
                ];
                let current = ways.iter().position(|way| Some(way.0) == arrangement.grouping()).unwrap_or(0);
                let Some((next, words, _)) = ways.into_iter().cycle().skip(current + 1).find(|way| way.2) else {
                    return Ok(());
                };
                ws.open.grouping = Some(next);
                let is_same = Some(next) == arrangement.grouping();
                ws.notify(if is_same {
                    "The plan has no headings or owners to arrange by".into()
                } else {
                    format!("Arranged by {words}")
                });
            }
            Self::Fold | Self::Unfold => {
                let Some(group) = arrangement.group_of(selected) else { return Ok(()) };
                if !ws.open.folds.remove(&group.name) {
                    ws.open.folds.insert(group.name.clone());
                }
            }
            Self::FoldAll if arrangement.folded.len() == arrangement.groups.len() => ws.open.folds.clear(),
            Self::FoldAll => ws.open.folds.extend(arrangement.groups.iter().map(|group| group.name.clone())),
            Self::Mark => {
                let tasks = arrangement.fold_of(selected).map_or(vec![selected], |group| group.tasks.clone());
                let ids = tasks.into_iter().map(|task| plan[task].id.clone());
                if ids.clone().all(|id| ws.open.marked.contains(&id)) {
                    ids.for_each(|id| _ = ws.open.marked.remove(&id));
                } else {
                    ws.open.marked.extend(ids);
                }
                // In a list the next task is the likely next mark. In a picture there is no next.
                if matches!(ws.focus.view, View::Plan | View::Timeline)
                    || ws.focus.view == View::Run && ws.shows_today()
                {
                    ws.send(Message::Perform(Action::Browse(super::BrowseAction::Move(Motion::Down))));
                }
            }
        }
        Ok(())
    }
}
