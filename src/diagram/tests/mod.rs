mod picture_reader;

use std::collections::BTreeSet;

use fastrand::Rng;
use picture_reader::{PictureReader, SeenWire};
use unicode_width::UnicodeWidthStr;

use super::*;
use crate::plan::samples::{for_seeds, random, sketch};
use crate::plan::{Basis, Draft, Edge, EdgeKind, Grouping, Origin, Outcome, TaskIx};
use crate::text;

const KINDS: [EdgeKind; 5] = [
    EdgeKind::MustPrecede,
    EdgeKind::MustFollow,
    EdgeKind::Blocks,
    EdgeKind::Enables(Outcome::Success),
    EdgeKind::Enables(Outcome::Failure),
];

/// Sparse or dense, of mixed kinds or of one, and now and then with repeated edges and cycles.
fn random_plan(rng: &mut Rng) -> Plan {
    let mut draft = random(rng, 22);
    let ids: Vec<_> = draft.tasks.iter().map(|task| task.id.clone()).collect();
    let mut link = |a: usize, b: usize, kind| {
        draft.edges.push(Edge::between(ids[a].clone(), ids[b].clone(), kind, Basis::Stated, "drawn"));
    };
    let shape = rng.u8(..4);
    if shape == 0 {
        (0..3).for_each(|_| link(rng.usize(..ids.len()), rng.usize(..ids.len()), KINDS[rng.usize(..5)]));
    } else if shape == 1 {
        let (width, density) = (rng.usize(2..6), rng.f32());
        draft.edges.clear();
        for (a, b) in (0..ids.len()).flat_map(|a| (0..ids.len()).map(move |b| (a, b))) {
            if a / width + 1 == b / width && rng.f32() < density + 0.2 {
                draft.edges.push(Edge::between(ids[a].clone(), ids[b].clone(), KINDS[0], Basis::Stated, "drawn"));
            }
        }
    }
    for (index, task) in draft.tasks.iter_mut().enumerate() {
        task.title = format!("T{index}.{}", " word".repeat(rng.usize(..4)));
        task.origin = if rng.u8(..6) == 0 { Origin::Implied } else { Origin::Stated };
    }
    draft.into()
}

fn whole(plan: &Plan) -> Outline {
    Outline::new(plan, Subject::default())
}

fn reading(outline: &Outline, wire: Wire) -> SeenWire {
    let [from, to] = [wire.from, wire.to].map(|node| outline.nodes[node].tasks[0].index());
    match wire.kind {
        WireKind::Excludes => (from.min(to), from.max(to), wire.kind),
        WireKind::Follows if wire.role == WireRole::Closing => (from, to, WireKind::Precedes),
        kind => (from, to, kind),
    }
}

fn assert_reads_true(plan: &Plan, diagram: &Diagram) {
    let Diagram { outline, layout } = diagram;
    let lines = diagram.lines(plan);
    let picture = lines.join("\n");
    println!("{picture}\n");
    let stubs: BTreeSet<usize> = layout.stubs().collect();
    let routed = (0..outline.wires.len()).filter(|wire| !stubs.contains(wire));
    let expected: BTreeSet<SeenWire> = routed.map(|wire| reading(outline, outline.wires[wire])).collect();
    assert_eq!(PictureReader::new(&lines, plan.len(), layout.is_lanes(), layout.flow()).read(), expected);
    assert!(picture.chars().all(|symbol| symbol.is_ascii() || glyph::ascii(symbol).is_some()));
}

#[test]
fn the_lines_between_boxes_read_as_exactly_the_wires() {
    for_seeds(400, |rng| {
        let plan = random_plan(rng);
        let outline = Outline::new(&plan, Subject { by_stage: rng.bool(), ..Subject::default() });
        let layout = boxes::arrange_anyhow(&plan, &outline, rng).unwrap();
        assert_eq!(layout.stubs().count(), 0);
        assert_reads_true(&plan, &Diagram { outline, layout });
    });
}

#[test]
fn the_lanes_read_as_exactly_the_wires_that_are_not_stubs() {
    for_seeds(500, |rng| {
        let (plan, width) = (random_plan(rng), rng.i32(50..130));
        let diagram = Diagram::new(&plan, whole(&plan), Preference::Lanes, Dimensions { width, height: 20 });
        assert_reads_true(&plan, &diagram);
        for (node, placed) in diagram.outline.nodes.iter().zip(&diagram.layout.nodes) {
            assert!(placed.marker.0 < width / 3);
            assert!(!node.critical || placed.marker.0 == 0);
        }
    });
}

#[test]
fn crowded_lanes_read_true_and_name_both_ends_of_every_stub() {
    for_seeds(20, |rng| {
        let tasks: String = (0..70).map(|task| format!("t{task} ")).collect();
        let pairs = (1..70).flat_map(|task| [task; 3]).map(|task| (rng.usize(..task), task));
        let mut draft = sketch(&tasks, &pairs.map(|(from, to)| format!("t{from}>t{to} ")).collect::<String>());
        draft.tasks.iter_mut().enumerate().for_each(|(index, task)| task.title = format!("T{index}."));
        let plan = Plan::from(draft);
        let diagram = Diagram::new(&plan, whole(&plan), Preference::Lanes, Dimensions { width: 400, height: 20 });
        assert_reads_true(&plan, &diagram);
        let lines = diagram.lines(&plan);
        let names = |task: usize, sign: char, other: usize| {
            let row = lines.iter().find(|line| line.contains(&format!("T{task}."))).unwrap();
            row.split(sign).nth(1).is_some_and(|stubs| stubs.split(' ').any(|name| name == format!("t{other}")))
        };
        assert!(diagram.layout.stubs().count() > 0);
        for (from, to, _) in diagram.layout.stubs().map(|wire| reading(&diagram.outline, diagram.outline.wires[wire])) {
            assert!(names(from, '→', to) && names(to, '←', from), "{from} to {to}");
        }
    });
}

#[test]
fn only_plain_edges_that_a_longer_path_implies_are_left_out() {
    for_seeds(300, |rng| {
        let plan = Plan::from(random(rng, 25));
        let outline = whole(&plan);
        let mut expected = BTreeSet::new();
        for task in plan.indexes() {
            let far = plan.descendants(plan.holds_up(task).iter().map(|link| link.task));
            for link in plan.holds_up(task) {
                let is_critical = plan.critical_path().windows(2).any(|pair| pair == [task, link.task]);
                let kind = match (link.condition, plan.edges()[link.edge].kind) {
                    (Some(Outcome::Success), _) => WireKind::IfSucceeds,
                    (Some(Outcome::Failure), _) => WireKind::IfFails,
                    _ if far[link.task] && !is_critical => continue,
                    (_, EdgeKind::MustFollow) => WireKind::Follows,
                    _ => WireKind::Precedes,
                };
                expected.insert((task.index(), link.task.index(), kind));
            }
            let excluded = plan.excludes(task).iter().filter(|link| link.task > task);
            expected.extend(excluded.map(|link| (task.index(), link.task.index(), WireKind::Excludes)));
        }
        assert_eq!(outline.wires.iter().map(|&wire| reading(&outline, wire)).collect::<BTreeSet<_>>(), expected);
    });
}

#[test]
fn implied_edges_are_found_across_batches() {
    let tasks: String = (0..2500).map(|task| format!("t{task} ")).collect();
    let edges = (0..2500).flat_map(|task| [1, 2, 1300].map(|step| (task, task + step))).filter(|edge| edge.1 < 2500);
    let edges: String = edges.map(|(from, to)| format!("t{from}>t{to} ")).collect();
    let outline = whole(&sketch(&tasks, &edges).into());
    assert_eq!(outline.wires.len(), 2499);
    assert!(outline.wires.iter().all(|wire| wire.to == wire.from + 1));
}

#[test]
fn any_window_shows_its_part_of_the_whole() {
    for_seeds(60, |rng| {
        let plan = random_plan(rng);
        let preference = if rng.bool() { Preference::Lanes } else { Preference::Boxes };
        let diagram = Diagram::new(&plan, whole(&plan), preference, Dimensions { width: 80, height: 20 });
        let size = diagram.layout.size;
        let all = diagram.paint(&plan, Region::new(Point::default(), size), &PaintState::NONE);
        let mut corner = || Point::new(rng.i32(0..size.width), rng.i32(0..size.height));
        let window = Region::spanning(corner(), corner());
        for (point, cell) in window.points().zip(diagram.paint(&plan, window, &PaintState::NONE).cells) {
            assert_eq!(cell, all.cells[all.index(point).unwrap()], "at {point:?}");
        }
    });
}

#[test]
fn odd_characters_keep_borders_straight_and_codes_out() {
    let mut draft = sketch("a b c", "a>b a>c");
    let titles = ["日本語のテストを書いて全部実行する", "Cafe\u{301} 👩‍👩‍👧 \u{200b}لا 🇫🇷", "\x1b[2J\u{202e}bell\x07\nnext"];
    draft.tasks.iter_mut().zip(titles).for_each(|(task, title)| task.title = title.into());
    let plan = Plan::from(draft);
    for_seeds(60, |rng| {
        let outline = whole(&plan);
        let diagram = Diagram { layout: boxes::arrange_anyhow(&plan, &outline, rng).unwrap(), outline };
        let size = Dimensions { width: rng.i32(1..30), ..diagram.layout.size };
        let canvas = diagram.paint(&plan, Region::new(Point::new(rng.i32(0..20), 0), size), &PaintState::NONE);
        for row in canvas.cells.chunks(size.width as usize) {
            let mut column = 0;
            for (x, cell) in row.iter().enumerate() {
                let shown = match &cell.symbol {
                    Symbol::Char(symbol) => symbol.to_string(),
                    Symbol::Cluster(cluster) => cluster.to_string(),
                    Symbol::Covered => continue,
                };
                assert!(column == x && !shown.contains(text::is_terminal_code));
                column += shown.width();
            }
            assert_eq!(column, row.len());
        }
    });
}

#[test]
fn every_task_can_be_reached_from_every_other() {
    for_seeds(60, |rng| {
        let plan = random_plan(rng);
        let outline = whole(&plan);
        let boxes = boxes::arrange_anyhow(&plan, &outline, rng).unwrap();
        for layout in [boxes, lanes::arrange(&plan, &outline, 80)] {
            let diagram = Diagram { outline: outline.clone(), layout };
            let mut pending = vec![rng.usize(..plan.len())];
            let mut reached = BTreeSet::new();
            while let Some(node) = pending.pop() {
                if reached.insert(node) {
                    let headings = [Heading::Up, Heading::Down, Heading::Left, Heading::Right];
                    pending.extend(headings.into_iter().filter_map(|heading| diagram.step(node, heading)));
                }
            }
            assert_eq!(reached.len(), plan.len());
        }
    });
}

#[test]
fn folds_and_scopes_keep_each_task_once_and_wires_forwards() {
    for_seeds(200, |rng| {
        let plan = random_plan(rng);
        let mut folds = plan.grouped(Grouping::Stage);
        let is_by_stage = rng.bool();
        if !is_by_stage {
            // Groups that wait for each other both ways.
            folds.iter_mut().for_each(|group| group.tasks.clear());
            let count = folds.len();
            plan.indexes().for_each(|task| folds[rng.usize(..count)].tasks.push(task));
        }
        folds.retain(|_| rng.bool());
        let subject = Subject { folds: &folds, by_stage: rng.bool(), ..Subject::default() };
        let outline = Outline::new(&plan, subject);
        assert_eq!(outline.nodes.iter().map(|node| node.tasks.len()).sum::<usize>(), plan.len());
        assert!(!is_by_stage || outline.nodes.iter().filter(|node| node.folded.is_some()).count() == folds.len());
        let centre = TaskIx::new(rng.usize(..plan.len()));
        let near = Outline::new(&plan, Subject { scope: Subgraph::Around(centre), ..subject });
        assert!(
            plan.waits_for(centre).iter().chain(plan.holds_up(centre)).all(|link| near.node_of[link.task].is_some())
        );
        assert!(outline.wires.iter().chain(&near.wires).all(|wire| !wire.orders() || wire.from < wire.to));
    });
}

#[test]
fn printing_keeps_to_the_width() {
    assert!(as_lines(&Draft::default().into(), 80).is_empty());
    for_seeds(60, |rng| {
        let (plan, width) = (random_plan(rng), rng.usize(..100));
        assert!(as_lines(&plan, width).iter().all(|line| line.width() <= width));
    });
}

#[test]
fn a_crossing_is_not_a_junction() {
    let plan = sketch("a b c x y z", "a>x a>y b>y b>z c>z c>x").into();
    insta::assert_snapshot!(as_lines(&plan, 80).join("\n"));
}

#[test]
fn the_line_after_a_stage_has_that_stage_on_one_side_and_later_ones_on_the_other() {
    for_seeds(100, |rng| {
        let plan = Plan::from(random(rng, 20));
        let outline = Outline::new(&plan, Subject { by_stage: true, ..Subject::default() });
        let diagram = Diagram { layout: boxes::arrange_anyhow(&plan, &outline, rng).unwrap(), outline };
        assert_eq!(diagram.stage_ends().len(), plan.stages().len() - 1);
        for (stage, line) in diagram.stage_ends() {
            for (node, Placed { region, .. }) in diagram.outline.nodes.iter().zip(&diagram.layout.nodes) {
                let along = |point: Point| if diagram.layout.flow().is_vertical() { point.y } else { point.x };
                let is_before = plan.stage_index(node.tasks[0]) <= stage;
                assert!(if is_before { along(region.last) < line } else { along(region.first) > line });
            }
        }
    });
}
