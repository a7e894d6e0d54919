//! What the README and the docs show must work.

use std::path::{Path, PathBuf};

use crate::support::Sandbox;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn every_command_in_the_readme_works_in_order() {
    let (readme, sandbox) = (std::fs::read_to_string(root().join("README.md")).unwrap(), Sandbox::new());
    let shown = readme.split("```").skip(1).step_by(2).flat_map(str::lines).filter(|line| line.starts_with("pde "));
    let in_passing =
        readme.split('`').skip(1).step_by(2).filter(|words| words.starts_with("pde ") && !words.contains('\n'));
    // These need a terminal or a client, and have tests of their own; here they need only exist.
    let runnable = |command: &str| {
        if ["pde watch", "pde mcp"].contains(&command) || command.ends_with("--step") {
            format!("{command} --help")
        } else {
            command.into()
        }
    };
    let commands: Vec<String> = shown.chain(in_passing).map(runnable).collect();
    assert!(commands.len() >= 10, "{commands:?}");
    for command in commands {
        let ran = sandbox.sh(&command).exits(i32::from(command.contains("exits with 1")));
        assert!(!ran.stdout.is_empty(), "{command}");
    }
    assert!(sandbox.path("built").exists());
}

#[test]
fn every_link_leads_to_a_file() {
    let docs = std::fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages: Vec<PathBuf> = docs
        .chain(["README.md", "CONTRIBUTING.md"].map(|name| root().join(name)))
        .filter(|path| path.extension().unwrap() == "md")
        .collect();
    for page in pages {
        let text = std::fs::read_to_string(&page).unwrap();
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(page.with_file_name("").join(target).exists(), "{} links to {target}", page.display());
        }
    }
}
