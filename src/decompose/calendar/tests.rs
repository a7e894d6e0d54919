use crate::decompose::{Options, ReadError, Reader};
use crate::plan::{DateRange, Draft, IssueCode};

const JOBS: &str = "- Oriel: shop sign (2d)\n- Kesh: floor plan (3d)\n- Mark: shelving (4d)\n";

/// Today is Monday 1 March 2027.
fn read(text: &str) -> Draft {
    Reader::default().read(text, Options::default()).unwrap()
}

/// The settings, each task's dates and the words asked about. A start of today is shown as "dated".
fn sketch(draft: &Draft) -> String {
    let day =
        |date: jiff::civil::Date| date.strftime(if date.year() == 2027 { "%-d%b" } else { "%-d%b%Y" }).to_string();
    let days = |range: &DateRange| {
        if range.first == range.last { day(range.first) } else { format!("{}..{}", day(range.first), day(range.last)) }
    };
    let (settings, mut parts) = (&draft.settings, Vec::new());
    let is_today = |start| start == Options::default().today;
    parts.extend(
        settings.start.map(|start| if is_today(start) { "dated".into() } else { format!("start {}", day(start)) }),
    );
    parts.extend(settings.due.map(|due| format!("due {}", day(due))));
    parts.extend(settings.calendar.days.iter().map(|days| format!("{days:?}")));
    parts.extend(
        settings
            .calendar
            .hours
            .map(|hours| format!("{}-{}", hours.from.strftime("%H:%M"), hours.until.strftime("%H:%M"))),
    );
    parts.extend(settings.calendar.holidays.iter().flatten().map(|range| format!("closed {}", days(range))));
    for (name, person) in &settings.people {
        parts.extend(person.away.iter().map(|range| format!("{name} away {}", days(range))));
        parts.extend(person.share.map(|share| format!("{name} {}", share.0)));
    }
    for (task, number) in draft.tasks.iter().zip(1..) {
        parts.extend(task.dates.not_before.map(|date| format!("{number} from {}", day(date))));
        parts.extend(task.dates.due.map(|date| format!("{number} by {}", day(date))));
        parts.extend(task.dates.elapsed.then(|| format!("{number} waits")));
    }
    let questions = draft.issues.iter().filter(|issue| issue.code == IssueCode::TextNotUsed);
    parts.extend(questions.map(|issue| format!("?{}", &draft.intention[issue.span.unwrap().range()])));
    parts.join("; ")
}

/// Each line is a statement, " => " and what it sets. It must give no task above a list, nor change the list's.
fn check_statements(cases: &str) {
    let titles =
        |draft: &Draft| draft.tasks.iter().map(|task| (task.title.clone(), task.owner.clone())).collect::<Vec<_>>();
    let miss = |case: &str| {
        let (statement, expected) = case.trim().split_once(" =>").unwrap();
        let draft = read(&format!("{}\n\n{JOBS}", statement.replace('¶', "\n")));
        let is_right = sketch(&draft) == expected.trim() && titles(&draft) == titles(&read(JOBS));
        (!is_right).then(|| format!("{case}\n    found {} in {:?}", sketch(&draft), titles(&draft)))
    };
    let misses: Vec<String> = cases.lines().filter_map(miss).collect();
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

/// Each line is a whole text, " => ", its number of tasks and what it sets.
fn check_texts(cases: &str) {
    let miss = |case: &str| {
        let (text, expected) = case.trim().split_once(" => ").unwrap();
        let draft = read(&text.replace('¶', "\n"));
        let found = format!("{}: {}", draft.tasks.len(), sketch(&draft));
        let titles: Vec<&str> = draft.tasks.iter().map(|task| &*task.title).collect();
        (found.trim() != expected).then(|| format!("{case}\n    found {found} in {titles:?}"))
    };
    let misses: Vec<String> = cases.lines().filter_map(miss).collect();
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn a_start_and_a_deadline_belong_to_the_plan() {
    check_statements(
        "We begin on Monday 8 March. => start 8Mar
         Kick-off 3 March => start 3Mar
         Start date: 2027-04-05 => start 5Apr
         **Start:** April 5th, 2027 => start 5Apr
         The project kicks off next Monday. => start 8Mar
         We can't start before the 10th. => start 10Mar
         Work begins in two weeks. => start 15Mar
         The project runs from 8 March to 30 April => start 8Mar; due 30Apr
         We have until 7 May. => dated; due 7May
         Starting next week => start 8Mar
         Deadline: 30 April => dated; due 30Apr
         Everything has to be finished by end of April. => dated; due 30Apr
         The new shop must be open no later than 3 May. => dated; due 3May
         Go-live: 12 April => dated; due 12Apr
         Ship by April 9. => dated; due 9Apr
         We start on 8 March and must be open by 30 April. => start 8Mar; due 30Apr
         We start on 8 March. Must be done by 30 April. => start 8Mar; due 30Apr
         Start 8 March, deadline Friday => start 8Mar; due 12Mar
         Shop refit (deadline 30 April) => dated; due 30Apr
         # Shop refit, due 30 April => dated; due 30Apr
         We start 1 December. Deadline is 20 February. => start 1Dec; due 20Feb2028",
    );
}

#[test]
fn holidays_and_closures_are_read() {
    check_statements(
        "The office is shut on 3 May (bank holiday). => dated; closed 3May
         Holidays: 26 March, 29 March => dated; closed 26Mar; closed 29Mar
         Public holidays¶- Good Friday 26 March¶- 3 May (May Day) => dated; closed 26Mar; closed 3May
         We're closed 26-29 March for Easter. => dated; closed 26Mar..29Mar
         Bank holidays on 3 and 31 May => dated; closed 3May; closed 31May
         3 May is a public holiday => dated; closed 3May
         Everyone is off from 24 Dec to 2 Jan => dated; closed 24Dec..2Jan2028
         No work on 9 and 12 April => dated; closed 9Apr; closed 12Apr",
    );
}

#[test]
fn absences_are_read() {
    check_statements(
        "Oriel is away 8-12 March. => dated; oriel away 8Mar..12Mar
         Kesh off next week => dated; kesh away 8Mar..14Mar
         Mark is on leave until Friday => dated; mark away 1Mar..5Mar
         mark out March 8–10 => dated; mark away 8Mar..10Mar
         @kesh OOO Tue-Thu => dated; kesh away 2Mar..4Mar
         Oriel and Kesh are at a conference between 15 and 17 March. => dated; kesh away 15Mar..17Mar; oriel away 15Mar..17Mar
         Oriel is off on 9 March and 16 March, Kesh 10 March => dated; kesh away 10Mar; oriel away 9Mar; oriel away 16Mar
         Kesh is away from 8 March, back on the 15th => dated; kesh away 8Mar..14Mar
         Kesh is on holiday for two weeks from 5 April => dated; kesh away 5Apr..16Apr
         Kesh won't be around the week of 22 March => dated; kesh away 22Mar..28Mar
         Oriel is away all of April for a wedding => dated; oriel away 1Apr..30Apr
         Note: Kesh joins on 15 March. => dated; kesh away 1Mar..14Mar
         Kesh away w/c 8 March => dated; kesh away 8Mar..14Mar
         Kesh Varma: PTO 2027-03-08..2027-03-09 => dated; kesh away 8Mar..9Mar
         Away:¶- Oriel 8/3-19/3¶- Kesh: Mon 22 - Wed 24 March => dated; kesh away 22Mar..24Mar; oriel away 8Mar..19Mar
         We start 5 April. Kesh is off Friday. => start 5Apr; kesh away 9Apr",
    );
}

#[test]
fn part_time_and_rosters_date_nothing() {
    check_statements(
        "Kesh is only half-time. => kesh 500
         Oriel works 3 days a week => oriel 600
         Mark 60% => mark 600
         Kesh is 0.8 FTE, Oriel mornings only => kesh 800; oriel 500
         Oriel can give 2 hours a day => oriel 250
         Team: Oriel, Kesh and Mark =>
         The team is Oriel (design), Kesh (50%) and Mark. => kesh 500
         Crew: Oriel (signs, 80%), Kesh (plans) => oriel 800
         Team¶- Oriel¶- Kesh (half time)¶- Mark => kesh 500
         We work Mon-Thu. Kesh works two days a week. => [Mon, Tue, Wed, Thu]; kesh 500",
    );
}

#[test]
fn the_working_week_is_read() {
    check_statements(
        "We work Mon-Thu, 10-6. => [Mon, Tue, Wed, Thu]; 10:00-18:00
         Working days: Sunday to Thursday => [Mon, Tue, Wed, Thu, Sun]
         Hours: 8:30am - 4pm => 08:30-16:00
         We work weekends too. => [Mon, Tue, Wed, Thu, Fri, Sat, Sun]
         We don't work Fridays => [Mon, Tue, Wed, Thu]
         We only work weekends => [Sat, Sun]
         We work Tue, Wed and Sat => [Tue, Wed, Sat]
         The shop is closed on Mondays. => [Tue, Wed, Thu, Fri]
         We work six days a week => [Mon, Tue, Wed, Thu, Fri, Sat]",
    );
}

#[test]
fn what_cannot_be_kept_is_a_question() {
    check_statements(
        "We start on 30 February. => ?30 February
         We start Tuesday 8 March. => start 8Mar; ?Tuesday 8 March
         Deadline: 4/5 => dated; ?4/5
         Deadline: 4/5. Kesh is away 22/3. => dated; due 4May; kesh away 22Mar
         Kesh is away from 8 March. => dated; ?Kesh is away from 8 March
         Kesh is 50% on support until 9 April. => dated; ?Kesh is 50%; ?9 April
         Kesh is on leave. => ?Kesh is on leave
         Kesh is away 12-8 March. => dated; ?Kesh is away 12-8 March
         Kesh is part time. => ?Kesh is part time
         Kesh doesn't work Fridays. => kesh 800; ?Kesh doesn't work Fridays
         Yevane is away on 9 March. => dated; yevane away 9Mar; ?Yevane is away on 9 March
         Kesh leaves on 19 March. => dated; ?19 March
         We work 10pm to 6am. => ?We work 10pm to 6am
         We start 8 March. We start 9 March. => start 8Mar; ?We start 9 March",
    );
    check_texts(
        "Migrate the orders, but not on a Friday. => 1: ?not on a Friday
         Paint the hall, then wax the floor by 31 April. => 2: dated; ?31 April
         Paint the hall. I heard that the caretaker may be away around 9 March. => 1: dated; ?9 March",
    );
}

#[test]
fn a_task_gets_its_dates_from_any_reader() {
    check_texts(
        "Wash the van, then return the keys by Friday. => 2: dated; 2 by 5Mar
         We start on 5 April. Wash the van, then return the keys by Friday. => 2: start 5Apr; 2 by 9Apr
         Sand the floor. On Thursday, varnish it. => 2: dated; 2 from 4Mar
         Sand the floor, then varnish it no earlier than 10 March. => 2: dated; 2 from 10Mar
         Wash the van by Mon 8th, then sell it by EOD tomorrow. => 2: dated; 1 by 8Mar; 2 by 2Mar
         Write the report. Due Friday. Then print it. => 2: dated; 1 by 5Mar
         Book a table on Friday and iron the shirt. => 2:
         - Pack the desks, 2 days¶- Move on 19 March => 2: dated; 2 from 19Mar
         - Oriel: floor plan (2d)¶- Kesh: print run (1d)¶- Opening night is 9 April => 3: dated; 3 from 9Apr; 3 by 9Apr
         Launch: 9 April¶¶- Write the mail (2d)¶- Send the mail on launch day => 2: dated; due 9Apr; 2 from 9Apr
         # Release¶¶Deadline: 2 April¶¶- [ ] Tag the build by 30 March¶- [ ] Tell the users => 2: dated; due 2Apr; 1 by 30Mar
         - [ ] Tag the build¶  - Due: 30 March¶- [ ] Tell the users¶  - Due: 31 March => 2: dated; 1 by 30Mar; 2 by 31Mar",
    );
}

#[test]
fn waits_take_clock_time() {
    check_texts(
        "Pour the slab, wait 2 days, then build the wall. => 3: 2 waits
         Prime the door, let it dry overnight, then paint it. => 3: 2 waits
         - Oriel: contract draft (2d)¶- contract check - waiting on legal, about 2 weeks¶- Kesh: print run (1d) => 3: 2 waits
         - Oriel: floor plan (2d)¶- shelving 3d, waiting on floor plan¶- Kesh: print run (1d) => 3:
         - Oriel: order the glass, 1 day, lead time 6 weeks¶- Kesh: fit the glass, 2 days => 3: 3 waits
         Order the tiles (1 day), they take 3 weeks to arrive. => 2: 2 waits
         - Order the tiles (1 day)¶- Tiles arrive 3 weeks after ordering => 2: 2 waits
         Deploy the patch, then monitor the logs for 24h. => 2: 2 waits",
    );
}

#[test]
fn work_that_sounds_like_the_calendar_stays_work() {
    check_texts(
        "Start the server, then check the logs. => 2:
         Ship by Friday => 1: dated; 1 by 5Mar
         Build the site. Test it. Launch by 9 April. => 3: dated; 3 by 9Apr
         - Sign off Friday¶- Put away the chairs => 2:
         Mark the essays.¶¶Office hours: Tuesday 2-4 => 1:
         The lease ends on Friday, so return the keys. => 1:
         Coverage 60%. Write more tests. => 1:
         Sell 3/4 of the stock, then archive the logs from 3 January 2020. => 2:",
    );
    let script = "echo one\nstart 2027-03-05\necho two";
    assert_eq!(read(&format!("1. Run:\n\n```sh\n{script}\n```")).tasks[0].work.command(), Some(script));
}

#[test]
fn statements_are_kept_as_notes_and_spans_stay_on_their_words() {
    let text = "We start on 8 March. Paint the café, Kesh is away Friday, then wash the van.";
    let draft = read(text);
    let spans: Vec<&str> = draft.tasks.iter().map(|task| &text[task.span.unwrap().range()]).collect();
    assert_eq!((spans, &*draft.intention), (vec!["Paint the café", "wash the van"], text));
    assert_eq!(draft.notes, ["We start on 8 March.", "Kesh is away Friday"]);
    assert_eq!(Reader::default().read("We start on 8 March.", Options::default()), Err(ReadError::NoAction));
}

#[test]
fn any_mix_of_calendar_words_reads_soundly() {
    let words: Vec<&str> =
        "we start Kesh is away off Team Holidays : , . ( ) - and from until 8 31 March May Fri next week \
                            4/5 10-6 % work half time due by the 5th end of é \n \n- \n# paint not 9999-12-31 ```"
            .split(' ')
            .collect();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..1500 {
        let text: Vec<&str> = (0..random.usize(1..14)).map(|_| words[random.usize(..words.len())]).collect();
        let text = text.join(if random.u8(..8) == 0 { "" } else { " " }) + "\nPaint the door";
        let Ok(draft) = Reader::default().read(&text, Options::default()) else { continue };
        let spans = draft.tasks.iter().map(|task| task.span).chain(draft.issues.iter().map(|issue| issue.span));
        assert!(spans.flatten().all(|span| text.get(span.range()).is_some()), "{text:?}");
    }
}

#[test]
fn what_follows_an_order_waits_for_its_lead_time() {
    let draft = read("1. Order the glass (1 day), then 15 days lead time\n2. Fit the glass (2 days)");
    let tasks: Vec<_> = draft.tasks.iter().map(|task| format!("{} {}", task.title, task.estimate)).collect();
    assert_eq!(tasks, ["Order the glass 1d", "Fit the glass 2d", "Wait for the glass 15d"]);
    let edges: Vec<_> = draft.edges.iter().map(|edge| (edge.ends().0.short(), edge.ends().1.short())).collect();
    assert_eq!(edges, [("3", "2"), ("1", "3")]);
}
