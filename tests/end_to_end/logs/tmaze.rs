//! The worked example. Its likelihoods are products of the weights in `tmaze.agent`.

use serde_json::{Value, json};

use super::{group, groups, runs};
use crate::cli::{assert_contains, items};
use crate::support::{run, text_of};

const STRATEGIES: [&str; 3] = ["alternates", "mostly_alternates", "side_bias"];

fn judged(specification: &str, log: &str) -> Vec<Value> {
    runs(&run(&["monitor", specification, log, "--format", "json"]))
}

fn fit<'r>(run: &'r Value, strategy: &str) -> &'r Value {
    group(items(&run["cases"]), &json!({"strategy": strategy}))
}

#[test]
fn each_rat_has_the_likelihoods_of_its_choices() {
    let log = text_of("examples/tmaze.csv");
    for run in judged("examples/tmaze.agent", "examples/tmaze.csv") {
        let rows = log.lines().filter(|row| row.starts_with(run["name"].as_str().unwrap()));
        let lefts: Vec<bool> = rows.map(|row| row.ends_with("enter(left)")).collect();
        let switching = |chance: f64| {
            let each =
                lefts.windows(2).map(|pair| if pair[0] != pair[1] { chance } else { 1.0 - chance });
            0.5 * each.product::<f64>()
        };
        let biased = lefts.iter().map(|&left| if left { 0.9 } else { 0.1 }).product();
        for (strategy, expected) in
            STRATEGIES.into_iter().zip([switching(1.0), switching(0.8), biased])
        {
            let found = fit(&run, strategy)["log_likelihood"].as_f64().map_or(0.0, f64::exp);
            assert!(
                (found - expected).abs() <= 1e-9 * expected,
                "{} {strategy}: {found}",
                run["name"]
            );
        }
    }
}

#[test]
fn the_clean_file_the_export_and_the_workbook_agree() {
    let logs = [
        "examples/tmaze.csv",
        "examples/tmaze_as_exported.csv",
        "tests/end_to_end/logs/tmaze.xlsx",
    ];
    let summaries = logs.map(|log| {
        let runs = judged("examples/tmaze_lab.agent", log);
        assert_eq!(fit(&runs[0], "alternates")["fit"], "possible", "{log}");
        assert_eq!(fit(&runs[1], "alternates")["fit"], "ruled_out", "{log}");
        assert_eq!(fit(&runs[1], "alternates")["tick"], 2, "{log}");
        assert_eq!(fit(&runs[2], "side_bias")["rank"], 1, "{log}");
        let summary = |run: &Value, strategy| {
            let behaviour = group(groups(run, "alternate"), &json!({"strategy": strategy}));
            json!([
                run["name"],
                behaviour["verdict"],
                behaviour["tick"],
                fit(run, strategy)["rank"]
            ])
        };
        runs.iter().map(|run| STRATEGIES.map(|strategy| summary(run, strategy))).collect::<Vec<_>>()
    });
    assert_eq!(summaries[0], summaries[1]);
    assert_eq!(summaries[0], summaries[2]);
}

#[test]
fn many_runs_end_with_a_table_of_runs_against_cases() {
    let text = run(&["monitor", "examples/tmaze.agent", "examples/tmaze.csv"]).stdout;
    let (_, table) = text.split_once("Runs against cases").unwrap();
    assert_contains(table.lines().find(|line| line.contains("R08")).unwrap(), "out at tick 2");
}
