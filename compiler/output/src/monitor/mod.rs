//! Verdicts on recorded runs, as text, JSON and JUnit.
