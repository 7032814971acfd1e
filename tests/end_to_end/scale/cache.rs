//! Answers from a cache against fresh ones.

use std::fs::{read, read_dir};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{with_examples, words};
use crate::checks::specification::{Logic, Specification};
use crate::support::{Folder, seeds, text_of};

/// The unchanged files, and the results reused and stored.
type Tally = [usize; 3];

fn compare(folder: &Folder, command: &str) -> Tally {
    let [fresh, cached] = ["", "--cache .cache"]
        .map(|option| folder.run(&words(&format!("{command} --format json {option}"))));
    let without_engines = |json: &str| {
        Vec::from_iter(json.lines().filter(|line| !line.contains("\"engine\":"))).join("\n")
    };
    let (before, note) = cached.stderr.split_once("cache: ").unwrap();
    let (note, after) = note.split_once('\n').unwrap();
    assert_eq!((cached.status, before.to_owned() + after), (fresh.status, fresh.stderr));
    assert_eq!(without_engines(&cached.stdout), without_engines(&fresh.stdout));
    let numbers = Vec::from_iter(words(note).iter().filter_map(|word| word.parse().ok()));
    [numbers[0], numbers[2], numbers[3]]
}

fn edit(lines: &mut Vec<String>, removed: &mut Vec<String>, random: &mut ChaCha8Rng) {
    let at = random.gen_range(0..lines.len());
    let question = (at..lines.len()).find(|&at| {
        ["check ", "query ", "reach "].iter().any(|it| lines[at].starts_with(it))
            && lines[at].ends_with(';')
    });
    let swaps = [
        ("true", "false"),
        ("false", "true"),
        (" == ", " != "),
        (" and ", " or "),
        (" < ", " <= "),
        ("0.5", "0.25"),
        (" event", " fair event"),
        ("not ", ""),
    ];
    match (random.gen_range(0..6), question) {
        (0, _) => lines.insert(at, "// é\n".to_owned()),
        (1, _) => lines[at].insert_str(0, "  "),
        (2, Some(at)) => removed.push(lines.remove(at)),
        (3, _) => lines.extend(removed.pop()),
        _ => {
            let (old, new) = swaps[random.gen_range(0..swaps.len())];
            lines[at..]
                .iter_mut()
                .find(|line| line.contains(old))
                .into_iter()
                .for_each(|line| *line = line.replacen(old, new, 1));
        }
    }
}

#[test]
fn random_edits_never_change_an_answer() {
    let mut reused = 0;
    for seed in seeds(0..16) {
        let (mut random, mut specification) =
            (ChaCha8Rng::seed_from_u64(seed), Specification::new(seed, false));
        [(Logic::Reach, 1), (Logic::Ctl, 3), (Logic::Ltl, 1), (Logic::Knowledge, 1)]
            .into_iter()
            .for_each(|(logic, count)| specification.ask(logic, count));
        let example = ["corridor", "mouse", "rescue", "die"].get(seed as usize % 16);
        let text = example.map_or_else(
            || specification.text(),
            |name| text_of(&format!("examples/{name}.agent")),
        );
        let (folder, mut lines, mut removed) =
            (Folder::with(&[]), Vec::from_iter(text.lines().map(str::to_owned)), Vec::new());
        for _ in 0..7 {
            println!("seed {seed}:\n{}", lines.join("\n"));
            folder.write("main.agent", lines.join("\n"));
            reused += compare(&folder, "check main.agent")[1];
            edit(&mut lines, &mut removed, &mut random);
        }
    }
    assert!(reused > 100, "{reused}");
}

const TWO_PARTS: &str = "world {
      var x: 0..3 = 0;
      var y: 0..3 = 0;
      every tick { random { 0.5 => { x := min(x + 1, 2); } else => {} } }
      every tick { y := (y + 1) mod 3; }
    }
    check of_x: AG x < 3;
    check of_y: AG y < 3;
    query wait: Emin(1, x == 2);
    check traced: AG y < 2;\n";

#[test]
fn only_what_an_edit_affects_is_solved_again() {
    let folder = Folder::with(&[]);
    for (text, tally) in [
        (TWO_PARTS.to_owned(), [0, 0, 4]),
        (TWO_PARTS.to_owned(), [1, 0, 0]),
        (TWO_PARTS.replace("world {", "// Above.\n\nworld {\n// Within."), [0, 4, 0]),
        (TWO_PARTS.replace("AG x < 3", "AG x != 3"), [0, 3, 1]),
        (TWO_PARTS.replace("mod 3", "mod 4"), [0, 2, 2]),
        (
            TWO_PARTS.replace("var x", "var other: bool = any; var x").replace("0.5", "0.25"),
            [0, 2, 2],
        ),
    ] {
        folder.write("main.agent", &text);
        assert_eq!(compare(&folder, "check main.agent"), tally, "{text}");
    }
    assert_eq!(compare(&folder, "check main.agent --engine explicit")[..2], [0, 1]);
}

#[test]
fn imports_logs_and_settings_are_part_of_the_key() {
    let folder = with_examples();
    folder
        .write("main.agent", "import \"size.inc\"; const MOST = 2; check small: AG SIZE <= MOST;");
    for (size, options) in [(2, ""), (3, ""), (3, "--set MOST=3")] {
        folder.write("size.inc", format!("const SIZE = {size};"));
        assert_eq!(compare(&folder, &format!("check main.agent {options}"))[0], 0);
    }
    assert_eq!(compare(&folder, "check own_history.agent")[0], 0);
    folder.write("own_history_dreamy.csv", text_of("examples/own_history_watchful.csv"));
    assert_eq!(compare(&folder, "check own_history.agent")[0], 0);
}

#[test]
fn counterfactuals_outlast_a_comment_but_not_another_seed() {
    let (folder, command) = (
        with_examples(),
        "check crosswalk.agent --only with_counterfactuals --set driver=cautious",
    );
    let [_, _, stored] = compare(&folder, command);
    folder.write(
        "crosswalk.agent",
        [b"// More.\n", &read(folder.path().join("crosswalk.agent")).unwrap()[..]].concat(),
    );
    assert!(stored > 0);
    assert_eq!(compare(&folder, command), [0, stored, 0]);
    assert_eq!(compare(&folder, &format!("{command} --seed 1"))[1], 0);
}

#[test]
fn damage_is_a_miss_and_processes_may_share_the_folder() {
    let folder = Folder::with(&[("main.agent", TWO_PARTS)]);
    std::thread::scope(|scope| {
        (0..4).for_each(|_| _ = scope.spawn(|| compare(&folder, "check main.agent")))
    });
    let damages: [fn(String) -> String; 3] = [
        |it| it.replace("Holds", "Fails").replace('4', "5") + " ",
        |it| it[..it.len() / 2].to_owned(),
        |_| String::new(),
    ];
    for damage in damages {
        for group in read_dir(folder.path().join(".cache")).unwrap() {
            for path in read_dir(group.unwrap().path()).unwrap().map(|it| it.unwrap().path()) {
                std::fs::write(&path, damage(std::fs::read_to_string(&path).unwrap())).unwrap();
            }
        }
        assert_eq!(compare(&folder, "check main.agent"), [0, 0, 4]);
    }
}

#[test]
fn unknown_is_never_kept_and_a_stopped_run_goes_on() {
    let hard = "world { var a: 0..4000000000 = 1; every tick { a := (a * 48271 + 11) mod 4000000001; } } check hard: AG EF a == 1;";
    let folder = Folder::with(&[(
        "main.agent",
        &format!("{hard} world {{ var b: bool = true; }} check easy: AG b;"),
    )]);
    for _ in 0..2 {
        let outcome = folder.run(&words(
            "check main.agent --cache .cache --engine explicit --timeout 4 --format json",
        ));
        assert_eq!([outcome.verdicts("hard"), outcome.verdicts("easy")], [["unknown"], ["holds"]]);
    }
    assert_eq!(compare(&folder, "check main.agent --engine explicit --only easy"), [0, 1, 0]);
}
