//! What is judged on each run: the behaviours, and the questions that one run can refute.

use agentc_base::search::Limit;
use agentc_base::{Budget, Stop};
use agentc_report::monitor::{Mark, Outcome, Subject, Verdict};
use agentc_rules::{Behaviour, Body, ExprId, Model, Question};
use indexmap::IndexMap;

use super::cases::{Cases, MOST_GROUPS};
use super::property::Property;
use super::scene::Scene;
use super::sentence::{Rows, Sentence};
use super::tick::Cells;
use super::violations::{Count, Counter};
use super::watch::{Bracket, Watch, Watcher};

/// So many instances of a behaviour are judged on the same fillings. More are judged apart, which
/// leaves it undetermined if each filling violates some instance but no instance fails in them all.
const MOST_INSTANCES_TOGETHER: usize = 8;

pub(super) struct Judge<'m> {
    pub subject: Subject,
    method: Method<'m>,
    counter: Option<Counter>,
}

enum Method<'m> {
    /// All must hold.
    Streaming(Vec<Watcher>),
    Whole(Sentence<'m>),
}

/// What a judge keeps of one run.
#[derive(Default)]
pub(super) struct Record {
    watches: Vec<Vec<Watch>>,
    rows: Rows,
    counts: Vec<Count>,
}

pub(super) type Verdicts = Vec<(Cases, Bracket)>;

/// Whether `monitor` has anything to say about a question.
pub fn is_judged(question: &Question) -> bool {
    matches!(question.body, Body::Sentence(_)) && !question.kind.wants_a_run()
        || Property::of_question(question).is_some()
}

/// All that the behaviours and those questions read.
pub(super) fn judged_conditions(model: &Model) -> Vec<ExprId> {
    let questions =
        model.questions.iter().filter(|it| is_judged(it)).flat_map(Question::conditions);
    questions
        .chain(model.behaviours.iter().flat_map(|it| &it.responses).map(|it| it.arises))
        .collect()
}

impl<'m> Judge<'m> {
    pub fn all(model: &'m Model, budget: &'m Budget) -> Vec<Self> {
        let mut declarations = IndexMap::<_, Vec<&Behaviour>>::new();
        for behaviour in &model.behaviours {
            let key = (behaviour.agent, &behaviour.declared_name, behaviour.span);
            declarations.entry(key).or_default().push(behaviour);
        }
        let behaviours = declarations.into_iter().map(|((agent, name, span), mut instances)| {
            instances.retain(|it| it.condition != ExprId::FALSE);
            let size =
                if instances.len() > MOST_INSTANCES_TOGETHER { 1 } else { MOST_INSTANCES_TOGETHER };
            let watcher = |some| Watcher::new(model, Property::of_behaviours(model, some));
            let method = Method::Streaming(instances.chunks(size).map(watcher).collect());
            let (name, agent) = (name.clone(), Some(model[agent].name.clone()));
            Self { subject: Subject { name, agent, kind: None, span }, method, counter: None }
        });
        let questions = model.questions.iter().filter(|it| is_judged(it)).filter_map(|question| {
            let method = match &question.body {
                Body::Sentence(ttl) => Method::Whole(Sentence::new(model, question, ttl, budget)),
                _ => Method::Streaming(vec![Watcher::new(model, Property::of_question(question)?)]),
            };
            let (name, kind) = (question.name.clone(), Some(question.kind));
            Some(Self {
                subject: Subject { name, agent: None, kind, span: question.span },
                method,
                counter: Counter::new(model, question),
            })
        });
        behaviours.chain(questions).collect()
    }

    pub fn start(&self, model: &Model) -> Record {
        let Method::Streaming(watchers) = &self.method else { return Record::default() };
        let counts = self.counter.iter().map(|it| it.start(model)).collect();
        Record {
            watches: watchers.iter().map(|it| it.start(model)).collect(),
            rows: Rows::new(),
            counts,
        }
    }

    pub fn advance(&self, record: &mut Record, scene: &mut Scene<'m>, cells: &Cells, now: Mark) {
        self.counter.iter().for_each(|counter| counter.advance(&mut record.counts, scene, now));
        match &self.method {
            Method::Whole(sentence) => sentence.record(&mut record.rows, cells, now),
            Method::Streaming(watchers) => {
                for (watcher, watches) in watchers.iter().zip(&mut record.watches) {
                    watcher.advance(watches, scene, now);
                }
            }
        }
    }

    /// The verdicts if the run ends here. After a stop, only those that no later row could change.
    pub fn conclude(
        &self,
        record: &Record,
        whole: &Cases,
        scene: &mut Scene<'m>,
        stop: Option<Stop>,
    ) -> Verdicts {
        let unknown = |stop: Stop| Bracket::unknown(stop.into());
        let watchers = match &self.method {
            Method::Streaming(watchers) => watchers,
            Method::Whole(sentence) => {
                let verdicts =
                    stop.map_or_else(|| sentence.conclude(&record.rows, whole, scene), Err);
                return verdicts.unwrap_or_else(|stop| vec![(whole.clone(), unknown(stop))]);
            }
        };
        let each = watchers.iter().zip(&record.watches).map(|(watcher, watches)| -> Verdicts {
            let concluded = watches.iter().map(|watch| match stop {
                Some(stop) if !watch.is_settled() => (watch.cases.clone(), unknown(stop)),
                _ => (watch.cases.clone(), watcher.conclude(watch, scene)),
            });
            concluded.collect()
        });
        let (least, most) = (Verdict::Satisfied, Verdict::Satisfied);
        let nothing = vec![(whole.clone(), Bracket { least, most, outcome: Outcome::plain(most) })];
        let verdicts = each.fold(nothing, |all, next| combine(whole, &all, &next, both));
        if self.counter.is_none() || stop.is_some() {
            return verdicts;
        }
        let counted = |count: &Count| {
            let outcome = Outcome { violations: Some(count.found.clone()), ..Outcome::plain(most) };
            (count.cases.clone(), Bracket { least, most, outcome })
        };
        combine(
            whole,
            &verdicts,
            &record.counts.iter().map(counted).collect(),
            |judged, counted| {
                let mut violations = counted
                    .outcome
                    .violations
                    .clone()
                    .filter(|_| judged.outcome.verdict == Verdict::Violated)
                    .unwrap_or_default();
                // Unknown cells can leave it open at which tick a certain violation lies.
                violations.count =
                    violations.count.max((judged.outcome.verdict == Verdict::Violated).into());
                Bracket {
                    outcome: Outcome { violations: Some(violations), ..judged.outcome.clone() },
                    ..*judged
                }
            },
        )
    }
}

impl Record {
    /// Keeps only the cases that the log's own param columns allow.
    pub fn restrict(&mut self, logged: &Cases) {
        self.counts.retain_mut(|it| it.cases.meet(logged).map(|cases| it.cases = cases).is_some());
        for watches in &mut self.watches {
            watches.retain_mut(|it| it.cases.meet(logged).map(|cases| it.cases = cases).is_some());
        }
    }
}

/// Pairs two divisions of the cases.
pub(super) fn combine(
    whole: &Cases,
    first: &Verdicts,
    second: &Verdicts,
    pick: impl Fn(&Bracket, &Bracket) -> Bracket,
) -> Verdicts {
    let pairs = first.iter().flat_map(|a| second.iter().map(move |b| (a, b)));
    let met = pairs.filter_map(|(a, b)| Some((a.0.meet(&b.0)?, pick(&a.1, &b.1))));
    let all: Verdicts = met.take(2 * MOST_GROUPS + 1).collect();
    if all.len() <= 2 * MOST_GROUPS {
        return super::cases::joined(whole, all);
    }
    vec![(whole.clone(), Bracket::unknown(Limit::Groups.into()))]
}

/// The verdict on a conjunction.
fn both(a: &Bracket, b: &Bracket) -> Bracket {
    let (least, most) = (a.least.min(b.least), a.most.min(b.most));
    let rank = |it: &&Bracket| {
        let Outcome { verdict, at, since, .. } = it.outcome;
        let tells =
            if least == most { verdict == most } else { it.least == least && it.least < it.most };
        let is_stopped = least < most && verdict == Verdict::Unknown;
        (!is_stopped, !tells, at.or(since).map(|mark| mark.tick))
    };
    Bracket { least, most, outcome: std::cmp::min_by_key(a, b, rank).outcome.clone() }
}
