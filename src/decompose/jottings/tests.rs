use jiff::civil::date;

use crate::decompose::tagger::training::accuracy::Accuracy;
use crate::decompose::tagger::training::cases::Case;
use crate::decompose::{Options, Reader};
use crate::plan::{Draft, Estimate, IssueCode, Plan, Task};

/// One field's cases, which is enough to find a panic.
const SOME_CASES: &str = include_str!("../../../assets/tagger/cases/mixed-1.txt");

macro_rules! case_files {
    ($($field:literal: $($number:literal)*;)*) => {
        [$($(include_str!(concat!("../../../assets/tagger/cases/", $field, "-", $number, ".txt")),)*)*]
    };
}

fn all_cases() -> Vec<Case> {
    let files =
        case_files!["community": 1 2 3 4; "mixed": 1; "office": 1 2 3 4; "software": 1 2 3 4; "trades": 1 2 3 4;];
    files.into_iter().flat_map(Case::all_in).collect()
}

fn read(text: &str) -> Draft {
    Reader::default().read(text, Options::default()).unwrap()
}

/// Each task as "title @owner size !due <earlier".
fn sketch(text: &str) -> Vec<String> {
    let draft = read(text);
    let line = |task: &Task| {
        let size = if let Estimate::Stated(size) = task.estimate { Some(format!(" {size}")) } else { None };
        let details =
            [task.owner.as_ref().map(|owner| format!(" @{owner}")), size, task.dates.due.map(|due| format!(" !{due}"))];
        let earlier = draft
            .edges
            .iter()
            .filter(|edge| *edge.ends().1 == task.id)
            .map(|edge| format!(" <{}", edge.ends().0.short()));
        details.into_iter().flatten().chain(earlier).fold(task.title.clone(), |line, part| line + &part)
    };
    draft.tasks.iter().map(line).collect()
}

fn unused_words(text: &str) -> Vec<&str> {
    let issues = read(text).issues.into_iter().filter(|issue| issue.code == IssueCode::TextNotUsed);
    issues.map(|issue| &text[issue.span.unwrap().range()]).collect()
}

#[test]
fn the_accuracy_on_set_aside_cases_holds() {
    let cases = all_cases();
    let set_aside: Vec<&Case> = cases.iter().filter(|case| case.is_set_aside()).collect();
    let accuracy = Accuracy::of_built_in_model(&set_aside);
    println!("{accuracy}");
    let all = &accuracy.all;
    let floors = [(all.tasks, 0.93), (all.order, 0.84), (all.parallel, 0.90), (all.details, 0.78), (all.whole, 0.42)];
    assert!(set_aside.len() > 200 && floors.iter().all(|(rate, floor)| rate.share() >= *floor), "{accuracy}");
}

#[test]
fn details_come_in_any_order_and_a_task_needs_no_verb() {
    let text = "shop sign 2w @oriel\nfloor plan (Zbyszek, 3-5d)\nshelving 4d after floor plan, due 19 March";
    assert_eq!(sketch(text), ["Shop sign @oriel 2w", "Floor plan @Zbyszek 3-5d", "Shelving 4d !2027-03-19 <2"]);
    assert_eq!(read(text).settings.start, Some(date(2027, 3, 1)));
}

#[test]
fn chains_of_arrows_share_their_steps() {
    assert_eq!(
        sketch("pattern -> toile + fabric order -> fitting\nbuttons -> fitting"),
        ["Pattern", "Toile <1", "Fabric order <1", "Fitting <3 <2 <5", "Buttons"]
    );
}

#[test]
fn a_speaker_who_takes_a_task_owns_it() {
    let text = "Quillon: can someone repaint the hull by Friday?\nYevane: I'll take it\nQuillon: thanks. I'll order the new sails";
    assert_eq!(sketch(text), ["Repaint the hull @Yevane !2027-03-05", "Order the new sails @Quillon"]);
}

#[test]
fn a_name_above_a_list_owns_it_and_any_other_heading_groups_it() {
    let by_person = sketch("Ngaire:\n- seed order, 1h\n- compost delivery, 2h\nTorvald:\n- fence repair, 2d");
    assert_eq!(by_person, ["Seed order @Ngaire 1h", "Compost delivery @Ngaire 2h", "Fence repair @Torvald 2d"]);
    let draft = read("Kitchen\n  - new worktop 2d @ola\n  - tiling 3d @ola\nGarden\n  - patio 1w @rex");
    let groups: Vec<String> = draft.tasks.iter().map(|task| task.group.join("/")).collect();
    assert_eq!(groups, ["Kitchen", "Kitchen", "Garden"]);
}

#[test]
fn one_person_is_one_owner_whatever_the_capitals() {
    assert_eq!(sketch("banner 2d @Oriel\nflyers 1d @oriel"), ["Banner @Oriel 2d", "Flyers @Oriel 1d"]);
}

#[test]
fn what_goes_into_no_task_is_a_question_on_its_words() {
    assert_eq!(unused_words("banner 2d @oriel after the permit\nflyers 1d @kesh"), ["permit"]);
    assert_eq!(unused_words("banner 2d @oriel\nflyers 1d @kesh\nwebsite @oriel 2 sprints"), ["2 sprints"]);
    assert_eq!(unused_words("banner 2d @oriel by 4/5\nflyers 1d @kesh"), ["4/5"]);
    assert_eq!(unused_words("banner 2d @oriel by 4/5\nflyers 1d @kesh by 25/5"), [""; 0]);
}

#[test]
fn a_date_outside_any_task_belongs_to_the_plan() {
    let draft = read("We start on 8 March and must be open by 30 April.\n- counter 3d @oriel\n- awning 1d @kesh");
    assert_eq!((draft.settings.start, draft.settings.due), (Some(date(2027, 3, 8)), Some(date(2027, 4, 30))));
}

#[test]
fn sizes_keep_their_unit_and_range() {
    let parse = |written| super::size::parse(Reader::default().lexicon(), written).map(|size| size.to_string());
    let written = ["3 wks", "2–3 days", "a fortnight", "half-day", "1,5 hours", "3dish", "couple of hours", "2 mths"];
    assert_eq!(written.map(|size| parse(size).unwrap()), ["3w", "2-3d", "2w", "0.5d", "1h 30m", "3d", "2h", "2mo"]);
    assert_eq!(["3 pts", "two sprints", "2 days x 4"].map(parse), [None, None, None]);
}

#[test]
fn a_command_among_jottings_is_kept() {
    let draft = read("- banner 2d @oriel\n- flyers 1d @kesh\n- run `make labels`");
    assert_eq!(draft.tasks.iter().filter_map(|task| task.work.command()).collect::<Vec<_>>(), ["make labels"]);
}

#[test]
fn jottings_keep_their_people_beside_a_command() {
    let text = "- Ngaire: price list (2d)\n- Torvald: run `make labels`\n- Yevane: shelf tags 1h";
    assert_eq!(sketch(text), ["Price list @Ngaire 2d", "Run `make labels` @Torvald <1", "Shelf tags @Yevane 1h"]);
    assert_eq!(read(text).tasks[1].work.command(), Some("make labels"));
}

#[test]
fn a_title_reads_as_an_instruction() {
    let text = "- Oriel interviews 4 stallholders (2d)\n- Kesh: site map 1d\n- Oriel: open to 20%, then wait 3 days, then 100%";
    let titles: Vec<String> = read(text).tasks.into_iter().map(|task| task.title).collect();
    assert_eq!(titles, ["Interview 4 stallholders", "Site map", "Open to 20%", "Wait 3 days", "Open to 100%"]);
}

#[test]
fn a_jotted_ban_keeps_its_not() {
    let tasks = sketch("- banner 2d @kesh\n- flyers 1d @oriel\n- don't hang the banner until I've seen it");
    assert!(tasks[2..].iter().all(|task| task.contains("not until")), "{tasks:?}");
}

#[test]
fn sentences_about_numbered_steps_stay_with_the_rules() {
    let text = "How to Serve Figs:\nStep 1. Rinse the figs. (2 min)\nStep 2. Halve them for toast, tarts, or salads. (3 min)\n\
                Step 3. Warm the honey (Manuka). (1 min)\n\nBefore step 2, do step 1.\nStep 3 follows step 1.";
    assert_eq!(
        sketch(text),
        ["Rinse the figs 2m", "Halve the figs for toast, tarts, or salads 3m <1", "Warm the honey (Manuka) 1m <1"]
    );
}

#[test]
fn a_deadline_in_a_tidy_sentence_is_kept() {
    let draft = read("Wash the van, then check the tyres, then return the keys by Friday.");
    assert_eq!(draft.tasks.iter().map(|task| task.dates.due).collect::<Vec<_>>(), [None, None, Some(date(2027, 3, 5))]);
}

#[test]
fn attendees_and_discussion_are_no_tasks() {
    let text = "Attendees\n- Oriel (chair)\n- Kesh\n\nThe boiler was serviced last week.\n\nActions\n- Oriel to ring the surveyor by Friday\n- Kesh: new rota (2h) by 12 March";
    assert_eq!(sketch(text), ["Ring the surveyor @Oriel !2027-03-05", "New rota @Kesh 2h !2027-03-12"]);
}

#[test]
fn a_long_text_is_read_to_its_end() {
    let text: String = (0..400).map(|number| format!("shelf S{number} 2d @oriel\n")).collect();
    assert_eq!(read(&text).tasks.iter().filter(|task| task.owner.is_some()).count(), 400);
}

#[test]
fn half_typed_jottings_read_soundly() {
    for text in Case::all_in(SOME_CASES).iter().map(Case::text) {
        for text in text.char_indices().step_by(5).map(|(end, _)| &text[..end]) {
            let Ok(draft) = Reader::default().read(text, Options { expand: false, ..Options::default() }) else {
                continue;
            };
            let spans = draft.tasks.iter().map(|task| task.span).chain(draft.issues.iter().map(|issue| issue.span));
            assert!(spans.into_iter().all(|span| text.get(span.unwrap().range()).is_some()), "{text:?}");
            assert!(
                Plan::from(draft).issues().iter().all(|issue| issue.code != IssueCode::MissingDependency),
                "{text:?}"
            );
        }
    }
}

#[test]
fn plain_labels_group_sentences_and_a_known_name_at_the_end_owns_its_task() {
    let draft = read(
        "Premises\n- Priya to sign the lease (2 days)\n- Tom will measure the floors\n- Thank Tom, Priya\n\n\
         People:\n- Tom will announce the move to staff\n- Order new badges - Priya - 2 days\n",
    );
    let described =
        |task: &crate::plan::Task| format!("{}/{}", task.group.concat(), task.owner.as_deref().unwrap_or_default());
    assert_eq!(
        Vec::from_iter(draft.tasks.iter().map(described)),
        ["Premises/Priya", "Premises/Tom", "Premises/", "People/Tom", "People/Priya"]
    );
    assert_eq!(draft.tasks[4].title, "Order new badges");
}

#[test]
fn two_tasks_can_wait_for_one_and_one_for_two() {
    let text = "- Dave: strip the walls, 2 days\n- Marek does the plumbing (3 days) and Ines does the wiring (2 days), \
                both after the stripping\n- Plastering once plumbing and wiring are done - Dave, 2 days";
    let tasks = sketch(text);
    assert!(tasks.len() == 4 && tasks[1..3].iter().all(|task| task.ends_with(" <1")), "{tasks:?}");
    assert!(tasks[3].starts_with("Plastering") && tasks[3].contains(" <2") && tasks[3].contains(" <3"), "{tasks:?}");
}

#[test]
fn both_before_what_is_waited_for_orders_only_its_own_task() {
    let text = "- Marek: plumbing, 3 days\n- Ines: wiring, 2 days\n\
                - Tiling takes 1 day. Plastering takes 2 days and depends on both the plumbing and the wiring";
    let tasks = sketch(text);
    assert!(tasks.len() == 4 && !tasks[2].contains('<') && tasks[3].contains(" <1"), "{tasks:?}");
}
