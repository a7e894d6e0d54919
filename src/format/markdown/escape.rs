//! Any text as one line of Markdown that shows it as it is, and back.

use std::fmt::Write;
use std::ops::Range;

use crate::text::is_terminal_code;

/// Escapes only what could be taken for markup, since a checklist is often read unrendered, and all of `also`.
pub fn escape(text: &str, also: &str) -> String {
    let (mut line, mut done) = (String::new(), 0);
    for (start, _) in text.match_indices("http") {
        if let Some(url) = (start >= done).then(|| leading_url(&text[start..], also)).flatten() {
            // GitHub keeps a backslash as part of a bare address. Between < and >, nothing needs one.
            _ = write!(line, "{}<{url}>", escape_part(text, done..start, also));
            done = start + url.len();
        }
    }
    line + &escape_part(text, done..text.len(), also)
}

/// The web address that the text opens with, less the punctuation of the sentence around it.
fn leading_url<'a>(text: &'a str, also: &str) -> Option<&'a str> {
    let rest = text.strip_prefix("https://").or(text.strip_prefix("http://"))?;
    let ends =
        |c: char| c.is_whitespace() || is_terminal_code(c) || "<>\"`;".contains(c) || c != ':' && also.contains(c);
    let url = &text[..text.len() - rest.len() + rest.find(ends).unwrap_or(rest.len())];
    let url = url.split("~~").next()?.trim_end_matches(['.', ',', ':', '!', '?', '\'', ']', '*']);
    let url = if url.contains('(') { url } else { url.trim_end_matches(')') };
    (url.len() > text.len() - rest.len()).then_some(url)
}

fn escape_part(whole: &str, part: Range<usize>, also: &str) -> String {
    let text = &whole[part.clone()];
    let mut line = String::with_capacity(text.len());
    let mut previous: Option<char> = (part.start > 0).then_some('>');
    let mut letters = text.chars().peekable();
    while let Some(c) = letters.next() {
        let next = letters.peek().copied().or((part.end < whole.len()).then_some('>'));
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '~' => true,
            '_' => !(previous.is_some_and(char::is_alphanumeric) && next.is_some_and(char::is_alphanumeric)),
            '&' => next.is_some_and(|next| next == '#' || next.is_ascii_alphabetic()),
            '#' => previous.is_none() || next.is_none(),
            '-' | '+' | '>' => previous.is_none(),
            _ => false,
        };
        let is_odd_space = c.is_whitespace() && (c != ' ' || previous.is_none() || next.is_none());
        match c {
            // Not every renderer honours a backslash before a tag.
            '<' if next != Some(' ') => line += "&lt;",
            _ if is_terminal_code(c) || is_odd_space || also.contains(c) => _ = write!(line, "&#{};", u32::from(c)),
            _ if is_markup => line.extend(['\\', c]),
            _ => line.push(c),
        }
        previous = Some(c);
    }
    line
}

pub fn unescape(line: &str) -> String {
    let mut text = String::with_capacity(line.len());
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
        let url = rest.strip_prefix('<').and_then(|inner| leading_url(inner, ""));
        if let Some(url) = url.filter(|url| rest[1 + url.len()..].starts_with('>')) {
            text += url;
            rest = &rest[url.len() + 2..];
            continue;
        }
        let (c, length) = match first {
            '\\' => rest[1..].chars().next().filter(char::is_ascii_punctuation).map(|sign| (sign, 2)),
            '&' => entity(rest),
            _ => None,
        }
        .unwrap_or((first, first.len_utf8()));
        text.push(c);
        rest = &rest[length..];
    }
    text
}

/// The character that the text opens with, and the length of its entity.
fn entity(text: &str) -> Option<(char, usize)> {
    let end = text.bytes().take(10).position(|byte| byte == b';')?;
    let c = match &text[1..end] {
        "lt" => '<',
        "gt" => '>',
        "amp" => '&',
        name => char::from_u32(name.strip_prefix('#')?.parse().ok()?)?,
    };
    Some((c, end + 1))
}

/// A code span, fenced by more backticks than it holds in a row.
pub fn code(text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let space = if text.starts_with('`') || text.ends_with('`') { " " } else { "" };
    format!("{fence}{space}{text}{space}{fence}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_a_link_with_no_backslash_in_it() {
        let text = "Read *this* (https://a.example/~kim/_x?b=1&c=2).";
        assert_eq!(escape(text, ""), r"Read \*this\* (<https://a.example/~kim/_x?b=1&c=2>).");
        assert_eq!(unescape(&escape(text, "")), text);
    }
}
