//! Findings, explanations and ranking against their definitions, one case at a time.

use std::collections::BTreeSet;

use agentc_report::judgement::{JudgementReport, Standing};
use agentc_report::{Detail, Engine};

use crate::checks::explicit::{Explicit, Exploration};
use crate::checks::graph::{States, and, not};
use crate::checks::harness::{Subject, covers};
use crate::checks::specification::{Formula, Specification};
use crate::support::seeds;

const PARAMS: usize = 3;

/// A condition on the params: that either of two has its value.
#[derive(Clone, Copy)]
struct Clause([(usize, bool); 2]);

struct Trial {
    /// Atoms: the breach of the norm so far, `ends`, and perhaps evidence.
    facts: Vec<usize>,
    asks: Vec<usize>,
    assumptions: Vec<Clause>,
    blame: Clause,
}

type Hypothesis<'a> = (&'a [i64], &'a Explicit<'a>);

#[test]
fn judgements_agree_with_brute_force() {
    let mut findings = BTreeSet::new();
    for seed in seeds(6000..6070) {
        let mut specification = Specification::with_params(seed, false, PARAMS);
        let (trial, text) = Trial::new(&mut specification);
        let subject = Subject::new(&specification, &text);
        let Some(cases) = subject.explore() else { continue };
        let hypotheses = cases.iter().map(|(case, exploration)| match exploration {
            Exploration::Sound(graph) => (&case[..], &**graph),
            _ => panic!("a fault in {}", subject.text),
        });
        let found = subject
            .check([Engine::Plain, Engine::Auto, Engine::Explicit, Engine::Sat][seed as usize % 4]);
        if found.has("E601") {
            continue;
        }
        let context = format!("seed {seed}:\n{}", subject.text);
        let Some(Detail::Judgement(report)) = &found.answers["trial"].cases[0].detail else {
            panic!("{context}")
        };
        trial.compare(&specification, &hypotheses.collect::<Vec<_>>(), report, &context);
        findings.insert(report.standing.finding.name());
    }
    assert_eq!(findings.len(), 4, "{findings:?}");
}

impl Trial {
    fn new(specification: &mut Specification) -> (Self, String) {
        let mut clause = |may_join: bool| {
            let mut literal = || (specification.pick(&[0, 1, 2]), specification.chance(0.5));
            let (one, other) = (literal(), literal());
            Clause([one, if may_join { other } else { one }])
        };
        let (assumptions, blame) =
            (vec![clause(false), clause(false), clause(true)], clause(false));
        let excuse = clause(false).text();
        let (breach, fact) = (specification.comparison(), specification.comparison());
        let breach = format!("{breach} and ({fact} or {excuse})");
        specification.atoms.push(format!("once({breach})"));
        let mut facts = vec![specification.atoms.len() - 1];
        let asks: Vec<_> = (0..3).map(|_| specification.atom(true)).collect();
        let mut text =
            format!("judgement trial {{\n  norm: not ({breach});\n  blame: {};\n", blame.text());
        for field in ["ends", "evidence"] {
            if specification.chance(0.5) {
                facts.push(specification.atom(true));
                text += &format!("  {field}: {};\n", specification.atoms.last().unwrap());
            }
        }
        let assumed: Vec<_> = assumptions.iter().map(|clause| clause.text()).collect();
        let asked: Vec<_> = asks.iter().map(|&ask| &*specification.atoms[ask]).collect();
        text += &format!("  assume: {};\n  ask: {};\n}}\n", assumed.join(", "), asked.join(", "));
        (Trial { facts, asks, assumptions, blame }, text)
    }

    fn compare(
        &self,
        specification: &Specification,
        all: &[Hypothesis<'_>],
        report: &JudgementReport,
        context: &str,
    ) {
        let shown = |standing: &Standing| {
            (standing.finding.name(), standing.cases.to_string().parse().unwrap())
        };
        let consistent = self.consistent(all, None);
        assert_eq!(shown(&report.standing), self.standing(&consistent), "{context}");

        let overrides = |case: &[i64]| -> BTreeSet<usize> {
            (0..self.assumptions.len()).filter(|&at| !self.assumptions[at].holds(case)).collect()
        };
        let beats = |a: &[i64], b: &[i64]| {
            overrides(a).is_subset(&overrides(b)) && overrides(a) != overrides(b)
        };
        let minimal = consistent
            .iter()
            .filter(|(case, _)| !consistent.iter().any(|(other, _)| beats(other, case)));
        assert_eq!(report.explanations.len(), minimal.clone().count(), "{context}");
        for (case, graph) in minimal {
            let listed = report.explanations.iter().find(|each| covers(&each.params, case));
            let listed = listed.unwrap_or_else(|| panic!("{case:?} is missing, {context}"));
            let texts: Vec<_> =
                overrides(case).iter().map(|&at| self.assumptions[at].text()).collect();
            assert_eq!(
                (&listed.overrides, listed.is_blamed),
                (&texts, self.blame.holds(case)),
                "{context}"
            );
            let last_tick = listed.story.as_ref().map(|story| story.ticks.len() - 1);
            assert_eq!(last_tick, graph.distance(&self.endings(graph, None)), "{context}");
        }

        let after = |ask, reply| self.standing(&self.consistent(all, Some((ask, reply))));
        let asked = self
            .asks
            .iter()
            .map(|&ask| (&specification.atoms[ask], after(ask, true), after(ask, false)));
        let mut ranked: Vec<_> = asked.collect();
        ranked.sort_by_key(|(_, yes, no)| {
            let settled = [yes, no]
                .iter()
                .filter(|(finding, _)| ["excused", "culpable"].contains(finding))
                .count();
            (std::cmp::Reverse(settled), yes.1.max(no.1))
        });
        let reported =
            report.questions.iter().map(|ask| (&ask.text, shown(&ask.if_yes), shown(&ask.if_no)));
        assert_eq!(reported.collect::<Vec<_>>(), ranked, "{context}");
    }

    fn endings(&self, graph: &Explicit<'_>, reply: Option<(usize, bool)>) -> States {
        let value = |atom| graph.value(&Formula::Atom(atom));
        let replies = reply.map(|(ask, yes)| if yes { value(ask) } else { not(&value(ask)) });
        self.facts
            .iter()
            .map(|&fact| value(fact))
            .chain(replies)
            .fold(graph.at_ticks(), |all, set| and(&all, &set))
    }

    fn consistent<'a>(
        &self,
        all: &[Hypothesis<'a>],
        reply: Option<(usize, bool)>,
    ) -> Vec<Hypothesis<'a>> {
        all.iter()
            .copied()
            .filter(|(_, graph)| graph.distance(&self.endings(graph, reply)).is_some())
            .collect()
    }

    fn standing(&self, consistent: &[Hypothesis<'_>]) -> (&'static str, usize) {
        let finding = match consistent.iter().filter(|(case, _)| self.blame.holds(case)).count() {
            _ if consistent.is_empty() => "unexplained",
            0 => "excused",
            blamed if blamed == consistent.len() => "culpable",
            _ => "open",
        };
        (finding, consistent.len())
    }
}

impl Clause {
    fn holds(self, case: &[i64]) -> bool {
        self.0.iter().any(|&(param, value)| case[param] == i64::from(value))
    }

    fn text(self) -> String {
        let [one, other] =
            self.0.map(|(param, value)| format!("{}p{param}", if value { "" } else { "not " }));
        if one == other { one } else { format!("{one} or {other}") }
    }
}
