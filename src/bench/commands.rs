//! Whole processes of the command line.

use crate::Result;
use crate::plans::{self, Shape};
use crate::report::{Report, median, timed};
use crate::workbench::Workbench;

const MEGABYTE: f64 = 1e6;
const SIMULATE: [&str; 4] = ["run", "-f", "plan.toml", "--json"];

pub fn one_sentence(report: &mut Report) -> Result<()> {
    let bench = Workbench::new()?;
    let sentence = "Create database models, generate API routes, write tests, deploy to staging";
    report.time(
        "`pde plan` on a sentence, whole process, stored",
        median(51, || timed(|| bench.pde(&["plan", sentence])))?,
        15.0,
    );
    Ok(())
}

pub fn large_plan(report: &mut Report) -> Result<()> {
    let plan = plans::to_rehearse(Shape::Layers, 10_000);
    let time = median(5, || Workbench::with_plan(&plan).and_then(|bench| timed(|| bench.pde(&SIMULATE))))?;
    report.time("Load, validate, simulate and store 10,000 tasks", time, 1000.0);
    let bench = Workbench::with_plan(&plan)?;
    report.figure("… its peak memory", bench.usage(&SIMULATE.join(" "), None)?.megabytes, 150.0, " MB");
    report.figure("… its database", std::fs::metadata(bench.path("pde.db"))?.len() as f64 / MEGABYTE, 20.0, " MB");
    Ok(())
}

pub fn beside_make(report: &mut Report) -> Result<()> {
    let race = || {
        let bench = Workbench::with_plan(&plans::to_execute(Shape::Layers, 1000))?;
        std::fs::write(bench.path("Makefile"), plans::makefile(Shape::Layers, 1000))?;
        let ours = timed(|| bench.pde(&["run", "-f", "plan.toml", "--real", "--yes", "--jobs", "2", "--json"]))?;
        let theirs = timed(|| bench.run("make", &["-j2"]))?;
        Ok((ours.div_duration_f64(theirs), ours, theirs))
    };
    let (ratio, ours, theirs) = median(7, race)?;
    let work = format!(
        "1,000 real commands in 100 layers, two at a time ({} ms), over `make -j2` ({} ms)",
        ours.as_millis(),
        theirs.as_millis()
    );
    report.figure(&work, ratio, 2.0, "×");
    Ok(())
}
