//! A table of decisions in place of the actor's program.
//!
//! The first row that matches applies, and an unknown cell matches anything. Rows with the same
//! cells form a distribution. The table becomes a decision tree, so a look-up takes logarithmic time.

use std::collections::BTreeMap;

use agentc_base::{Code, Diagnostic, Files, Span};
use agentc_logs::{Log, Row, parse_value};
use agentc_rules::{
    ActionId, ActorFault, AgentId, Block, Evaluator, ExprId, Exprs, FileName, Local, LocalId,
    Model, Real, Role, State, Statement, VarId, show_number,
};
use indexmap::{IndexMap, IndexSet};
use num_traits::{One, Signed, Zero};
use rustc_hash::FxHashMap;

use super::scene::{arm, perform, perform_nothing, require};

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

pub type Pattern = Vec<Option<i64>>;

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
            let help = format!("add a column `{}` or `{ACTION}`", model[actor].name);
            return Err(table.refuse(1, "the policy has no column of actions", &help));
        }
        for column in log.columns().iter().filter(|column| column.agent != Some(actor)) {
            if column.agent.is_some() {
                let message = format!("the policy cannot depend on what `{}` does", column.header);
                return Err(table.refuse(
                    1,
                    &message,
                    "agents decide at the same time; remove the column",
                ));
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
                let Some(chance) = parse_chance(&row.extra[0]) else {
                    let message = format!("row {line}: `{}` is not a probability", row.extra[0]);
                    return Err(table.refuse(line, &message, "write a number from 0 to 1"));
                };
                group.push((action, chance));
            } else if group.is_empty() {
                group.push((action, Real::one()));
            } else if group[0].0 != action {
                let message =
                    format!("rows {first} and {line} give different actions for the same state");
                let help = format!("remove one, or add a column `{PROBABILITY}`");
                return Err(table.refuse(line, &message, &help));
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
                    let message = format!("row {line}, column `{}`: {cause}", percept.name);
                    self.refuse(line, &message, "write a value, or `?` for any")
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
            let help = "write one action, or leave the cell empty for doing nothing";
            return Err(self.refuse(line, &format!("row {line} does not name one action"), help));
        }
        Ok(done.first().copied())
    }

    /// Exported chances are rounded, so a sum within a thousandth of 1 is scaled to it.
    fn normalised(&self, line: usize, mut group: Decision) -> Result<Decision, Refusal> {
        let total: Real = group.iter().map(|(_, chance)| chance).sum();
        if (&total - Real::one()).abs() > Real::new(1.into(), 1000.into()) {
            let total = show_number(&total);
            let message =
                format!("the probabilities for the state of row {line} sum to {total}, not 1");
            return Err(self.refuse(line, &message, "give a row for each action of that state"));
        }
        group.retain(|(_, chance)| !chance.is_zero());
        group.iter_mut().for_each(|(_, chance)| *chance /= &total);
        Ok(group)
    }

    fn refuse(&self, line: usize, message: &str, help: &str) -> Refusal {
        let error = Diagnostic::new(Code::MalformedPolicy, message)
            .label(self.span, "the policy")
            .help(help);
        Box::new(error.outside(&self.path, line, self.column.max(1)))
    }

    /// What its columns are compared with. A percept that was not sensed has a value that no cell has.
    pub fn keys(&self, model: &mut Model) -> Vec<ExprId> {
        let expr = |key: &Key| match *key {
            Key::Variable(var) => model.exprs.var(var, model.variables[var.index()].domain.sort()),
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
        [perform_nothing(model, actor, self.span), self.choose(model, Vec::new(), vec![hole])]
            .concat()
    }

    /// Replaces what the actor has decided to do, wherever a row fits.
    pub fn overrule(&self, model: &mut Model) {
        let block = self.choose(model, perform_nothing(model, self.actor, self.span), Vec::new());
        let awake = model[self.actor].awake.map_or(ExprId::TRUE, |var| model.read(var));
        model.agents[self.actor.index()].decide.push(Statement::If {
            arms: vec![arm(awake, block, self.span)],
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
                let body = action.iter().map(|&action| perform(model, action, self.span)).collect();
                arms.push(arm(model.exprs.number(chance.clone()), body, self.span));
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
        let arms = vec![arm(guard, self.dispatch(model, chosen, first, below), self.span)];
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
            format!("{name} = {}", value.map_or("?".to_owned(), |value| domain.show(value)))
        };
        let cells: Vec<String> =
            self.keys.iter().zip(self.values(model, state)).map(cell).collect();
        Diagnostic::new(
            Code::PolicyHole,
            format!("`{}` has no row for {}", self.path, cells.join(", ")),
        )
        .label(self.span, "a run from the trace comes to that state")
        .help("add a row for it; a last row with `?` for each value covers all that are left")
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

/// The result of the first rule that fits the keys, as a decision tree.
pub fn lookup(
    exprs: &mut Exprs,
    keys: &[ExprId],
    rules: &[(&Pattern, i64)],
    otherwise: i64,
) -> ExprId {
    Tree { rules, otherwise, exprs, keys, known: FxHashMap::default() }
        .lookup(0, (0..rules.len()).collect())
}

struct Tree<'a> {
    rules: &'a [(&'a Pattern, i64)],
    otherwise: i64,
    exprs: &'a mut Exprs,
    keys: &'a [ExprId],
    known: FxHashMap<(usize, Vec<usize>), ExprId>,
}

impl Tree<'_> {
    /// Among these rules, for the keys from this one on.
    fn lookup(&mut self, key: usize, mut rules: Vec<usize>) -> ExprId {
        let all = self.rules;
        let cells = |rule: usize| &all[rule].0[key..];
        match rules.iter().position(|&rule| cells(rule).iter().all(Option::is_none)) {
            _ if rules.is_empty() => return self.exprs.int(self.otherwise),
            Some(0) => return self.exprs.int(all[rules[0]].1),
            Some(last) => rules.truncate(last + 1),
            None => {}
        }
        let question = (key, rules);
        if let Some(&known) = self.known.get(&question) {
            return known;
        }
        let mut by_value: BTreeMap<Option<i64>, Vec<usize>> = BTreeMap::new();
        question.1.iter().for_each(|&rule| by_value.entry(cells(rule)[0]).or_default().push(rule));
        let any = by_value.remove(&None).unwrap_or_default();
        let otherwise = self.lookup(key + 1, any.clone());
        // Each piece holds from its value up to the next piece's.
        let mut pieces = vec![(i64::MIN, otherwise)];
        for (value, mut rules) in by_value {
            rules.extend(&any);
            rules.sort_unstable();
            let value = value.unwrap_or_default();
            pieces.pop_if(|last| last.0 == value);
            pieces.extend([(value, self.lookup(key + 1, rules)), (value + 1, otherwise)]);
        }
        pieces.dedup_by_key(|piece| piece.1);
        let found = self.search(self.keys[key], &pieces);
        self.known.insert(question, found);
        found
    }

    fn search(&mut self, key: ExprId, pieces: &[(i64, ExprId)]) -> ExprId {
        if let [(_, only)] = pieces {
            return *only;
        }
        let (below, above) = pieces.split_at(pieces.len() / 2);
        let bound = self.exprs.int(above[0].0);
        let is_below = self.exprs.less(key, bound);
        let (below, above) = (self.search(key, below), self.search(key, above));
        self.exprs.if_else(is_below, below, above)
    }
}

/// `0.25`, `0,25`, `2.5e-1`, `25%` or `1/4`.
fn parse_chance(text: &str) -> Option<Real> {
    let decimal = |text: &str| {
        let text = text.trim().to_lowercase().replace(',', ".");
        let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let exponent = i32::from(exponent.parse::<i16>().ok().filter(|e| (-400..400).contains(e))?);
        let number = Real::from_integer(format!("{whole}{fraction}").parse().ok()?);
        Some(number * Real::from_integer(10.into()).pow(exponent - fraction.len() as i32))
    };
    let (number, divisor) = match text.strip_suffix('%') {
        _ if text.len() > 400 => return None,
        Some(percent) => (percent, "100"),
        None => text.split_once('/').unwrap_or((text, "1")),
    };
    let chance = decimal(number)? / decimal(divisor).filter(Signed::is_positive)?;
    (!chance.is_negative()).then_some(chance)
}
