//! The tools that an agent may use, and calling one so that whatever goes wrong is a result.

mod files;

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::message::map_strings;
use super::{Context, Error, ToolCall, ToolResult, ToolSpec};
use crate::text;

/// The most text in one result.
const RESULT_BYTES: usize = 32 << 10;

/// Something that a model can ask to have done.
pub trait Tool {
    fn spec(&self) -> ToolSpec;

    /// `arguments` is an object. Whatever comes of it goes to the model, a panic included.
    fn call(&self, arguments: &Value, cx: &Context) -> ToolResult;
}

/// A registry of tools, by name.
#[derive(Default)]
pub struct Tools {
    tools: Vec<(ToolSpec, Box<dyn Tool>)>,
}

impl Tools {
    /// No tools.
    pub fn new() -> Self {
        Self::default()
    }

    /// Those of `read_file`, `list_dir`, `write_file` and `run_command` that are named.
    /// The first three stay inside the context's folder. The last uses its shell, and can do whatever that can.
    pub fn standard(names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        names.into_iter().try_fold(Self::new(), |tools, name| match name.as_ref() {
            "read_file" => Ok(tools.with(files::ReadFile)),
            "list_dir" => Ok(tools.with(files::ListDir)),
            "write_file" => Ok(tools.with(files::WriteFile)),
            "run_command" => Ok(tools.with(RunCommand)),
            other => Err(Error::UnknownTool(other.into())),
        })
    }

    /// Adds a tool, in place of any with the same name.
    pub fn with(mut self, tool: impl Tool + 'static) -> Self {
        let spec = tool.spec();
        self.tools.retain(|(known, _)| known.name != spec.name);
        self.tools.push((spec, Box::new(tool)));
        self
    }

    pub(super) fn specs(&self) -> Vec<ToolSpec> {
        self.tools.iter().map(|(spec, _)| spec.clone()).collect()
    }

    /// An unknown tool, bad arguments and a panic are all failed results. Long output loses its middle.
    pub fn call(&self, call: &ToolCall, cx: &Context) -> ToolResult {
        let Some((_, tool)) = self.tools.iter().find(|(spec, _)| spec.name == call.name) else {
            let names = text::listed(self.tools.iter().map(|(spec, _)| &spec.name), usize::MAX);
            let offered = if names.is_empty() { "no tools" } else { &names };
            return ToolResult::failed(format!(
                "unknown tool \"{}\": this task has {offered}",
                text::clip(&call.name, 60)
            ));
        };
        if !call.arguments.is_object() {
            let written = text::clip(&call.arguments.to_string(), 200);
            return ToolResult::failed(format!("bad arguments: {written} is not a JSON object"));
        }
        let result = catch_unwind(AssertUnwindSafe(|| tool.call(&call.arguments, cx))).unwrap_or_else(|panic| {
            let words = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
            ToolResult::failed(format!("the tool crashed: {}", words.unwrap_or("no reason given")))
        });
        let short = |text: &str| bounded(text, RESULT_BYTES).into_owned();
        let mut data = map_strings(result.data, &short);
        // Many short strings are long too. The margin is for JSON's escapes.
        let whole = data.to_string();
        if !data.is_string() && whole.len() > 3 * RESULT_BYTES {
            data = short(&whole).into();
        }
        ToolResult { data, error: result.error.as_deref().map(short), ..result }
    }
}

/// The start and the end of a text, `bytes` in all, saying how much is left out between them.
pub(crate) fn bounded(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return text.into();
    }
    let (head, tail) = (text.floor_char_boundary(bytes / 2), text.ceil_char_boundary(text.len() - bytes / 2));
    format!("{}\n[{} bytes left out]\n{}", &text[..head], tail - head, &text[tail..]).into()
}

/// Reads the arguments as their type, and does the work.
fn with_arguments<T: DeserializeOwned>(
    arguments: &Value,
    work: impl FnOnce(T) -> Result<ToolResult, String>,
) -> ToolResult {
    let read = serde_path_to_error::deserialize(arguments).map_err(|error| format!("bad arguments: {error}"));
    read.and_then(work).unwrap_or_else(ToolResult::failed)
}

struct RunCommand;

impl Tool for RunCommand {
    fn spec(&self) -> ToolSpec {
        let parameters =
            json!({"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]});
        let description = "Run a shell command in the working folder, with no input. Gives its exit code and output.";
        ToolSpec::new("run_command", description, parameters)
    }

    fn call(&self, arguments: &Value, cx: &Context) -> ToolResult {
        #[derive(Deserialize)]
        struct Arguments {
            command: String,
        }
        with_arguments(arguments, |Arguments { command }| {
            let ran = cx.shell(&command)?;
            Ok(ToolResult {
                success: ran.exit_code == 0,
                data: json!({"exit_code": ran.exit_code, "output": ran.output}),
                error: (ran.exit_code != 0).then(|| format!("the command exited with {}", ran.exit_code)),
            })
        })
    }
}
