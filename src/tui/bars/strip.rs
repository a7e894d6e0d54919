//! The strip under every view of a run: its events from first to last, and the one that is shown.

use ratatui::layout::Rect;

use crate::run::Event;
use crate::tui::screen::{Canvas, Target};
use crate::tui::theme;
use crate::tui::widgets::{line, muted, plain, put_right, span};
use crate::tui::workspace::Session;

const WORDS_WIDTH: u16 = 32;

pub fn draw(session: &Session, area: Rect, canvas: &mut Canvas) {
    let (entries, position) = (session.open.entries(), session.position());
    let mode = session.run().mode();
    let words = line([
        span(if session.is_in_past() { "past · " } else { "" }, theme::attention().patch(theme::STRONG)),
        plain(format!("event {position}/{}", entries.len())),
        muted(" · "),
        span(mode.name(), if session.is_simulated() { theme::muted() } else { theme::caution().patch(theme::STRONG) }),
        plain(" "),
    ]);
    put_right(&words, area, 0, canvas.buf);

    let track = Rect { x: area.x + 1, width: area.width - WORDS_WIDTH.max(words.width() as u16 + 3), ..area };
    canvas.targets.push((track, Target::Strip));
    let column = |events: usize| track.x + (events * usize::from(track.width - 1) / entries.len().max(1)) as u16;
    let mut set = |x: u16, symbol: &str, style| _ = canvas.buf[(x, track.y)].set_symbol(symbol).set_style(style);
    for x in track.left()..track.right() {
        if x <= column(position) && position > 0 {
            set(x, "━", theme::muted())
        } else {
            set(x, "─", theme::muted())
        }
    }
    // Failures go last, so that a crowd of checkpoints never hides one.
    for failures in [false, true] {
        let marks = session.landmarks().iter().map(|&place| (place + 1, &entries[place]));
        let marks = marks.filter(|(_, entry)| matches!(entry.event, Event::Task(..)) == failures);
        marks.for_each(|(events, _)| {
            if failures { set(column(events), "✗", theme::bad()) } else { set(column(events), "⚑", theme::good()) }
        });
    }
    if session.is_in_past() {
        set(column(position), "●", theme::attention());
    }
}
