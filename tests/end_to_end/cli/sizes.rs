//! Each limit on the size of a specification, and large ones within the limits, under a cap on memory.

use serde_json::{Value, json};

use super::{assert_contains, assert_refused, assert_status, document, folder_of, items, shell};
use crate::support::{Outcome, check};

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

fn repeated(count: usize, joint: &str, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect::<Vec<_>>().join(joint)
}

#[test]
fn a_number_has_at_most_65_536_bits() {
    let squares = |n| {
        let rest = repeated(n, "", |i| format!("const c{} = c{i} * c{i};", i + 1));
        format!("const c0 = 1.1; {rest}")
    };
    // 11 to the power of 2^14 has 56,680 bits.
    let facts =
        "c14 / c13 == c13 and c14 + 1 - c14 == 1 and c14 < c14 + 1 / 3 and c14 * 1.1 / 1.1 == c14";
    assert_status(&capped("check", &format!("{} check c: {facts};", squares(14))), 0);
    assert_past_the_limit(&squares(15), "65,536 bits");
    let multiples = repeated(1000, "", |i| format!("const m{i} = c14 * {i} + 0.5;"));
    assert_status(&capped("compile", &(squares(14) + &multiples)), 0);
}

/// Each listed group must have the verdict that `expected` gives for its params.
#[track_caller]
fn assert_cut(result: &Value, unlisted: Value, expected: impl Fn(&Value) -> &'static str) {
    assert_eq!(result["unlisted"], unlisted);
    for group in items(&result["cases"]) {
        assert_eq!(group["verdict"], expected(&group["params"]), "{group}");
    }
}

fn by_parity(even: &'static str, odd: &'static str) -> impl Fn(&Value) -> &'static str {
    move |params| if params["a"].as_i64().unwrap() % 2 == 0 { even } else { odd }
}

#[test]
fn past_65_536_groups_the_verdicts_stand_and_the_table_is_cut() {
    for (question, status) in [("check c: AG", 1), ("reach c:", 1), ("query c: AG", 0)] {
        let outcome =
            check(&format!("param a: 0..70000; {question} a mod 2 == 0;"), &["--no-traces"]);
        assert_status(&outcome, status);
        let unlisted = json!({"holds": "34501", "fails": "34500"});
        assert_cut(&outcome.result("c"), unlisted, by_parity("holds", "fails"));
    }
    let text = capped("check", "param a: 0..70000; check c: AG a mod 2 == 0;").stdout;
    assert_contains(&text, "fails in 35000 of 70001 cases");
    assert_contains(&text, "the table leaves out 69001 cases");
    assert_contains(&text, "Counterexample to c, for a = 1");
}

#[test]
fn a_table_of_65_536_groups_is_whole() {
    let outcome = check("param a: 1..65536; query c: AG a mod 2 == 0;", &["--no-traces"]);
    assert_eq!(outcome.verdicts("c").len(), 65536);
    assert!(outcome.result("c").get("unlisted").is_none());
}

#[test]
fn a_cut_table_has_a_group_of_each_verdict() {
    let source =
        "param a: 0..1000000000; param b: 0..2; param c: 0..2; check q: AG a != 999999999;";
    let outcome = check(source, &["--set", "c=1"]);
    assert_status(&outcome, 1);
    let verdict = |params: &Value| if params["a"] == 999_999_999 { "fails" } else { "holds" };
    assert_cut(&outcome.result("q"), json!({"holds": "2999997000"}), verdict);
    assert_eq!(outcome.result("q")["cases"][1000]["params"], json!({"a": 999_999_999, "c": 1}));
}

#[test]
fn seventeen_params_can_make_too_many_groups() {
    let params = repeated(17, "", |i| format!("param a{i}: bool;"));
    let formula = repeated(17, " <-> ", |i| format!("a{i}"));
    let outcome = check(&format!("{params} check c: AG ({formula});"), &["--no-traces"]);
    assert_status(&outcome, 1);
    assert_cut(&outcome.result("c"), json!({"holds": "65036", "fails": "65036"}), |params| {
        let falsehoods = params.as_object().unwrap().values().filter(|it| **it == false).count();
        if falsehoods % 2 == 0 { "holds" } else { "fails" }
    });
}

#[test]
fn a_fault_in_too_many_groups_fails() {
    let world = "param a: 0..70000; world { var x: 0..1 = 0; every tick { x := 2 * (a mod 2); } }";
    let outcome = check(&format!("{world} check c: AG x == 0;"), &["--no-traces"]);
    assert_status(&outcome, 1);
    let unlisted = |odd: &str| json!({"holds": "34501", odd: "34500"});
    assert_cut(&outcome.result("fault"), unlisted("fails"), by_parity("holds", "fails"));
    assert_cut(&outcome.result("c"), unlisted("skipped"), by_parity("holds", "skipped"));
}

#[test]
fn a_probability_has_a_value_in_each_sound_case_of_a_cut_table() {
    let source = "param a: 0..70000;
        world { var x: 0..1 = 0; every tick { x := if a < 69999 { 2 } else { 1 }; } }
        query p: Pmax(eventually(x == 1));";
    let outcome = check(source, &["--no-traces"]);
    let verdict = |it: &Value| if it["a"].as_i64() < Some(69999) { "skipped" } else { "holds" };
    assert_cut(&outcome.result("p"), json!({"skipped": "68999"}), verdict);
    assert_eq!(outcome.result("p")["cases"][1001]["value"], 1.0);
}

#[test]
fn many_params_that_make_few_groups_are_answered() {
    for (ty, test, groups) in [("bool", "", 601), ("0..2", " > 0", 1201)] {
        let params = repeated(600, "", |i| format!("param a{i}: {ty};"));
        let formula = repeated(600, " or ", |i| format!("a{i}{test}"));
        let outcome = capped("check --no-traces", &format!("{params} query c: AG ({formula});"));
        assert_contains(&outcome.stdout, "fails in 1 of");
        assert_contains(&outcome.stdout, &format!("and {} more rows", groups - 64));
    }
}

/// Trying every name for every mistake would take 36 million comparisons for each sort.
#[test]
fn each_of_many_typos_gets_its_spelling() {
    const COUNT: usize = 6000;
    let sorts = [
        ("", "const name# = 1;", "", "check c#: nome# > 0;"),
        ("", "def name#(x: int) = x;", "", "check c#: nome#(1) > 0;"),
        ("", "type name# = 0..1;", "", "param p#: nome#;"),
        ("", "procedure name#() {}", "", "procedure p#() { nome#(); }"),
        ("", "agent name# { var x: bool = true; }", "", "check c#: nome#.x;"),
        ("world {", "event name# {}", "}", "check c#: enabled(nome#);"),
        ("agent a {", "var name#: bool = true;", "}", "check c#: a.nome#;"),
        ("agent a {", "action name# {}", "}", "check c#: a.performs(nome#);"),
        ("type T = {", "name#,", "last}; param p: T;", "check c#: p == nome#;"),
    ];
    for (before, declaration, after, mistake) in sorts {
        let each = |text: &str| repeated(COUNT, "\n", |i| text.replace('#', &i.to_string()));
        let source = [before, &each(declaration), after, &each(mistake)].join("\n");
        let report = document(&capped("compile --format json", &source));
        let errors = items(&report["files"][0]["diagnostics"]);
        assert_eq!(errors.len(), COUNT, "{mistake}");
        for (i, error) in errors.iter().enumerate() {
            assert_eq!(error["help"][0], format!("did you mean `name{i}`?"), "{mistake}");
        }
    }
}
