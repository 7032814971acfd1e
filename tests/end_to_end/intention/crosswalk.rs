//! The case study of Cano Córdoba et al., "Analyzing Intentional Behavior in Autonomous Agents under
//! Uncertainty" (IJCAI 2023). `crosswalk_expected.csv` holds the values that Storm 2.0.0 gives, by a
//! sound method at precision 1e-9, for the authors' model (MIT licence, copyright 2023 Filip Cano
//! Córdoba, <https://github.com/filipcano/intentional-autonomous-agents>).

use serde_json::Value;

use super::assert_close;
use crate::support::{run, seeds};

const DRIVERS: [&str; 3] = ["aiming", "reckless", "cautious"];

fn cases(question: &str, options: &[&str]) -> Vec<Value> {
    let command = ["check", "examples/crosswalk.agent", "--format", "json", "--only", question];
    let outcome = run(&[&command, options].concat());
    assert_eq!(outcome.status, 0, "{}{}", outcome.stdout, outcome.stderr);
    let cases = outcome.result(question)["cases"].as_array().unwrap().clone();
    assert!(cases.iter().map(|case| &case["params"]["driver"]).eq(&DRIVERS));
    cases
}

#[test]
fn every_row_of_five_scenarios_has_storms_values() {
    let table: Vec<Vec<&str>> = include_str!("crosswalk_expected.csv")
        .lines()
        .map(|line| line.split(',').collect())
        .collect();
    let scenarios: Vec<_> = table[1..].chunk_by(|a, b| a[0] == b[0]).collect();
    assert_eq!(scenarios.len(), 5);
    for rows in scenarios {
        let setting = |at: usize| match (table[0][at], rows[0][at]) {
            ("truck", value) => format!("--set=truck={}", value == "1"),
            (name, value) => format!("--set={name}={value}"),
        };
        let settings: Vec<String> = (1..7).map(setting).collect();
        let column =
            |at: usize| rows.iter().map(|row| row[at].parse().unwrap()).collect::<Vec<f64>>();
        let sum = |at: usize| column(at).iter().sum::<f64>();
        let found = cases("as_recorded", &settings.iter().map(String::as_str).collect::<Vec<_>>());
        for (case, actor) in found.iter().zip(10..) {
            assert_eq!(case["rows"].as_array().unwrap().len(), 7);
            for (field, at) in [("tick", 7), ("min", 8), ("max", 9), ("actor", actor)] {
                for (row, expected) in column(at).into_iter().enumerate() {
                    assert_close(&case["rows"][row][field], expected);
                }
            }
            // The last row is the collision, and the only one without agency.
            let agency = sum(9) - sum(8);
            assert_close(&case["quotient"], (sum(actor) - sum(8)) / agency);
            assert_close(&case["agency"], agency / 6.0);
            assert_close(&case["agency_all"], agency / 7.0);
            if rows[0][0] == "reference" {
                assert_eq!(case["finding"], "undecided");
                assert_eq!(case["departure"]["tick"], 10);
            }
        }
    }
}

#[test]
fn it_has_178432_states() {
    let command =
        ["check", "examples/crosswalk.agent", "--format=json", "--only=as_recorded", "--stats"];
    assert_eq!(run(&command).file()["states"], "178432");
}

#[test]
fn counterfactuals_tell_the_three_drivers_apart_whatever_the_seed() {
    for seed in seeds(1..3) {
        let found = cases("with_counterfactuals", &["--seed", &seed.to_string()]);
        let findings = found.iter().map(|case| &case["finding"]);
        assert!(findings.eq(&["intentional", "undecided", "unintentional"]), "seed {seed}");
        assert_eq!(found[1]["scenarios"], 101);
        // The paper's quotients, and that uniform draws have too little agency for any finding.
        for (case, quotient) in found.iter().zip([0.86, 0.53, 0.14]) {
            assert!(
                (case["quotient"].as_f64().unwrap() - quotient).abs() < 0.05,
                "{}",
                case["quotient"]
            );
            assert_eq!(case["unfiltered"]["finding"], "undecided");
            assert_eq!(case["filter_decides"], case["finding"] != "undecided");
        }
    }
}
