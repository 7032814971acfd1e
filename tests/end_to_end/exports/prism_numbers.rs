//! Exported arithmetic under PRISM's rules, which Storm does not share: an `int` has 32 bits, `floor`
//! and `ceil` give one, and a variable takes nothing else.

use std::collections::HashMap;

use super::emit;

/// A truth value is an `int` here.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Number {
    value: f64,
    is_int: bool,
}

fn number(value: f64, is_int: bool) -> Number {
    assert!(!is_int || value.abs() <= f64::from(i32::MAX), "{value} overflows");
    Number { value, is_int }
}

struct Reader<'a> {
    rest: &'a str,
    names: &'a HashMap<&'a str, Number>,
}

const LEVELS: [&[&str]; 3] = [&["<", "="], &["+", "-"], &["*", "/"]];

impl Reader<'_> {
    fn takes(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn before(&mut self, token: &str) -> Number {
        let mut value = self.chain(0);
        if self.takes("?") {
            let (a, b) = (self.before(":"), self.chain(0));
            value = number(if value.value == 0.0 { b } else { a }.value, a.is_int && b.is_int);
        }
        assert!(self.takes(token), "no `{token}` at {}", self.rest);
        value
    }

    fn chain(&mut self, level: usize) -> Number {
        let Some(operators) = LEVELS.get(level) else { return self.atom() };
        let mut a = self.chain(level + 1);
        while let Some(&operator) = operators.iter().find(|operator| self.takes(operator)) {
            let b = self.chain(level + 1);
            let is_int = a.is_int && b.is_int;
            a = match operator {
                "<" => number((a.value < b.value).into(), true),
                "=" => number((a.value == b.value).into(), true),
                "+" => number(a.value + b.value, is_int),
                "-" => number(a.value - b.value, is_int),
                "*" => number(a.value * b.value, is_int),
                _ => number(a.value / b.value, false),
            };
        }
        a
    }

    fn atom(&mut self) -> Number {
        if self.takes("(") {
            return self.before(")");
        } else if self.takes("-") {
            let a = self.atom();
            return number(-a.value, a.is_int);
        }
        let rest = self.rest.trim_start();
        let word;
        (word, self.rest) = rest.split_at(rest.find([' ', '(', ')', ',', ';']).unwrap());
        match word {
            "floor" => number(self.atom().value.floor(), true),
            "ceil" => number(self.atom().value.ceil(), true),
            "min" | "max" if self.takes("(") => {
                let (a, b) = (self.before(","), self.before(")"));
                let pick = if word == "min" { f64::min } else { f64::max };
                number(pick(a.value, b.value), a.is_int && b.is_int)
            }
            _ => {
                word.parse().map_or_else(|_| self.names[word], |it| number(it, !word.contains('.')))
            }
        }
    }
}

/// What the exported model first assigns to `r`.
fn result(prism: &str, a: i64, b: i64) -> Number {
    let mut names = HashMap::from([("a", number(a as f64, true)), ("b", number(b as f64, true))]);
    let formulas =
        prism.lines().filter_map(|line| line.strip_prefix("formula ")?.split_once(" = "));
    for (name, rest) in formulas.filter(|(name, rest)| *name != "finished" && !rest.contains('!')) {
        names.insert(name, Reader { rest, names: &names }.before(";"));
    }
    Reader { rest: prism.split_once("(r' = ").unwrap().1, names: &names }.before(")")
}

#[test]
fn wide_arithmetic_is_exact_and_never_overflows() {
    type Meaning = fn(i64, i64) -> i64;
    let cases: [(&str, Meaning); 9] = [
        ("a * 48271 mod 100000", |a, _| (a * 48271).rem_euclid(100_000)),
        ("a * b mod 7", |a, b| (a * b).rem_euclid(7)),
        ("a * b div 3 mod 1000", |a, b| (a * b).div_euclid(3).rem_euclid(1000)),
        ("a * b div (-3) mod 1000", |a, b| (a * b).div_euclid(-3).rem_euclid(1000)),
        ("a * b div 4000000", |a, b| (a * b).div_euclid(4_000_000)),
        ("a mod 2000000000", |a, _| a.rem_euclid(2_000_000_000)),
        ("(a + a + b) mod 11", |a, b| (a + a + b).rem_euclid(11)),
        ("min(abs(a * b), 5) + max(a * 3, 6000000000) mod 9", |a, b| {
            (a * b).abs().min(5) + (a * 3).max(6_000_000_000) % 9
        }),
        ("ceil(a * b / 4) mod 13", |a, b| (a * b + 3).div_euclid(4).rem_euclid(13)),
    ];
    for (text, meaning) in cases {
        let outcome = emit(
            "prism",
            &format!(
                "param a: -2147483647..2147483647; param b: 0..4000000;
                 world {{ var r: -2147483647..2147483647 = {text}; }}"
            ),
        );
        assert_eq!(outcome.stderr, "", "{text}");
        for a in [-2_147_483_647, -99_999, -1, 0, 99_999, 2_147_483_647] {
            for b in [0, 1, 3_999_999] {
                let expected = number(meaning(a, b) as f64, true);
                assert_eq!(result(&outcome.stdout, a, b), expected, "{text} for {a} and {b}");
            }
        }
    }
}
