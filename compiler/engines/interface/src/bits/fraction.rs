//! Exact numbers, as quotients of [`Word`]s.
//!
//! The denominator is usually a constant, so `0.3 * x` is the word `3x` over 10, and an integer is a
//! word over 1. Only an elementary function, or a power with a variable or fractional exponent, goes
//! through its operands' values.

use agentc_kernel::reduce;
use agentc_rules::{Expr, ExprId, Real, Unary, apply_binary, apply_unary};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, ToPrimitive, Zero};

use super::word::{Word, Words};
use super::{Bit, Gates};
use crate::{Error, Limit, Result};

/// The most pairs of operands for which a power is worked out.
const MOST_POWERS: usize = 1 << 16;
/// The largest exponent that is done by multiplying.
const MOST_FACTORS: u32 = 4;
/// The most bits in a numerator or a denominator.
const MOST_BITS: u64 = 1 << 13;

const TOO_MANY_POWERS: Error = Error::Beyond(Limit::PowerOperands);

#[derive(Clone)]
pub(super) struct Fraction<B> {
    pub numerator: Word<B>,
    /// Positive.
    denominator: Word<B>,
}

impl<B: Bit> From<Word<B>> for Fraction<B> {
    fn from(numerator: Word<B>) -> Self {
        Self { numerator, denominator: Word::constant(1) }
    }
}

impl<B: Bit> Fraction<B> {
    pub fn constant(value: &Real) -> Self {
        let [numerator, denominator] =
            [value.numer(), value.denom()].map(|part| Word::constant(part.clone()));
        Self { numerator, denominator }
    }

    pub fn is_whole(&self) -> bool {
        self.denominator.as_constant().is_some_and(One::is_one)
    }

    pub fn map_bits(&self, change: impl Fn(&B) -> B) -> Self {
        let [numerator, denominator] = [&self.numerator, &self.denominator].map(|word| Word {
            bits: word.bits.iter().map(&change).collect(),
            min: word.min.clone(),
            max: word.max.clone(),
        });
        Self { numerator, denominator }
    }

    fn as_constant(&self) -> Option<Real> {
        let (above, below) = (self.numerator.as_constant()?, self.denominator.as_constant()?);
        (!below.is_zero()).then(|| Real::new(above.clone(), below.clone()))
    }

    pub fn checked(self) -> Result<Self> {
        let bounds = [&self.numerator.min, &self.numerator.max, &self.denominator.max];
        if bounds.iter().all(|bound| bound.bits() <= MOST_BITS) {
            Ok(self)
        } else {
            Err(Limit::NumberBits.into())
        }
    }
}

impl<G: Gates> Fractions for G {}

pub(super) trait Fractions: Words {
    /// The numerators over a common denominator, and that denominator.
    fn common(
        self,
        a: &Fraction<Self::Bit>,
        b: &Fraction<Self::Bit>,
    ) -> ([Word<Self::Bit>; 2], Word<Self::Bit>) {
        let (for_a, for_b) = match (a.denominator.as_constant(), b.denominator.as_constant()) {
            (Some(x), Some(y)) if x == y => {
                return ([a.numerator.clone(), b.numerator.clone()], a.denominator.clone());
            }
            (Some(x), Some(y)) => (Word::constant(y / x.gcd(y)), Word::constant(x / x.gcd(y))),
            _ => (b.denominator.clone(), a.denominator.clone()),
        };
        let numerators = [self.multiply(&a.numerator, &for_a), self.multiply(&b.numerator, &for_b)];
        (numerators, self.multiply(&a.denominator, &for_a))
    }

    fn sum(self, a: &Fraction<Self::Bit>, b: &Fraction<Self::Bit>) -> Fraction<Self::Bit> {
        let ([a, b], denominator) = self.common(a, b);
        Fraction { numerator: self.add(&a, &b), denominator }
    }

    fn same(self, a: &Fraction<Self::Bit>, b: &Fraction<Self::Bit>) -> Self::Bit {
        let ([a, b], _) = self.common(a, b);
        self.equal(&a, &b)
    }

    fn below(self, a: &Fraction<Self::Bit>, b: &Fraction<Self::Bit>) -> Self::Bit {
        let ([a, b], _) = self.common(a, b);
        self.less(&a, &b)
    }

    fn either(
        self,
        condition: &Self::Bit,
        a: &Fraction<Self::Bit>,
        b: &Fraction<Self::Bit>,
    ) -> Fraction<Self::Bit> {
        let ([a, b], denominator) = self.common(a, b);
        Fraction { numerator: self.choose(condition, &a, &b), denominator }
    }

    fn product(self, a: &Fraction<Self::Bit>, b: &Fraction<Self::Bit>) -> Fraction<Self::Bit> {
        Fraction {
            numerator: self.multiply(&a.numerator, &b.numerator),
            denominator: self.multiply(&a.denominator, &b.denominator),
        }
    }

    /// 0 for 0.
    fn reciprocal(self, a: &Fraction<Self::Bit>) -> Fraction<Self::Bit> {
        let zero = Word::constant(0);
        let (negative, undefined) =
            (self.less(&a.numerator, &zero), self.equal(&a.numerator, &zero));
        let signed = self.choose(&negative, &self.negate(&a.denominator), &a.denominator);
        let size = self.choose(&undefined, &Word::constant(1), &self.absolute(&a.numerator));
        let least = size.min.clone().max(BigInt::one());
        let denominator = self.bounded(&size, least.clone(), size.max.clone().max(least));
        Fraction { numerator: self.choose(&undefined, &zero, &signed), denominator }
    }

    /// The counterpart of [`apply_binary`].
    fn binary(
        self,
        node: &Expr,
        a: &Fraction<Self::Bit>,
        b: &Fraction<Self::Bit>,
    ) -> Result<Fraction<Self::Bit>> {
        Ok(match node {
            Expr::Divide(..) => self.product(a, &self.reciprocal(b)),
            Expr::Div(..) | Expr::Mod(..) => {
                let ([a, b], denominator) = self.common(a, b);
                let [quotient, numerator] = self.divide(&a, &b);
                match node {
                    Expr::Div(..) => quotient.into(),
                    _ => Fraction { numerator, denominator },
                }
            }
            Expr::Min(..) => self.either(&self.below(a, b), a, b),
            Expr::Max(..) => self.either(&self.below(a, b), b, a),
            Expr::Pow(..) => self.power(a, b)?,
            _ => self.product(a, b),
        })
    }

    /// The counterpart of [`agentc_rules::apply_unary`].
    fn unary(self, operator: Unary, a: &Fraction<Self::Bit>) -> Result<Fraction<Self::Bit>> {
        let over = |numerator| Fraction { numerator, denominator: a.denominator.clone() };
        Ok(match operator {
            Unary::Elementary(_) => {
                let case = |(value, condition)| {
                    Ok((condition, Fraction::constant(&apply_unary(operator, &value)).checked()?))
                };
                self.one_of(self.values(a)?.into_iter().map(case).collect::<Result<_>>()?)
            }
            Unary::Negate => over(self.negate(&a.numerator)),
            Unary::Abs => over(self.absolute(&a.numerator)),
            Unary::Floor => self.floor(a).into(),
            Unary::Ceil => self.ceil(a).into(),
            Unary::Round => {
                let half = Fraction::constant(&Real::new(1.into(), 2.into()));
                let size = self.floor(&self.sum(&over(self.absolute(&a.numerator)), &half));
                let negative = self.less(&a.numerator, &Word::constant(0));
                self.choose(&negative, &self.negate(&size), &size).into()
            }
            Unary::Clamp { min, max } => {
                let [min, max] = [min, max].map(|bound| Fraction::from(Word::constant(bound)));
                let capped = self.either(&self.below(&max, a), &max, a);
                self.either(&self.below(a, &min), &min, &capped)
            }
        })
    }

    fn ceil(self, a: &Fraction<Self::Bit>) -> Word<Self::Bit> {
        let negated =
            Fraction { numerator: self.negate(&a.numerator), denominator: a.denominator.clone() };
        self.negate(&self.floor(&negated))
    }

    fn floor(self, a: &Fraction<Self::Bit>) -> Word<Self::Bit> {
        if a.is_whole() {
            return a.numerator.clone();
        }
        let [quotient, _] = self.divide(&a.numerator, &a.denominator);
        quotient
    }

    /// Rounds towards zero, as the evaluator does where an integer is wanted.
    fn truncate(self, a: Fraction<Self::Bit>) -> Word<Self::Bit> {
        if a.is_whole() {
            return a.numerator;
        }
        let negative = self.less(&a.numerator, &Word::constant(0));
        self.choose(&negative, &self.ceil(&a), &self.floor(&a))
    }

    fn power(
        self,
        base: &Fraction<Self::Bit>,
        exponent: &Fraction<Self::Bit>,
    ) -> Result<Fraction<Self::Bit>> {
        let whole = exponent.as_constant().filter(Real::is_integer);
        if let Some(factors @ 0..=MOST_FACTORS) = whole.and_then(|whole| whole.numer().to_u32()) {
            let one = Word::constant(1).into();
            return Ok((0..factors).fold(one, |total, _| self.product(&total, base)));
        }
        let node = Expr::Pow(ExprId::FALSE, ExprId::FALSE);
        let (bases, exponents) = (self.values(base)?, self.values(exponent)?);
        if bases.len() * exponents.len() > MOST_POWERS {
            return Err(TOO_MANY_POWERS);
        }
        let mut cases = Vec::new();
        for (base, where_base) in &bases {
            for (exponent, where_exponent) in &exponents {
                self.check()?;
                let condition = self.and(where_base, where_exponent);
                if !condition.is_false() {
                    let value = Fraction::constant(&apply_binary(&node, base, exponent));
                    cases.push((condition, value.checked()?));
                }
            }
        }
        Ok(self.one_of(cases))
    }

    /// The value whose condition holds.
    fn one_of(self, cases: Vec<(Self::Bit, Fraction<Self::Bit>)>) -> Fraction<Self::Bit> {
        // Choosing the two parts separately avoids a common denominator of all the values.
        let merged = reduce(cases, |(first, a), (second, b)| {
            let numerator = self.choose(&first, &a.numerator, &b.numerator);
            let denominator = self.choose(&first, &a.denominator, &b.denominator);
            (self.or(&first, &second), Fraction { numerator, denominator })
        });
        merged.map_or(Word::constant(0).into(), |(_, value)| value)
    }

    /// Each value that it takes, with where it does.
    fn values(self, a: &Fraction<Self::Bit>) -> Result<Vec<(Real, Self::Bit)>> {
        let mut cases =
            vec![([a.numerator.min.clone(), a.denominator.min.clone()], self.constant(true))];
        for (part, word) in [&a.numerator, &a.denominator].into_iter().enumerate() {
            for (at, bit) in word.bits.iter().enumerate() {
                self.check()?;
                for (parts, condition) in std::mem::take(&mut cases) {
                    let mut raised = parts.clone();
                    raised[part] += BigInt::one() << at;
                    cases.push((parts, self.and_not(&condition, bit)));
                    if raised[part] <= word.max {
                        cases.push((raised, self.and(&condition, bit)));
                    }
                }
                cases.retain(|(_, condition)| !condition.is_false());
                if cases.len() > MOST_POWERS {
                    return Err(TOO_MANY_POWERS);
                }
            }
        }
        let defined = cases.into_iter().filter(|([_, below], _)| !below.is_zero());
        Ok(defined
            .map(|([above, below], condition)| (Real::new(above, below), condition))
            .collect())
    }
}
