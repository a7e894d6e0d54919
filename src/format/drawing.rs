//! The graph for Mermaid and for Graphviz. Nodes are named by their place, so that no id is taken for syntax.

use std::collections::HashSet;
use std::fmt::Write;

use super::prompt::opening;
use crate::plan::{Direction, EdgeKind, Outcome, Plan, Stage, TaskIx};
use crate::text;

const LABEL_CHARS: usize = 240;
const LINE_COLUMNS: usize = 32;
/// Mermaid's `maxEdges` and `maxTextSize`, which a chart cannot raise for itself.
const MERMAID_EDGES: usize = 500;
const MERMAID_CHARS: usize = 50_000;

/// Border and fill. A picture has no terminal foreground, so NORTH is grey on white.
fn colours(direction: Direction) -> (&'static str, &'static str) {
    match direction {
        Direction::East => ("#b8860b", "#fdf3d0"),
        Direction::South => ("#2e7d32", "#e2f3e0"),
        Direction::West => ("#1565c0", "#e0edfb"),
        Direction::North => ("#555555", "#ffffff"),
    }
}

fn heading(stage: &Stage) -> String {
    format!("{} · {}", stage.id.direction, stage.id.title())
}

fn name(task: TaskIx) -> String {
    format!("t{}", task.index() + 1)
}

/// The task's label, and under it the estimate and the owner.
fn caption(plan: &Plan, index: TaskIx) -> [String; 2] {
    let task = &plan[index];
    let dates = plan.schedule().and_then(|schedule| Some(format!(" · {}", schedule.dates_of(schedule.slot(index)?))));
    let owner = task.owner.as_ref().map(|owner| format!(" · {}", opening(owner, LINE_COLUMNS)));
    let label = match task.id.number() {
        None if task.title != task.id.as_str() => format!("{}: {}", task.id, task.title),
        _ => task.label(),
    };
    [
        opening(&label, LABEL_CHARS),
        format!("{}{}{}", plan.estimate_in_brief(index), owner.unwrap_or_default(), dates.unwrap_or_default()),
    ]
}

struct DrawnEdge {
    earlier: String,
    later: String,
    kind: EdgeKind,
    always: bool,
    critical: bool,
}

impl DrawnEdge {
    fn words(&self) -> Option<&'static str> {
        match self.kind {
            EdgeKind::Enables(Outcome::Failure) if self.always => Some("on any failure up to it"),
            EdgeKind::MustPrecede | EdgeKind::MustFollow => self.always.then_some("always"),
            EdgeKind::Blocks => Some("not at the same time"),
            EdgeKind::Enables(Outcome::Success) => Some("if it succeeds"),
            EdgeKind::Enables(Outcome::Failure) => Some("if it fails"),
        }
    }
}

fn lines(plan: &Plan) -> impl Iterator<Item = DrawnEdge> {
    let path: HashSet<&[TaskIx]> = plan.critical_path().windows(2).collect();
    plan.edges().iter().filter_map(move |edge| {
        let (earlier, later) = (plan.find(edge.ends().0.as_str())?, plan.find(edge.ends().1.as_str())?);
        let critical = edge.kind != EdgeKind::Blocks && path.contains([earlier, later].as_slice());
        Some(DrawnEdge { earlier: name(earlier), later: name(later), kind: edge.kind, always: edge.always, critical })
    })
}

pub fn mermaid(plan: &Plan) -> String {
    let mut chart = String::from("flowchart TD\n");
    for (number, stage) in (1..).zip(plan.stages()) {
        _ = writeln!(chart, "  subgraph s{number}[\"{}\"]", heading(stage));
        for &task in &stage.tasks {
            let label = caption(plan, task).map(|line| mermaid_text(&line)).join("<br>");
            _ = writeln!(chart, "    {}[\"{label}\"]:::{}", name(task), stage.id.direction.lowercase());
        }
        _ = writeln!(chart, "  end\n  style s{number} fill:none,stroke:{}", colours(stage.id.direction).0);
    }
    for line in lines(plan) {
        let arrow = match line.kind {
            EdgeKind::Blocks => "-.-",
            _ if line.critical => "==>",
            EdgeKind::Enables(_) => "-.->",
            EdgeKind::MustPrecede | EdgeKind::MustFollow => "-->",
        };
        let words = line.words().map(|words| format!("|{words}|")).unwrap_or_default();
        _ = writeln!(chart, "  {} {arrow}{words} {}", line.earlier, line.later);
    }
    for direction in Direction::ALL.into_iter().filter(|&direction| plan.count(direction) > 0) {
        let (border, fill) = colours(direction);
        _ = writeln!(chart, "  classDef {} fill:{fill},stroke:{border},color:#000000", direction.lowercase());
    }
    chart
}

pub fn mermaid_warning(plan: &Plan) -> Option<String> {
    let (edges, chars) = (lines(plan).count(), mermaid(plan).encode_utf16().count());
    let excess = match () {
        () if edges > MERMAID_EDGES => format!("{MERMAID_EDGES} edges, and this one has {edges}"),
        () if chars > MERMAID_CHARS => format!("{MERMAID_CHARS} characters, and this one has {chars}"),
        () => return None,
    };
    Some(format!("Mermaid refuses a chart of more than {excess}. The dot format has no such limit."))
}

/// Mermaid finds HTML, Markdown, maths, icons and directives inside quotes, so all but the safest signs are entities.
pub(super) fn mermaid_text(text: &str) -> String {
    let mut safe = String::new();
    for (at, c) in text.char_indices() {
        let is_plain = match c {
            ':' => text[at + 1..].starts_with(' '),
            '~' => at == 0,
            // Anywhere on a line, "direction TB" is taken for a statement.
            _ if c.is_whitespace() => !safe.ends_with("direction"),
            // At the start, these would open a list.
            '-' | '.' | ')' => safe.contains(char::is_alphabetic),
            // Mermaid's own stand-ins for an entity's ends.
            'ﬂ' | '¶' => false,
            _ => !c.is_ascii_punctuation() || ",'?!/(".contains(c),
        };
        if is_plain {
            safe.push(c)
        } else {
            _ = write!(safe, "#{};", u32::from(c))
        }
        // It looks for these again once the entities are decoded, so a word joiner, which has no width, parts them.
        if ["\\n", "$$", ":fa-"].iter().any(|markup| text[at..].starts_with(markup)) {
            safe += "#8288;";
        }
    }
    safe
}

pub fn dot(plan: &Plan) -> String {
    let mut graph = String::from("digraph plan {\n");
    let title = dot_text([opening(plan.intention(), LABEL_CHARS)], 2 * LINE_COLUMNS);
    _ = writeln!(graph, "  graph [label=\"{title}\", labelloc=t, fontname=Helvetica, newrank=true];");
    graph += "  node [shape=box, style=\"rounded,filled\", fontname=Helvetica, fontsize=11, margin=\"0.15,0.08\"];\n";
    graph += "  edge [fontname=Helvetica, fontsize=10];\n";
    for (number, stage) in (1..).zip(plan.stages()) {
        let (border, fill) = colours(stage.id.direction);
        _ = writeln!(graph, "  subgraph cluster_{number} {{");
        let look = format!("labeljust=l, fontsize=11, style=rounded, color=\"{border}\", fontcolor=\"{border}\"");
        _ = writeln!(graph, "    graph [label=\"{}\", {look}];", heading(stage));
        _ = writeln!(graph, "    node [color=\"{border}\", fillcolor=\"{fill}\"];");
        for &task in &stage.tasks {
            let weight = if plan.is_critical(task) { ", penwidth=2.5" } else { "" };
            _ = writeln!(
                graph,
                "    {} [label=\"{}\"{weight}];",
                name(task),
                dot_text(caption(plan, task), LINE_COLUMNS)
            );
        }
        graph += "  }\n";
    }
    for line in lines(plan) {
        let style = match line.kind {
            EdgeKind::Blocks => Some("style=dotted, dir=none, constraint=false"),
            EdgeKind::Enables(_) => Some("style=dashed"),
            EdgeKind::MustPrecede | EdgeKind::MustFollow => None,
        };
        // Inside a cluster, Graphviz can lose the label of an edge that has no say in the layout.
        let key = if line.kind == EdgeKind::Blocks { "xlabel" } else { "label" };
        let label = line.words().map(|words| format!("{key}=\" {words}\""));
        let look: Vec<&str> =
            [label.as_deref(), style, line.critical.then_some("penwidth=2.5")].into_iter().flatten().collect();
        let look = if look.is_empty() { String::new() } else { format!(" [{}]", look.join(", ")) };
        _ = writeln!(graph, "  {} -> {}{look};", line.earlier, line.later);
    }
    graph + "}\n"
}

/// Wraps each paragraph at spaces. Graphviz reads backslash codes and HTML entities inside quotes.
fn dot_text(paragraphs: impl IntoIterator<Item = String>, columns: usize) -> String {
    let mut lines: Vec<String> = Vec::new();
    for paragraph in paragraphs {
        lines.extend(text::wrap_whole_words(&paragraph, columns).into_iter().map(|row| paragraph[row].to_owned()));
    }
    let escaped = |line: &String| line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    lines.iter().map(escaped).collect::<Vec<_>>().join("\\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::samples::sketch;

    #[test]
    fn line_breaks_maths_and_icons_stay_text() {
        assert_eq!(mermaid_text(r"a\n $$ fa:fa-car"), "a#92;#8288;n #36;#8288;#36; fa#58;#8288;fa-car");
    }

    #[test]
    fn a_chart_past_mermaids_limits_is_warned_of() {
        let chain = |length: usize, name: &str| {
            let tasks: Vec<String> = (0..=length).map(|n| format!("{name}{n}")).collect();
            let edges: Vec<String> = tasks.windows(2).map(|pair| pair.join(">")).collect();
            mermaid_warning(&sketch(&tasks.join(" "), &edges.join(" ")).into())
        };
        assert_eq!(chain(500, "t"), None);
        assert!(chain(501, "t").unwrap().contains("500 edges, and this one has 501"));
        assert!(chain(300, &"t".repeat(200)).unwrap().contains("50000 characters"));
    }
}
