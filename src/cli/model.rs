//! Working with a model on the command line: choosing the first one, and saying how it is going.

use std::cell::Cell;

use super::console::Console;
use super::line::Line;
use super::style;
use crate::agent::planning::titles_so_far;
use crate::agent::{Context, Event};
use crate::decompose::Reader;
use crate::service::{Code, Error, ModelPlanner, Result, about_model_offers, model_offers, remember_model};
use crate::text;

/// Offers what the machine has, if no model is configured and there is somebody to ask.
fn planner(reader: Reader, hint: Option<String>) -> Result<ModelPlanner> {
    let (missing, offers) = match ModelPlanner::new(reader.clone(), hint.clone()) {
        Err(error) if error.code == Code::NoModel => (error, model_offers()),
        configured => return configured,
    };
    let (mut err, names) = (Console::stderr(), text::listed(offers.iter().map(|offer| offer.name), 8));
    if offers.is_empty() {
        return Err(missing);
    }
    if !err.can_ask() {
        return Err(missing.then(format!("Or ask again in a terminal, to choose from {names}.")));
    }
    err.paragraph(about_model_offers());
    for (number, offer) in (1..).zip(&offers) {
        let name = Line::of(style::STRONG, offer.name).plain(format!(": sends your text {}", offer.destination()));
        err.hanging(Line::of(style::ACCENT, format!("  {number} ")), name);
    }
    let offer = loop {
        let answer = err.ask("Which one? [its number, or enter for none]").filter(|answer| !answer.is_empty());
        let answer = answer.ok_or_else(|| Error { message: "no model was chosen".into(), ..missing.clone() })?;
        if let Some(offer) = answer.parse::<usize>().ok().and_then(|number| offers.get(number.checked_sub(1)?)) {
            break offer;
        }
    };
    remember_model(offer, &Context::new())?;
    ModelPlanner::new(reader, hint)
}

/// Says on stderr how it is going, where a person is there to read it. A warning is always said.
pub fn ask<T>(
    reader: Reader,
    hint: Option<String>,
    question: impl FnOnce(&ModelPlanner, &Context) -> Result<T>,
) -> Result<T> {
    let (planner, is_watched, shown) = (planner(reader, hint)?, Console::stderr().is_terminal(), Cell::new(0));
    let say = |sign: &str, words: &str| {
        if is_watched {
            Console::stderr().hanging(Line::of(style::MUTED, sign), Line::of(style::MUTED, words));
        }
    };
    let on_event = |event: Event| {
        shown.set(0);
        match matches!(event, Event::Warning { .. }) {
            true => {
                Console::stderr().paragraph(Line::of(style::CAUTION, format!("warning: {}", event.into_note().words())))
            }
            false => say("» ", &event.into_note().words()),
        }
    };
    let on_text = |reply: &str| {
        let titles = titles_so_far(reply);
        titles.iter().skip(shown.replace(titles.len())).for_each(|title| say("  · ", &text::clip(title, 200)));
    };
    say("» ", "asking the model");
    let cx = Context::new().on_event(&on_event);
    question(&planner, &if is_watched { cx.on_text(&on_text) } else { cx })
}
