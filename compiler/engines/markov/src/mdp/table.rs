//! Packed states of one size, each with a value.

use agentc_explicit::Store;

use crate::program::Field;

#[derive(Clone)]
pub struct StateMap {
    keys: Store,
    values: Vec<u32>,
}

impl StateMap {
    pub fn new(words: usize) -> Self {
        Self { keys: Store::new(words), values: Vec::new() }
    }

    pub fn for_fields(fields: &[Field]) -> Self {
        Self::new(width(fields))
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn key(&self, number: usize) -> &[u64] {
        self.keys.state(number as u32)
    }

    pub fn values(&self) -> &[u32] {
        &self.values
    }

    #[inline]
    pub fn get(&self, key: &[u64]) -> Option<u32> {
        self.keys.find(key).map(|number| self.values[number as usize])
    }

    /// Fetches the buckets of keys that lie one after another.
    pub fn warm(&self, keys: &[u64], width: usize) {
        self.keys.warm(keys.chunks_exact(width.max(1)));
    }

    /// For a key that is not there.
    pub fn insert(&mut self, key: &[u64], value: u32) {
        self.keys.add(key);
        self.values.push(value);
    }
}

#[inline]
pub fn width(fields: &[Field]) -> usize {
    fields.last().map_or(0, |field| field.word as usize + 1)
}

/// Appends to the key.
#[inline]
pub fn pack(fields: &[Field], registers: &[i64], key: &mut Vec<u64>) {
    let (mut word, start) = (0, key.len());
    for field in fields {
        if field.word as usize > key.len() - start {
            key.push(std::mem::take(&mut word));
        }
        let offset = registers[field.register as usize].wrapping_sub(field.min) as u64;
        word |= (offset & field.mask) << field.shift;
    }
    if !fields.is_empty() {
        key.push(word);
    }
}

#[inline]
pub fn unpack(fields: &[Field], key: &[u64], registers: &mut [i64]) {
    for field in fields {
        let offset = key[field.word as usize] >> field.shift & field.mask;
        registers[field.register as usize] = field.min.wrapping_add(offset as i64);
    }
}
