//! What reports tell of a specification's text, so that no renderer has to read it.

use std::collections::HashMap;

use agentc_base::{Span, TextRange};
use agentc_report::{Declaration, Heading, Outline, Param, Setting};
use agentc_rules::{Model, Role};
use agentc_syntax::ast::{self, ItemKind, MemberKind};

pub fn outline(model: &Model) -> Outline {
    let open = model.variables.iter().filter(|each| each.role == Role::Param { fixed: None });
    let params = open.map(|each| Param::new(&each.name, &each.domain)).collect();
    let named_files = model.named_files().iter().map(|it| it.display().to_string()).collect();
    let mut outline = Outline {
        params,
        has_reals: model.reals().next().is_some(),
        named_files,
        ..Outline::default()
    };
    let mut questions = HashMap::new();
    for (&file, source) in &model.sources.0 {
        let (tree, _) = agentc_syntax::parse(file, &source.text);
        // The root is read first.
        if model.sources.0.keys().next() == Some(&file) {
            outline.introduction = introduction(&tree, &source.text);
        }
        for declaration in tree.declarations {
            let span = |loc| Span { file, range: declaration.range(loc) };
            let item = &declaration.item;
            let whole = || Declaration { span: span(item.loc), doc: item.doc.clone() };
            match &item.kind {
                ItemKind::World(members) | ItemKind::Agent(ast::Agent { members, .. }) => {
                    members.iter().for_each(|it| add_member(&mut outline, &it.kind, span(it.loc)));
                }
                ItemKind::Param { name, .. } | ItemKind::Const { name, .. } => {
                    let (name, is_param) =
                        (name.text.clone(), matches!(item.kind, ItemKind::Param { .. }));
                    outline.settings.push(Setting { name, is_param, declaration: whole() });
                }
                ItemKind::Question { name, .. } | ItemKind::Inquiry { name, .. } => {
                    questions.insert(span(name.loc), whole());
                }
                _ => {}
            }
        }
    }
    outline.questions.extend(model.questions.iter().map(|question| Heading {
        name: question.name.clone(),
        declared_name: question.declared_name.clone(),
        kind: question.kind,
        span: question.span,
        declaration: questions.get(&question.span).cloned().unwrap_or_default(),
    }));
    outline
}

/// The comments above the first declaration. An empty line between two of them stays one.
fn introduction(tree: &ast::File, text: &str) -> String {
    let Some(first) = tree.declarations.first() else { return String::new() };
    let start = first.range(first.item.loc).start;
    // A report shows their own `///` comments beside these.
    let keeps_doc = matches!(
        first.item.kind,
        ItemKind::Param { .. } | ItemKind::Question { .. } | ItemKind::Inquiry { .. }
    );
    let (mut lines, mut end) = (Vec::new(), 0);
    for comment in tree.comments.iter().take_while(|it| it.start < start) {
        if (TextRange { start: end, end: comment.start }).of(text).matches('\n').count() > 1 {
            lines.push("");
        }
        end = comment.end;
        let comment = comment.of(text);
        match comment.strip_prefix("/*").and_then(|it| it.strip_suffix("*/")) {
            Some(block) => {
                lines.extend(block.lines().map(|it| it.trim_start_matches([' ', '\t', '*'])))
            }
            None if keeps_doc && comment.starts_with("///") => {}
            None => {
                let line = comment.trim_start_matches('/');
                lines.push(line.strip_prefix(' ').unwrap_or(line).trim_end());
            }
        }
    }
    lines.join("\n").trim().to_owned()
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
