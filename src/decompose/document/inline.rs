//! A code span is a command only where its sentence says to run it.

use super::phrases::{Phrase, Wording, is_program, is_word_of};
use super::shell::{could_be_command, opens_with_program};
use super::text::{code_spans, code_within};
use super::title::Labelled;

/// No more code spans of one sentence are looked at.
pub const MOST_SPANS: usize = 16;
const RUN_VERBS: [&str; 7] = ["run", "running", "rerun", "re-run", "execute", "executing", "invoke"];
/// What may stand between "run" and its command.
const FILLERS: [&str; 6] = ["the", "command", "following", "this", "script", "again"];
/// Before "run", these make it a description: "the job will run `x`", "after running `x`".
const DESCRIBES: [&str; 20] = [
    "will", "would", "that", "which", "it", "they", "when", "after", "before", "while", "is", "are", "was", "been",
    "from", "without", "have", "could", "may", "might",
];
/// A sentence that opens with one of these is about text, so a command in it is only mentioned.
const WRITING_VERBS: [&str; 14] = [
    "document",
    "implement",
    "mention",
    "describe",
    "support",
    "rename",
    "configure",
    "extend",
    "write",
    "fix",
    "allow",
    "teach",
    "explain",
    "refactor",
];

/// A sentence that opens with one of these tells what something else does.
const TELLING_VERBS: [&str; 10] =
    ["builds", "runs", "creates", "uploads", "installs", "starts", "calls", "invokes", "executes", "uses"];
/// A command that closes a sentence which opens with one of these is the way to do it.
const SHOWING_VERBS: [&str; 12] =
    ["check", "list", "get", "view", "inspect", "create", "tag", "push", "build", "install", "restart", "publish"];

pub struct InlineCommand<'a> {
    pub text: &'a str,
    /// The sentence says "run", and does not only show the command.
    pub is_explicit: bool,
}

pub fn commands(sentence: &str) -> Vec<InlineCommand<'_>> {
    if !sentence.contains('`') {
        return Vec::new();
    }
    let sentence = Labelled::of(sentence).words;
    let opening = sentence.split(' ').next().unwrap_or_default().to_lowercase();
    let (mut found, mut previous_end): (Vec<InlineCommand>, _) = (Vec::new(), None);
    for span in code_spans(sentence).take(MOST_SPANS) {
        let (before, text, after) =
            (&sentence[..span.start], code_within(&sentence[span.clone()]), &sentence[span.end..]);
        let wording = Wording::of(before);
        let clause = Wording::of(before.rsplit([',', ';', '(']).next().unwrap_or_default());
        let is_negated = clause.has(Phrase::Ban) && !clause.has(Phrase::Reminder)
            || wording.is_ban()
            || wording.has(Phrase::Forbids)
            || before.to_lowercase().trim_end().ends_with("not");
        let is_other_way = wording.opens(Phrase::Alternative)
            || clause.opens(Phrase::Alternative)
            || wording.ends(Phrase::Alternative)
            || previous_end.is_some_and(|end| {
                Wording::of(sentence[end..span.start].rsplit([',', ';']).next().unwrap_or_default())
                    .has(Phrase::Alternative)
            });
        let is_other_way = is_other_way || before.contains(" also ") && !says_run(before, &opening);
        let is_example = clause.has(Phrase::Example)
            || before
                .rsplit_once('(')
                .is_some_and(|(_, aside)| !aside.contains(')') && Wording::of(aside).has(Phrase::Example));
        if is_negated
            || is_other_way
            || is_example
            || wording.opens(Phrase::Aside) && !wording.opens(Phrase::Reminder) && opening != "remember"
        {
            break;
        }
        let is_known = opens_with_program(text.trim_start_matches("$ "));
        let is_full = is_known && (text.contains(' ') || text.contains('/'));
        let between = previous_end.map(|end| sentence[end..span.start].trim_matches([' ', ',']));
        let goes_on =
            between.is_some_and(|between| matches!(between, "" | "and" | "then" | "and then" | "followed by" | "&&"));
        let is_alone = before.is_empty()
            && after.trim_matches([' ', '.']).chars().next().is_none_or(|next| "(-–—".contains(next))
            || before.is_empty() && is_full && after.starts_with(" to ");
        let is_told = TELLING_VERBS.contains(&&*opening);
        // "Write the marker: `echo ok > done`" is no writing about a command.
        let is_mentioned = WRITING_VERBS.contains(&&*opening) && !(before.ends_with(": ") && text.contains(" >"));
        let is_shown = is_full && !is_told && !is_mentioned && shows_command(before, after, &opening);
        let is_explicit =
            says_run(before, &opening) && could_be_command(text.trim_start_matches("$ ")) && is_runnable(text, after);
        if is_explicit
            || is_shown
            || goes_on && is_known
            || is_known && is_check(before, after)
            || is_alone
                && (is_full
                    || after.is_empty()
                        && text.contains(' ')
                        && could_be_command(text)
                        && !text.contains(['(', ':', '=']))
        {
            found.push(InlineCommand { text, is_explicit });
            previous_end = Some(span.end);
        }
    }
    found
}

/// "Run `x`", "publish it by running `x`", "then run the command `x`".
fn says_run(before: &str, opening: &str) -> bool {
    let lower = before.to_lowercase();
    let clause = lower.trim_end_matches([':', ' ']).rsplit([':', ',']).next().unwrap_or_default();
    let words = clause.split([' ', '(']).filter(|word| !word.is_empty()).rev();
    let mut words = words.skip_while(|word| FILLERS.contains(word));
    let (Some(verb), previous, earlier) = (words.next(), words.next(), words.next()) else { return false };
    let is_duty =
        matches!(earlier, Some("need" | "have" | "sure" | "forget" | "remember" | "want" | "is" | "recommended"));
    RUN_VERBS.contains(&verb)
        && match previous {
            None => true,
            Some("to") => is_duty,
            Some(previous) => {
                !DESCRIBES.contains(&previous)
                    && (verb != "running" || previous == "by" || previous == "try")
                    && (!WRITING_VERBS.contains(&opening) || matches!(previous, "and" | "then" | "by"))
            }
        }
}

/// "Tag it: `git tag v2`", "build with `make all`", "run the suite (`npm test`)".
fn shows_command(before: &str, after: &str, opening: &str) -> bool {
    let before = before.trim_end();
    let last = before.rsplit(' ').next().unwrap_or_default().to_lowercase();
    let is_in_brackets = before.ends_with('(') && after.starts_with(')');
    let is_substitution = matches!(opening, "replace" | "swap") && last == "with";
    before.ends_with([':', '—', '–', '→'])
        || last == "-"
        || is_in_brackets
        || matches!(after, "" | ".")
            && SHOWING_VERBS.contains(&opening)
            && before.ends_with(char::is_alphabetic)
            && !is_link(&last)
        || matches!(&*last, "with" | "using" | "via" | "use" | "do" | "type" | "command") && !is_substitution
}

fn is_link(word: &str) -> bool {
    Wording::of(word).is(Phrase::Opening)
        || ["of", "the", "a", "an", "about", "like", "than", "by", "and", "or", "that", "is", "runs", "around"]
            .contains(&word)
}

/// "`make test` passes", "make sure that `make test` succeeds".
fn is_check(before: &str, after: &str) -> bool {
    let before = before.to_lowercase();
    ["", "ensure", "make sure", "verify", "confirm", "check"].contains(&before.trim_end().trim_end_matches(" that"))
        && [" passes", " succeeds", " must pass", " is green"].iter().any(|verb| after.starts_with(verb))
}

/// An item that is a command from end to end, with no backticks: "git push origin main".
pub fn unmarked_command(words: &str) -> Option<&str> {
    let mut parts = words.split(' ');
    let (program, second) = (parts.next()?, parts.next()?);
    let is_prose = words.contains(['`', ',', '('])
        || words.ends_with(':')
        || parts.any(|word| is_link(word) || ["it", "all", "new", "your"].contains(&word));
    (is_program(program) && is_word_of(Phrase::Subcommand, second) && !is_prose).then_some(words)
}

/// A lone word is a command after "run" unless it names something: "run the `deploy` workflow".
fn is_runnable(text: &str, after: &str) -> bool {
    let noun = after.split([' ', ',', '.']).nth(1).unwrap_or_default();
    let names_thing = !text.contains([' ', '/'])
        && matches!(
            noun,
            "command"
                | "workflow"
                | "job"
                | "playbook"
                | "pipeline"
                | "action"
                | "task"
                | "target"
                | "test"
                | "tests"
                | "function"
        );
    !names_thing
        && !text.contains("()")
        && ![".yml", ".yaml", ".sql", ".md"].iter().any(|ending| !text.contains(' ') && text.ends_with(ending))
}
