//! Fits the continuous params of each case to recorded runs, and tries that on simulated ones.
//!
//! The results depend on the seed, and never on the threads.

mod climb;
mod curvature;
mod estimate;
mod fit;
mod mistakes;
mod predict;
mod recover;
mod warnings;

use agentc_base::{Budget, Diagnostic, Key, Stop};
use agentc_monitor::{Refusal, Theories};
use agentc_report::store::{Share, Store};
use agentc_report::{Case, Value};
use agentc_rules::{Continuous, Model};
pub use fit::{Grouping, fit};
use mistakes::Mistake;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
pub use recover::{Design, recover};
use serde::Serialize;
use serde::de::DeserializeOwned;

const MOST_CASES: usize = 4096;

/// What every fit of one command shares.
pub struct Fitter<'m> {
    model: &'m Model,
    theories: Theories<'m>,
    /// The continuous params that `--set` has left open.
    open: Vec<&'m Continuous>,
    options: Options<'m>,
}

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub seed: u64,
    pub starts: usize,
    pub budget: &'a Budget,
    /// Is told how many of the fits are done, and how many there are.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
    /// A shard only fills the pool with its share of the fits, and gives nothing.
    pub share: Share,
    pub pool: Store<'a>,
}

/// Why a command has no results.
pub enum Abort {
    Error(Box<Diagnostic>),
    Stopped(Stop),
}

impl<'m> Fitter<'m> {
    pub fn new(model: &'m Model, options: Options<'m>) -> Self {
        let open = model.continuous.iter().filter(|param| param.open.is_ok()).collect();
        Self { model, theories: Theories::new(model, options.budget), open, options }
    }

    /// The shards of one command agree on its inputs, so a number names a piece of its work.
    fn piece<T: Serialize + DeserializeOwned>(
        &self,
        number: usize,
        work: impl FnOnce() -> Result<T, Abort>,
    ) -> Result<T, Abort> {
        self.options.pool.entry(|| Some(Key::of(number))).get_or(work)
    }

    /// Each `stream` is a sequence of its own.
    fn dice(&self, stream: u64) -> ChaCha8Rng {
        let mut dice = ChaCha8Rng::seed_from_u64(self.options.seed);
        dice.set_stream(stream);
        dice
    }

    /// Every combination of the finite params, apart from those that are each run's own.
    fn cases(&self, is_own: impl Fn(usize) -> bool) -> Result<Vec<Vec<Option<i64>>>, Abort> {
        let mut cases = vec![Vec::new()];
        for param in self.model.params() {
            let values = self.model[param].values().map(Some).take(MOST_CASES + 1);
            let values = if is_own(param.index()) { vec![None] } else { values.collect() };
            if cases.len() * values.len() > MOST_CASES {
                let error =
                    Mistake::TooManyCases { most: MOST_CASES, param: self.model[param].span };
                return Err(Abort::Error(error.worded().into()));
            }
            let extended = |case: Vec<_>| values.iter().map(move |&it| [&case[..], &[it]].concat());
            cases = cases.into_iter().flat_map(extended).collect();
        }
        Ok(cases)
    }

    fn named(&self, case: &[Option<i64>]) -> Case {
        let params = self.model.params().map(|param| &self.model[param]).zip(case);
        let given = params.filter_map(|(param, value)| Some((param, (*value)?)));
        given.map(|(param, value)| (param.name.clone(), Value::of(&param.domain, value))).collect()
    }
}

impl From<Stop> for Abort {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

impl From<Refusal> for Abort {
    /// For a run that a theory makes itself, which nothing should refuse.
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Error(error) => Self::Error(error),
            Refusal::Stopped(stop) => Self::Stopped(stop),
            Refusal::Fault(place, reason) | Refusal::RuledOut(place, reason) => {
                Self::Error(Mistake::RunEnds { tick: place.at.tick, reason }.worded().into())
            }
        }
    }
}
