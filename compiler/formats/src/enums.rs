//! The rules hold an enum value as its position. This finds where a position has a name.

use std::sync::Arc;

use agentc_rules::{Domain, Expr, ExprId, Exprs, VarId};

pub(super) type Names = Arc<[String]>;

/// For each expression, the enum of a variable whose value it can pass on.
pub(super) struct Enums(Vec<Option<Names>>);

impl Enums {
    pub fn of<'a>(exprs: &Exprs, domain: impl Fn(VarId) -> &'a Domain) -> Self {
        let mut all: Vec<Option<Names>> = Vec::with_capacity(exprs.count());
        for id in exprs.ids() {
            let among =
                |entries: &[ExprId]| entries.iter().find_map(|it| all[it.0 as usize].clone());
            all.push(match &exprs[id] {
                Expr::Var(var) | Expr::Before(var) => names(domain(*var)).cloned(),
                Expr::If(_, a, b) => among(&[*a, *b]),
                Expr::Select(_, entries) => among(entries),
                _ => None,
            });
        }
        Self(all)
    }

    pub fn get(&self, expr: ExprId) -> Option<&Names> {
        self.0[expr.0 as usize].as_ref()
    }
}

pub(super) fn names(domain: &Domain) -> Option<&Names> {
    if let Domain::Enum(names) = domain { Some(names) } else { None }
}

/// For each expression, whether it has at least so many users among the roots and all that they are
/// made of, and at least this size.
pub(super) fn shared(exprs: &Exprs, mut waiting: Vec<ExprId>, users: u32, size: u32) -> Vec<bool> {
    let (mut uses, mut sizes) = (vec![0; exprs.count()], Sizes::default());
    while let Some(id) = waiting.pop() {
        uses[id.0 as usize] += 1;
        if uses[id.0 as usize] == 1 {
            exprs[id].for_each_operand(|operand| waiting.push(operand));
        }
    }
    exprs.ids().zip(uses).map(|(id, uses)| uses >= users && sizes.of(exprs, id) >= size).collect()
}

/// The size of each expression when it is written out as a tree. The expressions may grow.
#[derive(Default)]
pub(super) struct Sizes(Vec<u32>);

impl Sizes {
    pub fn of(&mut self, exprs: &Exprs, id: ExprId) -> u32 {
        for next in (self.0.len() as u32..=id.0).map(ExprId) {
            let mut size = 1u32;
            exprs[next].for_each_operand(|it| size = size.saturating_add(self.0[it.0 as usize]));
            self.0.push(size);
        }
        self.0[id.0 as usize]
    }
}

/// For a domain of records or with `none`, what its numbers stand for: `-1 is none`.
pub(super) fn legend(domain: &Domain) -> Vec<String> {
    const MOST: u64 = 16;
    let (min, max) = domain.plain().bounds();
    let mut values = Vec::from_iter(domain.none());
    match domain.plain() {
        Domain::Records(_) if domain.size() > MOST => values.extend([min, min + 1, max]),
        Domain::Records(_) => values.extend(min..=max),
        Domain::Bool | Domain::Enum(_) if !values.is_empty() => values.extend(min..=max),
        _ => {}
    }
    values.into_iter().map(|value| format!("{value} is {}", domain.show(value))).collect()
}
