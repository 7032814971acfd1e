//! `simulate`: random runs, and their reasons.

#[cfg(target_os = "linux")]
mod interactive;

use agentc_base::Budget;
use agentc_bdd::{Operators, Slice, Space, Step, System};
use agentc_driver::{Request, compile_text};
use agentc_verify::simulate::{Dice, Simulation};
use agentc_verify::trace::Reasons;

use crate::checks::specification::Specification;
use crate::cli::{assert_contains, assert_status};
use crate::support::{Folder, run, seeds, text_of};

/// The text on one line.
fn story(source: &str, options: &[&str]) -> String {
    let folder = Folder::with(&[("main.agent", source)]);
    let outcome = folder.run(&[&["simulate", "main.agent"], options].concat());
    assert_status(&outcome, 0);
    outcome.stdout.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn every_run_is_a_path_of_the_symbolic_model() {
    let generated = seeds(0..150).map(|seed| Specification::new(seed, false).text());
    let examples = ["mouse", "patrol", "tileworld", "vase", "tmaze", "warehouse"];
    for source in generated.chain(examples.map(|name| text_of(&format!("examples/{name}.agent")))) {
        let (model, budget) =
            (compile_text(&source, &Request::default()).model.unwrap(), Budget::default());
        let space = Space::new(&model, Operators::Tuned, 0, &budget).unwrap();
        let system = System::new(&space, &Slice::Whole(vec![])).unwrap();
        for stream in 0..3 {
            let mut run =
                Simulation::new(&model, Dice::new(1, stream), Reasons::Given, &budget).unwrap();
            let mut possible = system.initial().unwrap();
            for tick in 0..20 {
                run.next().unwrap();
                assert!(system.contains(&possible, run.state()), "tick {tick} of\n{source}");
                possible = system.image(Step::Tick, &system.singleton(run.state())).unwrap();
            }
        }
    }
}

/// How often each text is in the last cell of the last tick of a run.
fn frequencies(
    log: &str,
    column: &str,
    last_tick: &str,
) -> std::collections::BTreeMap<String, f64> {
    let mut reader = csv::Reader::from_reader(log.as_bytes());
    let at = reader.headers().unwrap().iter().position(|title| title == column).unwrap();
    let mut counts = std::collections::BTreeMap::new();
    for row in reader.into_records().map(Result::unwrap).filter(|row| &row[1] == last_tick) {
        *counts.entry(row[at].to_owned()).or_default() += 1.0;
    }
    counts
}

#[test]
fn knuth_and_yaos_die_shows_each_face_a_sixth_of_the_time() {
    let log = run(&[
        "simulate",
        "examples/die.agent",
        "--format",
        "csv",
        "--ticks",
        "25",
        "--runs",
        "3000",
    ])
    .stdout;
    let counts = frequencies(&log, "face", "24");
    assert_eq!(Vec::from_iter(counts.keys()), ["1", "2", "3", "4", "5", "6"]);
    // The 99.9th percentile of chi-squared with 5 degrees of freedom.
    assert!(
        counts.values().map(|count| (count - 500.0).powi(2) / 500.0).sum::<f64>() < 20.5,
        "{counts:?}"
    );
}

#[test]
fn unequal_weights_are_honoured() {
    let source = "world { var hit: bool = false; every tick { random { 0.1 => { hit := true; } else => {} } } }";
    let options = ["simulate", "main.agent", "--format", "csv", "--ticks", "2", "--runs", "2000"];
    let log = Folder::with(&[("main.agent", source)]).run(&options).stdout;
    // Four standard deviations of a binomial.
    assert!((frequencies(&log, "hit", "1")["true"] - 200.0).abs() < 4.0 * 180_f64.sqrt());
}

#[test]
fn the_seed_decides_the_run_in_every_format() {
    for format in ["text", "csv", "itf"] {
        let with = |seed| {
            run(&["simulate", "examples/patrol.agent", "--format", format, "--seed", seed]).stdout
        };
        assert_eq!(with("1"), with("1"));
        assert_ne!(
            with("1").lines().skip(1).collect::<String>(),
            with("2").lines().skip(1).collect::<String>()
        );
    }
    let itf = run(&["simulate", "examples/mouse.agent", "--format", "itf", "--ticks", "7"]).stdout;
    assert_eq!(serde_json::from_str::<itf::Trace<itf::Value>>(&itf).unwrap().states.len(), 7);
}

#[test]
fn a_fault_ends_the_run_with_status_1() {
    let source = "world { var n: 0..2 = 0; every tick { n := n + 1; } }";
    let outcome = Folder::with(&[("main.agent", source)]).run(&["simulate", "main.agent"]);
    assert_status(&outcome, 1);
    assert!(
        outcome.stdout.contains("tick 3") && !outcome.stdout.contains("tick 4"),
        "{}",
        outcome.stdout
    );
}

const CLOCK: &str = "world { var hour: 0..9 = 0; var food: bool = true; var screen: bool = true;
  every tick { hour := min(hour + 1, 9); screen := hour < 2; } }
";

#[test]
fn why_follows_a_behaviour_back_to_what_was_seen() {
    let source = format!(
        "import std.memory; {CLOCK}agent mouse {{ sees screen; sees food when hour == 0; action go {{}}
         behaviour return_to_food when remembers(food) and not screen do go after 2; }}"
    );
    let text = story(&source, &["--why", "--ticks", "5"]);
    assert_contains(&text, "mouse remembers seeing food");
    let (_, last) = text.split_once("tick 4 world").unwrap();
    for cause in [
        "does go",
        "prepared at tick 2 by return_to_food",
        "remembered food from tick 0",
        "saw no screen",
        "main.agent:4",
    ] {
        assert_contains(last, cause);
    }
    assert!(!story(&source, &["--ticks", "5"]).contains("because"));
}

#[test]
fn why_gives_a_programs_options_and_a_plans_choice() {
    let program = format!(
        "{CLOCK}agent cat {{ sees food, screen; action eat {{}} action nap {{}} action hunt {{}}
         program {{ choose {{ food => {{ do eat; }} screen => {{ do nap; }} not food => {{ do hunt; }} }} }} }}"
    );
    let text = story(&program, &["--why", "--ticks", "1"]);
    assert!(
        text.contains("`food`") && text.contains("`screen`") && !text.contains("`not food`"),
        "{text}"
    );
    let plans = format!(
        "{CLOCK}agent cat {{ sees food; action eat {{}} action hunt {{}} request dine;
         plan dine when not food {{ do hunt; }}
         plan dine when food {{ do eat; }} }}"
    );
    let text = story(&plans, &["--why"]);
    for cause in ["chooses plan 2 of 2 for dine (main.agent:5)", "it saw food", "does eat"] {
        assert_contains(&text, cause);
    }
}
