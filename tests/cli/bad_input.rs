use std::fs;
use std::process::Stdio;

use crate::SHOP;
use crate::support::Sandbox;

#[test]
fn an_intention_with_nothing_to_do_is_refused() {
    let sandbox = Sandbox::new();
    for text in ["''", "'  '", "'?!'", ""] {
        assert_eq!(sandbox.refusal(&format!("plan {text}")), "PROMPT_TOO_VAGUE", "{text}");
    }
    assert!(!sandbox.database().exists());
}

#[test]
fn a_file_that_is_no_plan_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("picture.png", b"\x89PNG\r\n\x1a\n\0\0\0");
    sandbox.write("typo.toml", "[[task]]\nid = 'a'\naftr = []");
    let commands = ["plan -f missing.md", "plan -f .", "plan -f picture.png", "plan -f typo.toml", "plan typo.toml"];
    let messages = commands.map(|command| sandbox.json(command, 1)["error"]["message"].as_str().unwrap().to_owned());
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn endless_input_is_refused_at_its_limit() {
    let sandbox = Sandbox::new();
    for (source, limit) in [("yes 'Write it.'", "1 MiB"), ("yes '[[task]]'", "16 MiB")] {
        let refused = sandbox.sh(&format!("{source} | pde plan --json")).exits(1);
        assert_eq!(refused.error_code(), "INPUT_TOO_LARGE");
        assert!(refused.stdout.contains(limit), "{refused:?}");
    }
    let padded = format!("[[task]]\nid = 'a'\n{}", "# a comment\n".repeat(100_000));
    sandbox.feed("pde plan --no-save", padded).exits(0);
}

#[test]
fn an_unknown_or_ambiguous_id_is_refused() {
    let sandbox = Sandbox::new();
    for command in ["show", "rm", "run", "status", "resume", "log", "checkpoint", "export", "edit", "pause", "cancel"] {
        assert_eq!(sandbox.refusal(&format!("{command} \"%' OR 1\"")), "WORKFLOW_NOT_FOUND", "{command}");
    }
    // Of eighteen ids, two begin with the same digit.
    let plans: Vec<_> = (0..9).map(|_| sandbox.json("plan 'Write it'", 0)).collect();
    let mut digits: Vec<&str> =
        plans.iter().flat_map(|plan| ["planId", "workflowId"].map(|id| &plan[id].as_str().unwrap()[..1])).collect();
    digits.sort_unstable();
    let shared = digits.windows(2).find(|pair| pair[0] == pair[1]).unwrap()[0];
    assert_eq!(sandbox.refusal(&format!("rm {shared}")), "AMBIGUOUS_ID");
    assert_eq!(sandbox.json("list", 0).as_array().unwrap().len(), 9);
}

#[test]
fn a_read_only_database_is_read_and_never_written() {
    let sandbox = Sandbox::with_plan(SHOP);
    sandbox.sh("pde run last --fail 4; chmod a-w pde.db").exits(0);
    let before = fs::read(sandbox.database()).unwrap();
    for command in ["plan 'Write it'", "run last", "resume last --retry", "rm last", "report last 1 done"] {
        assert_eq!(sandbox.refusal(command), "DATABASE_READ_ONLY", "{command}");
    }
    assert_eq!(sandbox.json("status last", 1)["status"], "failed");
    assert_eq!(fs::read(sandbox.database()).unwrap(), before);
}

#[test]
fn a_corrupt_or_newer_database_is_left_untouched() {
    let sandbox = Sandbox::with_plan(SHOP);
    let sound = fs::read(sandbox.database()).unwrap();
    let mut newer = sound.clone();
    // The last byte of SQLite's user_version.
    newer[63] = 99;
    let mut damaged = sound.clone();
    damaged[100..].fill(0xa5);
    let notes = "my notes\n".repeat(50).into_bytes();
    for (bytes, code) in [(newer, "DATABASE_TOO_NEW"), (damaged, "DATABASE_CORRUPT"), (notes, "DATABASE_CORRUPT")] {
        sandbox.write("pde.db", &bytes);
        for command in ["list", "plan 'Write it'", "validate last"] {
            assert_eq!(sandbox.refusal(command), code, "{command}");
        }
        assert_eq!(fs::read(sandbox.database()).unwrap(), bytes);
    }
    assert_eq!(sandbox.refusal("list --db ."), "DATABASE_UNAVAILABLE");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::with_plan(SHOP);
    for command in
        ["run last", "show last", "log last --json", "export last", "completions bash", "demo tour", "--help"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.shell(&format!("pde {command}")).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]), "{command}");
    }
    assert_eq!(sandbox.json("status last", 0)["status"], "completed");
}

#[cfg(target_os = "linux")]
#[test]
fn an_output_that_cannot_be_written_is_an_error() {
    let refused = Sandbox::with_plan(SHOP).pde("export last > /dev/full").exits(1);
    assert!(refused.stderr.contains("could not be written"), "{refused:?}");
}

#[test]
fn the_interface_needs_a_terminal_and_opens_no_database_without_one() {
    let sandbox = Sandbox::new();
    for command in ["", "watch", "open last"] {
        assert_eq!(sandbox.refusal(command), "NO_TERMINAL");
        assert!(sandbox.pde(command).exits(1).stderr.contains("`pde "));
    }
    assert!(!sandbox.database().exists());
}
