//! `experiment` against trying every protocol, on random automata.

use std::collections::BTreeSet;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use crate::cli::assert_contains;
use crate::support::{check, seeds, text_of};

const STATES: usize = 4;
/// No event, and two events.
const CUES: usize = 3;
const LONGEST: u32 = 6;

/// For each state and cue, the two states between which the animal chooses. An odd state shows.
type Theory = [[[usize; 2]; CUES]; STATES];

/// Tick 0 has the cue 0.
fn sights(theory: &Theory, protocol: &[usize]) -> BTreeSet<Vec<usize>> {
    let mut runs = BTreeSet::from([(0, Vec::new())]);
    for &cue in [0].iter().chain(protocol) {
        let go_on = |(state, seen): (usize, Vec<usize>)| {
            theory[state][cue].map(|next| (next, [&seen[..], &[next % 2]].concat()))
        };
        runs = runs.into_iter().flat_map(go_on).collect();
    }
    runs.into_iter().map(|(_, seen)| seen).collect()
}

fn source(theories: &[Theory; 2]) -> String {
    let mut arms = String::new();
    for (mind, state, cue) in
        (0..2).flat_map(|m| (0..STATES).flat_map(move |s| (0..CUES).map(move |c| (m, s, c))))
    {
        for next in theories[mind][state][cue] {
            arms += &format!(
                "mind == {mind} and state == {state} and cue == {cue} => {{ state := {next}; }}\n"
            );
        }
    }
    format!(
        "param mind: 0..1;
        world {{
          var cue: 0..2 = 0; var given: 0..2 = 0;
          event give(c: 1..2) {{ given := c; }}
          every tick {{ cue := given; given := 0; }}
        }}
        agent animal {{ sees cue; var state: 0..3 = 0; program {{ choose {{ {arms} }} }} }}
        experiment apart {{ between: mind; observe: animal.state mod 2; }}"
    )
}

#[test]
fn the_shortest_protocol_agrees_with_brute_force() {
    let mut found = BTreeSet::new();
    for seed in seeds(0..60) {
        let mut dice = ChaCha8Rng::seed_from_u64(seed);
        let options = |dice: &mut ChaCha8Rng| {
            let first = dice.gen_range(0..STATES);
            [first, if dice.gen_bool(0.25) { dice.gen_range(0..STATES) } else { first }]
        };
        let mut theories = [[(); STATES].map(|()| [(); CUES].map(|()| options(&mut dice))); 2];
        theories[1][dice.gen_range(0..STATES)][dice.gen_range(0..CUES)] = options(&mut dice);
        let separates = |length: &u32| {
            (0..CUES.pow(*length)).any(|code| {
                let protocol = Vec::from_iter((0..*length).map(|at| code / CUES.pow(at) % CUES));
                sights(&theories[0], &protocol).is_disjoint(&sights(&theories[1], &protocol))
            })
        };
        let expected = (0..=LONGEST).find(separates).map(u64::from);
        let pair = &check(&source(&theories), &[]).result("apart")["pairs"][0];
        assert_ne!(pair["finding"], "unknown", "seed {seed}");
        assert_eq!(
            pair["tick"].as_u64().filter(|&tick| tick <= LONGEST.into()),
            expected,
            "seed {seed}"
        );
        found.insert(expected);
    }
    assert!(found.len() >= 5 && found.contains(&None), "{found:?}");
}

#[test]
fn moving_the_food_tells_the_two_mice_apart_once_the_search_has_a_deadline() {
    let open_ended = text_of("examples/mouse.agent")
        + "experiment apart { between: mind; observe: mouse.performs(goto(p1)), mouse.performs(goto(p2)); expect: separable; }";
    let outcome = check(&open_ended, &[]);
    assert_eq!(
        (outcome.status, &outcome.result("apart")["pairs"][0]["finding"]),
        (1, &json!("inseparable"))
    );
    let outcome = check(&open_ended.replace("after 2..;", "after 2..4;"), &[]);
    let pair = &outcome.result("apart")["pairs"][0];
    // It finds nothing at tick 6, and searches by tick 10.
    assert_eq!((outcome.status, &pair["tick"]), (0, &json!(10)));
    assert_contains(&pair["protocol"].to_string(), "move_food");
}
