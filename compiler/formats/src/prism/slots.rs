//! The rules with nothing but variables. A fraction or an integer beyond 32 bits has none.

use agentc_flat::{Holds, Op, Slotted};
use agentc_rules::{ExprId, Exprs, Model, Phase, Sort, VarId};

use crate::width::is_wide;

pub struct Rules {
    pub exprs: Exprs,
    pub slots: Vec<(String, Sort)>,
    pub params: usize,
    /// The model's variables come first, and `fault` next. The others last for part of a tick.
    pub fault: VarId,
    pub init: Vec<Op>,
    pub act: Vec<Op>,
    pub obs_and_inf: Vec<Op>,
}

impl Rules {
    pub fn new(model: &Model) -> Self {
        let mut rules = Slotted::new(model, |sort| sort != Sort::Real && !is_wide(sort));
        let fault = rules.add(Holds::Other, Sort::Bool);
        let [init, act, obs_and_inf] =
            [&[Phase::Init][..], &[Phase::Act], &[Phase::Obs, Phase::Inf]]
                .map(|phases| rules.phases(phases));
        let mut slots: Vec<(String, Sort)> = Vec::new();
        for (holds, sort) in rules.slots {
            let name = match holds {
                Holds::Variable(var) => model[var].name.clone(),
                Holds::Before(var) => format!("before {}", model[var].name),
                Holds::Local(local) => model[local].name.clone(),
                Holds::Copy(local, slot) => {
                    format!("{} {}", model[local].name, slots[slot.index()].0)
                }
                Holds::Other => "fault".to_owned(),
            };
            slots.push((name, sort));
        }
        let params = model.params().count();
        Self { exprs: rules.exprs, slots, params, fault, init, act, obs_and_inf }
    }

    pub fn read(&mut self, slot: VarId) -> ExprId {
        self.exprs.var(slot, self.slots[slot.index()].1)
    }

    pub fn least(&mut self, slot: VarId) -> ExprId {
        self.exprs.least(self.slots[slot.index()].1)
    }
}
