//! What an edit runs again, and that reusing work changes no result.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use agentc_syntax::ast::Loc;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use salsa::{DatabaseKeyIndex, EventKind};

use super::{Fixture, analyse, examples};
use crate::Workspace;
use crate::analysis::problems;
use crate::database::parse;
use crate::imports::layout;
use crate::outline::{outline, survey};
use crate::recursion::references;

const TWO_AGENTS: &str = "
world { var lit: bool = true; }
def dark = not lit;
agent first {
  sees lit;
  var count: 0..3 = 0;
  def low = count + 1;
  program { BODY }
}
agent second {
  sees lit;
  var awake: bool = true;
  def sleepy = awake;
  program { awake := not dark and sleepy and misspelt; }
}
check fine: AG (first.count >= 0 and second.awake);
";

#[test]
fn editing_one_agents_body_runs_no_query_on_another() {
    let executed = Arc::new(Mutex::new(HashSet::<DatabaseKeyIndex>::new()));
    let log = executed.clone();
    let mut workspace = Workspace::observed(move |event| {
        if let EventKind::WillExecute { database_key } = event.kind {
            log.lock().unwrap().insert(database_key);
        }
    });
    let take = || std::mem::take(&mut *executed.lock().unwrap());
    let version = |body| Fixture::new(&TWO_AGENTS.replace("BODY", body));

    // The queries of an item are those that first run when it is asked about.
    let root = version("count := 1;").load(&mut workspace);
    let crate::Analysis { db, specification } = workspace.analysis(root);
    let items = &layout(db, specification).items;
    let mut queries = vec![HashSet::new(); items.len()];
    take();
    for (&item, own) in items.iter().zip(&mut queries) {
        let _ = (survey(db, item), outline(db, item));
        own.extend(take());
    }
    crate::types::global_types(db, specification);
    take();
    for (&item, own) in items.iter().zip(&mut queries) {
        let _ = (problems(db, specification, item), references(db, specification, item));
        own.extend(take());
    }
    assert!(queries.iter().all(|own| own.len() >= 5));
    workspace.analysis(root).diagnostics();

    for body in ["if dark {\n count := low;\n }", "count := nonsense;", "count := ", ""] {
        take();
        let root = version(body).load(&mut workspace);
        let analysis = workspace.analysis(root);
        let (sources, diagnostics) = (analysis.sources(), analysis.diagnostics());
        assert_eq!(sources.text(diagnostics.last().unwrap().labels[0].span), "misspelt");
        let again = take();
        let touched = Vec::from_iter(queries.iter().map(|own| !own.is_disjoint(&again)));
        assert_eq!(touched, [false, false, true, false, false], "{body}");
        let parses = again.iter().filter(|key| {
            analysis.db.ingredient_debug_name(key.ingredient_index()) == "parse_piece"
        });
        assert_eq!(parses.count(), 1);
    }
}

fn edit(text: &mut String, random: &mut ChaCha8Rng) {
    const INSERTS: &[&str] = &[
        "", "", "{", "}", "(", ";", "\"", "/*", "*/", "//", "#", "\n", "x", "\ndef ", "\ncheck ",
        "/// é\n",
    ];
    let start = text.floor_char_boundary(random.gen_range(0..=text.len()));
    let end = text.floor_char_boundary(start + [0, 1, 5, 60][random.gen_range(0..4)]);
    text.replace_range(start..end, INSERTS[random.gen_range(0..INSERTS.len())]);
}

/// A file's number depends on when it was first loaded, so its path stands for it.
fn results(analysis: crate::Analysis) -> String {
    let text = format!("{:?}", (analysis.diagnostics(), analysis.occurrences(analysis.root())));
    let files = analysis.sources().0.into_iter();
    files.fold(text, |text, (file, source)| text.replace(&format!("{file:?}"), &source.path))
}

#[test]
fn after_random_edits_the_results_are_those_of_a_fresh_start() {
    let mut random = ChaCha8Rng::seed_from_u64(8);
    for example in examples() {
        let mut workspace = Workspace::default();
        let mut text = String::new();
        for step in 0..24 {
            if step % 3 == 0 {
                text.clone_from(&example);
            }
            edit(&mut text, &mut random);
            let root = Fixture::new(&text).load(&mut workspace);
            let analysis = workspace.analysis(root);
            assert_eq!(results(analysis), analyse(&text, results), "{text}");

            let (db, file) = (analysis.db, analysis.specification.root(analysis.db));
            let (whole, mistakes) = agentc_syntax::parse(analysis.root(), &text);
            let pieces = parse(db, file);
            assert_eq!(pieces.diagnostics, mistakes, "{text}");
            assert_eq!(pieces.items.len(), whole.declarations.len(), "{text}");
            for (item, declaration) in pieces.items.iter().zip(whole.declarations) {
                // What a repair makes up has no one right place, nor one right comment.
                let ranges =
                    (0..declaration.ranges.len() as u32).map(|at| item.span(db, Loc(at)).range);
                let is_same = *item.tree(db) == declaration.item
                    && ranges.eq(declaration.ranges.iter().copied());
                assert!(!mistakes.is_empty() || is_same, "{text}");
            }
        }
    }
}
