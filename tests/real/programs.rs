//! Finding the program that a command names.

use crate::scene::{RUN, Scene};

#[test]
fn a_relative_program_is_started_once_by_its_path_in_the_runs_folder() {
    let scene = Scene::chain(["./deploy.sh"]);
    scene.write("deploy.sh", "#!/bin/sh\necho \"$0\" >> ran; test -e fixed\n");
    scene.sh(&format!("chmod +x deploy.sh; pde {RUN}")).exits(1);
    scene.sh("rm ran; touch fixed; mkdir other; cd other; pde resume last --retry --yes").exits(0);
    assert_eq!(scene.redacted(&scene.read("ran")), "[folder]/./deploy.sh\n");
}

#[test]
fn a_relative_folder_on_the_path_is_taken_from_the_runs_folder() {
    let scene = Scene::new("{ id = 'a', approve = true, run = 'deploy' }");
    scene.write("deploy", "#!/bin/sh\necho once >> ran\n");
    scene.sh(&format!("chmod +x deploy; pde {RUN}; pde approve last a"));
    scene.sh("mkdir other; cd other; PATH=.:$PATH pde resume last --yes").exits(0);
    assert_eq!(scene.read("ran"), "once\n");
}
