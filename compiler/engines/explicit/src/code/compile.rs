//! From operations to instructions.

use agentc_engine::{Legs, Sliced};
use agentc_flat::{Branch, Op, Takes, VarSet};

use super::{Address, Code, Instruction, Packing, Terms};

pub(crate) struct Compiler<'a> {
    sliced: &'a Sliced,
    packing: &'a Packing,
    /// A choice matters if it can write one of these.
    relevant: VarSet,
    code: Code,
    /// Nothing jumps to an instruction after this one, so those may be joined.
    last_target: usize,
}

impl<'a> Compiler<'a> {
    pub fn new(sliced: &'a Sliced, packing: &'a Packing, legs: &Legs, width: usize) -> Self {
        let mut roots = Vec::new();
        legs.ops().for_each(|op| op.walk(&mut |op| op.for_each_expr(|id| roots.push(id))));
        let terms = Terms::new(&sliced.exprs, sliced, packing, &roots);
        let code = Code { terms, instructions: Vec::new(), width };
        Self {
            sliced,
            packing,
            relevant: sliced.mentioned(sliced.kept.ops()),
            code,
            last_target: 0,
        }
    }

    /// The address of a program that runs these parts of the legs in turn.
    pub fn program(&mut self, parts: &[&[Op]]) -> Address {
        let start = self.target();
        parts.iter().for_each(|ops| self.block(ops));
        self.code.instructions.push(Instruction::End);
        start
    }

    pub fn finish(mut self) -> Code {
        // Every jump goes forwards, so one pass backwards shortens all chains of them.
        let all = &mut self.code.instructions;
        for at in (0..all.len()).rev() {
            if let Instruction::Jump(to) | Instruction::JumpUnless(_, to) = all[at]
                && let Instruction::Jump(further) = all[to as usize]
                && let Instruction::Jump(to) | Instruction::JumpUnless(_, to) = &mut all[at]
            {
                *to = further;
            }
        }
        self.code
    }

    fn target(&mut self) -> Address {
        self.last_target = self.code.instructions.len();
        self.last_target as Address
    }

    fn push(&mut self, instruction: Instruction) -> usize {
        self.code.instructions.push(instruction);
        self.code.instructions.len() - 1
    }

    /// Makes the jump at this position lead to the next instruction.
    fn land(&mut self, jump: usize) {
        let here = self.target();
        if let Instruction::Jump(to) | Instruction::JumpUnless(_, to) =
            &mut self.code.instructions[jump]
        {
            *to = here;
        }
    }

    fn block(&mut self, ops: &[Op]) {
        for op in ops {
            let (terms, packing) = (&self.code.terms, self.packing);
            let instruction = match op {
                Op::Assign(var, value) => match self.sliced.exprs.as_int(*value) {
                    Some(constant) => Instruction::Set(packing.field(*var).bits(constant)),
                    None => Instruction::Assign(packing.field(*var), terms.id(*value)),
                },
                Op::Any(var, _) => {
                    let (field, count) =
                        (packing.field(*var), self.sliced.domains[var.index()].size());
                    Instruction::Any { field, count, matters: self.matters(op) }
                }
                Op::Assume(condition) => Instruction::Assume(terms.guard(*condition)),
                Op::Require(_) | Op::Forget(_) => continue,
                Op::Branch(branch) => {
                    self.branch(branch, branch.takes == Takes::Any && self.matters(op));
                    continue;
                }
            };
            if let Instruction::Set(bits) = instruction
                && let Some(Instruction::Set(last)) =
                    self.code.instructions[self.last_target..].last_mut()
                && let Some(both) = last.then(bits)
            {
                *last = both;
            } else {
                self.push(instruction);
            }
        }
    }

    fn branch(&mut self, branch: &Branch, matters: bool) {
        let mut exits = Vec::new();
        if branch.takes == Takes::First {
            for (at, (guard, body)) in branch.arms.iter().enumerate() {
                let test = self.push(Instruction::JumpUnless(self.code.terms.guard(*guard), 0));
                self.block(body);
                if at + 1 < branch.arms.len() || !branch.otherwise.is_empty() {
                    exits.push(self.push(Instruction::Jump(0)));
                }
                self.land(test);
            }
        } else {
            let (choice, mut arms) = (self.push(Instruction::End), Vec::new());
            for (guard, body) in &branch.arms {
                arms.push((self.code.terms.guard(*guard), self.target()));
                self.block(body);
                exits.push(self.push(Instruction::Jump(0)));
            }
            let (arms, otherwise) = (arms.into(), self.target());
            self.code.instructions[choice] = Instruction::Choose { arms, otherwise, matters };
        }
        self.block(&branch.otherwise);
        exits.into_iter().for_each(|exit| self.land(exit));
    }

    fn matters(&self, choice: &Op) -> bool {
        choice.contains(&|op| match op {
            Op::Assign(var, _) | Op::Any(var, _) => self.relevant.contains(*var),
            Op::Assume(_) => true,
            Op::Require(_) | Op::Forget(_) | Op::Branch(_) => false,
        })
    }
}
