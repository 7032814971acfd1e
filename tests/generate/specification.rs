//! Small random specifications, each a function of its seed.

#[path = "formula.rs"]
pub mod formula;

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub use formula::{Formula, Logic};

pub struct Specification {
    pub random: ChaCha8Rng,
    /// Without the questions.
    pub declarations: String,
    /// The names of the boolean params.
    pub switches: Vec<String>,
    pub agents: Vec<String>,
    /// The plain conditions that the questions use, by position.
    pub atoms: Vec<String>,
    pub questions: Vec<(String, Formula)>,
    world: Vec<Variable>,
    /// Conditions on the agents, as a question writes them.
    inner_life: Vec<String>,
    may_fault: bool,
}

#[derive(Clone)]
struct Variable {
    name: String,
    values: &'static [&'static str],
}

const TRUTH: &[&str] = &["false", "true"];
const NUMBERS: &[&str] = &["-1", "0", "1"];
const COLOURS: &[&str] = &["red", "green", "blue"];

impl Specification {
    pub fn new(seed: u64, may_fault: bool) -> Self {
        Self::with_params(seed, may_fault, seed as usize % 3)
    }

    pub fn with_params(seed: u64, may_fault: bool, params: usize) -> Self {
        let mut this = Self {
            random: ChaCha8Rng::seed_from_u64(seed),
            declarations: "type Colour = {red, green, blue};\n".to_owned(),
            switches: (0..params).map(|number| format!("p{number}")).collect(),
            agents: Vec::new(),
            atoms: Vec::new(),
            questions: Vec::new(),
            world: Vec::new(),
            inner_life: Vec::new(),
            may_fault,
        };
        this.declarations.extend(this.switches.iter().map(|name| format!("param {name}: bool;\n")));
        let agents = this.pick(&[0, 0, 1, 1, 1, 2]);
        this.add_world(agents);
        let turns = this.pick(&["", "", "", "interleaved ", "fair interleaved "]);
        ["ann", "bob"][..agents].iter().for_each(|name| this.add_agent(name, turns));
        for _ in 0..this.pick(&[0, 0, 0, 1, 1, 2]) {
            let (holds, when) = (this.condition(), this.comparison());
            let kind = this.pick(&[0, 1, 2]);
            this.declarations += &match kind {
                0 => format!("fairness {holds} or {when};\n"),
                1 => format!("fairness {holds} when {when};\n"),
                _ => format!("fairness {holds} or not previously({holds}) or {when};\n"),
            };
        }
        this
    }

    /// Adds so many questions in a logic, if it applies to this model.
    pub fn ask(&mut self, logic: Logic, count: usize) {
        for _ in (0..count)
            .filter(|_| logic != Logic::Knowledge || !self.agents.is_empty())
            .collect::<Vec<_>>()
        {
            let name = format!("{logic:?}_{}", self.questions.len()).to_lowercase();
            let formula = Formula::question(self, logic);
            self.questions.push((name, formula));
        }
    }

    pub fn text(&self) -> String {
        let question = |(name, formula): &(String, Formula)| match formula {
            Formula::Reach(goal) => format!("reach {name}: {};\n", goal.text(self)),
            _ => format!("query {name}: {};\n", formula.text(self)),
        };
        self.declarations.clone() + &self.questions.iter().map(question).collect::<String>()
    }

    /// Adds a condition on a tick, and gives its position. Between ticks it must not look back.
    pub fn atom(&mut self, may_look_back: bool) -> usize {
        let (one, other) = (self.fact(), self.fact());
        let atom = match self.random.gen_range(0..if may_look_back { 14 } else { 9 }) {
            0 => format!("{one} and {other}"),
            1 => format!("{one} or {other}"),
            9 => format!("once({one})"),
            10 => format!("previously({one})"),
            11 => format!("({one}) since ({other})"),
            _ => one,
        };
        self.atoms.push(atom);
        self.atoms.len() - 1
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.random.gen_range(0..options.len())].clone()
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.random.gen_bool(probability)
    }

    fn add_world(&mut self, agents: usize) {
        let mut kinds = [("a", TRUTH), ("b", TRUTH), ("n", NUMBERS), ("c", COLOURS), ("f", TRUTH)];
        kinds.shuffle(&mut self.random);
        let mut text = "world {\n".to_owned();
        for (name, values) in kinds.into_iter().take(if agents == 0 { 3 } else { 2 }) {
            let start = match self.pick(&[0, 1, 1, 1, 2]) {
                0 => "any".to_owned(),
                2 if values == TRUTH && !self.switches.is_empty() => {
                    self.pick(&self.switches.clone())
                }
                _ => self.pick(values).to_owned(),
            };
            let (cells, declared) = match name {
                "f" => (vec!["f[0]", "f[1]"], "f[i: 0..1]: bool"),
                "n" => (vec![name], "n: -1..1"),
                "c" => (vec![name], "c: Colour"),
                _ => (vec![name], &*format!("{name}: bool")),
            };
            text += &format!("  var {declared} = {start};\n");
            self.world.extend(cells.iter().map(|cell| Variable { name: cell.to_string(), values }));
            if start == "any" && self.chance(0.5) {
                text +=
                    &format!("  init {} != {} or {};\n", cells[0], values[0], self.comparison());
            }
        }
        for number in 0..self.random.gen_range(usize::from(agents == 0)..4) {
            let (fair, guard, body) = (
                self.pick(&["", "fair ", "", "fair ", "urgent ", "fair urgent "]),
                self.condition(),
                self.block(2),
            );
            let moment = self.pick(&["", "", "", "before"]);
            text += &format!("  {fair}event e{number} when {moment}({guard}) {{ {body} }}\n");
        }
        if self.chance(0.35) {
            let (then, earlier) = (self.block(1), self.comparison());
            let guard = self.pick(&["before", "once", ""]);
            text += &format!("  every tick {{ if {guard}({earlier}) {{ {then} }} }}\n");
        }
        self.declarations += &(text + "}\n");
    }

    fn add_agent(&mut self, name: &str, turns: &str) {
        let seen = self.pick(&self.world.clone());
        let array = seen.name.split('[').next().unwrap_or_default();
        let mode = match self.pick(&[0, 1, 2, 3, 3]) {
            0 => String::new(),
            1 if array == seen.name => " unreliably".to_owned(),
            2 if seen.values == TRUTH && array == seen.name => " noisily".to_owned(),
            _ => format!(" when {}", self.condition()),
        };
        let mut text = format!("{turns}agent {name} {{\n  sees {array}{mode};\n");
        let mut cues = vec![format!("sensed({})", seen.name)];
        cues.extend(seen.values.iter().map(|value| format!("observed({} == {value})", seen.name)));
        self.inner_life.extend(cues.iter().map(|cue| format!("{name}.{cue}")));
        self.inner_life.push(format!("{name}.performs(go)"));
        text += &format!("  action go when {} {{ {} }}\n", self.condition(), self.block(1));
        let (cue, other) = (self.pick(&cues), self.pick(&cues));
        match self.random.gen_range(0..if turns.is_empty() { 7 } else { 4 }) {
            0 => text += &format!("  program {{ if {cue} {{ maybe {{ do go; }} }} }}\n"),
            1 => {
                text += &format!(
                    "  request task when {cue};\n  plan task {{ await {other}; do go; }}\n"
                );
                self.inner_life.push(format!("{name}.pursues(task)"));
            }
            2 | 3 => {
                text += "  var keen: bool = false;\n";
                text += &format!(
                    "  program {{ if {cue} {{ keen := not keen; }} if keen and not {other} {{ do go; }} }}\n"
                );
                self.inner_life.extend([format!("{name}.keen"), format!("not {name}.keen")]);
            }
            _ => {
                let (past, delay) =
                    (self.pick(&["", "once", "previously"]), self.pick(&["0", "1", "1..2", "1.."]));
                text += &format!("  behaviour react when {past}({cue}) do go after {delay};\n");
            }
        }
        self.declarations += &(text + "}\n");
        self.agents.push(name.to_owned());
    }

    fn block(&mut self, depth: usize) -> String {
        let statements: Vec<_> =
            (0..self.pick(&[1, 1, 2])).map(|_| self.statement(depth)).collect();
        statements.join(" ")
    }

    fn statement(&mut self, depth: usize) -> String {
        if depth == 0 || self.chance(0.65) {
            return self.assignment();
        }
        let (one, other) = (self.block(depth - 1), self.block(depth - 1));
        let (guard, second) = (self.condition(), self.condition());
        match self.random.gen_range(0..6) {
            0 => format!("if {guard} {{ {one} }} else {{ {other} }}"),
            1 => format!("maybe {{ {one} }}"),
            2 => format!("choose {{ {guard} => {{ {one} }} {second} => {{ {other} }} }}"),
            3 => format!("choose {{ {guard} => {{ {one} }} else => {{ {other} }} }}"),
            4 => format!("random {{ 0.25 => {{ {one} }} else => {{ {other} }} }}"),
            _ => {
                let old = format!("old{}", self.random.gen_range(0..1_000_000));
                format!("let {old} = {guard}; {one} if {old} {{ {other} }}")
            }
        }
    }

    fn assignment(&mut self) -> String {
        let Variable { name, values } = self.pick(&self.world.clone());
        let has_index = self.world.iter().any(|variable| variable.values == NUMBERS);
        match (self.random.gen_range(0..8), values) {
            (0, _) => format!("{name} := any;"),
            (1..=3, NUMBERS) if self.may_fault => format!("n := n {} 1;", self.pick(&["+", "-"])),
            (1..=3, NUMBERS) => "n := (n + 2) mod 3 - 1;".to_owned(),
            (4, NUMBERS) => "n := min(n + 1, 1);".to_owned(),
            (1 | 2, TRUTH) if name.starts_with('f') && has_index => {
                format!(
                    "f[{}] := {};",
                    if self.may_fault { "n" } else { "abs(n)" },
                    self.comparison()
                )
            }
            (1..=3, TRUTH) => format!("{name} := not {name};"),
            (4, TRUTH) => format!("{name} := {};", self.condition()),
            _ => format!("{name} := {};", self.pick(values)),
        }
    }

    /// On the world and the params.
    fn condition(&mut self) -> String {
        let other = if !self.switches.is_empty() && self.chance(0.6) {
            format!("{}{}", self.pick(&["", "not "]), self.pick(&self.switches.clone()))
        } else {
            self.comparison()
        };
        match self.random.gen_range(0..6) {
            0 => "true".to_owned(),
            1 => format!("({} and {other})", self.comparison()),
            2 | 3 => format!("({} or {other})", self.comparison()),
            _ => self.comparison(),
        }
    }

    fn fact(&mut self) -> String {
        if !self.inner_life.is_empty() && self.chance(0.35) {
            self.pick(&self.inner_life.clone())
        } else {
            self.comparison()
        }
    }

    pub fn comparison(&mut self) -> String {
        let Variable { name, values } = self.pick(&self.world.clone());
        format!("{name} {} {}", self.pick(&["==", "!="]), self.pick(values))
    }
}
