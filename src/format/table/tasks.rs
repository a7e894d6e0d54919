//! Makes a task of a row's cells.

use std::collections::HashMap;

use jiff::civil::Date;

use super::entries::Entry;
use super::escape::{decode, unguard};
use super::heading::{Heading, Role};
use super::questions::Questions;
use super::rows::{Cell, Row};
use super::sizes::{self, DecimalMark, Legend, SizeError, Unit};
use super::{dates, links, markdown, values};
use crate::decompose::date::{DateError, DayOrder};
use crate::decompose::{Reader, blank};
use crate::format::{FormatError, plan_file};
use crate::plan::{Edge, Estimate, Task, TaskId, Work};

pub struct TaskMaker<'a> {
    reader: &'a Reader,
    text: &'a str,
    today: Date,
    order: Option<DayOrder>,
    mark: Option<DecimalMark>,
    pub questions: Questions<'a>,
    /// From an export's keys, for the kinds of link that have no column.
    pub edges: Vec<Edge>,
    /// The first spelling of each owner, by the name in lower case.
    owners: HashMap<String, String>,
    asked_unit: bool,
    legend: Legend,
    last_owner: Option<String>,
}

impl<'a> TaskMaker<'a> {
    pub fn new(
        reader: &'a Reader,
        text: &'a str,
        today: Date,
        entries: &[Entry],
        legend: Legend,
        questions: Questions<'a>,
    ) -> Self {
        let cells =
            |role: Role| entries.iter().filter_map(move |entry| Some(entry.row.text(entry.table.layout.column(role)?)));
        let order = DayOrder::of(cells(Role::Start).chain(cells(Role::Due)).map(dates::day_of), today);
        let mark = DecimalMark::used_in(cells(Role::Size));
        Self {
            reader,
            text,
            today,
            order,
            mark,
            questions,
            edges: Vec::new(),
            owners: HashMap::new(),
            asked_unit: false,
            legend,
            last_owner: None,
        }
    }

    pub fn task(&mut self, entry: &Entry, id: &TaskId) -> Result<Task, FormatError> {
        let (row, layout) = (entry.row, &entry.table.layout);
        let keys = layout.column(Role::Keys).map(|column| decode(unguard(row.text(column)))).unwrap_or_default();
        let mut task = if keys.is_empty() {
            self.reader.task(id.clone(), &entry.title)
        } else {
            self.with_keys(entry, id, &keys)?
        };
        (task.span, task.group) = (Some(row.span), entry.group.clone());
        for (column, cell) in layout.columns.iter().zip(&row.cells).filter(|(_, cell)| !cell.text.is_empty()) {
            if !(layout.is_export() && take_exported(&mut task, column.role, unguard(&cell.text))) {
                self.take(&mut task, entry, column, cell);
            }
        }
        if let (Some(least), Some(most)) = (layout.column(Role::Least), layout.column(Role::Most)) {
            let range = format!("{}-{}", row.text(least), row.text(most));
            task.estimate =
                sizes::size(&range, layout.columns[most].unit, self.mark).map_or(task.estimate, Estimate::Stated);
        }
        // Only now is it known which details the row's own columns leave open.
        for (_, cell) in layout.columns.iter().zip(&row.cells).filter(|(column, _)| column.role == Role::Remarks) {
            if !layout.is_export() {
                self.take_remarks(&mut task, row, &cell.text);
            }
        }
        Ok(task)
    }

    fn with_keys(&mut self, entry: &Entry, id: &TaskId, keys: &str) -> Result<Task, FormatError> {
        let [id, title] = [id.as_str(), &entry.title].map(toml::Value::from);
        match plan_file::read(self.reader, &format!("[[task]]\nid = {id}\ntitle = {title}\n{keys}")) {
            Ok(mut draft) => {
                let reason = || "the table says so".into();
                self.edges.extend(draft.edges.into_iter().map(|edge| Edge { reason: reason(), ..edge }));
                Ok(draft.tasks.swap_remove(0))
            }
            Err(FormatError::Invalid { message, suggestion, .. }) => {
                Err(entry.row.refusal(self.text, message, suggestion))
            }
            Err(error) => Err(error),
        }
    }

    fn take(&mut self, task: &mut Task, entry: &Entry, column: &Heading, cell: &Cell) {
        let (row, words) = (entry.row, unguard(&cell.text));
        let is_used = match column.role {
            Role::Command => values::is_no_command(words) || self.take_command(task, row, cell),
            Role::Owner if values::is_ditto(words) => {
                task.owner.clone_from(&self.last_owner);
                true
            }
            _ if values::is_blank(words) => true,
            Role::Title | Role::Id | Role::Group | Role::Link(_) | Role::Successors | Role::Keys => true,
            Role::Status => values::is_open(words),
            Role::Owner => {
                // "Al [50%]" and "Bo (if free)" are kept whole as notes.
                let bare = words
                    .strip_suffix([')', ']'])
                    .and_then(|rest| rest.split_once(['(', '[']))
                    .filter(|(name, rest)| !name.is_empty() && !rest.contains([')', ']']));
                let name = bare
                    .map_or(words, |(name, _)| name)
                    .trim_start_matches('@')
                    .split_whitespace()
                    .collect::<Vec<_>>()
                    .join(" ");
                task.owner = Some(self.owners.entry(name.to_lowercase()).or_insert(name).clone());
                self.last_owner.clone_from(&task.owner);
                bare.is_none()
            }
            Role::Size | Role::Most => {
                let own = entry.table.layout.column(Role::Unit).and_then(|column| Unit::named(row.text(column)));
                self.take_size(task, row, own.or(column.unit).or(self.legend.unit), words)
            }
            Role::Unit => Unit::named(words).is_some(),
            // Said with "after", it is an order.
            Role::Due | Role::Start if links::has_cue(words) && !values::is_date(words) => false,
            Role::Due => self.date(task, row, words).inspect(|day| task.dates.due = Some(*day)).is_some(),
            Role::Start => self.date(task, row, words).inspect(|day| task.dates.not_before = Some(*day)).is_some(),
            Role::Shell => {
                task.commands.shell = Some(words.into());
                true
            }
            Role::Remarks if column.written.is_empty() || column.is_any(&["note", "comment", "description"]) => {
                task.notes.extend(words.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned));
                true
            }
            Role::Remarks | Role::Name | Role::Least | Role::Other => false,
        };
        if !is_used {
            let label = if column.written.is_empty() { String::new() } else { format!("{}: ", column.written) };
            task.notes.push(label + words);
        }
        task.notes.extend(markdown::addresses(cell));
    }

    /// Takes a cell that is a command and nothing else: one code span, or text with none.
    fn take_command(&mut self, task: &mut Task, row: &Row, cell: &Cell) -> bool {
        let source =
            cell.markup.as_deref().map_or_else(|| unguard(&cell.text).into(), |markup| markup.replace(r"\|", "|"));
        let inner = source.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')).filter(|code| !code.contains('`'));
        let is_marked_up =
            cell.markup.is_some() && (source.contains(['`', '\\']) || source.contains("<br") || source.contains("&#"));
        if inner.is_none() && (is_marked_up || source.starts_with("~~")) {
            let question = "Should it run? If so, leave only the command in the cell, in one pair of backticks.";
            self.questions.ask(row, Some(&task.id), &cell.text, "is not plainly one command", question);
            return false;
        }
        let command = inner.unwrap_or(&source).trim();
        if let Some(blank) = blank(command) {
            let question = "What goes there? Fill it in, and pde can run it.";
            self.questions.ask(row, Some(&task.id), &blank, "is a blank, so the step is left to a person", question);
            return false;
        }
        task.work =
            Work::Command(command.strip_prefix("$ ").filter(|rest| !rest.contains('\n')).unwrap_or(command).into());
        true
    }

    fn take_size(&mut self, task: &mut Task, row: &Row, unit: Option<Unit>, words: &str) -> bool {
        let (problem, question) = match self.legend.size(words).map_or_else(|| sizes::size(words, unit, self.mark), Ok)
        {
            Ok(size) => {
                task.estimate = Estimate::Stated(size);
                return true;
            }
            Err(SizeError::NoUnit) if std::mem::replace(&mut self.asked_unit, true) => return false,
            Err(SizeError::NoUnit) => (
                "and the other bare numbers in its column have no unit",
                "Are they hours, days or weeks? Say so in the heading, as in \"Estimate (days)\".",
            ),
            // Spreadsheets write a length as hours and minutes.
            Err(SizeError::Ambiguous) if words.contains(':') => {
                task.estimate = sizes::size(words, Unit::named("h"), None).map_or(task.estimate, Estimate::Stated);
                if std::mem::replace(&mut self.asked_unit, true) {
                    return true;
                }
                (
                    "and the like in its column were read as hours and minutes",
                    "Is that right? Say which in the heading, as in \"Duration (hours)\" or \"Duration (minutes)\".",
                )
            }
            Err(SizeError::Ambiguous) => {
                ("can be read in two ways", "How long is it? Write it like 1.5d, 1500h or 1h 30m.")
            }
            Err(SizeError::NotASize) => {
                ("is not a length of time", "How long does it take? Write it like 3d, 2-4h or 30m.")
            }
        };
        self.questions.ask(row, Some(&task.id), words, problem, question);
        false
    }

    fn date(&mut self, task: &Task, row: &Row, words: &str) -> Option<Date> {
        let problem = match dates::date(words, self.today, self.order) {
            Ok(day) => return Some(day),
            Err(DateError::Ambiguous) => "could be day-first or month-first",
            Err(DateError::NotADate) if words.parse::<f64>().is_ok() => "is a number, not a date",
            Err(DateError::NotADate) => "is not a date",
        };
        self.questions.ask(
            row,
            Some(&task.id),
            words,
            problem,
            "Which day is it? Write it like 2027-03-05 or 5 March.",
        );
        None
    }

    /// Takes a size or a due date from a remark that says nothing else: "by Friday", "about 2h".
    fn take_remarks(&mut self, task: &mut Task, row: &Row, remarks: &str) {
        for remark in remarks.split([';', '\n']).flat_map(|part| part.split(", ")).map(str::trim) {
            let lowercase = remark.to_lowercase();
            let day = ["due by ", "due ", "by ", "deadline "].iter().find_map(|cue| lowercase.strip_prefix(cue));
            if let Some(day) = day.filter(|day| task.dates.due.is_none() && values::is_date(day)) {
                task.dates.due = self.date(task, row, day);
            } else if let Some(name) =
                remark.strip_prefix('@').filter(|name| task.owner.is_none() && !name.is_empty() && !name.contains(' '))
            {
                task.owner = Some(name.into());
            } else if task.estimate.is_guess() && values::is_size(remark) {
                task.estimate = sizes::size(remark, None, self.mark).map_or(task.estimate, Estimate::Stated);
            }
        }
    }
}

/// Takes the cells that an export writes in its own way. `false` leaves the cell to be read as in any table.
fn take_exported(task: &mut Task, role: Role, cell: &str) -> bool {
    match role {
        Role::Owner => task.owner = Some(decode(cell)),
        Role::Command => task.work = Work::Command(decode(cell)),
        Role::Shell => task.commands.shell = Some(decode(cell)),
        Role::Remarks => task.notes.extend(cell.lines().map(decode)),
        Role::Size => {
            let guess = cell.strip_prefix('~').and_then(|length| length.parse().ok()).map(Estimate::Guessed);
            let measured = || cell.strip_suffix(plan_file::MEASURED)?.parse().ok().map(Estimate::Measured);
            let Some(estimate) = guess.or_else(measured).or(cell.parse().ok().map(Estimate::Stated)) else {
                return false;
            };
            task.estimate = estimate;
        }
        _ => return false,
    }
    true
}
