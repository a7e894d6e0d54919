//! The interface on a 120×40 pseudo-terminal, timed from the outside.

use std::time::{Duration, Instant};

use crate::Result;
use crate::plans::{self, Shape};
use crate::report::{Report, median, percentile};
use crate::workbench::Workbench;

const PRESSES: usize = 400;

fn library_of(workflows: usize) -> Result<Workbench> {
    let bench = Workbench::with_plan(&plans::to_rehearse(Shape::Layers, 2000))?;
    (0..workflows)
        .try_for_each(|number| bench.pde(&["plan", &format!("Build release {number}, test it, then ship it")]))?;
    bench.pde(&["plan", "-f", "plan.toml"]).map(|()| bench)
}

fn until(bench: &Workbench, arguments: &[&str], words: &str) -> Result<Duration> {
    let mut screen = bench.open(arguments)?;
    Ok(screen.wait_for(words)? - screen.opened)
}

pub fn start(report: &mut Report) -> Result<()> {
    let bench = library_of(1000)?;
    report.time(
        "Start to first frame, with 1,000 stored workflows",
        median(11, || until(&bench, &[], "f1 help"))?,
        50.0,
    );
    report.time(
        "Start to first frame, opening a 2,000-task plan",
        median(11, || until(&bench, &["open", "last"], "? help"))?,
        300.0,
    );
    Ok(())
}

pub fn keys(report: &mut Report) -> Result<()> {
    let bench = library_of(200)?;
    let mut screen = bench.open(&["open", "last"])?;
    screen.wait_for("? help")?;
    let mut measure = |view: &str, entry: &str, keys: &str| {
        let presses = entry.chars().chain(keys.chars().cycle()).take(PRESSES);
        let times = presses.map(|key| screen.press(&key.to_string())).collect::<Result<_>>()?;
        report.time(&format!("Key to frame at p99, 2,000 tasks: {view}"), percentile(times, 99)?, 8.0);
        Result::Ok(())
    };
    measure("Plan", "1", "jjjjjjjk\x04")?;
    measure("Graph", "2", "jjl}}}h{")?;
    measure("Timeline", "3", "jjj\x04zjlZwjw")?;
    // Two checkpoints on, so that stepping back has half of the run to replay.
    measure("Run, stepping both ways", "4]]", "....,,jk..")?;
    measure("Graph of a run, stepping", "2", "....,,jk..")?;
    measure("Timeline of a run, stepping", "3", "....,,jk..")?;
    measure("Library", "5", "jjjk\x04\x15")
}

pub fn watch(report: &mut Report) -> Result<()> {
    let bench = Workbench::with_plan(&plans::to_rehearse(Shape::Chain, 100))?;
    bench.pde(&["plan", "-f", "plan.toml"])?;
    let mut screen = bench.open(&["watch", "last"])?;
    screen.wait_for("not run yet")?;
    let mut delay = |task: usize| {
        // Uneven pauses, so that the reports do not fall into step with the watcher's polling.
        std::thread::sleep(Duration::from_millis(task as u64 * 7 % 31));
        let began = Instant::now();
        bench.pde(&["report", "last", &format!("t{task}"), "done"])?;
        Ok(screen.wait_for(&format!("✓ t{task} "))?.saturating_duration_since(began))
    };
    report.time(
        "From starting `pde report` to the change in `pde watch`, worst of 60",
        percentile((0..60).map(&mut delay).collect::<Result<_>>()?, 100)?,
        100.0,
    );
    Ok(())
}
