//! What reports tell of a specification's text, so that no renderer has to read it.

use std::collections::HashMap;

use agentc_base::Span;
use agentc_report::{Declaration, Heading, Outline, Param};
use agentc_rules::{Model, Role};
use agentc_syntax::ast::{self, ItemKind, MemberKind};

pub fn outline(model: &Model) -> Outline {
    let open = model.variables.iter().filter(|each| each.role == Role::Param { fixed: None });
    let params = open.map(|each| Param::new(&each.name, &each.domain)).collect();
    let mut outline = Outline { params, ..Outline::default() };
    let mut questions = HashMap::new();
    for (&file, source) in &model.sources.0 {
        for declaration in agentc_syntax::parse(file, &source.text).0.declarations {
            let span = |loc| Span { file, range: declaration.range(loc) };
            let item = &declaration.item;
            let whole = || Declaration { span: span(item.loc), doc: item.doc.clone() };
            match &item.kind {
                ItemKind::World(members) | ItemKind::Agent(ast::Agent { members, .. }) => {
                    members.iter().for_each(|it| add_member(&mut outline, &it.kind, span(it.loc)));
                }
                ItemKind::Question { name, .. }
                | ItemKind::Intention { name, .. }
                | ItemKind::Judgement { name, .. } => {
                    questions.insert(span(name.loc), whole());
                }
                _ => {}
            }
        }
    }
    outline.questions.extend(model.questions.iter().map(|question| Heading {
        name: question.name.clone(),
        kind: question.kind,
        span: question.span,
        declaration: questions.remove(&question.span).unwrap_or_default(),
    }));
    outline
}

fn add_member(outline: &mut Outline, member: &MemberKind, span: Span) {
    match member {
        MemberKind::EveryTick(_) => outline.routines.push(span),
        MemberKind::Event { .. } | MemberKind::Action(_) | MemberKind::Behaviour(_) => {
            outline.rules.push(span);
        }
        _ => {}
    }
}
