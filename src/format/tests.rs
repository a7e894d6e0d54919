use std::collections::HashSet;

use fastrand::Rng;
use serde_json::{Value, json};

use super::*;
use crate::plan::samples::{SIZES, for_seeds, random, random_dated, sketch};
use crate::plan::*;
use crate::text::is_terminal_code;

const EVERY_KEY: &str = r#"intention = "Release 2.0"

[[task]]
id = "build"

[[task]]
id = "test"
title = "Run the tests"
direction = "WEST"
after = ["build"]
estimate = "5m"
owner = "Sam"
run = "cargo test"
undo = "rm -r report"
timeout = "20m"
repeatable = true
approve = true
on_failure = "Retry"
attempts = 3
backoff = "1s"
alternative = { title = "Run them one by one", run = "cargo test -- --test-threads 1" }
requires = [{ file_exists = "Cargo.lock" }]
ensures = [{ output_contains = "ok" }, { exit_code = 0 }]

[[task]]
id = "triage"
if_failed = ["test"]
not_with = ["build"]
agent = { role = "reviewer", model = "fast", tools = ["read_file"] }
ensures = [{ json_fields = ["cause"] }]
group = ["Release", "Checks"]
not_before = "2027-03-22"
due = 2027-03-31
shell = "bash"
"#;

pub(super) fn parse(text: &str) -> Result<Draft, FormatError> {
    read(&Reader::default(), text, Kind::Unknown, Options::default())
}

fn exported(draft: &Draft, format: Format) -> String {
    export(&draft.clone().into(), PlanId::fresh(), WorkflowId::fresh(), format)
}

fn meanings(draft: &Draft) -> HashSet<(&TaskId, &TaskId, EdgeKind)> {
    draft.edges.iter().map(Edge::meaning).collect()
}

/// Words made of whatever is syntax in one format or another.
fn awkward(rng: &mut Rng) -> String {
    let pieces = "\"|'|'''|\"\"\"|\\|\n|\r|\t|\x1b[2J|\u{9b}|\u{202e}|\u{a0}| | — | · |,|:|**|_|`|[x]|[[task]]|<b>|-->|&lt;|&#10;|\
                  #|## Notes|- |1.|end|@|~|(|)|;|=|https://a.b/~c?d&e|“|日本|after 1| and | fails|Or else: |`run = \"x\"`";
    let pieces: Vec<&str> = pieces.split('|').collect();
    let mut words: Vec<&str> = (0..rng.usize(..5)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
    words.insert(rng.usize(..=words.len()), "word");
    words.concat()
}

fn awkward_plan(rng: &mut Rng) -> Draft {
    let mut draft = random(rng, 7);
    let maybe = |rng: &mut Rng| rng.bool().then(|| awkward(rng));
    let name = |rng: &mut Rng| awkward(rng).replace(is_terminal_code, "").trim().to_owned();
    (draft.intention, draft.notes) = (awkward(rng), maybe(rng).into_iter().collect());
    for (index, task) in draft.tasks.iter_mut().enumerate() {
        let id = [task.id.to_string(), format!("{}{index}", name(rng)), format!("{}", index + 1)];
        let id = TaskId::from(id[[0, 0, 0, 1, 1, 2][rng.usize(..6)]].as_str());
        let ends = draft.edges.iter_mut().flat_map(|edge| [&mut edge.from, &mut edge.to]);
        ends.filter(|end| **end == task.id).for_each(|end| *end = id.clone());
        task.id = id;
        (task.title, task.direction_reason, task.undo) = (awkward(rng), awkward(rng), maybe(rng));
        task.estimate =
            [Estimate::Guessed, Estimate::stated, Estimate::Measured][rng.usize(..3)](Millis(rng.u64(..1 << 32)));
        (task.notes, task.outputs) = (maybe(rng).into_iter().collect(), maybe(rng).into_iter().collect());
        task.owner = rng.bool().then(|| name(rng));
        task.group = maybe(rng).into_iter().chain(maybe(rng)).collect();
        [task.dates.not_before, task.dates.due] =
            [1, 31].map(|day| rng.bool().then(|| jiff::civil::date(2027, 3, day)));
        task.dates.elapsed = rng.bool();
        task.commands.shell = rng.bool().then(|| "bash".into());
        task.work = match rng.u8(..3) {
            0 => Work::Person,
            1 => Work::Command(awkward(rng)),
            _ => Work::Agent(AgentSpec { role: awkward(rng), model: maybe(rng), tools: vec!["list_dir".into()] }),
        };
        task.alternative = maybe(rng).map(|title| Alternative { title, run: maybe(rng) });
        task.ensures = maybe(rng).map(Check::StateCheck).into_iter().collect();
        [task.optional, task.approve, task.hard_to_undo] = [(); 3].map(|()| rng.bool());
        task.origin = if rng.bool() { Origin::Implied } else { Origin::Stated };
    }
    for edge in &mut draft.edges {
        (edge.reason, edge.basis) =
            if rng.bool() { (awkward(rng), Basis::Inferred) } else { ("the plan says so".into(), Basis::Stated) };
    }
    draft
}

#[test]
fn a_calendar_reads_back_from_a_plan_file_and_from_a_checklist() {
    for_seeds(100, |rng| {
        let mut draft = random_dated(rng, 7);
        let away = draft.settings.people.remove("ben").filter(|_| rng.bool());
        draft.settings.people.extend(away.map(|person| (awkward(rng).trim().to_lowercase(), person)));
        let finish = |draft: Draft| Plan::from(draft).schedule().unwrap().finish();
        for format in [Format::Toml, Format::Markdown] {
            let file = exported(&draft, format);
            let back = parse(&file).unwrap();
            assert_eq!((&back.settings, &back.notes), (&draft.settings, &draft.notes), "{file}");
            assert!(back.tasks.iter().all(|task| task.notes.is_empty()), "{file}");
            assert_eq!(finish(back), finish(draft.clone()), "{file}");
        }
    });
}

#[test]
fn toml_reads_back_as_the_same_draft() {
    for_seeds(300, |rng| {
        let draft = awkward_plan(rng);
        let file = decode(exported(&draft, Format::Toml).as_bytes()).unwrap();
        assert_eq!(parse(&file), Ok(Draft { edited: true, ..draft }), "{file}");
    });
}

#[test]
fn markdown_reads_back_as_the_same_tasks_and_order() {
    for_seeds(300, |rng| {
        let mut draft = awkward_plan(rng);
        let page = exported(&draft, Format::Markdown);
        let mut back = parse(&page.replace("\n- [ ]", "\n- [x]")).unwrap();
        for task in draft.tasks.iter_mut().chain(&mut back.tasks) {
            (task.outputs, task.direction_reason) = Default::default();
        }
        assert_eq!(
            (back.intention.as_str(), &back.notes, &back.tasks),
            (draft.intention.trim(), &draft.notes, &draft.tasks),
            "{page}"
        );
        assert_eq!(meanings(&back), meanings(&draft), "{page}");
    });
}

#[test]
fn csv_reads_back_as_the_same_tasks_and_order() {
    for_seeds(300, |rng| {
        let mut draft = awkward_plan(rng);
        draft.tasks[0].group = vec![awkward(rng), awkward(rng)];
        (draft.tasks[0].dates.due, draft.tasks[0].commands.shell) =
            (Some(Options::default().today), Some("zsh".into()));
        let file = decode(exported(&draft, Format::Csv).as_bytes()).unwrap();
        let mut back = parse(&file).unwrap();
        for task in draft.tasks.iter_mut().chain(&mut back.tasks) {
            (task.outputs, task.direction_reason, task.origin, task.span) = Default::default();
        }
        assert_eq!(back.tasks, draft.tasks, "{file}");
        assert_eq!(meanings(&back), meanings(&draft), "{file}");
    });
}

#[test]
fn an_estimate_keeps_its_unit_and_range_through_each_export() {
    for written in SIZES {
        let draft = parse(&format!("[[task]]\nid = 'a'\nestimate = '{written}'")).unwrap();
        assert_eq!(draft.tasks[0].estimate, Estimate::Stated(written.parse().unwrap()));
        for file in [Format::Toml, Format::Markdown].map(|format| exported(&draft, format)) {
            assert!(file.contains(written), "{file}");
            assert_eq!(parse(&file).unwrap().tasks[0].estimate, draft.tasks[0].estimate, "{file}");
        }
    }
    let guess = parse("[[task]]\nid = 'a'\nestimate = '~3-5d'").unwrap();
    assert_eq!(guess.tasks[0].estimate, Estimate::Guessed(Millis::DAY.times(5)));
}

#[test]
fn a_renderer_shows_a_checklist_title_as_it_is() {
    use pulldown_cmark::{Event, Parser};
    for_seeds(300, |rng| {
        let mut draft = sketch("a", "");
        draft.tasks[0].title = awkward(rng);
        let page = exported(&draft, Format::Markdown);
        let text = |event| if let Event::Text(text) = event { Some(text.to_string()) } else { None };
        assert!(Parser::new(&page).filter_map(text).collect::<String>().contains(&draft.tasks[0].title), "{page}");
    });
}

#[test]
fn no_export_holds_a_terminal_code() {
    for_seeds(60, |rng| {
        let draft = awkward_plan(rng);
        for format in Format::ALL {
            assert!(!exported(&draft, format).contains(|c| c != '\n' && is_terminal_code(c)), "{format:?}");
        }
        let json: Value = serde_json::from_str(&exported(&draft, Format::Json)).unwrap();
        assert_eq!(json["overallIntention"], draft.intention);
    });
}

#[test]
fn a_damaged_file_never_panics() {
    for_seeds(400, |rng| {
        let format = [Format::Toml, Format::Markdown, Format::Csv][rng.usize(..3)];
        let mut file = exported(&awkward_plan(rng), format);
        for _ in 0..3 {
            let start = file.floor_char_boundary(rng.usize(..file.len()));
            file.replace_range(start..file.floor_char_boundary(start + rng.usize(..9)), &awkward(rng));
        }
        match parse(&file) {
            Ok(draft) => assert!(!Plan::from(draft).is_empty()),
            Err(error) => assert!(!error.to_string().contains(is_terminal_code), "{error:?}"),
        }
    });
}

#[test]
fn a_checklist_takes_what_people_do_to_it() {
    let file =
        "[[task]]\nid = 'task-1'\ndirection = 'south'\n[[task]]\nid = 'task-2'\ndirection = 'west'\nafter = ['task-1']";
    let page = exported(&parse(file).unwrap(), Format::Markdown)
        .replace("- [ ] **1.** task-1", "* [X] ~~**1.** Bake — twice~~")
        .replace(
            "after 1\n",
            "after 1 ✅ done\n    ask Kim\n- Taste it (after 1 and 2)\n- [ ] Call Bo - after lunch\n",
        );
    let plan = Plan::from(parse(&page).unwrap());
    let labels: Vec<String> = plan.tasks().iter().map(Task::label).collect();
    assert_eq!(labels, ["1 Bake — twice", "task-2", "3 Taste it", "4 Call Bo - after lunch"]);
    assert_eq!(plan.indexes().map(|task| plan.waits_for(task).len()).collect::<Vec<_>>(), [0, 1, 2, 0]);
    assert_eq!(plan.tasks()[1].notes, ["✅ done", "ask Kim"]);
}

#[test]
fn a_checklist_is_read_where_commonmark_finds_no_list() {
    let page = exported(&sketch("a b", "a>b"), Format::Markdown);
    let original = parse(&page).unwrap();
    for pasted in [
        format!("```\n{page}```\n"),
        page.lines().map(|line| format!("    {line}\n")).collect(),
        page.replace("- [ ]", "[ ]"),
        page.replace("- [ ]", "• [ ]"),
        page.replace(' ', "\u{a0}"),
    ] {
        assert_eq!(parse(&pasted).as_ref(), Ok(&original), "{pasted}");
    }
}

#[test]
fn a_file_written_by_hand_is_exported_without_reasons() {
    let draft = parse(EVERY_KEY).unwrap();
    assert_eq!(draft.tasks[1].strategy().to_string(), "retry: 3 attempts, 1s backoff");
    assert!(draft.tasks[0].estimate.is_guess());
    let file = exported(&draft, Format::Toml);
    assert!(!file.contains("[reasons]"), "{file}");
    assert_eq!(parse(&file), Ok(draft));
}

#[test]
fn every_fault_in_a_plan_file_gives_its_line() {
    let faults = [
        ("after =", "aftr =", 10, r#"task "test": unknown key "aftr" (did you mean "after"?)"#),
        ("after =", "depends_on =", 10, r#"did you mean "after"?"#),
        ("intention", "intension", 1, r#"did you mean "intention"?"#),
        ("file_exists", "file_exist", 22, r#"requires: unknown key "file_exist" (did you mean "file_exists"?)"#),
        (r#"after = ["build"]"#, r#"after = "build""#, 10, "expected a list"),
        (r#"id = "triage""#, r#"id = "build""#, 26, "the task on line 4"),
        (r#"id = "triage""#, r#"id = " ""#, 26, "task number 3, id"),
        ("id = \"triage\"\n", "", 25, "needs an id"),
        ("WEST", "wets", 9, "east, south, west and north"),
        ("\"5m\"", "\"soon\"", 11, "not a duration"),
        ("attempts = 3", "attempts = 300", 19, "outside 1 to 5"),
        ("if_failed", "run = 'x'\nif_failed", 30, "both run and agent"),
        ("rm -r", "rm\\u0000", 14, "NUL"),
        ("read_file", "browse", 29, "agent.tools"),
        ("03-22", "03-32", 32, "no such day"),
        ("2027-03-31", "31", 33, "expected a date"),
        ("\"bash\"", "\"cargo test\"", 34, "one program"),
        ("\"Sam\"", "Sam", 12, "not valid TOML"),
    ];
    for (right, wrong, line, words) in faults {
        let error = parse(&EVERY_KEY.replace(right, wrong)).unwrap_err().to_string();
        assert!(error.starts_with(&format!("line {line}: ")) && error.contains(words), "{wrong}: {error}");
    }
    let plan = Plan::from(parse(&EVERY_KEY.replace(r#"["test"]"#, "[\n\"tset\"]")).unwrap());
    let error = plan.first_error().unwrap();
    assert!(error.code == IssueCode::MissingDependency && error.message.contains("line 28"), "{error:?}");
}

#[test]
fn a_word_processor_is_undone_only_where_it_broke_a_line() {
    let curly = EVERY_KEY.replace(" \"", "\u{a0}“").replace("[\"", "[“").replace('"', "”");
    assert_eq!(parse(&curly), parse(EVERY_KEY));
    let draft = parse("[[task]]\nid = “a”\nrun = \"echo “hi”\"").unwrap();
    assert_eq!(draft.tasks[0].work.command(), Some("echo “hi”"));
}

#[test]
fn json_faults_name_the_task_and_the_key() {
    let refusal = |task: Value| {
        let file = PlanFile::from_json(json!({"tasks": [{"id": "a", "after": null}, task]}));
        file.and_then(|file| file.into_draft(&Reader::default())).unwrap_err().to_string()
    };
    assert_eq!(refusal(json!({"id": "b", "attempts": 0})), r#"task "b", attempts: 0 is outside 1 to 5"#);
    assert_eq!(refusal(json!({"id": "b", "cmd": "ls"})), r#"task "b": unknown key "cmd" (did you mean "run"?)"#);
}

#[test]
fn a_runbook_s_keys_read_back_from_every_export() {
    let file = r#"name = "ship"
shared_shell = true
defaults = { shell = "bash", dir = "api", env = { A = 1 }, timeout = "5m", queue = "db" }
params.TAG = { description = "What to ship", choices = ["v1", "v2"], default = "v2", blanks = ["<TAG>"] }
params.BARE = {}
params.KEY.secret = true
task = [
  { id = "deploy", title = "Roll out", for_each = { HOST = ["a", "b"], ZONE = [1] }, at_once = 1, run = "go", dir = "x", env = { B = "'" } },
  { id = "up", after = ["deploy"], poll = "2s", ensures = [{ file_exists = "f" }], checkpoint = "all up" },
  { id = "unlock", always = ["up"], run = "free", expected_output = "one\ntwo" },
  { id = "mend", if_failed_up_to = ["up"] },
]"#;
    let read = |text: &str, kind| Plan::from(super::read(&Reader::default(), text, kind, Options::default()).unwrap());
    let plan = read(file, Kind::PlanFile);
    assert_eq!(plan.parameters().iter().map(|parameter| &*parameter.name).collect::<Vec<_>>(), ["TAG", "BARE", "KEY"]);
    assert_eq!(plan.waits_for(plan.find("up").unwrap()).len(), 2);
    assert_eq!(plan.commands_of(plan.find("deploy-b-1").unwrap()).env.into_values().collect::<String>(), "1'b1");
    for format in [Format::Toml, Format::Markdown, Format::Csv] {
        let back =
            read(&super::export(&plan, uuid::Uuid::nil().into(), uuid::Uuid::nil().into(), format), Kind::Unknown);
        let mut changes = plan.changes_to(&back);
        changes.retain(|change| format != Format::Csv || !matches!(change, crate::plan::Change::Setting(_)));
        assert_eq!(changes, [], "{format:?}");
    }
    for (keys, fault) in [
        ("params.1A = {}\ntask = [{ id = 'a' }]", "params.1A: a name is"),
        ("params.A = { secret = true, default = 'x' }\ntask = [{ id = 'a' }]", "a secret cannot have a default"),
        ("params.A = { choices = ['x'], default = 'y' }\ntask = [{ id = 'a' }]", "not one of the choices"),
        ("name = 'last'\ntask = [{ id = 'a' }]", "already means"),
        ("task = [{ id = 'a', env = { V = 1.10 } }]", "expected text in quotes"),
        ("task = [{ id = 'a', for_each = { H = [] } }]", "it has no values"),
        ("task = [{ id = 'a', for_each = { H = ['b'] } }, { id = 'a-b' }]", "another task has too"),
        ("task = [{ id = 'a', at_once = 2 }]", "it needs a for_each"),
        ("task = [{ id = 'a', poll = '1s', run = 'x' }]", "no state_check or file_exists"),
        ("task = [{ id = 'a', checkpoint = 'x' }, { id = 'b', checkpoint = 'X' }]", "has this name too"),
    ] {
        let error = super::read(&Reader::default(), keys, Kind::PlanFile, Options::default()).unwrap_err().to_string();
        assert!(error.contains(fault), "{error}");
    }
}

#[test]
fn a_suggestion_is_in_the_syntax_of_its_source() {
    let suggestion = |outcome: Result<Draft, FormatError>| match outcome {
        Err(FormatError::Invalid { suggestion, .. }) => suggestion,
        other => panic!("{other:?}"),
    };
    let of_json = |tasks: Value| {
        suggestion(PlanFile::from_json(json!({"tasks": tasks})).and_then(|file| file.into_draft(&Reader::default())))
    };
    for tasks in [json!([]), json!("build"), json!(["build"])] {
        assert_eq!(of_json(tasks), r#"Give a list of tasks: {"tasks": [{"id": "build"}]}."#);
    }
    assert_eq!(of_json(json!([{}])), r#"Give it a short name, such as "id": "build"."#);
    assert_eq!(of_json(json!([{"ensures": 1}])), r#"Write it like "ensures": [{ "file_exists": "Cargo.lock" }]."#);

    let of_toml = |text: &str| suggestion(parse(text));
    assert_eq!(of_toml("task = []"), r#"Add a task: a line [[task]], and under it id = "build"."#);
    assert_eq!(of_toml("[[task]]"), r#"Give it a short name, such as id = "build"."#);
    assert_eq!(of_toml("[[task]]\nensures = 1"), r#"Write it like ensures = [{ file_exists = "Cargo.lock" }]."#);
    assert_eq!(
        of_toml("syntax = 'Json'\n[[task]]"),
        "The keys here are intention, notes, name, shared_shell, params, defaults, start, due, calendar, people, task, tasks and reasons."
    );
}

#[test]
fn an_editor_round_trip_loses_nothing() {
    let old = Reader::default().read("Write the parser, then test it, then deploy", Options::default()).unwrap();
    let mut same = parse(&exported(&old, Format::Toml)).unwrap();
    let mut shorter = Draft { tasks: same.tasks[..2].to_vec(), ..same.clone() };
    carry_over(&old, &mut same);
    carry_over(&old, &mut shorter);
    assert_eq!(same, old);
    assert!(shorter.edited);
    assert_eq!(shorter.fresh_id().as_str(), "task-4");
}

#[test]
fn input_past_a_limit_is_refused() {
    assert_eq!(parse(&"[[task]]\n".repeat(50_001)), Err(Limit::Tasks.into()));
    assert_eq!(parse(&("[[task]]\n".to_owned() + &" ".repeat(16 << 20))), Err(Limit::PlanFileBytes.into()));
    assert_eq!(parse(&"a".repeat((1 << 20) + 1)), Err(Limit::TextBytes.into()));
}

#[test]
fn json_keeps_cycles_and_conditions_and_grows_with_the_plan() {
    let json: Value = serde_json::from_str(&exported(&sketch("a b c:west", "a>b b>a b-c"), Format::Json)).unwrap();
    assert_eq!(json["stages"][0]["tasks"][0]["dependencies"], json!(["b"]));
    assert_eq!(json["stages"][0]["tasks"][0]["estimateSeconds"], json!(600));
    assert_eq!(json["graph"]["edges"][2]["when"], "failure");
    assert_eq!(json["tasks"][2]["checkpointData"]["restoresFrom"], "stage-south");
    assert_eq!(json["issues"][0]["location"], "a, b");
    let wordy = Draft { intention: "word ".repeat(50_000), notes: vec!["note".into(); 5000], ..sketch("a", "") };
    assert!(prompt(&wordy.into(), TaskIx::new(0)).len() < 600);
}

#[test]
fn drawings_escape_what_their_tools_would_read() {
    let mut draft = sketch("end", "");
    draft.tasks[0].title = "\"<b>\" \\N &lt; direction TB".into();
    assert!(exported(&draft, Format::Dot).contains(r#"t1 [label="end: \"<b>\" \\N &amp;lt; direction TB\n10m""#));
    let label = "t1[\"end: #34;#60;b#62;#34; #92;N #38;lt#59; direction#32;TB<br>10m\"]";
    assert!(exported(&draft, Format::Mermaid).contains(label));
}

#[test]
fn a_piped_plan_file_is_recognised_in_either_table_syntax() {
    for text in ["[[task]]\nid = 'a'\ntitle = 'Build it'\n", "task = [{ id = 'a', title = 'Build it' }]\n"] {
        let ids: Vec<TaskId> = parse(text).unwrap().tasks.into_iter().map(|task| task.id).collect();
        assert_eq!(ids, ["a".into()], "{text}");
    }
}

#[test]
fn a_retyped_checklist_keeps_its_order_or_says_what_it_lost() {
    let page = "## Implementation (SOUTH)\n\n- [ ] 1. Build it — 1h\n- [ ] 2. Pack it — aftr 1\n\
                - [ ] 3. Ship it — @ana, 3h, after 1, 2\n";
    let plan = Plan::from(parse(page).unwrap());
    let shipping = &plan.tasks()[2];
    assert_eq!((shipping.label(), shipping.owner.as_deref()), ("3 Ship it".into(), Some("ana")));
    assert_eq!((shipping.estimate.to_string(), plan.edges().len()), ("3h".into(), 2));
    let unread: Vec<&str> = plan.draft().issues.iter().map(|issue| &*issue.message).collect();
    assert_eq!(unread, ["Line 4: \"aftr 1\" names a task, but is no link"]);
}
