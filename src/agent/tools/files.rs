//! Reading, listing and writing, inside one folder.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{RESULT_BYTES, Tool, with_arguments};
use crate::agent::{Context, ToolResult, ToolSpec};

const MOST_ENTRIES: usize = 500;

/// Where a path really leads, if that is inside the folder. Its last parts need not exist yet.
fn inside(path: &str, cx: &Context) -> Result<(PathBuf, PathBuf), String> {
    let folder = cx.folder()?.canonicalize().map_err(trouble("the working folder"))?;
    let whole = folder.join(path);
    let outside = || format!("{path} is outside the working folder");
    // A dangling symlink counts as existing, so that it fails to resolve: writing to it would create its target.
    let existing = whole.ancestors().find(|part| part.symlink_metadata().is_ok()).ok_or_else(outside)?;
    let real = existing.canonicalize().map_err(|_| format!("{path} goes through a link that leads nowhere"))?;
    let rest = whole.strip_prefix(existing).map_err(|_| outside())?;
    if !real.starts_with(&folder) || rest.components().any(|part| !matches!(part, Component::Normal(_))) {
        return Err(outside());
    }
    Ok((real.components().chain(rest.components()).collect(), folder))
}

fn trouble(path: &str) -> impl Fn(io::Error) -> String {
    move |error| match error.kind() {
        io::ErrorKind::NotFound => format!("{path} does not exist"),
        kind => format!("{path}: {kind}"),
    }
}

/// Opening a pipe or a device could wait for ever.
fn refuse_special(real: &Path, path: &str) -> Result<(), String> {
    match real.metadata() {
        Ok(found) if found.is_dir() => Err(format!("{path} is a folder")),
        Ok(found) if !found.is_file() => Err(format!("{path} is not an ordinary file")),
        _ => Ok(()),
    }
}

fn path_schema() -> Value {
    json!({"type": "string", "description": "Relative to the working folder"})
}

pub struct ReadFile;

impl Tool for ReadFile {
    fn spec(&self) -> ToolSpec {
        let offset = json!({"type": "integer", "description": "The byte to start at"});
        let parameters =
            json!({"type": "object", "properties": {"path": path_schema(), "offset": offset}, "required": ["path"]});
        ToolSpec::new("read_file", "Read a text file. A long one comes in parts: go on from next_offset.", parameters)
    }

    fn call(&self, arguments: &Value, cx: &Context) -> ToolResult {
        #[derive(Deserialize)]
        struct Arguments {
            path: String,
            offset: Option<u64>,
        }
        with_arguments(arguments, |Arguments { path, offset }| {
            let ((real, _), offset) = (inside(&path, cx)?, offset.unwrap_or(0));
            refuse_special(&real, &path)?;
            let mut bytes = Vec::new();
            let mut read = || {
                let mut file = File::open(&real)?;
                file.seek(SeekFrom::Start(offset))?;
                file.take(RESULT_BYTES as u64 + 1).read_to_end(&mut bytes)
            };
            let has_more = read().map_err(trouble(&path))? > RESULT_BYTES;
            if bytes.contains(&0) {
                return Err(format!("{path} is not text"));
            }
            if has_more {
                let starts_a_letter = |&end: &usize| bytes[end] & 0xC0 != 0x80;
                bytes.truncate((RESULT_BYTES - 3..=RESULT_BYTES).rfind(starts_a_letter).unwrap_or(RESULT_BYTES));
            }
            let mut data = json!({"content": String::from_utf8_lossy(&bytes)});
            if has_more {
                data["next_offset"] = (offset + bytes.len() as u64).into();
            }
            Ok(ToolResult::ok(data))
        })
    }
}

pub struct ListDir;

impl Tool for ListDir {
    fn spec(&self) -> ToolSpec {
        let parameters = json!({"type": "object", "properties": {"path": path_schema()}});
        ToolSpec::new("list_dir", "List a folder, by default the working folder. Folders end in a slash.", parameters)
    }

    fn call(&self, arguments: &Value, cx: &Context) -> ToolResult {
        #[derive(Deserialize)]
        struct Arguments {
            path: Option<String>,
        }
        with_arguments(arguments, |Arguments { path }| {
            let path = path.as_deref().unwrap_or(".");
            let name = |entry: fs::DirEntry| {
                let slash = if entry.file_type().is_ok_and(|kind| kind.is_dir()) { "/" } else { "" };
                format!("{}{slash}", entry.file_name().display())
            };
            let mut entries: Vec<String> =
                fs::read_dir(inside(path, cx)?.0).map_err(trouble(path))?.flatten().map(name).collect();
            entries.sort();
            let mut data = json!({"entries": entries[..entries.len().min(MOST_ENTRIES)]});
            if entries.len() > MOST_ENTRIES {
                data["left_out"] = (entries.len() - MOST_ENTRIES).into();
            }
            Ok(ToolResult::ok(data))
        })
    }
}

pub struct WriteFile;

impl Tool for WriteFile {
    fn spec(&self) -> ToolSpec {
        let properties = json!({"path": path_schema(), "content": {"type": "string"}});
        let parameters = json!({"type": "object", "properties": properties, "required": ["path", "content"]});
        ToolSpec::new("write_file", "Create or replace a text file, and any folders that lead to it.", parameters)
    }

    fn call(&self, arguments: &Value, cx: &Context) -> ToolResult {
        #[derive(Deserialize)]
        struct Arguments {
            path: String,
            content: String,
        }
        with_arguments(arguments, |Arguments { path, content }| {
            let (real, folder) = inside(&path, cx)?;
            refuse_special(&real, &path)?;
            // Git runs what its hooks and settings say, which would make this tool a shell.
            if real.iter().skip(folder.iter().count()).any(|part| part.eq_ignore_ascii_case(".git")) {
                return Err(format!("{path} belongs to git, and is not written to"));
            }
            real.parent().map_or(Ok(()), fs::create_dir_all).map_err(trouble(&path))?;
            fs::write(&real, &content).map_err(trouble(&path))?;
            Ok(ToolResult::ok(json!({"bytes_written": content.len()})))
        })
    }
}
