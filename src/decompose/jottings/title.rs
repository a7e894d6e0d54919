//! A marked title as a task's: "Kim interviews the staff" gives "Interview the staff".

use super::link::Item;
use crate::decompose::lexicon::{Lexicon, VerbForm};
use crate::decompose::tagger::{Page, WordClass};
use crate::decompose::words::plain;

const MOST_CONDITION_WORDS: usize = 12;

pub fn written(page: &Page, words: &std::ops::Range<usize>) -> String {
    let text: String = page.written(words).chars().map(plain).collect();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn title(lexicon: &Lexicon, page: &Page, item: &Item, earlier: &[Item]) -> String {
    let (first, end) = (&page.words[item.title.start], item.title.end);
    let is_subject = item.owner.as_ref().is_some_and(|owner| owner.end == item.title.start)
        && !page.words[..item.title.start].iter().rev().take(2).any(|word| word.text == "@");
    let verb = lexicon.verb(&first.lower).filter(|verb| verb.form == VerbForm::Present && verb.is_work);
    if let Some(verb) = verb.filter(|_| is_subject && item.title.len() > 1) {
        return capitalised(format!("{} {}", verb.base, written(page, &(item.title.start + 1..end))));
    }
    // "wait 2 days"
    if let Some(size) = item
        .size
        .as_ref()
        .filter(|size| item.title.len() == 1 && first.is(&["wait"]) && (end..end + 2).contains(&size.start))
    {
        return capitalised(written(page, &(item.title.start..size.end)));
    }
    let own = written(page, &item.title);
    // "don't send it until Kim has seen it" would otherwise lose its "don't".
    if page
        .words
        .get(item.title.start.wrapping_sub(1))
        .is_some_and(|word| word.class == WordClass::Negation && !word.is(&["no"]))
        && item.title.start > page.lines[item.line].words.start
    {
        let rest = (end..page.lines[item.line].words.end).take(MOST_CONDITION_WORDS);
        if let Some(last) = rest.take_while(|&at| !page.words[at].class.is_mark()).last() {
            return capitalised(format!("{own}, not {}", written(page, &(end..last + 1))));
        }
    }
    // "roll out to 10%, then 100%"
    let shared = earlier.iter().rev().take(3).filter(|other| other.line == item.line).find_map(|other| {
        let number = other.title.clone().skip(1).find(|&at| page.words[at].class == WordClass::Number)?;
        Some(written(page, &(other.title.start..number)))
    });
    match shared.filter(|_| first.class == WordClass::Number && !own.contains(char::is_alphabetic)) {
        Some(shared) => capitalised(format!("{shared} {own}")),
        None => capitalised(own),
    }
}

/// "new logo" becomes "New logo", and "iOS build", "app.json" and "src/lib" stay.
fn capitalised(title: String) -> String {
    let first = title.split(' ').next().unwrap_or_default();
    if !first.replace("/no", "").chars().all(|c| c.is_lowercase() || c == '-') {
        return title;
    }
    crate::text::capitalised(&title)
}
