//! Latches for the past operators. Equal formulas share theirs.

use agentc_base::Span;
use agentc_rules::{
    AgentId, Domain, Expr, ExprId, Index, Model, Recollection, Role, VarId, Variable,
};
use rustc_hash::FxHashMap;

use crate::build::words::bracketed;

/// Where a formula about the past was written.
#[derive(Clone, Debug)]
pub struct Origin {
    pub agent: Option<AgentId>,
    /// The values of the names bound around it, which guide the order of variables.
    pub indices: Vec<Index>,
    pub span: Span,
}

/// A condition over one tick, with words for it.
#[derive(Clone, Debug)]
pub struct Worded {
    pub expr: ExprId,
    pub text: String,
    pub sight: Option<Sight>,
}

impl Worded {
    pub fn new(expr: ExprId, text: String) -> Self {
        Self { expr, text, sight: None }
    }

    /// The words for `self since q`.
    pub fn since(&self, q: &Self) -> String {
        match self.expr {
            ExprId::TRUE => format!("once({})", q.text),
            _ => format!("{} since {}", bracketed(&self.text), bracketed(&q.text)),
        }
    }

    /// The words for its value so many ticks ago.
    pub fn previously(&self, ticks: i64) -> String {
        match ticks {
            1 => format!("previously({})", self.text),
            _ => format!("previously({}, {ticks})", self.text),
        }
    }
}

/// A condition that is only about observing these words.
#[derive(Clone, Debug)]
pub enum Sight {
    /// `observed(p)`
    Observed(String),
    /// `not observed(not p)`
    Uncontradicted(String),
}

#[derive(Default)]
pub struct Memory {
    known: FxHashMap<Key, ExprId>,
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Previously(ExprId),
    Since(ExprId, ExprId),
    Within(ExprId, u32),
    Times(ExprId, u32),
    Last(ExprId, ExprId, Domain),
    Before(ExprId, Domain),
}

/// The `s` of `once(observed(s))`, or of `not observed(not s) since observed(s)` where `s` needs no
/// brackets. An operand that comes from a time formula is known only by the agent's phrases.
fn remembered_sight(model: &Model, p: &Worded, q: &Worded, origin: &Origin) -> Option<String> {
    let phrases = || origin.agent.iter().flat_map(|&agent| &model[agent].phrases);
    let seen = match &q.sight {
        Some(Sight::Observed(seen)) => seen,
        _ => phrases().find(|it| it.expr == q.expr && it.text == q.text)?.sight.as_ref()?,
    };
    let is_seen = |kept: &str| bracketed(kept) == *seen;
    let lasts = match &p.sight {
        _ if p.expr == ExprId::TRUE => true,
        Some(Sight::Uncontradicted(kept)) => is_seen(kept),
        _ => phrases().any(|phrase| {
            let is_negation = |a: ExprId, b| model.exprs[a] == Expr::Not(b);
            (is_negation(p.expr, phrase.expr) || is_negation(phrase.expr, p.expr))
                && phrase.denied.as_deref().is_some_and(is_seen)
        }),
    };
    lasts.then(|| seen.clone())
}

/// Makes the latches of one formula.
pub struct Latches<'a> {
    pub model: &'a mut Model,
    pub memory: &'a mut Memory,
    pub origin: Origin,
}

impl Latches<'_> {
    /// `previously(p, ticks)`: a shift register. The caller keeps `ticks` within the limit on bits.
    pub fn previously(&mut self, p: &Worded, ticks: u32) -> ExprId {
        (1..=ticks).fold(p.expr, |source, age| {
            if source == ExprId::FALSE {
                return source;
            }
            self.shared(Key::Previously(source), |this| {
                let (var, read) = this.latch(p.previously(age.into()), Domain::Bool);
                this.set_next(var, source);
                read
            })
        })
    }

    /// `p since q`, and `once(q)` where `p` is true.
    pub fn since(&mut self, p: &Worded, q: &Worded) -> ExprId {
        if self.model.exprs.is_constant(q.expr) || p.expr == ExprId::FALSE {
            return q.expr;
        }
        self.shared(Key::Since(p.expr, q.expr), |this| {
            let formula = p.since(q);
            let (var, read) = this.latch(format!("previously({formula})"), Domain::Bool);
            let seen = remembered_sight(this.model, p, q, &this.origin);
            let recollection = seen.map_or(Recollection::Formula(formula), Recollection::Sight);
            this.model.recollections.insert(var, recollection);
            let kept = this.model.exprs.and([p.expr, read]);
            let now = this.model.exprs.or([q.expr, kept]);
            this.memory.known.insert(Key::Previously(now), read);
            this.set_next(var, now)
        })
    }

    pub fn once(&mut self, p: &Worded) -> ExprId {
        self.since(&Worded::new(ExprId::TRUE, String::new()), p)
    }

    /// `once(p, ticks)`: a counter of the ticks for which the last `p` still counts.
    pub fn within(&mut self, p: &Worded, ticks: u32) -> ExprId {
        if ticks == 0 || self.model.exprs.is_constant(p.expr) {
            return p.expr;
        }
        self.shared(Key::Within(p.expr, ticks), |this| {
            let formula = format!("once({}, {ticks})", p.text);
            let domain = Domain::Range { min: 0, max: ticks.into() };
            let (var, left) = this.recalling(format!("ticks left of {formula}"), domain, formula);
            let exprs = &mut this.model.exprs;
            let (zero, full, fewer) = (exprs.int(0), exprs.int(ticks.into()), exprs.plus(left, -1));
            let fewer = exprs.binary(Expr::Max, fewer, zero);
            let (next, recent) = (exprs.if_else(p.expr, full, fewer), exprs.less(zero, left));
            this.set_next(var, next);
            this.model.exprs.or([p.expr, recent])
        })
    }

    /// `last(e, p)`. The value and the result are numbers in the domain, which is optional.
    pub fn last(&mut self, value: ExprId, p: ExprId, domain: &Domain, formula: String) -> ExprId {
        self.shared(Key::Last(value, p, domain.clone()), |this| {
            let name = format!("previously({formula})");
            let (var, earlier) = this.recalling(name, domain.clone(), formula);
            let now = this.model.exprs.if_else(p, value, earlier);
            this.set_next(var, now)
        })
    }

    /// `before(e)`, likewise.
    pub fn before(&mut self, value: ExprId, domain: &Domain, formula: String) -> ExprId {
        self.shared(Key::Before(value, domain.clone()), |this| {
            let (var, earlier) = this.latch(formula, domain.clone());
            this.set_next(var, value);
            earlier
        })
    }

    /// `times(p, cap)`
    pub fn times(&mut self, p: &Worded, cap: u32) -> ExprId {
        if cap == 0 || p.expr == ExprId::FALSE {
            return self.model.exprs.int(0);
        }
        self.shared(Key::Times(p.expr, cap), |this| {
            let formula = format!("times({}, {cap})", p.text);
            let domain = Domain::Range { min: 0, max: cap.into() };
            let (var, earlier) = this.recalling(format!("previously({formula})"), domain, formula);
            let exprs = &mut this.model.exprs;
            let (total, cap) = (exprs.sum([earlier, p.expr]), exprs.int(cap.into()));
            let now = exprs.binary(Expr::Min, total, cap);
            this.set_next(var, now)
        })
    }

    fn shared(&mut self, key: Key, make: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        let value = self.memory.known.get(&key).copied().unwrap_or_else(|| make(self));
        *self.memory.known.entry(key).or_insert(value)
    }

    /// Declares a latch that starts at its least value, and gives its id and the expression that reads
    /// it. The caller sets its `next`. Every latch starts as a monitor; those that rules read are marked afterwards.
    pub fn latch(&mut self, name: String, domain: Domain) -> (VarId, ExprId) {
        let Origin { agent, indices, span } = self.origin.clone();
        let var = VarId(self.model.variables.len() as u32);
        let read = self.model.exprs.var(var, domain.sort());
        let array = format!("memory at {}:{}", span.file.0, span.range.start);
        let (role, next) = (Role::Monitor, Some(read));
        self.model.variables.push(Variable {
            name,
            array,
            indices,
            domain,
            role,
            agent,
            next,
            span,
        });
        (var, read)
    }

    /// A latch that reports explain by this formula.
    pub fn recalling(&mut self, name: String, domain: Domain, formula: String) -> (VarId, ExprId) {
        let (var, read) = self.latch(name, domain);
        self.model.recollections.insert(var, Recollection::Formula(formula));
        (var, read)
    }

    pub fn set_next(&mut self, var: VarId, next: ExprId) -> ExprId {
        *self.model.variables[var.index()].next.insert(next)
    }
}
