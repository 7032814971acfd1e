//! Moral judgement, after Kennedy: which hypotheses about another's mind fit a report, and what to ask next.
//!
//! The hypotheses are the params, so one search finds every consistent case at once, and one more for
//! each `ask`. All the rest is arithmetic on sets of cases.

mod explanations;

use agentc_bdd::logic::{NodeId, Query, Solution};
use agentc_bdd::{Result, Set};
use agentc_report::judgement::{Ask, Finding, JudgementReport, Standing};
use agentc_report::trace::{Remark, Trace};
use agentc_report::{CaseAnswer, Detail, Verdict};
use agentc_rules::{ExprId, Judgement, Model, Part, Question};

use crate::checks::{Cases, FAULT_IS_REACHABLE, Group, OwnFaults, Session, allowance, show};

/// Sends the finding as soon as it is known, and again with the stories.
pub(crate) fn answer<'s>(
    session: &Session<'_, 's>,
    cases: &Cases<'_>,
    question: &'s Question,
    judgement: &Judgement,
    send: &dyn Fn(CaseAnswer),
) -> Result<()> {
    let model = session.space.model;
    let with = |verdict| CaseAnswer::of(Group::default().params(model), verdict);
    if let Some(first) = cases.first(&session.faulty) {
        send(with(Verdict::Skipped(format!("{FAULT_IS_REACHABLE}{}", first.suffix(model)))));
        return Ok(());
    }
    let own_faults = OwnFaults::search(session, cases, question)?;
    if let Some(first) = cases.first(&own_faults.cases) {
        let mut answer = with(OwnFaults::verdict());
        own_faults.explain(session, &cases.members(&first), &mut answer);
        send(answer);
        return Ok(());
    }

    let judge =
        Judge { session, cases, judgement, blamed: cases.satisfying(judgement.blame.expr)? };
    let stories = session.solver.solve(stories(model, judgement, None))?;
    let consistent = cases.of(&stories.met[0])?;
    let found =
        explanations::find(model, cases, &judgement.assumptions, &consistent, &judge.blamed)?;
    let mut report = JudgementReport {
        standing: judge.standing(&consistent)?,
        all_cases: cases.count(&cases.all())?,
        blamed_cases: cases.count(&consistent.and(&judge.blamed))?,
        norm: judgement.norm.text.clone(),
        blame: judgement.blame.text.clone(),
        evidence: judgement.evidence.iter().map(|part| part.text.clone()).collect(),
        explanations: found.listed.iter().map(|(_, explanation)| explanation.clone()).collect(),
        has_more_explanations: !found.is_complete,
        questions: judge.ranked_questions()?,
    };

    let expected = judgement.expect.as_ref().filter(|word| *word != report.standing.finding.name());
    let mut answer = with(if expected.is_some() { Verdict::Fails } else { Verdict::Holds });
    answer.remarks.extend(expected.map(|word| format!("the expected finding is {word}")));
    send(CaseAnswer { detail: Some(Detail::Judgement(report.clone().into())), ..answer.clone() });
    if !session.context.options.no_traces && !found.listed.is_empty() {
        let groups = found.listed.iter().map(|(group, _)| group);
        for (explanation, story) in report.explanations.iter_mut().zip(judge.tell(&stories, groups))
        {
            match story {
                Ok(story) => explanation.story = Some(story),
                Err(why) if answer.remarks.contains(&why) => {}
                Err(why) => answer.remarks.push(why),
            }
        }
        send(CaseAnswer { detail: Some(Detail::Judgement(report.into())), ..answer });
    }
    Ok(())
}

/// The goal is a story. With an `ask`, the goals are a story that ends in a yes and one that ends in a no.
fn stories<'m>(model: &'m Model, judgement: &Judgement, ask: Option<ExprId>) -> Query<'m> {
    let mut query = Query::new(model);
    let evidence = judgement.evidence.iter().map(|part| part.expr);
    let facts = [judgement.broken, judgement.ends].into_iter().chain(evidence);
    let facts = facts.map(|fact| query.condition(fact)).collect();
    let end = query.and(facts);
    let ends: Vec<NodeId> = match ask {
        None => vec![end],
        Some(ask) => {
            let yes = query.condition(ask);
            [yes, query.not(yes)].map(|reply| query.and(vec![end, reply])).into()
        }
    };
    for end in ends {
        let goal = query.reaches(end);
        query.ask(goal);
    }
    query
}

struct Judge<'a, 's, 'c> {
    session: &'a Session<'a, 's>,
    cases: &'a Cases<'c>,
    judgement: &'a Judgement,
    blamed: Set,
}

impl Judge<'_, '_, '_> {
    fn standing(&self, consistent: &Set) -> Result<Standing> {
        let finding = if consistent.is_empty() {
            Finding::Unexplained
        } else if !consistent.intersects(&self.blamed) {
            Finding::Excused
        } else if consistent.is_subset(&self.blamed) {
            Finding::Culpable
        } else {
            Finding::Open
        };
        Ok(Standing { finding, cases: self.cases.count(consistent)? })
    }

    fn ranked_questions(&self) -> Result<Vec<Ask>> {
        let asked = |ask: &Part| {
            let query = stories(self.session.space.model, self.judgement, Some(ask.expr));
            let met = self.session.solver.solve(query)?.met;
            let after = |reply: usize| self.standing(&self.cases.of(&met[reply])?);
            Ok(Ask { text: ask.text.clone(), if_yes: after(0)?, if_no: after(1)? })
        };
        let mut all = self.judgement.asks.iter().map(asked).collect::<Result<Vec<_>>>()?;
        all.sort_by_cached_key(|Ask { if_yes, if_no, .. }| {
            let unsettled = [if_yes, if_no].into_iter().filter(|after| !after.finding.settles());
            (unsettled.count(), if_yes.cases.clone().max(if_no.cases.clone()))
        });
        Ok(all)
    }

    /// The shortest story of the first case of each group, or why there is none.
    fn tell<'g>(
        &self,
        stories: &Solution<'_>,
        groups: impl Iterator<Item = &'g Group>,
    ) -> Vec<std::result::Result<Trace, String>> {
        let (model, cases, goal) = (self.session.space.model, self.cases, stories.query.goals()[0]);
        let told = stories.examine(|checker| {
            let story = |group| {
                let case = cases.members(&cases.first(&cases.members(group)).unwrap_or_default());
                let mut story =
                    show(model, checker.witness(goal, true, &case, allowance(stories)))?;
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
