//! Bytes, as any editor saves them, to text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::FormatError;

/// Tells the detector to expect Western text. Without it, "Pay £5" is taken for Central European, and reads "Pay Ł5".
const WESTERN_DOMAIN: &[u8] = b"uk";

/// Reads UTF-8, UTF-16 with a BOM, and legacy encodings such as Windows-1252. Ends every line in `\n`.
pub fn decode(bytes: &[u8]) -> Result<String, FormatError> {
    let (text, encoding, damaged) = if is_meant_as_utf8(bytes) { UTF_8 } else { legacy_encoding(bytes) }.decode(bytes);
    let text = if text.contains('\r') { Cow::Owned(text.replace("\r\n", "\n").replace('\r', "\n")) } else { text };
    let suggestion = "Save it as plain text in UTF-8, or paste its words.";
    // Text that is valid UTF-8 may hold a stray code. Anything else that is full of them is not text.
    let tolerated = if encoding == UTF_8 { text.len() / 10 + 4 } else { text.len() / 100 };
    if text.contains('\0')
        || text.starts_with("%PDF-")
        || text.chars().filter(|&c| is_stray_code(c)).count() > tolerated
    {
        let message = if could_be_utf16(bytes) {
            "this is not UTF-8 text: it looks like UTF-16 without a byte order mark"
        } else {
            "this is a binary file, not text"
        };
        return Err(FormatError::invalid(None, message, suggestion));
    }
    if damaged {
        let line = text.split('\n').position(|line| line.contains(char::REPLACEMENT_CHARACTER)).map(|index| index + 1);
        return Err(FormatError::invalid(line, format!("the text is not valid {}", encoding.name()), suggestion));
    }
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// Whether it is UTF-8, whole or damaged. The detector would read a file with one cut character as "cafÃ©".
fn is_meant_as_utf8(bytes: &[u8]) -> bool {
    let (mut whole, mut broken) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        whole += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        broken += usize::from(!chunk.invalid().is_empty());
    }
    whole >= broken
}

/// Only chooses the words of a refusal: without the mark, the byte order would be a guess.
fn could_be_utf16(bytes: &[u8]) -> bool {
    let reads_as = |utf16: &'static Encoding| utf16.decode_without_bom_handling_and_without_replacement(bytes);
    bytes.contains(&0)
        && [UTF_16LE, UTF_16BE].into_iter().filter_map(reads_as).any(|text| !text.contains(is_stray_code))
}

fn is_stray_code(c: char) -> bool {
    c.is_control() && !"\n\r\t\x0b\x0c\x1b".contains(c)
}

fn legacy_encoding(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Deny)
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

    use super::*;

    const CLEAN: &str = "Book the café\n“Pay” €5\n";

    fn utf16(text: &str) -> [Vec<u8>; 2] {
        [u16::to_le_bytes, u16::to_be_bytes].map(|order| text.encode_utf16().flat_map(order).collect())
    }

    #[test]
    fn every_encoding_and_line_end_gives_the_same_text() {
        for text in [CLEAN.to_owned(), CLEAN.replace('\n', "\r\n"), CLEAN.replace('\n', "\r")] {
            let marked = format!("\u{feff}{text}");
            let others = [WINDOWS_1252.encode(&text).0.into_owned(), text.into_bytes(), marked.clone().into_bytes()];
            for bytes in utf16(&marked).into_iter().chain(others) {
                assert_eq!(decode(&bytes).as_deref(), Ok(CLEAN));
            }
        }
    }

    #[test]
    fn a_legacy_encoding_is_detected() {
        for (encoding, text) in [
            (WINDOWS_1252, "Pay £5"),
            (WINDOWS_1252, "Measure 5 µm"),
            (WINDOWS_1252, "Fix the naïve parser"),
            (WINDOWS_1251, "Написать отчёт, затем отправить его команде"),
            (SHIFT_JIS, "テストを書いて、それから全部実行する"),
        ] {
            assert_eq!(decode(&encoding.encode(text).0).as_deref(), Ok(text));
        }
    }

    #[test]
    fn utf16_without_a_mark_is_refused_by_name() {
        for bytes in [CLEAN, "Go", "Написать отчёт", "日本語\n"].into_iter().flat_map(utf16) {
            assert!(decode(&bytes).unwrap_err().to_string().contains("UTF-16 without a byte order mark"), "{bytes:?}");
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
