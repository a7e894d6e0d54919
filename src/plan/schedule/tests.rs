use jiff::civil::date;

use super::*;
use crate::plan::samples::{for_seeds, random_dated, sketch};
use crate::plan::{Basis, Direction, Draft, Edge, EdgeKind, Edit, Estimate, IssueCode, Share, Task, Work};

/// Tasks such as `a:2d` or `a:2d:ana`, from Monday 1 March 2027.
fn dated(tasks: &str, edges: &str) -> Draft {
    let task = |word: &str| {
        let parts: Vec<&str> = word.split(':').collect();
        let task = Task::new(parts[0].into(), parts[0], Direction::South, Estimate::Stated(parts[1].parse().unwrap()));
        Task { owner: parts.get(2).map(|owner| owner.to_string()), ..task }
    };
    let mut draft = Draft { tasks: tasks.split(' ').map(task).collect(), ..sketch("", edges) };
    draft.settings.start = Some(date(2027, 3, 1));
    draft
}

fn at(time: &str) -> Moment {
    Moment::of_local(format!("2027-{time}").parse().unwrap())
}

fn times(plan: &Plan, id: &str) -> String {
    let slot = plan.schedule().unwrap().slot(plan.find(id).unwrap()).unwrap();
    format!("{} {}", &slot.start.iso()[5..], &slot.end.iso()[5..])
}

fn ids(plan: &Plan, tasks: &[TaskIx]) -> String {
    tasks.iter().map(|&task| plan[task].id.as_str()).collect::<Vec<_>>().join(" ")
}

fn tracked(plan: &Plan, now: &str, tasks: &[(&str, Actual)]) -> Plan {
    let tasks = tasks.iter().map(|&(id, actual)| (id.into(), actual)).collect();
    plan.tracked(Actuals { now: at(now), tasks, baseline: None }.into())
}

#[test]
fn units_are_working_time_and_a_range_counts_by_its_middle() {
    let plan = Plan::from(dated("a:1w b:12h c:3-5d d:0", "a>b b>c c>d"));
    assert_eq!(times(&plan, "a"), "03-01T09:00 03-05T17:00");
    assert_eq!(times(&plan, "b"), "03-08T09:00 03-09T13:00");
    assert_eq!(times(&plan, "c"), "03-09T13:00 03-15T13:00");
    assert_eq!(times(&plan, "d"), "03-15T13:00 03-15T13:00");
    assert_eq!(plan.schedule().unwrap().working_days(), 10.5);
    assert_eq!(plan.duration().length(), Millis::HOUR.times(12 * 24 + 12));
}

#[test]
fn absences_holidays_and_part_time_stretch_a_persons_work_only() {
    let mut draft = dated("a:2d:Ana b:2d:ben wait:2d:ben run:20h", "b>wait wait>run");
    draft.settings.calendar.holidays = Some(vec!["2027-03-02".parse().unwrap()]);
    let ana = draft.settings.people.entry("ana".into()).or_default();
    (ana.away, ana.share) = (vec!["2027-03-04..2027-03-08".parse().unwrap()], Share::of(0.5).unwrap());
    (draft.tasks[2].dates.elapsed, draft.tasks[3].work) = (true, Work::Command("make".into()));
    let plan = Plan::from(draft);
    assert_eq!(times(&plan, "a"), "03-01T09:00 03-10T17:00");
    assert_eq!(times(&plan, "wait"), "03-03T17:00 03-05T17:00");
    assert_eq!(times(&plan, "run"), "03-05T17:00 03-06T13:00");
}

#[test]
fn the_chain_goes_through_a_wait_for_a_person_and_names_a_missed_deadline() {
    let mut draft = dated("a:3d:ana b:2d:ANA c:2d:ben d:1d:ben", "a>c b>c");
    draft.settings.due = Some(date(2027, 3, 8));
    let plan = Plan::from(draft);
    assert_eq!(ids(&plan, plan.critical_path()), "a b c");
    assert_eq!(times(&plan, "d"), "03-01T09:00 03-01T17:00");
    let issue = plan.issues().iter().find(|issue| issue.code == IssueCode::DeadlineMissed).unwrap();
    assert_eq!(issue.message, "The plan ends on Tue 9 Mar, 1 working day after it is due on Mon 8 Mar");
    assert!(issue.suggestion.as_ref().unwrap().ends_with("a → b (waits for ANA) → c."));
}

#[test]
fn the_written_order_gives_way_to_a_gain_a_due_date_or_a_pin() {
    let first = |draft: Draft| {
        let plan = Plan::from(draft);
        plan[plan.indexes().min_by_key(|&task| plan.schedule().unwrap().slot(task).unwrap().start).unwrap()]
            .id
            .to_string()
    };
    assert_eq!(first(dated("a:1d:ana b:2d:ana c:1d:ana", "")), "a");
    let mut draft = dated("a:1d:ana b:2d:ana c:1d:ana d:5d:ben", "b>d");
    assert_eq!(first(draft.clone()), "b");
    draft.tasks[2].dates.due = Some(date(2027, 3, 1));
    assert_eq!(first(draft.clone()), "c");
    draft.settings.people.entry("ana".into()).or_default().pinned_order = ["a", "c", "b"].map(TaskId::from).into();
    assert_eq!(first(draft), "a");
}

#[test]
fn a_person_waits_for_urgent_work_where_starting_other_work_would_delay_it() {
    let plan = Plan::from(dated("spec:1d:ben long:5d:ana key:1d:ana rest:10d:ben", "spec>key key>rest"));
    assert_eq!(plan.schedule().unwrap().working_days(), 12.0);
}

fn assert_feasible(plan: &Plan) {
    let (schedule, settings, (workers, _)) = (plan.schedule().unwrap(), &plan.draft().settings, plan.workers());
    let slots: Vec<(TaskIx, &Slot)> = plan.indexes().filter_map(|task| Some((task, schedule.slot(task)?))).collect();
    for &(task, slot) in slots.iter().filter(|(task, _)| plan.actual(*task) == Actual::NotStarted) {
        let inputs = plan.waits_for(task).iter().filter_map(|link| schedule.slot(link.task));
        assert!(inputs.clone().all(|input| input.end <= slot.start), "{task:?} starts before an input");
        assert!(plan[task].dates.not_before.is_none_or(|date| slot.start.date() >= date));
        assert!(plan.actuals().is_none_or(|actuals| slot.start >= actuals.now));
        let person = plan[task].owner.as_ref().and_then(|owner| settings.people.get(&owner.to_lowercase()));
        let is_working =
            |at: Moment| settings.calendar.is_working(at.local(), person.map_or(&[], |person| &person.away));
        if plan[task].work == Work::Person && !plan[task].dates.elapsed && !plan[task].is_milestone() {
            assert!(is_working(slot.start) && is_working(Moment(slot.end.0 - 1)), "{task:?} is outside its hours");
        }
        for &(other, theirs) in slots.iter().filter(|(other, _)| *other != task && plan.actual(*other).is_open()) {
            let is_rival = workers[task].is_some() && workers[task] == workers[other]
                || plan.excludes(task).iter().any(|link| link.task == other);
            assert!(!is_rival || theirs.end <= slot.start || slot.end <= theirs.start, "{task:?} overlaps {other:?}");
        }
    }
    assert_eq!(slots.iter().map(|(_, slot)| slot.end).max().unwrap_or(schedule.finish()), schedule.finish());
}

#[test]
fn no_task_starts_too_early_or_outside_its_owners_time_and_nobody_does_two_at_once() {
    for_seeds(200, |rng| {
        let plan = Plan::from(random_dated(rng, 16));
        assert_feasible(&plan);
        let task = plan.tasks()[rng.usize(..plan.len())].clone();
        assert_feasible(&plan.tried(&Trial::Resize(task.id, "4d".parse().unwrap())).unwrap());

        let now = at("04-01T00:00").plus(Millis::HOUR.times(rng.u64(24..600)));
        let mut actual = || match rng.u8(..6) {
            0 => Actual::Started { at: at("04-01T12:00"), left: rng.bool().then(|| (now, "2d".parse().unwrap())) },
            1 => Actual::Done { start: None, end: at("04-01T15:00") },
            _ => Actual::NotStarted,
        };
        let tasks = plan.tasks().iter().map(|task| (task.id.clone(), actual())).collect();
        assert_feasible(&plan.tracked(Actuals { now, tasks, baseline: None }.into()));
    });
}

/// Each of `jobs` chains visits every one of `people` once, in a random order.
fn job_shop(rng: &mut fastrand::Rng, jobs: usize, people: usize) -> Draft {
    let (mut tasks, mut edges) = (Vec::new(), Vec::new());
    for job in 0..jobs {
        let mut route: Vec<usize> = (0..people).collect();
        rng.shuffle(&mut route);
        tasks.extend(
            route.iter().enumerate().map(|(step, person)| format!("j{job}s{step}:{}h:p{person}", rng.u8(1..30))),
        );
        edges.extend((1..people).map(|step| format!("j{job}s{}>j{job}s{step}", step - 1)));
    }
    dated(&tasks.join(" "), &edges.join(" "))
}

/// In hours, by trying every order of the jobs' next steps.
fn optimum(plan: &Plan, next: &mut [usize], job_free: &mut [u64], person_free: &mut [u64]) -> u64 {
    let (steps, mut best) = (person_free.len(), None::<u64>);
    for job in 0..next.len() {
        let Some(task) = plan.tasks().get(job * steps + next[job]).filter(|_| next[job] < steps) else { continue };
        let person: usize = task.owner.as_ref().unwrap()[1..].parse().unwrap();
        let before = (job_free[job], person_free[person]);
        let end = before.0.max(before.1) + task.estimate.length().0 / Millis::HOUR.0;
        (next[job], job_free[job], person_free[person]) = (next[job] + 1, end, end);
        best = best.into_iter().chain([optimum(plan, next, job_free, person_free)]).min();
        (next[job], job_free[job], person_free[person]) = (next[job] - 1, before.0, before.1);
    }
    best.unwrap_or_else(|| job_free.iter().copied().max().unwrap())
}

#[test]
fn the_search_finds_the_optimum_of_most_small_job_shops() {
    let mut found = 0;
    for seed in 0..40 {
        let plan = Plan::from(job_shop(&mut fastrand::Rng::with_seed(seed), 3, 3));
        let best = optimum(&plan, &mut [0; 3], &mut [0; 3], &mut [0; 3]);
        found += usize::from((plan.schedule().unwrap().working_days() * 8.0).round() == best as f64);

        assert!(plan.schedule().unwrap().working_days() * 8.0 >= best as f64 - 0.01);
    }
    assert!(found >= 38, "{found} of 40");
}

#[test]
fn a_small_edit_changes_few_turns_and_a_new_title_changes_none() {
    for_seeds(4, |rng| {
        let plan = Plan::from(job_shop(rng, 8, 6));
        let previous =
            |plan: &Plan| plan.schedule().unwrap().placement.jobs.iter().map(|job| job.previous).collect::<Vec<_>>();
        let task = plan.tasks()[rng.usize(..plan.len())].clone();
        let renamed = plan.edited(Edit::Replace(Task { title: "Another".into(), ..task.clone() })).unwrap();
        assert_eq!((previous(&renamed), renamed.draft().turns.len()), (previous(&plan), 0));
        let longer = Estimate::Stated(format!("{}h", task.estimate.length().0 / Millis::HOUR.0 + 1).parse().unwrap());
        let edited = plan.edited(Edit::Replace(Task { estimate: longer, ..task })).unwrap();
        assert!(previous(&plan).iter().zip(previous(&edited)).filter(|(old, new)| *old != new).count() <= 6);
    });
}

#[test]
fn the_schedule_moves_on_from_the_present_and_slips_against_the_plan() {
    let plan = Plan::from(dated("a:2d:ana b:3d:ana", "a>b"));
    let started = |left: Option<&str>| Actual::Started {
        at: at("03-01T09:00"),
        left: left.map(|left| (at("03-02T09:00"), left.parse().unwrap())),
    };
    let slip = |now, tasks: &[(&str, Actual)]| {
        let tracked = tracked(&plan, now, tasks);
        let schedule = tracked.schedule().unwrap();
        schedule.calendar().days_between(schedule.baseline_finish().unwrap(), schedule.finish())
    };
    assert_eq!(slip("03-02T12:00", &[("a", started(None))]), 0.0);
    assert_eq!(slip("03-10T09:00", &[]), 7.0);
    assert_eq!(slip("03-04T09:00", &[("a", started(None))]), 1.0);
    assert_eq!(slip("03-03T09:00", &[("a", started(Some("4d")))]), 3.0);
    assert_eq!(slip("03-02T09:00", &[("a", Actual::Done { start: None, end: at("03-01T17:00") })]), -1.0);
    assert_eq!(slip("03-02T09:00", &[("b", Actual::Done { start: None, end: at("03-01T17:00") })]), -2.0);
}

/// In days of 24 hours.
fn forecast_of(tasks: &str, edges: &str) -> (Plan, Forecast, [f64; 3]) {
    let mut draft = dated(tasks, edges);
    draft.settings.start = None;
    let plan = Plan::from(draft);
    let forecast = plan.forecast(1).unwrap();
    let days =
        Forecast::LEVELS.map(|level| Forecast::length(forecast.percentile(level)).0 as f64 / Millis::DAY.0 as f64);
    (plan, forecast, days)
}

#[track_caller]
fn assert_near(found: [f64; 3], quantile: impl Fn(f64) -> f64) {
    let exact = [0.5, 0.8, 0.95].map(quantile);
    assert!(found.iter().zip(exact).all(|(found, exact)| (found - exact).abs() < 0.2), "{found:?}, not {exact:?}");
}

#[test]
fn forecasts_agree_with_closed_forms() {
    assert_near(forecast_of("a:10-20d", "").2, |share| 10.0 + 10.0 * share);
    // The greatest of three even draws, and the sum of two.
    assert_near(forecast_of("a:10-20d b:10-20d c:10-20d", "").2, |share| 10.0 + 10.0 * share.cbrt());
    let sum = |share: f64| 40.0 - 10.0 * (2.0 * (1.0 - share)).sqrt();
    assert_near(forecast_of("a:10-20d b:10-20d", "a>b").2, sum);
    assert_near(forecast_of("a:10-20d:ana b:10-20d:ana", "").2, sum);
    // A triangle from 8 over 10 to 15.
    assert_near(forecast_of("a:10d", "").2, |share| 15.0 - ((1.0 - share) * 7.0 * 5.0).sqrt());

    // The second is the longer in 7 outcomes of 8.
    let (plan, forecast, _) = forecast_of("a:10-20d b:15-25d c:1d", "");
    let drivers = forecast.drivers(&plan);
    assert_eq!(ids(&plan, &drivers.iter().map(|(task, _)| *task).collect::<Vec<_>>()), "b a");
    assert!((drivers[0].1 - 0.875).abs() < 0.015, "{drivers:?}");
    assert!((forecast.histogram(&plan).iter().map(|(_, share)| share).sum::<f64>() - 1.0).abs() < 1e-9);
}

#[test]
fn the_chance_of_being_on_time_counts_working_days_and_what_has_been_worked() {
    let mut draft = dated("a:2-12d:ana", "");
    draft.settings.due = Some(date(2027, 3, 9));
    let plan = Plan::from(draft);
    let chance = |plan: &Plan| plan.forecast(0).unwrap().chance_on_time.unwrap();
    assert!((chance(&plan) - 0.5).abs() < 0.02);
    // After five days of work it takes from 5 to 12, of which 2 in 7 are in time.
    let started = tracked(&plan, "03-08T09:00", &[("a", Actual::Started { at: at("03-01T09:00"), left: None })]);
    assert!((chance(&started) - 2.0 / 7.0).abs() < 0.02);
    assert_eq!(plan.forecast(7), plan.forecast(7));
    assert_ne!(plan.forecast(7), plan.forecast(8));
}

#[test]
fn remedies_come_with_their_true_gains_and_the_greatest_first() {
    let mut draft = dated("a:5d:ana b:3d:ana extra:1d:ana c:1d:ben d:2d:cy", "a>c b>c extra>c");
    draft.edges.push(Edge::between("c".into(), "d".into(), EdgeKind::MustPrecede, Basis::Inferred, "guessed"));
    (draft.tasks[2].optional, draft.settings.due) = (true, Some(date(2027, 3, 12)));
    let plan = Plan::from(draft);
    let remedies = plan.remedies();
    let words: Vec<String> =
        remedies.iter().map(|remedy| format!("{}, {}", remedy.in_words(&plan), remedy.gain_in_words(&plan))).collect();
    assert_eq!(
        words[..3],
        [
            "Hand a to ben, wins 4d: 10 Mar, in time",
            "Hand b to ben, wins 3d: 11 Mar, in time",
            "Start d without waiting for c, wins 2d: 12 Mar, in time"
        ]
    );
    assert!(words.contains(&"Drop extra, wins 1d: 15 Mar".to_owned()), "{words:?}");
    for remedy in remedies {
        assert_eq!(plan.tried_together(&remedy.trials).unwrap().schedule().unwrap().finish(), remedy.end);
    }
}

#[test]
fn where_two_chains_end_together_a_remedy_shortens_both() {
    let mut draft = dated("a:3d:ana b:2d:ana c:3d:ben d:2d:ben", "");
    (draft.tasks[1].optional, draft.settings.due) = (true, Some(date(2027, 3, 3)));
    draft.tasks.push(Task { owner: Some("cy".into()), ..dated("e:1h", "").tasks.remove(0) });
    let plan = Plan::from(draft);
    let best = &plan.remedies()[0];
    assert!(best.trials.len() > 1 && best.meets_deadline, "{best:?}");
}
