//! Reads what an agent's program and plans did in one `inf`, and why.
//!
//! The reasons for a `do` are the branches around it. Where one of those reads the agent's own
//! variable, the chain goes on to the assignment that set it; where the `do` stands in a plan, to the
//! choice of that plan, and from there to the step that posted its goal.

use agentc_rules::{
    ActionId, AgentId, Arm, ExprId, Happening, Model, Note, NoteKind, Options, Role, Statement,
    VarId, show_number,
};
use agentc_syntax::Span;
use rustc_hash::FxHashMap;

use super::grounds::Grounds;
use super::{Deed, Reason, listed};

/// How far back a chain of causes is kept. Without a limit, `n := n + 1` under a test of `n` would
/// grow one for ever.
const LINKS: usize = 3;
const MOST_OPTIONS: usize = 6;

/// Worth saying only with the facts that made it so: most steps of a plan have no alternative.
const ONLY_OPTION: &str = "was its only option";

#[derive(Default)]
pub(super) struct Decisions {
    /// Why each of the agents' variables has its value.
    assignments: FxHashMap<VarId, Reason>,
    /// The latest choice of each written plan.
    plans: FxHashMap<AgentId, Vec<Reason>>,
    /// The latest step, other than a choice of plan, whose last word is this goal.
    postings: FxHashMap<(AgentId, String), Reason>,
}

#[derive(Default)]
pub(super) struct Reading {
    pub steps: Vec<Deed>,
    pub calls: Vec<(ActionId, Reason)>,
}

impl Decisions {
    /// `state` is as the agent found it, and is left as the agent left it.
    pub fn read(
        &mut self,
        model: &Model,
        agent: AgentId,
        happenings: &[Happening<'_>],
        state: &mut [i64],
        tick: usize,
        mut grounds: Option<&mut Grounds<'_>>,
    ) -> Reading {
        let mut reading = Reading::default();
        let mut branches: Vec<Option<Reason>> = Vec::new();
        let mut choice = None;
        for happening in happenings {
            let around = || branches.iter().rev().flatten().cloned().collect::<Vec<Reason>>();
            let just_chosen = choice.take();
            match happening {
                Happening::Chose { options, position } => {
                    choice = Some((options, *position as usize))
                }
                Happening::Entered { statement, taken } => {
                    let reason = grounds.as_deref_mut().and_then(|grounds| {
                        let (mut reason, tested) = branch(statement, *taken, just_chosen)?;
                        let facts = grounds.of(agent, tested, state, tick);
                        if !facts.is_empty() {
                            reason.text += &format!(": {}", grounds.clause(&facts, tick));
                        } else if reason.text.ends_with(ONLY_OPTION) {
                            return None;
                        }
                        let set =
                            facts.iter().filter_map(|fact| self.assignments.get(&fact.variable()?));
                        reason.causes = set.cloned().collect();
                        Some(reason)
                    });
                    branches.push(reason);
                }
                Happening::Left => drop(branches.pop()),
                Happening::Wrote { var, value, span } => {
                    let variable = &model[*var];
                    let old = std::mem::replace(&mut state[var.index()], *value);
                    if variable.role == Role::Agent && old != *value && grounds.is_some() {
                        let value = variable.domain.show(*value);
                        let text = format!("{} became {value} at tick {tick}", variable.name);
                        let causes = self.with_plan(agent, *span, around());
                        let reason = Reason { causes, ..Reason::new(text, *span) };
                        self.assignments.insert(*var, reason.shortened(LINKS - 1));
                    }
                }
                Happening::Noted(note) => {
                    let note = &model[*note];
                    match note.kind {
                        NoteKind::Does(action) if grounds.is_some() => {
                            reading.calls.push((action, self.call(note, around())));
                        }
                        NoteKind::Does(_) | NoteKind::Responds(..) => {}
                        NoteKind::ChoosesPlan | NoteKind::Step => {
                            let reasons = self.step(note, tick, around());
                            reading.steps.push(Deed {
                                text: note.text.clone(),
                                span: note.span,
                                reasons,
                            });
                        }
                    }
                }
            }
        }
        reading
    }

    fn call(&self, note: &Note, branches: Vec<Reason>) -> Reason {
        let source = if self.plan_around(note.agent, note.span).is_some() {
            "a plan"
        } else {
            "its program"
        };
        let causes = self.with_plan(note.agent, note.span, branches);
        Reason { causes, ..Reason::new(format!("called for by {source}"), note.span) }
    }

    /// Keeps a step of the plans for later chains, and gives its own reasons.
    fn step(&mut self, note: &Note, tick: usize, branches: Vec<Reason>) -> Vec<Reason> {
        let goal = (note.agent, note.text.rsplit(' ').next().unwrap_or("").to_owned());
        let mut reason = Reason::new(format!("at tick {tick} it {}", note.text), note.span);
        if note.kind == NoteKind::ChoosesPlan {
            reason.causes = branches.iter().chain(self.postings.get(&goal)).cloned().collect();
            let plans = self.plans.entry(note.agent).or_default();
            plans.retain(|plan| plan.span != Some(note.span));
            plans.push(reason.shortened(LINKS));
        } else {
            reason.causes = self.with_plan(note.agent, note.span, branches.clone());
            self.postings.insert(goal, reason.shortened(LINKS));
        }
        branches
    }

    fn with_plan(&self, agent: AgentId, place: Span, mut reasons: Vec<Reason>) -> Vec<Reason> {
        reasons.extend(self.plan_around(agent, place).cloned());
        reasons
    }

    fn plan_around(&self, agent: AgentId, place: Span) -> Option<&Reason> {
        let holds = |plan: Span| {
            plan.file == place.file
                && plan.range.start <= place.range.start
                && place.range.end <= plan.range.end
        };
        self.plans.get(&agent)?.iter().find(|plan| plan.span.is_some_and(holds))
    }
}

/// The taking of a branch in words, with the conditions that decided it. An arm without text is the
/// compiler's own, and means nothing to a reader.
fn branch(
    statement: &Statement,
    taken: Option<usize>,
    choice: Option<(&Options<'_>, usize)>,
) -> Option<(Reason, Vec<ExprId>)> {
    let (arms, _) = statement.branches();
    let texts =
        |arms: &[&Arm]| arms.iter().map(|arm| format!("`{}`", arm.text)).collect::<Vec<_>>();
    let Some(at) = taken else {
        let failed: Vec<&Arm> = arms.iter().filter(|arm| !arm.text.is_empty()).collect();
        let text = match statement {
            Statement::If { .. } => {
                format!("{} did not hold", listed(&texts(&failed), "and", MOST_OPTIONS))
            }
            _ => "no option was open".to_owned(),
        };
        return Some((
            Reason::new(text, failed.first()?.span),
            failed.iter().map(|arm| arm.guard).collect(),
        ));
    };
    let arm = Some(&arms[at]).filter(|arm| !arm.text.is_empty())?;
    let (text, tested) = match (statement, choice) {
        (Statement::Random { .. }, Some((Options::Random(open), position))) => {
            let weights: Vec<String> = open.iter().map(|(_, weight)| show_number(weight)).collect();
            let all = listed(&weights, "and", MOST_OPTIONS);
            (format!("of the chances {all}, it drew the one of {}", weights[position]), Vec::new())
        }
        (Statement::Choose { .. }, Some((Options::Choose(open), _))) if open.len() > 1 => {
            let all = listed(&texts(open), "and", MOST_OPTIONS);
            (format!("of the options {all}, it took `{}`", arm.text), vec![arm.guard])
        }
        (Statement::Choose { .. }, _) => (format!("`{}` {ONLY_OPTION}", arm.text), vec![arm.guard]),
        _ => {
            let tested = arms[..=at].iter().rev().filter(|arm| !arm.text.is_empty());
            (format!("`{}` held", arm.text), tested.map(|arm| arm.guard).collect())
        }
    };
    Some((Reason::new(text, arm.span), tested))
}
