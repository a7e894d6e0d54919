//! A plan's tasks under headings, for charts.

use std::collections::HashMap;
use std::fmt;

use super::{Plan, StageId, Standing, TaskIx};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, clap::ValueEnum)]
#[strum(serialize_all = "lowercase")]
pub enum Grouping {
    /// The stages of the Four Directions
    Stage,
    /// The writer's own headings
    Group,
    /// Who does the work
    Person,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum GroupName {
    Stage(StageId),
    /// `None` for the tasks under no heading.
    Heading(Option<String>),
    Owner(Option<String>),
    /// In the list of a day.
    Standing(Standing),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub name: GroupName,
    pub tasks: Vec<TaskIx>,
}

impl fmt::Display for GroupName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stage(stage) => write!(f, "{} · {}", stage.direction, stage.title()),
            Self::Heading(heading) => f.write_str(heading.as_deref().unwrap_or("Other")),
            Self::Owner(owner) => f.write_str(owner.as_deref().unwrap_or("No owner")),
            Self::Standing(standing) => f.write_str(standing.heading()),
        }
    }
}

impl Plan {
    pub fn has_groups(&self) -> bool {
        self.tasks().iter().any(|task| !task.group.is_empty())
    }

    /// The writer's own headings where a dated plan has any.
    pub fn usual_grouping(&self) -> Grouping {
        if self.is_dated() && self.has_groups() { Grouping::Group } else { Grouping::Stage }
    }

    /// Headings stay as written, and people are in alphabetical order, each with their tasks as they come.
    pub fn grouped(&self, grouping: Grouping) -> Vec<Group> {
        type Name = fn(&super::Task) -> Option<String>;
        let (mut tasks, name): (Vec<TaskIx>, Name) = match grouping {
            Grouping::Stage => {
                let group =
                    |stage: &super::Stage| Group { name: GroupName::Stage(stage.id), tasks: stage.tasks.clone() };
                return self.stages().iter().map(group).collect();
            }
            Grouping::Group => {
                (self.indexes().collect(), |task| (!task.group.is_empty()).then(|| task.group.join(" ▸ ")))
            }
            Grouping::Person => (self.order().to_vec(), |task| task.owner.clone()),
        };
        if let Some(schedule) = self.schedule().filter(|_| grouping == Grouping::Person) {
            tasks.sort_by_key(|&task| schedule.slot(task).map_or(super::Moment::LAST, |slot| slot.start));
        }
        let (mut places, mut groups) = (HashMap::new(), Vec::<(Option<String>, Group)>::new());
        for task in tasks {
            let name = name(&self[task]);
            let key = name.as_ref().map(|name| if self.is_dated() { name.to_lowercase() } else { name.clone() });
            let place = *places.entry(key.clone()).or_insert(groups.len());
            if place == groups.len() {
                let name = if grouping == Grouping::Group { GroupName::Heading(name) } else { GroupName::Owner(name) };
                groups.push((key, Group { name, tasks: Vec::new() }));
            }
            groups[place].1.tasks.push(task);
        }
        let by_name = grouping == Grouping::Person;
        groups.sort_by_key(|(key, _)| (key.is_none(), key.clone().filter(|_| by_name)));
        groups.into_iter().map(|(_, group)| group).collect()
    }

    /// Each owner once, as first written.
    pub fn owners(&self) -> Vec<String> {
        let name = |group: Group| if let GroupName::Owner(owner) = group.name { owner } else { None };
        self.grouped(Grouping::Person).into_iter().filter_map(name).collect()
    }
}
