//! The part of a tape that some results need, as straight code.

use rustc_hash::FxHashMap;

use crate::{Operator, Tape, Term};

/// Its slots hold the arguments, then the constants, then the result of each instruction.
pub struct Function {
    arguments: usize,
    constants: Vec<f64>,
    code: Vec<(Operator, u32, u32)>,
    /// How much of the code the value needs. The rest is for the other results alone.
    for_value: usize,
    value: u32,
    others: Vec<u32>,
    /// Whether the value reads each argument.
    pub reads: Vec<bool>,
    /// The slots of the comparisons and roundings that the value needs.
    steps: Vec<u32>,
}

/// Room for one evaluation, which keeps its results.
#[derive(Default)]
pub struct Scratch {
    slots: Vec<f64>,
    adjoints: Vec<f64>,
}

const UNUSED: u32 = u32::MAX;

impl Function {
    /// No result may be [`Term::UNKNOWN`].
    pub fn new(tape: &Tape, arguments: usize, value: Term, others: &[Term]) -> Self {
        let (entries, mut constants) = (&tape.entries, FxHashMap::default());
        // 2 if the value needs an entry, and 1 if only the others do.
        let mut needs = vec![0_u8; entries.len()];
        let mut need = |needs: &mut [u8], term: Term, level| match term.place() {
            Some(place) => needs[place] = needs[place].max(level),
            None => {
                let next = (arguments + constants.len()) as u32;
                constants.entry(term).or_insert(next);
            }
        };
        need(&mut needs, value, 2);
        others.iter().for_each(|&other| need(&mut needs, other, 1));
        for (place, &(_, a, b)) in entries.iter().enumerate().rev() {
            if let level @ 1.. = needs[place] {
                need(&mut needs, a, level);
                need(&mut needs, b, level);
            }
        }
        let (mut slots, mut code, mut for_value) = (vec![UNUSED; entries.len()], Vec::new(), 0);
        let slot = |slots: &[u32], term: Term| {
            term.place().map_or_else(|| constants[&term], |place| slots[place])
        };
        let mut reads = vec![false; arguments];
        for level in [2, 1] {
            for_value = code.len();
            for (place, &(operator, a, b)) in
                entries.iter().enumerate().filter(|(place, _)| needs[*place] == level)
            {
                slots[place] = match (operator, a.value()) {
                    (Operator::Input, Some(position)) => {
                        reads[position as usize] |= level == 2;
                        position as u32
                    }
                    _ => {
                        code.push((operator, slot(&slots, a), slot(&slots, b)));
                        (arguments + constants.len() + code.len() - 1) as u32
                    }
                };
            }
        }
        let (value, others) =
            (slot(&slots, value), others.iter().map(|&it| slot(&slots, it)).collect());
        let mut listed = vec![0.0; constants.len()];
        for (term, &at) in &constants {
            listed[at as usize - arguments] = term.value().unwrap_or(f64::NAN);
        }
        let numbered = ((arguments + constants.len()) as u32..).zip(&code[..for_value]);
        let steps =
            numbered.filter(|(_, (operator, ..))| operator.leaps()).map(|(slot, _)| slot).collect();
        Self { arguments, constants: listed, code, for_value, value, others, reads, steps }
    }

    /// No probability counts as less than `floor`, so that a search can cross a place where one is 0.
    pub fn value(&self, arguments: &[f64], floor: f64, scratch: &mut Scratch) -> f64 {
        let (slots, first) = (&mut scratch.slots, self.arguments + self.constants.len());
        slots.resize(first + self.code.len(), 0.0);
        slots[..self.arguments].copy_from_slice(arguments);
        slots[self.arguments..first].copy_from_slice(&self.constants);
        for (at, &(operator, a, b)) in (first..).zip(&self.code) {
            let (a, b) = (slots[a as usize], slots[b as usize]);
            slots[at] =
                if operator == Operator::Log && a < floor { floor.ln() } else { operator.of(a, b) };
        }
        slots[self.value as usize]
    }

    /// Whether some comparison or rounding on which the value depends differs between these arguments.
    pub fn leaps_between(&self, points: impl Iterator<Item = Vec<f64>>) -> bool {
        let mut scratch = Scratch::default();
        let mut patterns = points.take_while(|_| !self.steps.is_empty()).map(|arguments| {
            self.value(&arguments, 0.0, &mut scratch);
            Vec::from_iter(self.steps.iter().map(|&slot| scratch.slots[slot as usize].to_bits()))
        });
        patterns.next().is_some_and(|first| patterns.any(|other| other != first))
    }

    /// After [`Self::value`], the other results in order.
    pub fn others(&self, scratch: &Scratch) -> impl Iterator<Item = f64> {
        self.others.iter().map(|&slot| scratch.slots[slot as usize])
    }

    /// After [`Self::value`], its derivative by each argument, in one backward pass.
    pub fn gradient(&self, Scratch { slots, adjoints }: &mut Scratch) -> Vec<f64> {
        let first = self.arguments + self.constants.len();
        adjoints.clear();
        adjoints.resize(first + self.for_value, 0.0);
        adjoints[self.value as usize] = 1.0;
        for (at, &(operator, a, b)) in self.code[..self.for_value].iter().enumerate().rev() {
            let (adjoint, a, b) = (adjoints[first + at], a as usize, b as usize);
            if adjoint != 0.0 {
                let slopes = operator.slopes(slots[a], slots[b], slots[first + at]);
                adjoints[a] += adjoint * slopes[0];
                adjoints[b] += adjoint * slopes[1];
            }
        }
        adjoints[..self.arguments].to_vec()
    }
}

#[cfg(test)]
mod tests {
    use agentc_rules::Elementary::{Exp, Ln, Logistic, Sqrt};

    use super::*;

    #[test]
    fn each_derivative_is_the_limit_of_differences() {
        use Operator::*;
        let unary =
            [Abs, Log, Elementary(Exp), Elementary(Ln), Elementary(Sqrt), Elementary(Logistic)];
        for operator in
            [Add, Subtract, Multiply, Divide, Min, Max, Pow, AddLogs].into_iter().chain(unary)
        {
            let mut tape = Tape::default();
            let (a, b) = (tape.input(0), tape.input(1));
            let inner = tape.binary(operator, a, b);
            let value = tape.binary(Multiply, inner, a);
            let (function, scratch) =
                (Function::new(&tape, 2, value, &[]), &mut Scratch::default());
            let at = |a: f64, b: f64| operator.of(a, b) * a;
            assert_eq!(function.value(&[0.7, 1.9], 0.0, scratch), at(0.7, 1.9));
            let differences =
                [at(0.7001, 1.9) - at(0.6999, 1.9), at(0.7, 1.9001) - at(0.7, 1.8999)];
            for (slope, difference) in function.gradient(scratch).into_iter().zip(differences) {
                assert!((slope - difference / 0.0002).abs() < 1e-6, "{operator:?}");
            }
        }
    }
}
