//! What tasks write, and how later tasks read it.

use crate::scene::{RUN, Scene, until};

#[test]
fn outputs_survive_retry_crash_and_resume_byte_for_byte() {
    let scene = Scene::new(
        "{ id = 'make', attempts = 2, backoff = '0s', run = 'cat bytes$PDE_ATTEMPT; test $PDE_ATTEMPT = 2' },
         { id = 'use', after = ['make'], repeatable = true, run = 'sh hold use; cmp bytes2 \"$PDE_OUTPUTS/make\"' }",
    );
    let mut rng = fastrand::Rng::with_seed(1);
    scene.write("bytes1", b"\0\xff\r\n\x1b[2Jno line end");
    scene.write("bytes2", std::iter::repeat_with(|| rng.u8(..)).take(4 << 20).collect::<Vec<u8>>());
    let driver = scene.drive(RUN);
    scene.held("use");
    driver.crash();
    scene.sh("rm -r pde.db-runs/*/outputs").exits(0);
    scene.release("use");
    scene.pde("resume last --yes").exits(0);
    scene.sh("for n in 1 2; do pde log last make --attempt $n | cmp - bytes$n || exit; done").exits(0);
    assert_eq!(scene.sh("ls pde.db-runs").stdout, "migration.lock\n", "an ended run leaves no scratch files");
}

#[test]
fn outputs_titles_and_ids_are_never_run() {
    let scene = Scene::new(
        r#"{ id = '../a b', title = '$(touch title)', run = "echo '$(touch output); `touch output`'; echo noise >&2" },
           { id = 'large', run = 'seq 10000' }, { id = 'x-y', run = 'echo 1' }, { id = 'x_y', run = 'echo 2' },
           { id = 'show', after = ['../a b', 'large', 'x-y', 'x_y'], run = 'env | grep ^PDE_OUTPUT_; LC_ALL=C ls "$PDE_OUTPUTS"' }"#,
    );
    scene.sh(&format!("PDE_OUTPUT_STALE=1 pde {RUN}")).exits(0);
    let shown = "PDE_OUTPUT____A_B=$(touch output); `touch output`\n%2E.%2Fa b\nlarge\nx-y\nx_y\n";
    assert_eq!(scene.output("show"), shown);
    assert!(!scene.path("title").exists() && !scene.path("output").exists());
}

#[test]
fn a_failure_branch_reads_the_failed_output_and_a_rollback_forgets_it() {
    let scene = Scene::new(
        "{ id = 'list', run = 'ls \"$PDE_OUTPUTS\"' }, { id = 'try', after = ['list'], run = 'echo why; false' },
         { id = 'tell', if_failed = ['try'], run = 'echo $PDE_OUTPUT_TRY' }",
    );
    assert_eq!(scene.after(RUN, 1), "failed: completed failed completed");
    assert_eq!(scene.output("tell"), "why\n");
    scene.sh("pde resume last --rollback start --yes; pde resume last --yes").exits(1);
    assert_eq!(scene.output("list"), "");
}

#[test]
fn output_can_be_read_while_the_task_runs() {
    let scene = Scene::chain(["printf 'half a line'; sh hold a"]);
    let _driver = scene.drive(RUN);
    scene.held("a");
    until("the output", || (scene.output("1") == "half a line").then_some(()));
}

#[test]
#[cfg(target_os = "linux")]
fn a_flood_takes_little_memory_and_its_cut_is_marked() {
    const FLOOD: usize = 300_000_000;
    let scene = Scene::new(
        "{ id = 'flood', run = 'sh flood', ensures = [{ output_contains = 'needle' }] },
         { id = 'peak', after = ['flood'], run = 'grep -e VmHWM -e RssFile /proc/$PPID/status' }",
    );
    let half = format!("head -c {} /dev/zero | tr '\\0' '\\377'", FLOOD / 2);
    scene.write("flood", format!("printf head; {half}; printf needle; {half}; printf tail"));
    scene.pde(RUN).exits(0);
    let sizes: Vec<usize> = scene.output("peak").split_whitespace().filter_map(|word| word.parse().ok()).collect();
    // The peak, less the program's own code.
    assert!(sizes[0] - sizes[1] < 40_000, "{sizes:?} kB");
    assert!(std::fs::metadata(scene.database()).unwrap().len() < 16 << 20);

    scene.pde("log last flood > kept").exits(0);
    let kept = std::fs::read(scene.path("kept")).unwrap();
    let words = String::from_utf8(kept.iter().copied().filter(u8::is_ascii).collect()).unwrap();
    let cut = words.strip_prefix("head\n[pde: ").and_then(|rest| rest.strip_suffix(" bytes cut here]\ntail"));
    assert_eq!(cut.unwrap().parse::<usize>().unwrap() + kept.len() - words.len(), FLOOD + "needle".len());
    assert!(kept.len() < 5 << 20);
}

#[test]
fn a_flood_on_stderr_does_not_touch_the_result() {
    let noise = "head -c 5000000 /dev/zero >&2";
    let scene = Scene::chain([&format!("{noise}; echo result; {noise}"), "cat $PDE_OUTPUTS/task-1"]);
    scene.pde(RUN).exits(0);
    assert_eq!(scene.output("2"), "result\n");
    assert!(scene.output("1").contains("bytes cut here"));
}

#[test]
fn the_log_gives_standard_output_alone_on_request() {
    let scene = Scene::new("{ id = 'a', run = 'echo result; echo warning >&2' }");
    scene.json(RUN, 0);
    assert!(scene.output("a").contains("warning"));
    assert_eq!(scene.pde("log last a --stdout").stdout, "result\n");
}
