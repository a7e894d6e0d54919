use std::io::{Cursor, Write};

use super::escape;
use crate::decompose::{Options, Reader};
use crate::format::{self, Format, FormatError, Kind};
use crate::plan::{Draft, Limit, PlanId, WorkflowId};

const FAIR: &str = "ID,Task,Owner,Days,After,Due\n1,Hall hire,Ines,1.5,,2027-03-05\n2,\"Posters, flyers\",Omar,2,1,\n\
                    3,Stall map,Ines,3,\"1, 2\",2027-03-19\n";
const FAIR_READ: [&str; 3] = [
    "1 Hall hire @Ines 1.5d by 2027-03-05",
    "2 Posters, flyers @Omar 2d <1",
    "3 Stall map @Ines 3d by 2027-03-19 <1 <2",
];

fn read_as(text: &str, kind: Kind) -> Result<Draft, FormatError> {
    format::read(&Reader::default(), text, kind, Options::default())
}

fn read(text: &str) -> Draft {
    read_as(text, Kind::Unknown).unwrap()
}

fn is_table(text: &str) -> bool {
    super::read(&Reader::default(), text, Kind::Unknown, Options::default()) != Ok(None)
}

/// A line for each task, with what the table said of it.
fn tasks(text: &str) -> Vec<String> {
    let draft = read(text);
    let line = |task: &crate::plan::Task| {
        let mut parts =
            vec![task.id.short().to_owned(), [&task.group[..], &[task.title.clone()][..]].concat().join("/")];
        parts.extend(task.owner.iter().map(|owner| format!("@{owner}")));
        parts.extend((!task.estimate.is_guess()).then(|| format::plan_file::estimate(task.estimate)));
        parts.extend(task.dates.not_before.map(|day| format!("from {day}")));
        parts.extend(task.dates.due.map(|day| format!("by {day}")));
        parts.extend(task.work.command().map(|command| format!("`{command}`")));
        let earlier = draft.edges.iter().map(|edge| edge.ends()).filter(|(_, later)| **later == task.id);
        parts.extend(earlier.map(|(earlier, _)| format!("<{}", earlier.short())));
        parts.join(" ")
    };
    draft.tasks.iter().map(line).collect()
}

/// The words that each question points at.
fn questioned(text: &str) -> Vec<&str> {
    read(text).issues.iter().filter_map(|issue| Some(&text[issue.span?.range()])).collect()
}

fn refusal(text: &str) -> String {
    read_as(text, Kind::Table).unwrap_err().to_string()
}

#[test]
fn every_way_of_saving_a_table_gives_the_same_plan() {
    let saved = [
        FAIR,
        "Spring fair;;;;;\n\nDUE DATE;task_name;Assigned To;Duration (days);Predecessors;No.\n\
         05.03.2027;Hall hire;Ines;1,5;-;1\n;;;;;\n;Posters, flyers;Omar;2;1;2\n19.03.2027;Stall map;ines;3;\"1;2\";3\n\
         ;Total;;6,5;;\n",
        "What\tWho\tHow long\tWaits for\tBy\nHall hire\t@Ines\t1½ days\t\t5 March\n\
         Posters, flyers\tOmar\ttwo days\thall\nStall map\tInes\t3d\tHall hire and Posters, flyers\t3/19/2027",
        "# Fair\n\n| # | Task | Lead | Size | Depends on | Due |\n|--|--|--|--|--|--|\n\
         | 1 | **Hall** hire | Ines | 1.5d | — | Friday |\n| 2 | Posters, flyers | Omar | 2d | #1 | |\n\n\
         | 3 | Stall map | Ines | 3d | 1-2 | 19 Mar |\n\nThanks, all!",
        "Task             Who    Days   After   Due\nHall hire        Ines   1.5            5 Mar\n\
         Posters, flyers  Omar   2      1\nStall map        Ines   3      1 2     19 Mar\n",
    ];
    for text in saved {
        assert_eq!(tasks(text), FAIR_READ, "{text}");
        assert_eq!(read(text).issues, [], "{text}");
    }
    assert_eq!(&FAIR[read(FAIR).tasks[1].span.unwrap().range()], "2,\"Posters, flyers\",Omar,2,1,");
}

#[test]
fn prose_lists_and_reference_tables_are_not_tables_of_tasks() {
    for text in [
        "Wash, dry, fold\nSweep, mop, polish",
        "Name the task, find an owner, set a date\nThen estimate, start, finish",
        "Title, author, and date\nshould go on the cover, in bold, at the top",
        "Pack\n\tsocks\t2\n\tshirts\t3",
        "1.\tSand the door\n2.\tPaint the door",
        "Tidy the scripts.\n\n| Name | Description |\n|--|--|\n| a.sh | Starts it |",
        "| Task | Owner |\n|--|--|\n| Backups | Ops |\n\n1. Stop the server\n2. Start the server",
    ] {
        assert!(!is_table(text), "{text}");
    }
}

#[test]
fn what_can_be_read_in_two_ways_is_a_question() {
    let text = "Task;Hours;Due;After\nFirst coat;1,500;04/05/2027;\nSecond coat;soon;;9\nVarnish;1;;coat\nWax;1;;3SS";
    assert_eq!(questioned(text), ["1,500", "04/05/2027", "soon", "9", "coat", "3SS"]);
    assert_eq!(tasks(text), ["1 First coat", "2 Second coat", "3 Varnish 1h", "4 Wax 1h"]);
    assert_eq!(read(text).tasks[0].notes, ["Hours: 1,500", "Due: 04/05/2027"]);
    let clock = "Task,Duration\nSand,1:30\nPaint,0:45";
    assert_eq!((tasks(clock), questioned(clock)), (vec!["1 Sand 1h 30m".into(), "2 Paint 45m".into()], vec!["1:30"]));
    assert_eq!(questioned("Task,Estimate\nSand,3\nPaint,4"), ["3"]);
    assert_eq!(tasks("Task,Story points,Owner\nSand,3,Al"), ["1 Sand @Al"]);
}

#[test]
fn a_size_takes_its_unit_from_wherever_the_table_gives_it() {
    let texts = [
        "Task,estimateDays\nDig,2",
        "Task,Effort (PD)\nDig,2",
        "Task,Dev days,Actual days\nDig,2,5",
        "Task,Size,Days\nDig,M,2",
        "Task Name,Work\nDig,2 days",
        "Task,Effort (half-days)\nDig,4",
        "Task,Estimate,Unit\nDig,2,days",
        "All estimates are in working days.\nTask\tEstimate\nDig\t2",
        "Task\tSize\nDig\tM\n\nS = 4h, M = 2 days, L = 1w",
        "Sizes: S=4h M=2d L=1w\nTask\tSize\nDig\tM",
    ];
    for text in texts {
        assert_eq!(tasks(text), ["1 Dig 2d"], "{text}");
    }
    assert_eq!(tasks("Task,Owner,Hours per week\nDig,Al,2"), ["1 Dig @Al"]);
}

#[test]
fn an_owner_is_a_bare_name() {
    let text = "Task,Team,Name\nDig,Yard,Al [50%]\nFill,Yard,ditto\nSow,Yard,Bo (if free)";
    assert_eq!(tasks(text), ["1 Dig @Al", "2 Fill @Al", "3 Sow @Bo"]);
    let unknown = "Task,Days,Gardener\nDig,1,Al";
    assert_eq!((tasks(unknown), read(unknown).issues.len()), (vec!["1 Dig @Al 1d".into()], 1));
    assert_eq!(tasks("Task,Days,Priority,Room\nMop,1,High,Hall"), ["1 Mop 1d"]);
}

#[test]
fn finished_rows_give_no_task_and_hold_nothing_up() {
    let text = "Task,Status,After\nMeasure,✅ Done,\nCut,In progress,1\nSew,not done,2";
    assert_eq!(tasks(text), ["2 Cut", "3 Sew <2"]);
    assert_eq!(read(text).notes, ["Left out as finished: Measure"]);
}

#[test]
fn groups_come_from_a_column_a_parent_row_or_a_heading() {
    let merged = "Phase,Task,Who\nBefore,Pack,Al\n,Label,Bo\nAfter,Unpack,Al";
    assert_eq!(tasks(merged), ["1 Before/Pack @Al", "2 Before/Label @Bo", "3 After/Unpack @Al <1 <2"]);
    let outline = "WBS,Task,After\n1,Site,\n1.1,Dig,\n1.2,Pour,1.1\n2,Frame,1";
    assert_eq!(tasks(outline), ["1.1 Site/Dig", "1.2 Site/Pour <1.1", "2 Frame <1.1 <1.2"]);
    let table = |rows| format!("| # | Task | After |\n|-|-|-|\n{rows}\n\n");
    let two = format!("## Hall\n{}## Yard\n{}", table("| 1 | Mop | |"), table("| 1 | Mow | |\n| 2 | Rake | 1 |"));
    assert_eq!(tasks(&two), ["1 Hall/Mop", "3 Yard/Mow", "2 Yard/Rake <3"]);
}

#[test]
fn notes_and_cells_without_headings_give_details() {
    let noted = "| Job | Notes |\n|-|-|\n| Get quotes | by 9 March |\n| Pick a firm | after quotes, about 2h |\n\
                 | Sign | after lunch |";
    assert_eq!(tasks(noted), ["1 Get quotes by 2027-03-09", "2 Pick a firm 2h <1", "3 Sign"]);
    let bare = "Dig the bed\tUma\t3h\nPlant the roses\tVic\t1h\tafter Dig the bed";
    assert_eq!(tasks(bare), ["1 Dig the bed @Uma 3h", "2 Plant the roses @Vic 1h <1"]);
}

#[test]
fn an_order_is_found_wherever_it_is_written() {
    let texts = [
        "| Task | Who | When |\n|-|-|-|\n| Dig | Al | |\n| Fill | Bo | after digging |",
        "Task,Who,Status\nDig,Al,\nFill,Bo,blocked by Dig",
        "Task,Who,Comes on the heels of\nDig,Al,\nFill,Bo,dig",
        "Task,Who,Blocks\n1. Dig,Al,2\n2. Fill,Bo,",
        "Task\tWho\nDig\tAl\nFill\tBo\n\nFilling can't start until the digging is done.",
    ];
    for text in texts {
        assert_eq!(tasks(text), ["1 Dig @Al", "2 Fill @Bo <1"], "{text}");
        assert_eq!(read(text).issues, [], "{text}");
    }
    assert_eq!(questioned("Task\tWho\nDig\tAl\n\nAlso ring the council"), ["Also ring the council"]);
    assert_eq!(tasks("Task,Min (days),Max (days)\nDig,2,4"), ["1 Dig 2-4d"]);
}

#[test]
fn only_a_whole_cell_under_a_plain_heading_is_a_command() {
    let text = "| Step | Command |\n|-|-|\n| Count | `ls \\| wc -l` |\n| Clear | `make clean` or `rm -r out` |\n\
                | List | ls *.a *.b |\n| Tell Jo | n/a |";
    assert_eq!(tasks(text), ["1 Count `ls | wc -l`", "2 Clear <1", "3 List `ls *.a *.b` <2", "4 Tell Jo <3"]);
    assert_eq!(read(text).issues.len(), 1);
    for heading in ["Script", "Example", "Command (never run)", "Rollback command", "Notes"] {
        assert_eq!(tasks(&format!("Task,Owner,{heading}\nClear,Al,`rm x`")), ["1 Clear @Al"], "{heading}");
    }
    let cut_short = "| Step | Command |\n|-|-|\n| Count | `ls | wc` |";
    assert_eq!(refusal(cut_short), "line 3: the row has 3 cells, under 2 headings");
}

#[test]
fn a_table_that_cannot_be_read_says_why() {
    assert_eq!(refusal("Task,Owner\nNuts, bolts,Al"), "line 2: the row has 3 cells, under 2 headings");
    assert_eq!(refusal("Task,Owner\n\"Nuts,Al\nBolts,Bo"), "line 2: a quote is opened and never closed");
    assert_eq!(refusal("ID,Task\n1,Nuts\n1,Bolts"), "line 3: the id \"1\" is also that of \"Nuts\"");
    assert_eq!(refusal("City,People\nOslo,700000"), "no column is headed as the tasks");
    assert_eq!(refusal("Task,Done\nNuts,yes"), "the table has no row that is still to do");
    assert_eq!(refusal(&format!("Task,Owner\n{}", "a b,\n".repeat(60_001))), Limit::Tasks.to_string());
}

#[test]
fn no_exported_cell_is_a_formula_under_any_separator() {
    let mut draft = read(FAIR);
    for title in ["=1+1", "+1 it", "-x", "@SUM(A1)", "\t=1", " =1", "a;=1", "a\n=1", "a;\"=1", "'=1", "＝1", "\r=1"] {
        draft.tasks[0].title = title.into();
        let file = format::export(&draft.clone().into(), PlanId::fresh(), WorkflowId::fresh(), Format::Csv);
        let opens_formula = |cell: &str| cell.trim_start_matches(['"', ' ']).starts_with(['=', '+', '-', '@', '＝']);
        // The semicolon that ends an entity is followed by an entity again, so it is safe as well.
        assert!(!file.split([',', ';', '\t', '\n']).any(opens_formula), "{file}");
        assert_eq!(read(&file).tasks[0].title, title);
    }
    assert_eq!(escape::decode("&#9;&#x;&#"), "\t&#x;&#");
}

fn workbook(rows: &str) -> Vec<u8> {
    let link = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationships><Relationship Id="r1" Type="{kind}" Target="{target}"/></Relationships>"#)
    };
    let parts = [
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/sheet1.xml")),
        ("xl/workbook.xml", r#"<workbook><sheets><sheet name="Plan" r:id="r1"/></sheets></workbook>"#.into()),
        (
            "xl/styles.xml",
            r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#.into(),
        ),
        ("xl/worksheets/sheet1.xml", format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ];
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in parts {
        let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        archive.start_file(name, stored).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_workbook_gives_its_numbers_and_dates_as_they_are_stored() {
    let words = |place: &str, text: &str| format!(r#"<c r="{place}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let headings = [words("B2", "Task"), words("C2", "Days"), words("D2", "Due")].concat();
    let row = words("B3", "Hall hire") + r#"<c r="C3"><v>1.125</v></c><c r="D3" s="1"><v>46451</v></c>"#;
    let far = words("XFD1048576", "stray");
    let file = workbook(&format!(r#"<row r="2">{headings}</row><row r="3">{row}</row><row r="1048576">{far}</row>"#));
    assert_eq!(tasks(&format::decode_file(&file).unwrap()), ["1 Hall hire 1.125d by 2027-03-05"]);
    assert!(format::decode_file(&file[..file.len() / 2]).unwrap_err().to_string().contains("damaged workbook"));
}

#[test]
fn a_workbook_that_unpacks_past_the_limit_is_refused() {
    let error = format::decode_file(&workbook(&" ".repeat(48 << 20))).unwrap_err();
    assert_eq!(error.to_string(), "the workbook unpacks to more than the limit of 48 MiB");
}

#[test]
fn the_action_table_of_minutes_is_the_plan() {
    let minutes = "# Club meeting\n## Agenda\n1. Fees\n2. Roof\n\n## Action items\n\
                   | Who | Task |\n|-|-|\n| Ines | Get a quote |\n\n## Next meeting\nAfter Easter";
    assert_eq!(tasks(minutes), ["1 Get a quote @Ines"]);
    assert!(!is_table(&format!("{minutes}\n\n- [ ] Lock up")));
}

#[test]
fn a_command_with_a_blank_is_left_to_a_person() {
    let text = "Step\tCommand\nTag it\tgit tag <version>\nPush it\tgit push";
    assert_eq!(tasks(text), ["1 Tag it", "2 Push it `git push` <1"]);
    assert_eq!(questioned(text), ["<version>"]);
}

#[test]
fn a_whole_share_is_finished_work() {
    assert_eq!(tasks("Task\tOwner\t% complete\nDig\tInes\t1\nFill\tOmar\t0.5"), ["2 Fill @Omar"]);
}

#[test]
fn a_date_in_a_row_makes_the_plan_dated() {
    assert_eq!(read(FAIR).settings.start, Some(Options::default().today));
    assert_eq!(read("Task,Owner,Days\nDig,Ines,2").settings.start, None);
}

#[test]
fn wide_digits_are_a_size() {
    assert_eq!(tasks("Task\tDays\nDig\t１．５"), ["1 Dig 1.5d"]);
}

#[test]
fn cells_count_from_a_start_above_the_table() {
    let draft = read(
        "We start 5 April.\n\n| Task | Owner | Due |\n|---|---|---|\n| Sign | Ines | Friday |\n| Shelves | Omar | |",
    );
    let april = |day| Some(jiff::civil::date(2027, 4, day));
    assert_eq!((draft.settings.start, draft.tasks[0].dates.due), (april(5), april(9)));
}
