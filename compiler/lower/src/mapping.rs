//! `log` declarations.

use agentc_base::Code;
use agentc_rules::{ActionId, CellMeaning, ColumnTarget, LogMapping, MappedColumn, VarId};
use agentc_semantics::Target;
use agentc_syntax::ast::{self, ExprKind, ItemKind};

use super::call::Reference;
use super::scope::{Reader, Scope};
use super::select::Table;
use super::symbols::Declared;
use super::{Fallible, Lowerer, error, misplaced};

/// A name that means nothing in the specification, and so is a word of the declaration.
fn word<'p>(expr: ast::ExprId, scope: &Scope<'p>) -> Option<&'p str> {
    match scope.kind(expr) {
        ExprKind::Name(name) if scope.target(name).is_none() => Some(&name.text),
        _ => None,
    }
}

impl<'p> Lowerer<'p> {
    pub(super) fn lower_mappings(&mut self) {
        for (kind, scope) in self.items() {
            let ItemKind::Log { name, columns } = kind else { continue };
            let mut mapping = LogMapping {
                name: name.text.clone(),
                columns: Vec::new(),
                span: scope.span(name.loc),
            };
            for column in columns {
                self.attempt(|lowerer| lowerer.column(column, &scope, &mut mapping.columns));
            }
            self.model.log_mappings.push(mapping);
        }
    }

    fn column(
        &mut self,
        column: &'p ast::LogColumn,
        scope: &Scope<'p>,
        out: &mut Vec<MappedColumn>,
    ) -> Fallible<()> {
        let span = scope.span(column.loc);
        let mut number =
            |expr: Option<ast::ExprId>| expr.map_or(Ok(0), |expr| self.constant_int(expr, scope));
        let (first, shift) = (number(column.from)?, number(column.after)?);
        let target = match word(column.target, scope) {
            Some("run") => ColumnTarget::Run,
            Some("tick") => ColumnTarget::Tick { first },
            Some(_) => ColumnTarget::Ignored,
            None => self.column_target(column.target, scope)?,
        };
        if let Some(from) = column.from.filter(|_| !matches!(target, ColumnTarget::Tick { .. })) {
            return misplaced(
                scope.span_of(from),
                "`from`",
                "it gives the number of the first `tick`",
            );
        }
        if let Some(after) = column
            .after
            .filter(|_| !matches!(target, ColumnTarget::Variable(_) | ColumnTarget::Agent(_)))
        {
            return misplaced(
                scope.span_of(after),
                "`after`",
                "it shifts the column of a variable or an agent",
            );
        }
        let code = |(text, meaning): &(ast::Text, _)| {
            Ok((text.text.clone(), self.code(*meaning, target, scope)?))
        };
        let codes: Vec<(String, CellMeaning)> =
            column.codes.iter().map(code).collect::<Fallible<_>>()?;
        let mapped = |header: &ast::Text| MappedColumn {
            header: header.text.clone(),
            target,
            shift,
            codes: codes.clone(),
            span,
        };
        out.extend(column.headers.iter().map(mapped));
        Ok(())
    }

    fn column_target(&mut self, expr: ast::ExprId, scope: &Scope<'p>) -> Fallible<ColumnTarget> {
        let reference = Reference::of(expr, scope)?;
        let Some(Target::Declared(symbol)) = scope.target(reference.name) else {
            return misplaced(reference.span, "this", "name a param, a variable or an agent");
        };
        let table = match (self.symbols.get(symbol), reference.owner) {
            (Some(Declared::Agent), _) => {
                return Ok(ColumnTarget::Agent(self.one_agent(expr, scope)?));
            }
            (_, Some(owner)) => {
                self.one_agent(owner, scope).and_then(|agent| self.agent_table(agent, reference))?
            }
            (_, None) => self.table(symbol, None, reference.span)?,
        };
        Ok(ColumnTarget::Variable(VarId(self.one_entry(&table, reference, "index", scope)?)))
    }

    fn one_entry(
        &mut self,
        table: &Table,
        reference: Reference<'p>,
        what: &str,
        scope: &Scope<'p>,
    ) -> Fallible<u32> {
        let selection = self.entries(
            table,
            reference.arguments,
            what,
            scope,
            Reader::Constant.into(),
            reference.span,
        )?;
        self.refuse_faults(0)?;
        Ok(selection.entries[0])
    }

    fn code(
        &mut self,
        meaning: ast::ExprId,
        target: ColumnTarget,
        scope: &Scope<'p>,
    ) -> Fallible<CellMeaning> {
        let span = scope.span_of(meaning);
        match (word(meaning, scope), target) {
            (Some("nothing"), _) => Ok(CellMeaning::Nothing),
            (Some(_), _) => Ok(CellMeaning::Unknown),
            (None, ColumnTarget::Agent(agent)) => {
                let action = Reference::of(meaning, scope)?;
                let table = self.action_table(agent, action.name, span)?;
                Ok(CellMeaning::Action(ActionId(
                    self.one_entry(&table, action, "argument", scope)?,
                )))
            }
            (None, ColumnTarget::Variable(var)) => {
                let (value, variable) = (self.constant_int(meaning, scope)?, &self.model[var]);
                let (min, max) = variable.domain.bounds();
                if (min..=max).contains(&value) {
                    return Ok(CellMeaning::Value(value));
                }
                error(
                    Code::NotAConstant,
                    format!("`{}` cannot be {value}", variable.name),
                    span,
                    "",
                    format!("use a value in {min}..{max}"),
                )
            }
            (None, _) => {
                misplaced(span, "a code", "only a param, a variable or an agent has codes")
            }
        }
    }
}
