//! An interpreter of the generated agents, with real queues and records. A fault is `None`.

use super::generator::{Expr, Family, Recipient, Statement, TABLE, Talk, Value};

pub type Message = (usize, Vec<Value>);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Mind {
    pub variables: [Value; 3],
    pub awake: bool,
    pub received: Option<Message>,
    /// Each with its recipient. `None` is all the nodes but the sender.
    pub sent: Vec<(Message, Option<usize>)>,
    inbox: Vec<Message>,
    begun: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct State {
    /// The hub, then the nodes.
    pub minds: [Mind; 3],
    pub poke: Option<i64>,
    poked: bool,
    /// What [`State::last`] was a tick ago.
    earlier: Value,
}

type Ways<T> = Vec<Option<T>>;

fn then<T>(ways: Ways<T>, mut step: impl FnMut(T) -> Ways<T>) -> Ways<T> {
    ways.into_iter().flat_map(|way| way.map_or(vec![None], &mut step)).collect()
}

impl State {
    /// The hub's `n` when it last took a `num`.
    pub fn last(&self) -> Value {
        let hub = &self.minds[0];
        if matches!(hub.received, Some((1, _))) { hub.variables[0] } else { self.earlier }
    }

    fn with(&self, agent: usize, mind: Mind) -> Self {
        let mut state = self.clone();
        state.minds[agent] = mind;
        state
    }
}

pub fn next(talk: &Talk, last: Option<&State>) -> Ways<State> {
    let family = |agent: usize| &talk.0[agent.min(1)];
    let variables = [Value::Number(0), Value::Cell(0, false), Value::None];
    let mind = Mind {
        variables,
        awake: false,
        received: None,
        sent: Vec::new(),
        inbox: Vec::new(),
        begun: false,
    };
    let start = State {
        minds: [mind.clone(), mind.clone(), mind],
        poke: None,
        poked: false,
        earlier: Value::None,
    };
    let mut ways = last.map_or(vec![Some(start)], |last| act(talk, last));
    ways = then(ways, |state| {
        let sleepers = (0..3).filter(|&agent| family(agent).is_interleaved).map(Some);
        let wake = |woken| {
            let mut state = state.clone();
            (0..3).for_each(|at| {
                state.minds[at].awake = !family(at).is_interleaved || woken == Some(at)
            });
            Some(state)
        };
        sleepers.chain([None]).map(wake).collect()
    });
    for agent in 0..3 {
        ways = then(ways, |state| {
            let minds = decide(family(agent), agent.max(1) as i64 - 1, state.minds[agent].clone());
            minds.into_iter().map(|mind| Some(state.with(agent, mind?))).collect()
        });
    }
    ways
}

fn act(talk: &Talk, last: &State) -> Ways<State> {
    let mut ways = vec![Some(State { poke: None, earlier: last.last(), ..last.clone() })];
    for (sender, mind) in last.minds.iter().enumerate() {
        for (message, to) in &mind.sent {
            for agent in
                (0..3).filter(|&agent| to.map_or(agent != 0 && agent != sender, |to| to == agent))
            {
                let family = &talk.0[agent.min(1)];
                ways = then(ways, |state| {
                    let mut mind = state.minds[agent].clone();
                    mind.inbox.push(message.clone());
                    if family.is_unordered {
                        mind.inbox.sort();
                    }
                    let arrived =
                        (mind.inbox.len() <= family.size).then(|| state.with(agent, mind));
                    if family.is_lossy {
                        arrived.into_iter().chain([state]).map(Some).collect()
                    } else {
                        vec![arrived]
                    }
                });
            }
        }
    }
    then(ways, |state| {
        let pokes = (0..2).filter(|_| !state.poked).map(|k| State {
            poke: Some(k),
            poked: true,
            ..state.clone()
        });
        pokes.chain([state.clone()]).map(Some).collect()
    })
}

fn decide(family: &Family, index: i64, mind: Mind) -> Ways<Mind> {
    let mind = Mind { received: None, sent: Vec::new(), ..mind };
    if !mind.awake {
        return vec![Some(mind)];
    }
    let take = |at| {
        let mut mind = mind.clone();
        mind.received = (at < mind.inbox.len()).then(|| mind.inbox.remove(at));
        Some(mind)
    };
    let mut ways = Vec::from_iter(
        (0..if family.is_unordered { mind.inbox.len().max(1) } else { 1 }).map(take),
    );
    let own = [Value::Number(index)];
    for (message, body) in &family.handlers {
        ways = then(ways, |mind| match mind.received.clone() {
            Some((taken, arguments)) if taken == *message => {
                run(body, &[&own[..], &arguments].concat(), mind)
            }
            _ => vec![Some(mind)],
        });
    }
    then(ways, |mind| {
        if mind.begun {
            vec![Some(mind)]
        } else {
            run(&family.opening, &own, Mind { begun: true, ..mind })
        }
    })
}

/// The scopes of `a in 0..1, b in a..1`.
fn pairs(names: &[Value]) -> [Vec<Value>; 3] {
    [(0, 0), (0, 1), (1, 1)].map(|(a, b)| [names, &[Value::Number(a), Value::Number(b)]].concat())
}

fn run(block: &[Statement], names: &[Value], mind: Mind) -> Ways<Mind> {
    let step =
        |ways, statement| then(ways, |mind| execute(statement, names, mind).unwrap_or(vec![None]));
    block.iter().fold(vec![Some(mind)], step)
}

fn execute(statement: &Statement, names: &[Value], mut mind: Mind) -> Option<Ways<Mind>> {
    let Value::Cell(x, y) = mind.variables[1] else { panic!() };
    let run_if = |condition, body, names: &[Value], mind: Mind| match truth(condition, names, &mind)
    {
        Some(true) => run(body, names, mind),
        holds => vec![holds.map(|_| mind)],
    };
    match statement {
        Statement::Assign(at, value) => mind.variables[*at] = evaluate(value, names, &mind)?,
        Statement::SetX(Some(value)) => {
            mind.variables[1] = Value::Cell(number(value, names, &mind)?, y)
        }
        Statement::SetX(None) => {
            let with = |x| {
                Some(Mind {
                    variables: [mind.variables[0], Value::Cell(x, y), mind.variables[2]],
                    ..mind.clone()
                })
            };
            return Some(vec![with(0), with(1)]);
        }
        Statement::SetY(value) => mind.variables[1] = Value::Cell(x, truth(value, names, &mind)?),
        Statement::If(condition, body) => return Some(run_if(condition, body, names, mind)),
        Statement::Maybe(body) => {
            return Some([run(body, names, mind.clone()), vec![Some(mind)]].concat());
        }
        Statement::Let(value, rest) => {
            return Some(run(rest, &[names, &[evaluate(value, names, &mind)?]].concat(), mind));
        }
        Statement::For(filter, body) => {
            let round =
                |ways, names: &Vec<Value>| then(ways, |mind| run_if(filter, body, names, mind));
            return Some(pairs(names).iter().fold(vec![Some(mind)], round));
        }
        Statement::Choose(filter, body) => {
            let fitting = passing(filter, names, &mind)?;
            if !fitting.is_empty() {
                return Some(
                    fitting.iter().flat_map(|names| run(body, names, mind.clone())).collect(),
                );
            }
        }
        Statement::Send(message, arguments, recipient) => {
            let arguments =
                arguments.iter().map(|it| evaluate(it, names, &mind)).collect::<Option<_>>()?;
            let to = match recipient {
                Recipient::Hub => Some(0),
                Recipient::Nodes => None,
                Recipient::Node(index) => Some(1 + number(index, names, &mind)? as usize),
            };
            mind.sent.push(((*message, arguments), to));
        }
    }
    Some(vec![Some(mind)])
}

fn passing(filter: &Expr, names: &[Value], mind: &Mind) -> Option<Vec<Vec<Value>>> {
    let judged =
        pairs(names).into_iter().map(|names| Some(truth(filter, &names, mind)?.then_some(names)));
    Some(judged.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
}

fn number(expr: &Expr, names: &[Value], mind: &Mind) -> Option<i64> {
    if let Value::Number(number) = evaluate(expr, names, mind)? { Some(number) } else { None }
}

fn truth(expr: &Expr, names: &[Value], mind: &Mind) -> Option<bool> {
    Some(evaluate(expr, names, mind)? == Value::Truth(true))
}

fn evaluate(expr: &Expr, names: &[Value], mind: &Mind) -> Option<Value> {
    let (value, number, truth) =
        (|it| evaluate(it, names, mind), |it| number(it, names, mind), |it| truth(it, names, mind));
    let cell = |it| if let Value::Cell(x, y) = value(it)? { Some((x, y)) } else { None };
    Some(match expr {
        Expr::Constant(value) => *value,
        Expr::Variable(at) => mind.variables[*at],
        Expr::Bound(at) => names[*at],
        Expr::Plain(inner) => Value::Number(number(inner)?),
        Expr::Cell(all) => Value::Cell(number(&all[0])?, truth(&all[1])?),
        Expr::X(inner) => Value::Number(cell(inner)?.0),
        Expr::Y(inner) => Value::Truth(cell(inner)?.1),
        Expr::Table(all) => {
            Value::Number(TABLE[number(&all[0])? as usize][number(&all[1])? as usize])
        }
        Expr::Equal(all) => Value::Truth(value(&all[0])? == value(&all[1])?),
        Expr::Not(inner) => Value::Truth(!truth(inner)?),
        Expr::And(all) => Value::Truth(truth(&all[0])? && truth(&all[1])?),
        Expr::If(all) => value(&all[if truth(&all[0])? { 1 } else { 2 }])?,
        Expr::Received(message) => {
            Value::Truth(mind.received.as_ref().is_some_and(|it| it.0 == *message))
        }
        Expr::Over(word, all) => {
            let scopes = passing(&all[0], names, mind)?;
            let values: Vec<Value> =
                scopes.iter().map(|it| evaluate(&all[1], it, mind)).collect::<Option<_>>()?;
            let holding = values.iter().filter(|it| **it == Value::Truth(true)).count();
            match *word {
                "min" => *values.iter().min()?,
                "max" => *values.iter().max()?,
                "count" => Value::Number(holding as i64 % 2),
                "exists" => Value::Truth(holding > 0),
                _ => Value::Truth(holding == values.len()),
            }
        }
    })
}
