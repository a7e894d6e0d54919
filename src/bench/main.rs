//! `cargo bench`: every speed figure of the docs, beside its target. A word after `--` picks the parts with that name.

mod commands;
mod dates;
mod interface;
mod plans;
mod reading;
mod report;
#[cfg(feature = "temporal")]
mod temporal;
mod workbench;

// The reader is timed inside this process, and compiled into it so that the library need not make it public.
#[allow(unused)]
#[path = "../decompose/mod.rs"]
mod decompose;
#[allow(unused, clippy::enum_variant_names)]
#[path = "../plan/mod.rs"]
mod plan;
#[allow(unused)]
#[path = "../text/mod.rs"]
mod text;

use std::process::ExitCode;

use report::Report;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Part = fn(&mut Report) -> Result<()>;

// Memory is the peak of all children so far, so the part that measures it goes first.
const PARTS: &[(&str, Part)] = &[
    ("large", commands::large_plan),
    ("growth", commands::growth),
    ("plan", commands::one_sentence),
    ("reading", reading::measure),
    ("dates", dates::measure),
    ("start", interface::start),
    ("keys", interface::keys),
    ("watch", interface::watch),
    ("monitor", interface::monitor),
    ("make", commands::beside_make),
    #[cfg(feature = "temporal")]
    ("temporal", temporal::measure),
];

fn main() -> Result<ExitCode> {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let mut report = Report::begin();
    for (_, part) in PARTS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name)) {
        part(&mut report)?;
    }
    Ok(if report.missed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
