//! Commands as urgent events.
//!
//! A *move* is a command without an action, or an action with one command of each module that has it.
//! An `mdp` has an event for each move. A `dtmc` draws among the enabled moves, so those that may be
//! enabled together share an event.

use agentc_base::Sources;
use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;

use crate::ast::{Branch, Command, Type};
use crate::exclusion::{Shape, Shapes};
use crate::model::{Meaning, Names};
use crate::print::{Level, Printer, Text, Variables};
use crate::write::comment;
use crate::{Fallible, malformed};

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
    pub shares: Vec<(Option<&'m String>, Text, Text)>,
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
        let (happens, body) =
            (Text::atom(format!("happens({name})"), Type::Bool), writer.body(&group, &guards)?);
        let counts = group.iter().map(|it| writer.count(it)).collect::<Fallible<Vec<_>>>()?;
        let total = Text::join(Level::Sum, counts.iter().cloned());
        for (own, count) in group.iter().zip(counts) {
            let share = if group.len() == 1 {
                "1".to_owned()
            } else {
                format!("before({})", count.binary("/", Level::Product, &total, Type::Double))
            };
            writer.events.shares.push((
                own.action,
                happens.clone(),
                Text::atom(share, Type::Double),
            ));
        }
        let (guard, remark) =
            (Text::join(Level::Or, guards), comment(sources, group[0].parts[0].commands[0].span));
        writer.events.text += &format!(
            "{remark}urgent event {name} when {} {{ {body} }}\n",
            guard.at(Level::Implies)
        );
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
        let each = own
            .parts
            .iter()
            .map(|part| Ok(Text::join(Level::Or, self.guards(part, &Variables::default())?)));
        Ok(Text::join(Level::And, each.collect::<Fallible<Vec<_>>>()?))
    }

    /// In how many ways a move that may be enabled is.
    fn count(&self, own: &Move<'_>) -> Fallible<Text> {
        Ok(self.ways(own)?.only_if(&self.guard(own)?))
    }

    /// In how many ways an enabled move is.
    fn ways(&self, own: &Move<'_>) -> Fallible<Text> {
        let count = |part| {
            Ok(Text::join(
                Level::Sum,
                self.guards(part, &Variables::default())?
                    .iter()
                    .map(|it| Text::atom("1", Type::Int).only_if(it)),
            ))
        };
        Ok(Text::join(
            Level::Product,
            own.parts
                .iter()
                .filter(|part| !part.is_exclusive)
                .map(count)
                .collect::<Fallible<Vec<_>>>()?,
        ))
    }

    fn body(&mut self, group: &[&Move<'_>], guards: &[Text]) -> Fallible<String> {
        let mut bodies =
            group.iter().map(|it| self.synchronised(it)).collect::<Fallible<Vec<_>>>()?;
        if bodies.len() == 1 {
            return Ok(bodies.swap_remove(0));
        }
        Ok(self.draw(
            guards,
            &group.iter().map(|it| self.ways(it)).collect::<Fallible<Vec<_>>>()?,
            bodies,
        ))
    }

    /// Draws one of the bodies whose guards hold, in proportion to its weight.
    fn draw(&self, guards: &[Text], weights: &[Text], bodies: Vec<String>) -> String {
        let name = self.names.clone().fresh("k");
        let is = |number: usize| {
            Text::atom(&name, Type::Int).binary(
                "==",
                Level::Compare,
                &Text::atom(number.to_string(), Type::Int),
                Type::Bool,
            )
        };
        let open = Text::join(
            Level::Or,
            (1..)
                .zip(guards)
                .map(|(number, guard)| Text::join(Level::And, [is(number), guard.clone()])),
        );
        let heavy = String::from_iter(
            (1..)
                .zip(weights)
                .filter(|(_, it)| it.to_string() != "1")
                .map(|(number, it)| format!("if {} {{ {it} }} else ", is(number))),
        );
        let by = if heavy.is_empty() { heavy } else { format!(" by {heavy}{{ 1 }}") };
        format!(
            "random {name} in 1..{} where {}{by} {{ {} }}",
            bodies.len(),
            open.at(Level::Implies),
            cases((1..).map(is).zip(bodies))
        )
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
            let bodies = part
                .commands
                .iter()
                .map(|it| self.command(it, part.module, &written, &mut after))
                .collect::<Fallible<Vec<_>>>()?;
            let choice = |arms: &mut dyn Iterator<Item = (&Text, String)>| {
                format!(
                    "choose {{ {} }}\n",
                    String::from_iter(
                        arms.map(|(guard, body)| format!("{guard} => {{ {body} }}\n"))
                    )
                )
            };
            steps += &if bodies.len() == 1 || bodies.iter().all(String::is_empty) {
                bodies[0].clone()
            } else if is_dtmc && !part.is_exclusive {
                self.draw(&guards, &[], bodies)
            } else if part.is_exclusive && bodies.len() <= 4 {
                cases(guards.into_iter().zip(bodies))
            } else if part.is_exclusive || !has_drawn {
                choice(&mut guards.iter().zip(bodies))
            } else {
                let module = &self.printer.model.modules[part.module].name.text;
                let (name, most) = self
                    .picks
                    .entry(part.module)
                    .or_insert_with(|| (self.names.fresh(&format!("{module}_command")), 0));
                let name = (name.clone(), *most = bodies.len().max(*most)).0;
                picks += &choice(
                    &mut self
                        .guards(part, &Variables::default())?
                        .iter()
                        .zip((1..).map(|number| format!("{name} := {number};"))),
                );
                format!(
                    "{}\n{name} := 0;",
                    cases(
                        (1..)
                            .map(|number| Text::atom(format!("{name} == {number}"), Type::Bool))
                            .zip(bodies)
                    )
                )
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
                    return malformed(format!("`{}` is not a variable", name.text), name.span);
                };
                let value = printer.typed(
                    value,
                    if variable.range.is_some() { Type::Int } else { Type::Bool },
                    &written,
                )?;
                if owner.is_some_and(|it| it != module) || !written.insert(at) {
                    return malformed(
                        format!(
                            "`{}` belongs to another module, or is written twice in one step",
                            name.text
                        ),
                        name.span,
                    );
                }
                after.insert(at);
                text += &format!("{} := {value}; ", symbol.name);
            }
            Ok(text)
        };
        let bodies = command.branches.iter().map(&mut updates).collect::<Fallible<Vec<_>>>()?;
        let values = || {
            command
                .branches
                .iter()
                .map(|(weight, _)| weight.as_ref().map_or(Some(1.0), |it| printer.double(it, 0)))
        };
        if bodies.len() == 1 && values().eq([Some(1.0)]) {
            return Ok(bodies.concat());
        }
        let weights = command
            .branches
            .iter()
            .filter_map(|(weight, _)| weight.as_ref())
            .map(|it| printer.typed(it, Type::Double, written));
        let mut weights =
            weights.map(|it| it.map(|it| it.to_string())).collect::<Fallible<Vec<_>>>()?;
        let is_rounded = weights.iter().any(|it| it.len() > 6)
            && weights.iter().all(|it| it.parse::<f64>().is_ok());
        if is_rounded
            && values().sum::<Option<f64>>().is_some_and(|total| (total - 1.0).abs() <= ROUNDING)
            && values().last().flatten() > Some(ROUNDING)
        {
            weights.splice(weights.len() - 1.., ["else".to_owned()]);
        }
        Ok(format!(
            "random {{ {} }}\n",
            String::from_iter(
                weights
                    .iter()
                    .zip(bodies)
                    .map(|(weight, body)| format!("{weight} => {{ {body} }}\n"))
            )
        ))
    }
}

/// Exactly one of the conditions holds.
fn cases(arms: impl Iterator<Item = (Text, String)>) -> String {
    let mut arms = Vec::from_iter(arms);
    let last = arms.pop().map(|(_, body)| body).unwrap_or_default();
    String::from_iter(
        arms.iter().map(|(condition, body)| {
            format!("if {} {{ {body} }} else ", condition.at(Level::Implies))
        }),
    ) + &format!("{{ {last} }}\n")
}
