//! The commands, and the options that all of them take. Each command's own options are beside its code.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use super::{demo, edit, forecast, history, interface, library, plan, records, resume, run, steer, tracking};

const EXAMPLES: &str = "\
Examples:
  pde                                      open the interface
  pde plan \"Build it, test it, ship it\"    plan and store an intention
  pde run last --fail 2                    rehearse it, with task 2 failing
  pde resume last --retry                  recover

ID is a workflow's name, a workflow's, a plan's or a run's id, a unique prefix of one, or `last`.

Exit status: 0 done; 1 invalid plan, failed run or bad input; 2 wrong usage;
3 the run waits for a person.";

/// Write a plan in plain words, rehearse it and run it
#[derive(Parser)]
#[command(name = "pde", bin_name = "pde", version, max_term_width = 120, after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    pub global: Global,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Global options", next_display_order = 100)]
pub struct Global {
    /// Print one JSON value, errors included
    #[arg(long, global = true)]
    pub json: bool,
    /// The database [default: $PDE_DB, or pde/pde.db in your data folder]
    #[arg(long, global = true, value_name = "PATH")]
    pub db: Option<PathBuf>,
    /// Draw the interface with ASCII characters only [also: PDE_ASCII=1]
    #[arg(long, global = true)]
    pub ascii: bool,
}

#[derive(clap::Args)]
pub struct Target {
    /// A workflow's name, a workflow's, a plan's or a run's id, a unique prefix of one, or `last`
    pub id: String,
}

#[derive(Subcommand)]
pub enum Command {
    /// Turn an intention into a plan, store it and print it
    Plan(plan::PlanArgs),
    /// Print a stored plan
    Show(plan::ShowArgs),
    /// Check a stored plan, and score it
    Validate(Target),
    /// Say how likely each finish is, and try changes
    Forecast(forecast::ForecastArgs),
    /// Change a plan in your editor, as a new revision
    Edit(edit::EditArgs),
    /// Print a plan as a plan file, JSON, a checklist, a table or a drawing
    Export(plan::ExportArgs),
    /// List the stored workflows, newest first
    #[command(alias = "ls")]
    List(library::ListArgs),
    /// Delete a workflow with its revisions and runs
    Rm(Target),
    /// Run a plan, as a simulation by default
    Run(run::RunArgs),
    /// Continue a run, or recover from its failure
    Resume(resume::ResumeArgs),
    /// Show where a run and each of its tasks stand
    Status(Target),
    /// Show what a checkpoint holds
    Checkpoint(records::CheckpointArgs),
    /// Print a run's history, or a task's output
    Log(records::LogArgs),
    /// Compare a workflow's real runs, task by task
    History(history::HistoryArgs),
    /// Let nothing new start
    Pause(steer::ControlArgs),
    /// End a run for good
    Cancel(steer::ControlArgs),
    /// Stop or restart one running task, while the others go on
    Stop(steer::StopArgs),
    /// Let a task that waits for approval start
    Approve(steer::ApproveArgs),
    /// Record work that a person or an outside agent does
    Report(steer::ReportArgs),
    /// Write a status update to send, or a real run's story
    Summary(tracking::SummaryArgs),
    /// Measure lateness from the schedule as it now stands
    Baseline(Target),
    /// Open a stored workflow in the interface
    Open(Target),
    /// Follow a live run in the interface
    Watch(interface::WatchArgs),
    /// Play a demo or a scenario file, with captions
    Demo(demo::DemoArgs),
    /// Drive a run whose lock is on stdin
    #[command(hide = true)]
    Drive { run: crate::plan::RunId },
    /// Take the tasks of runs on Temporal, and run them in this folder
    #[command(after_help = "Whoever can submit to the queue can run any command here, as you.")]
    Worker {
        /// Take only the tasks that name this queue [default: those that name none]
        #[arg(long, value_name = "NAME")]
        queue: Option<String>,
    },
    /// Serve agents over the Model Context Protocol, on stdio
    #[command(after_help = "Example:\n  claude mcp add pde -- pde mcp")]
    Mcp,
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  pde completions fish > ~/.config/fish/completions/pde.fish")]
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
}
