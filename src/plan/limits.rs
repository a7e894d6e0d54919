//! The sizes past which input is refused.

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    #[error("the text is larger than the limit of 1 MiB")]
    TextBytes,
    #[error("the plan file is larger than the limit of 16 MiB")]
    PlanFileBytes,
    #[error("the plan has more than the limit of 50,000 tasks")]
    Tasks,
    #[error("the plan has more than the limit of 500,000 edges")]
    Edges,
}

impl Limit {
    pub const fn most(self) -> usize {
        match self {
            Self::TextBytes => 1 << 20,
            Self::PlanFileBytes => 16 << 20,
            Self::Tasks => 50_000,
            Self::Edges => 500_000,
        }
    }

    pub fn check(self, size: usize) -> Result<(), Self> {
        if size > self.most() { Err(self) } else { Ok(()) }
    }
}
