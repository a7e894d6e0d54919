//! The user's keys, colours and motion, from `interface.toml` in the config folder. They hold for the whole process.

use std::collections::HashMap;
use std::sync::OnceLock;

use ratatui::style::Color;
use strum::IntoEnumIterator;
use toml::{Table, Value};

use super::keys::{self, Command, Keys};
use super::theme::Role;
use crate::service::{Code, Error, Result, config_folder, read_config_file};
use crate::text;

const FILE: &str = "interface.toml";

static CURRENT: OnceLock<Settings> = OnceLock::new();

pub struct Settings {
    pub keys: Keys,
    /// By [`Role`].
    pub colours: Vec<Color>,
    pub has_motion: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { keys: Keys::with(HashMap::new()), colours: Role::iter().map(Role::usual).collect(), has_motion: true }
    }
}

pub fn current() -> &'static Settings {
    CURRENT.get_or_init(Settings::default)
}

/// To be called before anything is drawn.
pub fn load() -> Result<()> {
    let Some(path) = config_folder().map(|folder| folder.join(FILE)) else { return Ok(()) };
    let settings = parse(&read_config_file(&path)?.unwrap_or_default()).map_err(|problem| {
        Error::new(Code::InvalidConfig, format!("{}: {problem}", path.display()), "Mend the file, or move it aside.")
    })?;
    _ = CURRENT.set(settings);
    Ok(())
}

fn parse(file: &str) -> std::result::Result<Settings, String> {
    let file = text::straightened_toml(file).into_owned();
    let table: Table = file.parse().map_err(|error: toml::de::Error| {
        let line = error.span().map_or(1, |span| {
            file.as_bytes()[..span.start.min(file.len())].iter().filter(|&&byte| byte == b'\n').count() + 1
        });
        format!("line {line}: {}", error.message())
    })?;
    let mut settings = Settings::default();
    for (name, value) in &table {
        match (name.as_str(), value) {
            ("motion", Value::Boolean(has_motion)) => settings.has_motion = *has_motion,
            ("keys", Value::Table(chosen)) => {
                settings.keys = Keys::with(chosen.iter().map(keys_of).collect::<std::result::Result<_, _>>()?)
            }
            ("colours" | "colors", Value::Table(chosen)) => {
                for (role, colour) in chosen {
                    let written = colour.as_str().map_or(colour.to_string(), String::from);
                    let unknown = |_| format!("\"{written}\" is not a colour: write a name, 0 to 255, or \"#rrggbb\"");
                    settings.colours[named::<Role>(role, "colour")? as usize] = written.parse().map_err(unknown)?;
                }
            }
            _ => {
                return Err(format!(
                    "\"{name}\" is not understood: the file takes motion = false, [keys] and [colours]"
                ));
            }
        }
    }
    match settings.keys.clash() {
        Some((key, one, other)) => Err(format!("the key {key} is given to both {} and {}", one.name(), other.name())),
        None => Ok(settings),
    }
}

fn keys_of((name, value): (&String, &Value)) -> std::result::Result<(Command, Vec<String>), String> {
    let key = |key: &Value| {
        key.as_str()
            .and_then(keys::parse)
            .ok_or_else(|| format!("{key}, for {name}, is not a key such as \"x\", \"ctrl-e\" or \"f5\""))
    };
    let keys = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    Ok((named(name, "command")?, keys.iter().map(key).collect::<std::result::Result<_, _>>()?))
}

fn named<T: IntoEnumIterator + Copy + Into<&'static str>>(name: &str, kind: &str) -> std::result::Result<T, String> {
    T::iter().find(|&known| known.into() == name).ok_or_else(|| {
        let nearest = text::nearest(name, T::iter().map(Into::into)).unwrap_or_default();
        format!("no {kind} is called \"{}\"; the nearest is \"{nearest}\"", text::clip(name, 40))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_has_two_meanings() {
        assert!(Settings::default().keys.clash().is_none());
        assert!(parse("[keys]\nrename = 'r'\nplay = ['Ctrl-P', 'Left']").unwrap().keys.clash().is_none());
    }

    #[test]
    fn a_mistake_is_named() {
        for (file, problem) in [
            ("[keys]\nrenam = 'r'", "the nearest is \"rename\""),
            ("[keys]\nrename = 'hyper-r'", "is not a key"),
            ("[keys]\nrename = 'r'\nsplit = 'r'", "given to both rename and split"),
            ("[colours]\neast = 'goldish'", "is not a colour"),
            ("motion = 'no'", "is not understood"),
            ("\n[keys", "line 2"),
        ] {
            assert!(parse(file).err().unwrap().contains(problem), "{file}");
        }
    }
}
