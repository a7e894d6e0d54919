//! Documents that run as their reader would run them: one shell, blanks, single steps and the foreground.

use crate::scene::{RUN, Scene};
use crate::support::Terminal;

const PRACTICE: &str = include_str!("../../scenarios/runbooks/publish-notes.md");

#[test]
fn a_step_finds_the_shell_as_the_step_before_left_it() {
    let scene = Scene::runbook(
        "bash",
        &[
            "mkdir -p 'a b/c'\ncd 'a b'\nexport SHARED=$'two\\nlines'\nplain=\"it's\"\nhosts=(x 'y z')\nunset GONE",
            "greet() { echo \"hello $1\"; }\ntrap 'echo own trap' EXIT\ncd c",
            "greet \"$plain\"\necho \"${hosts[1]} ${GONE-unset} ${PWD##*/}\"\nprintenv SHARED\nprintenv plain || echo local\ncd -",
        ],
    );
    scene.sh(&format!("GONE=1 pde {RUN}")).exits(0);
    assert_eq!(scene.output("2"), "own trap\n");
    let folder = scene.path("a b").canonicalize().unwrap();
    assert_eq!(scene.output("3"), format!("hello it's\ny z unset c\ntwo\nlines\nlocal\n{}\n", folder.display()));
}

#[test]
fn the_shell_outlasts_a_crash_and_a_rollback_restores_it() {
    let scene = Scene::with_settings(
        "shared_shell = true",
        "{ id = 'one', run = 'export STAGE=one; mkdir in; cp hold in', checkpoint = 'set up' },
         { id = 'two', after = ['one'], run = 'echo $STAGE ${PWD##*/} >> ~/seen; STAGE=two; cd in', undo = 'echo undo $STAGE >> ~/seen' },
         { id = 'three', after = ['two'], run = 'echo $STAGE ${PWD##*/} >> ~/seen; STAGE=three; cd ~; sh hold a' }",
    );
    let driver = scene.drive(RUN);
    scene.held("a");
    driver.crash();
    let driver = scene.spawn("cd /; exec pde resume last --retry --yes");
    scene.held("a");
    driver.crash();
    scene.release("a");
    scene.pde("resume last --rollback 'Set up' --yes").exits(3);
    scene.pde("resume last --yes").exits(0);
    let top = scene.path("").canonicalize().unwrap().file_name().unwrap().to_str().unwrap().to_owned();
    assert_eq!(scene.read("seen"), format!("one {top}\ntwo in\ntwo in\nundo two\none {top}\ntwo in\n"));
}

#[test]
fn a_block_stops_at_its_first_failure_and_hands_nothing_on() {
    let scene = Scene::runbook("sh", &["mkdir in\ncd in\nfalse\ntouch after", "touch next"]);
    assert_eq!(scene.after(RUN, 1), "failed: failed pending");
    let skipped = scene.pde("resume last --skip --yes").exits(0);
    assert!(skipped.stderr.contains("was skipped, so its `cd in` does not reach"), "{skipped:?}");
    assert!(scene.path("next").exists() && !scene.path("in/after").exists());
}

#[test]
fn a_blank_is_data_however_it_is_quoted() {
    let script = "printf '[%s]\\n' v<TAG> \"a <TAG>\" 'b <TAG> $c' \"$(printf %s <TAG>)\" {TAG}\n\
                  cat <<'END'\n$HOME `x` \\ <TAG>\nEND\ncat <<END\n<TAG>\n$((1 + 1))\nEND";
    for language in ["sh", "bash"] {
        let scene = Scene::runbook(language, &["export TAG=other", script]);
        assert_eq!(scene.refusal(RUN), "PARAMETER_NEEDED");
        let value = "x'; touch run \"$(touch run)\" `touch run` *\\\nEND\ntouch run";
        scene.write("value", value);
        scene.pde(&format!("{RUN} --set TAG=\"$(cat value)\"")).exits(0);
        let expected = "[v@]\n[a @]\n[b @ $c]\n[@]\n[@]\n$HOME `x` \\ @\n@\n2\n".replace('@', value);
        assert_eq!((scene.output("2"), scene.path("run").exists()), (expected, false));
    }
}

#[test]
fn a_blank_that_another_shell_would_read_takes_only_plain_values() {
    let scene = Scene::runbook("sh", &["touch first", "sh -c 'echo <WORD>'"]);
    assert_eq!(scene.refusal(&format!("{RUN} --set 'WORD=a; touch run'")), "INVALID_INPUT");
    scene.pde(&format!("{RUN} --set WORD=v1.2")).exits(0);
    assert_eq!(scene.output("2"), "v1.2\n");
}

#[test]
fn the_practice_runbook_runs_and_offers_its_rollback_after_a_failure() {
    let scene = Scene::document(PRACTICE);
    let waiting = scene.pde(&format!("{RUN} --set VERSION=next")).exits(3).stdout;
    assert!(
        waiting.contains("Expected │ Printed") && waiting.contains("readers see the new notes at once"),
        "{waiting}"
    );
    scene.pde("approve last 4").exits(0);
    assert_eq!(
        scene.after("resume last --yes", 1),
        "failed: completed completed completed completed failed pending waiting"
    );
    scene.pde("approve last 7").exits(0);
    scene.pde("resume last --yes").exits(1);
    assert_eq!(scene.sh("cat tmp.*/live/notes.txt").stdout, "Nothing is published yet.\n");

    scene.pde("resume last --rerun 3 --set VERSION=2.0 --yes").exits(3);
    scene.pde("approve last 4").exits(0);
    let told = scene.pde("resume last --yes").exits(3).stdout;
    assert!(told.contains("Say which version is live"), "{told}");
    assert_eq!(scene.after("report last 6 done", 0), format!("completed: {}not-taken", "completed ".repeat(6)));
    assert_eq!(scene.sh("cat tmp.*/live/notes.txt").stdout, "Version 2.0 is out.\nIt costs $0.\n");
}

#[test]
fn a_walk_shows_each_step_and_can_give_one_the_terminal() {
    let scene =
        Scene::runbook("sh", &["touch first", "printf 'Word? '\nread word\nexport WORD=$word", "echo $WORD > last"]);
    let mut walk = Terminal::run(&scene, "pde run last --real --step", 100, 60);
    walk.wait_for("one step at a time? [y/N]").send("y\n").wait_for("Run it? [y]es");
    assert!(!scene.path("first").exists());
    walk.send("y\n").wait_for("It needs a terminal").send("f\n");
    crate::scene::until("the command's start", || {
        (scene.standing() == "running: completed running pending").then_some(())
    });
    walk.send("typed\n").wait_for("set WORD");
    scene.wait_for("waiting: completed completed waiting");
    assert_eq!(walk.send("q\n").finish().0, 3);
    scene.pde("resume last --no-step --yes").exits(0);
    assert_eq!(scene.read("last"), "typed\n");
}

#[test]
fn the_interface_asks_for_parameters_and_walks_a_first_run() {
    let scene = Scene::runbook("sh", &["mkdir in\ncd in", "echo <TAG> > tag", "echo last > last"]);
    let mut screen = Terminal::run(&scene, "pde open last", 100, 30);
    screen.wait_for("Do part").send("R").wait_for("What <TAG> stands for").send("v7\r").wait_for("one step at a time");
    screen.send("c").wait_for("with TAG=v7").send("y").wait_for("It waits for your approval");
    screen.send("r").wait_for("Approve 1").send("y");
    scene.wait_for("waiting: completed waiting pending");
    screen.wait_for("$ echo <TAG>").send("mP").wait_for("Continue the real run?").send("y");
    scene.wait_for("completed: completed completed completed");
    assert_eq!((scene.read("in/tag"), screen.send("q").finish().0), ("v7\n".into(), 0));
}

#[test]
fn a_step_that_sets_a_parameters_variable_to_another_value_is_pointed_out() {
    let scene = Scene::runbook("bash", &["export VERSION=1.1.0", "echo v<VERSION> $VERSION"]);
    let warns =
        |version: &str| scene.pde(&format!("{RUN} --set VERSION={version}")).exits(0).stderr.contains("of its own");
    assert_eq!([warns("2.0.0"), warns("1.1.0")], [true, false]);
}

#[test]
fn strict_options_and_the_umask_reach_later_steps() {
    let scene = Scene::runbook("bash", &["set -euo pipefail\numask 077", "touch key", "false | cat", "echo $UNSET"]);
    assert_eq!(scene.after(RUN, 1), "failed: completed completed failed pending");
    assert!(scene.sh("ls -l key").stdout.starts_with("-rw-------"));
    assert_eq!(scene.after("resume last --skip --yes", 1), "failed: completed completed skipped failed");

    let scene = Scene::runbook("bash", &["set -o pipefail", "set +o pipefail", "false | cat"]);
    scene.pde(RUN).exits(0);
}

#[test]
fn a_clean_up_section_runs_after_a_failure_whose_script_is_shown_line_by_line() {
    let steps = "1. Lock: `mkdir held`\n2. Work:\n   ```sh\n   echo one\n   false\n   ```\n";
    let scene = Scene::document(&format!("# Job\n{steps}## Cleanup (even if a step failed)\n```sh\nrmdir held\n```\n"));
    let failed = scene.pde(RUN).exits(1).stdout;
    assert!(failed.contains("  $ echo one\n    false\n"), "{failed}");
    assert_eq!((scene.standing().as_str(), scene.path("held").exists()), ("failed: completed failed completed", false));
}

#[test]
fn going_on_after_a_rollback_step_or_with_another_value_is_warned_of() {
    let scene = Scene::document(PRACTICE);
    scene.pde(&format!("{RUN} --set VERSION=next")).exits(3);
    scene.sh("pde approve last 4; pde resume last --yes; pde approve last 7; pde resume last --yes").exits(1);
    let warnings = scene.pde("resume last --skip --set VERSION=2 --yes").exits(3).stderr;
    assert!(warnings.contains("3 Write the new notes ran with the old VERSION"), "{warnings}");
    assert!(warnings.contains("7 Put the old notes back has run since the failure"), "{warnings}");
    let status = scene.sh("pde report last 6 done >/dev/null; pde status last").stdout;
    assert!(status.contains("ran earlier"), "{status}");
}
