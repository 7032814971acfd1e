//! The logics and their witnesses, on top of a [`System`](crate::System).
