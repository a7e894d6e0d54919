//! Places in a command that its reader is meant to fill in.

/// The first place that the reader has to fill in: `<version>`, `{TAG}`, `{{ host }}`.
pub fn blank(script: &str) -> Option<String> {
    blanks(script).next().map(|(_, blank)| blank.into())
}

/// Each of them, with its line.
pub fn blanks(script: &str) -> impl Iterator<Item = (&str, &str)> {
    let has_tags = script.contains("</");
    let lines = script.lines().filter(|line| !line.trim_start().starts_with('#'));
    lines.map(|line| line.split(" # ").next().unwrap_or(line)).flat_map(move |line| {
        let mut is_quoted = false;
        line.match_indices(['<', '{', '\'']).filter_map(move |(at, opener)| {
            is_quoted ^= opener == "'";
            let rest = &line[at + 1..];
            let length = rest.find(|c: char| !c.is_alphanumeric() && !" _-./:".contains(c))?;
            let (name, before) = (&rest[..length], &line[..at]);
            let is_capitals = !name.contains(char::is_lowercase);
            let is_name = name.starts_with(char::is_alphabetic) && !name.ends_with(' ');
            let is_blank = match (opener, &rest[length..]) {
                ("<", after) if after.starts_with('>') => {
                    is_name && !before.ends_with('<') && (!has_tags || is_capitals)
                }
                ("{", after) if after.starts_with("}}") => {
                    before.ends_with('{') && name.trim().starts_with(char::is_alphabetic) && !is_quoted
                }
                ("{", after) if after.starts_with('}') => {
                    is_name
                        && !before.ends_with(['$', '%', '@', '^'])
                        && !name.contains("..")
                        && (!is_quoted || is_capitals)
                }
                _ => false,
            };
            let outer = usize::from(opener == "{" && rest[length..].starts_with("}}"));
            is_blank.then(|| (line, &line[at - outer..at + length + 2 + outer]))
        })
    })
}

/// A value that is most likely to be replaced, though nothing marks it: "vX.Y.Z", "/path/to/app".
pub fn stand_in(script: &str) -> Option<&str> {
    const SIGNS: [&str; 12] = [
        "x.y",
        "x.x",
        "yyyy",
        "path/to",
        "your-",
        "your_",
        "yourname",
        "example.com",
        "xxx",
        "changeme",
        "=...",
        "[version]",
    ];
    let words = script.lines().filter(|line| !line.trim_start().starts_with('#')).flat_map(str::split_whitespace);
    words.into_iter().find(|word| {
        let word = word.to_ascii_lowercase();
        // "awx.yml" is a file.
        let stands_alone = |(at, sign): (usize, &str)| {
            !sign.starts_with("x.") || !word[at + sign.len()..].starts_with(char::is_alphabetic)
        };
        SIGNS.iter().any(|sign| word.match_indices(sign).any(stands_alone))
    })
}
