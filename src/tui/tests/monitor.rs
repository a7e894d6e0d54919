//! The Monitor, with reported runs. Real ones are watched in the tests of the binary.

use super::*;
use crate::run::{Report, Status};
use crate::tui::workspace::TerminalEffect;

fn report(service: &Service, name: &str, task: &str, report: Report) {
    let details =
        crate::service::ReportDetails { output: Some(format!("half way\n{name} says {task}\n")), ..Default::default() };
    service.report(service.resolve(name).unwrap(), task, &report, &details).unwrap();
}

fn watching(folder: &tempfile::TempDir) -> (Service, User) {
    let open = || Service::open(Some(&folder.path().join("pde.db"))).unwrap();
    let service = open();
    for name in ["north", "south", "west"] {
        let file =
            format!("name = '{name}'\ntask = [{{ id = 'dig', attempts = 1 }}, {{ id = 'fill', after = ['dig'] }}]");
        let reader = Reader::default();
        let draft = crate::format::read(&reader, &file, crate::format::Kind::PlanFile, reader.options()).unwrap();
        service.save(Plan::from(draft)).unwrap();
        report(&service, name, "dig", Report::Started);
    }
    (service, User::of(open(), Opening::Watch { id: None, read_only: false }).sized(120, 40))
}

fn order(user: &User) -> Vec<String> {
    let ws = &user.app.workspace;
    let name = |run| ws.runs[run].run().plan().draft().settings.name.clone().unwrap().0;
    ws.monitor.runs.iter().map(|(section, run)| format!("{section}: {}", name(run))).collect()
}

#[test]
fn a_run_that_needs_a_person_comes_first_and_is_recovered_where_it_stands() {
    let folder = tempfile::tempdir().unwrap();
    let (service, mut user) = watching(&folder);
    user.rest().press("j").sees("Running 3").sees("> south says dig");
    report(&service, "north", "dig", Report::Failed("the spade broke".into()));
    ["dig", "fill"].into_iter().for_each(|task| report(&service, "south", task, Report::Done));
    user.send(Event::FocusGained).sees("dig: the spade broke");
    assert_eq!(order(&user), ["Needs you: north", "Running: west", "Ended: south"]);
    assert!(matches!(&user.app.workspace.effects[..], [TerminalEffect::Notify(words)] if words.contains("failed")));

    assert_eq!(user.app.workspace.monitored_session().map(|session| session.status()), Some(Status::Failed));
    assert!(user.press("g").app.workspace.open.id().is_none(), "looking at a run opens nothing");
    user.press("r").sees("Skip and continue").press("s").lacks("Needs you");
    assert_eq!(service.started_run("north").unwrap().status(), Status::Running);
    assert_eq!(user.press("enter").app.workspace.focus.view, crate::tui::action::View::Run);
}

#[test]
fn a_deleted_run_leaves_the_list() {
    let folder = tempfile::tempdir().unwrap();
    let (service, mut user) = watching(&folder);
    service.remove(service.resolve("west").unwrap().workflow()).unwrap();
    user.send(Event::FocusGained).sees("Running 2").lacks("west");
}
