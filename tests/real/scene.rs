//! A sandbox with commands that a test can hold and release, and drivers in the background.

use std::ops::Deref;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;
use sysinfo::{ProcessStatus, ProcessesToUpdate, System};

use crate::support::Sandbox;

/// `sh hold NAME` notes its pid, and goes on until `NAME.go` exists or the sandbox is gone.
const HOLD: &str = r#"echo $$ > "$1.new"; mv "$1.new" "$1.pid"
while [ -e hold ] && [ ! -e "$1.go" ]; do sleep 0.02; done"#;
const PATIENCE: Duration = Duration::from_secs(30);

pub const RUN: &str = "run last --real --yes";

pub struct Scene(Sandbox);

pub struct Driver(Child);

impl Deref for Scene {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

#[track_caller]
pub fn until<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub fn is_alive(pid: Pid) -> bool {
    let (mut system, pid) = (System::new(), sysinfo::Pid::from_u32(pid.as_raw().cast_unsigned()));
    system.refresh_processes(ProcessesToUpdate::Some(&[pid]), true);
    system.process(pid).is_some_and(|process| !matches!(process.status(), ProcessStatus::Zombie | ProcessStatus::Dead))
}

/// "failed: completed failed pending": the run's status, and each task's.
pub fn standing(status: &Value) -> String {
    let tasks = status["tasks"].as_array().unwrap_or_else(|| panic!("no status: {status}"));
    let tasks: Vec<&str> = tasks.iter().map(|task| task["status"].as_str().unwrap()).collect();
    format!("{}: {}", status["status"].as_str().unwrap(), tasks.join(" "))
}

impl Scene {
    /// Stores a plan of these inline tables.
    pub fn new(tasks: &str) -> Self {
        let sandbox = Sandbox::with_plan(&format!("task = [\n{tasks}\n]"));
        sandbox.write("hold", HOLD);
        Self(sandbox)
    }

    /// The same, after these lines of a plan file.
    pub fn with_settings(settings: &str, tasks: &str) -> Self {
        let sandbox = Sandbox::with_plan(&format!("{settings}\ntask = [\n{tasks}\n]"));
        sandbox.write("hold", HOLD);
        Self(sandbox)
    }

    /// Stores a Markdown document, with a heading and a block for each script.
    pub fn runbook(language: &str, scripts: &[&str]) -> Self {
        let step = |(place, script)| format!("## {}. Do part {place}\n\n```{language}\n{script}\n```\n\n", place + 1);
        Self::document(&format!("# Runbook\n\n{}", scripts.iter().enumerate().map(step).collect::<String>()))
    }

    pub fn document(text: &str) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write("hold", HOLD);
        sandbox.write("runbook.md", text);
        sandbox.pde("plan -f runbook.md").exits(0);
        Self(sandbox)
    }

    /// A chain of tasks `task-1`, `task-2`, … with these commands.
    pub fn chain(commands: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let task = |(before, command): (usize, &str)| {
            let after = if before > 0 { format!("'task-{before}'") } else { String::new() };
            format!("{{ id = 'task-{}', after = [{after}], run = {} }},\n", before + 1, Value::from(command))
        };
        let tasks = commands.into_iter().enumerate().map(|(place, command)| task((place, command.as_ref())));
        Self::new(&tasks.collect::<String>())
    }

    /// Empty for a file that is not there.
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// Starts a script that ends by exec'ing pde.
    pub fn spawn(&self, script: &str) -> Driver {
        Driver(self.shell(script).stdin(Stdio::null()).stdout(Stdio::null()).spawn().unwrap())
    }

    pub fn drive(&self, arguments: &str) -> Driver {
        self.spawn(&format!("exec pde {arguments}"))
    }

    /// Waits until `sh hold NAME` runs, and forgets it, so that the next call waits for another.
    #[track_caller]
    pub fn held(&self, name: &str) -> Pid {
        let file = format!("{name}.pid");
        let pid = until(&file, || self.read(&file).trim().parse().ok());
        std::fs::remove_file(self.path(&file)).unwrap();
        Pid::from_raw(pid)
    }

    pub fn release(&self, name: &str) {
        self.write(&format!("{name}.go"), "");
    }

    pub fn status(&self) -> Value {
        self.pde("status last --json").json()
    }

    pub fn standing(&self) -> String {
        standing(&self.status())
    }

    #[track_caller]
    pub fn wait_for(&self, wanted: &str) {
        until(wanted, || (self.standing() == wanted).then_some(()));
    }

    /// Where the run stands after the command, which must exit as expected.
    #[track_caller]
    pub fn after(&self, arguments: &str, exit: i32) -> String {
        standing(&self.json(arguments, exit))
    }

    #[track_caller]
    pub fn output(&self, task: &str) -> String {
        self.pde(&format!("log last {task}")).exits(0).stdout
    }
}

impl Driver {
    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.0.id().cast_signed()), signal).unwrap();
    }

    /// `None` if a signal killed it.
    #[track_caller]
    pub fn exit(&mut self) -> Option<i32> {
        until("the driver's exit", || self.0.try_wait().unwrap()).code()
    }

    pub fn has_exited(&mut self) -> bool {
        self.0.try_wait().unwrap().is_some()
    }

    /// SIGKILL.
    pub fn crash(self) {}
}

impl Drop for Driver {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
