//! An HTTP server on 127.0.0.1 that gives scripted responses and records what it is sent.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub const KEY: &str = "sk-test-4f9a1c77b2e04d6a";

#[derive(Clone)]
pub enum Response {
    Http {
        status: u16,
        headers: String,
        body: String,
    },
    /// Says nothing until the client gives up.
    Silence,
    Unfinished(String),
}

impl Response {
    pub fn status(status: u16, body: impl ToString) -> Self {
        Self::Http { status, headers: String::new(), body: body.to_string() }
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::status(status, json!({"error": {"message": message}}))
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        if let Self::Http { headers, .. } = &mut self {
            *headers += &format!("{name}: {value}\r\n");
        }
        self
    }

    pub fn openai(message: Value, finish_reason: &str) -> Self {
        let usage = json!({"prompt_tokens": 11, "completion_tokens": 7});
        Self::status(200, json!({"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage}))
    }

    pub fn anthropic(content: Value, stop_reason: &str) -> Self {
        let usage = json!({"input_tokens": 11, "cache_read_input_tokens": 2, "output_tokens": 7});
        Self::status(200, json!({"content": content, "stop_reason": stop_reason, "usage": usage}))
    }

    /// Server-sent events.
    pub fn events(events: impl IntoIterator<Item = Value>) -> Self {
        Self::status(200, events.into_iter().map(|event| format!("data: {event}\r\n\r\n")).collect::<String>())
    }

    /// Its body never ends.
    pub fn unfinished(self) -> Self {
        let Self::Http { body, .. } = self else { return self };
        Self::Unfinished(body)
    }

    /// In OpenAI's format, like [`Self::calls`].
    pub fn says(text: impl ToString) -> Self {
        Self::openai(json!({"content": text.to_string()}), "stop")
    }

    pub fn calls(name: &str, arguments: Value) -> Self {
        let call =
            json!({"id": "c1", "type": "function", "function": {"name": name, "arguments": arguments.to_string()}});
        Self::openai(json!({"content": null, "tool_calls": [call]}), "tool_calls")
    }
}

#[derive(Clone, Debug)]
pub struct Received {
    /// Which of the server's connections it came on, from 0.
    pub connection: usize,
    pub path: String,
    pub headers: HashMap<String, String>,
    pub body: Value,
}

impl Received {
    pub fn last_message(&self) -> &str {
        self.body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap()
    }
}

pub struct Server {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
    hang_ups: Arc<AtomicUsize>,
}

impl Server {
    /// Closes each connection after one response.
    pub fn new(responses: impl IntoIterator<Item = Response>) -> Self {
        Self::start(responses, false)
    }

    /// Answers on a connection for as long as the client keeps it.
    pub fn keeping_alive(responses: impl IntoIterator<Item = Response>) -> Self {
        Self::start(responses, true)
    }

    fn start(responses: impl IntoIterator<Item = Response>, keeps_alive: bool) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let server = Self { url, received: Arc::default(), hang_ups: Arc::default() };
        let responses = Arc::new(Mutex::new(Vec::from_iter(responses).into_iter()));
        let (received, hang_ups) = (server.received.clone(), server.hang_ups.clone());
        let serve = move |connection: usize, mut stream: TcpStream| {
            while let Some(request) = read(connection, &stream) {
                let response = responses.lock().unwrap().next();
                received.lock().unwrap().push(request);
                match response.unwrap_or_else(|| Response::error(400, "the script has ended")) {
                    Response::Http { status, headers, body } => {
                        let close = if keeps_alive { "" } else { "connection: close\r\n" };
                        let head = format!("HTTP/1.1 {status} X\r\n{close}{headers}");
                        _ = write!(stream, "{head}content-length: {}\r\n\r\n{body}", body.len());
                    }
                    Response::Unfinished(body) => {
                        _ = write!(stream, "HTTP/1.1 200 X\r\n\r\n{body}");
                        _ = stream.read(&mut [0]);
                    }
                    Response::Silence => {
                        _ = stream.read(&mut [0]);
                        hang_ups.fetch_add(1, Ordering::SeqCst);
                    }
                }
            }
        };
        std::thread::spawn(move || {
            for (connection, stream) in listener.incoming().flatten().enumerate() {
                let serve = serve.clone();
                std::thread::spawn(move || serve(connection, stream));
            }
        });
        server
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    pub fn has_been_hung_up_on(&self) -> bool {
        self.hang_ups.load(Ordering::SeqCst) > 0
    }

    /// Its table in `models.toml`, with more settings.
    pub fn provider(&self, name: &str, settings: &str) -> String {
        format!("[[provider]]\nname = \"{name}\"\nurl = \"{}\"\nmodel = \"{name}-default\"\n{settings}\n", self.url)
    }

    /// The start of a shell command that uses this server.
    pub fn variables(&self) -> String {
        format!("PDE_MODEL_URL={} PDE_MODEL=small PDE_MODEL_KEY={KEY}", self.url)
    }
}

/// `None` once the client has closed the connection.
fn read(connection: usize, stream: &TcpStream) -> Option<Received> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let path = head.first()?.split(' ').nth(1).unwrap().into();
    let fields = head.iter().filter_map(|line| line.split_once(": "));
    let headers: HashMap<String, String> = fields.map(|(name, value)| (name.to_lowercase(), value.into())).collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    Some(Received { connection, path, headers, body: serde_json::from_slice(&body).unwrap_or_default() })
}

#[track_caller]
pub fn eventually(holds: impl Fn() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(30), "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}
