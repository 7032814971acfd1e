//! The merge of some shards against one run.

use std::fs::{read, read_dir, read_to_string};

use super::{with_examples, words};
use crate::support::{Folder, Outcome, examples};

/// Runs the shards, and gives the names of their files.
fn shards(folder: &Folder, command: &str, count: usize) -> String {
    let run = |number| {
        let outcome = folder.run(&words(&format!("{command} --shard {number}/{count}")));
        assert_eq!(outcome.status, 0, "{command}: {}", outcome.stderr);
        folder.write(&format!("{number}.json"), outcome.stdout);
        format!("{number}.json ")
    };
    (1..=count).rev().map(run).collect()
}

fn assert_merges(folder: &Folder, command: &str, counts: &[usize], outputs: &[&str]) {
    let run = |line: String| folder.run(&words(&line));
    let whole = Vec::from_iter(outputs.iter().map(|output| run(format!("{command} {output}"))));
    for &count in counts {
        let names = shards(folder, command, count);
        for (output, whole) in outputs.iter().zip(&whole) {
            let Outcome { status, stdout, stderr } = run(format!("merge {names} {output}"));
            assert_eq!(
                (status, &stderr, &stdout),
                (whole.status, &whole.stderr, &whole.stdout),
                "{command} {output} in {count}"
            );
        }
    }
}

#[test]
fn each_example_merges_into_its_own_result() {
    let folder = with_examples();
    for (path, _) in examples() {
        assert_merges(&folder, &path.replace("examples/", "check "), &[3], &["--format json"]);
    }
}

const SWEEP: &str = "param tenths: 1..9;
    world { var hit: bool = false; var n: 0..3 = 0;
      event shoot when n < 3 { n := n + 1; random { tenths / 10 => { hit := true; } else => {} } }
      event never when n > 3 {} }
    query best: Pmax(eventually(hit));
    query idle: Pmin(eventually(hit));
    check misses: AG not hit;
    check starves: AF n == 3;";

#[test]
fn every_format_and_status_is_that_of_one_run() {
    let faulty = "world { var n: 0..1 = 0; every tick { n := n + 1; } } check c: AG n == 0; query p: Pmax(eventually(n == 1));";
    let folder = Folder::with(&[
        ("a/sweep.agent", SWEEP),
        ("a/faulty.agent", faulty),
        ("broken.agent", "check c: AG { lid"),
    ]);
    let outputs = ["", "--format json", "--format sarif", "--format junit", "--deny-warnings=all"];
    assert_merges(&folder, "check a/sweep.agent", &[1, 3, 16], &outputs);
    assert_merges(
        &folder,
        "check a/sweep.agent --only best --only idle --set tenths=2",
        &[2],
        &outputs,
    );
    assert_merges(&folder, "check . missing.agent --set nobody=1", &[1, 3, 16], &outputs);
}

#[test]
fn a_merge_needs_none_of_the_inputs_and_writes_the_same_files() {
    let (folder, elsewhere) = (Folder::with(&[("sweep.agent", SWEEP)]), Folder::with(&[]));
    for name in words(&shards(&folder, "check sweep.agent --policies out", 3)) {
        elsewhere.write(name, read(folder.path().join(name)).unwrap());
    }
    folder.run(&words("check --report=page.html --traces=out --policies=out sweep.agent"));
    elsewhere
        .run(&words("merge 1.json 2.json 3.json --report page.html --traces out --policies out"));
    let names = Vec::from_iter(
        read_dir(folder.path().join("out"))
            .unwrap()
            .map(|it| format!("out/{}", it.unwrap().file_name().display())),
    );
    assert_eq!(names.len(), 2 * 9 + 2);
    for name in names.iter().map(String::as_str).chain(["page.html"]) {
        let [one, merged] =
            [&folder, &elsewhere].map(|it| read_to_string(it.path().join(name)).unwrap());
        assert_eq!(one, merged, "{name}");
    }
}

#[test]
fn fits_and_recoveries_merge() {
    let folder = with_examples();
    let simulated =
        folder.run(&words("simulate bandit.agent --runs 3 --ticks 30 --format csv --seed 4"));
    folder.write("runs.csv", simulated.stdout);
    assert_merges(
        &folder,
        "fit feeder.agent feeder.csv",
        &[1, 3],
        &["", "--format json", "--format csv"],
    );
    assert_merges(&folder, "fit bandit.agent runs.csv --per run", &[4], &["--format json"]);
    assert_merges(
        &folder,
        "recover bandit.agent --repeats 3 --ticks 30",
        &[1, 16],
        &["", "--format json"],
    );
}

#[test]
fn a_wrong_set_of_shards_is_an_error_that_names_the_culprit() {
    let folder = Folder::with(&[("sweep.agent", SWEEP)]);
    let shard = |options: &str| folder.run(&words(&format!("check sweep.agent {options}"))).stdout;
    shards(&folder, "check sweep.agent", 3);
    let second = shard("--shard 2/3");
    folder.write("copy.json", &second);
    folder.write("cut.json", &second[..second.len() / 2]);
    folder.write("empty.json", "");
    folder.write(
        "wide.json",
        [0xfeff]
            .into_iter()
            .chain(second.encode_utf16())
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    folder.write("older.json", second.replacen("\"agentc\":\"", "\"agentc\":\"0.0.1 ", 1));
    folder.write("report.json", shard("--format json"));
    folder.write("seeded.json", shard("--shard 2/3 --seed 1"));
    folder.write("of_four.json", shard("--shard 2/4"));
    folder.write("sweep.agent", SWEEP.replace("1..9", "1..8"));
    folder.write("edited.json", shard("--shard 2/3"));
    for (others, message) in [
        ("", "shard 2/3 is missing"),
        ("2.json copy.json", "shard 2 of 3 is repeated: in `2.json` and in `copy.json`"),
        ("cut.json", "`cut.json` is cut off"),
        ("empty.json", "`empty.json` is cut off"),
        ("older.json", "`older.json` was written by agentc 0.0.1"),
        ("report.json", "`report.json` is not a shard"),
        (
            "seeded.json",
            "`seeded.json` is not of the same run as `1.json`: its command was `check --seed=1 sweep.agent`",
        ),
        (
            "of_four.json",
            "`of_four.json` is not of the same run as `1.json`: it is one of 4 shards",
        ),
        (
            "edited.json",
            "`edited.json` is not of the same run as `1.json`: they read different contents of `sweep.agent`",
        ),
        ("2.json --format csv", "these are shards of `check`: invalid value 'csv'"),
        ("2.json --policies out", "the shards were run without `--policies`"),
    ] {
        let outcome = folder.run(&words(&format!("merge 1.json 3.json {others}")));
        assert!(
            outcome.status == 2 && outcome.stderr.contains(message),
            "{others}: {}",
            outcome.stderr
        );
    }
    assert_eq!(folder.run(&words("merge 1.json 3.json wide.json")).status, 1);
    for options in [
        "--shard 0/3",
        "--shard 4/3",
        "--shard 1",
        "--shard 1/2 --format junit",
        "--shard 1/2 --report page.html",
    ] {
        assert_eq!(
            folder.run(&words(&format!("check sweep.agent {options}"))).status,
            2,
            "{options}"
        );
    }
}
