//! Commands as urgent events.
//!
//! A *move* is a command without an action, or an action with one command of each module that has it.
//! An `mdp` has an event for each move. A `dtmc` draws among the enabled moves, so those that may be
//! enabled together share an event.

use std::fmt::Display;

use agentc_base::Sources;
use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;

use crate::ast::{Branch, Command, Kind, Type};
use crate::exclusion::{Shape, Shapes};
use crate::mistakes::{Fallible, Mistake};
use crate::model::{Meaning, Names};
use crate::print::{Level, Printer, Text, Variables};
use crate::write::comment;

/// With more guards than this, none are compared.
const MOST_COMPARED: usize = 6_000;
/// PRISM takes weights that sum to within this of 1.
const ROUNDING: f64 = 1e-5;

struct Move<'m> {
    name: String,
    action: Option<&'m String>,
    parts: Vec<Part<'m>>,
}

/// One module's commands in a move.
struct Part<'m> {
    module: usize,
    commands: Vec<&'m Command>,
    /// Whether at most one is ever enabled.
    is_exclusive: bool,
    shape: Shape,
}

#[derive(Default)]
pub struct Events<'m> {
    pub text: String,
    /// The declarations of the variables that hold a module's pick during a step.
    pub variables: String,
    /// For each move, its action and the chance that a step is that move, given the event and the state before.
    /// A move that has its event to itself has no such chance.
    pub shares: Vec<(Option<&'m String>, Text, Option<Text>)>,
}

pub fn events<'m>(
    printer: &Printer<'m>,
    sources: &Sources,
    names: &mut Names,
) -> Fallible<Events<'m>> {
    let (moves, mut own_names) = (moves(printer), Names::default());
    let mut writer = Writer { printer, names, events: Events::default(), picks: IndexMap::new() };
    for group in groups(printer, &moves) {
        let name = own_names.fresh(&group[0].name);
        let guards = group.iter().map(|it| writer.guard(it)).collect::<Fallible<Vec<_>>>()?;
        let happens = Text::atom(format!("happens({name})"), Type::Bool);
        let body = writer.body(&group, &guards)?;
        let counts = group.iter().map(|it| writer.count(it)).collect::<Fallible<Vec<_>>>()?;
        let total = Text::join(Level::Sum, counts.iter().cloned());
        for (own, count) in group.iter().zip(counts) {
            let share = || count.binary("/", Level::Product, &total, Type::Double).before();
            writer.events.shares.push((own.action, happens.clone(), (group.len() > 1).then(share)));
        }
        let guard = Text::join(Level::Or, guards).at(Level::Implies);
        let remark = comment(sources, group[0].parts[0].commands[0].span);
        writer.events.text += &format!("{remark}urgent event {name} when {guard} {{ {body} }}\n");
    }
    for (name, most) in writer.picks.values() {
        writer.events.variables += &format!(
            "/// Which command the module takes, before anything is drawn.\nvar {name}: 0..{most} = 0;\n"
        );
    }
    Ok(writer.events)
}

fn moves<'m>(printer: &Printer<'m>) -> Vec<Move<'m>> {
    let (mut all, mut shapes) =
        (IndexMap::<_, IndexMap<usize, Vec<&Command>>>::new(), Shapes::default());
    for (at, module) in printer.model.modules.iter().enumerate() {
        for (number, command) in (1..).zip(&module.commands) {
            let key =
                command.action.as_ref().ok_or_else(|| format!("{}_{number}", module.name.text));
            all.entry(key).or_default().entry(at).or_default().push(command);
        }
    }
    let mut part = |(module, commands): (usize, Vec<&'m Command>)| {
        let own = Vec::from_iter(commands.iter().map(|it| shapes.of(printer, &it.guard)));
        let is_exclusive = own.len() <= MOST_COMPARED
            && (0..own.len()).all(|a| own[..a].iter().all(|b| own[a].excludes(b)));
        Part { module, commands, is_exclusive, shape: Shape::Any(own) }
    };
    let of = |(key, parts): (Result<&'m String, String>, IndexMap<_, _>)| Move {
        action: key.as_ref().ok().copied(),
        name: key.map_or_else(|name| name, Clone::clone),
        parts: parts.into_iter().map(&mut part).collect(),
    };
    all.into_iter().map(of).collect()
}

/// The moves of each event.
fn groups<'a, 'm>(printer: &Printer<'m>, moves: &'a [Move<'m>]) -> Vec<Vec<&'a Move<'m>>> {
    let mut sets = UnionFind::<usize>::new(moves.len());
    let may_meet = |a: &Move<'_>, b: &Move<'_>| {
        !a.parts.iter().any(|a| b.parts.iter().any(|b| a.shape.excludes(&b.shape)))
    };
    for a in (0..moves.len()).filter(|_| printer.model.is_dtmc) {
        for b in 0..if moves.len() > MOST_COMPARED { 1 } else { a } {
            if !sets.equiv(a, b) && (moves.len() > MOST_COMPARED || may_meet(&moves[a], &moves[b]))
            {
                sets.union(a, b);
            }
        }
    }
    let mut groups = IndexMap::<usize, Vec<_>>::new();
    moves.iter().enumerate().for_each(|(at, it)| groups.entry(sets.find(at)).or_default().push(it));
    groups.into_values().collect()
}

struct Writer<'a, 'm> {
    printer: &'a Printer<'m>,
    names: &'a mut Names,
    events: Events<'m>,
    /// For each module that needs one, the variable for its pick and its greatest value.
    picks: IndexMap<usize, (String, usize)>,
}

impl Writer<'_, '_> {
    fn guards(&self, part: &Part<'_>, written: &Variables) -> Fallible<Vec<Text>> {
        part.commands.iter().map(|it| self.printer.typed(&it.guard, Type::Bool, written)).collect()
    }

    fn guard(&self, own: &Move<'_>) -> Fallible<Text> {
        let any = |part| Ok(Text::join(Level::Or, self.guards(part, &Variables::default())?));
        Ok(Text::join(Level::And, own.parts.iter().map(any).collect::<Fallible<Vec<_>>>()?))
    }

    /// In how many ways a move that may be enabled is.
    fn count(&self, own: &Move<'_>) -> Fallible<Text> {
        Ok(self.ways(own)?.unwrap_or(Text::atom("1", Type::Int)).only_if(&self.guard(own)?))
    }

    /// In how many ways an enabled move is, if that can be more than one.
    fn ways(&self, own: &Move<'_>) -> Fallible<Option<Text>> {
        let mut counts = Vec::new();
        for part in own.parts.iter().filter(|part| !part.is_exclusive) {
            let guards = self.guards(part, &Variables::default())?;
            let ones = guards.iter().map(|it| Text::atom("1", Type::Int).only_if(it));
            counts.push(Text::join(Level::Sum, ones));
        }
        Ok((!counts.is_empty()).then(|| Text::join(Level::Product, counts)))
    }

    fn body(&mut self, group: &[&Move<'_>], guards: &[Text]) -> Fallible<String> {
        let mut bodies =
            group.iter().map(|it| self.synchronised(it)).collect::<Fallible<Vec<_>>>()?;
        if bodies.len() == 1 {
            return Ok(bodies.swap_remove(0));
        }
        let weights = group.iter().map(|it| self.ways(it)).collect::<Fallible<Vec<_>>>()?;
        Ok(self.draw(guards, &weights, bodies))
    }

    /// Draws one of the bodies whose guards hold, in proportion to its weight.
    fn draw(&self, guards: &[Text], weights: &[Option<Text>], bodies: Vec<String>) -> String {
        let (name, count) = (self.names.clone().fresh("k"), bodies.len());
        let is = |number: usize| Text::equality(&name, number);
        let open = (1..).zip(guards).map(|(at, it)| Text::join(Level::And, [is(at), it.clone()]));
        let open = Text::join(Level::Or, open).at(Level::Implies);
        let heavy = (1..).zip(weights).filter_map(|(at, it)| Some((is(at), it.as_ref()?)));
        let heavy = String::from_iter(heavy.map(|(is, it)| format!("if {is} {{ {it} }} else ")));
        let by = if heavy.is_empty() { heavy } else { format!(" by {heavy}{{ 1 }}") };
        let body = cases((1..).map(is).zip(bodies));
        format!("random {name} in 1..{count} where {open}{by} {{ {body} }}")
    }

    /// A choice must not come after a draw, or it could depend on it.
    fn synchronised(&mut self, own: &Move<'_>) -> Fallible<String> {
        let is_dtmc = self.printer.model.is_dtmc;
        let draws = |part: &Part<'_>| part.commands.iter().any(|it| it.branches.len() > 1);
        let mut parts = Vec::from_iter(&own.parts);
        parts.sort_by_key(|part| {
            (is_dtmc || part.is_exclusive, !is_dtmc && !part.is_exclusive && draws(part))
        });
        let (mut written, mut has_drawn, [mut picks, mut steps]) =
            (Variables::default(), false, [String::new(), String::new()]);
        for part in parts {
            let (guards, mut after) = (self.guards(part, &written)?, written.clone());
            let body = |it: &&Command| self.command(it, part.module, &written, &mut after);
            let bodies = part.commands.iter().map(body).collect::<Fallible<Vec<_>>>()?;
            steps += &if bodies.len() == 1 || bodies.iter().all(String::is_empty) {
                bodies[0].clone()
            } else if is_dtmc && !part.is_exclusive {
                self.draw(&guards, &[], bodies)
            } else if part.is_exclusive && bodies.len() <= 4 {
                cases(guards.into_iter().zip(bodies))
            } else if part.is_exclusive || !has_drawn {
                arms("choose", &guards, bodies)
            } else {
                let module = &self.printer.model.modules[part.module].name.text;
                let fresh = || (self.names.fresh(&format!("{module}_command")), 0);
                let (name, most) = self.picks.entry(part.module).or_insert_with(fresh);
                *most = bodies.len().max(*most);
                let name = name.clone();
                let picking = (1..).map(|number| format!("{name} := {number};"));
                picks += &arms("choose", &self.guards(part, &Variables::default())?, picking);
                let is_picked = (1..).map(|number| Text::equality(&name, number));
                format!("{}\n{name} := 0;", cases(is_picked.zip(bodies)))
            };
            (written, has_drawn) = (after, has_drawn || draws(part));
        }
        Ok(picks + &steps)
    }

    /// `written` are the variables that other modules may have written in this step, and `after` gains its own.
    fn command(
        &self,
        command: &Command,
        module: usize,
        written: &Variables,
        after: &mut Variables,
    ) -> Fallible<String> {
        let printer = self.printer;
        let mut updates = |(_, updates): &Branch| {
            let (mut written, mut text) = (written.clone(), String::new());
            for (name, value) in updates {
                let found = printer.model.symbols.get_full(&name.text);
                let Some((at, symbol, Meaning::Variable(variable, owner))) =
                    found.map(|(at, _, it)| (at, it, &it.meaning))
                else {
                    return Mistake::NoVariable { name: &name.text }.fail(name.span);
                };
                let value = printer.typed(value, variable.ty(), &written)?;
                if owner.is_some_and(|it| it != module) || !written.insert(at) {
                    return Mistake::NotWritable { name: &name.text }.fail(name.span);
                }
                after.insert(at);
                text += &format!("{} := {value}; ", symbol.name);
            }
            Ok(text)
        };
        let bodies = command.branches.iter().map(&mut updates).collect::<Fallible<Vec<_>>>()?;
        let value =
            |(weight, _): &Branch| weight.as_ref().map_or(Some(1.0), |it| printer.double(it, 0));
        let values = || command.branches.iter().map(value);
        if bodies.len() == 1 && values().eq([Some(1.0)]) {
            return Ok(bodies.concat());
        }
        let given = || command.branches.iter().filter_map(|(weight, _)| weight.as_ref());
        let weights = given().map(|it| Ok(printer.typed(it, Type::Double, written)?.to_string()));
        let mut weights = weights.collect::<Fallible<Vec<_>>>()?;
        let is_rounded = weights.iter().any(|it| it.len() > 6)
            && given().all(|it| matches!(*it.kind, Kind::Number(_)));
        if is_rounded
            && values().sum::<Option<f64>>().is_some_and(|total| (total - 1.0).abs() <= ROUNDING)
            && values().last().flatten() > Some(ROUNDING)
        {
            weights.splice(weights.len() - 1.., ["else".to_owned()]);
        }
        Ok(arms("random", &weights, bodies))
    }
}

/// A `choose` or a `random`, with a guard or a weight at the head of each body.
fn arms(keyword: &str, heads: &[impl Display], bodies: impl IntoIterator<Item = String>) -> String {
    let arms = heads.iter().zip(bodies).map(|(head, body)| format!("{head} => {{ {body} }}\n"));
    format!("{keyword} {{ {} }}\n", String::from_iter(arms))
}

/// Exactly one of the conditions holds.
fn cases(arms: impl Iterator<Item = (Text, String)>) -> String {
    let mut arms = Vec::from_iter(arms);
    let last = arms.pop().map(|(_, body)| body).unwrap_or_default();
    let arm = |(it, body): &(Text, _)| format!("if {} {{ {body} }} else ", it.at(Level::Implies));
    format!("{}{{ {last} }}\n", String::from_iter(arms.iter().map(arm)))
}
