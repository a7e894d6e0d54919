//! Bytes, as any editor saves them, to text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::FormatError;
use super::table::workbook;

/// How the files of Office 97 to 2003 begin, and newer ones that have a password.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

/// Like [`decode`], but a workbook becomes CSV.
pub fn decode_file(bytes: &[u8]) -> Result<String, FormatError> {
    if bytes.starts_with(COMPOUND_FILE) {
        let message = "this is an xls or doc file, or a workbook with a password";
        return Err(FormatError::invalid(None, message, "Save it as xlsx with no password, as CSV or as plain text."));
    }
    if workbook::recognises(bytes) { workbook::to_csv(bytes) } else { decode(bytes) }
}

/// Reads UTF-8, UTF-16 and Windows-1252, with or without a BOM, and ends every line in `\n`.
pub fn decode(bytes: &[u8]) -> Result<String, FormatError> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0));
    let (text, damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
    let text = if text.contains('\r') { Cow::Owned(text.replace("\r\n", "\n").replace('\r', "\n")) } else { text };
    let suggestion = "Save it as plain text in UTF-8, or paste its words.";
    // Text that is valid UTF-8 may hold a stray code. Anything else that is full of them is not text.
    let is_code = |c: &char| c.is_control() && !"\n\t\x0b\x0c\x1b".contains(*c);
    let tolerated = if encoding == UTF_8 { text.len() / 10 + 4 } else { text.len() / 100 };
    if text.contains('\0') || text.starts_with("%PDF-") || text.chars().filter(is_code).count() > tolerated {
        return Err(FormatError::invalid(None, "this is a binary file, not text", suggestion));
    }
    if damaged {
        let line = text.split('\n').position(|line| line.contains(char::REPLACEMENT_CHARACTER)).map(|index| index + 1);
        return Err(FormatError::invalid(line, format!("the text is not valid {}", encoding.name()), suggestion));
    }
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// Only among the encodings that Western editors write. A general detector takes a short text such as "Pay £5" or
/// "375ºF" for another language's, and damaged UTF-8 for Windows-1252, and so would change words silently.
fn guess(bytes: &[u8]) -> &'static Encoding {
    // In UTF-16, every ASCII character has a zero on the same side.
    let zeros = |side: usize| bytes.iter().skip(side).step_by(2).filter(|&&byte| byte == 0).count();
    let (first, second) = (zeros(0), zeros(1));
    if bytes.len().is_multiple_of(2) && first.max(second) > (4 * first.min(second)).max(bytes.len() / 32).max(1) {
        return if second > first { UTF_16LE } else { UTF_16BE };
    }
    // Windows-1252 all but never forms a UTF-8 character by chance, so where most do, the rest is damage.
    let (mut formed, mut broken) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        formed += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        broken += usize::from(!chunk.invalid().is_empty());
    }
    if broken > formed { WINDOWS_1252 } else { UTF_8 }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "Book the café\n“Pay” €5\n";

    #[test]
    fn every_encoding_and_line_end_gives_the_same_text() {
        for text in [CLEAN.to_owned(), CLEAN.replace('\n', "\r\n"), CLEAN.replace('\n', "\r")] {
            assert_eq!(decode(&WINDOWS_1252.encode(&text).0).as_deref(), Ok(CLEAN));
            for text in [format!("\u{feff}{text}"), text] {
                let utf16 = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
                for bytes in [text.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
                    assert_eq!(decode(&bytes).as_deref(), Ok(CLEAN));
                }
            }
        }
    }

    #[test]
    fn short_western_text_is_never_taken_for_another_script() {
        for text in ["Pay £5", "Measure 5 µm", "Fix the naïve parser", "Preheat the oil to 375ºF/190ºC"] {
            assert_eq!(decode(&WINDOWS_1252.encode(text).0).as_deref(), Ok(text));
        }
    }

    #[test]
    fn binary_and_damaged_files_are_refused() {
        for bytes in [&b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..], b"PK\x03\x04\x14\xff", &[0; 64], b"\xff\xfea\0b"] {
            assert!(decode(bytes).is_err(), "{bytes:?}");
        }
        let cut_short = decode(&"日本語\nテスト".as_bytes()[..14]).unwrap_err();
        assert_eq!(cut_short.to_string(), "line 2: the text is not valid UTF-8");
        assert!(decode(b"print \x1b[31mred\x07").is_ok());
    }
}
