//! From the typed model to executable rules.
//!
//! Families, loops, quantifiers, defs and procedures are expanded here, so this is also where the
//! mistakes that depend on a const's value are found. Each declaration is lowered on its own, and
//! one that fails does not hide the mistakes of the others.

mod agent;
mod argument;
mod arithmetic;
mod behaviour;
mod belief;
mod call;
mod declare;
mod expr;
mod fields;
mod finish;
mod guard;
mod logic;
mod mapping;
mod memory;
mod obligation;
mod past;
mod percept;
mod plans;
mod predicate;
mod premise;
mod question;
mod scope;
mod select;
mod settings;
mod statement;
mod symbols;
mod timed;
mod traits;
mod ttl;
mod words;
mod world;

use agentc_base::{Code, Diagnostic, Span};
use agentc_rules::{AgentId, ExprId, Formula, LocalId, Model, Real, Ttl};
use agentc_semantics::{Program, Symbol};
use agentc_syntax::ast;
use rustc_hash::{FxHashMap, FxHashSet};

use self::argument::Arguments;
use self::scope::Scope;

pub use settings::Settings;

/// The most nodes that a model may have once everything is expanded.
const NODE_LIMIT: u64 = 10_000_000;
const BIT_LIMIT: u64 = 20_000;
const NESTING_LIMIT: u32 = 256;

type Fallible<T> = Result<T, Box<Diagnostic>>;

/// The rules, unless there is an error among the diagnostics.
pub fn lower(program: &Program, settings: &Settings) -> (Option<Model>, Vec<Diagnostic>) {
    let (mut model, diagnostics, arguments) = lower_with(program, settings, Arguments::noting());
    if let Some(model) = model.as_mut().filter(|_| arguments.need_checks()) {
        // A counterfactual gets no warnings of its own.
        let checked = || lower_with(program, settings, Arguments::checking()).0.map(Into::into);
        model.with_argument_checks = settings.counterfactual.is_empty().then(checked).flatten();
    }
    (model, diagnostics)
}

fn lower_with(
    program: &Program,
    settings: &Settings,
    arguments: Arguments,
) -> (Option<Model>, Vec<Diagnostic>, Arguments) {
    let mut lowerer = Lowerer::new(program, arguments);
    // Each stage builds on all that the one before it declares.
    let stages: [&dyn Fn(&mut Lowerer<'_>); 6] = [
        &|lowerer| lowerer.apply(settings),
        &|lowerer| lowerer.declare_all(settings),
        &|lowerer| lowerer.lower_percepts(),
        &|lowerer| lowerer.lower_minds(),
        &|lowerer| {
            lowerer.lower_agents();
            lowerer.lower_world();
            lowerer.lower_questions(settings);
            lowerer.lower_mappings();
        },
        &|lowerer| lowerer.attempt(Lowerer::finish),
    ];
    let sound = stages.iter().all(|stage| {
        stage(&mut lowerer);
        !lowerer.diagnostics.iter().any(Diagnostic::is_error)
    });
    lowerer.diagnostics.sort_by_key(|diagnostic| diagnostic.labels.first().map(|label| label.span));
    (sound.then_some(lowerer.model), lowerer.diagnostics, lowerer.arguments)
}

struct Lowerer<'p> {
    program: &'p Program,
    model: Model,
    diagnostics: Vec<Diagnostic>,
    reported: FxHashSet<(Code, Option<Span>)>,
    nodes: u64,
    bits: u64,
    /// How many variables `bits` counts.
    counted: usize,
    /// Of the defs and procedures being expanded.
    depth: u32,

    symbols: symbols::Symbols<'p>,
    consts: FxHashMap<Symbol, ExprId>,
    /// The values that `--set` gave to params.
    fixed: FxHashMap<Symbol, i64>,
    /// The first variable of each param and array, and the first member of each family.
    tables: FxHashMap<(Symbol, Option<AgentId>), select::Table>,
    minds: Vec<agent::Mind<'p>>,
    /// Whether a question looks between the phases, where percepts can be stale.
    between_phases: bool,
    memory: memory::Memory,
    plans: plans::Plans<'p>,

    /// The checks of the expressions lowered since the last flush.
    pending: Vec<guard::Pending>,
    /// The checks of past operators' operands, which apply at every tick.
    tick_checks: Vec<agentc_rules::Check>,
    /// What the `observed` being lowered needs to have been perceived.
    mentions: Vec<ExprId>,
    stand_ins: FxHashMap<LocalId, StandIn>,
    traits: Vec<traits::Traits>,
    times: timed::Times,
    wording: words::Wording<'p>,
    /// The left sides of the implications of the question being lowered.
    antecedents: Option<indexmap::IndexMap<Span, Vec<ExprId>>>,
    probabilities: Vec<agentc_rules::Probability>,
    arguments: Arguments,
}

/// A formula that is not a condition on one tick stands in its expression as a local, so that one
/// pass expands and simplifies every logic. Whoever needs the whole takes it apart again.
#[derive(Clone)]
enum StandIn {
    Timed(std::rc::Rc<Ttl>, memory::Origin),
    Logic(std::rc::Rc<Formula>),
    Probability,
}

fn error<T>(
    code: Code,
    message: impl Into<String>,
    span: Span,
    label: &str,
    help: impl Into<String>,
) -> Fallible<T> {
    Err(Box::new(Diagnostic::new(code, message).label(span, label).help(help)))
}

/// For a construct that makes no sense where it stands.
fn misplaced<T>(span: Span, what: &str, help: &str) -> Fallible<T> {
    error(Code::Misplaced, format!("{what} cannot stand here"), span, "not allowed here", help)
}

impl<'p> Lowerer<'p> {
    fn new(program: &'p Program, arguments: Arguments) -> Self {
        Self {
            program,
            model: Model { sources: program.sources.clone(), ..Model::default() },
            diagnostics: Vec::new(),
            reported: FxHashSet::default(),
            nodes: 0,
            bits: 0,
            counted: 0,
            depth: 0,
            symbols: symbols::Symbols::of(program),
            consts: FxHashMap::default(),
            fixed: FxHashMap::default(),
            tables: FxHashMap::default(),
            minds: Vec::new(),
            between_phases: false,
            memory: memory::Memory::default(),
            plans: plans::Plans::default(),
            pending: Vec::new(),
            tick_checks: Vec::new(),
            mentions: Vec::new(),
            stand_ins: FxHashMap::default(),
            traits: Vec::new(),
            times: timed::Times::default(),
            wording: words::Wording::default(),
            antecedents: None,
            probabilities: Vec::new(),
            arguments,
        }
    }

    /// Each top-level declaration, with the scope of its expressions.
    fn items(&self) -> impl Iterator<Item = (&'p ast::ItemKind, Scope<'p>)> + use<'p> {
        Scope::of_each(self.program).map(|scope| (&scope.tree().kind, scope))
    }

    /// Lowers one declaration. Its mistake is reported once, however many instances share it.
    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Fallible<()>) {
        if self.nodes > NODE_LIMIT || self.bits > BIT_LIMIT {
            return;
        }
        if let Err(diagnostic) = work(self) {
            self.report(*diagnostic);
            self.pending.clear();
            self.tick_checks.clear();
            self.mentions.clear();
            self.depth = 0;
        }
        self.wording.forget();
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        let place = diagnostic.labels.first().map(|label| label.span);
        if place.is_none() || self.reported.insert((diagnostic.code, place)) {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Counts nodes before they are made, so that a huge family is refused at once.
    fn spend(&mut self, nodes: u64, span: Span) -> Fallible<()> {
        self.nodes = self.nodes.saturating_add(nodes);
        if self.nodes <= NODE_LIMIT {
            return Ok(());
        }
        let message = "the model passes the limit of 10 million nodes";
        error(
            Code::ModelTooLarge,
            message,
            span,
            "while expanding this",
            "use smaller families, loops or quantifiers",
        )
    }

    /// Refuses state bits that would not fit, before anything is allocated for them.
    fn reserve_bits(&mut self, bits: u64, span: Span) -> Fallible<()> {
        let uncounted = self.model.variables[self.counted..]
            .iter()
            .map(|variable| u64::from(variable.domain.bits()));
        (self.bits, self.counted) =
            (self.bits.saturating_add(uncounted.sum()), self.model.variables.len());
        if self.bits.saturating_add(bits) <= BIT_LIMIT {
            return Ok(());
        }
        self.bits = u64::MAX;
        let message = "the model passes the limit of 20,000 bits of state";
        error(
            Code::TooManyBits,
            message,
            span,
            "this does not fit",
            "use smaller arrays, ranges or delays",
        )
    }

    /// Expands a def or a procedure one level deeper.
    fn nested<T>(
        &mut self,
        span: Span,
        work: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        if self.depth >= NESTING_LIMIT {
            let message = "defs and procedures pass the limit of 256 levels of nesting";
            return error(
                Code::ExpansionTooDeep,
                message,
                span,
                "this is one level too deep",
                "merge some of them",
            );
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn number_of(&self, expr: ExprId) -> Real {
        self.model.exprs.as_number(expr).unwrap_or_default()
    }
}
