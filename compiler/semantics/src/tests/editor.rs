//! `$` marks the cursor.

use agentc_base::FileId;

use super::analyse;
use crate::Analysis;

const LAB: &str = "import std.memory;
type Place = {left, right};
const N = 3;
param mood: {calm, cross};
world {
  var food[p: Place]: bool = false;
  var screen: bool = true;
  var secret: 0..N = 0;
  event lift when screen { screen := false; }
}
def covered = screen;
def risky = secret > 1;
/// How far apart they are.
def apart(a: 0..N, b: int) = abs(a - b);
procedure reset() { secret := 0; }
agent cat { var hunger: {sated, starving} = sated; action pounce {} }
";

const MOUSE: &str = "agent mouse {
  sees screen;
  sees food[p: Place] when not screen;
  var aim: Place = left;
  action go(p: Place, fast: bool) {}
  plan forage {}
";

fn at_cursor<T>(text: &str, ask: impl FnOnce(Analysis, FileId, u32) -> T) -> T {
    let text = format!("{LAB}{text}");
    let offset = text.find('$').unwrap() as u32;
    analyse(&text.replace('$', ""), |analysis| ask(analysis, analysis.root(), offset))
}

fn labels(text: &str) -> Vec<String> {
    at_cursor(text, |it, file, at| it.completions(file, at))
        .into_iter()
        .map(|it| it.label)
        .collect()
}

/// The words with a `-` before them must be absent, and the others present.
#[track_caller]
fn offers(text: &str, words: &str) {
    let labels = labels(text);
    for word in words.split(' ') {
        let is_offered = labels.iter().any(|label| label == word.trim_start_matches('-'));
        assert_eq!(is_offered, !word.starts_with('-'), "{word} at {text} in {labels:?}");
    }
}

/// Both with the rest of the text, and as if the file ended at the cursor.
#[track_caller]
fn mouse_offers(member: &str, words: &str) {
    offers(&format!("{MOUSE}  {member}\n}}\ncheck c: true;"), words);
    offers(&format!("{MOUSE}  {}", &member[..=member.find('$').unwrap()]), words);
}

#[test]
fn an_agent_is_offered_only_what_it_may_read() {
    let words =
        "screen covered aim N mood left observed -food -secret -risky -hunger -sated -cat -AG";
    mouse_offers("program { if $ { } }", words);
    mouse_offers("program { if not scr$ { } }", words);
    mouse_offers("plan p when $ { }", words);
    mouse_offers("believes secret == 0 when $;", words);
    mouse_offers("behaviour b when $ do go(left, true) after 1;", "screen -aim -food");
}

#[test]
fn an_uncertain_percept_is_offered_where_it_is_observed() {
    mouse_offers("program { if observed(not $) { } }", "food screen -secret");
    mouse_offers("program { if remembers($) { } }", "food -secret");
    mouse_offers("program { if became($) { } }", "screen -food");
    mouse_offers("program { if observed(screen) and $ { } }", "-food");
}

#[test]
fn guards_and_effects_are_offered_the_world() {
    mouse_offers("action run when $ { }", "secret risky food -aim -observed -once");
    mouse_offers("action run { secret := $; }", "secret before");
    mouse_offers("sees $;", "secret risky -aim -N -remembers");
    mouse_offers("believes $ when true;", "secret");
}

#[test]
fn a_statement_is_offered_what_it_may_write() {
    mouse_offers("program { $ }", "aim do if choose -screen -reset -achieve");
    mouse_offers("program { if screen { } else { aim := left; $ } }", "aim -screen");
    mouse_offers("action run { $ }", "secret reset -aim -do");
    mouse_offers("plan p { $ }", "aim do achieve await choose -sees");
}

#[test]
fn actions_goals_and_events() {
    mouse_offers("program { do $; }", "go -pounce -screen");
    mouse_offers("plan p { achieve $; }", "forage -go");
    offers(&format!("{MOUSE}}} check c: cat.performs($);"), "pounce -go");
    offers("check c: enabled($", "lift -screen");
}

#[test]
fn after_a_dot() {
    offers("check c: cat.$;", "hunger knows remembers -screen -pounce");
    offers("agent r[i: 0..1] { var v: bool = true; } check c: r[N - 2].$", "v -hunger");
    assert_eq!(labels("check c: food[Place.$];"), ["left", "right"]);
    offers("import std.$", "memory space");
}

#[test]
fn awake_is_offered_and_described_as_a_predicate() {
    offers("check c: cat.$;", "awake");
    offers("check c: $;", "-awake");
    mouse_offers("program { if $ { } }", "awake");
    let names = at_cursor("check c: cat.aw$ake;", |it, file, at| it.names_at(file, at));
    assert!(names[0].1.doc.as_ref().unwrap().contains("interleaved"));
}

#[test]
fn bound_names_have_their_scope() {
    mouse_offers("program { let a = 1; for b in Place { choose c in 0..1 where $ { } } }", "a b c");
    mouse_offers(
        "program { for b in Place { let d = 1; } if exists e in Place { true } and $ { } }",
        "-b -d -e",
    );
    offers("def f(x: int) = forall y in Place { if x > 0 { true } else { $ } };", "x y -a");
    offers("check c: forall t in time { exists u < t { [act; obs] $", "t u screen");
}

#[test]
fn keywords_types_and_fields() {
    offers("che$", "check agent -screen");
    offers("check c: [any*; obs] <act; obs> $", "screen AG -check");
    offers("world { $ }", "var event -sees");
    offers("world { var x: $", "Place bool -screen");
    offers("def f(x: $) = 1;", "Place real -screen");
    offers("judgement j { norm: screen; $ }", "blame actor -outcome");
    offers("intention i { sampling: $; }", "uniform -screen");
    mouse_offers("$", "sees behaviour -event");
}

#[test]
fn nothing_is_offered_in_comments_strings_and_new_names() {
    for text in
        ["// scr$", "/* $ */", "import \"a$.agent\";", "const $", "def f($", "check c: exists $"]
    {
        assert_eq!(labels(text), [""; 0], "{text}");
    }
}

#[test]
fn the_values_of_the_expected_enum_come_first() {
    assert_eq!(labels("check c: mood == $;")[..2], ["calm", "cross"]);
    assert_eq!(labels("check c: cat.hunger != $;")[..2], ["sated", "starving"]);
    assert_eq!(labels("check c: food[$")[..2], ["left", "right"]);
}

#[test]
fn signatures_mark_the_argument() {
    let active = |text: &str| {
        let (it, argument) = at_cursor(text, |it, file, at| it.signature(file, at)).unwrap();
        it.signature[it.parameters[argument].clone()].to_owned()
    };
    assert_eq!(active("check c: apart($"), "a: 0..N");
    assert_eq!(active("check c: apart(min(1, 2), ($"), "b: int");
    assert_eq!(active("check c: once(screen, $);"), "n?");
    assert_eq!(active("check c: cat.seen_within(screen, $);"), "n: int");
    assert_eq!(active(&format!("{MOUSE} program {{ do go(left, $")), "fast: bool");
}

#[test]
fn names_are_described_with_their_types() {
    let described = |text| at_cursor(text, |it, file, at| it.names_at(file, at)).remove(0).1;
    let apart = described("check c: ap$art(1, 2) > 0;");
    assert_eq!(apart.signature, "def apart(a: 0..N, b: int): int = abs(a - b)");
    assert_eq!(apart.doc.as_deref(), Some("How far apart they are."));
    assert_eq!(described("const H$ = N / 2;").signature, "const H: real = N / 2");
    assert_eq!(described("check c: exists p in Place { food[$p] };").signature, "p: Place");
    assert_eq!(described("check c: food[$left];").signature, "left: Place");
}

#[test]
fn a_member_of_self_leads_to_each_agent_that_it_is_used_on() {
    let text = "def full(self) = self.hun$ger == sated; agent dog { var hunger: bool = true; } check c: cat.full;";
    let names = at_cursor(text, |it, file, at| it.names_at(file, at));
    assert_eq!(
        Vec::from_iter(names.iter().map(|it| &it.1.signature)),
        ["var hunger: {sated, starving} = sated"]
    );
}
