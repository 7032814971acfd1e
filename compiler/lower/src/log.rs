//! `log` declarations.

use agentc_rules::{
    ActionId, AgentId, CellMeaning, ColumnTarget, LogMapping, MappedColumn, Model, Role, Statement,
    VarId, Variable, nearest_double,
};
use agentc_semantics::typed::{Coded, Column, Content, Expr, Log};

use crate::expr::constant;
use crate::{Context, Fallible, Mistake, OutOfPlace, Scope};

pub fn lower(cx: &mut Context) {
    for Log { name, columns: written } in &cx.program.logs {
        let mut columns = Vec::new();
        for column in written {
            cx.attempt(|cx| lower_column(cx, column).map(|more| columns.extend(more)));
        }
        cx.model.log_mappings.push(LogMapping {
            name: name.text.clone(),
            columns,
            span: name.span,
        });
    }
}

/// One for each header.
fn lower_column<'p>(cx: &mut Context<'p>, column: &'p Column) -> Fallible<Vec<MappedColumn>> {
    let mut number =
        |it: Option<_>| it.map_or(Ok(0), |it| constant::int(cx, it, &Scope::default()));
    let (first, shift) = (number(column.from.as_ref())?, number(column.after.as_ref())?);
    let target = match &column.content {
        Content::Run => ColumnTarget::Run,
        Content::Tick => ColumnTarget::Tick { first },
        Content::Ignored => ColumnTarget::Ignored,
        &Content::Keep { is_negated, .. } => ColumnTarget::Keep { is_negated },
        Content::Variable { variable, .. }
            if variable.symbol.is_some_and(|it| cx.declared.continuous.contains_key(&it)) =>
        {
            return OutOfPlace::ContinuousColumn.at(variable.span);
        }
        Content::Agent(agent) => ColumnTarget::Agent(AgentId(constant::entry(cx, None, agent)?)),
        Content::Variable { owner, variable } => {
            let owner = owner.as_ref().map(|it| constant::entry(cx, None, it)).transpose()?;
            ColumnTarget::Variable(VarId(constant::entry(cx, owner.map(AgentId), variable)?))
        }
    };
    match (&column.from, &column.after, target) {
        (Some(from), ..) if !matches!(target, ColumnTarget::Tick { .. }) => {
            return OutOfPlace::From.at(from.span);
        }
        (.., ColumnTarget::Variable(_) | ColumnTarget::Agent(_)) | (_, None, _) => {}
        (_, Some(after), _) => return OutOfPlace::After.at(after.span),
    }
    let code = |(text, coded): &'p (String, _)| Ok((text.clone(), meaning(cx, coded, target)?));
    let mut codes: Vec<_> = column.codes.iter().map(code).collect::<Fallible<_>>()?;
    if let Content::Keep { cells, .. } = &column.content {
        codes.extend(cells.iter().map(|cell| (cell.clone(), CellMeaning::Nothing)));
    }
    match (&column.format, target) {
        (None, _) => {}
        (_, ColumnTarget::Variable(var)) if cx.model[var].domain.is_real() => {
            let_run(&mut cx.model, var)
        }
        (Some(format), _) => return OutOfPlace::Format.at(format.span),
    }
    let format = column.format.as_ref().map(|format| format.text.clone());
    let span = column.span;
    let mapped = |header| MappedColumn {
        header,
        target,
        shift,
        codes: codes.clone(),
        format: format.clone(),
        span,
    };
    Ok(column.headers.iter().cloned().map(mapped).collect())
}

/// A clock of the world that no rule moves may have any value in each tick.
fn let_run(model: &mut Model, clock: VarId) {
    let writers =
        model.blocks().filter(|block| Statement::written(block).any(|it| it == clock)).count();
    if model[clock].role == Role::World && writers == 1 {
        let span = model[clock].span;
        model.every_tick.insert(0, Statement::Any { var: clock, span });
    }
}

fn meaning<'p>(
    cx: &mut Context<'p>,
    coded: &'p Coded,
    target: ColumnTarget,
) -> Fallible<CellMeaning> {
    Ok(match coded {
        Coded::Nothing => CellMeaning::Nothing,
        Coded::Unknown => CellMeaning::Unknown,
        Coded::Action(action) => {
            let agent = if let ColumnTarget::Agent(agent) = target { Some(agent) } else { None };
            CellMeaning::Action(ActionId(constant::entry(cx, agent, action)?))
        }
        Coded::Value(written) => CellMeaning::Value(value(cx, written, target)?),
    })
}

/// As the column's variable stores it.
fn value<'p>(cx: &mut Context<'p>, written: &'p Expr, target: ColumnTarget) -> Fallible<i64> {
    let scope = &Scope::default();
    let given = constant::or_none(cx, written, scope)?;
    let ColumnTarget::Variable(var) = target else { return constant::int(cx, written, scope) };
    let Variable { name: variable, domain, .. } = cx.model[var].clone();
    if let Some(none) = domain.none().filter(|_| cx.formulas.none == Some(given)) {
        return Ok(none);
    } else if domain.is_real() {
        return Ok(nearest_double(&constant::number(cx, written, scope)?).to_bits().cast_signed());
    }
    let (value, (min, max)) = (constant::int(cx, written, scope)?, domain.plain().bounds());
    if !domain.plain().values().contains(&value) {
        return Mistake::CodeOutOfRange { variable, value, min, max }.at(written.span);
    }
    Ok(value)
}
