//! The declarations with every renaming carried out, and a name in our language for each.

use agentc_base::Span;
use indexmap::IndexMap;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ast::{Branch, Command, Ends, Expr, Item, Kind, Module, Name, Reward, Type, Variable};
use crate::mistakes::{Construct, Fallible, Mistake};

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
                    other => return Mistake::NoDeclaration { word: other }.fail(word.span),
                },
                Item::Const(name, ty, value) => model.declare(name, Meaning::Const(ty, value))?,
                Item::Formula(name, body) => model.declare(name, Meaning::Formula(body))?,
                Item::Global(variable) => {
                    model.declare(variable.name.clone(), Meaning::Variable(variable, None))?
                }
                Item::Module(module) => model.modules.push(module),
                Item::Renamed(name, base, pairs) => {
                    renamed.push((model.modules.len(), base, pairs));
                    model.modules.push(Module { name, variables: vec![], commands: vec![] });
                }
                Item::Init(holds) if model.init.is_some() => {
                    return Mistake::SecondInit.fail(holds.span);
                }
                Item::Init(holds) => model.init = Some(holds),
                Item::Rewards(name, items) => model.rewards.push((name, items)),
            }
        }
        model.sort()?;
        for (at, base, pairs) in &renamed {
            let found = model.modules.iter().position(|it| it.name.text == base.text);
            let Some(found) = found.filter(|it| renamed.iter().all(|(copy, ..)| copy != it)) else {
                return Mistake::NoBase { name: &base.text }.fail(base.span);
            };
            let (base, name) = (&model.modules[found], &model.modules[*at].name);
            model.modules[*at] = model.rename(base, name, pairs)?;
        }
        for (at, module) in model.modules.clone().into_iter().enumerate() {
            for variable in module.variables {
                model.declare(variable.name.clone(), Meaning::Variable(variable, Some(at)))?;
            }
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
            return Mistake::Twice { name: &text, first: first.span }.fail(span);
        }
        self.symbols.insert(text, Symbol { name: String::new(), meaning, span });
        Ok(())
    }

    fn set(&mut self, setting: Item) -> Fallible<()> {
        let Item::Const(name, _, given) = setting else { return Ok(()) };
        let Some(Meaning::Const(_, value)) =
            self.symbols.get_mut(&name.text).map(|it| &mut it.meaning)
        else {
            return Mistake::NoConstant { name: &name.text }.fail(name.span);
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
                    let used = name.key().and_then(|key| self.symbols.get_index_of(&key));
                    used.into_iter().for_each(|used| _ = uses.add_edge(used, at, ()));
                });
            }
        }
        match petgraph::algo::toposort(&uses, None) {
            Ok(order) => self.order = order,
            Err(cycle) => return Mistake::Circular.fail(self.symbols[cycle.node_id()].span),
        }
        Ok(())
    }

    /// PRISM writes formulas out before it renames. Those that mention nothing renamed can stay.
    fn rename(&self, base: &Module, name: &Name, pairs: &[(Name, Name)]) -> Fallible<Module> {
        let new: FxHashMap<&str, &Name> =
            pairs.iter().map(|(old, new)| (old.text.as_str(), new)).collect();
        let mut names = base.variables.iter().map(|it| it.name.text.as_str());
        if let Some(kept) = names.find(|it| !new.contains_key(it)) {
            return Mistake::NotRenamed { name: kept }.fail(name.span);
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
                Construct::LargeRenaming.refuse(expr.span)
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
        let optional = |it: &Option<Expr>| it.as_ref().map(expr).transpose();
        let variable = |it: &Variable| {
            let ends = |[least, most]: &Ends| Fallible::Ok([expr(least)?, expr(most)?]);
            let range = it.range.as_ref().map(ends).transpose()?;
            Ok(Variable { name: named(&it.name), range, initial: optional(&it.initial)? })
        };
        let branch = |(weight, updates): &Branch| {
            let updates = updates.iter().map(|(name, value)| Ok((named(name), expr(value)?)));
            Ok((optional(weight)?, updates.collect::<Fallible<_>>()?))
        };
        let command = |it: &Command| {
            let action = it.action.as_ref().map(|it| new.get(&**it).map_or(it, |new| &new.text));
            let guard = expr(&it.guard)?;
            let branches = it.branches.iter().map(branch).collect::<Fallible<_>>()?;
            Ok(Command { action: action.cloned(), guard, branches, span: it.span })
        };
        let variables = base.variables.iter().map(variable).collect::<Fallible<_>>()?;
        let commands = base.commands.iter().map(command).collect::<Fallible<_>>()?;
        Ok(Module { name: name.clone(), variables, commands })
    }

    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.symbols.values().filter_map(|symbol| match &symbol.meaning {
            Meaning::Variable(variable, _) => Some(variable),
            Meaning::Const(..) | Meaning::Formula(_) => None,
        })
    }

    /// The body of a formula or a label that the expression names.
    pub fn formula(&self, expr: &Expr) -> Option<&Expr> {
        let Meaning::Formula(body) = &self.symbols.get(&expr.key()?)?.meaning else { return None };
        Some(body)
    }
}
