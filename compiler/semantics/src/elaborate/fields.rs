//! The fields of intentions, judgements and experiments, measures, and the columns of logs.

use agentc_syntax::ast::{self, ExprId, ExprKind, Field};

use super::expr::{all, expr, if_any, mention, owner, parts, values};
use super::{CheckedItem, each, optional};
use crate::outline::Kind;
use crate::typed::{
    Aggregate, Asked, Coded, Column, ConstId, Content, Counterfactuals, Experiment, Intention,
    Judgement, Log, Measure, Name, Variation, WhatIf,
};

fn named<'a>(fields: &'a [Field], name: &str) -> impl Iterator<Item = &'a Field> {
    fields.iter().filter(move |field| field.name.text == name)
}

fn given(fields: &[Field], name: &str) -> Vec<ExprId> {
    named(fields, name).flat_map(|field| &field.values).copied().collect()
}

/// A name that means nothing in the specification, and so is a word of the declaration.
fn word<'db>(from: &CheckedItem<'db, '_>, id: ExprId) -> Option<&'db str> {
    let ExprKind::Name(name) = &from.tree[id].kind else { return None };
    from.meaning(name).is_none().then_some(&name.text)
}

fn file(from: &CheckedItem, id: ExprId) -> Option<Name> {
    let ExprKind::Text(path) = &from.tree[id].kind else { return None };
    Some(Name { text: path.clone(), span: from.span(from.tree[id].loc) })
}

pub(super) fn intention(from: &CheckedItem, fields: &[Field]) -> Option<Asked> {
    let one = |name| given(fields, name).pop();
    let word = |name| word(from, one(name)?);
    let thresholds = |field: &Field| Some((all(from, &field.values)?, from.span(field.loc)));
    let counterfactuals = Counterfactuals {
        what_if: named(fields, "what_if").map(|it| what_if(from, it)).collect::<Option<_>>()?,
        vary: each(&given(fields, "vary"), |&it| variation(from, it))?,
        near: if_any(from, one("near"))?,
        high_agency: word("sampling") == Some("high_agency"),
        batch: if_any(from, one("batch"))?,
        limit: if_any(from, one("limit"))?,
    };
    Some(Asked::Intention(Box::new(Intention {
        actor: mention(from, Kind::Agent, one("actor")?)?,
        outcome: expr(from, one("outcome")?)?,
        trace: file(from, one("trace")?)?,
        score: if_any(from, one("score"))?,
        allowed: if_any(from, one("allowed"))?,
        policy: optional(one("policy"), |it| file(from, it))?,
        thresholds: optional(named(fields, "thresholds").next(), thresholds)?,
        positive_agency: word("agency") == Some("positive"),
        counterfactuals,
        expect: expected(from, fields),
    })))
}

fn changed_const(from: &CheckedItem, id: ExprId) -> Option<ConstId> {
    Some(ConstId(from.declared(parts(from, id)?.1)?.1))
}

fn what_if(from: &CheckedItem, field: &Field) -> Option<WhatIf> {
    let mut what_if = WhatIf { span: from.span(field.loc), ..WhatIf::default() };
    for &value in &field.values {
        what_if.entries.push(from.span(from.tree[value].loc));
        match from.tree[value].kind {
            ExprKind::Compare(name, _, new) => {
                what_if.consts.push((changed_const(from, name)?, expr(from, new)?))
            }
            _ => what_if.trace = Some(file(from, value)?),
        }
    }
    Some(what_if)
}

fn variation(from: &CheckedItem, id: ExprId) -> Option<Variation> {
    let ExprKind::In(name, domain) = &from.tree[id].kind else { return None };
    let span = from.span(from.tree[id].loc);
    Some(Variation { varied: changed_const(from, *name)?, values: values(from, domain)?, span })
}

pub(super) fn judgement(from: &CheckedItem, fields: &[Field]) -> Option<Asked> {
    let formulas = |name| all(from, &given(fields, name));
    Some(Asked::Judgement(Box::new(Judgement {
        norm: formulas("norm")?.pop()?,
        assumptions: formulas("assume")?,
        blame: formulas("blame")?.pop()?,
        ends: formulas("ends")?.pop(),
        evidence: formulas("evidence")?,
        asks: formulas("ask")?,
        own_runs: optional(given(fields, "self").pop(), |it| file(from, it))?,
        higher: formulas("higher")?
            .pop()
            .zip(optional(given(fields, "actor").pop(), |it| mention(from, Kind::Agent, it))?),
        expect: expected(from, fields),
    })))
}

fn expected(from: &CheckedItem, fields: &[Field]) -> Option<String> {
    word(from, given(fields, "expect").pop()?).map(str::to_owned)
}

pub(super) fn experiment(from: &CheckedItem, fields: &[Field]) -> Option<Asked> {
    Some(Asked::Experiment(Experiment {
        between: mention(from, Kind::Param, given(fields, "between").pop()?)?,
        observed: all(from, &given(fields, "observe"))?,
        expect: expected(from, fields),
    }))
}

pub(super) fn measure(from: &CheckedItem, measure: &ast::Measure) -> Option<Asked> {
    let (_, aggregate) =
        Aggregate::NAMED.into_iter().find(|(name, _)| *name == measure.aggregate.text)?;
    let (value, when) = (expr(from, measure.value)?, if_any(from, measure.when)?);
    Some(Asked::Measure(Box::new(Measure { aggregate, value, when, by: all(from, &measure.by)? })))
}

pub(super) fn log(from: &CheckedItem, name: &ast::Name, columns: &[ast::LogColumn]) -> Option<Log> {
    Some(Log { name: from.name(name), columns: each(columns, |it| column(from, it))? })
}

fn column(from: &CheckedItem, column: &ast::LogColumn) -> Option<Column> {
    let (whose, name, _) = parts(from, column.target)?;
    let content = match word(from, column.target) {
        _ if let Some(ast::Kept { is_negated, cells }) = &column.kept => Content::Keep {
            cells: cells.iter().map(|cell| cell.text.clone()).collect(),
            is_negated: *is_negated,
        },
        Some("run") => Content::Run,
        Some("tick") => Content::Tick,
        Some(_) => Content::Ignored,
        None => match mention(from, from.declared(name)?.0, column.target)? {
            agent if agent.kind == Kind::Agent => Content::Agent(agent),
            variable => Content::Variable { owner: owner(from, whose)?, variable },
        },
    };
    let coded = |id| {
        Some(match (word(from, id), &content) {
            (Some("nothing"), _) => Coded::Nothing,
            (Some(_), _) => Coded::Unknown,
            (None, Content::Agent(_)) => Coded::Action(mention(from, Kind::Action, id)?),
            (None, _) => Coded::Value(expr(from, id)?),
        })
    };
    Some(Column {
        headers: column.headers.iter().map(|header| header.text.clone()).collect(),
        format: column.format.as_ref().map(|format| from.name(format)),
        from: if_any(from, column.from)?,
        after: if_any(from, column.after)?,
        codes: each(&column.codes, |(code, id)| Some((code.text.clone(), coded(*id)?)))?,
        content,
        span: from.span(column.loc),
    })
}
