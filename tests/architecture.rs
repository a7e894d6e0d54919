//! Holds the code to the table in docs/architecture.md.

use std::path::{Path, PathBuf};

const LAST_PURE_MODULE: &str = "format";
const IMPURE: [&str; 7] = ["std::fs", "std::process", "std::net", "Instant::now", "tokio::", "rusqlite", "ratatui"];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The modules of each row, from the top.
fn rows() -> Vec<Vec<String>> {
    let page = std::fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let first_cells = page
        .lines()
        .take_while(|line| !line.starts_with("## "))
        .filter_map(|line| line.strip_prefix("| `")?.split_once("` |"));
    first_cells.map(|(names, _)| names.split("`, `").map(String::from).collect()).collect()
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.into()],
    }
}

/// Each file of the module, without its tests and comments.
fn sources(module: &str) -> Vec<(PathBuf, String)> {
    let is_product = |path: &PathBuf| {
        let within = path.strip_prefix(root()).unwrap().to_str().unwrap();
        within.ends_with(".rs") && !within.contains("tests")
    };
    let code = |path: PathBuf| {
        let text = std::fs::read_to_string(&path).unwrap();
        let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        (path, lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n"))
    };
    files_under(&root().join("src").join(module)).into_iter().filter(is_product).map(code).collect()
}

/// The modules that `crate::name` and `crate::{name, other::Item}` reach for.
fn imports(code: &str) -> Vec<&str> {
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.filter_map(|path| path.trim_start().split(|letter: char| !letter.is_alphanumeric()).next()).collect()
}

#[test]
fn every_module_has_a_row() {
    let library = std::fs::read_to_string(root().join("src/lib.rs")).unwrap();
    let mut declared: Vec<&str> = library
        .lines()
        .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'))
        .collect();
    let mut listed = rows().concat();
    declared.sort_unstable();
    listed.sort_unstable();
    assert_eq!(declared, listed);
}

#[test]
fn a_module_imports_only_from_rows_above_it() {
    let rows = rows();
    for (place, module) in
        rows.iter().enumerate().flat_map(|(place, row)| row.iter().map(move |module| (place, module)))
    {
        let forbidden = |name: &&str| name != module && rows[place..].iter().flatten().any(|other| other == name);
        assert!(!sources(module).is_empty(), "{module} has no code");
        for (path, code) in sources(module) {
            assert_eq!(imports(&code).into_iter().find(forbidden), None, "in {}", path.display());
        }
    }
}

#[test]
fn the_pure_modules_touch_nothing_outside() {
    let modules = rows().concat();
    for module in &modules[..=modules.iter().position(|module| module == LAST_PURE_MODULE).unwrap()] {
        for (path, code) in sources(module) {
            assert_eq!(IMPURE.into_iter().find(|name| code.contains(name)), None, "in {}", path.display());
        }
    }
}

const FRONTS: [&str; 3] = ["cli", "tui", "mcp"];

#[track_caller]
fn assert_absent(files: impl IntoIterator<Item = (PathBuf, String)>, names: &[&str]) {
    let mut files = files.into_iter().peekable();
    assert!(files.peek().is_some(), "no file to check");
    for (path, code) in files {
        assert_eq!(names.iter().find(|name| code.contains(**name)), None, "in {}", path.display());
    }
}

#[test]
fn the_fronts_reach_the_database_and_real_runs_only_through_the_service() {
    for (path, code) in FRONTS.into_iter().flat_map(sources) {
        assert_eq!(
            imports(&code).into_iter().find(|name| ["store", "exec"].contains(name)),
            None,
            "in {}",
            path.display()
        );
    }
    assert_absent(FRONTS.into_iter().flat_map(sources), &["rusqlite", "Journal", "DriverLock", "RequestBatch"]);
}

#[test]
fn the_fronts_neither_work_out_a_status_nor_patch_a_hint() {
    let own_status = ["DriverLost", "is_driven", ".decide(", "run().status()", "run.status() =", ".on_executor_event("];
    let patched_hint = ["Error { suggestion", "suggestion.replace(", "error.suggestion.contains(", "Error { next"];
    assert_absent(FRONTS.into_iter().flat_map(sources), &[&own_status[..], &patched_hint].concat());
}

#[test]
fn only_the_interfaces_worker_holds_the_service() {
    // Anything else is lent one inside a job. The terminal makes the one that a demo's worker is given.
    let is_exempt =
        |path: &Path| ["tui/mod.rs", "tui/worker.rs", "tui/terminal.rs"].iter().any(|file| path.ends_with(file));
    let others = sources("tui").into_iter().filter(|(path, _)| !is_exempt(path));
    assert_absent(others, &[": Service", "<Service", "Service::open", "Connector", "thread::sleep"]);
}

#[test]
fn drawing_changes_nothing() {
    let files = sources("tui");
    let signatures = files.iter().flat_map(|(path, code)| {
        code.split("fn draw")
            .skip(1)
            .filter(|rest| rest.starts_with(['(', '_']))
            .map(move |rest| (path.clone(), rest.split(['{', ';']).next().unwrap().to_owned()))
    });
    assert_absent(signatures, &["&mut self", "&mut Workspace", "&mut App"]);
}
