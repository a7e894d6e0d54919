//! Getting a plan or a rehearsal out: to the clipboard, or to a file.

use std::io::Write;
use std::rc::Rc;

use crate::format::{self, Format};
use crate::scenario;
use crate::service::{Code, Error, Result};
use crate::text;
use crate::tui::app::{App, TerminalEffect};
use crate::tui::overlay::{Item, Menu, Page, Paragraph, Prompt};

/// The first words of the intention, fit for a file's name.
fn file_stem(intention: &str) -> String {
    let words: Vec<&str> =
        intention.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).take(4).collect();
    if words.is_empty() { "plan".into() } else { words.join("-").to_lowercase().chars().take(40).collect() }
}

impl App {
    fn exported(&mut self, format: Format) -> Result<String> {
        let workflow = self.stored_workflow()?;
        Ok(format::export(&workflow.plan, workflow.plan_id, workflow.id, format))
    }

    pub(super) fn copy_checklist(&mut self) -> Result<()> {
        let checklist = self.exported(Format::Markdown)?;
        self.errands.push(TerminalEffect::Copy(checklist));
        self.tell("Sent a Markdown checklist to the clipboard; x saves it as a file");
        Ok(())
    }

    pub(super) fn pick_export(&mut self) -> Result<()> {
        let stem = file_stem(self.stored_workflow()?.plan.intention());
        let items = Format::ALL.map(|format| {
            let (key, purpose) = match format {
                Format::Toml => ('t', "a plan file, to edit or run"),
                Format::Json => ('s', "for scripts"),
                Format::Markdown => ('m', "a checklist for the team"),
                Format::Mermaid => ('e', "a diagram for a README"),
                Format::Dot => ('d', "a diagram for Graphviz"),
            };
            let name = format!("{stem}.{}", format.extension());
            Item::new(format.name(), move |app| app.exported(format).and_then(|text| app.save_as(&name, text, "")))
                .key(key)
                .detail(purpose)
        });
        self.open(Menu::new("Export as", items))
    }

    pub(super) fn save_scenario(&mut self) -> Result<()> {
        let Some(session) = self.session() else { return Ok(()) };
        let plan = session.journal.at(0).plan().clone();
        let recorded = scenario::record(
            &text::clip(plan.intention(), 60),
            &plan,
            &session.journal.entries()[..session.position()],
        );
        self.save_as(
            &format!("{}.scenario.toml", file_stem(plan.intention())),
            recorded,
            "; `pde demo` with that name plays it",
        )
    }

    fn save_as(&mut self, name: &str, contents: String, afterword: &'static str) -> Result<()> {
        let contents = Rc::new(contents);
        let prompt = Prompt::new("Save as", "A path from the current folder.", move |app, name| {
            let home = name.strip_prefix("~/").and_then(|rest| Some(dirs::home_dir()?.join(rest)));
            let (path, contents) = (home.unwrap_or_else(|| name.into()), contents.clone());
            let (exists, warning) = (path.is_file(), Paragraph::text(format!("{} exists.", path.display())));
            let write = move |app: &mut App| {
                let written = std::fs::File::create(&path).and_then(|mut file| file.write_all(contents.as_bytes()));
                written.map_err(|error| {
                    Error::new(
                        Code::IoError,
                        format!("cannot write {}: {error}", path.display()),
                        "Choose another path.",
                    )
                })?;
                app.tell(format!("Saved {}{afterword}", path.display()));
                Ok(())
            };
            if exists {
                app.open(Page::new("Replace the file?", [warning]).confirm("replace it", write))
            } else {
                write(app)
            }
        });
        self.open(prompt.with(name))
    }
}
