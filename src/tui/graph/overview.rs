//! A small map beside a picture that pans: a dot for each box, and a bar along the part that is in view.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::draw::Palette;
use crate::diagram::{Diagram, Region};
use crate::tui::theme;

pub fn draw(diagram: &Diagram, palette: &Palette, window: Region, area: Rect, buf: &mut Buffer) {
    let size = diagram.layout.size;
    let (columns, most_rows) = (i32::from(area.width) - 3, i32::from(area.height) - 1);
    let rows = (size.height + 2).div_euclid(3).min(most_rows);
    if rows < 2 {
        return;
    }
    let column = |x: i32| (x.clamp(0, size.width - 1) * columns / size.width) as u16;
    let row = |y: i32| (y.clamp(0, size.height - 1) * rows / size.height) as u16;
    let (left, top) = (area.x + 2, area.y + (most_rows - rows) as u16 / 2);
    for y in 0..rows as u16 {
        let is_in_view = (row(window.first.y)..=row(window.last.y)).contains(&y);
        let (symbol, style) = if is_in_view { ("┃", theme::accent()) } else { ("│", theme::muted()) };
        buf[(area.right() - 1, top + y)].set_symbol(symbol).set_style(style);
    }
    for x in (0..columns as u16).filter(|_| size.width > window.width()) {
        let is_in_view = (column(window.first.x)..=column(window.last.x)).contains(&x);
        let (symbol, style) = if is_in_view { ("━", theme::accent()) } else { ("─", theme::muted()) };
        buf[(left + x, top + rows as u16)].set_symbol(symbol).set_style(style);
    }
    let mut dots: Vec<_> = (0..diagram.layout.nodes.len()).map(|node| (palette.dot(node), node)).collect();
    dots.sort_by_key(|&((urgency, ..), _)| urgency);
    for ((_, symbol, style), node) in dots {
        let centre = diagram.layout.nodes[node].region.centre();
        buf[(left + column(centre.x), top + row(centre.y))].set_symbol(symbol).set_style(style);
    }
}
