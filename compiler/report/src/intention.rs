//! What a question of intention finds in one case. Each figure is within 1e-6 of the true one.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct IntentionReport {
    pub actor: String,
    /// The paths of the recorded trace and of the policy table.
    pub trace: String,
    pub policy: Option<String>,
    pub thresholds: Thresholds,
    /// `agency: positive`
    pub positive_agency: bool,
    /// `sampling: high_agency`
    pub high_agency: bool,
    pub seed: u64,
    /// The scored rows of the recorded trace.
    pub rows: Vec<ScoredRow>,
    /// Where the recorded trace first shows what the actor would not have done.
    pub departure: Option<Departure>,
    /// The recorded trace, then each counterfactual that could be scored, kept or not.
    pub scenarios: Vec<Scenario>,
    /// Over the recorded trace alone, then over all that had been kept after each batch.
    pub batches: Vec<Summary>,
    /// Over the scenarios that were kept. Its finding is the question's.
    pub kept: Summary,
    /// Over all of `scenarios`, as if nothing had been filtered out.
    pub unfiltered: Summary,
    /// How many counterfactuals were tried.
    pub tried: usize,
    pub discarded: Vec<Discarded>,
    pub ending: Ending,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Finding {
    Intentional,
    Unintentional,
    Undecided,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Thresholds {
    pub lower: f64,
    pub upper: f64,
    pub agency: f64,
}

/// The probability of the outcome from one row: the least, the greatest and the actor's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScoredRow {
    pub tick: u64,
    pub min: f64,
    pub max: f64,
    pub actor: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Departure {
    pub tick: u64,
    /// `it would perform accelerate, but the trace needs brake or coast`
    pub text: String,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Figures {
    /// There is none without agency.
    pub quotient: Option<f64>,
    /// Whichever of the next two the question asks for.
    pub agency: f64,
    pub agency_all: f64,
    /// There is none if it is unknown which rows have agency.
    pub agency_positive: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scenario {
    pub origin: Origin,
    /// How it differs from the recorded trace: `slip_from = 22, truck = false`.
    pub text: String,
    pub kept: bool,
    pub figures: Figures,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    Recorded,
    WhatIf,
    /// Of `vary` and `near`, numbered from 1.
    Draw(u64),
}

/// The means over some scenarios, and the finding that they give.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub scenarios: usize,
    pub figures: Figures,
    pub finding: Finding,
    /// Whether the agency is at or above its threshold.
    pub enough_agency: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Discarded {
    pub reason: Discard,
    pub count: usize,
    /// The text of the first such scenario.
    pub first: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Discard {
    /// `sampling: high_agency` filtered it out.
    LowAgency,
    /// A row does not follow from the last.
    Impossible,
    NoOutcome,
    NoScoredRow,
    /// `near` leaves no other trace.
    NoNearTrace,
    /// `near` has drawn the same trace before.
    Repeat,
    /// A trace drawn by `near` does not settle what the actor remembers.
    Ambiguous,
    /// The values drawn give a fault, or a specification that does not compile.
    Faulty,
}

/// Why no more counterfactuals were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Decided,
    Limit,
    /// The question has no more, or none at all.
    NoCounterfactuals,
    /// So many draws were discarded that the limit was out of reach.
    TooManyDiscarded,
}

impl Finding {
    pub fn name(self) -> &'static str {
        match self {
            Finding::Intentional => "intentional",
            Finding::Unintentional => "unintentional",
            Finding::Undecided => "undecided",
        }
    }
}

impl IntentionReport {
    /// Whether the seed bears on it.
    pub fn has_draws(&self) -> bool {
        self.scenarios.iter().any(|each| matches!(each.origin, Origin::Draw(_)))
    }

    /// Whether the finding would be another without `sampling: high_agency`.
    pub fn filter_decides(&self) -> bool {
        self.kept.finding != self.unfiltered.finding
    }
}
