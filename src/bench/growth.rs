//! How the time and the memory of every command grow with the plan, and how soon too large a one is refused.

use std::io::Write;
use std::time::Duration;

use crate::Result;
use crate::plans::{self, Shape};
use crate::report::Report;
use crate::usage::Usage;
use crate::workbench::Workbench;

const SIZES: [usize; 2] = [1000, 10_000];
const ROUNDS: usize = 3;
const EARLIER_CHANGES: usize = 30;
const RENAMED: &str = "id = \"t8\"\ntitle = \"Renamed ";

/// In the order in which they are run.
const COMMANDS: [&str; 27] = [
    "plan -f plan.toml --no-save",
    "show last",
    "show last --graph",
    "show last --json",
    "validate last",
    "export last --format toml",
    "export last --format markdown",
    "export last --format csv",
    "export last --format mermaid",
    "export last --format dot",
    "export last --format gantt",
    "export last --format svg",
    "export last --format github-actions",
    "forecast last",
    "run last --fail t12",
    "status last",
    "log last",
    "summary last",
    "edit last -f edited.toml",
    "resume last --retry",
    "checkpoint last",
    "run last --fail-rate 60 --seed 1",
    "resume last --skip",
    "report last t0 done --new-run",
    "history last",
    "list",
    "rm last",
];

/// What happens to a plan before it is measured.
#[derive(Clone, Copy)]
enum Past {
    Nothing,
    Edits,
    Runs,
}

fn edited(plan: &str, edit: usize) -> String {
    plan.replacen("id = \"t8\"\ntitle = \"", &format!("{RENAMED}{edit}: "), 1)
}

/// The least that each command used, as whatever else the machine does only adds to that.
fn usages(plan: &str, past: Past) -> Result<Vec<Usage>> {
    let stored = Workbench::with_plan(plan)?;
    stored.pde(&["plan", "-f", "plan.toml"])?;
    for change in 0..EARLIER_CHANGES {
        match past {
            Past::Nothing => break,
            Past::Runs => stored.pde(&["run", "last"])?,
            Past::Edits => {
                std::fs::write(stored.path("edited.toml"), edited(plan, change))?;
                stored.pde(&["edit", "last", "-f", "edited.toml"])?;
            }
        }
    }
    let round = |_| {
        let bench = Workbench::with_plan(plan)?;
        std::fs::copy(stored.path("pde.db"), bench.path("pde.db"))?;
        std::fs::write(bench.path("edited.toml"), edited(plan, EARLIER_CHANGES))?;
        COMMANDS.iter().map(|command| bench.usage(command, None)).collect::<Result<Vec<Usage>>>()
    };
    let rounds = (0..ROUNDS).map(round).collect::<Result<Vec<_>>>()?;
    Ok((0..COMMANDS.len()).filter_map(|place| rounds.iter().map(|round| round[place]).reduce(Usage::least)).collect())
}

pub fn measure(report: &mut Report) -> Result<()> {
    let cases = [
        (Shape::Chain, Past::Nothing, "a chain"),
        (Shape::Zigzag, Past::Nothing, "a chain that changes direction at every task"),
        (Shape::Fan, Past::Nothing, "a wide fan"),
        (Shape::Exclusions, Past::Nothing, "nine `not_with` for each task"),
        (Shape::Branches, Past::Nothing, "a failure branch for each task"),
        (Shape::Cleanups, Past::Nothing, "a clean-up for every ten tasks"),
        (Shape::Owners, Past::Nothing, "a calendar, and an owner for every ten tasks"),
        (Shape::Layers, Past::Edits, "after 30 edits"),
        (Shape::Layers, Past::Runs, "after 30 runs"),
    ];
    let mut most_memory = (0.0, String::new());
    for (shape, past, name) in cases {
        let [small, large] = SIZES.map(|tasks| usages(&plans::to_rehearse(shape, tasks), past));
        let (small, large) = (small?, large?);
        let worst = |growth: fn(&Usage, &Usage) -> f64| {
            let growths = small.iter().zip(&large).map(|(small, large)| growth(small, large)).zip(COMMANDS);
            growths.max_by(|a, b| a.0.total_cmp(&b.0)).ok_or("nothing was measured")
        };
        let (growth, command) = worst(|small, large| large.time.div_duration_f64(small.time))?;
        report.figure(&format!("Growth of time: {name} (`{command}`)"), growth, 15.0, "×");
        let (growth, command) = worst(|small, large| large.megabytes / small.megabytes)?;
        if growth > most_memory.0 {
            most_memory = (growth, format!("Growth of memory, the worst of them all: {name} (`{command}`)"));
        }
    }
    report.figure(&most_memory.1, most_memory.0, 15.0, "×");
    Ok(())
}

/// A workbook of one sheet, with a column of tasks.
fn workbook(tasks: usize) -> Result<Vec<u8>> {
    const MAIN: &str = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
    const LINKS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let row = |words: String| format!("<row><c t=\"inlineStr\"><is><t>{words}</t></is></c></row>");
    let rows: String =
        ["Task".into()].into_iter().chain((0..tasks).map(|task| format!("Paint {task}"))).map(row).collect();
    let link = |kind: &str, to: &str| {
        format!("<Relationships><Relationship Id=\"r1\" Type=\"{LINKS}/{kind}\" Target=\"{to}\"/></Relationships>")
    };
    let sheets = "<sheets><sheet name=\"Plan\" sheetId=\"1\" r:id=\"r1\"/></sheets>";
    let parts = [
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", format!("<workbook xmlns=\"{MAIN}\" xmlns:r=\"{LINKS}\">{sheets}</workbook>")),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "sheet.xml")),
        ("xl/sheet.xml", format!("<worksheet xmlns=\"{MAIN}\"><sheetData>{rows}</sheetData></worksheet>")),
    ];
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, xml) in parts {
        archive.start_file(name, zip::write::SimpleFileOptions::default())?;
        archive.write_all(xml.as_bytes())?;
    }
    Ok(archive.finish()?.into_inner())
}

pub fn refusals(report: &mut Report) -> Result<()> {
    let each = |line: fn(usize) -> String| (0..750_000).map(line).collect::<String>();
    let files = [
        ("a plan file", "plan.toml", each(|id| format!("[[task]]\nid=\"{id:x}\"\n")).into_bytes()),
        (
            "JSON",
            "plan.json",
            format!("{{\"tasks\":[{}{{}}]}}", each(|id| format!("{{\"id\":\"{id:x}\"}},"))).into_bytes(),
        ),
        ("CSV", "plan.csv", format!("Task,Owner\n{}", each(|id| format!("Paint {id},Kim\n"))).into_bytes()),
        ("a workbook", "plan.xlsx", workbook(750_000)?),
    ];
    let (mut slowest, mut largest) = ((Duration::ZERO, ""), (0.0, ""));
    for (kind, name, bytes) in files {
        let bench = Workbench::new()?;
        std::fs::write(bench.path(name), bytes)?;
        let refuse = |_| bench.usage(&format!("plan -f {name}"), Some("limit of"));
        let usages = (0..ROUNDS).map(refuse).collect::<Result<Vec<_>>>()?;
        let Usage { time, megabytes } = usages.into_iter().reduce(Usage::least).ok_or("nothing was measured")?;
        slowest = slowest.max((time, kind));
        largest = if megabytes > largest.0 { (megabytes, kind) } else { largest };
    }
    report.time(&format!("Refuse 750,000 tasks, in the slowest of four formats ({})", slowest.1), slowest.0, 1000.0);
    report.figure(&format!("… the most memory ({})", largest.1), largest.0, 200.0, " MB");
    Ok(())
}
