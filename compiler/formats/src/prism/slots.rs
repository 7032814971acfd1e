//! The rules with nothing but variables: values `before`, locals and the fault flag get slots of
//! their own after the model's. A fraction or an integer beyond 32 bits has none, and is computed
//! where it is used from copies of what it read.

use agentc_base::Span;
use agentc_flat::{Section, sections};
use agentc_rules::{
    Arm, Block, Expr, ExprId, Exprs, LocalId, Model, Phase, Sort, Stage, Statement, VarId,
};
use rustc_hash::FxHashMap;

use crate::width::is_wide;

pub struct Rules {
    pub exprs: Exprs,
    pub slots: Vec<(String, Sort)>,
    pub params: usize,
    /// The model's variables come first, and `fault` next. The others last for part of a tick.
    pub fault: VarId,
    /// These hold only `Assign`, `Any`, `Assume` and branches.
    pub init: Block,
    pub act: Block,
    pub obs_and_inf: Block,
}

impl Rules {
    pub fn new(model: &Model) -> Self {
        let slots = model.variables.iter().map(|var| (var.name.clone(), var.domain.sort()));
        let rules = Rules {
            exprs: model.exprs.clone(),
            slots: slots.chain([("fault".to_owned(), Sort::Bool)]).collect(),
            params: model.params().count(),
            fault: VarId(model.variables.len() as u32),
            init: Vec::new(),
            act: Vec::new(),
            obs_and_inf: Vec::new(),
        };
        let mut builder =
            Builder { model, rules, before: Vec::new(), locals: FxHashMap::default() };
        let latches = builder.store_latches();
        let mut lower = |phases: &[Phase]| -> Block {
            let block = |section: Section<'_>| match section.stage {
                Stage::Latches => latches.clone(),
                _ => builder.block(&section.block),
            };
            sections(model, phases).into_iter().flat_map(block).collect()
        };
        let (init, act) = (lower(&[Phase::Init]), lower(&[Phase::Act]));
        let obs_and_inf = lower(&[Phase::Obs, Phase::Inf]);
        Rules { init, act, obs_and_inf, ..builder.rules }
    }

    pub fn read(&mut self, slot: VarId) -> ExprId {
        self.exprs.var(slot, self.slots[slot.index()].1)
    }

    pub fn least(&mut self, slot: VarId) -> ExprId {
        let sort = self.slots[slot.index()].1;
        self.exprs.value(sort.bounds().map_or(0, |(min, _)| min), sort)
    }
}

struct Builder<'a> {
    model: &'a Model,
    rules: Rules,
    before: Vec<ExprId>,
    /// What stands for each local since its latest `Let`.
    locals: FxHashMap<LocalId, ExprId>,
}

impl Builder<'_> {
    /// Keeps a value in a new slot.
    fn hold(&mut self, name: String, sort: Sort, value: ExprId, block: &mut Block) -> ExprId {
        let var = VarId(self.rules.slots.len() as u32);
        self.rules.slots.push((name, sort));
        block.push(Statement::Assign { var, value, span: Span::default() });
        self.rules.read(var)
    }

    /// A param never changes, and needs no copy.
    fn copy(&mut self, slot: VarId, prefix: &str, block: &mut Block) -> ExprId {
        let ((name, sort), value) = (self.rules.slots[slot.index()].clone(), self.rules.read(slot));
        if slot.index() < self.rules.params {
            value
        } else {
            self.hold(format!("{prefix} {name}"), sort, value, block)
        }
    }

    fn store_latches(&mut self) -> Block {
        let (model, mut block) = (self.model, Vec::new());
        self.before = model.var_ids().map(|var| self.copy(var, "before", &mut block)).collect();
        for var in model.var_ids() {
            let Some(next) = model[var].next else { continue };
            let value = self.rules.exprs.substitute(next, |exprs, leaf| match exprs[leaf] {
                Expr::Var(read) => self.before[read.index()],
                _ => leaf,
            });
            block.push(Statement::Assign { var, value, span: model[var].span });
        }
        block
    }

    fn block(&mut self, statements: &[Statement]) -> Block {
        let mut block = Vec::new();
        for statement in statements {
            let (arms, otherwise) = statement.branches();
            let guards: Vec<ExprId> = arms.iter().map(|arm| self.expr(arm.guard)).collect();
            let arm = |(arm, guard): (&Arm, ExprId)| Arm {
                guard,
                body: self.block(&arm.body),
                text: arm.text.clone(),
                span: arm.span,
            };
            let (arms, otherwise) =
                (arms.iter().zip(guards).map(arm).collect(), self.block(otherwise));
            let lowered = match *statement {
                Statement::Assign { var, value, span } => {
                    Statement::Assign { var, value: self.expr(value), span }
                }
                Statement::Any { var, span } => Statement::Any { var, span },
                Statement::If { .. } => Statement::If { arms, otherwise },
                Statement::Choose { span, .. } => Statement::Choose { arms, otherwise, span },
                Statement::Random { span, .. } => Statement::Random { arms, span },
                Statement::Assume(holds) => Statement::Assume(self.expr(holds)),
                Statement::Require(ref check) => {
                    let (var, holds) = (self.rules.fault, self.expr(check.holds));
                    let earlier = self.rules.read(var);
                    Statement::Assign {
                        var,
                        value: self.rules.exprs.implies(holds, earlier),
                        span: check.fault.span,
                    }
                }
                Statement::Let { local, value } => {
                    self.define(local, value, &mut block);
                    continue;
                }
                Statement::Note(_) => continue,
            };
            block.push(lowered);
        }
        block
    }

    fn define(&mut self, local: LocalId, value: ExprId, block: &mut Block) {
        let (value, declared) = (self.expr(value), &self.model[local]);
        let meaning = match self.locals.get(&local).map(|&known| (known, &self.rules.exprs[known]))
        {
            _ if declared.sort == Sort::Real || is_wide(declared.sort) => {
                let read = self.rules.exprs.variables([value]);
                let copies: FxHashMap<VarId, ExprId> = read
                    .into_iter()
                    .map(|slot| (slot, self.copy(slot, &declared.name, block)))
                    .collect();
                self.rules.exprs.substitute(value, |exprs, leaf| match exprs[leaf] {
                    Expr::Var(slot) => copies[&slot],
                    _ => leaf,
                })
            }
            Some((known, &Expr::Var(var))) => {
                block.push(Statement::Assign { var, value, span: Span::default() });
                known
            }
            _ => self.hold(declared.name.clone(), declared.sort, value, block),
        };
        self.locals.insert(local, meaning);
    }

    fn expr(&mut self, id: ExprId) -> ExprId {
        self.rules.exprs.substitute(id, |exprs, leaf| match exprs[leaf] {
            Expr::Before(var) => self.before[var.index()],
            Expr::Local(local) => self.locals.get(&local).copied().unwrap_or(ExprId::FALSE),
            _ => leaf,
        })
    }
}
