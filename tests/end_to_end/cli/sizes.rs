//! Each limit on the size of a specification, under a cap on memory.

use super::{assert_refused, assert_status, folder_of, shell};
use crate::support::Outcome;

const LAMP: &str = "world { var lit: bool = true; }\n";

/// With 2 GB of address space, which also leaves less room for the stack.
fn capped(command: &str, source: &str) -> Outcome {
    shell(&folder_of(source), &format!("ulimit -v 2000000; agentc {command} main.agent"))
}

#[track_caller]
fn assert_past_the_limit(source: &str, limit: &str) {
    assert_refused(&capped("check", source), limit);
}

#[test]
fn a_source_file_has_at_most_16_mib() {
    let source = format!("{LAMP}//{}", " ".repeat((16 << 20) - LAMP.len() - 2));
    assert_status(&capped("compile", &source), 0);
    assert_past_the_limit(&(source + " "), "16 MiB");
}

#[test]
fn brackets_and_blocks_nest_256_deep() {
    let brackets = |n| format!("{LAMP}check c: AG {}lit{};", "(".repeat(n), ")".repeat(n));
    assert_status(&capped("check", &brackets(256)), 0);
    assert_past_the_limit(&brackets(257), "256");
    assert_past_the_limit(&brackets(100_000), "256");
    let (open, close) = ("if lit { ".repeat(10_000), "}".repeat(10_000));
    assert_past_the_limit(&format!("{LAMP}world {{ every tick {{ {open}{close} }} }}"), "256");
}

#[test]
fn defs_nest_256_deep() {
    let defs = |n: usize| {
        let chain: String = (1..n).map(|at| format!("def d{at} = d{};\n", at + 1)).collect();
        format!("{LAMP}{chain}def d{n} = lit;\ncheck c: AG d1;")
    };
    assert_status(&capped("check", &defs(256)), 0);
    assert_past_the_limit(&defs(2000), "256");
}

#[test]
fn a_flat_chain_is_not_nesting() {
    let ands = format!("{LAMP}check c: AG (lit{});", " and lit".repeat(100_000));
    assert_status(&capped("check", &ands), 0);
    let arms: String =
        (0..1000).map(|n| format!("if n == {n} {{ n := {}; }} else ", n + 1)).collect();
    let counter = format!("world {{ var n: 0..1000 = 0; every tick {{ {arms}{{ n := 0; }} }} }}");
    assert_status(&capped("compile", &counter), 0);
}

#[test]
fn a_model_has_at_most_10_million_nodes() {
    assert_past_the_limit(
        &format!("{LAMP}check c: AG forall i in 0..999999999 {{ lit }};"),
        "10 million",
    );
    assert_past_the_limit(
        &format!("{LAMP}world {{ event e(i: 0..99999, j: 0..99999) {{ lit := true; }} }}"),
        "10 million",
    );
}

#[test]
fn a_state_has_at_most_20_000_bits() {
    let bits = |count: u64| format!("world {{ var bit[i: 1..{count}]: bool = false; }}");
    assert_status(&capped("compile", &bits(20_000)), 0);
    assert_past_the_limit(&bits(20_001), "20,000");
    assert_past_the_limit(&bits(1_000_000_000_000), "20,000");
    assert_past_the_limit(&format!("{LAMP}check c: AG previously(lit, 1000000000);"), "20,000");
}

#[test]
fn an_automaton_has_at_most_100_000_states() {
    let source = "world { var call: bool = any; var reply: bool = any; var noise: bool = any; }
        query old: EF exists t <= now - 200000 {
          call @ t and exists u in t + 1..now { reply @ u and forall v in t + 1..u - 1 { not noise @ v } }
        };";
    assert_past_the_limit(source, "100,000");
}
