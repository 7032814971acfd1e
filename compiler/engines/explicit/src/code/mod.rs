//! A tick as instructions that work on the packed state itself.
//!
//! Nothing is unpacked or packed. Tests of several variables in one word are one comparison, constants
//! written to one word are one store, and going back to a choice copies a few words.

mod compile;
mod machine;
mod packing;
mod terms;

pub(crate) use compile::Compiler;
pub(crate) use machine::{End, Machine};
pub(crate) use packing::{Kind, Packing};
pub(crate) use terms::{Memory, Terms};

use self::packing::{Bits, Field};
use self::terms::TermId;

pub(crate) type Address = u32;

pub(crate) struct Code {
    pub terms: Terms,
    instructions: Vec<Instruction>,
    /// The words of a state that it touches.
    pub width: usize,
}

enum Instruction {
    Set(Bits),
    Assign(Field, TermId),
    Jump(Address),
    JumpUnless(Guard, Address),
    Assume(Guard),
    Any {
        field: Field,
        count: u64,
        matters: bool,
    },
    /// Of a choice that does not matter, only the first option is taken.
    Choose {
        arms: Box<[(Guard, Address)]>,
        otherwise: Address,
        matters: bool,
    },
    End,
}

/// A condition whose first part needs no term.
#[derive(Clone, Copy)]
struct Guard {
    bits: Bits,
    rest: Option<TermId>,
}
