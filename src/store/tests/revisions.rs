//! Revisions as diffs, and the journals that refer to them.

use fastrand::Rng;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::plan::samples::random;
use crate::plan::{Direction, Draft, Issue, IssueCode, Plan, Severity, Span, StageNumber, StagedDraft, TaskId};
use crate::plan::{Work, WorkflowName};
use crate::run::{Event, Fault, ResumeOption};

fn stored_bytes(store: &Store) -> i64 {
    let query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    store.db.query_row(query, [], |row| row.get(0)).unwrap()
}

fn revise(store: &Store, workflow: &mut Workflow, change: impl FnOnce(&mut Draft)) -> Request {
    let mut draft = workflow.plan.draft().clone();
    change(&mut draft);
    let next = workflow.next(Plan::from(draft));
    store.add_revision(workflow, &next).unwrap();
    *workflow = next;
    Request::Revise(workflow.plan_id, workflow.plan.clone())
}

fn reloaded(store: &Store, journal: &Journal) -> Journal {
    Journal::load(store, store.run(journal.id()).unwrap(), None).unwrap()
}

/// A chain of tasks, each with its own line of the intention.
fn long_plan(store: &Store, tasks: usize) -> Workflow {
    let ids: Vec<String> = (0..tasks).map(|task| format!("t{task}")).collect();
    let edges: Vec<String> = ids.windows(2).map(|pair| pair.join(">")).collect();
    let mut draft = sketch(&ids.join(" "), &edges.join(" "));
    for task in &mut draft.tasks {
        let start = draft.intention.len();
        draft.intention += &format!("Do {}\n", task.id);
        task.span = Some(Span(start, draft.intention.len() - 1));
    }
    let workflow = Workflow::new(Plan::from(draft));
    store.create_workflow(&workflow).unwrap();
    workflow
}

fn change_at_random(draft: &mut Draft, rng: &mut Rng) {
    let (task, other) = (rng.usize(..draft.tasks.len()), rng.usize(..draft.tasks.len()));
    let words = ["é", "è. ", "同じ\n", "a", "."][rng.usize(..5)].repeat(rng.usize(..3));
    let offset = |rng: &mut Rng, text: &str| text.floor_char_boundary(rng.usize(..=text.len()));
    let mut ends = [offset(rng, &draft.intention), offset(rng, &draft.intention)];
    ends.sort_unstable();
    match rng.u8(..18) {
        0..4 => draft.tasks[task].title += &words,
        4 => draft.intention.replace_range(ends[0]..ends[1], &words),
        5 => draft.intention.insert_str(ends[0], &words),
        6 => draft.tasks[task].span = Some(Span(ends[0], ends[1])),
        7 => draft.tasks.swap(task, other),
        8 if draft.tasks.len() > 1 => {
            let removed = draft.tasks.remove(task);
            draft.edges.retain(|edge| !edge.touches(&removed.id));
            draft.retired_number += 1;
        }
        9 => {
            let id = TaskId::numbered(rng.usize(..30));
            draft.tasks.insert(task, crate::plan::Task { id, ..draft.tasks[other].clone() });
        }
        10 => draft.tasks[task].direction = Direction::ALL[rng.usize(..4)],
        11 => draft.edges = random(rng, draft.tasks.len()).edges,
        12 => draft.notes.insert(rng.usize(..=draft.notes.len()), words),
        13 => draft.issues.push(Issue::new(Severity::Info, IssueCode::VagueWording, words).at(Span(ends[0], ends[1]))),
        14 => draft.settings.shared_shell ^= true,
        15 => draft.tasks[task].approve ^= true,
        16 => draft.tasks[task].work = Work::Command(words),
        _ => (draft.edited, draft.issues) = (!draft.edited, Vec::new()),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_revision_of_a_random_history_reads_back(first: u64, edits in prop::collection::vec(any::<u64>(), ..30)) {
        let store = Store::in_memory().unwrap();
        let mut latest = Workflow::new(Plan::from(random(&mut Rng::with_seed(first), 20)));
        store.create_workflow(&latest).unwrap();
        let mut history = vec![latest.clone()];
        for mut rng in edits.into_iter().map(Rng::with_seed) {
            revise(&store, &mut latest, |draft| (0..rng.u8(..4)).for_each(|_| change_at_random(draft, &mut rng)));
            history.push(latest.clone());
        }
        for written in history {
            let read = store.revision(written.plan_id).unwrap();
            prop_assert_eq!((read.revision, read.plan.draft()), (written.revision, written.plan.draft()));
            prop_assert_eq!(read.plan.stage_numbers(), written.plan.stage_numbers());
        }
        prop_assert_eq!(&store.summaries().unwrap()[0].intention, latest.plan.intention());
    }

    #[test]
    fn a_journal_of_diffs_replays_as_it_ran(first: u64, moves in prop::collection::vec(any::<u64>(), ..60)) {
        let (store, mut rng) = (Store::in_memory().unwrap(), Rng::with_seed(first));
        let mut latest = Workflow::new(Plan::from(random(&mut rng, 10)));
        store.create_workflow(&latest).unwrap();
        let mode = if rng.u8(..3) == 0 { Mode::Reported } else { Mode::Simulated };
        let mut journal = Journal::begin(&latest, mode, Setup::default());
        journal.commit(&store).unwrap();
        let (mut watcher, mut plans) = (reloaded(&store, &journal), std::collections::HashMap::new());
        for mut rng in moves.into_iter().map(Rng::with_seed) {
            let task = rng.choice(journal.run().plan().tasks()).unwrap().id.clone();
            let request = match rng.u8(..12) {
                0..4 => revise(&store, &mut latest, |draft| change_at_random(draft, &mut rng)),
                4 if mode == Mode::Simulated => Request::SetFault(task, Some(Fault::Always)),
                5 => Request::Resume(None, [ResumeOption::Retry, ResumeOption::Skip][rng.usize(..2)].clone()),
                6 => Request::Report(task, Report::Done),
                _ => {
                    journal.run().next_without_driver().into_iter().for_each(|event| journal.append(event));
                    journal.step();
                    Request::Continue
                }
            };
            plans.insert(latest.plan_id, latest.plan.clone());
            _ = journal.apply_requests(&request.into());
            journal.commit(&store).unwrap();
            watcher.refresh(&store).unwrap();
            prop_assert_eq!(watcher.run(), journal.run());
            prop_assert_eq!(watcher.run().plan().issues(), journal.run().plan().issues());
        }
        let loaded = reloaded(&store, &journal);
        prop_assert_eq!(loaded.run(), journal.run());
        prop_assert_eq!(&journal.at(usize::MAX), journal.run());
        for entry in loaded.entries().iter().rev().chain(journal.entries()) {
            if let Event::Revised(id, plan) = &entry.event {
                prop_assert_eq!((plan, plan.stage_numbers()), (&plans[id], plans[id].stage_numbers()));
            }
        }
    }
}

#[test]
fn an_edit_under_an_open_run_costs_what_it_changes() {
    let store = Store::in_memory().unwrap();
    let mut workflow = long_plan(&store, 500);
    let mut journal = Journal::begin(&workflow, Mode::Simulated, Setup::default());
    journal.commit(&store).unwrap();
    let before = stored_bytes(&store);
    for edit in 0..30 {
        let request = revise(&store, &mut workflow, |draft| match edit % 3 {
            0 => draft.tasks[250].title = format!("Renamed {edit}"),
            1 => draft.tasks.swap(edit, 400),
            _ => {
                draft.intention.insert_str(0, "Note. ");
                draft
                    .tasks
                    .iter_mut()
                    .flat_map(|task| &mut task.span)
                    .for_each(|span| *span = Span(span.0 + 6, span.1 + 6));
            }
        });
        store.post(journal.record(), &request.clone().into()).unwrap();
        journal.apply_requests(&request.into()).unwrap();
        journal.commit(&store).unwrap();
    }
    assert!(stored_bytes(&store) - before < 30 * 1500, "{before} became {}", stored_bytes(&store));
    let (_, pending) = store.unanswered(journal.record()).unwrap().pop().unwrap();
    assert_eq!(pending.requests, [Request::Revise(workflow.plan_id, workflow.plan)]);

    for journal in [reloaded(&store, &journal), journal] {
        let mut revision = journal.at(0).plan_id();
        for entry in journal.entries() {
            let Event::Revised(next, plan) = &entry.event else { panic!("only edits were made") };
            assert!(plan.diffs_from(std::mem::replace(&mut revision, *next)).is_some(), "it holds a whole plan");
        }
    }
}

#[test]
fn the_diffs_after_a_whole_revision_never_outgrow_it() {
    let store = Store::in_memory().unwrap();
    let mut workflow = long_plan(&store, 10);
    for edit in 0..100 {
        revise(&store, &mut workflow, |draft| draft.tasks[0].title = format!("Renamed {edit}"));
    }
    let query = "SELECT count(draft), sum(length(draft)) - max(length(draft)), sum(length(diff)) FROM revisions";
    let (whole, whole_bytes, diff_bytes): (i64, i64, i64) =
        store.db.query_row(query, [], |row| row.try_into()).unwrap();
    assert!(whole > 2 && whole_bytes < 2 * diff_bytes, "{whole} take {whole_bytes} beside {diff_bytes}");
}

#[test]
fn a_long_chain_of_deferred_plans_is_read_and_dropped() {
    let first = Arc::new(Plan::from(sketch("a", "")));
    let id = crate::plan::PlanId::fresh();
    let last = (0..100_000).fold(first.clone(), |base, _| Plan::deferred(id, base, Vec::new()).into());
    assert_eq!(last, first);
}

#[test]
fn stored_stages_hold_whatever_the_rule_would_give_now() {
    let store = Store::in_memory().unwrap();
    let staged = |tasks, stages: [u32; 2]| {
        Plan::from(StagedDraft { draft: sketch(tasks, "a>b"), stages: stages.map(StageNumber).into() })
    };
    let first = Workflow::new(staged("a b", [0, 7]));
    let second = first.next(staged("a b:south:20", [2, 4]));
    store.create_workflow(&first).unwrap();
    store.add_revision(&first, &second).unwrap();
    let mut journal = Journal::begin(&first, Mode::Simulated, Setup::default());
    journal.apply_requests(&Request::Revise(second.plan_id, second.plan).into()).unwrap();
    while journal.step() {}
    journal.commit(&store).unwrap();

    let names = |plan: &Plan| plan.stages().iter().map(|stage| stage.id.to_string()).collect::<Vec<_>>();
    let loaded = reloaded(&store, &journal);
    assert_eq!(names(&first.plan.draft().clone().into()), ["stage-south"]);
    assert_eq!(names(loaded.at(0).plan()), ["stage-east", "stage-north-2"]);
    assert_eq!(names(loaded.run().plan()), ["stage-west", "stage-east-2"]);
    assert_eq!((loaded.run().checkpoints().len(), loaded.run()), (2, journal.run()));
}

#[test]
fn a_diff_that_does_not_fit_is_damage() {
    let store = Store::in_memory().unwrap();
    let mut workflow = long_plan(&store, 10);
    revise(&store, &mut workflow, |draft| draft.tasks[0].title = "Renamed".into());
    let damages = [
        r#"diff = '{"tasks":[{"at":18446744073709551615,"removed":9,"added":[]}]}'"#,
        r#"diff = '{"stages":[{"at":0,"removed":1,"added":[]}]}'"#,
        "diff = 'words'",
        "diff = '{}', stages = NULL, draft = NULL",
    ];
    for (index, damage) in damages.iter().enumerate() {
        let damaged = if index < 3 { "number = 2" } else { "true" };
        store.db.execute(&format!("UPDATE revisions SET {damage} WHERE {damaged}"), []).unwrap();
        assert!(matches!(store.latest_revision(workflow.id), Err(StoreError::Corrupt(_))), "{damage}");
    }
}

#[test]
fn a_run_cannot_be_moved_to_a_revision_that_is_not_stored() {
    let store = Store::in_memory().unwrap();
    let workflow = saved(&store);
    let mut journal = Journal::begin(&workflow, Mode::Simulated, Setup::default());
    journal.commit(&store).unwrap();
    let batch = Request::Revise(crate::plan::PlanId::fresh(), workflow.plan).into();
    assert!(matches!(store.post(journal.record(), &batch), Err(StoreError::Unusable(_))));
    journal.apply_requests(&batch).unwrap();
    assert!(matches!(journal.commit(&store), Err(StoreError::Unusable(_))));
    assert_eq!(reloaded(&store, &journal).run(), journal.run());
}

#[test]
fn a_name_belongs_to_one_workflow_and_follows_its_latest_revision() {
    let store = Store::in_memory().unwrap();
    let (mut first, mut second, name) = (saved(&store), saved(&store), WorkflowName("billing".into()));
    revise(&store, &mut first, |draft| draft.settings.name = Some(name.clone()));
    let refusals = [
        store.add_revision(&second, &second.next(first.plan.clone())),
        store.create_workflow(&Workflow::new(first.plan.clone())),
    ];
    assert!(refusals.iter().all(|refusal| matches!(refusal, Err(StoreError::Unusable(_)))));
    assert_eq!((store.workflow_named(&name).unwrap(), store.summaries().unwrap().len()), (Some(first.id), 2));
    revise(&store, &mut first, |draft| draft.settings.name = None);
    revise(&store, &mut second, |draft| draft.settings.name = Some(name.clone()));
    assert_eq!(store.workflow_named(&name).unwrap(), Some(second.id));
}
