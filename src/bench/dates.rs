//! Schedules and forecasts, as whole processes.

use crate::report::{Report, median, timed};
use crate::workbench::Workbench;
use crate::{Result, plans};

const PLAN: [&str; 4] = ["plan", "-f", "plan.toml", "--json"];

pub fn measure(report: &mut Report) -> Result<()> {
    let planning = |plan: &str| {
        let bench = Workbench::with_plan(plan)?;
        median(7, || timed(|| bench.pde(&PLAN)))
    };
    report.time("Plan and order a job shop of 225 tasks for 15 people", planning(&plans::job_shop())?, 300.0);

    let bench = Workbench::with_plan(&plans::to_schedule(100).replace("due = 2027-06-01", "due = 2028-06-01"))?;
    bench.pde(&PLAN)?;
    report.time(
        "`pde forecast` on 100 tasks: 4,000 outcomes",
        median(7, || timed(|| bench.pde(&["forecast", "last"])))?,
        300.0,
    );
    Ok(())
}
