//! The README's picture is the real screen. `PDE_REDRAW=1 cargo test picture` draws it again.

use std::fmt::Write;
use std::path::Path;

use vt100::{Cell, Color, Screen};

use crate::support::{Sandbox, Terminal};

const INTENTION: &str = "Analyze requirements, create database schema, create API endpoints, write unit tests, \
                         write integration tests, deploy";
const CELL: (u16, u16) = (9, 18);
const MARGIN: u16 = 12;
const PAPER: &str = "#16181d";
const INK: &str = "#d9dce1";
const PALETTE: [&str; 9] = [PAPER, "#f0616d", "#4cc38a", "#e5b53a", "#5aa2f0", "#c47fe0", "#35bfd0", INK, "#7d8590"];

/// Ink, paper, and whether it is bold.
fn look_of(cell: &Cell) -> (&'static str, &'static str, bool) {
    let ink = if let Color::Idx(number) = cell.fgcolor() { PALETTE[usize::from(number)] } else { INK };
    if cell.inverse() { (PAPER, ink, cell.bold()) } else { (ink, PAPER, cell.bold()) }
}

/// Every letter has its own position, so that the picture is straight in any monospace font.
fn rows_as_svg(screen: &Screen, svg: &mut String) {
    let (rows, columns) = screen.size();
    for row in 0..rows {
        let cells: Vec<(u16, &Cell)> =
            (0..columns).map(|column| (MARGIN + column * CELL.0, screen.cell(row, column).unwrap())).collect();
        let y = MARGIN + row * CELL.1;
        for run in cells.chunk_by(|a, b| look_of(a.1) == look_of(b.1)) {
            let (ink, paper, bold) = look_of(run[0].1);
            if paper != PAPER {
                writeln!(
                    svg,
                    r#"<rect x="{}" y="{y}" width="{}" height="{}" fill="{paper}"/>"#,
                    run[0].0,
                    run.len() as u16 * CELL.0,
                    CELL.1
                )
                .unwrap();
            }
            let weight = if bold { r#" font-weight="bold""# } else { "" };
            for word in run.split(|(_, cell)| cell.contents().trim().is_empty()).filter(|word| !word.is_empty()) {
                let (places, text): (Vec<String>, String) =
                    word.iter().map(|(x, cell)| (x.to_string(), cell.contents())).unzip();
                let text = text.replace('&', "&amp;").replace('<', "&lt;");
                writeln!(svg, r#"<text x="{}" y="{}" fill="{ink}"{weight}>{text}</text>"#, places.join(" "), y + 14)
                    .unwrap();
            }
        }
    }
}

#[test]
fn the_picture_in_the_readme_is_the_real_screen() {
    let (columns, rows) = (80, 24);
    let (width, height) = (columns * CELL.0 + 2 * MARGIN, rows * CELL.1 + 2 * MARGIN);
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {} {}\" font-size=\"15\" \
         font-family=\"'DejaVu Sans Mono', Menlo, Consolas, monospace\">\n",
        2 * width + MARGIN,
        2 * height + MARGIN
    );
    let sandbox = Sandbox::new();
    let mut pde = Terminal::run(&sandbox, "exec pde", columns, rows);
    pde.wait_for("Intention").send(INTENTION);
    let views = [("\rjjjj", "╭ 5 Write"), ("2", "critical  "), ("3", "With no limit"), ("4f++++ ", "Roll back to")];
    for (place, (keys, words)) in (0..).zip(views) {
        // Help clears any notice, and the footer is the last of a frame to arrive.
        pde.send(keys).wait_for(words).send("?").wait_for("esc close").send("q").wait_for("? help");
        let (x, y) = (place % 2 * (width + MARGIN), place / 2 * (height + MARGIN));
        writeln!(
            svg,
            r#"<g transform="translate({x} {y})"><rect width="{width}" height="{height}" rx="8" fill="{PAPER}"/>"#
        )
        .unwrap();
        rows_as_svg(pde.screen(), &mut svg);
        svg += "</g>\n";
    }
    svg += "</svg>\n";

    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/screen.svg");
    if std::env::var_os("PDE_REDRAW").is_some() {
        std::fs::write(&path, &svg).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == svg,
        "the screen has changed: run PDE_REDRAW=1 cargo test picture"
    );
}
