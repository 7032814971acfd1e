//! Proves a goal out of reach in rules that have more runs than the model, and smaller BDDs.

use agentc_engine::{CaseSet, Counted, Engine, Paths, Request, Search, Verdict};

use crate::{Bdds, Limit, Result, Space};

pub struct Coarse<'s>(Bdds<'s>);

struct Refutation<'s>(Box<dyn Search + 's>);

impl<'s> Coarse<'s> {
    /// `None` unless the rules have wide products.
    pub fn new(space: &'s Space<'s>) -> Option<Self> {
        space.coarse.as_deref().map(Bdds::new).map(Self)
    }
}

impl<'s> Engine<'s> for Coarse<'s> {
    fn ask(&self, request: &Request<'s>) -> Result<Box<dyn Search + 's>> {
        if request.query.has(agentc_engine::Node::is_knowledge) || !request.only_asks_for_runs() {
            return Err(Limit::NotOneRun.into());
        }
        Ok(Box::new(Refutation(self.0.ask(request)?)))
    }

    fn count_states(&self, _: &CaseSet, _: u64) -> Result<Counted> {
        Err(Limit::States.into())
    }
}

impl Search for Refutation<'_> {
    /// A run that it finds may not be one of the model, so it then gives up.
    fn advance(&mut self, effort: u64) -> Result<Option<Verdict>> {
        match self.0.advance(effort)? {
            Some(verdict) if !verdict.met.iter().all(CaseSet::is_empty) => {
                Err(Limit::NotOneRun.into())
            }
            verdict => Ok(verdict.map(|it| Verdict { is_fair_everywhere: false, ..it })),
        }
    }

    fn examine(&self, effort: u64, work: &mut dyn FnMut(&dyn Paths) -> Result<()>) -> Result<()> {
        self.0.examine(effort, work)
    }
}
