//! Why a document gives no plan.

use super::section::Section;
use super::select::{all_sections, checkboxes, is_record};
use super::tree::Checkbox;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoSteps {
    #[error("its only item is ticked")]
    OnlyItemTicked,
    #[error("all {0} of its items are ticked")]
    AllTicked(usize),
    #[error("it is a record with no open action item")]
    NoActionItems,
    #[error("it describes things, and has no steps to follow")]
    Describes,
}

impl NoSteps {
    pub(super) fn of(root: &Section) -> Self {
        let sections = all_sections(root);
        let boxes = checkboxes(&sections);
        match boxes.len() {
            _ if is_record(&sections) => Self::NoActionItems,
            count if count == 0 || boxes.contains(&Checkbox::Open) => Self::Describes,
            1 => Self::OnlyItemTicked,
            count => Self::AllTicked(count),
        }
    }

    pub fn suggestion(self) -> &'static str {
        match self {
            Self::OnlyItemTicked | Self::AllTicked(_) => "Change [x] to [ ] where work remains, or add an item.",
            Self::NoActionItems => "Add a line for each, such as \"Action: Sam to book the hall\".",
            Self::Describes => "Write the steps as checkboxes, such as \"- [ ] Book the hall\".",
        }
    }
}
