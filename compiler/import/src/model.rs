//! The declarations with every renaming carried out, and a name in our language for each.

use agentc_base::{Code, Diagnostic, Span};
use indexmap::IndexMap;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ast::{Command, Expr, Item, Kind, Module, Name, Reward, Type, Variable};
use crate::{Fallible, malformed, refuse};

/// The reserved words, and the built-in names that a translation uses.
const TAKEN: &str = "AG AF AX EG EF EX and or not div mod in since until unless when where do if else any true false \
    bool min max floor ceil pow before happens previously once eventually always Pmin Pmax Emin Emax";
/// How many formulas renaming may write out.
const MOST_EXPANSIONS: usize = 200_000;

pub enum Meaning {
    Const(Type, Option<Expr>),
    Formula(Expr),
    /// With its module, unless it is global.
    Variable(Variable, Option<usize>),
}

pub struct Symbol {
    pub name: String,
    pub meaning: Meaning,
    pub span: Span,
}

#[derive(Default)]
pub struct Model {
    pub is_dtmc: bool,
    /// By their names in PRISM.
    pub symbols: IndexMap<String, Symbol>,
    /// The positions of the symbols, each after those that it uses.
    pub order: Vec<usize>,
    pub modules: Vec<Module>,
    pub init: Option<Expr>,
    pub rewards: Vec<(Option<String>, Vec<Reward>)>,
    pub names: Names,
}

/// One namespace of the specification.
#[derive(Clone, Default)]
pub struct Names(FxHashSet<String>);

impl Names {
    pub fn fresh(&mut self, wish: &str) -> String {
        let mut name = wish.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        if !name.starts_with(|it: char| !it.is_ascii_digit()) {
            name.insert(0, '_');
        }
        while TAKEN.split(' ').any(|it| it == name) || !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

impl Model {
    pub fn new(items: Vec<Item>, settings: Vec<Item>) -> Fallible<Self> {
        let (mut model, mut renamed) = (Self::default(), Vec::new());
        for item in items {
            match item {
                Item::ModelType(word) => match word.text.as_str() {
                    "dtmc" | "probabilistic" => model.is_dtmc = true,
                    "mdp" | "nondeterministic" => {}
                    _ => {
                        return malformed(
                            format!("`{}` begins no declaration", word.text),
                            word.span,
                        );
                    }
                },
                Item::Const(name, ty, value) => model.declare(name, Meaning::Const(ty, value))?,
                Item::Formula(name, body) => model.declare(name, Meaning::Formula(body))?,
                Item::Global(variable) => {
                    model.declare(variable.name.clone(), Meaning::Variable(variable, None))?
                }
                Item::Module(module) => model.modules.push(module),
                Item::Renamed(name, base, pairs) => {
                    renamed.push((model.modules.len(), base, pairs));
                    model.modules.push(Module {
                        name,
                        variables: Vec::new(),
                        commands: Vec::new(),
                    });
                }
                Item::Init(holds) if model.init.is_some() => {
                    return malformed("a second `init`", holds.span);
                }
                Item::Init(holds) => model.init = Some(holds),
                Item::Rewards(name, items) => model.rewards.push((name, items)),
            }
        }
        model.sort()?;
        let copies = renamed.iter().map(|(at, base, pairs)| {
            match model.modules.iter().position(|it| it.name.text == base.text) {
                Some(base) if renamed.iter().all(|(copy, ..)| *copy != base) => {
                    Ok((*at, model.rename(&model.modules[base], &model.modules[*at].name, pairs)?))
                }
                _ => malformed(format!("no module `{}` is written out", base.text), base.span),
            }
        });
        copies
            .collect::<Fallible<Vec<_>>>()?
            .into_iter()
            .for_each(|(at, copy)| model.modules[at] = copy);
        for (at, module) in model.modules.clone().into_iter().enumerate() {
            module.variables.into_iter().try_for_each(|it| {
                model.declare(it.name.clone(), Meaning::Variable(it, Some(at)))
            })?;
        }
        settings.into_iter().try_for_each(|setting| model.set(setting))?;
        model.sort()?;
        // A label gives way to a name that has no quotes.
        for are_labels in [false, true] {
            for (key, symbol) in
                model.symbols.iter_mut().filter(|(key, _)| key.starts_with('"') == are_labels)
            {
                symbol.name = model.names.fresh(key.trim_matches('"'));
            }
        }
        Ok(model)
    }

    fn declare(&mut self, Name { text, span }: Name, meaning: Meaning) -> Fallible<()> {
        if let Some(first) = self.symbols.get(&text) {
            let error =
                Diagnostic::new(Code::MalformedPrism, format!("`{text}` is declared twice"));
            return Err(error.label(span, "").label(first.span, "first here").into());
        }
        self.symbols.insert(text, Symbol { name: String::new(), meaning, span });
        Ok(())
    }

    fn set(&mut self, setting: Item) -> Fallible<()> {
        let Item::Const(name, _, given) = setting else { return Ok(()) };
        let Some(Meaning::Const(_, value)) =
            self.symbols.get_mut(&name.text).map(|it| &mut it.meaning)
        else {
            return Err(Diagnostic::new(
                Code::WrongSet,
                format!("there is no constant `{}` to set", name.text),
            )
            .into());
        };
        *value = given;
        Ok(())
    }

    fn sort(&mut self) -> Fallible<()> {
        let mut uses = DiGraphMap::<usize, ()>::new();
        for (at, symbol) in self.symbols.values().enumerate() {
            uses.add_node(at);
            if let Meaning::Const(_, Some(body)) | Meaning::Formula(body) = &symbol.meaning {
                body.for_each_name(&mut |name| {
                    _ = name
                        .key()
                        .and_then(|key| self.symbols.get_index_of(&key))
                        .map(|used| uses.add_edge(used, at, ()))
                });
            }
        }
        match petgraph::algo::toposort(&uses, None) {
            Ok(order) => self.order = order,
            Err(cycle) => {
                return malformed(
                    "this is defined in terms of itself",
                    self.symbols[cycle.node_id()].span,
                );
            }
        }
        Ok(())
    }

    /// PRISM writes formulas out before it renames. Those that mention nothing renamed can stay.
    fn rename(&self, base: &Module, name: &Name, pairs: &[(Name, Name)]) -> Fallible<Module> {
        let new: FxHashMap<&str, &Name> =
            pairs.iter().map(|(old, new)| (old.text.as_str(), new)).collect();
        if let Some(kept) =
            base.variables.iter().find(|it| !new.contains_key(it.name.text.as_str()))
        {
            return malformed(
                format!("this module does not rename `{}`", kept.name.text),
                name.span,
            );
        }
        // Each formula that changes, with how many formulas it writes out.
        let mut changed = FxHashMap::<&str, (Expr, usize)>::default();
        let rename = |expr: &Expr, changed: &FxHashMap<&str, (Expr, usize)>| {
            let mut changes = 0_usize;
            let result = expr.map(&mut |name, own| match (
                changed.get(name),
                self.symbols.get(name).map(|it| &it.meaning),
                new.get(name),
            ) {
                (Some((body, size)), ..) => {
                    changes += size;
                    Ok(body.clone())
                }
                (None, Some(Meaning::Formula(_)), _) | (.., None) => Ok(own.clone()),
                (.., Some(new)) => {
                    changes += 1;
                    Expr::new(Kind::Name(new.text.clone()), own.span)
                }
            })?;
            if changes > MOST_EXPANSIONS {
                refuse("a formula that renaming makes this large", expr.span)
            } else {
                Ok((result, changes))
            }
        };
        for (key, symbol) in self.order.iter().filter_map(|&at| self.symbols.get_index(at)) {
            if let Meaning::Formula(body) = &symbol.meaning
                && let found @ (_, 1..) = rename(body, &changed)?
            {
                changed.insert(key, found);
            }
        }
        let expr = |it: &Expr| rename(it, &changed).map(|(result, _)| result);
        let named = |it: &Name| new.get(it.text.as_str()).map_or(it, |new| new).clone();
        let variable = |it: &Variable| {
            let range = it
                .range
                .as_ref()
                .map(|[least, most]| Fallible::Ok([expr(least)?, expr(most)?]))
                .transpose()?;
            Ok(Variable {
                name: named(&it.name),
                range,
                initial: it.initial.as_ref().map(expr).transpose()?,
            })
        };
        let command = |it: &Command| {
            let branches = it.branches.iter().map(|(weight, updates)| {
                Ok((
                    weight.as_ref().map(expr).transpose()?,
                    updates
                        .iter()
                        .map(|(name, value)| Ok((named(name), expr(value)?)))
                        .collect::<Fallible<_>>()?,
                ))
            });
            let action = it
                .action
                .as_ref()
                .map(|action| new.get(action.as_str()).map_or(action, |new| &new.text).clone());
            Ok(Command {
                action,
                guard: expr(&it.guard)?,
                branches: branches.collect::<Fallible<_>>()?,
                span: it.span,
            })
        };
        let variables = base.variables.iter().map(variable).collect::<Fallible<_>>()?;
        Ok(Module {
            name: name.clone(),
            variables,
            commands: base.commands.iter().map(command).collect::<Fallible<_>>()?,
        })
    }

    pub fn variables(&self) -> impl Iterator<Item = (&Symbol, &Variable)> {
        self.symbols.values().filter_map(|symbol| {
            if let Meaning::Variable(variable, _) = &symbol.meaning {
                Some((symbol, variable))
            } else {
                None
            }
        })
    }

    /// The body of a formula or a label that the expression names.
    pub fn formula(&self, expr: &Expr) -> Option<&Expr> {
        if let Meaning::Formula(body) = &self.symbols.get(&expr.key()?)?.meaning {
            Some(body)
        } else {
            None
        }
    }
}
