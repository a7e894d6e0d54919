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
    ]
}
