//! Small pieces that several views draw with.

use std::mem::replace;
use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Padding, Widget};

use super::theme;
use crate::text;

/// A span of any text, a user's included.
pub fn span(words: impl AsRef<str>, style: Style) -> Span<'static> {
    Span::styled(text::one_line(words.as_ref()).into_owned(), style)
}

pub fn plain(words: impl AsRef<str>) -> Span<'static> {
    span(words, theme::PLAIN)
}

pub fn muted(words: impl AsRef<str>) -> Span<'static> {
    span(words, theme::muted())
}

pub fn line(spans: impl IntoIterator<Item = Span<'static>>) -> Line<'static> {
    Line::from_iter(spans)
}

/// A key and what it does.
pub fn hint(key: impl ToString, does: &str) -> [Span<'static>; 2] {
    [span(key.to_string(), theme::accent().patch(theme::STRONG)), plain(format!(" {does}  "))]
}

/// The parts that there are, with dots between them.
pub fn dotted(parts: impl IntoIterator<Item = Option<Span<'static>>>) -> impl Iterator<Item = Span<'static>> {
    parts.into_iter().flatten().flat_map(|part| [muted(" · "), part]).skip(1)
}

pub fn progress_bar(share: f64, cells: usize, style: Style) -> [Span<'static>; 2] {
    let filled = ((share * cells as f64) as usize).min(cells);
    [span("━".repeat(filled), style), muted("─".repeat(cells - filled))]
}

/// Puts a key and its words on the lower edge of a panel.
pub fn put_on_edge(key: impl ToString, does: &str, panel: Rect, buf: &mut Buffer) {
    let words = line([
        span(format!(" {}", key.to_string()), theme::accent().patch(theme::STRONG)),
        span(format!(" {does} "), theme::PLAIN.fg(ratatui::style::Color::Reset)),
    ]);
    put_right(
        &words,
        panel.inner(ratatui::layout::Margin::new(2, 0)),
        usize::from(panel.height).saturating_sub(1),
        buf,
    );
}

/// Draws a rounded frame, and returns the room inside it.
pub fn panel(title: &str, style: Style, area: Rect, buf: &mut Buffer) -> Rect {
    let title = format!(" {} ", text::clip(title, area.width.saturating_sub(4).into()));
    let title_style = if style == theme::muted() { theme::PLAIN.fg(ratatui::style::Color::Reset) } else { style };
    let block = Block::bordered().border_type(BorderType::Rounded).border_style(style).padding(Padding::horizontal(1));
    let inner = block.inner(area);
    block.render(area, buf);
    put(
        &line([Span::styled(title, title_style.patch(theme::STRONG))]),
        area.inner(ratatui::layout::Margin::new(1, 0)),
        0,
        buf,
    );
    inner
}

/// As ratatui draws it, which is not always as it measures it.
fn cells(line: &Line) -> usize {
    line.spans.iter().map(|part| text::cells(&part.content)).sum()
}

/// Draws one line at a row of the area, ending in an ellipsis where more than padding is cut.
pub fn put(line: &Line, area: Rect, row: usize, buf: &mut Buffer) {
    let Some(y) = u16::try_from(row).ok().filter(|&row| row < area.height && area.width > 0).map(|row| area.y + row)
    else {
        return;
    };
    buf.set_line(area.x, y, line, area.width);
    if cells(line) > area.width.into() && text::cells(line.to_string().trim_end()) > area.width.into() {
        // The ellipsis must not land on the second half of a wide character.
        let last = area.right() - 1;
        let x = if last > area.x && text::cells(buf[(last - 1, y)].symbol()) > 1 { last - 1 } else { last };
        buf[(x, y)].set_symbol("…");
    }
}

pub fn put_right(line: &Line, area: Rect, row: usize, buf: &mut Buffer) {
    let width = cells(line).min(area.width.into()) as u16;
    put(line, Rect { x: area.right() - width, width, ..area }, row, buf);
}

pub fn put_all<'a>(lines: impl IntoIterator<Item = &'a Line<'static>>, area: Rect, buf: &mut Buffer) {
    lines.into_iter().take(area.height.into()).enumerate().for_each(|(row, line)| put(line, area, row, buf));
}

/// A few lines in the middle of an area that has nothing else to show.
pub fn put_centred(lines: impl IntoIterator<Item = Line<'static>>, area: Rect, buf: &mut Buffer) {
    let lines: Vec<Line> = lines.into_iter().flat_map(|line| wrap(line, area.width.saturating_sub(4), 0)).collect();
    let top = usize::from(area.height).saturating_sub(lines.len()) / 2;
    for (row, line) in lines.iter().enumerate() {
        let margin = area.width.saturating_sub(line.width() as u16) / 2;
        put(line, Rect { x: area.x + margin, width: area.width - margin, ..area }, top + row, buf);
    }
}

pub fn row_of(area: Rect, row: usize) -> Rect {
    Rect { y: area.y.saturating_add(row as u16), height: 1, ..area }.intersection(area)
}

/// Breaks a line between words, and inside one that is too long. Later rows are indented by `hang`.
pub fn wrap(line: Line<'static>, width: u16, hang: u16) -> Vec<Line<'static>> {
    let width = usize::from(width.max(2));
    if cells(&line) <= width {
        return vec![line];
    }
    let hang = usize::from(hang).min(width / 2);
    let whole = line.to_string();
    let starts: Vec<usize> =
        line.spans.iter().scan(0, |next, part| Some(replace(next, *next + part.content.len()))).collect();
    let row = |(number, mut bytes): (usize, Range<usize>)| {
        let indent = if number == 0 { 0 } else { hang };
        // Spaces after the last word stay as far as they fit, since they may have a background.
        let room = width.saturating_sub(indent + text::cells(&whole[bytes.clone()]));
        bytes.end += whole[bytes.end..].bytes().take(room).take_while(|&byte| byte == b' ').count();
        let first = starts.partition_point(|&start| start <= bytes.start).saturating_sub(1);
        let parts = line.spans.iter().zip(&starts).skip(first).take_while(|(_, start)| **start < bytes.end);
        let spans = parts
            .map(|(part, &start)| Span::styled(text::overlap(&part.content, start, &bytes).to_owned(), part.style));
        Line::from_iter([Span::raw(" ".repeat(indent))].into_iter().chain(spans))
    };
    text::wrap_hanging(&whole, width, hang).into_iter().enumerate().map(row).collect()
}

/// The first visible row of a list, which moves only as far as it must to keep the selection in view.
#[derive(Default)]
pub struct Scroll(usize);

impl Scroll {
    pub fn window(&mut self, selected: usize, total: usize, height: u16) -> Range<usize> {
        let height = usize::from(height);
        let margin = (height / 4).min(2);
        self.0 = self.0.min(selected.saturating_sub(margin)).max((selected + margin + 1).saturating_sub(height));
        self.0 = self.0.min(total.saturating_sub(height));
        self.0..(self.0 + height).min(total)
    }
}

/// Shows in the area's last column which part of a longer list is visible.
pub fn scrollbar(window: &Range<usize>, total: usize, area: Rect, buf: &mut Buffer) {
    if window.len() >= total || area.is_empty() {
        return;
    }
    let height = usize::from(area.height);
    let start = window.start * height / total;
    let thumb = start..(window.end * height).div_ceil(total).max(start + 1);
    for row in 0..height {
        buf[(area.right() - 1, area.y + row as u16)]
            .set_symbol(if thumb.contains(&row) { "┃" } else { "│" })
            .set_style(theme::muted());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ellipsis_stands_for_words_and_never_for_padding() {
        let area = Rect::new(0, 0, 4, 2);
        let mut buf = Buffer::empty(area);
        put_all(&[Line::from("fits   "), Line::from("too long")], area, &mut buf);
        assert_eq!(buf, Buffer::with_lines(["fits", "too…"]));
    }

    #[test]
    fn wrapping_hangs_and_breaks_long_words() {
        let rows = wrap(line([plain("why  one two "), muted("日本語日本語 x")]), 12, 5);
        let rows: Vec<String> = rows.iter().map(|row| row.to_string().trim_end().to_owned()).collect();
        assert_eq!(rows, ["why  one two", "     日本語", "     日本語", "     x"]);
    }
}
