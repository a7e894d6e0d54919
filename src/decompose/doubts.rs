//! What the reader could not settle, put to the writer as questions.

use std::collections::HashMap;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::blocks::Block;
use super::clause;
use super::lexicon::{Cue, VerbForm};
use super::token::Token;
use super::words::{Words, WordsExt};
use crate::plan::{Issue, IssueCode, Severity, Span, Task};
use crate::text;

/// No more questions of one sort are asked than this.
const MOST_QUESTIONS: usize = 20;

/// Whether the words are mostly another language's.
pub fn is_foreign(blocks: &[Block]) -> bool {
    let words = || blocks.iter().flat_map(|block| &block.tokens).filter(|token| token.is_word()).take(400);
    let is_english = |token: &&Token| {
        !token.is(Cue::Foreign)
            && (token.is_grammatical() && token.word.len() > 1 || token.verb.is_some_and(|verb| verb.is_work))
    };
    let is_other = |token: &&Token| token.is(Cue::Foreign) || !token.word.is_ascii();
    let opens_in_english = words()
        .next()
        .is_some_and(|first| is_english(&first) && !first.is_grammatical() && first.has_form(VerbForm::Base));
    words().filter(is_other).count() > words().filter(is_english).count() + 2 * usize::from(opens_in_english)
}

pub fn foreign(span: Span) -> Issue {
    let message = "The text does not seem to be English, so each sentence or list item was taken as one task";
    Issue::new(Severity::Warning, IssueCode::NotUnderstood, message)
        .at(span)
        .suggest("Are the tasks right? A numbered list gives their order in any language.")
}

pub fn vague_words(blocks: &[Block], tasks: &[Task]) -> Vec<Issue> {
    let found = blocks.iter().flat_map(|block| {
        let words = &block.tokens[..];
        (0..words.len()).filter_map(move |at| Some(&words[at..at + words[at..].cue(Cue::Vague)?.1]))
    });
    let issue = |words: Words| {
        let span = words.span();
        let task =
            tasks.iter().take_while(|task| task.span.is_some_and(|own| own.0 <= span.0)).last().or(tasks.first());
        let question = if matches!(words.word(0), "somehow" | "as") {
            "How should it be done?"
        } else {
            "What exactly does it stand for?"
        };
        let issue =
            Issue::new(Severity::Warning, IssueCode::VagueWording, format!("{} leaves something open", words.quoted()));
        issue.at(span).about(task.map(|task| task.id.clone())).suggest(question)
    };
    found.take(MOST_QUESTIONS).map(issue).collect()
}

/// "Do something with the thing": the task names nothing to work on.
pub fn unnamed_objects(tasks: &[Task]) -> Vec<Issue> {
    let is_unnamed = |task: &&Task| {
        let is_stand_in = |word: &str| matches!(word, "something" | "thing" | "things" | "stuff" | "whatever");
        let is_small = |word: &str| {
            matches!(word, "the" | "that" | "this" | "some" | "a" | "with" | "about" | "out" | "up" | "it")
        };
        let object = || task.title.split(' ').skip(1);
        object().all(|word| is_stand_in(word) || is_small(word)) && object().any(is_stand_in)
    };
    let issue = |task: &Task| {
        let message = format!("\"{}\" does not say what it is about", text::clip(&task.title, 60));
        let issue = Issue::new(Severity::Warning, IssueCode::VagueWording, message).about([task.id.clone()]);
        Issue { span: task.span, ..issue }.suggest("What exactly is meant?")
    };
    tasks.iter().filter(is_unnamed).take(MOST_QUESTIONS).map(issue).collect()
}

/// Background that sounds as if it wanted something: "the page should load faster".
pub fn possible_requests(notes: &[Words]) -> Vec<Issue> {
    let sounds_like_request = |words: &&Words| {
        let is_duty = (0..words.len())
            .any(|at| words[at..].starts(Cue::Modal) && !matches!(words.word(at), "will" | "would" | "is" | "are"));
        (is_duty || words.starts([Cue::Then, Cue::Finally])) && !words.mentions([Cue::Not, Cue::Forbid])
    };
    let issue = |words: &Words| {
        let message = format!("\"{}\" was kept as a note, not a task", text::clip(&words.trimmed().written(), 60));
        let issue = Issue::new(Severity::Info, IssueCode::NotUnderstood, message).at(words.span());
        issue.suggest("Is it something to do? If so, start it with a verb.")
    };
    notes.iter().filter(sounds_like_request).take(MOST_QUESTIONS).map(issue).collect()
}

/// "A imports B, B imports A": a circle in what the text describes, not among its tasks.
pub fn circles(notes: &[Words]) -> Vec<Issue> {
    let mut graph: DiGraph<String, Span> = DiGraph::new();
    let mut nodes = HashMap::new();
    for note in notes {
        let mut last_used = None;
        for part in note.split(|token| matches!(&*token.word, "," | ";" | "and" | "but" | "while" | "which" | ":")) {
            let verb = |at: usize| {
                part[at..].cue(Cue::Uses).map(|(_, length)| length).or_else(|| {
                    Some(clause::relation_at(&part[at..]).filter(|link| link.cue == Cue::Needs)?.said.len())
                })
            };
            let Some((at, length)) = (0..part.len()).find_map(|at| Some((at, verb(at)?))) else { continue };
            let mut node = |words: &[Token]| {
                let words = words.trimmed();
                let words = words.from(usize::from(words.word(0) == "the"));
                let name = &words[..words.iter().take_while(|token| token.is_content() || token.word == "a").count()];
                (!name.is_empty()).then(|| {
                    *nodes.entry(name.written().to_lowercase()).or_insert_with(|| graph.add_node(name.written()))
                })
            };
            let (user, used) = (node(&part[..at]).or(last_used), node(&part[at + length..]));
            if let Some((user, used)) = user.zip(used).filter(|(user, used)| user != used) {
                graph.update_edge(user, used, part.span());
            }
            last_used = used;
        }
    }
    let knots = kosaraju_scc(&graph).into_iter().filter(|knot| knot.len() > 1).take(MOST_QUESTIONS);
    let issue = |mut knot: Vec<_>| {
        knot.sort_unstable();
        let (mut path, mut visited) = (vec![knot[0]], HashMap::from([(knot[0], 0)]));
        let start = loop {
            let next = graph.neighbors(*path.last()?).find(|next| knot.binary_search(next).is_ok())?;
            path.push(next);
            if let Some(start) = visited.insert(next, path.len() - 1) {
                break start;
            }
        };
        let spans: Vec<Span> =
            path[start..].windows(2).filter_map(|pair| Some(graph[graph.find_edge(pair[0], pair[1])?])).collect();
        let names: Vec<&str> = path[start..].iter().map(|&node| graph[node].as_str()).collect();
        let message = format!("The text describes a circle: {}", text::clip(&names.join(" → "), 400));
        let span = Span(spans.iter().map(|span| span.0).min()?, spans.iter().map(|span| span.1).max()?);
        Some(
            Issue::new(Severity::Warning, IssueCode::CircularDependency, message)
                .at(span)
                .suggest("Which of these links should go?"),
        )
    };
    knots.filter_map(issue).collect()
}
