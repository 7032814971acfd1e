//! A direct interpreter of CAN, which rewrites terms and knows nothing of counters or frames.
//!
//! Its world has a bit `rain` that changes freely and a bit `door` that actions change, and its agent
//! has one variable, `mark`. Every argument is a truth value.

use std::collections::BTreeMap;

pub struct Agent {
    /// The plans for each goal.
    pub goals: Vec<Vec<Plan>>,
    pub requests: Vec<(Call, Condition)>,
    pub suspensions: Vec<(Call, Condition)>,
    pub cancellations: Vec<(Call, Condition)>,
    pub schedule: Schedule,
    /// The goals, in the order of their first `request`.
    pub ranking: Vec<usize>,
    /// Every instance that can be requested.
    pub instances: Vec<Instance>,
    pub interleaved: bool,
    /// Whether any condition reads the tick before.
    pub remembers: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Schedule {
    Any,
    InTurn,
    ByPriority,
}

pub struct Plan {
    /// It is an `else plan`.
    pub follows: bool,
    pub context: Condition,
    pub body: Vec<Step>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Call {
    pub goal: usize,
    pub arguments: Vec<Condition>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Step {
    /// Turns `door` over.
    Push,
    /// Does nothing, and its guard is that `door` equals its argument.
    Pass(Condition),
    /// `None` is `any`.
    Mark(Option<Condition>),
    Test(Condition),
    Await(Condition),
    Achieve(Call),
    Goal(Call, Condition, Option<Condition>),
    Parallel(Vec<Vec<Step>>),
    /// The last condition may be that of an `else`.
    If(Vec<(Condition, Vec<Step>)>),
    Choose(Vec<(Condition, Vec<Step>)>),
    Maybe(Vec<Step>),
    Random(Vec<Step>, Vec<Step>),
    While(Condition, Vec<Step>),
    // Each of these three binds one more parameter. A `let` holds the rest of its block.
    For(Vec<Step>),
    ChooseValue(Condition, Vec<Step>),
    Let(Condition, Vec<Step>),
    /// Turns `mark` over, and then gives it the condition's value.
    Atomic(Condition),
    Request(Call),
}

impl Step {
    /// The blocks that end when it does.
    fn endings(&self) -> Vec<&Vec<Step>> {
        match self {
            Step::If(arms) | Step::Choose(arms) => arms.iter().map(|(_, body)| body).collect(),
            Step::Maybe(body) | Step::ChooseValue(_, body) | Step::Let(_, body) => vec![body],
            Step::Random(one, other) => vec![one, other],
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Condition {
    Always,
    Rain,
    Door,
    Mark,
    Parameter(usize),
    /// `previously(rain == p)`
    RainWas(usize),
    /// One of the [`PREDICATES`].
    Status(usize, Call),
    Not(Box<Condition>),
    Both(Box<[Condition; 2]>),
}

pub const PREDICATES: [&str; 5] = ["requested", "desires", "pursues", "succeeded", "failed"];

pub type Instance = (usize, Vec<bool>);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Program {
    Nil,
    Failed,
    /// With its plan's arguments.
    Written(Step, Vec<bool>),
    /// A step that picks a block, and the goal whose plan it ends, if it does.
    Picking(Step, Vec<bool>, Option<usize>),
    /// An `achieve` that replaces the plan around it.
    Again(Call, Vec<bool>),
    Then(Box<Program>, Box<Program>),
    Options(Instance, Vec<usize>),
    Backed(Box<Program>, Box<Program>),
    Parallel(Vec<Program>),
    /// The goal's step, its plan's arguments and the present attempt.
    Pursue(Step, Vec<bool>, Box<Program>),
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Effect {
    #[default]
    None,
    Push,
    Pass(bool),
    Mark(bool),
    /// A goal, and its first two arguments.
    Request(usize, [Option<bool>; 2]),
}

enum Outcome {
    Becomes(Program, Effect),
    Fails,
    /// The nearest plan and its backups give way to this.
    Replaces(Program),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Stage {
    Request,
    Desire,
    Intention(Program),
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct State {
    pub rain: bool,
    pub door: bool,
    pub mark: bool,
    pub effect: Effect,
    rain_was: Option<bool>,
    goals: BTreeMap<Instance, Stage>,
    /// The requests' conditions when they were last read.
    asked: Vec<bool>,
    /// The rank after that of the goal which stepped last.
    turn: usize,
}

impl State {
    pub fn predicate(&self, goal: &Instance) -> Option<usize> {
        self.goals.get(goal).map(|stage| match stage {
            Stage::Request => 0,
            Stage::Desire => 1,
            Stage::Intention(Program::Nil) => 3,
            Stage::Intention(Program::Failed) => 4,
            Stage::Intention(_) => 2,
        })
    }

    fn holds(&self, condition: &Condition, arguments: &[bool]) -> bool {
        match condition {
            Condition::Always => true,
            Condition::Rain => self.rain,
            Condition::Door => self.door,
            Condition::Mark => self.mark,
            Condition::Parameter(at) => arguments[*at],
            Condition::RainWas(at) => self.rain_was == Some(arguments[*at]),
            Condition::Status(predicate, call) => {
                self.predicate(&self.instance(call, arguments)) == Some(*predicate)
            }
            Condition::Not(inner) => !self.holds(inner, arguments),
            Condition::Both(both) => both.iter().all(|it| self.holds(it, arguments)),
        }
    }

    fn instance(&self, call: &Call, arguments: &[bool]) -> Instance {
        (call.goal, call.arguments.iter().map(|it| self.holds(it, arguments)).collect())
    }

    fn named(&self, directives: &[(Call, Condition)]) -> Vec<Instance> {
        directives
            .iter()
            .filter(|it| self.holds(&it.1, &[]))
            .map(|it| self.instance(&it.0, &[]))
            .collect()
    }
}

impl Agent {
    pub fn next(&self, last: Option<&State>) -> Vec<State> {
        let mut start = State { asked: vec![false; self.requests.len()], ..State::default() };
        if let Some(last) = last {
            let door = last.door != (last.effect == Effect::Push);
            start = State {
                door,
                effect: Effect::None,
                rain_was: self.remembers.then_some(last.rain),
                ..last.clone()
            };
        }
        let mut states = Vec::new();
        for rain in [false, true] {
            let mut state = State { rain, ..start.clone() };
            states.extend(self.interleaved.then(|| state.clone()));
            for goal in state.named(&self.cancellations) {
                state.goals.remove(&goal);
            }
            let stepped = self.agent_step(&state);
            let after = if stepped.is_empty() { vec![state] } else { stepped };
            states.extend(after.into_iter().map(|state| self.with_requests(state)));
        }
        states
    }

    fn with_requests(&self, state: State) -> State {
        let mut new = state.clone();
        for ((call, condition), asked) in self.requests.iter().zip(&mut new.asked) {
            let holds = state.holds(condition, &[]);
            if holds && !*asked {
                new.goals.entry(state.instance(call, &[])).or_insert(Stage::Request);
            }
            *asked = holds;
        }
        if let Effect::Request(goal, arguments) = state.effect {
            new.goals
                .entry((goal, arguments.into_iter().flatten().collect()))
                .or_insert(Stage::Request);
            new.effect = Effect::None;
        }
        new
    }

    fn agent_step(&self, state: &State) -> Vec<State> {
        let mut order = self.instances.clone();
        order.sort_by_key(|(goal, arguments)| {
            (self.ranking.iter().position(|it| it == goal), arguments.clone())
        });
        let ranks = (0..order.len()).map(|at| (at + state.turn) % order.len());
        let mut steps = ranks.map(|rank| (rank, self.goal_step(state, &order[rank])));
        if self.schedule == Schedule::Any {
            return steps.flat_map(|(_, states)| states).collect();
        }
        let (rank, states) = steps.find(|(_, states)| !states.is_empty()).unwrap_or_default();
        let turn = if self.schedule == Schedule::InTurn { (rank + 1) % order.len() } else { 0 };
        states.into_iter().map(|state| State { turn, ..state }).collect()
    }

    fn goal_step(&self, state: &State, goal: &Instance) -> Vec<State> {
        let (suspended, mut states) = (state.named(&self.suspensions), Vec::new());
        if let Some(stage) = state.goals.get(goal) {
            let mut change = |stage: Option<Stage>, effect| {
                let mut new = state.clone();
                new.goals.remove(goal);
                new.goals.extend(stage.map(|stage| (goal.clone(), stage)));
                match effect {
                    Effect::Mark(value) => new.mark = value,
                    _ => new.effect = effect,
                }
                states.push(new);
            };
            match stage {
                Stage::Request => change(Some(Stage::Desire), Effect::None),
                Stage::Desire => {
                    let call = Call {
                        goal: goal.0,
                        arguments: (0..goal.1.len()).map(Condition::Parameter).collect(),
                    };
                    change(
                        Some(Stage::Intention(Program::Written(
                            Step::Achieve(call),
                            goal.1.clone(),
                        ))),
                        Effect::None,
                    );
                }
                Stage::Intention(_) if suspended.contains(goal) => {}
                Stage::Intention(Program::Nil | Program::Failed) => change(None, Effect::None),
                Stage::Intention(program) => {
                    for (rest, effect) in self.step(program, state).into_iter().map(settled) {
                        change(Some(Stage::Intention(rest)), effect);
                    }
                }
            }
        }
        states
    }

    fn step(&self, program: &Program, state: &State) -> Vec<Outcome> {
        let silently = |program| vec![Outcome::Becomes(program, Effect::None)];
        let inside = |part: &Program, around: &dyn Fn(Program) -> Program| -> Vec<Outcome> {
            let wrap = |outcome| match outcome {
                Outcome::Becomes(rest, effect) => Outcome::Becomes(around(rest), effect),
                other => other,
            };
            self.step(part, state).into_iter().map(wrap).collect()
        };
        match program {
            Program::Nil | Program::Failed => Vec::new(),
            Program::Written(step, arguments) => self.written(step, arguments, None, state),
            Program::Pursue(step, arguments, attempt) => {
                self.written(step, arguments, Some(attempt), state)
            }
            Program::Picking(step, arguments, goal) => {
                let picked = self.pick(step, arguments, *goal, state).into_iter();
                picked.flat_map(silently).collect()
            }
            Program::Again(call, arguments) => {
                vec![Outcome::Replaces(self.options(call, arguments, state))]
            }
            Program::Then(first, second) => inside(first, &|rest| then(rest, (**second).clone())),
            Program::Options(goal, untried) => {
                let plans = &self.goals[goal.0];
                let fits = |plan: usize| {
                    untried.contains(&plan) && state.holds(&plans[plan].context, &goal.1)
                };
                let applies = |&&plan: &&usize| {
                    let mut earlier =
                        (1..=plan).rev().take_while(|&at| plans[at].follows).map(|at| at - 1);
                    fits(plan) && !earlier.any(fits)
                };
                let choose = |&plan: &usize| {
                    let others = untried.iter().copied().filter(|&other| other != plan).collect();
                    let body = self.sequence(&self.goals[goal.0][plan].body, &goal.1, Some(goal.0));
                    Outcome::Becomes(
                        Program::Backed(body.into(), Program::Options(goal.clone(), others).into()),
                        Effect::None,
                    )
                };
                let chosen: Vec<Outcome> = untried.iter().filter(applies).map(choose).collect();
                if chosen.is_empty() { vec![Outcome::Fails] } else { chosen }
            }
            Program::Backed(plan, _) if **plan == Program::Nil => silently(Program::Nil),
            Program::Backed(plan, backup) => {
                let outcomes = inside(plan, &|rest| Program::Backed(rest.into(), backup.clone()));
                let recover = |outcome| match outcome {
                    Outcome::Fails => self.step(backup, state),
                    Outcome::Replaces(program) => silently(program),
                    other => vec![other],
                };
                outcomes.into_iter().flat_map(recover).collect()
            }
            Program::Parallel(sides) if sides.iter().all(|side| *side == Program::Nil) => {
                silently(Program::Nil)
            }
            Program::Parallel(sides) => {
                let with = |at: usize, rest| {
                    Program::Parallel([&sides[..at], &[rest], &sides[at + 1..]].concat())
                };
                (0..sides.len()).flat_map(|at| inside(&sides[at], &|rest| with(at, rest))).collect()
            }
        }
    }

    fn pick(
        &self,
        step: &Step,
        arguments: &[bool],
        goal: Option<usize>,
        state: &State,
    ) -> Vec<Program> {
        let block = |steps: &[Step]| self.sequence(steps, arguments, goal);
        let with = |value| [arguments, &[value]].concat();
        let open = |arms: &[(Condition, Vec<Step>)]| {
            Vec::from_iter(
                arms.iter().filter(|arm| state.holds(&arm.0, arguments)).map(|arm| block(&arm.1)),
            )
        };
        let picked = match step {
            Step::If(arms) => open(arms).into_iter().take(1).collect(),
            Step::Choose(arms) => open(arms),
            Step::Maybe(body) => vec![block(body), Program::Nil],
            Step::Random(one, other) => vec![block(one), block(other)],
            Step::Let(value, rest) => {
                vec![self.sequence(rest, &with(state.holds(value, arguments)), goal)]
            }
            Step::ChooseValue(filter, body) => {
                let values =
                    [false, true].into_iter().filter(|&value| state.holds(filter, &with(value)));
                values.map(|value| self.sequence(body, &with(value), goal)).collect()
            }
            Step::While(condition, body) if state.holds(condition, arguments) => {
                let again = Program::Picking(step.clone(), arguments.to_vec(), None);
                vec![then(self.sequence(body, arguments, None), again)]
            }
            _ => Vec::new(),
        };
        if picked.is_empty() { vec![Program::Nil] } else { picked }
    }

    fn written(
        &self,
        step: &Step,
        arguments: &[bool],
        attempt: Option<&Program>,
        state: &State,
    ) -> Vec<Outcome> {
        let holds = |condition| state.holds(condition, arguments);
        let becomes = |program| vec![Outcome::Becomes(program, Effect::None)];
        let done = |effect| Outcome::Becomes(Program::Nil, effect);
        match step {
            Step::Push => vec![done(Effect::Push)],
            Step::Atomic(value) => {
                vec![done(Effect::Mark(
                    State { mark: !state.mark, ..state.clone() }.holds(value, arguments),
                ))]
            }
            Step::Request(call) => {
                let (goal, values) = state.instance(call, arguments);
                vec![done(Effect::Request(goal, [0, 1].map(|at| values.get(at).copied())))]
            }
            Step::If(_) | Step::Choose(_) | Step::Maybe(_) | Step::Random(..) | Step::While(..) => {
                panic!("not picking")
            }
            Step::For(_) | Step::ChooseValue(..) | Step::Let(..) => panic!("not bound"),
            Step::Pass(door) if holds(door) == state.door => vec![done(Effect::Pass(state.door))],
            Step::Mark(Some(value)) => vec![done(Effect::Mark(holds(value)))],
            Step::Mark(None) => vec![done(Effect::Mark(false)), done(Effect::Mark(true))],
            Step::Test(condition) | Step::Await(condition) if holds(condition) => {
                becomes(Program::Nil)
            }
            Step::Pass(_) | Step::Test(_) => vec![Outcome::Fails],
            Step::Await(_) => Vec::new(),
            Step::Achieve(call) => becomes(self.options(call, arguments, state)),
            Step::Parallel(sides) => {
                let sides = sides.iter().map(|side| self.sequence(side, arguments, None));
                self.step(&Program::Parallel(sides.collect()), state)
            }
            Step::Goal(_, success, _) if holds(success) => becomes(Program::Nil),
            Step::Goal(_, _, Some(failure)) if holds(failure) => becomes(Program::Written(
                Step::Test(Condition::Not(Condition::Always.into())),
                Vec::new(),
            )),
            Step::Goal(call, ..) => {
                let pursue = |attempt: Program| {
                    Program::Pursue(step.clone(), arguments.to_vec(), attempt.into())
                };
                match attempt {
                    None | Some(Program::Nil | Program::Failed) => becomes(pursue(
                        Program::Written(Step::Achieve(call.clone()), arguments.to_vec()),
                    )),
                    Some(attempt) => {
                        let outcomes = self.step(attempt, state).into_iter().map(settled);
                        outcomes
                            .map(|(rest, effect)| Outcome::Becomes(pursue(rest), effect))
                            .collect()
                    }
                }
            }
        }
    }

    fn options(&self, call: &Call, arguments: &[bool], state: &State) -> Program {
        Program::Options(
            state.instance(call, arguments),
            (0..self.goals[call.goal].len()).collect(),
        )
    }

    /// `goal` is given for the whole body of one of its plans.
    fn sequence(&self, steps: &[Step], arguments: &[bool], goal: Option<usize>) -> Program {
        match (steps, goal) {
            ([], _) => Program::Nil,
            ([Step::Achieve(call)], Some(goal))
                if self.leads(call.goal, goal, self.goals.len()) =>
            {
                Program::Again(call.clone(), arguments.to_vec())
            }
            ([Step::For(body)], _) => {
                let [first, second] =
                    [false, true].map(|it| self.sequence(body, &[arguments, &[it]].concat(), None));
                then(first, second)
            }
            ([only], _) if matches!(only, Step::While(..)) || !only.endings().is_empty() => {
                Program::Picking(only.clone(), arguments.to_vec(), goal)
            }
            ([only], _) => Program::Written(only.clone(), arguments.to_vec()),
            (_, _) => then(
                self.sequence(&steps[..1], arguments, None),
                self.sequence(&steps[1..], arguments, goal),
            ),
        }
    }

    /// Any other way back would have been refused, so only last steps matter.
    fn leads(&self, from: usize, to: usize, calls: usize) -> bool {
        let onwards = |plan: &Plan| {
            last_calls(&plan.body).into_iter().any(|goal| self.leads(goal, to, calls - 1))
        };
        from == to || calls > 0 && self.goals[from].iter().any(onwards)
    }
}

fn then(first: Program, second: Program) -> Program {
    match (first, second) {
        (Program::Nil, only) | (only, Program::Nil) => only,
        (first, second) => Program::Then(first.into(), second.into()),
    }
}

fn last_calls(steps: &[Step]) -> Vec<usize> {
    match steps.last() {
        Some(Step::Achieve(call)) => vec![call.goal],
        last => last.iter().flat_map(|it| it.endings()).flat_map(|it| last_calls(it)).collect(),
    }
}

fn settled(outcome: Outcome) -> (Program, Effect) {
    match outcome {
        Outcome::Becomes(rest, effect) => (rest, effect),
        Outcome::Fails => (Program::Failed, Effect::None),
        Outcome::Replaces(_) => panic!("a loop outside a plan"),
    }
}
