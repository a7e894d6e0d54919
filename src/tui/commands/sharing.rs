//! Getting a plan or a rehearsal out: to the clipboard, or to a file.

use std::sync::Arc;

use crate::format::{self, Format};
use crate::scenario;
use crate::service::{Code, Error, Result};
use crate::text;
use crate::tui::overlay::{Menu, MenuItem, Page, Paragraph, Prompt};
use crate::tui::workspace::{TerminalEffect, Workspace};

/// The first words of the intention, fit for a file's name.
fn file_stem(intention: &str) -> String {
    let words: Vec<&str> =
        intention.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).take(4).collect();
    if words.is_empty() { "plan".into() } else { words.join("-").to_lowercase().chars().take(40).collect() }
}

fn exported(ws: &mut Workspace, format: Format) -> Result<String> {
    let workflow = ws.stored_workflow()?;
    format::export_obstacle(&workflow.plan, format).map_or(Ok(()), Err)?;
    let work = ws.open_session().filter(|session| format.shows_progress() && !session.is_simulated());
    let tracked = work.map(|session| workflow.plan.tracked(session.open.actuals(session.open.run())));
    Ok(format::export(tracked.as_ref().unwrap_or(&workflow.plan), workflow.plan_id, workflow.id, format))
}

pub(super) fn copy_checklist(ws: &mut Workspace) -> Result<()> {
    let checklist = exported(ws, Format::Markdown)?;
    ws.effects.push(TerminalEffect::Copy(checklist));
    ws.notify(format!(
        "Sent a Markdown checklist to the clipboard; {} saves it as a file",
        crate::tui::keys::Command::Export
    ));
    Ok(())
}

pub(super) fn pick_export(ws: &mut Workspace) -> Result<()> {
    let stem = file_stem(ws.stored_workflow()?.plan.intention());
    let items = Format::ALL.map(|format| {
        let (key, purpose) = match format {
            Format::Toml => ('t', "a plan file, to edit or run"),
            Format::Json => ('s', "for scripts"),
            Format::Markdown => ('m', "a checklist for the team"),
            Format::Mermaid => ('e', "a diagram for a README"),
            Format::Dot => ('d', "a diagram for Graphviz"),
            Format::Csv => ('c', "a table for a spreadsheet"),
            Format::Gantt => ('g', "the timeline for a README"),
            Format::Svg => ('v', "the timeline for a slide"),
            Format::GithubActions => ('a', "a workflow to run on GitHub"),
        };
        let name = format!("{stem}.{}", format.extension());
        let save = move |ws: &mut Workspace| {
            let warnings = format::export_warnings(&ws.stored_workflow()?.plan, format);
            let text = exported(ws, format)?;
            if warnings.len() < 2 {
                return save_as(
                    ws,
                    &name,
                    text,
                    warnings.first().map(|warning| format!(". {warning}")).unwrap_or_default(),
                );
            }
            let page = Page::new(
                "What does not carry over",
                warnings.iter().map(|words| Paragraph::text(format!("{}.", text::capitalised(words)))),
            );
            ws.open_overlay(page.confirm("export it", move |ws| save_as(ws, &name, text, String::new())))
        };
        MenuItem::new(format.name(), save).key(key).detail(purpose)
    });
    ws.open_overlay(Menu::new("Export as", items))
}

pub(super) fn save_scenario(ws: &mut Workspace) -> Result<()> {
    let Some(session) = ws.session() else { return Ok(()) };
    let plan = session.open.at(0).plan().clone();
    let recorded =
        scenario::record(&text::clip(plan.intention(), 60), &plan, &session.open.entries()[..session.position()]);
    save_as(
        ws,
        &format!("{}.scenario.toml", file_stem(plan.intention())),
        recorded,
        "; `pde demo` with that name plays it".into(),
    )
}

fn save_as(ws: &mut Workspace, name: &str, contents: String, afterword: String) -> Result<()> {
    let contents = Arc::new(contents);
    let prompt = Prompt::new("Save as", "A path from the current folder.", move |ws, name| {
        let home = name.strip_prefix("~/").and_then(|rest| Some(dirs::home_dir()?.join(rest)));
        let (path, contents, afterword) = (home.unwrap_or_else(|| name.into()), contents.clone(), afterword.clone());
        let (exists, warning) = (path.is_file(), Paragraph::text(format!("{} exists.", path.display())));
        let write = move |ws: &mut Workspace| {
            let written = std::fs::write(&path, contents.as_bytes());
            written.map_err(|error| {
                Error::new(Code::IoError, format!("cannot write {}: {error}", path.display()), "Choose another path.")
            })?;
            ws.notify(format!("Saved {}{afterword}", path.display()));
            Ok(())
        };
        if exists {
            ws.open_overlay(Page::new("Replace the file?", [warning]).confirm("replace it", write))
        } else {
            write(ws)
        }
    });
    ws.open_overlay(prompt.with(name))
}
