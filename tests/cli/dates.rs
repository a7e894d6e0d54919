use serde_json::{Value, json};

use crate::SHOP;
use crate::support::{Sandbox, column};

const FAIR: &str = r#"
intention = "Hold the book fair"
start = 2027-03-01
due = 2027-03-12
calendar.holidays = [2027-03-03]
people.Ben.away = ["2027-03-08..2027-03-09"]
task = [
  { id = "hall", title = "Book the hall", direction = "east", estimate = "2d", owner = "Ana", group = "Venue" },
  { id = "stalls", title = "Let the stalls", direction = "south", estimate = "2-4d", owner = "Ana", after = ["hall"], group = "Venue" },
  { id = "flyers", title = "Print the flyers", direction = "south", estimate = "3d", owner = "Ben", after = ["hall"], due = 2027-03-09, group = "Publicity" },
  { id = "banner", title = "Paint a banner", direction = "south", estimate = "1d", owner = "Ben", optional = true, group = "Publicity" },
  { id = "open", title = "Open the doors", direction = "north", estimate = "1d", owner = "Ana", after = ["stalls", "flyers", "banner"] },
]
"#;

fn on(sandbox: &Sandbox, now: &str, arguments: &str) -> Value {
    sandbox.sh(&format!("PDE_NOW=2027-03-{now} pde --json {arguments}")).json()
}

fn slip(status: &Value) -> (&str, f64) {
    let schedule = &status["schedule"];
    assert_eq!(schedule["baselineFinish"], "2027-03-11T17:00", "{status}");
    (&schedule["finish"].as_str().unwrap()[5..], schedule["slipWorkingDays"].as_f64().unwrap())
}

#[test]
fn the_plan_its_simulation_and_its_exports_have_one_finish_and_one_chain() {
    let sandbox = Sandbox::with_plan(FAIR);
    let plan = sandbox.json("show last", 0);
    let schedule = &plan["schedule"];
    assert_eq!(
        [&schedule["finish"], &schedule["workingDays"], &schedule["late"]],
        [&json!("2027-03-11T17:00"), &json!(8), &json!(["flyers"])]
    );
    assert_eq!(plan["graph"]["criticalPath"], json!(["hall", "flyers", "open"]));
    assert_eq!(plan["metadata"]["criticalPathSeconds"], 7 * 86_400);
    assert_eq!(sandbox.json("run last", 0)["schedule"]["tasks"], schedule["tasks"]);
    for format in ["markdown", "mermaid", "dot", "svg"] {
        assert!(sandbox.pde(&format!("export last --format {format}")).stdout.contains("11 Mar"), "{format}");
    }
    insta::assert_snapshot!(sandbox.transcript(&[
        "show last",
        "forecast last",
        "export last --format gantt --by person"
    ]));
}

#[test]
fn a_plan_with_no_start_has_no_schedule_and_a_forecast_in_seconds() {
    let sandbox = Sandbox::with_plan(SHOP);
    assert_eq!(sandbox.json("show last", 0).get("schedule"), None);
    assert!(sandbox.json("forecast last", 0)["p50"].as_f64().unwrap() > 4.0 * 3600.0);
    sandbox.write("shop.toml", SHOP);
    assert_eq!(sandbox.json("plan -f shop.toml --start 2027-03-06", 0)["schedule"]["start"], "2027-03-08T09:00");
}

#[test]
fn progress_is_tracked_against_a_baseline_that_edits_do_not_move() {
    let sandbox = Sandbox::with_plan(FAIR);
    assert_eq!(slip(&on(&sandbox, "01T09:00", "report last hall started")), ("03-11T17:00", 0.0));
    assert_eq!(slip(&on(&sandbox, "10T09:00", "status last")), ("03-16T17:00", 3.0));
    on(&sandbox, "10T09:00", "report last hall done --at 2027-03-02");
    on(&sandbox, "10T09:00", "report last banner done --at 'last tuesday' --by Ben");
    on(&sandbox, "10T09:00", "report last stalls started --at thursday --left 1d");
    let status = on(&sandbox, "10T09:00", "report last flyers started --at 2027-03-04");
    assert_eq!(slip(&status), ("03-11T17:00", 0.0));
    assert_eq!(column(&status["tasks"], "status"), json!(["completed", "running", "running", "completed", "pending"]));

    sandbox
        .write("longer.toml", FAIR.replace(r#"estimate = "1d", owner = "Ana""#, r#"estimate = "3d", owner = "Ana""#));
    on(&sandbox, "10T09:00", "edit last -f longer.toml");
    assert_eq!(slip(&on(&sandbox, "10T09:00", "status last")), ("03-15T17:00", 2.0));
    let commands = "pde summary last; pde status last; pde export last --format markdown; pde log last";
    insta::assert_snapshot!(
        sandbox.redacted(&sandbox.sh(&format!("export PDE_NOW=2027-03-10T09:00; {commands}")).stdout)
    );
    assert_eq!(on(&sandbox, "10T09:00", "baseline last")["schedule"]["slipWorkingDays"], 0);
}

#[test]
fn work_is_reported_out_of_order_and_reopened_also_after_the_end() {
    let sandbox = Sandbox::with_plan(FAIR);
    assert_eq!(on(&sandbox, "02T12:00", "report last open done")["error"]["code"], "INVALID_STATE");
    for task in ["open", "flyers", "stalls", "banner", "hall"] {
        on(&sandbox, "02T12:00", &format!("report last {task} done --anyway"));
    }
    let done = on(&sandbox, "09T12:00", "status last");
    assert_eq!((&done["status"], &done["schedule"]["finish"]), (&json!("completed"), &json!("2027-03-02T12:00")));
    let status = on(&sandbox, "04T09:00", "report last hall reopened");
    assert_eq!(
        column(&status["tasks"], "status"),
        json!(["pending", "completed", "completed", "completed", "completed"])
    );
    assert_eq!((&status["runId"], &status["schedule"]["finish"]), (&done["runId"], &json!("2027-03-05T17:00")));
}

#[test]
fn a_change_is_only_tried_unless_it_is_kept() {
    let sandbox = Sandbox::with_plan(FAIR);
    let tried = on(&sandbox, "01T09:00", "forecast last --away 'ana=11-12 March' --takes hall=1d");
    assert_eq!(
        (&tried["before"]["schedule"]["finish"], &tried["schedule"]["finish"]),
        (&json!("2027-03-11T17:00"), &json!("2027-03-08T17:00"))
    );
    assert_eq!(sandbox.json("show last", 0)["schedule"]["finish"], "2027-03-11T17:00");
    let kept = on(&sandbox, "01T09:00", "forecast last --away 'ana=11-12 March' --keep");
    assert_eq!(kept["schedule"]["finish"], "2027-03-15T17:00");
    assert_eq!(sandbox.json("show last", 0)["schedule"], kept["schedule"]);
    assert!(kept["remedies"][0]["gainWorkingDays"].as_f64().unwrap() > 0.0);
}

#[test]
fn a_wait_takes_true_hours_when_the_clocks_change() {
    let sandbox = Sandbox::new();
    let tasks = "[[task]]\nid = 'pour'\nestimate = '1d'\n[[task]]\nid = 'set'\nestimate = '2d'\nelapsed = true\nafter = ['pour']";
    sandbox.write("slab.toml", format!("start = 2027-03-26\n{tasks}"));
    let plan = sandbox.sh("TZ=CET-1CEST,M3.5.0,M10.5.0/3 pde plan -f slab.toml --json").json();
    assert_eq!(column(&plan["schedule"]["tasks"], "finish"), json!(["2027-03-26T17:00", "2027-03-28T18:00"]));
}

#[test]
fn the_usual_calendar_is_copied_into_a_plan() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir config; printf 'days = [\"sat\", \"sun\"]\\nhours = \"10-14\"' > config/calendar.toml").exits(0);
    sandbox.json("plan 'Paint the shed (3d)' --start 2027-03-01", 0);
    sandbox.write("config/calendar.toml", "days = []");
    assert_eq!(sandbox.json("show last", 0)["schedule"]["finish"], "2027-03-13T14:00");
    assert_eq!(sandbox.refusal("plan 'Paint the shed'"), "INVALID_CONFIG");
}

#[test]
fn bad_dates_are_refused_with_their_cause_and_nothing_changes() {
    let sandbox = Sandbox::with_plan(FAIR);
    let before = on(&sandbox, "02T12:00", "report last hall started");
    let mut said = Vec::new();
    let faults = [
        ("due = 2027-03-12", "due = 2027-02-30"),
        ("due = 2027-03-12", "due = '2027-02-30'"),
        ("calendar.holidays = [2027-03-03]", "calendar.days = []"),
        ("calendar.holidays = [2027-03-03]", "calendar.hours = '9-5'"),
        ("..2027-03-09", ".."),
        ("..2027-03-09", "..2027-03-01"),
        ("people.Ben.away = [\"2027-03-08..2027-03-09\"]", "people.Ben.share = 50"),
    ];
    for (good, bad) in faults {
        sandbox.write("bad.toml", FAIR.replace(good, bad));
        said.push(on(&sandbox, "02T12:00", "edit last -f bad.toml")["error"].clone());
    }
    let commands = [
        "report last hall done --at 2027-03-03",
        "report last hall done --at yesterday",
        "report last hall done --at 'feb 30'",
        "report last hall done --left 1d",
        "forecast last --away 'ben=from 8 March'",
        "forecast last --away bob=friday",
        "plan 'Tidy up' --start 3/4",
    ];
    said.extend(commands.map(|arguments| on(&sandbox, "02T12:00", arguments)["error"].clone()));
    let lines = said
        .iter()
        .map(|error| format!("{}. {}\n", error["message"].as_str().unwrap(), error["suggestion"].as_str().unwrap()));
    insta::assert_snapshot!(lines.collect::<String>());
    assert_eq!(on(&sandbox, "02T12:00", "status last")["schedule"], before["schedule"]);
}

#[test]
fn a_title_stays_text_in_the_timelines() {
    let title = "<script>&\"x\" :crit, #1; %% y\\u001b";
    let sandbox = Sandbox::with_plan(
        &FAIR
            .replace("\"Book the hall\"", &format!("\"{}\"", title.replace('"', "\\\"")))
            .replace("Let the stalls", "section two"),
    );
    let svg = sandbox.pde("export last --format svg").stdout;
    assert!(svg.contains(">&lt;script&gt;&amp;&quot;x&quot; :crit") && !svg.contains('\x1b'), "{svg}");
    let gantt = sandbox.pde("export last --format gantt").stdout;
    assert!(
        gantt.lines().filter(|line| line.starts_with("    ")).all(|line| line.matches(" :").count() == 1
            && !line.contains(['<', '%'])
            && !line.trim().starts_with("section")),
        "{gantt}"
    );
}
