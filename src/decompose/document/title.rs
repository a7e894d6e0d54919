//! The labels before a step's words, and its title.

use super::phrases::{Phrase, Wording};
use super::text::{code_spans, outer_chars, sentences};

/// A longer title is cut at the end of a clause.
const LONGEST_TITLE: usize = 100;
const SHORTEST_CUT: usize = 20;
const CLAUSE_ENDS: [&str; 15] = [
    ": ",
    "; ",
    " — ",
    " – ",
    " - ",
    " (",
    ", which ",
    " so that ",
    ", so ",
    " because ",
    ", and ",
    " while keeping ",
    " while preserving ",
    " in order to ",
    " by ",
];
/// Where a purpose starts, which a long title can do without.
const PURPOSES: [&str; 8] = [
    " to ensure ",
    " to make sure ",
    " to verify ",
    " to confirm ",
    " to avoid ",
    " to prevent ",
    " to reflect ",
    " to see ",
];
/// What is left hanging when the list or the block after a sentence is taken away, in the order in which it goes.
const LEAD_OUTS: &str = "- run, as follows, as below, as shown below, like so, like this, like, such as, including, \
                         for example, e.g, the following commands, the following command, the command below, \
                         running the following, by running, by executing, running, with, using, via, by, and run, in";

#[derive(Debug, Default)]
pub struct Labelled<'a> {
    /// The "2.1" of "2.1 Add the form" or of "Task 2.1: Add the form".
    pub number: Option<&'a str>,
    /// Whether the number follows "Step".
    pub says_step: bool,
    /// The "T004" of a task file, which stays in the title.
    pub id: Option<&'a str>,
    /// Marked `[P]`.
    pub is_parallel: bool,
    pub words: &'a str,
}

impl<'a> Labelled<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut labelled = Self { words: text.trim(), ..Self::default() };
        let start = text.trim_start_matches(|c: char| !c.is_ascii() && !c.is_alphanumeric() && c != '“' || c == ' ');
        let noun = start.get(..5).map(str::to_ascii_lowercase).filter(|noun| noun == "step " || noun == "task ");
        let (first, rest) = start[noun.as_ref().map_or(0, String::len)..].split_once(' ').unwrap_or_default();
        let label = first.trim_end_matches([':', '.', ')']);
        let rest = rest.trim_start_matches([' ', '-', '–', '—', ':']);
        let is_numeral = label.starts_with(|c: char| c.is_ascii_digit())
            && label
                .split('.')
                .all(|part| (1..=2).contains(&part.len()) && part.starts_with(|c: char| c.is_ascii_digit()));
        let is_outline = label.contains('.') && rest.starts_with(|c: char| c.is_uppercase() || c == '[' || c == '`');
        if is_numeral && (noun.is_some() || label.len() < first.len() || is_outline) {
            (labelled.number, labelled.words) = (Some(label), rest);
            labelled.says_step = noun.as_deref() == Some("step ");
        } else if is_id(label.trim_matches(['[', ']'])) {
            (labelled.id, labelled.words) = (Some(label.trim_matches(['[', ']'])), rest);
        } else if !start.is_empty() {
            labelled.words = start;
        }
        while let Some((tag, rest)) = labelled.words.strip_prefix('[').and_then(|rest| rest.split_once("] "))
            && (tag == "P" || is_id(tag))
        {
            labelled.is_parallel |= tag == "P";
            labelled.words = rest;
        }
        labelled
    }
}

/// "T004", "ENG-412".
pub fn is_id(word: &str) -> bool {
    let rest = word.trim_start_matches(|c: char| c.is_ascii_uppercase());
    let digits = rest.trim_start_matches('-').trim_end_matches(|c: char| c.is_ascii_lowercase());
    let is_task_like = rest.starts_with('-') || digits.len() > 2 || word.starts_with('T') || word.starts_with("US");
    rest.len() < word.len()
        && digits.starts_with(|c: char| c.is_ascii_digit())
        && digits.chars().all(|c| c.is_ascii_digit() || c == '.')
        && is_task_like
}

/// The first sentence, made short. Remarks in brackets at its end stay, to be read as sizes, owners and order.
pub fn title(words: &str) -> String {
    let sentence = sentences(words).first().copied().unwrap_or_default();
    let main = sentence.trim_end_matches(['.', ':', ' ', ',', '。', '：']);
    let remarks_start = outer_chars(main).filter(|&(_, c)| c != ' ').fold(None, |start, (at, c)| match c {
        '(' if main[..at].ends_with(' ') => start.or(Some(at - 1)),
        _ => None,
    });
    let is_remark = |at: &usize| main.ends_with(')') && code_spans(&main[*at..]).count() < 2;
    let (mut main, remarks) = main.split_at(remarks_start.filter(is_remark).unwrap_or(main.len()));
    for lead_out in LEAD_OUTS
        .split(", ")
        .filter(|&words| sentence.ends_with(':') || sentence.ends_with(words) && ["with", "using"].contains(&words))
    {
        let rest = main.strip_suffix(lead_out).and_then(|rest| rest.strip_suffix(' '));
        // "Log in" and "Run the following command" have nothing to spare.
        main = rest
            .filter(|rest| rest.matches(' ').count() > usize::from(lead_out == "in") * 2)
            .unwrap_or(main)
            .trim_end_matches(',');
    }
    let short = shortened(main);
    // Code in a closing bracket belongs to the words that were cut.
    let is_stray = short.len() < main.len() && remarks.contains('`') && !Wording::of(remarks).has(Phrase::Negation);
    format!("{short}{}", if is_stray { "" } else { remarks })
}

/// A cut never takes a "not" away, nor leaves a condition without what depends on it.
fn shortened(title: &str) -> &str {
    if title.len() <= LONGEST_TITLE {
        return title;
    }
    let has_condition = Wording::of(title).opens(Phrase::Condition);
    // The verb of "After the merge, tag it" comes after the comma.
    let main = title.find(", ").filter(|_| Wording::of(title).opens(Phrase::Opening)).unwrap_or(0);
    let places = || {
        outer_chars(title)
            .map(|(at, _)| at)
            .skip_while(|&at| at < main + SHORTEST_CUT)
            .take_while(|&at| at < 2 * LONGEST_TITLE)
    };
    let ending =
        |ends: &'static [&str]| places().filter(move |&at| ends.iter().any(|end| title[at..].starts_with(end)));
    let keeps_sense = |&at: &usize| {
        let hangs = ["need", "needs", "have", "has", "want", "how", "try"]
            .contains(&title[..at].rsplit(' ').next().unwrap_or_default());
        let is_in_list =
            title[at..].starts_with(", and ") && title[main..at].get(1..).is_some_and(|part| part.contains(", "));
        !has_condition && !hangs && !is_in_list && !Wording::of(&title[at..]).has(Phrase::Negation)
    };
    let cut = ending(&CLAUSE_ENDS)
        .take(4)
        .chain(ending(&PURPOSES).take(2))
        .chain(
            ending(&[", ", " and "]).filter(|&at| at > 3 * SHORTEST_CUT && title.len() > 3 * LONGEST_TITLE / 2).take(2),
        )
        .find(keeps_sense);
    cut.map_or(title, |at| title[..at].trim_end_matches(','))
}
