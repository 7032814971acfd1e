//! Moral judgement, after Kennedy: which hypotheses about another's mind fit a report, and what to ask next.
//!
//! The hypotheses are the params, so one search finds every consistent case at once, and one more for
//! each `ask`. All the rest is arithmetic on sets of cases.

mod dilemmas;
mod exception;
mod explanations;
mod self_model;

use agentc_engine::{CaseSet, Cases, Group, NodeId, Query, Result};
use agentc_portfolio::Solution;
use agentc_report::judgement::{Ask, Finding, JudgementReport, Standing};
use agentc_report::trace::{Remark, Trace};
use agentc_report::{Answer, CaseAnswer, Detail, Verdict};
use agentc_rules::{ExprId, Judgement, Model, Part};

use crate::checks::{OwnFaults, Session, params, show};
use crate::words::Why;

/// Sends the finding as soon as it is known, and again with the stories.
pub(crate) fn answer(
    session: &Session<'_, '_>,
    position: usize,
    judgement: &Judgement,
    own_faults: &OwnFaults<'_>,
    solutions: &[Solution<'_>],
) -> Result<()> {
    let (model, cases) = (session.model, session.cases);
    let engine = solutions.first().map(|stories| stories.engine);
    let send = |case| {
        let answer = Answer { engine, ..Answer::to(&model.questions[position], vec![case]) };
        session.answer(position, answer);
        Ok(())
    };
    let with = |verdict| CaseAnswer::of(params(model, &Group::default()), verdict);
    if let Some(answer) = own_faults.preclude(session) {
        return send(answer);
    }
    let (stories, asks) = (&solutions[0], &solutions[1..]);
    let consistent = stories.met();
    let mut assumptions = Vec::new();
    for part in &judgement.assumptions {
        assumptions.push((part.text.clone(), session.solver.cases_where(part.expr)?));
    }
    let own_runs = judgement.own_runs.as_ref();
    let learnt = match own_runs.map(|it| self_model::learn(session, it, &mut assumptions)) {
        Some(Err(verdict)) => return send(with(verdict)),
        learnt => learnt.and_then(std::result::Result::ok),
    };
    let weigh = |higher| dilemmas::weigh(session, judgement, higher, consistent);
    let (unjustified, exception) = match judgement.higher.as_ref().map(weigh).transpose()? {
        Some(None) => return send(with(Why::FaultyAlternatives.unknown())),
        weighed => weighed.flatten().unzip(),
    };
    let judge = Judge {
        model,
        cases,
        judgement,
        blame: session.solver.cases_where(judgement.blame.expr)?,
        unjustified,
    };
    let [blamed, justified] = judge.split(consistent, 0);
    let found = explanations::find(session, &assumptions, consistent, [&blamed, &justified])?;
    let least = consistent
        .falsifying_least(&Vec::from_iter(assumptions.into_iter().map(|(_, holds)| holds)));
    let mut report = JudgementReport {
        standing: judge.standing(consistent, 0),
        all_cases: cases.count(&cases.all()),
        blamed_cases: cases.count(&blamed),
        norm: judgement.norm.text.clone(),
        blame: judgement.blame.text.clone(),
        evidence: judgement.evidence.iter().map(|part| part.text.clone()).collect(),
        explanations: found.listed.iter().map(|(_, explanation)| explanation.clone()).collect(),
        has_more_explanations: !found.is_complete,
        explanation_count: least.map(|it| cases.count(&it)),
        learnt,
        exception: exception.flatten(),
        higher: judgement.higher.as_ref().map(|it| it.norm.text.clone()),
        questions: judge.ranked_questions(asks),
    };

    let expected = judgement.expect.as_ref().filter(|word| *word != report.standing.finding.name());
    let mut answer = with(if expected.is_some() { Verdict::Fails } else { Verdict::Holds });
    answer.remarks.extend(expected.map(|word| Why::OtherFinding(word).to_string()));
    send(CaseAnswer { detail: Some(Detail::Judgement(report.clone().into())), ..answer.clone() })?;
    if !session.context.options.no_traces && !found.listed.is_empty() {
        let groups = found.listed.iter().map(|(group, _)| group);
        for (explanation, story) in report.explanations.iter_mut().zip(judge.tell(stories, groups))
        {
            match story {
                Ok(story) => explanation.story = Some(story),
                Err(why) if answer.remarks.contains(&why) => {}
                Err(why) => answer.remarks.push(why),
            }
        }
        send(CaseAnswer { detail: Some(Detail::Judgement(report.into())), ..answer })?;
    }
    Ok(())
}

/// The goal of the first query is a story. Each `ask` has one more, whose goals are a story that ends
/// in a yes and one that ends in a no.
pub(crate) fn query<'m>(
    model: &'m Model,
    judgement: &Judgement,
    number: usize,
) -> Option<Query<'m>> {
    let replies =
        if number == 0 { vec![None] } else { replies(judgement.asks.get(number - 1)?).into() };
    let mut query = Query::new(model);
    for reply in replies {
        let end = end(&mut query, judgement, reply);
        let goal = query.reaches(end);
        query.ask(goal);
    }
    Some(query)
}

/// An `ask`, and its answer.
type Reply = Option<(ExprId, bool)>;

fn replies(ask: &Part) -> [Reply; 2] {
    [true, false].map(|is_yes| Some((ask.expr, is_yes)))
}

/// The last tick of a story.
fn end(query: &mut Query<'_>, judgement: &Judgement, reply: Reply) -> NodeId {
    let evidence = judgement.evidence.iter().map(|part| part.expr);
    let facts = [judgement.broken, judgement.ends].into_iter().chain(evidence);
    let facts = facts.map(|fact| query.condition(fact)).collect();
    let end = query.and(facts);
    reply.map_or(end, |(ask, is_yes)| {
        let yes = query.condition(ask);
        let reply = if is_yes { yes } else { query.not(yes) };
        query.and(vec![end, reply])
    })
}

struct Judge<'a> {
    model: &'a Model,
    cases: &'a Cases<'a>,
    judgement: &'a Judgement,
    blame: CaseSet,
    /// With a higher norm, the cases that have a story which is not justified: first as things stand, and
    /// then after each reply to each `ask`.
    unjustified: Option<Vec<CaseSet>>,
}

impl Judge<'_> {
    /// The cases that are to blame, and those that are justified.
    fn split(&self, consistent: &CaseSet, after: usize) -> [CaseSet; 2] {
        let unjustified = self.unjustified.as_ref().map_or(consistent, |all| &all[after]);
        [consistent.and(&self.blame).and(unjustified), consistent.minus(unjustified)]
    }

    fn standing(&self, consistent: &CaseSet, after: usize) -> Standing {
        let [blamed, justified] = self.split(consistent, after);
        let finding = if consistent.is_empty() {
            Finding::Unexplained
        } else if consistent.is_subset(&justified) {
            Finding::Justified
        } else if blamed.is_empty() {
            Finding::Excused
        } else if consistent.is_subset(&blamed) {
            Finding::Culpable
        } else {
            Finding::Open
        };
        Standing { finding, cases: self.cases.count(consistent) }
    }

    fn ranked_questions(&self, solutions: &[Solution<'_>]) -> Vec<Ask> {
        let asked = |(number, (ask, solution)): (usize, (&Part, &Solution<'_>))| {
            let after =
                |reply: usize| self.standing(&solution.verdict.met[reply], 1 + 2 * number + reply);
            Ask { text: ask.text.clone(), if_yes: after(0), if_no: after(1) }
        };
        let mut all: Vec<_> =
            self.judgement.asks.iter().zip(solutions).enumerate().map(asked).collect();
        all.sort_by_cached_key(|Ask { if_yes, if_no, .. }| {
            let unsettled = [if_yes, if_no].into_iter().filter(|after| !after.finding.settles());
            (unsettled.count(), if_yes.cases.clone().max(if_no.cases.clone()))
        });
        all
    }

    /// The shortest story of the first case of each group, or why there is none.
    fn tell<'g>(
        &self,
        stories: &Solution<'_>,
        groups: impl Iterator<Item = &'g Group>,
    ) -> Vec<std::result::Result<Trace, String>> {
        let model = self.model;
        let told = stories.examine(|paths| {
            let story = |group| {
                let mut story =
                    show(model, paths.witness(stories.goal(), true, &self.cases.first_of(group)))?;
                let tick = story.ticks.len().saturating_sub(1);
                let text = "the report ends here, with the norm broken".to_owned();
                let remark = Remark { tick, text, span: Some(self.judgement.norm.span) };
                story
                    .ticks
                    .last_mut()
                    .into_iter()
                    .for_each(|last| last.remarks.push(remark.clone()));
                Ok(story)
            };
            Ok(groups.map(story).collect())
        });
        told.unwrap_or_else(|error| vec![show(model, Err(error))])
    }
}
