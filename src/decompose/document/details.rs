//! Puts a step's command, notes and group on its task.

use super::commands::{Caution, StepCommands};
use super::phrases::{Phrase, Wording};
use super::section::{Role, Section};
use super::select::all_sections;
use super::shell::Doubt;
use super::step::{Form, Found, Step};
use super::text::Text;
use super::title::{Labelled, is_id, title};
use super::tree::{Checkbox, Item, Node, visit};
use crate::decompose::intent::give_command;
use crate::plan::{Alternative, Estimate, Issue, IssueCode, Millis, Severity, Span, Task, Work};
use crate::text;

const MOST_ADDRESSES: usize = 20;
const MOST_PREREQUISITES: usize = 8;

/// The title that the sentence rules are given. Its id is put back afterwards.
pub fn bare_title(step: &Step, words: &str, commands: &StepCommands) -> String {
    let script = commands.script().unwrap_or_default();
    let is_filler = |word: &str| {
        ["run", "execute", "then", "now", "the", "following", "this", "command", "commands"].contains(&word)
    };
    let only_says_run = !script.is_empty()
        && title(words).to_lowercase().split([' ', ',']).filter(|word| !word.is_empty()).all(is_filler);
    if only_says_run || !title(words).contains(char::is_alphanumeric) || step.text.is_none() && step.form == Form::Prose
    {
        let first = super::syntax::commands(&script).next().and_then(|command| command.lines().next());
        let Some(first) = first else { return "Do this step".into() };
        return format!("Run `{}`", text::clip(&first.trim_end_matches([' ', '\\']).replace('`', "'"), 60));
    }
    if commands.caution == Some(Caution::Unmarked) {
        return format!("Run `{script}`");
    }
    // "Tag the commit: `git tag v2`" shows its command once.
    let title = without_dependencies(title(words));
    let title = if super::cleanup::runs_always(step) { super::cleanup::bare(&title) } else { title };
    let shown = title.strip_suffix(&format!(" `{script}`")).map(|lead| lead.strip_suffix(" run").unwrap_or(lead));
    let lead = shown.and_then(|lead| lead.strip_suffix(':')).filter(|lead| !lead.eq_ignore_ascii_case("run"));
    lead.map_or(title.clone(), str::to_owned)
}

/// "(depends on T001)" becomes edges, so it leaves the title.
fn without_dependencies(title: String) -> String {
    let names_ids =
        |aside: &str| Wording::of(aside).opens(Phrase::Dependency) && aside.split([' ', ',', ')']).any(is_id);
    match title.rsplit_once(" (").filter(|(_, aside)| aside.ends_with(')') && names_ids(aside)) {
        Some((main, _)) => main.to_owned(),
        None => title,
    }
}

/// `read_fields` are the paragraphs that gave dependencies.
pub fn fill(task: &mut Task, step: &Step, commands: &StepCommands, read_fields: &[Span], issues: &mut Vec<Issue>) {
    let labelled = Labelled::of(step.words);
    if let Some(id) = labelled.id {
        task.title = format!("{id} {}", task.title);
    }
    let mut notes = Vec::new();
    if let Some(text) = step.text {
        let rest = Labelled::of(&text.plain).words;
        let title = title(labelled.words);
        let unsaid = rest
            .strip_prefix(&title)
            .filter(|rest| rest.starts_with(['.', ':', '!', '?']) || rest.is_empty())
            .unwrap_or(rest);
        let is_said = unsaid.len() < 24 && step.words.ends_with(':')
            || unsaid.len() == rest.len() && rest.len() < title.len() + 12;
        notes.extend(Some(unsaid.trim_start_matches(['.', ':', '!', '?', ' ']).to_owned()).filter(|_| !is_said));
        notes.extend(addresses(text));
    }
    for node in &step.body {
        visit(node, &mut |node| match node {
            Node::Paragraph(text) | Node::Item(Item { text, .. })
                if read_fields.binary_search_by_key(&text.span.0, |span| span.0).is_err() =>
            {
                notes.push(text.plain.clone());
                notes.extend(addresses(text));
            }
            Node::Code(code) if !commands.used.contains(&code.span.0) => notes.push(code.text.trim_end().to_owned()),
            _ => {}
        });
    }
    notes.extend(step.outcomes.iter().map(|text| text.plain.clone()));
    // "Expected output:" only introduces what is kept apart.
    let introduces_output = |note: &String| {
        !commands.output.is_empty() && note.ends_with(':') && Wording::of(note).has(Phrase::Output) && note.len() < 30
    };
    task.notes
        .extend(notes.into_iter().filter(|note| note.chars().any(char::is_alphanumeric) && !introduces_output(note)));
    // The lexicon's guesses are for pieces of work, and these are single gestures.
    if task.estimate.is_guess() && Wording::of(labelled.words).opens(Phrase::Gesture) {
        task.estimate = Estimate::Guessed(Millis::MINUTE);
    }
    give_work(task, commands, issues);
}

/// What must hold beforehand and is no step. It goes into the first step's notes, which a run shows.
pub fn prerequisites(root: &Section, found: &Found) -> Vec<String> {
    let names_them = |section: &&Section| section.role == Role::Prerequisites;
    let items =
        all_sections(root).into_iter().filter(names_them).flat_map(|section| &section.nodes).filter_map(Node::item);
    let is_step = |item: &&Item| found.steps.iter().any(|step| step.span == item.text.span);
    let needs = items.take(MOST_PREREQUISITES).filter(|item| !is_step(item) && item.checkbox.is_none());
    needs.map(|item| format!("Beforehand: {}", item.text.plain)).collect()
}

/// Says which items gave no task because they are ticked.
pub fn ticked(root: &Section) -> Option<String> {
    let mut names = Vec::new();
    for node in all_sections(root).into_iter().flat_map(|section| &section.nodes) {
        visit(node, &mut |node| names.extend(node.item().filter(|item| item.checkbox == Some(Checkbox::Ticked))));
    }
    let names = text::listed(names.iter().map(|item| text::clip(&item.text.plain, 40)), 3);
    (!names.is_empty()).then(|| format!("Ticked, and so left out: {names}"))
}

/// The addresses behind a text's links.
fn addresses(text: &Text) -> impl Iterator<Item = String> {
    text.links.iter().take(MOST_ADDRESSES).filter(|link| !text.plain.contains(*link)).cloned()
}

/// The titles of the groups around a step.
pub fn group(found: &Found, step: &Step, max_depth: usize) -> Vec<String> {
    let titles =
        found.path(step.place).into_iter().map(|group| found.groups[group].title).filter(|title| !title.is_empty());
    titles.take(max_depth).map(|words| title(Labelled::of(words).words)).filter(|title| !title.is_empty()).collect()
}

/// Replaces whatever command the title alone suggested.
fn give_work(task: &mut Task, commands: &StepCommands, issues: &mut Vec<Issue>) {
    task.work = Work::Person;
    let Some(script) = commands.script() else { return };
    let name = task.id.mention();
    let mut ask = |task: &Task, severity, message: String, question: &str| {
        let issue = Issue::new(severity, IssueCode::NotUnderstood, message).about([task.id.clone()]);
        issues.push(Issue { span: task.span, ..issue }.suggest(question));
    };
    if let Some(doubt) = commands.doubt() {
        let (reason, question) = match doubt {
            Doubt::Blank(blank) => {
                (format!("has the blank {blank}"), "What goes there? Fill it in, and pde can run it.")
            }
            Doubt::OtherShell => ("is for another shell".into(), "Should pde run it? If so, write it for sh or bash."),
            Doubt::MixedWithOutput => {
                ("has lines that look like output".into(), "Which lines are commands? Put \"$ \" before each.")
            }
            Doubt::Example => {
                ("looks like an example".into(), "Should it run as it stands? If so, write \"Run:\" above it.")
            }
            Doubt::FileContents => {
                ("looks like the contents of a file".into(), "Should it run? If so, write \"Run:\" above it.")
            }
            Doubt::OneOfSeveral => {
                ("is one of several".into(), "Which one applies? Keep only that, and pde can run it.")
            }
            Doubt::Forbidden => {
                ("has a part that is not to be run".into(), "Should the rest run? If so, take that part out.")
            }
        };
        ask(
            task,
            Severity::Warning,
            format!("The command of {name} {reason}, so the step is left to a person"),
            question,
        );
        task.notes.push(script);
        return;
    }
    give_command(task, &script);
    task.commands.shell = commands.shell(&script).map(|shell| <&str>::from(shell).to_owned());
    task.expected_output = Some(commands.output.trim().to_owned()).filter(|output| !output.is_empty());
    if let Some(other) = &commands.alternative {
        task.alternative = Some(Alternative { title: format!("Run `{other}`"), run: Some(other.clone()) });
    }
    task.approve |= commands.caution.is_some();
    match &commands.caution {
        Some(Caution::StandIn(word)) => {
            let message = format!(
                "{} in the command of {name} looks like a stand-in, so it waits for approval",
                text::clip(word, 40)
            );
            ask(task, Severity::Warning, message, "Is that the real value? If not, put the real one in its place.");
        }
        Some(Caution::Conditional) => task.notes.push("It runs only in some cases, so it waits for approval".into()),
        Some(Caution::WorkByHand) => task.notes.push("Approve it once the work before its command is done".into()),
        Some(Caution::Elsewhere) => {
            let message = format!("The text runs the command of {name} in another folder, so it waits for approval");
            ask(task, Severity::Warning, message, "Which folder is it? Start the command with a cd into it.");
        }
        Some(Caution::Unmarked) => task.notes.push("It is not marked as a command, so it waits for approval".into()),
        Some(Caution::NeedsTerminal) => {
            task.notes.push("It needs a terminal, so it waits to be run in the foreground".into())
        }
        Some(Caution::AfterCheck) => task.notes.push("Approve it once you have checked the step before it".into()),
        Some(Caution::Warning) => task.notes.push("It waits for approval because of its warning".into()),
        None => {}
    }
}
