//! The labels before a step's words, and its title.

use super::phrases::{Phrase, Wording};
use super::text::{code_spans, outer_chars, sentences};

/// A longer title is cut at the end of a clause.
const LONGEST_TITLE: usize = 100;
const SHORTEST_CUT: usize = 20;
const CLAUSE_ENDS: [&str; 14] = [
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
    " while ",
    " in order to ",
    " by ",
];
/// What is left hanging when the list or the block after a sentence is taken away.
const LEAD_OUTS: [&str; 15] = [
    " - run",
    " as follows",
    " like so",
    " like this",
    " the following commands",
    " the following command",
    " the command below",
    " by running",
    " by executing",
    " running",
    " with",
    " using",
    " via",
    " by",
    " and run",
];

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
    let mut main = sentence.trim_end_matches(['.', ':', ' ', ',']);
    if sentence.ends_with(':') {
        for lead_out in LEAD_OUTS {
            main = main.strip_suffix(lead_out).filter(|rest| rest.contains(' ')).unwrap_or(main).trim_end_matches(',');
        }
    }
    let remarks_start = outer_chars(main).filter(|&(_, c)| c != ' ').fold(None, |start, (at, c)| match c {
        '(' if main[..at].ends_with(' ') => start.or(Some(at - 1)),
        _ => None,
    });
    let is_remark = |at: &usize| main.ends_with(')') && code_spans(&main[*at..]).count() < 2;
    let (main, remarks) = main.split_at(remarks_start.filter(is_remark).unwrap_or(main.len()));
    format!("{}{remarks}", shortened(main))
}

/// A cut never takes a "not" away, nor leaves a condition without what depends on it.
fn shortened(title: &str) -> &str {
    if title.len() <= LONGEST_TITLE {
        return title;
    }
    let has_condition = Wording::of(title).opens(Phrase::Condition);
    let places = || {
        outer_chars(title)
            .map(|(at, _)| at)
            .skip_while(|&at| at < SHORTEST_CUT)
            .take_while(|&at| at < 2 * LONGEST_TITLE)
    };
    let ending =
        |ends: &'static [&str]| places().filter(move |&at| ends.iter().any(|end| title[at..].starts_with(end)));
    let keeps_sense = |&at: &usize| !has_condition && !Wording::of(&title[at..]).has(Phrase::Negation);
    let cut = ending(&CLAUSE_ENDS)
        .take(4)
        .chain(ending(&[" with ", " that ", " to ", " and "]).filter(|&at| at > 2 * SHORTEST_CUT).take(2))
        .find(keeps_sense);
    cut.map_or(title, |at| title[..at].trim_end_matches(','))
}
