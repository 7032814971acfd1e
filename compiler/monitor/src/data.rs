//! Runs that are kept whole, because a fit goes through them once for each case.

use std::path::Path;

use agentc_base::{Budget, Code, Diagnostic, Files};
use agentc_logs::{Column, Log, Row};
use agentc_report::measure::MeasureReport;
use agentc_rules::{Model, VarId};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cases::Cases;
use super::infer::{Inferrer, late_starts};
use super::measures::Measures;
use super::partial::is_param;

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
    let (columns, mut runs) = (log.columns().to_vec(), Vec::<Run>::new());
    let starts = late_starts(model, &columns);
    while budget.check().is_ok()
        && let Some(mut row) = log.next_row()?
    {
        while runs.len() <= row.run {
            runs.push(Run {
                path: path.to_owned(),
                given: Cases::all(model).0,
                columns: columns.clone(),
                ..Run::default()
            });
        }
        let run = &mut runs[row.run];
        if row.tick == 0 {
            row.values.extend(&starts);
        }
        for &(param, value) in row.values.iter().filter(|(var, _)| is_param(model, *var)) {
            refuse_contradiction(
                model,
                (param, value),
                run.given[param.index()].replace(value),
                &row,
                &columns,
                path,
            )?;
        }
        if let (Some(title), Some(cell)) = (label, row.label.take()) {
            let refuse = |message: String, help| {
                Err(Diagnostic::new(Code::RowsFormNoRuns, message).help(help).outside(
                    path,
                    row.line.unwrap_or(1),
                    1,
                ))
            };
            match &run.label {
                None if cell.is_empty() => {
                    return refuse(
                        format!("this row's `{title}` is empty, so its run is in no group"),
                        "fill the cell in, or leave the row out with `keep`",
                    );
                }
                Some(first) if *first != cell && !cell.is_empty() => {
                    return refuse(
                        format!("`{title}` changes from `{first}` to `{cell}` within a run"),
                        "add that column to the `run` line of a `log` declaration",
                    );
                }
                _ => _ = run.label.get_or_insert(cell),
            }
        }
        run.rows.push(row);
    }
    runs.iter_mut().zip(log.runs()).for_each(|(run, name)| run.name = name);
    Ok(runs)
}

/// A row gives a param a value, and it was `known` before.
pub(super) fn refuse_contradiction(
    model: &Model,
    (param, value): (VarId, i64),
    known: Option<i64>,
    row: &Row,
    columns: &[Column],
    path: &str,
) -> Result<(), Diagnostic> {
    let Some(known) = known.filter(|known| *known != value) else { return Ok(()) };
    let (name, domain) = (&model[param].name, &model[param].domain);
    let (value, known) = (domain.show(value), domain.show(known));
    let message = format!("the log has {name} = {value}, but `--set` gives it {known}");
    let column = column_of(columns, param).map_or(1, |column| column.number);
    Err(Diagnostic::new(Code::LogContradictsSet, message).help("leave out that `--set`").outside(
        path,
        row.line.unwrap_or(1),
        column,
    ))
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
