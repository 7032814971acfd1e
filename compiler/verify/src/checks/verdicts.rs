//! One question's verdict in every case, and later the runs that show it.

use agentc_bdd::logic::{NodeId, Query, Solution};
use agentc_bdd::{Result, Set};
use agentc_report::{Answer, CaseAnswer, Update, Verdict};
use agentc_rules::{Body, Model, Question, QuestionKind};

use super::cases::{Listing, MOST_GROUPS};
use super::witnesses::{MOST_TRACES, TOO_MANY_TRACES, allowance, show};
use super::{Cases, Group, OwnFaults, Session};
use crate::{intention, judgement, probability};

pub(crate) const FAULT_IS_REACHABLE: &str = "a fault is reachable";

const ONLY_ON_LOGS: &str =
    "this TTL sentence can be judged only on recorded runs: use `agentc monitor FILE LOG`";

const TOO_MANY_CASES: &str =
    "it is answered case by case, and there are more than 65,536: narrow them with `--set`";

/// What sets the groups of an answer apart.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Skipped,
    Faulty,
    /// The query's goal is met: a `reach` holds, and any other question fails.
    Met,
    Unmet,
}

const CLASSES: [Class; 4] = [Class::Skipped, Class::Faulty, Class::Met, Class::Unmet];

/// An answer that has been given without its runs.
pub(super) struct Unexplained<'s> {
    position: usize,
    groups: Vec<(Group, Class)>,
    /// It has one case for each group.
    answer: Answer,
    own_faults: OwnFaults<'s>,
    solution: Option<Solution<'s>>,
}

/// Sends the question's answer, and gives what is still to be explained.
pub(super) fn decide<'s>(session: &Session<'_, 's>, position: usize) -> Option<Unexplained<'s>> {
    let question = &session.space.model.questions[position];
    session.progress(format!("answering {}", question.name));
    let timer = session.stages.begin(1 + position, &question.name);
    let outcome = try_to_decide(session, position, question).unwrap_or_else(|error| {
        (session.send)(Update::Answer(position, unknown(session, question, error.to_string())));
        None
    });
    let solution = outcome.as_ref().and_then(|outcome| outcome.solution.as_ref());
    timer.end(solution.map_or(0, |solution| solution.statistics.peak_nodes));
    outcome.filter(|outcome| outcome.has_more_to_say(session))
}

/// How many spare variables the question's tableaux take.
pub(super) fn spares(model: &Model, question: &Question) -> usize {
    if matches!(question.body, Body::Linear(_)) {
        query(model, question).map_or(0, |q| q.spares())
    } else {
        0
    }
}

/// Its one goal is a counterexample, or for a `reach` the run that it asks for.
pub(super) fn query<'m>(model: &'m Model, question: &'m Question) -> Option<Query<'m>> {
    let (Body::Branching(formula) | Body::Linear(formula)) = &question.body else { return None };
    let mut query = Query::new(model);
    let goal = match (question.kind, &question.body) {
        (QuestionKind::Reach, Body::Linear(_)) => {
            let run = query.some_run(formula, true);
            query.reaches_unfairly(run)
        }
        (QuestionKind::Reach, _) => {
            let tick = query.formula(formula);
            query.reaches(tick)
        }
        (_, Body::Linear(_)) => query.some_run(formula, false),
        _ => {
            let holds = query.formula(formula);
            query.not(holds)
        }
    };
    query.ask(goal);
    Some(query)
}

fn try_to_decide<'s>(
    session: &Session<'_, 's>,
    position: usize,
    question: &'s Question,
) -> Result<Option<Unexplained<'s>>> {
    let (model, cases) = (session.space.model, &Cases::new(session.space)?);
    if let Body::Judgement(judgement) = &question.body {
        judgement::answer(session, cases, question, judgement, &|case| {
            session.answer(position, vec![case])
        })?;
        return Ok(None);
    }
    let own_faults = OwnFaults::search(session, cases, question)?;
    let open = cases.all().minus(&session.faulty).minus(&own_faults.cases);
    let query = query(model, question).filter(|_| !open.is_empty());
    let solution = query.map(|query| session.solver.solve(query)).transpose()?;
    let met = solution.as_ref().map_or(Ok(cases.none()), |solution| cases.of(&solution.met[0]))?;
    let sets = [session.faulty.clone(), own_faults.cases.clone(), open.and(&met), open.minus(&met)];
    let is_case_by_case = matches!(question.body, Body::Probability { .. } | Body::Intention(_));
    let is_handed_on = is_case_by_case && cases.count(&open)? <= MOST_GROUPS.into();
    let mut listing = cases.list(&sets)?;
    if is_handed_on && !listing.unlisted.is_empty() {
        // Only the cases with a fault may go unlisted, as each of the others has a result of its own.
        listing = cases.list(&sets[..Class::Met as usize])?;
        let (groups, _) = cases.split_some(&[open], MOST_GROUPS)?;
        listing.groups.extend(groups.into_iter().map(|(group, _)| (group, Class::Unmet as usize)));
        listing.groups.sort();
    }
    let unlisted = listing.counts(|class| verdict(question, CLASSES[class]));
    let groups = listing.groups.into_iter().map(|(group, class)| (group, CLASSES[class]));
    let (groups, answers): (Vec<_>, Vec<_>) = if is_handed_on {
        case_by_case(session, question, groups)
    } else {
        groups.map(|(group, class)| answered(model, question, group, class)).unzip()
    };
    if answers.is_empty() {
        return Ok(None);
    }
    let answer = Answer { unlisted, ..Answer::to(question, answers) };
    (session.send)(Update::Answer(position, answer.clone()));
    Ok(Some(Unexplained { position, groups, answer, own_faults, solution }))
}

fn answered(
    model: &Model,
    question: &Question,
    group: Group,
    class: Class,
) -> ((Group, Class), CaseAnswer) {
    let answer = CaseAnswer::of(group.params(model), verdict(question, class));
    ((group, class), answer)
}

/// For a question that is answered case by case, it stands unless the probabilistic engine is asked.
fn verdict(question: &Question, class: Class) -> Verdict {
    match (class, question.kind, &question.body) {
        (Class::Skipped, ..) => Verdict::Skipped(FAULT_IS_REACHABLE.to_owned()),
        (Class::Faulty, ..) => OwnFaults::verdict(),
        (_, QuestionKind::Query, Body::Sentence(_)) => Verdict::Skipped(ONLY_ON_LOGS.to_owned()),
        (_, _, Body::Sentence(_)) => Verdict::Unknown(ONLY_ON_LOGS.to_owned()),
        (_, _, Body::Probability { .. } | Body::Intention(_)) => {
            Verdict::Unknown(TOO_MANY_CASES.to_owned())
        }
        (Class::Met, QuestionKind::Reach, _) => Verdict::Holds,
        (Class::Unmet, QuestionKind::Reach, _) | (Class::Met, ..) => Verdict::Fails,
        (Class::Unmet, ..) => Verdict::Holds,
    }
}

/// Hands the cases without a fault to the probabilistic engine. It gives nothing if that finds an error.
fn case_by_case(
    session: &Session<'_, '_>,
    question: &Question,
    groups: impl Iterator<Item = (Group, Class)>,
) -> (Vec<(Group, Class)>, Vec<CaseAnswer>) {
    let model = session.space.model;
    let (mut open, mut all) = (Vec::new(), Vec::new());
    for (group, class) in groups {
        if class == Class::Unmet {
            let members = group.cases(model);
            all.extend(
                members
                    .iter()
                    .map(|case| answered(model, question, Group::of_case(model, case), class)),
            );
            open.extend(members);
        } else {
            all.push(answered(model, question, group, class));
        }
    }
    if !open.is_empty() {
        let engine = if question.kind == QuestionKind::Intention {
            intention::answer
        } else {
            probability::answer
        };
        let (answers, diagnostics) = engine(session.context, question, &open);
        diagnostics.into_iter().map(Update::Diagnostic).for_each(session.send);
        if answers.len() != open.len() {
            return Default::default();
        }
        let slots = all.iter_mut().filter(|((_, class), _)| *class == Class::Unmet);
        for ((_, slot), answer) in slots.zip(answers) {
            *slot = CaseAnswer { params: std::mem::take(&mut slot.params), ..answer };
        }
    }
    all.into_iter().unzip()
}

/// The answer of a question that could not be finished. The faulty cases stay `skipped`.
fn unknown(session: &Session<'_, '_>, question: &Question, why: String) -> Answer {
    let model = session.space.model;
    let list = |cases: Cases<'_>| {
        cases.list(&[cases.all().minus(&session.faulty), session.faulty.clone()])
    };
    let whole = |_| Listing { groups: vec![(Group::default(), 0)], ..Listing::default() };
    let listing = Cases::new(session.space).and_then(list).unwrap_or_else(whole);
    let verdicts = [Verdict::Unknown(why), Verdict::Skipped(FAULT_IS_REACHABLE.to_owned())];
    let verdict = |class: usize| verdicts[class].clone();
    let groups = listing.groups.iter();
    let answers = groups.map(|(group, class)| CaseAnswer::of(group.params(model), verdict(*class)));
    Answer { unlisted: listing.counts(verdict), ..Answer::to(question, answers.collect()) }
}

impl Unexplained<'_> {
    /// Sends the answer again, with its runs and remarks. A limit here leaves the verdicts as they are.
    pub fn explain(mut self, session: &Session<'_, '_>) {
        let name = &session.space.model.questions[self.position].name;
        session.progress(format!("finding runs for {name}"));
        let timer = session.stages.begin(1 + self.position, format!("{name}: runs"));
        let mut cases = std::mem::take(&mut self.answer.cases);
        let _stopped = self.annotate(session, &mut cases);
        timer.end(0);
        (session.send)(Update::Answer(self.position, Answer { cases, ..self.answer }));
    }

    fn has_more_to_say(&self, session: &Session<'_, '_>) -> bool {
        self.groups.iter().any(|&(_, class)| {
            class == Class::Faulty
                || self.shown(session, class).is_some()
                || class == Class::Met && self.may_hold_in_part(session)
        })
    }

    fn may_hold_in_part(&self, session: &Session<'_, '_>) -> bool {
        session.space.model.questions[self.position].kind != QuestionKind::Reach
            && self.solution.as_ref().is_some_and(Solution::has_several_starts)
    }

    /// The goal, and the truth value of it that a run shows for such a group.
    fn shown(&self, session: &Session<'_, '_>, class: Class) -> Option<(NodeId, bool)> {
        let query = &self.solution.as_ref().filter(|_| !session.context.options.no_traces)?.query;
        let goal = query.goals()[0];
        let question = &session.space.model.questions[self.position];
        match class {
            Class::Met => Some((goal, true)),
            Class::Unmet if matches!(question.body, Body::Branching(_)) => {
                query.denies_a_run(goal).then_some((goal, false))
            }
            Class::Unmet | Class::Skipped | Class::Faulty => None,
        }
    }

    fn annotate(&self, session: &Session<'_, '_>, answers: &mut [CaseAnswer]) -> Result<()> {
        let (model, cases) = (session.space.model, &Cases::new(session.space)?);
        let first_case =
            |group| cases.members(&cases.first(&cases.members(group)).unwrap_or_default());
        let faulty =
            self.groups.iter().zip(&mut *answers).filter(|((_, class), _)| *class == Class::Faulty);
        for ((group, _), answer) in faulty.take(MOST_TRACES) {
            self.own_faults.explain(session, &first_case(group), answer);
        }
        let Some(solution) = &self.solution else { return Ok(()) };
        solution.examine(|checker| {
            let (effort, mut runs) = (allowance(solution), 0);
            let mut in_part = cases.none();
            if self.may_hold_in_part(session) {
                let holding = || checker.cases_with(solution.query.goals()[0], false);
                let holding = checker.system.attempt(effort, holding)?;
                in_part = holding.map_or(Ok(in_part), |holding| cases.of(&holding))?;
            }
            for ((group, class), answer) in self.groups.iter().zip(answers) {
                if *class == Class::Met && !in_part.is_empty() {
                    answer.remarks.extend(partial_remark(&cases.members(group), &in_part));
                }
                let Some((goal, truth)) = self.shown(session, *class) else { continue };
                runs += 1;
                if runs > MOST_TRACES {
                    answer.remarks.push(TOO_MANY_TRACES.to_owned());
                    continue;
                }
                let mut run = checker.witness(goal, truth, &first_case(group), effort);
                if truth {
                    run = run
                        .map(|run| session.starvation.annotate(session.space, self.position, run));
                }
                match show(model, run) {
                    Ok(trace) => answer.trace = Some(trace),
                    Err(why) => answer.remarks.push(why),
                }
            }
            Ok(())
        })
    }
}

fn partial_remark(group: &Set, in_part: &Set) -> Option<String> {
    let opening = if group.is_subset(in_part) { "" } else { "in some of these cases " };
    group.intersects(in_part).then(|| format!("{opening}it holds from some initial states only"))
}
