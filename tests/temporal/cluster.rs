//! A Temporal server on loopback, with workers. `temporal` must be on the `PATH`.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use temporalio_client::{Client, ClientOptions, Connection, ConnectionOptions, UntypedWorkflow};

use crate::support::{Ran, Sandbox};

pub struct Cluster {
    pub sandbox: Sandbox,
    port: u16,
    server: Option<Child>,
    workers: Vec<(String, Child)>,
}

#[track_caller]
pub fn until(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(50));
    }
}

fn end(process: &mut Child) {
    _ = process.kill();
    _ = process.wait();
}

impl Cluster {
    pub fn without_server(plan: &str) -> Self {
        let (sandbox, port) = (Sandbox::new(), TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port());
        sandbox.write("plan.toml", plan);
        Self { sandbox, port, server: None, workers: Vec::new() }
    }

    /// With two workers on the usual queue.
    pub fn new(plan: &str) -> Self {
        let mut cluster = Self::without_server(plan);
        cluster.start_server();
        cluster.add_worker("one", "", "");
        cluster.add_worker("two", "", "");
        cluster
    }

    pub fn start_server(&mut self) {
        self.sandbox
            .sh("command -v temporal || { echo 'These tests need the Temporal CLI; .ci/run installs it.'; false; }")
            .exits(0);
        let script = format!(
            "exec temporal server start-dev --ip 127.0.0.1 --headless --port {} --db-filename temporal.db \
             --dynamic-config-value frontend.enableServerVersionCheck=false",
            self.port
        );
        self.server = Some(self.sandbox.shell(&script).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        until(|| TcpStream::connect(("127.0.0.1", self.port)).is_ok());
        until(|| self.sh("temporal workflow count && echo ready").stdout.contains("ready"));
    }

    pub fn kill_server(&mut self) {
        self.server.iter_mut().for_each(end);
    }

    /// It has a folder of its name, and no database. Its commands find that name in `$WORKER`.
    pub fn add_worker(&mut self, name: &str, variables: &str, arguments: &str) {
        let script = self.script(&format!(
            "mkdir -p {name}; cd {name}; PDE_DB=/none WORKER={name} {variables} exec pde worker {arguments} 2> log"
        ));
        self.workers.push((name.into(), self.sandbox.shell(&script).spawn().unwrap()));
        until(|| self.read(&format!("{name}/log")).contains("Taking tasks"));
    }

    pub fn kill_worker(&mut self, name: &str) {
        self.workers.iter_mut().filter(|(known, _)| known == name).for_each(|(_, worker)| end(worker));
    }

    pub fn script(&self, command: &str) -> String {
        format!("export TEMPORAL_ADDRESS=127.0.0.1:{}; {command}", self.port)
    }

    pub fn sh(&self, command: &str) -> Ran {
        self.sandbox.sh(&self.script(command))
    }

    #[track_caller]
    pub fn json(&self, arguments: &str, exit: i32) -> Value {
        self.sh(&format!("pde {arguments} --json")).exits(exit).json()
    }

    /// Waits until the run has this status.
    #[track_caller]
    pub fn reaches(&self, status: &str) -> Value {
        let look = || self.sh("pde status last --json").json();
        until(|| look()["status"] == status);
        look()
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.sandbox.path(name)).unwrap_or_default()
    }

    fn workflow_id(&self) -> String {
        until(|| !self.sh("temporal workflow list -o jsonl").stdout.is_empty());
        self.sh("temporal workflow list -o json").json()[0]["execution"]["workflowId"].as_str().unwrap().into()
    }

    /// With its payloads in base64.
    pub fn history(&self) -> String {
        self.sh(&format!("temporal workflow show -o json -w '{}'", self.workflow_id())).exits(0).stdout
    }

    /// The SDK replays only its own JSON, which differs from that of the `temporal` command.
    pub fn replayable_history(&self) -> Vec<u8> {
        let id = self.workflow_id();
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
            let address = temporalio_client::Url::parse(&format!("http://127.0.0.1:{}", self.port)).unwrap();
            let connection = Connection::connect(ConnectionOptions::new(address).build()).await.unwrap();
            let client = Client::new(connection, ClientOptions::new("default").build()).unwrap();
            client.get_workflow_handle::<UntypedWorkflow>(id).fetch_history(Default::default()).to_json().await.unwrap()
        })
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.workers.iter_mut().for_each(|(_, worker)| end(worker));
        self.kill_server();
    }
}
