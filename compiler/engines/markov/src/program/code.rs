//! Code for a register machine. It holds no weights, so equal code means an equal graph wherever
//! the oracles give the same discrete answers.

use agentc_base::Span;

/// A variable's register has the variable's number.
pub type Register = u32;

/// A position in the code.
pub type Address = u32;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Code {
    pub ops: Vec<Op>,
    /// What each register holds at first. Those of constants never change.
    pub registers: Vec<i64>,
    pub variables: usize,
    pub init: Address,
    /// The start of a tick, then each fork in the order of the code.
    pub points: Vec<Point>,
    /// The addresses that each `Switch` selects among.
    pub switches: Vec<Vec<Address>>,
    /// The registers that each oracle reads.
    pub oracle_inputs: Vec<Vec<Register>>,
    /// Those whose values settle its answer.
    pub oracle_keys: Vec<Vec<Register>>,
    /// The register with what has been earned since the last node, and whether it numbers a fraction.
    pub earned: Option<(Register, bool)>,
    /// Whether some point keeps the number of a fraction, which only one machine knows.
    pub keeps_fractions: bool,
}

/// The result goes to the first register.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    /// Writes a slot, in a way that is undone when the next arm of a fork is tried.
    Store(Register, Register),
    Copy(Register, Register),
    Add(Register, Register, Register),
    Subtract(Register, Register, Register),
    Multiply(Register, Register, Register),
    Div(Register, Register, Register),
    Mod(Register, Register, Register),
    Min(Register, Register, Register),
    Max(Register, Register, Register),
    Abs(Register, Register),
    /// The answer of this oracle.
    Ask(Register, u32),
    Jump(Address),
    IfLess(Register, Register, Address),
    IfNotLess(Register, Register, Address),
    IfEqual(Register, Register, Address),
    IfNotEqual(Register, Register, Address),
    Switch(Register, u32),
    /// Makes the values of all shared expressions stale.
    Refresh,
    /// Computes a shared expression unless it is fresh. The register holds when it was last
    /// computed, and the next one the address to return to.
    Call(Register, Address),
    Return(Register),
    /// This arm of the next fork is open.
    Open(u32),
    /// The fork of this point.
    Fork(u32),
    Exit(End),
    /// The tick is over.
    Next,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Goal,
    Miss,
    /// An `init` declaration rules the run out.
    Excluded,
}

/// A place at which a run can be set aside as a node of the graph.
#[derive(Clone, Debug, PartialEq)]
pub struct Point {
    pub resume: Address,
    /// The registers that are live here.
    pub fields: Vec<Field>,
    pub fork: Fork,
    /// The span of a choice that is an obstacle if it has two options.
    pub forbidden: Option<Span>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fork {
    None,
    Any { register: Register, min: i64, max: i64 },
    Choose { arms: Vec<Address>, otherwise: Address },
    Random { oracle: u32, arms: Vec<Address> },
}

/// Where a register's value lies in a packed state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    pub register: Register,
    pub word: u32,
    pub shift: u32,
    pub mask: u64,
    pub min: i64,
}

impl Code {
    pub fn for_each_address(&mut self, mut visit: impl FnMut(&mut Address)) {
        visit(&mut self.init);
        self.switches.iter_mut().flatten().for_each(&mut visit);
        for op in &mut self.ops {
            if let Op::Jump(address)
            | Op::IfLess(_, _, address)
            | Op::IfNotLess(_, _, address)
            | Op::IfEqual(_, _, address)
            | Op::IfNotEqual(_, _, address)
            | Op::Call(_, address) = op
            {
                visit(address);
            }
        }
        for point in &mut self.points {
            visit(&mut point.resume);
            match &mut point.fork {
                Fork::None | Fork::Any { .. } => {}
                Fork::Choose { arms, otherwise } => {
                    arms.iter_mut().for_each(&mut visit);
                    visit(otherwise);
                }
                Fork::Random { arms, .. } => arms.iter_mut().for_each(&mut visit),
            }
        }
    }
}
