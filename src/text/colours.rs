//! Lets a command's colours through to the terminal, and none of its other codes.

use crate::text;

const RESET: &str = "\x1b[0m";

/// Ends with a line break, and with the terminal's own colours back in force.
pub fn text_and_colours(output: &str, keep_colours: bool) -> String {
    let output = output.replace("\r\n", "\n").replace('\r', "\n");
    let (mut shown, mut rest, mut coloured) = (String::new(), output.as_str(), false);
    let mut ends_line = true;
    while !rest.is_empty() {
        let (words, tail) = rest.split_at(rest.find('\x1b').unwrap_or(rest.len()));
        let (code, tail) = tail.split_at(sequence_length(tail));
        shown += &text::printable(words);
        ends_line = words.chars().last().map_or(ends_line, |last| last == '\n');
        if code == "\x1b" {
            shown += &text::printable(code);
            ends_line = false;
        } else if keep_colours && is_colour(code) {
            shown += code;
            coloured = true;
        }
        rest = tail;
    }
    shown + if coloured { RESET } else { "" } + if ends_line { "" } else { "\n" }
}

/// Of the control sequence or window command at the start; only the escape itself where neither is whole.
fn sequence_length(text: &str) -> usize {
    let length = match text.as_bytes() {
        [] => return 0,
        [_, b'[', rest @ ..] => {
            let end = rest.iter().position(|byte| !(0x20..0x40).contains(byte));
            end.filter(|&end| (0x40..0x7f).contains(&rest[end])).map(|end| end + 3)
        }
        [_, b']', rest @ ..] => rest.iter().position(|byte| b"\x07\x1b\n".contains(byte)).and_then(|end| {
            [&b"\x07"[..], b"\x1b\\"].iter().find(|stop| rest[end..].starts_with(stop)).map(|stop| end + 2 + stop.len())
        }),
        [_, b'(', b'B', ..] => Some(3),
        _ => None,
    };
    length.unwrap_or(1)
}

fn is_colour(code: &str) -> bool {
    let numbers = code.strip_prefix("\x1b[").and_then(|code| code.strip_suffix('m'));
    numbers.is_some_and(|numbers| numbers.chars().all(|c| c.is_ascii_digit() || matches!(c, ';' | ':')))
}

/// One line of output as plain text.
pub fn without_codes(line: &str) -> String {
    text_and_colours(line, false).trim_end_matches('\n').into()
}

/// The colour codes that are still in force at the end of the text.
pub fn colours_left_on(output: &str) -> String {
    let codes = output.match_indices('\x1b').map(|(at, _)| &output[at..at + sequence_length(&output[at..])]);
    codes.filter(|code| is_colour(code)).fold(String::new(), |on, code| match code {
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
