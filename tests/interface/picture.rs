//! The README's animation is made of real screens. `PDE_REDRAW=1 cargo test picture` draws it again.

use std::fmt::Write;
use std::path::Path;

use vt100::{Cell, Color, Screen};

use crate::support::{Sandbox, Terminal};

const NOTES: [&str; 2] = [
    "Study the abandoned carts (1h), then build the payment API (2h) and build the checkout page (3h). ",
    "Then run the load test (45m), then deploy (20m).",
];
const CELL: (u16, u16) = (9, 18);
const MARGIN: u16 = 12;
const PAPER: &str = "#16181d";
const INK: &str = "#d9dce1";
const PALETTE: [&str; 9] = [PAPER, "#f0616d", "#4cc38a", "#e5b53a", "#5aa2f0", "#c47fe0", "#35bfd0", INK, "#7d8590"];

/// Ink, paper, and whether it is bold.
fn look_of(cell: &Cell) -> (&'static str, &'static str, bool) {
    let ink = match cell.fgcolor() {
        Color::Idx(136) => "#af8700",
        Color::Idx(166) => "#d75f00",
        Color::Idx(number) => PALETTE[usize::from(number)],
        _ => INK,
    };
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
            let letters = run.iter().filter(|(_, cell)| !cell.contents().trim().is_empty());
            let (places, text): (Vec<String>, String) =
                letters.map(|(x, cell)| (x.to_string(), cell.contents())).unzip();
            if !text.is_empty() {
                let text = text.replace('&', "&amp;").replace('<', "&lt;");
                writeln!(svg, r#"<text x="{}" y="{}" fill="{ink}"{weight}>{text}</text>"#, places.join(" "), y + 14)
                    .unwrap();
            }
        }
    }
}

#[test]
fn the_picture_in_the_readme_is_the_real_screen() {
    let (columns, rows) = (112, 30);
    // Keys, words of the screen that they lead to, and for how many tenths of a second that stays.
    let frames = [
        (NOTES[0], "3 Build the checkout page", 20),
        (NOTES[1], "5 Deploy", 30),
        ("\r2}", "critical  ", 25),
        ("3", "With no limit", 25),
        ("4/deploy\r\x1b[27uf.", "event 2/2", 6),
        ("....", "event 6/6", 6),
        (".", "event 7/7", 6),
        ("...", "event 10/10", 6),
        ("....", "event 14/14", 25),
        ("r", "How should", 15),
        ("jj", "↷", 15),
        ("j", "↺", 20),
    ];
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("config")).unwrap();
    sandbox.write("config/interface.toml", "motion = false");
    let mut pde = Terminal::run(&sandbox, "exec pde", columns, rows);
    pde.wait_for("Intention");
    let (mut screens, mut styles, mut at) = (String::new(), String::new(), 0);
    let length: u32 = frames.iter().map(|frame| frame.2).sum();
    for (number, (keys, words, tenths)) in frames.into_iter().enumerate() {
        // Pasted, so that no frame shows half of a line.
        pde.send(&if number < NOTES.len() { format!("\x1b[200~{keys}\x1b[201~") } else { keys.into() }).wait_for(words);
        if number > 1 && number < 9 {
            // Help clears any notice.
            pde.send("?").wait_for("esc close").wait_for_frame().send("q").wait_for("? help");
        }
        pde.wait_for_frame();
        let [from, to] = [at, at + tenths].map(|tenths| f64::from(tenths) * 100.0 / f64::from(length));
        at += tenths;
        writeln!(
            styles,
            "@keyframes f{number} {{ 0% {{ opacity: 0 }} {from:.1}% {{ opacity: 1 }} {to:.1}%, 100% {{ opacity: 0 }} }}"
        )
        .unwrap();
        // Where nothing is animated, the failure stays.
        let style = format!(
            "opacity: {}; animation: f{number} {:.1}s step-end infinite",
            u8::from(number == 8),
            f64::from(length) / 10.0
        );
        writeln!(screens, r#"<g style="{style}">"#).unwrap();
        rows_as_svg(pde.screen(), &mut screens);
        screens += "</g>\n";
    }
    let (width, height) = (columns * CELL.0 + 2 * MARGIN, rows * CELL.1 + 2 * MARGIN);
    let svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" font-size=\"15\" \
     font-family=\"'DejaVu Sans Mono', Menlo, Consolas, monospace\">\n<style>\n{styles}</style>\n\
     <rect width=\"{width}\" height=\"{height}\" rx=\"8\" fill=\"{PAPER}\"/>\n{screens}</svg>\n"
    );

    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/screen.svg");
    if std::env::var_os("PDE_REDRAW").is_some() {
        std::fs::write(&path, &svg).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == svg,
        "the screen has changed: run PDE_REDRAW=1 cargo test picture"
    );
}
