//! The kind of work that an imperative names, and so its direction.

use crate::decompose::clause;
use crate::decompose::lexicon::{Cue, Lexicon, WordUsage, WorkKind};
use crate::decompose::token::{Token, tokens};
use crate::decompose::words::WordsExt;

/// How far from its verb a particle may stand: "roll the new build out".
const MOST_PARTICLE_DISTANCE: usize = 5;

pub struct Classification {
    pub kind: WorkKind,
    /// The words that decided it, if any did.
    pub evidence: Option<String>,
    /// How many words the verb takes: two in "look into".
    pub verb_length: usize,
}

pub fn read(lexicon: &Lexicon, words: &[Token]) -> Classification {
    let classification =
        |kind, evidence: String, verb_length| Classification { kind, evidence: Some(evidence), verb_length };
    if let Some((kind, word)) = command(words).and_then(|command| of_command(lexicon, command)) {
        return classification(kind, word, usize::from(words[0].is_word()));
    }
    if let Some(at) = clause::delegated(words) {
        let inner = read(lexicon, &words[at..words.len().min(at + 12)]);
        return Classification { verb_length: at + inner.verb_length, ..inner };
    }
    if let Some(classification) = by_sense(lexicon, words) {
        return classification;
    }
    // "soak test it", "pressure check the pipes"
    if matches!(words.word(1), "test" | "check")
        && words.is_at(2, [Cue::Determiner, Cue::Pronoun])
        && words[0].is_content()
    {
        return classification(WorkKind::Test, words[..2].written().to_lowercase(), 2);
    }
    let Some((kind, verb, length)) = of_verb(lexicon, words) else {
        let is_verb = words.first().is_some_and(|first| {
            first.is_word()
                && (first.verb.is_some_and(|verb| verb.usage != WordUsage::Noun) || words.is_at(1, Cue::Determiner))
        });
        let light = words.cue(Cue::LightVerb).map(|(_, length)| length);
        let by_noun = || {
            of_object(lexicon, object(words.from(light.unwrap_or(0)))).filter(|_| {
                light.is_some()
                    || !is_verb
                    || matches!(words.word(object(words).len()), "of" | "for") && !words.is_at(1, Cue::Determiner)
            })
        };
        let by_later_verb = || {
            words
                .iter()
                .take(4)
                .skip(1)
                .filter(|_| !is_verb)
                .find_map(|token| of_verb(lexicon, std::slice::from_ref(token)))
        };
        let found = by_noun().or_else(|| by_later_verb().map(|(kind, verb, _)| (kind, verb)));
        let (kind, evidence) = found.map_or((WorkKind::Change, None), |(kind, evidence)| (kind, Some(evidence)));
        let kind = if evidence.is_none() && command(words).is_some() { WorkKind::Operate } else { kind };
        return Classification { kind, evidence, verb_length: light.unwrap_or(usize::from(is_verb)) };
    };
    let rest = words.from(length);
    let is_light = words.cue(Cue::LightVerb).is_some_and(|(_, light)| light >= length);
    let suits = |(by_object, noun): (WorkKind, String)| match (kind, by_object) {
        (WorkKind::Acquire | WorkKind::Deliver, WorkKind::Gather)
        | (WorkKind::Acquire | WorkKind::Gather, WorkKind::Document) => Some((WorkKind::Gather, noun)),
        (_, WorkKind::Gather) | (WorkKind::Operate, WorkKind::Document) => None,
        _ => Some((by_object, noun)),
    };
    if let Some((kind, noun)) =
        of_object(lexicon, object(rest)).and_then(suits).or_else(|| written_into(lexicon, rest)).filter(|_| is_light)
    {
        return classification(kind, format!("{verb} {noun}"), length);
    }
    if verb == "see" && matches!(rest.word(0), "if" | "whether" | "that") && rest.mentions(Cue::Success) {
        return classification(WorkKind::Test, format!("see {}", rest.word(0)), length);
    }
    let receiver = object(rest);
    let is_for_people = receiver.last().is_some_and(|head| head.is([Cue::Audience, Cue::Role, Cue::GivenName]));
    if verb == "give"
        && !is_for_people
        && receiver.is_at(0, Cue::Determiner)
        && rest.is_at(receiver.len(), Cue::Determiner)
    {
        return classification(WorkKind::Change, format!("give {}", receiver.written()), length);
    }
    if matches!(&*verb, "log" | "record" | "note") && rest.at_most(10).mentions(Cue::Record) {
        return classification(WorkKind::Document, verb, length);
    }
    if kind == WorkKind::Contact && object(rest).mentions(Cue::ApiLayer) {
        return classification(WorkKind::Build, format!("{verb} {}", object(rest).written()), length);
    }
    match rest.at_most(4).iter().find(|token| token.is(Cue::Existing)) {
        Some(noun) if matches!(&*verb, "review" | "check" | "evaluate" | "inspect" | "go over") => {
            classification(WorkKind::Analyze, format!("{verb} {}", noun.word), length)
        }
        _ => classification(kind, verb, length),
    }
}

/// The kind, where the object changes what the verb means: "scan the photos", "make a test call".
fn by_sense(lexicon: &Lexicon, words: &[Token]) -> Option<Classification> {
    let (verb, rest) = words.split_first().filter(|(verb, _)| verb.is_word())?;
    let (verb, object) = (verb.base(), object(rest));
    let is_tryout = matches!(verb, "make" | "place" | "send" | "take" | "do" | "run" | "print" | "bake")
        && matches!([object.word(0), object.word(1)], ["a", "test" | "trial"]);
    // Only the head of the object counts, or the word that follows it and the head of what that governs.
    let after = rest.from(object.len() + usize::from(rest.is_at(0, Cue::Pronoun)));
    let governed =
        self::object(after.from(1)).last().filter(|_| matches!(after.word(0), "to" | "for" | "in" | "from" | "with"));
    let mut words =
        object.last().into_iter().chain(after.first()).chain(governed.filter(|_| !is_about_its_object(verb)));
    let (kind, word) = if is_tryout {
        (WorkKind::Test, &object[1])
    } else {
        words.find_map(|word| Some((lexicon.sense_of(verb, &word.word)?, word)))?
    };
    Some(Classification { kind, evidence: Some(format!("{verb} … {}", word.word)), verb_length: 1 })
}

/// "scan the code for files" is a test whatever it looks for.
fn is_about_its_object(verb: &str) -> bool {
    !matches!(
        verb,
        "show"
            | "listen"
            | "look"
            | "read"
            | "credit"
            | "list"
            | "name"
            | "open"
            | "enable"
            | "isolate"
            | "introduce"
            | "cover"
            | "put"
    )
}

fn of_verb(lexicon: &Lexicon, words: &[Token]) -> Option<(WorkKind, String, usize)> {
    let first = words.first().filter(|token| !token.is_literal())?;
    let (base, rest) = (first.base(), &words[1..]);
    for phrase in lexicon.verbs_from(base) {
        let adjoins = phrase.rest.iter().enumerate().all(|(at, word)| rest.word(at) == word);
        let stands_apart = || {
            let is_particle =
                |token: &Token| token.word == phrase.rest[0] && (token.is(Cue::Particle) || token.word == "know");
            let mut object = rest
                .at_most(MOST_PARTICLE_DISTANCE)
                .iter()
                .take_while(|token| !token.is(Cue::Conjunction) && token.word != "to");
            // "hand the form in", "pass it on to Sam": with no object of its own, a preposition is a particle.
            let is_stranded = |at: usize| {
                matches!(rest.word(at), "on" | "in")
                    && rest.word(at) == phrase.rest[0]
                    && matches!(rest.word(at + 1), "" | "to")
            };
            phrase.rest.len() == 1 && (object.any(is_particle) || (1..MOST_PARTICLE_DISTANCE).any(is_stranded))
        };
        if adjoins || stands_apart() {
            let verb = [base].into_iter().chain(phrase.rest.iter().map(String::as_str)).collect::<Vec<_>>().join(" ");
            return Some((phrase.meaning, verb, if adjoins { phrase.rest.len() + 1 } else { 1 }));
        }
    }
    let within = lexicon
        .verb_within(base)
        .filter(|_| first.verb.is_none() && !base.starts_with("un") && !base.starts_with("de"))?;
    let kind = lexicon.verbs_from(within.base).iter().find(|phrase| phrase.rest.is_empty())?.meaning;
    Some((kind, base.to_owned(), 1))
}

/// The first noun phrase: "the release notes" in "the release notes for 2.0".
pub fn object<'w, 'a>(words: &'w [Token<'a>]) -> &'w [Token<'a>] {
    let words = words
        .from(words.iter().take_while(|token| token.is(Cue::Particle) || matches!(&*token.word, "me" | "us")).count());
    let counts = words.word(0) == "one" && words.get(1).is_some_and(Token::is_content);
    let articles = words.iter().take_while(|token| token.is(Cue::Determiner)).count().max(usize::from(counts));
    let is_noun = |(at, token): &(usize, &Token)| {
        token.is_content()
            && !(*at > 0 && words.word(articles + at + 1) == "times")
            && !(*at > 0
                && matches!(
                    &*token.word,
                    "called"
                        | "named"
                        | "titled"
                        | "based"
                        | "instead"
                        | "covering"
                        | "related"
                        | "regarding"
                        | "concerning"
                        | "located"
                        | "associated"
                ))
    };
    &words[..articles + words[articles..].iter().take(8).enumerate().take_while(is_noun).count()]
}

pub fn of_object(lexicon: &Lexicon, object: &[Token]) -> Option<(WorkKind, String)> {
    let object = &object[..object.len() - object.iter().rev().take_while(|token| token.is_number()).count()];
    let (head, before) = object.split_last()?;
    // A path is looked up by its first part: CHANGELOG.md, docs/setup.md.
    let word = if head.is_literal() { head.word.split(['.', '/']).next()? } else { &head.word };
    let fits = |rest: &[String]| {
        rest.len() <= before.len() && rest.iter().zip(before.iter().rev()).all(|(word, token)| token.word == *word)
    };
    let phrase = lexicon.objects_ending(word).iter().find(|phrase| fits(&phrase.rest))?;
    Some((phrase.meaning, object[before.len() - phrase.rest.len()..].written().to_lowercase()))
}

/// "add the provider to the docs" is writing, whatever is added.
fn written_into(lexicon: &Lexicon, words: &[Token]) -> Option<(WorkKind, String)> {
    let rest = words.from(object(words).len());
    let place = object(rest.from(1));
    let (kind, noun) = of_object(lexicon, place)
        .filter(|(kind, _)| *kind == WorkKind::Document && matches!(rest.word(0), "to" | "in"))?;
    (!noun.starts_with("report") && !noun.starts_with("listing") && !noun.starts_with("article"))
        .then(|| (kind, format!("… {} {noun}", rest.word(0))))
}

/// Backticks hold a command only after a verb like "run", or by themselves.
pub fn command<'a>(words: &[Token<'a>]) -> Option<&'a str> {
    let mut codes = words.iter().enumerate().filter_map(|(at, token)| Some((at, token.code()?)));
    let (at, code) = codes.next().filter(|_| codes.next().is_none())?;
    let is_object = at == 1 || (at > 1 && matches!(words.word(at - 1), "with" | "using" | "via" | ":" | "command"));
    (words.len() == 1 || (words.starts(Cue::RunningVerb) && is_object)).then_some(code)
}

/// `cargo test` tests, and `git push` delivers.
fn of_command(lexicon: &Lexicon, command: &str) -> Option<(WorkKind, String)> {
    let start = &command[..command.floor_char_boundary(80)];
    let words = tokens(lexicon, start, 0..start.len());
    let named =
        words.iter().take(3).filter(|token| !token.text.starts_with('-') && !token.is(Cue::RunningVerb)).filter_map(
            |token| {
                let name = token.word.rsplit('/').next()?.split(['.', ':']).next()?;
                let by_verb = lexicon.verbs_from(name).iter().find(|phrase| phrase.rest.is_empty());
                let by_noun = || {
                    lexicon
                        .objects_ending(name)
                        .iter()
                        .find(|phrase| phrase.rest.is_empty() && phrase.meaning == WorkKind::Test)
                };
                Some((by_verb.or_else(by_noun)?.meaning, name.to_owned()))
            },
        );
    named.min_by_key(|(_, name)| name == "make")
}
