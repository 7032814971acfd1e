//! Works out the measures, tick by tick.

use agentc_base::Aggregate;
use agentc_report::Value;
use agentc_report::measure::{Group, MeasureReport};
use agentc_rules::{Domain, ExprId, Extra, Measure, Model, Sort, VarId, nearest_double};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::scene::{Memory, Scene};
use super::tally::Tally;

pub struct Measures<'m> {
    scene: Scene<'m>,
    memory: Memory,
    inputs: Vec<VarId>,
    /// For each measure, by the values after `by` and then by the run.
    tallies: Vec<ByValues>,
}

type ByValues = IndexMap<Vec<i64>, ByRun, FxBuildHasher>;
type ByRun = IndexMap<usize, Tally, FxBuildHasher>;

/// What the measures remember of one run.
pub struct Measuring {
    run: usize,
    latches: Vec<Option<i64>>,
}

/// The variables that the measures read, other than latches.
pub(super) fn inputs(model: &Model) -> Vec<VarId> {
    let read = model.read_by(model.measures.iter().flat_map(Measure::conditions));
    read.into_iter().filter(|&var| model[var].next.is_none()).collect()
}

impl<'m> Measures<'m> {
    pub fn new(model: &'m Model) -> Self {
        let memory =
            Memory::of(model, model.measures.iter().flat_map(Measure::conditions).collect());
        Self {
            scene: Scene::new(model),
            memory,
            inputs: inputs(model),
            tallies: vec![IndexMap::default(); model.measures.len()],
        }
    }

    /// Runs are numbered from 0.
    pub fn start(&self, run: usize) -> Measuring {
        Measuring { run, latches: self.memory.initial(self.scene.model) }
    }

    /// Takes in a tick, of which `cell` gives what is known. One without a row is only remembered.
    pub fn advance(
        &mut self,
        run: &mut Measuring,
        cell: &dyn Fn(VarId) -> Option<i64>,
        has_row: bool,
    ) {
        self.count(run, cell, f64::from(has_row));
        let (model, state) = (self.scene.model, &self.scene.state);
        let is_sound =
            model.measures.iter().all(|measure| state.holds(model, measure.remembers) != Ok(false));
        run.latches
            .iter_mut()
            .zip(self.memory.next(&self.scene))
            .for_each(|(latch, next)| *latch = next.ok().filter(|_| is_sound));
    }

    /// Counts one way in which the next tick could go, with its probability.
    pub(super) fn count(
        &mut self,
        run: &Measuring,
        cell: &dyn Fn(VarId) -> Option<i64>,
        weight: f64,
    ) {
        let model = self.scene.model;
        self.inputs.iter().for_each(|&var| self.scene.state.put(model, var, cell(var)));
        self.memory.load(&run.latches, &mut self.scene);
        let state = &self.scene.state;
        let number = |id: ExprId| {
            let whole = state.read(model, id).ok()?;
            Some(if model.exprs.sort(id) == Sort::Real {
                nearest_double(&state.evaluator(model).real(id))
            } else {
                whole as f64
            })
        };
        let key = |split: &Extra| match domain(model, split) {
            Domain::Real => number(split.part.expr).map(|it| (it + 0.0).to_bits().cast_signed()),
            _ => state.read(model, split.part.expr).ok(),
        };
        for (measure, tallies) in model.measures.iter().zip(&mut self.tallies) {
            if weight > 0.0
                && [measure.when, measure.remembers]
                    .iter()
                    .all(|&it| state.holds(model, it) == Ok(true))
                && let Some(value) = number(measure.value.expr)
                && let Some(by) = measure.by.iter().map(key).collect()
            {
                tallies.entry(by).or_default().entry(run.run).or_default().add(&Tally::one(
                    measure.aggregate,
                    value,
                    weight,
                ));
            }
        }
    }

    /// `names` are those of the runs.
    pub fn finish(self, names: &[String]) -> Vec<MeasureReport> {
        let model = self.scene.model;
        let report = |(measure, mut tallies): (&Measure, ByValues)| {
            let (aggregate, domains) =
                (measure.aggregate, Vec::from_iter(measure.by.iter().map(|it| domain(model, it))));
            let is_share = model.exprs.sort(measure.value.expr) == Sort::Bool;
            if measure.by.is_empty() {
                let runs = tallies.entry(Vec::new()).or_default();
                (0..names.len()).for_each(|run| _ = runs.entry(run).or_default());
            }
            let order = |by: &[i64]| {
                Vec::from_iter(by.iter().zip(&domains).map(|(&it, domain)| {
                    if domain.is_real() { f64::from_bits(it.cast_unsigned()) } else { it as f64 }
                }))
            };
            tallies.sort_by(|a, _, b, _| {
                order(a).partial_cmp(&order(b)).unwrap_or(std::cmp::Ordering::Equal)
            });
            let group = |(by, mut runs): (Vec<i64>, ByRun)| {
                runs.sort_keys();
                let (mut pooled, mut means) = (Tally::default(), Tally::default());
                let each = runs.into_iter().map(|(run, mut tally)| {
                    pooled.add(&tally);
                    let summary = tally.summary(aggregate, is_share);
                    summary
                        .value
                        .into_iter()
                        .for_each(|value| means.add(&Tally::one(Aggregate::Mean, value, 1.0)));
                    (names.get(run).cloned().unwrap_or_default(), summary)
                });
                let runs = each.collect();
                Group {
                    by: by
                        .iter()
                        .zip(&domains)
                        .map(|(&value, domain)| Value::of(domain, value))
                        .collect(),
                    pooled: pooled.summary(aggregate, is_share),
                    mean_of_runs: (names.len() > 1).then(|| means.summary(Aggregate::Mean, false)),
                    runs,
                }
            };
            MeasureReport {
                name: measure.name.clone(),
                aggregate,
                value: measure.value.text.clone(),
                is_share: is_share && aggregate == Aggregate::Mean,
                by: measure.by.iter().map(|it| it.part.text.clone()).collect(),
                groups: tallies.into_iter().map(group).collect(),
            }
        };
        model.measures.iter().zip(self.tallies).map(report).collect()
    }
}

fn domain(model: &Model, split: &Extra) -> Domain {
    let bounds = model.exprs.sort(split.part.expr).bounds();
    split
        .names
        .clone()
        .unwrap_or(bounds.map_or(Domain::Real, |(min, max)| Domain::Range { min, max }))
}
