//! What a fitted case expects of the measures.

use agentc_base::Aggregate;
use agentc_monitor::data::Run;
use agentc_monitor::{Measures, Theory};
use agentc_report::fit::Prediction;
use agentc_report::measure::MeasureReport;
use agentc_rules::Dependents;

use super::Fitter;

/// The study is simulated again until it has at least this many ticks.
const LEAST_TICKS: usize = 50_000;

/// A group of runs, with its own estimates.
pub struct Fitted<'a> {
    pub runs: &'a [&'a Run],
    pub values: &'a [f64],
}

impl Fitter<'_> {
    pub(super) fn predict(
        &self,
        case: &[Option<i64>],
        groups: &[Fitted<'_>],
    ) -> Option<Prediction> {
        let free = self.simulate_freely(case, groups);
        let is_free = free.is_some();
        let all = free.or_else(|| {
            let mut measures = Measures::new(self.model);
            for Fitted { runs, values } in groups {
                self.theories.predict(Theory { case, values }, runs, &mut measures).ok()?;
            }
            Some(measures.finish(&[]))
        })?;

        // Of the others it would only repeat the data.
        let affected = Dependents::of(self.model, self.model.drawn());
        let measures = all.into_iter().zip(&self.model.measures);
        let measures = measures.filter(|(_, measure)| affected.expr(measure.value.expr).is_some());
        let measures = measures.map(|(report, _)| report).collect();
        Some(Prediction { params: self.named(case), is_free, measures })
    }

    /// `None` if the specification has an input that it neither draws nor computes.
    fn simulate_freely(
        &self,
        case: &[Option<i64>],
        groups: &[Fitted<'_>],
    ) -> Option<Vec<MeasureReport>> {
        let runs = || {
            groups.iter().flat_map(|group| group.runs.iter().map(move |run| (run, group.values)))
        };
        let repeats =
            LEAST_TICKS.div_ceil(runs().map(|(run, _)| run.rows.len()).sum::<usize>().max(1));
        let (mut measures, mut dice) = (Measures::new(self.model), self.dice(2));
        for (run, values) in (0..repeats).flat_map(|_| runs()) {
            let (theory, ticks) = (Theory { case, values }, run.rows.len() as u64);
            let simulated = self.theories.simulate(theory, &run.given, ticks, &mut dice).ok()?;
            let mut measuring = measures.start(0);
            for (own, logged) in simulated.rows.iter().zip(&run.rows) {
                let cell = |var| {
                    let at = own.values.binary_search_by_key(&var, |(var, _)| *var).ok()?;
                    Some(own.values[at].1)
                };
                if logged.values.iter().any(|(var, _)| cell(*var).is_none()) {
                    return None;
                }
                measures.advance(&mut measuring, &cell, logged.line.is_some());
            }
        }
        let mut reports = measures.finish(&[]);
        let is_total = |it: Aggregate| matches!(it, Aggregate::Sum | Aggregate::Count);
        let totals = reports.iter_mut().filter(|it| is_total(it.aggregate));
        for total in totals.flat_map(|it| &mut it.groups).flat_map(|it| &mut it.pooled.value) {
            *total /= repeats as f64;
        }
        Some(reports)
    }
}
