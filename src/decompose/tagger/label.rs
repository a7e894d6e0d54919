//! What the model can say of a word, and how that turns into marks.

use super::Mark;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    Title,
    Owner,
    /// A person who owns nothing here.
    Bystander,
    Speaker,
    /// The word by which a speaker takes a task: "I", "mine".
    Claim,
    Size,
    Due,
    /// A date that is not when a task is due.
    OtherDate,
    /// Names a task that this one waits for.
    After,
    /// Names a task that waits for this one.
    Before,
    /// Names a task that this one runs beside.
    Beside,
    /// Names a task again, to say more of it.
    Mention,
    Then,
    Meanwhile,
    Group,
}

impl Tag {
    pub const ALL: [Self; 15] = {
        use Tag::*;
        [
            Title, Owner, Bystander, Speaker, Claim, Size, Due, OtherDate, After, Before, Beside, Mention, Then,
            Meanwhile, Group,
        ]
    };
}

/// A word's label is the first or a later word of a mark, or one of three that lie outside any mark.
pub const LABELS: usize = 2 * Tag::ALL.len() + 3;

/// The labels outside marks remember what came before them in the sentence, which a window of words cannot see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub usize);

impl Label {
    pub const BEFORE_TITLE: Self = Self(LABELS - 3);
    pub const AFTER_TITLE: Self = Self(LABELS - 2);
    pub const AFTER_REFERENCE: Self = Self(LABELS - 1);

    pub fn tag(self) -> Option<Tag> {
        Tag::ALL.get(self.0 / 2).copied()
    }

    pub fn continues_mark(self) -> bool {
        self.0 % 2 == 1 && self.0 < Self::BEFORE_TITLE.0
    }
}

/// Adds the marks of a line whose first word has the index `first`.
pub fn push_marks(labels: &[Label], line: usize, first: usize, marks: &mut Vec<Mark>) {
    for (at, label) in (first..).zip(labels) {
        match (label.tag(), marks.last_mut()) {
            (Some(_), Some(last)) if label.continues_mark() => last.words.end = at + 1,
            (Some(tag), _) => marks.push(Mark { tag, line, words: at..at + 1 }),
            (None, _) => {}
        }
    }
}
