//! One question's verdict in every case, and later the runs that show it.

use agentc_engine::{CaseSet, Group, Listing, MOST_GROUPS, NodeId, Query, Result};
use agentc_portfolio::Solution;
use agentc_report::{Answer, CaseAnswer, Certificate, Update, Verdict};
use agentc_rules::{Body, Model, Question, QuestionKind};

use super::witnesses::{MOST_TRACES, show};
use super::{OwnFaults, Session, params};
use crate::words::Why;
use crate::{experiment, game, intention, judgement, probability};

/// What sets the groups of an answer apart.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Skipped,
    Faulty,
    /// The query's goal is met: a `reach` or a `refute` holds, and any other question fails.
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

/// What the engines are asked next for this question, after these solutions. The first query is for the
/// faults of its own formula, if that can have any.
pub(super) fn next_query<'s>(
    session: &Session<'_, 's>,
    question: &'s Question,
    solved: &[Solution<'s>],
) -> Option<Query<'s>> {
    let model = session.model;
    let mut own_faults = session.cases.none();
    let mut solved = solved.iter();
    if question.beyond.is_some()
        || matches!(question.body, Body::Judgement(_)) && !session.faulty.is_empty()
    {
        return None;
    } else if let Some(query) = OwnFaults::query(model, question) {
        let Some(solution) = solved.next() else { return Some(query) };
        own_faults = solution.met().clone();
    }
    match &question.body {
        Body::Judgement(it) if own_faults.is_empty() => judgement::query(model, it, solved.len()),
        Body::Experiment(_) => None,
        _ if solved.len() > 0 || own_faults == session.solver.searched => None,
        _ => Query::for_question(model, question),
    }
}

/// Sends the question's answer, and gives what is still to be explained.
pub(super) fn decide<'s>(
    session: &Session<'_, 's>,
    position: usize,
    solutions: Result<Vec<Solution<'s>>>,
) -> Option<Unexplained<'s>> {
    let question = &session.model.questions[position];
    let outcome = solutions.and_then(|solutions| try_to_decide(session, position, solutions));
    let outcome = outcome.unwrap_or_else(|error| {
        session.answer(position, unknown(session, question, error.to_string()));
        None
    });
    outcome.filter(|outcome| outcome.has_more_to_say(session))
}

fn try_to_decide<'s>(
    session: &Session<'_, 's>,
    position: usize,
    mut solutions: Vec<Solution<'s>>,
) -> Result<Option<Unexplained<'s>>> {
    let (model, cases, question) =
        (session.model, session.cases, &session.model.questions[position]);
    if let Some(why) = &question.beyond {
        session.answer(position, unknown(session, question, why.clone()));
        return Ok(None);
    }
    let own_faults = OwnFaults::take(session, question, &mut solutions);
    if let Body::Experiment(it) = &question.body {
        let answer =
            own_faults.preclude(session).unwrap_or_else(|| experiment::answer(session.context, it));
        session.answer(position, Answer::to(question, vec![answer]));
        return Ok(None);
    }
    if let Body::Judgement(judgement) = &question.body {
        judgement::answer(session, position, judgement, &own_faults, &solutions)?;
        return Ok(None);
    }
    let (open, solution) = (session.solver.searched.minus(&own_faults.cases), solutions.pop());
    let met = solution.as_ref().map_or(cases.none(), |solution| solution.met().clone());
    let sets = [session.faulty.clone(), own_faults.cases.clone(), open.and(&met), open.minus(&met)];
    let is_case_by_case =
        matches!(question.body, Body::Probability { .. } | Body::Intention(_) | Body::KnowsHow(_));
    let is_handed_on = is_case_by_case && cases.count(&open) <= MOST_GROUPS.into();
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
    if matches!(&question.body, Body::Branching(it) if it.has_strategies()) {
        probability::ignored_fairness(model, question).into_iter().for_each(|it| session.warn(it));
    }
    let engine = solution.as_ref().map(|solution| solution.engine);
    let answer = Answer { unlisted, engine, ..Answer::to(question, answers) };
    session.answer(position, answer.clone());
    Ok(Some(Unexplained { position, groups, answer, own_faults, solution }))
}

fn answered(
    model: &Model,
    question: &Question,
    group: Group,
    class: Class,
) -> ((Group, Class), CaseAnswer) {
    let answer = CaseAnswer::of(params(model, &group), verdict(question, class));
    ((group, class), answer)
}

/// For a question that is answered case by case, it stands unless the probabilistic engine is asked.
fn verdict(question: &Question, class: Class) -> Verdict {
    match (class, question.kind, &question.body) {
        (Class::Skipped, ..) => Why::Fault.skipped(),
        (Class::Faulty, ..) => OwnFaults::verdict(),
        (_, QuestionKind::Query, Body::Sentence(_)) => Why::OnlyOnLogs.skipped(),
        (_, _, Body::Sentence(_)) => Why::OnlyOnLogs.unknown(),
        (_, _, Body::Probability { .. } | Body::Intention(_) | Body::KnowsHow(_)) => {
            Why::TooManyCases.unknown()
        }
        (Class::Met, QuestionKind::Reach | QuestionKind::Refute, _) => Verdict::Holds,
        (Class::Unmet, QuestionKind::Reach | QuestionKind::Refute, _) | (Class::Met, ..) => {
            Verdict::Fails
        }
        (Class::Unmet, ..) => Verdict::Holds,
    }
}

/// Hands the cases without a fault to the probabilistic engine. It gives nothing if that finds an error.
fn case_by_case(
    session: &Session<'_, '_>,
    question: &Question,
    groups: impl Iterator<Item = (Group, Class)>,
) -> (Vec<(Group, Class)>, Vec<CaseAnswer>) {
    let model = session.model;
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
        let engine = match question.body {
            Body::Intention(_) => intention::answer,
            Body::KnowsHow(_) => game::knows_how,
            _ => probability::answer,
        };
        let share = session.context.options.share;
        if super::only_pools(session.context, question) {
            let own = (0..)
                .zip(open)
                .filter(|(at, _)| matches!(question.body, Body::Intention(_)) || share.has(*at));
            engine(session.context, question, &Vec::from_iter(own.map(|(_, case)| case)));
            return Default::default();
        }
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
    let model = session.model;
    let whole = |_| Listing { groups: vec![(Group::default(), 0)], ..Listing::default() };
    let listing = session
        .cases
        .list(&[session.solver.searched.clone(), session.faulty.clone()])
        .unwrap_or_else(whole);
    let verdicts = [Verdict::Unknown(why), Why::Fault.skipped()];
    let verdict = |class: usize| verdicts[class].clone();
    let groups = listing.groups.iter();
    let answers =
        groups.map(|(group, class)| CaseAnswer::of(params(model, group), verdict(*class)));
    Answer { unlisted: listing.counts(verdict), ..Answer::to(question, answers.collect()) }
}

impl<'s> Unexplained<'s> {
    /// Sends the answer again, with its runs and remarks. A limit here leaves the verdicts as they are.
    /// Gives the question's position.
    pub fn explain(mut self, session: &Session<'_, 's>) -> usize {
        let name = &session.model.questions[self.position].name;
        session.progress(format!("finding runs for {name}"));
        let timer = session.stages.begin(1 + self.position, format!("{name}: runs"));
        let mut cases = std::mem::take(&mut self.answer.cases);
        let _stopped = self.annotate(session, &mut cases);
        if let Some(Err(why)) = self.to_certify(session).map(|it| self.certify(session, it)) {
            let remark = Why::NoCertificate(why).to_string();
            cases.iter_mut().for_each(|case| case.remarks.push(remark.clone()));
        }
        let question = &session.model.questions[self.position];
        for ((group, _), answer) in
            self.groups.iter().zip(&mut cases).filter(|((_, class), _)| *class == Class::Unmet)
        {
            game::add_policies(session, question, group, answer);
        }
        timer.end();
        session.answer(self.position, Answer { cases, ..self.answer });
        self.position
    }

    /// Its solution, if certificates are wanted and the question holds in every case.
    fn to_certify(&self, session: &Session<'_, 's>) -> Option<&Solution<'s>> {
        let holds = |(_, class): &(Group, Class)| *class == Class::Unmet;
        let is_wanted = session.context.options.certificates
            && !self.answer.kind.is_some_and(QuestionKind::wants_a_run);
        self.solution.as_ref().filter(|_| is_wanted && self.groups.iter().all(holds))
    }

    fn certify(&self, session: &Session<'_, 's>, solution: &Solution<'s>) -> Result<()> {
        if let Some([circuit, invariant]) =
            session.solver.certificate(solution, &self.answer.name)?
        {
            (session.send)(Update::Certificate(self.position, Certificate { circuit, invariant }));
        }
        Ok(())
    }

    fn has_more_to_say(&self, session: &Session<'_, 's>) -> bool {
        self.to_certify(session).is_some()
            || game::wanting_a_policy(session, &session.model.questions[self.position]).is_some()
            || self.groups.iter().any(|&(_, class)| {
                class == Class::Faulty
                    || self.shown(session, class).is_some()
                    || class == Class::Met && self.may_hold_in_part(session)
            })
    }

    fn may_hold_in_part(&self, session: &Session<'_, '_>) -> bool {
        !session.model.questions[self.position].kind.wants_a_run()
            && self.solution.as_ref().is_some_and(|it| it.verdict.has_several_starts)
    }

    /// The goal, and the truth value of it that a run shows for such a group.
    fn shown(&self, session: &Session<'_, '_>, class: Class) -> Option<(NodeId, bool)> {
        let query = &self.solution.as_ref().filter(|_| !session.context.options.no_traces)?.query;
        let goal = query.goals()[0];
        let question = &session.model.questions[self.position];
        match class {
            Class::Met => Some((goal, true)),
            Class::Unmet if matches!(question.body, Body::Branching(_)) => {
                query.denies_a_run(goal).then_some((goal, false))
            }
            Class::Unmet | Class::Skipped | Class::Faulty => None,
        }
    }

    fn annotate(&self, session: &Session<'_, '_>, answers: &mut [CaseAnswer]) -> Result<()> {
        let (model, cases) = (session.model, session.cases);
        let faulty =
            self.groups.iter().zip(&mut *answers).filter(|((_, class), _)| *class == Class::Faulty);
        for ((group, _), answer) in faulty.take(MOST_TRACES) {
            self.own_faults.explain(session, &cases.first_of(group), answer);
        }
        let Some(solution) = &self.solution else { return Ok(()) };
        solution.examine(|paths| {
            let (mut in_part, mut runs) = (cases.none(), 0);
            if self.may_hold_in_part(session) {
                in_part = paths.unmet(solution.goal())?.unwrap_or(in_part);
            }
            for ((group, class), answer) in self.groups.iter().zip(answers) {
                if *class == Class::Met && !in_part.is_empty() {
                    answer.remarks.extend(partial_remark(&cases.members(group), &in_part));
                }
                let Some((goal, truth)) = self.shown(session, *class) else { continue };
                runs += 1;
                if runs > MOST_TRACES {
                    answer.remarks.push(Why::TooManyTraces.to_string());
                    continue;
                }
                let mut run = paths.witness(goal, truth, &cases.first_of(group));
                if truth {
                    run = run.map(|run| {
                        session.starvation.annotate(session.solver.problem(), self.position, run)
                    });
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

fn partial_remark(group: &CaseSet, in_part: &CaseSet) -> Option<String> {
    let why = || Why::HoldsInPart { in_every_case: group.is_subset(in_part) }.to_string();
    group.intersects(in_part).then(why)
}
