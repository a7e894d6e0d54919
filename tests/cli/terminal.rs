use unicode_width::UnicodeWidthStr;

use crate::SHOP;
use crate::support::{Sandbox, Terminal};

fn shown(sandbox: &Sandbox, script: &str, columns: u16) -> String {
    Terminal::run(sandbox, script, columns, 24).finish().1
}

#[test]
fn colour_is_for_a_terminal_that_wants_it() {
    let sandbox = Sandbox::with_plan(SHOP);
    let script = "pde run last --fail 4; pde show nothing; pde frob; pde --help";
    assert!(shown(&sandbox, script, 80).contains("\x1b[31m"));
    assert!(!shown(&sandbox, &format!("export NO_COLOR=1; {script}"), 80).contains('\x1b'));
    let piped = sandbox.sh(script);
    assert!(!(piped.stdout + &piped.stderr).contains('\x1b'));
}

#[test]
fn all_but_commands_fits_the_terminal() {
    let long = "Build the site, 日本語のページも含めて, with every product that we have ever thought of selling";
    let sandbox = Sandbox::with_plan(&SHOP.replace("Build the site", long).replace("Open the shop", long));
    let script = "export NO_COLOR=1; pde show last; pde run last --fail 2; pde status last; pde list; pde demo";
    for columns in [40, 60, 80] {
        for line in shown(&sandbox, script, columns).lines().filter(|line| !line.trim_start().starts_with("pde ")) {
            assert!(line.width() <= usize::from(columns), "{columns}: {line}");
        }
    }
}

#[test]
fn no_code_in_a_users_text_reaches_the_terminal() {
    let (escaped, raw) = (r"\u001b]0;x\u0007\u001b[2J\u009b\u202e\b", "\x1b]0;x\x07\x1b[2J\u{9b}\u{202e}");
    let fields = ["Open the shop", "Choose the products", "Try an order", "Sam", "--test", "photos\"]"];
    let plan = fields.iter().fold(SHOP.to_owned(), |plan, words| plan.replace(words, &format!("{escaped}{words}")));
    let sandbox = Sandbox::with_plan(&plan);
    let script = format!(
        "export NO_COLOR=1; x='{raw}'; pde show last; pde show last --graph; pde show last --json; pde list
         for format in toml markdown mermaid dot; do pde export last --format $format; done
         pde run last --fail 4; pde checkpoint last; pde resume last --alternative=\"$x\"; pde log last
         pde report last 1 failed --output \"$x\"; pde status last; pde log last 1; pde rm last
         pde plan \"Write $x\" --db \"$x\"; pde show \"$x\"; pde plan -f \"$x\"; pde \"$x\"; pde list --limit \"$x\""
    );
    let written = shown(&sandbox, &script, 80).replace("\r\n", "\n");
    assert!(written.contains("␛[2J") && written.contains("Deleted workflow"), "{written}");
    assert!(!written.contains(|c: char| c != '\n' && c.is_control() || c == '\u{202e}'), "{written:?}");
}

#[test]
fn an_output_keeps_its_colours_and_nothing_else() {
    let sandbox = Sandbox::with_plan(SHOP);
    sandbox.pde("report last 1 done --output '\x1b[2J\x1b[31mred'").exits(0);
    assert_eq!(shown(&sandbox, "pde log last 1", 80), "\x1b[31mred\x1b[0m\r\n");
}

#[test]
fn an_alternative_is_asked_for() {
    let sandbox = Sandbox::with_plan(SHOP);
    sandbox.pde("run last --fail 4").exits(1);
    let mut terminal = Terminal::run(&sandbox, "pde resume last --alternative", 100, 24);
    terminal.wait_for("What should be tried").send("Phone it in\n").wait_for("the alternative \"Phone it in\"");
    assert_eq!(terminal.finish().0, 0);
}

#[test]
fn plan_does_not_wait_on_a_terminal_for_text_that_was_not_given() {
    let (exit, written) = Terminal::run(&Sandbox::new(), "pde plan", 80, 24).finish();
    assert!(exit == 1 && written.contains("no intention was given"), "{written}");
}
