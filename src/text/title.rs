//! The line that stands for a whole text in a list or a header.

/// A document's first line past its front matter, without the marks of a heading.
pub fn title_line(text: &str) -> &str {
    let text = text.trim_start();
    let body = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---")).map_or(text, |(_, body)| body);
    let is_words = |line: &&str| line.contains(char::is_alphanumeric) && !line.starts_with("<!--");
    let first = body.lines().map(str::trim).find(is_words).or_else(|| text.lines().next());
    first.unwrap_or_default().trim_start_matches(['#', ' ']).trim_end()
}

/// The heading of a document or of notes, or else the opening words of the text on one line.
pub fn title_or_opening(text: &str) -> String {
    const MOST_WORDS: usize = 60;
    let has_heading = ["# ", "## ", "---\n", "<!--"].iter().any(|opening| text.trim_start().starts_with(opening));
    let (first, rest) = text.trim_start().split_once('\n').unwrap_or_default();
    // A wrapped sentence goes on in lower case.
    let heads_notes = first.starts_with(char::is_alphabetic)
        && first.trim().contains(' ')
        && !first.trim_end().ends_with([',', ':'])
        && !rest.starts_with(char::is_lowercase);
    let words = if has_heading || heads_notes { title_line(text) } else { text };
    words.split_whitespace().take(MOST_WORDS).collect::<Vec<_>>().join(" ")
}
