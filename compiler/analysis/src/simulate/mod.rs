//! Random and guided runs.
