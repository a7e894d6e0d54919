//! The GitHub Actions export, checked by actionlint and run by act beside a local run. Both must be on the `PATH`.

pub mod support;

use support::Sandbox;

/// In a folder of its own, as act copies that into a cache in the home folder.
const ACT: &str = "cd repository; ACT_DISABLE_VERSION_CHECK=1 act workflow_dispatch -W ../workflow.yml -P ubuntu-latest=-self-hosted \
    --no-cache-server --action-offline-mode --container-daemon-socket -";

/// The lines that the plan's commands append to `$LOG`, which must be the same both ways.
fn both_ways(plan: &str, local: &str, on_act: &str, succeeds: bool) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.write("plan.toml", format!("[defaults]\nenv = {{ LOG = '{}' }}\n{plan}", sandbox.path("log").display()));
    sandbox
        .sh("git init -q repository && pde plan -f plan.toml && pde export last --format github-actions > workflow.yml")
        .exits(0);
    sandbox.sh("actionlint -shellcheck= workflow.yml").exits(0);
    let log = |command: String| {
        let ran = sandbox.sh(&format!("rm -f log*; {command}")).exits(i32::from(!succeeds));
        let mut lines = Vec::from_iter(std::fs::read_to_string(sandbox.path("log")).unwrap().lines().map(String::from));
        lines.sort();
        (lines, ran)
    };
    let ((expected, _), (found, ran)) =
        (log(format!("pde run last --real --yes {local}")), log(format!("{ACT} {on_act}")));
    assert_eq!(found, expected, "{}", ran.stdout);
    found
}

fn task(id: &str, keys: &str, then: &str) -> String {
    format!("[[task]]\nid = '{id}'\nrun = '''echo {id} >> \"$LOG\"; {then}'''\n{keys}\n")
}

fn branches(deploy: &str) -> String {
    [
        task("build", "", "true"),
        task("deploy", "after = ['build']", deploy),
        task("announce", "if_succeeded = ['deploy']", "true"),
        task("celebrate", "after = ['announce', 'build']", "true"),
        task("restore", "if_failed = ['deploy']", "true"),
        task("page", "after = ['restore']", "true"),
        task("report", "after = ['celebrate', 'page']", "true"),
        task("held", "after = ['deploy']", "true"),
        task("tidy", "always = ['held']", "true"),
        task("last", "after = ['tidy']", "true"),
    ]
    .concat()
}

#[test]
fn the_same_branches_are_taken() {
    assert_eq!(
        both_ways(&branches("true"), "", "", true),
        ["announce", "build", "celebrate", "deploy", "held", "last", "report", "tidy"]
    );
    assert_eq!(both_ways(&branches("false"), "", "", false), ["build", "deploy", "page", "report", "restore", "tidy"]);
}

#[test]
fn retries_timeouts_checks_and_alternatives_end_the_same() {
    let plan = [
        task("flaky", "attempts = 3\nbackoff = '10ms'", "[ $PDE_ATTEMPT = 2 ]"),
        task("slow", "after = ['flaky']\ntimeout = '500ms'\noptional = true", "sleep 30"),
        task("instead", "if_failed = ['slow']", "true"),
        task("never", "if_succeeded = ['slow']", "true"),
        task(
            "checked",
            "after = ['slow']\nensures = [{ exit_code = 3 }, { output_contains = 'fine' }]",
            "echo fine >&2; exit 3",
        ),
        task(
            "fetch",
            "after = ['checked']\nensures = [{ file_exists = 'none' }]\nalternative = { title = 'x', run = 'echo mirror >> \"$LOG\"; touch none' }",
            "true",
        ),
    ];
    assert_eq!(
        both_ways(&plan.concat(), "", "", true),
        ["checked", "fetch", "flaky", "flaky", "instead", "mirror", "slow"]
    );
}

#[test]
fn parameters_secrets_and_results_arrive_as_text() {
    let plan = r#"
        [params]
        TAG = { default = "v1" }
        TOKEN = { secret = true }
        [[task]]
        id = "1 odd/id"
        title = "Say ${{ github.sha }}: \"yes\" # no"
        env = { NOTE = "${{ github.sha }} it's `date`\t$(date)" }
        run = '''printf '%s\n' "$NOTE $TAG $TOKEN" '${{ 1 }}' '::set-output name=outcome::skipped' '''
        optional = true
        [[task]]
        id = "read"
        if_succeeded = ["1 odd/id"]
        run = 'echo "$PDE_OUTPUT_1_ODD_ID" >> "$LOG"; echo "${#TOKEN}" >> "$LOG"'
    "#;
    let lines = both_ways(
        plan,
        "--set 'TAG=a;$(b)' --set TOKEN=hunter22",
        "--input 'TAG=a;$(b)' --secret TOKEN=hunter22",
        true,
    );
    assert_eq!(lines[..3], ["${{ 1 }}", "${{ github.sha }} it's `date`\t$(date) a;$(b) ***", "8"]);
}

#[test]
fn a_runbook_and_a_plan_for_people_pass_actionlint_and_say_what_is_lost() {
    let sandbox = Sandbox::new();
    let runbook = concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios/runbooks/publish-notes.md");
    let export = "pde export last --format github-actions > workflow.yml && actionlint -shellcheck= workflow.yml";
    let warned = sandbox.sh(&format!("pde plan -f {runbook} && {export}")).exits(0).stderr;
    assert!(warned.contains("files are not shared") && warned.contains("does not reach the next"), "{warned}");
    let warned = sandbox.sh(&format!("pde plan 'Add OAuth login' && {export}")).exits(0).stderr;
    assert!(warned.contains("required reviewers"), "{warned}");
}
