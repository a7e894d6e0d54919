//! A cell as a date.

use jiff::civil::Date;

use crate::decompose::date::{self, DateError, DayOrder};

const LONGEST_DATE: usize = 48;

pub fn date(cell: &str, today: Date, order: Option<DayOrder>) -> Result<Date, DateError> {
    match order {
        Some(order) => date::parse_in_order(day_of(cell), today, order),
        None => date::parse(day_of(cell), today),
    }
}

/// The words that name the day, without a "by" or the time that a spreadsheet adds. A bare number names none.
pub fn day_of(cell: &str) -> &str {
    if cell.len() > LONGEST_DATE || cell.parse::<f64>().is_ok() {
        return "";
    }
    let day = cell.split_once(':').map_or(cell, |(before, _)| {
        before.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches(['T', ' ', ','])
    });
    ["by ", "By ", "due ", "Due "].iter().find_map(|word| day.strip_prefix(word)).unwrap_or(day)
}
