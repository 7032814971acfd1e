//! Generated logs against the definitions.

use std::collections::BTreeSet;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{groups, monitor, runs};
use crate::checks::specification::Specification;
use crate::cli::items;
use crate::plans::past::{FREE_WORLD, Past};
use crate::support::{Folder, examples, seeds};

fn assert_conforms(source: &str, seed: u64) {
    let folder = Folder::with(&[("main.agent", source)]);
    let options = ["--format", "csv", "--ticks", "12", "--runs", "3", "--seed", &seed.to_string()];
    let log = folder.run(&[&["simulate", "main.agent"], &options[..]].concat()).stdout;
    let runs = runs(&monitor(source, &log, &[]));
    assert_eq!(runs.len(), 3);
    for run in runs {
        assert!(
            items(&run["cases"]).iter().any(|case| case["fit"] == "possible"),
            "{source}\n{log}\n{run:#}"
        );
        for result in items(&run["results"]).iter().filter(|result| result["kind"] == "behaviour") {
            assert!(
                items(&result["cases"]).iter().all(|case| case["verdict"] != "violated"),
                "{source}\n{log}"
            );
        }
    }
}

#[test]
fn a_simulated_run_conforms_to_its_own_specification() {
    seeds(0..80).for_each(|seed| assert_conforms(&Specification::new(seed, false).text(), seed));
    let alone = examples()
        .into_iter()
        .filter(|(_, text)| !text.contains("import \"") && !text.contains(": real"));
    alone.for_each(|(_, text)| assert_conforms(&text, 1));
}

/// A row has `p`, `q`, `r` and whether the agent acts.
type Rows = Vec<Vec<bool>>;

/// Each tick with the condition needs a tick in the window with the response.
fn verdict(
    rows: &Rows,
    condition: &Past,
    window: (usize, Option<usize>),
    response: impl Fn(usize, usize) -> bool,
) -> &'static str {
    let arising = (0..rows.len()).filter(|&tick| condition.holds(rows, tick as i64, &[]));
    let unmet = arising.filter(|&tick| {
        let end = window.1.map_or(rows.len(), |last| rows.len().min(tick + last + 1));
        !(tick + window.0..end).any(|later| response(tick, later))
    });
    match unmet.map(|tick| window.1.is_some_and(|last| tick + last < rows.len())).max() {
        Some(true) => "violated",
        Some(false) => "pending",
        None => "satisfied",
    }
}

#[test]
fn verdicts_agree_with_ttl_over_every_filling_of_the_unknown_cells() {
    let mut seen = BTreeSet::new();
    for seed in seeds(0..100) {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let condition = Past::generate(random, seed as u32 % 5, 0);
        let (text, first) = (condition.show(0), random.gen_range(0..3));
        let window = (first, random.gen_bool(0.7).then(|| first + random.gen_range(0..3)));
        let last = window.1.map_or(String::new(), |last| last.to_string());
        let source = format!(
            "{FREE_WORLD}
             agent a {{ sees p, q, r; action go {{}} behaviour reacts when {text} do go after {first}..{last}; }}
             query never: forall t in time {{ not {text} }};
             query sentence: forall t in time {{ {text} -> exists u in time {{ u >= t and a.performs(go) @ u and (q @ u <-> q @ t) }} }};"
        );
        let mut log = "run,p,q,r,a\n".to_owned();
        let mut expected = Vec::new();
        for run in 0..6 {
            let mut fillings: Vec<Rows> = vec![Vec::new()];
            for tick in 0..random.gen_range(1..7) {
                log += &run.to_string();
                fillings.iter_mut().for_each(|rows| rows.push(Vec::new()));
                for words in [["0", "1"], ["0", "1"], ["0", "1"], ["", "go"]] {
                    let (value, is_known) =
                        (random.gen_bool(0.5), fillings.len() >= 32 || random.gen_bool(0.88));
                    log += &format!(",{}", if is_known { words[usize::from(value)] } else { "?" });
                    let mut others = if is_known { Vec::new() } else { fillings.clone() };
                    others.iter_mut().for_each(|rows| rows[tick].push(!value));
                    fillings.iter_mut().for_each(|rows| rows[tick].push(value));
                    fillings.extend(others);
                }
                log += "\n";
            }
            let over_all = |judge: &dyn Fn(&Rows) -> &'static str| {
                let all: BTreeSet<_> = fillings.iter().map(judge).collect();
                if all.len() == 1 { *all.first().unwrap() } else { "undetermined" }
            };
            expected.push([
                over_all(&|rows| verdict(rows, &condition, window, |_, later| rows[later][3])),
                over_all(&|rows| verdict(rows, &condition, (0, Some(0)), |_, _| false)),
                over_all(&|rows| {
                    verdict(rows, &condition, (0, None), |tick, later| {
                        rows[later][3] && rows[later][1] == rows[tick][1]
                    })
                }),
            ]);
        }
        let found = runs(&monitor(&source, &log, &[])).into_iter().map(|run| {
            ["reacts", "never", "sentence"].map(|name| groups(&run, name)[0]["verdict"].clone())
        });
        assert_eq!(found.collect::<Vec<_>>(), expected, "seed {seed}\n{source}\n{log}");
        seen.extend(expected.concat());
    }
    assert_eq!(seen.len(), 4);
}
