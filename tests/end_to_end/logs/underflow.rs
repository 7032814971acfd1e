//! A power that is too small for a double is 0, and no fault.

use super::{monitor, runs};
use crate::cli::assert_status;
use crate::support::check;

#[test]
fn a_sharp_softmax_fits_and_has_a_probability() {
    for sharpness in ["800.5", "80000"] {
        let source = format!(
            "world {{ var loss: 1..2 = 1; every tick {{ loss := 2; }} }}
             agent rat {{
               sees loss; action left {{}}
               program {{ random {{
                 1 / (1 + pow(2.718, -{sharpness} * (2 * loss - 1))) => {{ do left; }} else => {{}} }} }}
             }}"
        );
        let outcome = monitor(&source, "rat\nleft\nleft\n", &[]);
        assert_eq!(runs(&outcome)[0]["cases"][0]["log_likelihood"], 0.0);
        let source = format!("{source} check sure: Pmin(always(rat.performs(left))) == 1;");
        assert_status(&check(&source, &[]), 0);
    }
}

#[test]
fn only_what_underflows_is_zero() {
    let source = |claim: &str| format!("world {{ var n: 1..2 = any; }} check c: AG ({claim});");
    let claims = [
        "pow(2, -2000 * n - 0.5) == 0 and pow(0.5, 2000 * n + 0.5) == 0",
        "pow(-0.5, 100000 * n) == 0 and pow(3, -10000000000 * n) == 0",
        "pow(0.5, 200 * n) > 0",
        "abs(pow(pow(10, -400), 0.5) * pow(10, 200) - 1) < 0.000001",
        "abs(pow(0.9999, 10000) - 0.36786) < 0.00001 and pow(-1, 10000000001) == -1",
    ];
    for engine in ["auto", "plain"] {
        for claim in claims {
            assert_status(&check(&source(claim), &["--engine", engine]), 0);
        }
        for power in ["pow(2, 2000 * n + 0.5)", "pow(0.5, -100000 * n)", "pow(-0.5, n + 0.5)"] {
            let outcome = check(&source(&format!("{power} >= 0")), &["--engine", engine]);
            assert_ne!(outcome.status, 0, "{power}");
            assert!((outcome.stdout + &outcome.stderr).contains("undefined or too large"));
        }
    }
}
