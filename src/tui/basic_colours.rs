//! crossterm writes even the sixteen basic colours in their 256-colour form, which not every terminal maps to its own
//! palette. This writer turns them back.

use std::io::{self, Write};

/// Holds a frame until it is flushed, which also sends it in one piece.
pub struct BasicColours<W> {
    frame: Vec<u8>,
    inner: W,
}

impl<W> BasicColours<W> {
    pub fn new(inner: W) -> Self {
        Self { frame: Vec::new(), inner }
    }
}

impl<W: Write> Write for BasicColours<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.frame.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        let mut rewritten = Vec::with_capacity(self.frame.len());
        for (place, piece) in self.frame.split(|&byte| byte == 0x1b).enumerate() {
            rewritten.extend((place > 0).then_some(0x1b));
            let basic = basic_foreground(piece).filter(|_| place > 0);
            rewritten.extend(basic.iter().flat_map(|(code, _)| format!("[{code}").into_bytes()));
            rewritten.extend(basic.map_or(piece, |(_, rest)| rest));
        }
        self.frame.clear();
        self.inner.write_all(&rewritten)?;
        self.inner.flush()
    }
}

/// For a sequence that begins by choosing one of the first sixteen colours: its basic code, and what follows.
fn basic_foreground(sequence: &[u8]) -> Option<(u8, &[u8])> {
    let rest = sequence.strip_prefix(b"[38;5;")?;
    let (digits, rest) = rest.split_at(rest.iter().position(|byte| !byte.is_ascii_digit())?);
    match str::from_utf8(digits).ok()?.parse::<u8>().ok()? {
        colour @ 0..8 => Some((30 + colour, rest)),
        colour @ 8..16 => Some((82 + colour, rest)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_sixteen_colours_change_and_text_never_does() {
        let mut writer = BasicColours::new(Vec::new());
        writer
            .write_all(b"[38;5;4m\x1b[38;5;4;49ma\x1b[38;5;8mb\x1b[38;5;200mc")
            .and_then(|()| writer.flush())
            .unwrap();
        assert_eq!(writer.inner, b"[38;5;4m\x1b[34;49ma\x1b[90mb\x1b[38;5;200mc");
    }
}
