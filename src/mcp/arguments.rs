//! Reads a tool's arguments. Every refusal names the field.

use std::fmt::{self, Display};

use rmcp::model::JsonObject;
use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, Unexpected};
use serde_json::Value;

use crate::service::{Code, Error, Result};
use crate::text;

/// The arguments that are objects of further arguments.
const GROUPS: [&str; 2] = ["context", "options"];

pub fn invalid(field: &str, problem: impl Display, suggestion: impl Into<String>) -> Error {
    Error::new(Code::InvalidInput, format!("{}: {problem}", text::clip(field, 80)), suggestion)
}

/// `null` stands for an argument left out.
pub fn read<T: DeserializeOwned>(mut arguments: JsonObject) -> Result<T> {
    arguments.retain(|_, value| !value.is_null());
    for group in GROUPS {
        match arguments.get_mut(group) {
            Some(Value::Object(fields)) => fields.retain(|_, value| !value.is_null()),
            // serde would fill a struct from a list, by position.
            Some(Value::Array(_)) => return Err(invalid(group, "found a list, expected an object", SEE_SCHEMA)),
            _ => {}
        }
    }
    serde_path_to_error::deserialize(Value::Object(arguments))
        .map_err(|error| reworded(&error.path().to_string(), &error.inner().to_string()))
}

const SEE_SCHEMA: &str = "Call it again with the arguments that the tool's input schema describes.";

fn reworded(path: &str, refusal: &str) -> Error {
    if let Some(field) = refusal.strip_prefix("missing field ") {
        return invalid(field.trim_matches('`'), "this argument is required", SEE_SCHEMA);
    }
    let Some((found, expected)) = refusal.rsplit_once(", expected ") else {
        return invalid(path, text::clip(refusal, 200), SEE_SCHEMA);
    };
    let known = text::backticked(expected);
    let choices = text::listed(&known, usize::MAX);
    if let Some(key) = found.strip_prefix("unknown field ") {
        let nearest = text::nearest(&text::clip(key.trim_matches('`'), 80), known).unwrap_or_default();
        return invalid(
            path,
            "unknown argument",
            format!("Did you mean \"{nearest}\"? The arguments here are {choices}."),
        );
    }
    if let Some(word) = found.strip_prefix("unknown variant ") {
        let problem = format!("\"{}\" is not one of {choices}", text::clip(word.trim_matches('`'), 60));
        return invalid(path, problem, SEE_SCHEMA);
    }
    let found = match found.trim_start_matches("invalid type: ").trim_start_matches("invalid value: ") {
        "map" => "an object",
        "sequence" => "a list",
        other => other,
    };
    let expected = match expected {
        "a sequence" => "a list",
        "a map" => "an object",
        "string or map" => "a string",
        other => other,
    };
    invalid(path, format!("found {}, expected {expected}", text::clip(found, 80)), SEE_SCHEMA)
}

/// A whole number from `LEAST` to `MOST`.
#[derive(Clone, Copy, Debug)]
pub struct Count<const MOST: u32, const LEAST: u32 = 1>(pub usize);

impl<'de, const MOST: u32, const LEAST: u32> Deserialize<'de> for Count<MOST, LEAST> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        struct Range(u32, u32);
        impl de::Expected for Range {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "a whole number from {} to {}", self.0, self.1)
            }
        }
        // JSON Schema counts 5.0 as an integer, and some clients write it so.
        let value = Value::deserialize(deserializer)?;
        let fits = |number: &f64| number.fract() == 0.0 && (f64::from(LEAST)..=f64::from(MOST)).contains(number);
        let count = value.as_f64().filter(fits).map(|number| Self(number as usize));
        count.ok_or_else(|| de::Error::invalid_value(Unexpected::Other(&value.to_string()), &Range(LEAST, MOST)))
    }
}
