//! `«E102 scren»` marks a mistake's code and the text under its first label. There may be no others.

use super::{analyse, examples};

const LAB: &str = "
type Place = {left, right};
const N = 3;
param swap: bool;
world {
  var food[p: Place]: bool = false;
  var screen: bool = true;
  var gap: 0..N = 0;
  event lift when screen { screen := false; }
}
def close = gap < 2;
";

/// The text without its marks, and each mark's code, offset and text.
fn unmark(marked: &str) -> (String, Vec<(String, u32, String)>) {
    let mut parts = marked.split('«');
    let (mut text, mut marks) = (parts.next().unwrap().to_owned(), Vec::new());
    for part in parts {
        let (mark, rest) = part.split_once('»').unwrap();
        let (code, under) = mark.split_once(' ').unwrap();
        let file_start = text.rfind("//- ").map_or(0, |at| at + text[at..].find('\n').unwrap() + 1);
        marks.push((code.to_owned(), (text.len() - file_start) as u32, under.to_owned()));
        text.extend([under, rest]);
    }
    (text, marks)
}

#[track_caller]
fn check(marked: &str) {
    let (text, expected) = unmark(marked);
    let (sources, diagnostics) = analyse(&text, |it| (it.sources(), it.diagnostics()));
    let found = diagnostics.iter().map(|it| {
        let span = it.labels[0].span;
        (it.code.to_string(), span.range.start, sources.text(span).to_owned())
    });
    assert_eq!(Vec::from_iter(found), expected, "{diagnostics:#?}");
    assert!(diagnostics.iter().all(|it| !it.help.is_empty()), "no next step: {diagnostics:#?}");
}

#[track_caller]
fn in_lab(marked: &str) {
    check(&format!("{LAB}{marked}"));
}

/// The first quick fix turns one text into the other, which is right.
#[track_caller]
fn fixes(before: &str, after: &str) {
    let mut text = format!("{before}{LAB}");
    let fix = analyse(&text, |it| it.diagnostics())[0].fixes[0].clone();
    text.replace_range(
        fix.span.range.start as usize..fix.span.range.end as usize,
        &fix.replacement,
    );
    assert_eq!(text.strip_suffix(LAB), Some(after));
    check(&text);
}

#[test]
fn the_examples_and_the_library_are_right() {
    examples().iter().for_each(|text| check(text));
    check(&String::from_iter(
        agentc_stdlib::MODULES.iter().map(|(name, _)| format!("import {name};")),
    ));
}

#[test]
fn an_empty_specification() {
    check("«E114 »// nothing yet");
}

#[test]
fn each_file_counts_once_and_shares_its_names() {
    check(
        "import \"a.agent\"; import \"./b.agent\"; const N = 1; check c: B > 0;
         //- a.agent\nimport \"b.agent\";
         //- b.agent\nconst B = N;",
    );
}

#[test]
fn a_failed_import_excuses_unknown_names() {
    check("import «E100 \"gone.agent\"»; check c: lit;");
    check("import «E102 std.memroy»; check c: became(true);");
}

#[test]
fn a_cycle_of_imports_is_shown() {
    let text = "import \"a.agent\";//- a.agent\nimport «E101 \"main.agent\"»;";
    check(text);
    let message = analyse(&unmark(text).0, |it| it.diagnostics()[0].message.clone());
    assert!(message.ends_with("main.agent -> a.agent -> main.agent"), "{message}");
}

#[test]
fn independent_mistakes_are_all_reported_once() {
    in_lab(
        "const M = «E102 K» + 1;
         def twice = M * 2;
         check a: twice > 3 and «E102 scren»;
         check b: «E106 gap» or food[«E102 middle»];",
    );
    in_lab("world { var x: «E102 Plcae» = left; every tick { x := x; } } check c: x == right;");
}

#[test]
fn a_syntax_error_causes_no_unknown_names() {
    let text = "world { var lit bool true false; var x: bool = true; } check c: lit and x;";
    let codes =
        analyse(text, |it| Vec::from_iter(it.diagnostics().into_iter().map(|it| it.code.as_str())));
    assert!(!codes.is_empty() && codes.iter().all(|code| code.starts_with("E0")), "{codes:?}");
}

#[test]
fn quick_fixes_make_the_text_right() {
    fixes("check c: scren;", "check c: screen;");
    fixes("check c: food[rihgt];", "check c: food[right];");
    fixes("check c: became(screen);", "import std.memory;\ncheck c: became(screen);");
    fixes(
        "agent a { program { if screen { } } }",
        "agent a {\n  sees screen; program { if screen { } } }",
    );
    fixes(
        "agent a { var v: bool = true; } check c: v;",
        "agent a { var v: bool = true; } check c: a.v;",
    );
    fixes(
        "agent a { action go {} } check c: performs(go);",
        "agent a { action go {} } check c: a.performs(go);",
    );
    fixes(
        "check c: exists t < now { gap == N @ t };",
        "check c: exists t < now { (gap == N) @ t };",
    );
}

#[test]
fn duplicates() {
    in_lab("const «E103 N» = 4;");
    in_lab("world { var «E103 screen»: bool = true; }");
    in_lab("type T = {a, «E103 a»}; def f(x: int, «E103 x»: int) = 1;");
    in_lab("agent a { action go {} action «E103 go» {} plan p {} plan p {} }");
    in_lab("check c: true; query «E103 c»: true;");
}

#[test]
fn actions_plans_events_and_questions_have_their_own_namespaces() {
    in_lab(
        "agent a { action lift {} plan lift { do lift; } request lift; } check lift: enabled(lift);",
    );
}

#[test]
fn the_user_shadows_built_ins_and_the_library() {
    in_lab("def abs(b: bool) = b; check c: abs(true);");
    in_lab("import std.space; def manhattan = 1; check c: adjacent(0, 0, 0, manhattan);");
    in_lab("world { var max: 0..3 = 0; } check c: max(max, 1) > 0;");
}

#[test]
fn the_expected_type_chooses_among_enums() {
    let hand = "type Hand = {left, both}; param hand: Hand;";
    in_lab(&format!(
        "{hand} check c: hand == left and left == hand and food[left] and hand in {{left}};"
    ));
    in_lab(&format!("{hand} const A = «E107 left»; const B = Place.left; check c: food[B];"));
    in_lab(&format!("{hand} check c: food[«E106 both»];"));
    in_lab("world { var left: bool = true; } check c: food[«E106 left»] or food[Place.left];");
}

#[test]
fn a_name_of_the_wrong_kind() {
    in_lab("check c: «E104 lift» or «E104 Place» or «E104 food»(left) or enabled(«E104 screen»);");
    in_lab("agent a { action go {} program { «E104 go»(); } } check c: «E104 a»;");
}

#[test]
fn arguments_and_indices_are_counted() {
    in_lab(
        "check c: «E105 food» or «E105 food[left, left]» or «E105 screen[1]» or «E105 close(1)»;",
    );
    in_lab("check c: «E105 once()» or «E105 min(1)» > 0;");
    in_lab("agent r[i: 0..1] { var v: bool = true; } check c: «E105 r».v and r[0].v;");
    in_lab("agent a { plan p(x: bool) {} plan «E105 p» {} }");
}

#[test]
fn a_real_never_becomes_an_integer() {
    in_lab(
        "world { every tick { gap := «E106 gap / 2»; gap := round(gap / 2); gap := gap div 2; } }",
    );
    in_lab("def half(x: real) = x / 2; check c: half(gap) < 1 and «E106 0.5» mod 2 == 0;");
    in_lab("world { var x: «E106 int» = 0; }");
}

#[test]
fn enums_have_no_order_and_times_no_arithmetic() {
    in_lab("check c: «E106 left» < right;");
    in_lab("check c: forall t in time { screen @ («E106 t * 2») };");
    in_lab("check c: forall t in time { exists u in t-2..t { screen @ (u + 1) and u < t } };");
}

#[test]
fn nothing_may_recurse() {
    in_lab("def «E108 a» = b; def b = a; check c: a;");
    in_lab("const «E108 A» = A + 1; type «E108 T» = U; type U = T;");
    in_lab("procedure «E108 p»() { q(); } procedure q() { p(); }");
}

#[test]
fn a_long_chain_of_definitions_needs_no_stack() {
    let chain = String::from_iter((0..3000).map(|at| format!("const C{at} = C{};\n", at + 1)));
    check(&format!("{chain}const C3000 = 0.5; world {{ var x: 0..1 = «E106 C0»; }}"));
}

#[test]
fn misplaced_members_and_statements() {
    in_lab("world { «E109 sees screen;» } agent a { «E109 event e {}» }");
    in_lab("world { every tick { «E109 do go;» } }");
    in_lab("agent a { action go {} action stop { «E109 do go;» } }");
    in_lab("check c: «E109 observed»(screen) and «E109 original»(screen);");
}

#[test]
fn an_agent_reads_only_what_it_sees() {
    in_lab("agent a { program { if «E110 screen» and swap and N > 0 { } } }");
    in_lab("agent a { program { if observed(«E110 screen») or «E110 close» { } } }");
    in_lab("agent a { sees close; program { if close and «E110 gap» > 0 { } } }");
    in_lab("agent a { sees gap; program { if close { } } action go when screen { gap := 0; } }");
    in_lab("agent a { var v: bool = true; } agent b { program { if «E110 a».v { } } }");
    in_lab("agent a { program { if enabled(«E110 lift») { } } }");
}

#[test]
fn an_uncertain_percept_is_read_only_through_observed() {
    for how in ["unreliably", "noisily", "when close", "when gap > 0 or not swap"] {
        in_lab(&format!(
            "import std.memory;
             agent a {{ sees screen {how}; program {{
               if observed(screen) and sensed(screen) and remembers(screen) {{ }}
               if «E110 screen» or became(«E110 screen») {{ }}
             }} }}"
        ));
    }
}

#[test]
fn a_condition_may_only_select_cells() {
    for when in ["p == q", "p == q or screen", "not (p != q and screen)"] {
        in_lab(&format!(
            "agent a[q: Place] {{ sees food[p: Place] when {when}; program {{ if food[q] {{ }} }} }}"
        ));
    }
}

#[test]
fn who_may_write() {
    in_lab(
        "agent a { program { «E111 screen» := true; «E111 N» := 1; let x = 1; «E111 x» := 2; } }",
    );
    in_lab("agent a { var v: bool = true; action go { «E111 v» := false; } }");
    in_lab("procedure p() { gap := 0; } agent a { action go { p(); } program { «E111 p»(); } }");
}

#[test]
fn guards_read_only_the_world() {
    in_lab("agent a { var v: bool = true; sees screen when «E113 v»; action go when «E113 v» {} }");
}

#[test]
fn a_self_def_is_checked_for_each_agent() {
    in_lab(
        "def busy(self) = self.load > 1;
         agent a { var load: 0..3 = 0; } agent b { var load: bool = true; } agent c { }
         check q: a.busy and b.«E106 busy» and c.«E102 busy»;",
    );
}

#[test]
fn fields() {
    in_lab("judgement j { norm: screen; «E112 blmae»: swap; expect: «E112 excusd»; }");
    in_lab("judgement «E112 j» { norm: screen; «E112 norm»: swap; }");
    in_lab(
        "agent a {} intention i { actor: a; outcome: screen; trace: \"t.csv\"; vary: «E112 gap» in 1..2; }",
    );
}
