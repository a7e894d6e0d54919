//! Recognises one terminal escape code.

use anstyle_parse::{DefaultCharAccumulator, Params, Parser, Perform};

pub const ESCAPE: char = '\x1b';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodeKind {
    /// Sets colours or type (SGR).
    Colour,
    /// Any other control sequence, or the switch back to ASCII that `tput sgr0` writes.
    Control,
    /// An operating system command (OSC), such as a window title or a link.
    Window,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EscapeCode {
    pub kind: CodeKind,
    /// In bytes, without the escape character that opens it.
    pub length: usize,
}

impl EscapeCode {
    /// The code in the text that follows an escape character, if it is whole and ends on its line.
    pub fn after_escape(rest: &str) -> Option<Self> {
        // Another escape can only be the start of a window command's two-byte terminator.
        let end = rest.find(ESCAPE).map_or(rest.len(), |at| at + 2);
        let (mut parser, mut state) = (Parser::<DefaultCharAccumulator>::new(), ParseState::Open);
        parser.advance(&mut state, ESCAPE as u8);
        for (byte, length) in rest.bytes().take(end).take_while(|&byte| byte != b'\n').zip(1..) {
            parser.advance(&mut state, byte);
            match state {
                ParseState::Open | ParseState::AwaitingTerminator => {}
                ParseState::Unknown => return None,
                ParseState::Whole(kind) => {
                    // The parser skips stray bytes in a sequence, and a colour is passed on to the terminal as written.
                    let is_clean = rest.bytes().take(length).all(|byte| matches!(byte, b' '..=b'~'));
                    return (is_clean || kind == CodeKind::Window).then_some(Self { kind, length });
                }
            }
        }
        None
    }
}

#[derive(Clone, Copy, PartialEq)]
enum ParseState {
    /// More bytes are needed.
    Open,
    /// A window command has ended without a bell, so `ESC \` must follow.
    AwaitingTerminator,
    /// The last byte completed a code.
    Whole(CodeKind),
    /// What follows the escape is no code that we recognise.
    Unknown,
}

impl Perform for ParseState {
    fn print(&mut self, _: char) {
        *self = Self::Unknown;
    }

    fn execute(&mut self, _: u8) {
        *self = Self::Unknown;
    }

    fn csi_dispatch(&mut self, _: &Params, intermediates: &[u8], _: bool, action: u8) {
        *self =
            Self::Whole(if intermediates.is_empty() && action == b'm' { CodeKind::Colour } else { CodeKind::Control });
    }

    fn osc_dispatch(&mut self, _: &[&[u8]], ends_in_bell: bool) {
        *self = if ends_in_bell { Self::Whole(CodeKind::Window) } else { Self::AwaitingTerminator };
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], _: bool, byte: u8) {
        *self = match (*self, intermediates, byte) {
            (Self::AwaitingTerminator, [], b'\\') => Self::Whole(CodeKind::Window),
            (Self::Open, b"(", b'B') => Self::Whole(CodeKind::Control),
            _ => Self::Unknown,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_code_has_a_kind_and_a_length() {
        for (code, kind) in [
            ("[m", CodeKind::Colour),
            ("[38:5:200;1m", CodeKind::Colour),
            ("[>4;2m", CodeKind::Control),
            ("[?25l", CodeKind::Control),
            ("(B", CodeKind::Control),
            ("]0;✓ done\x07", CodeKind::Window),
            ("]8;;file:///a\x1b\\", CodeKind::Window),
        ] {
            let found = EscapeCode::after_escape(&format!("{code}more\x1b[m"));
            assert_eq!(found, Some(EscapeCode { kind, length: code.len() }), "{code:?}");
        }
    }

    #[test]
    fn a_broken_code_takes_no_text_with_it() {
        for rest in
            ["", "c", "[31", "[3\n1m", "[3\x071m", "[3\u{9b}1m", "[3\x1b[1m", "]0;a\nb\x07", "]0;a\x1b[m", "Pq\x1b\\"]
        {
            assert_eq!(EscapeCode::after_escape(rest), None, "{rest:?}");
        }
    }
}
