//! Plans, memory of the past, behaviours and the standard library.

mod behaviours;
mod can;
mod examples;
mod generated;
pub mod graph;
mod library;
pub mod past;
mod steps;

use agentc_rules::{Body, Evaluator, ExprId, Model};

use crate::support::seeds;

pub fn compiled(source: &str) -> Model {
    let compilation = agentc_driver::compile_text(source, &agentc_driver::Request::default());
    compilation.model.unwrap_or_else(|| panic!("{:#?}\n{source}", compilation.diagnostics))
}

/// The conditions of a specification whose questions are each one condition on a tick.
fn probes(model: &Model) -> Vec<ExprId> {
    let condition = |question: &agentc_rules::Question| match &question.body {
        Body::Branching(formula) if formula.conditions().len() == 1 => formula.conditions()[0],
        other => panic!("`{}` is {other:?}", question.name),
    };
    model.questions.iter().map(condition).collect()
}

fn read(model: &Model, probes: &[ExprId], state: &[i64]) -> Vec<bool> {
    let mut evaluator = Evaluator::new(&model.exprs, state);
    probes.iter().map(|&probe| evaluator.holds(probe)).collect()
}

pub fn reaches(conditions: &[String]) -> String {
    conditions.iter().enumerate().map(|(at, it)| format!("reach probe{at}: {it};\n")).collect()
}

/// A world in which each variable follows its row, `#` for true, and then keeps its last value.
/// `clock` counts the ticks, and stops just past the rows.
fn scripted(rows: &[(&str, &str)]) -> String {
    let end = rows[0].1.len();
    let (mut variables, mut updates) = (String::new(), String::new());
    for (name, row) in rows {
        variables += &format!("var {name}: bool = {};\n", row.starts_with('#'));
        updates += &format!("if clock < {end} {{ {name} := {}; }}\n", during(row));
    }
    format!(
        "world {{ var clock: 0..{end} = 0;\n{variables}\
         every tick {{ clock := min(clock + 1, {end});\n{updates} }} }}\n"
    )
}

/// That `clock` is at a `#` of the row.
fn during(row: &str) -> String {
    let ticks = row.match_indices('#').map(|(at, _)| format!(" or clock == {at}"));
    format!("(false{})", ticks.collect::<String>())
}
