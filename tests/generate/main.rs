//! Writes seeded specifications for comparison with other model checkers.
//!
//! `cargo run --example generate -- DIR COUNT [FIRST_SEED]` writes `DIR/SEED.agent`. The questions
//! are queries in CTL and LTL, and no fault is reachable. A few files have an initial state without a
//! fair run, which is an error. Every fourth has the awkward cases of `edges`, and each of those seeds
//! also gives `DIR/talk_SEED.agent`, in which agents exchange messages and a fault may be reachable.

mod edges;
#[allow(dead_code)]
mod specification;
#[allow(dead_code)]
mod talk;

use specification::{Logic, Specification};

const TALK_QUESTIONS: &str = "
query heard[i: Id]: AF node[i].received(ping) or EF node[i].received(num(1));
query answered: AG (hub.sends(num) -> AF exists i in Id { node[i].o != none });
query settles: eventually(always(not hub.received(pos) and hub.c == Cell(0, false)));
query recalls: AG (happens(poke(1)) -> last(hub.n, hub.received(num)) != 1);
";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, count, rest @ ..] = &arguments[..] else {
        return Err("usage: generate DIR COUNT [FIRST_SEED]".into());
    };
    let first: u64 = rest.first().map_or(Ok(0), |seed| seed.parse())?;
    std::fs::create_dir_all(folder)?;
    for seed in (first..).take(count.parse()?) {
        let mut specification = Specification::new(seed, false);
        specification.ask(Logic::Ctl, 5);
        specification.ask(Logic::Ltl, 3);
        let text = match seed % 4 {
            0 => edges::text_with_edges(&mut specification),
            _ => specification.text(),
        };
        std::fs::write(format!("{folder}/{seed}.agent"), text)?;
        if seed % 4 == 0 {
            std::fs::write(
                format!("{folder}/talk_{seed}.agent"),
                talk::Talk::new(seed).text() + TALK_QUESTIONS,
            )?;
        }
    }
    Ok(())
}
