//! A model's tasks, as they arrive. It takes no keys.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::popup;
use crate::text;
use crate::tui::theme;
use crate::tui::widgets::{line, muted, plain, put};

const WIDTH: u16 = 64;

pub fn draw_arrivals(titles: &[String], within: Rect, buf: &mut Buffer) {
    let rows = titles.len().min(usize::from(within.height.saturating_sub(2)));
    let (width, height) = (WIDTH.min(within.width), rows as u16 + 2);
    if rows == 0 {
        return;
    }
    let frame = Rect { x: within.right() - width, y: within.bottom() - height, width, height };
    let inner = popup("The model's tasks so far", theme::accent(), frame, within, buf);
    for (row, (number, title)) in (1..).zip(titles).skip(titles.len() - rows).enumerate() {
        let title = text::clip(title, usize::from(inner.width).saturating_sub(4));
        put(&line([muted(format!("{number:>3} ")), plain(title)]), inner, row, buf);
    }
}
