//! Lets each step of a document start its own shell, and still find it as the step before left it.
//!
//! The step's shell reports its folder, variables, functions and options before and after the script, through a named
//! pipe so that no secret reaches the disk. The difference goes into the journal.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;

use super::secrets::Secrets;
use crate::plan::{Plan, script};
use crate::run::{ShellOption, ShellState, Variable};

pub const LOCAL_PREFIX: &str = "PDE_LOCAL_";
pub const DEFINITIONS: &str = "PDE_DEFINITIONS";
/// They reach the next shell in one variable, and Linux allows 128 KiB for that.
const MOST_DEFINITION_BYTES: usize = 120 << 10;

/// A script that restores `state`, and then runs `$1`. With `reports`, it writes to the pipe that `$2` names.
pub fn wrapper(plan: &Plan, command: &str, shell: &str, state: &ShellState, reports: bool) -> String {
    let locals =
        || state.variables.iter().filter(|(_, value)| matches!(value, Variable::Local(_))).map(|(name, _)| name);
    let mut wrapper = String::from("__pde_script=$1 __pde_pipe=$2; shift 2\n");
    locals().for_each(|name| _ = writeln!(wrapper, "{name}=${LOCAL_PREFIX}{name}; unset {LOCAL_PREFIX}{name}"));
    _ = writeln!(wrapper, "eval \"${{{DEFINITIONS}-}}\"; unset {DEFINITIONS}");
    state.umask.into_iter().for_each(|mask| _ = writeln!(wrapper, "umask {mask:03o}"));
    // An `sh` without pipefail would exit at a plain `set`.
    let set = if shell == "sh" { "command set" } else { "set" };
    for (option, _) in state.options.iter().filter(|(_, is_on)| **is_on) {
        _ = writeln!(wrapper, "{set} -o {option} 2>/dev/null || :");
    }
    if !reports {
        return wrapper + "eval \"$__pde_script\"";
    }
    let definitions = state.definitions.get(shell).map_or("", String::as_str);
    let is_array = |name: &&str| [command, definitions].iter().any(|text| text.contains(&format!("{name}=(")));
    // A file that is loaded may set any variable, so all that the plan names are looked at.
    let scripts = plan.tasks().iter().filter(|_| script::loads_settings(command)).flat_map(|task| task.scripts());
    let named = scripts.flat_map(script::mentions).map(|mention| mention.name);
    let names = script::assigned(command).chain(script::assigned(definitions).filter(is_array)).chain(named);
    let (arrays, scalars): (BTreeSet<&str>, BTreeSet<&str>) =
        names.chain(locals().map(String::as_str)).filter(|name| !script::is_ambient(name)).partition(is_array);
    let mut report = String::from(r#"printf "\000@%s\000" "$PWD"; /usr/bin/env -0; "#);
    scalars
        .iter()
        .for_each(|name| _ = write!(report, r#"[ -z "${{{name}+x}}" ] || printf "+{name}=%s\000" "${name}"; "#));
    report += r#"printf "%%"; umask; printf "\000"; case $- in *u*) printf "!nounset\000";; esac; "#;
    report += r#"[ -o pipefail ] && printf "!pipefail\000"; printf "("; typeset -f; "#;
    arrays.iter().for_each(|name| _ = write!(report, "typeset -p {name}; "));
    // The script may set a trap of its own, or leave by `exit`, so the report is made on either path.
    wrapper
        + &format!(
            r#"__pde_report='{{ {report}printf "\000.\000"; }} 1<>"$__pde_pipe" 2>/dev/null'
__pde_end='{{ set +ex; }} 2>/dev/null; eval "$__pde_report"; __pde_report=:'
eval "$__pde_report" || :
trap '{{ __pde_status=$?; }} 2>/dev/null; eval "$__pde_end"; exit $__pde_status' EXIT
eval "$__pde_script"
{{ __pde_status=$?; }} 2>/dev/null; eval "$__pde_end"; exit $__pde_status"#
        )
}

/// The pipe that a shell reports through. It is removed when this is dropped.
pub struct Reports {
    pub path: PathBuf,
    pipe: Receiver,
    bytes: Vec<u8>,
}

#[derive(Default)]
struct Report<'a> {
    folder: &'a [u8],
    /// With whether each is exported.
    variables: BTreeMap<&'a str, (&'a [u8], bool)>,
    definitions: &'a [u8],
    umask: Option<u16>,
    options: BTreeSet<ShellOption>,
}

impl Reports {
    pub fn at(path: PathBuf) -> io::Result<Self> {
        _ = std::fs::remove_file(&path);
        nix::unistd::mkfifo(&path, nix::sys::stat::Mode::S_IRUSR | nix::sys::stat::Mode::S_IWUSR)?;
        // Open for writing too, so that it does not end between the two reports.
        let file = std::fs::File::options().read(true).write(true).custom_flags(nix::libc::O_NONBLOCK).open(&path)?;
        Ok(Self { pipe: Receiver::from_file_unchecked(file)?, path, bytes: Vec::new() })
    }

    /// Reads for as long as the command runs, as a report may be more than the pipe holds.
    pub async fn read_during<T>(&mut self, command: impl Future<Output = T>) -> T {
        let read = async {
            while matches!(self.pipe.read_buf(&mut self.bytes).await, Ok(1..)) {}
            std::future::pending().await
        };
        let ended = tokio::select! { ended = command => ended, ended = read => ended };
        let mut buffer = [0; 4096];
        while let Ok(length @ 1..) = nix::unistd::read(&self.pipe, &mut buffer) {
            self.bytes.extend(&buffer[..length]);
        }
        ended
    }

    fn parsed(&self) -> Vec<Report<'_>> {
        let (mut reports, mut report) = (Vec::new(), Report::default());
        for record in self.bytes.split(|&byte| byte == 0) {
            match record {
                [b'.'] => reports.push(std::mem::take(&mut report)),
                [b'@', folder @ ..] => report.folder = folder,
                [b'%', mask @ ..] => {
                    report.umask = str::from_utf8(mask).ok().and_then(|mask| u16::from_str_radix(mask.trim(), 8).ok())
                }
                [b'!', option @ ..] => {
                    report.options.extend(str::from_utf8(option).ok().and_then(|name| name.parse::<ShellOption>().ok()))
                }
                [b'(', definitions @ ..] => report.definitions = definitions,
                _ => {
                    let local = record.strip_prefix(b"+");
                    let mut parts = local.unwrap_or(record).splitn(2, |&byte| byte == b'=');
                    let name = parts.next().and_then(|name| str::from_utf8(name).ok());
                    let name = name.filter(|name| script::is_variable_name(name) && !script::is_ambient(name));
                    if let Some((name, value)) = name.zip(parts.next()) {
                        report.variables.entry(name).or_insert((value, local.is_none()));
                    }
                }
            }
        }
        reports
    }

    /// What the command changed, or why that cannot be handed on.
    pub fn change(&self, command: &str, shell: &str, secrets: &Secrets) -> Result<ShellState, String> {
        let [before, after] = &self.parsed()[..] else {
            return Err("its shell was replaced, or left with a trap of its own".into());
        };
        let kept = |what: &str, bytes| {
            str::from_utf8(bytes).map(|text| secrets.concealed(text)).map_err(|_| format!("{what} is not UTF-8"))
        };
        // A value that it sets counts even if this terminal happened to have the same.
        let assigned: BTreeSet<&str> =
            script::first_setting(command).map_or_else(BTreeSet::new, |_| script::assigned(command).collect());
        let mut change = ShellState::default();
        for (&name, found @ &(value, is_exported)) in &after.variables {
            if before.variables.get(name) != Some(found) || assigned.contains(name) {
                let variable = if is_exported { Variable::Exported } else { Variable::Local };
                change.variables.insert(name.into(), variable(kept(name, value)?));
            }
        }
        let gone = before.variables.keys().filter(|name| !after.variables.contains_key(*name));
        change.variables.extend(gone.map(|name| (name.to_string(), Variable::Unset)));
        if before.folder != after.folder {
            change.folder = Some(kept("its folder", after.folder)?);
            change.previous_folder = kept("its folder", before.folder).ok();
        }
        if before.definitions != after.definitions && after.definitions.len() <= MOST_DEFINITION_BYTES {
            change.definitions.insert(shell.into(), kept("a function", after.definitions)?);
        }
        // A mask that it sets counts even if this terminal happened to have the same.
        change.umask = after.umask.filter(|_| before.umask != after.umask || command.contains("umask 0"));
        let switched = before.options.symmetric_difference(&after.options);
        change.options.extend(switched.map(|&option| (option, after.options.contains(&option))));
        Ok(change)
    }
}

impl Drop for Reports {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.path);
    }
}
