//! What a code block holds: a script, or something that must not run.

use super::parameters::unfillable;
use super::phrases::{Phrase, Wording, is_program};
use super::syntax::{Syntax, commands, statements};
use super::tree::{Code, Node};

const KEYWORDS: [&str; 12] = ["for", "if", "while", "until", "case", "set", ".", "[", "[[", "test", "read", "function"];
const BASH_ONLY: [&str; 12] =
    ["[[ ", "<<<", "<(", "pipefail", "=(", "&>", "$'", "[@]", "pushd ", "declare ", "shopt ", "function "];

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Shell {
    Sh,
    Bash,
    Zsh,
}

/// Why a block that looks like commands is left to a person.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doubt {
    Blank(String),
    OtherShell,
    MixedWithOutput,
    Example,
    FileContents,
    OneOfSeveral,
    Forbidden,
}

#[derive(Clone, Debug, Default)]
pub struct Script {
    /// As written, less its prompts and sample output.
    pub text: String,
    /// The one that its fence names.
    pub shell: Option<Shell>,
    pub output: String,
    /// What follows a comment such as "# or with yarn".
    pub alternative: Option<String>,
    pub doubt: Option<Doubt>,
}

impl Script {
    pub fn inline(command: &str) -> Self {
        let text = command.strip_prefix("$ ").unwrap_or(command).to_owned();
        Self { doubt: unfillable(&text).map(Doubt::Blank), text, ..Self::default() }
    }

    /// `is_announced` where the words before the block say to run it.
    pub fn of(code: &Code, is_announced: bool) -> Option<Self> {
        let mut script = Self::default();
        let (mut is_named, mut is_session) = (true, false);
        match &*code.language {
            "bash" => script.shell = Some(Shell::Bash),
            "sh" => script.shell = Some(Shell::Sh),
            "zsh" => script.shell = Some(Shell::Zsh),
            "shell" | "shell-script" | "shellscript" => {}
            "console" | "terminal" | "shell-session" | "shellsession" | "sh-session" | "bash-session" | "cli"
            | "commandline" => is_session = true,
            "powershell" | "pwsh" | "ps1" | "cmd" | "bat" | "batch" | "fish" => script.doubt = Some(Doubt::OtherShell),
            "" | "text" | "txt" | "plain" | "plaintext" | "none" => is_named = false,
            _ => return None,
        }
        let text = textwrap::dedent(&code.text);
        let has_dollar = statements(&text).iter().any(|lines| after_prompt(lines, false).is_some());
        let has_root_prompt = (is_session || !is_named)
            && !has_dollar
            && text.trim_start().strip_prefix("# ").is_some_and(opens_with_program)
            && !text.lines().any(opens_with_program);
        let has_prompts = has_dollar || has_root_prompt;
        script.text = if has_prompts { script.without_prompts(&text, has_root_prompt) } else { text };
        script.text = script.text.trim_matches('\n').trim_end().to_owned();
        script.split_at_comments();

        let commands: Vec<&str> = commands(&script.text).collect();
        let first = commands.first()?;
        let is_clear = has_prompts || is_named && !is_session;
        if !is_clear && !opens_with_program(first) && !((is_announced || is_session) && could_be_command(first)) {
            return None;
        }
        if script.doubt.is_none() {
            let is_mixed = !commands.iter().all(|command| could_be_command(command));
            script.doubt = unfillable(&script.text).map(Doubt::Blank).or(is_mixed.then_some(Doubt::MixedWithOutput));
        }
        Some(script)
    }

    /// In a block with prompts, a line is output unless it has one or carries a command on.
    fn without_prompts(&mut self, text: &str, is_root: bool) -> String {
        let (mut script, mut syntax) = (String::new(), Syntax::default());
        for line in text.lines() {
            let command = if syntax.is_open() {
                let second_prompt =
                    line.strip_prefix("> ").filter(|_| !syntax.is_continued || opens_like_argument(&line[2..]));
                Some(
                    second_prompt
                        .or(line.strip_prefix("$ ").filter(|_| syntax.here_document.is_none()))
                        .unwrap_or(line),
                )
            } else {
                after_prompt(line, is_root)
            };
            match command {
                Some(command) => {
                    syntax.take(command);
                    script.extend([command, "\n"]);
                }
                None => self.output.extend([line, "\n"]),
            }
        }
        script
    }

    /// Comments can divide a block into alternatives, or mark a part as an example or as forbidden.
    fn split_at_comments(&mut self) {
        let (mut at, mut variants, mut has_command) = (0, 0, false);
        for statement in statements(&self.text) {
            let comment =
                statement.trim_start().strip_prefix('#').or(statement.split_once("  # ").map(|(_, comment)| comment));
            let is_whole_line = statement.trim_start().starts_with('#');
            let wording = comment.map(Wording::of).unwrap_or_default();
            let is_other_way =
                has_command && (wording.opens(Phrase::Alternative) || statement.trim().eq_ignore_ascii_case("or"));
            variants += usize::from(wording.has(Phrase::Variant) && wording.words <= 4);
            if is_other_way && self.doubt.is_none() && (is_whole_line || comment.is_none()) {
                let other: Vec<&str> = commands(&self.text[at + statement.len()..]).collect();
                self.alternative = Some(other.join("\n")).filter(|_| other.len() == 1);
                if self.alternative.is_some() && commands(&self.text[..at]).count() == 1 {
                    return self.text = self.text[..at].trim_end().to_owned();
                }
                self.alternative = None;
            }
            if is_other_way || variants > 1 {
                self.doubt = Some(Doubt::OneOfSeveral);
            } else if wording.has(Phrase::Forbids) {
                self.doubt = Some(Doubt::Forbidden);
            } else if wording.is(Phrase::Example) && !comments_out_example(&self.text[at + statement.len()..]) {
                self.doubt = Some(Doubt::Example);
            }
            has_command |= !is_whole_line && !statement.trim().is_empty();
            at += statement.len();
        }
    }
}

pub fn is_shell_block(node: &Node) -> bool {
    node.code().is_some_and(|code| Script::of(code, false).is_some())
}

fn comments_out_example(rest: &str) -> bool {
    rest.trim_start().starts_with('#') || rest.trim().is_empty()
}

/// After a backslash, "> --flag" has a prompt and "> out.txt" is a redirection.
fn opens_like_argument(line: &str) -> bool {
    line.starts_with([' ', '-']) || line.trim_end().contains(' ')
}

/// The command after "$ ", "% ", "(venv) $ " or "sam@web:~$ ".
fn after_prompt(line: &str, is_root: bool) -> Option<&str> {
    let line = line.trim_start();
    let line = line.strip_prefix('(').and_then(|rest| rest.split_once(") ")).map_or(line, |(_, rest)| rest);
    if let Some(rest) =
        line.strip_prefix('[').and_then(|rest| rest.split_once(']')).filter(|(who, _)| who.contains('@'))
    {
        return rest.1.strip_prefix("$ ").or(rest.1.strip_prefix("# "));
    }
    let (prompt, command) = line.split_once(' ')?;
    let is_prompt = matches!(prompt, "$" | "%" | "❯" | "➜" | "$>")
        || prompt == "#" && is_root
        || prompt == ">" && opens_with_program(command)
        || prompt.ends_with(['$', '#'])
            && prompt.contains(['@', '~'])
            && !prompt.contains('=')
            && !prompt.starts_with('#');
    is_prompt.then(|| command.trim_start())
}

pub fn opens_with_program(line: &str) -> bool {
    let mut words = line.split_whitespace().skip_while(|word| assigned(word).is_some());
    let first = words.next().unwrap_or_default();
    let is_path = ["./", "bin/", "script/", "scripts/", "/usr/", "/bin/", "/sbin/", "~/"]
        .iter()
        .any(|start| first.starts_with(start));
    let is_script = first.ends_with(".sh")
        || first.rsplit_once("/bin/").is_some_and(|(_, name)| is_program(name))
        || is_path && !first.ends_with('/') && (first.starts_with("./") || !first.contains('.'));
    (is_program(first) || is_script || is_test_or_loop(line.trim()))
        && !words.next().is_some_and(|second| matches!(second, "=" | "{" | "is" | "the"))
}

/// Their first words are ordinary ones, so it takes the rest to tell: `test -f x`, `for f in *; do …; done`.
fn is_test_or_loop(line: &str) -> bool {
    ["test -", "test ! -", "[ -", "[ ! -", "[ \"$", "[[ ", "sort -", "cut -", "date +"]
        .iter()
        .any(|start| line.starts_with(start))
        || ["for ", "while ", "until "].iter().any(|start| line.starts_with(start)) && line.contains("; do")
        || line.starts_with("if ") && line.contains("; then")
}

/// Whether a shell could take the line: sample output and prose seldom pass.
pub fn could_be_command(line: &str) -> bool {
    let mut words = line.split_whitespace();
    let first = words.next().unwrap_or_default();
    let is_name = first.starts_with(|c: char| c.is_ascii_lowercase() || "./~$\"(_".contains(c))
        && !first.ends_with([':', ','])
        && !first.starts_with("...")
        && !words.next().is_some_and(|second| matches!(second, "=" | ":" | "=>" | "->"));
    is_name
        || KEYWORDS.contains(&first)
        || assigned(first).is_some()
        || matches!(first, "{" | "}" | ")" | "R" | "Rscript")
}

/// The "TAG" of "TAG=v2".
pub fn assigned(word: &str) -> Option<&str> {
    let (name, _) = word.split_once('=')?;
    (!name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')).then_some(name)
}

/// Whether it opens an editor or a pager, or asks for something.
pub fn needs_terminal(script: &str) -> bool {
    commands(script).any(|command| {
        let words: Vec<&str> = command.split_whitespace().skip_while(|word| *word == "sudo").collect();
        let is_editor =
            |program| ["vi", "vim", "nvim", "nano", "emacs", "$EDITOR", "visudo", "sudoedit"].contains(program);
        match &words[..] {
            ["crontab", .., "-e"]
            | ["kubectl" | "systemctl", "edit", ..]
            | ["git", "rebase", "-i", ..]
            | ["git", "commit"] => true,
            [program, ..] => {
                is_editor(program)
                    || ["top", "htop", "passwd", "read"].contains(program) && !command.contains(['<', '|'])
            }
            [] => false,
        }
    })
}

pub fn needs_bash(script: &str) -> bool {
    let has_brace_list = script
        .split('{')
        .skip(1)
        .filter_map(|rest| rest.split_once('}'))
        .any(|(inner, _)| (inner.contains(',') || inner.contains("..")) && !inner.contains([' ', '"', '\n']));
    has_brace_list
        || BASH_ONLY.iter().any(|syntax| script.contains(syntax))
        || script.split(['\n', ';', '&']).any(|command| command.trim_start().starts_with("source "))
}
