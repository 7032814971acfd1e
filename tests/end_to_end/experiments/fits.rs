//! Fits against closed forms, a search over a grid, and known true values.

use serde_json::{Value, json};

use super::{COIN, assert_near, codes, on_log};
use crate::cli::{assert_contains, assert_status, document, items};
use crate::support::{Folder, run, text_of};

fn first_fit(source: &str, log: &str) -> Value {
    let outcome = on_log("fit", source, log, &[]);
    assert_status(&outcome, 0);
    document(&outcome)["fits"][0].clone()
}

#[test]
fn a_coin_has_its_closed_form() {
    let fit = first_fit(COIN, &format!("rat.left\n{}{}", "1\n".repeat(30), "0\n".repeat(10)));
    let likelihood = 30.0 * 0.75_f64.ln() + 10.0 * 0.25_f64.ln();
    assert_near(&fit["estimates"]["bias"]["value"], 0.75, 1e-5);
    assert_near(&fit["estimates"]["bias"]["error"], (0.75 * 0.25 / 40.0_f64).sqrt(), 1e-5);
    assert_near(&fit["log_likelihood"], likelihood, 1e-8);
    assert_near(&fit["aic"], 2.0 - 2.0 * likelihood, 1e-7);
    assert_near(&fit["bic"], 40_f64.ln() - 2.0 * likelihood, 1e-7);
    assert_eq!(fit["observations"], 40);
}

#[test]
fn q_learning_reaches_the_top_of_a_grid() {
    let log = text_of("examples/feeder.csv");
    let rows = log.lines().map(|row| Vec::from_iter(row.split(',')));
    let pokes = rows.filter(|cells| ["Left", "Right"].contains(&cells[7]));
    let pokes = Vec::from_iter(
        pokes.map(|cells| (usize::from(cells[7] == "Right"), f64::from(cells[7] == cells[8]))),
    );
    let likelihood = |rate: f64, beta: f64| {
        let mut values = [0.5_f64; 2];
        let each = pokes.iter().map(|&(side, reward)| {
            let gap = values[1 - side] - values[side];
            values[side] += rate * (reward - values[side]);
            -(beta * gap).exp().ln_1p()
        });
        each.sum::<f64>()
    };
    let outcome = run(&["fit", "examples/feeder.agent", "examples/feeder.csv", "--format", "json"]);
    assert_eq!(codes(&outcome), [""; 0]);
    let fit = &document(&outcome)["fits"][1];
    let [rate, beta] =
        ["rate", "beta"].map(|name| fit["estimates"][name]["value"].as_f64().unwrap());
    assert_near(&fit["log_likelihood"], likelihood(rate, beta), 1e-8);
    for (a, b) in (0..=50).flat_map(|a| (0..=100).map(move |b| (a, b))) {
        assert!(likelihood(f64::from(a) / 50.0, f64::from(b) / 5.0) <= likelihood(rate, beta));
    }
    assert_eq!(fit["estimates"].as_object().unwrap().len(), 2);
}

#[test]
fn what_is_hidden_is_summed_over() {
    let source = "param bias: 0.0..1.0;
        agent rat {
          var keen: bool = false; var left: bool = false;
          program {
            random k in bool by if k { bias } else { 1 - bias } { keen := k; }
            random { if keen { 0.9 } else { 0.1 } => { left := true; } else => { left := false; } }
          }
        }";
    let outcome = on_log("fit", source, "rat.left\n1\n1\n1\n0\n", &[]);
    assert_eq!(codes(&outcome), [""; 0]);
    assert_near(
        &document(&outcome)["fits"][0]["estimates"]["bias"]["value"],
        (0.75 - 0.1) / 0.8,
        1e-5,
    );
}

#[test]
fn about_95_percent_of_the_intervals_cover_the_truth() {
    let options = "--set theory=learns --set rate=0.3 --set beta=3 --ticks 400 --repeats 100 --starts 2 --format json";
    let outcome = run(&Vec::from_iter(
        ["recover", "examples/bandit.agent"].into_iter().chain(options.split(' ')),
    ));
    let (report, mut covering) = (document(&outcome), 0);
    for series in items(&report["estimates"]) {
        for repeat in items(&series["repeats"]) {
            let [truth, value, error] =
                ["true", "value", "error"].map(|field| repeat[field].as_f64().unwrap());
            covering += u32::from((truth - value).abs() <= 1.96 * error);
        }
    }
    // Of 200, with a standard deviation of 3.
    assert!((181..=198).contains(&covering), "{covering}");
}

#[test]
fn recovery_does_not_depend_on_the_threads_and_picks_the_true_theory() {
    let recover = |jobs| {
        run(&[
            "recover",
            "examples/bandit.agent",
            "--repeats",
            "3",
            "--set",
            "loyalty=0.9",
            "--format",
            "json",
            "-j",
            jobs,
        ])
    };
    let outcome = recover("1");
    assert_eq!(outcome.stdout, recover("3").stdout);
    let case = json!({"theory": "follows"});
    assert_eq!(
        document(&outcome)["confusion"][0],
        json!({"true": case, "picked": case, "share": 1.0})
    );
}

#[test]
fn each_group_has_its_own_fit_and_the_totals_add_up() {
    let log = "run,cage,rat.left\na,x,1\na,x,0\nb,x,1\nb,x,1\nc,y,1\nc,y,0\n";
    let report = document(&on_log("fit", COIN, log, &["--per", "cage"]));
    assert_eq!([&report["fits"][0]["group"], &report["fits"][1]["group"]], ["x", "y"]);
    let sum = 3.0 * 0.75_f64.ln() + 0.25_f64.ln() + 2.0 * 0.5_f64.ln();
    assert_near(&report["totals"][0]["log_likelihood"], sum, 1e-8);
    let outcome = on_log("fit", COIN, &log.replace("c,y,1", "c,,1"), &["--per", "cage"]);
    assert_status(&outcome, 2);
    assert_contains(&outcome.stderr, "run.csv:6");
}

#[test]
fn an_estimate_at_a_bound_or_without_meaning_has_no_error() {
    let at_bound = on_log("fit", COIN, "rat.left\n1\n1\n", &[]);
    assert_eq!(
        document(&at_bound)["fits"][0]["estimates"]["bias"],
        json!({"value": 1.0, "error": null})
    );
    assert_eq!(codes(&at_bound), ["W421"]);
    let product = COIN.replace("{ bias", "{ other * bias") + "param other: 0.0..1.0;";
    assert_eq!(codes(&on_log("fit", &product, "rat.left\n1\n0\n0\n", &[])), ["W422", "W422"]);
}

#[test]
fn a_log_that_no_theory_allows_names_its_row() {
    let outcome = on_log("fit", &COIN.replace("left := false; }", "}"), "rat.left\n0\n1\n0\n", &[]);
    assert_eq!((outcome.status, codes(&outcome)), (2, vec!["E421".to_owned()]));
    assert_eq!(document(&outcome)["fits"][0]["row"], 4);
}

#[test]
fn users_text_stays_text_in_tables_and_figures() {
    let source = format!("{COIN} measure lefts: mean(rat.left) by 1 < 2 and rat.left;");
    let folder =
        Folder::with(&[("main.agent", &source), ("run.csv", "run,rat.left\n=1+1,1\n=1+1,0\n")]);
    let outcome = folder.run(&[
        "fit",
        "main.agent",
        "run.csv",
        "--per=run",
        "--format=csv",
        "--measures=m.csv",
        "--figures=.",
    ]);
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert_contains(&outcome.stdout, "\n'=1+1,bias,");
    assert_contains(&read("m.csv"), "\nlefts,'=1+1,true,1,1,");
    let figure = read("lefts.svg");
    let figure = roxmltree::Document::parse(&figure).unwrap();
    assert!(figure.descendants().any(|node| node.text() == Some("1 < 2 and rat.left")));
}

#[test]
fn the_template_fits_and_recovers_without_a_warning() {
    let folder = Folder::with(&[]);
    assert_status(&folder.run(&["new", ".", "--template", "experiment"]), 0);
    for command in
        ["fit main.agent trials.csv", "recover main.agent --ticks 30 --repeats 2", "check ."]
    {
        assert_status(
            &folder.run(&Vec::from_iter(command.split(' ').chain(["--deny-warnings=all"]))),
            0,
        );
    }
}

#[test]
fn the_rest_of_a_logistic_chance_does_not_round_to_0() {
    let source = "world { var x: real = any; every tick { x := any; } }
        agent rat { sees x; action yes {} program { let p = logistic(x); random { p => { do yes; } else => {} } } }";
    // ln(1 / (1 + e^40)) is -40 to within e^-40.
    for log in ["x,rat\n40,\n", "x,rat\n-40,yes\n"] {
        let report = document(&on_log("monitor", source, log, &[]));
        assert_near(&report["files"][0]["runs"][0]["cases"][0]["log_likelihood"], -40.0, 1e-9);
    }
}

#[test]
fn recovery_never_mistakes_a_param_that_has_a_column() {
    let source =
        format!("{COIN} param drugged: bool; log l {{ drugged: \"Drug\"; rat.left: \"Left\"; }}");
    let folder = Folder::with(&[("main.agent", &source)]);
    let options = ["--ticks", "10", "--repeats", "3", "--format", "json"];
    let report = document(&folder.run(&[&["recover", "main.agent"], &options[..]].concat()));
    let confusion = items(&report["confusion"]);
    assert!(confusion.len() >= 2);
    for cell in confusion {
        assert_near(&cell["share"], f64::from(cell["true"] == cell["picked"]), 0.0);
    }
}

fn three_presses(chance: &str) -> crate::support::Outcome {
    let source = format!(
        "param p: 0.0..1.0;
        agent rat {{ action press {{}} program {{ random {{ {chance} => {{ do press; }} else => {{}} }} }} }}"
    );
    on_log("fit", &source, "rat\npress\npress\npress\n", &[])
}

#[test]
fn an_estimate_at_a_corner_has_no_error() {
    for chance in ["0.9 - abs(p - 0.3)", "min(0.1 + 2 * p, 0.85 - p / 2)"] {
        let outcome = three_presses(chance);
        assert_eq!(codes(&outcome), ["W421"]);
        let estimate = &document(&outcome)["fits"][0]["estimates"]["p"];
        assert_near(&estimate["value"], 0.3, 1e-4);
        assert!(estimate["error"].is_null());
    }
}

/// The likelihood still rises at 0.5, beyond which the weight is a fault.
#[test]
fn a_climb_that_ends_on_a_slope_has_not_converged() {
    assert!(codes(&three_presses("2 * p")).contains(&"W420".to_owned()));
}

/// The top is at `p = q = 0.3`, on a sharp ridge.
#[test]
fn a_climb_that_stalls_on_a_ridge_has_not_converged() {
    let source = "param p: 0.0..1.0; param q: 0.0..1.0;
        def chance = 0.9 * exp(-3 * abs(p - q) - (p - 0.3) * (p - 0.3));
        agent rat { action press {} program { random { chance => { do press; } else => {} } } }";
    let outcome = on_log("fit", source, "rat\npress\npress\npress\n", &[]);
    let found = document(&outcome)["fits"][0]["log_likelihood"].as_f64().unwrap();
    assert!(found > 3.0 * 0.9_f64.ln() - 1e-3 || codes(&outcome).contains(&"W420".to_owned()));
}
