//! Integer arithmetic on vectors of bits.

use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};

use super::{Bit, Gates};

/// The integer `min + bits`, which is at most `max` in every state within the domains. Adding a
/// constant therefore costs nothing, and nothing ever overflows.
#[derive(Clone)]
pub(super) struct Word<B> {
    /// Unsigned, the least significant first, and just enough for `max - min`.
    pub bits: Vec<B>,
    pub min: BigInt,
    pub max: BigInt,
}

impl<B: Bit> Word<B> {
    pub fn constant(value: impl Into<BigInt>) -> Self {
        let value = value.into();
        Self { bits: Vec::new(), min: value.clone(), max: value }
    }

    pub fn truth(bit: B) -> Self {
        Self { bits: vec![bit], min: BigInt::zero(), max: BigInt::one() }
    }

    pub fn as_constant(&self) -> Option<&BigInt> {
        self.bits.is_empty().then_some(&self.min)
    }

    pub fn plus(mut self, constant: &BigInt) -> Self {
        self.min += constant;
        self.max += constant;
        self
    }
}

fn width(min: &BigInt, max: &BigInt) -> usize {
    (max - min).bits() as usize
}

impl<G: Gates> Words for G {}

pub(super) trait Words: Gates {
    /// `a + b` modulo `2^width`.
    fn add_bits(self, a: &[Self::Bit], b: &[Self::Bit], width: usize) -> Vec<Self::Bit> {
        let zero = self.constant(false);
        let mut carry = zero.clone();
        let sum = |at: usize| {
            let (a, b) = (a.get(at).unwrap_or(&zero), b.get(at).unwrap_or(&zero));
            let differ = self.xor(a, b);
            let bit = self.xor(&differ, &carry);
            if at + 1 < width {
                carry = self.if_else(&differ, &carry, a);
            }
            bit
        };
        (0..width).map(sum).collect()
    }

    /// `bits + constant` modulo `2^width`.
    fn shift_bits(self, bits: &[Self::Bit], constant: &BigInt, width: usize) -> Vec<Self::Bit> {
        let constant: Vec<Self::Bit> =
            (0..width as u64).map(|at| self.constant(constant.bit(at))).collect();
        self.add_bits(bits, &constant, width)
    }

    /// The same number with other bounds. It is meaningless in states where it lies outside them.
    fn bounded(self, a: &Word<Self::Bit>, min: BigInt, max: BigInt) -> Word<Self::Bit> {
        Word { bits: self.shift_bits(&a.bits, &(&a.min - &min), width(&min, &max)), min, max }
    }

    fn aligned(self, a: &Word<Self::Bit>, b: &Word<Self::Bit>) -> [Word<Self::Bit>; 2] {
        let (min, max) = ((&a.min).min(&b.min), (&a.max).max(&b.max));
        [a, b].map(|word| self.bounded(word, min.clone(), max.clone()))
    }

    fn add(self, a: &Word<Self::Bit>, b: &Word<Self::Bit>) -> Word<Self::Bit> {
        let (min, max) = (&a.min + &b.min, &a.max + &b.max);
        Word { bits: self.add_bits(&a.bits, &b.bits, width(&min, &max)), min, max }
    }

    fn negate(self, a: &Word<Self::Bit>) -> Word<Self::Bit> {
        let flipped: Vec<Self::Bit> = a.bits.iter().map(Bit::negated).collect();
        let bits = self.shift_bits(&flipped, &(&a.max - &a.min + 1), flipped.len());
        Word { bits, min: -&a.max, max: -&a.min }
    }

    fn absolute(self, a: &Word<Self::Bit>) -> Word<Self::Bit> {
        if !a.min.is_negative() {
            return a.clone();
        }
        let either = self.choose(&self.less(a, &Word::constant(0)), &self.negate(a), a);
        self.bounded(&either, BigInt::zero(), either.max.clone())
    }

    fn choose(
        self,
        condition: &Self::Bit,
        a: &Word<Self::Bit>,
        b: &Word<Self::Bit>,
    ) -> Word<Self::Bit> {
        if let Some(value) = condition.as_bool() {
            return if value { a } else { b }.clone();
        }
        let [a, b] = self.aligned(a, b);
        let bits = a.bits.iter().zip(&b.bits).map(|(a, b)| self.if_else(condition, a, b));
        Word { bits: bits.collect(), ..b }
    }

    fn equal(self, a: &Word<Self::Bit>, b: &Word<Self::Bit>) -> Self::Bit {
        if a.max < b.min || b.max < a.min {
            return self.constant(false);
        }
        let [a, b] = self.aligned(a, b);
        let pairs = a.bits.iter().zip(&b.bits);
        pairs.fold(self.constant(true), |same, (a, b)| self.and(&same, &self.iff(a, b)))
    }

    fn less(self, a: &Word<Self::Bit>, b: &Word<Self::Bit>) -> Self::Bit {
        if a.max < b.min || b.max <= a.min {
            return self.constant(a.max < b.min);
        }
        let [a, b] = self.aligned(a, b);
        let pairs = a.bits.iter().zip(&b.bits);
        pairs.fold(self.constant(false), |lower, (a, b)| self.if_else(&self.xor(a, b), b, &lower))
    }

    /// The product of two unsigned vectors, which is at most `max`.
    fn multiply_bits(self, a: &[Self::Bit], b: &[Self::Bit], max: BigInt) -> Word<Self::Bit> {
        let width = max.bits() as usize;
        let mut total = vec![self.constant(false); width];
        for (shift, bit) in b.iter().enumerate().take(width).filter(|(_, bit)| !bit.is_false()) {
            let row: Vec<Self::Bit> = a.iter().map(|a| self.and(a, bit)).collect();
            let upper = self.add_bits(&total[shift..], &row, width - shift);
            total.splice(shift.., upper);
        }
        Word { bits: total, min: BigInt::zero(), max }
    }

    fn scale(self, a: &Word<Self::Bit>, factor: &BigInt) -> Word<Self::Bit> {
        if factor.is_one() {
            return a.clone();
        }
        let size = factor.abs();
        let digits = self.shift_bits(&[], &size, size.bits() as usize);
        let product = self.multiply_bits(&a.bits, &digits, (&a.max - &a.min) * &size);
        let product = product.plus(&(&a.min * &size));
        if factor.is_negative() { self.negate(&product) } else { product }
    }

    fn multiply(self, a: &Word<Self::Bit>, b: &Word<Self::Bit>) -> Word<Self::Bit> {
        match (a.as_constant(), b.as_constant()) {
            (Some(factor), _) => self.scale(b, factor),
            (_, Some(factor)) => self.scale(a, factor),
            (None, None) => {
                let spans = (&a.max - &a.min) * (&b.max - &b.min);
                let cross = self.add(&self.scale(a, &b.min), &self.scale(b, &a.min));
                let total = self.add(&self.multiply_bits(&a.bits, &b.bits, spans), &cross);
                let corners = [&a.min * &b.min, &a.min * &b.max, &a.max * &b.min, &a.max * &b.max];
                let [min, .., max] = {
                    let mut corners = corners;
                    corners.sort();
                    corners
                };
                self.bounded(&total.plus(&-(&a.min * &b.min)), min, max)
            }
        }
    }

    /// The Euclidean quotient and remainder, which are both 0 where the divisor is.
    fn divide(self, a: &Word<Self::Bit>, b: &Word<Self::Bit>) -> [Word<Self::Bit>; 2] {
        let (zero, minus_one) = (Word::constant(0), -BigInt::one());
        let size = self.absolute(b);
        // If -a - 1 = q * size + r, then a = (-q - 1) * size + (size - 1 - r).
        let mirror = |word: &Word<Self::Bit>| self.negate(word).plus(&minus_one);
        let negative = self.less(a, &zero);
        let [quotient, rest] = self.long_division(&self.choose(&negative, &mirror(a), a), &size);
        let quotient = self.choose(&negative, &mirror(&quotient), &quotient);
        let rest = if negative.is_false() {
            rest
        } else {
            let either = self.choose(&negative, &self.add(&size, &mirror(&rest)), &rest);
            self.bounded(&either, BigInt::zero(), (&size.max + &minus_one).max(BigInt::zero()))
        };
        let quotient = self.choose(&self.less(b, &zero), &self.negate(&quotient), &quotient);
        let undefined = self.equal(b, &zero);
        [quotient, rest].map(|word| self.choose(&undefined, &zero, &word))
    }

    /// Meaningful where `a` is not negative and `b` is positive.
    fn long_division(self, a: &Word<Self::Bit>, b: &Word<Self::Bit>) -> [Word<Self::Bit>; 2] {
        let zero = BigInt::zero;
        let a = self.bounded(a, zero(), a.max.clone().max(zero()));
        let largest_rest = (&b.max - BigInt::one()).max(zero());
        let minus_b = self.negate(b);
        let (mut digits, mut rest) = (Vec::new(), Word::constant(0));
        for bit in a.bits.iter().rev() {
            rest.bits.insert(0, bit.clone());
            rest.max = rest.max * 2 + 1;
            let small = self.less(&rest, b);
            let reduced = self.choose(&small, &rest, &self.add(&rest, &minus_b));
            rest = self.bounded(&reduced, zero(), rest.max.min(largest_rest.clone()));
            digits.push(small.negated());
        }
        digits.reverse();
        let largest = &a.max / b.min.clone().max(BigInt::one());
        digits.truncate(largest.bits() as usize);
        [Word { bits: digits, min: zero(), max: largest }, rest]
    }
}
