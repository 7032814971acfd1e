use agentc_base::FileId;

use super::{codes, errors, items};
use crate::{MAX_NESTING, MAX_SOURCE_BYTES, format};

#[test]
fn a_file_may_have_16_mib() {
    let comment = |bytes: usize| format!("/*{}*/", " ".repeat(bytes - 4));
    assert!(codes(&comment(MAX_SOURCE_BYTES)).is_empty());
    assert!(errors(&comment(MAX_SOURCE_BYTES + 1))[0].message.contains("16 MiB"));
}

#[test]
fn a_binary_file_is_one_mistake() {
    assert_eq!(codes("\x7fELF\x02\x01\0\0$$ ) ]"), ["E011"]);
}

#[test]
fn nesting_stops_at_256() {
    let forms = [
        ("check c: ", "(", "p", ")", ";"),
        ("check c: ", "not ", "p", "", ";"),
        ("check c: ", "- ", "p", "", ";"),
        ("check c: ", "forall i in T { ", "p", " }", ";"),
        ("check c: p.a", "", "", ".a", ";"),
        ("procedure p ", "{ maybe ", "", "", ""),
    ];
    for (start, open, middle, close, end) in forms {
        let nested = |depth: usize| match start {
            "procedure p " => {
                format!("{start}{}{{}}{}", open.repeat(depth - 1), "}".repeat(depth - 1))
            }
            _ => format!("{start}{}{middle}{}{end}", open.repeat(depth), close.repeat(depth)),
        };
        assert!(codes(&nested(MAX_NESTING)).is_empty(), "{open}{close}");
        for depth in [MAX_NESTING + 1, 20_000] {
            let found = errors(&nested(depth));
            assert!(
                matches!(&found[..], [it] if it.code.as_str() == "E010" && it.message.contains("256")),
                "{found:?}"
            );
        }
    }
}

#[test]
fn a_flat_chain_is_not_nesting() {
    let ands = format!("check c: p{};", " and p".repeat(100_000));
    assert_eq!(items(&ands)[0].exprs.len(), 100_002);
    let arms = format!("def d = if p {{ 1 }}{} else {{ 0 }};", " else if p { 1 }".repeat(100_000));
    assert_eq!(items(&arms)[0].exprs.len(), 200_004);
    assert_eq!(
        items(&format!("procedure p {{ if p {{}}{} }}", " else if p {}".repeat(100_000))).len(),
        1
    );
}

#[test]
fn a_long_chain_is_wrapped() {
    let formatted = format(FileId(0), &format!("check c: p{};", " and p".repeat(20_000))).unwrap();
    assert!(formatted.lines().all(|line| line.len() <= 120));
    assert_eq!(formatted.matches("and").count(), 20_000);
}

#[test]
fn the_hundredth_error_says_that_it_is_the_last() {
    let found = errors(&format!("check c: p{};", " && p".repeat(5_000)));
    assert_eq!(found.len(), 100);
    assert!(found[99].help.last().unwrap().contains("only 100"));
}
