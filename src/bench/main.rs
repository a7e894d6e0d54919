//! `cargo bench`: every speed figure of the docs, beside its target. A word after `--` picks the parts with that name.

mod commands;
mod dates;
mod growth;
mod interface;
mod plans;
mod reading;
mod report;
#[cfg(feature = "temporal")]
mod temporal;
mod usage;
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

const PARTS: &[(&str, Part)] = &[
    ("large", commands::large_plan),
    ("growth", growth::measure),
    ("refusals", growth::refusals),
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
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [flag, arguments @ ..] = &arguments[..]
        && flag == usage::FLAG
    {
        return usage::print(arguments).map(|()| ExitCode::SUCCESS);
    }
    let wanted: Vec<String> = arguments.into_iter().filter(|word| !word.starts_with('-')).collect();
    let mut report = Report::begin();
    for (_, part) in PARTS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name)) {
        part(&mut report)?;
    }
    Ok(if report.missed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
