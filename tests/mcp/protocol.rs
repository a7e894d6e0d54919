//! What is listed, and what bad input does.

use serde_json::{Map, Value, json};

use crate::client::{Client, assert_says, text};
use crate::shop;
use crate::support::{Sandbox, column};

fn tools(client: &mut Client) -> Vec<Value> {
    client.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().clone()
}

#[test]
fn the_tool_list_is_under_14_kb_and_says_which_tools_only_read() {
    let sandbox = Sandbox::new();
    let mut client = Client::before_handshake(&sandbox);
    let server = client.shake_hands();
    assert_eq!(server["serverInfo"]["name"], "pde");
    assert_says(&server["instructions"], "pde_next_tasks");
    let bytes = client.request("tools/list", json!({})).to_string().len();
    assert!(bytes < 14_000, "{bytes} bytes");
    let tools = tools(&mut client);
    let hinted = |hint: &str| -> Vec<&str> {
        tools
            .iter()
            .filter(|tool| tool["annotations"][hint].as_bool().unwrap())
            .map(|tool| text(&tool["name"]))
            .collect()
    };
    let readers = ["pde_get_plan", "pde_validate_plan", "pde_get_status", "pde_get_checkpoint", "pde_list_workflows"];
    assert_eq!(hinted("readOnlyHint"), readers);
    assert_eq!(hinted("destructiveHint"), ["pde_submit_plan", "pde_edit_plan", "pde_resume_workflow"]);
    assert!(hinted("openWorldHint").is_empty());
    assert_eq!(client.close(), Some(0));
}

/// A value that fits the schema, with every property given.
fn example(schema: &Value) -> Value {
    match text(&schema["type"]) {
        "string" => schema["enum"].get(0).cloned().unwrap_or("1m".into()),
        "integer" => schema["maximum"].clone(),
        "boolean" => true.into(),
        "array" => json!([example(&schema["items"])]),
        _ => {
            let properties = schema["properties"].as_object().into_iter().flatten();
            properties.map(|(key, schema)| (key.clone(), example(schema))).collect::<Map<_, _>>().into()
        }
    }
}

/// Each way to break one field of `valid`, with the field's name.
fn breakages(schema: &Value, valid: &Value) -> Vec<(String, Value)> {
    let with = |key: &str, value: Value| {
        let mut changed = valid.clone();
        changed[key] = value;
        changed
    };
    let mut broken = vec![("nonsense".to_owned(), with("nonsense", 1.into()))];
    for key in schema["required"].as_array().into_iter().flatten().map(text) {
        broken.push((key.into(), with(key, Value::Null)));
    }
    // Previous results may be any JSON.
    for (key, field) in schema["properties"].as_object().unwrap().iter().filter(|(key, _)| *key != "previousResults") {
        let mut values = match text(&field["type"]) {
            "integer" => {
                vec![
                    json!(field["minimum"].as_i64().unwrap() - 1),
                    json!(-1),
                    json!(1.5),
                    json!("3"),
                    json!(field["maximum"].as_u64().unwrap() + 1),
                ]
            }
            "array" => vec![json!("a"), json!([1])],
            _ => vec![json!(7), json!([])],
        };
        values.extend(field.get("enum").map(|_| json!("other")));
        broken.extend(values.into_iter().map(|value| (key.clone(), with(key, value))));
        if field["additionalProperties"] == false {
            let inner = breakages(field, &valid[key]).into_iter();
            broken.extend(inner.map(|(name, value)| (format!("{key}.{name}"), with(key, value))));
        }
    }
    broken
}

#[test]
fn every_tool_takes_what_its_schema_says_and_names_a_field_that_breaks_it() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    for tool in tools(&mut client) {
        let (name, schema) = (text(&tool["name"]), &tool["inputSchema"]);
        let mut valid = example(schema);
        valid["detail"] = "brief".into();
        let answer = &client.result(name, valid.clone())["structuredContent"];
        assert!(answer["error"]["code"] != "INVALID_INPUT" || name == "pde_report_task", "{name}: {answer}");
        for (field, arguments) in breakages(schema, &valid) {
            let error = &client.refused(name, arguments, "INVALID_INPUT")["error"];
            assert!(text(&error["message"]).starts_with(&field), "{name}, {field}: {error}");
        }
    }
    let misspelt = client.refused("pde_get_plan", json!({"plan_id": "last"}), "INVALID_INPUT");
    assert_says(&misspelt["error"]["suggestion"], "Did you mean \"planId\"?");
}

#[test]
fn malformed_and_oversized_lines_leave_the_server_serving() {
    let sandbox = Sandbox::new();
    let mut client = Client::before_handshake(&sandbox);
    let deep = "[".repeat(100_000);
    let stray = br#"{"jsonrpc":"2.0","id":9,"result":{}}"#;
    let junk: [&[u8]; 8] = [b"", b"hello", b"{\"jsonrpc\":", b"\xff\xfe\0", b"[]", b"{}", stray, deep.as_bytes()];
    junk.iter().for_each(|line| client.write(line));
    client.shake_hands();
    junk.iter().for_each(|line| client.write(line));

    client.write(vec![b'x'; 33 << 20]);
    let long = client.refused("pde_decompose", json!({"prompt": "a".repeat((1 << 20) + 1)}), "INPUT_TOO_LARGE");
    assert_says(&long["error"]["message"], "prompt: the text is larger than the limit of 1 MiB");
    let unknown = client.request("tools/call", json!({"name": "pde_decompos"}));
    assert_eq!(unknown["error"]["code"], -32602);
    assert_says(&unknown["error"]["message"], "\"pde_decompose\"");
    let shapeless = client.request("tools/call", json!({"name": "pde_decompose", "arguments": "Test it"}));
    assert_eq!(shapeless["error"]["code"], -32602);
    assert_eq!(client.request("no/such", json!({}))["error"]["code"], -32601);
    client.call("pde_submit_plan", json!({"plan": shop()}));
    assert_eq!(client.close(), Some(0));
}

#[test]
fn a_database_that_cannot_be_opened_is_a_tool_error_until_it_is_mended() {
    let sandbox = Sandbox::new();
    sandbox.write("pde.db", "These are notes, and not a database. ".repeat(200));
    let mut client = Client::new(&sandbox);
    assert!(!tools(&mut client).is_empty());
    assert_says(&client.refused("pde_list_workflows", json!({}), "DATABASE_CORRUPT")["error"]["message"], "pde.db");
    client.refused("pde_get_checkpoint", json!({"workflowId": "last"}), "DATABASE_CORRUPT");
    std::fs::remove_file(sandbox.database()).unwrap();
    client.call("pde_submit_plan", json!({"plan": shop()}));
}

#[test]
fn a_client_that_leaves_at_once_is_no_error() {
    let ran = Sandbox::new().pde("mcp --json").exits(0);
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("", ""));
}

#[test]
fn the_resources_are_the_planners_own_data() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let uris = ["pde://ceremonies/medicine-wheel", "pde://schemas/intent-types", "pde://templates/workflow-stages"];
    assert_eq!(column(&client.request("resources/list", json!({}))["result"]["resources"], "uri"), json!(uris));
    let [wheel, intents, templates] = uris.map(|uri| {
        let read = client.request("resources/read", json!({ "uri": uri }));
        serde_json::from_str::<Value>(text(&read["result"]["contents"][0]["text"])).unwrap()
    });
    assert_eq!(column(&wheel["directions"], "direction"), json!(["EAST", "SOUTH", "WEST", "NORTH"]));
    assert_eq!(wheel["directions"][2]["title"], "Validation");
    assert!(!intents["intentTypes"].as_array().unwrap().is_empty());
    assert!(!templates["playbooks"].as_array().unwrap().is_empty());
    assert_eq!(client.request("resources/read", json!({"uri": "pde://nothing"}))["error"]["code"], -32002);
}

#[test]
fn half_of_an_emoji_costs_only_that_character() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox);
    let call = r#"{"name":"pde_decompose","arguments":{"prompt":"Build \ud83d the \ud83d\ude80 in C:\\ud83d"}}"#;
    let plan = &client.request_as_written("tools/call", call)["result"]["structuredContent"];
    assert_eq!(plan["overallIntention"], "Build \u{fffd} the 🚀 in C:\\ud83d");
}

#[test]
fn a_batch_is_answered_as_one() {
    let sandbox = Sandbox::new();
    let mut client = Client::with_plan(&sandbox, shop());
    let status = json!({"name": "pde_get_status", "arguments": {"workflowId": "last"}});
    client.write(
        json!([
            {"jsonrpc": "2.0", "id": "a", "method": "ping"},
            {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 70}},
            {"jsonrpc": "2.0", "id": 70, "method": "tools/call", "params": status},
            {"jsonrpc": "2.0", "id": 71, "method": "no/such"},
        ])
        .to_string(),
    );
    let mut responses = client.next_line().as_array().unwrap().clone();
    responses.sort_by_key(|response| response["id"].to_string());
    assert_eq!(column(&responses.clone().into(), "id"), json!(["a", 70, 71]));
    assert_eq!(responses[1]["result"]["structuredContent"]["status"], "planned");
    assert_eq!(responses[2]["error"]["code"], -32601);
    client.look();
}
