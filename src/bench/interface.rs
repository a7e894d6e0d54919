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
    keys_with(report, "2,000", &library_of(200)?, 8.0)?;
    let largest = Workbench::with_plan(&plans::to_rehearse(Shape::Layers, 50_000))?;
    largest.pde(&["plan", "-f", "plan.toml"])?;
    keys_with(report, "50,000", &largest, 16.0)
}

fn keys_with(report: &mut Report, tasks: &str, bench: &Workbench, target: f64) -> Result<()> {
    let mut screen = bench.open(&["open", "last"])?;
    screen.wait_for("? help")?;
    let mut measure = |view: &str, entry: &str, keys: &str| {
        entry.chars().try_for_each(|key| screen.press(&key.to_string()).map(drop))?;
        screen.wait_until_quiet();
        let times =
            keys.chars().cycle().take(PRESSES).map(|key| screen.press(&key.to_string())).collect::<Result<_>>()?;
        report.time(&format!("Key to frame at p99, {tasks} tasks: {view}"), percentile(times, 99)?, target);
        Result::Ok(())
    };
    measure("Plan", "1", "jjjjjjjk\x04")?;
    measure("Graph", "2", "jjl}}}h{")?;
    measure("Timeline", "3", "jjj\x04+jl-j")?;
    // Two checkpoints on, so that stepping back has half of the run to replay.
    measure("Run, stepping both ways", "4]]", "....,,jk..")?;
    measure("Graph of a run, stepping", "2", "....,,jk..")?;
    measure("Timeline of a run, stepping", "3", "....,,jk..")?;
    if tasks == "2,000" { measure("Library", "6", "jjjk\x04\x15") } else { Ok(()) }
}

/// Of a process, in clock ticks of 10 ms.
fn processor_time(process: u32) -> Result<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/stat"))?;
    let fields = status.rsplit_once(')').ok_or("no process")?.1.split_whitespace().skip(11).take(2);
    Ok(fields.map(str::parse::<u64>).sum::<std::result::Result<_, _>>()?)
}

pub fn monitor(report: &mut Report) -> Result<()> {
    const RUNS: usize = 50;
    const IDLE: Duration = Duration::from_secs(20);
    // Each waits on a pipe of its own, so the runs cost nothing until they are told what to print.
    let plan = "intention = 'Job'\n[[task]]\nid = 'work'\nestimate = '1h'\nrun = 'cat $PIPE; cat $PIPE'\n\
                [[task]]\nid = 'finish'\nestimate = '1m'\nafter = ['work']\nrun = 'true'";
    let bench = Workbench::with_plan(plan)?;
    let pipes: Vec<String> = (0..RUNS).map(|run| format!("p{run}")).collect();
    for pipe in &pipes {
        bench.run("mkfifo", &[pipe])?;
        bench.pde(&["run", "-f", "plan.toml", "--real", "--yes", "--detach", "--set", &format!("PIPE={pipe}")])?;
    }
    let mut screen = bench.open(&["watch"])?;
    screen.wait_for("Running 50")?;
    if let Some(process) = screen.process().filter(|_| cfg!(target_os = "linux")) {
        let before = processor_time(process)?;
        std::thread::sleep(IDLE);
        report.figure(
            "An idle monitor of 50 live runs, of one core",
            (processor_time(process)? - before) as f64 / IDLE.as_secs_f64(),
            1.0,
            "%",
        );
    }
    pipes.iter().try_for_each(|pipe| std::fs::write(bench.path(pipe), ""))?;
    let mut delay = |(ended, pipe): (usize, &String)| {
        std::thread::sleep(Duration::from_millis(100 + ended as u64 * 7 % 31));
        let began = Instant::now();
        std::fs::write(bench.path(pipe), "")?;
        Ok(screen.wait_for(&format!("Running {}", RUNS - ended - 1))?.saturating_duration_since(began))
    };
    let delays = pipes.iter().enumerate().take(30).map(&mut delay).collect::<Result<_>>();
    pipes.iter().skip(30).try_for_each(|pipe| std::fs::write(bench.path(pipe), ""))?;
    report.time(
        "From the end of a command to the change in that monitor, worst of 30",
        percentile(delays?, 100)?,
        100.0,
    );
    Ok(())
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
