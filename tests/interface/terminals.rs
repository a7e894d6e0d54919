//! Terminals, locales and settings of other kinds.

use super::*;

#[test]
fn a_dumb_terminal_is_offered_the_commands_and_a_c_locale_gets_ascii() {
    let sandbox = Sandbox::with_plan("[[task]]\nid = 'paint'");
    let (exit, written) = open(&sandbox, "TERM=dumb pde open last").finish();
    assert!(exit == 1 && written.contains("pde show last") && !written.contains("\x1b[?1049h"), "{written}");
    let (_, written) =
        open(&sandbox, "LC_ALL=C exec pde open last").wait_for("paint").send("2").wait_for("guess").send("q").finish();
    assert!(written.is_ascii());
}

#[test]
fn shift_enter_starts_a_line() {
    let sandbox = Sandbox::new();
    let mut pde = open(&sandbox, "exec pde");
    pde.wait_for("Intention").send("Paint the fence\x1b[13;2uMow the lawn").wait_for("2 Mow the lawn").send("\x03");
    let (_, written) = pde.finish();
    assert!(written.contains("\x1b[>1u") && written.contains("\x1b[<1u"));
    assert_eq!(sandbox.json("list", 0), serde_json::json!([]));
}

#[test]
fn ctrl_z_stops_a_wrapper_script_too() {
    let sandbox = Sandbox::new();
    sandbox.write("wrapper", "pde; echo wrapper ended");
    let mut shell = open(&sandbox, "PS1='ready> ' exec sh -i");
    shell.wait_for("ready>").send("sh wrapper\r").wait_for("Intention").send("\x1a").wait_for("Stopped");
    shell.send("fg\r").wait_for("Intention").send("\x03").wait_for("wrapper ended");
}

#[test]
fn keys_and_colours_come_from_the_config_folder() {
    let sandbox = Sandbox::with_plan("[[task]]\nid = 'paint'\ntitle = 'Paint'\ndirection = 'south'");
    std::fs::create_dir(sandbox.path("config")).unwrap();
    sandbox.write("config/interface.toml", "[keys]\nrename = 'e'\nmenu = ';'\n[colours]\nsouth = 201");
    let mut pde = open(&sandbox, "exec pde open last");
    pde.wait_for("; menu").send("e it\r").wait_for("Paint it").send("q");
    assert!(pde.finish().1.contains("38;5;201"));
    sandbox.write("config/interface.toml", "[keys]\nrenam = 'e'");
    let (exit, written) = open(&sandbox, "exec pde").finish();
    assert!(exit == 1 && written.contains("interface.toml") && written.contains("\"rename\""), "{written}");
}

#[test]
fn the_monitor_shows_outputs_side_by_side_and_a_suspended_driver_as_silent() {
    let task = |id| {
        format!(
            "[[task]]\nid = '{id}'\nrun = 'echo $PPID > driver; echo from-$0-{id}; until [ -e end ]; do sleep 0.1; done'\n"
        )
    };
    let sandbox = Sandbox::with_plan(&["left", "right"].map(task).concat());
    sandbox.pde("run last --real --yes --detach --jobs 2").exits(0);
    let mut pde = Terminal::run(&sandbox, "exec pde watch", 120, 40);
    pde.wait_for("left and right")
        .wait_for("> from-")
        .send("\r")
        .wait_for("event ")
        .wait_for("sh-left")
        .wait_for("sh-right");
    assert!(pde.screen().contents().lines().any(|row| row.contains("sh-left") && row.contains("sh-right")));
    // Its last beat is put back, so that the test need not wait.
    sandbox.sh("kill -STOP $(cat driver); touch -t 200001010000 pde.db-runs/*.lock").exits(0);
    pde.send("5").wait_for("Needs you 1").wait_for("driver silent for");
    sandbox.sh("kill -CONT $(cat driver); touch end").exits(0);
    pde.wait_for("Ended 1");
}
