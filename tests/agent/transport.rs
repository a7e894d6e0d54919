//! What requests share: one thread, and their connections.

use std::sync::atomic::{AtomicBool, Ordering};

use pde::agent::*;

use crate::server::{Response, Server, eventually};

/// With a chain of its own, as each task of a run has.
fn ask(server: &Server, settings: &str, cx: &Context) -> Result<String, Error> {
    let chain = Chain::from_config(&server.provider("p", settings), |_| None).unwrap();
    Agent::new("greeter").router(&chain).run("Say hello", cx).map(|answer| answer.text)
}

fn connections(server: &Server) -> Vec<usize> {
    server.received().iter().map(|request| request.connection).collect()
}

#[test]
fn a_connection_is_reused_across_chains_threads_and_runtimes() {
    let server = Server::keeping_alive(["one", "two", "three"].map(Response::says));
    let ask = || ask(&server, "", &Context::new()).unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let in_runtime = runtime.block_on(async { ask() });
    drop(runtime);
    let on_thread = std::thread::scope(|scope| scope.spawn(ask).join().unwrap());
    assert_eq!([in_runtime, on_thread, ask()], ["one", "two", "three"]);
    assert_eq!(connections(&server), [0, 0, 0]);
}

#[test]
fn a_waiting_request_holds_up_no_other_and_stops_alone() {
    let server = Server::keeping_alive([Response::Silence, Response::says("during"), Response::says("after")]);
    let stopped = AtomicBool::new(false);
    let during = std::thread::scope(|scope| {
        let waiting = scope.spawn(|| ask(&server, "", &Context::new().stop_when(&|| stopped.load(Ordering::SeqCst))));
        eventually(|| server.received().len() == 1);
        let during = ask(&server, "", &Context::new());
        stopped.store(true, Ordering::SeqCst);
        assert!(matches!(waiting.join().unwrap(), Err(Error::Stopped)));
        during
    });
    eventually(|| server.has_been_hung_up_on());
    assert_eq!([during.unwrap(), ask(&server, "", &Context::new()).unwrap()], ["during", "after"]);
    assert_eq!(connections(&server), [0, 1, 1]);
}

#[test]
fn each_provider_keeps_its_own_timeout() {
    let server = Server::keeping_alive([Response::says("hello"), Response::Silence, Response::Silence]);
    assert_eq!(ask(&server, "timeout = \"1h\"", &Context::new()).unwrap(), "hello");
    let error = ask(&server, "timeout = \"200ms\"", &Context::new()).unwrap_err();
    assert!(error.to_string().contains("no reply within 200ms"), "{error}");
}
