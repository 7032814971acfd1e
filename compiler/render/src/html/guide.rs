//! The paragraphs of "How to read this". A page has those that it needs.

use maud::{Markup, html};

use super::markup::badge;
use crate::style::Tone;

pub fn terms() -> Markup {
    html! {
        p {
            "A " b { "specification" } " describes a world and the agents in it. Each choice of "
            "values for its open parameters is a " b { "case" } ". A " b { "run" } " is one way in "
            "which things can go, in steps called " b { "ticks" } "."
        }
    }
}

/// `word` can be either.
pub fn failures_and_answers(word: &str) -> Markup {
    html! {
        p {
            (badge(&(Tone::Bad, word.to_owned()))) " marks a failure of something that must hold. "
            (badge(&(Tone::Negative, word.to_owned()))) " is only an answer, and fails nothing."
        }
    }
}

pub fn timelines() -> Markup {
    html! {
        p {
            "A timeline has a column for each tick. The world changes first. Then each agent gets "
            "its " b { "percepts" } ", which are blank for what it cannot see, updates its "
            b { "memory" } ", makes " b { "preparations" } " to act later, and performs "
            b { "actions" } ", whose effects show in the next tick. Ticks under ↻ repeat for ever, "
            "and a tick with ◆ bears on the question."
        }
    }
}

pub fn logs() -> Markup {
    html! {
        p {
            "Each behaviour and question is " b { "satisfied" } " or " b { "violated" } " by a run, "
            b { "pending" } " if the log ends too soon to tell, or " b { "undetermined" }
            " if unknown cells decide it. A case " b { "fits" } " if it could have produced the "
            "whole run, even one that fails. The nearer its " b { "log-likelihood" } " is to 0, "
            "the likelier it makes the run."
        }
    }
}
