use super::samples::{for_seeds, random, sketch};
use super::*;

fn plan(tasks: &str, edges: &str) -> Plan {
    sketch(tasks, edges).into()
}

fn names(plan: &Plan, tasks: &[TaskIx]) -> String {
    tasks.iter().map(|&task| plan[task].id.as_str()).collect::<Vec<_>>().join(" ")
}

fn codes(plan: &Plan) -> Vec<IssueCode> {
    plan.issues().iter().filter(|issue| issue.severity != Severity::Info).map(|issue| issue.code).collect()
}

#[test]
fn stages_go_round_again() {
    let plan = plan("staging:north smoke:west production:north docs:north", "staging>smoke smoke>production");
    let stages: Vec<String> = plan.stages().iter().map(|stage| stage.id.to_string()).collect();
    assert_eq!(stages, ["stage-north", "stage-west-2", "stage-north-2"]);
    assert_eq!(plan.stages()[0].execution, Execution::Parallel);
    assert_eq!(plan.stages()[1].id.title().parse(), Ok(plan.stages()[1].id));
}

#[test]
fn the_critical_path_is_the_longest_and_the_rest_has_slack() {
    let plan = plan("a b:south:60 c:south:20 d", "a>b a>c b>d c>d");
    assert_eq!(names(&plan, plan.critical_path()), "a b d");
    assert_eq!(plan.duration(), Estimate::stated(Millis::MINUTE.times(80)));
    assert_eq!(plan.timing(TaskIx::new(2)).slack, Millis::MINUTE.times(40));
    assert_eq!(plan.parallelizable(), 2);
}

#[test]
fn failure_branches_are_off_the_critical_path() {
    let plan = plan("test ship fix:south:600 tell join", "test+ship test-fix fix>tell test>tell ship>join tell>join");
    assert_eq!(names(&plan, plan.critical_path()), "test ship join");
    assert!(plan.timing(plan.find("tell").unwrap()).failure_branch);
}

#[test]
fn a_cycle_is_spelled_out_and_still_staged() {
    let plan = plan("a b c:west d", "a>b b>c c>a d>a");
    let error = plan.first_error().unwrap();
    assert!(error.message.ends_with("a → b → c → a"), "{}", error.message);
    assert!(plan.critical_path().is_empty());
    assert_eq!(plan.stages().len(), 2);
    assert_eq!(plan.score(Aspect::Coherence), 60);
}

#[test]
fn only_the_back_edges_of_interlocking_cycles_are_cut() {
    let plan = plan("a b c d e f", "a>b a>c b>c c>b c>d d>a d>e e>f f>e");
    let id = |task: TaskIx| plan[task].id.as_str();
    let closing: Vec<_> = plan.closing_edges().iter().map(|arrow| [id(arrow.earlier), id(arrow.later)]).collect();
    assert_eq!(closing, [["c", "b"], ["d", "a"], ["f", "e"]]);
    let cycles: Vec<String> = plan.cycles().iter().map(|cycle| cycle.iter().copied().map(id).collect()).collect();
    assert_eq!((cycles, plan.order().len()), (vec!["bc".into(), "ef".into()], 6));
}

#[test]
fn a_task_that_waits_for_itself_is_a_cycle() {
    assert_eq!(codes(&plan("a", "a>a")), [IssueCode::CircularDependency]);
}

#[test]
fn slips_in_a_plan_become_issues() {
    assert_eq!(codes(&plan("build test", "biuld>test")), [IssueCode::MissingDependency]);
    assert_eq!(codes(&plan("a a", "")), [IssueCode::DuplicateId]);
    assert_eq!(codes(&plan("a b", "a+b a-b")), [IssueCode::UnreachableTask]);
    assert_eq!(codes(&plan("", "")), [IssueCode::PromptTooVague]);
    let mut risky = sketch("build deploy:north", "build>deploy");
    risky.tasks[1].hard_to_undo = true;
    assert_eq!(codes(&risky.into()), [IssueCode::UncheckedDelivery]);
}

#[test]
fn recovery_defaults_follow_the_first_row_that_fits() {
    let mut task = sketch("a", "").tasks.remove(0);
    assert_eq!((task.strategy().on_failure, task.strategy().attempts), (OnFailure::Retry, 3));
    task.work = Work::Command("true".into());
    assert_eq!(task.strategy().on_failure, OnFailure::Abort);
    task.recovery.attempts = Some(2);
    assert_eq!(task.strategy().on_failure, OnFailure::Retry);
    task.optional = true;
    assert_eq!(task.strategy().on_failure, OnFailure::Skip);
    task.alternative = Some(Alternative { title: "b".into(), run: None });
    assert_eq!(task.strategy().on_failure, OnFailure::Alternative);
}

#[test]
fn the_longest_chain_needs_no_recursion() {
    let tasks: String = (0..50_000).map(|n| format!("t{n} ")).collect();
    let edges: String = (1..50_000).map(|n| format!("t{}>t{n} ", n - 1)).collect();
    assert_eq!(plan(&tasks, &edges).critical_path().len(), 50_000);
    assert_eq!(plan(&tasks, &format!("{edges} t49999>t0")).cycles()[0].len(), 50_000);
}

#[test]
fn fast_answers_about_paths_agree_with_slow_ones() {
    for_seeds(300, |rng| {
        let plan = Plan::from(random(rng, 12));
        let ordered = |a: TaskIx, b: TaskIx| a == b || plan.descendants([a])[b] || plan.descendants([b])[a];
        let kept_apart = |a: TaskIx, b: TaskIx| {
            plan.excludes(a).iter().any(|link| link.task == b)
                || plan[a].owner.is_some() && plan[a].owner == plan[b].owner
        };
        let overlapping = plan.indexes().filter(|&a| plan.indexes().any(|b| !ordered(a, b) && !kept_apart(a, b)));
        assert_eq!(plan.parallelizable(), overlapping.count());

        let chosen: PerTask<bool> = plan.indexes().map(|_| rng.bool()).collect();
        for task in plan.indexes() {
            let inputs = || plan.waits_for(task).iter().map(|link| link.task);
            let implied = plan.ancestors(inputs());
            let expected = inputs().count() > 0 && inputs().all(|input| implied[input] || chosen[input]);
            assert_eq!(plan.waits_only_for(task, |input| chosen[input]), expected);
            assert!(inputs().all(|input| plan.stage_index(input) <= plan.stage_index(task)));
        }
    });
}
