//! Searches for faults, then answers every question of a model.

use crate::Context;
use crate::report::Update;

/// Runs on the current rayon pool. A question that gets no answer was stopped.
pub fn answer_all(_context: &Context<'_>, _send: &(dyn Fn(Update) + Sync)) {}
