//! Judges recorded runs.
