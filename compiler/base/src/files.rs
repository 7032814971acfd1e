//! How the compiler reads files without touching one.

use std::io::{Read, Seek};
use std::path::Path;

/// Opens logs and policy tables, so that the compiler itself touches no file.
pub trait Files: Sync {
    fn open(&self, path: &Path) -> std::io::Result<Box<dyn Readable>>;

    /// Of what `open` gives, if that is sure to stay the same.
    fn digest(&self, _: &Path) -> Option<crate::Key> {
        None
    }
}

pub trait Readable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Readable for T {}
