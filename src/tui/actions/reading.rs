//! Pages to read: a task, the issues, a checkpoint, an output, the keys.

use crate::plan::Aspect;
use crate::run::{Checkpoint, checkpoint_name};
use crate::service::Result;
use crate::text;
use crate::tui::app::App;
use crate::tui::output::OutputView;
use crate::tui::overlay::{Item, Menu, Overlay, Page, Paragraph};
use crate::tui::theme;
use crate::tui::views::{describe, describe_issue};
use crate::tui::widgets::{muted, plain, span};

const KEYS_WIDTH: u16 = 18;
const EDITOR_KEYS: &str = "Arrows, home, end, ctrl-w, ctrl-k and the other usual keys edit the text; shift selects.";

fn heading(words: &str) -> [Paragraph; 2] {
    [Paragraph::default(), Paragraph::new(0, [span(words, theme::STRONG)])]
}

impl App {
    pub(super) fn read_details(&mut self) -> Result<()> {
        self.shown()
            .map(|shown| Page::new(shown.task().label(), describe(&shown)))
            .map_or(Ok(()), |page| self.open(page))
    }

    pub(super) fn read_issues(&mut self) -> Result<()> {
        let Some(plan) = self.shown().map(|shown| shown.plan) else { return Ok(()) };
        let verdict =
            if plan.first_error().is_some() { span("not valid", theme::BAD) } else { span("valid", theme::GOOD) };
        let scores = format!(
            " · coherence {} · completeness {}",
            plan.score(Aspect::Coherence),
            plan.score(Aspect::Completeness)
        );
        let mut paragraphs = vec![Paragraph::new(0, [verdict, plain(scores)])];
        if !plan.issues().is_empty() {
            paragraphs.extend(heading("Issues").into_iter().chain(plan.issues().iter().map(describe_issue)));
        }
        if !plan.draft().notes.is_empty() {
            paragraphs.extend(
                heading("Notes from the text").into_iter().chain(plan.draft().notes.iter().map(Paragraph::text)),
            );
        }
        self.open(Page::new("The plan", paragraphs))
    }

    pub(super) fn read_help(&mut self) -> Result<()> {
        let mut paragraphs = Vec::new();
        for group in self.reachable().chunk_by(|a, b| a.0 == b.0) {
            paragraphs.extend(heading(group[0].0.title()));
            paragraphs.extend(group.iter().map(|(_, binding, keys)| {
                let keys = text::fit(&keys[..keys.len().min(2)].join(" "), KEYS_WIDTH.into());
                Paragraph::new(KEYS_WIDTH, [span(keys, theme::ACCENT), plain(binding.help)])
            }));
        }
        paragraphs.extend([
            Paragraph::default(),
            Paragraph::new(
                0,
                [muted(if self.typing { EDITOR_KEYS } else { "Only keys that do something here and now are listed." })],
            ),
        ]);
        self.open(Page::new("Keys", paragraphs.into_iter().skip(1)))
    }

    pub(super) fn pick_checkpoint(&mut self) -> Result<()> {
        let Some(checkpoints) = self.session().map(|session| session.run().checkpoints().to_vec()) else {
            return Ok(());
        };
        if let [only] = checkpoints[..] {
            return self.read_checkpoint(only);
        }
        let items = checkpoints.into_iter().rev().map(|checkpoint| {
            let detail = if checkpoint.superseded { "superseded".into() } else { format!("at {}", checkpoint.at) };
            Item::new(format!("⚑ {}", checkpoint_name(Some(checkpoint.stage))), move |app| {
                app.read_checkpoint(checkpoint)
            })
            .detail(detail)
        });
        self.open(Menu::new("Checkpoints", items))
    }

    fn read_checkpoint(&mut self, checkpoint: Checkpoint) -> Result<()> {
        let Some(session) = self.session() else { return Ok(()) };
        let (saved, plan) = (self.service.checkpoint(&session.journal, checkpoint)?, session.run().plan());
        let label = |id: &crate::plan::TaskId| plan.find(id.as_str()).map_or(id.to_string(), |task| plan[task].label());
        let (snapshot, setup) = (&saved.context_snapshot, &saved.context_snapshot.environment);
        let superseded = checkpoint.superseded.then(|| span(" · superseded", theme::CAUTION));
        let mut paragraphs = vec![
            Paragraph::field("To resume", [plain(&saved.resume_instructions)]),
            Paragraph::field(
                "Taken",
                [plain(format!("{} into the run, at event {}", checkpoint.at, checkpoint.event + 1))]
                    .into_iter()
                    .chain(superseded),
            ),
            Paragraph::field(
                "Where",
                [plain(format!("{} · {} · pde {}", setup.folder.display(), setup.platform, setup.version))],
            ),
            Paragraph::field("Id", [plain(saved.checkpoint_id.to_string())]),
        ];
        paragraphs.extend(heading("Snapshot"));
        for id in &snapshot.completed_tasks {
            paragraphs.push(Paragraph::new(2, [span("✓ ", theme::GOOD), plain(label(id))]));
            let output =
                snapshot.outputs.get(id).and_then(|output| output.trim().lines().last()).map(text::without_codes);
            paragraphs.extend(
                output.map(|output| Paragraph::new(4, [muted(format!("    {}", text::clip(output.trim_end(), 160)))])),
            );
        }
        paragraphs.extend(
            snapshot
                .skipped_tasks
                .iter()
                .map(|id| Paragraph::new(2, [span("↷ ", theme::CAUTION), plain(label(id)), muted(" skipped")])),
        );
        self.open(Page::new(format!("Checkpoint {}", checkpoint_name(Some(checkpoint.stage))), paragraphs))
    }

    pub(super) fn read_output(&mut self) -> Result<()> {
        self.follow_run = false;
        self.open(Overlay::Output(OutputView::default()))
    }
}
