//! Alechina and Logan's axioms for OBA hold in every generated model, in every phase.

use agentc_report::{Engine, Verdict};

use super::harness::Subject;
use super::specification::Specification;
use crate::support::seeds;

/// An agent with all three kinds of attitude, whose percept is independent of what it ascribes.
const THINKER: &str = "
world { var lit: bool = any; var warm: bool = any; every tick { lit := any; } }
agent thinker {
  sees lit unreliably;
  var sure: bool = false;
  believes warm when sure;
  believes lit when not sure;
  intends warm when not sure;
  program { if observed(lit) { sure := not sure; } }
}
def observation = thinker.observed(lit);
def belief = thinker.believes(warm);
def goal = thinker.intends(warm);
def inferred = thinker.believes(lit) and not observation;
def kept_by_obs(p: bool) = (p -> [obs] p) and (not p -> [obs] not p);
def kept_by_inf(p: bool) = (p -> [inf] p) and (not p -> [inf] not p);
def kept_by_act(p: bool) = (p -> [act] p) and (not p -> [act] not p);
";

#[test]
fn the_axioms_of_oba_hold_in_generated_models() {
    let mut compared = 0;
    for seed in seeds(5000..5016) {
        let mut specification = Specification::new(seed, false);
        let (world, p, q) =
            (specification.comparison(), specification.atom(false), specification.atom(false));
        let (p, q) = (&specification.atoms[p], &specification.atoms[q]);
        let one_phase =
            "(<obs> true or <inf> true or <act> true) and not (<obs> true and <inf> true)
            and not (<obs> true and <act> true) and not (<inf> true and <act> true)";
        let axioms = [
            (
                "o",
                "(observation -> thinker.believes(lit)) and not (observation and inferred)"
                    .to_owned(),
            ),
            ("t1", one_phase.to_owned()),
            ("t2", "[obs] <inf> true and [inf] <act> true and [act] <obs> true".to_owned()),
            (
                "c_obs",
                format!("kept_by_obs({world}) and kept_by_obs(belief) and kept_by_obs(goal)"),
            ),
            ("c_inf", format!("kept_by_inf({world}) and kept_by_inf(observation)")),
            (
                "c_act",
                "kept_by_act(observation) and kept_by_act(inferred) and kept_by_act(goal)"
                    .to_owned(),
            ),
            ("k", format!("[any] (({p}) -> ({q})) -> ([any] ({p}) -> [any] ({q}))")),
            ("c", format!("[any; obs] ({p}) <-> [any] [obs] ({p})")),
            ("it1", format!("<(any; any)*> ({p}) <-> (({p}) or <any; any> <(any; any)*> ({p}))")),
            ("it2", format!("[any*] (({p}) -> [any] ({p})) -> (({p}) -> [any*] ({p}))")),
            // These two are no axioms, and show that a change would be noticed.
            ("not_obs", "kept_by_obs(observation)".to_owned()),
            ("not_inf", "kept_by_inf(belief)".to_owned()),
        ];
        let checks =
            axioms.iter().map(|(name, axiom)| format!("check {name}: [any*] ({axiom});\n"));
        let subject =
            Subject::new(&specification, &(THINKER.to_owned() + &checks.collect::<String>()));
        let findings = subject.check(if seed % 4 == 0 { Engine::Plain } else { Engine::Auto });
        if findings.has("E601") {
            continue;
        }
        compared += 1;
        for (name, _) in axioms {
            let expected = if name.starts_with("not") { Verdict::Fails } else { Verdict::Holds };
            let verdicts: Vec<_> =
                findings.answers[name].cases.iter().map(|case| &case.verdict).collect();
            assert_eq!(verdicts, [&expected], "{name}, seed {seed}:\n{}", subject.text);
        }
    }
    assert!(compared >= 8);
}
