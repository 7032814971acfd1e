//! Reads what an agent's program and plans did in one `inf`, and why.
//!
//! The reasons for a `do` are the branches around it. Where one of those reads the agent's own
//! variable, the chain goes on to the assignment that set it; where the `do` stands in a plan, to the
//! choice of that plan, and from there to the step that posted its goal.

use agentc_base::{Span, listed, named};
use agentc_report::trace::{Explained, Reason};
use agentc_rules::{
    ActionId, Agenda, AgentId, Arm, ExprId, Happening, Machine, Model, Note, NoteKind, Options,
    Role, Statement, VarId, show_roughly,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::grounds::{Fact, Grounds, Moment};
use super::hindrances::Hindrances;
use super::post;

/// How far back a chain of causes is kept. Without a limit, `n := n + 1` under a test of `n` would
/// grow one for ever.
const LINKS: usize = 3;
const MOST_OPTIONS: usize = 6;

pub(super) struct Decisions<'m> {
    model: &'m Model,
    /// Why each of the agents' variables has its value.
    assignments: FxHashMap<VarId, Reason>,
    /// Why they had the values that the present decision has overwritten, which a `let` may still hold.
    overwritten: FxHashMap<(VarId, i64), Reason>,
    /// The latest choice of each written plan.
    plans: FxHashMap<AgentId, Vec<Reason>>,
    /// The latest posting of each goal.
    postings: FxHashMap<(AgentId, &'m str), Reason>,
    hindrances: FxHashMap<AgentId, Hindrances<'m>>,
}

#[derive(Default)]
pub(super) struct Reading {
    pub steps: Vec<Explained>,
    pub sent: Vec<Explained>,
    pub calls: Vec<(ActionId, Reason)>,
    /// The action that a plan's step performed, and that step.
    pub planned: Option<(ActionId, Span)>,
    pub notes: Vec<Explained>,
}

/// The taking of a branch.
struct Branch {
    reason: Reason,
    /// The conditions that decided it.
    tested: Vec<ExprId>,
    /// Then it is worth telling only with the facts that made it so: most steps of a plan have no alternative.
    is_only_option: bool,
}

impl<'m> Decisions<'m> {
    pub fn new(model: &'m Model) -> Self {
        let follow = |agenda: &'m Agenda| (agenda.agent, Hindrances::new(model, agenda));
        let hindrances = model.agendas.iter().map(follow).collect();
        let (assignments, overwritten, plans, postings) = Default::default();
        Self { model, assignments, overwritten, plans, postings, hindrances }
    }

    /// The machine has just run the agent's `decide`. `state` is as the agent found it, and is left
    /// as the agent left it.
    pub fn read(
        &mut self,
        machine: &Machine<'_>,
        agent: AgentId,
        happenings: &[Happening<'_>],
        state: &mut [i64],
        tick: usize,
        mut grounds: Option<&mut Grounds<'m>>,
    ) -> Reading {
        let model = self.model;
        let mut reading = Reading::default();
        let mut branches: Vec<Option<Reason>> = Vec::new();
        let (mut choice, mut noted) = (None, FxHashSet::default());
        self.overwritten.clear();
        for happening in happenings {
            let around = || branches.iter().rev().flatten().cloned().collect::<Vec<Reason>>();
            let moment = Moment { agent, tick, state, locals: machine.locals() };
            let just_chosen = choice.take();
            match happening {
                Happening::Weighed(span) => {
                    reading.notes.extend(self.waits(*span, moment, grounds.as_deref()));
                }
                Happening::Chose { options, position } => {
                    choice = Some((options, *position as usize))
                }
                Happening::Entered { statement, taken } => {
                    branches.push(grounds.as_deref().and_then(|grounds| {
                        self.explain(branch(statement, *taken, just_chosen)?, moment, grounds)
                    }));
                }
                Happening::Left => drop(branches.pop()),
                Happening::Bound { local, value } => {
                    grounds.iter_mut().for_each(|grounds| grounds.bind(*local, *value, moment));
                }
                Happening::Wrote { var, value, source, span } => {
                    let variable = &model[*var];
                    if variable.role == Role::Control
                        && let Some(hindrances) = self.hindrances.get(&agent)
                    {
                        reading.notes.extend(hindrances.ignored(*var, moment, &noted));
                    }
                    let old = state[var.index()];
                    if let Some(grounds) = grounds.as_deref()
                        && variable.role == Role::Agent
                        && old != *value
                    {
                        let value = variable.domain.show(*value);
                        let text = format!("{} became {value} at tick {tick}", variable.name);
                        let causes = self.with_plan(agent, *span, around());
                        let reason = Reason { causes, ..Reason::new(text, *span) };
                        // That a counter had its last value goes without saying.
                        let mut facts = grounds.of(*source, moment);
                        facts.retain(|fact| fact.variable() != Some((*var, old)));
                        let reason = self.with_facts(reason, &facts, moment, grounds);
                        let earlier = self.assignments.insert(*var, reason.shortened(LINKS - 1));
                        self.overwritten.extend(earlier.map(|earlier| ((*var, old), earlier)));
                    }
                    state[var.index()] = *value;
                }
                Happening::Noted(id) => {
                    noted.insert(*id);
                    let note = &model[*id];
                    let (action, source) = match note.kind {
                        NoteKind::Does(action) => (action, "its program"),
                        NoteKind::PlanDoes(action) => {
                            reading.planned = Some((action, note.span));
                            (action, "a plan")
                        }
                        NoteKind::Responds(..) | NoteKind::Arrives { .. } => continue,
                        NoteKind::Sends(slot) => {
                            let (message, address) = post::in_slot(model, state, agent, slot);
                            let reasons = grounds
                                .as_ref()
                                .map_or(Vec::new(), |_| self.with_plan(agent, note.span, around()));
                            let text = format!("{message} to {}", address.name);
                            reading.sent.push(Explained { text, span: note.span, reasons });
                            continue;
                        }
                        NoteKind::PostsGoal | NoteKind::ChoosesPlan | NoteKind::Step => {
                            reading.steps.push(self.step(note, tick, around()));
                            continue;
                        }
                    };
                    if grounds.is_some() {
                        let causes = self.with_plan(agent, note.span, around());
                        let call = Reason::new(format!("called for by {source}"), note.span);
                        reading.calls.push((action, Reason { causes, ..call }));
                    }
                }
            }
        }
        reading
    }

    fn explain(&self, branch: Branch, moment: Moment<'_>, grounds: &Grounds<'m>) -> Option<Reason> {
        let facts = grounds.of(branch.tested, moment);
        let is_trivial = branch.is_only_option && facts.is_empty();
        (!is_trivial).then(|| self.with_facts(branch.reason, &facts, moment, grounds))
    }

    fn with_facts(
        &self,
        mut reason: Reason,
        facts: &[Fact<'m>],
        moment: Moment<'_>,
        grounds: &Grounds<'m>,
    ) -> Reason {
        if !facts.is_empty() {
            reason.text += &format!(": {}", grounds.clause(facts, moment.tick));
        }
        reason.causes.extend(self.assignments_behind(facts, moment));
        reason
    }

    fn waits(
        &mut self,
        choice: Span,
        moment: Moment<'_>,
        grounds: Option<&Grounds<'m>>,
    ) -> Vec<Explained> {
        let Some(hindrances) = self.hindrances.get_mut(&moment.agent) else { return Vec::new() };
        let waits = hindrances.waits(choice, moment, grounds);
        let explain = |(mut wait, facts): (Explained, Vec<Fact<'m>>)| {
            wait.reasons.extend(grounds.filter(|_| !facts.is_empty()).map(|grounds| Reason {
                text: grounds.clause(&facts, moment.tick),
                span: None,
                causes: self.assignments_behind(&facts, moment),
            }));
            wait
        };
        waits.into_iter().map(explain).collect()
    }

    fn assignments_behind(&self, facts: &[Fact<'m>], moment: Moment<'_>) -> Vec<Reason> {
        let assignment = |(var, value): (VarId, i64)| {
            if moment.state[var.index()] == value {
                self.assignments.get(&var)
            } else {
                self.overwritten.get(&(var, value))
            }
        };
        facts.iter().filter_map(Fact::variable).filter_map(assignment).cloned().collect()
    }

    /// Keeps a step of the plans for later chains, and gives it with its own reasons.
    fn step(&mut self, note: &'m Note, tick: usize, branches: Vec<Reason>) -> Explained {
        if let Some(goal) = &note.goal {
            let goal = (note.agent, goal.name.as_str());
            let mut reason = Reason::new(format!("at tick {tick} it {}", note.text), note.span);
            if note.kind == NoteKind::ChoosesPlan {
                reason.causes = branches.iter().chain(self.postings.get(&goal)).cloned().collect();
                let plans = self.plans.entry(note.agent).or_default();
                plans.retain(|plan| plan.span != Some(note.span));
                plans.push(reason.shortened(LINKS));
            } else if note.kind == NoteKind::PostsGoal {
                reason.causes = self.with_plan(note.agent, note.span, branches.clone());
                self.postings.insert(goal, reason.shortened(LINKS));
            }
        }
        Explained { text: note.text.clone(), span: note.span, reasons: branches }
    }

    fn with_plan(&self, agent: AgentId, place: Span, mut reasons: Vec<Reason>) -> Vec<Reason> {
        reasons.extend(self.plan_around(agent, place).cloned());
        reasons
    }

    fn plan_around(&self, agent: AgentId, place: Span) -> Option<&Reason> {
        let holds = |plan: Span| plan.contains(place);
        self.plans.get(&agent)?.iter().find(|plan| plan.span.is_some_and(holds))
    }
}

/// An arm without text is the compiler's own, and means nothing to a reader.
fn branch(
    statement: &Statement,
    taken: Option<usize>,
    choice: Option<(&Options<'_>, usize)>,
) -> Option<Branch> {
    let (arms, _) = statement.branches();
    let texts = |arms: &[&Arm]| named(arms.iter().map(|arm| &arm.text), "and", MOST_OPTIONS);
    let Some(at) = taken else {
        let failed: Vec<&Arm> = arms.iter().filter(|arm| !arm.text.is_empty()).collect();
        let text = match statement {
            Statement::If { .. } => {
                format!("{} did not hold", texts(&failed))
            }
            _ => "no option was open".to_owned(),
        };
        return Some(Branch {
            reason: Reason::new(text, failed.first()?.span),
            tested: failed.iter().map(|arm| arm.guard).collect(),
            is_only_option: false,
        });
    };
    let arm = Some(&arms[at]).filter(|arm| !arm.text.is_empty())?;
    let mut is_only_option = false;
    let (text, tested) = match (statement, choice) {
        (Statement::Random { .. }, Some((Options::Random(open), position))) => {
            let weights: Vec<String> =
                open.iter().map(|(_, weight)| show_roughly(weight)).collect();
            let all = listed(&weights, "and", MOST_OPTIONS);
            (format!("of the chances {all}, it drew the one of {}", weights[position]), Vec::new())
        }
        (Statement::Choose { .. }, Some((Options::Choose(open), _))) if open.len() > 1 => {
            (format!("of the options {}, it took `{}`", texts(open), arm.text), vec![arm.guard])
        }
        (Statement::Choose { .. }, _) => {
            is_only_option = true;
            (format!("`{}` was its only option", arm.text), vec![arm.guard])
        }
        _ => {
            let tested = arms[..=at].iter().rev().filter(|arm| !arm.text.is_empty());
            (format!("`{}` held", arm.text), tested.map(|arm| arm.guard).collect())
        }
    };
    Some(Branch { reason: Reason::new(text, arm.span), tested, is_only_option })
}
