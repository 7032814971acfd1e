//! The standard library: each definition holds somewhere and fails somewhere, and its page is current.

use std::collections::BTreeSet;

use super::{during, scripted};
use crate::support::{check, repository};

const MODULES: [&str; 6] = ["memory", "patterns", "mind", "lab", "learning", "space"];

struct Definition {
    name: String,
    signature: String,
    comment: String,
}

/// A module's opening comment, and its definitions.
fn read(module: &str) -> (String, Vec<Definition>) {
    let text =
        std::fs::read_to_string(repository().join(format!("stdlib/std/{module}.agent"))).unwrap();
    let comment = |part: &str, mark| {
        part.lines()
            .filter_map(|line| line.strip_prefix(mark))
            .map(String::from)
            .collect::<Vec<_>>()
    };
    let (opening, rest) = text.split_once("\n\n").unwrap();
    let definition = |part: &str| {
        let (_, def) = part.split_once("\ndef ").unwrap_or_else(|| panic!("no comment on {part}"));
        let signature = def.split_once(" =").unwrap().0.to_owned();
        let name = signature.split('(').next().unwrap().to_owned();
        Definition { name, signature, comment: comment(part, "/// ").join(" ") }
    };
    let definitions: Vec<Definition> = rest.split("\n\n").map(definition).collect();
    assert_eq!(definitions.len(), text.matches("\ndef ").count());
    assert!(definitions.iter().all(|it| !it.comment.is_empty()));
    (comment(opening, "// ").join("\n"), definitions)
}

#[test]
fn the_reference_page_is_current() {
    const MARK: &str = "<!-- The rest is generated from stdlib/std. To refresh it: UPDATE_DOCS=1 cargo test --workspace reference_page -->\n";
    let path = repository().join("docs/stdlib.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let mut expected = format!("{}{MARK}", page.split_once(MARK).unwrap().0);
    for module in MODULES {
        let (opening, definitions) = read(module);
        expected +=
            &format!("\n## `std.{module}`\n\n{opening}\n\n| Definition | Meaning |\n|---|---|\n");
        for Definition { signature, comment, .. } in definitions {
            expected += &format!("| `{signature}` | {comment} |\n");
        }
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &expected).unwrap();
    } else {
        assert_eq!(page, expected, "{MARK}");
    }
    assert_eq!(std::fs::read_dir(repository().join("stdlib/std")).unwrap().count(), MODULES.len());
}

/// Each case is a formula and the ticks at which it holds, or else one that holds and one that fails.
/// Together they must try every definition of the module both ways.
fn assert_module(module: &str, model: &str, timelines: &[(&str, &str)], pairs: &[(&str, &str)]) {
    let mut source = format!("import std.{module};\n{model}\n");
    let mut expected = Vec::new();
    for (formula, row) in timelines {
        assert!(row.contains('#') && row.contains('.'));
        expected.push((
            format!("AG (clock < {} -> ({formula} <-> {}))", row.len(), during(row)),
            "holds",
        ));
    }
    for (holds, fails) in pairs {
        expected.extend([(holds.to_string(), "holds"), (fails.to_string(), "fails")]);
    }
    for (at, (formula, _)) in expected.iter().enumerate() {
        source += &format!("query q{at}: {formula};\n");
    }
    let outcome = check(&source, &["--no-traces"]);
    assert_eq!(outcome.status, 0, "{}{}", outcome.stdout, outcome.stderr);
    for (at, (formula, verdict)) in expected.iter().enumerate() {
        assert_eq!(outcome.verdicts(&format!("q{at}")), [*verdict], "{formula}");
    }
    let head =
        |formula: &str| formula.split('(').next().unwrap().rsplit('.').next().unwrap().to_owned();
    assert!(pairs.iter().all(|(holds, fails)| head(holds) == head(fails)));
    let tried: BTreeSet<String> = timelines.iter().chain(pairs).map(|case| head(case.0)).collect();
    assert_eq!(tried, read(module).1.into_iter().map(|it| it.name).collect());
}

#[test]
#[rustfmt::skip]
fn memory() {
    let world = scripted(&[
        ("lit",                          "###..###.."),
        ("look",                         ".#..#..#.."),
    ]);
    assert_module("memory", &(world + "agent a { sees lit when look; }"), &[
        ("a.remembers(lit)",             ".###...###"),
        ("a.remembers(not lit)",         "....###..."),
        ("a.seen_within(lit, 1)",        ".##....##."),
        ("became(lit)",                  ".....#...."),
        ("ceased(lit)",                  "...#....#."),
        ("held_for(lit, 1)",             "###..###.."),
        ("held_for(lit, 3)",             "..#....#.."),
    ], &[("held_for(not lit, 0)", "held_for(lit, 2)")]);
}

#[test]
#[rustfmt::skip]
fn patterns() {
    let world = scripted(&[
        ("call",  ".#...#...."),
        ("reply", "...#....#."),
        ("done",  ".........#"),
    ]) + "world { var blink: bool = false; every tick { blink := not blink; } }";
    assert_module("patterns", &world, &[], &[
        ("never(call and reply)", "never(reply)"),
        ("response(call, reply)", "response(reply, call)"),
        ("bounded_response(call, reply, 3)", "bounded_response(call, reply, 2)"),
        ("precedence(call, reply)", "precedence(reply, call)"),
        ("infinitely_often(blink)", "infinitely_often(call)"),
        ("stabilises(done)", "stabilises(blink)"),
    ]);
}

#[test]
#[rustfmt::skip]
fn mind() {
    let world = scripted(&[
        ("lit",                             "##...#####"),
        ("look",                            "#........#"),
        ("sure",                            ".##...#..."),
        ("doubts",                          "....#....."),
        ("cooks",                           ".#..##..#."),
        ("chats",                           "#.##.....#"),
        ("cooked",                          "......#..."),
    ]) + "world { var chatted: bool = false; var coin: bool = any; var tidy: bool = false; }
          agent a {
            sees clock, sure, doubts, cooks, chats;
            sees lit when look;
            sees coin when clock == 7;
            believes lit when sure;
            believes not lit when doubts;
            intends cooked when cooks;
            intends chatted when chats;
            intends tidy when clock >= 3;
          }";
    assert_module("mind", &world, &[
        ("a.knows_whether(coin)",           ".......#.."),
        ("a.ignorant_of(coin)",             "#######.##"),
        ("a.falsely_believes(lit)",         "..#......."),
        ("a.has_no_opinion(lit)",           "...#.#.##."),
        ("a.forgot(lit)",                   "...#...##."),
        ("a.unfinished(cooked)",            ".#####..##"),
        ("a.distracted_from(cooked, chatted)", "..##.....#"),
        ("a.persists(cooked, chatted)",     "....##...."),
    ], &[
        ("a.committed_to(tidy)", "a.committed_to(cooked)"),
        ("a.cares_about(chatted, cooked)", "a.cares_about(cooked, chatted)"),
    ]);
}

#[test]
#[rustfmt::skip]
fn lab() {
    let world = scripted(&[
        ("bell",                                   "#.#..#.#.#.."),
        ("food",                                   ".#..##......"),
        ("left",                                   "#.#..#...#.."),
        ("right",                                  "...#...##..#"),
        ("won",                                    "..##....#..."),
    ]);
    assert_module("lab", &world, &[
        ("paired(bell, food, 0)",                  ".....#......"),
        ("paired(bell, food, 1)",                  ".#...#......"),
        ("paired_at_least(bell, food, 2, 2)",      "....########"),
        ("k_of_last(bell, 2, 3)",                  "..#....#.#.."),
        ("alternated(left, right)",                "...#.#.#.#.#"),
        ("repeated(left, right)",                  "..#.....#..."),
        ("win_stay_lose_shift(left, right, won)",  "###.########"),
        ("win_stay_lose_shift(left, right, food)", "##.##.##.###"),
        ("extinguished(bell, food, 3)",            "........####"),
    ], &[]);
}

#[test]
fn space() {
    let pairs = [
        ("ring_next(4, 5) == 0 and ring_next(1, 5) == 2", "ring_next(4, 5) == 5"),
        ("ring_previous(0, 5) == 4 and ring_previous(2, 5) == 1", "ring_previous(0, 5) == -1"),
        (
            "ring_distance(1, 7, 8) == 2 and ring_distance(4, 1, 8) == 3",
            "ring_distance(1, 7, 8) == 6",
        ),
        ("ring_neighbours(0, 4, 5) and ring_neighbours(2, 1, 5)", "ring_neighbours(0, 0, 1)"),
        ("manhattan(1, 5, 4, 1) == 7", "manhattan(1, 5, 4, 1) == 5"),
        ("adjacent(2, 2, 2, 1) and adjacent(2, 2, 3, 2)", "adjacent(2, 2, 3, 3)"),
        (
            "clamp(-3, 0, 9) == 0 and clamp(4, 0, 9) == 4 and clamp(12, 0, 9) == 9",
            "clamp(12, 0, 9) == 12",
        ),
    ];
    assert_module("space", "", &[], &pairs);
}
