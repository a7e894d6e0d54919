//! Tells a document from prose, a small plain list or a jotted outline.

use super::actions;
use super::commands::has_inline_command;
use super::phrases::{Phrase, Wording};
use super::section::{Role, Section};
use super::select::all_sections;
use super::shell::Script;
use super::source::Source;
use super::step::{Form, Found};
use super::text::{instructs, sentences};
use super::title::Labelled;
use super::tree::{Item, Node, visit};
use crate::decompose::duration;
use crate::decompose::lexicon::Lexicon;
use crate::decompose::token::tokens;

/// A text with headings and more bytes than this is a document, whatever the headings say.
const LONGEST_NOTE: usize = 700;
/// More paragraphs than this around a block are a guide, not a request.
const MOST_PARAGRAPHS: usize = 3;
const MOST_SAMPLED: usize = 40;

/// A quick test, so that a sentence is never parsed as Markdown.
pub fn may_be_document(text: &str) -> bool {
    let text = text.trim();
    text.contains(['\n', '\r'])
        || text.starts_with("$ ")
        || text.get(..8).unwrap_or(text).contains(['[', '☐'])
        || text.starts_with(['-', '*', '1']) && text.contains('`')
}

pub struct Shape {
    /// Its title says that its steps run as written.
    pub is_procedure: bool,
    /// It has only paragraphs, and blocks that hold no commands.
    is_prose: bool,
    /// Plain items with nothing round them to make them background, so they are tasks even without verbs.
    pub is_bare_list: bool,
}

impl Shape {
    pub fn of(lexicon: &Lexicon, root: &Section, source: &Source, text: &str) -> Option<Self> {
        let sections = all_sections(root);
        let (mut items, mut paragraphs, mut has_markup, mut has_script) = (Vec::new(), Vec::new(), false, false);
        for node in sections.iter().flat_map(|section| &section.nodes) {
            visit(node, &mut |node| match node {
                Node::Item(item) => items.push(item),
                Node::Paragraph(text) => paragraphs.push(text),
                Node::Code(code) => {
                    let is_script = Script::of(code, false).is_some();
                    has_script |= is_script;
                    // Indented words are as often an outline as code.
                    has_markup |= is_script || text[code.span.range()].trim_start().starts_with(['`', '~']);
                }
                Node::Markup => has_markup = true,
                Node::Heading { .. } | Node::Quote(_) => {}
            });
        }
        let headings: Vec<&str> =
            sections.iter().filter_map(|section| Some(&*section.heading.as_ref()?.plain)).collect();
        let front_matter = source.front_matter.clone().map_or("", |range| &text[range]);
        let names = front_matter.lines().filter_map(|line| line.strip_prefix("title:").or(line.strip_prefix("name:")));
        let is_procedure =
            headings.iter().copied().take(1).chain(names).any(|title| Wording::of(title).has(Phrase::Procedure))
                || headings.iter().any(|heading| {
                    Wording::of(heading).ends(Phrase::Procedure) && !heading.to_lowercase().contains("next")
                });

        let has_own_structure = has_markup
            || !front_matter.is_empty()
            || items.iter().any(|item| {
                item.checkbox.is_some()
                    || has_inline_command(&item.text.plain)
                    || Labelled::of(&item.text.plain).says_step && item.text.bold.end > 0
            })
            || text.contains('>') && paragraphs.iter().any(|paragraph| actions::marked(&paragraph.plain).is_some());
        let has_roles =
            || sections.iter().any(|section| !matches!(section.role, Role::Plain | Role::Phase | Role::Work));
        let has_sections =
            || !headings.is_empty() && (text.len() > LONGEST_NOTE || is_procedure && !items.is_empty() || has_roles());
        let is_document =
            has_own_structure || (has_sections() || is_story_with_steps(lexicon, root)) && !is_jotted(lexicon, &items);
        let is_prose = headings.is_empty() && items.is_empty() && !has_script && paragraphs.len() <= MOST_PARAGRAPHS;
        let is_bare_list = headings.is_empty()
            && !has_markup
            && items.len() == root.nodes.len()
            && paragraphs.is_empty()
            && items.iter().all(|item| item.checkbox.is_none());
        is_document.then_some(Self { is_procedure, is_prose, is_bare_list })
    }

    /// For a request in prose around a log or a table: the text with all but its paragraphs blanked.
    pub fn prose_only(&self, root: &Section, found: &Found, text: &str) -> Option<String> {
        if !self.is_prose
            || found
                .steps
                .iter()
                .any(|step| step.form != Form::Prose || step.text.is_some_and(|text| text.plain.contains('`')))
        {
            return None;
        }
        let mut prose = String::new();
        for node in &root.nodes {
            if let Node::Paragraph(paragraph) = node
                && paragraph.span.0 >= prose.len()
            {
                prose += &"\n".repeat(paragraph.span.0 - prose.len());
                prose += &text[paragraph.span.range()];
            }
        }
        Some(prose)
    }
}

/// Several sentences that ask for nothing, and then a numbered list.
fn is_story_with_steps(lexicon: &Lexicon, root: &Section) -> bool {
    let [Node::Paragraph(story), steps @ ..] = &root.nodes[..] else { return false };
    let sentences = sentences(&story.plain);
    !steps.is_empty()
        && steps.iter().all(|node| matches!(node, Node::Item(item) if item.number.is_some()))
        && sentences.len() > 1
        && story.plain.ends_with('.')
        && !sentences.iter().any(|sentence| instructs(lexicon, sentence))
}

/// Terse items, many of them with a size or a person.
fn is_jotted(lexicon: &Lexicon, items: &[&Item]) -> bool {
    let sample = &items[..items.len().min(MOST_SAMPLED)];
    let has_size = |item: &&&Item| {
        let words = tokens(lexicon, &item.text.plain, 0..item.text.plain.len());
        let holds_size = |words: &[_]| (0..words.len()).any(|at| duration::leading(&words[at..]).is_some());
        words.len() <= 20 && (holds_size(&words) || words.iter().any(|token| token.aside().is_some_and(holds_size)))
    };
    !sample.is_empty() && 3 * sample.iter().filter(has_size).count() >= sample.len()
}
