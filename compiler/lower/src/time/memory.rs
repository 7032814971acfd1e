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

/// Declares a latch that starts at its least value, and gives its id and the expression that reads
/// it. The caller sets its `next`. Every latch starts as a monitor; those that rules read are marked afterwards.
pub fn latch(model: &mut Model, name: String, domain: Domain, origin: &Origin) -> (VarId, ExprId) {
    let var = VarId(model.variables.len() as u32);
    let read = model.exprs.var(var, domain.sort());
    model.variables.push(Variable {
        name,
        array: format!("memory at {}:{}", origin.span.file.0, origin.span.range.start),
        indices: origin.indices.clone(),
        domain,
        role: Role::Monitor,
        agent: origin.agent,
        next: Some(read),
        span: origin.span,
    });
    (var, read)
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

impl Memory {
    /// `previously(p, ticks)`: a shift register. The caller keeps `ticks` within the limit on bits.
    pub fn previously(
        &mut self,
        model: &mut Model,
        p: &Worded,
        ticks: u32,
        origin: &Origin,
    ) -> ExprId {
        (1..=ticks).fold(p.expr, |source, age| {
            if source == ExprId::FALSE {
                return source;
            }
            *self.known.entry(Key::Previously(source)).or_insert_with(|| {
                let name = match age {
                    1 => format!("previously({})", p.text),
                    _ => format!("previously({}, {age})", p.text),
                };
                let (var, read) = latch(model, name, Domain::Bool, origin);
                model.variables[var.index()].next = Some(source);
                read
            })
        })
    }

    /// `p since q`, and `once(q)` where `p` is true.
    pub fn since(&mut self, model: &mut Model, p: &Worded, q: &Worded, origin: &Origin) -> ExprId {
        if model.exprs.is_constant(q.expr) || p.expr == ExprId::FALSE {
            return q.expr;
        }
        if let Some(&known) = self.known.get(&Key::Since(p.expr, q.expr)) {
            return known;
        }
        let formula = match p.expr {
            ExprId::TRUE => format!("once({})", q.text),
            _ => format!("{} since {}", bracketed(&p.text), bracketed(&q.text)),
        };
        let (var, read) = latch(model, format!("previously({formula})"), Domain::Bool, origin);
        let seen = remembered_sight(model, p, q, origin);
        let recollection = seen.map_or(Recollection::Formula(formula), Recollection::Sight);
        model.recollections.insert(var, recollection);
        let kept = model.exprs.and([p.expr, read]);
        let now = model.exprs.or([q.expr, kept]);
        model.variables[var.index()].next = Some(now);
        self.known.insert(Key::Since(p.expr, q.expr), now);
        self.known.insert(Key::Previously(now), read);
        now
    }

    pub fn once(&mut self, model: &mut Model, p: &Worded, origin: &Origin) -> ExprId {
        self.since(model, &Worded::new(ExprId::TRUE, String::new()), p, origin)
    }

    /// `once(p, ticks)`: a counter of the ticks for which the last `p` still counts.
    pub fn within(&mut self, model: &mut Model, p: &Worded, ticks: u32, origin: &Origin) -> ExprId {
        if ticks == 0 || model.exprs.is_constant(p.expr) {
            return p.expr;
        }
        *self.known.entry(Key::Within(p.expr, ticks)).or_insert_with(|| {
            let formula = format!("once({}, {ticks})", p.text);
            let name = format!("ticks left of {formula}");
            let (var, left) =
                latch(model, name, Domain::Range { min: 0, max: ticks.into() }, origin);
            model.recollections.insert(var, Recollection::Formula(formula));
            let exprs = &mut model.exprs;
            let (zero, full, fewer) = (exprs.int(0), exprs.int(ticks.into()), exprs.plus(left, -1));
            let fewer = exprs.binary(Expr::Max, fewer, zero);
            model.variables[var.index()].next = Some(exprs.if_else(p.expr, full, fewer));
            let recent = exprs.less(zero, left);
            exprs.or([p.expr, recent])
        })
    }

    /// `last(e, p)`. The value and the result are numbers in the domain, which is optional.
    pub fn last(
        &mut self,
        model: &mut Model,
        [value, p]: [ExprId; 2],
        domain: &Domain,
        formula: String,
        origin: &Origin,
    ) -> ExprId {
        *self.known.entry(Key::Last(value, p, domain.clone())).or_insert_with(|| {
            let (var, earlier) =
                latch(model, format!("previously({formula})"), domain.clone(), origin);
            model.recollections.insert(var, Recollection::Formula(formula));
            let now = model.exprs.if_else(p, value, earlier);
            model.variables[var.index()].next = Some(now);
            now
        })
    }

    /// `before(e)`, likewise.
    pub fn before(
        &mut self,
        model: &mut Model,
        value: ExprId,
        domain: &Domain,
        formula: String,
        origin: &Origin,
    ) -> ExprId {
        *self.known.entry(Key::Before(value, domain.clone())).or_insert_with(|| {
            let (var, earlier) = latch(model, formula, domain.clone(), origin);
            model.variables[var.index()].next = Some(value);
            earlier
        })
    }

    /// `times(p, cap)`
    pub fn times(&mut self, model: &mut Model, p: &Worded, cap: u32, origin: &Origin) -> ExprId {
        if cap == 0 || p.expr == ExprId::FALSE {
            return model.exprs.int(0);
        }
        *self.known.entry(Key::Times(p.expr, cap)).or_insert_with(|| {
            let formula = format!("times({}, {cap})", p.text);
            let name = format!("previously({formula})");
            let (var, earlier) =
                latch(model, name, Domain::Range { min: 0, max: cap.into() }, origin);
            model.recollections.insert(var, Recollection::Formula(formula));
            let (total, cap) = (model.exprs.sum([earlier, p.expr]), model.exprs.int(cap.into()));
            let now = model.exprs.binary(Expr::Min, total, cap);
            model.variables[var.index()].next = Some(now);
            now
        })
    }
}
