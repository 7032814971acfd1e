//! `can` and `knows_how` against trying every strategy.

use super::check;
use crate::support::board::{Dice, PLACES, among, entry, fixpoint};
use crate::support::{Folder, seeds};

/// In each tick two agents and the world pick a bit each, and those lead to the next place.
struct Game {
    moves: Vec<usize>,
    /// What each agent sees of each place.
    views: [Vec<usize>; 2],
    starts: Vec<bool>,
    p: Vec<bool>,
    q: Vec<bool>,
}

const AIMS: [&str; 4] = ["next(p)", "eventually(q)", "always(p)", "p until q"];
const COALITIONS: [(&str, [bool; 2]); 3] =
    [("a", [true, false]), ("b", [false, true]), ("a, b", [true, true])];

impl Game {
    fn new(seed: u64) -> Self {
        let mut dice = Dice::new(seed);
        let (moves, views, mut starts) =
            (dice.moves(8), [2, 3].map(|looks| dice.table(PLACES, looks)), dice.places(0.4));
        starts[0] = true;
        Self { moves, views, starts, p: dice.places(0.75), q: dice.places(0.3) }
    }

    fn text(&self) -> String {
        let agent = |name: &str, view: &[usize]| {
            format!(
                "def view_{name} = {}; agent {name} {{ sees view_{name}; action put(v: 0..1) {{ bit_{name} := v; }} program {{ choose v in 0..1 {{ do put(v); }} }} }}\n",
                entry(view, "s")
            )
        };
        format!(
            "world {{ var s: 0..4 = any; init {}; var bit_a: 0..1 = 0; var bit_b: 0..1 = 0;
               every tick {{ choose e in 0..1 {{ let at = s * 8 + bit_a * 4 + bit_b * 2 + e; s := {}; }} }} }}
             {}{} def p = {}; def q = {};\n",
            among(&self.starts), entry(&self.moves, "at"), agent("a", &self.views[0]), agent("b", &self.views[1]), among(&self.p), among(&self.q)
        )
    }

    /// The bits of a strategy are the picks for each thing that the agent can see.
    fn is_won(&self, aim: usize, members: [bool; 2], sees_all: bool) -> bool {
        let wins = |strategies: [usize; 2]| {
            let next = |place: usize, set: &[bool]| {
                let obeys = |picks: usize, who: usize| {
                    let look = if sees_all { place } else { self.views[who][place] };
                    !members[who] || picks >> (2 - who) & 1 == strategies[who] >> look & 1
                };
                (0..8)
                    .filter(|&picks| obeys(picks, 0) && obeys(picks, 1))
                    .all(|picks| set[self.moves[place * 8 + picks]])
            };
            let won = match aim {
                0 => fixpoint(false, |place, _| next(place, &self.p)),
                2 => fixpoint(true, |place, set| self.p[place] && next(place, set)),
                _ => fixpoint(false, |place, set| {
                    self.q[place] || (aim == 1 || self.p[place]) && next(place, set)
                }),
            };
            (0..PLACES).all(|place| !self.starts[place] || won[place])
        };
        (0..1 << (2 * PLACES)).any(|both| wins([both >> PLACES, both]))
    }
}

#[test]
fn strategies_agree_with_enumeration_and_their_policies_win() {
    let (mut wins, mut blind_losses) = (0, 0);
    for seed in seeds(0..20) {
        let (game, mut questions, mut expected) = (Game::new(seed), String::new(), Vec::new());
        for (aim, formula) in AIMS.iter().enumerate() {
            questions += &format!("query aim{aim}: {formula};\n");
            for (team, (names, members)) in COALITIONS.into_iter().enumerate() {
                let truths = [true, false].map(|sees_all| game.is_won(aim, members, sees_all));
                blind_losses += usize::from(truths[0] != truths[1]);
                for (operator, truth) in ["can", "knows_how"].into_iter().zip(truths) {
                    questions += &format!(
                        "query {operator}_{aim}_{team}: {operator}({formula}, {names});\n"
                    );
                    expected.push((format!("{operator}_{aim}_{team}"), format!("aim{aim}"), truth));
                }
            }
        }
        let folder = Folder::with(&[("main.agent", &(game.text() + &questions))]);
        let outcome = check(&folder, &["--policies", "out"]);
        for (name, aim, truth) in expected {
            assert_eq!(
                outcome.verdicts(&name),
                [if truth { "holds" } else { "fails" }],
                "{name} of seed {seed}"
            );
            if truth {
                let fed =
                    check(&folder, &["--only", &aim, "--policy", &format!("out/main.{name}.csv")]);
                assert_eq!(fed.verdicts(&aim), ["holds"], "the policy for {name} of seed {seed}");
                wins += 1;
            }
        }
    }
    assert!(wins >= 40 && blind_losses >= 5, "{wins} {blind_losses}");
}
