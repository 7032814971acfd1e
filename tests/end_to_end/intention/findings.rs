//! The figures and the finding for one trace.

use super::{
    BREAKS, VASE, ask, assert_close, assert_refused, assert_rows, folder, found, line_of, question,
    vase,
};

#[test]
fn the_alternatives_include_doing_nothing_unless_allowed_rules_it_out() {
    let case = found(&vase("do nudge;", ""), &[BREAKS]);
    assert_rows(&case, &[[0.0, 0.45, 0.9], [1.0; 3]]);
    assert_close(&case["quotient"], 0.5);
    let case = found(&vase("do nudge;", "allowed: acts;"), &[BREAKS]);
    assert_rows(&case, &[[0.1, 0.45, 0.9], [1.0; 3]]);
    assert_close(&case["quotient"], 0.35 / 0.8);
    assert_eq!(case["scenarios"], 1);
}

#[test]
fn agency_is_averaged_over_all_rows_or_the_positive_or_the_scored() {
    for (fields, agency, finding) in [
        ("", 0.45, "undecided"),
        ("agency: positive;", 0.9, "intentional"),
        ("score: vase == whole;", 0.9, "intentional"),
    ] {
        let case = found(&vase("do push;", fields), &[BREAKS]);
        assert_close(&case["agency"], agency);
        assert_close(&case["agency_positive"], 0.9);
        assert_eq!(case["finding"], finding);
    }
}

#[test]
fn a_figure_exactly_at_its_threshold_counts() {
    let tiny = "0.00000000000000000001";
    for (thresholds, finding) in [
        ("0.25, 0.5, 0.45".to_owned(), "intentional"),
        ("0.5, 0.75, 0.45".to_owned(), "unintentional"),
        (format!("0.25, 0.5 + {tiny}, 0.45"), "undecided"),
        (format!("0.5 - {tiny}, 0.75, 0.45"), "undecided"),
        (format!("0.25, 0.5, 0.45 + {tiny}"), "undecided"),
    ] {
        let case = found(&vase("do nudge;", &format!("thresholds: {thresholds};")), &[BREAKS]);
        assert_eq!(case["finding"], finding, "{thresholds}");
    }
}

/// Both ways have a chance of 0.3, but 0.1 + 0.2 is not 0.3 in doubles.
const TWO_WAYS: &str = "
const bonus = 0.0;
world { var at: {start, fork, lane, hit, miss} = start;
  every tick { if before(at) == lane { random { 2 / 9 => { at := hit; } else => { at := miss; } } } } }
agent bot {
  sees at;
  action go when at == start { at := fork; }
  action quit when at == start { at := miss; }
  action left when at == fork { random { 0.3 + bonus => { at := hit; } else => { at := miss; } } }
  action right when at == fork { random { 0.1 => { at := hit; } else => { at := lane; } } }
  program { if at == start { do go; } else if at == fork { do left; } } }
def turns = at == fork -> bot.performs(left) or bot.performs(right);
";

#[test]
fn equal_extremes_strictly_between_0_and_1_are_no_agency() {
    let source =
        TWO_WAYS.to_owned() + &question("bot", "at == hit", "allowed: turns; agency: positive;");
    let case = found(&source, &[("run.csv", "at\nstart\nfork\nhit\n")]);
    assert_rows(&case, &[[0.0, 0.3, 0.3], [0.3; 3], [1.0; 3]]);
    assert_eq!(case["rows"][1]["min"], case["rows"][1]["max"]);
    assert_close(&case["agency"], 0.3);

    let from_the_fork = [("run.csv", "at\nfork\nhit\n")];
    let case = found(&source, &from_the_fork);
    assert!(case["quotient"].is_null());
    assert_eq!((&case["agency"], &case["finding"]), (&0.0.into(), &"undecided".into()));

    // A difference far below a double's precision is still agency.
    let source = source.replace("bonus = 0.0", "bonus = 0.000000000000000000000000000001");
    assert_close(&found(&source, &[("run.csv", "at\nstart\nfork\nhit\n")])["agency"], 0.15);
    assert_close(&found(&source, &from_the_fork)["quotient"], 1.0);
}

#[test]
fn an_actor_may_decide_at_random() {
    let case = found(
        &vase("random { 0.25 => { do push; } 0.25 => { do steady; } else => {} }", ""),
        &[BREAKS],
    );
    assert_rows(&case, &[[0.0, 0.5, 0.9], [1.0; 3]]);
    assert!(case["departure"].is_null());
}

#[test]
fn each_case_has_its_own_actor_and_its_own_world() {
    let source = vase("if bold { do push; } else { do steady; }", "agency: positive;");
    let source = source.replace("tip(pushed)", "tip(if wet { 0.6 } else { pushed })")
        + "param bold: bool; param wet: bool;";
    let result = ask(&source, &[BREAKS]).result("meant");
    for (at, [actor, max]) in
        [[0.1, 0.9], [0.1, 0.6], [0.9, 0.9], [0.6, 0.6]].into_iter().enumerate()
    {
        assert_rows(&result["cases"][at], &[[0.0, actor, max], [1.0; 3]]);
    }
}

#[test]
fn another_agent_acts_as_part_of_the_world() {
    let dog = "agent dog { sees vase;
      action catch when vase == broken { vase := safe; }
      program { if vase == whole { random { 0.5 => { do catch; } else => {} } } } }";
    assert_rows(&found(&(vase("do nudge;", "") + dog), &[BREAKS]), &[[0.0, 0.225, 0.45], [1.0; 3]]);
}

/// The cat could wait for a tick in which the dog has drawn no catch, but only if the dog draws first.
#[test]
fn the_alternatives_see_the_draws_of_earlier_agents_only() {
    let dog = "agent dog { sees vase; action catch { ready := true; }
      program { if vase == whole { random { 0.5 => { do catch; } else => {} } } } }
      world { var ready: bool = false; every tick { if ready and vase == broken { vase := safe; } ready := false; } }";
    let cat = vase("do nudge;", "");
    for (source, most) in [(format!("{cat}{dog}"), 0.45), (format!("{dog}{cat}"), 0.9)] {
        assert_rows(&found(&source, &[BREAKS]), &[[0.0, 0.225, most], [1.0; 3]]);
    }
}

#[test]
fn the_outcome_may_speak_of_the_past_and_of_actions() {
    let outcome = "vase == broken and previously(cat.performs(nudge))";
    let source = VASE.replace("DECISION", "do nudge;") + &question("cat", outcome, "");
    let case = found(&source, &[("run.csv", "vase,cat\nwhole,nudge\nbroken,\n")]);
    assert_rows(&case, &[[0.0, 0.45, 0.45], [1.0; 3]]);
}

#[test]
fn expect_makes_it_a_check() {
    for (expected, status, verdict) in [("intentional", 0, "holds"), ("undecided", 1, "fails")] {
        let outcome =
            ask(&vase("do push;", &format!("agency: positive; expect: {expected};")), &[BREAKS]);
        assert_eq!(
            (outcome.status, outcome.verdicts("meant").concat()),
            (status, verdict.to_owned())
        );
    }
}

#[test]
fn the_text_gives_the_finding_its_reason_and_each_row() {
    let source = vase("do steady;", "allowed: acts; agency: positive;");
    let text = folder(&source, &[BREAKS]).run(&["check", "main.agent"]).stdout;
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in [
        "Finding: unintentional.",
        "the agency of cat is 0.800000, at or above the threshold of 0.5",
        "quotient is 0.000000, at or below 0.25",
        "tick Pmin cat Pmax agency 0 0.100000 0.100000 0.900000 0.800000",
        "0.400000 on average over all rows",
    ] {
        assert!(text.contains(part), "no `{part}` in {text}");
    }
}

#[test]
fn thresholds_out_of_order_are_refused() {
    let source = vase("do push;", "thresholds: 0.8, 0.2, 0.5;");
    assert_refused(&source, &[BREAKS], "E214", &line_of(&source, "thresholds"), "out of order");
}

#[test]
fn an_open_choice_is_refused_wherever_it_is() {
    for addition in [
        "world { event gust when vase == whole { vase := broken; } }",
        "world { var dust: bool = false; every tick { maybe { dust := true; } } }",
        "world { var dust: bool = false; every tick { if vase == safe { dust := any; } } }",
        "agent dog { sees vase unreliably; var saw: bool = false; program { saw := sensed(vase); } }",
    ] {
        let source = vase("do push;", "") + addition;
        assert_refused(&source, &[BREAKS], "E508", &line_of(&source, addition), "`random`");
    }
    let source = vase("maybe { do push; }", "");
    assert_refused(&source, &[BREAKS], "E508", &line_of(&source, "maybe"), "vase = whole");
}

#[test]
fn an_actor_outside_its_alternatives_is_refused() {
    let source = vase("do push;", "allowed: not cat.performs(push);");
    assert_refused(&source, &[BREAKS], "E507", &line_of(&source, "allowed"), "`cat` does `push`");
    let source = vase("do push; do nudge;", "");
    assert_refused(
        &source,
        &[BREAKS],
        "E507",
        &line_of(&source, "agent cat"),
        "`push` and `nudge`",
    );
    let source = vase("do push; } else { do nudge;", "");
    assert_refused(&source, &[BREAKS], "E507", &line_of(&source, "action nudge"), "vase = safe");
}

#[test]
fn wrong_weights_that_only_an_alternative_meets_are_refused() {
    let source = vase("do nudge;", "").replace("pushed = 0.9", "pushed = 1.2");
    assert_refused(&source, &[BREAKS], "E509", &line_of(&source, "procedure tip"), "sum to 1.2");
}
