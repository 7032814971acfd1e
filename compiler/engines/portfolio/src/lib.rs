//! Gives the engines their turns at a query. It is the only crate that knows which engines there are.

mod lineup;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use agentc_base::Budget;
pub use agentc_bdd::random_start;
use agentc_bdd::{Operators, Space};
use agentc_engine::{
    CaseSet, Cases, Counted, Error, NodeId, Paths, Problem, Query, Request, Result, Search,
    StateCounts, Verdict,
};
use agentc_report::{Engine as Choice, Options};
use agentc_rules::{ExprId, Model, Question};
pub use lineup::Turn;
use lineup::{Entry, Share};

/// The effort of the first turn.
const FIRST_EFFORT: u64 = 1 << 16;

/// What the engines share of one model.
pub struct Prepared<'m> {
    space: Space<'m>,
    cases: Cases<'m>,
    options: Options,
}

/// Answers the queries of one model, on any number of threads.
pub struct Solver<'s> {
    prepared: &'s Prepared<'s>,
    engines: Vec<Entry<'s>>,
    /// Only these cases are searched.
    pub searched: CaseSet,
    /// Whether a fair run is known to start from every reachable state.
    pub is_fair_everywhere: bool,
    /// See [`Request::stage`].
    stage: AtomicU64,
}

/// One query, and the searches for its answer.
pub struct Inquiry<'s> {
    query: Arc<Query<'s>>,
    searches: Vec<(Choice, Share, Box<dyn Search + 's>)>,
    /// At least so many states are reachable.
    least_states: u64,
    /// Why the first engine that gave up did so.
    refusal: Option<Error>,
}

pub struct Solution<'s> {
    pub query: Arc<Query<'s>>,
    pub verdict: Verdict,
    pub engine: Choice,
    search: Box<dyn Search + 's>,
}

/// The effort of each turn.
pub fn turns() -> impl Iterator<Item = u64> {
    std::iter::successors(Some(FIRST_EFFORT), |effort| effort.checked_mul(2))
}

impl<'m> Prepared<'m> {
    /// A query about it may need a tableau only if it is that of a question or of a premise.
    pub fn new(model: &'m Model, options: &Options, budget: &Budget) -> Result<Self> {
        let queries = model.questions.iter().flat_map(|question| {
            let premises = question.premises.iter().map(|it| Query::for_premise(model, it));
            premises.chain(Query::for_question(model, question))
        });
        let spares = queries.map(|query| query.spares()).max().unwrap_or(0);
        let operators =
            if options.engine == Choice::Plain { Operators::Plain } else { Operators::Tuned };
        let space = Space::new(model, operators, spares, budget)?;
        Ok(Self { cases: space.cases()?, space, options: options.clone() })
    }

    /// The safety questions as an AIGER file, and the questions that are not in it.
    pub fn aiger(&self) -> Result<(Vec<u8>, Vec<&'m Question>)> {
        agentc_sat::aiger(&self.space, &self.cases)
    }
}

impl<'s> Solver<'s> {
    pub fn new(prepared: &'s Prepared<'s>) -> Self {
        let engines = lineup::engines(&prepared.space, &prepared.cases, &prepared.options);
        Self {
            prepared,
            engines,
            searched: prepared.cases.all(),
            is_fair_everywhere: !prepared.space.model.declares_fairness(),
            stage: AtomicU64::new(0),
        }
    }

    pub fn problem(&self) -> &'s Problem<'s> {
        &self.prepared.space
    }

    pub fn cases(&self) -> &'s Cases<'s> {
        &self.prepared.cases
    }

    /// The condition reads only params.
    pub fn cases_where(&self, condition: ExprId) -> Result<CaseSet> {
        self.prepared.space.cases_where(condition)
    }

    /// For a user's question, which gets only the engines that the user chose.
    pub fn ask(&self, query: Query<'s>) -> Inquiry<'s> {
        self.inquire(query, false)
    }

    fn inquire(&self, query: Query<'s>, may_stand_in: bool) -> Inquiry<'s> {
        let request = self.request(query.into());
        let (mut searches, mut refusal) = (Vec::<(_, Share, Box<dyn Search>)>::new(), None);
        for entry in &self.engines {
            if !entry.only_stands_in || may_stand_in && searches.is_empty() {
                match entry.engine.ask(&request) {
                    Ok(search) if search.has_a_head_start() => {
                        searches.insert(0, (entry.name, entry.share, search));
                    }
                    Ok(search) => searches.push((entry.name, entry.share, search)),
                    Err(_) if entry.share == Share::Refuting => {}
                    Err(why) => _ = refusal.get_or_insert(why),
                }
            }
        }
        Inquiry { query: request.query, searches, least_states: 0, refusal }
    }

    /// For what has to be known besides the questions. BDDs stand in for an engine that cannot tell.
    pub fn solve(&self, query: Query<'s>) -> Result<Solution<'s>> {
        self.solve_within(query, u64::MAX)?.ok_or(Error::OutOfEffort)
    }

    /// Gives up after about this effort. No other query may be open.
    pub fn solve_within(&self, query: Query<'s>, most: u64) -> Result<Option<Solution<'s>>> {
        self.stage.fetch_add(1, Ordering::Relaxed);
        let mut inquiry = self.inquire(query, true);
        self.stage.fetch_add(1, Ordering::Relaxed);
        let mut turns = turns().take_while(|&effort| effort <= most);
        turns.find_map(|effort| inquiry.advance(Turn { effort, open: 1 }).transpose()).transpose()
    }

    /// For a goal that is met in no case, the two files of its proof, if it is of safety.
    pub fn certificate(&self, solution: &Solution<'s>, name: &str) -> Result<Option<[Vec<u8>; 2]>> {
        let invariant = || solution.examine(|paths| paths.invariant(solution.goal()));
        agentc_sat::certificate(
            self.problem(),
            self.cases(),
            &self.request(solution.query.clone()),
            name,
            invariant,
        )
    }

    /// For the verdicts of a question whose query this is, if its cone of influence settles them.
    pub fn fingerprint(&self, query: Query<'s>, question: &Question) -> Option<agentc_base::Key> {
        agentc_engine::fingerprint(self.problem(), &self.request(query.into()), question)
    }

    fn request(&self, query: Arc<Query<'s>>) -> Request<'s> {
        let (cases, stage) = (self.searched.clone(), self.stage.load(Ordering::Relaxed));
        Request { query, cases, is_fair_everywhere: self.is_fair_everywhere, stage }
    }

    pub fn count_states(&self) -> Result<(StateCounts, Choice)> {
        let (mut engines, mut least) = (Vec::from_iter(&self.engines), 0);
        for effort in turns() {
            for entry in std::mem::take(&mut engines) {
                let is_needless = entry.only_stands_in && !engines.is_empty();
                let effort =
                    entry.share.of(Turn { effort, open: 0 }, least).filter(|_| !is_needless);
                match effort.map(|it| entry.engine.count_states(&self.searched, it)) {
                    Some(Ok(Counted::Exactly(counts))) => return Ok((counts, entry.name)),
                    Some(Ok(Counted::AtLeast(count))) => least = least.max(count),
                    Some(Err(Error::Beyond(_))) => continue,
                    Some(Err(error)) => return Err(error),
                    None => {}
                }
                engines.push(entry);
            }
        }
        Err(Error::OutOfEffort)
    }
}

impl<'s> Inquiry<'s> {
    /// Gives each engine a turn, until one has a verdict. It fails once all of them have given up.
    pub fn advance(&mut self, turn: Turn) -> Result<Option<Solution<'s>>> {
        for (engine, share, mut search) in std::mem::take(&mut self.searches) {
            let effort = if search.has_a_head_start() {
                Some(turn.effort)
            } else {
                share.of(turn, self.least_states)
            };
            let outcome = effort.map_or(Ok(None), |effort| search.advance(effort));
            self.least_states = self.least_states.max(search.least_states());
            match outcome {
                Ok(None) => self.searches.push((engine, share, search)),
                Ok(Some(verdict)) => {
                    return Ok(Some(Solution {
                        query: self.query.clone(),
                        verdict,
                        engine,
                        search,
                    }));
                }
                Err(stop @ Error::Stopped(_)) => return Err(stop),
                Err(_) if share == Share::Refuting => {}
                Err(why) => _ = self.refusal.get_or_insert(why),
            }
        }
        self.refusal.clone().filter(|_| self.searches.is_empty()).map_or(Ok(None), Err)
    }
}

impl Solution<'_> {
    /// The first goal.
    pub fn goal(&self) -> NodeId {
        self.query.goals()[0]
    }

    /// The cases that meet the first goal.
    pub fn met(&self) -> &CaseSet {
        &self.verdict.met[0]
    }

    /// Goes on to its paths, with an effort in proportion to what the verdict took.
    pub fn examine<T>(&self, work: impl FnOnce(&dyn Paths) -> Result<T>) -> Result<T> {
        self.examine_within(self.verdict.effort.saturating_mul(8).max(1 << 23), work)
    }

    pub fn examine_within<T>(
        &self,
        effort: u64,
        work: impl FnOnce(&dyn Paths) -> Result<T>,
    ) -> Result<T> {
        let (mut work, mut result) = (Some(work), None);
        self.search.examine(effort, &mut |paths| {
            result = work.take().map(|work| work(paths)).transpose()?;
            Ok(())
        })?;
        result.ok_or(Error::Lost)
    }
}
