//! What a person does about a failure.

use crate::scene::{RUN, Scene};

/// Twelve steps that each note their number, with a typo in the eighth.
fn failed_on_a_typo() -> Scene {
    let scene =
        Scene::chain((1..=12).map(|step| format!("{} {step} >> steps", if step == 8 { "ehco" } else { "echo" })));
    let told = scene.pde(RUN).exits(1).stdout;
    for words in ["ehco 8 >> steps", "not found", "--retry --command", "task-8 done"] {
        assert!(told.contains(words), "no \"{words}\" in:\n{told}");
    }
    scene
}

fn steps(scene: &Scene) -> String {
    scene.read("steps").trim().replace('\n', " ")
}

#[test]
fn a_typo_is_corrected_in_place() {
    let scene = failed_on_a_typo();
    scene.pde("resume last --retry --command 'echo 8 >> steps' --yes").exits(0);
    assert_eq!(steps(&scene), "1 2 3 4 5 6 7 8 9 10 11 12");
    assert_eq!(scene.json("show last", 0)["tasks"][7]["command"], "echo 8 >> steps");
}

#[test]
fn a_typo_is_corrected_in_the_file_but_finished_work_is_not() {
    let scene = failed_on_a_typo();
    let (mended, plan_id) =
        (scene.read("plan.toml").replace("ehco", "echo"), scene.json("show last", 0)["planId"].clone());
    scene.write("plan.toml", mended.replace("echo 2 ", "echo two "));
    assert_eq!(scene.refusal("resume last --retry -f plan.toml --yes"), "INVALID_STATE");
    assert_eq!(scene.json("show last", 0)["planId"], plan_id, "a refused edit is not stored");
    scene.write("plan.toml", mended);
    scene.pde("resume last --retry -f plan.toml --yes").exits(0);
    assert_eq!(steps(&scene), "1 2 3 4 5 6 7 8 9 10 11 12");
}

#[test]
fn a_failed_step_is_done_by_hand() {
    let scene = failed_on_a_typo();
    scene.sh("echo hand >> steps; pde report last 8 done && pde resume last --yes").exits(0);
    assert_eq!(steps(&scene), "1 2 3 4 5 6 7 hand 9 10 11 12");
}

#[test]
fn an_alternative_in_words_is_a_step_and_one_with_a_command_runs() {
    let scene = Scene::chain(["false"]);
    scene.pde(RUN).exits(1);
    assert_eq!(scene.after("resume last --alternative='touch words' --yes", 3), "waiting: waiting");
    scene.pde("report last 1 failed").exits(0);
    scene.pde("resume last --alternative='touch words' --command 'touch command' --yes").exits(0);
    assert!(scene.path("command").exists() && !scene.path("words").exists());
    assert_eq!(scene.json("show last", 0)["tasks"][0]["command"], "false");
}

#[test]
fn a_rollback_names_what_stays_undoes_the_rest_and_halts_on_a_failure() {
    let scene = Scene::new(
        "{ id = 'look', direction = 'east', run = 'echo look >> did', undo = 'echo wrong >> did' },
         { id = 'db', direction = 'south', after = ['look'], run = 'echo db >> did', undo = 'ehco' },
         { id = 'mail', direction = 'south', after = ['db'], run = 'true' },
         { id = 'app', direction = 'south', after = ['mail'], run = 'echo v1', undo = 'echo undo $(cat $PDE_OUTPUTS/app) | tee -a did' },
         { id = 'try', direction = 'west', after = ['app'], run = 'test -e fixed' }",
    );
    scene.pde(RUN).exits(1);
    let refused = scene.pde("resume last --rollback stage-east").exits(1);
    assert!(refused.stderr.starts_with("The effects of mail and try cannot be undone."), "{refused:?}");
    assert_eq!(
        scene.after("resume last --rollback stage-east --yes", 1),
        "failed: completed completed completed pending failed"
    );
    assert_eq!(scene.output("app"), "v1\n\n[pde: undo]\nundo v1\n");
    let undone = scene.after("resume last --retry --command 'echo undo db >> did' --yes", 3);
    assert_eq!(undone, "paused: completed pending pending pending pending");
    scene.write("fixed", "");
    scene.pde("resume last --yes").exits(0);
    assert_eq!(scene.read("did"), "look\ndb\nundo v1\nundo db\ndb\n");
}

#[test]
fn an_edit_of_finished_work_does_not_stop_a_halted_rollback() {
    let scene = Scene::new(
        "{ id = 'db', run = 'echo one >> did', undo = 'test -e may-undo' }, { id = 'try', after = ['db'], run = 'test -e may-undo' }",
    );
    scene.pde(RUN).exits(1);
    scene.sh("sed s/one/two/ plan.toml | pde edit last -f -").exits(0);
    scene.pde("resume last --rollback start --yes").exits(1);
    scene.write("may-undo", "");
    scene.pde("resume last --retry --yes").exits(3);
    scene.pde("resume last --yes").exits(0);
    assert_eq!(scene.read("did"), "one\ntwo\n");
}
