//! Expressions over a packed state.

use agentc_engine::Sliced;
use agentc_rules::{Evaluator, Expr, ExprId, Exprs, Sort, Unary, VarId};
use rustc_hash::FxHashMap;

use super::Guard;
use super::packing::{Bits, Field, Packing};

/// An expression with several uses is remembered between writes if it has more operators than this.
const SMALL: usize = 6;

/// An expression that reads one variable with at most this many values becomes a table.
const TABLE: u64 = 64;

/// What an expression with fractions costs, in steps.
const EXACT_STEPS: u64 = 500;

pub(crate) type TermId = u32;

pub(crate) struct Terms {
    exprs: Exprs,
    terms: Vec<Term>,
    ids: FxHashMap<ExprId, TermId>,
    slots: usize,
    shared: usize,
    /// Of the deepest expression.
    pub depth: usize,
}

enum Term {
    Constant(i64),
    Field(Field),
    Bits(Bits),
    NotBits(Bits),
    Table(Field, Box<[i64]>),
    Not(TermId),
    All(Box<[Bits]>, Box<[TermId]>),
    /// Some of the bits do not hold, or some of the terms does.
    Any(Box<[Bits]>, Box<[TermId]>),
    Equal(TermId, TermId),
    Less(TermId, TermId),
    If(TermId, TermId, TermId),
    Select(TermId, Box<[TermId]>),
    Sum(Box<[TermId]>),
    Binary(fn(i64, i64) -> i64, TermId, TermId),
    Clamp(TermId, i64, i64),
    Shared(usize, TermId),
    /// It has an operand that is not a small integer, and is left to the evaluator.
    Exact(ExprId, Box<[(VarId, Field)]>),
}

/// The variables that an expression reads.
#[derive(Clone, Copy, PartialEq)]
enum Reads {
    None,
    One(VarId),
    Several,
}

impl Reads {
    fn and(self, other: Reads) -> Reads {
        match (self, other) {
            (Reads::None, one) | (one, Reads::None) => one,
            _ if self == other => self,
            _ => Reads::Several,
        }
    }
}

/// What one thread keeps while it evaluates.
pub(crate) struct Memory {
    /// The value of each shared term, and the `moment` at which it had it.
    known: Vec<(u64, i64)>,
    moment: u64,
    unpacked: Vec<i64>,
    pub steps: u64,
}

impl Memory {
    pub fn new(terms: &Terms) -> Self {
        Self { known: vec![(0, 0); terms.shared], moment: 1, unpacked: Vec::new(), steps: 0 }
    }

    /// The state has changed.
    #[inline(always)]
    pub fn forget(&mut self) {
        self.moment += 1;
    }
}

impl Terms {
    /// A root is listed once for each use.
    pub fn new(exprs: &Exprs, sliced: &Sliced, packing: &Packing, roots: &[ExprId]) -> Self {
        let (terms, ids, slots) = (Vec::new(), FxHashMap::default(), sliced.domains.len());
        let mut this = Self { exprs: exprs.clone(), terms, ids, slots, shared: 0, depth: 0 };
        let all = exprs.closure(roots.iter().copied());
        let mut uses: FxHashMap<ExprId, usize> = FxHashMap::default();
        let mut count = |id| *uses.entry(id).or_default() += 1;
        roots.iter().copied().for_each(&mut count);
        all.iter().for_each(|&id| exprs[id].for_each_operand(&mut count));
        let mut shapes: FxHashMap<ExprId, (usize, usize, Reads)> = FxHashMap::default();
        for id in all {
            let (mut size, mut depth) = (1, 1);
            let mut reads =
                if let Expr::Var(var) = exprs[id] { Reads::One(var) } else { Reads::None };
            exprs[id].for_each_operand(|operand| {
                let (more, deep, other) = shapes[&operand];
                reads = reads.and(other);
                (size, depth) = (size + more, depth.max(deep + 1));
            });
            this.depth = this.depth.max(depth);
            if exprs.sort(id) != Sort::Real {
                let mut term = this.compile(id, packing);
                if matches!(term, Term::Bits(_) | Term::NotBits(_)) {
                    size = 1;
                } else if let Reads::One(var) = reads
                    && let count @ ..=TABLE = sliced.domains[var.index()].size()
                    && size > 1
                {
                    (term, size) = (this.tabulate(&term, packing.field(var), count), 1);
                } else if uses[&id] > 1
                    && reads != Reads::None
                    && (size > SMALL || matches!(term, Term::Exact(..)))
                {
                    (term, size) = (Term::Shared(this.shared, this.add(term)), 1);
                    this.shared += 1;
                }
                let term = this.add(term);
                this.ids.insert(id, term);
            }
            shapes.insert(id, (size.min(SMALL + 1), depth, reads));
        }
        this
    }

    /// Of a root.
    pub fn id(&self, expr: ExprId) -> TermId {
        self.ids[&expr]
    }

    pub(super) fn guard(&self, condition: ExprId) -> Guard {
        let id = self.id(condition);
        let mut term = &self.terms[id as usize];
        if let Term::Shared(_, inner) = term {
            term = &self.terms[*inner as usize];
        }
        match term {
            Term::Constant(1) => Guard { bits: Bits::default(), rest: None },
            Term::Bits(bits) => Guard { bits: *bits, rest: None },
            Term::All(bits, rest) => match (&bits[..], &rest[..]) {
                ([bits], [rest]) => Guard { bits: *bits, rest: Some(*rest) },
                _ => Guard { bits: bits.first().copied().unwrap_or_default(), rest: Some(id) },
            },
            _ => Guard { bits: Bits::default(), rest: Some(id) },
        }
    }

    #[inline(always)]
    pub(super) fn allows(&self, guard: &Guard, state: &[u64], memory: &mut Memory) -> bool {
        guard.bits.hold(state) && guard.rest.is_none_or(|rest| self.value(rest, state, memory) != 0)
    }

    #[inline(always)]
    pub fn value(&self, id: TermId, state: &[u64], memory: &mut Memory) -> i64 {
        match &self.terms[id as usize] {
            Term::Constant(value) => *value,
            Term::Field(field) => field.read(state),
            Term::Bits(bits) => bits.hold(state).into(),
            Term::Table(field, values) => values[field.position(state) as usize],
            term => self.compound(term, state, memory),
        }
    }

    fn compound(&self, term: &Term, state: &[u64], memory: &mut Memory) -> i64 {
        memory.steps += 2;
        macro_rules! value {
            ($id:expr) => {
                self.value(*$id, state, memory)
            };
        }
        match term {
            Term::Constant(value) => *value,
            Term::Field(field) => field.read(state),
            Term::Bits(bits) => bits.hold(state).into(),
            Term::Table(field, values) => values[field.position(state) as usize],
            Term::NotBits(bits) => (!bits.hold(state)).into(),
            Term::Not(a) => (value!(a) == 0).into(),
            Term::All(bits, rest) => {
                (bits.iter().all(|it| it.hold(state)) && rest.iter().all(|a| value!(a) != 0)).into()
            }
            Term::Any(bits, rest) => (bits.iter().any(|it| !it.hold(state))
                || rest.iter().any(|a| value!(a) != 0))
            .into(),
            Term::Equal(a, b) => (value!(a) == value!(b)).into(),
            Term::Less(a, b) => (value!(a) < value!(b)).into(),
            Term::If(condition, a, b) => {
                let chosen = if value!(condition) != 0 { a } else { b };
                value!(chosen)
            }
            Term::Select(position, entries) => {
                let chosen = entries.get(value!(position) as usize).unwrap_or(&entries[0]);
                value!(chosen)
            }
            Term::Sum(all) => all.iter().fold(0, |total: i64, a| total.wrapping_add(value!(a))),
            Term::Binary(operator, a, b) => operator(value!(a), value!(b)),
            Term::Clamp(a, min, max) => value!(a).clamp(*min, *max),
            Term::Shared(slot, inner) => {
                if memory.known[*slot].0 != memory.moment {
                    memory.known[*slot] = (memory.moment, value!(inner));
                }
                memory.known[*slot].1
            }
            Term::Exact(expr, reads) => {
                memory.steps += EXACT_STEPS;
                memory.unpacked.resize(self.slots, 0);
                reads.iter().for_each(|(var, it)| memory.unpacked[var.index()] = it.read(state));
                Evaluator::new(&self.exprs, &memory.unpacked).int(*expr)
            }
        }
    }

    fn tabulate(&self, term: &Term, field: Field, count: u64) -> Term {
        // Its operands are tables or leaves, and none is shared.
        let mut memory = Memory { known: Vec::new(), moment: 1, unpacked: Vec::new(), steps: 0 };
        let mut state = vec![0; field.nth(0).word as usize + 1];
        let value = |position| {
            field.nth(position).write(&mut state);
            self.compound(term, &state, &mut memory)
        };
        Term::Table(field, (0..count).map(value).collect())
    }

    fn add(&mut self, term: Term) -> TermId {
        self.terms.push(term);
        self.terms.len() as TermId - 1
    }

    /// Its operands have their terms already.
    fn compile(&mut self, id: ExprId, packing: &Packing) -> Term {
        let exprs = &self.exprs;
        let exact = || {
            let reads = exprs.variables([id]).into_iter().map(|var| (var, packing.field(var)));
            Term::Exact(id, reads.collect())
        };

        let of = |operand: &ExprId| self.ids[operand];
        let binary = |a, b, operator| Term::Binary(operator, of(a), of(b));
        match &exprs[id] {
            _ if exprs.involves_fractions(id) => exact(),
            Expr::Bool(value) => Term::Constant((*value).into()),
            Expr::Int(value) => Term::Constant(*value),
            Expr::Var(var) if exprs.sort(id) == Sort::Bool => {
                Term::Bits(packing.field(*var).bits(1))
            }
            Expr::Var(var) => Term::Field(packing.field(*var)),
            Expr::Not(a) => match self.tests(of(a)) {
                [_, Some(bits)] => Term::Bits(bits),
                [Some(bits), None] => Term::NotBits(bits),
                [None, None] => Term::Not(of(a)),
            },
            Expr::And(all) => match self.split(all, 0) {
                (bits, rest) if bits.len() == 1 && rest.is_empty() => Term::Bits(bits[0]),
                (bits, rest) => Term::All(bits, rest),
            },
            Expr::Or(all) => match self.split(all, 1) {
                (bits, rest) if bits.len() == 1 && rest.is_empty() => Term::NotBits(bits[0]),
                (bits, rest) => Term::Any(bits, rest),
            },
            Expr::Equal(a, b) => match (&exprs[*a], exprs.as_int(*b), exprs.sort(*a).bounds()) {
                (Expr::Var(var), Some(value), Some((min, max))) if (min..=max).contains(&value) => {
                    Term::Bits(packing.field(*var).bits(value))
                }
                _ => Term::Equal(of(a), of(b)),
            },
            Expr::Less(a, b) => Term::Less(of(a), of(b)),
            Expr::If(condition, a, b) => Term::If(of(condition), of(a), of(b)),
            Expr::Select(position, all) => Term::Select(of(position), all.iter().map(of).collect()),
            Expr::Sum(all) => Term::Sum(all.iter().map(of).collect()),
            Expr::Multiply(a, b) => binary(a, b, i64::wrapping_mul),
            Expr::Div(a, b) => binary(a, b, |a, b| a.checked_div_euclid(b).unwrap_or(0)),
            Expr::Mod(a, b) => binary(a, b, |a, b| a.checked_rem_euclid(b).unwrap_or(0)),
            Expr::Min(a, b) => binary(a, b, i64::min),
            Expr::Max(a, b) => binary(a, b, i64::max),
            Expr::Unary(Unary::Clamp { min, max }, a) => Term::Clamp(of(a), *min, *max),
            Expr::Unary(operator @ (Unary::Negate | Unary::Abs), a) => {
                let (a, negate) = (of(a), *operator == Unary::Negate);
                let zero = self.add(Term::Constant(0));
                Term::Binary(if negate { |a, _| -a } else { |a, _| a.abs() }, a, zero)
            }
            Expr::Unary(Unary::Floor | Unary::Ceil | Unary::Round | Unary::Elementary(_), _)
            | Expr::Real(_)
            | Expr::Before(_)
            | Expr::Local(_)
            | Expr::Divide(..)
            | Expr::Pow(..) => exact(),
        }
    }

    /// The bits that mean a condition, and those that mean its negation.
    fn tests(&self, id: TermId) -> [Option<Bits>; 2] {
        let flipped = |bits: Bits| {
            bits.mask.is_power_of_two().then_some(Bits { value: bits.value ^ bits.mask, ..bits })
        };
        match self.terms[id as usize] {
            Term::Bits(bits) => [Some(bits), flipped(bits)],
            Term::NotBits(bits) => [flipped(bits), Some(bits)],
            _ => [None, None],
        }
    }

    /// Joins the conditions that are tests of bits, or with `side` 1 whose negations are.
    fn split(&self, all: &[ExprId], side: usize) -> (Box<[Bits]>, Box<[TermId]>) {
        let (mut tests, mut rest) = (Vec::new(), Vec::new());
        for id in all.iter().map(|part| self.ids[part]) {
            match self.tests(id)[side] {
                Some(bits) => tests.push(bits),
                None => rest.push(id),
            }
        }
        tests.sort_by_key(|bits| bits.word);
        tests.dedup_by(|later, kept| {
            let agree = (later.value ^ kept.value) & later.mask & kept.mask == 0;
            kept.then(*later).filter(|_| agree).map(|both| *kept = both).is_some()
        });
        (tests.into(), rest.into())
    }
}
