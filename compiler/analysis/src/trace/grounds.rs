//! Why a condition has its value: the few facts, present and past, that settle it.
//!
//! A true `and` needs all its operands and a true `or` only one. A latch stands for the facts that
//! settled its `next` a tick ago, and those are kept beside it as the run goes on. So "it saw food
//! at tick 0" is at hand a million ticks later, though no earlier state is.

use agentc_rules::{AgentId, Domain, Evaluator, Expr, ExprId, Model, Role, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::listed;

/// More than this many facts explain nothing to a reader.
const MOST_FACTS: usize = 8;

pub(super) struct Grounds<'m> {
    model: &'m Model,
    phrases: FxHashMap<(AgentId, ExprId), Topic<'m>>,
    latches: Vec<VarId>,
    stored: FxHashMap<VarId, Vec<Fact<'m>>>,
    reads_locals: FxHashMap<ExprId, bool>,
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
    Percept(&'m str, &'m Domain),
    Sensed(&'m str),
    Variable(VarId),
}

struct Search<'s, 'm> {
    agent: AgentId,
    tick: usize,
    evaluator: Evaluator<'s>,
    seen: FxHashSet<ExprId>,
    facts: Vec<Fact<'m>>,
}

impl<'m> Grounds<'m> {
    pub fn new(model: &'m Model) -> Self {
        let mut phrases = FxHashMap::default();
        for (at, agent) in model.agents.iter().enumerate() {
            let percepts = agent.percepts.iter().map(|percept| match percept.sensed {
                ExprId::TRUE => (percept.value, Topic::Percept(&percept.name, &percept.domain)),
                sensed => (sensed, Topic::Sensed(&percept.name)),
            });
            // What is remembered is better told by the facts behind it.
            let is_present = |id| model.latches_of([id]).is_empty();
            let written = agent
                .phrases
                .iter()
                .filter(|(expr, _)| is_present(*expr))
                .map(|(expr, text)| (*expr, Topic::Phrase(text)));
            for (expr, topic) in percepts.chain(written) {
                if !model.exprs.is_constant(expr) {
                    phrases.entry((AgentId(at as u32), expr)).or_insert(topic);
                }
            }
        }
        let latches = model.var_ids().filter(|&var| model[var].role == Role::Memory).collect();
        Self {
            model,
            phrases,
            latches,
            stored: FxHashMap::default(),
            reads_locals: FxHashMap::default(),
        }
    }

    /// The facts that settle these conditions for the agent.
    pub fn of(
        &mut self,
        agent: AgentId,
        conditions: impl IntoIterator<Item = ExprId>,
        state: &[i64],
        tick: usize,
    ) -> Vec<Fact<'m>> {
        let evaluator = Evaluator::new(&self.model.exprs, state);
        let mut search =
            Search { agent, tick, evaluator, seen: FxHashSet::default(), facts: Vec::new() };
        conditions.into_iter().for_each(|condition| self.visit(condition, &mut search));
        search.facts.sort_by_key(|fact| (fact.last, fact.first));
        search.facts
    }

    /// Notes, for a finished tick, why each latch is about to get its value.
    pub fn store_latches(&mut self, state: &[i64], tick: usize) {
        let model = self.model;
        let latches = std::mem::take(&mut self.latches);
        let owned = latches.iter().filter_map(|&var| Some((var, model[var].agent?)));
        self.stored =
            owned.map(|(var, agent)| (var, self.of(agent, model[var].next, state, tick))).collect();
        self.latches = latches;
    }

    fn visit(&mut self, id: ExprId, search: &mut Search<'_, 'm>) {
        let model = self.model;
        if search.facts.len() >= MOST_FACTS || !search.seen.insert(id) {
            return;
        }
        let tick = search.tick;
        let mut note = |topic| {
            let value = search.evaluator.int(id);
            add(&mut search.facts, Fact { topic, value, first: tick, last: tick });
        };
        if let Some(&topic) = self.phrases.get(&(search.agent, id)) {
            return note(topic);
        }
        match &model.exprs[id] {
            Expr::Var(var) => match model[*var].role {
                Role::Memory | Role::Monitor => {
                    let stored = self.stored.get(var).into_iter().flatten();
                    stored.for_each(|fact| add(&mut search.facts, *fact));
                }
                Role::Param { .. } | Role::World | Role::Agent | Role::Performs(_) => {
                    note(Topic::Variable(*var));
                }
                Role::Percept | Role::Awake | Role::Control | Role::Preparation => {}
            },
            node @ (Expr::And(all) | Expr::Or(all)) => {
                let deciding = matches!(node, Expr::Or(_));
                let known: Vec<ExprId> =
                    all.iter().copied().filter(|&a| !self.reads_local(a)).collect();
                match known.iter().find(|&&a| search.evaluator.holds(a) == deciding) {
                    Some(&enough) => self.visit(enough, search),
                    None => known.into_iter().for_each(|a| self.visit(a, search)),
                }
            }
            Expr::If(condition, yes, no) if !self.reads_local(*condition) => {
                let taken = if search.evaluator.holds(*condition) { yes } else { no };
                self.visit(*condition, search);
                self.visit(*taken, search);
            }
            Expr::Select(position, entries) if !self.reads_local(*position) => {
                let taken = entries.get(search.evaluator.int(*position) as usize);
                self.visit(*position, search);
                taken.into_iter().for_each(|&entry| self.visit(entry, search));
            }
            Expr::If(..) | Expr::Select(..) => {}
            other => other.for_each_operand(|operand| self.visit(operand, search)),
        }
    }

    /// The value of a local is gone by the time that a decision is explained.
    fn reads_local(&mut self, id: ExprId) -> bool {
        let model = self.model;
        if model.locals.is_empty() {
            return false;
        }
        if let Some(&known) = self.reads_locals.get(&id) {
            return known;
        }
        let mut reads = matches!(model.exprs[id], Expr::Local(_));
        model.exprs[id].for_each_operand(|operand| reads = reads || self.reads_local(operand));
        self.reads_locals.insert(id, reads);
        reads
    }

    /// The facts as one clause, told from the given tick.
    pub fn clause(&self, facts: &[Fact<'m>], tick: usize) -> String {
        let clauses: Vec<String> = facts.iter().map(|fact| fact.words(self.model, tick)).collect();
        listed(&clauses, "and", MOST_FACTS)
    }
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
    pub fn variable(&self) -> Option<VarId> {
        if let Topic::Variable(var) = self.topic { Some(var) } else { None }
    }

    fn words(&self, model: &Model, now: usize) -> String {
        let holds = self.value != 0;
        let what = match self.topic {
            Topic::Percept(name, domain) => seen(name, domain, self.value),
            Topic::Sensed(name) if holds => format!("it could see {name}"),
            Topic::Sensed(name) => format!("it could not see {name}"),
            Topic::Phrase(text) => phrase(text, holds),
            Topic::Variable(var) => {
                let variable = &model[var];
                let value = variable.domain.show(self.value);
                match variable.role {
                    Role::Param { .. } => return format!("{} is {value}", variable.name),
                    Role::World => seen(&variable.name, &variable.domain, self.value),
                    Role::Performs(action) if holds => format!("it did {}", model[action].name),
                    Role::Performs(action) => format!("it did not do {}", model[action].name),
                    _ => format!("{} was {value}", variable.name),
                }
            }
        };
        match (self.first, self.last) {
            (first, _) if first == now => what,
            (first, last) if first == last => match what.strip_prefix("it saw ") {
                Some(sight) => format!("it remembered {sight} from tick {first}"),
                None => format!("{what} at tick {first}"),
            },
            (first, last) if last == now => format!("{what} from tick {first} on"),
            (first, last) => format!("{what} in ticks {first} to {last}"),
        }
    }
}

fn seen(name: &str, domain: &Domain, value: i64) -> String {
    match domain {
        Domain::Bool if value != 0 => format!("it saw {name}"),
        Domain::Bool => format!("it saw no {name}"),
        Domain::Range { .. } | Domain::Enum(_) => format!("it saw {name} = {}", domain.show(value)),
    }
}

/// What a latch holds, to follow "remembers": `seeing food[p1]`, or else its formula.
pub(super) fn recollection(agent: &str, latch: &str) -> String {
    let name = latch.strip_prefix(agent).and_then(|rest| rest.strip_prefix('.')).unwrap_or(latch);
    let formula = operand("previously", name).unwrap_or(name.trim_start_matches("ticks left of "));
    let uncontradicted = formula.split_once(" since ").and_then(|(kept, start)| {
        let sight = operand("observed", start)?;
        (operand("not observed", kept)?.strip_prefix("not ") == Some(sight)).then_some(sight)
    });
    let sight = uncontradicted.or_else(|| operand("observed", operand("once", formula)?));
    sight.map_or_else(|| formula.to_owned(), |sight| format!("seeing {sight}"))
}

/// The text between the brackets, if the whole is one call of this name.
fn operand<'t>(name: &str, text: &'t str) -> Option<&'t str> {
    let inner = text.strip_prefix(name)?.strip_prefix('(')?.strip_suffix(')')?;
    let step = |depth: u32, letter| match letter {
        '(' => Some(depth + 1),
        ')' => depth.checked_sub(1),
        _ => Some(depth),
    };
    inner.chars().try_fold(0, step).map(|_| inner)
}

/// A condition in the specification's words, put plainly if it is a single `observed`.
fn phrase(text: &str, holds: bool) -> String {
    let Some(inner) = operand("observed", text) else { return format!("{text} was {holds}") };
    match (inner.strip_prefix("not ").filter(|name| !name.contains(' ')), holds) {
        (Some(name), true) => format!("it saw no {name}"),
        (Some(name), false) => format!("it did not see {name} absent"),
        (None, true) => format!("it saw {inner}"),
        (None, false) => format!("it did not see {inner}"),
    }
}
