//! `--policy`: a table makes some choices, and leaves the others open.

use std::path::Path;

use agentc_base::{Code, Diagnostic, Files, likely_spelling, named};
use agentc_logs::{Log, parse_value};
use agentc_report::Policy;
use agentc_rules::{Arm, Block, Domain, ExprId, Exprs, FileName, Model, Statement, Unary};
use indexmap::{IndexMap, IndexSet};

use super::actions::Table;
use super::lookup::{Pattern, lookup};
use super::sites::{self, Column, Options, Site};
use super::table::{ANY, CHOICE, OPTION, title};
use super::{CLOCK, clock};
use crate::words::PolicyMistake;

/// A table as it was read.
pub enum Given {
    Choices {
        path: String,
        policy: Policy,
        lines: Vec<usize>,
    },
    /// One that has a column of an agent's actions, as for an intention.
    Actions(Table),
}

/// The position of a row, and what is wrong with it.
type Mistake = (usize, String);

impl Given {
    pub fn read(
        model: &Model,
        files: &dyn Files,
        path: &Path,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self, Box<Diagnostic>> {
        let mut widest = model.clone();
        widest.copy_minds();
        let names = [CHOICE, OPTION, CLOCK].map(str::to_owned).into_iter().chain(
            sites::columns(&mut widest).iter().map(|it| title(&it.name)).collect::<Vec<_>>(),
        );
        let (names, blank) = (IndexSet::<String>::from_iter(names), Model::default());
        let names = Vec::from_iter(names.iter().map(String::as_str));
        let log = Log::open_table(&blank, files, path, &names)
            .ok()
            .filter(|log| log.has_extra(0) && log.has_extra(1));
        let Some(mut log) = log else { return Self::of_actions(model, files, path, warnings) };
        let present = Vec::from_iter(
            [0].into_iter().chain((2..names.len()).filter(|&at| log.has_extra(at))).chain([1]),
        );
        let header = present.iter().map(|&at| names[at].to_owned()).collect();
        let (mut policy, mut lines) = (Policy { header, ..Policy::default() }, Vec::new());
        // Where no choice matters, a policy has no row.
        let is_empty = |error: Diagnostic| {
            if error.code == Code::NothingToJudge { Ok(None) } else { Err(Box::new(error)) }
        };
        while let Some(row) = log.next_row().or_else(is_empty)? {
            let cell = |&at: &usize| row.extra[at].trim().trim_start_matches('\'').to_owned();
            policy.rows.push(present.iter().map(cell).collect());
            lines.push(row.line.unwrap_or(1));
        }
        if let Some(ignored) = log.warnings().into_iter().find(|it| it.code == Code::IgnoredColumn)
        {
            let error = PolicyMistake::Stranger { title: log.stranger() }.worded();
            return Err(Box::new(Diagnostic { outside: ignored.outside, ..error }));
        }
        warnings.extend(log.warnings());
        Ok(Self::Choices { path: path.display().to_string(), policy, lines })
    }

    fn of_actions(
        model: &Model,
        files: &dyn Files,
        path: &Path,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self, Box<Diagnostic>> {
        let named = Log::open_table(model, files, path, &["action"])?
            .columns()
            .iter()
            .find_map(|column| column.agent);
        let mut actors = model.agent_ids().filter(|&agent| !model[agent].actions.is_empty());
        let refuse =
            |it: PolicyMistake<'_>| Box::new(it.worded().outside(path.display().to_string(), 1, 1));
        let actor = named.or(actors.next().filter(|_| actors.next().is_none()));
        let actor = actor.ok_or_else(|| refuse(PolicyMistake::NoOwner))?;
        let name = FileName {
            path: std::path::absolute(path).unwrap_or(path.to_owned()).display().to_string(),
            span: model[actor].span,
        };
        if !model.coalitions.is_empty() {
            return Err(refuse(PolicyMistake::ActionsInGame));
        }
        Table::read(model, files, &name, actor, warnings).map(Self::Actions)
    }

    pub fn apply(&self, model: &mut Model) -> Result<(), Box<Diagnostic>> {
        (model.has_policy, model.with_argument_checks) = (true, None);
        match self {
            Self::Actions(table) => table.overrule(model),
            Self::Choices { path, policy, lines } => {
                narrow(model, policy).map_err(|(row, cause)| {
                    PolicyMistake::Row { cause }.worded().outside(path, lines[row], 1)
                })?
            }
        }
        model.inexact.clear();
        model.mark_inexact();
        Ok(())
    }
}

pub(crate) fn narrowed(model: &Model, policy: &Policy) -> Result<Model, String> {
    let mut model = model.clone();
    narrow(&mut model, policy).map(|()| model).map_err(|(_, message)| message)
}

fn narrow(model: &mut Model, Policy { header, rows, .. }: &Policy) -> Result<(), Mistake> {
    let mut copied = model.clone();
    let copies = copied.copy_minds();
    if copies.iter().any(|&(_, copy)| header.contains(&title(&copied[copy].name))) {
        *model = copied;
    }
    if let Some(at) = header.iter().position(|name| name == CLOCK) {
        let last = rows.iter().filter_map(|row| row[at].parse::<u64>().ok()).max().unwrap_or(0);
        clock(model, u32::try_from(last).unwrap_or(u32::MAX).saturating_add(1));
    }
    let (columns, sites) = (sites::columns(model), sites::sites(model));
    let mut by_site = IndexMap::<usize, Vec<usize>>::new();
    for (at, row) in rows.iter().enumerate() {
        let site = find(sites.iter().map(|site| &site.name), &row[0], "choice");
        by_site.entry(site.map_err(|why| (at, why))?).or_default().push(at);
    }
    let mut chosen = vec![None; sites.len()];
    for (site, own) in by_site {
        let readable = |name: &String| {
            columns.iter().find(|it| title(&it.name) == *name && sites[site].can_read(model, it))
        };
        let keys =
            Vec::from_iter(header[1..header.len() - 1].iter().map(|name| (name, readable(name))));
        let rules = own
            .iter()
            .map(|&at| rule(&sites[site], &keys, &rows[at]).map_err(|why| (at, why)))
            .collect::<Result<Vec<_>, _>>()?;
        let keys = Vec::from_iter(
            keys.iter().map(|(_, column)| column.map_or(ExprId::FALSE, |it| it.expr)),
        );
        let rules = Vec::from_iter(rules.iter().map(|(pattern, option)| (pattern, *option)));
        chosen[site] = Some(lookup(&mut model.exprs, &keys, &rules, -1));
    }
    let mut exprs = std::mem::take(&mut model.exprs);
    if let Some(chosen) = chosen[0] {
        let is_any_enabled = exprs.or(model.events.iter().map(|event| event.guard));
        let mut idle = exprs.implies(is_any_enabled, model.may_idle.unwrap_or(ExprId::TRUE));
        let guards = model.events.iter_mut().map(|event| &mut event.guard);
        restrict(&mut exprs, chosen, [&mut idle].into_iter().chain(guards).collect());
        model.may_idle = Some(idle);
    }
    let domains = Vec::from_iter(model.variables.iter().map(|it| it.domain.clone()));
    let mut chosen = chosen.into_iter().skip(1);
    model.blocks_mut().for_each(|block| rewrite(&mut exprs, &domains, block, &mut chosen));
    model.exprs = exprs;
    Ok(())
}

fn find<'a>(
    names: impl Iterator<Item = &'a String> + Clone,
    text: &str,
    what: &str,
) -> Result<usize, String> {
    let found = names
        .clone()
        .position(|name| name == text)
        .or_else(|| names.clone().position(|name| name.eq_ignore_ascii_case(text)));
    found.ok_or_else(|| match likely_spelling(text, names.clone().map(String::as_str)) {
        Some(near) => format!("there is no {what} `{text}`; did you mean `{near}`?"),
        None => format!("there is no {what} `{text}`, only {}", named(names, "and", 6)),
    })
}

fn rule(
    site: &Site,
    keys: &[(&String, Option<&Column>)],
    row: &[String],
) -> Result<(Pattern, i64), String> {
    let cell = |((name, column), text): (&(&String, Option<&Column>), &String)| match column {
        _ if text.is_empty() || text == ANY => Ok(None),
        None => Err(format!("`{name}` has no value at the choice `{}`", site.name)),
        Some(column) => match parse_value(&column.domain, text) {
            Err(_) if text.eq_ignore_ascii_case(column.unseen()) => {
                Ok(Some(column.domain.bounds().0 - 1))
            }
            parsed => parsed.map_err(|cause| format!("column `{name}`: {cause}")),
        },
    };
    let text = &row[row.len() - 1];
    let option = match &site.options {
        Options::Values(domain) => {
            parse_value(domain, text)?.map_or(-1, |value| value - domain.bounds().0)
        }
        Options::Named(names) => find(names.iter(), text, "option")? as i64,
    };
    Ok((keys.iter().zip(&row[1..]).map(cell).collect::<Result<_, _>>()?, option))
}

/// Closes the other options wherever the chosen one is open.
fn restrict(exprs: &mut Exprs, chosen: ExprId, guards: Vec<&mut ExprId>) {
    let picks = Vec::from_iter((0..guards.len() as i64).map(|at| exprs.equals(chosen, at)));
    let taken =
        Vec::from_iter(guards.iter().zip(&picks).map(|(guard, &pick)| exprs.and([pick, **guard])));
    let is_settled = exprs.or(taken);
    for (guard, pick) in guards.into_iter().zip(picks) {
        let is_left = exprs.implies(is_settled, pick);
        *guard = exprs.and([*guard, is_left]);
    }
}

/// `chosen` has an entry for each choice, in the order of the sites.
fn rewrite(
    exprs: &mut Exprs,
    domains: &[Domain],
    block: &mut Block,
    chosen: &mut dyn Iterator<Item = Option<ExprId>>,
) {
    for statement in block {
        let own = statement.is_choice().then(|| chosen.next()?).flatten();
        statement.blocks_mut().for_each(|inner| rewrite(exprs, domains, inner, chosen));
        match (&mut *statement, own) {
            (Statement::Choose { arms, .. }, Some(own)) => {
                restrict(exprs, own, arms.iter_mut().map(|arm| &mut arm.guard).collect())
            }
            (&mut Statement::Any { var, span }, Some(own)) => {
                let (domain, open) = (&domains[var.index()], exprs.int(-1));
                let (shifted, (min, max)) = (exprs.plus(own, domain.bounds().0), domain.bounds());
                let value = if *domain == Domain::Bool {
                    exprs.equals(own, 1)
                } else {
                    exprs.unary(Unary::Clamp { min, max }, shifted)
                };
                let arm = Arm {
                    guard: exprs.less(open, own),
                    body: vec![Statement::Assign { var, value, span }],
                    text: "the policy has a row".into(),
                    span,
                };
                *statement = Statement::If { arms: vec![arm], otherwise: vec![statement.clone()] };
            }
            _ => {}
        }
    }
}
