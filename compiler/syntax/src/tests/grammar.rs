use super::{example, items};
use crate::ast::{ExprId, ExprKind, Item, ItemKind};

/// Every operator's operands between marks, as the tree groups them.
fn grouping(formula: &str) -> String {
    let text = format!("check c: {formula};");
    let declaration = super::tree(&text).declarations.remove(0);
    let mut marks = Vec::new();
    let is_operation = |item: &Item, id: ExprId| {
        let mut operands = 0;
        item[id].kind.for_each_child(|_| operands += 1);
        operands > 0 && !matches!(item[id].kind, ExprKind::Brackets(_))
    };
    for (expr, id) in declaration.item.exprs.iter().zip(0..) {
        if is_operation(&declaration.item, ExprId(id)) {
            let range = declaration.range(expr.loc);
            marks.extend([(range.start, '‹'), (range.end, '›')]);
        }
    }
    marks.sort_by_key(|&(at, _)| std::cmp::Reverse(at));
    let mut marked = text;
    marks.into_iter().for_each(|(at, mark)| marked.insert(at as usize, mark));
    marked["check c: ".len()..marked.len() - 1].to_owned()
}

#[test]
fn operators_bind_in_the_documented_order() {
    for expected in [
        "‹a <-> ‹b -> ‹c or ‹d and ‹e since ‹not ‹f == ‹g + ‹h * ‹-i››››››››››",
        "‹‹AG p› -> ‹[act] ‹x in 1..‹N - 1››››",
        "‹not ‹‹‹a.b›(c)› @ t››",
        "‹a -> b -> c›",
        "‹‹count i in T { p }› >= 8›",
    ] {
        assert_eq!(grouping(&expected.replace(['‹', '›'], "")), expected);
    }
}

#[test]
fn most_keywords_are_good_names() {
    for word in [
        "count", "sum", "plan", "test", "agent", "world", "check", "tick", "after", "random", "log",
    ] {
        let text = format!(
            "def {word}({word}: int) = {word};
             world {{ var {word}: 0..9 = 0; event {word} when {word} > 0 {{ {word} := {word} - 1; }} }}
             agent {word} {{ sees {word} noisily; behaviour {word} when {word} do {word} after {word}; }}
             check {word}: forall {word} in {word} {{ {word} }};"
        );
        assert_eq!(items(&text).len(), 4, "{word}");
    }
}

#[test]
fn a_byte_order_mark_crlf_and_tabs_change_nothing() {
    let text = example("mouse");
    let saved_elsewhere = format!("\u{feff}{}", text.replace('\n', "\r\n").replace("  ", "\t"));
    assert_eq!(items(&saved_elsewhere), items(&text));
}

#[test]
fn names_may_use_any_script() {
    for word in ["мышь", "鼠", "έξοδος_2", "चूहा", "فأر"] {
        let found = items(&format!("const {word} = 1;"));
        assert!(matches!(&found[0].kind, ItemKind::Const { name, .. } if name.text == word));
    }
}

#[test]
fn documentation_belongs_to_the_next_declaration() {
    let found = items("/// One.\n// Aside.\n/// Two.\nconst A = 1;\n//// A rule.\nconst B = 2;");
    assert_eq!(found[0].doc.as_deref(), Some("One.\nTwo."));
    assert_eq!(found[1].doc, None);
}

#[test]
fn a_path_may_go_on_at_the_margin() {
    assert_eq!(items("check c: [act;\nobs] p;").len(), 1);
}

#[test]
fn a_file_may_be_empty() {
    assert_eq!(["", " \n", "// Nothing yet."].map(|text| items(text).len()), [0; 3]);
}
