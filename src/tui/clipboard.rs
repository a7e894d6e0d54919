//! Copies with the desktop's own tool, for terminals that ignore the escape code for it.

use std::io::Write;
use std::process::{Command, Stdio};

pub fn copy_locally(text: &str) {
    let is_set = |variable| std::env::var_os(variable).is_some();
    let tool: &[&str] = match () {
        // Over SSH the clipboard that matters is at the other end.
        () if is_set("SSH_TTY") => return,
        () if cfg!(target_os = "macos") => &["pbcopy"],
        () if is_set("WAYLAND_DISPLAY") => &["wl-copy"],
        () if is_set("DISPLAY") => &["xclip", "-selection", "clipboard"],
        () => return,
    };
    let mut command = Command::new(tool[0]);
    command.args(&tool[1..]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let (Ok(mut child), text) = (command.spawn(), text.to_owned()) else { return };
    std::thread::spawn(move || {
        // The escape code has been sent as well, so a failure here loses nothing.
        _ = child.stdin.take().map(|mut input| input.write_all(text.as_bytes()));
        _ = child.wait();
    });
}
