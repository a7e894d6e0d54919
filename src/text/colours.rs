//! Lets a command's colours through to the terminal, and none of its other codes.

use super::escape_code::{CodeKind, ESCAPE, EscapeCode};
use super::printable;

const RESET: &str = "\x1b[0m";

/// Ends with a line break, and with the terminal's own colours back in force.
pub fn text_and_colours(output: &str, keep_colours: bool) -> String {
    let output = output.replace("\r\n", "\n").replace('\r', "\n");
    let (mut shown, mut coloured, mut ends_line) = (String::new(), false, true);
    for (kind, piece) in pieces(&output) {
        match kind {
            None => {
                shown += &printable(piece);
                ends_line = piece.ends_with('\n');
            }
            Some(CodeKind::Colour) if keep_colours => {
                shown += piece;
                coloured = true;
            }
            Some(_) => {}
        }
    }
    shown + if coloured { RESET } else { "" } + if ends_line { "" } else { "\n" }
}

/// The output as codes, each with its kind, and the text between them. An escape that opens no code is text.
fn pieces(mut output: &str) -> impl Iterator<Item = (Option<CodeKind>, &str)> {
    std::iter::from_fn(move || {
        let first = output.chars().next()?.len_utf8();
        let code = output.strip_prefix(ESCAPE).and_then(EscapeCode::after_escape);
        let length = match code {
            Some(code) => code.length,
            None => output[first..].find(ESCAPE).unwrap_or(output.len() - first),
        };
        let piece;
        (piece, output) = output.split_at(first + length);
        Some((code.map(|code| code.kind), piece))
    })
}

/// One line of output as plain text.
pub fn without_codes(line: &str) -> String {
    text_and_colours(line, false).trim_end_matches('\n').into()
}

/// The colour codes that are still in force at the end of the text.
pub fn colours_left_on(output: &str) -> String {
    let colours = pieces(output).filter(|(kind, _)| *kind == Some(CodeKind::Colour));
    colours.fold(String::new(), |on, (_, code)| match code {
        RESET | "\x1b[m" | "\x1b[00m" => String::new(),
        _ => on + code,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_pass_and_other_codes_do_not() {
        let output = "\x1b[2J\x1b]0;title\x07\x1b[1;31mred\x1b[>4;2m\r\n\x1bc\x07\x1b[";
        assert_eq!(text_and_colours(output, true), "\x1b[1;31mred\n␛c␇␛[\x1b[0m\n");
        assert_eq!(text_and_colours(output, false), "red\n␛c␇␛[\n");
    }
}
