//! The rules and their questions as a model for NuSMV.

mod execute;
mod system;
mod terms;

use agentc_base::Diagnostic;
use agentc_rules::{
    Body, Domain, ExprId, Fairness, Formula, Model, Question, QuestionKind, Role, Temporal,
};

use self::system::{Kind, System};
use self::terms::{About, Obstacle, Terms, Type};
use super::enums::legend;
use super::names::Identifiers;
use super::width;
use crate::mistakes::{Lack, Mistake};

/// `eventually(p, n)` is written as this many nested `X` at most.
const LONGEST_WINDOW: u32 = 500;

pub fn smv(model: &Model) -> (Option<String>, Vec<Diagnostic>) {
    let (mut diagnostics, mut questions) = (Vec::new(), Vec::new());
    for question in &model.questions {
        match expressible(model, question) {
            Ok(formula) => questions.push((question, formula)),
            Err(lack) => {
                let (span, question) = (question.span, &question.name);
                diagnostics.push(Mistake::NotInSmv { question, span, lack }.worded());
            }
        }
    }
    let mut system = System::of(model);
    let checks =
        questions.iter().flat_map(|(question, _)| question.checks.iter().map(|check| check.holds));
    let fairness = model.fairness.iter().flat_map(Fairness::conditions);
    let mut roots: Vec<ExprId> = questions
        .iter()
        .flat_map(|(_, formula)| formula.conditions())
        .chain(checks)
        .chain(fairness)
        .collect();
    let monitors = model.latches_of(roots.iter().copied());
    for var in model.with_role(Role::Monitor).filter(|var| monitors.binary_search(var).is_err()) {
        system.symbols[var.index()].kind = Kind::Unused;
    }
    for symbol in &system.symbols {
        match symbol.kind {
            Kind::Defined(value) => roots.push(value),
            Kind::State { init, next } => roots.extend(init.into_iter().chain(next)),
            Kind::Passing | Kind::Unused | Kind::Frozen | Kind::Input => {}
        }
    }
    roots.extend([system.fault, system.assumed].iter().chain(&system.fair_steps));

    let mut writer =
        Writer { system: &system, terms: Terms::new(&system, roots), text: String::new() };
    writer.module(model, &questions);
    match writer.terms.obstacle {
        None => (Some(writer.text), diagnostics),
        Some(Obstacle::Fractions) => (None, vec![Mistake::FractionsInSmv.worded()]),
        Some(Obstacle::LargeNumber) => {
            (None, vec![Mistake::WideForSmv { culprit: culprit(model, &questions) }.worded()])
        }
    }
}

fn culprit(model: &Model, questions: &[(&Question, &Formula)]) -> Option<width::Culprit> {
    let asked = questions.iter().flat_map(|(question, formula)| {
        formula.conditions().into_iter().map(|condition| (condition, question.span))
    });
    let asked = asked.chain(model.fairness.iter().map(|fairness| (fairness.holds, fairness.span)));
    let is_too_large = |id| width::reach(&model.exprs, id) > width::LARGEST_INT;
    width::wide_variables(model).chain(width::culprits(model, asked, is_too_large)).next()
}

fn expressible<'m>(model: &Model, question: &'m Question) -> Result<&'m Formula, Lack> {
    let formula = match &question.body {
        Body::Branching(formula) | Body::Linear(formula) => formula,
        Body::Sentence(_) => return Err(Lack::Sentence),
        Body::Probability { .. } | Body::Intention(_) => {
            return Err(Lack::Feature("probabilities"));
        }
        Body::Judgement(_) => return Err(Lack::Feature("judgements")),
        Body::Experiment(_) => return Err(Lack::Feature("experiments")),
        Body::KnowsHow(_) => return Err(Lack::Feature("strategies")),
    };
    let is_ctl = question.kind == QuestionKind::Reach
        || formula.contains(&|it| matches!(it, Formula::Exists(_) | Formula::Forall(_)));
    if question.kind == QuestionKind::Refute {
        Err(Lack::Refutation)
    } else if formula.contains(&|it| matches!(it, Formula::Distributed(..) | Formula::Common(..))) {
        Err(Lack::Feature("knowledge operators"))
    } else if formula.has_strategies() {
        Err(Lack::Feature("strategies"))
    } else if formula.has_phases() {
        Err(Lack::Phases)
    } else if formula
        .contains(&|it| matches!(it, Formula::Within(ticks, _) if *ticks > LONGEST_WINDOW))
    {
        Err(Lack::Window)
    } else if is_ctl && has_compassion(model) {
        Err(Lack::Compassion)
    } else {
        Ok(formula)
    }
}

fn has_compassion(model: &Model) -> bool {
    model.fairness.iter().any(|fairness| fairness.when.is_some())
}

struct Writer<'s> {
    system: &'s System,
    terms: Terms<'s>,
    text: String,
}

fn comment(text: &str) -> String {
    text.replace(char::is_control, " ")
}

impl Writer<'_> {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text += line.as_ref();
        self.text.push('\n');
    }

    fn condition(&mut self, expr: ExprId, about: About) -> String {
        self.terms.show(expr, &Type::Bool, about)
    }

    fn module(&mut self, model: &Model, questions: &[(&Question, &Formula)]) {
        let system = self.system;
        self.line("-- Written by agentc. One step is one tick, and a property is true if it holds in every case.");
        if system.started != ExprId::TRUE {
            self.line("-- Runs begin one step before tick 0, so that a property can speak of some initial tick or of all.");
        }
        self.line("MODULE main");
        self.declarations(model);
        let mut definitions = self.assignments();
        if system.assumed != ExprId::TRUE {
            let (section, about) = if system.started == ExprId::TRUE {
                ("INIT", About::Tick)
            } else {
                ("TRANS", About::Step)
            };
            let assumed = self.condition(system.assumed, about);
            self.line(format!("\n{section} {assumed}"));
        }
        self.fairness(model);
        let model_text = std::mem::take(&mut self.text);
        let mut names = Identifiers::smv();
        for (question, formula) in questions {
            self.question(model, question, formula, &mut names);
        }
        if system.fault != ExprId::FALSE {
            let fault = self.condition(system.fault, About::Step);
            self.line(format!("\n-- Where this is false, the other properties mean nothing.\nINVARSPEC NAME {} := !{fault}", names.fresh("no_fault")));
        }
        let properties = std::mem::replace(&mut self.text, model_text);
        definitions.extend(self.terms.definitions());
        if !definitions.is_empty() {
            self.line("\nDEFINE");
        }
        definitions.iter().for_each(|(name, value)| self.line(format!("  {name} := {value};")));
        self.text += &properties;
    }

    /// NuSMV orders its BDD variables as they are declared, so the cells of one index stand together.
    fn declarations(&mut self, model: &Model) {
        // Under `COMPASSION`, NuSMV misses fair runs on which an `IVAR` must change. A free `VAR` gives
        // the same runs, and CTL, which could tell the two apart, is left out of such a model.
        let inputs = if has_compassion(model) { "VAR" } else { "IVAR" };
        let mut order: Vec<usize> = (0..self.system.symbols.len()).collect();
        order.sort_by_key(|&at| {
            let symbol = &self.system.symbols[at];
            (
                symbol.index,
                !matches!(symbol.kind, Kind::Input | Kind::State { init: None, next: None }),
            )
        });
        let mut open = "";
        for at in order {
            let symbol = &self.system.symbols[at];
            let section = match symbol.kind {
                Kind::Passing | Kind::Unused | Kind::Defined(_) => continue,
                Kind::Frozen => "FROZENVAR",
                Kind::Input => inputs,
                Kind::State { .. } => "VAR",
            };
            if std::mem::replace(&mut open, section) != section {
                self.line(section);
            }
            let (name, ty) = (self.terms.variables[at].clone(), Type::from(&symbol.domain));
            let mut constant = |value| self.terms.constant(value, &ty);
            let ty = match symbol.domain {
                Domain::Bool => "boolean".to_owned(),
                Domain::Range { .. } | Domain::Records(_) | Domain::Optional(_) | Domain::Real => {
                    let (min, max) = symbol.domain.bounds();
                    format!("{}..{}", constant(min), constant(max))
                }
                Domain::Enum(_) => format!(
                    "{{{}}}",
                    symbol.domain.values().map(constant).collect::<Vec<_>>().join(", ")
                ),
            };
            let remarks = Vec::from_iter(
                (name != symbol.name)
                    .then(|| symbol.name.clone())
                    .into_iter()
                    .chain(legend(&symbol.domain)),
            );
            let original = if remarks.is_empty() {
                String::new()
            } else {
                format!("  -- {}", comment(&remarks.join(", ")))
            };
            self.line(format!("  {name} : {ty};{original}"));
        }
    }

    /// Gives the variables that are definitions instead.
    fn assignments(&mut self) -> Vec<(String, String)> {
        let (mut definitions, mut constants, mut assignments) =
            (Vec::new(), indexmap::IndexSet::new(), String::new());
        for (at, symbol) in self.system.symbols.iter().enumerate() {
            let (name, ty) = (self.terms.variables[at].clone(), Type::from(&symbol.domain));
            match symbol.kind {
                Kind::Defined(value) => {
                    definitions.push((name, self.terms.show(value, &ty, About::Tick)));
                    if let Type::Enum(_) = ty {
                        constants.extend(
                            symbol.domain.values().map(|value| self.terms.constant(value, &ty)),
                        );
                    }
                }
                Kind::State { init, next } => {
                    for (word, value, about) in
                        [("init", init, About::Tick), ("next", next, About::Step)]
                    {
                        assignments.extend(value.map(|value| {
                            format!("\n  {word}({name}) := {};", self.terms.show(value, &ty, about))
                        }));
                    }
                }
                Kind::Passing | Kind::Unused | Kind::Frozen | Kind::Input => {}
            }
        }
        if !constants.is_empty() {
            self.line(format!(
                "CONSTANTS {};",
                constants.into_iter().collect::<Vec<_>>().join(", ")
            ));
        }
        if !assignments.is_empty() {
            self.line(format!("\nASSIGN{assignments}"));
        }
        definitions
    }

    fn fairness(&mut self, model: &Model) {
        let mut lines = String::new();
        for &step in &self.system.fair_steps {
            lines += &format!("\nJUSTICE {}", self.condition(step, About::Step));
        }
        for fairness in &model.fairness {
            let holds = self.condition(fairness.holds, About::Tick);
            lines += &match fairness.when {
                Some(when) => {
                    format!("\nCOMPASSION ({}, {holds})", self.condition(when, About::Tick))
                }
                None => format!("\nJUSTICE {holds}"),
            };
        }
        if !lines.is_empty() {
            self.line(lines);
        }
    }

    fn question(
        &mut self,
        model: &Model,
        question: &Question,
        formula: &Formula,
        names: &mut Identifiers,
    ) {
        let (name, text, is_early) = (
            names.fresh(&question.name),
            self.formula(formula),
            self.system.started != ExprId::TRUE,
        );
        let (section, prefix) = match (&question.body, question.kind, is_early) {
            (Body::Linear(_), _, true) => ("LTLSPEC", "X "),
            (Body::Linear(_), _, false) => ("LTLSPEC", ""),
            (_, QuestionKind::Reach, true) => ("CTLSPEC", "EX EF "),
            (_, QuestionKind::Reach, false) => ("CTLSPEC", "EF "),
            (_, _, true) => ("CTLSPEC", "AX "),
            (_, _, false) => ("CTLSPEC", ""),
        };
        let place =
            format!("{}:{}", model.sources.path(question.span), model.sources.line(question.span));
        self.line(format!(
            "\n-- {}, {}\n{section} NAME {name} := {prefix}{text}",
            comment(&question.name),
            comment(&place)
        ));
        if !question.checks.is_empty() {
            let checks: Vec<String> = question
                .checks
                .iter()
                .map(|check| self.condition(check.holds, About::Tick))
                .collect();
            let (name, started) = (
                names.fresh(&format!("{name}_is_defined")),
                self.condition(self.system.started, About::Tick),
            );
            self.line(format!("INVARSPEC NAME {name} := {started} -> {}", checks.join(" & ")));
        }
    }

    fn formula(&mut self, formula: &Formula) -> String {
        let operands: Vec<String> =
            formula.operands().into_iter().map(|operand| self.formula(operand)).collect();
        let joined = |operator: &str, empty: &str| {
            if operands.is_empty() {
                empty.to_owned()
            } else {
                format!("({})", operands.join(operator))
            }
        };
        let temporal = |quantifier: &str, temporal: &Temporal| match temporal {
            Temporal::Next(_) => format!("({quantifier}X {})", operands[0]),
            Temporal::Eventually(_) => format!("({quantifier}F {})", operands[0]),
            Temporal::Always(_) => format!("({quantifier}G {})", operands[0]),
            Temporal::Until(..) if quantifier.is_empty() => joined(" U ", ""),
            Temporal::Until(..) => format!("{quantifier} [{} U {}]", operands[0], operands[1]),
        };
        match formula {
            Formula::State { expr, .. } => self.condition(*expr, About::Tick),
            Formula::Not(_) => format!("!{}", operands[0]),
            Formula::And(_) => joined(" & ", "TRUE"),
            Formula::Or(_) => joined(" | ", "FALSE"),
            Formula::Iff(..) => joined(" <-> ", ""),
            Formula::Exists(inner) => temporal("E", inner),
            Formula::Forall(inner) => temporal("A", inner),
            Formula::Linear(inner) => temporal("", inner),
            Formula::Within(ticks, _) => (0..*ticks)
                .fold(operands[0].clone(), |later, _| format!("({} | X {later})", operands[0])),
            // `expressible` has left out all of these but the first.
            Formula::Labelled { .. }
            | Formula::Necessarily(..)
            | Formula::Possibly(..)
            | Formula::Distributed(..)
            | Formula::Common(..)
            | Formula::Can(..)
            | Formula::KnowsHow(_) => operands[0].clone(),
        }
    }
}
