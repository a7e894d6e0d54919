use crate::support::Sandbox;

#[test]
fn a_mistyped_command_or_a_bare_intention_gets_a_hint() {
    let sandbox = Sandbox::new();
    assert!(sandbox.pde("statsu last").exits(2).stderr.contains("'status'"));
    for typed in ["'deploy the site'", "deploy the site"] {
        assert!(sandbox.pde(typed).exits(2).stderr.contains("`pde plan 'deploy the site'`"));
    }
}

#[test]
fn wrong_usage_is_json_too() {
    let wrong = [
        "frob",
        "show",
        "run",
        "run last -f plan.toml",
        "run last --jobs 0",
        "run last --fail 3:0",
        "run last --fail-rate 101",
        "resume last --retry --skip",
        "resume last --task 3",
        "resume last stray",
        "plan text --jsno",
        "plan text --max-depth 0",
        "list --status asleep",
        "report last 1 finished",
    ];
    for command in wrong {
        assert_eq!(Sandbox::new().pde(&format!("{command} --json")).exits(2).error_code(), "WRONG_USAGE", "{command}");
    }
}

#[test]
fn a_hint_names_the_database_that_was_given() {
    let refused = Sandbox::new().pde("show last --db 'my plans.db'").exits(1);
    assert!(refused.stderr.contains("`pde list --db 'my plans.db'`"), "{refused:?}");
}

#[test]
fn every_command_is_in_the_manual_and_its_examples_parse() {
    let (sandbox, manual) = (Sandbox::new(), include_str!("../../docs/commands.md"));
    let help = sandbox.pde("--help").exits(0).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listed.filter_map(|line| line.get(2..)?.split(' ').next()).collect();
    assert!(commands.contains(&"plan"));
    for command in commands.into_iter().filter(|command| !["", "help"].contains(command)) {
        assert!(manual.contains(&format!("`pde {command}")), "docs/commands.md lacks {command}");
        for line in sandbox.pde(&format!("{command} --help")).exits(0).stdout.lines() {
            let Some(example) = line.strip_prefix("  pde ") else { continue };
            let example = ["  ", " |", " >"].iter().fold(example, |words, end| words.split(end).next().unwrap());
            assert_ne!(Sandbox::new().pde(example).exit, 2, "{example}");
        }
    }
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(Sandbox::new().pde(&format!("completions {shell}")).exits(0).stdout.contains("fail-rate"));
    }
}

#[test]
#[cfg(not(feature = "temporal"))]
fn without_the_feature_the_commands_for_temporal_say_how_to_get_it() {
    for command in ["worker", "run last --real --on temporal --yes"] {
        let ran = Sandbox::with_plan("[[task]]\nid = 'a'\nrun = 'true'").pde(command).exits(1);
        assert!(ran.stderr.contains("--features temporal"), "{ran:?}");
    }
}
