use agentc_base::FileId;

use crate::format;

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(format(FileId(0), text).unwrap(), expected);
    assert_eq!(format(FileId(0), expected).unwrap(), expected);
}

#[track_caller]
fn keeps(text: &str) {
    check(text, text);
}

#[test]
fn spacing_is_the_formatters() {
    check("import std . memory ;const N=-1 ;", "import std.memory;\nconst N = -1;\n");
    check("type T=0 .. N - 1;type E={ a,b };", "type T = 0..N-1;\ntype E = {a, b};\n");
    check(
        "check c:AG( a [ i,j ] . f ( x )@( t+1 )->[ ( act;obs ) *|any ]<inf>not x in{1,2} );",
        "check c: AG (a[i, j].f(x) @ (t + 1) -> [(act; obs)* | any] <inf> not x in {1, 2});\n",
    );
    check(
        "def f( self,n:int )=if n<0{0}else{sum i in 0..n div 2{i}};",
        "def f(self, n: int) = if n < 0 { 0 } else { sum i in 0..n div 2 { i } };\n",
    );
}

#[test]
fn members_get_a_line_each() {
    check(
        "agent a[i:T]{sees x[p:P],y noisily when z;believes(p:P)(x[p]);behaviour b when x do f(1)after 1..,g after 0;}",
        "agent a[i: T] {
  sees x[p: P], y noisily when z;
  believes(p: P) (x[p]);
  behaviour b when x do f(1) after 1.., g after 0;
}
",
    );
    check(
        "log l{tick:\"T\"from 1;rat:\"A\"{\"L\"=>left,\"R\"=>right};}",
        "log l {\n  tick: \"T\" from 1;\n  rat: \"A\" { \"L\" => left, \"R\" => right };\n}\n",
    );
}

#[test]
fn a_block_is_on_one_line_or_has_a_line_for_each_statement() {
    keeps("procedure p { x := 1; y := 2; }\n");
    check(
        "procedure p\n{ x := 1;\n\t\ty := 2; z(); }",
        "procedure p {\n  x := 1;\n  y := 2;\n  z();\n}\n",
    );
    check(
        "procedure p { if a {\nx := 1;\n}\nelse { y := 1; } }",
        "procedure p {\n  if a {\n    x := 1;\n  } else { y := 1; }\n}\n",
    );
}

#[test]
fn blank_lines_shrink_to_one() {
    check(
        "\n\nconst A = 1;\n\n\n\nworld {\n\n  init a;\n\n\n  init b;\n\n}\n\n\n",
        "const A = 1;\n\nworld {\n  init a;\n\n  init b;\n}\n",
    );
    check(" \n", "");
}

#[test]
fn a_break_in_a_formula_goes_before_its_operator() {
    check("check c: a and\nb and c ->\nd;", "check c: a\n  and b and c\n  -> d;\n");
    keeps("check c: AG (\n  a and b\n  or c\n);\n");
    check("check\nc\n:\nnot\nf\n(x);", "check c:\n  not f(x);\n");
}

#[test]
fn a_long_line_breaks_at_its_loosest_operator() {
    let (a, b) = ("a".repeat(40), "b".repeat(40));
    check(
        &format!("check c: {a} and {b} -> {a} and {b};"),
        &format!("check c:\n  {a} and {b}\n  -> {a} and {b};\n"),
    );
    check(
        &format!("world {{ event e when {a} {{ {a} := {b}; }} }}"),
        &format!("world {{\n  event e when {a} {{\n    {a} := {b};\n  }}\n}}\n"),
    );
}

#[test]
fn comments_stay_where_they_are() {
    keeps(
        "// Head.

/// Documentation.
world { // Opening.
  // Before.
  var x: /* type */ bool = true /* value */; // After.

  /* Two
     lines. */
  init x // Why.
    // More.
    and y;
  // Last.
}
// End.
",
    );
    check("procedure p {   // Nothing.   \n      }", "procedure p { // Nothing.\n}\n");
    keeps(&format!("const N = 1 + 2; // {}.\n", "long ".repeat(40)));
}

#[test]
fn line_endings_and_a_byte_order_mark_are_kept() {
    check(
        "\u{feff}const A=1; // a\r\n/* b\r\n c */\nconst B=2;",
        "\u{feff}const A = 1; // a\r\n/* b\r\n c */\r\nconst B = 2;\r\n",
    );
}

#[test]
fn a_text_with_mistakes_gets_its_errors() {
    assert_eq!(format(FileId(0), "const A = 1").unwrap_err()[0].code.as_str(), "E002");
}
