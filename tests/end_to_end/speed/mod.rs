//! Tests of speed.
