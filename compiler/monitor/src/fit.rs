//! The cases of which a log is a possible run, and its probability in each.
//!
//! This is the forward algorithm of hidden Markov models (Rabiner, 1989): each group of cases keeps
//! every state that the rows so far allow, with its probability. Where those are too many to list,
//! the group goes on as a set of the symbolic engine, which has no probabilities.
//!
//! Nobody knows how a way would have gone on after a fault. So a group that loses a way to one has
//! no probability, and cannot be ruled out.

use agentc_base::{Budget, Span};
use agentc_report::monitor::{Fit, Mark};
use agentc_rules::{Model, VarId};
use agentc_tape::Tape;

use super::cases::{Cases, MOST_GROUPS, joined};
use super::courses::{self, Course};
use super::execute::{Executor, Stuck, Way, merge};
use super::partial::Partial;
use super::sets::{Belief, Sets};
use super::tick::{Cells, Misfit, Mishap, Rules, Ticks};

/// Ways times variables: how large a list of states may grow.
const MOST_CELLS: usize = 1 << 23;
/// Without a probability to lose, sets take over sooner.
const MOST_UNWEIGHTED_WAYS: usize = 2048;
/// A logged param with more values only narrows the cases; its other values are not listed as ruled out.
const MOST_REFUTED_VALUES: u64 = 64;

pub(super) struct Fitter<'m> {
    model: &'m Model,
    ticks: Ticks<'m>,
    sets: Sets<'m>,
    budget: &'m Budget,
}

/// The fit of one run so far.
pub(super) struct Fitting {
    /// The cases that are reported on.
    whole: Cases,
    groups: Vec<Group>,
    ended: Vec<(Cases, Fit)>,
    /// The faults met, until the caller takes them.
    pub mishaps: Vec<(Mark, Mishap)>,
}

#[derive(Clone)]
struct Group {
    cases: Cases,
    states: States,
    /// An open choice that the log does not settle, and that leaves it no single probability.
    free_choice: Option<Span>,
    /// The last real without a value that was read, and whether a condition has depended on one.
    lacking: (Option<VarId>, bool),
    /// The first fault that cost it a way.
    mishap: Option<(Mark, Mishap)>,
}

#[derive(Clone)]
enum States {
    Listed(Vec<Way>),
    Set(Belief),
}

/// A tick of the log.
pub(super) struct Evidence<'a> {
    pub tick: u64,
    pub cells: &'a Cells,
    /// Where the cell of a variable lies, or the row itself.
    pub mark: &'a dyn Fn(Option<VarId>) -> Mark,
}

/// How many ways may be listed.
pub(super) fn room(model: &Model) -> usize {
    (MOST_CELLS / model.variables.len().max(64)).max(256)
}

impl<'m> Fitter<'m> {
    pub fn new(model: &'m Model, sets: Sets<'m>, budget: &'m Budget) -> Self {
        Self { model, ticks: Ticks::new(model, Rules::All), sets, budget }
    }

    pub fn start(&self) -> Fitting {
        let whole = Cases::all(self.model);
        let way = Way::from(Partial::origin(self.model, &whole));
        let states = States::Listed(vec![way]);
        let groups = vec![Group {
            cases: whole.clone(),
            states,
            free_choice: None,
            lacking: (None, false),
            mishap: None,
        }];
        Fitting { whole, groups, ended: Vec::new(), mishaps: Vec::new() }
    }

    /// Takes in a cell of a param's column.
    pub fn restrict(&self, fitting: &mut Fitting, param: VarId, value: i64, at: Mark) {
        let variable = &self.model[param];
        let lists_others = variable.domain.size() <= MOST_REFUTED_VALUES;
        if !lists_others && fitting.whole.0[param.index()].is_none() {
            fitting.whole = fitting.whole.with(param, value);
            let whole = &fitting.whole;
            let narrowed = |(cases, fit): (Cases, Fit)| Some((cases.meet(whole)?, fit));
            fitting.ended = fitting.ended.drain(..).filter_map(narrowed).collect();
        }
        let reason = format!("the log has {}", variable.with_value(value));
        for group in std::mem::take(&mut fitting.groups) {
            let values = match group.cases.0[param.index()] {
                Some(own) => own..=own,
                None if lists_others => variable.values(),
                None => value..=value,
            };
            for own in values {
                let cases = group.cases.with(param, own);
                if own == value {
                    fitting.groups.push(self.narrowed(&group, param, own));
                } else if cases.meet(&fitting.whole).is_some() {
                    fitting.ended.push((cases, Fit::RuledOut { at, reason: reason.clone() }));
                }
            }
        }
    }

    pub fn advance(&self, fitting: &mut Fitting, evidence: &Evidence<'_>) {
        let mut at = 0;
        while at < fitting.groups.len() && self.budget.check().is_ok() {
            let room = MOST_GROUPS.saturating_sub(fitting.groups.len() + fitting.ended.len());
            let group = &mut fitting.groups[at];
            let lives = match self.follow(group, evidence, &mut fitting.ended, &mut fitting.mishaps)
            {
                Ok(lives) => lives,
                Err(Stuck::Param(param)) if self.model[param].domain.size() <= room as u64 => {
                    let group = group.clone();
                    let parts = self.model[param].values();
                    let parts = parts.map(|value| self.narrowed(&group, param, value));
                    fitting.groups.splice(at..=at, parts);
                    continue;
                }
                Err(Stuck::Param(_) | Stuck::TooManyWays) => match self.as_set(group) {
                    Ok(()) => continue,
                    Err(error) => {
                        fitting.ended.push((group.cases.clone(), Fit::Unknown(error.to_string())));
                        false
                    }
                },
            };
            if lives {
                at += 1;
            } else {
                fitting.groups.remove(at);
            }
        }
    }

    /// Whether some case of the group remains. If it is stuck, the group is as it was.
    fn follow(
        &self,
        group: &mut Group,
        evidence: &Evidence<'_>,
        ended: &mut Vec<(Cases, Fit)>,
        met: &mut Vec<(Mark, Mishap)>,
    ) -> Result<bool, Stuck> {
        let ruled_out = |Misfit { var, reason }, mishap: &Option<(Mark, Mishap)>| match mishap {
            Some((at, mishap)) => Fit::Faulty { at: *at, reason: self.blame(mishap) },
            None => Fit::RuledOut { at: (evidence.mark)(var), reason },
        };
        let ways = match &mut group.states {
            States::Listed(ways) => ways,
            States::Set(belief) => {
                return Ok(match self.sets.advance(belief, &group.cases, evidence) {
                    Ok(lost) => {
                        ended.extend(
                            lost.into_iter()
                                .map(|(cases, why)| (cases, ruled_out(why, &group.mishap))),
                        );
                        !belief.is_empty()
                    }
                    Err(error) => {
                        ended.extend(self.left(group, Fit::Unknown(error.to_string())));
                        false
                    }
                });
            }
        };
        let room = room(self.model);
        let most = group.free_choice.map_or(room, |_| room.min(MOST_UNWEIGHTED_WAYS));
        let mut executor = Executor::new(self.model, most);
        executor.follows_courses = group.free_choice.is_none();
        let (mut next, mut mishaps) = (ways.clone(), Vec::new());
        let misfit = self.ticks.advance(
            &mut executor,
            &mut next,
            evidence.tick,
            evidence.cells,
            &mut mishaps,
        );
        if matches!(misfit, Err(Stuck::TooManyWays))
            && executor.follows_courses
            && let Some(span) = executor
                .free_choice
                .or_else(|| first_open(&next))
                .or_else(|| first_open_variable(self.model, ways))
        {
            give_up_courses(ways);
            group.free_choice = Some(span);
            return self.follow(group, evidence, ended, met);
        }
        let misfit = misfit?;
        for mishap in mishaps {
            let marked = ((evidence.mark)(None), mishap);
            group.mishap.get_or_insert_with(|| marked.clone());
            met.push(marked);
        }
        if let Some(misfit) = misfit {
            ended.push((group.cases.clone(), ruled_out(misfit, &group.mishap)));
            return Ok(false);
        }
        *ways = next;
        if courses::regroup(ways, &mut executor.reals.tape).is_err() || courses::are_ambiguous(ways)
        {
            group.free_choice = first_open(ways);
            give_up_courses(ways);
        }
        group.lacking = (
            executor.reals.lacking.or(group.lacking.0),
            executor.reals.has_guessed || group.lacking.1,
        );
        Ok(true)
    }

    fn blame(&self, Mishap { description, span }: &Mishap) -> String {
        let place = self.model.sources.place(*span);
        format!("the specification has a fault at {place}: {description}")
    }

    fn open(&self, choice: Span) -> Fit {
        Fit::Possible(format!("the choice at {} is not `random`", self.model.sources.place(choice)))
    }

    fn lack(&self, real: VarId) -> String {
        format!("it depends on {}, which has no value", self.model.real_in_words(real))
    }

    fn as_set(&self, group: &mut Group) -> agentc_base::search::Result<()> {
        if let States::Listed(ways) = &group.states {
            group.states = States::Set(self.sets.of(ways.iter().map(|way| &way.state))?);
        }
        Ok(())
    }

    fn narrowed(&self, group: &Group, param: VarId, value: i64) -> Group {
        debug_assert!(self.model.is_param(param));
        let mut part = Group { cases: group.cases.with(param, value), ..group.clone() };
        match &mut part.states {
            States::Listed(ways) => ways.iter_mut().for_each(|way| way.state.set(param, value)),
            States::Set(belief) => self.sets.restrict(belief, param, value),
        }
        part
    }

    /// The cases of a group that are not ruled out, each with this fit.
    fn left(&self, group: &Group, fit: Fit) -> Vec<(Cases, Fit)> {
        let cases = match &group.states {
            States::Listed(_) => Ok(vec![group.cases.clone()]),
            States::Set(belief) => self.sets.cases(belief, &group.cases),
        };
        match cases {
            Ok(cases) => cases.into_iter().map(|cases| (cases, fit.clone())).collect(),
            Err(error) => vec![(group.cases.clone(), Fit::Unknown(error.to_string()))],
        }
    }

    pub fn finish(&self, fitting: Fitting) -> Vec<(Cases, Fit)> {
        let mut all = fitting.ended;
        for group in &fitting.groups {
            let fit = match (self.budget.check(), group.free_choice, &group.states) {
                (Err(stop), ..) => Fit::Unknown(stop.to_string()),
                _ if let Some((_, mishap)) = &group.mishap => Fit::Possible(self.blame(mishap)),
                _ if let (Some(real), true) = group.lacking => Fit::Unknown(self.lack(real)),
                (_, Some(span), _) => self.open(span),
                (_, None, States::Set(_)) => {
                    Fit::Possible("the hidden states or the cases are too many to list".to_owned())
                }
                (_, None, States::Listed(ways)) => {
                    match courses::likelihood(ways, &mut Tape::default()) {
                        Ok(total) if let Some(total) = total.value() => Fit::Likely(total.min(0.0)),
                        Ok(_) => Fit::Possible(
                            group.lacking.0.map_or(String::new(), |real| self.lack(real)),
                        ),
                        Err(_) => self.open(first_open(ways).unwrap_or_default()),
                    }
                }
            };
            all.extend(self.left(group, fit));
        }
        let narrowed = |(cases, fit): (Cases, Fit)| Some((cases.meet(&fitting.whole)?, fit));
        joined(&fitting.whole, all.into_iter().filter_map(narrowed).collect())
    }
}

fn first_open(ways: &[Way]) -> Option<Span> {
    courses::unsettled(ways).first().map(|choice| choice.span)
}

fn first_open_variable(model: &Model, ways: &[Way]) -> Option<Span> {
    let is_open =
        |&var: &VarId| !model.is_param(var) && ways.iter().any(|way| way.state.get(var).is_none());
    model.var_ids().find(is_open).map(|var| model[var].span)
}

fn give_up_courses(ways: &mut Vec<Way>) {
    ways.iter_mut().for_each(|way| way.course = Course::default());
    merge(ways, &mut Tape::default());
}
