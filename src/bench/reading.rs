//! Text to plan, inside this process.

use std::time::Duration;

use crate::decompose::Reader;
use crate::plan::Plan;
use crate::report::{Report, median, timed};
use crate::{Result, plans};

fn read(text: &str, tasks: usize) -> Result<Duration> {
    timed(|| match Plan::from(Reader::default().read(text, Reader::default().options())?).len() {
        found if found == tasks => Ok(()),
        found => Err(format!("the text gave {found} tasks, not {tasks}").into()),
    })
}

pub fn measure(report: &mut Report) -> Result<()> {
    let (short, long) = (plans::prose(20), plans::prose(5000));
    report.time("Decompose 20 tasks the first time, loading the lexicon", read(&short, 20)?, 10.0);
    report.time("Decompose 20 tasks", median(501, || read(&short, 20))?, 2.0);
    report.time("Decompose a 5,000-task text", median(7, || read(&long, 5000))?, 500.0);
    type Writer = fn(usize) -> String;
    let kinds: [(&str, Writer); 2] = [("a runbook", plans::document), ("jottings", plans::jottings)];
    for (kind, text) in kinds {
        let (short, long) = (text(20), text(5000));
        report.time(&format!("Decompose {kind} with 20 tasks"), median(501, || read(&short, 20))?, 2.0);
        report.time(&format!("Decompose {kind} with 5,000 tasks"), median(7, || read(&long, 5000))?, 500.0);
    }
    Ok(())
}
