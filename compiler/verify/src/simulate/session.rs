//! A run that a person steers.
//!
//! The whole of a session is its list of answers, and every view is a replay of them. So stepping
//! back is dropping an answer, and nothing else can get out of step.

use agentc_base::{Budget, Diagnostic, Span};
use agentc_report::trace::Trace;
use agentc_rules::{
    Arm, Chooser, Decision, Domain, Halt, Model, Options, Phase, State, Statement, VarId,
    show_roughly,
};

use super::{Dice, start};
use crate::trace::{Reasons, Recorder};

pub struct Session {
    /// One for each open param, then one for each choice, and one for each tick that has no choice.
    answers: Vec<u64>,
    /// How many answers there were before each of the person's moves.
    moves: Vec<usize>,
    dice: Dice,
}

/// Where a session stands.
pub struct View {
    /// The finished ticks, and one that a fault has ended.
    pub trace: Trace,
    /// After the last finished tick.
    pub state: Option<State>,
    pub prompt: Prompt,
}

pub enum Prompt {
    /// Which of these, in words.
    Option { question: String, options: Vec<String>, span: Span },
    /// Which value, by its position in the domain.
    Value { question: String, domain: Domain, span: Span },
    /// The next tick has no choice.
    Tick,
    /// The run has met a fault.
    Ended,
    /// `init` rules out the values given.
    Excluded,
}

/// How far the dice go on where the answers end.
#[derive(Clone, Copy)]
enum Roll {
    Never,
    Once,
    UntilTick(usize),
}

impl Session {
    pub fn new(dice: Dice) -> Self {
        Self { answers: Vec::new(), moves: Vec::new(), dice }
    }

    /// `model` is the specification's, perhaps with further formulas.
    pub fn view(&mut self, model: &Model, reasons: Reasons) -> View {
        self.replay(model, reasons, Roll::Never)
    }

    /// Takes the option or the value at this position, or goes through a tick without a choice.
    pub fn answer(&mut self, position: u64) {
        self.moves.push(self.answers.len());
        self.answers.push(position);
    }

    /// Leaves the present choice to the dice.
    pub fn roll(&mut self, model: &Model) {
        self.moves.push(self.answers.len());
        self.replay(model, Reasons::Omitted, Roll::Once);
    }

    /// Leaves every choice to the dice until this many ticks are finished. Values that were given
    /// for `init` are drawn again, if it is not finished.
    pub fn run_until(
        &mut self,
        model: &Model,
        ticks: usize,
        budget: &Budget,
    ) -> Result<(), Diagnostic> {
        let view = self.view(model, Reasons::Omitted);
        let before = self.answers.len();
        let open = model.open_params().count();
        if view.trace.ticks.is_empty() && before <= open {
            let given = self.case(model);
            let (case, answers) = start::draw(model, &given, &mut self.dice, budget)?;
            let position =
                |param: VarId| case[param.index()].abs_diff(model[param].domain.bounds().0);
            self.answers = model.open_params().map(position).chain(answers).collect();
        }
        self.moves.push(before);
        self.replay(model, Reasons::Omitted, Roll::UntilTick(ticks));
        Ok(())
    }

    /// Takes back the last move. False if there is none.
    pub fn back(&mut self) -> bool {
        self.moves.pop().map(|count| self.answers.truncate(count)).is_some()
    }

    /// The values of the params, as far as they have been given.
    fn case(&self, model: &Model) -> Vec<i64> {
        let mut answers = self.answers.iter();
        let values = model.params().map_while(|param| match model[param].values().into_inner() {
            (least, most) if least == most => Some(least),
            (least, _) => answers.next().map(|&position| least + position as i64),
        });
        values.collect()
    }

    fn replay(&mut self, model: &Model, reasons: Reasons, mut roll: Roll) -> View {
        let mut next = model.open_params().count();
        if let Some(param) = model.open_params().nth(self.answers.len()) {
            let (domain, span) = (model[param].domain.clone(), model[param].span);
            if let Roll::Once = roll {
                self.answers.push(self.dice.below(domain.size()));
            }
            let prompt = Prompt::Value {
                question: format!("the param {}", model[param].name),
                domain,
                span,
            };
            return View { trace: Trace::default(), state: None, prompt };
        }
        let mut recorder = Recorder::new(model, &self.case(model), reasons);
        let (mut trace, mut state) = (recorder.heading(), None);
        let prompt = loop {
            let (first, number, mut asked) = (next, trace.ticks.len(), None);
            let mut rolls = || match roll {
                Roll::Never => false,
                Roll::Once => matches!(std::mem::replace(&mut roll, Roll::Never), Roll::Once),
                Roll::UntilTick(end) => number < end,
            };
            let outcome = recorder.phases().into_iter().try_for_each(|phase| {
                recorder.run_phase(phase, &mut |decision: &Decision<'_, '_>| {
                    if next == self.answers.len() && rolls() {
                        self.answers.extend(self.dice.choose(decision));
                    }
                    let answer = self.answers.get(next).copied();
                    next += 1;
                    asked = answer.is_none().then(|| prompt(model, phase, decision));
                    answer
                })
            });
            match outcome {
                Err(Halt::Abandoned) => break asked.unwrap_or(Prompt::Ended),
                Err(Halt::Excluded) => break Prompt::Excluded,
                Ok(()) | Err(Halt::Fault { .. }) => {}
            }
            if next == first && number > 0 {
                if next == self.answers.len() && !rolls() {
                    break Prompt::Tick;
                }
                next += 1;
                self.answers.resize(self.answers.len().max(next), 0);
            }
            trace.ticks.push(recorder.take_tick());
            if outcome.is_err() {
                break Prompt::Ended;
            }
            state = Some(recorder.state().to_vec());
        };
        View { trace, state, prompt }
    }
}

fn prompt(model: &Model, phase: Phase, decision: &Decision<'_, '_>) -> Prompt {
    let span = decision.span;
    let whose = match phase {
        Phase::Init | Phase::Act => "the world's",
        Phase::Obs
            if model.agents.iter().any(|agent| agent.awake.is_some() && agent.span == span) =>
        {
            "the scheduler's"
        }
        Phase::Obs => "a percept's",
        Phase::Inf => "an agent's",
    };
    let words = |arm: &Arm| {
        let line = model.sources.line(arm.span);
        if arm.text.is_empty() {
            format!("the option at line {line}")
        } else {
            arm.text.to_string()
        }
    };
    let (question, options) = match &decision.options {
        Options::Any(var) | Options::Real(var) => {
            let (question, domain) = (model[*var].name.clone(), model[*var].domain.clone());
            return Prompt::Value { question, domain, span };
        }
        Options::Event(enabled) => {
            let names =
                enabled.iter().map(|event| event.map_or("none", |it| &model[it].name).to_owned());
            ("the event".to_owned(), names.collect())
        }
        Options::Choose(arms) => {
            (format!("{whose} choice"), arms.iter().map(|arm| words(arm)).collect())
        }
        Options::Random(arms) => {
            let each = arms.iter().map(|(arm, weight)| {
                format!("{} (probability {})", outcome(model, arm), show_roughly(weight))
            });
            (format!("{whose} chance"), each.collect())
        }
    };
    Prompt::Option { question, options, span }
}

/// An arm of `random` has no words but its weight, so it is known by what it does.
fn outcome(model: &Model, arm: &Arm) -> String {
    let mut effects = Vec::new();
    for statement in Statement::all(&arm.body) {
        match statement {
            Statement::Note(note) => effects.push(model[*note].text.clone()),
            Statement::Assign { var, value, span } if model[*var].is_declared() => {
                effects.push(match model.exprs.as_int(*value) {
                    Some(value) => {
                        format!("{} := {}", model[*var].name, model[*var].domain.show(value))
                    }
                    None => model.sources.text(*span).trim_end_matches(';').to_owned(),
                });
            }
            _ => {}
        }
    }
    if effects.is_empty() { "nothing".to_owned() } else { agentc_base::listed(&effects, "and", 3) }
}
