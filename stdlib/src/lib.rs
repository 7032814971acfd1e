//! The standard library's sources.

/// Each module's name, such as `std.memory`, with its text.
pub const MODULES: &[(&str, &str)] = &[];
