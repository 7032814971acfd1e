//! Compiled statements against TTL evaluated directly.

use agentc_base::{FileId, Span, TextRange};
use agentc_rules::{
    Domain, Evaluator, ExprId, Formula, Machine, Model, Moment, Temporal, Term, Ttl, VarId,
};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashMap;

use super::automaton::Automaton;
use super::diagram::{Diagrams, Effort, Input, Leaf};
use super::form::{Importer, later, term};
use super::inclusion::Inclusions;
use super::past::{Past, Pasts};
use super::{Compiler, construct};
use crate::time::memory::{Latches, Memory, Origin};

const CONDITIONS: usize = 3;
const NOW: Term = Term { base: Moment::Now, offset: 0 };
/// The conditions' ids in a fresh [`Bench`].
const P: ExprId = ExprId(2);
const Q: ExprId = ExprId(3);
const R: ExprId = ExprId(4);

type Tick = [bool; CONDITIONS];

struct Bench {
    model: Model,
    memory: Memory,
    words: FxHashMap<ExprId, String>,
    origin: Origin,
}

impl Bench {
    fn new() -> Self {
        let span = Span { file: FileId(0), range: TextRange::default() };
        let origin = Origin { agent: None, indices: Vec::new(), span };
        let (mut model, mut words) = (Model::default(), FxHashMap::default());
        for name in ["p", "q", "r"] {
            let memory = &mut Memory::default();
            let mut latches = Latches { model: &mut model, memory, origin: origin.clone() };
            let (_, read) = latches.latch(name.into(), Domain::Bool);
            words.insert(read, name.into());
        }
        Bench { model, memory: Memory::default(), words, origin }
    }

    fn compiler(&mut self) -> Compiler<'_> {
        let Bench { model, memory, words, origin } = self;
        Compiler::new(Latches { model, memory, origin: origin.clone() }, words)
    }

    fn latches(&self) -> Vec<&str> {
        self.model.variables[CONDITIONS..].iter().map(|it| it.name.as_str()).collect()
    }

    fn states(&self, run: &[Tick]) -> Vec<Vec<i64>> {
        let mut latched = Machine::new(&self.model, &[]).state;
        let state = |tick: &Tick| {
            latched[..CONDITIONS].copy_from_slice(&tick.map(i64::from));
            let state = latched.clone();
            let mut finished = Evaluator::new(&self.model.exprs, &state);
            for (value, latch) in latched.iter_mut().zip(&self.model.variables) {
                *value = finished.int(latch.next.unwrap());
            }
            state
        };
        run.iter().map(state).collect()
    }

    fn assert_agrees(&self, expr: ExprId, statement: &Ttl, random: &mut ChaCha8Rng, ticks: usize) {
        for _ in 0..6 {
            let run = random_run(random, ticks);
            for (now, state) in self.states(&run).iter().enumerate() {
                let direct = Direct { run: &run, now: now as i64, horizon: 0 };
                assert_eq!(
                    Evaluator::new(&self.model.exprs, state).holds(expr),
                    direct.holds(statement, &mut Vec::new()),
                    "at tick {now} of {run:?}: {statement:?}"
                );
            }
        }
    }
}

fn random_run(random: &mut ChaCha8Rng, ticks: usize) -> Vec<Tick> {
    let bias = [(); CONDITIONS].map(|()| [0.15, 0.5, 0.85][random.gen_range(0..3)]);
    (0..ticks).map(|_| bias.map(|chance| random.gen_bool(chance))).collect()
}

/// The definition of TTL. A quantifier without an upper bound searches `horizon` ticks past every time in scope.
struct Direct<'a> {
    run: &'a [Tick],
    now: i64,
    horizon: i64,
}

impl Direct<'_> {
    fn holds(&self, statement: &Ttl, times: &mut Vec<i64>) -> bool {
        let value = |term: &Term| match term.base {
            Moment::Start => term.offset,
            Moment::Now => self.now + term.offset,
            Moment::Bound(time) => times[time as usize] + term.offset,
        };
        match statement {
            Ttl::Const(truth) => *truth,
            Ttl::At(condition, at) => usize::try_from(value(at))
                .is_ok_and(|at| self.run[at][(condition.0 - P.0) as usize]),
            Ttl::AtMost(a, b) => value(a) <= value(b),
            Ttl::Not(a) => !self.holds(a, times),
            Ttl::And(all) => all.iter().all(|a| self.holds(a, times)),
            Ttl::Or(all) => all.iter().any(|a| self.holds(a, times)),
            Ttl::Iff(a, b) => self.holds(a, times) == self.holds(b, times),
            Ttl::Exists { from, to, body, .. } => {
                let far = times.iter().max().unwrap_or(&0) + self.horizon;
                let mut range =
                    from.as_ref().map_or(0, value).max(0)..=to.as_ref().map_or(far, value);
                range.any(|time| {
                    times.push(time);
                    let found = self.holds(body, times);
                    times.pop();
                    found
                })
            }
        }
    }
}

fn t(time: u32, offset: i64) -> Term {
    term(Moment::Bound(time), offset)
}

fn not(a: Ttl) -> Ttl {
    Ttl::Not(Box::new(a))
}

fn exists(time: u32, from: Option<Term>, to: Option<Term>, body: impl Into<Vec<Ttl>>) -> Ttl {
    Ttl::Exists { time, from, to, body: Box::new(Ttl::And(body.into())) }
}

fn never(time: u32, from: Term, to: Term, condition: ExprId) -> Ttl {
    not(exists(time, Some(from), Some(to), [Ttl::At(condition, t(time, 0))]))
}

/// Each binder in scope has a lead: how far past `now` it can be. `None` is a sentence's, without limit.
struct Generator<'a> {
    random: &'a mut ChaCha8Rng,
    leads: Vec<i64>,
    past: bool,
}

impl Generator<'_> {
    fn any_term(&mut self) -> (Term, i64) {
        let depth = self.leads.len();
        let (base, lead) = match self.random.gen_range(0..12) {
            0 => (Moment::Start, 0),
            1 | 2 if self.past => (Moment::Now, 0),
            _ if depth == 0 => (Moment::Now, 0),
            choice => {
                let time = if choice < 6 { self.random.gen_range(0..depth) } else { depth - 1 };
                (Moment::Bound(time as u32), self.leads[time])
            }
        };
        let offset = [0, 0, 0, 0, 1, 1, -1, -1, 2, -2, -4][self.random.gen_range(0..11)];
        (term(base, offset), lead + offset)
    }

    fn readable_term(&mut self) -> (Term, i64) {
        let (term, lead) = self.any_term();
        if self.past { (later(term, -lead.max(0)), lead.min(0)) } else { (term, lead) }
    }

    fn statement(&mut self, size: u32) -> Ttl {
        match self.random.gen_range(0..12) {
            0 if size == 0 => Ttl::AtMost(self.any_term().0, self.any_term().0),
            _ if size == 0 => {
                Ttl::At([P, Q, R][self.random.gen_range(0..3)], self.readable_term().0)
            }
            0..=2 => not(self.statement(size - 1)),
            3..=5 if !self.leads.is_empty() => Ttl::And(self.two(size)),
            6 => Ttl::Or(self.two(size)),
            7 if size < 4 => {
                Ttl::Iff(Box::new(self.statement(size - 1)), Box::new(self.statement(0)))
            }
            _ if self.leads.len() == if self.past { 4 } else { 3 } => Ttl::And(self.two(size)),
            _ => {
                let from = self.random.gen_bool(0.55).then(|| self.any_term().0);
                let (to, lead) = self.readable_term();
                let to = (self.past || self.random.gen_bool(0.4)).then_some(to);
                let time = self.leads.len() as u32;
                self.leads.push(lead);
                let body = self.two(size);
                self.leads.pop();
                exists(time, from, to, body)
            }
        }
    }

    fn two(&mut self, size: u32) -> Vec<Ttl> {
        let first = self.random.gen_range(0..size);
        vec![self.statement(first), self.statement(size - 1 - first)]
    }
}

#[test]
fn generated_past_statements_agree_with_their_definition() {
    let mut automata = 0;
    for seed in 0..rounds(1500) {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let statement =
            Generator { random, leads: Vec::new(), past: true }.statement(2 + seed as u32 % 8);
        let mut bench = Bench::new();
        let expr =
            bench.compiler().past(&statement).unwrap_or_else(|it| panic!("{it:?} {statement:?}"));
        automata += u64::from(bench.latches().iter().any(|name| name.starts_with("state of")));
        bench.assert_agrees(expr, &statement, random, 10);
    }
    assert!(automata > 30, "only {automata} statements needed an automaton");
}

#[test]
fn automata_alone_agree_with_the_definition() {
    for seed in 0..rounds(300) {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let statement =
            Generator { random, leads: Vec::new(), past: true }.statement(2 + seed as u32 % 6);
        let (mut bench, mut pasts) = (Bench::new(), Pasts::default());
        let form = Importer::new(&mut pasts).import(&statement).unwrap();
        let whole = pasts.intern(Past::Statement(form));
        let expr = Compiler { pasts, ..bench.compiler() }.realise(whole).unwrap();
        bench.assert_agrees(expr, &statement, random, 10);
    }
}

#[test]
fn every_spelling_of_since_needs_no_automaton() {
    let random = &mut ChaCha8Rng::seed_from_u64(0);
    for choice in 0..3 * 3 * 4 * 3 {
        let (last, end, start) = (-(choice % 3), -(choice / 3 % 3), choice / 9 % 4 - 1);
        let first =
            [None, Some(later(NOW, -5)), Some(term(Moment::Start, 2))][choice as usize / 36];
        let body = [Ttl::At(P, t(0, 0)), never(1, t(0, start), later(NOW, end), Q)];
        let statement = exists(0, first, Some(later(NOW, last)), body);
        let mut bench = Bench::new();
        let expr = bench.compiler().past(&statement).unwrap();
        assert!(!bench.latches().concat().contains("state of"), "{statement:?}");
        bench.assert_agrees(expr, &statement, random, 12);
        let present = bench.model.exprs.variables([expr]);
        assert!(last == 0 || !present.contains(&VarId(0)), "{statement:?}");
        assert!(end == 0 || !present.contains(&VarId(1)), "{statement:?}");
    }
}

/// More rounds, for a longer search by hand.
fn rounds(usual: u64) -> u64 {
    usual * option_env!("AGENTC_TEST_EFFORT").map_or(1, |factor| factor.parse().unwrap())
}

fn mouse_trigger(t1: Term, t0: u32) -> [Ttl; 3] {
    let seen = [Ttl::At(P, t(t0 + 2, 0)), never(t0 + 3, t(t0 + 2, 1), t(t0, 0), Q)];
    [exists(t0 + 2, None, Some(t(t0, -1)), seen), Ttl::At(R, t1), never(t0 + 2, t(t0, 1), t1, Q)]
}

#[test]
fn the_mouse_remembers_with_two_bits() {
    let mut bench = Bench::new();
    bench.compiler().past(&exists(0, None, Some(later(NOW, -1)), mouse_trigger(NOW, 0))).unwrap();
    assert_eq!(bench.latches(), ["previously(not q since p)", "previously(not q since earlier p)"]);
}

#[test]
fn a_window_is_one_counter_and_a_long_delay_of_once_is_another() {
    let mut bench = Bench::new();
    let at_p = || [Ttl::At(P, t(0, 0))];
    bench.compiler().past(&exists(0, Some(later(NOW, -1000)), Some(NOW), at_p())).unwrap();
    assert_eq!(bench.latches(), ["ticks left of once(p, 1000)"]);
    bench.compiler().past(&exists(0, None, Some(later(NOW, -1_000_000)), at_p())).unwrap();
    assert_eq!(bench.latches().len(), 3);
}

/// `p` held at least `age` ticks ago, and `q` has held since, before any `r`.
fn answered(age: i64) -> Ttl {
    let answer = [Ttl::At(Q, t(1, 0)), never(2, t(0, 1), t(1, -1), R)];
    let body = [Ttl::At(P, t(0, 0)), exists(1, Some(t(0, 1)), Some(NOW), answer)];
    exists(0, None, Some(later(NOW, -age)), body)
}

#[test]
fn an_automaton_reads_the_present_only_where_the_statement_does_and_is_shared() {
    let mut bench = Bench::new();
    let expr = bench.compiler().past(&answered(1)).unwrap();
    assert_eq!(bench.model.exprs.variables([expr]), [VarId(1), VarId(3)]);
    // Nothing yet, a `p` that waits, and true for ever.
    assert_eq!(bench.model.variables[3].domain.size(), 3);
    assert_eq!(bench.compiler().past(&answered(1)).unwrap(), expr);
}

#[test]
fn a_long_offset_does_not_make_the_subsets_explode() {
    let (mut bench, statement) = (Bench::new(), answered(25));
    let expr = bench.compiler().past(&statement).unwrap();
    bench.assert_agrees(expr, &statement, &mut ChaCha8Rng::seed_from_u64(1), 40);
}

/// `p` held, and `q` has not from `start` ticks later on.
fn excused(start: i64) -> Ttl {
    exists(0, None, Some(later(NOW, -1)), [Ttl::At(P, t(0, 0)), never(1, t(0, start), NOW, Q)])
}

#[test]
fn stretches_that_start_late_need_no_automaton() {
    let random = &mut ChaCha8Rng::seed_from_u64(3);
    for _ in 0..rounds(300) {
        let mut back = |most: i64| later(NOW, -random.gen_range(0..=most));
        let (first, last, ends) = (back(9), back(3), [back(3), back(3)]);
        let mut body = vec![Ttl::At(P, t(0, 0))];
        for (end, condition) in ends.into_iter().zip([Q, R]).take(random.gen_range(1..3)) {
            body.push(never(1, t(0, random.gen_range(2..8)), end, condition));
        }
        let statement = exists(0, random.gen_bool(0.4).then_some(first), Some(last), body);
        let mut bench = Bench::new();
        let expr = bench.compiler().past(&statement).unwrap();
        assert!(!bench.latches().concat().contains("state of"), "{statement:?}");
        bench.assert_agrees(expr, &statement, random, 20);
    }
}

#[test]
fn a_stretch_that_is_always_empty_reads_nothing() {
    let body = [Ttl::At(P, t(0, 0)), never(1, t(0, 5), NOW, Q)];
    let mut bench = Bench::new();
    let expr = bench.compiler().past(&exists(0, Some(later(NOW, -4)), Some(NOW), body)).unwrap();
    assert!(!bench.model.exprs.variables([expr]).contains(&VarId(1)));
}

#[test]
fn an_automaton_with_a_long_offset_grows_in_step_with_it() {
    // The age of the latest `p`; and that of the earliest, with whether it has been answered.
    for (statement, per_tick) in [(excused(3000), 1), (answered(3000), 2)] {
        let mut pasts = Pasts::default();
        let form = Importer::new(&mut pasts).import(&statement).unwrap();
        let states = construct::automaton(&form, &mut pasts).unwrap().0.transitions.len();
        assert!(states.abs_diff(3000 * per_tick) < 5, "{states} states for {statement:?}");
    }
}

/// Against the greatest relation that the transitions preserve, on chains with random shortcuts.
#[test]
fn inclusions_agree_with_their_definition() {
    let mut included = 0;
    for seed in 0..rounds(400) {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let size = random.gen_range(3..12u32);
        let mut leaf = |state: u32| {
            let target = if random.gen_bool(0.8) { state + 1 } else { random.gen_range(0..size) };
            (target.min(size - 1), (state + 1 == size) != random.gen_bool(0.05))
        };
        let table: Vec<[Leaf; 2]> = (0..size).map(|state| [leaf(state), leaf(state)]).collect();
        let mut diagrams = Diagrams::default();
        let node = |sides: &[Leaf; 2]| {
            let [no, yes] = sides.map(|leaf| diagrams.leaf(leaf));
            diagrams.test(Input::Letter(0), no, yes)
        };
        let automaton = Automaton { transitions: table.iter().map(node).collect(), diagrams };

        let mut claims: Vec<_> = (0..size * size).map(|at| (at / size, at % size)).collect();
        let mut valid = claims.clone();
        for _ in 0..claims.len() {
            let earlier = valid.clone();
            valid.retain(|&(a, b)| {
                let mut sides = table[a as usize].iter().zip(&table[b as usize]);
                sides.all(|(a, b)| (b.1 || !a.1) && earlier.contains(&(a.0, b.0)))
            });
            if valid == earlier {
                break;
            }
        }
        claims.shuffle(random);
        let mut inclusions = Inclusions::new(&automaton).unwrap();
        for claim in claims {
            let answer = inclusions.holds(claim, &mut Effort::new()).unwrap();
            assert_eq!(answer, valid.contains(&claim), "{claim:?} in {table:?}");
            included += u64::from(answer && claim.0 != claim.1);
        }
    }
    assert!(included > rounds(1000), "only {included} inclusions held");
}

#[test]
fn statements_that_look_ahead_or_too_far_are_refused() {
    let refusal = |statement: Ttl| {
        let error = Bench::new().compiler().past(&statement).unwrap_err().diagnostic();
        format!("{} {}", error.code, error.labels[0].text)
    };
    let at_p = |offset| [Ttl::At(P, t(0, offset))];
    assert_eq!(
        refusal(exists(0, None, Some(later(NOW, -1)), at_p(2))),
        "E300 `p` can be read 1 tick after `now`"
    );
    assert_eq!(
        refusal(exists(0, None, None, at_p(0))),
        "E300 a time variable here has no upper bound"
    );
    assert_eq!(
        refusal(exists(0, None, Some(later(NOW, 2)), at_p(-2))),
        "E300 a time variable here can be 2 ticks after `now`"
    );
    assert!(refusal(Ttl::At(P, later(NOW, -20_001))).starts_with("E302"));
    assert!(refusal(Ttl::At(P, later(NOW, i64::MIN))).starts_with("E302"));
    assert_eq!(refusal(answered(200_000)), "E301 it passes the limit of 100,000 states");
}

/// A formula on a run that repeats from some tick on, where `horizon` ticks show all that is to come.
fn holds_at(
    formula: &Formula,
    at: usize,
    horizon: usize,
    truth: &impl Fn(ExprId, usize) -> bool,
) -> bool {
    let holds = |formula, at| holds_at(formula, at, horizon, truth);
    match formula {
        Formula::State { expr, .. } => truth(*expr, at),
        Formula::Not(a) => !holds(a, at),
        Formula::And(all) => all.iter().all(|a| holds(a, at)),
        Formula::Or(all) => all.iter().any(|a| holds(a, at)),
        Formula::Iff(a, b) => holds(a, at) == holds(b, at),
        Formula::Within(ticks, a) => (at..=at + *ticks as usize).any(|at| holds(a, at)),
        Formula::Linear(temporal) => match &**temporal {
            Temporal::Next(a) => holds(a, at + 1),
            Temporal::Eventually(a) => (at..at + horizon).any(|at| holds(a, at)),
            Temporal::Always(a) => (at..at + horizon).all(|at| holds(a, at)),
            Temporal::Until(a, b) => (at..at + horizon)
                .find(|&at| holds(b, at) || !holds(a, at))
                .is_some_and(|at| holds(b, at)),
        },
        Formula::Labelled { formula, .. } => holds(formula, at),
        _ => panic!("{formula:?} is not linear"),
    }
}

/// Whether the sentence was translated. If so, the translation must agree with it on runs that end in a loop.
fn translation_agrees(sentence: &Ttl, random: &mut ChaCha8Rng) -> bool {
    let mut bench = Bench::new();
    let Some(formula) = bench.compiler().sentence(sentence).unwrap() else { return false };
    for _ in 0..4 {
        let (mut run, cycle) = (random_run(random, 7), random.gen_range(1..3));
        (7..160).for_each(|at| run.push(run[at - cycle]));
        let states = bench.states(&run);
        let truth = |expr, at: usize| Evaluator::new(&bench.model.exprs, &states[at]).holds(expr);
        let direct = Direct { run: &run, now: 0, horizon: 24 }.holds(sentence, &mut Vec::new());
        assert_eq!(
            holds_at(&formula, 0, 24, &truth),
            direct,
            "{:?} {cycle}: {sentence:?}",
            &run[..7]
        );
    }
    true
}

#[test]
fn generated_sentences_agree_with_their_translations() {
    let translated = (0..rounds(600)).filter(|&seed| {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let sentence =
            Generator { random, leads: Vec::new(), past: false }.statement(2 + seed as u32 % 6);
        translation_agrees(&sentence, random)
    });
    assert!(translated.count() as u64 > rounds(400));
}

#[test]
fn every_long_form_and_every_spelling_of_until_is_translated() {
    let random = &mut ChaCha8Rng::seed_from_u64(2);
    for choice in 0..48 {
        let (first, start, end) = (choice % 3, choice / 3 % 4 - 1, -(choice / 12 % 2));
        let last = (choice >= 24).then_some(t(0, 4));
        let wait = [Ttl::At(Q, t(1, 0)), never(2, t(0, start), t(1, end), R)];
        let unanswered = [Ttl::At(P, t(0, 0)), not(exists(1, Some(t(0, first)), last, wait))];
        assert!(translation_agrees(&not(exists(0, None, None, unanswered)), random), "{choice}");

        let last = (choice % 2 == 0).then_some(t(1, first + choice / 24));
        let response = exists(2, Some(t(1, first)), last, [Ttl::At(P, t(2, 0))]);
        let mut generator = Generator { random, leads: vec![-1, 0], past: true };
        let interval = now_as(generator.statement(3), t(1, 0));
        let broken = exists(1, Some(t(0, 1)), None, [interval, not(response)]);
        let long_form = not(exists(0, None, None, [Ttl::At(Q, t(0, -1)), broken]));
        assert!(translation_agrees(&long_form, random), "{long_form:?}");
    }
}

fn now_as(statement: Ttl, now: Term) -> Ttl {
    let term = |old: Term| if old.base == Moment::Now { later(now, old.offset) } else { old };
    let inner = |a: Box<Ttl>| Box::new(now_as(*a, now));
    let each = |all: Vec<Ttl>| all.into_iter().map(|a| now_as(a, now)).collect();
    match statement {
        Ttl::Const(_) => statement,
        Ttl::At(condition, at) => Ttl::At(condition, term(at)),
        Ttl::AtMost(a, b) => Ttl::AtMost(term(a), term(b)),
        Ttl::Not(a) => Ttl::Not(inner(a)),
        Ttl::And(all) => Ttl::And(each(all)),
        Ttl::Or(all) => Ttl::Or(each(all)),
        Ttl::Iff(a, b) => Ttl::Iff(inner(a), inner(b)),
        Ttl::Exists { time, from, to, body } => {
            Ttl::Exists { time, from: from.map(term), to: to.map(term), body: inner(body) }
        }
    }
}
