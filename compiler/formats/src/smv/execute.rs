//! Runs the rules on terms instead of values, so that a phase becomes one term for each variable.

use agentc_flat::{Branch, Holds, Op, Slotted, Takes};
use agentc_rules::{Domain, ExprId, Exprs, Model, Phase, Sort, Stage, VarId};
use indexmap::IndexMap;

/// Above this many arms, each variable's term lists only the arms that write it.
const FEW_ARMS: usize = 8;

/// A variable that the export adds to settle one choice.
pub(super) struct Choice {
    pub name: String,
    pub domain: Domain,
    /// An input is chosen on the way from one tick to the next; any other choice is part of a tick.
    pub is_input: bool,
    /// The variable beside which it is declared.
    pub near: Option<VarId>,
}

pub(super) type Stages = Vec<(Stage, Vec<Op>)>;
type Writes = IndexMap<usize, ExprId>;

/// In a term, `Before(x)` is `x` in the tick that is left, and `Var(x)` in the tick that is reached.
pub(super) struct Executor<'m> {
    model: &'m Model,
    pub exprs: Exprs,
    /// Numbered after the slots.
    pub choices: Vec<Choice>,
    /// The term of each slot.
    pub values: Vec<ExprId>,
    pub choices_are_inputs: bool,
    slots: Vec<(Holds, Sort)>,
    /// What each write replaced.
    undo: Vec<(usize, ExprId)>,
}

impl<'m> Executor<'m> {
    /// With the stages of each phase.
    pub fn new(model: &'m Model) -> (Self, [Stages; 4]) {
        let mut rules = Slotted::new(model, |_| true);
        for _ in ["fault", "assumed"] {
            rules.add(Holds::Other, Sort::Bool);
        }
        let phases =
            [Phase::Init, Phase::Act, Phase::Obs, Phase::Inf].map(|it| rules.stages(&[it]));
        let (choices, values, undo) = Default::default();
        let Slotted { exprs, slots, .. } = rules;
        (Self { model, exprs, choices, values, choices_are_inputs: true, slots, undo }, phases)
    }

    /// The slot for whether a check has failed.
    pub fn fault(&self) -> usize {
        self.model.variables.len()
    }

    /// The slot for whether all `init` declarations hold.
    pub fn assumed(&self) -> usize {
        self.model.variables.len() + 1
    }

    /// Starts a phase from these terms.
    pub fn start(&mut self, mut term: impl FnMut(&mut Exprs, VarId) -> ExprId) {
        self.values = self
            .model
            .var_ids()
            .map(|var| term(&mut self.exprs, var))
            .chain([ExprId::FALSE, ExprId::TRUE])
            .collect();
        // The rest are written before they are read, but a branch that writes one merges it with this.
        let others = &self.slots[self.values.len()..];
        self.values.extend(others.iter().map(|&(_, sort)| self.exprs.least(sort)));
    }

    pub fn choose(&mut self, name: String, domain: Domain, near: Option<VarId>) -> ExprId {
        let (var, sort) = (VarId((self.values.len() + self.choices.len()) as u32), domain.sort());
        if domain.size() == 1 {
            return self.exprs.value(domain.bounds().0, sort);
        }
        self.choices.push(Choice { name, domain, is_input: self.choices_are_inputs, near });
        if self.choices_are_inputs {
            self.exprs.before(var, sort)
        } else {
            self.exprs.var(var, sort)
        }
    }

    pub fn term(&mut self, expr: ExprId) -> ExprId {
        self.exprs.replace_variables(expr, |_, slot| Some(self.values[slot.index()]))
    }

    fn write(&mut self, slot: usize, value: ExprId) {
        self.undo.push((slot, std::mem::replace(&mut self.values[slot], value)));
    }

    pub fn run<'o>(&mut self, ops: impl IntoIterator<Item = &'o Op>) {
        for op in ops {
            match op {
                Op::Assign(slot, value) => {
                    let value = self.term(*value);
                    self.write(slot.index(), value);
                }
                &Op::Any(var, _) => {
                    let (name, domain) = (&self.model[var].name, self.model[var].domain.clone());
                    let value = self.choose(format!("any {name}"), domain, Some(var));
                    self.write(var.index(), value);
                }
                Op::Branch(branch) if branch.takes == Takes::First => self.first_of(branch),
                Op::Branch(branch) => self.any_of(branch),
                Op::Require(check) => {
                    let holds = self.term(check.holds);
                    let fails = self.exprs.not(holds);
                    let fault = self.exprs.or([self.values[self.fault()], fails]);
                    self.write(self.fault(), fault);
                }
                Op::Assume(condition) => {
                    let holds = self.term(*condition);
                    let assumed = self.exprs.and([self.values[self.assumed()], holds]);
                    self.write(self.assumed(), assumed);
                }
                Op::Forget(_) => {}
            }
        }
    }

    /// What a block would write.
    fn writes(&mut self, block: &[Op]) -> Writes {
        let from = self.undo.len();
        self.run(block);
        let writes = self.undo[from..].iter().map(|&(slot, _)| (slot, self.values[slot])).collect();
        for (slot, old) in self.undo.split_off(from).into_iter().rev() {
            self.values[slot] = old;
        }
        writes
    }

    fn first_of(&mut self, branch @ Branch { arms, otherwise, .. }: &Branch) {
        let guards = Vec::from_iter(arms.iter().map(|(guard, _)| self.term(*guard)));
        if arms.len() > FEW_ARMS {
            let (mut taken, mut none) = (Vec::new(), ExprId::TRUE);
            for (&guard, body) in guards.iter().zip(branch.bodies()) {
                let passed = self.exprs.not(guard);
                taken.push((self.exprs.and([none, guard]), &body[..]));
                none = self.exprs.and([none, passed]);
            }
            taken.push((none, otherwise));
            return self.one_of(&taken);
        }
        let writes: Vec<Writes> = branch.bodies().map(|body| self.writes(body)).collect();
        for slot in
            writes.iter().flat_map(IndexMap::keys).copied().collect::<indexmap::IndexSet<_>>()
        {
            let old = self.values[slot];
            let value = |at: usize| writes[at].get(&slot).copied().unwrap_or(old);
            let merged = (0..arms.len()).rfold(value(arms.len()), |rest, at| {
                self.exprs.if_else(guards[at], value(at), rest)
            });
            self.write(slot, merged);
        }
    }

    /// Runs the block whose condition holds, if any. No two hold together.
    pub fn one_of(&mut self, arms: &[(ExprId, &[Op])]) {
        let mut merged = Writes::new();
        for &(condition, body) in arms.iter().filter(|(condition, _)| *condition != ExprId::FALSE) {
            for (slot, value) in self.writes(body) {
                let rest = merged.get(&slot).copied().unwrap_or(self.values[slot]);
                merged.insert(slot, self.exprs.if_else(condition, value, rest));
            }
        }
        merged.into_iter().for_each(|(slot, value)| self.write(slot, value));
    }

    /// A pick that names a closed arm stands for the first open one, so that every pick has a successor.
    fn any_of(&mut self, Branch { arms, otherwise, site, .. }: &Branch) {
        let name = format!("choice at line {}", self.model.sources.line(site.0));
        let mut open = Vec::new();
        for (guard, body) in arms {
            let (guard, zero) = (self.term(*guard), self.exprs.int(0));
            let guard = if self.exprs.sort(guard) == Sort::Bool {
                guard
            } else {
                self.exprs.less(zero, guard)
            };
            open.extend((guard != ExprId::FALSE).then_some((guard, &body[..])));
        }
        let mut near = None;
        for op in open.iter().flat_map(|(_, body)| *body) {
            op.for_each_written(|slot| {
                near = near.or((slot.index() < self.fault()).then_some(slot))
            });
        }
        let pick =
            self.choose(name, Domain::Range { min: 0, max: (open.len() as i64 - 1).max(0) }, near);
        let exprs = &mut self.exprs;
        let named = |(position, &(guard, _))| {
            let named = exprs.equals(pick, position);
            exprs.and([named, guard])
        };
        let picked: Vec<ExprId> = (0..).zip(&open).map(named).collect();
        let always = open.iter().position(|&(guard, _)| guard == ExprId::TRUE);
        let some = exprs.or(picked.iter().copied());
        let mut missed = if open.iter().all(|&(guard, _)| guard == ExprId::TRUE) && always.is_some()
        {
            ExprId::FALSE
        } else {
            exprs.not(some)
        };
        let mut taken = Vec::new();
        for (position, (&(guard, body), picked)) in open.iter().zip(picked).enumerate() {
            let guard =
                if always.is_none_or(|always| always == position) { guard } else { ExprId::FALSE };
            let (instead, closed) = (exprs.and([missed, guard]), exprs.not(guard));
            taken.push((exprs.or([picked, instead]), body));
            missed = exprs.and([missed, closed]);
        }
        taken.push((missed, otherwise));
        self.one_of(&taken);
    }
}
