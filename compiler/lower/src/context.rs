//! What the lowering of every construct shares: the rules so far, and the limits on their size.

use std::rc::Rc;

use agentc_base::{Code, Diagnostic, Span};
use agentc_rules::{
    AgentId, Domain, ExprId, Local, LocalId, Model, Real, Record, Role, Sort, VarId,
};
use agentc_semantics::typed::{AliasId, ConstId, EventId, MessageId, Program, Symbol};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::agent::Mind;
use crate::build::checks::Checks;
use crate::build::optional;
use crate::build::select::Array;
use crate::build::stand_in::{Formulas, Traits};
use crate::build::words::Wording;
use crate::expr::argument::Arguments;
use crate::time::memory::{Latches, Origin};
use crate::{Fallible, Mistake};

/// The most nodes that a model may have once everything is expanded.
const NODE_LIMIT: u64 = 10_000_000;
pub const BIT_LIMIT: u64 = 20_000;
pub const NESTING_LIMIT: u32 = 256;

pub struct Context<'p> {
    pub program: &'p Program,
    pub model: Model,
    pub reports: Reports,
    pub size: Size,
    pub declared: Declared,
    /// Indexed by [`AgentId`].
    pub minds: Vec<Mind<'p>>,
    pub checks: Checks,
    pub formulas: Formulas,
    pub wording: Wording<'p>,
    pub arguments: Arguments,
}

#[derive(Default)]
pub struct Reports {
    pub diagnostics: Vec<Diagnostic>,
    seen: FxHashSet<(Code, Option<Span>)>,
}

#[derive(Default)]
pub struct Size {
    pub nodes: u64,
    bits: u64,
    /// How many variables `bits` counts.
    counted: usize,
    /// Of the defs and procedures being expanded.
    depth: u32,
}

/// What the declarations have become.
#[derive(Default)]
pub struct Declared {
    pub consts: FxHashMap<ConstId, ExprId>,
    /// The array's entries are the positions of the values.
    pub tables: FxHashMap<ConstId, Rc<(Array, Vec<ExprId>)>>,
    pub types: FxHashMap<AliasId, Option<Domain>>,
    /// The continuous params, each with the value that `--set` gave it.
    pub continuous: FxHashMap<Symbol, Option<Real>>,
    pub messages: FxHashMap<MessageId, Record>,
    /// The flag for an event's instance at this position, or for any of its instances.
    pub happenings: IndexMap<(EventId, Option<u32>), VarId>,
    /// Each param, variable, family and action, with the agent that has it.
    pub arrays: FxHashMap<(Symbol, Option<AgentId>), Array>,
}

impl<'p> Context<'p> {
    pub fn new(program: &'p Program, arguments: Arguments) -> Self {
        let model = Model { sources: program.sources.clone(), ..Model::default() };
        let (reports, size, declared, minds, checks, formulas, wording) = Default::default();
        Self {
            program,
            model,
            reports,
            size,
            declared,
            minds,
            checks,
            formulas,
            wording,
            arguments,
        }
    }

    /// Lowers one declaration. Its mistake is reported once, however many instances share it.
    pub fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Fallible<()>) {
        if self.size.nodes > NODE_LIMIT || self.size.bits > BIT_LIMIT {
            return;
        }
        if let Err(failure) = work(self) {
            self.report(failure.diagnostic());
            self.checks = Checks::default();
        }
        self.wording.forget();
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        let place = diagnostic.labels.first().map(|label| label.span);
        if place.is_none() || self.reports.seen.insert((diagnostic.code, place)) {
            self.reports.diagnostics.push(diagnostic);
        }
    }

    /// Counts nodes before they are made, so that a huge family is refused at once.
    pub fn spend(&mut self, nodes: u64, span: Span) -> Fallible<()> {
        self.size.nodes = self.size.nodes.saturating_add(nodes);
        if self.size.nodes <= NODE_LIMIT { Ok(()) } else { Mistake::TooManyNodes.at(span) }
    }

    /// Refuses state bits that would not fit, before anything is allocated for them.
    pub fn reserve_bits(&mut self, bits: u64, span: Span) -> Fallible<()> {
        let (size, variables) = (&mut self.size, &self.model.variables);
        let uncounted = variables[size.counted..].iter().map(|it| u64::from(it.domain.bits()));
        (size.bits, size.counted) = (size.bits.saturating_add(uncounted.sum()), variables.len());
        if size.bits.saturating_add(bits) <= BIT_LIMIT {
            return Ok(());
        }
        size.bits = u64::MAX;
        Mistake::TooManyBits.at(span)
    }

    /// Gives a variable its domain, where that is known only after its declaration. Nothing has read it.
    pub fn widen(&mut self, var: VarId, domain: Domain) -> Fallible<()> {
        let span = self.model[var].span;
        self.reserve_bits(domain.bits().into(), span)?;
        self.size.bits += u64::from(domain.bits() - self.model[var].domain.bits());
        self.model.variables[var.index()].domain = domain;
        Ok(())
    }

    /// Expands a def or a procedure one level deeper.
    pub fn nested<T>(
        &mut self,
        span: Span,
        work: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        if self.size.depth >= NESTING_LIMIT {
            return Mistake::ExpansionTooDeep.at(span);
        }
        self.size.depth += 1;
        let result = work(self);
        self.size.depth -= 1;
        result
    }

    /// The expression that reads a variable in the present state.
    pub fn read(&mut self, var: VarId) -> ExprId {
        let variable = &self.model.variables[var.index()];
        match variable.role {
            Role::Param { fixed: Some(value) } => {
                self.model.exprs.value(value, variable.domain.sort())
            }
            _ => self.model.exprs.var(var, variable.domain.sort()),
        }
    }

    /// The same as a value of the language, which may be `none`.
    pub fn value_of(&mut self, var: VarId) -> ExprId {
        let (number, domain) = (self.read(var), self.model[var].domain.clone());
        optional::decode(self, &domain, number)
    }

    pub fn local(&mut self, name: &str, sort: Sort) -> (LocalId, ExprId) {
        let local = LocalId(self.model.locals.len() as u32);
        self.model.locals.push(Local { name: name.to_owned(), sort });
        (local, self.model.exprs.local(local, sort))
    }

    pub fn latches(&mut self, origin: Origin) -> Latches<'_> {
        Latches { model: &mut self.model, memory: &mut self.formulas.memory, origin }
    }

    pub fn traits(&mut self, expr: ExprId) -> Traits {
        self.formulas.traits(&self.model, expr)
    }
}
