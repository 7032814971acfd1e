//! The rules hold an enum value as its position. This finds where a position has a name.

use std::sync::Arc;

use agentc_rules::{Domain, Expr, ExprId, Exprs, VarId};

pub(super) type Names = Arc<[String]>;

/// For each expression, the enum of a variable whose value it can pass on.
pub(super) struct Enums(Vec<Option<Names>>);

impl Enums {
    pub fn of<'a>(exprs: &Exprs, domain: impl Fn(VarId) -> &'a Domain) -> Self {
        let mut all: Vec<Option<Names>> = Vec::with_capacity(exprs.count());
        for id in (0..exprs.count() as u32).map(ExprId) {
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

/// How many users each expression has among the roots and all that they are made of.
pub(super) fn uses(exprs: &Exprs, roots: impl IntoIterator<Item = ExprId>) -> Vec<u32> {
    let (mut uses, mut waiting): (_, Vec<ExprId>) =
        (vec![0; exprs.count()], roots.into_iter().collect());
    while let Some(id) = waiting.pop() {
        uses[id.0 as usize] += 1;
        if uses[id.0 as usize] == 1 {
            exprs[id].for_each_operand(|operand| waiting.push(operand));
        }
    }
    uses
}

/// The size of each expression when it is written out as a tree.
pub(super) fn sizes(exprs: &Exprs) -> Vec<u32> {
    let mut sizes: Vec<u32> = Vec::with_capacity(exprs.count());
    for id in (0..exprs.count() as u32).map(ExprId) {
        let mut size = 1u32;
        exprs[id].for_each_operand(|operand| size = size.saturating_add(sizes[operand.0 as usize]));
        sizes.push(size);
    }
    sizes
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
