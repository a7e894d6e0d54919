use super::*;
use crate::plan::samples::{for_seeds, random, sketch};
use crate::plan::{Millis, Work};

fn plan(tasks: &str, edges: &str) -> Plan {
    sketch(tasks, edges).into()
}

fn task(title: &str) -> Task {
    sketch(title, "").tasks.remove(0)
}

/// The edges as a sketch writes them, sorted.
fn edges(plan: &Plan) -> String {
    let sketched = |(earlier, later, kind): (&TaskId, &TaskId, EdgeKind)| {
        let sign = match kind {
            EdgeKind::Blocks => '!',
            EdgeKind::Enables(Outcome::Success) => '+',
            EdgeKind::Enables(Outcome::Failure) => '-',
            EdgeKind::MustPrecede | EdgeKind::MustFollow => '>',
        };
        format!("{}{sign}{}", earlier.short(), later.short())
    };
    let mut all: Vec<String> = plan.edges().iter().map(Edge::meaning).map(sketched).collect();
    all.sort();
    all.join(" ")
}

fn link(earlier: &str, later: &str) -> Edit {
    Edit::Link { earlier: earlier.into(), later: later.into(), kind: EdgeKind::MustPrecede }
}

fn merge(keep: &str, absorb: &str) -> Edit {
    Edit::Merge { keep: keep.into(), absorb: absorb.into() }
}

#[test]
fn a_new_cycle_is_refused_with_its_loop() {
    let chain = plan("a b c", "a>b b>c");
    let circle = |text: &str| Err(EditError::Cycle(text.into()));
    assert_eq!(chain.edited(link("c", "a")), circle("c → a → b → c"));
    assert_eq!(chain.edited(merge("c", "a")), circle("c → b → c"));
    let add = Edit::Add { task: task("x"), after: vec!["b".into()], before: vec!["b".into()] };
    assert_eq!(chain.edited(add), circle("1 x → b → 1 x"));
    assert_eq!(edges(&chain.edited(link("b", "a")).unwrap()), "b>a b>c");
}

#[test]
fn a_plan_with_a_cycle_can_be_edited_and_mended() {
    let knot = plan("a b c d", "a>b b>c c>a");
    assert!(knot.edited(link("c", "d")).is_ok());
    assert!(knot.edited(link("a", "b")).is_ok());
    assert!(knot.edited(merge("a", "c")).is_ok());
    assert!(knot.edited(link("a", "c")).unwrap().cycles().is_empty());
    assert!(plan("a", "gone>a").edited(Edit::Unlink("a".into(), "gone".into())).unwrap().first_error().is_none());
}

#[test]
fn deleting_bridges_order_and_conditions() {
    let without_b = |edges_before| edges(&plan("a b c d", edges_before).edited(Edit::Delete("b".into())).unwrap());
    assert_eq!(without_b("a>b b>c b!d"), "a>c");
    assert_eq!(without_b("a+b b>c a>c"), "a+c");
    assert_eq!(without_b("a+b b-c"), "a-c");
    assert_eq!(without_b("a+b a-c b>d c>d"), "a-c a>d c>d");
    assert_eq!(plan("a", "").edited(Edit::Delete("a".into())), Err(EditError::LastTask));
}

#[test]
fn parts_take_over_the_edges() {
    let split = Edit::Split { task: "b".into(), parts: vec![task("x"), task("y")] };
    assert_eq!(edges(&plan("a b c d", "a>b b+c b!d").edited(split).unwrap()), "1+c a>b b!d b>1 d!1");
}

#[test]
fn a_merger_does_the_work_of_both_in_order() {
    let mut draft = sketch("Build Test x", "Build>Test Build>x Test>x");
    draft.tasks[0].work = Work::Command("cd app; make".into());
    draft.tasks[1].work = Work::Command("make test".into());
    let plan = Plan::from(draft).edited(merge("Test", "Build")).unwrap();
    let task = &plan.tasks()[0];
    assert_eq!((task.title.as_str(), task.estimate.length()), ("Build and test", Millis::MINUTE.times(20)));
    assert_eq!(task.work.command(), Some("( cd app; make ) && make test"));
    assert_eq!(edges(&plan), "Test>x");
}

#[test]
fn dropping_every_task_leaves_the_goal() {
    let mut draft = sketch("task-1 task-2", "");
    draft.tasks.iter_mut().for_each(|task| task.origin = Origin::Implied);
    let plan = Plan::from(draft).edited(Edit::DropImplied { goal: task("Launch") }).unwrap();
    assert_eq!(plan.tasks().iter().map(Task::label).collect::<Vec<_>>(), ["3 Launch"]);
}

#[test]
fn changes_read_as_a_list() {
    let changes = plan("a b c", "a>b a!c").changes_to(&plan("a:west c d", "c!a a-d"));
    let lines: Vec<String> = changes.iter().map(Change::to_string).collect();
    assert_eq!(lines, ["remove b", "change a: SOUTH → WEST", "add d", "unlink b after a", "link d if a fails"]);
}

fn random_edit(rng: &mut fastrand::Rng, plan: &Plan) -> Edit {
    let [a, b] = [(); 2].map(|()| plan.tasks()[rng.usize(..plan.len())].id.clone());
    match rng.u8(..7) {
        0 => Edit::Add { task: task("new"), after: vec![a], before: vec![b] },
        1 => Edit::Split { task: a, parts: vec![task("x"), task("y")] },
        2 => Edit::Merge { keep: a, absorb: b },
        3 => Edit::Delete(a),
        4 => Edit::Unlink(a, b),
        5 => {
            Edit::Replace(Task { title: "Renamed".into(), owner: Some("Kim".into()), ..plan.task(&a).unwrap().clone() })
        }
        _ => link(a.as_str(), b.as_str()),
    }
}

/// Each task has words of its own, as after a reading.
fn as_read(mut draft: Draft, shift: usize) -> Draft {
    draft.tasks.iter_mut().zip(shift..).for_each(|(task, at)| task.span = Some(crate::plan::Span(at, at + 1)));
    Draft { intention: "words ".repeat(shift + 1), ..draft }
}

#[test]
fn any_corrections_outlive_one_more_sentence() {
    for_seeds(300, |rng| {
        let read = as_read(random(rng, 8), 0);
        let corrected =
            (0..7).fold(Plan::from(read.clone()), |plan, _| plan.edited(random_edit(rng, &plan)).unwrap_or(plan));
        // The sentence goes first, so that every number in the new reading is another.
        let mut longer = read.clone();
        longer.rename(&read.tasks.iter().zip(2..).map(|(task, n)| (task.id.clone(), TaskId::numbered(n))).collect());
        longer.tasks.insert(0, Task { id: TaskId::numbered(1), ..task("Celebrate") });
        let corrections = Corrections::of(corrected.clone().into(), read);
        let Replanned { plan, conflicts } = corrections.applied_to(as_read(longer, 5), &[]).unwrap();
        let changes: Vec<String> = corrected.changes_to(&plan).iter().map(Change::to_string).collect();
        assert_eq!(
            (changes, conflicts),
            (vec![format!("add {} Celebrate", corrected.draft().fresh_id().short())], vec![])
        );
    });
}

#[test]
fn what_the_text_adds_or_drops_fits_in_with_the_corrections() {
    let read = as_read(sketch("a b c", "a>b b>c"), 0);
    let replanned = |edit, tasks, links| {
        let corrected = Plan::from(read.clone()).edited(edit).unwrap();
        Corrections::of(corrected.into(), read.clone()).applied_to(as_read(sketch(tasks, links), 1), &[]).unwrap()
    };
    let split = Edit::Split { task: "c".into(), parts: vec![task("x"), task("y")] };
    assert_eq!(edges(&replanned(split, "a b c d", "a>b b>c c>d").plan), "1>d a>b b>c c>1");
    assert_eq!(edges(&replanned(Edit::Delete("c".into()), "a b c d", "a>b b>c c>d").plan), "a>b b>d");
    let dropped = replanned(link("a", "c"), "a b", "a>b");
    assert_eq!((edges(&dropped.plan).as_str(), dropped.conflicts), ("a>b", vec![]));
}

#[test]
fn any_edits_keep_a_plan_valid_and_never_reuse_an_id() {
    for_seeds(150, |rng| {
        let mut plan = Plan::from(random(rng, 8));
        let mut used: BTreeSet<TaskId> = plan.tasks().iter().map(|task| task.id.clone()).collect();
        for _ in 0..12 {
            let Ok(next) = plan.edited(random_edit(rng, &plan)) else { continue };
            assert_eq!(next.first_error(), None);
            let mut added = next.tasks().iter().filter(|task| plan.find(task.id.as_str()).is_none());
            assert!(added.all(|task| used.insert(task.id.clone())));
            plan = next;
        }
    });
}

/// The ids of the tasks that are not taken when each task has this outcome.
fn not_taken(plan: &Plan, outcome: impl Fn(&TaskId) -> Outcome) -> BTreeSet<TaskId> {
    let mut left = PerTask::filled(plan.len(), false);
    for &task in plan.order() {
        let unmet = |link: &crate::plan::Link| {
            link.condition.is_some_and(|when| left[link.task] || when != outcome(&plan[link.task].id))
        };
        left[task] = plan.waits_for(task).iter().any(unmet) || plan.waits_only_for(task, |input| left[input]);
    }
    left.marked().map(|task| plan[task].id.clone()).collect()
}

#[test]
fn simpler_shapes_take_the_same_branches() {
    assert_eq!(edges(&sketch("a b:west c", "a!c").chained().into()), "a>c c>b");
    assert_eq!(edges(&sketch("a b:west c", "a>b b>c").flat().into()), "");
    for_seeds(300, |rng| {
        let draft = random(rng, 9);
        let (chain, list) = (Plan::from(draft.clone().chained()), Plan::from(draft.clone().flat()));
        assert_eq!((chain.parallelizable(), chain.first_error(), list.stages().len()), (0, None, 1));
        let failing = rng.u32(..);
        let outcome =
            |id: &TaskId| [Outcome::Success, Outcome::Failure][(failing >> id.number().unwrap()) as usize & 1];
        let expected = not_taken(&draft.into(), outcome);
        assert_eq!([not_taken(&chain, outcome), not_taken(&list, outcome)], [expected.clone(), expected]);
    });
}

#[test]
fn a_title_that_quotes_its_command_follows_it() {
    let with_command = |plan: &Plan, command: &str| {
        let task = Task { title: "Run `mkae`".into(), work: Work::Command(command.into()), ..plan.tasks()[0].clone() };
        plan.edited(Edit::Replace(task)).unwrap()
    };
    let mistyped = with_command(&plan("a", ""), "mkae");
    let mended = with_command(&mistyped, "make");
    assert_eq!(mended.tasks()[0].title, "Run `make`");
    assert!(mistyped.changes_to(&mended)[0].to_string().ends_with("work `mkae` → `make`"));
}
