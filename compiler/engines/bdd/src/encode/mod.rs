//! Expressions and programs as biodivine BDDs. Every set is cut down to the domains before anyone sees it.

mod gates;
mod relation;

pub(crate) use gates::{Gates, limited};
pub(crate) use relation::{openings, relation};

pub(crate) type Encoder<'a> = agentc_engine::bits::Encoder<'a, Gates<'a>>;
