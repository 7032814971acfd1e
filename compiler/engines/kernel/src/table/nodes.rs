//! Shared nodes, and a lossy memory of results.

use crate::layout::Level;

pub(super) type Id = u32;

/// The level of the two terminals, 0 and 1.
pub(super) const BOTTOM: Level = Level::MAX;
const FREE: Level = Level::MAX - 1;
const FIRST_SIZE: usize = 1 << 10;

#[derive(Clone, Copy)]
pub(super) struct Node<const N: usize> {
    pub level: Level,
    pub children: [Id; N],
    /// The next in its bucket or in the free list; 0 ends both.
    next: Id,
}

/// Equal nodes have equal ids.
pub(super) struct Nodes<const N: usize> {
    all: Vec<Node<N>>,
    buckets: Vec<Id>,
    free: Id,
    in_use: usize,
}

#[inline(always)]
fn hash<const N: usize>(first: u32, rest: [u32; N]) -> usize {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix = |hash: u64, word: u32| (hash.rotate_left(26) ^ u64::from(word)).wrapping_mul(ODD);
    (rest.into_iter().fold(u64::from(first).wrapping_mul(ODD), mix) >> 32) as usize
}

impl<const N: usize> std::ops::Index<Id> for Nodes<N> {
    type Output = Node<N>;
    #[inline(always)]
    fn index(&self, id: Id) -> &Node<N> {
        &self.all[id as usize]
    }
}

impl<const N: usize> Nodes<N> {
    pub fn new() -> Self {
        let terminal = |id| Node { level: BOTTOM, children: [id; N], next: 0 };
        Self {
            all: vec![terminal(0), terminal(1)],
            buckets: vec![0; FIRST_SIZE],
            free: 0,
            in_use: 2,
        }
    }

    pub fn in_use(&self) -> usize {
        self.in_use
    }

    /// Every id is below this, and it is the most nodes that were ever in use.
    pub fn extent(&self) -> usize {
        self.all.len()
    }

    #[inline(always)]
    pub fn intern(&mut self, level: Level, children: [Id; N]) -> Id {
        let bucket = hash(level, children) & (self.buckets.len() - 1);
        let head = self.buckets[bucket];
        let mut id = head;
        while id != 0 {
            let node = &self[id];
            if node.children == children && node.level == level {
                return id;
            }
            id = node.next;
        }
        let node = Node { level, children, next: head };
        if self.free == 0 {
            id = self.all.len() as Id;
            self.all.push(node);
        } else {
            id = self.free;
            self.free = std::mem::replace(&mut self.all[id as usize], node).next;
        }
        self.buckets[bucket] = id;
        self.in_use += 1;
        if self.in_use > self.buckets.len() / 4 * 3 {
            self.rehash(self.buckets.len() * 2);
        }
        id
    }

    #[cold]
    fn rehash(&mut self, size: usize) {
        self.buckets.clear();
        self.buckets.resize(size, 0);
        for (id, node) in self.all.iter_mut().enumerate().skip(2) {
            if node.level != FREE {
                let bucket = &mut self.buckets[hash(node.level, node.children) & (size - 1)];
                node.next = std::mem::replace(bucket, id as Id);
            }
        }
    }

    /// Drops the nodes made since [`Self::extent`] gave this. Not for a table that is swept.
    pub fn truncate(&mut self, extent: usize) {
        let mask = self.buckets.len() - 1;
        for node in self.all.drain(extent..).rev() {
            self.buckets[hash(node.level, node.children) & mask] = node.next;
        }
        self.in_use = extent;
    }

    /// Frees every node that the roots do not lead to, and tells which are left.
    pub fn sweep(&mut self, roots: impl IntoIterator<Item = Id>) -> Vec<bool> {
        let mut alive = vec![false; self.all.len()];
        alive[..2].fill(true);
        let mut pending: Vec<Id> = roots.into_iter().collect();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut alive[id as usize], true) {
                pending.extend(self[id].children);
            }
        }
        (self.free, self.in_use) = (0, self.all.len());
        for (id, node) in self.all.iter_mut().enumerate().rev().filter(|(id, _)| !alive[*id]) {
            (node.level, node.next) = (FREE, std::mem::replace(&mut self.free, id as Id));
            self.in_use -= 1;
        }
        self.rehash(self.buckets.len());
        alive
    }

    /// The number of inner nodes under the root, but no more than `most`. `marks` is all zero before
    /// and after.
    pub fn size(&self, root: Id, most: usize, marks: &mut Vec<u32>) -> usize {
        marks.resize(self.all.len().max(marks.len()), 0);
        let mut found = if root > 1 { vec![root] } else { Vec::new() };
        let mut done = 0;
        while done < found.len() && found.len() < most {
            for child in self[found[done]].children {
                if child > 1 && std::mem::replace(&mut marks[child as usize], 1) == 0 {
                    found.push(child);
                }
            }
            done += 1;
        }
        found.iter().for_each(|&id| marks[id as usize] = 0);
        found.len().min(most)
    }
}

/// Two operands, then a word that names the operation. That word is never 0.
pub(super) type Key = [u32; 3];

#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Entry {
    key: Key,
    result: Id,
}

/// Each key has one place, and a new entry evicts the old.
pub(super) struct Cache {
    entries: Vec<Entry>,
}

impl Cache {
    pub fn new() -> Self {
        Self { entries: vec![Entry::default(); FIRST_SIZE] }
    }

    pub fn capacity(&self) -> usize {
        self.entries.len()
    }

    #[inline(always)]
    fn place(&self, [a, b, operation]: Key) -> usize {
        hash(operation, [a, b]) & (self.entries.len() - 1)
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<Id> {
        let entry = &self.entries[self.place(key)];
        (entry.key == key).then_some(entry.result)
    }

    #[inline(always)]
    pub fn put(&mut self, key: Key, result: Id) -> Id {
        let place = self.place(key);
        self.entries[place] = Entry { key, result };
        result
    }

    /// An entry's place is now the old one or its twin in the new half, so it is put in both.
    pub fn double(&mut self) {
        self.entries.extend_from_within(..);
    }

    /// Drops each entry whose operands or result fail the test.
    pub fn retain(&mut self, alive: impl Fn(Id) -> bool) {
        for entry in &mut self.entries {
            if !(alive(entry.key[0]) && alive(entry.key[1]) && alive(entry.result)) {
                *entry = Entry::default();
            }
        }
    }
}
