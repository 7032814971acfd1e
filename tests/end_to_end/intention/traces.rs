//! What is inferred from a trace, and what is wrong with one.

use super::{BREAKS, ask, assert_refused, assert_rows, folder, found, question, vase};

/// A shot hits with a chance of a tenth for each step taken, and a step is taken with a chance of a half.
const ARCHER: &str = "
world { var steps: 0..3 = 0; var clock: 0..3 = 0; var shot: {none, hit, miss} = none;
  every tick { clock := min(3, clock + 1); } }
agent bot {
  sees clock, shot;
  var patience: 0..2 = 2;
  action advance when shot == none and steps < 3 { STEP }
  action shoot when shot == none { random { steps / 10 => { shot := hit; } else => { shot := miss; } } }
  program {
    if shot != none { } else if patience > 0 { patience := patience - 1; do advance; } else { do shoot; } } }
";

fn archer(step: &str) -> String {
    ARCHER.replace("STEP", step) + &question("bot", "shot == hit", "")
}

const SURE: &str = "steps := steps + 1;";
const UNSURE: &str = "random { 0.5 => { steps := steps + 1; } else => {} }";
const ROWS: [[f64; 3]; 4] = [[0.0, 0.2, 0.3], [0.0, 0.2, 0.3], [0.0, 0.2, 0.3], [1.0; 3]];

#[test]
fn left_out_variables_and_the_actors_memory_are_inferred() {
    for trace in [
        "steps,shot\n0,none\n1,none\n2,none\n2,hit\n",
        "bot,shot\nadvance,none\nadvance,none\nshoot,none\n,hit\n",
        // Later rows settle an unknown cell and a gap.
        "steps,shot\n0,none\n?,none\n2,none\n2,hit\n",
        "tick,steps,shot\n0,0,none\n2,2,none\n3,2,hit\n",
        // An agent's variable is shown as it is after the decision.
        "steps,shot,bot.patience\n0,none,1\n1,none,0\n2,none,0\n2,hit,0\n",
    ] {
        let case = found(&archer(SURE), &[("run.csv", trace)]);
        assert_rows(&case, &ROWS);
        assert!(case["departure"].is_null(), "{trace}");
    }
}

#[test]
fn what_simulate_writes_is_a_trace() {
    let source = archer(SURE).replace("steps / 10", "min(1, steps / 2)");
    let folder = folder(&source, &[]);
    folder.write(
        "run.csv",
        folder.run(&["simulate", "main.agent", "--ticks=5", "--format=csv"]).stdout,
    );
    let case =
        folder.run(&["check", "main.agent", "--format=json"]).result("meant")["cases"][0].clone();
    assert_eq!((&case["quotient"], &case["departure"]), (&1.0.into(), &().into()));
}

#[test]
fn row_0_overrides_the_initial_values() {
    let case = found(&archer(SURE), &[("run.csv", "steps,shot\n1,none\n2,none\n3,none\n3,hit\n")]);
    assert_rows(&case, &[[0.0, 0.3, 0.3], [0.0, 0.3, 0.3], [0.0, 0.3, 0.3], [1.0; 3]]);
    let case = found(&archer(SURE), &[("run.csv", "steps,shot,bot.patience\n1,none,0\n1,hit,0\n")]);
    assert_rows(&case, &[[0.0, 0.1, 0.3], [1.0; 3]]);
}

#[test]
fn a_trace_that_the_actor_could_not_have_produced_is_scored_with_a_note() {
    let trace = [("run.csv", "steps,shot\n0,none\n1,none\n1,hit\n")];
    let case = found(&archer(SURE), &trace);
    assert_rows(&case, &[[0.0, 0.2, 0.3], [0.0, 0.2, 0.3], [1.0; 3]]);
    assert_eq!(case["departure"]["tick"], 1);
    assert_eq!(case["departure"]["text"], "it would do advance, but the trace needs shoot");
    let text = folder(&archer(SURE), &trace).run(&["check", "main.agent"]).stdout;
    assert!(text.contains("bot could not have produced the recorded trace"), "{text}");
}

#[test]
fn what_an_actor_did_tells_what_it_drew() {
    let source = "
      world { var stage: 0..2 = 0; var loud: bool = false; var hit: bool = false; }
      agent bot {
        sees stage;
        var angry: bool = false;
        action greet when stage == 0 { stage := 1; }
        action shout when stage == 0 { stage := 1; loud := true; }
        action throw when stage == 1 { stage := 2; random { 0.8 => { hit := true; } else => {} } }
        program {
          if stage == 0 { random { 0.25 => { angry := true; do shout; } else => { do greet; } } }
          else if stage == 1 and angry { do throw; } } }";
    let source = source.to_owned() + &question("bot", "hit", "");
    let case = found(&source, &[("run.csv", "stage,loud,hit\n0,no,no\n1,yes,no\n2,yes,yes\n")]);
    assert_rows(&case, &[[0.0, 0.2, 0.8], [0.0, 0.8, 0.8], [1.0; 3]]);
    // Where both moods look the same, only a column can tell, if the actor's next step does not.
    let source = source.replace("do shout;", "do greet;").replace(" and angry { do throw; }", " { random { (if angry { 1 } else { 0.5 }) => { do throw; } else => { angry := false; } } }");
    assert_refused(
        &source,
        &[("run.csv", "stage,loud,hit\n0,no,no\n1,no,no\n2,no,yes\n")],
        "E502",
        "run.csv:3",
        "add a column `bot.angry`",
    );
}

#[test]
fn many_draws_in_a_tick_are_not_multiplied_out() {
    let lamps = "world { var lamp[i: 0..39]: bool = false;
      every tick { for i in 0..39 { random { 0.5 => { lamp[i] := true; } else => { lamp[i] := false; } } } } }";
    let header: String = (0..40).map(|i| format!(",lamp[{i}]")).collect();
    let trace = format!("vase{header}\nwhole{}\nbroken{}\n", ",0".repeat(40), ",1,0".repeat(20));
    assert_rows(
        &found(&(vase("do push;", "") + lamps), &[("run.csv", &trace)]),
        &[[0.0, 0.9, 0.9], [1.0; 3]],
    );
}

#[test]
fn a_param_in_the_trace_picks_its_cases() {
    let source = vase("if bold { do push; }", "") + "param bold: bool;";
    let outcome = ask(&source, &[("run.csv", "bold,vase\ntrue,whole\ntrue,broken\n")]);
    assert_eq!(outcome.verdicts("meant"), ["skipped", "holds"]);
    assert_eq!(outcome.status, 0);
}

#[test]
fn a_file_is_found_beside_the_specification_that_names_it() {
    let files = [("lab/vase.agent", &vase("do push;", "")[..]), ("lab/run.csv", BREAKS.1)];
    assert_rows(&found("import \"lab/vase.agent\";", &files), &[[0.0, 0.9, 0.9], [1.0; 3]]);
}

#[test]
fn an_impossible_trace_is_refused_at_its_cell() {
    let trace = "shot,steps\nnone,0\nnone,1\nnone,3\nhit,3\n";
    assert_refused(
        &archer(SURE),
        &[("run.csv", trace)],
        "E501",
        "run.csv:4:2",
        "`steps` is 3, but can only be 1 or 2",
    );
    let trace = "shot,bot\nnone,advance\nnone,shoot\nhit,shoot\nhit,\n";
    assert_refused(
        &archer(SURE),
        &[("run.csv", trace)],
        "E501",
        "run.csv:4:2",
        "not among its alternatives",
    );
}

#[test]
fn an_ambiguous_variable_is_refused_with_the_column_to_add() {
    let trace = "bot,shot\nadvance,none\nadvance,none\nshoot,none\n,hit\n";
    assert_refused(
        &archer(UNSURE),
        &[("run.csv", trace)],
        "E502",
        "run.csv:3",
        "add a column `steps`",
    );
    let trace = "tick,steps,shot\n0,0,none\n2,1,none\n3,1,hit\n";
    assert_refused(
        &archer(UNSURE),
        &[("run.csv", trace)],
        "E502",
        "run.csv:3",
        "add a row for tick 1",
    );
    let source = vase("do push;", "") + "world { var grains: 0..999999999 = any; }";
    assert_refused(&source, &[BREAKS], "E502", "run.csv:2", "add a column `grains`");
}

#[test]
fn a_trace_that_never_reaches_the_outcome_is_refused() {
    assert_refused(
        &vase("do push;", ""),
        &[("run.csv", "vase\nwhole\nsafe\n")],
        "E503",
        "run.csv:3",
        "outcome",
    );
}

#[test]
fn a_missing_trace_is_refused() {
    assert_refused(&vase("do push;", ""), &[], "E4", "main.agent:", "run.csv");
}

#[test]
fn a_trace_that_contradicts_every_case_is_refused() {
    let source = vase("do push;", "expect: intentional;") + "param bold: bool;";
    let trace = ("run.csv", "bold,vase\ntrue,whole\ntrue,broken\n");
    let outcome = super::ask_with(&source, &[trace], &["--set", "bold=false"]);
    assert_eq!((outcome.status, outcome.codes()), (2, vec!["E501".to_owned()]));
}
