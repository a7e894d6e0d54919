//! Runs on a Temporal server on loopback, beside local ones. `temporal` must be on the `PATH`.

use std::net::TcpListener;
use std::time::Duration;

use crate::Result;
use crate::plans::{self, Shape};
use crate::report::{Report, median, timed};
use crate::workbench::{BINARY, Workbench};

const STEPS: u32 = 100;
const WIDE: usize = 300;

pub fn measure(report: &mut Report) -> Result<()> {
    let mut bench = Workbench::with_plan(&plans::to_execute(Shape::Chain, STEPS as usize))?;
    let wide: String = (0..WIDE).map(|id| format!("[[task]]\nid = \"t{id}\"\nrun = \"sleep 5\"\n")).collect();
    std::fs::write(bench.path("wide.toml"), wide)?;
    let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
    bench.temporal_address = Some(format!("127.0.0.1:{port}"));
    let server = format!(
        "server start-dev --ip 127.0.0.1 --headless --port {port} --db-filename temporal.db \
         --dynamic-config-value frontend.enableServerVersionCheck=false"
    );
    let _server = bench.start("temporal", &Vec::from_iter(server.split(' ')))?;
    let is_up = |_| {
        std::thread::sleep(Duration::from_millis(200));
        bench.run("temporal", &["workflow", "count"]).is_ok()
    };
    (0..100).any(is_up).then_some(()).ok_or("the Temporal server did not start")?;
    let mut workers = vec![bench.start(BINARY, &["worker"])?];
    let run = |file, engine| {
        let jobs = WIDE.to_string();
        median(3, || {
            timed(|| bench.pde(&["run", "-f", file, "--real", "--yes", "--json", "--jobs", &jobs, "--on", engine]))
        })
    };
    report.fact("One step of a chain of 100 commands, locally", run("plan.toml", "local")? / STEPS);
    report.fact("The same on Temporal, with one worker", run("plan.toml", "temporal")? / STEPS);
    report.fact("300 tasks of five seconds each, on one worker", run("wide.toml", "temporal")?);
    workers.extend([bench.start(BINARY, &["worker"])?, bench.start(BINARY, &["worker"])?]);
    report.fact("The same on three workers", run("wide.toml", "temporal")?);
    Ok(())
}
