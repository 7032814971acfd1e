//! Compiled memory against TTL evaluated directly, from source text.

use agentc_rules::{Decision, Machine, Model, Phase, Statement};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{compiled, probes, reaches, read, scripted, seeds};

const NAMES: [&str; 3] = ["p", "q", "r"];
pub const FREE_WORLD: &str = "world { var p: bool = any; var q: bool = any; var r: bool = any; \
                              every tick { p := any; q := any; r := any; } }\n";

pub enum Past {
    Atom(usize),
    Not(Box<Past>),
    Binary(Box<Past>, &'static str, Box<Past>),
    Previously(Box<Past>, i64),
    Once(Box<Past>, Option<i64>),
    Historically(Box<Past>, Option<i64>),
    /// `times(p, cap) == count`
    Times(Box<Past>, i64, i64),
    At(Box<Past>, Term),
    Compare(Term, &'static str, Term),
    /// It binds the next time variable.
    Quantified {
        forall: bool,
        bounds: Bounds,
        body: Box<Past>,
    },
}

pub enum Bounds {
    Below(Term),
    UpTo(Term),
    Between(Term, Term),
}

/// A time variable, or else `now`, and an offset.
#[derive(Clone, Copy)]
pub struct Term(Option<usize>, i64);

impl Term {
    fn show(self) -> String {
        let base = self.0.map_or("now".to_owned(), |time| format!("t{time}"));
        match self.1 {
            0 => base,
            offset => format!("({base} {} {})", if offset < 0 { '-' } else { '+' }, offset.abs()),
        }
    }
}

impl Past {
    /// With `bound` time variables in scope.
    pub fn generate(random: &mut ChaCha8Rng, size: u32, bound: usize) -> Past {
        let term = |random: &mut ChaCha8Rng, offsets: &[i64]| {
            let time = (bound > 0 && random.gen_bool(0.8))
                .then(|| random.gen_range(0..bound).max(random.gen_range(0..bound)));
            Term(time, offsets[random.gen_range(0..offsets.len())])
        };
        let (back, either) = ([0, 0, 0, -1, -2], [0, 0, 1, 1, -1, -2, 2]);
        if size == 0 {
            let atom = Past::Atom(random.gen_range(0..NAMES.len()));
            return match random.gen_range(0..8) {
                0 if bound > 0 => {
                    let comparison = ["<", "<=", "==", "!="][random.gen_range(0..4)];
                    Past::Compare(term(random, &either), comparison, term(random, &either))
                }
                1..=6 if bound > 0 => Past::At(atom.into(), term(random, &back)),
                _ => atom,
            };
        }
        let inner = |random: &mut ChaCha8Rng| Box::new(Past::generate(random, size - 1, bound));
        let window = random.gen_bool(0.5).then(|| random.gen_range(0..4));
        match random.gen_range(0..18) {
            0 | 1 => Past::Not(inner(random)),
            2..=7 => {
                let left = random.gen_range(0..size);
                let operator = ["and", "and", "or", "->", "<->", "since"][random.gen_range(0..6)];
                Past::Binary(
                    Past::generate(random, left, bound).into(),
                    operator,
                    Past::generate(random, size - 1 - left, bound).into(),
                )
            }
            8 => Past::Previously(inner(random), window.unwrap_or(1)),
            9 => Past::Once(inner(random), window),
            10 => Past::Historically(inner(random), window),
            11 => Past::Times(inner(random), random.gen_range(1..4), random.gen_range(0..3)),
            12 => Past::At(inner(random), term(random, &back)),
            _ => {
                let bounds = match random.gen_range(0..4) {
                    0 => Bounds::Below(term(random, &[0, 0, 1, -1])),
                    1 => Bounds::UpTo(term(random, &back)),
                    _ => Bounds::Between(term(random, &either), term(random, &back)),
                };
                let body = Past::generate(random, size - 1, bound + 1).into();
                Past::Quantified { forall: random.gen_bool(0.5), bounds, body }
            }
        }
    }

    /// With `bound` time variables in scope.
    pub fn show(&self, bound: usize) -> String {
        let window = |window: &Option<i64>| window.map_or(String::new(), |it| format!(", {it}"));
        match self {
            Past::Atom(at) => NAMES[*at].to_owned(),
            Past::Not(a) => format!("(not {})", a.show(bound)),
            Past::Binary(a, operator, b) => {
                format!("({} {operator} {})", a.show(bound), b.show(bound))
            }
            Past::Previously(a, ticks) => format!("previously({}, {ticks})", a.show(bound)),
            Past::Once(a, ticks) => format!("once({}{})", a.show(bound), window(ticks)),
            Past::Historically(a, ticks) => {
                format!("historically({}{})", a.show(bound), window(ticks))
            }
            Past::Times(a, cap, count) => format!("(times({}, {cap}) == {count})", a.show(bound)),
            Past::At(a, term) => format!("({} @ {})", a.show(bound), term.show()),
            Past::Compare(a, comparison, b) => format!("({} {comparison} {})", a.show(), b.show()),
            Past::Quantified { forall, bounds, body } => {
                let bounds = match bounds {
                    Bounds::Below(to) => format!("< {}", to.show()),
                    Bounds::UpTo(to) => format!("<= {}", to.show()),
                    Bounds::Between(from, to) => format!("in {}..{}", from.show(), to.show()),
                };
                format!(
                    "{} t{bound} {bounds} {{ {} }}",
                    if *forall { "forall" } else { "exists" },
                    body.show(bound + 1)
                )
            }
        }
    }

    /// The definition.
    pub fn holds(&self, run: &[Vec<bool>], now: i64, times: &[i64]) -> bool {
        let value = |term: &Term| term.0.map_or(now, |time| times[time]) + term.1;
        let at = |formula: &Past, tick: i64| tick >= 0 && formula.holds(run, tick, times);
        let recent = |window: &Option<i64>| window.map_or(0, |ticks| (now - ticks).max(0))..=now;
        match self {
            Past::Atom(name) => run[now as usize][*name],
            Past::Not(a) => !at(a, now),
            Past::Binary(a, operator, b) => match *operator {
                "and" => at(a, now) && at(b, now),
                "or" => at(a, now) || at(b, now),
                "->" => !at(a, now) || at(b, now),
                "<->" => at(a, now) == at(b, now),
                _ => {
                    (0..=now).any(|start| at(b, start) && (start + 1..=now).all(|tick| at(a, tick)))
                }
            },
            Past::Previously(a, ticks) => at(a, now - ticks),
            Past::Once(a, window) => recent(window).any(|tick| at(a, tick)),
            Past::Historically(a, window) => recent(window).all(|tick| at(a, tick)),
            Past::Times(a, cap, count) => {
                ((0..=now).filter(|&tick| at(a, tick)).count() as i64).min(*cap) == *count
            }
            Past::At(a, term) => at(a, value(term)),
            Past::Compare(a, comparison, b) => match *comparison {
                "<" => value(a) < value(b),
                "<=" => value(a) <= value(b),
                "==" => value(a) == value(b),
                _ => value(a) != value(b),
            },
            Past::Quantified { forall, bounds, body } => {
                let mut range = match bounds {
                    Bounds::Below(to) => 0..=value(to) - 1,
                    Bounds::UpTo(to) => 0..=value(to),
                    Bounds::Between(from, to) => value(from).max(0)..=value(to),
                };
                range.any(|time| body.holds(run, now, &[times, &[time]].concat()) != *forall)
                    != *forall
            }
        }
    }
}

/// The values of the model's questions in each tick of one run.
pub fn sample(model: &Model, random: &mut ChaCha8Rng, ticks: usize) -> Vec<Vec<bool>> {
    let (mut machine, probes) = (Machine::new(model, &[]), probes(model));
    let bias = [0.2, 0.5, 0.8][random.gen_range(0..3)];
    let mut choose = |decision: &Decision<'_, '_>| {
        Some(if random.gen_bool(bias) { 0 } else { random.gen_range(1..decision.count) })
    };
    let tick = |tick| {
        let phases = if tick == 0 { Phase::FIRST_TICK } else { Phase::LATER_TICK };
        machine.run_phases(&phases, &mut choose).unwrap();
        read(model, &probes, &machine.state)
    };
    (0..ticks).map(tick).collect()
}

#[test]
fn memory_agrees_with_the_definition_wherever_a_past_statement_can_stand() {
    for seed in seeds(0..300) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let formula = Past::generate(&mut random, 2 + seed as u32 % 6, 0);
        let text = formula.show(0);
        let probes =
            ["p", "q", "r", &text, "a.held", "a.performs(now_)", "a.performs(later)", "echo"];
        let source = format!(
            "{FREE_WORLD}world {{ var echo: bool = false; every tick {{ echo := once({text}, 0); }} }}\n\
             agent a {{ sees p, q, r; var held: bool = false; action now_ {{}} action later {{}}\n\
             program {{ held := {text}; }}\n\
             behaviour at_once when {text} do now_ after 0;\n\
             behaviour delayed when {text} do later after 1; }}\n{}",
            reaches(&probes.map(String::from))
        );
        let model = compiled(&source);
        for _ in 0..4 {
            let run = sample(&model, &mut random, 9);
            let mut earlier = false;
            for (now, tick) in run.iter().enumerate() {
                let holds = formula.holds(&run, now as i64, &[]);
                assert_eq!(
                    tick[3..],
                    [holds, holds, holds, earlier, earlier],
                    "seed {seed}, tick {now} of {run:?}: {text}"
                );
                earlier = holds;
            }
        }
    }
}

/// The ticks at which the paper's mouse goes to the food, given the ticks at which it sees food,
/// sees that there is none, and has no screen before it.
fn goes(food: &str, absence: &str, open: &str) -> String {
    let source = scripted(&[("food", food), ("absence", absence), ("open", open)])
        + "agent mouse {
             sees open;
             sees food when food or absence;
             action go {}
             behaviour delayed_response: forall t in time {
               exists t2 < t {
                 observed(food) @ t2 and forall t3 in t2+1..t { not observed(not food) @ t3 }
               } -> forall t1 > t {
                 observed(open) @ t1 and forall t5 in t+1..t1 { not observed(not food) @ t5 }
                 -> performs(go) @ (t1 + 2)
               }
             };
           }
           reach goes: mouse.performs(go);";
    let run = sample(&compiled(&source), &mut ChaCha8Rng::seed_from_u64(0), food.len());
    run.iter().map(|tick| if tick[0] { '#' } else { '.' }).collect()
}

/// Step 2 of Sharpanskykh and Treur leaves out "no absence observed since t", and would act at tick 4.
#[test]
fn an_absence_seen_as_the_screen_lifts_stops_the_response() {
    assert_eq!(goes("#......", "..#....", "..#...."), ".......");
    assert_eq!(goes("#......", ".......", "..#...."), "....#..");
}

/// Their step 5 leaves out `t2 < t`, and would act at tick 3.
#[test]
fn food_seen_just_before_the_screen_lifts_is_too_recent() {
    assert_eq!(goes("#......", ".......", ".#....."), ".......");
    assert_eq!(goes("#......", ".......", ".##...."), "....#..");
}

#[test]
fn a_stretch_that_starts_long_after_its_witness_costs_a_counter_and_a_bit() {
    let statement =
        |offset| format!("exists t <= now {{ p @ t and forall u in t+{offset}..now {{ q @ u }} }}");
    for (offset, counter_bits) in [(500, 9), (1000, 10), (10_000, 14), (65_536, 16)] {
        let model = compiled(&format!("{FREE_WORLD} reach r_: {};", statement(offset)));
        let latches = model.variables.iter().filter(|variable| variable.next.is_some());
        assert_eq!(latches.map(|latch| latch.domain.bits()).sum::<u32>(), counter_bits + 1);
    }
    // With `p` at tick 2 alone, `q` is due from tick 502, and first fails at 504.
    let source = format!(
        "world {{ var n: 0..600 = 0; every tick {{ n := min(n + 1, 600); }} }}
         def p = n == 2; def q = n > 501 and n != 504; reach holds_: {};",
        statement(500)
    );
    let run = sample(&compiled(&source), &mut ChaCha8Rng::seed_from_u64(0), 510);
    assert!((0..).zip(run).all(|(tick, row)| row[0] == (2..504).contains(&tick)));

    let mouse = crate::support::text_of("examples/mouse.agent");
    assert!(mouse.contains("t2+1.."));
    let model = compiled(&mouse.replace("t2+1..", "t2+65536.."));
    assert!(model.variables.len() < 50);
}

/// The numbers of latches, statements and expressions for this many behaviours of each common pattern.
fn size(copies: usize) -> [usize; 3] {
    let patterns = [
        "once(x[N])",
        "x[N] since y[N]",
        "previously(y[N], 3) and historically(x[N], 1000)",
        "times(x[N], 5) == 5",
        "exists t < now { y[N] @ t and forall u in t+1..now { (not x[N]) @ u } }",
        "forall t in now-20..now { (x[N] or y[N]) @ t }",
    ];
    let mut source = "world { var x[i: 0..39]: bool = any; var y[i: 0..39]: bool = any; }\nagent a { sees x, y;\n".to_owned();
    for copy in 0..copies {
        for (at, (pattern, delay)) in
            patterns.iter().zip(["0", "2", "1..3", "2.."].iter().cycle()).enumerate()
        {
            let (name, pattern) =
                (format!("b{copy}_{at}"), pattern.replace('N', &copy.to_string()));
            source += &format!(
                "action {name} {{}} behaviour {name} when {pattern} do {name} after {delay};\n"
            );
        }
    }
    let model = compiled(&(source + "}"));
    let mut roots: Vec<_> = model.variables.iter().filter_map(|variable| variable.next).collect();
    let (latches, decide) = (roots.len(), &model.agents[0].decide);
    roots.extend(Statement::evaluated(decide));
    [latches, Statement::all(decide).count(), model.exprs.closure(roots).len()]
}

#[test]
fn rules_grow_linearly_with_the_common_patterns() {
    let [one, two, forty] = [1, 2, 40].map(size);
    for at in 0..3 {
        assert!(two[at] > one[at]);
        assert_eq!(forty[at], one[at] + 39 * (two[at] - one[at]));
    }
    assert!(
        one[0] <= 9 + 2 * 6,
        "nine latches remember, and the delays need about two each: {one:?}"
    );
}
