//! Tells a command that needs a shell from one that can be started directly, as make does.

/// Keywords and builtins. Some have a program of the same name, which need not behave the same.
const SHELL_WORDS: &str = ". : alias bg break builtin case cd chdir command continue coproc declare do done echo elif \
    else esac eval exec exit export false fc fg fi for function getopts hash if in jobs kill let local newgrp printf pwd \
    read readonly return select set shift source test then time times trap true type typeset ulimit umask unalias \
    unset until wait while";

/// The program and its arguments, where a shell would do no more than split the command into them.
pub fn plain_words(command: &str) -> Option<Vec<&str>> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || " \t_-./:,+@=%".contains(c);
    let words: Vec<&str> = command.split_ascii_whitespace().collect();
    let program = *words.first()?;
    let needs_shell = program.contains(['=', '%']) || SHELL_WORDS.split(' ').any(|word| word == program);
    (command.chars().all(is_plain) && !needs_shell).then_some(words)
}

/// The words that run a script under the interpreter that a task names. A shell stops at the first failing command.
pub fn interpreted<'a>(interpreter: &'a str, script: &'a str) -> Vec<&'a str> {
    // The system's shell looks the interpreter up on the run's own PATH, and says so if it is missing.
    [
        &["/bin/sh", "-c", r#"exec "$@""#, "pde", interpreter],
        crate::plan::invocation::script_flags(interpreter),
        &[script],
    ]
    .concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_words_skip_the_shell() {
        assert_eq!(plain_words(" cargo test\t--jobs=2 "), Some(vec!["cargo", "test", "--jobs=2"]));
        let scripts =
            ["", "cd src", "A=1 make", "ls *", "ls ~", "a\nb", "a # b", "a $B", "a 'b'", "a\\ b", "! a", "a&"];
        for script in scripts {
            assert_eq!(plain_words(script), None, "{script}");
        }
    }
}
