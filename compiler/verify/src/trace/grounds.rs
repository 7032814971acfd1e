//! Why a condition has its value: the few facts, present and past, that settle it.
//!
//! A true `and` needs all its operands and a true `or` only one. A latch stands for the facts that
//! settled its `next` a tick ago, and those are kept beside it as the run goes on. So "it saw food
//! at tick 0" is at hand a million ticks later, though no earlier state is. In the same way a `let`
//! stands for the facts that settled its value when it ran.

use agentc_base::listed;
use agentc_rules::{
    AgentId, Domain, Evaluator, Expr, ExprId, LocalId, Model, Number, Phrase, Role, VarId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::sightings::Sightings;

/// More than this many facts explain nothing to a reader.
const MOST_FACTS: usize = 8;

pub(super) struct Grounds<'m> {
    model: &'m Model,
    /// Each with the locals that it reads.
    phrases: FxHashMap<(AgentId, ExprId), (Topic<'m>, Vec<LocalId>)>,
    latches: Vec<VarId>,
    stored: FxHashMap<VarId, Vec<Fact<'m>>>,
    bound: FxHashMap<LocalId, Vec<Fact<'m>>>,
}

/// The point of a run at which an agent reads a condition.
#[derive(Clone, Copy)]
pub(super) struct Moment<'s> {
    pub agent: AgentId,
    pub tick: usize,
    pub state: &'s [i64],
    pub locals: &'s [Number],
}

/// Something had this value in each of these ticks.
#[derive(Clone, Copy)]
pub(super) struct Fact<'m> {
    topic: Topic<'m>,
    value: i64,
    first: usize,
    last: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Topic<'m> {
    Phrase(&'m str),
    /// That this condition is observed.
    Observed(&'m str),
    Percept(&'m str, &'m Domain),
    Sensed(&'m str),
    /// That a percept which is not always sensed is seen with this value.
    Sighting(&'m str, bool),
    Variable(VarId),
}

struct Search<'s, 'm> {
    moment: Moment<'s>,
    evaluator: Evaluator<'s>,
    seen: FxHashSet<ExprId>,
    facts: Vec<Fact<'m>>,
}

impl<'s> Moment<'s> {
    pub fn evaluator(self, model: &'s Model) -> Evaluator<'s> {
        Evaluator::new(&model.exprs, self.state).with_locals(self.locals)
    }
}

impl<'m> Grounds<'m> {
    pub fn new(model: &'m Model) -> Self {
        let mut phrases = FxHashMap::default();
        for (at, agent) in model.agents.iter().enumerate() {
            // Where a sight depends on what is always seen, the agent may be testing just that.
            let always: FxHashSet<ExprId> = agent
                .percepts
                .iter()
                .filter(|it| it.sensed == ExprId::TRUE)
                .map(|it| it.value)
                .collect();
            let is_own_test = |sensed| {
                model
                    .exprs
                    .closure([sensed])
                    .iter()
                    .all(|id| !matches!(model.exprs[*id], Expr::Var(_)) || always.contains(id))
            };
            let percepts = agent.percepts.iter().filter_map(|percept| match percept.sensed {
                ExprId::TRUE => {
                    Some((percept.value, Topic::Percept(&percept.name, &percept.domain)))
                }
                sensed
                    if is_own_test(sensed)
                        && !always.iter().any(|&seen| {
                            sensed == seen || model.exprs[sensed] == Expr::Not(seen)
                        }) =>
                {
                    None
                }
                sensed => Some((sensed, Topic::Sensed(&percept.name))),
            });
            // What is remembered is better told by the facts behind it.
            let is_present = |id| model.latches_of([id]).is_empty();
            let sightings = Sightings::new(&model.exprs, agent);
            let topic = |Phrase { expr, text, sight, .. }: &'m Phrase| match sightings.of(*expr) {
                // The percept's own value tells it.
                Some((percept, _)) if percept.sensed == ExprId::TRUE => None,
                Some((percept, value)) => Some((*expr, Topic::Sighting(&percept.name, value))),
                None => {
                    Some((*expr, sight.as_deref().map_or(Topic::Phrase(text), Topic::Observed)))
                }
            };
            let written =
                agent.phrases.iter().filter(|phrase| is_present(phrase.expr)).filter_map(topic);
            for (expr, topic) in percepts.chain(written) {
                if !model.exprs.is_constant(expr) {
                    let entry = phrases.entry((AgentId(at as u32), expr));
                    entry.or_insert_with(|| (topic, locals_of(model, expr)));
                }
            }
        }
        let latches = model.with_role(Role::Memory).collect();
        Self { model, phrases, latches, stored: FxHashMap::default(), bound: FxHashMap::default() }
    }

    /// The facts that settle these conditions for the agent.
    pub fn of(
        &self,
        conditions: impl IntoIterator<Item = ExprId>,
        moment: Moment<'_>,
    ) -> Vec<Fact<'m>> {
        let evaluator = moment.evaluator(self.model);
        let mut search =
            Search { moment, evaluator, seen: FxHashSet::default(), facts: Vec::new() };
        conditions.into_iter().for_each(|condition| self.visit(condition, &mut search));
        search.facts.sort_by_key(|fact| (fact.last, fact.first));
        search.facts
    }

    /// Notes, for a finished tick, why each latch is about to get its value.
    pub fn store_latches(&mut self, state: &[i64], tick: usize) {
        let model = self.model;
        let owned = self.latches.iter().filter_map(|&var| Some((var, model[var].agent?)));
        let facts = |(var, agent): (VarId, AgentId)| {
            (var, self.of(model[var].next, Moment { agent, tick, state, locals: &[] }))
        };
        self.stored = owned.map(facts).collect();
    }

    /// Notes why a `let` is getting its value.
    pub fn bind(&mut self, local: LocalId, value: ExprId, moment: Moment<'_>) {
        self.bound.insert(local, self.of([value], moment));
    }

    fn visit(&self, id: ExprId, search: &mut Search<'_, 'm>) {
        let model = self.model;
        if search.facts.len() >= MOST_FACTS || !search.seen.insert(id) {
            return;
        }
        let Moment { agent, tick, .. } = search.moment;
        let mut note = |topic| {
            let value = search.evaluator.int(id);
            add(&mut search.facts, Fact { topic, value, first: tick, last: tick });
        };
        if let Some((topic, locals)) = self.phrases.get(&(agent, id)) {
            note(*topic);
            return locals.iter().for_each(|local| search.take_over(self.bound.get(local)));
        }
        match &model.exprs[id] {
            Expr::Local(local) => search.take_over(self.bound.get(local)),
            Expr::Var(var) => match model[*var].role {
                Role::Memory | Role::Monitor => search.take_over(self.stored.get(var)),
                Role::Param { .. }
                | Role::Continuous
                | Role::World
                | Role::Agent
                | Role::Performs(_)
                | Role::Received => {
                    note(Topic::Variable(*var));
                }
                Role::Percept | Role::Awake | Role::Control | Role::Preparation => {}
                Role::Inbox | Role::Outbox | Role::Happens => {}
            },
            node @ (Expr::And(all) | Expr::Or(all)) => {
                let deciding = matches!(node, Expr::Or(_));
                match all.iter().find(|&&a| search.evaluator.holds(a) == deciding) {
                    Some(&enough) => self.visit(enough, search),
                    None => all.iter().for_each(|&a| self.visit(a, search)),
                }
            }
            Expr::If(condition, yes, no) => {
                let taken = if search.evaluator.holds(*condition) { yes } else { no };
                self.visit(*condition, search);
                self.visit(*taken, search);
            }
            Expr::Select(position, entries) => {
                let taken = entries.get(search.evaluator.int(*position) as usize);
                self.visit(*position, search);
                taken.into_iter().for_each(|&entry| self.visit(entry, search));
            }
            other => other.for_each_operand(|operand| self.visit(operand, search)),
        }
    }

    /// The facts as one clause, told from the given tick.
    pub fn clause(&self, facts: &[Fact<'m>], tick: usize) -> String {
        let earlier = std::iter::once(None).chain(facts.iter().map(Some));
        let clauses: Vec<String> = facts
            .iter()
            .zip(earlier)
            .map(|(fact, earlier)| fact.words(self.model, tick, earlier))
            .collect();
        listed(&clauses, "and", MOST_FACTS)
    }
}

impl<'m> Search<'_, 'm> {
    fn take_over(&mut self, facts: Option<&Vec<Fact<'m>>>) {
        facts.into_iter().flatten().for_each(|fact| add(&mut self.facts, *fact));
    }
}

fn locals_of(model: &Model, id: ExprId) -> Vec<LocalId> {
    let local = |id| if let Expr::Local(local) = model.exprs[id] { Some(local) } else { None };
    model.exprs.closure([id]).into_iter().filter_map(local).collect()
}

/// Adds a fact, joining it to the same fact about neighbouring ticks.
fn add<'m>(facts: &mut Vec<Fact<'m>>, new: Fact<'m>) {
    let joins = |old: &&mut Fact<'m>| {
        (old.topic, old.value) == (new.topic, new.value)
            && old.first <= new.last + 1
            && new.first <= old.last + 1
    };
    if let Some(old) = facts.iter_mut().find(joins) {
        (old.first, old.last) = (old.first.min(new.first), old.last.max(new.last));
    } else if facts.len() < MOST_FACTS {
        facts.push(new);
    }
}

impl Fact<'_> {
    /// The variable and its value, if it is about one.
    pub fn variable(&self) -> Option<(VarId, i64)> {
        if let Topic::Variable(var) = self.topic { Some((var, self.value)) } else { None }
    }

    pub fn shares_topic(&self, other: &Self) -> bool {
        self.topic == other.topic
    }

    /// What the agent saw, if that is what the fact says: `no food[p1]`, `room = hall`.
    fn sight(&self, model: &Model) -> Option<String> {
        let seen = |name: &str, domain: &Domain, value: i64| match domain {
            Domain::Bool if value != 0 => name.to_owned(),
            Domain::Bool => format!("no {name}"),
            _ => format!("{name} = {}", domain.show(value)),
        };
        match self.topic {
            Topic::Percept(name, domain) => Some(seen(name, domain, self.value)),
            Topic::Variable(var) if model[var].role == Role::World => {
                Some(seen(&model[var].name, &model[var].domain, self.value))
            }
            _ if self.value == 0 => None,
            Topic::Sighting(name, value) => Some(seen(name, &Domain::Bool, value.into())),
            Topic::Observed(condition) => Some(condition.to_owned()),
            Topic::Phrase(_) | Topic::Sensed(_) | Topic::Variable(_) => None,
        }
    }

    /// `earlier` is the fact that is told just before it.
    fn words(&self, model: &Model, now: usize, earlier: Option<&Self>) -> String {
        let follows = |topic| earlier.is_some_and(|fact| fact.topic == topic && fact.value != 0);
        let holds = self.value != 0;
        let sight = match self.topic {
            Topic::Sighting(name, value) if !holds && follows(Topic::Sighting(name, !value)) => {
                Some("nothing to the contrary".to_owned())
            }
            _ => self.sight(model),
        };
        let what = match (&sight, self.topic) {
            (Some(sight), _) => format!("it saw {sight}"),
            (None, Topic::Sensed(name)) if holds => format!("it could see {name}"),
            (None, Topic::Sensed(name)) => format!("it could not see {name}"),
            (None, Topic::Sighting(name, false)) => format!("it did not see {name} = false"),
            (
                None,
                Topic::Sighting(name, true) | Topic::Observed(name) | Topic::Percept(name, _),
            ) => {
                format!("it did not see {name}")
            }
            (None, Topic::Phrase(text)) => format!("{text} was {holds}"),
            (None, Topic::Variable(var)) => {
                let variable = &model[var];
                let value = variable.domain.show(self.value);
                match variable.role {
                    Role::Param { .. } => return format!("{} is {value}", variable.name),
                    Role::Received if variable.domain.none() == Some(self.value) => {
                        "it took no message".to_owned()
                    }
                    Role::Received => format!("it took {value}"),
                    Role::Performs(action) if holds => format!("it did {}", model[action].name),
                    Role::Performs(action) => format!("it did not do {}", model[action].name),
                    _ => format!("{} was {value}", variable.name),
                }
            }
        };
        match (self.first, self.last) {
            (first, _) if first == now => what,
            (first, last) if first == last => match sight {
                Some(sight) => format!("it remembered {sight} from tick {first}"),
                None => format!("{what} at tick {first}"),
            },
            (first, last) if last == now => format!("{what} from tick {first} on"),
            (first, last) => format!("{what} in ticks {first} to {last}"),
        }
    }
}
