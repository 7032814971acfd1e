//! The rules as an MDP in the PRISM language, which Storm reads too.
//!
//! A command makes one choice and then one draw, so a tick may take several. `pc` tells where in the
//! tick a state lies. If a question has a bound, each tick is padded to the same number of steps.

mod commands;
mod print;
mod rewards;
mod slots;

pub(crate) use commands::MOST_COMMANDS_OF_CHOICE;

use std::collections::BTreeSet;

use agentc_base::Diagnostic;
use agentc_rules::{Domain, Expr, ExprId, Extreme, Model, Probability, Role, Sort, VarId};

use super::names::Identifiers;
use super::width;
use crate::mistakes::Mistake;
use commands::{Command, FINISHED, START};
use print::Printer;
use slots::Rules;

/// Up to here, a double holds every integer.
const LARGEST_EXACT: u128 = 1 << 53;
const MOST_WARNINGS_OF_A_KIND: usize = 10;

pub fn prism(model: &Model) -> (Option<String>, Vec<Diagnostic>) {
    let model = &*rewards::with_latches(model);
    let mut rules = Rules::new(model);
    match commands::commands(&mut rules) {
        Ok(commands) => (Some(Writer::new(model, &rules, &commands).text()), too_wide(model)),
        Err(error) => (None, vec![*error]),
    }
}

/// Warnings for the integers that neither PRISM's own nor its doubles can stand for.
fn too_wide(model: &Model) -> Vec<Diagnostic> {
    let exprs = &model.exprs;
    let is_inexact = |id: ExprId| match exprs[id] {
        Expr::Div(a, _) | Expr::Mod(a, _) if exprs.sort(a) == Sort::Real => true,
        _ => width::reach(exprs, id) > LARGEST_EXACT,
    };
    let asked = terms(model).flat_map(|(_, term)| [(term.stay, term.span), (term.goal, term.span)]);
    let warning = |culprit, is_variable| Mistake::WideForPrism { culprit, is_variable }.worded();
    let variables = width::wide_variables(model).take(MOST_WARNINGS_OF_A_KIND);
    let expressions = width::culprits(model, asked, is_inexact).take(MOST_WARNINGS_OF_A_KIND);
    variables.map(|it| warning(it, true)).chain(expressions.map(|it| warning(it, false))).collect()
}

fn terms(model: &Model) -> impl Iterator<Item = (String, &Probability)> {
    model.questions.iter().flat_map(|question| {
        let terms = question.terms();
        (1..).zip(terms).map(move |(number, term)| match terms.len() {
            1 => (question.name.clone(), term),
            _ => (format!("{}_{number}", question.name), term),
        })
    })
}

struct Writer<'a> {
    model: &'a Model,
    rules: &'a Rules,
    commands: &'a [Command],
    printer: Printer<'a>,
    /// How many steps each tick takes, if that is fixed and more than one.
    padding: Option<u64>,
}

impl<'a> Writer<'a> {
    fn new(model: &'a Model, rules: &'a Rules, commands: &'a [Command]) -> Self {
        let asked = terms(model).flat_map(|(_, term)| term.conditions());
        let printer =
            Printer::new(rules, commands.iter().flat_map(Command::exprs).chain(asked).collect());
        let is_bounded = terms(model).any(|(_, term)| term.within.is_some());
        let padding =
            Some(commands::longest_tick(commands)).filter(|&steps| is_bounded && steps > 1);
        Self { model, rules, commands, printer, padding }
    }

    fn text(&self) -> String {
        let mut lines = vec![
            "// Written by agentc. Fairness is left out.".to_owned(),
            "mdp".to_owned(),
            String::new(),
        ];
        lines.extend(self.model.params().map(|param| self.constant(param)));
        lines.extend(self.printer.formulas.iter().cloned());
        let last = self.commands.iter().map(|command| command.from).max().unwrap_or(START);
        let mut finished = format!("pc = {FINISHED}");
        let mut variables = vec![format!("pc : [0..{last}] init {START};")];
        let mut commands: Vec<String> =
            self.commands.iter().map(|command| self.command(command)).collect();
        if let Some(steps) = self.padding {
            lines.push(format!("formula next_step = step = {} ? 0 : step + 1;", steps - 1));
            variables.push(format!("step : [0..{}] init 0;", steps - 1));
            commands.push(format!("[] {finished} & step > 0 -> (step' = next_step);"));
            finished += " & step = 0";
        }
        lines.push(format!("formula finished = {finished};"));
        let written = self
            .commands
            .iter()
            .flat_map(|command| &command.branches)
            .flat_map(|branch| branch.updates.keys());
        let variables_of_model = self.model.var_ids().skip(self.model.params().count());
        let slots: BTreeSet<VarId> = variables_of_model
            .chain(written.copied())
            .chain(self.printer.read.iter().copied())
            .collect();
        let is_variable = |slot: &&VarId| slot.index() >= self.model.params().count();
        variables.extend(slots.iter().filter(is_variable).map(|&slot| self.variable(slot)));

        lines.extend([String::new(), "module rules".to_owned()]);
        for part in [variables, commands] {
            lines.extend(part.into_iter().map(|line| format!("  {line}")).chain([String::new()]));
        }
        lines.pop();
        lines.extend(["endmodule", "", "label \"tick\" = finished;"].map(str::to_owned));
        let fault = self.rules.fault;
        let fault = if slots.contains(&fault) { self.printer.name(fault) } else { "false" };
        lines.push(format!("label \"fault\" = {fault};"));
        let mut names = Identifiers::prism();
        for (name, term) in terms(self.model) {
            lines.push(String::new());
            lines.extend(self.property(&names.fresh(&name), term));
        }
        lines.join("\n") + "\n"
    }

    fn constant(&self, param: VarId) -> String {
        let variable = &self.model[param];
        let kind = if variable.domain == Domain::Bool { "bool" } else { "int" };
        let value = match variable.role {
            Role::Param { fixed: Some(value) } if kind == "int" => format!(" = {value}"),
            Role::Param { fixed: Some(value) } => format!(" = {}", value != 0),
            _ => String::new(),
        };
        format!("const {kind} {}{value};{}", self.printer.name(param), self.comment(param))
    }

    fn variable(&self, slot: VarId) -> String {
        let domain = match self.rules.slots[slot.index()].1 {
            // PRISM refuses a range of one value. The second is never reached.
            Sort::Int { min, max } if min == max => {
                format!("[{}..{}] init {min}", min - i64::from(min > 0), max + i64::from(min <= 0))
            }
            Sort::Int { min, max } => format!("[{min}..{max}] init {min}"),
            Sort::Bool | Sort::Real => "bool init false".to_owned(),
        };
        format!("{} : {domain};{}", self.printer.name(slot), self.comment(slot))
    }

    /// What the name and the numbers stand for.
    fn comment(&self, slot: VarId) -> String {
        let Some(variable) = self.model.variables.get(slot.index()) else { return String::new() };
        let mut parts = Vec::new();
        parts.extend((variable.name != self.printer.name(slot)).then(|| variable.name.clone()));
        if let Domain::Enum(values) = &variable.domain {
            parts.extend(values.iter().enumerate().map(|(at, value)| format!("{at} is {value}")));
        }
        parts.extend(crate::enums::legend(&variable.domain));
        let text = parts.join(", ").replace(|c: char| !c.is_ascii() || c.is_control(), "?");
        if text.is_empty() { text } else { format!(" // {text}") }
    }

    fn command(&self, command: &Command) -> String {
        let mut guard = if command.from == FINISHED {
            "finished".to_owned()
        } else {
            format!("pc = {}", command.from)
        };
        if command.guard != ExprId::TRUE {
            guard += &format!(" & {}", self.printer.truth(command.guard));
        }
        let branches = command.branches.iter().map(|branch| {
            let mut updates = vec![format!("(pc' = {})", branch.to)];
            updates.extend(self.padding.map(|_| "(step' = next_step)".to_owned()));
            updates.extend(branch.updates.iter().map(|(&slot, &value)| {
                let is_bool = self.rules.slots[slot.index()].1 == Sort::Bool;
                let value =
                    if is_bool { self.printer.truth(value) } else { self.printer.integer(value) };
                format!("({}' = {value})", self.printer.name(slot))
            }));
            let (weight, updates) = (self.printer.number(branch.weight), updates.join(" & "));
            match command.branches.len() {
                1 => updates,
                // Storm would take the start of such a name for the empty update.
                _ if weight.starts_with("true") => format!("({weight}) : {updates}"),
                _ => format!("{weight} : {updates}"),
            }
        });
        format!("[] {guard}\n    -> {};", branches.collect::<Vec<_>>().join("\n     + "))
    }

    /// Its labels, and as a comment the line for a file of properties.
    fn property(&self, name: &str, term: &Probability) -> Vec<String> {
        let mut lines =
            vec![format!("label \"{name}_goal\" = finished & {};", self.printer.truth(term.goal))];
        let steps = |last: u32| (u64::from(last) + 1) * self.padding.unwrap_or(1);
        let bound = term.within.map_or(String::new(), |last| format!("<={}", steps(last)));
        if let Some(reward) = &term.reward {
            // A tick's reward is earned by the step that leaves it, so the goal is that its tick has been left.
            let path = term
                .within
                .map_or(format!("F \"{name}_goal\""), |last| format!("C<={}", steps(last) + 1));
            let operator = if term.extreme == Extreme::Max { "max" } else { "min" };
            lines.push(format!(
                "rewards \"{name}\" finished : {}; endrewards",
                self.printer.number(reward.value)
            ));
            lines.push(format!("// \"{name}\": R{{\"{name}\"}}{operator}=? [ {path} ];"));
            return lines;
        }
        let path = match (term.stay, term.negated) {
            (ExprId::TRUE, false) => format!("F{bound} \"{name}_goal\""),
            (ExprId::TRUE, true) => format!("G{bound} !\"{name}_goal\""),
            (stay, negated) => {
                lines.push(format!(
                    "label \"{name}_stay\" = !(finished) | {};",
                    self.printer.truth(stay)
                ));
                let until = format!("\"{name}_stay\" U{bound} \"{name}_goal\"");
                if negated { format!("!({until})") } else { until }
            }
        };
        let operator = if term.extreme == Extreme::Max { "Pmax" } else { "Pmin" };
        lines.push(format!("// \"{name}\": {operator}=? [ {path} ];"));
        lines
    }
}
