//! An xlsx workbook as CSV, which is then read as any other table is.

use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::heading::Role;
use super::rows::{MOST_COLUMNS, MOST_ROWS, Row, Syntax};
use super::{inference, layout};
use crate::format::{FormatError, Kind};
use crate::plan::Limit;

/// Enough for the most tasks that a plan can have, in a dozen columns.
const MOST_UNPACKED_BYTES: u64 = 48 << 20;
/// Up to this many empty rows are kept, so that a line's number is its row's.
const LONGEST_GAP: u32 = 100;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

/// Every visible sheet that holds a table of tasks. Where there are several, each stands under its name.
pub fn to_csv(bytes: &[u8]) -> Result<String, FormatError> {
    check_unpacked_size(bytes)?;
    let mut workbook: Workbook = Xlsx::new(Cursor::new(bytes)).map_err(|_| unreadable())?;
    let shown = workbook.sheets_metadata().iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
    let names: Vec<String> = shown.filter(|sheet| sheet.typ == SheetType::WorkSheet).map(|s| s.name.clone()).collect();
    if names.is_empty() {
        return Err(unreadable());
    }
    let (mut headed, mut unheaded, mut length) = (Vec::new(), None, 0);
    for name in names {
        let csv = sheet(&mut workbook, &name)?;
        length += csv.len();
        Limit::PlanFileBytes.check(length)?;
        if layout::syntax_with_header(&csv, Kind::Table).is_some() {
            headed.push((name, csv));
        } else if unheaded.is_none() && inference::syntax(&csv, Kind::Table).is_some() {
            unheaded = Some(csv);
        }
    }
    // Beside a sheet that is plainly tasks, one that only may be, such as a list of people, is left out.
    if headed.iter().any(|(_, csv)| is_plainly_tasks(csv)) {
        headed.retain(|(_, csv)| is_plainly_tasks(csv));
    }
    match headed.len() {
        0 => unheaded.ok_or_else(super::no_task_column),
        1 => Ok(headed.swap_remove(0).1),
        _ => Ok(headed.iter().map(|(name, csv)| format!("\"# {}\"\n{csv}\n", name.replace('"', "\"\""))).collect()),
    }
}

fn is_plainly_tasks(csv: &str) -> bool {
    let header = |row: &Row| layout::header(row, Syntax::Commas, Kind::Table);
    layout::opening(csv, Syntax::Commas).iter().find_map(header).is_some_and(|headings| {
        headings.iter().any(|heading| heading.role == Role::Title)
            || headings.iter().filter(|heading| heading.role.is_planning()).count() > 1
    })
}

/// Unpacks it into nothing first, since the sizes that an archive states need not be true.
fn check_unpacked_size(bytes: &[u8]) -> Result<(), FormatError> {
    let too_large = || {
        let message = format!("the workbook unpacks to more than the limit of {} MiB", MOST_UNPACKED_BYTES >> 20);
        FormatError::invalid(None, message, "Save the sheet of tasks by itself, or as CSV.")
    };
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|_| unreadable())?;
    let mut room = MOST_UNPACKED_BYTES;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(|_| unreadable())?;
        room.checked_sub(part.size()).ok_or_else(too_large)?;
        let length = io::copy(&mut part.take(room + 1), &mut io::sink()).map_err(|_| unreadable())?;
        room = room.checked_sub(length).ok_or_else(too_large)?;
    }
    Ok(())
}

/// Cell by cell: calamine's ranges hold every empty cell between the first and the last.
fn sheet(workbook: &mut Workbook, name: &str) -> Result<String, FormatError> {
    let mut cells = workbook.worksheet_cells_reader(name).map_err(|_| unreadable())?;
    let (mut rows, mut last, mut length) = (Vec::<Vec<String>>::new(), None, 0);
    while let Some(cell) = cells.next_cell().map_err(|_| unreadable())? {
        let ((row, column), text) = (cell.get_position(), text_of(cell.get_value()));
        if text.is_empty() || column as usize >= MOST_COLUMNS {
            continue;
        }
        if last != Some(row) {
            let step = last.map_or(row.saturating_add(1), |last: u32| row.abs_diff(last));
            rows.resize(rows.len() + step.min(LONGEST_GAP) as usize, Vec::new());
            last = Some(row);
        }
        if rows.len() > MOST_ROWS {
            return Err(Limit::Tasks.into());
        }
        let Some(row) = rows.last_mut() else { continue };
        let added = (column as usize + 1).saturating_sub(row.len());
        length += text.len() + added * size_of::<u64>();
        Limit::PlanFileBytes.check(length)?;
        row.resize(row.len() + added, String::new());
        row[column as usize] = text;
    }
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for mut row in rows {
        // A separator in every row tells a task with no details from a line of text.
        row.resize(row.len().max(2), String::new());
        writer.write_record(row).map_err(|_| unreadable())?;
    }
    Ok(String::from_utf8_lossy(&writer.into_inner().map_err(|_| unreadable())?).into_owned())
}

fn text_of(value: &DataRef) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => {
            let digits = ((number * 1e9).round() / 1e9).to_string();
            // A fourth decimal keeps 1.125 from looking like a thousand and more.
            if digits.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 3) { digits + "0" } else { digits }
        }
        DataRef::SharedString(text) => text.replace("\r\n", "\n"),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.replace("\r\n", "\n"),
        DataRef::Bool(value) => value.to_string(),
        // A time that is on no day is a length.
        DataRef::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let seconds = (time.as_f64() * 86_400.0).round() as u64;
            format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
        }
        // Past the year 9999 a spreadsheet shows no date either.
        DataRef::DateTime(time) if !(1.0..2_958_466.0).contains(&time.as_f64()) => time.as_f64().to_string(),
        DataRef::DateTime(time) => {
            let (year, month, day, ..) = time.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}")
        }
        DataRef::Error(error) => error.to_string(),
    }
}

fn unreadable() -> FormatError {
    let suggestion = "Save a spreadsheet as xlsx or CSV, and a document as plain text or Markdown.";
    FormatError::invalid(
        None,
        "this is a damaged workbook, or another zip archive such as a docx or ods file",
        suggestion,
    )
}
