//! From a file's bytes to the text of a specification.

use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use agentc_semantics::Reader;
use agentc_syntax::MAX_SOURCE_BYTES;

use crate::Loader;

pub(crate) struct TextReader<'a>(pub &'a dyn Loader);

impl Reader for TextReader<'_> {
    fn identity(&self, path: &Path) -> PathBuf {
        self.0.identity(path)
    }

    fn read(&self, path: &Path) -> Result<Arc<str>, String> {
        read_source(self.0.open(path))
    }
}

/// The text of an opened specification, or the reason that it has none.
pub fn read_source(file: std::io::Result<impl Read>) -> Result<Arc<str>, String> {
    let mut bytes = Vec::new();
    file.and_then(|file| file.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)).map_err(
        |error| match error.kind() {
            ErrorKind::NotFound => "there is no such file".to_owned(),
            ErrorKind::IsADirectory => "it is a folder".to_owned(),
            ErrorKind::PermissionDenied => "permission is denied".to_owned(),
            _ => error.to_string(),
        },
    )?;
    if bytes.len() > MAX_SOURCE_BYTES {
        return Err("it is larger than the limit for a source file, 16 MiB".to_owned());
    }
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        return Err("it is UTF-16; save it as UTF-8".to_owned());
    }
    if bytes.contains(&0) {
        return Err("it is a binary file, not UTF-8 text".to_owned());
    }
    std::str::from_utf8(&bytes).map(Arc::from).map_err(|error| {
        let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
        format!("line {line} is not valid UTF-8; save the file as UTF-8")
    })
}
