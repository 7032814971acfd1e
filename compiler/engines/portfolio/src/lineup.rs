//! Which engines take part, in which order, and what share of a turn each gets.

use agentc_bdd::{Bdds, Space};
use agentc_engine::{Cases, Engine};
use agentc_explicit::Explicit;
use agentc_report::Engine as Choice;
use agentc_sat::Sat;

/// With other engines at hand, the explicit one gives up on a graph of more bytes than this.
const MOST_BYTES: usize = 600 << 20;

pub(crate) struct Entry<'s> {
    pub name: Choice,
    pub engine: Box<dyn Engine<'s> + 's>,
    pub share: Share,
    /// The user chose another.
    pub only_stands_in: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Share {
    /// In sixteenths of a turn's effort.
    parts: u64,
    /// It sits out the turns that would give it less.
    least: u64,
}

impl Share {
    const WHOLE: Share = Share { parts: 16, least: 0 };

    pub fn of(self, effort: u64) -> Option<u64> {
        Some((effort / 16).saturating_mul(self.parts)).filter(|&share| share >= self.least)
    }
}

pub(crate) fn engines<'s>(
    space: &'s Space<'s>,
    cases: &'s Cases<'s>,
    choice: Choice,
) -> Vec<Entry<'s>> {
    let entry = |name, share| {
        let most_bytes = if choice == Choice::Auto { MOST_BYTES } else { usize::MAX };
        let engine: Box<dyn Engine<'s>> = match name {
            Choice::Explicit => {
                Box::new(Explicit::new(space, cases, rayon::current_num_threads(), most_bytes))
            }
            Choice::Sat => Box::new(Sat::new(space, cases)),
            Choice::Auto | Choice::Bdd | Choice::Plain => Box::new(Bdds::new(space)),
        };
        Entry { name, engine, share, only_stands_in: ![Choice::Auto, name].contains(&choice) }
    };
    match choice {
        Choice::Bdd | Choice::Plain => vec![entry(choice, Share::WHOLE)],
        Choice::Explicit | Choice::Sat => {
            vec![entry(choice, Share::WHOLE), entry(Choice::Bdd, Share::WHOLE)]
        }
        Choice::Auto => vec![
            entry(Choice::Bdd, Share::WHOLE),
            entry(Choice::Explicit, Share::WHOLE),
            entry(Choice::Sat, Share { parts: 2, least: 1 << 17 }),
        ],
    }
}
