//! Compiled plans against the direct interpreter, on generated agents.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::can::{
    Agent, Call, Condition, Effect, Instance, PREDICATES, Plan, Schedule, State, Step,
};
use super::graph::Graph;
use super::{compiled, reaches, seeds};

const MOST_STATES: usize = 400;

#[test]
fn compiled_plans_are_bisimilar_to_the_rewriting_of_terms() {
    let words =
        ["parallel", "unless", "await", "suspend", "cancel", "interleaved", "previously", "any"];
    compare(0..250, false, &words);
}

#[test]
fn so_are_plans_with_control_flow_requests_and_schedules() {
    let steps = [
        "else if",
        "while",
        "for ",
        "let ",
        "choose {",
        "choose p",
        "maybe",
        "random",
        "atomic",
        "{ request",
    ];
    compare(1000..1400, true, &[&steps[..], &["else plan", "in_turn", "by_priority"]].concat());
}

fn compare(usual: std::ops::Range<u64>, has_flow: bool, words: &[&str]) {
    let (mut compared, mut all_sources) = (0, String::new());
    for seed in seeds(usual) {
        let mut generator = Generator::new(seed, has_flow);
        let agent = generator.agent();
        let instances = generator.instances();
        let next = |state: Option<&State>| agent.next(state);
        let Some(expected) = Graph::explore(MOST_STATES, next, |state| label(state, &instances))
        else {
            continue;
        };
        let source = generator.source(&agent);
        let actual = Graph::of(&compiled(&source), 4 * MOST_STATES);
        let actual = actual.unwrap_or_else(|| panic!("too many states for seed {seed}:\n{source}"));
        assert!(actual.is_bisimilar_to(&expected), "seed {seed}:\n{source}");
        compared += 1;
        all_sources += &source;
    }
    assert!(compared >= 120, "only {compared} agents were small enough");
    for word in words {
        assert!(all_sources.matches(word).count() >= 10, "few agents have `{word}`");
    }
}

fn label(state: &State, instances: &[Instance]) -> Vec<bool> {
    let actions =
        [Effect::Push, Effect::Pass(false), Effect::Pass(true)].map(|it| state.effect == it);
    let statuses = instances
        .iter()
        .flat_map(|it| (0..PREDICATES.len()).map(|at| state.predicate(it) == Some(at)));
    [state.rain, state.door, state.mark].into_iter().chain(actions).chain(statuses).collect()
}

struct Generator {
    random: ChaCha8Rng,
    arities: Vec<usize>,
    /// A goal calls those of later groups anywhere, and those of its own in a last step.
    groups: Vec<usize>,
    requested: Vec<usize>,
    remembers: bool,
    has_flow: bool,
}

impl Generator {
    fn new(seed: u64, has_flow: bool) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let count = random.gen_range(1..=4);
        let arities = (0..count).map(|_| [0, 0, 0, 1, 1, 2][random.gen_range(0..6)]).collect();
        let mut group = 0;
        let next_group = |_| {
            group += usize::from(random.gen_bool(0.75));
            group
        };
        let groups = (0..count).map(next_group).collect();
        let mut requested = vec![0];
        requested.extend(
            random.gen_bool(if has_flow { 0.6 } else { 0.3 }).then(|| random.gen_range(0..count)),
        );
        Self { remembers: random.gen_bool(0.2), random, arities, groups, requested, has_flow }
    }

    fn agent(&mut self) -> Agent {
        let count = self.arities.len();
        let plans =
            |goal| (0..self.random.gen_range(1..=3)).map(|at| self.plan(goal, at)).collect();
        let goals = (0..count).map(plans).collect::<Vec<_>>();
        let mut directives = |chance: f64, conditional: f64| {
            let mut all = Vec::new();
            for goal in self.requested.clone() {
                if self.random.gen_bool(chance) {
                    all.push((self.call(goal, 0), self.context(conditional, 0)));
                }
            }
            all
        };
        let (requests, suspensions, cancellations) =
            (directives(1.0, 0.4), directives(0.2, 1.0), directives(0.2, 1.0));
        let interleaved = !self.remembers && self.random.gen_bool(0.15);
        let schedules = [Schedule::Any, Schedule::InTurn, Schedule::ByPriority];
        let schedule =
            if self.has_flow { schedules[self.random.gen_range(0..3)] } else { Schedule::Any };
        let mut instances = self.instances();
        instances.sort();
        instances.dedup();
        Agent {
            schedule,
            ranking: self.requested.clone(),
            instances,
            goals,
            requests,
            suspensions,
            cancellations,
            interleaved,
            remembers: self.remembers,
        }
    }

    fn plan(&mut self, goal: usize, position: usize) -> Plan {
        let arity = self.arities[goal];
        let mut body = self.steps(goal, arity, 0);
        if self.random.gen_bool(0.25) && !matches!(body.last(), Some(Step::Let(..))) {
            let callee = self.other_goal(goal, |own, other| own == other).unwrap();
            let again = Step::Achieve(self.call(callee, arity));
            let is_nested = self.has_flow && self.random.gen_bool(0.5);
            body.push(if is_nested {
                Step::If(vec![(self.condition(arity), vec![again])])
            } else {
                again
            });
        }
        let context = self.context(0.5, arity);
        Plan { follows: self.has_flow && position > 0 && self.random.gen_bool(0.5), context, body }
    }

    fn other_goal(&mut self, goal: usize, fits: fn(usize, usize) -> bool) -> Option<usize> {
        let all: Vec<usize> =
            (0..self.groups.len()).filter(|&it| fits(self.groups[goal], self.groups[it])).collect();
        (!all.is_empty()).then(|| all[self.random.gen_range(0..all.len())])
    }

    /// `arity` is the number of names in scope.
    fn steps(&mut self, goal: usize, arity: usize, depth: usize) -> Vec<Step> {
        let count = [0, 1, 1, 1, 2, 2, 3][self.random.gen_range(0..7 - depth)];
        let mut steps = Vec::from_iter((0..count).map(|_| self.step(goal, arity, depth)));
        if self.has_flow && depth < 2 && self.random.gen_bool(0.1) {
            steps.push(Step::Let(self.condition(arity), self.steps(goal, arity + 1, depth + 1)));
        }
        steps
    }

    fn flow(&mut self, goal: usize, arity: usize, depth: usize) -> Step {
        let (kind, count) = (self.random.gen_range(0..10), self.random.gen_range(1..=3));
        let inner = arity + usize::from(matches!(kind, 5 | 6));
        let mut arms = Vec::from_iter(
            (0..count).map(|_| (self.condition(inner), self.steps(goal, inner, depth + 1))),
        );
        let (condition, body) = arms[0].clone();
        match kind {
            0 | 1 => {
                arms.extend(
                    self.random
                        .gen_bool(0.5)
                        .then(|| (Condition::Always, self.steps(goal, arity, depth + 1))),
                );
                Step::If(arms)
            }
            2 => Step::Choose(arms),
            3 if count == 1 => Step::Maybe(body),
            3 => Step::Random(body, arms.remove(1).1),
            4 => Step::While(condition, body),
            5 => Step::For(body),
            6 => Step::ChooseValue(condition, body),
            7 => Step::Atomic(condition),
            _ => {
                let goal = self.requested[self.random.gen_range(0..self.requested.len())];
                Step::Request(self.call(goal, arity))
            }
        }
    }

    fn step(&mut self, goal: usize, arity: usize, depth: usize) -> Step {
        if self.has_flow && depth < 2 && self.random.gen_bool(0.4) {
            return self.flow(goal, arity, depth);
        }
        let call =
            self.other_goal(goal, |own, other| own < other).map(|callee| self.call(callee, arity));
        let condition = self.condition(arity);
        match (self.random.gen_range(0..16), call) {
            (0..=3, Some(call)) => Step::Achieve(call),
            (4..=6, Some(call)) => Step::Goal(
                call,
                condition,
                self.random.gen_bool(0.5).then(|| self.condition(arity)),
            ),
            (7 | 8, _) if depth < 2 => Step::Parallel(
                (0..[2, 2, 2, 3][self.random.gen_range(0..4)])
                    .map(|_| self.steps(goal, arity, depth + 1))
                    .collect(),
            ),
            (0 | 9, _) => Step::Await(condition),
            (1 | 10 | 11, _) => Step::Test(condition),
            (2 | 12, _) => Step::Mark(self.random.gen_bool(0.8).then_some(condition)),
            (3 | 4 | 13 | 14, _) => Step::Pass(condition),
            _ => Step::Push,
        }
    }

    fn call(&mut self, goal: usize, arity: usize) -> Call {
        let count = self.arities[goal];
        let argument = |_| match self.random.gen_range(0..5) {
            0 => Condition::Always,
            1 => Condition::Not(Condition::Always.into()),
            _ => self.condition(arity),
        };
        Call { goal, arguments: (0..count).map(argument).collect() }
    }

    fn context(&mut self, conditional: f64, arity: usize) -> Condition {
        if self.random.gen_bool(conditional) { self.condition(arity) } else { Condition::Always }
    }

    fn condition(&mut self, arity: usize) -> Condition {
        match self.random.gen_range(0..16) {
            0..=2 => Condition::Not(self.condition(arity).into()),
            3 => Condition::Both([self.condition(arity), self.condition(arity)].into()),
            4..=6 if arity > 0 && self.remembers => {
                Condition::RainWas(self.random.gen_range(0..arity))
            }
            4..=8 if arity > 0 => Condition::Parameter(self.random.gen_range(0..arity)),
            9 => {
                let goal = self.requested[self.random.gen_range(0..self.requested.len())];
                Condition::Status(
                    self.random.gen_range(0..PREDICATES.len()),
                    self.call(goal, arity),
                )
            }
            4 | 10 | 11 => Condition::Door,
            5 | 12 => Condition::Mark,
            _ => Condition::Rain,
        }
    }

    fn instances(&self) -> Vec<Instance> {
        let of_goal = |&goal: &usize| {
            let arity = self.arities[goal];
            (0..1 << arity)
                .map(move |bits| (goal, (0..arity).map(|at| bits >> at & 1 == 1).collect()))
        };
        self.requested.iter().flat_map(of_goal).collect()
    }

    fn source(&self, agent: &Agent) -> String {
        let mut text = format!(
            "world {{ var rain: bool = any; var door: bool = false; every tick {{ rain := any; }} }}\n\
             {}agent a {{\n  sees rain, door;\n  var mark: bool = false;\n  \
             action push {{ door := not door; }}\n  action pass(open: bool) when door == open {{}}\n",
            if agent.interleaved { "interleaved " } else { "" }
        );
        text += match agent.schedule {
            Schedule::Any => "",
            Schedule::InTurn => "  schedule in_turn;\n",
            Schedule::ByPriority => "  schedule by_priority;\n",
        };
        for (word, directives) in [
            ("request", &agent.requests),
            ("suspend", &agent.suspensions),
            ("cancel", &agent.cancellations),
        ] {
            for (call, condition) in directives {
                text += &format!("  {word} {}{};\n", show_call(call), show_when(condition));
            }
        }
        for (goal, plans) in agent.goals.iter().enumerate() {
            let head = invocation(goal, (0..self.arities[goal]).map(|at| format!("p{at}: bool")));
            for plan in plans {
                text += &format!(
                    "  {}plan {head}{} {}\n",
                    if plan.follows { "else " } else { "" },
                    show_when(&plan.context),
                    show_steps(&plan.body, self.arities[goal])
                );
            }
        }
        let plain = [
            "rain",
            "door",
            "a.mark",
            "a.performs(push)",
            "a.performs(pass(false))",
            "a.performs(pass(true))",
        ];
        let mut probes = plain.map(String::from).to_vec();
        for (goal, arguments) in self.instances() {
            let goal = invocation(goal, arguments.iter().map(bool::to_string));
            probes.extend(PREDICATES.map(|predicate| format!("a.{predicate}({goal})")));
        }
        text + "}\n" + &reaches(&probes)
    }
}

fn invocation(goal: usize, arguments: impl Iterator<Item = String>) -> String {
    let arguments = arguments.collect::<Vec<_>>().join(", ");
    if arguments.is_empty() { format!("g{goal}") } else { format!("g{goal}({arguments})") }
}

fn show_call(call: &Call) -> String {
    invocation(call.goal, call.arguments.iter().map(show))
}

fn show_when(condition: &Condition) -> String {
    if *condition == Condition::Always {
        String::new()
    } else {
        format!(" when {}", show(condition))
    }
}

fn show_steps(steps: &[Step], arity: usize) -> String {
    format!("{{ {}}}", show_sequence(steps, arity))
}

fn show_sequence(steps: &[Step], arity: usize) -> String {
    let (block, binding) =
        (|it: &[Step]| show_steps(it, arity), |it: &[Step]| show_steps(it, arity + 1));
    let step = |step: &Step| match step {
        Step::If(arms) => {
            let arm = |(at, (condition, body)): (usize, &(_, Vec<_>))| match condition {
                Condition::Always if at > 0 && at + 1 == arms.len() => block(body),
                _ => format!("if {} {}", show(condition), block(body)),
            };
            Vec::from_iter(arms.iter().enumerate().map(arm)).join(" else ") + " "
        }
        Step::Choose(arms) => {
            let arms =
                arms.iter().map(|(guard, body)| format!("{} => {} ", show(guard), block(body)));
            format!("choose {{ {}}} ", arms.collect::<String>())
        }
        Step::Maybe(body) => format!("maybe {} ", block(body)),
        Step::Random(one, other) => {
            format!("random {{ 0.25 => {} else => {} }} ", block(one), block(other))
        }
        Step::While(condition, body) => format!("while {} {} ", show(condition), block(body)),
        Step::For(body) => format!("for p{arity} in bool {} ", binding(body)),
        Step::ChooseValue(filter, body) => {
            format!("choose p{arity} in bool where {} {} ", show(filter), binding(body))
        }
        Step::Let(value, rest) => {
            format!("let p{arity} = {}; {}", show(value), show_sequence(rest, arity + 1))
        }
        Step::Atomic(value) => format!("atomic {{ mark := not mark; mark := {}; }} ", show(value)),
        Step::Request(call) => format!("request {}; ", show_call(call)),
        Step::Push => "do push; ".to_owned(),
        Step::Pass(door) => format!("do pass({}); ", show(door)),
        Step::Mark(value) => format!("mark := {}; ", value.as_ref().map_or("any".to_owned(), show)),
        Step::Test(condition) => format!("test {}; ", show(condition)),
        Step::Await(condition) => format!("await {}; ", show(condition)),
        Step::Achieve(call) => format!("achieve {}; ", show_call(call)),
        Step::Goal(call, success, failure) => {
            let unless =
                failure.as_ref().map_or(String::new(), |it| format!(" unless {}", show(it)));
            format!("achieve {} until {}{unless}; ", show_call(call), show(success))
        }
        Step::Parallel(sides) => {
            format!(
                "parallel {} ",
                sides.iter().map(|it| block(it)).collect::<Vec<_>>().join(" and ")
            )
        }
    };
    steps.iter().map(step).collect()
}

fn show(condition: &Condition) -> String {
    match condition {
        Condition::Always => "true".to_owned(),
        Condition::Rain => "rain".to_owned(),
        Condition::Door => "door".to_owned(),
        Condition::Mark => "mark".to_owned(),
        Condition::Parameter(at) => format!("p{at}"),
        Condition::RainWas(at) => format!("previously(rain == p{at})"),
        Condition::Status(predicate, call) => {
            format!("{}({})", PREDICATES[*predicate], show_call(call))
        }
        Condition::Not(inner) => format!("not {}", show(inner)),
        Condition::Both(both) => format!("({} and {})", show(&both[0]), show(&both[1])),
    }
}
