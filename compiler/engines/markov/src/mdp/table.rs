//! A set of packed states of one size, numbered in the order in which they came.

use crate::program::Field;

const EMPTY: u32 = u32::MAX;

#[derive(Clone)]
pub struct Table {
    words: usize,
    keys: Vec<u64>,
    values: Vec<u32>,
    /// Open addressing, at most half full. Each bucket has part of its key's hash, and its key's number.
    buckets: Vec<(u32, u32)>,
}

impl Table {
    pub fn new(words: usize) -> Self {
        Self { words, keys: Vec::new(), values: Vec::new(), buckets: vec![(0, EMPTY); 4] }
    }

    pub fn for_fields(fields: &[Field]) -> Self {
        Self::new(fields.last().map_or(0, |field| field.word as usize + 1))
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn key(&self, number: usize) -> &[u64] {
        &self.keys[number * self.words..][..self.words]
    }

    pub fn values(&self) -> &[u32] {
        &self.values
    }

    #[inline]
    pub fn get(&self, key: &[u64]) -> Option<u32> {
        let (hash, mask) = (hash(key), self.buckets.len() - 1);
        let mut at = hash as usize & mask;
        loop {
            let (other, number) = self.buckets[at];
            if number == EMPTY {
                return None;
            }
            if other == hash && self.key(number as usize).iter().eq(key) {
                return Some(self.values[number as usize]);
            }
            at = (at + 1) & mask;
        }
    }

    /// For a key that is not there.
    pub fn insert(&mut self, key: &[u64], value: u32) {
        if 2 * self.len() >= self.buckets.len() {
            let larger = vec![(0, EMPTY); 2 * self.buckets.len()];
            let old = std::mem::replace(&mut self.buckets, larger);
            old.into_iter().filter(|bucket| bucket.1 != EMPTY).for_each(|bucket| self.seat(bucket));
        }
        self.seat((hash(key), self.len() as u32));
        self.keys.extend(key.iter().copied());
        self.values.push(value);
    }

    fn seat(&mut self, bucket: (u32, u32)) {
        let mask = self.buckets.len() - 1;
        let mut at = bucket.0 as usize & mask;
        while self.buckets[at].1 != EMPTY {
            at = (at + 1) & mask;
        }
        self.buckets[at] = bucket;
    }
}

#[inline]
fn hash(key: &[u64]) -> u32 {
    let mix = |hash: u64, word: &u64| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    let hash = key.iter().fold(0x2545_f491_4f6c_dd1d, mix);
    (hash ^ hash >> 32) as u32
}

#[inline]
pub fn pack(fields: &[Field], registers: &[i64], key: &mut Vec<u64>) {
    key.clear();
    let mut word = 0;
    for field in fields {
        if field.word as usize > key.len() {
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
