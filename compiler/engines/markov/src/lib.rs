//! Rules as a sparse MDP: probabilities and expected sums with sound bounds.
//!
//! A [`Task`] is compiled to a [`Program`], which is run from every reachable state to give an
//! [`Mdp`]. The MDP names its weights without fixing them, so any program that differs only in its
//! weights can [`weigh`](Mdp::weigh) it again. A [`Solver`] does all the work that depends on the
//! graph alone, and then gives bounds or exact values for any such [`Weights`].

mod interval;
mod mdp;
mod program;
mod solve;

pub use interval::Interval;
pub use mdp::graph::{GOAL, MISS};
pub use mdp::{Circumstances, Mdp, Node, Obstacle, Start, Walks, Weights};
pub use program::{Choices, Program, Task};
pub use solve::{Attractor, Effort, Solver, Sum, Vertex, optimal_choices, sums_within};
