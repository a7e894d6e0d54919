//! A plan that is held as its differences from an earlier one, so that a journal of many edits stays small.

use std::sync::{Arc, OnceLock};

use super::{Draft, Form, Plan, PlanDiff, PlanId, StagedDraft};

#[derive(Clone)]
pub(super) struct Deferred {
    base_id: PlanId,
    /// `None` only while it is being dropped.
    base: Option<Arc<Plan>>,
    diffs: Vec<PlanDiff>,
    /// Built when something first reads the plan, which a replay never does.
    built: OnceLock<Box<Plan>>,
}

impl Deferred {
    pub(super) fn plan(&self) -> &Plan {
        self.built.get_or_init(|| {
            let (mut chain, mut base) = (vec![self], self.base.as_deref());
            while let Some(Form::Deferred(earlier)) = base.map(|plan| &plan.form)
                && earlier.built.get().is_none()
            {
                chain.push(earlier);
                base = earlier.base.as_deref();
            }
            let base = base.expect("a base is taken away only on drop");
            Box::new(base.with(chain.into_iter().rev().flat_map(|link| &link.diffs)))
        })
    }
}

/// In a loop, as recursion would overflow the stack on a chain of thousands.
impl Drop for Deferred {
    fn drop(&mut self) {
        let mut base = self.base.take();
        while let Some(Form::Deferred(mut earlier)) = base.and_then(Arc::into_inner).map(|plan| plan.form) {
            base = earlier.base.take();
        }
    }
}

impl Plan {
    /// `base`, which is revision `base_id`, with the diffs applied.
    pub fn deferred(base_id: PlanId, base: Arc<Self>, diffs: Vec<PlanDiff>) -> Self {
        let deferred = Deferred { base_id, base: Some(base), diffs, built: OnceLock::new() };
        Self { draft: Draft::default(), form: Form::Deferred(deferred) }
    }

    /// The diffs that lead to it from that revision, if it is held as those.
    pub fn diffs_from(&self, revision: PlanId) -> Option<&[PlanDiff]> {
        match &self.form {
            Form::Deferred(deferred) if deferred.base_id == revision => Some(&deferred.diffs),
            _ => None,
        }
    }

    /// The same plan, and never a deferred one.
    pub fn built(self: &Arc<Self>) -> Arc<Self> {
        match &self.form {
            Form::Built(_) => self.clone(),
            Form::Deferred(deferred) => Arc::new(deferred.plan().clone()),
        }
    }

    pub fn diff_to(&self, next: &Self) -> PlanDiff {
        PlanDiff::between((self.draft(), &self.stage_numbers()), (next.draft(), &next.stage_numbers()))
    }

    pub fn with<'a>(&self, diffs: impl IntoIterator<Item = &'a PlanDiff>) -> Self {
        StagedDraft { draft: self.draft().clone(), stages: self.stage_numbers() }.with(diffs).into()
    }

    /// Applies the diffs in place if they change only words, and says whether it did. Nothing is derived again.
    pub fn try_reword(self: &mut Arc<Self>, diffs: &[PlanDiff]) -> bool {
        let applies = matches!(self.form, Form::Built(_)) && diffs.iter().all(|diff| diff.only_rewords(&self.draft));
        if applies && let Self { draft, form: Form::Built(derived) } = Arc::make_mut(self) {
            diffs.iter().for_each(|diff| diff.reword(draft));
            derived.issues.take();
        }
        applies
    }
}
