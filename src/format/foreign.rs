//! Formats that are not read as plans. Taken for prose, they would give a wrong plan, so each is refused by name.

use super::{FormatError, Kind};

/// Keys that YAML files of tasks, jobs and plays have, and that people do not put before a colon in notes.
const YAML_KEYS: &str = "id name title run uses script cmd cmds command steps jobs tasks needs after depends_on \
                         dependencies runs-on hosts estimate duration owner description desc version stage image";

pub fn refuse(text: &str, kind: Kind) -> Result<(), FormatError> {
    if text.trim_start().starts_with("{\\rtf") {
        let suggestion = "Save it as plain text (in TextEdit: Format, Make Plain Text), or paste its words.";
        return Err(FormatError::invalid(None, "this is RTF, which pde does not read", suggestion));
    }
    if kind == Kind::Yaml || is_yaml(text) {
        let suggestion = "Write the plan as TOML, with a [[task]] for each task, or as JSON, a table or a list.";
        return Err(FormatError::invalid(None, "this is YAML, which pde does not read", suggestion));
    }
    Ok(())
}

/// Whether every line is YAML, and some nest the keys of a task file.
fn is_yaml(text: &str) -> bool {
    fn key(line: &str) -> Option<&str> {
        let (key, value) = line.split_once(':')?;
        let is_plain = key.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "_-".contains(c));
        (is_plain && !key.is_empty() && (value.is_empty() || value.starts_with(' '))).then_some(key)
    }
    let lines = text.trim_start().trim_start_matches("---").lines();
    let (mut known, mut nested) = (0, 0);
    for line in lines.filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#')) {
        let (is_nested, key) = (line.starts_with(' '), key(line.trim().trim_start_matches("- ")));
        if !is_nested && key.is_none() {
            return false;
        }
        if key.is_some_and(|key| YAML_KEYS.split(' ').any(|name| name == key)) {
            known += 1;
            nested += usize::from(is_nested);
        }
    }
    known >= 3 && nested >= 2
}

/// Whether it opens as JSON does, even as JSON written by hand, and not as "{TAG} is the version".
pub fn opens_as_json(text: &str) -> bool {
    let text = text.trim_start();
    let object = text.strip_prefix('[').map_or(text, str::trim_start);
    object.strip_prefix('{').is_some_and(|rest| {
        let after_key = rest.trim_start().trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        rest.trim_start().starts_with(['"', '\'', '“', '/'])
            || rest.starts_with('\n')
            || after_key.starts_with(':')
            || rest.trim() == "}"
    })
}

pub fn json(text: &str) -> Result<serde_json::Value, FormatError> {
    #[derive(serde::Deserialize)]
    struct Counted {
        #[serde(alias = "task")]
        tasks: Vec<serde::de::IgnoredAny>,
    }
    // Counting takes no memory, and reading takes a hundred times the file's size.
    crate::plan::Limit::Tasks.check(serde_json::from_str(text).map_or(0, |file: Counted| file.tasks.len()))?;
    let value: serde_json::Value = serde_json::from_str(text).map_err(|error| {
        let words = error.to_string();
        let what = words.rsplit_once(" at line ").map_or(&*words, |(what, _)| what);
        let suggestion = "JSON has keys and text in \"straight quotes\", no comments, and no comma before a ] or }.";
        FormatError::invalid(Some(error.line().max(1)), format!("this is not valid JSON: {what}"), suggestion)
    })?;
    if value.is_array() {
        let suggestion = r#"Put the list under a key: {"tasks": [{"id": "build"}]}."#;
        return Err(FormatError::invalid(None, "this JSON is a list, not a plan", suggestion));
    }
    Ok(value)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decompose::{Options, Reader};

    fn refusal(text: &str) -> Option<String> {
        crate::format::read(&Reader::default(), text, Kind::Unknown, Options::default()).err().map(|e| e.to_string())
    }

    #[test]
    fn other_formats_are_refused_by_name() {
        let refused = [
            ("tasks:\n  - id: pack\n    run: make\n", "this is YAML, which pde does not read"),
            ("{\\rtf1\\ansi Pack the bags\\par}", "this is RTF, which pde does not read"),
            ("{\n\"tasks\": [{\"id\": \"a\"},]\n}", "line 2: this is not valid JSON: trailing comma"),
            ("[{\"id\": \"a\"}]", "this JSON is a list, not a plan"),
            ("[[task]]\nid = 'a'\nteam = 'x'", "line 3: task \"a\": unknown key \"team\""),
        ];
        for (text, message) in refused {
            assert_eq!(refusal(text).as_deref(), Some(message));
        }
    }

    #[test]
    fn notes_that_look_a_little_like_them_are_read() {
        assert!(!opens_as_json("{TAG} is the version. Build it."));
        for text in ["ana:\n  - book the hall\nbo:\n  - run: the quiz", "---\nname: x\nid: 1\n---\n- [ ] Pack the bags"]
        {
            assert_eq!(refuse(text, Kind::Text), Ok(()), "{text}");
        }
    }
}
