//! Runs the real binary in a folder, a database and a config of its own.

mod terminal;

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
pub use terminal::Terminal;

pub struct Sandbox(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub exit: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With this plan file stored as `last`, valid or not.
    pub fn with_plan(plan_file: &str) -> Self {
        let sandbox = Self::new();
        sandbox.write("plan.toml", plan_file);
        let planned = sandbox.pde("plan -f plan.toml");
        assert!(planned.stdout.contains("Stored as"), "{planned:?}");
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn database(&self) -> PathBuf {
        self.path("pde.db")
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    /// A shell that runs `script` with `pde` on its path, and none of the developer's settings.
    pub fn shell(&self, script: &str) -> Command {
        let binaries = std::path::Path::new(env!("CARGO_BIN_EXE_pde")).parent().unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(self.0.path()).env_clear();
        command.env("PATH", format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap()));
        command.env("HOME", self.0.path()).env("TMPDIR", self.0.path()).env("TZ", "UTC");
        command.env("PDE_DB", self.database()).env("PDE_CONFIG_DIR", self.path("config"));
        command
    }

    /// Runs a script with stdin piped, 80 columns wide.
    pub fn feed(&self, script: &str, stdin: impl AsRef<[u8]>) -> Ran {
        let mut command = self.shell(script);
        command.env("COLUMNS", "80").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        // It may refuse before it has read everything.
        _ = child.stdin.take().unwrap().write_all(stdin.as_ref());
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let ran = Ran { exit: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) };
        assert!(!ran.stderr.contains("panicked"), "{ran:?}");
        ran
    }

    pub fn sh(&self, script: &str) -> Ran {
        self.feed(script, "")
    }

    /// `arguments` as they would be typed.
    pub fn pde(&self, arguments: &str) -> Ran {
        self.sh(&format!("pde {arguments}"))
    }

    /// The command's `--json` answer, once it has exited as expected.
    #[track_caller]
    pub fn json(&self, arguments: &str, exit: i32) -> Value {
        self.pde(&format!("--json {arguments}")).exits(exit).json()
    }

    /// The code of the error that the command must give.
    #[track_caller]
    pub fn refusal(&self, arguments: &str) -> String {
        self.pde(&format!("--json {arguments}")).exits(1).error_code()
    }

    /// The commands as a person would see them, with ids and the folder redacted.
    pub fn transcript(&self, commands: &[&str]) -> String {
        let told = |arguments: &&str| {
            let Ran { exit, stdout, stderr } = self.pde(arguments);
            format!("$ pde {arguments}\n{stdout}{stderr}[exit {exit}]\n\n")
        };
        self.redacted(&commands.iter().map(told).collect::<String>())
    }

    pub fn redacted(&self, text: &str) -> String {
        let folder = self.0.path().canonicalize().unwrap();
        let mut text = text.replace(folder.to_str().unwrap(), "[folder]");
        let patterns = [
            ("xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx", "[uuid]"),
            ("xxxx-xx-xxTxx:xx:xx*Z", "[time]"),
            ("xxxx-xx-xx xx:xx:xx", "[time]"),
            ("xxxxxxxx", "[ident.]"),
        ];
        for (pattern, mark) in patterns {
            let mut at = 0;
            while at < text.len() {
                match matched(pattern, &text.as_bytes()[at..]) {
                    Some(length) => text.replace_range(at..at + length, mark),
                    None => at += 1,
                }
            }
        }
        let platform = format!("{}-{}", std::env::consts::OS, std::env::consts::ARCH);
        text.replace(&platform, "[platform]").replace(env!("CARGO_PKG_VERSION"), "[version]")
    }
}

/// The length of a match at the start. `x` is a hex digit, and `*` a fraction that may be absent.
fn matched(pattern: &str, text: &[u8]) -> Option<usize> {
    pattern.bytes().try_fold(0, |at, wanted| match (wanted, *text.get(at)?) {
        (b'*', _) => Some(at + text[at..].iter().take_while(|byte| b".0123456789".contains(byte)).count()),
        (b'x', byte) => byte.is_ascii_hexdigit().then_some(at + 1),
        (wanted, byte) => (wanted == byte).then_some(at + 1),
    })
}

impl Ran {
    #[track_caller]
    pub fn exits(self, exit: i32) -> Self {
        assert_eq!(self.exit, exit, "{self:#?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    /// Every error has a message and a next step.
    #[track_caller]
    pub fn error_code(&self) -> String {
        let error = &self.json()["error"];
        let field = |name: &str| error[name].as_str().filter(|words| !words.is_empty());
        assert!(field("message").and(field("suggestion")).is_some(), "{self:#?}");
        field("code").unwrap().into()
    }
}

/// One field of each item of an array.
pub fn column(items: &Value, field: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}
