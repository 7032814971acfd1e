//! In a fixture, `«` and `»` mark the text that each error must label.

use agentc_base::FileId;

use super::{errors, items};
use crate::ast::{ExprKind, ItemKind, MemberKind};
use crate::{parse, parse_formula};

/// `expected` has, for each error, its code and some words of its message or help.
#[track_caller]
fn check(fixture: &str, expected: &[(&str, &str)]) {
    let text = fixture.replace(['«', '»'], "");
    let found = errors(&text);
    let mut marked = text.clone();
    for range in found.iter().rev().map(|error| error.labels[0].span.range) {
        marked.insert(range.end as usize, '»');
        marked.insert(range.start as usize, '«');
    }
    assert_eq!(marked, fixture, "{found:?}");
    assert_eq!(found.len(), expected.len());
    for (error, (code, words)) in found.iter().zip(expected) {
        let said = format!("{}\n{}", error.message, error.help.join("\n"));
        assert!(error.code.as_str() == *code && said.contains(words), "{}: {said}", error.code);
        assert!(!error.help.is_empty());
    }
}

#[track_caller]
fn fixes(text: &str, corrected: &str) {
    let mut fixed = text.to_owned();
    for fix in errors(text).iter().rev().map(|error| &error.fixes[0]) {
        fixed.replace_range(
            fix.span.range.start as usize..fix.span.range.end as usize,
            &fix.replacement,
        );
    }
    assert_eq!(fixed, corrected);
    items(corrected);
}

#[test]
fn operators_of_other_languages_get_ours() {
    check("check c: a «&&» b «&» c;", &[("E004", "`and`"), ("E004", "`and`")]);
    check("check c: a «||» «!»b;", &[("E004", "`or`"), ("E004", "`not`")]);
    check(
        "check c: x «=» 3 «=>» y «<>» 2;",
        &[("E004", "`==`"), ("E004", "`->`"), ("E004", "`!=`")],
    );
    check("procedure p { x «=» 1; y «+=» 2; }", &[("E004", "`:=`"), ("E004", "x := x + 1")]);
    check("const N «:=» 3;", &[("E004", "a definition is written `=`")]);
    check("world { event e «if» x {} }", &[("E004", "`when`")]);
    check("procedure p { choose { a «->» {} } }", &[("E004", "`=>`")]);
    check("«#» note\nconst N = 1;", &[("E004", "`//`")]);
}

#[test]
fn fixes_give_correct_text() {
    fixes("check c: !a&&b||x=1;", "check c: not a and b or x==1;");
    fixes("procedure p { x = 5 % 2 }", "procedure p { x := 5 mod 2; }");
    fixes("cosnt p = .5;\nconst q = 1_000 + 1\n", "const p = 0.5;\nconst q = 1000 + 1;\n");
    fixes("check c: AG (a -> b;", "check c: AG (a -> b);");
    fixes("check c: 1 < x <= 3;", "check c: 1 < x and x <= 3;");
    fixes("check c: x == 3 @ t;", "check c: (x == 3) @ t;");
    fixes("check c: p @ t + 1;", "check c: p @ (t + 1);");
    fixes("check c: [act; obz] p;", "check c: [act; obs] p;");
    fixes("type T = {a b};;", "type T = {a, b};");
}

#[test]
fn one_run_reports_every_independent_mistake() {
    check(
        "const N = «3»
«cosnt» M = 4;
world {
  var «when»: bool = false;
  var x: bool = «true»
  event e when x «&&» y { x «=» false; }
}
agent a {
  «acton» go {}
  program { do «go» }
}
check c: AG «(»x -> AF y;
",
        &[
            ("E002", "`;`"),
            ("E001", "did you mean `const`?"),
            ("E012", "reserved"),
            ("E002", "`;`"),
            ("E004", "`and`"),
            ("E004", "`:=`"),
            ("E001", "did you mean `action`?"),
            ("E002", "`;`"),
            ("E003", "never closed"),
        ],
    );
}

#[test]
fn a_bracket_is_blamed_where_it_was_left_open() {
    check("world {\n  event e «{» x := 1;\n  event f {}\n}", &[("E003", "never closed")]);
    check("world «{»\n  var x: bool = true;\n\nagent a {}", &[("E003", "never closed")]);
    check("procedure p {\n  if a «{»\n    x := 1;\n}\n", &[("E003", "never closed")]);
    check("check c: a«)»;", &[("E003", "closes nothing")]);
    check("check c: (a«]»;", &[("E001", "expected `)`")]);
}

#[test]
fn habits_from_elsewhere_get_advice_once() {
    check("procedure p { «repeat» y := 1; }", &[("E001", "for x in Type")]);
    check("procedure p { if x {} «elif» y {} }", &[("E001", "`else if`")]);
    check("agent a { program { if x «then» do y; } }", &[("E001", "if condition {")]);
    check("procedure p { x[1]«[»2] := 1; }", &[("E001", "x[i, j]")]);
    check("def f = forall x in T«:» p;", &[("E001", "braces")]);
    check("def f = x «not» in {a};", &[("E001", "not (x in ..)")]);
    check("def f = if a { 1 «}»;", &[("E002", "needs an `else`")]);
    check("def f(«x») = x;", &[("E002", "has no type")]);
    check("«check» AG p;", &[("E002", "a question has a name")]);
    check("«var» x: bool = true;", &[("E001", "belongs in `world")]);
    check("check c: a until b «until» c;", &[("E007", "brackets")]);
    check("const n = «1e3»;", &[("E006", "in full")]);
    check("const n = «5.»;", &[("E006", "`5.0`")]);
}

#[test]
fn an_unclosed_comment_or_string_is_one_mistake() {
    check("world { «/*» note\nconst N = 1;", &[("E005", "`*/`")]);
    check("import «\"lab;»\nconst N = 1;", &[("E005", "never closed")]);
}

#[test]
fn an_unfinished_line_does_not_take_the_next() {
    check("procedure p {\n  x «:=»\n  y := 1;\n}", &[("E002", "expected an expression")]);
}

#[test]
fn an_invisible_character_is_named() {
    check("check c: a «\u{200b}»and b;", &[("E001", "U+200B")]);
}

#[test]
fn half_typed_text_keeps_its_tree() {
    let (file, errors) = parse(FileId(0), "agent a { program { if mouse. { } } action go {} }");
    assert_eq!(errors.len(), 1);
    let item = &file.declarations[0].item;
    let ItemKind::Agent(agent) = &item.kind else { panic!("{item:?}") };
    assert!(matches!(&agent.members[1].kind, MemberKind::Action(it) if it.name.text == "go"));
    let unnamed =
        |kind: &ExprKind| matches!(kind, ExprKind::Member { name, .. } if name.text.is_empty());
    assert!(item.exprs.iter().any(|expr| unnamed(&expr.kind)));
}

#[test]
fn a_formula_alone_is_one_expression() {
    let count = |text| parse_formula(FileId(0), text).1.len();
    assert_eq!(["once(p) and q", "", "p q", "p;", "(p", "p && q"].map(count), [0, 1, 1, 1, 1, 1]);
}
