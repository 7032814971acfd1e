//! Arithmetic on constants of thousands of digits.
//!
//! The operators of [`Real`] reduce each result by a binary gcd, which takes quadratic time even where
//! one side is small. These take the gcds of smaller numbers, as in Knuth, The Art of Computer
//! Programming, volume 2, section 4.5.1. Operands and results are in lowest terms.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Zero;

use crate::Real;

pub(crate) fn product(a: &Real, b: &Real) -> Real {
    if are_equal(a, b) {
        return a.pow(2);
    }
    let (first, second) = (gcd(a.numer(), b.denom()), gcd(b.numer(), a.denom()));
    Real::new_raw(
        (a.numer() / &first) * (b.numer() / &second),
        (a.denom() / &second) * (b.denom() / &first),
    )
}

pub(crate) fn sum(a: &Real, b: &Real) -> Real {
    let shared = gcd(a.denom(), b.denom());
    let numerator = a.numer() * (b.denom() / &shared) + b.numer() * (a.denom() / &shared);
    let common = gcd(&numerator, &shared);
    Real::new_raw(numerator / &common, (a.denom() / &shared) * (b.denom() / &common))
}

/// `==` and `<` recurse once for each term that two continued fractions share.
pub(crate) fn are_equal(a: &Real, b: &Real) -> bool {
    a.numer() == b.numer() && a.denom() == b.denom()
}

pub(crate) fn is_less(a: &Real, b: &Real) -> bool {
    a.numer() * b.denom() < b.numer() * a.denom()
}

/// One division first brings the longer number down to the length of the shorter.
fn gcd(a: &BigInt, b: &BigInt) -> BigInt {
    let (long, short) = if a.bits() < b.bits() { (b, a) } else { (a, b) };
    if short.is_zero() { long.gcd(short) } else { short.gcd(&(long % short)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_are_those_of_the_library_in_lowest_terms() {
        let all: Vec<Real> =
            (-6..=6).flat_map(|n| (1..=6).map(move |d| Real::new(n.into(), d.into()))).collect();
        for (a, b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
            assert_eq!(product(a, b).into_raw(), (a * b).into_raw());
            assert_eq!(sum(a, b).into_raw(), (a + b).into_raw());
            assert_eq!((are_equal(a, b), is_less(a, b)), (a == b, a < b));
        }
    }
}
