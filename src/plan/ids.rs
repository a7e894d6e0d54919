//! The ids of what is stored. Each has its own type, so that one is never passed for another.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(Uuid);

        impl $name {
            pub fn fresh() -> Self {
                Self(Uuid::new_v4())
            }

            /// The first 8 characters, which is what a person reads and types.
            pub fn short(self) -> String {
                format!("{:08x}", self.0.as_fields().0)
            }
        }

        impl From<Uuid> for $name {
            fn from(id: Uuid) -> Self {
                Self(id)
            }
        }

        impl From<$name> for Uuid {
            fn from(id: $name) -> Self {
                id.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl FromStr for $name {
            type Err = uuid::Error;

            fn from_str(text: &str) -> Result<Self, uuid::Error> {
                text.parse().map(Self)
            }
        }
    };
}

id! {
    /// One plan's revisions and its runs.
    WorkflowId
}
id! {
    /// One revision of a plan.
    PlanId
}
id!(RunId);
id!(CheckpointId);
id!(ClaimId);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_form_is_a_prefix_and_json_is_a_string() {
        let text = "00c0ffee-1111-4222-8333-444444444444";
        let id: PlanId = text.parse().unwrap();
        assert_eq!(id.short(), "00c0ffee");
        assert_eq!(serde_json::to_value(id).unwrap(), text);
    }
}
