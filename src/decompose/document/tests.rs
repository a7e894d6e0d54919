use super::NoSteps;
use crate::decompose::{Options, ReadError, Reader, as_text, lost_as_text};
use crate::plan::{Draft, Millis, Outcome, Plan, Task};

/// Each case's name, document and plan.
fn cases() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    include_str!("cases.txt").split("\n=== ").skip(1).map(|case| {
        let (name, rest) = case.split_once('\n').unwrap();
        let (document, plan) = rest.split_once("-->>\n").unwrap();
        (name, document, plan.trim_end())
    })
}

fn read(text: &str) -> Option<Draft> {
    Reader::default().read(text, Options::default()).ok()
}

/// A plan in the notation that `cases.txt` explains.
fn sketch(draft: &Draft) -> String {
    let line = |task: &Task| {
        let ties = draft.edges.iter().filter(|edge| *edge.ends().1 == task.id).map(|edge| {
            let sign = match edge.kind.condition() {
                Some(Outcome::Failure) => "-",
                _ if edge.always => "*",
                _ => "",
            };
            format!(" <{}{sign}", edge.ends().0.short())
        });
        let details = [
            (!task.estimate.is_guess()).then(|| task.estimate.to_string()),
            task.owner.as_ref().map(|owner| format!("owner {owner}")),
            task.dates.not_before.map(|day| format!("from {day}")),
            task.dates.due.map(|day| format!("due {day}")),
            task.optional.then(|| "optional".to_owned()),
            task.work
                .command()
                .map(|command| format!("{}: {command}", task.commands.shell.as_deref().unwrap_or("run"))),
            task.approve.then(|| "approve".to_owned()),
            task.alternative.as_ref().and_then(|other| other.run.as_ref()).map(|other| format!("or {other}")),
            task.expected_output.as_ref().map(|output| format!("output {output}")),
            (!task.group.is_empty()).then(|| format!("in {}", task.group.join(" / "))),
        ];
        let notes = task.notes.iter().map(|note| format!("note {note}"));
        let details = details.into_iter().flatten().chain(notes).map(|detail| format!(" [{detail}]"));
        format!("{} {}{}", task.id.short(), task.title, ties.chain(details).collect::<String>()).replace('\n', "⏎")
    };
    let questions = draft.issues.iter().map(|issue| format!("? {:?}", issue.code));
    let parameters = draft.settings.parameters.iter().map(|parameter| {
        format!(
            "< {}{} for {}",
            if parameter.secret { "secret " } else { "" },
            parameter.name,
            parameter.blanks.join(" ")
        )
    });
    draft.tasks.iter().map(line).chain(questions).chain(parameters).collect::<Vec<_>>().join("\n")
}

#[test]
fn every_document_reads_as_written_down() {
    let check = |(name, document, expected): (&str, &str, &str)| {
        let found = read(document).as_ref().map(sketch).unwrap_or_default();
        (found != expected).then(|| format!("{name}\n-- expected\n{expected}\n-- found\n{found}\n"))
    };
    let misses: Vec<String> = cases().filter_map(check).collect();
    assert!(cases().count() > 30 && misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn line_endings_and_a_margin_change_nothing() {
    for (name, document, expected) in cases().filter(|(_, document, _)| !document.starts_with("---")) {
        let indented: String = document.lines().map(|line| format!("    {line}\n")).collect();
        for variant in [document.replace('\n', "\r\n"), indented] {
            assert_eq!(read(&variant).as_ref().map(sketch).as_deref(), Some(expected), "{name}");
        }
    }
}

#[test]
fn a_span_lies_on_the_words_of_its_step() {
    let text = "\u{feff}Étapes:\r\n\r\n  • [ ] Ring the **café**\r\n  ☐ Run `make tea`\r\n";
    let spans: Vec<&str> = read(text).unwrap().tasks.iter().map(|task| &text[task.span.unwrap().range()]).collect();
    assert_eq!(spans, ["[ ] Ring the **café**", "Run `make tea`"]);
}

#[test]
fn any_part_of_a_document_reads_soundly() {
    for (_, document, _) in cases() {
        let cuts = document.char_indices().step_by(5).map(|(at, _)| document.split_at(at));
        for text in cuts.flat_map(|(start, end)| [start.to_owned(), end.to_owned(), format!("{start}é{end}")]) {
            let Some(draft) = read(&text) else { continue };
            let spans = draft.tasks.iter().map(|task| task.span).chain(draft.issues.iter().map(|issue| issue.span));
            assert!(spans.into_iter().all(|span| text.get(span.unwrap().range()).is_some()), "{text:?}");
            assert!(draft.tasks.iter().all(|task| !task.title.trim().is_empty()), "{text:?}");
            assert!(Plan::from(draft).cycles().is_empty(), "{text:?}");
        }
    }
}

#[test]
fn a_document_with_no_steps_says_why() {
    let cases = [
        ("- [x] Sweep\n- [x] Mop\n- [-] Wax", NoSteps::AllTicked(3)),
        ("- [x] Sweep", NoSteps::OnlyItemTicked),
        ("# Club meeting\n## Attendance\n- [x] Ana\n- [ ] Bo\n## Agenda\n- Fees", NoSteps::NoActionItems),
        ("# What does the cleaner do?\n\nIf you miss a file, run:\n\n```sh\nls bin\n```", NoSteps::Describes),
        ("# News\n\n* [Update notes](a)\n* [Download page](b)\n\n## More information\n\n- Ask us", NoSteps::Describes),
        ("# Hall\n\n## Booking and keys\n\nThe porter has them.\n\n## Overview\n\nIt is big.", NoSteps::Describes),
    ];
    for (text, why) in cases {
        assert_eq!(Reader::default().read(text, Options::default()), Err(ReadError::NoSteps(why)), "{text}");
    }
}

#[test]
fn a_date_makes_the_plan_dated_and_a_field_above_the_steps_is_the_plans() {
    let dates = |text| {
        read(text).map(|draft| [draft.settings.start, draft.settings.due].map(|day| day.map(|day| day.to_string())))
    };
    assert_eq!(dates("- [ ] Sweep"), Some([None, None]));
    assert_eq!(dates("- [ ] Sweep by Friday"), Some([Some("2027-03-01".into()), None]));
    let both = "Start: 8 March\nDeadline: 2 April\n\n- [ ] Sweep";
    assert_eq!(dates(both), Some([Some("2027-03-08".into()), Some("2027-04-02".into())]));
}

#[test]
fn a_click_is_guessed_at_a_minute() {
    let draft = read("1. [ ] Click Save\n2. [ ] Press the shirts (1h)").unwrap();
    assert_eq!(
        draft.tasks.iter().map(|task| task.estimate.length()).collect::<Vec<_>>(),
        [Millis::MINUTE, Millis::HOUR]
    );
}

#[test]
fn every_documents_plan_written_as_text_loses_only_notes() {
    let check = |(name, document, _): (&str, &str, &str)| {
        let mut draft = read(document).unwrap();
        draft.tasks.iter_mut().for_each(|task| task.notes.clear());
        let text = as_text(&draft);
        Some(format!("{name}: {}\n{text}", lost_as_text(&Reader::default(), &draft, &text)?))
    };
    let misses: Vec<String> = cases().filter_map(check).collect();
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn nesting_of_any_depth_keeps_its_words() {
    let text = format!("# Jobs\n{}[ ] Paint the door\n", "- ".repeat(5000));
    assert_eq!(read(&text).unwrap().tasks.iter().map(|task| &*task.title).collect::<Vec<_>>(), ["Paint the door"]);
}

#[test]
fn a_jotted_outline_and_a_plain_list_are_no_documents() {
    let reader = Reader::default();
    for text in ["# Fair\n## Notes\n- Kim: posters (2d)\n- stalls 3d", "1. Paint the door\n2. Wash the car"] {
        assert!(super::read(&reader, text, Options::default()).is_none(), "{text}");
    }
}
