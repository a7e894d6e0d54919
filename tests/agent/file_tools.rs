//! The file tools work inside their folder and nowhere else.

use std::fs;
use std::os::unix::fs::symlink;

use pde::agent::*;
use serde_json::{Value, json};

use crate::support::Sandbox;

/// A folder `work`, with a file beside it.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("work")).unwrap();
    sandbox.write("outside.txt", "private");
    sandbox
}

fn call(sandbox: &Sandbox, name: &str, arguments: Value) -> ToolResult {
    let (tools, folder) = (Tools::standard([name]).unwrap(), sandbox.path("work"));
    tools.call(&ToolCall::new(name, arguments), &Context::new().in_folder(&folder))
}

#[test]
fn what_is_written_can_be_listed_and_read() {
    let sandbox = sandbox();
    assert!(call(&sandbox, "write_file", json!({"path": "notes/a.txt", "content": "héllo"})).success);
    symlink("notes/a.txt", sandbox.path("work/link")).unwrap();
    assert_eq!(call(&sandbox, "list_dir", json!({})).data, json!({"entries": ["link", "notes/"]}));
    for path in [json!("notes/a.txt"), json!("link"), json!("notes/../link"), json!(sandbox.path("work/link"))] {
        assert_eq!(call(&sandbox, "read_file", json!({"path": path})).data, json!({"content": "héllo"}));
    }
}

#[test]
fn no_path_or_link_leads_outside() {
    let sandbox = sandbox();
    for (link, target) in [("file", "../outside.txt"), ("up", ".."), ("dangling", "../new.txt")] {
        symlink(target, sandbox.path("work").join(link)).unwrap();
    }
    let absolute = sandbox.path("outside.txt").display().to_string();
    for path in ["../outside.txt", "..", &absolute, "file", "up", "up/new.txt", "dangling", "missing/../../new.txt"] {
        for tool in ["read_file", "list_dir", "write_file"] {
            let error = call(&sandbox, tool, json!({"path": path, "content": "changed"})).error.unwrap();
            assert!(error.contains("outside the working folder") || error.contains("leads nowhere"), "{tool} {error}");
        }
    }
    assert_eq!(fs::read_to_string(sandbox.path("outside.txt")).unwrap(), "private");
    assert!(!sandbox.path("new.txt").exists());
}

#[test]
fn a_long_file_comes_in_parts_that_join_up() {
    let (sandbox, text) = (sandbox(), "日本語".repeat(10_000));
    sandbox.write("work/long.txt", &text);
    let (mut parts, mut offset) = (Vec::new(), json!(0));
    while !offset.is_null() {
        let data = call(&sandbox, "read_file", json!({"path": "long.txt", "offset": offset})).data;
        parts.push(data["content"].as_str().unwrap().to_owned());
        offset = data["next_offset"].clone();
    }
    assert_eq!((parts.len(), parts.concat()), (3, text));
}

#[test]
fn what_cannot_be_done_says_why() {
    let sandbox = sandbox();
    sandbox.write("work/picture", [0x89, 0, 1]);
    sandbox.sh("mkfifo work/pipe").exits(0);
    let cases = [
        ("read_file", json!({"path": "gone"}), "gone does not exist"),
        ("read_file", json!({"path": "picture"}), "picture is not text"),
        ("read_file", json!({"path": "pipe"}), "not an ordinary file"),
        ("read_file", json!({"file": "a"}), "missing field `path`"),
        ("write_file", json!({"path": ".", "content": ""}), "is a folder"),
        ("write_file", json!({"path": ".git/config", "content": ""}), "belongs to git"),
        ("run_command", json!({"command": "true"}), "no command can be run here"),
    ];
    for (tool, arguments, why) in cases {
        let error = call(&sandbox, tool, arguments).error.unwrap();
        assert!(error.contains(why), "{error}");
    }
}
