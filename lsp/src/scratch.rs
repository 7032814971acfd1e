//! Read-only files for what has no file of its own: library modules and traces. Every editor can
//! open a file, where each has its own way with other URIs.

use std::cell::OnceCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

/// Its folder is made when first needed, and removed when the server ends.
#[derive(Default)]
pub(crate) struct Scratch(OnceCell<Option<TempDir>>);

impl Scratch {
    /// Different owners may use the same name.
    pub fn write(&self, owner: &Path, name: &str, text: &str) -> io::Result<PathBuf> {
        let folder = self.0.get_or_init(|| {
            let parent = dunce::canonicalize(std::env::temp_dir()).ok()?;
            TempDir::with_prefix_in("agentc-", parent).ok()
        });
        let folder = folder.as_ref().ok_or_else(|| io::Error::other("no temporary folder"))?;
        let mut hasher = DefaultHasher::new();
        owner.hash(&mut hasher);
        let folder = folder.path().join(format!("{:x}", hasher.finish()));
        fs::create_dir_all(&folder)?;
        let path = folder.join(name);
        overwrite(&path, text).map(|()| path)
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.0.get().into_iter().flatten().any(|folder| path.starts_with(folder))
    }
}

/// Writes a read-only file, unless it has this text already.
pub(crate) fn overwrite(path: &Path, text: &str) -> io::Result<()> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    let draft = path.with_extension("draft");
    fs::write(&draft, text)?;
    let mut permissions = fs::metadata(&draft)?.permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&draft, permissions)?;
    // An editor that is reading it must always find it whole. Windows replaces no read-only file.
    fs::rename(&draft, path)
        .or_else(|_| fs::remove_file(path).and_then(|()| fs::rename(&draft, path)))
}
