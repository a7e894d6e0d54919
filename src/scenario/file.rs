//! Reads a scenario file strictly, and says on which line a fault stands.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::action::StepAction;
use super::agent::{AgentScript, ProviderScript};
use super::expect::Expect;
use super::step::{Step, Until};
use super::{Considered, PlanSource, Scenario, ShownView, invalid, read_plan};
use crate::decompose::Reader;
use crate::format::FormatError;
use crate::plan::{Alternative, Limit, Plan};
use crate::run::{Fault, FaultRate, ResumeOption};
use crate::text::{self, LineIndex, straightened_toml};

const KEYS_HINT: &str =
    "A step has say, headline, show, select, consider, one of fail, fail_rate, jobs or do, then play and expect.";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ScenarioFile {
    title: String,
    #[serde(default)]
    summary: String,
    intention: Option<String>,
    plan: Option<Spanned<String>>,
    #[serde(default)]
    step: Vec<Spanned<StepFile>>,
    expect: Option<Spanned<Expect>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StepFile {
    say: Option<String>,
    show: Option<ShownView>,
    select: Option<String>,
    headline: Option<String>,
    consider: Option<Considered>,
    fail: Option<String>,
    fail_rate: Option<u8>,
    seed: Option<u64>,
    jobs: Option<usize>,
    r#do: Option<ActionName>,
    task: Option<String>,
    after: Option<String>,
    to: Option<String>,
    how: Option<String>,
    command: Option<String>,
    plan: Option<Spanned<String>>,
    provider: Option<Vec<ProviderScript>>,
    files: Option<BTreeMap<String, String>>,
    play: Option<toml::Value>,
    expect: Option<Expect>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ActionName {
    Retry,
    Alternative,
    Skip,
    Rollback,
    Rerun,
    Done,
    Approve,
    Clear,
    Pause,
    Continue,
    Cancel,
    Crash,
    Link,
    Unlink,
    Assign,
    Delete,
    Revise,
    Agent,
}

/// A scenario's text, and where each of its lines ends.
struct ScenarioText<'a>(&'a str, LineIndex);

impl ScenarioText<'_> {
    fn line(&self, offset: usize) -> usize {
        self.1.at(offset)
    }

    /// TOML drops the line break that follows three opening quotes.
    fn lines_before(&self, string: &Spanned<String>) -> usize {
        let start = string.span().start;
        self.line(start) - usize::from(self.0.as_bytes().get(start + 3) != Some(&b'\n'))
    }

    fn refusal(&self, error: &toml::de::Error) -> FormatError {
        let line = self.line(error.span().map_or(0, |span| span.start));
        let unknown = error.message().strip_prefix("unknown ").and_then(|rest| rest.rsplit_once("`, expected"));
        let Some(((kind, word), known)) = unknown.and_then(|(word, known)| Some((word.split_once(" `")?, known)))
        else {
            return invalid(
                line,
                text::clip(error.message(), 300),
                "A scenario has a title, an intention or a plan, and steps.",
            );
        };
        let known = text::backticked(known);
        let (kind, nearest) = (if kind == "field" { "key" } else { "word" }, text::nearest(word, known.clone()));
        let message =
            format!("unknown {kind} \"{}\" (did you mean \"{}\"?)", text::clip(word, 60), nearest.unwrap_or_default());
        invalid(line, message, format!("The {kind}s here are {}.", text::listed(known, usize::MAX)))
    }
}

impl Scenario {
    pub fn parse(name: &str, text: &str) -> Result<Self, FormatError> {
        Limit::PlanFileBytes.check(text.len())?;
        let text = &*straightened_toml(text);
        let page = ScenarioText(text, LineIndex::of(text));
        let file: ScenarioFile = toml::from_str(text).map_err(|error| page.refusal(&error))?;
        let source = match (file.intention, file.plan) {
            (Some(intention), None) => PlanSource::Intention(intention),
            (None, Some(plan)) => PlanSource::PlanFile(plan.get_ref().clone(), page.lines_before(&plan)),
            _ => {
                let suggestion =
                    "Give intention = \"plain words\", or plan = '''a plan file''', before the first step.";
                return Err(invalid(1, "a scenario needs either an intention or a plan", suggestion));
            }
        };
        let step = |step: Spanned<StepFile>| {
            let line = page.line(step.span().start);
            step.into_inner().into_step(line, &page)
        };
        let mut steps = file.step.into_iter().map(step).collect::<Result<Vec<_>, _>>()?;
        steps.extend(file.expect.map(|expect| Step {
            line: page.line(expect.span().start),
            expect: Some(expect.into_inner()),
            ..Step::default()
        }));
        Ok(Self { name: name.into(), title: file.title, summary: file.summary, source, steps })
    }
}

impl StepFile {
    fn into_step(mut self, line: usize, page: &ScenarioText) -> Result<Step, FormatError> {
        let refuse = |message: String| invalid(line, message, KEYS_HINT);
        let given = [self.fail.is_some(), self.fail_rate.is_some(), self.jobs.is_some(), self.r#do.is_some()];
        if given.into_iter().filter(|&is_given| is_given).count() > 1 {
            return Err(refuse("a step does one thing: give each of these a step of its own".into()));
        }
        let action = match self.plan.take_if(|_| matches!(self.r#do, Some(ActionName::Revise))) {
            Some(file) => {
                let draft = read_plan(&Reader::default(), file.get_ref(), page.lines_before(&file))?;
                Some(StepAction::Revise(Plan::from(draft).into()))
            }
            None => self.action().map_err(refuse)?,
        };
        let agent = self.agent().map_err(refuse)?;
        let words = [("task", &self.task), ("after", &self.after), ("to", &self.to), ("how", &self.how)];
        let others = [
            ("command", self.command.is_some()),
            ("seed", self.seed.is_some()),
            ("plan", self.plan.is_some()),
            ("provider", self.provider.is_some()),
            ("files", self.files.is_some()),
        ];
        if let Some((key, _)) = words.map(|(key, word)| (key, word.is_some())).iter().chain(&others).find(|key| key.1) {
            return Err(refuse(format!("\"{key}\" does not go with what this step does")));
        }
        let play = self.play.as_ref().map(Until::try_from).transpose().map_err(refuse)?;
        Ok(Step {
            line,
            say: self.say,
            show: self.show,
            select: self.select,
            headline: self.headline,
            consider: self.consider,
            action,
            agent,
            play,
            expect: self.expect,
        })
    }

    fn agent(&mut self) -> Result<Option<AgentScript>, String> {
        let Some(ActionName::Agent) = self.r#do else { return Ok(None) };
        let (task, providers) =
            self.task.take().zip(self.provider.take()).ok_or("this step needs \"task\" and \"provider\"")?;
        Ok(Some(AgentScript { task, providers, files: self.files.take().unwrap_or_default() }))
    }

    /// Takes the keys that it uses, so that those left over can be refused.
    fn action(&mut self) -> Result<Option<StepAction>, String> {
        if let Some(fail) = &self.fail {
            let (task, fault) = Fault::for_task(fail)?;
            return Ok(Some(StepAction::Fault(task, Some(fault))));
        }
        match (self.fail_rate, self.jobs) {
            (Some(percent @ 101..), _) => return Err(format!("fail_rate is a percentage, and {percent} is past 100")),
            (Some(percent), _) => {
                return Ok(Some(StepAction::FaultRate(FaultRate { percent, seed: self.seed.take().unwrap_or(0) })));
            }
            (_, Some(jobs)) => return Ok(Some(StepAction::Jobs(jobs.try_into().ok()))),
            _ => {}
        }
        let Some(verb) = self.r#do else { return Ok(None) };
        let needed = |key: &str, word: &mut Option<String>| word.take().ok_or(format!("this step needs \"{key}\""));
        Ok(Some(match verb {
            ActionName::Retry => StepAction::Choose(self.task.take(), ResumeOption::Retry),
            ActionName::Skip => StepAction::Choose(self.task.take(), ResumeOption::Skip),
            ActionName::Alternative => {
                let given = self.how.take().map(|title| Alternative { title, run: self.command.take() });
                StepAction::Choose(self.task.take(), ResumeOption::Alternative(given))
            }
            ActionName::Rollback => {
                let to = Some(needed("to", &mut self.to)?).filter(|to| to != "start");
                StepAction::Choose(None, ResumeOption::Rollback(to.map(|stage| stage.parse()).transpose()?))
            }
            ActionName::Rerun => StepAction::Rerun(needed("task", &mut self.task)?),
            ActionName::Done => StepAction::Done(needed("task", &mut self.task)?),
            ActionName::Approve => StepAction::Approve(needed("task", &mut self.task)?),
            ActionName::Clear => StepAction::Fault(needed("task", &mut self.task)?, None),
            ActionName::Pause => StepAction::Pause,
            ActionName::Continue => StepAction::Continue,
            ActionName::Cancel => StepAction::Cancel,
            ActionName::Crash => StepAction::Crash,
            ActionName::Link => StepAction::Link(needed("task", &mut self.task)?, needed("after", &mut self.after)?),
            ActionName::Unlink => {
                StepAction::Unlink(needed("task", &mut self.task)?, needed("after", &mut self.after)?)
            }
            ActionName::Assign => StepAction::Assign(needed("task", &mut self.task)?, needed("to", &mut self.to)?),
            ActionName::Delete => StepAction::Delete(needed("task", &mut self.task)?),
            ActionName::Agent => return Ok(None),
            ActionName::Revise => return Err("this step needs \"plan\"".into()),
        }))
    }
}
