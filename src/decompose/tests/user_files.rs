use super::*;

const BAKE: &str = r#"name = "bake"
verbs = ["bake"]

[[task]]
id = "recipe"
title = "Choose a recipe for {thing}"

[[task]]
id = "extras"
title = "Buy {with}"
after = ["recipe"]

[[task]]
id = "bake"
title = "{goal}"
after = ["extras"]
"#;

fn refusal(words: &str, playbook: &str) -> String {
    Reader::with_user_files(Some(("words.toml", words)), &[("bake.toml", playbook)]).err().unwrap().to_string()
}

#[test]
fn the_users_words_win() {
    let words = "[deploy]\nverbs = [\"yeet\", \"build\"]\nestimate = \"2m\"\n[test]\nobjects = [\"gauntlet\"]";
    let reader = Reader::with_user_files(Some(("words.toml", words)), &[]).unwrap();
    let draft = reader.read("run the gauntlet, yeet artifacts, build docs", UNEXPANDED).unwrap();
    let directions: Vec<Direction> = draft.tasks.iter().map(|task| task.direction).collect();
    assert_eq!(directions, [Direction::West, Direction::North, Direction::North]);
    assert_eq!(draft.tasks[1].estimate.to_string(), "~2m");
}

#[test]
fn the_users_playbook_fills_its_blanks_and_leaves_out_what_does_not_apply() {
    let reader = Reader::with_user_files(None, &[("bake.toml", BAKE)]).unwrap();
    let plan = |text| sketch(&reader.read(text, Options::default()));
    assert_eq!(plan("Bake a cake"), "1 E Choose a recipe for the cake [implied]\n2 S Bake a cake <1?");
    assert!(
        plan("Bake a cake with nuts and figs")
            .ends_with("3 S Buy figs <1? [implied]\n4 S Bake a cake with nuts and figs <2? <3?")
    );
}

#[test]
fn a_fault_names_the_file_the_line_and_the_fix() {
    let starts = |found: String, expected: &str| assert!(found.starts_with(expected), "{found}");
    starts(refusal("\n[shipping]", BAKE), "words.toml, line 2: unknown name `shipping`, expected one of `research`");
    starts(
        refusal("[test]\nestimate = \"soon\"", BAKE),
        "words.toml, line 2: \"soon\" is not a duration: write one like",
    );
    starts(
        refusal("", &BAKE.replace("[\"recipe\"]", "[\"recipy\"]")),
        "bake.toml, line 11: \"recipy\" is not the id of an earlier task: did you mean \"recipe\"?",
    );
    starts(
        refusal("", &BAKE.replace("{thing}", "{cake}")),
        "bake.toml, line 6: {cake} is not known: use one of {goal}",
    );
    starts(refusal("", &BAKE.replace("\"extras\"\n", "\"recipe\"\n")), "bake.toml, line 9: two tasks have the id");
    starts(refusal("", &BAKE.replace("Buy {with}", " ")), "bake.toml, line 10: the title is empty");
    starts(refusal("", &BAKE.replace("{goal}", "Bake")), "bake.toml, line 1: give exactly one task the title");
}
