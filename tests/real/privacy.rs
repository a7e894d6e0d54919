//! What pde stores is its user's alone.

use crate::scene::{RUN, Scene};
use crate::support::Sandbox;

const DATA: &str = if cfg!(target_os = "macos") { "Library/Application Support/pde" } else { ".local/share/pde" };

/// The names of all under the folder that others than the owner may read, write or enter.
fn shared(sandbox: &Sandbox, folder: &str) -> String {
    let any = ["040", "020", "010", "004", "002", "001"].map(|bit| format!("-perm -{bit}")).join(" -o ");
    sandbox.sh(&format!(r"cd '{folder}' && find . \( {any} \)")).exits(0).stdout
}

#[test]
fn the_database_and_all_beside_it_are_private_and_commands_keep_the_umask() {
    let sandbox = Sandbox::new();
    let copy = format!("umask > umask; cp -Rp '{DATA}' during");
    let tasks = format!("{{ run = 'echo a' , id = 'a' }}, {{ id = 'b', after = ['a'], run = \"{copy}\" }}");
    sandbox.write("plan.toml", format!("task = [{tasks}]"));
    sandbox.sh(&format!("umask 022; unset PDE_DB; pde plan -f plan.toml && pde {RUN}")).exits(0);
    sandbox.sh("cd during && ls pde.db pde.db-wal pde.db-shm pde.db-runs/*/outputs/a pde.db-runs/*/sessions").exits(0);
    assert_eq!(shared(&sandbox, "during"), "");
    assert_eq!(sandbox.sh("cat umask").stdout, "0022\n");
}

#[test]
fn an_upgrade_makes_private_what_pde_made_and_not_a_folder_that_the_user_chose() {
    for (folder, choice, still_shared) in [(DATA, "unset PDE_DB", ""), ("mine", "PDE_DB=mine/pde.db", ".\n")] {
        let sandbox = Sandbox::new();
        sandbox.write("old.db", include_bytes!("../fixtures/format-1.db"));
        let earlier = "cat ~/old.db > pde.db; mkdir -p pde.db-runs/run/outputs; echo a > pde.db-runs/run/outputs/a";
        sandbox.sh(&format!("umask 022; mkdir -p '{folder}'; (cd '{folder}'; {earlier}); {choice}; pde list")).exits(0);
        assert!(sandbox.path(folder).join("pde.db.format-1").exists());
        assert_eq!(shared(&sandbox, folder), still_shared);
    }
}

#[test]
fn a_removed_workflow_leaves_no_value_or_output_in_the_file_or_its_log() {
    // A live driver keeps the log from being deleted when `rm` closes the database.
    let scene = Scene::chain(["sh hold other"]);
    let mut other = scene.drive(RUN);
    scene.held("other");
    scene.write("secret.toml", "task = [{ id = 'a', run = 'seq 3000 | sed s/$/$TOKEN/ | tr a-z A-Z; false' }]");
    let holders = |word: &str| scene.sh(&format!("grep -rl {word} pde.db*")).stdout;
    scene.pde("run -f secret.toml --real --yes --set TOKEN=swordfish").exits(1);
    assert!(holders("swordfish").contains("pde.db") && holders("SWORDFISH").contains("pde.db"));
    scene.pde("rm last").exits(0);
    assert_eq!(holders("swordfish") + &holders("SWORDFISH"), "");
    scene.release("other");
    assert_eq!(other.exit(), Some(0));
}
