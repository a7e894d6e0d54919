//! Plans and texts of any size.

use std::fmt::Write;

const DIRECTIONS: [&str; 4] = ["east", "south", "west", "north"];
const VERBS: [&str; 8] = ["Research", "Design", "Build", "Configure", "Test", "Review", "Document", "Deploy"];
const THINGS: [&str; 5] = ["billing service", "search index", "login page", "export job", "mobile client"];
const LAYER: usize = 10;

#[derive(Clone, Copy)]
pub enum Shape {
    /// Layers of ten, each task after two of the layer above.
    Layers,
    Chain,
    /// One task, then all the others but the last, which joins them.
    Fan,
    /// A chain that changes direction at every task, so that each has a stage and a checkpoint.
    Zigzag,
    /// No order, but each task may not overlap the nine before it.
    Exclusions,
    /// A chain in which each task has another for its failure.
    Branches,
    /// A chain in which every tenth task is a clean-up.
    Cleanups,
    /// A dated plan of short chains, with an owner for every ten tasks.
    Owners,
}

impl Shape {
    pub fn inputs(self, task: usize, tasks: usize) -> Vec<usize> {
        match self {
            Self::Layers if task < LAYER => Vec::new(),
            Self::Layers => [0, 3].map(|step| task - task % LAYER - LAYER + (task + step) % LAYER).into(),
            _ if task == 0 => Vec::new(),
            Self::Exclusions => Vec::new(),
            Self::Cleanups => Vec::from_iter((!task.is_multiple_of(LAYER)).then(|| task - 1)),
            Self::Owners => Vec::from_iter((!task.is_multiple_of(LAYER * 2)).then(|| task - 1)),
            Self::Branches => Vec::from_iter(task.is_multiple_of(2).then(|| task - 2)),
            Self::Fan if task + 1 == tasks => (1..task).collect(),
            Self::Fan => vec![0],
            Self::Chain | Self::Zigzag => vec![task - 1],
        }
    }
}

fn title(task: usize) -> String {
    format!("{} the {} for region {}", VERBS[task % VERBS.len()], THINGS[task / VERBS.len() % THINGS.len()], task / 40)
}

fn file(shape: Shape, tasks: usize, fields: impl Fn(usize) -> String) -> String {
    (0..tasks).fold(String::new(), |mut file, task| {
        let after: Vec<String> = shape.inputs(task, tasks).into_iter().map(|input| format!("t{input}")).collect();
        _ = writeln!(file, "[[task]]\nid = \"t{task}\"\n{}after = {after:?}\n", fields(task));
        file
    })
}

/// With titles, estimates and, in layers, owners.
pub fn to_rehearse(shape: Shape, tasks: usize) -> String {
    let calendar = if let Shape::Owners = shape { "start = 2027-03-01\ndue = 2027-03-05\n" } else { "" };
    calendar.to_owned()
        + &file(shape, tasks, |task| {
            let direction = DIRECTIONS[if let Shape::Zigzag = shape { task % 4 } else { task * 4 / tasks }];
            let earlier =
                |count: usize| Vec::from_iter((task.saturating_sub(count)..task).map(|other| format!("t{other}")));
            let more = match shape {
                Shape::Layers => format!("owner = \"team {}\"\n", task % 7),
                Shape::Exclusions => format!("not_with = {:?}\n", earlier(9)),
                Shape::Branches => format!("if_failed = {:?}\n", earlier(task % 2)),
                Shape::Cleanups => format!("always = {:?}\n", earlier(task.is_multiple_of(LAYER).into())),
                Shape::Owners => format!("owner = \"p{}\"\n", task * 7 % (tasks / LAYER)),
                Shape::Chain | Shape::Fan | Shape::Zigzag => String::new(),
            };
            let estimate = if let Shape::Owners = shape {
                format!("{}-4d", 1 + task % 3)
            } else {
                format!("{}m", 5 + task * 7 % 55)
            };
            format!("title = \"{}\"\ndirection = \"{direction}\"\nestimate = \"{estimate}\"\n{more}", title(task))
        })
}

/// A dated plan in layers, with ranges, seven people, an absence and a holiday.
pub fn to_schedule(tasks: usize) -> String {
    let calendar = "start = 2027-03-01\ndue = 2027-06-01\ncalendar.holidays = [2027-03-26]\n\
                    people.p1 = { away = [\"2027-03-08..2027-03-12\"], share = 0.8 }\n";
    let fields = |task| format!("owner = \"p{}\"\nestimate = \"{}-{}d\"\n", task % 7, 1 + task % 3, 3 + task * 7 % 5);
    calendar.to_owned() + &file(Shape::Layers, tasks, fields)
}

/// Chains of fifteen tasks that each visit fifteen people in an order of their own: the hardest kind to order.
pub fn job_shop() -> String {
    let (mut file, mut random) = ("start = 2027-03-01\n".to_owned(), fastrand::Rng::with_seed(0));
    for job in 0..15 {
        let mut route: Vec<usize> = (0..15).collect();
        random.shuffle(&mut route);
        for (step, person) in route.into_iter().enumerate() {
            let after = step.checked_sub(1).map(|before| format!("\"j{job}s{before}\"")).unwrap_or_default();
            let hours = random.u8(5..100);
            _ = writeln!(
                file,
                "[[task]]\nid = \"j{job}s{step}\"\nafter = [{after}]\nowner = \"p{person}\"\nestimate = \"{hours}h\""
            );
        }
    }
    file
}

/// A runbook with a script in every step.
pub fn document(steps: usize) -> String {
    let step = |step: usize| {
        format!("## Step {}: {}\n\nThis takes a moment.\n\n```bash\n./step {step}\n```\n\n", step + 1, title(step))
    };
    format!("# Runbook\n\n{}", (0..steps).map(step).collect::<String>())
}

pub fn jottings(tasks: usize) -> String {
    let line = |task: usize| {
        format!("- {} {} {}d @{}\n", THINGS[task % THINGS.len()], task, 1 + task % 4, ["kim", "ana", "jo"][task % 3])
    };
    (0..tasks).map(line).collect()
}

pub fn to_execute(shape: Shape, tasks: usize) -> String {
    file(shape, tasks, |_| "run = \"/bin/true\"\n".into())
}

pub fn makefile(shape: Shape, tasks: usize) -> String {
    let names = |tasks: Vec<usize>| tasks.into_iter().map(|task| format!(" t{task}")).collect::<String>();
    let all = names((0..tasks).collect());
    let rules = (0..tasks).map(|task| format!("t{task}:{}\n\t@/bin/true\n", names(shape.inputs(task, tasks))));
    format!(".PHONY: all{all}\nall:{all}\n{}", rules.collect::<String>())
}

/// Sentences of four tasks each, part of whose order is stated and part left to infer.
pub fn prose(tasks: usize) -> String {
    let sentence = |first: usize| {
        let [a, b, c, d] = [0, 1, 2, 3].map(|step| title(first + step));
        format!("{a}, then {}, and {}. After that, {}.\n", b.to_lowercase(), c.to_lowercase(), d.to_lowercase())
    };
    (0..tasks).step_by(4).map(sentence).collect()
}
