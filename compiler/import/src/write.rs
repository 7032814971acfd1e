//! The whole specification, with the comments of the original.

use agentc_base::{Diagnostic, Sources, Span};
use indexmap::IndexMap;

use crate::ast::{Property, Type, Variable};
use crate::model::{Meaning, Model, Names, Symbol};
use crate::print::{Level, Printer};
use crate::{Fallible, commands, malformed, parse, properties};

pub fn specification(
    model: &Model,
    asked: &[Property],
    sources: &Sources,
    warnings: &mut Vec<Diagnostic>,
) -> Fallible<String> {
    let (printer, mut names) = (Printer::new(model)?, model.names.clone());
    if model.modules.is_empty() {
        return malformed("the model has no module", Span::default());
    }
    let [mut consts, mut defs, mut world, mut questions] = [const { String::new() }; 4];
    for symbol @ Symbol { name, meaning, span } in model.symbols.values() {
        let remark = comment(sources, *span);
        match meaning {
            Meaning::Const(_, None) => {}
            Meaning::Const(ty, Some(value)) => {
                let value = printer.constant(value, *ty)?;
                let point = if *ty == Type::Double && value.to_string().parse::<i64>().is_ok() {
                    ".0"
                } else {
                    ""
                };
                consts += &format!("{remark}const {name} = {value}{point};\n");
            }
            Meaning::Formula(body) => {
                defs += &format!(
                    "{remark}def {name} = {};\n",
                    printer.now(body, Type::Bool).or_else(|_| printer.now(body, Type::Double))?
                )
            }
            Meaning::Variable(it, _) => world += &(remark + &variable(&printer, symbol, it)?),
        }
    }
    let events = commands::events(&printer, sources, &mut names)?;
    world += &events.variables;
    if let Some(init) = &model.init {
        world += &format!("init {};\n", printer.now(init, Type::Bool)?);
    }

    let (mut rewards, mut own_names) = (IndexMap::new(), Names::default());
    let mut reward = |at: usize| {
        if !rewards.contains_key(&at) {
            let (name, items) = &model.rewards[at];
            let name = names
                .fresh(&name.as_ref().map_or("reward".to_owned(), |it| format!("{it}_reward")));
            rewards.insert(at, (name, properties::reward(&printer, &events, items)?));
        }
        Ok(rewards[&at].0.clone())
    };
    // A name that can stay as it is goes before one that would only become it.
    let mut asked = Vec::from_iter(asked.iter().enumerate());
    asked.sort_by_key(|(_, it)| !it.name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_'));
    let mut asked =
        Vec::from_iter(asked.into_iter().map(|(at, it)| (at, own_names.fresh(&it.name), it)));
    asked.sort_by_key(|(at, ..)| *at);
    for (_, name, property) in asked {
        let unset = printer.unset.borrow().clone();
        match properties::question(&printer, property, &mut reward, warnings) {
            Ok(text) => {
                questions += &format!("{}query {name}: {text};\n", comment(sources, property.span))
            }
            Err(cause) => {
                printer.unset.replace(unset);
                warnings.push(parse::left_out(&property.name, &cause));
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

fn variable(
    printer: &Printer<'_>,
    symbol: &Symbol,
    Variable { range, initial, name }: &Variable,
) -> Fallible<String> {
    let ends = range
        .as_ref()
        .map(|[least, most]| {
            Fallible::Ok([printer.constant(least, Type::Int)?, printer.constant(most, Type::Int)?])
        })
        .transpose()?;
    let value = match (initial, &ends, &printer.model.init) {
        (Some(_), _, Some(_)) => {
            return malformed("a variable has its own `init` beside the model's", name.span);
        }
        (None, _, Some(_)) => "any".to_owned(),
        (Some(value), ..) => printer
            .constant(value, if ends.is_some() { Type::Int } else { Type::Bool })?
            .to_string(),
        (None, ends, None) => {
            ends.as_ref().map_or("false".to_owned(), |[least, _]| least.to_string())
        }
    };
    let ty = ends.map_or("bool".to_owned(), |[least, most]| {
        format!("{}..{}", least.at(Level::Sum), most.at(Level::Sum))
    });
    Ok(format!("var {}: {ty} = {value};\n", symbol.name))
}

/// The lines of comment just above a place, and the one after it on its last line.
pub fn comment(sources: &Sources, span: Span) -> String {
    let text = sources.get(span.file).map_or("", |it| &it.text);
    let (above, after) = (
        &text[..span.range.start as usize],
        text[span.range.end as usize..].lines().next().unwrap_or_default(),
    );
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
