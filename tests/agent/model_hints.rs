//! 2. A hint reaches the router unchanged, and each provider makes its own model of it.

use pde::agent::*;
use serde_json::json;

use crate::script::*;

#[test]
fn a_hint_passes_through_unchanged_at_every_turn() {
    for hint in ["fast", "Vendor/Model-3.5:free", " odd hint "] {
        let router = ScriptedRouter::new([calling("double", json!({"n": 1})), Reply::text("2")]);
        run(&Agent::new("a").router(&router).model(hint).tools(doubler())).unwrap();
        assert_eq!(Vec::from_iter(router.calls().into_iter().map(|call| call.hint)), [hint, hint]);
    }
}

#[test]
fn no_hint_is_default() {
    let router = ScriptedRouter::saying(["done"]);
    run(&Agent::new("a").router(&router)).unwrap();
    assert_eq!(router.calls()[0].hint, "default");
}

#[test]
fn each_provider_resolves_the_hint_for_itself() {
    let cases = [
        ("default", "first-default", "second-default"),
        ("fast", "first-fast", "second-fast"),
        ("careful", "first-careful", "second-default"),
        ("cheap", "first-default", "second-cheap"),
        ("some-model", "some-model", "second-default"),
    ];
    for (hint, at_first, at_second) in cases {
        let (first, second) = (ScriptedProvider::rejecting("no"), ScriptedProvider::answering("yes"));
        let chain = Chain::new([
            first.route("first").alias("fast", "first-fast").alias("careful", "first-careful"),
            second.route("second").alias("fast", "second-fast").alias("cheap", "second-cheap"),
        ]);
        run(&Agent::new("a").router(&chain).model(hint)).unwrap();
        assert_eq!([first.models(), second.models()], [[at_first], [at_second]], "{hint}");
    }
}
