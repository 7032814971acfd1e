//! Both engines against explicit search, on generated specifications.

use agentc_report::trace::Trace;
use agentc_report::{CaseAnswer, Engine, Verdict};

use super::explicit::{Explicit, Exploration, connect, fixpoint, is_linear};
use super::graph::{States, not};
use super::harness::{Findings, Subject, covers};
use super::specification::{Formula, Logic, Specification};
use crate::support::seeds;

#[test]
fn counts_reach_and_ctl_agree_with_explicit_search() {
    assert!(compare(0..60, false, &[(Logic::Reach, 2), (Logic::Ctl, 5)]).by_sat >= 100);
}

#[test]
fn faults_agree_with_explicit_search() {
    let tally = compare(1000..1050, true, &[(Logic::Ctl, 2)]);
    assert!(tally.faulty >= 5, "{tally:?}");
}

#[test]
fn ltl_agrees_with_explicit_search() {
    assert!(compare(2000..2050, false, &[(Logic::Ltl, 4)]).by_sat >= 40);
}

#[test]
fn knowledge_agrees_with_explicit_search() {
    compare(3000..3050, false, &[(Logic::Knowledge, 4)]);
}

#[test]
fn phase_modalities_agree_with_explicit_search() {
    compare(4000..4040, false, &[(Logic::Phases, 5)]);
}

/// How much was compared, so that a test cannot pass by comparing nothing.
#[derive(Debug, Default)]
struct Tally {
    holding: usize,
    failing: usize,
    faulty: usize,
    by_sat: usize,
    with_fairness: usize,
    without_fairness: usize,
}

fn compare(usual: std::ops::Range<u64>, may_fault: bool, logics: &[(Logic, usize)]) -> Tally {
    let mut tally = Tally::default();
    for seed in seeds(usual) {
        let mut specification = Specification::new(seed, may_fault);
        logics.iter().for_each(|&(logic, count)| specification.ask(logic, count));
        let subject = Subject::new(&specification, "");
        let Some(cases) = subject.explore() else { continue };
        let is_fair = subject.text.contains("fair") || subject.text.contains("1..;");
        *if is_fair { &mut tally.with_fairness } else { &mut tally.without_fairness } += 1;
        for engine in [Engine::Auto, Engine::Plain, Engine::Explicit, Engine::Sat] {
            let context = format!("seed {seed}, {engine:?}:\n{}", subject.text);
            let findings = subject.check(engine);
            Comparison {
                specification: &specification,
                engine,
                findings,
                context,
                tally: &mut tally,
            }
            .all(&cases);
        }
    }
    assert!(tally.holding >= 40 && tally.failing >= 40, "{tally:?}");
    assert!(tally.with_fairness >= 5 && tally.without_fairness >= 2, "{tally:?}");
    tally
}

struct Comparison<'a> {
    specification: &'a Specification,
    engine: Engine,
    findings: Findings,
    context: String,
    tally: &'a mut Tally,
}

impl Comparison<'_> {
    fn all(&mut self, cases: &[(Vec<i64>, Exploration<'_>)]) {
        let context = &self.context.clone();
        let sound = cases.iter().filter_map(|(_, each)| match each {
            Exploration::Sound(graph) => Some(graph),
            _ => None,
        });
        let is_unfair = sound.clone().any(|graph| graph.initial.iter().any(|&at| !graph.fair[at]));
        assert_eq!(self.findings.has("E601"), is_unfair, "{context}");
        let has_fault = sound.clone().count() < cases.len();
        assert_eq!(self.findings.answers.contains_key("fault"), has_fault, "{context}");
        if is_unfair {
            return;
        }
        let states: usize = sound.map(|graph| graph.count()).sum();
        assert_eq!(self.findings.states, Some(states.to_string()), "{context}");
        for (case, exploration) in cases {
            if has_fault {
                self.fault(case, exploration);
            }
            for (name, formula) in &self.specification.questions {
                let answer = self.findings.group(name, case).clone();
                let context = &format!("{name} for {case:?}: {:?}, {context}", answer.remarks);
                match exploration {
                    Exploration::Sound(graph) => {
                        self.question(graph, case, formula, &answer, context)
                    }
                    _ => assert!(matches!(answer.verdict, Verdict::Skipped(_)), "{context}"),
                }
            }
        }
    }

    fn fault(&mut self, case: &[i64], exploration: &Exploration<'_>) {
        let (answer, context) = (self.findings.group("fault", case), &self.context);
        let Exploration::Faulty(tick) = exploration else {
            return assert_eq!(answer.verdict, Verdict::Holds, "{case:?}, {context}");
        };
        self.tally.faulty += 1;
        assert_eq!(answer.verdict, Verdict::Fails, "{case:?}, {context}");
        let trace =
            answer.trace.as_ref().unwrap_or_else(|| panic!("{:?}, {context}", answer.remarks));
        if covers(&trace.case, case) {
            assert_eq!(
                trace.ticks.iter().position(|tick| tick.fault.is_some()),
                Some(*tick),
                "{context}"
            );
        }
    }

    fn question(
        &mut self,
        graph: &Explicit<'_>,
        case: &[i64],
        formula: &Formula,
        answer: &CaseAnswer,
        context: &str,
    ) {
        let value = graph.value(formula);
        let holding = graph.initial.iter().filter(|&&at| value[at]).count();
        let is_reach = matches!(formula, Formula::Reach(_));
        let holds = if is_reach { holding > 0 } else { holding == graph.initial.len() };
        if let Verdict::Unknown(why) = &answer.verdict {
            let is_excused = match self.engine {
                Engine::Explicit => why.contains("modality"),
                Engine::Sat => why.contains("--engine"),
                _ => false,
            };
            return assert!(is_excused, "{why}: {context}");
        }
        self.tally.by_sat += usize::from(self.engine == Engine::Sat);
        *if holds { &mut self.tally.holding } else { &mut self.tally.failing } += 1;
        assert_eq!(
            answer.verdict,
            if holds { Verdict::Holds } else { Verdict::Fails },
            "{context}"
        );

        let says = |words: &str| answer.remarks.iter().any(|remark| remark.starts_with(words));
        assert!(!says("no run"), "{context}");
        if !says("in some of these cases") && self.engine != Engine::Sat {
            assert_eq!(says("it holds from some"), !holds && holding > 0, "{context}");
        }
        assert!(answer.trace.is_some() || holds != is_reach, "{context}");
        let Some(trace) = answer.trace.as_ref().filter(|trace| covers(&trace.case, case)) else {
            return;
        };
        let goal = match formula {
            Formula::Reach(goal) => Some(graph.value(goal)),
            Formula::Unary("AG", kept) if matches!(**kept, Formula::Atom(_)) => {
                Some(not(&graph.value(kept)))
            }
            _ => None,
        };
        if let Some(goal) = goal.filter(|_| self.engine != Engine::Sat || trace.notes.is_empty()) {
            assert_eq!(
                Some(trace.ticks.len() - 1),
                graph.distance(&goal),
                "not the shortest: {context}"
            );
        } else if is_linear(formula) && trace.loop_to.is_some() {
            let on_the_run = self.along(trace, formula);
            assert!(on_the_run.is_none_or(|values| !values[0]), "the run satisfies {context}");
        }
    }

    /// A formula's value at each tick of a lasso, if it reads nothing but the world's variables.
    fn along(&self, trace: &Trace, formula: &Formula) -> Option<States> {
        let length = trace.ticks.len();
        let next =
            |set: &States| (1..length).chain(trace.loop_to).map(|at| set[at]).collect::<States>();
        let combine = |name: &str, a: &States, b: &States| -> States {
            a.iter().zip(b).map(|(&a, &b)| connect(name, a, b)).collect()
        };
        let until = |stay: &States, goal: States| {
            fixpoint(goal, |set| combine("or", set, &combine("and", stay, &next(set))))
        };
        let all = &vec![true; length];
        Some(match formula {
            Formula::Atom(atom) => {
                let words: Vec<_> = self.specification.atoms[*atom].split(' ').collect();
                let [name, comparison, value] = words[..] else { return None };
                let position = trace.variables.iter().position(|cell| cell.name == name)?;
                let holds = |equal: bool| {
                    ["!=", "=="]
                        .iter()
                        .position(|&it| it == comparison)
                        .map(|it| (it == 1) == equal)
                };
                trace
                    .states()
                    .map(|state| holds(state[position].to_string() == value))
                    .collect::<Option<_>>()?
            }
            Formula::Unary("not", a) => not(&self.along(trace, a)?),
            Formula::Unary("next", a) => next(&self.along(trace, a)?),
            Formula::Unary("eventually", a) => until(all, self.along(trace, a)?),
            Formula::Unary("always", a) => not(&until(all, not(&self.along(trace, a)?))),
            Formula::Within(ticks, a) => {
                (0..*ticks).fold(self.along(trace, a)?, |set, _| combine("or", &set, &next(&set)))
            }
            Formula::Binary("until", a, b) => until(&self.along(trace, a)?, self.along(trace, b)?),
            Formula::Binary(name, a, b) => {
                combine(name, &self.along(trace, a)?, &self.along(trace, b)?)
            }
            _ => return None,
        })
    }
}
