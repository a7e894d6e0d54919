//! Parameters, secrets, a task's folder and variables, and variables that change between terminals.

use serde_json::json;

use crate::scene::{RUN, Scene};
use crate::support::Terminal;

const PARAMETERS: &str = "params.TAG = { description = 'What to ship' }
params.REGION = { choices = ['eu', 'us'], default = 'eu' }";
const SECRET: &str = "hunter-two";

#[test]
fn a_value_comes_from_set_then_the_environment_then_the_default() {
    let scene = Scene::with_settings(PARAMETERS, "{ id = 'a', run = 'echo $TAG $REGION' }");
    assert_eq!(
        scene.json("show last", 0)["params"][0],
        json!({"name": "TAG", "description": "What to ship", "secret": false})
    );
    for (given, code) in
        [("", "PARAMETER_NEEDED"), ("--set TAG=", "PARAMETER_NEEDED"), ("--set TAG=1 --set REGION=x", "INVALID_INPUT")]
    {
        assert_eq!(scene.refusal(&format!("{RUN} {given}")), code);
    }
    assert_eq!(scene.standing(), "planned: pending");
    scene.sh(&format!("TAG=env REGION= pde {RUN}")).exits(0);
    assert_eq!(
        (scene.output("a"), &scene.status()["params"]),
        ("env eu\n".into(), &json!({"TAG": "env", "REGION": "eu"}))
    );
    let misspelt = scene.sh(&format!("TAG=env REGION=us pde {RUN} --set TAG=set --set REGOIN=eu")).exits(0);
    assert!(misspelt.stderr.contains("REGOIN is no parameter"), "{misspelt:?}");
    assert_eq!(scene.output("a"), "set us\n");
}

#[test]
fn a_terminal_is_asked_for_what_is_missing_and_never_shows_a_secret() {
    let scene = Scene::with_settings(
        &format!("{PARAMETERS}\nparams.KEY.secret = true"),
        "{ id = 'a', run = 'echo $TAG $KEY | tee got' }",
    );
    let mut asking = Terminal::run(&scene, "pde run last --real", 100, 40);
    asking
        .wait_for("What to ship")
        .wait_for("TAG:")
        .send("v9\n")
        .wait_for("KEY (not shown")
        .send(&format!("{SECRET}\r"));
    let (exit, shown) = asking.wait_for("[y/N]").send("y\n").finish();
    assert_eq!((exit, shown.contains(SECRET), scene.read("got")), (0, false, format!("v9 {SECRET}\n")));
}

#[test]
fn a_secret_is_never_stored_and_a_resume_needs_it_again() {
    let scene = Scene::with_settings(
        "shared_shell = true\nparams.KEY.secret = true",
        r#"{ id = 'a', run = 'printf "<%.3s" $KEY; sleep 0.1; echo "${KEY#???}>"; printf %.4s $KEY >&2; export AUTH="Bearer $KEY"' },
           { id = 'b', after = ['a'], approve = true, run = 'echo "$AUTH" | tr a-z A-Z > got; echo $AUTH; false' }"#,
    );
    scene.pde(&format!("{RUN} --detach --set KEY={SECRET}")).exits(0);
    scene.wait_for("waiting: completed waiting");
    assert_eq!((scene.output("a").as_str(), &scene.status()["params"]), ("<***>\nhunt", &json!({})));
    scene.pde("approve last b").exits(0);
    assert_eq!(scene.refusal("resume last --yes"), "PARAMETER_NEEDED");
    scene.sh(&format!("KEY={SECRET} pde resume last --yes")).exits(1);
    assert_eq!(
        (scene.read("got"), scene.output("b")),
        (format!("BEARER {}\n", SECRET.to_uppercase()), "Bearer ***\n".into())
    );
    scene.sh(&format!("pde summary last > story; pde log last --json > log; grep -r {SECRET} .")).exits(1);
}

#[test]
fn a_variable_that_differs_from_the_start_is_named_before_it_is_used() {
    let scene = Scene::new("{ id = 'a', approve = true, run = 'echo ${CLUSTER} $SAME $NEVER ${SPARE:-x}' }");
    let started = scene.sh(&format!("CLUSTER=staging SAME=1 pde {RUN}")).exits(3).stderr;
    assert_eq!(started, "$NEVER is not set, so it is empty in a.\n");
    scene.pde("approve last a").exits(0);
    let told = scene.sh("SAME=1 pde resume last").exits(1).stderr;
    assert!(told.starts_with("$CLUSTER is not set here, but was when the run started. a uses it.\nerror"), "{told}");
    let told = scene.sh("CLUSTER=prod SAME=1 pde resume last --yes").exits(0).stderr;
    assert_eq!(told, "$CLUSTER has another value here than when the run started. a uses it.\n");
    scene.sh("grep -r staging pde.db*").exits(1);
}

#[test]
fn a_task_takes_its_own_settings_over_the_defaults() {
    let scene = Scene::with_settings(
        "defaults = { shell = 'bash', dir = 'usual', env = { A = 'usual', B = 1 }, timeout = '300ms' }",
        "{ id = 'a', run = 'echo ${PWD##*/} $A $B ${BASH_VERSION:+bash}; touch made', ensures = [{ file_exists = 'made' }] },
         { id = 'b', dir = 'own', env = { A = '$own' }, run = 'printenv A B', optional = true },
         { id = 'c', dir = 'absent', run = 'true', optional = true },
         { id = 'd', run = 'sleep 20' }",
    );
    scene.sh("mkdir usual own").exits(0);
    assert_eq!(scene.after(&format!("{RUN} --set B=2"), 1), "failed: completed completed skipped failed");
    assert_eq!([scene.output("a"), scene.output("b")], ["usual usual 2 bash\n", "$own\n2\n"]);
    let status = scene.status();
    assert!(status["tasks"][2]["error"].as_str().unwrap().ends_with("absent does not exist"), "{status}");
    assert_eq!(status["tasks"][3]["error"], "timed out after 300ms");
}
