//! The demos, and a scenario as a transcript.

use super::{Console, Line, changes, graph, plan, run::event_line, style};
use crate::scenario::{Moment, Performance, Scenario, ShownView};

pub fn demos(out: &mut Console, demos: &[Scenario]) {
    let widest = demos.iter().map(|demo| demo.name.len()).max().unwrap_or(0);
    for demo in demos {
        out.hanging(Line::of(style::ACCENT.bold(), &demo.name).padded(widest + 2), &demo.summary);
    }
    out.blank();
    out.command("Play one", "pde demo tour");
}

pub fn performance(out: &mut Console, scenario: &Scenario, performance: &Performance) {
    out.paragraph(Line::of(style::STRONG, &scenario.title));
    let (mut shown, mut in_history) = (Vec::new(), false);
    for moment in &performance.moments {
        // A view that comes back is not printed again.
        if let Moment::View(scene, _) = moment {
            if shown.contains(scene) || matches!(scene, ShownView::Timeline | ShownView::Run) {
                continue;
            }
            shown.push(*scene);
        }
        let is_event = matches!(moment, Moment::Event(..));
        if !(std::mem::replace(&mut in_history, is_event) && is_event) {
            out.blank();
        }
        match moment {
            Moment::Caption(caption) => out.hanging(Line::of(style::ACCENT, "> "), Line::of(style::STRONG, caption)),
            Moment::View(ShownView::Graph, shown) => graph(out, shown),
            Moment::View(_, shown) => plan(out, shown),
            Moment::Edit(made, edited) => changes(out, made, edited),
            Moment::Event(entry, narration) => event_line(
                out,
                &entry.at.to_string(),
                entry.event.task(),
                (narration.glyph, narration.tone),
                &narration.words,
            ),
        }
    }
    for mismatch in &performance.mismatches {
        out.hanging(Line::of(style::BAD.bold(), "not as expected: "), mismatch);
    }
}
