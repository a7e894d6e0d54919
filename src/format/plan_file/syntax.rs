//! Suggestions in the syntax that the plan was written in.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Syntax {
    #[default]
    Toml,
    Json,
}

impl Syntax {
    /// For a plan that has no tasks.
    pub fn add_a_task(self) -> &'static str {
        match self {
            Self::Toml => r#"Add a task: a line [[task]], and under it id = "build"."#,
            Self::Json => self.list_the_tasks(),
        }
    }

    /// For tasks that are not a list of tables.
    pub fn list_the_tasks(self) -> &'static str {
        match self {
            Self::Toml => "Give a list of tasks, each with an id. In TOML, each starts with a line [[task]].",
            Self::Json => r#"Give a list of tasks: {"tasks": [{"id": "build"}]}."#,
        }
    }

    /// `key = value` or `"key": value`.
    pub fn pair(self, key: &str, value: &str) -> String {
        match self {
            Self::Toml => format!("{key} = {value}"),
            Self::Json => format!("\"{key}\": {value}"),
        }
    }

    /// The key with a value of the kind that it takes.
    pub fn example(self, key: &str) -> String {
        let table = |pairs: &[(&str, &str)]| {
            let pairs: Vec<String> = pairs.iter().map(|(key, value)| self.pair(key, value)).collect();
            format!("{{ {} }}", pairs.join(", "))
        };
        let value = match key {
            "after" | "order" | "not_with" | "if_succeeded" | "if_failed" | "always" | "if_failed_up_to" => {
                r#"["build"]"#
            }
            "notes" | "choices" | "blanks" | "outputs" | "json_fields" => r#"["one", "two"]"#,
            "estimate" | "timeout" | "backoff" | "poll" => r#""5m""#,
            "days" => r#"["mon", "tue", "wed"]"#,
            "hours" => r#""09:00-17:00""#,
            "holidays" | "away" => r#"["2027-03-26..2027-03-29"]"#,
            "share" => "0.5",
            "env" => &table(&[("REGION", r#""eu""#)]),
            "for_each" => &table(&[("HOST", r#"["web1", "web2"]"#)]),
            "params" => &table(&[("TAG", &table(&[("default", r#""v2""#)]))]),
            "defaults" => &table(&[("shell", r#""bash""#)]),
            "calendar" => &table(&[("hours", r#""09:00-17:00""#)]),
            "people" => &table(&[("ana", &table(&[("share", "0.5")]))]),
            "elapsed" | "repeatable" | "approve" | "optional" | "hard_to_undo" | "secret" | "shared_shell" => "true",
            "attempts" | "at_once" | "exit_code" => "3",
            "start" | "due" | "not_before" => r#""2027-03-31""#,
            "agent" => &table(&[("role", r#""reviewer""#)]),
            "tools" => r#"["read_file"]"#,
            "alternative" => &table(&[("title", r#""Use the mirror""#), ("run", r#""./fetch --mirror""#)]),
            "requires" | "ensures" => &format!("[{}]", table(&[("file_exists", r#""Cargo.lock""#)])),
            "reasons" | "directions" | "edges" | "basis" | "when" => match self {
                Self::Toml => "what an export writes, or delete [reasons]",
                Self::Json => r#"what an export writes, or delete "reasons""#,
            },
            _ => r#""text in quotes""#,
        };
        self.pair(key, value)
    }
}
