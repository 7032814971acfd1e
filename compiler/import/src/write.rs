//! The whole specification, with the comments of the original.

use agentc_base::{Diagnostic, Sources, Span};
use indexmap::IndexMap;

use crate::ast::{Property, Type, Variable};
use crate::mistakes::{Fallible, Mistake};
use crate::model::{Meaning, Model, Names, Symbol};
use crate::print::{Level, Printer, Variables};
use crate::{commands, properties};

pub fn specification(
    model: &Model,
    asked: &[Property],
    sources: &Sources,
    warnings: &mut Vec<Diagnostic>,
) -> Fallible<String> {
    let (printer, mut names) = (Printer::new(model)?, model.names.clone());
    if model.modules.is_empty() {
        return Mistake::NoModules.fail(Span::default());
    }
    let [mut consts, mut defs, mut world, mut questions] = [const { String::new() }; 4];
    for Symbol { name, meaning, span } in model.symbols.values() {
        let remark = comment(sources, *span);
        match meaning {
            Meaning::Const(_, None) => {}
            Meaning::Const(ty, Some(value)) => {
                let point = if *ty == Type::Double && value.is_whole_numeral() { ".0" } else { "" };
                let value = printer.constant(value, *ty)?;
                consts += &format!("{remark}const {name} = {value}{point};\n");
            }
            Meaning::Formula(body) => {
                let body = printer.any(body, &Variables::default())?;
                defs += &format!("{remark}def {name} = {body};\n");
            }
            Meaning::Variable(it, _) => world += &(remark + &variable(&printer, name, it)?),
        }
    }
    let events = commands::events(&printer, sources, &mut names)?;
    world += &events.variables;
    if let Some(init) = &model.init {
        world += &format!("init {};\n", printer.now(init, Type::Bool)?);
    }

    let mut rewards = IndexMap::new();
    let mut reward = |at: usize| {
        if !rewards.contains_key(&at) {
            let (name, items) = &model.rewards[at];
            let name = name.as_ref().map_or("reward".to_owned(), |it| format!("{it}_reward"));
            rewards.insert(at, (names.fresh(&name), properties::reward(&printer, &events, items)?));
        }
        Ok(rewards[&at].0.clone())
    };
    for (name, property) in question_names(asked).iter().zip(asked) {
        let unset = printer.unset.borrow().clone();
        match properties::question(&printer, property, &mut reward, warnings) {
            Ok(text) => {
                questions += &format!("{}query {name}: {text};\n", comment(sources, property.span))
            }
            Err(cause) => {
                printer.unset.replace(unset);
                let Property { name, span, .. } = property;
                warnings.push(Mistake::LeftOut { name, cause: &cause }.at(*span));
            }
        }
    }
    if let Some(error) = printer.unset.take() {
        return Err(error.into());
    }
    let rewards =
        String::from_iter(rewards.values().map(|(name, text)| format!("def {name} = {text};\n")));
    let kind = if model.is_dtmc { "dtmc" } else { "mdp" };
    Ok(format!(
        "// Translated from a PRISM {kind}. One tick is one step.\n\n{consts}\nworld {{\n{world}\n{}}}\n\n{defs}\n{rewards}\n{questions}",
        events.text
    ))
}

/// A name that can stay as it is goes before one that would only become it.
fn question_names(asked: &[Property]) -> Vec<String> {
    let is_plain = |name: &str| name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    let (mut names, mut taken) =
        (Vec::from_iter(asked.iter().map(|it| it.name.clone())), Names::default());
    let (plain, others): (Vec<_>, Vec<_>) = names.iter_mut().partition(|name| is_plain(name));
    plain.into_iter().chain(others).for_each(|name| *name = taken.fresh(name));
    names
}

fn variable(printer: &Printer<'_>, name: &str, variable: &Variable) -> Fallible<String> {
    let (ty, least) = match &variable.range {
        Some([least, most]) => {
            let (least, most) =
                (printer.constant(least, Type::Int)?, printer.constant(most, Type::Int)?);
            (format!("{}..{}", least.at(Level::Sum), most.at(Level::Sum)), least.to_string())
        }
        None => ("bool".to_owned(), "false".to_owned()),
    };
    let value = match (&variable.initial, &printer.model.init) {
        (Some(_), Some(_)) => return Mistake::OwnInit.fail(variable.name.span),
        (None, Some(_)) => "any".to_owned(),
        (Some(value), None) => printer.constant(value, variable.ty())?.to_string(),
        (None, None) => least,
    };
    Ok(format!("var {name}: {ty} = {value};\n"))
}

/// The lines of comment just above a place, and the one after it on its last line.
pub fn comment(sources: &Sources, span: Span) -> String {
    let text = sources.get(span.file).map_or("", |it| &it.text);
    let above = &text[..span.range.start as usize];
    let after = text[span.range.end as usize..].lines().next().unwrap_or_default();
    let mut lines =
        Vec::from_iter(above.rsplit('\n').skip(1).map_while(|line| line.trim().strip_prefix("//")));
    lines.reverse();
    lines.extend(after.split_once("//").map(|(_, remark)| remark));
    let words = lines.into_iter().map(|line| {
        line.trim_matches(|it: char| it == '/' || it.is_whitespace()).replace(char::is_control, " ")
    });
    words
        .filter(|line| line.contains(char::is_alphanumeric))
        .map(|line| format!("// {line}\n"))
        .collect()
}
