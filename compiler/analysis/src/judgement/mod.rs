//! Moral judgement.

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct JudgementReport {}
