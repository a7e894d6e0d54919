//! What a code block holds: a script, or something that must not run.

use super::phrases::{Phrase, Wording, is_program};
use super::tree::Code;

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
        Self { doubt: blank(&text).map(Doubt::Blank), text, ..Self::default() }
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
            script.doubt = blank(&script.text).map(Doubt::Blank).or(is_mixed.then_some(Doubt::MixedWithOutput));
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
            if is_other_way && (is_whole_line || comment.is_none()) {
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
    let is_script =
        first.ends_with(".sh") || is_path && !first.ends_with('/') && (first.starts_with("./") || !first.contains('.'));
    (is_program(first) || is_script) && !words.next().is_some_and(|second| matches!(second, "=" | "{" | "is" | "the"))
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

/// The first place that the reader has to fill in: `<version>`, `{TAG}`, `{{ host }}`.
fn blank(script: &str) -> Option<String> {
    let has_tags = script.contains("</");
    let lines = script.lines().filter(|line| !line.trim_start().starts_with('#'));
    lines.map(|line| line.split(" # ").next().unwrap_or(line)).find_map(|line| {
        let mut is_quoted = false;
        line.match_indices(['<', '{', '\'']).find_map(|(at, opener)| {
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
            is_blank.then(|| line[at..at + length + 2].to_owned())
        })
    })
}

/// A value that is most likely to be replaced, though nothing marks it: "vX.Y.Z", "/path/to/app".
pub fn stand_in(script: &str) -> Option<&str> {
    const SIGNS: [&str; 11] =
        ["x.y", "x.x", "yyyy", "path/to", "your-", "your_", "yourname", "example.com", "xxx", "changeme", "[version]"];
    let words = script.lines().filter(|line| !line.trim_start().starts_with('#')).flat_map(str::split_whitespace);
    words.into_iter().find(|word| {
        let word = word.to_ascii_lowercase();
        SIGNS.iter().any(|sign| word.contains(sign))
    })
}

/// Each top-level command, with the lines that carry it on.
pub fn commands(script: &str) -> impl Iterator<Item = &str> {
    statements(script).into_iter().map(str::trim).filter(|command| !command.is_empty() && !command.starts_with('#'))
}

/// The same with comments and empty lines, so that together they are the whole script.
fn statements(script: &str) -> Vec<&str> {
    let (mut found, mut start, mut end, mut syntax) = (Vec::new(), 0, 0, Syntax::default());
    for line in script.split_inclusive('\n') {
        syntax.take(line.trim_end_matches('\n'));
        end += line.len();
        if !syntax.is_open() || end == script.len() {
            found.push(&script[std::mem::replace(&mut start, end)..end]);
        }
    }
    found
}

/// What the lines so far have left open.
#[derive(Default)]
struct Syntax {
    quote: Option<char>,
    here_document: Option<String>,
    is_continued: bool,
    /// Loops, conditions and brackets.
    depth: usize,
}

impl Syntax {
    fn is_open(&self) -> bool {
        self.quote.is_some() || self.here_document.is_some() || self.is_continued || self.depth > 0
    }

    fn take(&mut self, line: &str) {
        if let Some(end) = &self.here_document {
            return self.here_document = Some(end.clone()).filter(|end| end != line.trim());
        }
        // The line with what is quoted or escaped left out.
        let mut bare = String::new();
        let mut chars = line.char_indices();
        while let Some((at, c)) = chars.next() {
            match (self.quote, c) {
                (None | Some('"'), '\\') => bare.push(if chars.next().is_some() { '_' } else { '\\' }),
                (Some(quote), _) => self.quote = Some(quote).filter(|&quote| quote != c),
                (None, '\'' | '"') => {
                    self.quote = Some(c);
                    bare.push('_');
                }
                (None, '#') if bare.is_empty() || bare.ends_with(char::is_whitespace) => break,
                (None, '<') if bare.ends_with('<') && !bare.ends_with("<<") => {
                    let word = line[at + 1..].trim_start_matches(['-', ' ', '\'', '"', '\\']);
                    let word = word.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
                    self.here_document = word.starts_with(char::is_alphabetic).then(|| word.to_owned());
                    bare.push(c);
                }
                (None, _) => bare.push(c),
            }
        }
        let bare = bare.trim_end();
        self.is_continued = bare.ends_with(['\\', '|']) || bare.ends_with("&&");
        for command in bare.split([';', '|', '&']) {
            match command.split_whitespace().find(|word| !matches!(*word, "do" | "then" | "else")) {
                Some("for" | "while" | "until" | "if" | "case") => self.depth += 1,
                Some("done" | "fi" | "esac") => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
        }
        self.depth = (self.depth + bare.matches('(').count()).saturating_sub(
            bare.matches(')').count().min(bare.matches('(').count() + usize::from(bare.trim_start().starts_with(')'))),
        );
    }
}
