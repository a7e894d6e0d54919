//! Whole processes of the command line.

use std::time::Duration;

use nix::sys::resource::{UsageWho, getrusage};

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

fn simulation(shape: Shape, tasks: usize) -> Result<Duration> {
    let plan = plans::to_rehearse(shape, tasks);
    median(5, || Workbench::with_plan(&plan).and_then(|bench| timed(|| bench.pde(&SIMULATE))))
}

pub fn large_plan(report: &mut Report) -> Result<()> {
    report.time("Load, validate, simulate and store 10,000 tasks", simulation(Shape::Layers, 10_000)?, 1000.0);
    let unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    report.figure(
        "… its peak memory",
        getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss() as f64 * unit / MEGABYTE,
        150.0,
        " MB",
    );
    let bench = Workbench::with_plan(&plans::to_rehearse(Shape::Layers, 10_000))?;
    bench.pde(&SIMULATE)?;
    report.figure("… its database", std::fs::metadata(bench.path("pde.db"))?.len() as f64 / MEGABYTE, 20.0, " MB");
    Ok(())
}

pub fn growth(report: &mut Report) -> Result<()> {
    let shapes = [
        (Shape::Chain, "a chain"),
        (Shape::Fan, "a wide fan"),
        (Shape::Exclusions, "nine `not_with` for each task"),
        (Shape::Branches, "a failure branch for each task"),
        (Shape::Zigzag, "a chain that changes direction at every task"),
    ];
    for (shape, name) in shapes {
        let growth = simulation(shape, 10_000)?.div_duration_f64(simulation(shape, 1000)?);
        report.figure(&format!("Growth from 1,000 to 10,000 tasks: {name}"), growth, 15.0, "×");
    }
    let graph = |tasks| {
        let bench = Workbench::with_plan(&plans::to_rehearse(Shape::Fan, tasks))?;
        bench.pde(&["plan", "-f", "plan.toml"])?;
        median(5, || timed(|| bench.pde(&["show", "last", "--graph"])))
    };
    report.figure(
        "Growth from 1,000 to 10,000 tasks: the graph of a wide fan",
        graph(10_000)?.div_duration_f64(graph(1000)?),
        15.0,
        "×",
    );
    let bench = Workbench::with_plan(&(0..750_000).map(|id| format!("[[task]]\nid=\"{id:x}\"\n")).collect::<String>())?;
    let refuse = || {
        bench
            .pde(&["plan", "-f", "plan.toml"])
            .err()
            .filter(|error| error.to_string().contains("limit of 50,000"))
            .map(drop)
    };
    report.time(
        "Refuse a plan file of 750,000 tasks",
        median(3, || timed(|| Ok(refuse().ok_or("it was not refused")?)))?,
        1000.0,
    );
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
