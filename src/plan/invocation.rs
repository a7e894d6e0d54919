//! How a script is handed to its interpreter, and the names under which it finds earlier results.

use super::TaskId;

const NAME_BYTES: usize = 200;

/// The name of the interpreter, if it is a POSIX shell. `None` for the interpreter is the system's shell.
pub fn shell_name(interpreter: Option<&str>) -> Option<&str> {
    interpreter.unwrap_or("sh").rsplit('/').next().filter(|name| ["sh", "bash", "zsh", "dash", "ksh"].contains(name))
}

pub fn is_shell(interpreter: Option<&str>) -> bool {
    shell_name(interpreter).is_some()
}

/// What goes between the interpreter and the script. A shell stops at the first failing command.
pub fn script_flags(interpreter: &str) -> &'static [&'static str] {
    match interpreter.rsplit('/').next().unwrap_or_default() {
        name if is_shell(Some(name)) => &["-e", "-c", "--"],
        "node" | "perl" | "ruby" => &["-e"],
        _ => &["-c"],
    }
}

pub fn variable_name(id: &TaskId) -> String {
    let letters = id.as_str().chars().map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_uppercase() } else { '_' });
    "PDE_OUTPUT_".chars().chain(letters).collect()
}

/// The id itself, but for `%XX` in place of what a file name cannot hold. No two ids give the same name.
pub fn file_name(id: &TaskId) -> String {
    let mut name = String::new();
    for c in id.as_str().chars() {
        if c.is_control() || matches!(c, '/' | '%') || c == '.' && name.is_empty() {
            c.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| name += &format!("%{byte:02X}"));
        } else {
            name.push(c);
        }
    }
    if name.len() > NAME_BYTES {
        let fnv = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let hash = name.bytes().fold(0xcbf2_9ce4_8422_2325, fnv);
        name = format!("{}%%{hash:016x}", &name[..name.floor_char_boundary(NAME_BYTES)]);
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_id_leaves_the_folder_or_meets_another() {
        let long = "é".repeat(300);
        let ids = ["build-1.2", "..", "../x", "..%2Fx", "a\nb", &long, &format!("{long}!")];
        let names = ids.map(|id| file_name(&id.into()));
        assert_eq!(names[..5], ["build-1.2", "%2E.", "%2E.%2Fx", "%2E.%252Fx", "a%0Ab"]);
        assert!(names[5] != names[6] && names[6].len() < 255);
    }
}
