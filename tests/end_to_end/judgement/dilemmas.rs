//! Higher norms against brute force over all stories, and self-models.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{each, example, the_case};
use crate::support::board::{Dice, PLACES, among, entry, fixpoint};
use crate::support::{check, seeds};

const CASES: usize = 2;

/// In each tick the actor does nothing or one of two actions, and the world picks a bit.
struct Scene {
    moves: Vec<usize>,
    /// What it does in each case and place.
    habits: Vec<usize>,
    norm: Vec<bool>,
    higher: Vec<bool>,
    ends: Vec<bool>,
}

/// A place, whether each norm has been broken, and the places of the dilemmas so far.
type Story = (usize, [bool; 2], BTreeSet<usize>);

impl Scene {
    fn new(seed: u64) -> Self {
        let mut dice = Dice::new(seed);
        let (moves, habits) = (dice.moves(6), dice.table(CASES * PLACES, 3));
        let mut scene = Self {
            moves,
            habits,
            norm: dice.places(0.45),
            higher: dice.places(0.7),
            ends: dice.places(0.4),
        };
        (scene.norm[0], scene.higher[0]) = (true, true);
        scene
    }

    fn text(&self, norm: &str) -> String {
        format!(
            "param k: 0..1;
             world {{ var s: 0..4 = 0; var m: 0..2 = 0;
               every tick {{ choose e in 0..1 {{ let at = s * 6 + m * 2 + e; s := {}; }} m := 0; }} }}
             agent a {{ sees s; action go(v: 1..2) {{ m := v; }}
               program {{ let habit = {}; if habit == 1 {{ do go(1); }} else if habit == 2 {{ do go(2); }} }} }}
             judgement j {{ norm: {norm}; higher: {}; actor: a; blame: k == 1; ends: {}; }}",
            entry(&self.moves, "at"), entry(&self.habits, "k * 5 + s"), among(&self.higher), among(&self.ends)
        )
    }

    fn can_keep(&self, both: bool) -> Vec<bool> {
        fixpoint(true, |at, set| {
            self.higher[at]
                && (!both || self.norm[at])
                && self.moves[at * 6..][..6].iter().any(|&next| set[next])
        })
    }

    /// Every beginning of a run.
    fn runs(&self, case: usize) -> BTreeSet<Story> {
        let (keeps, mut all) = ([false, true].map(|both| self.can_keep(both)), BTreeSet::new());
        let mut pending: Vec<Story> = vec![(0, [false; 2], BTreeSet::new())];
        while let Some((at, broken, mut dilemmas)) = pending.pop() {
            let broken = [broken[0] || !self.norm[at], broken[1] || !self.higher[at]];
            dilemmas.extend((broken == [false; 2] && keeps[0][at] && !keeps[1][at]).then_some(at));
            if all.insert((at, broken, dilemmas.clone())) {
                let next = &self.moves[at * 6 + self.habits[case * PLACES + at] * 2..][..2];
                pending.extend(next.iter().map(|&next| (next, broken, dilemmas.clone())));
            }
        }
        all
    }
}

#[test]
fn findings_and_exceptions_agree_with_brute_force() {
    let mut findings = Vec::new();
    // Dilemmas are rare, so the scenes without one are thinned out.
    let is_telling = |seed: &u64| {
        seed.is_multiple_of(100) || Scene::new(*seed).runs(1).iter().any(|run| !run.2.is_empty())
    };
    for seed in seeds(0..1200).filter(is_telling) {
        let scene = Scene::new(seed);
        let runs = Vec::from_iter((0..CASES).map(|case| scene.runs(case)));
        let stories =
            |case: usize| runs[case].iter().filter(|(at, broken, _)| broken[0] && scene.ends[*at]);
        let is_justified = |case: &usize| {
            stories(*case).all(|(_, broken, dilemmas)| !broken[1] && !dilemmas.is_empty())
        };
        let fitting = Vec::from_iter((0..CASES).filter(|&case| stories(case).next().is_some()));
        let expected =
            match fitting.iter().filter(|case| **case == 1 && !is_justified(case)).count() {
                _ if fitting.is_empty() => "unexplained",
                _ if fitting.iter().all(is_justified) => "justified",
                0 => "excused",
                blamed if blamed == fitting.len() => "culpable",
                _ => "open",
            };
        let found = the_case(&check(&scene.text(&among(&scene.norm)), &[]), "j");
        assert_eq!(found["finding"], expected, "seed {seed}");
        findings.push(expected);
        if expected != "justified" {
            assert_eq!(found["exception"], Value::Null);
            continue;
        }
        assert_ne!(check(&scene.text(found["revised_norm"].as_str().unwrap()), &[]).status, 2);
        let table = check(
            &format!(
                "param k: 0..1; param s: 0..4; const m = 0; query e: {};",
                found["exception"].as_str().unwrap()
            ),
            &[],
        )
        .result("e");
        let holds = |case: usize, at: usize| {
            let fits = |group: &&Value| {
                [("k", case), ("s", at)]
                    .iter()
                    .all(|(name, value)| group["params"].get(name).is_none_or(|it| it == value))
            };
            table["cases"].as_array().unwrap().iter().find(fits).unwrap()["verdict"] == "holds"
        };
        for (case, runs) in runs.iter().enumerate() {
            assert!(
                stories(case).flat_map(|story| &story.2).all(|&at| holds(case, at)),
                "seed {seed}"
            );
            assert!(
                runs.iter().all(|&(at, ..)| !scene.can_keep(true)[at] || !holds(case, at)),
                "seed {seed}"
            );
        }
    }
    let count = |finding| findings.iter().filter(|it| **it == finding).count();
    assert!(
        count("justified") >= 10
            && ["excused", "culpable", "open"].map(count).iter().all(|&it| it > 0),
        "{findings:?}"
    );
}

#[test]
fn the_vase_may_be_broken_only_where_there_is_no_time_to_walk_round() {
    let outcome = example("rescue", &[]);
    let case = the_case(&outcome, "no_time_to_spare");
    assert_eq!(
        (outcome.status, &case["exception"], &case["brought_about"]),
        (0, &json!("seconds_left == 1 and visitor_at == door"), &json!(false))
    );
}

#[test]
fn the_best_explanation_follows_the_judges_own_history() {
    let outcome = example("own_history", &[]);
    let [watchful, dreamy] =
        ["by_the_watchful", "by_the_dreamy"].map(|name| the_case(&outcome, name));
    assert_eq!(each(&watchful["learnt"], "assumption"), json!(["attentive", "not cares"]));
    assert_eq!(each(&watchful["explanations"], "blamed"), json!([true]));
    assert_eq!(dreamy["learnt"], json!([{"assumption": "not attentive", "rows": [2]}]));
    assert_eq!(each(&dreamy["explanations"], "blamed"), json!([false, false]));
}

#[test]
fn a_list_that_is_cut_has_the_whole_count() {
    let params = String::from_iter((0..11).map(|at| format!("param p{at}: bool;")));
    let (names, sum) = (
        Vec::from_iter((0..11).map(|at| format!("p{at}"))),
        String::from_iter((0..11).map(|at| format!(" + (if p{at} {{ 0 }} else {{ 1 }})"))),
    );
    let text = format!(
        "{params} world {{ var bad: bool = 0{sum} >= 5; }} judgement j {{ norm: not bad; assume: {}; blame: p0; }}",
        names.join(", ")
    );
    let case = the_case(&check(&text, &["--no-traces"]), "j");
    // Any 5 of the 11.
    assert_eq!(
        (&case["explanation_count"], &case["more_explanations"]),
        (&json!("462"), &json!(true))
    );
    assert_eq!(case["explanations"].as_array().unwrap().len(), 256);
}
