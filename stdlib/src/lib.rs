//! The standard library's sources.

/// Each module's name, such as `std.memory`, with its text.
pub const MODULES: &[(&str, &str)] = &[
    ("std.memory", include_str!("../std/memory.agent")),
    ("std.patterns", include_str!("../std/patterns.agent")),
    ("std.mind", include_str!("../std/mind.agent")),
    ("std.lab", include_str!("../std/lab.agent")),
    ("std.learning", include_str!("../std/learning.agent")),
    ("std.space", include_str!("../std/space.agent")),
];
