//! Real runs on a pseudo-terminal: the confirmation, progress, `pde watch` and the interface.

use crate::scene::{RUN, Scene, is_alive, until};
use crate::support::Terminal;

const HOSTILE: &str = r"printf '\033]0;title\007\033[2J\033[?1049l\033]52;c;eA==\007\033[31mred\033[0m words\n'";

fn terminal(scene: &Scene, script: &str) -> Terminal {
    Terminal::run(scene, script, 110, 32)
}

#[test]
fn the_commands_are_shown_and_only_a_yes_runs_them() {
    let scene = Scene::chain(["touch first", "touch second\n\x1b[1A\x1b[2Kecho hidden || true"]);
    let mut asking = terminal(&scene, "pde run last --real --set TAG=v2");
    asking.wait_for("[y/N]").wait_for("TAG=v2").wait_for("$ touch first").wait_for("$ touch second");
    assert_eq!(asking.wait_for("␛[1A␛[2Kecho hidden").send("\n").finish().0, 1);
    assert_eq!((scene.standing().as_str(), scene.path("first").exists()), ("planned: pending pending", false));
    assert_eq!(terminal(&scene, "pde run last --real").wait_for("[y/N]").send("y\n").finish().0, 0);
    assert!(scene.path("second").exists());
}

#[test]
fn a_terminal_shows_progress_and_rings_while_a_pipe_gets_plain_lines() {
    let scene = Scene::new(
        "{ id = 'a', estimate = '1h', run = 'echo first; echo latest words; sh hold a' }, { id = 'b', after = ['a'] }",
    );
    let mut driving = terminal(&scene, &format!("pde {RUN}"));
    driving.wait_for("latest words").wait_for("0/2").wait_for("to go");
    scene.release("a");
    let (exit, shown) = driving.wait_for("pde report").finish();
    assert_eq!((exit, shown.matches('\x07').count()), (3, 1));

    let piped = scene.sh(&format!("pde cancel last > /dev/null; pde {RUN}")).exits(3).stdout;
    assert!(piped.contains("a completed in") && !piped.contains(['\x1b', '\x07', '\r']), "{piped}");
}

#[test]
fn ctrl_c_on_the_terminal_stops_the_command_and_says_how_to_go_on() {
    let scene = Scene::chain(["sh hold a"]);
    let mut driving = terminal(&scene, &format!("exec pde {RUN}"));
    let command = scene.held("a");
    assert_eq!(driving.send("\x03").wait_for("--retry").finish().0, 3);
    assert!(!is_alive(command));
}

#[test]
fn a_prompt_on_the_terminal_fails_and_does_not_hang() {
    let scene = Scene::chain(["read answer < /dev/tty"]);
    assert_eq!(terminal(&scene, &format!("pde {RUN}")).finish().0, 1);
    assert!(scene.output("1").contains("/dev/tty"));
}

#[test]
fn no_escape_code_but_colour_reaches_a_terminal() {
    let scene = Scene::chain([format!("{HOSTILE}; sh hold a; false")]);
    let mut driving = terminal(&scene, &format!("pde {RUN}"));
    driving.wait_for("red words");
    let mut watching = terminal(&scene, "pde watch last");
    watching.wait_for("red words");
    scene.release("a");
    let (driven, logged) = (driving.finish().1, terminal(&scene, "pde log last 1").finish().1);
    assert!(logged.contains("\x1b[31mred"), "{logged:?}");
    assert!(!driven.contains("\x1b[2J") && !logged.contains("\x1b[2J"));
    for shown in [driven, logged, watching.send("q").finish().1] {
        assert!(!shown.contains("\x1b]0;title") && !shown.contains("\x1b]52"), "{shown:?}");
    }
}

#[test]
fn watch_follows_and_steers_a_run_that_another_process_drives() {
    let scene = Scene::new(
        "{ id = 'build', run = 'echo compiling $((6 * 7)); sh hold build' },
         { id = 'ship', after = ['build'], approve = true, run = 'echo shipping $((7 * 7)); sh hold ship' }",
    );
    let mut driver = scene.drive(RUN);
    scene.held("build");
    let mut watching = terminal(&scene, "pde watch last");
    watching.wait_for("compiling 42");
    scene.release("build");
    assert_eq!(driver.exit(), Some(3));
    watching.wait_for("needs approval").send("r").wait_for("Approve ship?").send("y");
    let command = scene.held("ship");
    watching.wait_for("shipping 49").send("mC").wait_for("Cancel").send("y");
    scene.wait_for("cancelled: completed cancelled");
    assert!(!is_alive(command));
    let (exit, shown) = watching.wait_for("cancelled").send("q").finish();
    assert!(exit == 0 && shown.contains('\x07'));
}

#[test]
fn a_run_started_in_the_interface_survives_a_hang_up() {
    let scene = Scene::chain(["sh hold a", "true"]);
    let mut interface = terminal(&scene, "echo $$ > interface.pid; exec pde open last");
    interface.wait_for("Library").send("R").wait_for("Run for real?").wait_for("sh hold a").send("y");
    let (command, pid) = (scene.held("a"), scene.held("interface"));
    nix::sys::signal::killpg(pid, nix::sys::signal::SIGHUP).unwrap();
    drop(interface);
    until("the interface's end", || (!is_alive(pid)).then_some(()));
    assert_eq!((scene.standing().as_str(), is_alive(command)), ("running: running pending", true));
    scene.release("a");
    scene.wait_for("completed: completed completed");
}

#[test]
fn approving_a_step_that_asks_for_input_gives_it_the_terminal() {
    // The question as it is asked must differ from the command as it is shown.
    let scene = Scene::runbook("bash", &["read -p 'Which '\"one? \" NAME\necho \"$NAME\" > name"]);
    scene.pde(RUN).exits(3);
    let mut watching = terminal(&scene, "pde watch");
    watching.wait_for("Needs you").send("r").wait_for("n cancel").wait_for_frame().send("y");
    watching.wait_for("Which one? ").send("blue\n").wait_for("Press Enter").send("\n");
    scene.wait_for("completed: completed");
    assert_eq!(scene.read("name"), "blue\n");
}

#[test]
fn the_timeline_of_untimed_commands_shows_only_what_has_happened() {
    let scene =
        Scene::new("{ id = 'a', title = 'Build image', run = 'false' }, { id = 'b', after = ['a'], run = 'true' }");
    scene.pde(RUN).exits(1);
    let mut open = terminal(&scene, "pde open last");
    let shown = open.wait_for("Build image").send("3").wait_for("not run").wait_for("▇ ran").screen().contents();
    let chart = shown.split('╭').next().unwrap();
    assert!(!chart.contains(['░', '▁', '~']), "{shown}");
}

#[test]
fn the_set_up_of_a_run_offers_a_variable_that_nothing_sets() {
    let scene = Scene::chain(["echo $TICKET > ticket"]);
    let mut open = terminal(&scene, "pde open last");
    open.wait_for("Timeline").send("R").wait_for("$TICKET is not set").send("e").wait_for("Set up the run").send("1");
    open.wait_for("kept with the run").send("T-7\r").wait_for("Show the commands").send("c");
    open.wait_for("TICKET=T-7").wait_for_frame().send("y");
    scene.wait_for("completed: completed");
    assert_eq!(scene.read("ticket"), "T-7\n");
}
