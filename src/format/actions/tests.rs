use crate::format::tests::parse;

fn exported(file: &str) -> String {
    super::write(&parse(file).unwrap().into())
}

#[test]
fn a_jobs_condition_names_no_more_than_the_nearest_branches() {
    let pair = |step: usize| {
        let after = step.checked_sub(1).map(|before| format!("'s{before}'")).unwrap_or_default();
        format!("[[task]]\nid = 's{step}'\nafter = [{after}]\n[[task]]\nid = 'mend{step}'\nif_failed = ['s{step}']\n")
    };
    let workflow = exported(&(0..20).map(pair).collect::<String>());
    let last = &workflow[workflow.find("\"mend19\":").unwrap()..];
    assert!(last.contains("needs: [\"s19\"]\n    if: ${{ !cancelled() && needs.s19.result == 'failure' }}"), "{last}");
}

#[test]
fn a_jobs_condition_looks_no_further_back_than_the_work_before_a_clean_up() {
    let round = |step: usize| {
        let after = step.checked_sub(1).map(|before| format!("'tidy{before}'")).unwrap_or_default();
        format!("[[task]]\nid = 's{step}'\nafter = [{after}]\n[[task]]\nid = 'tidy{step}'\nalways = ['s{step}']\n")
    };
    let file = (0..20).map(round).collect::<String>().replacen(
        "[[task]]",
        "[[task]]\nid = 'mend'\nif_failed = ['s0']\n[[task]]",
        1,
    );
    let workflow = exported(&file);
    let last = &workflow[workflow.find("\"s19\":").unwrap()..];
    assert!(last.contains("needs: [\"s18\", \"tidy18\"]") && last.contains("needs.s18.result != 'skipped'"), "{last}");
}
