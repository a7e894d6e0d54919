/// Intentions for the empty first screen, each with a label.
pub fn examples() -> &'static [(&'static str, &'static str)] {
    &[
        (
            "A feature, in prose",
            "Analyze requirements, create database schema, create API endpoints, write unit tests, \
             write integration tests, deploy",
        ),
        (
            "A list with owners and durations",
            "1. Choose a date for the meetup (30 min)\n2. @ana: book the venue (2h)\n\
             3. @ben: prepare the talk (4h, in parallel with 2)\n4. Rehearse the talk at the venue (1h)\n\
             5. Announce the meetup (15 min)",
        ),
        (
            "A release that may go wrong",
            "Review the changes, back up the database, then deploy to staging and run the smoke tests. If they pass, \
             deploy to production, then tell the team. If they fail, restore the backup.",
        ),
        ("A one-line goal", "Add OAuth login"),
        (
            "Notes with people and dates",
            "Make the brochure\n- Ana drafts the text, 3 days\n- Ben takes the photos, 2 days\n\
             - Ana designs the pages, 2 days, after the text and the photos\n- Then Ben proofreads the pages, 1 day\n\
             - Then Ana sends the pages to the printer, 1 hour\nStart on Monday. Ben is away on Wednesday.",
        ),
        (
            "A runbook with commands",
            "# Check this machine\n1. Look at the free disk space: `df -h .`\n2. Measure this folder: `du -sh .`\n\
             3. Check that git is installed: `git --version`\n4. Report the result: `echo all is well`",
        ),
    ]
}
