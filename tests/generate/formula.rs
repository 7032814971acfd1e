//! Random questions, kept as trees so that a test can evaluate them without the compiler.

use rand::Rng;

use super::Specification;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    Reach,
    Ctl,
    Ltl,
    Knowledge,
    Phases,
}

#[derive(Clone, Debug)]
pub enum Formula {
    Atom(usize),
    Reach(Box<Formula>),
    /// `not`, or an operator of CTL or LTL, by its name.
    Unary(&'static str, Box<Formula>),
    /// A connective, `until`, `AU` or `EU`.
    Binary(&'static str, Box<Formula>, Box<Formula>),
    Within(usize, Box<Formula>),
    /// `knows`, `common` or `distributed`, with the positions of the agents.
    Knowledge(&'static str, Vec<usize>, Box<Formula>),
    Necessarily(Path, Box<Formula>),
    Possibly(Path, Box<Formula>),
}

#[derive(Clone, Debug)]
pub enum Path {
    /// `act`, `obs`, `inf` or `any`
    Phase(&'static str),
    Sequence(Vec<Path>),
    Either(Box<Path>, Box<Path>),
    Repeat(Box<Path>),
}

const CONNECTIVES: [&str; 5] = ["and", "or", "->", "->", "<->"];
const CTL: [&str; 8] = ["AG", "AG", "AF", "AF", "AX", "EG", "EF", "EX"];
const LTL: [&str; 5] = ["always", "always", "eventually", "eventually", "next"];

impl Formula {
    pub(super) fn question(spec: &mut Specification, logic: Logic) -> Self {
        match logic {
            Logic::Reach => Formula::Reach(Formula::Atom(spec.atom(true)).into()),
            Logic::Knowledge => {
                let (outer, inner) =
                    (spec.pick(&["AG", "EF", "AF", "always"]), Self::operator(spec, logic, 2));
                let premise = Formula::Atom(spec.atom(true)).into();
                Formula::Unary(
                    outer,
                    Formula::Binary(spec.pick(&CONNECTIVES), premise, inner.into()).into(),
                )
            }
            Logic::Ctl | Logic::Ltl | Logic::Phases => Self::operator(spec, logic, 3),
        }
    }

    fn any(spec: &mut Specification, logic: Logic, depth: usize) -> Box<Self> {
        Box::new(match spec.random.gen_range(0..if depth == 0 { 1 } else { 9 }) {
            0 | 1 => Formula::Atom(spec.atom(logic != Logic::Phases)),
            2 => Formula::Unary("not", Self::any(spec, logic, depth - 1)),
            3..=5 => {
                let (a, b) = (Self::any(spec, logic, depth - 1), Self::any(spec, logic, depth - 1));
                Formula::Binary(spec.pick(&CONNECTIVES), a, b)
            }
            _ => Self::operator(spec, logic, depth),
        })
    }

    fn operator(spec: &mut Specification, logic: Logic, depth: usize) -> Self {
        let (a, kind) = (Self::any(spec, logic, depth - 1), spec.random.gen_range(0..10));
        match (logic, kind) {
            (Logic::Ltl, 0) => Formula::Within(spec.random.gen_range(0..4), a),
            (Logic::Ltl, 1 | 2) => Formula::Binary("until", a, Self::any(spec, logic, depth - 1)),
            (Logic::Ltl, _) => Formula::Unary(spec.pick(&LTL), a),
            (Logic::Knowledge, _) => {
                let (one, all) =
                    (spec.random.gen_range(0..spec.agents.len()), (0..spec.agents.len()).collect());
                match kind {
                    0..=4 => Formula::Knowledge("knows", vec![one], a),
                    5..=7 => Formula::Knowledge("common", all, a),
                    _ => Formula::Knowledge("distributed", all, a),
                }
            }
            (Logic::Phases, 0..=4) => Formula::Necessarily(Path::leading(spec), a),
            (Logic::Phases, _) => Formula::Possibly(Path::leading(spec), a),
            (_, 0 | 1) => {
                Formula::Binary(spec.pick(&["AU", "EU"]), a, Self::any(spec, logic, depth - 1))
            }
            _ => Formula::Unary(spec.pick(&CTL), a),
        }
    }

    pub fn text(&self, spec: &Specification) -> String {
        let inner = |formula: &Formula| format!("({})", formula.text(spec));
        match self {
            Formula::Atom(atom) => spec.atoms[*atom].clone(),
            Formula::Reach(goal) => goal.text(spec),
            Formula::Unary(name, a) => format!("{name}{}", inner(a)),
            Formula::Binary(name @ ("AU" | "EU"), a, b) => {
                format!("{name}({}, {})", inner(a), inner(b))
            }
            Formula::Binary(name, a, b) => format!("{} {name} {}", inner(a), inner(b)),
            Formula::Within(ticks, a) => format!("eventually({}, {ticks})", inner(a)),
            Formula::Knowledge("knows", who, a) => {
                format!("{}.knows{}", spec.agents[who[0]], inner(a))
            }
            Formula::Knowledge(name, _, a) => {
                format!("{name}({}, {})", inner(a), spec.agents.join(", "))
            }
            Formula::Necessarily(path, a) => format!("[{}] {}", path.text(), inner(a)),
            Formula::Possibly(path, a) => format!("<{}> {}", path.text(), inner(a)),
        }
    }
}

impl Path {
    /// Most programs begin so that they can step wherever they stand.
    fn leading(spec: &mut Specification) -> Self {
        let (any, rest) = (Path::Phase("any"), Self::any(spec, 2));
        match spec.random.gen_range(0..4) {
            0 => Path::Sequence(vec![Path::Repeat(any.into()), rest]),
            1 => Path::Sequence(vec![any, rest]),
            _ => rest,
        }
    }

    fn any(spec: &mut Specification, depth: usize) -> Self {
        let tick = || ["act", "obs", "inf"].map(Path::Phase).to_vec();
        match spec.random.gen_range(0..if depth == 0 { 3 } else { 9 }) {
            0 | 1 => Path::Phase(spec.pick(&["act", "obs", "inf", "any", "any"])),
            2 => Path::Sequence(tick()),
            3 | 4 => Path::Sequence(vec![Self::any(spec, depth - 1), Self::any(spec, depth - 1)]),
            5 => Path::Either(Self::any(spec, depth - 1).into(), Self::any(spec, depth - 1).into()),
            _ => Path::Repeat(Self::any(spec, depth - 1).into()),
        }
    }

    fn text(&self) -> String {
        match self {
            Path::Phase(name) => (*name).to_owned(),
            Path::Sequence(parts) => {
                format!("({})", parts.iter().map(Path::text).collect::<Vec<_>>().join("; "))
            }
            Path::Either(a, b) => format!("({} | {})", a.text(), b.text()),
            Path::Repeat(inner) => format!("({})*", inner.text()),
        }
    }
}
