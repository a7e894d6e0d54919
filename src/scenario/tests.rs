use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fastrand::Rng;

use super::*;
use crate::plan::samples::{for_seeds, random};
use crate::plan::{Alternative, PlanId};
use crate::run::{Entry, Event, Fault, FaultRate, Mode, Report, ResumeOption, Run};

/// Every scenario file under the folder. `plans` holds plain plan files.
fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let found = paths
        .filter(|path| !path.ends_with("plans"))
        .flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] });
    found.filter(|path| path.extension().is_some_and(|extension| extension == "toml")).collect()
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("scenarios")
}

fn performed(text: &str) -> Result<Performance, FormatError> {
    perform(&Scenario::parse("test", text)?, &Reader::default())
}

#[test]
fn every_scenario_goes_as_it_expects() {
    let mut mismatches = Vec::new();
    for path in files(&folder()) {
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(text.contains("\n[expect]\n"), "{} expects nothing", path.display());
        let found = performed(&text).map_or_else(|error| vec![error.to_string()], |performance| performance.mismatches);
        mismatches.extend(found.iter().map(|mismatch| format!("{}, {mismatch}", path.display())));
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

#[test]
fn every_demo_is_embedded_and_its_captions_fit_a_screen() {
    let demos = Scenario::demos();
    assert_eq!(demos.len(), files(&folder().join("demos")).len());
    for caption in demos.iter().flat_map(|demo| &demo.steps).filter_map(|step| step.say.as_ref()) {
        assert!(caption.chars().count() <= 140, "{caption}");
    }
}

const TWO_TASKS: &str = "title = \"t\"\nplan = '''\n[[task]]\nid = \"a\"\n[[task]]\nid = \"b\"\nafter = [\"a\"]\n'''\n";

#[test]
fn every_kind_of_expectation_can_fail() {
    let wrong = [
        "tasks = 3",
        "edges = [\"b -> a\"]",
        "stages = []",
        "execution = { stage-south = \"parallel\" }",
        "critical_path = [\"a\"]",
        "parallelizable = 1",
        "has_cycles = true",
        "valid = false",
        "issues = [{ severity = \"error\", code = \"CIRCULAR_DEPENDENCY\" }]",
        "status = \"failed\"",
        "task_status = { a = \"skipped\" }",
        "attempts = { b = 2 }",
        "checkpoints = []",
        "resume_options = [\"retry\"]",
        "elapsed = \"1s\"",
    ];
    let text = format!("{TWO_TASKS}[[step]]\nplay = \"end\"\n[expect]\n{}", wrong.join("\n"));
    let mismatches = performed(&text).unwrap().mismatches;
    assert_eq!(mismatches.len(), wrong.len(), "{mismatches:#?}");
    assert_eq!(mismatches[0], "line 11: tasks: expected 3, found 2");
}

#[test]
fn a_step_that_cannot_be_played_is_a_surprise() {
    let text = format!("{TWO_TASKS}[[step]]\ndo = \"retry\"\n[[step]]\nplay = \"failure\"");
    let mismatches = performed(&text).unwrap().mismatches;
    assert_eq!(mismatches, ["line 9: no task has failed", "line 11: the run stopped before what the step plays to"]);
}

#[test]
fn a_fault_in_a_file_is_refused_with_its_line() {
    let cases = [
        ("[[step]]\nsya = \"x\"", "line 10: unknown key \"sya\" (did you mean \"say\"?)"),
        ("[[step]]\ndo = \"rety\"", "line 10: unknown word \"rety\" (did you mean \"retry\"?)"),
        ("[[step]]\ndo = \"rollback\"", "line 9: this step needs \"to\""),
        ("[[step]]\ndo = \"pause\"\ntask = \"a\"", "line 9: \"task\" does not go with"),
        ("[[step]]\njobs = 1\nfail = \"a\"", "line 9: a step does one thing"),
        ("[[step]]\nfail = \"a:0\"", "line 9: \"0\" is not a fault"),
        ("[[step]]\nfail_rate = 101", "line 9: fail_rate is a percentage"),
        ("[[step]]\nplay = 0", "line 9: play takes"),
        ("[[step]]\nplay = \"c failed\"", "line 9: the plan has no task \"c\""),
        ("[[step]]\ndo = \"revise\"\nplan = '''\n[[task]]\nide = 1'''", "line 13: task number 1: unknown key \"ide\""),
        ("intention = \"Do it\"", "line 1: a scenario needs either"),
    ];
    for (ending, expected) in cases {
        let error = performed(&format!("{TWO_TASKS}{ending}")).err().expect(ending).to_string();
        assert!(error.starts_with(expected), "{error}");
    }
    let error = performed(&TWO_TASKS.replace("after", "afer")).err().unwrap().to_string();
    assert!(error.starts_with("line 7: task \"b\": unknown key \"afer\""), "{error}");
}

fn random_request(rng: &mut Rng, run: &Run) -> Request {
    let plan = run.plan();
    let task = plan.tasks()[rng.usize(..plan.len())].id.clone();
    let named = rng.bool().then(|| task.clone());
    let way = Alternative { title: "Ask \"them\"\n'''".into(), run: rng.bool().then(|| "true".into()) };
    match rng.u8(..30) {
        0..3 => Request::SetFault(
            task,
            rng.choice([None, Some(Fault::Always), Some(Fault::Hang), Some(Fault::Times(2))]).unwrap(),
        ),
        3 => Request::SetFaultRate(FaultRate { percent: rng.u8(..=100), seed: rng.u64(..) }),
        4 => Request::SetJobs(NonZeroUsize::new(rng.usize(..4))),
        5..9 => Request::Resume(named, ResumeOption::Retry),
        9..12 => Request::Resume(named, ResumeOption::Skip),
        12..16 => Request::Resume(named, ResumeOption::Alternative(rng.bool().then_some(way))),
        16 => Request::Resume(None, ResumeOption::Rollback(run.latest_checkpoint().map(|checkpoint| checkpoint.stage))),
        17 => Request::Rerun(task),
        18..21 => Request::Report(task, Report::Done),
        21 => Request::Pause,
        22 if rng.u8(..4) == 0 => Request::Cancel,
        23 => Request::Revise(PlanId::fresh(), plan.edited(Edit::Delete(task)).map_or_else(|_| plan.clone(), Arc::new)),
        _ => Request::Continue,
    }
}

/// A person who does whatever the run allows.
fn act_at_random(rng: &mut Rng, run: &mut Run) -> Vec<Entry> {
    let events = match rng.u8(..30) {
        0 => run.on_executor_event(ExecutorEvent::DriverLost),
        1..12 => run.decide(&random_request(rng, run)).unwrap_or_default(),
        _ => return run.step().into_iter().collect(),
    };
    events.into_iter().map(|event| run.record(run.clock(), event)).collect()
}

#[test]
fn a_recording_plays_back_to_the_same_journal() {
    for_seeds(150, |rng| {
        let plan = Arc::new(Plan::from(random(rng, 8)));
        let mut run = Run::new(PlanId::fresh(), plan.clone(), Mode::Simulated);
        let journal: Vec<Entry> = (0..rng.usize(..120)).flat_map(|_| act_at_random(rng, &mut run)).collect();
        let performance = performed(&record("A \"title\"\x1b", &plan, &journal)).unwrap();
        assert_eq!(performance.mismatches, [""; 0]);
        let events = performance.moments.into_iter().filter_map(|moment| match moment {
            Moment::Event(entry, _) => Some(entry),
            _ => None,
        });
        let played: Vec<Entry> = events.collect();
        assert_eq!(played.len(), journal.len());
        for (played, recorded) in played.iter().zip(&journal) {
            match (&played.event, &recorded.event) {
                (Event::Revised(_, played), Event::Revised(_, recorded)) => assert_eq!(played.changes_to(recorded), []),
                _ => assert_eq!(played, recorded),
            }
        }
    });
}

#[test]
fn a_player_ends_whatever_the_presenter_does() {
    let demos = Scenario::demos();
    for_seeds(40, |rng| {
        let demo = rng.choice(&demos).unwrap();
        let plan =
            Arc::new(Plan::from(if rng.bool() { demo.draft(&Reader::default()).unwrap() } else { random(rng, 6) }));
        let start = Run::new(PlanId::fresh(), plan.clone(), Mode::Simulated);
        let (mut player, mut run) = (Player::new(demo.clone()), start.clone());
        let is_deaf = rng.bool();
        let mut directives = 0;
        while let Some(directive) = player.next(&plan, Some(&run).filter(|run| run.events() > 0)) {
            match rng.u8(..10) {
                _ if is_deaf => {}
                0 => run = start.clone(),
                1..4 => drop(act_at_random(rng, &mut run)),
                _ if directive == Directive::Step => drop(run.step()),
                _ => {}
            }
            directives += 1;
            assert!(directives < 2000, "{} does not end", demo.name);
        }
        let (said, all) = player.progress();
        assert_eq!(said, all);
    });
}
