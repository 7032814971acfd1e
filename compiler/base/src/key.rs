//! Names for contents, which no two contents share.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// A SHA-256 hash in hexadecimal digits.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key(String);

#[derive(Default)]
pub struct KeyMaker(Sha256);

impl Key {
    pub fn of(content: impl Hash) -> Self {
        let mut maker = KeyMaker::default();
        content.hash(&mut maker);
        maker.key()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl KeyMaker {
    pub fn key(self) -> Key {
        Key(self.0.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
    }
}

impl Hasher for KeyMaker {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.clone().finalize().iter().fold(0, |all, &byte| all << 8 | u64::from(byte))
    }
}
