//! The lines of a page or a panel, which wrap to the room that there is.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::text;
use crate::tui::theme;
use crate::tui::widgets::{line, muted, plain, span, wrap};

const LABEL_WIDTH: u16 = 11;
const CONTINUED: &str = "↪ ";

/// A line that wraps under itself.
#[derive(Clone, Default)]
pub struct Paragraph {
    line: Line<'static>,
    hang: u16,
    /// It keeps every space, and each further row is marked, so that it cannot pass for a line of its own.
    is_command: bool,
}

fn step_label(label: &str) -> String {
    format!("{label:>0$} ", usize::from(LABEL_WIDTH) - 1)
}

impl Paragraph {
    pub fn new(hang: u16, spans: impl IntoIterator<Item = Span<'static>>) -> Self {
        Self { line: line(spans), hang, is_command: false }
    }

    pub fn text(words: impl AsRef<str>) -> Self {
        Self::new(0, [plain(words)])
    }

    /// With an empty line before it.
    pub fn heading(words: &str) -> [Self; 2] {
        [Self::default(), Self::new(0, [span(words, theme::STRONG)])]
    }

    /// A value beside its label.
    pub fn field(label: &str, value: impl IntoIterator<Item = Span<'static>>) -> Self {
        Self::new(LABEL_WIDTH, std::iter::once(muted(text::fit(label, LABEL_WIDTH.into()))).chain(value))
    }

    /// Words in the column of a script's commands.
    pub fn step(label: &str, words: &str) -> Self {
        Self::new(LABEL_WIDTH, [muted(step_label(label)), plain(words)])
    }

    /// One line of a command, after its lead.
    pub fn command(lead: impl IntoIterator<Item = Span<'static>>, command: Span<'static>) -> Self {
        let mut line = line(lead);
        let hang = u16::try_from(line.width()).unwrap_or(u16::MAX);
        line.push_span(command);
        Self { line, hang, is_command: true }
    }

    /// A command beside its label. The lines of a script are numbered.
    pub fn script(label: &str, command: &str, style: Style) -> Vec<Self> {
        let lines = text::script_lines(command);
        let digits = lines.len().to_string().len();
        let row = |(number, words): (usize, &String)| {
            let label = step_label(if number == 1 { label } else { "" });
            let number = if lines.len() > 1 { format!("{number:>digits$}│ ") } else { String::new() };
            Self::command([muted(label + &number)], span(words, style))
        };
        (1..).zip(&lines).map(row).collect()
    }

    pub fn line(&self) -> &Line<'static> {
        &self.line
    }

    pub fn rows(&self, width: u16) -> Vec<Line<'static>> {
        if !self.is_command {
            return wrap(self.line.clone(), width, self.hang);
        }
        let indent = usize::from(self.hang.min(width / 2)).max(CONTINUED.width());
        let (mut rows, mut row, mut used) = (Vec::new(), Line::default(), 0);
        for part in &self.line.spans {
            let mut piece = String::new();
            for cell in part.content.graphemes(true) {
                if used + cell.width() > width.into() && used > indent {
                    row.push_span(Span::styled(std::mem::take(&mut piece), part.style));
                    rows.push(std::mem::replace(
                        &mut row,
                        line([span(format!("{CONTINUED:>indent$}"), theme::accent())]),
                    ));
                    used = indent;
                }
                used += cell.width();
                piece.push_str(cell);
            }
            row.push_span(Span::styled(piece, part.style));
        }
        rows.push(row);
        rows
    }
}
