//! The words that tie a clause to another task.

use crate::decompose::lexicon::{Cue, Cues, VerbForm, WordUsage};
use crate::decompose::token::Token;
use crate::decompose::words::{Words, WordsExt};

pub const LINKS: Cues = {
    use Cue::*;
    Cues::of(&[After, Until, Before, Alongside, NotWith, If, Unless, Fallback, Reason])
};

pub const RELATIONS: Cues = Cues::of(&[Cue::Needs, Cue::Precedes]);

/// The words that tie a clause to another: "after", "depends on".
#[derive(Clone, Copy, Debug)]
pub struct ClauseLink<'t> {
    pub cue: Cue,
    pub said: Words<'t>,
}

/// The link that starts here. Some words link only where they open a clause.
pub fn link_at<'t>(words: Words<'t>, opens: bool) -> Option<ClauseLink<'t>> {
    let link = |(cue, length): (Cue, usize)| ClauseLink { cue, said: &words[..length] };
    if let Some((cue, length)) = words.cue(LINKS) {
        let only_opens =
            matches!(words.word(0), "having" | "should" | "provided" | "providing" | "cause" | "pending" | "fallback");
        let length = if words.word(0) == "should" { 1 } else { length };
        return (opens || !only_opens || words.word(1) == "that").then(|| link((cue, length)));
    }
    if !opens {
        return None;
    }
    let outcome = words.at_most(4).iter().take_while(|token| !token.is_mark());
    match words.word(0) {
        "wait" if words.word(1) == "until" => Some(link((Cue::After, 2))),
        "on" if outcome.clone().any(|token| {
            matches!(&*token.word, "success" | "failure" | "green" | "red" | "error" | "approval" | "pass")
        }) =>
        {
            Some(link((Cue::If, 1)))
        }
        "on" if matches!(words.word(1), "finishing" | "completing" | "receiving" | "completion" | "receipt") => {
            Some(link((Cue::After, 1)))
        }
        "with" if is_absolute(words) => Some(link((Cue::After, 1))),
        _ => relation_at(words).filter(|_| {
            !words[0].has_form(VerbForm::Base)
                || words.from(2).past(Cue::Step).first().is_some_and(Token::is_number) && words.word(0) == "wait"
        }),
    }
}

/// "with the workers stopped," and "with strict mode on,".
fn is_absolute(words: Words) -> bool {
    let Some(comma) = words.at_most(9).iter().position(|token| token.word == ",").filter(|&comma| comma > 2) else {
        return false;
    };
    let last = &words[comma - 1];
    last.has_form(VerbForm::Past)
        || last.is([Cue::Particle, Cue::Preposition, Cue::Success])
        || words[..comma].last_cue(Cue::Done).is_some()
}

/// "depends on", "is required for"; but not "needs to" or "needs painting".
pub fn relation_at(words: Words<'_>) -> Option<ClauseLink<'_>> {
    let (cue, length) = words.cue(RELATIONS)?;
    let next = words.from(length);
    let is_modal = words.word(0).starts_with("need")
        && length == 1
        && (next.word(0) == "to" || next.first().is_some_and(|token| token.has_form(VerbForm::Gerund)));
    (!is_modal && !next.is_empty()).then(|| ClauseLink { cue, said: &words[..length] })
}

/// Where the work is named in "needs a redesign", "could do with a quick tidy" and "needs a new badge".
pub fn wished_work(words: Words) -> Option<usize> {
    let article = match [words.word(0), words.word(1), words.word(2)] {
        ["could", "do", "with"] => 3,
        ["could", "use", _] => 2,
        ["needs" | "need" | "wants", ..] => 1,
        _ => return None,
    };
    let nouns = words.from(article + 1).iter().take(4).take_while(|token| token.is_content()).count();
    let is_work = |token: &Token| {
        token.verb.is_some_and(|verb| verb.form == VerbForm::Base && verb.is_work && verb.usage != WordUsage::Noun)
    };
    let is_wish = matches!(words.word(article), "a" | "an" | "another" | "some") && nouns > 0;
    match () {
        () if !is_wish => None,
        () if words.word(article + 1) != "new" && is_work(&words[article + nouns]) => Some(article + nouns),
        // "The page needs a database" may as well say what it waits for.
        () => (article > 1 || words.word(2) == "new" || words[article + nouns].has_form(VerbForm::Past))
            .then_some(article),
    }
}
