//! `Emin` and `Emax` against solving the chain of every policy.

use super::{assert_value, check};
use crate::support::board::{Dice, PLACES, among, entry, fixpoint};
use crate::support::{Folder, seeds};

const CHANCES: [f64; 2] = [0.25, 0.75];
const TICKS: usize = 3;

/// In each tick an agent picks a bit and one is drawn, which lead to the next place at a cost that is often 0.
struct Walk {
    moves: Vec<usize>,
    costs: Vec<usize>,
    goal: Vec<bool>,
}

impl Walk {
    fn step(&self, place: usize, pick: usize, values: &[f64]) -> f64 {
        let onwards =
            (0..2).map(|draw| CHANCES[draw] * values[self.moves[place * 4 + pick * 2 + draw]]);
        self.costs[place * 2 + pick] as f64 + onwards.sum::<f64>()
    }

    /// The bits of the policy are the picks at each place.
    fn until_the_goal(&self, policy: usize) -> f64 {
        let leads_to = |place: usize, set: &[bool]| {
            (0..2).any(|draw| set[self.moves[place * 4 + (policy >> place & 1) * 2 + draw]])
        };
        let hopeful = fixpoint(false, |place, set| self.goal[place] || leads_to(place, set));
        let may_miss = fixpoint(false, |place, set| {
            !hopeful[place] || !self.goal[place] && leads_to(place, set)
        });
        let sweep = |values: Vec<f64>, _| {
            (0..PLACES)
                .map(
                    |at| if self.goal[at] { 0.0 } else { self.step(at, policy >> at & 1, &values) },
                )
                .collect()
        };
        if may_miss[0] { f64::INFINITY } else { (0..20_000).fold(vec![0.0; PLACES], sweep)[0] }
    }

    fn for_some_ticks(&self, best: fn(f64, f64) -> f64) -> f64 {
        let sweep = |values: Vec<f64>, _| {
            (0..PLACES)
                .map(|at| best(self.step(at, 0, &values), self.step(at, 1, &values)))
                .collect()
        };
        (0..TICKS).fold(vec![0.0; PLACES], sweep)[0]
    }
}

#[test]
fn sums_agree_with_every_policy_and_their_own_policies_attain_them() {
    let (mut finite, mut infinite) = (0, 0);
    for seed in seeds(0..20) {
        let mut dice = Dice::new(seed);
        let costs = dice.table(2 * PLACES, 6).iter().map(|cost| cost.saturating_sub(2)).collect();
        let mut walk = Walk { moves: dice.moves(4), costs, goal: dice.places(0.2) };
        (walk.goal[0], walk.goal[PLACES - 1]) = (false, true);
        let go = |draw| {
            format!("{{ let at = s * 4 + pick * 2 + {draw}; s := {}; }}", entry(&walk.moves, "at"))
        };
        let text = format!(
            "world {{ var s: 0..4 = 0; var pick: 0..1 = 0; every tick {{ random {{ 0.25 => {} else => {} }} }} }}
             agent a {{ sees s; action put(v: 0..1) {{ pick := v; }} program {{ choose v in 0..1 {{ do put(v); }} }} }}
             def cost = {}; def goal = {};
             query min: Emin(cost, goal); query max: Emax(cost, goal);
             query min_soon: Emin(cost, {TICKS}); query max_soon: Emax(cost, {TICKS});",
            go(0), go(1), entry(&walk.costs, "before(s) * 2 + pick"), among(&walk.goal)
        );
        println!("seed {seed}");
        let folder = Folder::with(&[("main.agent", &text)]);
        let outcome = check(&folder, &["--policies", "out"]);
        for (name, best) in [("min", f64::min as fn(f64, f64) -> f64), ("max", f64::max)] {
            let unbounded =
                (0..1 << PLACES).map(|policy| walk.until_the_goal(policy)).reduce(best).unwrap();
            *if unbounded.is_finite() { &mut finite } else { &mut infinite } += 1;
            for (ending, value) in [("", unbounded), ("_soon", walk.for_some_ticks(best))] {
                assert_value(&outcome, &format!("{name}{ending}"), value);
                let fed = check(&folder, &["--policy", &format!("out/main.{name}{ending}.csv")]);
                ["min", "max"]
                    .iter()
                    .for_each(|either| assert_value(&fed, &format!("{either}{ending}"), value));
            }
        }
    }
    assert!(finite >= 15 && infinite >= 4, "{finite} {infinite}");
}

/// The expected length of a fair gambler's ruin is the product of the distances to its ends.
#[test]
fn a_large_slow_component_gets_tight_bounds() {
    let text = "const N = 90;
        world { var x: 0..N = 30; var y: 0..N = 0;
          urgent event here { random { 0.5 => { x := min(x + 1, N); } else => { x := max(x - 1, 0); } } }
          urgent event there { random { 0.5 => { x := min(x + 1, N); y := (y + 1) mod N; } else => { x := max(x - 1, 0); } } } }
        query length: Emax(1, x == 0 or x == N or y > N - 1);
        query wins: Pmin(x > 0 until (x == N and y < N));";
    let outcome = check(&Folder::with(&[("main.agent", text)]), &[]);
    assert_value(&outcome, "length", 30.0 * 60.0);
    assert_value(&outcome, "wins", 1.0 / 3.0);
}

#[test]
fn no_ticks_sum_to_nothing_and_infinity_equals_itself() {
    let text = "world { var x: 0..1 = 0; every tick { x := 1; } }
        query none: Emin(1 / (1 - x), 0);
        query equal: Emax(1, x > 1) == Emin(1, x > 1);
        query greater: Emax(1, x > 1) > Emin(1, x > 1);";
    let outcome = check(&Folder::with(&[("main.agent", text)]), &[]);
    assert_value(&outcome, "none", 0.0);
    assert_eq!([outcome.verdicts("equal"), outcome.verdicts("greater")], [["holds"], ["fails"]]);
}
