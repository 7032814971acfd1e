//! Tests of intention.
