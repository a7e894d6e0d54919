//! The words before a block say whether it is to be run.

use super::inline::MOST_SPANS;
use super::phrases::{Phrase, Wording};
use super::text::{code_spans, code_within, field, sentences};
use super::tree::Node;

/// What the words before a block make of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Use {
    #[default]
    Run,
    /// Only in some cases.
    Conditional,
    /// One for each system or tool.
    Variant,
    Alternative,
    Example,
    Output,
    /// The paragraph says to run it, but also forbids something.
    Suspect,
    Forbidden,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Lead {
    pub usage: Use,
    pub says_run: bool,
    /// It says how to undo the work, or what to do if that fails.
    pub is_undoing: bool,
    pub names_folder: bool,
    /// It says to put something in a file.
    pub fills_file: bool,
}

impl Lead {
    pub fn of(paragraph: &str) -> Self {
        let sentences = sentences(paragraph);
        let Some(&last) = sentences.last() else { return Self::default() };
        let whole = Wording::of(paragraph);
        let wording_of = |sentence: &str| if sentences.len() == 1 { whole } else { Wording::of(sentence) };
        let wording = wording_of(last);
        let lower = last.to_lowercase();
        let says_run = lower
            .split(|c: char| !c.is_alphabetic())
            .any(|word| matches!(word, "run" | "running" | "execute" | "command" | "commands"));
        // "Do not run `x`" forbids its own code, and not the block after the next sentence.
        let forbids_block = |sentence: &&str| {
            wording_of(sentence).has(Phrase::Forbids) && (!sentence.contains('`') || sentence.ends_with(':'))
        };
        let is_output = (wording.opens(Phrase::Output) || wording.ends(Phrase::Output) && wording.words <= 4)
            && !says_run
            || [
                "should see",
                "will see",
                "should print",
                "should show",
                "output should",
                "output will",
                "output like",
                "following output",
                "output similar",
                "output looks",
                "should return",
                "should output",
            ]
            .iter()
            .any(|words| lower.contains(words));
        let is_undoing = whole.opens(Phrase::Undoing)
            || wording.opens(Phrase::Undoing)
            || wording.is(Phrase::Recovery)
            || field(paragraph).is_some_and(|(label, _)| Wording::of(label).is(Phrase::Recovery));
        let is_conditional = [whole, wording]
            .into_iter()
            .chain(field(last).map(|(_, value)| Wording::of(value)))
            .any(|wording| wording.opens(Phrase::Condition));
        let usage = match () {
            () if says_run && !forbids_block(&last) && sentences.iter().any(forbids_block) => Use::Suspect,
            () if sentences.iter().any(forbids_block) || wording.is_ban() && !lower.contains(" run ") => Use::Forbidden,
            () if is_output => Use::Output,
            () if whole.opens(Phrase::Alternative)
                || wording.opens(Phrase::Alternative)
                || wording.ends(Phrase::Alternative) =>
            {
                Use::Alternative
            }
            () if wording.opens_or_ends(Phrase::Example)
                || ["look like", "looks like", "look something", "example of", "an example"]
                    .iter()
                    .any(|words| lower.contains(words)) =>
            {
                Use::Example
            }
            () if wording.has(Phrase::Choice)
                || (wording.opens(Phrase::Variant) || wording.opens(Phrase::Opening)) && names_variant(last) =>
            {
                Use::Variant
            }
            () if is_undoing || is_conditional || is_offer(last) => Use::Conditional,
            () => Use::Run,
        };
        Self {
            usage,
            says_run,
            is_undoing,
            names_folder: says_run && names_folder(last),
            fills_file: !says_run && fills_file(&lower),
        }
    }

    pub fn is_forbidden(self) -> bool {
        self.usage == Use::Forbidden
    }

    /// Whether a paragraph and its shell block are a step of their own.
    pub fn allows_step(self, asks: bool, has_step_above: bool) -> bool {
        match self.usage {
            Use::Run | Use::Conditional | Use::Suspect => true,
            Use::Example => asks,
            Use::Variant => asks || !has_step_above,
            Use::Alternative | Use::Output | Use::Forbidden => false,
        }
    }
}

/// "On macOS", "Debian and Ubuntu", "Install with yarn", but not "Install npm packages".
pub fn names_variant(label: &str) -> bool {
    let name = label.split(':').next().unwrap_or_default().to_lowercase();
    let wording = Wording::of(&name);
    let is_set_off =
        || [" on ", " for ", " with ", " using ", " via "].iter().any(|link| format!(" {name}").contains(link));
    wording.words <= 5 && (wording.opens(Phrase::Variant) || wording.ends(Phrase::Variant) && is_set_off())
}

/// "add these lines to ~/.profile", "create it with the following contents".
fn fills_file(lower: &str) -> bool {
    let has = |any: &[&str]| any.iter().any(|words| lower.contains(words));
    let writes = lower
        .split([' ', ','])
        .any(|word| ["add", "append", "put", "paste", "insert", "modify", "edit"].contains(&word));
    has(&["following content", "this content", "these contents"])
        || writes && has(&[" line", " file", "shrc", "profile", ".env", ".conf", "/etc/", "crontab"])
}

/// It says what can be done, and not that it must be.
pub fn is_offer(sentence: &str) -> bool {
    let lower = sentence.to_lowercase();
    ["possible to", "you may need", "you might need", "you may want", "you might want"]
        .iter()
        .any(|words| lower.contains(words))
        || lower.contains("if ") && lower.contains(", you can ")
}

/// "Run `make` in `web/ui`", "from the `web` folder".
pub fn names_folder(sentence: &str) -> bool {
    code_spans(sentence).take(MOST_SPANS).any(|span| {
        let name = code_within(&sentence[span.clone()]);
        let before = sentence[..span.start].trim_end().trim_end_matches(" the");
        let link = before.rsplit(' ').next().unwrap_or_default();
        let is_folder = [" folder", " directory", " dir"].iter().any(|noun| sentence[span.end..].starts_with(noun))
            || name.contains('/')
                && !name.contains(['.', ' '])
                && (link.len() == before.len() || before.strip_suffix(link).is_some_and(|rest| rest.ends_with("` ")));
        is_folder && ["in", "from", "inside", "within"].iter().any(|word| link.eq_ignore_ascii_case(word))
    })
}

/// A warning such as "> Do not run this".
pub fn forbids_block(node: &Node) -> bool {
    matches!(node, Node::Quote(inner) if matches!(inner.last(), Some(Node::Paragraph(text)) if Lead::of(&text.plain).is_forbidden()))
}
