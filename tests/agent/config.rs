//! Reading `models.toml` and the environment.

use pde::agent::*;

use crate::script::run;
use crate::server::{KEY, Response, Server};

fn with(config: &str, variables: &[(&str, &str)]) -> Result<Chain, Error> {
    Chain::from_config(config, |name| {
        variables.iter().find(|(known, _)| *known == name).map(|(_, value)| value.to_string())
    })
}

#[test]
fn three_variables_are_enough_and_take_the_files_place() {
    let (listed, named) = (Server::new([]), Server::new([Response::says("hello")]));
    let variables = [("PDE_MODEL_URL", &*format!("{}/", named.url)), ("PDE_MODEL", "small"), ("PDE_MODEL_KEY", KEY)];
    let chain = with(&listed.provider("listed", ""), &variables).unwrap();
    let agent = Agent::new("a").router(&chain);
    assert!(run(&agent).is_ok() && run(&agent).is_err() && listed.received().is_empty());
    let sent = &named.received()[0];
    assert_eq!((&*sent.path, sent.body["model"].as_str()), ("/v1/chat/completions", Some("small")));
    assert!(sent.headers["authorization"].ends_with(KEY));
}

#[test]
fn half_a_configuration_says_what_is_missing() {
    let error = |variables| with("", variables).err().unwrap().to_string();
    assert_eq!(with("# nothing yet", &[]).err(), Some(Error::NoRouter));
    assert_eq!(error(&[("PDE_MODEL", "small")]), "PDE_MODEL_URL is not set");
    assert_eq!(error(&[("PDE_MODEL_URL", "http://127.0.0.1/v1")]), "PDE_MODEL is not set");
    assert_eq!(error(&[("PDE_MODEL_URL", "localhost:8080"), ("PDE_MODEL", "m")]), "PDE_MODEL_URL is not a web address");
}

#[test]
fn a_bad_setting_gives_its_line_and_a_next_step_but_never_its_value() {
    let cases = [
        ("timout = \"5s\"", "did you mean \"timeout\""),
        ("key = \"KEY\"", "a key does not belong in this file"),
        ("key_env = \"KEY\"", "not the name of an environment variable"),
        ("key_env = KEY", "quoted"),
        ("kind = \"KEY\"", "neither"),
        ("timeout = \"KEY\"", "not a length of time"),
        ("retries = \"KEY\"", "expected a whole number"),
        ("retries = 99", "too many"),
        ("aliases = \"KEY\"", "expected a map"),
        ("[[provider]]\nmodel = \"m\"", "has no url"),
        ("[[provider]]\nurl = \"KEY\"", "missing setting `model`"),
    ];
    for (setting, says) in cases {
        let config =
            format!("[[provider]]\nurl = \"http://127.0.0.1/v1\"\nmodel = \"m\"\n{}", setting.replace("KEY", KEY));
        let Err(Error::Config { line, problem, suggestion, .. }) = with(&config, &[]) else { panic!("{setting}") };
        assert!(line == Some(4) && problem.contains(says) && !suggestion.is_empty(), "{setting}: {line:?} {problem}");
        assert!(!problem.contains(&KEY[8..]), "{problem}");
    }
}

#[test]
fn the_manuals_example_is_a_valid_configuration() {
    let example = include_str!("../../docs/models.md").split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    assert_eq!(with(example, &[]).err(), None);
}
