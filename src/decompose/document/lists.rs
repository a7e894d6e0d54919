//! Decides what a list is, and what each of its items is.

use super::commands::has_inline_command;
use super::inline::unmarked_command;
use super::lead::{Lead, Use};
use super::phrases::{Phrase, Wording};
use super::section::{Role, says_step};
use super::shell::is_shell_block;
use super::step::{Form, Place, Step};
use super::text::{Text, field, instructs, is_imperative, outer_chars, sentences};
use super::title::Labelled;
use super::tree::{Checkbox, Item, Node, visit};
use super::walk::{Walker, gives_steps, list_at};

/// A list shows what it is within this many items.
const MOST_SAMPLED: usize = 40;
/// A parent item of more words than this is a step with details, not the name of a group.
const LONGEST_GROUP_NAME: usize = 12;

impl<'d> Walker<'d> {
    /// Takes the list's steps, and says whether it is a list of steps. `is_detail` where it follows an instruction.
    pub fn list(&mut self, items: &[&'d Item], place: Place, lead: Option<&Text>, is_detail: bool) -> bool {
        let is_ruled_out = lead.is_some_and(|lead| {
            // "Do not rush." is advice, and not about the list under it.
            let points_on = !lead.plain.ends_with('.')
                || Wording::of(&lead.plain).has(Phrase::Forbids)
                || [" following", " these", " below"].iter().any(|word| lead.plain.contains(word));
            points_on && Lead::of(&lead.plain).is_forbidden()
                || [" not:", " will:", "ever:"].iter().any(|ending| lead.plain.to_lowercase().ends_with(ending))
        });
        let boxes = items.iter().filter(|item| holds_checkbox(item)).count();
        let is_choice = boxes == 0 && lead.is_some_and(|lead| Wording::of(&lead.plain).has(Phrase::Choice));
        if place.role == Role::Excluded
            || is_ruled_out
            || is_choice && (is_detail || !items.iter().any(|item| has_command(item)))
        {
            return false;
        }
        let is_offered = lead.is_some_and(|lead| {
            lead.plain.ends_with(':') && matches!(Lead::of(&lead.plain).usage, Use::Conditional | Use::Alternative)
        });
        let place = Place {
            is_variant: place.is_variant || is_choice,
            is_occasional: place.is_occasional || is_offered,
            ..place
        };
        let is_work = matches!(place.role, Role::Work | Role::Phase | Role::Actions) && !is_detail;
        let is_steps = gives_steps(place.role) && (is_work || self.are_instructions(items, place, is_detail));
        if boxes == 0 && !is_steps {
            return false;
        }
        let (place, first) = (self.open("", None, place), self.found.steps.len());
        for &item in items {
            let has_box = holds_checkbox(item);
            let needs_verb = boxes > 0 || !is_work && item.number.is_none();
            if !has_box
                && self.is_outcome(item)
                && let Some(above) = self.found.steps[first..].last_mut()
            {
                above.outcomes.push(&item.text);
            } else if has_box
                || is_steps && !is_remark(item) && (!needs_verb || self.asks(item) || boxes == 0 && !is_statement(item))
            {
                let is_among_boxes = boxes > 0 && is_imperative(self.lexicon, &item.text.plain);
                self.item(item, Place { is_among_boxes, ..place });
            } else {
                self.found.notes.push(&item.text);
            }
        }
        true
    }

    /// "Your browser will open", "After that you should see the form".
    fn is_outcome(&self, item: &Item) -> bool {
        let main = main_clause(&item.text.plain);
        let subject = main.split(' ').next().unwrap_or_default().to_lowercase();
        Wording::of(main).has(Phrase::Outcome)
            && (Wording::of(main).opens(Phrase::Statement) || ["a", "an", "you", "you'll", "your"].contains(&&*subject))
            && !has_children(item)
            && !has_command(item)
            && !Wording::of(main).has(Phrase::Duty)
            && !sentences(&item.text.plain).into_iter().skip(1).any(|sentence| instructs(self.lexicon, sentence))
    }

    fn are_instructions(&self, items: &[&Item], place: Place, is_detail: bool) -> bool {
        let sample = &items[..items.len().min(MOST_SAMPLED)];
        // "Git: download it here" names something to have, and "`prod` is for …" one of the things to make.
        let is_need = |item: &Item| {
            let words = Labelled::of(&item.text.plain).words;
            (place.role == Role::Prerequisites && !is_imperative(self.lexicon, words)
                || is_detail && words.starts_with('`'))
                && !has_command(item)
        };
        let asking = sample.iter().filter(|item| !is_need(item) && self.asks(item)).count();
        let share = if sample[0].number.is_some() || place.is_under_action { 3 } else { 2 };
        // With no other steps, a numbered list in a procedure is its steps, though it tells who does what.
        let is_told = self.is_lenient && self.is_procedure && sample[0].number.is_some();
        is_told || asking * share >= sample.len() || sample.iter().any(|item| says_step(item) || has_shell_block(item))
    }

    /// Whether an item's own words or the items under it give an instruction.
    fn asks(&self, item: &Item) -> bool {
        let words = Labelled::of(&item.text.plain).words;
        let first = sentences(words).first().copied().unwrap_or_default();
        // "Create: `src/cart.ts`" names a file.
        let is_field = field(first).is_some_and(|(label, value)| !label.contains(' ') && value.starts_with('`'));
        // A bare link names a page, whatever its first word.
        let is_name = is_field || item.text.is_link && item.number.is_none();
        has_command(item)
            || words.starts_with("sudo ")
            || !is_name && instructs(self.lexicon, first)
            || sentences(words).get(1).is_some_and(|second| is_imperative(self.lexicon, second))
            || Wording::of(first).words <= 4
                && item.body.iter().find_map(Node::item).is_some_and(|child| self.asks(child))
    }

    fn item(&mut self, item: &'d Item, place: Place) {
        let is_done =
            item.checkbox == Some(Checkbox::Ticked) || item.text.is_struck || is_marked_done(&item.text.plain);
        let has_inner_boxes = item.body.iter().any(|node| matches!(node, Node::Item(child) if holds_checkbox(child)));
        let name = item.text.plain.trim_end_matches(':');
        let role =
            if has_children(item) && Wording::of(name).words <= 3 { Role::of(self.lexicon, name) } else { Role::Plain };
        if is_done && !has_inner_boxes || role == Role::Excluded {
            return;
        }
        let place = if role == Role::Recovery { Place { role, ..place } } else { place };
        let is_group = has_inner_boxes || item.checkbox.is_none() && !says_step(item) && self.has_substeps(item, place);
        let form = if item.checkbox.is_some() { Form::Checkbox } else { Form::Item };
        let is_detail = |node: &&Node| !is_group || !matches!(node, Node::Item(_));
        if !is_group || has_command(item) && !is_done {
            let (body, text) = (item.body.iter().filter(is_detail).collect(), &item.text);
            let span = match item.body.first() {
                Some(Node::Code(code)) if text.plain.is_empty() => code.span,
                _ if text.plain.trim().is_empty() => return,
                _ => text.span,
            };
            self.found.steps.push(Step {
                span,
                number: item.number,
                body,
                ..Step::in_text(form, place, &text.plain, text)
            });
        }
        if !is_group {
            return;
        }
        let place = self.open(name, item.number, place);
        let mut rest = &item.body[..];
        while let Some(node) = rest.first() {
            let mut length = 1;
            if let Node::Item(first) = node {
                let items = list_at(rest, first);
                length = items.len();
                let role = if is_done { Role::Background } else { place.role };
                if !self.list(&items, Place { role, ..place }, None, false) {
                    self.keep(&rest[..length], None);
                }
            }
            rest = &rest[length..];
        }
    }

    /// Whether the items under it are steps, and not notes, file names or alternatives.
    fn has_substeps(&self, item: &Item, place: Place) -> bool {
        let children: Vec<&Item> = item.body.iter().filter_map(Node::item).collect();
        let wording = Wording::of(&item.text.plain);
        let is_option = |child: &&Item| {
            let wording = Wording::of(&child.text.plain);
            wording.opens(Phrase::Condition) || wording.opens(Phrase::Alternative) || wording.opens(Phrase::Variant)
        };
        let asking = children
            .iter()
            .take(MOST_SAMPLED)
            .filter(|child| !is_option(child) && !is_remark(child) && self.asks(child))
            .count();
        let is_name = !instructs(self.lexicon, &item.text.plain);
        let is_numbered = children.first().is_some_and(|child| child.number.is_some());
        let is_short = wording.words <= LONGEST_GROUP_NAME || is_numbered || item.text.plain.ends_with(':');
        let names_work =
            is_name && wording.words <= 3 && matches!(place.role, Role::Work | Role::Actions) && children.len() > 1;
        !wording.has(Phrase::Choice)
            && (names_work
                || is_short && asking > usize::from(!is_name) && 2 * asking >= children.len().min(MOST_SAMPLED))
    }
}

/// Among instructions, "Changelog" is one more thing to do, but "This takes a while" is not.
fn is_statement(item: &Item) -> bool {
    let words = &item.text.plain;
    let main = main_clause(words);
    let has_verb = [" is ", " are ", " was ", " will ", " has ", " should "].iter().any(|verb| main.contains(verb));
    Wording::of(main).opens(Phrase::Statement) || has_verb || !words.contains(' ') && words.contains(['`', '/'])
}

fn main_clause(words: &str) -> &str {
    words.split_once(", ").filter(|_| Wording::of(words).opens(Phrase::Opening)).map_or(words, |(_, main)| main)
}

fn has_command(item: &Item) -> bool {
    let words = Labelled::of(&item.text.plain).words;
    has_shell_block(item) || has_inline_command(words) || unmarked_command(words).is_some()
}

fn has_children(item: &Item) -> bool {
    item.body.iter().any(|node| matches!(node, Node::Item(_)))
}

fn holds_checkbox(item: &Item) -> bool {
    let mut found = item.checkbox.is_some();
    for node in item.body.iter().filter(|_| item.checkbox.is_none()) {
        visit(node, &mut |inner| found |= matches!(inner, Node::Item(Item { checkbox: Some(_), .. })));
    }
    found
}

pub fn has_shell_block(item: &Item) -> bool {
    item.body.iter().any(is_shell_block)
}

/// A prohibition, a note, or another way to do the step above.
fn is_remark(item: &Item) -> bool {
    let wording = Wording::of(&item.text.plain);
    let is_postponed = [" until ", " before "].iter().any(|link| item.text.plain.contains(link))
        && item.number.is_some()
        && !wording.has(Phrase::Forbids)
        && item.body.is_empty();
    let opening = item.text.plain.split([' ', ':', ',', '!']).next().unwrap_or_default().to_lowercase();
    let is_labelled_note = field(&item.text.plain).is_some_and(|(label, _)| Wording::of(label).is(Phrase::Aside));
    wording.is_ban() && !is_postponed
        || is_labelled_note && !(item.number.is_some() && has_command(item))
        || item.text.plain.starts_with('(') && outer_chars(&item.text.plain).count() == 1 && !has_command(item)
        || matches!(&*opening, "or" | "either") && item.number.is_none()
        || wording.opens(Phrase::Aside)
            && !has_shell_block(item)
            && (item.number.is_none() && opening != "consider" || matches!(&*opening, "you" | "congratulations"))
}

/// "Add search ✅", "Add search (done)", "DONE: add search".
fn is_marked_done(words: &str) -> bool {
    let status =
        words.rsplit_once(['(', '[', '—', '–']).map(|(_, status)| status).or(field(words).map(|(label, _)| label));
    words.trim_end_matches('\u{fe0f}').ends_with(['✅', '✔', '✓'])
        || status.is_some_and(|status| Wording::of(status).is(Phrase::Finished))
}
