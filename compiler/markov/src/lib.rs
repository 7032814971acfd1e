//! Rules as a sparse MDP: probabilities with sound bounds.
