//! Action items that are marked one by one in minutes: "Action: book the hall", "Sam to book the hall".

use super::phrases::{Phrase, Wording};
use super::section::Role;
use super::step::{Form, Place, Step};
use super::text::{Text, field, is_imperative, sentences};
use super::tree::{Checkbox, Item, Node};
use crate::decompose::lexicon::{Cue, Lexicon};
use crate::decompose::token::tokens;
use crate::decompose::words::WordsExt;

/// What follows "Action:", "TODO:" or "[ACTION]".
pub fn marked(words: &str) -> Option<&str> {
    let bracketed = || words.strip_prefix('[')?.split_once("] ");
    let (label, value) = field(words).or_else(bracketed)?;
    let wording = Wording::of(label);
    (wording.is(Phrase::Actions) || label == "TODO" || wording.opens(Phrase::Actions) && label.starts_with("ACTION"))
        .then_some(value)
}

/// Finds the marked action items among the nodes, and with `promises` also sentences in which someone takes work on.
pub fn collect<'d>(lexicon: &Lexicon, nodes: &'d [Node], promises: bool, steps: &mut Vec<Step<'d>>) {
    let mut is_under_mark = false;
    for node in nodes {
        let (text, body): (Option<&Text>, &[Node]) = match node {
            Node::Item(item) if item.checkbox == Some(Checkbox::Ticked) || item.text.is_struck => continue,
            Node::Item(Item { text, body, .. }) => (Some(text), body),
            Node::Paragraph(text) => (Some(text), &[]),
            Node::Quote(inner) => (None, inner),
            _ => continue,
        };
        let is_item = matches!(node, Node::Item(_));
        is_under_mark &= is_item;
        let mut push = |words, text: &'d Text| {
            let place = Place { role: Role::Actions, ..Place::default() };
            steps.push(Step::in_text(Form::Item, place, words, text));
        };
        if let Some(text) = text {
            let sentences = sentences(&text.plain);
            match sentences.iter().find_map(|sentence| marked(sentence)) {
                Some("") if is_item => {
                    body.iter().filter_map(Node::item).for_each(|child| push(&child.text.plain, &child.text));
                    continue;
                }
                Some("") => is_under_mark = true,
                Some(words) => push(words, text),
                None if is_under_mark => push(&text.plain, text),
                None => sentences
                    .into_iter()
                    .filter(|sentence| promises && is_promise(lexicon, sentence))
                    .take(1)
                    .for_each(|words| push(words, text)),
            }
        }
        collect(lexicon, body, promises, steps);
    }
}

/// "Sam to call the bank", "@sam will call the bank", "Sam: will call the bank".
fn is_promise(lexicon: &Lexicon, sentence: &str) -> bool {
    let sentence = &sentence[..sentence.floor_char_boundary(120)];
    let words = tokens(lexicon, sentence, 0..sentence.len());
    let is_name = |at: usize| {
        words[at].text.starts_with('@')
            || words[at].text.starts_with(char::is_uppercase) && words[at].is_content() && words[at].verb.is_none()
    };
    let name = (0..words.len().min(2)).take_while(|&at| is_name(at)).count();
    let rest = words.from(name + usize::from(words.word(name) == ":"));
    let rest = rest.from(usize::from(rest.word(0) == "i"));
    let is_link = rest.word(0) == "will" || rest.word(0) == "to" && words.word(name) != ":";
    name > 0
        && is_link
        && rest
            .get(1)
            .is_some_and(|verb| !verb.is([Cue::Be, Cue::Not]) && is_imperative(lexicon, &sentence[verb.start..]))
}
