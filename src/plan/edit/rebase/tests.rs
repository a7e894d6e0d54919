use super::*;
use crate::plan::samples::sketch;
use crate::plan::{EdgeKind, Edit, Outcome};

fn base() -> Plan {
    sketch("a b c", "a>b").into()
}

fn changed(id: &str, change: impl FnOnce(&mut Task)) -> Edit {
    let mut task = base().task(&id.into()).unwrap().clone();
    change(&mut task);
    Edit::Replace(task)
}

fn renamed(id: &str, title: &str) -> Edit {
    changed(id, |task| task.title = title.into())
}

fn added(title: &str, after: &str) -> Edit {
    Edit::Add {
        task: Task { title: title.into(), ..base().tasks()[0].clone() },
        after: vec![after.into()],
        before: vec![],
    }
}

fn linked(earlier: &str, later: &str, kind: EdgeKind) -> Edit {
    Edit::Link { earlier: earlier.into(), later: later.into(), kind }
}

fn merged(ours: Edit, theirs: Edit) -> Result<Plan, Conflict> {
    base().edited(ours).unwrap().rebased(&base(), &base().edited(theirs).unwrap(), Ids::Stable)
}

fn labels(plan: &Plan) -> Vec<String> {
    plan.tasks().iter().map(Task::label).collect()
}

#[test]
fn changes_to_other_tasks_and_other_fields_are_both_kept() {
    assert_eq!(labels(&merged(renamed("a", "A"), renamed("c", "C")).unwrap()), ["[a] A", "b", "[c] C"]);
    let both = merged(renamed("a", "A"), changed("a", |task| task.owner = Some("Ana".into()))).unwrap();
    assert_eq!((&*both.tasks()[0].title, both.tasks()[0].owner.as_deref()), ("A", Some("Ana")));
    let both = merged(Edit::Unlink("a".into(), "b".into()), Edit::Delete("c".into())).unwrap();
    assert_eq!((both.len(), both.edges().len()), (2, 0));
}

#[test]
fn tasks_that_both_added_get_ids_of_their_own_and_keep_their_links() {
    let both = merged(added("Ours", "c"), added("Theirs", "a")).unwrap();
    assert_eq!(labels(&both), ["a", "1 Theirs", "b", "c", "2 Ours"]);
    let ends: Vec<_> = both.edges().iter().map(|edge| (edge.from.short(), edge.to.short())).collect();
    assert_eq!(ends, [("a", "b"), ("a", "1"), ("c", "2")]);
}

#[test]
fn changes_to_the_same_thing_are_refused() {
    let on_failure = EdgeKind::Enables(Outcome::Failure);
    let cases = [
        (renamed("a", "A"), renamed("a", "B"), "both changed the title of a"),
        (renamed("c", "C"), Edit::Delete("c".into()), "one removed c"),
        (Edit::Delete("c".into()), renamed("c", "C"), "one removed c"),
        (linked("a", "b", on_failure), Edit::Unlink("a".into(), "b".into()), "the link between a and b"),
        (linked("b", "c", EdgeKind::MustPrecede), linked("c", "a", EdgeKind::MustPrecede), "in a circle"),
        (added("New", "c"), Edit::Delete("c".into()), "which is not a task"),
    ];
    for (ours, theirs, says) in cases {
        let conflict = merged(ours, theirs).unwrap_err().to_string();
        assert!(conflict.contains(says), "{conflict}");
    }
}

#[test]
fn a_change_never_lands_on_other_work_that_took_the_id() {
    let owned = base().edited(changed("a", |task| task.owner = Some("Ana".into()))).unwrap();
    let retitled = base().edited(renamed("a", "Other work")).unwrap();
    let replanned = Plan::from(Draft { intention: "Other words".into(), ..retitled.draft().clone() });
    let conflict = Err(Conflict::Replanned("a".into()));
    assert_eq!(owned.rebased(&base(), &replanned, Ids::Stable), conflict);
    assert_eq!(replanned.rebased(&base(), &owned, Ids::Stable), conflict);
    assert_eq!(owned.rebased(&base(), &retitled, Ids::Uncertain), conflict);
}

#[test]
fn a_new_order_is_kept_beside_a_new_task() {
    let reordered = Plan::from(sketch("c a b", "a>b"));
    let both = reordered.rebased(&base(), &base().edited(added("New", "a")).unwrap(), Ids::Stable).unwrap();
    assert_eq!(labels(&both), ["c", "a", "1 New", "b"]);
    assert!(reordered.rebased(&base(), &sketch("a c b", "a>b").into(), Ids::Stable).is_err());
}
