//! Seeded agents that talk, with records, optionals, tables and several binders.
//!
//! There is one `hub` and a family of two `node`s. Each has a number `n`, a record `c` and an optional
//! `o`. Every number is 0 or 1.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Number,
    Truth,
    Cell,
    Optional,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    None,
    Number(i64),
    Truth(bool),
    Cell(i64, bool),
}

pub const VARIABLES: [(&str, Type); 3] =
    [("n", Type::Number), ("c", Type::Cell), ("o", Type::Optional)];
pub const MESSAGES: [(&str, &[Type]); 3] =
    [("ping", &[]), ("num", &[Type::Number]), ("pos", &[Type::Cell, Type::Optional])];
pub const TABLE: [[i64; 2]; 2] = [[1, 0], [1, 1]];

#[derive(Clone)]
pub enum Expr {
    Constant(Value),
    Variable(usize),
    /// By its position among the names in scope. The agent's index is the first.
    Bound(usize),
    /// An optional that is read as a number.
    Plain(Box<Expr>),
    Cell(Box<[Expr; 2]>),
    X(Box<Expr>),
    Y(Box<Expr>),
    Table(Box<[Expr; 2]>),
    Equal(Box<[Expr; 2]>),
    Not(Box<Expr>),
    And(Box<[Expr; 2]>),
    If(Box<[Expr; 3]>),
    Received(usize),
    /// Binds two names, the second from the first on. It has a filter and a body.
    Over(&'static str, Box<[Expr; 2]>),
}

pub enum Statement {
    Assign(usize, Expr),
    /// `None` is `any`.
    SetX(Option<Expr>),
    SetY(Expr),
    If(Expr, Vec<Statement>),
    Maybe(Vec<Statement>),
    /// Holds the rest of its block.
    Let(Expr, Vec<Statement>),
    // These bind two names, as a quantifier does.
    For(Expr, Vec<Statement>),
    Choose(Expr, Vec<Statement>),
    Send(usize, Vec<Expr>, Recipient),
}

pub enum Recipient {
    Hub,
    Nodes,
    Node(Expr),
}

pub struct Family {
    pub is_interleaved: bool,
    pub size: usize,
    pub is_lossy: bool,
    pub is_unordered: bool,
    pub handlers: Vec<(usize, Vec<Statement>)>,
    /// It runs in the first tick in which the agent is awake.
    pub opening: Vec<Statement>,
}

/// The hub, then the nodes.
pub struct Talk(pub [Family; 2]);

struct Generator {
    random: ChaCha8Rng,
    names: Vec<Type>,
}

impl Talk {
    pub fn new(seed: u64) -> Self {
        let mut generator =
            Generator { random: ChaCha8Rng::seed_from_u64(seed), names: vec![Type::Number] };
        Self([generator.family(), generator.family()])
    }

    pub fn text(&self) -> String {
        let mut text = format!(
            "type Id = 0..1;\ntype Cell = record {{ x: Id, y: bool }};\nconst table[a: Id, b: Id] = {TABLE:?};\n\
             const b0 = 0;\nmessage ping;\nmessage num(n: Id);\nmessage pos(c: Cell, o: Id?);\n\
             world {{ var poked: bool = false; event poke(k: Id) when not poked {{ poked := true; }} }}\n"
        );
        for (family, name) in self.0.iter().zip(["hub", "node[b0: Id]"]) {
            let word = |is_so, word| if is_so { word } else { "" };
            text += &format!(
                "{}agent {name} {{\n  inbox {}{}{};\n  var n: Id = 0;\n  var c: Cell = Cell(0, false);\n  \
                 var o: Id? = none;\n  var begun: bool = false;\n",
                word(family.is_interleaved, "fair interleaved "),
                family.size,
                word(family.is_lossy, " lossy"),
                word(family.is_unordered, " unordered"),
            );
            for (message, body) in &family.handlers {
                let count = MESSAGES[*message].1.len();
                let head = call(*message, (1..=count).map(|at| format!("b{at}")));
                text += &format!("  on {head} {{ {}}}\n", block(body, 1 + count));
            }
            text += &format!(
                "  program {{ if not begun {{ begun := true; {}}} }}\n}}\n",
                block(&family.opening, 1)
            );
        }
        text
    }
}

impl Generator {
    fn family(&mut self) -> Family {
        let handlers = Vec::from_iter((0..self.random.gen_range(1..=3)).map(|_| {
            let message = self.random.gen_range(0..3);
            (message, self.with(MESSAGES[message].1, |this| this.block(1)))
        }));
        let mut opening = Vec::from_iter(self.random.gen_bool(0.7).then(|| self.send()));
        opening.extend(self.block(2));
        let [is_interleaved, is_lossy, is_unordered] =
            [0.3, 0.4, 0.4].map(|chance| self.random.gen_bool(chance));
        Family {
            is_interleaved,
            size: self.random.gen_range(1..=4),
            is_lossy,
            is_unordered,
            handlers,
            opening,
        }
    }

    fn with<T>(&mut self, names: &[Type], make: impl FnOnce(&mut Self) -> T) -> T {
        self.names.extend(names);
        let made = make(self);
        self.names.truncate(self.names.len() - names.len());
        made
    }

    fn block(&mut self, depth: usize) -> Vec<Statement> {
        let mut all =
            Vec::from_iter((0..self.random.gen_range(1..=2)).map(|_| self.statement(depth)));
        if depth > 0 && self.random.gen_bool(0.2) {
            let ty = VARIABLES[self.random.gen_range(0..3)].1;
            let value = if ty == Type::Optional { Expr::Variable(2) } else { self.expr(ty, 1) };
            all.push(Statement::Let(value, self.with(&[ty], |this| this.block(depth - 1))));
        }
        all
    }

    fn statement(&mut self, depth: usize) -> Statement {
        let pair = [Type::Number; 2];
        let looped = |this: &mut Self| (this.expr(Type::Truth, 1), this.block(depth - 1));
        match self.random.gen_range(0..if depth == 0 { 7 } else { 12 }) {
            variable @ 0..=2 => Statement::Assign(variable, self.expr(VARIABLES[variable].1, 2)),
            3 => Statement::SetX(self.random.gen_bool(0.8).then(|| self.expr(Type::Number, 2))),
            4 => Statement::SetY(self.expr(Type::Truth, 2)),
            5 => Statement::Assign(2, self.expr(Type::Optional, 1)),
            6 | 7 => self.send(),
            8 => Statement::If(self.expr(Type::Truth, 2), self.block(depth - 1)),
            9 => Statement::Maybe(self.block(depth - 1)),
            kind => {
                let (filter, body) = self.with(&pair, looped);
                if kind == 10 {
                    Statement::For(filter, body)
                } else {
                    Statement::Choose(filter, body)
                }
            }
        }
    }

    fn send(&mut self) -> Statement {
        let message = self.random.gen_range(0..3);
        let arguments = MESSAGES[message].1.iter().map(|&ty| self.expr(ty, 1)).collect();
        let recipient = match self.random.gen_range(0..3) {
            0 => Recipient::Hub,
            1 => Recipient::Nodes,
            _ => Recipient::Node(self.expr(Type::Number, 1)),
        };
        Statement::Send(message, arguments, recipient)
    }

    fn leaf(&mut self, ty: Type) -> Expr {
        let (bit, truth) = (self.random.gen_range(0..2), self.random.r#gen());
        let mut options = vec![Expr::Constant(match ty {
            Type::Number => Value::Number(bit),
            Type::Truth => Value::Truth(truth),
            Type::Cell => Value::Cell(bit, truth),
            Type::Optional => Value::None,
        })];
        options.extend(VARIABLES.iter().position(|it| it.1 == ty).map(Expr::Variable));
        options.extend((0..self.names.len()).filter(|&at| self.names[at] == ty).map(Expr::Bound));
        options.extend((ty == Type::Truth).then(|| Expr::Received(self.random.gen_range(0..3))));
        options.choose(&mut self.random).cloned().unwrap_or(Expr::Bound(0))
    }

    fn exprs<const N: usize>(&mut self, types: [Type; N], depth: usize) -> Box<[Expr; N]> {
        Box::new(types.map(|ty| self.expr(ty, depth - 1)))
    }

    fn over(&mut self, words: [&'static str; 2], body: Type, depth: usize) -> Expr {
        let word = words[self.random.gen_range(0..2)];
        Expr::Over(
            word,
            self.with(&[Type::Number; 2], |this| this.exprs([Type::Truth, body], depth)),
        )
    }

    fn expr(&mut self, ty: Type, depth: usize) -> Expr {
        use Type::*;
        let own = || Expr::Variable(2);
        match (ty, self.random.gen_range(0..10)) {
            (_, kind) if depth == 0 || kind < 3 => self.leaf(ty),
            (Number, 3) if self.random.gen_bool(0.2) => Expr::Plain(own().into()),
            (Number, 3 | 4) => {
                let is_none = Expr::Equal([own(), Expr::Constant(Value::None)].into());
                Expr::If([is_none, self.leaf(Number), Expr::Plain(own().into())].into())
            }
            (Number, 5 | 6) => Expr::X(self.expr(Cell, depth - 1).into()),
            (Number, 7) => self.over(["min", "max"], Number, depth),
            (Number, 8) => self.over(["count", "count"], Truth, depth),
            (Number, _) => Expr::Table(self.exprs([Number; 2], depth)),
            (Truth, 3) => Expr::Y(self.expr(Cell, depth - 1).into()),
            (Truth, 4) => Expr::Not(self.expr(Truth, depth - 1).into()),
            (Truth, 5) => Expr::And(self.exprs([Truth; 2], depth)),
            (Truth, 6) => self.over(["forall", "exists"], Truth, depth),
            (Truth, 7) => Expr::Equal([own(), self.expr(Optional, depth - 1)].into()),
            (Truth, kind) => {
                Expr::Equal(self.exprs([if kind == 8 { Cell } else { Number }; 2], depth))
            }
            (Cell, 3..=7) => Expr::Cell(self.exprs([Number, Truth], depth)),
            (Optional, 3..=7) => self.expr(Number, depth - 1),
            (Cell | Optional, _) => Expr::If(self.exprs([Truth, ty, ty], depth)),
        }
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Value::None => write!(f, "none"),
            Value::Number(number) => write!(f, "{number}"),
            Value::Truth(truth) => write!(f, "{truth}"),
            Value::Cell(x, y) => write!(f, "Cell({x}, {y})"),
        }
    }
}

pub fn call(message: usize, arguments: impl Iterator<Item = String>) -> String {
    match (MESSAGES[message].0, Vec::from_iter(arguments).join(", ")) {
        (name, none) if none.is_empty() => name.to_owned(),
        (name, all) => format!("{name}({all})"),
    }
}

fn binders(filter: &Expr, names: usize) -> String {
    format!("b{names} in Id, b{} in b{names}..1 where {}", names + 1, show(filter, names + 2))
}

/// `names` is the number of those in scope.
fn block(statements: &[Statement], names: usize) -> String {
    let one = |statement: &Statement| match statement {
        Statement::Assign(at, value) => format!("{} := {}; ", VARIABLES[*at].0, show(value, names)),
        Statement::SetX(value) => {
            format!("c.x := {}; ", value.as_ref().map_or("any".to_owned(), |it| show(it, names)))
        }
        Statement::SetY(value) => format!("c.y := {}; ", show(value, names)),
        Statement::If(condition, body) => {
            format!("if {} {{ {}}} ", show(condition, names), block(body, names))
        }
        Statement::Maybe(body) => format!("maybe {{ {}}} ", block(body, names)),
        Statement::Let(value, rest) => {
            format!("let b{names} = {}; {}", show(value, names), block(rest, names + 1))
        }
        Statement::For(filter, body) => {
            format!("for {} {{ {}}} ", binders(filter, names), block(body, names + 2))
        }
        Statement::Choose(filter, body) => {
            format!("choose {} {{ {}}} ", binders(filter, names), block(body, names + 2))
        }
        Statement::Send(message, arguments, recipient) => {
            let to = match recipient {
                Recipient::Hub => "hub".to_owned(),
                Recipient::Nodes => "node".to_owned(),
                Recipient::Node(index) => format!("node[{}]", show(index, names)),
            };
            format!("send {} to {to}; ", call(*message, arguments.iter().map(|it| show(it, names))))
        }
    };
    statements.iter().map(one).collect()
}

fn show(expr: &Expr, names: usize) -> String {
    let part = |it: &Expr| show(it, names);
    match expr {
        Expr::Constant(value) => value.to_string(),
        Expr::Variable(at) => VARIABLES[*at].0.to_owned(),
        Expr::Bound(at) => format!("b{at}"),
        Expr::Plain(inner) => format!("({} + 0)", part(inner)),
        Expr::Cell(all) => format!("Cell({}, {})", part(&all[0]), part(&all[1])),
        Expr::X(cell) => format!("{}.x", part(cell)),
        Expr::Y(cell) => format!("{}.y", part(cell)),
        Expr::Table(all) => format!("table[{}, {}]", part(&all[0]), part(&all[1])),
        Expr::Equal(all) => format!("({} == {})", part(&all[0]), part(&all[1])),
        Expr::Not(inner) => format!("(not {})", part(inner)),
        Expr::And(all) => format!("({} and {})", part(&all[0]), part(&all[1])),
        Expr::If(all) => {
            format!("(if {} {{ {} }} else {{ {} }})", part(&all[0]), part(&all[1]), part(&all[2]))
        }
        Expr::Received(message) => format!("received({})", MESSAGES[*message].0),
        Expr::Over(word, all) => {
            let remainder = if *word == "count" { " mod 2" } else { "" };
            format!(
                "({word} {} {{ {} }}{remainder})",
                binders(&all[0], names),
                show(&all[1], names + 2)
            )
        }
    }
}
