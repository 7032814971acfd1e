//! Both engines against the interpreter, on seeded random rules.
#![allow(clippy::unwrap_used)]

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use agentc_base::Budget;
use agentc_engine::Ticks;
use agentc_rules::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Operators, Set, Slice, Space, Step, System};

struct Generator {
    model: Model,
    random: ChaCha8Rng,
    locals: Vec<ExprId>,
    in_act: bool,
}

impl Generator {
    fn model(seed: u64) -> Model {
        let random = ChaCha8Rng::seed_from_u64(seed);
        let mut this = Self { model: Model::default(), random, locals: Vec::new(), in_act: false };
        let roles = [
            Role::Param { fixed: None },
            Role::World,
            Role::World,
            Role::World,
            Role::Percept,
            Role::Memory,
        ];
        for (at, role) in roles.into_iter().enumerate() {
            let (min, span) = (this.below(4) as i64 - 2, this.below(5) as i64);
            let wide = role == Role::World && this.below(3) > 0;
            this.model.variables.push(Variable {
                name: format!("v{at}"),
                array: format!("v{at}"),
                indices: Vec::new(),
                domain: if wide { Domain::Range { min, max: min + span } } else { Domain::Bool },
                role,
                agent: None,
                next: None,
                span: Default::default(),
            });
        }
        this.model.variables[5].next = Some(this.condition(1));
        this.model.init = vec![Statement::Any { var: VarId(1), span: Default::default() }];
        this.model.obs = vec![Statement::Any { var: VarId(4), span: Default::default() }];
        match seed % 3 {
            0 => this.model.obs.clear(),
            1 => this.model.obs = vec![this.assignment(VarId(4))],
            _ => {}
        }
        this.in_act = true;
        for at in 0..this.below(4) {
            let (guard, body) = (this.condition(1), this.block(1));
            let name = format!("e{at}");
            this.model.events.push(Event {
                urgent: false,
                declaration: Default::default(),
                declared_name: name.clone(),
                name,
                guard,
                body,
                fair: true,
                span: Default::default(),
            });
        }
        if this.below(2) == 0 {
            this.model.every_tick = this.block(2);
        }
        this.model
    }

    fn below(&mut self, end: usize) -> usize {
        self.random.gen_range(0..end)
    }

    fn number(&mut self, depth: usize) -> ExprId {
        let (var, constant) = (VarId(self.below(6) as u32), self.below(7) as i64 - 3);
        let sort = self.model[var].domain.sort();
        if depth == 0 {
            return match self.below(6) {
                0 => self.model.exprs.int(constant),
                1 if self.in_act => self.model.exprs.before(var, sort),
                2 | 3 if !self.locals.is_empty() => self.locals[self.locals.len() - 1],
                _ => self.model.exprs.var(var, sort),
            };
        }
        let [a, b, c] = [0; 3].map(|_| {
            let depth = self.below(depth);
            self.number(depth)
        });
        let (kind, exprs) = (self.below(12), &mut self.model.exprs);
        let binary = [Expr::Multiply, Expr::Div, Expr::Mod, Expr::Min, Expr::Max];
        match kind {
            0..5 => exprs.binary(binary[kind], a, b),
            5..8 => {
                let ratio = exprs.binary(Expr::Divide, a, b);
                exprs.unary([Unary::Floor, Unary::Ceil, Unary::Round][kind - 5], ratio)
            }
            8 => exprs.subtract(a, b),
            9 => exprs.select(a, vec![b, c, a]),
            10 => exprs.unary(Unary::Abs, a),
            _ => exprs.plus(a, constant),
        }
    }

    fn condition(&mut self, depth: usize) -> ExprId {
        let (a, b) = (self.number(depth), self.number(0));
        let (kind, exprs) = (self.below(3), &mut self.model.exprs);
        [Exprs::less, Exprs::at_most, Exprs::equal][kind](exprs, a, b)
    }

    fn assignment(&mut self, var: VarId) -> Statement {
        let value = if let Domain::Range { min, max } = self.model[var].domain {
            let value = self.number(2);
            self.model.exprs.unary(Unary::Clamp { min, max }, value)
        } else {
            self.condition(1)
        };
        Statement::Assign { var, value, span: Default::default() }
    }

    fn block(&mut self, depth: usize) -> Block {
        let scope = self.locals.len();
        let block = (0..=self.below(3)).map(|_| self.statement(depth)).collect();
        self.locals.truncate(scope);
        block
    }

    fn statement(&mut self, depth: usize) -> Statement {
        let (var, span) = (VarId(1 + self.below(3) as u32), Default::default());
        match self.below(12) {
            0 => Statement::Any { var, span },
            1 => {
                let fault = Arc::new(Fault {
                    message: String::new(),
                    offender: None,
                    kind: agentc_rules::FaultKind::EndsTheRun,
                    span,
                });
                let either = [self.condition(1), self.condition(1)];
                Statement::Require(Check { holds: self.model.exprs.or(either), fault })
            }
            2 | 3 => {
                let (value, local) = (self.number(1), LocalId(self.model.locals.len() as u32));
                let sort = self.model.exprs.sort(value);
                self.model.locals.push(Local { name: String::new(), sort });
                self.locals.push(self.model.exprs.local(local, sort));
                Statement::Let { local, value }
            }
            kind @ 4..8 if depth > 0 => {
                let mut arm = |_| Arm {
                    guard: self.condition(1),
                    body: self.block(depth - 1),
                    text: "".into(),
                    span,
                };
                let (arms, otherwise) = ([0, 1].map(&mut arm).to_vec(), arm(2).body);
                if kind < 6 {
                    Statement::If { arms, otherwise }
                } else {
                    Statement::Choose { arms, otherwise, span }
                }
            }
            _ => self.assignment(var),
        }
    }
}

type States = BTreeSet<State>;

fn valuations(model: &Model) -> Vec<State> {
    let mut states: Vec<State> = vec![Vec::new()];
    for variable in &model.variables {
        let longer = |state: &State| {
            variable.values().map(|value| [&state[..], &[value]].concat()).collect::<Vec<_>>()
        };
        states = states.iter().flat_map(longer).collect();
    }
    states
}

/// The successors of every valuation, and the valuations that can fault.
fn explore(model: &Model) -> (BTreeMap<State, States>, States) {
    let (mut graph, mut faulting) = (BTreeMap::new(), States::new());
    let mut machine = Machine::new(model, &[]);
    for state in valuations(model) {
        let mut successors = States::new();
        machine.state.clone_from(&state);
        machine.for_each_outcome(&Phase::LATER_TICK, |end, outcome| {
            match outcome {
                Ok(()) => successors.insert(end.state.clone()),
                Err(_) => faulting.insert(state.clone()),
            };
            true
        });
        graph.insert(state, successors);
    }
    (graph, faulting)
}

fn set_of<'a>(system: &System<'_>, states: impl IntoIterator<Item = &'a State>) -> Set {
    states.into_iter().fold(system.none(), |set, state| set.or(&system.singleton(state)))
}

fn replay(model: &Model, from: &State, answers: Vec<u64>) -> Result<State, Halt> {
    let (mut machine, mut answers) = (Machine::new(model, &[]), answers.into_iter());
    machine.state.clone_from(from);
    machine.run_phases(&Phase::LATER_TICK, &mut |_: &Decision<'_, '_>| answers.next())?;
    assert_eq!(answers.next(), None);
    Ok(machine.state)
}

fn settle(mut set: States, step: impl Fn(&States) -> States) -> States {
    loop {
        let next = step(&set);
        if std::mem::replace(&mut set, next) == set {
            return set;
        }
    }
}

fn compare(seed: u64) {
    let model = &Generator::model(seed);
    let (graph, faulting) = explore(model);
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut sample =
        |share| -> States { graph.keys().filter(|_| random.gen_bool(share)).cloned().collect() };
    let (few, most) = (sample(0.03), sample([0.85, 1.0][seed as usize % 2]));
    let after =
        |set: &States| -> States { set.iter().flat_map(|state| &graph[state]).cloned().collect() };
    let before = |set: &States| -> States {
        graph
            .iter()
            .filter(|(_, next)| !next.is_disjoint(set))
            .map(|(state, _)| state.clone())
            .collect()
    };
    for engine in [Operators::Tuned, Operators::Plain] {
        let space = Space::new(model, engine, 1, &Budget::default()).unwrap();
        let system = &System::new(&space, &Slice::Whole(vec![])).unwrap();
        let expect = |what: &str, found: crate::Result<Set>, states: &States| {
            assert!(found.unwrap() == set_of(system, states), "{what}, seed {seed}, {engine:?}");
        };
        expect("faults", system.faulting(Step::Tick), &faulting);
        for state in &few {
            let answers = system.choices_to_fault(Step::Tick, state).unwrap();
            let end = answers.map(|answers| replay(model, state, answers));
            assert_eq!(
                matches!(end, Some(Err(Halt::Fault { .. }))),
                faulting.contains(state),
                "{seed}"
            );
            for next in &graph[state] {
                let answers = system.choices(Step::Tick, state, &system.singleton(next)).unwrap();
                assert_eq!(replay(model, state, answers.unwrap()).as_ref(), Ok(next), "{seed}");
            }
        }
        if !faulting.is_empty() {
            continue;
        }
        let start = set_of(system, &few);
        assert_eq!(system.count(&start, |_| true).unwrap(), few.len().into());
        expect("image", system.image(Step::Tick, &start), &after(&few));
        expect("preimage", system.preimage(Step::Tick, &start), &before(&few));
        let closed = settle(after(&few), |set| set | &after(set));
        for within in [&most, &closed, &(&closed & &most)] {
            let bound = set_of(system, within);
            let ahead = settle(few.clone(), |set| set | &(&after(set) & within));
            let behind = settle(few.clone(), |set| set | &(&before(set) & within));
            // Searches that are cut short again and again must lose nothing and invent nothing.
            for effort in [50, 100, 150, 200, 300].into_iter().filter(|_| seed % 4 < 2) {
                system.attempt(effort, || system.forward(&start, &bound)).unwrap();
                system.attempt(effort, || system.backward(&start, &bound)).unwrap();
                system.attempt(effort, || system.lasting(&bound)).unwrap();
            }
            expect("forward", system.forward(&start, &bound), &ahead);
            expect("backward", system.backward(&start, &bound), &behind);
            expect(
                "lasting",
                system.lasting(&bound),
                &settle(within.clone(), |set| set & &before(set)),
            );
        }
        let (moved, same) = system.sifted(&start, Vec::new(), 1 << 20).unwrap().unwrap();
        assert!(same == set_of(&moved, &few), "sifted, {seed}");
        assert!(moved.image(Step::Tick, &same).unwrap() == set_of(&moved, &after(&few)), "{seed}");
        let cases = Ticks::cases_of(system, &start).unwrap();
        assert!(Ticks::cases_of(&moved, &same).unwrap() == cases, "cases, {seed}");
        let mut exprs = model.exprs.clone();
        let root = exprs.var(VarId(2), model[VarId(2)].domain.sort());
        if (root.0 as usize) < model.exprs.count() {
            let slice = System::new(&space, &Slice::Cone(vec![root])).unwrap();
            let image = slice.image(Step::Tick, &slice.adopt(&start).unwrap()).unwrap();
            assert!(image == slice.adopt(&set_of(system, &after(&few))).unwrap(), "slice, {seed}");
        }
    }
}

#[test]
fn steps_and_closures_agree_with_the_interpreter() {
    (0..60).for_each(compare);
}

#[test]
fn arithmetic_agrees_with_the_evaluator() {
    for seed in 0..150 {
        let random = ChaCha8Rng::seed_from_u64(seed);
        let mut generator =
            Generator { model: Generator::model(seed), random, locals: Vec::new(), in_act: false };
        let conditions = [1, 1, 1, 1, 2, 2, 2, 3].map(|depth| generator.condition(depth));
        let model = &generator.model;
        let space = Space::new(model, Operators::Plain, 0, &Budget::default()).unwrap();
        let system = System::new(&space, &Slice::Whole(vec![])).unwrap();
        let sets = conditions.map(|condition| system.condition(condition).unwrap());
        for state in valuations(model) {
            let mut evaluator = Evaluator::new(&model.exprs, &state);
            for (condition, set) in conditions.iter().zip(&sets) {
                assert_eq!(
                    system.contains(set, &state),
                    evaluator.holds(*condition),
                    "seed {seed}"
                );
            }
        }
    }
}
