//! What a plan says about running its tasks, with its defaults filled in.

use super::{Check, CommandSettings, Link, Millis, Outcome, Parameter, Plan, StageId, Task, TaskIx, Work, script};

impl Task {
    /// Its own command, its alternative's, those of its checks, and its undo.
    pub fn scripts(&self) -> impl Iterator<Item = &str> {
        let checks = self.requires.iter().chain(&self.ensures).filter_map(|check| match check {
            Check::StateCheck(command) => Some(command.as_str()),
            _ => None,
        });
        let alternative = self.alternative.as_ref().and_then(|alternative| alternative.run.as_deref());
        self.work.command().into_iter().chain(alternative).chain(checks).chain(self.undo.as_deref())
    }

    /// It has no work but to wait until its `ensures` hold.
    pub fn only_polls(&self) -> bool {
        self.work == Work::Person && self.poll.is_some()
    }

    pub fn names(&self, parameter: &Parameter) -> bool {
        let names = |text: &str| script::mentions(text).any(|mention| mention.name == parameter.name);
        self.scripts().any(|text| parameter.is_blank_in(text) || names(text))
    }
}

impl Plan {
    pub fn parameters(&self) -> &[Parameter] {
        &self.draft().settings.parameters
    }

    pub fn shell_of(&self, task: TaskIx) -> Option<&str> {
        self[task].commands.shell.as_deref().or(self.draft().settings.commands.shell.as_deref())
    }

    /// The task's own settings over the plan's defaults. Its `for_each` values are among the variables.
    pub fn commands_of(&self, task: TaskIx) -> CommandSettings {
        let (own, usual) = (self[task].commands.clone(), self.draft().settings.commands.clone());
        let values = self[task].instance.iter().flat_map(|instance| instance.values.clone());
        CommandSettings {
            shell: own.shell.or(usual.shell),
            dir: own.dir.or(usual.dir),
            env: usual.env.into_iter().chain(own.env).chain(values).collect(),
            queue: own.queue.or(usual.queue),
        }
    }

    /// The default is for what pde runs, and not for a person.
    pub fn timeout_of(&self, task: TaskIx) -> Option<Millis> {
        let is_run = self[task].work != Work::Person || self[task].only_polls();
        self[task].timeout.or(self.draft().settings.timeout.filter(|_| is_run))
    }

    /// The tasks whose results it gets where not all are at hand: those that it waits for, and earlier ones that a
    /// script which reads `$PDE_OUTPUTS` names.
    pub fn result_sources(&self, task: TaskIx) -> Vec<TaskIx> {
        let mut sources: Vec<TaskIx> = self.waits_for(task).iter().map(|link| link.task).collect();
        let readers: Vec<&str> = self[task].scripts().filter(|script| script.contains("PDE_OUTPUTS")).collect();
        if !readers.is_empty() {
            let is_named = |&earlier: &TaskIx| readers.iter().any(|script| script.contains(self[earlier].id.as_str()));
            sources.extend(self.ancestors([task]).marked().filter(is_named));
        }
        sources.sort_unstable();
        sources.dedup();
        sources
    }

    pub fn is_always(&self, link: &Link) -> bool {
        self.edges()[link.edge].always
    }

    /// The tasks that run if this one fails, and so let the run go on.
    pub fn failure_handlers(&self, task: TaskIx) -> impl Iterator<Item = TaskIx> + Clone {
        let on_failure = self.holds_up(task).iter().filter(|link| link.condition == Some(Outcome::Failure));
        on_failure.filter(|link| !self.is_always(link)).map(|link| link.task)
    }

    /// It starts once the tasks before it have ended, however they ended.
    pub fn is_cleanup(&self, task: TaskIx) -> bool {
        self.waits_for(task).iter().any(|link| self.is_always(link) && link.condition != Some(Outcome::Failure))
    }

    /// The name that a task of the stage gives to the checkpoint after it.
    pub fn given_checkpoint_name(&self, stage: StageId) -> Option<&str> {
        let stage = &self.stages()[self.stages().binary_search_by_key(&stage, |found| found.id).ok()?];
        self[*stage.tasks.last()?].checkpoint.as_deref()
    }

    /// "after Implementation", a name that the author gave, or "the start".
    pub fn checkpoint_name(&self, stage: Option<StageId>) -> String {
        match stage.map(|stage| (stage, self.given_checkpoint_name(stage))) {
            None => "the start".into(),
            Some((_, Some(name))) => format!("\"{name}\""),
            Some((stage, None)) => format!("after {}", stage.title()),
        }
    }
}
