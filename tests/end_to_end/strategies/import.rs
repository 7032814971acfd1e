//! PRISM models whose values can be worked out by hand. `tests/peers` has Storm judge generated ones.

use super::{assert_value, check};
use crate::support::{Folder, Outcome};

fn import(model: &str, properties: &str, options: &[&str]) -> (Folder, Outcome) {
    let folder = Folder::with(&[("model.pm", model), ("model.props", properties)]);
    let outcome =
        folder.run(&[&["import", "model.pm", "model.props", "-o", "main.agent"], options].concat());
    (folder, outcome)
}

fn answers(model: &str, properties: &str, options: &[&str]) -> Outcome {
    let (folder, outcome) = import(model, properties, options);
    assert_eq!((outcome.status, &*outcome.stderr), (0, ""));
    assert_eq!(folder.run(&["fmt", "--check", "main.agent"]).status, 0);
    check(&folder, &[])
}

#[test]
fn renamed_modules_move_together_and_read_the_old_state() {
    let model = "dtmc const double p; formula both = x & y;
        module first x : bool; [toss] !both -> p : (x' = true) + 1 - p : (x' = false); endmodule
        module second = first [x = y, y = x] endmodule
        module swap a : [0..1] init 1; b : [0..1]; [toss] true -> (a' = b) & (b' = a); endmodule
        rewards \"tosses\" [toss] true : 2; x : 1; endrewards";
    let properties = "\"steps\": T=? [ F both ]\n\"soon\": P=? [ F<=2 both ]\nP=? [ X a = 0 & b = 1 ]\n\"a cost\": R{\"tosses\"}=? [ C<=2 ]\n\"sure\": P>=1 [ F both ]";
    let outcome = answers(model, properties, &["--set", "p=0.5"]);
    assert_value(&outcome, "steps", 4.0);
    assert_value(&outcome, "soon", 1.0 - 0.75 * 0.75);
    assert_value(&outcome, "property_3", 1.0);
    assert_value(&outcome, "a_cost", 2.0 + 0.75 * 2.0 + 0.5);
    assert_eq!(outcome.verdicts("sure"), ["holds"]);
}

#[test]
fn a_dtmc_draws_among_its_commands_an_mdp_chooses_and_a_deadlock_stays() {
    let body = "module m s : [0..2]; [] s = 0 -> (s' = 1); [] s = 0 -> (s' = 2); [] s < 1 -> (s' = 2); endmodule";
    assert_value(
        &answers(&format!("dtmc {body}"), "P=? [ F s = 1 ]", &[]),
        "property_1",
        1.0 / 3.0,
    );
    let outcome = answers(
        &format!("mdp {body}"),
        "Pmin=? [ F s = 1 ]; Pmax=? [ G s < 2 ]; Tmax=? [ F s = 1 ];",
        &[],
    );
    [0.0, 1.0, f64::INFINITY]
        .into_iter()
        .zip(1..)
        .for_each(|(value, at)| assert_value(&outcome, &format!("property_{at}"), value));
}

#[test]
fn a_filter_ranges_over_the_initial_states() {
    let model = "dtmc module m s : [0..5]; [] s > 0 -> (s' = s - 1); endmodule init s >= 2 & s <= 4 endinit";
    let outcome = answers(
        model,
        "\"most\": filter(max, T=? [ F s = 0 ], \"init\"); \"least\": filter(min, T=? [ F s = 0 ], \"init\");",
        &[],
    );
    assert_value(&outcome, "most", 4.0);
    assert_value(&outcome, "least", 2.0);
}

#[test]
fn what_has_no_translation_is_named_with_its_line() {
    let module = "module m s : [0..1]; [] true -> true; endmodule";
    for (model, words) in [
        (format!("\nctmc {module}"), "a model of the type `ctmc` has no translation"),
        (
            "mdp module m\ns : int; endmodule".to_owned(),
            "a variable without a range has no translation",
        ),
        (format!("mdp {module}\nsystem m endsystem"), "`system` has no translation"),
        (
            "mdp\nconst int N; module m s : [0..N]; endmodule".to_owned(),
            "the constant `N` has no value",
        ),
        ("mdp module m s : [0..1];\n[] t = 0 -> true; endmodule".to_owned(), "`t` is not declared"),
        (
            "mdp module m s : [0..1];\n[] s -> true; endmodule".to_owned(),
            "where a truth value is needed",
        ),
        (
            format!("mdp {module}\nformula f = {}1{};", "-(".repeat(300), ")".repeat(300)),
            "nesting deeper than 200",
        ),
    ] {
        let (folder, outcome) = import(&model, "", &[]);
        assert!(
            outcome.stderr.contains(words) && outcome.stderr.contains("model.pm:2:"),
            "{}",
            outcome.stderr
        );
        assert!(outcome.status == 2 && !folder.path().join("main.agent").exists());
    }
    let (folder, outcome) = import(
        &format!("mdp {module}"),
        "const int B;\n\"odd\": Pmax=? [ F^{rew{\"r\"}<=B} s = 1 ];\nPmax=? [ F s = 0 ];",
        &["--set", "B=3"],
    );
    assert!(
        outcome.status == 0 && outcome.stderr.contains("the property `odd` is left out"),
        "{}",
        outcome.stderr
    );
    assert_value(&check(&folder, &[]), "property_2", 1.0);
}

#[test]
fn a_later_value_for_a_constant_changes_all_that_depends_on_it() {
    let model = "dtmc const int N; const double p; module m s : [0..2];
        [] s = 0 -> log(N, 2) / 4 : (s' = 1) + 1 - log(N, 2) / 4 : (s' = 2);
        [] s = 2 -> p : true + 0.3333333 : true + 1 / 3 + 1 / 30000000 : true; endmodule";
    let (folder, _) = import(model, "P=? [ F s = 1 ]", &["--set", "N=2,p=1/3"]);
    assert_value(&check(&folder, &["--set", "N=8"]), "property_1", 0.75);
    assert_eq!(check(&folder, &["--set", "p=0.1"]).verdicts("fault"), ["fails"]);
}

#[test]
fn a_constant_that_is_called_like_a_double_stays_a_weight() {
    let model = "dtmc const double nan = 0.4999999; module m s : [0..2];
        [] s = 0 -> 0.5000001 : (s' = 1) + nan : (s' = 2); endmodule";
    let (folder, _) = import(model, "P=? [ F s = 2 ]", &[]);
    assert_value(&check(&folder, &[]), "property_1", 0.4999999);
    assert_eq!(check(&folder, &["--set", "nan=0.1"]).verdicts("fault"), ["fails"]);
}

#[test]
fn each_line_of_properties_gets_a_query_or_a_warning() {
    let lines = "R=? [ I=1 ]\n1 - P=? [ F s ] * 2\nP>0.3 [ F s ]\n!P>0.3 [ F s ]\n(P=? [ F s ])\nP=? [ F<0 s ]\nP=?\n[ F s ]";
    let (folder, outcome) =
        import("dtmc module m s : bool; [] true -> (s' = true); endmodule", lines, &[]);
    let left_out = Vec::from_iter(
        (1..=7).filter(|at| outcome.stderr.contains(&format!("`property_{at}` is left out"))),
    );
    assert_eq!(left_out, [1, 2, 4, 5, 6], "{}", outcome.stderr);
    assert_eq!(check(&folder, &[]).verdicts("property_3"), ["holds"]);
    assert_value(&check(&folder, &[]), "property_7", 1.0);
}

#[test]
fn a_step_bound_may_have_arithmetic_and_a_plain_name_is_kept() {
    let model = "dtmc const int K = 3; module m x : [0..2]; [] x < 2 -> 0.5 : (x' = x + 1) + 0.5 : true; endmodule";
    let properties = r#""by 2": P=? [ F<=K-1 x=2 ]; "by_2": P=? [ F<=2*K x=2 ];
        "bracketed": P=? [ (x<2 U x=2) ]; "later": P=? [ F>1 x=0 ]"#;
    let outcome = answers(model, properties, &[]);
    // Fewer than two heads in six tosses has 1 + 6 of the 64 ways.
    for (name, value) in
        [("by_2_", 0.25), ("by_2", 57.0 / 64.0), ("bracketed", 1.0), ("later", 0.25)]
    {
        assert_value(&outcome, name, value);
    }
}
