//! The walk over an expression, for any kind of value: whole numbers, fractions or bounds.
//!
//! It decides which operands are read, and remembers the shared ones. Each kind of value supplies
//! its leaves and its arithmetic, and says what follows from a condition that it cannot settle.

use std::mem::ManuallyDrop;

use rustc_hash::FxHashMap;

use crate::{Expr, ExprId, Exprs};

/// Most evaluations are short, and a table would only slow them. But a long one may be visiting
/// shared operands again for each use, so values are remembered after this many steps.
const STEPS_WITHOUT_MEMORY: u32 = 4096;

pub struct Memo<V> {
    steps: u32,
    /// Most evaluations leave it empty, so it is boxed, and dropping it is then just a test.
    known: ManuallyDrop<Option<Box<FxHashMap<ExprId, V>>>>,
}

impl<V> Drop for Memo<V> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(known) = self.known.take() {
            drop(known);
        }
    }
}

impl<V> Default for Memo<V> {
    fn default() -> Self {
        Self { steps: 0, known: ManuallyDrop::new(None) }
    }
}

impl<V> Memo<V> {
    /// Remembers from the first step, for values that cost more than a table does.
    pub fn eager() -> Self {
        Self { steps: STEPS_WITHOUT_MEMORY, known: ManuallyDrop::new(None) }
    }

    pub(crate) fn knowing(values: FxHashMap<ExprId, V>) -> Self {
        Self { steps: STEPS_WITHOUT_MEMORY, known: ManuallyDrop::new(Some(values.into())) }
    }
}

pub trait Evaluate<'e, V: Clone> {
    /// Why a condition or a position has no single value.
    type Doubt;

    fn exprs(&self) -> &'e Exprs;

    fn memo(&mut self) -> &mut Memo<V>;

    fn whole(value: i64) -> V;

    /// The value of a variable, a local, a fraction, a comparison or an operator of arithmetic.
    fn operate(&mut self, id: ExprId, node: &'e Expr) -> V;

    /// The single value of a condition or a position.
    fn settle(&mut self, id: ExprId) -> Result<i64, Self::Doubt>;

    /// The value of a `Not`, `And`, `Or`, `If` or `Select` that depends on an operand in doubt.
    fn in_doubt(&mut self, id: ExprId, doubt: Self::Doubt) -> V;

    /// Which of the doubts about two operands to pass on.
    fn prefer(&self, earlier: Self::Doubt, _later: Self::Doubt) -> Self::Doubt {
        earlier
    }

    fn value(&mut self, id: ExprId) -> V {
        let memo = self.memo();
        if memo.steps < STEPS_WITHOUT_MEMORY {
            memo.steps += 1;
            return compute(self, id);
        }
        if let Some(value) = memo.known.as_ref().and_then(|known| known.get(&id)) {
            return value.clone();
        }
        let value = compute(self, id);
        self.memo().known.get_or_insert_default().insert(id, value.clone());
        value
    }
}

fn compute<'e, V: Clone, E: Evaluate<'e, V> + ?Sized>(values: &mut E, id: ExprId) -> V {
    let doubt = match &values.exprs()[id] {
        Expr::Bool(value) => return E::whole((*value).into()),
        Expr::Int(value) => return E::whole(*value),
        Expr::Not(a) => match values.settle(*a) {
            Ok(value) => return E::whole((value == 0).into()),
            Err(doubt) => doubt,
        },
        node @ (Expr::And(all) | Expr::Or(all)) => {
            let (decisive, mut doubt) = (matches!(node, Expr::Or(_)), None);
            for &a in all {
                match (values.settle(a), doubt) {
                    (Ok(value), _) if (value != 0) == decisive => return E::whole(decisive.into()),
                    (Ok(_), earlier) => doubt = earlier,
                    (Err(first), None) => doubt = Some(first),
                    (Err(later), Some(earlier)) => doubt = Some(values.prefer(earlier, later)),
                }
            }
            let Some(doubt) = doubt else { return E::whole((!decisive).into()) };
            doubt
        }
        Expr::If(condition, a, b) => match values.settle(*condition) {
            Ok(value) => return values.value(if value != 0 { *a } else { *b }),
            Err(doubt) => doubt,
        },
        Expr::Select(position, entries) => match values.settle(*position) {
            Ok(at) => {
                let chosen = usize::try_from(at).ok().and_then(|at| entries.get(at));
                return values.value(*chosen.unwrap_or(&entries[0]));
            }
            Err(doubt) => doubt,
        },
        node => return values.operate(id, node),
    };
    values.in_doubt(id, doubt)
}
