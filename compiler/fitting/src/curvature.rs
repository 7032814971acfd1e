//! Standard errors, from the Hessian of the log-likelihood.

use agentc_monitor::Scratch;
use agentc_report::fit::Doubt;

use super::climb::Surface;

/// With less of its own curvature left than this, a param is one that others can stand in for.
const LEAST_SHARE: f64 = 1e-6;
/// With less curvature than this, its whole range changes the log-likelihood by next to nothing.
const LEAST_CURVATURE: f64 = 1e-3;

/// For each of the `free` positions of a point, its error.
pub fn errors(
    surface: &Surface<'_>,
    point: &[f64],
    free: &[usize],
    scratch: &mut Scratch,
) -> Vec<Result<f64, Doubt>> {
    let mut row = |moved: usize, share: f64| {
        let step = share * point[moved].min(1.0 - point[moved]).min(1e-2);
        let [below, above] = [-step, step].map(|step| {
            let mut near = point.to_vec();
            near[moved] += step;
            surface.height(&near, scratch);
            surface.slopes(scratch)
        });
        Vec::from_iter(free.iter().map(|&at| (below[at] - above[at]) / (2.0 * step)))
    };
    let information = Vec::from_iter(free.iter().map(|&moved| row(moved, 1e-3)));
    let error = |at: usize| {
        let curvature = own_curvature(&information, at).ok_or(Doubt::Unidentified)?;
        // At a corner the slope leaps, so the curvature seems to grow as the step shrinks.
        let is_smooth = information[at][at] < 2.0 * row(free[at], 1e-2)[at];
        is_smooth.then(|| curvature.sqrt().recip()).ok_or(Doubt::AtCorner)
    };
    (0..free.len()).map(error).collect()
}

/// What is left of a param's curvature once the others may follow it. That is the reciprocal of its
/// entry on the diagonal of the inverse, but it also exists where others depend on each other.
fn own_curvature(information: &[Vec<f64>], own: usize) -> Option<f64> {
    let mut left = information.to_vec();
    let is_sound = |left: &[Vec<f64>], at: usize| {
        left[at][at] > LEAST_CURVATURE.max(LEAST_SHARE * information[at][at])
    };
    for other in (0..left.len()).filter(|&other| other != own) {
        if is_sound(&left, other) {
            let pivot = left[other].clone();
            for row in &mut left {
                let factor = row[other] / pivot[other];
                row.iter_mut().zip(&pivot).for_each(|(entry, above)| *entry -= factor * above);
            }
        }
    }
    is_sound(&left, own).then(|| left[own][own])
}
