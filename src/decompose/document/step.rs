//! What the walk over a document finds: steps, and the groups that hold them.

use super::section::Role;
use super::shell::is_shell_block;
use super::text::Text;
use super::tree::Node;
use crate::plan::Span;

/// How a step was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Checkbox,
    Item,
    Heading,
    Prose,
}

/// Where in the document something stands.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub role: Role,
    /// The innermost group.
    pub group: Option<usize>,
    /// Its heading names an action.
    pub is_under_action: bool,
    pub is_under_heading: bool,
    /// Its section is one of several, such as one for each system.
    pub is_variant: bool,
    /// Its section is for some cases only, such as "Teardown" or "Hotfix (if needed)".
    pub is_occasional: bool,
    /// It is an instruction in a list of checkboxes.
    pub is_among_boxes: bool,
    /// Its section is to be done after a failure too.
    pub runs_always: bool,
}

pub struct Step<'d> {
    pub form: Form,
    pub place: Place,
    /// What its title is made from.
    pub words: &'d str,
    /// The item or paragraph that holds those words. A heading has none.
    pub text: Option<&'d Text>,
    pub span: Span,
    /// Its number in a list.
    pub number: Option<usize>,
    pub body: Vec<&'d Node>,
    /// The items after it that only tell what it leads to.
    pub outcomes: Vec<&'d Text>,
}

impl<'d> Step<'d> {
    pub fn new(form: Form, place: Place, words: &'d str, span: Span) -> Self {
        Self { form, place, words, text: None, span, number: None, body: Vec::new(), outcomes: Vec::new() }
    }

    /// A step whose words are in this item or paragraph.
    pub fn in_text(form: Form, place: Place, words: &'d str, text: &'d Text) -> Self {
        Self { text: Some(text), ..Self::new(form, place, words, text.span) }
    }

    /// The paragraphs and items right under it.
    pub fn details(&self) -> impl Iterator<Item = &'d Text> {
        self.body.iter().filter_map(|node| node.text())
    }

    pub fn has_shell_block(&self) -> bool {
        self.body.iter().any(|node| is_shell_block(node))
    }
}

/// A heading, a parent item, or a list, which has no title.
pub struct Group<'d> {
    pub title: &'d str,
    pub outer: Option<usize>,
    /// A parent item's number in its own list.
    pub number: Option<usize>,
}

#[derive(Default)]
pub struct Found<'d> {
    pub steps: Vec<Step<'d>>,
    pub groups: Vec<Group<'d>>,
    /// Paragraphs and items that are no step and belong to none.
    pub notes: Vec<&'d Text>,
}

impl Found<'_> {
    /// The groups around a place, outermost first.
    pub fn path(&self, place: Place) -> Vec<usize> {
        let mut path: Vec<usize> = std::iter::successors(place.group, |&group| self.groups[group].outer).collect();
        path.reverse();
        path
    }
}
