//! What a measure works out from its values.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregate {
    Mean,
    Median,
    Sum,
    Count,
}

impl Aggregate {
    pub const NAMED: [(&str, Self); 4] = [
        ("mean", Self::Mean),
        ("median", Self::Median),
        ("sum", Self::Sum),
        ("count", Self::Count),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }
}
