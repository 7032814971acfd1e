//! Plans on cases small enough to follow by hand.

use agentc_rules::{Decision, Happening, Machine, Phase, Role};

use super::graph::Graph;
use super::{compiled, scripted};
use crate::support::{Folder, check};

/// What a run without choices tells of each tick.
fn story(source: &str, ticks: usize) -> Vec<String> {
    let model = compiled(source);
    let mut machine = Machine::new(&model, &[]);
    let tick = |tick| {
        machine.happenings = Some(Vec::new());
        let phases = if tick == 0 { Phase::FIRST_TICK } else { Phase::LATER_TICK };
        machine.run_phases(&phases, &mut |_: &Decision<'_, '_>| None).unwrap();
        let told = machine.happenings.iter().flatten().filter_map(|happening| match happening {
            Happening::Noted(note) => Some(model[*note].text.as_str()),
            _ => None,
        });
        told.collect::<Vec<_>>().join("; ")
    };
    (0..ticks).map(tick).collect()
}

/// The verdict of each question, in order.
fn verdicts(source: &str) -> Vec<String> {
    let outcome = check(source, &[]);
    assert!(outcome.status <= 1, "{}{}", outcome.stdout, outcome.stderr);
    let file = outcome.file();
    let results = file["results"].as_array().unwrap().iter().filter(|it| it["kind"] != "fault");
    results.flat_map(|it| outcome.verdicts(it["name"].as_str().unwrap())).collect()
}

fn refusal(source: &str) -> String {
    let outcome = Folder::with(&[("main.agent", source)]).run(&["compile", "main.agent"]);
    assert_eq!(outcome.status, 2, "{}", outcome.stderr);
    outcome.stderr
}

#[test]
fn a_backup_is_judged_at_the_failure_and_chosen_in_the_same_step() {
    let source = scripted(&[("jammed", ".....####.")])
        + "type Door = {front, back};
           agent a {
             sees jammed;
             action open(d: Door) when d == back or not jammed {}
             request enter(front);
             plan enter(d: Door) when not jammed { do open(d); }
             plan enter(d: Door) when jammed { do open(back); }
           }";
    assert_eq!(
        story(&source, 10),
        [
            "receives the request enter(front)",
            "adopts the goal enter(front)",
            "commits to enter(front)",
            "looks for a plan for enter(front)",
            "chooses plan 1 of 2 for enter(front)",
            "cannot do open(front), whose guard is false; falls back on plan 2 of 2 for enter(front)",
            "does open(back)",
            "completes the plan for enter(front)",
            "drops the achieved goal enter(front)",
            "",
        ]
    );
}

#[test]
fn a_goal_is_retried_until_it_is_given_up() {
    let source = scripted(&[("dark", "............#")])
        + "agent a {
             sees dark;
             request search;
             plan search { achieve look until false unless dark; }
             plan look { test dark; }
           }";
    assert_eq!(
        story(&source, 15)[5..],
        [
            "begins an attempt at look",
            "looks for a plan for look",
            "chooses the plan for look",
            "fails `test dark`; has no backup for look",
            "begins an attempt at look",
            "looks for a plan for look",
            "chooses the plan for look",
            "gives up look, since `dark` holds",
            "fails `achieve look until false unless dark`; has no backup for search",
            "drops the failed goal search",
        ]
    );
}

#[test]
fn a_loop_passes_its_arguments_all_at_once() {
    let source = "agent a {
        request gcd(6, 4);
        plan gcd(x: 0..7, y: 0..7) when y > 0 { achieve gcd(y, x mod y); }
        plan gcd(x: 0..7, y: 0..7) when y == 0 {}
    }";
    let story = story(source, 11);
    assert_eq!(
        [5, 7, 9].map(|tick| story[tick].as_str()),
        [
            "looks for a plan for gcd(4, 2)",
            "looks for a plan for gcd(2, 0)",
            "completes the plan for gcd(2, 0)"
        ]
    );
}

#[test]
fn a_past_operator_reads_the_present_argument() {
    let source = "type Place = {p1, p2};
        world { var food[p: Place]: bool = p == p2; every tick { food[p2] := false; } }
        agent a {
          sees food;
          var found[p: Place]: bool = false;
          request tour;
          plan tour { achieve visit(p1); achieve visit(p2); }
          plan visit(p: Place) { found[p] := once(food[p]); }
        }
        check c: AF (a.succeeded(tour) and a.found[p2] and not a.found[p1]);";
    assert_eq!(verdicts(source), ["holds"]);
}

#[test]
fn a_branch_waits_only_at_await() {
    let source = |guard: &str| {
        format!(
            "world {{ var given: bool = false; }}
             agent a {{
               sees given;
               action give {{ given := true; }}
               action need when given {{}}
               request g;
               plan g {{ parallel {{ do give; }} and {{ {guard} do need; }} }}
             }}
             query can: EF a.succeeded(g);
             query must: AF a.succeeded(g);"
        )
    };
    assert_eq!(verdicts(&source("")), ["holds", "fails"]);
    assert_eq!(verdicts(&source("await given;")), ["holds", "holds"]);
}

#[test]
fn a_parallel_that_opens_a_branch_starts_afresh_in_each_round() {
    let source = "agent a {
        action nod {}
        request g;
        plan g { parallel { parallel { do nod; } and {} } and {} achieve g; }
    }";
    let story = story(source, 11);
    assert_eq!([&story[5], &story[10]], ["does nod"; 2]);
}

#[test]
fn intentions_are_not_scheduled_fairly() {
    let source = "agent a {
          request spin; request rest;
          plan spin { achieve spin; }
          plan rest {}
        }
        query can: EF a.succeeded(rest);
        query must: AF a.succeeded(rest);";
    assert_eq!(verdicts(source), ["holds", "fails"]);
}

#[test]
fn a_fault_counts_only_at_a_step_that_is_reached() {
    for step in [
        "n := 4 div n;",
        "test 4 div n == 1;",
        "await 4 div n == 1;",
        "achieve sub(0) until 4 div n == 1;",
        "achieve sub(0) until n > 0 unless 4 div n == 1;",
        "achieve sub(n - 1);",
        "achieve sub(7);",
        "achieve picky;",
        "do pick(n - 1);",
        "do split;",
    ] {
        for (gate, status) in [("true", 1), ("false", 0)] {
            let source = format!(
                "world {{ var zero: 0..1 = 0; }}
                 agent a {{
                   var n: 0..4 = 0;
                   action pick(k: 0..3) {{}}
                   action split when 1 div zero == 1 {{}}
                   request g;
                   plan g {{ test n == 0 and {gate}; {step} }}
                   plan sub(k: 0..3) {{}}
                   plan picky when 4 div n == 1 {{}}
                 }}
                 check c: AG a.n == 0;"
            );
            let outcome = check(&source, &[]);
            assert_eq!(outcome.status, status, "{step} after {gate}: {}", outcome.stderr);
            assert_eq!(outcome.verdicts("c"), [if status == 1 { "skipped" } else { "holds" }]);
        }
    }
}

fn control_bits(source: &str) -> u32 {
    let model = compiled(source);
    model.variables.iter().filter(|it| it.role == Role::Control).map(|it| it.domain.bits()).sum()
}

fn branches(count: usize) -> String {
    let branch = |at| format!("{{ do work({at}); do work({at}); done[{at}] := true; }}");
    format!(
        "type Id = 0..{};
         agent a {{
           var done[i: Id]: bool = false;
           action work(i: Id) {{}}
           request g;
           plan g {{ parallel {} }}
         }}
         reach finishes: a.succeeded(g);",
        count - 1,
        (0..count).map(branch).collect::<Vec<_>>().join(" and ")
    )
}

#[test]
fn ten_branches_of_three_steps_cost_two_bits_each() {
    assert_eq!(control_bits(&branches(10)), control_bits(&branches(2)) + 8 * 2);
    let source = branches(10) + "check all: AF (a.succeeded(g) and forall i in Id { a.done[i] });";
    let outcome = check(&source, &["--stats"]);
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    assert_eq!(outcome.file()["states"], "1024");
}

/// 4 ticks before the plan, then the branches' 4 * 4 places with whichever one has just worked, then 3 ticks.
#[test]
fn equal_terms_are_equal_states() {
    let with_a_worker = 2 * 2 * 4;
    let without = 1 + (4 * 4 - 3 * 3);
    assert_eq!(
        Graph::of(&compiled(&branches(2)), 100).unwrap().states(),
        4 + with_a_worker + without + 3
    );
}

#[test]
fn a_goal_that_is_achieved_in_many_places_is_stored_once() {
    let plans = (0..60).map(|at| format!("plan g{at} {{ achieve g{0}; achieve g{0}; }}\n", at + 1));
    let source = format!("agent a {{ request g0; {} plan g60 {{}} }}", plans.collect::<String>());
    assert!(control_bits(&source) <= 3 * 61 + 4);
}

#[test]
fn a_wide_argument_is_a_word_and_not_a_family() {
    let source = "agent a {
        request down(1000000);
        plan down(n: 0..1000000) when n > 0 { achieve down(n div 100); }
        plan down(n: 0..1000000) when n == 0 {}
      }
      check ends: AF a.succeeded(down(1000000));";
    assert!(compiled(source).exprs.count() < 200);
    assert_eq!(verdicts(source), ["holds"]);
}

#[test]
fn unbounded_recursion_shows_its_cycle() {
    for (step, reason) in [
        ("achieve two; test true;", "more steps follow this"),
        ("achieve two until false;", "this has an `until`"),
        ("parallel { achieve two; } and {}", "this is inside `parallel`"),
    ] {
        let text = refusal(&format!(
            "agent a {{ request one; plan one {{ {step} }} plan two {{ achieve three; }} plan three {{ achieve one; }} }}"
        ));
        for part in
            ["E310", "one -> two -> three -> one", reason, "`three` leads to `one` here", "until"]
        {
            assert!(text.contains(part), "{part} in {text}");
        }
        assert_eq!(text.matches("error[").count(), 1);
    }
}

#[test]
fn a_goal_needs_a_plan_and_a_status_needs_a_request() {
    for member in ["request land;", "plan fly { achieve land; }"] {
        let text = refusal(&format!("agent a {{ {member} }}"));
        assert!(text.contains("`land`") && text.contains("plan land"), "{text}");
    }
    for asked in
        ["cancel sub when true; }", "suspend sub when true; }", "} reach r: a.pursues(sub);"]
    {
        let text = refusal(&format!(
            "agent a {{ request g; plan g {{ achieve sub; }} plan sub {{}} {asked}"
        ));
        assert!(text.contains("E311") && text.contains("request sub;"), "{text}");
    }
    assert!(refusal("agent a { plan g {} cancel g when true; }").contains("E311"));
}

#[test]
fn a_plan_that_never_fires_gets_a_warning() {
    let source = "agent a { var ready: bool = false; request g; plan g {} plan g when ready {} plan unused(x: bool, y: bool) {} }
                  reach r: a.succeeded(g);";
    let file = check(source, &[]).file();
    let messages: Vec<&str> = file["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["message"].as_str().unwrap())
        .collect();
    assert!(
        messages.len() == 2 && messages[0].contains("`g`") && messages[1].contains("`unused`"),
        "{messages:?}"
    );
}
