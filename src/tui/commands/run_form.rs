//! What a real run is given before its commands are shown: its parameters, its folder and its pace.

use std::sync::Arc;

use super::confirming::{Question, prepare};
use crate::plan::{Parameter, Plan};
use crate::service::{Code, Error, Intent, Result, check_value, outside_variables, usual_value};
use crate::tui::overlay::{Menu, MenuItem, Prompt};
use crate::tui::workspace::Workspace;

#[derive(Clone)]
pub(super) struct Form {
    pub question: Question,
    pub intent: Intent,
    pub plan: Arc<Plan>,
}

type Change = Box<dyn FnOnce(Form, &mut Workspace) -> Result<()>>;

impl Form {
    /// What the parameter would get.
    fn value(&self, parameter: &Parameter) -> Option<String> {
        let (given, known) = match &self.intent {
            Intent::Start(start) => (&start.variables, None),
            Intent::Steer(steering) => (&steering.variables, steering.run.variables().remove(&parameter.name)),
        };
        given.get(&parameter.name).cloned().or(known).or_else(|| usual_value(parameter))
    }

    fn is_stepping(&self) -> bool {
        match &self.intent {
            Intent::Start(start) => start.is_stepping,
            Intent::Steer(steering) => steering.is_stepping.unwrap_or(steering.run.run().is_stepping()),
        }
    }

    /// Asks for the first value that is missing, or else shows them all.
    pub fn open(self, ws: &mut Workspace) -> Result<()> {
        match self.plan.parameters().iter().find(|parameter| self.value(parameter).is_none()).cloned() {
            Some(missing) => self.ask_value(ws, missing),
            None => self.show(ws),
        }
    }

    pub fn show(self, ws: &mut Workspace) -> Result<()> {
        let item = |label: &str, change: Change| {
            let form = self.clone();
            MenuItem::new(label, move |ws| change(form, ws))
        };
        let mut items = vec![item("Show the commands", Box::new(|form, ws| prepare(ws, form))).key('c')];
        let unset = outside_variables(&self.plan).into_iter().filter(|(name, _)| std::env::var_os(name).is_none());
        let unset = unset.map(|(name, _)| Parameter { name: name.into(), ..Parameter::default() });
        for (place, parameter) in self.plan.parameters().iter().cloned().chain(unset).enumerate() {
            let value = self.value(&parameter).map(|value| if parameter.secret { "***".into() } else { value });
            let label = parameter.name.clone();
            let asked = item(&label, Box::new(|form, ws| form.ask_value(ws, parameter)))
                .detail(value.unwrap_or("not set".into()));
            items.push(asked.key(char::from_digit(place as u32 + 1, 10).unwrap_or('·')));
        }
        if let Intent::Start(start) = &self.intent {
            let folder = start
                .folder
                .clone()
                .or(std::env::current_dir().ok())
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            let shown = folder.clone();
            items.push(item("Folder", Box::new(move |form, ws| form.ask_folder(ws, &folder))).key('f').detail(shown));
        }
        if let Intent::Steer(steering) = &self.intent {
            let reason = steering.reason.clone().unwrap_or_default();
            items.push(item("Reason, for the record", Box::new(Self::ask_reason)).key('r').detail(reason));
        }
        let pace = if self.is_stepping() { "one step at a time" } else { "straight through" };
        items.push(item("Pace", Box::new(|form, ws| form.with_other_pace().show(ws))).key('p').detail(pace));
        ws.open_overlay(Menu::new("Set up the run", items))
    }

    fn with_other_pace(mut self) -> Self {
        let is_stepping = !self.is_stepping();
        match &mut self.intent {
            Intent::Start(start) => start.is_stepping = is_stepping,
            Intent::Steer(steering) => steering.is_stepping = Some(is_stepping),
        }
        self
    }

    fn ask_value(self, ws: &mut Workspace, parameter: Parameter) -> Result<()> {
        let (Parameter { name, description, choices, secret, .. }, value) = (parameter.clone(), self.value(&parameter));
        let take = move |ws: &mut Workspace, value: &str| {
            check_value(&self.plan, &parameter, value)?;
            let mut form = self.clone();
            form.intent.variables_mut().insert(parameter.name.clone(), value.into());
            form.open(ws)
        };
        if !choices.is_empty() {
            let item = |choice: String| {
                let take = take.clone();
                MenuItem::new(choice.clone(), move |ws| take(ws, &choice))
            };
            let title = description.map_or(name.clone(), |description| format!("{name}: {description}"));
            return ws.open_overlay(Menu::new(title, choices.into_iter().map(item)));
        }
        let kept = if secret { "It is never stored or shown." } else { "It is kept with the run." };
        let help =
            description.map_or(kept.into(), |description| format!("{}. {kept}", description.trim_end_matches('.')));
        let prompt = Prompt::new(name, help, take);
        ws.open_overlay(if secret { prompt.masked() } else { prompt.replacing(&value.unwrap_or_default()) })
    }

    fn ask_reason(self, ws: &mut Workspace) -> Result<()> {
        let take = move |ws: &mut Workspace, reason: &str| {
            let mut form = self.clone();
            if let Intent::Steer(steering) = &mut form.intent {
                steering.reason = Some(reason.into());
            }
            prepare(ws, form)
        };
        ws.open_overlay(Prompt::new("Why?", "It is kept in the run's history, with your name.", take))
    }

    fn ask_folder(self, ws: &mut Workspace, folder: &str) -> Result<()> {
        let take = move |ws: &mut Workspace, typed: &str| {
            let in_home = typed.strip_prefix("~/").or(typed.strip_prefix('~').filter(|rest| rest.is_empty()));
            let path = in_home.and_then(|rest| Some(dirs::home_dir()?.join(rest))).unwrap_or_else(|| typed.into());
            let missing =
                || Error::new(Code::InvalidInput, format!("there is no folder {typed}"), "Correct it, or press esc.");
            let folder = path
                .canonicalize()
                .ok()
                .filter(|found| found.is_dir() && found.to_str().is_some())
                .ok_or_else(missing)?;
            let mut form = self.clone();
            if let Intent::Start(start) = &mut form.intent {
                start.folder = Some(folder);
            }
            form.show(ws)
        };
        ws.open_overlay(Prompt::new("The run's folder", "Its commands start there.", take).with(folder))
    }
}
