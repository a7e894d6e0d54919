//! The order of a table's tasks: what its cells say, or else what its shape does.

use std::collections::HashSet;

use super::entries::{Entry, RowKind};
use super::escape::{decode, unguard};
use super::heading::{AFTER, Role};
use super::questions::Questions;
use super::references::{Names, Reference};
use super::rows::Row;
use super::values;
use crate::plan::{Basis, Edge, EdgeKind, Limit, TaskId};

/// Two phases that would take more links than this to order are left unordered.
const MOST_GUESSED_LINKS: usize = 2500;
const WAITS: &str = "after, only after, starts after, start after, comes after, once, needs, need, requires, depends on, \
                     dependent on, blocked by, blocked on, waits for, wait for, waiting on, waiting for, follows, \
                     following, can't start until, cannot start until, not until";
const HOLDS_UP: &str = "before, blocks, unblocks, needed for, must finish before";

/// The way that the words point, and what follows their opening cue.
fn cued(words: &str) -> Option<(Role, &str)> {
    let follows = |cue: &str| {
        let rest = words.get(cue.len()..).filter(|_| words[..cue.len()].eq_ignore_ascii_case(cue))?;
        rest.strip_prefix([' ', ':']).map(str::trim)
    };
    let among = |cues: &str, role| cues.split(", ").find_map(follows).map(|rest| (role, rest));
    among(WAITS, AFTER).or_else(|| among(HOLDS_UP, Role::Successors))
}

pub fn has_cue(cell: &str) -> bool {
    cued(cell).is_some()
}

fn mentions_order(line: &str) -> bool {
    let is_cue =
        |word: &str| ["after", "before", "until", "depends", "blocked", "waits", "also", "then"].contains(&word);
    line.to_lowercase().split(|c: char| !c.is_alphabetic()).any(is_cue)
}

pub fn edges(
    entries: &[Entry],
    ids: &[TaskId],
    around: &[(&Row, String)],
    questions: &mut Questions,
) -> Result<Vec<Edge>, Limit> {
    let mut members: Vec<Vec<usize>> = vec![Vec::new(); entries.len()];
    for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| entry.kind == RowKind::Task) {
        entry.parents.iter().chain([&index]).for_each(|&row| members[row].push(index));
    }
    let mut linker =
        Linker { entries, ids, members, names: Names::of(entries), edges: Vec::new(), seen: HashSet::new(), tried: 0 };
    for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| entry.kind != RowKind::Finished) {
        let layout = &entry.table.layout;
        for (column, cell) in layout.columns.iter().zip(&entry.row.cells) {
            match column.role {
                Role::Link(_) | Role::Successors if layout.is_export() => {
                    linker.column(index, column.role, &decode(unguard(&cell.text)), questions)?;
                }
                Role::Link(_) | Role::Successors if !values::is_no_task(&cell.text) => {
                    let (role, names) = cued(&cell.text)
                        .filter(|_| !linker.is_title(&cell.text, index))
                        .unwrap_or((column.role, &cell.text));
                    linker.column(index, if role == AFTER { column.role } else { role }, names, questions)?;
                }
                Role::Due | Role::Start if !values::is_date(&cell.text) => {
                    if let Some((role, names)) = cued(&cell.text) {
                        linker.column(index, role, names, questions)?;
                    }
                }
                Role::Remarks | Role::Status | Role::Other if !layout.is_export() => {
                    linker.remarks(index, &cell.text, questions)?
                }
                Role::Title if !layout.is_export() => {
                    linker.remarks(index, cell.text.split_once('(').map_or("", |(_, aside)| aside), questions)?;
                }
                _ => {}
            }
        }
    }
    for (row, line) in around {
        for sentence in line.split(". ").flat_map(|part| part.split(';')) {
            if !linker.sentence(sentence)? && mentions_order(sentence) {
                let question = "Is it a task, or an order? If so, put it in the table.";
                questions.ask(row, None, sentence, "stands outside the table, and was kept as a note", question);
            }
        }
    }
    let states_order =
        |entry: &Entry| entry.table.layout.column(AFTER).or(entry.table.layout.column(Role::Successors)).is_some();
    if linker.edges.is_empty() && !entries.iter().any(states_order) {
        linker.by_shape()?;
    }
    Ok(linker.edges)
}

struct Linker<'a> {
    entries: &'a [Entry<'a>],
    ids: &'a [TaskId],
    /// The tasks that each entry stands for: itself, none if it is finished, or those of its group.
    members: Vec<Vec<usize>>,
    names: Names,
    edges: Vec<Edge>,
    seen: HashSet<(usize, usize, EdgeKind)>,
    tried: usize,
}

impl Linker<'_> {
    /// Whether "After party" is a task's title, not an order.
    fn is_title(&self, cell: &str, from: usize) -> bool {
        matches!(self.names.exactly(cell, from), Some(Reference::Rows(..)))
    }

    fn column(&mut self, from: usize, role: Role, cell: &str, questions: &mut Questions) -> Result<(), Limit> {
        for reference in self.names.resolve(cell, from) {
            if let Reference::Rows(rows, basis) = &reference {
                self.link(from, role, rows, *basis, "the table says so")?;
            } else if let Reference::Lagged(rows, _) = &reference {
                self.link(from, role, rows, Basis::Stated, "the table says so")?;
            }
            self.ask(from, &reference, questions);
        }
        Ok(())
    }

    /// "needs the quote and the permit, ask Kim": the names that follow a cue, up to the first that is none.
    fn remarks(&mut self, from: usize, cell: &str, questions: &mut Questions) -> Result<(), Limit> {
        let mut role = None;
        for clause in cell.split([';', ',', '\n', '(', ')']).flat_map(|part| part.split(". ")).map(str::trim) {
            let cue = cued(clause);
            role = cue.map(|(role, _)| role).or(role);
            let Some(direction) = role else { continue };
            let names = cue.map_or(clause.trim_start_matches("and "), |(_, names)| names);
            for reference in self.names.resolve(names, from) {
                match reference {
                    Reference::Rows(rows, basis) if cue.is_some() || basis == Basis::Stated => {
                        self.link(from, direction, &rows, basis, "a note in the table says so")?;
                    }
                    Reference::Several(_) if cue.is_some() => self.ask(from, &reference, questions),
                    _ => role = None,
                }
            }
        }
        Ok(())
    }

    /// Links the tasks of "Painting can't start until the plaster is done". `false` unless every name is sure.
    fn sentence(&mut self, sentence: &str) -> Result<bool, Limit> {
        let sentence = sentence.trim_matches(['-', '*', ' ', '.']);
        let sentence = sentence.split_once(": ").map_or(sentence, |(_, rest)| rest);
        let cue = sentence.match_indices(' ').find_map(|(at, _)| Some((&sentence[..at], cued(&sentence[at + 1..])?)));
        let Some((subject, (role, names))) = cue else { return Ok(false) };
        let rows = |names: &str| {
            let sure = |reference| if let Reference::Rows(rows, Basis::Stated) = reference { Some(rows) } else { None };
            let found = self.names.resolve(names, self.entries.len()).into_iter().map(sure).collect::<Option<Vec<_>>>();
            found.map(|rows| rows.concat())
        };
        let Some((subjects, others)) = rows(subject).zip(rows(names)) else { return Ok(false) };
        for from in subjects {
            self.link(from, role, &others, Basis::Stated, "a line beside the table says so")?;
        }
        Ok(true)
    }

    fn ask(&self, from: usize, reference: &Reference, questions: &mut Questions) {
        let (words, problem, question) = match *reference {
            Reference::Rows(..) => return,
            Reference::Lagged(_, words) => {
                (words, "has a lag, which was left out", "Should the wait be a task of its own?")
            }
            Reference::Overlapping(words) => (
                words,
                "lets two tasks overlap, so they were not linked",
                "Must one finish first? If so, name it alone.",
            ),
            Reference::Several(words) => {
                (words, "could be several tasks", "Which is meant? Give its id or whole title.")
            }
            Reference::Unknown(words) => (words, "names no other task", "Which is meant? Give its id or whole title."),
        };
        let entry = &self.entries[from];
        questions.ask(
            entry.row,
            Some(&self.ids[from]).filter(|_| entry.kind == RowKind::Task),
            words,
            problem,
            question,
        );
    }

    fn link(&mut self, from: usize, role: Role, others: &[usize], basis: Basis, reason: &str) -> Result<(), Limit> {
        let kind = if let Role::Link(kind) = role { kind } else { EdgeKind::MustPrecede };
        self.tried += others.len();
        for &other in others.iter().flat_map(|&other| &self.members[other]) {
            self.tried += self.members[from].len();
            Limit::Edges.check(self.tried / 2)?;
            if self.members[from].binary_search(&other).is_ok() {
                continue;
            }
            for &own in &self.members[from] {
                let (earlier, later) = if role == Role::Successors { (own, other) } else { (other, own) };
                let meaning = if kind == EdgeKind::MustPrecede { EdgeKind::MustFollow } else { kind };
                if self.seen.insert((earlier, later, meaning)) {
                    self.edges.push(Edge::between(
                        self.ids[earlier].clone(),
                        self.ids[later].clone(),
                        kind,
                        basis,
                        reason,
                    ));
                }
            }
        }
        Limit::Edges.check(self.tried / 2)
    }

    /// Steps and commands run as they are written, and phases one after another.
    fn by_shape(&mut self) -> Result<(), Limit> {
        let entries = self.entries;
        let tasks: Vec<usize> = (0..entries.len()).filter(|&index| entries[index].kind == RowKind::Task).collect();
        let columns = |index: usize| entries[index].table.layout.columns.iter();
        let is_step = |&index: &usize| {
            columns(index).any(|column| match column.role {
                Role::Command => true,
                Role::Id | Role::Title => column.is_any(&["step", "order", "seq", "sequence"]),
                _ => false,
            })
        };
        if tasks.iter().all(is_step) {
            let reason = "the rows are steps, which run as they are written";
            return tasks
                .windows(2)
                .try_for_each(|pair| self.link(pair[1], AFTER, &pair[..1], Basis::Inferred, reason));
        }
        let is_phased = |&index: &usize| {
            let is_numbered = |name: &String| name.to_lowercase().starts_with("phase ");
            let is_headed = columns(index).any(|column| column.role == Role::Group && column.is_any(&["phase"]));
            entries[index].group.first().is_some_and(|name| is_headed || is_numbered(name))
        };
        if !tasks.iter().all(is_phased) {
            return Ok(());
        }
        let phases: Vec<&[usize]> = tasks.chunk_by(|&a, &b| entries[a].group[0] == entries[b].group[0]).collect();
        // Rows that are sorted some other way say nothing of the order of the phases.
        let names: HashSet<&String> = phases.iter().map(|phase| &entries[phase[0]].group[0]).collect();
        if names.len() < phases.len()
            || phases.windows(2).any(|pair| pair[0].len() * pair[1].len() > MOST_GUESSED_LINKS)
        {
            return Ok(());
        }
        for pair in phases.windows(2) {
            for &task in pair[1] {
                self.link(task, AFTER, pair[0], Basis::Inferred, "a phase follows the one before it")?;
            }
        }
        Ok(())
    }
}
