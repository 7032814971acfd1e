//! Where each slot lies in a state of 64-bit words.
//!
//! The words that are stored come first, then the signals of starvation, then the other slots that the
//! slice needs, and last those that only a replay needs.

use std::ops::Range;

use agentc_engine::Sliced;
use agentc_flat::VarSet;
use agentc_rules::VarId;

/// Where in a tick a stored state stands. It is in the two lowest bits of the first word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A case, before `init`.
    Origin,
    Cut,
    Tick,
}

const KIND_BITS: u32 = 2;

/// A value is stored as its distance from the least.
#[derive(Clone, Copy, Default)]
pub(crate) struct Field {
    word: u32,
    shift: u32,
    mask: u64,
    min: i64,
}

/// Values for some bits of one word.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bits {
    pub word: u32,
    pub mask: u64,
    pub value: u64,
}

pub(crate) struct Packing {
    fields: Vec<Field>,
    pub stored: usize,
    pub label: Range<usize>,
    /// The words that the slice needs, and all the words.
    pub working: usize,
    pub whole: usize,
    /// By [`Kind`], the bits of the stored words that such a state keeps.
    masks: [Vec<u64>; 3],
}

impl Packing {
    pub fn new(sliced: &Sliced, params: usize) -> Self {
        let slots = sliced.domains.len();
        let (mut fields, mut placed) = (vec![Field::default(); slots], VarSet::new(slots, []));
        let (mut words, mut used) = (1, KIND_BITS);
        let mut place = |group: &mut dyn Iterator<Item = VarId>| {
            for var in group.filter(|&var| placed.insert(var)) {
                let domain = &sliced.domains[var.index()];
                let (bits, min) = (domain.bits(), domain.bounds().0);
                fields[var.index()] = Field { min, ..Field::default() };
                if bits > 0 {
                    if used + bits > u64::BITS {
                        (words, used) = (words + 1, 0);
                    }
                    let mask = u64::MAX >> (u64::BITS - bits);
                    fields[var.index()] = Field { word: words - 1, shift: used, mask, min };
                    used += bits;
                }
            }
            used = u64::BITS;
            words as usize
        };
        let stored = place(&mut sliced.variables.iter().copied());
        let label = stored..place(&mut sliced.starved.iter().map(|(_, signal)| *signal));
        let working = place(&mut sliced.mentioned(sliced.kept.ops()).iter().chain(sliced.fault));
        let whole = place(&mut (0..slots as u32).map(VarId));
        let mut packing = Self { fields, stored, label, working, whole, masks: Default::default() };
        packing.masks = [
            packing.mask(sliced.variables[..params].iter().copied()),
            packing.mask(sliced.cut.iter()),
            packing.mask(sliced.variables.iter().copied()),
        ];
        packing
    }

    pub fn field(&self, var: VarId) -> Field {
        self.fields[var.index()]
    }

    /// The bits of these variables in the stored words.
    pub fn mask(&self, vars: impl Iterator<Item = VarId>) -> Vec<u64> {
        let mut mask = vec![0; self.stored];
        for field in vars.map(|var| self.field(var)) {
            mask[field.word as usize] |= field.mask << field.shift;
        }
        mask
    }

    /// All the words, with these values for the first slots.
    pub fn pack(&self, values: &[i64]) -> Vec<u64> {
        let mut state = vec![0; self.whole];
        self.fields.iter().zip(values).for_each(|(field, &value)| field.write(&mut state, value));
        state
    }

    /// The values of the first slots, of which only these are read.
    pub fn unpack(&self, state: &[u64], vars: &[VarId], others: &[i64]) -> Vec<i64> {
        let mut values = others.to_vec();
        vars.iter().for_each(|&var| values[var.index()] = self.field(var).read(state));
        values
    }

    /// Appends the words that are stored of a state of this kind.
    #[inline]
    pub fn project(&self, state: &[u64], kind: Kind, into: &mut Vec<u64>) {
        let first = into.len();
        into.extend(state.iter().zip(&self.masks[kind as usize]).map(|(word, mask)| word & mask));
        into[first] |= kind as u64;
    }

    /// Whether two states are stored alike, if both are of this kind.
    #[inline]
    pub fn agree(&self, a: &[u64], b: &[u64], kind: Kind) -> bool {
        a.iter().zip(b).zip(&self.masks[kind as usize]).all(|((a, b), mask)| (a ^ b) & mask == 0)
    }

    pub fn projected(&self, state: &[u64], kind: Kind) -> Vec<u64> {
        let mut stored = Vec::new();
        self.project(state, kind, &mut stored);
        stored
    }
}

impl Kind {
    #[inline]
    pub fn of(stored: &[u64]) -> Kind {
        match stored[0] % (1 << KIND_BITS) {
            0 => Kind::Origin,
            1 => Kind::Cut,
            _ => Kind::Tick,
        }
    }
}

impl Field {
    pub fn word(self) -> usize {
        self.word as usize
    }

    #[inline(always)]
    pub fn read(self, state: &[u64]) -> i64 {
        self.min.wrapping_add_unsigned(self.position(state))
    }

    #[inline(always)]
    pub fn position(self, state: &[u64]) -> u64 {
        state[self.word as usize] >> self.shift & self.mask
    }

    #[inline(always)]
    pub fn write(self, state: &mut [u64], value: i64) {
        self.bits(value).write(state);
    }

    /// The value lies in the slot's domain.
    #[inline(always)]
    pub fn bits(self, value: i64) -> Bits {
        self.nth(value.wrapping_sub(self.min) as u64)
    }

    #[inline(always)]
    pub fn nth(self, position: u64) -> Bits {
        let (mask, value) = (self.mask << self.shift, (position & self.mask) << self.shift);
        Bits { word: self.word, mask, value }
    }
}

impl Bits {
    #[inline(always)]
    pub fn hold(self, state: &[u64]) -> bool {
        state[self.word as usize] & self.mask == self.value
    }

    #[inline(always)]
    pub fn write(self, state: &mut [u64]) {
        let word = &mut state[self.word as usize];
        *word = *word & !self.mask | self.value;
    }

    /// The later values prevail.
    pub fn then(self, later: Bits) -> Option<Bits> {
        let (mask, value) = (self.mask | later.mask, self.value & !later.mask | later.value);
        (self.word == later.word).then_some(Bits { word: self.word, mask, value })
    }
}
