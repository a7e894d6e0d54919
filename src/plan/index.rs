use std::ops::{Index, IndexMut};

/// A task's place in written order. It holds for one revision; a [`super::TaskId`] holds for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskIx(u32);

impl TaskIx {
    pub fn new(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One value for each task of a plan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PerTask<T>(Vec<T>);

impl<T> PerTask<T> {
    pub fn filled(tasks: usize, value: T) -> Self
    where
        T: Clone,
    {
        Self(vec![value; tasks])
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (TaskIx, &T)> {
        self.0.iter().enumerate().map(|(index, value)| (TaskIx::new(index), value))
    }

    pub fn values(&self) -> std::slice::Iter<'_, T> {
        self.0.iter()
    }

    pub fn values_mut(&mut self) -> std::slice::IterMut<'_, T> {
        self.0.iter_mut()
    }

    pub fn map<U>(&self, convert: impl FnMut(&T) -> U) -> PerTask<U> {
        self.0.iter().map(convert).collect()
    }
}

impl PerTask<bool> {
    pub fn marked(&self) -> impl DoubleEndedIterator<Item = TaskIx> {
        self.iter().filter(|(_, marked)| **marked).map(|(task, _)| task)
    }
}

impl<T> FromIterator<T> for PerTask<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self(values.into_iter().collect())
    }
}

impl<T> Index<TaskIx> for PerTask<T> {
    type Output = T;

    fn index(&self, task: TaskIx) -> &T {
        &self.0[task.index()]
    }
}

impl<T> IndexMut<TaskIx> for PerTask<T> {
    fn index_mut(&mut self, task: TaskIx) -> &mut T {
        &mut self.0[task.index()]
    }
}
