//! Runs that are kept whole, because a fit goes through them once for each case.

use std::path::Path;

use agentc_base::{Budget, Diagnostic, Files};
use agentc_logs::{Column, Log, Row};
use agentc_report::measure::MeasureReport;
use agentc_rules::{Model, VarId};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cases::Cases;
use super::infer::{Inferrer, late_starts};
use super::measures::Measures;
use super::mistakes::Mistake;

#[derive(Default)]
pub struct Run {
    pub name: String,
    pub path: String,
    /// Its cell in the column by which the runs are grouped.
    pub label: Option<String>,
    /// For each param, the value that its own column or `--set` gives.
    pub given: Vec<Option<i64>>,
    pub rows: Vec<Row>,
    pub(super) columns: Vec<Column>,
}

/// The runs of all the files, with the warnings and errors. With a `label`, each has one cell of that column.
pub fn read(
    model: &Model,
    files: &dyn Files,
    paths: &[&Path],
    label: Option<&str>,
    budget: &Budget,
) -> (Vec<Run>, Vec<Diagnostic>) {
    let each = paths.par_iter().map(|path| {
        let mut warnings = Vec::new();
        let runs = Log::open(model, files, path, &[]).and_then(|mut log| {
            let runs = runs_of(model, &mut log, &path.display().to_string(), label, budget);
            warnings = log.warnings();
            Ok((runs?, log.has_runs()))
        });
        (runs, warnings)
    });
    let (mut all, mut diagnostics, mut names) = (Vec::new(), Vec::new(), Vec::new());
    for (path, (runs, warnings)) in paths.iter().zip(each.collect::<Vec<_>>()) {
        diagnostics.extend(warnings);
        match runs {
            Ok((runs, are_named)) => {
                names.extend(runs.iter().map(|run| (*path, run.name.clone(), are_named)));
                all.extend(runs);
            }
            Err(error) => diagnostics.push(error),
        }
    }
    all.iter_mut().zip(distinct_names(&names)).for_each(|(run, name)| run.name = name);
    (all, diagnostics)
}

/// Given each run's file, its name there, and whether a column gave that. Runs that would share a
/// name get their file's stem, or its whole path if that does not suffice.
pub(super) fn distinct_names(runs: &[(&Path, String, bool)]) -> Vec<String> {
    let mut names = Vec::from_iter(runs.iter().map(|(_, name, _)| name.clone()));
    let prefixes: [fn(&Path) -> &Path; 2] =
        [|path| path.file_stem().map_or(path, Path::new), |path| path];
    for prefix in prefixes {
        let mut uses = FxHashMap::<String, usize>::default();
        names.iter().for_each(|name| *uses.entry(name.clone()).or_default() += 1);
        for (name, (path, own, is_named)) in
            names.iter_mut().zip(runs).filter(|(name, _)| uses[*name] > 1)
        {
            *name = if *is_named {
                format!("{} {own}", prefix(path).display())
            } else {
                prefix(path).display().to_string()
            };
        }
    }
    names
}

fn runs_of(
    model: &Model,
    log: &mut Log<'_>,
    path: &str,
    label: Option<&str>,
    budget: &Budget,
) -> Result<Vec<Run>, Diagnostic> {
    label.map(|title| log.label_by(title)).transpose()?;
    let (source, mut runs) = (Source::new(model, log, path), Vec::<Run>::new());
    while budget.check().is_ok()
        && let Some(mut row) = source.next_row(log)?
    {
        while runs.len() <= row.run {
            let (path, given, columns) =
                (path.to_owned(), Cases::all(model).0, source.columns.clone());
            runs.push(Run { path, given, columns, ..Run::default() });
        }
        let run = &mut runs[row.run];
        source.learn_params(&row, &mut run.given)?;
        if let (Some(title), Some(cell)) = (label, row.label.take()) {
            let refuse = |it: Mistake<'_>| Err(it.worded().outside(path, row.line.unwrap_or(1), 1));
            match &run.label {
                None if cell.is_empty() => return refuse(Mistake::Unlabelled { title }),
                Some(first) if *first != cell && !cell.is_empty() => {
                    return refuse(Mistake::Relabelled { title, first, cell: &cell });
                }
                _ => _ = run.label.get_or_insert(cell),
            }
        }
        run.rows.push(row);
    }
    runs.iter_mut().zip(log.runs()).for_each(|(run, name)| run.name = name);
    Ok(runs)
}

/// What `monitor` and `fit` both know of the log in hand.
pub(super) struct Source<'a> {
    model: &'a Model,
    path: &'a str,
    pub columns: Vec<Column>,
    starts: Vec<(VarId, i64)>,
}

impl<'a> Source<'a> {
    pub fn new(model: &'a Model, log: &Log<'_>, path: &'a str) -> Self {
        let (columns, starts) = (log.columns().to_vec(), late_starts(model, log.columns()));
        Self { model, path, columns, starts }
    }

    pub fn next_row(&self, log: &mut Log<'_>) -> Result<Option<Row>, Diagnostic> {
        let mut next = log.next_row()?;
        next.iter_mut().filter(|row| row.tick == 0).for_each(|row| row.values.extend(&self.starts));
        Ok(next)
    }

    /// Adds the values that the row gives to params, and gives those that are new.
    pub fn learn_params(
        &self,
        row: &Row,
        given: &mut [Option<i64>],
    ) -> Result<Vec<(VarId, i64)>, Diagnostic> {
        let mut new = Vec::new();
        for &(var, value) in row.values.iter().filter(|(var, _)| self.model.is_param(*var)) {
            match given[var.index()].replace(value) {
                None => new.push((var, value)),
                Some(known) if known == value => {}
                Some(known) => {
                    let column = column_of(&self.columns, var).map_or(1, |it| it.number);
                    let error = Mistake::Contradiction { param: &self.model[var], value, known };
                    return Err(error.worded().outside(self.path, row.line.unwrap_or(1), column));
                }
            }
        }
        Ok(new)
    }
}

pub(super) fn column_of(columns: &[Column], var: VarId) -> Option<&Column> {
    columns.iter().find(|column| column.variables.contains(&var))
}

/// The known cells of a row, by variable.
pub(super) fn spread(row: &Row, cells: &mut [Option<i64>]) {
    cells.fill(None);
    row.values.iter().for_each(|&(var, value)| cells[var.index()] = Some(value));
}

pub fn measure(model: &Model, runs: &[Run], budget: &Budget) -> Vec<MeasureReport> {
    let (mut measures, mut cells) = (Measures::new(model), vec![None; model.variables.len()]);
    for (number, run) in runs.iter().enumerate().filter(|_| !model.measures.is_empty()) {
        let (inferrer, given) =
            (Inferrer::of_measures(model, &run.columns), Cases(run.given.clone()));
        let (mut measuring, mut ways) =
            (measures.start(number), inferrer.as_ref().map(Inferrer::start).unwrap_or_default());
        for row in run.rows.iter().take_while(|_| budget.check().is_ok()) {
            spread(row, &mut cells);
            inferrer
                .iter()
                .for_each(|inferrer| inferrer.fill(&mut ways, row.tick, &given, &mut cells));
            measures.advance(
                &mut measuring,
                &|var| given.value(var).or(cells[var.index()]),
                row.line.is_some(),
            );
        }
    }
    measures.finish(&Vec::from_iter(runs.iter().map(|run| run.name.clone())))
}
