//! Decides what each heading and paragraph is: a step, a detail of one, a group or background.

use super::commands::has_inline_command;
use super::lead::{Lead, forbids_block, names_variant};
use super::lists::has_shell_block;
use super::phrases::{Phrase, Wording};
use super::section::{Role, Section, names_action};
use super::shell::{Script, is_shell_block};
use super::step::{Form, Found, Group, Place, Step};
use super::text::{Text, field, instructs, is_imperative, sentences};
use super::title::Labelled;
use super::tree::{Code, Item, Node};
use crate::decompose::lexicon::Lexicon;

/// A paragraph of more words than this is no label for what follows it.
const LONGEST_LABEL: usize = 6;

/// A block is looked at with so many of the blocks above it, in case one forbids it.
const MOST_WARNINGS: usize = 8;

pub struct Walker<'d> {
    pub lexicon: &'d Lexicon,
    pub found: Found<'d>,
    /// Whether headings such as "Rules" are overruled, since the document has no steps elsewhere.
    pub is_lenient: bool,
    /// Whether a heading so far has called it a procedure.
    pub is_procedure: bool,
}

impl<'d> Walker<'d> {
    pub fn open(&mut self, title: &'d str, number: Option<usize>, place: Place) -> Place {
        self.found.groups.push(Group { title, outer: place.group, number });
        Place { group: Some(self.found.groups.len() - 1), ..place }
    }

    /// `is_title` for the heading of the whole document, which is no group.
    pub fn section(&mut self, section: &'d Section, outer: Place, is_title: bool) {
        let heading = section.heading.as_ref();
        let name = heading.map_or("", |heading| &heading.plain);
        let labelled = Labelled::of(name);
        self.is_procedure |= Wording::of(name).has(Phrase::Procedure);
        let own_role = match section.role {
            Role::Work if is_title && Wording::of(name).has(Phrase::Procedure) => Role::Plain,
            role @ (Role::Work | Role::Actions) => role,
            _ if is_title => Role::Plain,
            Role::Background if self.is_lenient => Role::Plain,
            // With a script under it, such a heading names what the script works on.
            Role::Background
                if Wording::of(labelled.words).is(Phrase::Subject) && section.nodes.iter().any(is_shell_block) =>
            {
                Role::Plain
            }
            role => role,
        };
        let is_action = own_role == Role::Plain && names_action(self.lexicon, labelled.words);

        let role = own_role.within(outer.role);
        let is_occasional = outer.is_occasional || !self.found.steps.is_empty() && names_occasion(&labelled);
        let runs_always = outer.runs_always || !is_title && super::cleanup::is_section_of_them(section);
        let is_under_heading = heading.is_some();
        let place = Place { role, is_under_action: is_action, is_under_heading, is_occasional, runs_always, ..outer };
        let is_numbered = labelled.number.is_some() && own_role == Role::Plain;
        let is_listed = own_role == Role::Plain && matches!(outer.role, Role::Work | Role::Phase | Role::Actions);
        let could_be_step = gives_steps(role) && (is_action || is_numbered || is_listed);

        let first = self.found.steps.len();
        let inner = if is_title || heading.is_none() { place } else { self.open(name, None, place) };
        let notes = self.found.notes.len();
        self.blocks(&section.nodes, inner);
        let own = &self.found.steps[first..];
        let has_undoing = own.iter().any(|step| step.place.role != role);
        // "Moving the data" may as well be a topic, so it needs an instruction or a block under it.
        let is_topic = !is_numbered
            && !is_listed
            && own.is_empty()
            && !section.nodes.iter().any(|node| node.code().is_some())
            && labelled.words.split(' ').next().is_some_and(|first| first.ends_with("ing"));
        let is_whole = could_be_step
            && !is_topic
            && !has_undoing
            && !is_title
            && heading_is_whole_step(section, own, is_numbered, is_action);
        let is_lone_block = matches!(own, [only] if only.text.is_none());
        if let Some(heading) =
            heading.filter(|_| is_whole && (section.sections.is_empty() || !own.is_empty()) || is_lone_block)
        {
            // The span lies on the instruction under the heading, where there is one.
            let span = own.first().map_or(heading.span, |first| first.span);
            self.found.steps.truncate(first);
            self.found.notes.truncate(notes);
            let body = section.nodes.iter().collect();
            let number = labelled.number.and_then(|number| number.parse().ok());
            self.found.steps.push(Step { number, body, ..Step::new(Form::Heading, place, name, span) });
        } else if let Some(first) =
            self.found.steps.get_mut(first).filter(|first| first.text.is_none() && heading.is_some() && !is_title)
        {
            // A block with no words above it is named by the heading.
            (first.form, first.words) = (Form::Heading, name);
        }
        let has_variants = section.sections.iter().filter(|section| is_variant(section)).count() > 1;
        let is_only = |sections: &[Section]| heading.is_none() && sections.len() == 1;
        for (at, subsection) in section.sections.iter().enumerate() {
            let opens_document = heading.is_none()
                && at == 0
                && subsection.nodes.iter().all(|node| !matches!(node, Node::Item(_)))
                && !subsection.sections.is_empty();
            let is_title = opens_document
                || is_only(&section.sections) && (self.found.steps.is_empty() && !Self::is_role(subsection));
            let is_variant = inner.is_variant || has_variants && is_variant(subsection);
            self.section(subsection, Place { is_variant, ..inner }, is_title);
        }
    }

    /// A document may be one "Rollback" section, or one "Out of scope".
    fn is_role(section: &Section) -> bool {
        section.sections.is_empty() && matches!(section.role, Role::Excluded | Role::Phase)
    }

    /// The blocks of a section, in order.
    fn blocks(&mut self, nodes: &'d [Node], outer: Place) {
        let mut place = outer;
        // The step that a block with no instruction of its own belongs to.
        let mut host: Option<usize> = None;
        let mut at = 0;
        while let Some(node) = nodes.get(at) {
            let (count, rest) = (self.found.steps.len(), &nodes[at + 1..]);
            let mut length = 1;
            match node {
                Node::Item(first) => {
                    let mut items = list_at(&nodes[at..], first);
                    // The steps may go on straight after a list of notes.
                    if place.role == Role::Background && outer.role != Role::Background {
                        let is_note = |item: &&&Item| {
                            !has_shell_block(item) && item.checkbox.is_some() == first.checkbox.is_some()
                        };
                        items.truncate(1 + items[1..].iter().take_while(is_note).count());
                    }
                    length = items.len();
                    let lead = at.checked_sub(1).and_then(|before| nodes[before].paragraph());
                    let is_detail =
                        host.is_some_and(|host| lead.is_some_and(|lead| self.found.steps[host].span == lead.span));
                    if !self.list(&items, place, lead, is_detail) {
                        self.keep(&nodes[at..at + length], host.filter(|_| is_detail));
                    }
                    if self.found.steps.len() > count
                        && is_detail
                        && let Some(lead) = host
                    {
                        // An instruction with steps under it only announces them.
                        if !has_inline_command(self.found.steps[lead].words) {
                            self.found.steps.remove(lead);
                        }
                        host = Some(self.found.steps.len() - 1);
                    }
                    if !matches!(place.role, Role::Recovery | Role::Phase) {
                        place = outer;
                    }
                }
                Node::Paragraph(text) if let Some(labelled) = self.label(text, rest, outer) => {
                    place = labelled;
                    host = host.filter(|_| place.role == outer.role);
                }
                Node::Paragraph(text) => {
                    let code = rest.first().and_then(Node::code);
                    length += rest.iter().take_while(|node| matches!(node, Node::Code(_))).count();
                    match self.instruction(text, code, rest.first(), place, host) {
                        Some(words) => {
                            let body = nodes[at + 1..at + length].iter().collect();
                            let place = if Lead::of(&text.plain).is_undoing {
                                Place { role: Role::Recovery, ..place }
                            } else {
                                place
                            };
                            self.found.steps.push(Step { body, ..Step::in_text(Form::Prose, place, words, text) });
                        }
                        None => self.keep(&nodes[at..at + length], host),
                    }
                }
                Node::Code(code)
                    if host.is_none()
                        && gives_steps(place.role)
                        && !nodes[..at].iter().rev().take(MOST_WARNINGS).any(forbids_block)
                        && Script::of(code, false).is_some() =>
                {
                    let words = code.text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default();
                    self.found.steps.push(Step { body: vec![node], ..Step::new(Form::Prose, place, words, code.span) });
                }
                Node::Quote(inner)
                    if inner.iter().any(|node| matches!(node, Node::Item(item) if item.checkbox.is_some())) =>
                {
                    self.blocks(inner, place);
                }
                _ => self.keep(std::slice::from_ref(node), host),
            }
            if self.found.steps.len() > count {
                host = Some(self.found.steps.len() - 1);
            }
            at += length;
        }
    }

    /// The place under a short line that acts as a heading: "**Backend**", "Files:".
    fn label(&mut self, text: &'d Text, rest: &[Node], outer: Place) -> Option<Place> {
        let is_short = Wording::of(&text.plain).words <= LONGEST_LABEL && !text.plain.contains('`');
        let heads_list = matches!(rest.first(), Some(Node::Item(_))) && !text.plain.ends_with('.');
        if !is_short || !heads_list && !text.is_all_bold() {
            return None;
        }
        let name = text.plain.trim_end_matches(':');
        let role = Role::of(self.lexicon, name);
        if !heads_list && !matches!(role, Role::Recovery | Role::Excluded | Role::Actions | Role::Phase) {
            return None;
        }
        // "Steps:" under a heading is that heading's own list.
        let role = if role == Role::Work && outer.is_under_heading && !Wording::of(name).has(Phrase::Next) {
            Role::Plain
        } else {
            role
        };
        let place = Place { role: role.within(outer.role), ..outer };
        (role != Role::Plain || !is_imperative(self.lexicon, name) || text.is_all_bold())
            .then(|| self.open(name, None, place))
    }

    /// The sentence that makes a paragraph a step, with the block after it.
    fn instruction(
        &self,
        text: &'d Text,
        code: Option<&Code>,
        next: Option<&Node>,
        place: Place,
        host: Option<usize>,
    ) -> Option<&'d str> {
        if !gives_steps(place.role) {
            return None;
        }
        let sentences = sentences(&text.plain);
        let (&first, &last) = (sentences.first()?, sentences.last()?);
        let asks = |sentence: &&str| instructs(self.lexicon, sentence);
        let host = host.map(|host| &self.found.steps[host]);
        let is_label =
            field(first).is_some_and(|(label, _)| !is_imperative(self.lexicon, label) || !label.contains(' '));
        let explains_box = host.is_some_and(|host| host.form == Form::Checkbox) && is_label;
        let lead = Lead::of(&text.plain);
        if let Some(code) = code.filter(|_| !explains_box) {
            let is_shell = Script::of(code, lead.says_run).is_some();
            let title = sentences.iter().rev().copied().find(asks);
            if is_shell && lead.allows_step(title.is_some(), host.is_some()) {
                // "Run:" under a sentence with no block belongs to that sentence.
                let only_says_run = Wording::of(&text.plain).words <= 2 && lead.says_run;
                return Some(title.unwrap_or(last))
                    .filter(|_| !(only_says_run && host.is_some_and(|host| host.body.is_empty())));
            }
            return title
                .filter(|title| {
                    !is_shell && place.role != Role::Recovery && !Wording::of(title).opens(Phrase::Alternative)
                })
                .filter(|&title| title == first || title == last);
        }
        if explains_box || place.role == Role::Recovery && !has_inline_command(&text.plain) {
            return None;
        }
        let wording = Wording::of(first);
        let is_conditional = wording.opens(Phrase::Condition) || wording.opens(Phrase::Alternative);
        let announces =
            last.to_lowercase().contains("follow") && next.map_or(last.ends_with(':'), |next| next.item().is_some());
        let commanded = sentences.iter().copied().find(|sentence| has_inline_command(sentence) && asks(sentence));
        let opens_by_asking = !is_label && !is_conditional && !announces && asks(&first);
        // A plain instruction under a step with a block explains that block.
        let explains_block = host.is_some_and(|host| host.form == Form::Prose && !host.body.is_empty())
            && ["Replace ", "Make sure ", "Be sure ", "Substitute ", "Use "].iter().any(|verb| first.starts_with(verb));
        Some(first)
            .filter(|_| opens_by_asking && !explains_block)
            .or(commanded.filter(|_| !is_conditional || place.role == Role::Recovery))
    }

    /// Blocks that are no step go to the step above them, or else to the plan's notes.
    pub fn keep(&mut self, nodes: &'d [Node], host: Option<usize>) {
        match host {
            Some(host) => self.found.steps[host].body.extend(nodes),
            None => self.found.notes.extend(nodes.iter().flat_map(|node| match node {
                Node::Paragraph(text) | Node::Item(Item { text, checkbox: None, .. }) => Some(text),
                Node::Quote(inner) => inner.first().and_then(Node::paragraph),
                _ => None,
            })),
        }
    }
}

/// "macOS", "Option 2: from source".
fn is_variant(section: &Section) -> bool {
    section.heading.as_ref().is_some_and(|heading| names_variant(&heading.plain))
}

/// A numbered "Restore the dump" is in its turn, and "Restore" among other sections is not.
fn names_occasion(heading: &Labelled) -> bool {
    let aside = heading.words.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    heading.number.is_none() && Wording::of(heading.words).opens(Phrase::Occasional)
        || aside.is_some_and(|(_, aside)| Wording::of(aside).opens(Phrase::Condition))
}

pub fn gives_steps(role: Role) -> bool {
    !matches!(role, Role::Background | Role::Record | Role::Excluded)
}

/// Whether what stands under a heading is one piece of work, which the heading names.
fn heading_is_whole_step(section: &Section, own: &[Step], is_numbered: bool, is_action: bool) -> bool {
    let has_boxes = section.nodes.iter().any(|node| matches!(node, Node::Item(item) if item.checkbox.is_some()));
    let (items, blocks) = (
        own.iter().filter(|step| step.form != Form::Prose).count(),
        own.iter().filter(|step| step.has_shell_block()).count(),
    );
    let has_numbered_items = own.iter().any(|step| step.number.is_some());
    match () {
        () if has_boxes || has_numbered_items => false,
        () if is_numbered && is_action => true,
        () if is_numbered || is_action => items == 0 && (blocks <= 1 || is_numbered),
        () => {
            items == 0
                && blocks <= 1
                && !section.nodes.is_empty()
                && !section.nodes.iter().any(|node| matches!(node, Node::Item(_)))
        }
    }
}

/// The items at the start that are all numbered, or all not.
pub fn list_at<'d>(nodes: &'d [Node], first: &Item) -> Vec<&'d Item> {
    nodes.iter().map_while(Node::item).take_while(|item| item.number.is_some() == first.number.is_some()).collect()
}
