//! Tasks that `always` follow others.

use crate::scene::{RUN, Scene};

fn locked(deploy: &str) -> Scene {
    Scene::new(&format!(
        "{{ id = 'lock', run = 'test ! -e refuse && echo lock >> log' }},
         {{ id = 'deploy', after = ['lock'], {deploy} }},
         {{ id = 'check', after = ['deploy'], run = 'echo check >> log' }},
         {{ id = 'unlock', after = ['lock'], always = ['check'], run = 'echo unlock >> log' }},
         {{ id = 'announce', after = ['unlock'], run = 'echo announce >> log' }}"
    ))
}

#[test]
fn a_cleanup_follows_a_failure_without_hiding_it_and_runs_again_with_a_retry() {
    for strategy in ["abort", "retry"] {
        let scene =
            locked(&format!("run = 'test -e mended', on_failure = '{strategy}', attempts = 2, backoff = '10ms'"));
        assert_eq!(scene.after(RUN, 1), "failed: completed failed pending completed pending");
        scene.write("mended", "");
        scene.pde("resume last --retry --yes").exits(0);
        assert_eq!(scene.read("log"), "lock\nunlock\ncheck\nunlock\nannounce\n");
    }
}

#[test]
fn a_cleanup_still_needs_what_it_is_after() {
    let scene = locked("run = 'true'");
    scene.write("refuse", "");
    assert_eq!(scene.after(RUN, 1), "failed: failed pending pending pending pending");
    assert_eq!((scene.after("cancel last", 0).starts_with("cancelled"), scene.read("log")), (true, String::new()));
}

#[test]
fn a_cancel_runs_it_with_a_live_driver_a_dead_one_or_none() {
    for driver in ["live", "dead", "none"] {
        let scene = locked(&format!("run = 'sh hold a', approve = {}", driver == "none"));
        let mut running = Some(scene.drive(RUN));
        match driver {
            "none" => assert_eq!(running.as_mut().unwrap().exit(), Some(3)),
            _ => drop((scene.held("a"), running.take_if(|_| driver == "dead"))),
        }
        assert_eq!(scene.after("cancel last", 0), "cancelled: completed cancelled cancelled completed cancelled");
        assert_eq!(scene.read("log"), "lock\nunlock\n", "{driver}");
    }
}

#[test]
fn it_does_not_run_if_nothing_before_it_has() {
    let scene = Scene::new("{ id = 'a', approve = true, run = 'true' }, { id = 'b', always = ['a'], run = 'true' }");
    scene.pde(RUN).exits(3);
    assert_eq!(scene.after("cancel last", 0), "cancelled: cancelled cancelled");
}

#[test]
fn an_edited_cleanup_is_confirmed_although_nothing_starts() {
    let plan = |cleanup: &str| {
        format!(
            "{{ id = 'a', run = 'true' }}, {{ id = 'b', after = ['a'] }}, {{ id = 'c', always = ['b'], run = '{cleanup}' }}"
        )
    };
    let scene = Scene::new(&plan("touch shown"));
    scene.pde(RUN).exits(3);
    scene.write("edited.toml", format!("task = [{}]", plan("touch unseen")));
    assert_eq!(scene.refusal("resume last -f edited.toml"), "NOT_CONFIRMED");
    scene.pde("cancel last").exits(0);
    assert!(scene.path("shown").exists() && !scene.path("unseen").exists());
}

#[test]
fn either_way_in_a_text_is_a_cleanup() {
    let scene = Scene::document("Run `false`. Either way, run `touch cleaned`.");
    assert_eq!(scene.json("show last", 0)["graph"]["edges"][0]["when"], "always");
    assert_eq!(scene.after(RUN, 1), "failed: failed completed");
}
