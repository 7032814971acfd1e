//! A run draws the continuous params that are open, and then has a model of its own, as after `--set`.

use std::collections::HashMap;

use agentc_driver::Compilation;
use agentc_rules::{Model, VarId, show_double};
use agentc_verify::simulate::Dice;

use crate::mistakes::{Failure, Mistake};

/// The model with those values, if any is open, and the dice for the rest of the run.
pub fn with_values(
    compilation: &Compilation,
    model: &Model,
    seed: u64,
    stream: u64,
) -> Result<(Option<Model>, Dice), Failure> {
    let mut dice = Dice::new(seed, stream);
    let open = model.continuous.iter().filter(|param| param.open.is_ok());
    let values = open.map(|param| (param.name.clone(), show_double(dice.between(param.bounds))));
    let values = Vec::from_iter(values);
    if values.is_empty() {
        return Ok((None, dice));
    }
    match compilation.relower(|settings| settings.assignments.extend(values)) {
        Ok(drawn) => Ok((Some(drawn), dice)),
        Err(all) => Err(Mistake::UnfitDraw { error: all.iter().find(|it| it.is_error()) }.worded()),
    }
}

/// Reads the variables of the specification's model in a state of a run's own.
pub struct Cells(Vec<Option<Result<VarId, f64>>>);

impl Cells {
    pub fn new(model: &Model, own: &Model) -> Self {
        let variables = own.var_ids().map(|var| (&own[var].name, Ok(var)));
        let places: HashMap<_, _> =
            variables.chain(own.continuous.iter().map(|it| (&it.name, it.open))).collect();
        Self(model.variables.iter().map(|variable| places.get(&variable.name).copied()).collect())
    }

    pub fn get(&self, var: VarId, state: &[i64]) -> Option<i64> {
        let place = self.0[var.index()]?;
        Some(place.map_or_else(|value| value.to_bits().cast_signed(), |own| state[own.index()]))
    }
}
