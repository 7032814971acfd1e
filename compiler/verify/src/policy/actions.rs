//! A table of decisions in place of the actor's program.
//!
//! The first row that matches applies, and an unknown cell matches anything. Rows with the same
//! cells form a distribution.

use agentc_base::{Diagnostic, Files, Span};
use agentc_logs::{Log, Row, parse_value};
use agentc_rules::{
    ActionId, ActorFault, AgentId, Arm, Block, Evaluator, ExprId, FileName, Local, LocalId, Model,
    Real, Role, State, Statement, VarId, parse_decimal,
};
use indexmap::{IndexMap, IndexSet};
use num_traits::{One, Signed, Zero};

use crate::intention::scene::require;
use crate::policy::lookup::{Pattern, lookup};
use crate::words::{IntentionMistake, PolicyMistake};

/// The headers that a table may have besides the specification's names and the actor's percepts.
const ACTION: &str = "action";
const PROBABILITY: &str = "probability";

pub struct Table {
    pub path: String,
    span: Span,
    actor: AgentId,
    keys: Vec<Key>,
    /// The number of the column of actions.
    column: usize,
    /// The line of each pattern's first row, and its position in `decisions`.
    rules: IndexMap<Pattern, (usize, usize)>,
    decisions: IndexSet<Decision>,
}

#[derive(Clone, Copy)]
enum Key {
    Variable(VarId),
    /// By its position among the actor's.
    Percept(usize),
}

/// Positive chances that sum to 1.
type Decision = Vec<(Option<ActionId>, Real)>;

type Refusal = Box<Diagnostic>;

impl Table {
    pub fn read(
        model: &Model,
        files: &dyn Files,
        name: &FileName,
        actor: AgentId,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self, Refusal> {
        let path = model.path_of(name);
        let percepts = model[actor].percepts.iter().map(|percept| percept.name.as_str());
        let headers: Vec<&str> = [PROBABILITY, ACTION].into_iter().chain(percepts).collect();
        let named = |error: Diagnostic| Box::new(error.label(name.span, "the policy"));
        let column = |log: &Log<'_>| {
            log.columns().iter().find(|column| column.agent == Some(actor)).map(|at| at.number)
        };
        let mut renamed;
        let mut log = Log::open_table(model, files, &path, &headers).map_err(named)?;
        if column(&log).is_none() && log.has_extra(1) {
            renamed = model.clone();
            renamed.agents[actor.0 as usize].name = ACTION.to_owned();
            log = Log::open_table(&renamed, files, &path, &headers).map_err(named)?;
        }
        let mut table = Table {
            path: path.display().to_string(),
            span: name.span,
            actor,
            keys: Vec::new(),
            column: column(&log).unwrap_or(0),
            rules: IndexMap::new(),
            decisions: IndexSet::new(),
        };
        if table.column == 0 {
            return Err(table.refuse(1, PolicyMistake::NoActions { actor: &model[actor].name }));
        }
        for column in log.columns().iter().filter(|column| column.agent != Some(actor)) {
            if column.agent.is_some() {
                return Err(table.refuse(1, PolicyMistake::AnotherAgent { agent: &column.header }));
            }
            table.keys.extend(column.variables.iter().copied().map(Key::Variable));
        }
        let seen = (0..model[actor].percepts.len()).filter(|at| log.has_extra(at + 2));
        table.keys.extend(seen.map(Key::Percept));

        let mut groups: IndexMap<Pattern, (usize, Decision)> = IndexMap::new();
        while let Some(row) =
            log.next_row().inspect_err(|_| warnings.extend(log.warnings())).map_err(named)?
        {
            let line = row.line.unwrap_or(1);
            let (pattern, action) = (table.pattern(model, &row)?, table.action(model, &row)?);
            let (first, group) = groups.entry(pattern).or_insert((line, Vec::new()));
            if log.has_extra(0) {
                let cell = &row.extra[0];
                let refusal = || table.refuse(line, PolicyMistake::NoChance { line, cell });
                group.push((action, parse_chance(cell).ok_or_else(refusal)?));
            } else if group.is_empty() {
                group.push((action, Real::one()));
            } else if group[0].0 != action {
                return Err(table.refuse(line, PolicyMistake::TwoActions { first: *first, line }));
            }
        }
        for (pattern, (line, group)) in groups {
            let (decision, _) = table.decisions.insert_full(table.normalised(line, group)?);
            table.rules.insert(pattern, (line, decision));
        }
        warnings.extend(log.warnings());
        Ok(table)
    }

    fn pattern(&self, model: &Model, row: &Row) -> Result<Pattern, Refusal> {
        let cell = |key: &Key| match *key {
            Key::Variable(var) => {
                Ok(row.values.iter().find(|cell| cell.0 == var).map(|cell| cell.1))
            }
            Key::Percept(at) => {
                let (percept, line) = (&model[self.actor].percepts[at], row.line.unwrap_or(1));
                parse_value(&percept.domain, &row.extra[at + 2]).map_err(|cause| {
                    self.refuse(line, PolicyMistake::NoValue { line, column: &percept.name, cause })
                })
            }
        };
        self.keys.iter().map(cell).collect()
    }

    fn action(&self, model: &Model, row: &Row) -> Result<Option<ActionId>, Refusal> {
        let cells = row.values.iter().filter_map(|&(var, value)| match model[var].role {
            Role::Performs(action) => Some((value != 0).then_some(action)),
            _ => None,
        });
        let (line, cells) = (row.line.unwrap_or(1), cells.collect::<Vec<_>>());
        let done: Vec<ActionId> = cells.iter().flatten().copied().collect();
        if done.len() > 1 || cells.len() < model[self.actor].actions.len() {
            return Err(self.refuse(line, PolicyMistake::NoAction { line }));
        }
        Ok(done.first().copied())
    }

    /// Exported chances are rounded, so a sum within a thousandth of 1 is scaled to it.
    fn normalised(&self, line: usize, mut group: Decision) -> Result<Decision, Refusal> {
        let total: Real = group.iter().map(|(_, chance)| chance).sum();
        if (&total - Real::one()).abs() > Real::new(1.into(), 1000.into()) {
            return Err(self.refuse(line, PolicyMistake::WrongSum { line, total: &total }));
        }
        group.retain(|(_, chance)| !chance.is_zero());
        group.iter_mut().for_each(|(_, chance)| *chance /= &total);
        Ok(group)
    }

    fn refuse(&self, line: usize, mistake: PolicyMistake<'_>) -> Refusal {
        let error = mistake.worded().label(self.span, "the policy");
        Box::new(error.outside(&self.path, line, self.column.max(1)))
    }

    /// What its columns are compared with. A percept that was not sensed has a value that no cell has.
    pub fn keys(&self, model: &mut Model) -> Vec<ExprId> {
        let expr = |key: &Key| match *key {
            Key::Variable(var) => model.read(var),
            Key::Percept(at) => {
                let percept = &model.agents[self.actor.0 as usize].percepts[at];
                let unsensed = model.exprs.int(percept.domain.bounds().0 - 1);
                model.exprs.if_else(percept.sensed, percept.value, unsensed)
            }
        };
        self.keys.iter().map(expr).collect()
    }

    /// The statements that make the actor's decision. It needs no row where it can only do nothing.
    pub fn decide(
        &self,
        model: &mut Model,
        actor: AgentId,
        options: &[(Option<ActionId>, ExprId)],
    ) -> Block {
        let can_act = model.exprs.or(options[1..].iter().map(|option| option.1));
        let hole = require(model.exprs.not(can_act), ActorFault::HoleInPolicy, self.span);
        [model.perform_nothing(actor, self.span), self.choose(model, Vec::new(), vec![hole])]
            .concat()
    }

    /// Replaces what the actor has decided to do, wherever a row fits.
    pub fn overrule(&self, model: &mut Model) {
        let block = self.choose(model, model.perform_nothing(self.actor, self.span), Vec::new());
        let awake = model[self.actor].awake.map_or(ExprId::TRUE, |var| model.read(var));
        model.agents[self.actor.index()].decide.push(Statement::If {
            arms: vec![Arm::plain(awake, block, self.span)],
            otherwise: Vec::new(),
        });
    }

    /// Runs `first` and then the row that fits, or else `hole`.
    fn choose(&self, model: &mut Model, first: Block, hole: Block) -> Block {
        let (mut block, mut keys) = (Vec::new(), self.keys(model));
        for (key, expr) in self.keys.iter().zip(&mut keys) {
            if let Key::Percept(_) = key {
                *expr = stored(model, *expr, &mut block);
            }
        }
        let rules = Vec::from_iter(
            self.rules.iter().map(|(pattern, (_, decision))| (pattern, *decision as i64)),
        );
        let chosen = lookup(&mut model.exprs, &keys, &rules, self.decisions.len() as i64);
        let chosen = stored(model, chosen, &mut block);
        let mut bodies = Vec::new();
        for decision in &self.decisions {
            let mut arms = Vec::new();
            for (action, chance) in decision {
                let body = action.iter().map(|&action| model.perform(action, self.span)).collect();
                arms.push(Arm::plain(model.exprs.number(chance.clone()), body, self.span));
            }
            let body = match &mut arms[..] {
                [only] => std::mem::take(&mut only.body),
                _ => vec![Statement::Random { arms, span: self.span }],
            };
            bodies.push([first.clone(), body].concat());
        }
        bodies.push(hole);
        block.extend(self.dispatch(model, chosen, 0, &mut bodies));
        block
    }

    /// Runs the body at position `chosen - first`.
    fn dispatch(
        &self,
        model: &mut Model,
        chosen: ExprId,
        first: usize,
        bodies: &mut [Block],
    ) -> Block {
        if let [only] = bodies {
            return std::mem::take(only);
        }
        let (below, above) = bodies.split_at_mut(bodies.len() / 2);
        let middle = first + below.len();
        let bound = model.exprs.int(middle as i64);
        let guard = model.exprs.less(chosen, bound);
        let arms = vec![Arm::plain(guard, self.dispatch(model, chosen, first, below), self.span)];
        vec![Statement::If { arms, otherwise: self.dispatch(model, chosen, middle, above) }]
    }

    fn values(&self, model: &Model, state: &State) -> Vec<Option<i64>> {
        let mut evaluator = Evaluator::new(&model.exprs, state);
        let value = |key: &Key| match *key {
            Key::Variable(var) => Some(state[var.index()]),
            Key::Percept(at) => {
                let percept = &model[self.actor].percepts[at];
                evaluator.holds(percept.sensed).then(|| evaluator.int(percept.value))
            }
        };
        self.keys.iter().map(value).collect()
    }

    pub fn hole(&self, model: &Model, state: &State) -> Diagnostic {
        let cell = |(key, value): (&Key, Option<i64>)| {
            let (name, domain) = match *key {
                Key::Variable(var) => (&model[var].name, &model[var].domain),
                Key::Percept(at) => {
                    let percept = &model[self.actor].percepts[at];
                    (&percept.name, &percept.domain)
                }
            };
            (name.as_str(), value.map(|value| domain.show(value)))
        };
        let cells = self.keys.iter().zip(self.values(model, state)).map(cell).collect();
        IntentionMistake::Hole { path: &self.path, cells }.at(self.span)
    }

    /// Places a diagnostic at the row that applies in this state.
    pub fn at_row_for(&self, diagnostic: Diagnostic, model: &Model, state: &State) -> Diagnostic {
        let values = self.values(model, state);
        let fits =
            |pattern: &Pattern| pattern.iter().zip(&values).all(|(a, b)| a.is_none() || a == b);
        match self.rules.iter().find(|(pattern, _)| fits(pattern)) {
            Some((_, &(line, _))) => diagnostic.outside(&self.path, line, self.column),
            None => diagnostic,
        }
    }
}

/// Puts a value in a new local.
fn stored(model: &mut Model, value: ExprId, block: &mut Block) -> ExprId {
    let (local, sort) = (LocalId(model.locals.len() as u32), model.exprs.sort(value));
    model.locals.push(Local { name: "policy".to_owned(), sort });
    block.push(Statement::Let { local, value });
    model.exprs.local(local, sort)
}

/// `0.25`, `0,25`, `2.5e-1`, `25%` or `1/4`.
fn parse_chance(text: &str) -> Option<Real> {
    let decimal = |text: &str| parse_decimal(&text.trim().to_lowercase().replace(',', "."));
    let (number, divisor) = match text.strip_suffix('%') {
        _ if text.len() > 400 => return None,
        Some(percent) => (percent, "100"),
        None => text.split_once('/').unwrap_or((text, "1")),
    };
    let chance = decimal(number)? / decimal(divisor).filter(Signed::is_positive)?;
    (!chance.is_negative()).then_some(chance)
}
