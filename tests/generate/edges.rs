//! What other model checkers treat specially: types of one value, large numbers and reserved words.

use rand::seq::SliceRandom;

use crate::specification::Specification;

const RESERVED_WORDS: &str = include_str!("../peers/reserved_words.txt");
/// Names that the specifications use.
const NAMES: [&str; 14] =
    ["a", "b", "n", "c", "f", "red", "green", "p0", "ann", "keen", "only", "lone", "unit", "ctl_0"];

/// The text of a specification, with these added to it.
pub fn text_with_edges(specification: &mut Specification) -> String {
    let text =
        specification.text() + &one_value_types(specification) + &large_numbers(specification);
    let mut words: Vec<&str> =
        RESERVED_WORDS.lines().skip(1).flat_map(str::split_whitespace).collect();
    words.shuffle(&mut specification.random);
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let renamed = |piece: &str| {
        let name = piece.trim_end_matches(|letter| !is_in_name(letter));
        let word = NAMES.iter().position(|&it| it == name).map_or(name, |at| words[at]);
        word.to_owned() + &piece[name.len()..]
    };
    text.split_inclusive(|letter| !is_in_name(letter)).map(renamed).collect()
}

fn one_value_types(specification: &mut Specification) -> String {
    let (value, seen) = (specification.pick(&[-2, 0, 3]), specification.comparison());
    let start = specification.pick(&["any", "sole"]);
    let mode = specification.pick(&[String::new(), " unreliably".into(), format!(" when {seen}")]);
    format!(
        "type One = {{only}};
param sole: {value}..{value};
param kind: One;
world {{
  var lone: {value}..{value} = {start};
  var unit[i: One]: One = any;
  event reset(to: One) when {seen} {{ lone := any; unit[to] := kind; }}
}}
agent member[i: 1..1] {{
  sees lone{mode};
  var held: One = only;
  action put(to: One) {{ unit[to] := to; }}
  program {{ held := any; if observed(lone == sole) {{ do put(held); }} }}
}}
query constant: AG (lone + 1 == {value} + 1 and unit[kind] == member[1].held);
query busy: always(member[1].performs(put(only)));
"
    )
}

/// Every value fits 32 bits, but a careless way to divide them would not.
fn large_numbers(specification: &mut Specification) -> String {
    let divisor: i64 = specification.pick(&[7, 1_500_000_000, 2_147_483_647]);
    let low: i64 = specification.pick(&[-2_147_483_000, -1, 1_400_000_000]);
    let (quotient, remainder) = ((low + 1).div_euclid(divisor), (low + 1).rem_euclid(divisor));
    format!(
        "world {{ var flip: -1..1 = 1; every tick {{ flip := -flip; }} }}
def large = if flip == 0 {{ -5 }} else {{ {low} + flip }};
query divides: AG (flip == 1 <-> large div {divisor} == {quotient} and large mod {divisor} == {remainder});
"
    )
}
