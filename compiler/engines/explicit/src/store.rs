//! A set of packed states of one size, numbered in the order in which they came.

const EMPTY: u32 = u32::MAX;

#[derive(Clone)]
pub struct Store {
    width: usize,
    count: usize,
    words: Vec<u64>,
    /// Open addressing. The bits of a bucket that `mask` covers are a number, and the others are
    /// bits of the hash, which spare most comparisons of states.
    buckets: Vec<u32>,
    mask: u32,
}

impl Store {
    /// It must not be given more states than this.
    pub const CAPACITY: usize = 1 << 30;

    pub fn new(width: usize) -> Self {
        Self { width, count: 0, words: Vec::new(), buckets: vec![EMPTY; 4], mask: 3 }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn bytes(&self) -> usize {
        8 * self.words.len() + 4 * self.buckets.len()
    }

    #[inline]
    pub fn state(&self, number: u32) -> &[u64] {
        &self.words[number as usize * self.width..][..self.width]
    }

    #[inline]
    pub fn find(&self, state: &[u64]) -> Option<u32> {
        self.seek(state, hash(state)).ok()
    }

    /// Its number, which is the old count if it is new.
    #[inline]
    pub fn add(&mut self, state: &[u64]) -> u32 {
        let hash = hash(state);
        self.seek(state, hash).unwrap_or_else(|free| {
            let number = self.count as u32;
            self.buckets[free] = hash as u32 & !self.mask | number;
            self.words.extend(state.iter().copied());
            self.count += 1;
            if self.count >= self.buckets.len() / 4 * 3 {
                self.grow();
            }
            number
        })
    }

    /// Reads where a search for each state would begin. These reads do not wait for one another,
    /// so the searches that follow find their buckets in the cache.
    pub fn warm<'a>(&self, states: impl Iterator<Item = &'a [u64]>) {
        let firsts = states.map(|state| self.buckets[self.first_bucket(hash(state))]);
        std::hint::black_box(firsts.fold(0, |all, bucket| all ^ bucket));
    }

    #[inline]
    fn first_bucket(&self, hash: u64) -> usize {
        ((hash >> 32) as u32 & self.mask) as usize
    }

    /// The state's number, or else the free bucket for it.
    #[inline]
    fn seek(&self, state: &[u64], hash: u64) -> Result<u32, usize> {
        let mut at = self.first_bucket(hash);
        loop {
            let bucket = self.buckets[at];
            if bucket == EMPTY {
                return Err(at);
            } else if (bucket ^ hash as u32) & !self.mask == 0
                && self.state(bucket & self.mask).iter().zip(state).all(|(a, b)| a == b)
            {
                return Ok(bucket & self.mask);
            }
            at = (at + 1) & self.mask as usize;
        }
    }

    #[cold]
    fn grow(&mut self) {
        self.mask = 2 * self.mask + 1;
        self.buckets.clear();
        self.buckets.resize(self.mask as usize + 1, EMPTY);
        for number in 0..self.count as u32 {
            let hash = hash(self.state(number));
            let mut at = self.first_bucket(hash);
            while self.buckets[at] != EMPTY {
                at = (at + 1) & self.mask as usize;
            }
            self.buckets[at] = hash as u32 & !self.mask | number;
        }
    }
}

#[inline]
fn hash(state: &[u64]) -> u64 {
    let mix = |hash: u64, word: &u64| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    state.iter().fold(0x2545_f491_4f6c_dd1d, mix).wrapping_mul(0xd6e8_feb8_6659_fd93)
}
