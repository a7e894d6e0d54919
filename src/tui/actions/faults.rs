//! Making a simulation go wrong.

use crate::plan::TaskId;
use crate::run::{Fault, FaultRate, Request};
use crate::service::{Code, Error, Result};
use crate::tui::app::App;
use crate::tui::overlay::{Item, Menu, Prompt};

fn number<T: std::str::FromStr>(word: &str, suggestion: &str) -> Result<T> {
    word.parse()
        .map_err(|_| Error::new(Code::InvalidInput, format!("\"{word}\" is not a number that fits"), suggestion))
}

impl App {
    /// The selected task, in a simulation that has yet to settle it.
    fn task_to_fail(&mut self) -> Result<(TaskId, String, Option<Fault>)> {
        let selected = self.shown().map(|shown| shown.task().id.to_string()).unwrap_or_default();
        let run = self.session_or_new()?.run();
        let task = crate::service::find_task(run.plan(), &selected)?;
        let (state, label) = (run.task(task), run.plan()[task].label());
        if state.progress.is_done() && state.fault.is_none() {
            let message = format!("{label} is already {}", state.progress.status());
            return Err(Error::new(
                Code::InvalidState,
                message,
                "Step back with , to before it ended, or rerun it with t.",
            ));
        }
        Ok((run.plan()[task].id.clone(), label, state.fault))
    }

    fn set_fault(&mut self, task: &TaskId, fault: Option<Fault>) -> Result<()> {
        self.ask(Request::SetFault(task.clone(), fault).into())?;
        if self.notice.is_none() {
            let told = self.session().and_then(|session| session.history().last()).map(|line| line.message.clone());
            told.into_iter().for_each(|told| self.tell(told));
        }
        Ok(())
    }

    pub(super) fn toggle_fault(&mut self) -> Result<()> {
        let (task, _, fault) = self.task_to_fail()?;
        self.set_fault(&task, fault.xor(Some(Fault::Always)))
    }

    pub(super) fn pick_fault(&mut self) -> Result<()> {
        let rate = Item::new("Draw faults for every task, from a seed", App::ask_fault_rate).key('r');
        let Ok((task, label, _)) = self.task_to_fail() else { return self.ask_fault_rate() };
        let scripted = |key, words: &str, fault| {
            let task = task.clone();
            Item::new(words, move |app| app.set_fault(&task, fault)).key(key)
        };
        let counted = task.clone();
        let ask_times = move |app: &mut App| {
            let (task, help) = (counted.clone(), "It then succeeds.");
            let set = move |app: &mut App, times: &str| {
                app.set_fault(&task, Some(Fault::Times(number(times, "Give a count such as 2.")?)))
            };
            app.open(Prompt::new("How many attempts fail?", help, set).replacing("2"))
        };
        let items = [
            scripted('o', "Fails once", Some(Fault::Times(1))),
            Item::new("Fails a number of times", ask_times).key('n'),
            scripted('a', "Always fails, until you choose how to resume", Some(Fault::Always)),
            scripted('h', "Hangs until its timeout", Some(Fault::Hang)),
            scripted('c', "No fault", None),
            rate,
        ];
        self.open(Menu::new(format!("Simulated fault for {label}"), items))
    }

    fn ask_fault_rate(&mut self) -> Result<()> {
        const HELP: &str = "The percentage of attempts that fail, then the seed. The same seed gives the same run.";
        let current = self.session_or_new()?.run().fault_rate();
        let prompt = Prompt::new("Simulated faults at a rate", HELP, |app, answer| {
            let (percent, seed) = answer.split_once([' ', '%']).unwrap_or((answer, ""));
            let seed = if seed.trim().is_empty() { 0 } else { number(seed.trim(), HELP)? };
            app.ask(Request::SetFaultRate(FaultRate { percent: number::<u8>(percent, HELP)?.min(100), seed }).into())
        });
        self.open(prompt.replacing(&format!(
            "{}% {}",
            if current.percent == 0 { 20 } else { current.percent },
            current.seed
        )))
    }
}
