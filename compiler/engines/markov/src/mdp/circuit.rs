//! Weights as formulas over the weights of `random` arms, so that they can be worked out again.

use agentc_rules::Real;
use num_bigint::BigInt;
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;

/// A gate's position in its circuit.
pub type Weight = u32;

pub const ONE: Weight = 0;

/// Operands come before their users, and every value is positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    One,
    /// A position in [`Weights`](super::Weights).
    Arm(u32),
    Product(Weight, Weight),
    Sum(Weight, Weight),
    Ratio(Weight, Weight),
}

#[derive(Clone)]
pub struct Circuit {
    pub gates: Vec<Gate>,
    known: FxHashMap<Gate, Weight>,
    /// The latest product or sum for each remainder of its operands. Most ticks draw with the same few weights.
    recent: [Weight; RECENT],
}

const RECENT: usize = 256;

impl Circuit {
    pub fn new() -> Self {
        Self { gates: vec![Gate::One], known: FxHashMap::default(), recent: [ONE; RECENT] }
    }

    #[inline]
    pub fn gate(&mut self, gate: Gate) -> Weight {
        match gate {
            Gate::Product(ONE, other) | Gate::Product(other, ONE) | Gate::Ratio(other, ONE) => {
                other
            }
            Gate::Ratio(a, b) if a == b => ONE,
            Gate::Product(a, b) | Gate::Sum(a, b) => {
                let at = (a as usize * 17 + b as usize) % RECENT;
                if self.gates[self.recent[at] as usize] != gate {
                    self.recent[at] = self.find_or_add(gate);
                }
                self.recent[at]
            }
            _ => self.find_or_add(gate),
        }
    }

    fn find_or_add(&mut self, gate: Gate) -> Weight {
        *self.known.entry(gate).or_insert_with(|| {
            self.gates.push(gate);
            self.gates.len() as Weight - 1
        })
    }
}

/// A circuit that names equal weights alike.
pub struct SharedCircuit {
    pub circuit: Circuit,
    pub weights: Vec<Real>,
    known: FxHashMap<(BigInt, BigInt), Weight>,
}

impl SharedCircuit {
    pub fn new() -> Self {
        Self {
            circuit: Circuit::new(),
            weights: Vec::new(),
            known: FxHashMap::from_iter([((1.into(), 1.into()), ONE)]),
        }
    }

    pub fn name(&mut self, weight: &Real) -> Weight {
        *self.known.entry(weight.clone().into_raw()).or_insert_with(|| {
            self.weights.push(weight.clone());
            self.circuit.gate(Gate::Arm(self.weights.len() as u32 - 1))
        })
    }

    /// Extends `names`, which has this circuit's gate for each of another's.
    pub fn adopt(&mut self, gates: &[Gate], weights: &[Real], names: &mut Vec<Weight>) {
        for &gate in &gates[names.len()..] {
            let own = |weight: Weight| names[weight as usize];
            names.push(match gate {
                Gate::One => ONE,
                Gate::Arm(at) => self.name(&weights[at as usize]),
                Gate::Product(a, b) => self.circuit.gate(Gate::Product(own(a), own(b))),
                Gate::Sum(a, b) => self.circuit.gate(Gate::Sum(own(a), own(b))),
                Gate::Ratio(a, b) => self.circuit.gate(Gate::Ratio(own(a), own(b))),
            });
        }
    }
}

/// The value of each gate, with one rounding for each.
pub fn evaluate(gates: &[Gate], arms: &[Real]) -> Vec<Wide> {
    let mut values: Vec<Wide> = Vec::with_capacity(gates.len());
    for gate in gates {
        let value = |weight: Weight| values[weight as usize];
        values.push(match *gate {
            Gate::One => Wide::ONE,
            Gate::Arm(at) => Wide::of(&arms[at as usize]),
            Gate::Product(a, b) => value(a).times(value(b)),
            Gate::Sum(a, b) => value(a).plus(value(b)),
            Gate::Ratio(a, b) => value(a).over(value(b)),
        });
    }
    values
}

/// A positive double times a power of 2^256. It cannot underflow, so each operation has a double's
/// relative error however unlikely a path is.
#[derive(Clone, Copy, Debug)]
pub struct Wide {
    /// Between 2^-128 and 2^128.
    fraction: f64,
    scale: i64,
}

const fn two_to(exponent: i64) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

impl Wide {
    pub const ONE: Wide = Wide { fraction: 1.0, scale: 0 };

    fn new(fraction: f64, scale: i64) -> Self {
        if fraction < two_to(-128) {
            Self { fraction: fraction * two_to(256), scale: scale - 1 }
        } else if fraction > two_to(128) {
            Self { fraction: fraction * two_to(-256), scale: scale + 1 }
        } else {
            Self { fraction, scale }
        }
    }

    fn of(value: &Real) -> Self {
        let steps = (value.numer().bits() as i64 - value.denom().bits() as i64) / 256;
        let fraction = match steps {
            0 => value.to_f64(),
            _ => (value / Real::from_integer(2.into()).pow(256 * steps as i32)).to_f64(),
        };
        Self::new(fraction.unwrap_or(1.0), steps)
    }

    pub fn times(self, other: Self) -> Self {
        Self::new(self.fraction * other.fraction, self.scale + other.scale)
    }

    pub fn over(self, other: Self) -> Self {
        Self::new(self.fraction / other.fraction, self.scale - other.scale)
    }

    pub fn plus(self, other: Self) -> Self {
        let (large, small) = if self.scale >= other.scale { (self, other) } else { (other, self) };
        match large.scale - small.scale {
            0 => Self::new(large.fraction + small.fraction, large.scale),
            1 => Self::new(large.fraction + small.fraction * two_to(-256), large.scale),
            _ => large,
        }
    }

    /// A value above 2^640 may be wrong, but stays above that. One below 2^-896 may become 0.
    pub fn float(self) -> f64 {
        if self.scale < -3 { 0.0 } else { self.fraction * two_to(256 * self.scale.min(3)) }
    }
}
