//! What a shell script says about variables and folders, found without running it.

/// Variables that a shell or a login sets, and that differ from one terminal to the next for no reason.
const AMBIENT: &str = "PWD OLDPWD SHLVL RANDOM SRANDOM SECONDS LINENO PPID UID EUID IFS OPTIND OPTARG REPLY PIPESTATUS \
                       FUNCNAME HOSTNAME OSTYPE EPOCHSECONDS EPOCHREALTIME TERM COLUMNS LINES _";

/// The part of a script that its shell expands.
pub fn expanded_parts(script: &str) -> Vec<&str> {
    super::quoting::parts(script).into_iter().filter(|(quoting, _)| quoting.expands()).map(|(_, part)| part).collect()
}

pub fn is_variable_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_in_name)
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Whether the shell or pde owns the variable, so that its value says nothing about a run.
pub fn is_ambient(name: &str) -> bool {
    ["PDE_", "BASH", "ZSH_", "__pde"].iter().any(|prefix| name.starts_with(prefix))
        || AMBIENT.split_ascii_whitespace().any(|ambient| ambient == name)
}

/// A `$NAME` or `${NAME}` in a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mention<'a> {
    pub name: &'a str,
    /// It says what to do without a value, as `${NAME:-none}` does.
    pub has_fallback: bool,
}

pub fn mentions(script: &str) -> impl Iterator<Item = Mention<'_>> {
    script.split('$').skip(1).filter_map(|rest| {
        let inner = rest.strip_prefix('{');
        let rest = inner.unwrap_or(rest);
        let (name, after) = rest.split_at(rest.find(|c| !is_in_name(c)).unwrap_or(rest.len()));
        let has_fallback = inner.is_some() && after.trim_start_matches(':').starts_with(['-', '=', '+', '?']);
        (is_variable_name(name) && !is_ambient(name)).then_some(Mention { name, has_fallback })
    })
}

/// Each simple command, as far as its separators tell.
fn simple_commands(script: &str) -> impl Iterator<Item = &str> {
    let lines = script.lines().filter(|line| !line.trim_start().starts_with('#'));
    lines.flat_map(|line| line.split([';', '&', '|'])).map(|command| {
        let command = command.trim();
        ["then ", "else ", "do ", "if ", "while ", "{ "]
            .iter()
            .find_map(|word| command.strip_prefix(word))
            .unwrap_or(command)
    })
}

fn assignment(word: &str) -> Option<&str> {
    Some(word.split_once('=')?.0.trim_end_matches('+')).filter(|name| is_variable_name(name))
}

/// The variables that the script gives a value.
pub fn assigned(script: &str) -> impl Iterator<Item = &str> {
    simple_commands(script).flat_map(|command| {
        let words: Vec<&str> = command.split_whitespace().collect();
        let read = words.iter().skip_while(|word| **word != "read").skip(1).filter(|word| is_variable_name(word));
        let looped = words.get(1).filter(|_| words[0] == "for");
        let given = words.iter().filter_map(|word| assignment(word.trim_start_matches('(')));
        given.chain(read.chain(looped).copied()).collect::<Vec<_>>()
    })
}

/// The first command that changes the shell itself, and so matters to the commands that are typed after it.
pub fn first_setting(script: &str) -> Option<&str> {
    simple_commands(script).find(|command| match command.split_whitespace().collect::<Vec<_>>()[..] {
        ["cd" | "pushd" | "export" | "unset" | "declare" | "readonly" | "read" | "function", ..] => true,
        [first, ref rest @ ..] => {
            // "DEBUG=1 make" sets nothing for later.
            let only_assigns =
                rest.iter().all(|word| assignment(word).is_some()) || first.contains(['(', '"', '\'', '`']);
            assignment(first).is_some() && only_assigns || first.ends_with("()") || loads_settings(command)
        }
        [] => false,
    })
}

/// Whether it sets the `umask`, or an option that a shared shell hands on.
pub fn sets_option(script: &str) -> bool {
    simple_commands(script).any(|command| match command.split_whitespace().collect::<Vec<_>>()[..] {
        ["umask", _] => true,
        ["set", ref options @ ..] => options.iter().any(|option| {
            matches!(*option, "pipefail" | "nounset") || option.starts_with(['-', '+']) && option.contains('u')
        }),
        _ => false,
    })
}

/// Whether the script may set variables that it does not name.
pub fn loads_settings(script: &str) -> bool {
    simple_commands(script).any(|command| {
        let words: Vec<&str> = command.split_whitespace().take(2).collect();
        matches!(words[..], ["source" | "." | "eval" | "workon", _] | [_, "activate"] | ["nvm", "use"])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_shows_what_it_reads_and_sets() {
        let script = "A=1; export B=\"$C\" && for D in ${E:-x}; do read -r F; done\necho '$G' \\$H $1 $PWD ${I}x # $J";
        let read = expanded_parts(script).into_iter().flat_map(mentions).map(|found| (found.name, found.has_fallback));
        assert_eq!(read.collect::<Vec<_>>(), [("C", false), ("E", true), ("I", false)]);
        assert_eq!(assigned(script).collect::<Vec<_>>(), ["A", "B", "D", "F"]);

        for (script, setting) in [
            ("make && cd out", Some("cd out")),
            ("TAG=$(git describe --tags)", Some("TAG=$(git describe --tags)")),
            ("if true; then . ./env; fi", Some(". ./env")),
            ("DEBUG=1 make\n# cd out\ngit add .", None),
        ] {
            assert_eq!(first_setting(script), setting);
        }
    }
}
