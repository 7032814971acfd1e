//! Logs as devices write them, and what is measured on them.

use serde_json::Value;

use super::{assert_near, on_log};
use crate::cli::{assert_contains, assert_status, document, items};

const FEEDER: &str = r#"
world {
  var pellet: bool = any; var clock: real = any;
  every tick { pellet := any; clock := any; }
}
query prompt: always(pellet -> clock - last(clock, not pellet) <= 60);
measure pellets: count(pellet);
measure share: mean(pellet);
measure gap: mean(clock - before(clock));
log device {
  run: "Cage", "Day";
  keep: "Event" not in {"Battery"};
  pellet: "Event" { "Pellet" => true, "Poke" => false };
  clock: "Time" as "%m/%d/%Y %H:%M:%S";
}"#;

const LOG: &str = "Cage,Day,Event,Time
A,1,Poke,1/31/2026 23:59:50
A,1,Battery,soon
A,1,Pellet,2/1/2026 0:00:10
A,1,Pellet,2/1/2026 0:01:10
A,1,Pellet,2/1/2026 0:02:50
";

fn pooled<'r>(report: &'r Value, name: &str) -> &'r Value {
    items(&report["measures"])
        .iter()
        .find(|row| row["measure"] == name && row["run"].is_null())
        .unwrap()
}

#[test]
fn kept_rows_have_a_clock_and_every_violation_counts() {
    let report = document(&on_log("monitor", FEEDER, LOG, &[]));
    let run = &report["files"][0]["runs"][0];
    assert_eq!((&run["name"], &run["ticks"]), (&"A 1".into(), &4.into()));
    assert_eq!(run["results"][0]["cases"][0]["violations"], 2);
    assert_near(&pooled(&report, "pellets")["value"], 3.0, 0.0);
    // The gaps are 20, 60 and 100, and Student's quantile for 2 degrees of freedom is 4.3027.
    assert_near(&pooled(&report, "gap")["value"], 60.0, 1e-9);
    assert_near(&pooled(&report, "gap")["upper"], 60.0 + 4.3027 * 40.0 / 3_f64.sqrt(), 0.01);
    // Wilson's interval for 3 of 4.
    assert_near(&pooled(&report, "share")["lower"], 0.3006, 1e-4);
    assert_near(&pooled(&report, "share")["upper"], 0.9544, 1e-4);
}

#[test]
fn a_time_that_cannot_be_read_names_its_row() {
    let outcome =
        on_log("monitor", FEEDER, &LOG.replace("2/1/2026 0:01:10", "31/1/2026 0:01:10"), &[]);
    assert_status(&outcome, 2);
    assert_contains(&outcome.stderr, "run.csv:5:4");
    let outcome = on_log("monitor", FEEDER, &LOG.replace("2/1/2026 0:01:10", ""), &[]);
    assert_contains(&outcome.stderr, "run.csv:5");
}

#[test]
fn a_median_has_the_interval_of_its_order_statistics() {
    let source =
        "world { var rt: real = any; every tick { rt := any; } } measure speed: median(rt);";
    let log = (1..=20).rev().fold("rt\n".to_owned(), |log, n| format!("{log}{n}\n"));
    let report = document(&on_log("monitor", source, &log, &[]));
    // The textbook ranks for 20 values.
    let speed = pooled(&report, "speed");
    assert_eq!([&speed["lower"], &speed["value"], &speed["upper"]], [6.0, 10.5, 15.0]);
}

#[test]
fn a_choice_that_the_log_settles_is_given_and_another_is_asked_for() {
    let source = "world { var lit: bool = any; every tick { lit := any; } }
        agent rat {
          sees lit; var left: bool = false;
          program { random { if lit { 0.9 } else { 0.4 } => { left := true; } else => { left := false; } } }
        }";
    let report = document(&on_log("monitor", source, "lit,rat.left\n1,1\n0,0\n", &[]));
    assert_near(
        &report["files"][0]["runs"][0]["cases"][0]["log_likelihood"],
        (0.9 * 0.6_f64).ln(),
        1e-12,
    );
    let outcome = on_log("fit", source, "rat.left\n1\n0\n", &[]);
    assert_status(&outcome, 2);
    assert_contains(&outcome.stderr, "add a column for `lit`");
}
