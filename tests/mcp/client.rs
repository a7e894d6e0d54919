//! A client that writes JSON-RPC by hand, so that it sees every byte of stdout.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Sandbox;

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Client {
    server: Child,
    lines: Receiver<String>,
    sent: u64,
}

impl Client {
    pub fn new(sandbox: &Sandbox) -> Self {
        let mut client = Self::before_handshake(sandbox);
        client.shake_hands();
        client
    }

    /// With this plan stored as `last`.
    pub fn with_plan(sandbox: &Sandbox, plan: Value) -> Self {
        let mut client = Self::new(sandbox);
        client.call("pde_submit_plan", json!({ "plan": plan }));
        client
    }

    pub fn before_handshake(sandbox: &Sandbox) -> Self {
        let mut server = sandbox.shell("exec pde mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (sender, lines) = channel();
        let stdout = BufReader::new(server.stdout.take().unwrap());
        std::thread::spawn(move || stdout.lines().try_for_each(|line| sender.send(line.unwrap())));
        Self { server, lines, sent: 0 }
    }

    pub fn shake_hands(&mut self) -> Value {
        let client = json!({"name": "test", "version": "1"});
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        let answer = self.request("initialize", hello);
        self.write(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        answer["result"].clone()
    }

    pub fn write(&mut self, line: impl AsRef<[u8]>) {
        self.server.stdin.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    pub fn next_line(&mut self) -> Value {
        serde_json::from_str(&self.lines.recv_timeout(PATIENCE).expect("the server answers"))
            .expect("stdout carries only protocol")
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.request_as_written(method, &params.to_string())
    }

    /// The whole response. Complaints about earlier lines, which have no id, are passed over.
    pub fn request_as_written(&mut self, method: &str, params: &str) -> Value {
        self.sent += 1;
        self.write(format!(r#"{{"jsonrpc":"2.0","id":{},"method":"{method}","params":{params}}}"#, self.sent));
        loop {
            let message = self.next_line();
            assert_eq!(message["jsonrpc"], "2.0");
            if message["id"] == self.sent {
                return message;
            }
            assert!(message["id"].is_null() && message["error"].is_object(), "{message}");
        }
    }

    #[track_caller]
    pub fn result(&mut self, tool: &str, arguments: Value) -> Value {
        let response = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        assert!(response["result"].is_object(), "{response}");
        response["result"].clone()
    }

    #[track_caller]
    fn answer(&mut self, tool: &str, arguments: Value, is_error: bool) -> Value {
        let result = self.result(tool, arguments);
        assert_eq!(result["isError"], is_error, "{tool}: {}", result["structuredContent"]);
        let text: Value = serde_json::from_str(text(&result["content"][0]["text"])).unwrap();
        assert_eq!(text, result["structuredContent"]);
        text
    }

    /// The JSON of a call that must succeed.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.answer(tool, arguments, false)
    }

    /// The JSON of a call that must be refused with this code, and a next step.
    #[track_caller]
    pub fn refused(&mut self, tool: &str, arguments: Value, code: &str) -> Value {
        let answer = self.answer(tool, arguments, true);
        assert_eq!(answer["error"]["code"], code, "{answer}");
        assert!(!text(&answer["error"]["suggestion"]).is_empty());
        answer
    }

    #[track_caller]
    pub fn look(&mut self) -> Value {
        self.call("pde_next_tasks", json!({"workflowId": "last"}))
    }

    #[track_caller]
    pub fn claim(&mut self) -> Value {
        self.call("pde_next_tasks", json!({"workflowId": "last", "claim": true}))
    }

    #[track_caller]
    pub fn report(&mut self, task: &str, status: &str, output: &str) -> Value {
        self.call("pde_report_task", json!({"workflowId": "last", "taskId": task, "status": status, "output": output}))
    }

    /// Closes stdin as a client does, and gives the exit status.
    pub fn close(mut self) -> Option<i32> {
        drop(self.server.stdin.take());
        self.server.wait().unwrap().code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

#[track_caller]
pub fn assert_says(value: &Value, words: &str) {
    assert!(text(value).contains(words), "{value} does not say {words:?}");
}
