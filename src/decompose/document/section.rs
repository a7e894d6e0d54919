//! Headings divide a document into sections, and each heading says what its section is for.

use super::phrases::{Phrase, Wording};
use super::text::{Text, is_imperative};
use super::title::Labelled;
use super::tree::{Item, Node};
use crate::decompose::lexicon::{Lexicon, VerbForm};

/// A longer heading is a sentence, whatever word it ends in.
const LONGEST_NAME: usize = 5;

pub struct Section {
    pub heading: Option<Text>,
    /// What its own heading says, whatever lies around it.
    pub role: Role,
    pub nodes: Vec<Node>,
    pub sections: Vec<Section>,
}

/// What the text under a heading or a label is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// The heading does not say.
    #[default]
    Plain,
    /// Its items are work, with a verb or without.
    Work,
    Phase,
    Actions,
    Prerequisites,
    Background,
    /// What was said or what happened.
    Record,
    /// Finished, or not to be done.
    Excluded,
    /// What to do after a failure.
    Recovery,
}

impl Role {
    pub fn of(lexicon: &Lexicon, heading: &str) -> Self {
        let labelled = Labelled::of(heading);
        let name = labelled.words.split(" (").next().unwrap_or_default();
        let before_colon = name.split(':').next().unwrap_or_default();
        let (whole, name) = (Wording::of(heading), Wording::of(before_colon));
        let is_step = || labelled.says_step || name.words > 1 && is_imperative(lexicon, before_colon);
        let names = |class| name.is(class) || name.words <= LONGEST_NAME && name.opens_or_ends(class) && !is_step();
        let status = heading.rsplit(['(', '[', '—', '–', '-', ':']).next().unwrap_or_default();
        let is_finished = Wording::of(status).is(Phrase::Finished)
            || heading.contains(['✅', '✔', '✓']) && !whole.has(Phrase::Work) && name.opens(Phrase::Phase)
            || name.words == 2 && name.opens(Phrase::Finished) && before_colon.to_lowercase().contains("completed");
        let is_numbered = before_colon
            .split(' ')
            .nth(1)
            .is_some_and(|word| word.len() == 1 || word.starts_with(|c: char| c.is_ascii_digit()));
        // "Uninstall the old driver" is a step, though "Uninstall" is not.
        let removes_something = name.words > 2 && before_colon.to_lowercase().starts_with("uninstall ");
        match () {
            () if is_finished
                || name.opens(Phrase::Excluded)
                || name.is(Phrase::Finished)
                || name.is_ban() && labelled.number.is_none()
                || whole.has(Phrase::Forbids) =>
            {
                Self::Excluded
            }
            () if name.opens(Phrase::Recovery) && !removes_something || names(Phrase::Recovery) => Self::Recovery,
            // "If the import fails", "On a timeout error".
            () if name.ends(Phrase::Failure) && name.opens(Phrase::Opening) => Self::Recovery,
            () if name.opens(Phrase::Phase) && is_numbered => Self::Phase,
            () if name.is(Phrase::Actions)
                || name.ends(Phrase::Actions) && heading.to_lowercase().contains("action item") =>
            {
                Self::Actions
            }
            () if name.is(Phrase::Record) => Self::Record,
            () if name.ends(Phrase::Work) && name.words <= LONGEST_NAME => Self::Work,
            () if names(Phrase::Prerequisite) => Self::Prerequisites,
            () if names(Phrase::Background) && !name.opens_or_ends(Phrase::Procedure) => Self::Background,
            () if names(Phrase::Work) => Self::Work,
            () => Self::Plain,
        }
    }

    /// The role of a section with this heading inside another.
    pub fn within(self, outer: Self) -> Self {
        match (outer, self) {
            (Self::Excluded | Self::Recovery, _) => outer,
            (Self::Background, Self::Work | Self::Prerequisites) | (_, Self::Plain) => outer,
            (Self::Actions, Self::Work | Self::Background) | (Self::Record, Self::Work | Self::Phase) => outer,
            _ => self,
        }
    }
}

/// "Restart the server", "Restarting the server".
pub fn names_action(lexicon: &Lexicon, heading: &str) -> bool {
    let first = heading.split(' ').next().unwrap_or_default().to_lowercase();
    let is_gerund = first.ends_with("ing") && lexicon.verb(&first).is_some_and(|verb| verb.form != VerbForm::Base);
    is_gerund && heading.contains(' ') || is_imperative(lexicon, heading)
}

pub fn sections(lexicon: &Lexicon, nodes: Vec<Node>) -> Section {
    let new = |heading: Option<Text>| {
        let role = heading.as_ref().map_or(Role::Plain, |heading| Role::of(lexicon, &heading.plain));
        Section { heading, role, nodes: Vec::new(), sections: Vec::new() }
    };
    let (mut outer, mut level, mut section) = (Vec::new(), 0, new(None));
    for node in nodes.into_iter().map(Some).chain([None]) {
        let (next_level, heading) = match node {
            Some(Node::Heading { level, text }) => (level, Some(text)),
            Some(node) => {
                section.nodes.push(node);
                continue;
            }
            None => (0, None),
        };
        section.nodes = with_bodies(std::mem::take(&mut section.nodes));
        while level >= next_level
            && let Some((outer_level, outer_section)) = outer.pop()
        {
            let inner = std::mem::replace(&mut section, outer_section);
            section.sections.push(inner);
            level = outer_level;
        }
        if heading.is_some() {
            outer.push((level, std::mem::replace(&mut section, new(heading))));
            level = next_level;
        }
    }
    section
}

/// Gives each item the blocks that its writer left unindented below it.
fn with_bodies(nodes: Vec<Node>) -> Vec<Node> {
    let nodes: Vec<Node> = nodes.into_iter().map(bold_step_as_item).collect();
    let mut next_numbers = vec![None; nodes.len() + 1];
    for (at, node) in nodes.iter().enumerate().rev() {
        next_numbers[at] = node.item().and_then(|item| item.number).or(next_numbers[at + 1]);
    }
    let mut kept: Vec<Node> = Vec::new();
    for (node, next_number) in nodes.into_iter().zip(next_numbers) {
        match kept.last_mut() {
            Some(Node::Item(host)) if belongs_to(host, &node, next_number) => host.body.push(node),
            _ => kept.push(node),
        }
    }
    kept
}

fn belongs_to(host: &Item, node: &Node, next_number: Option<usize>) -> bool {
    let list_goes_on = host.number.is_some_and(|number| next_number == Some(number + 1));
    match node {
        Node::Item(item) if item.checkbox.is_some() || says_step(item) => false,
        _ if says_step(host) => true,
        Node::Item(item) => list_goes_on && item.number.is_none(),
        Node::Code(_) => true,
        _ => list_goes_on,
    }
}

pub fn says_step(item: &Item) -> bool {
    Labelled::of(&item.text.plain).says_step
}

/// "**Step 2: Build**" and "**2. Build**" are items, with no list around them.
fn bold_step_as_item(node: Node) -> Node {
    let Node::Paragraph(text) = node else { return node };
    let is_bold = text.bold.start == 0 && text.bold.end > 0;
    match Labelled::of(&text.plain)
        .number
        .filter(|_| is_bold)
        .and_then(|number| number.rsplit('.').next()?.parse().ok())
    {
        Some(number) => Node::Item(Item { number: Some(number), checkbox: None, text, body: Vec::new() }),
        None => Node::Paragraph(text),
    }
}
