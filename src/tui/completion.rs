//! Completes an owner's name.

/// The word at the end of `typed`, and the first name that it begins. With `needs_sign` the word must follow an `@`.
pub fn owner(typed: &str, needs_sign: bool, names: impl FnOnce() -> Vec<String>) -> Option<(&str, String)> {
    let word = match typed.rsplit_once('@') {
        Some((before, word)) if !before.ends_with(char::is_alphanumeric) && !word.contains(char::is_whitespace) => word,
        _ if needs_sign => return None,
        _ => typed,
    };
    let begun = word.to_lowercase();
    let goes_on = |name: &String| name.to_lowercase().strip_prefix(&begun).is_some_and(|rest| !rest.is_empty());
    names().into_iter().find(goes_on).map(|name| (word, name))
}
