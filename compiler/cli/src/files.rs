//! Finding, reading and writing files.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use agentc_base::{Diagnostic, lock};
use agentc_driver::Loader;
use tempfile::NamedTempFile;

use crate::disk::Disk;
use crate::mistakes::{Failure, Mistake};

/// See [`keep`].
static INPUTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// A name for a file that depends neither on how its path is spelt nor on where the project lies:
/// the way to it from the root of its Git repository, or else from the current folder.
pub fn lasting_name(path: &Path) -> String {
    let in_folder = || Some(dunce::canonicalize(folder_of(path)).ok()?.join(path.file_name()?));
    let file = path.is_file().then(|| dunce::canonicalize(path).ok()).flatten().or_else(in_folder);
    let name = file.and_then(|file| {
        let repository = file.ancestors().find(|folder| folder.join(".git").exists());
        let start = repository.map(Path::to_owned).or_else(|| dunce::canonicalize(".").ok())?;
        pathdiff::diff_paths(&file, start)
    });
    name.as_deref().unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// A warning for each path to a log that an earlier path names too.
pub fn repeated_logs(paths: &[PathBuf]) -> impl Iterator<Item = Diagnostic> {
    let mut seen = BTreeSet::new();
    let repeated = paths.iter().filter(move |path| !seen.insert(Disk::default().identity(path)));
    repeated.map(|path| Mistake::LogNamedTwice { path }.worded())
}

/// The files among `paths`, and the `.agent` files in the folders, each once and in a fixed order.
/// A path that cannot be read is kept, so that its error is reported beside the others' results.
pub fn find_specifications(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let mut found = Vec::new();
    for path in paths {
        if path.is_dir() {
            search(path, &mut found)?;
        } else {
            found.push(path.clone());
        }
    }
    if found.is_empty() {
        return Err(Mistake::NoSpecification { paths }.worded());
    }
    let mut seen = BTreeSet::new();
    found.retain(|path| seen.insert(Disk::default().identity(path)));
    Ok(found)
}

fn search(folder: &Path, found: &mut Vec<PathBuf>) -> Result<(), Failure> {
    // A user's own global ignore file would make a build differ between machines.
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.require_git(false).git_global(false).sort_by_file_name(Ord::cmp);
    for entry in walk.build() {
        let path = match entry {
            Ok(entry) => entry.into_path(),
            Err(error) if error.is_io() => {
                let error = io::Error::other(error);
                return Err(Mistake::Unreadable { path: folder, error }.worded());
            }
            // As in Git, a malformed pattern matches nothing.
            Err(_) => continue,
        };
        let is_broken_link = || !path.exists();
        if is_specification(&path) && (path.is_file() || is_broken_link()) {
            found.push(path.strip_prefix(".").map_or_else(|_| path.clone(), Path::to_owned));
        }
    }
    Ok(())
}

fn is_specification(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "agent")
}

/// The text of a specification, or of a model to import, from a file or from standard input.
pub fn read_source(path: &Path, file: io::Result<impl io::Read>) -> Result<Arc<str>, Failure> {
    let text = agentc_driver::read_source(file).map_err(io::Error::other);
    text.map_err(|error| Mistake::Unreadable { path, error }.worded())
}

/// Replaces a file atomically, keeping its permissions and any link to it. After a failure the old
/// content is still there.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    refuse_input(path)?;
    replace(path, bytes.as_ref()).map_err(|error| unwritable(path, error))
}

/// The same for a file that is no specification, and so must not take the place of one.
pub fn export(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    protect(path).and_then(|()| write(path, bytes))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A device or a pipe is written to, never replaced; a folder gives its own error.
        return File::options().write(true).open(path)?.write_all(bytes);
    }
    old.iter().try_for_each(refuse_read_only)?;
    let target = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let file = draft(&target, bytes)?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.persist(&target).map(drop).map_err(|failed| failed.error)
}

/// Renaming over a file needs no permission of its own, so the system would not refuse.
fn refuse_read_only(file: &fs::Metadata) -> io::Result<()> {
    if file.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    Ok(())
}

/// Writes a file and the folders above it, unless the name is taken. Tells whether it did.
pub fn create(path: &Path, text: &str) -> Result<bool, Failure> {
    create_folder(folder_of(path))?;
    let file = draft(path, text.as_bytes()).map_err(|error| unwritable(path, error))?;
    match file.persist_noclobber(path) {
        Ok(_) => Ok(true),
        Err(failed) if failed.error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(failed) => Err(unwritable(path, failed.error)),
    }
}

pub fn create_folder(path: &Path) -> Result<(), Failure> {
    fs::create_dir_all(path).map_err(|error| unwritable(path, error))
}

/// Finds out now, and not after a long run, that a file cannot be written.
pub fn probe(path: &Path) -> Result<(), Failure> {
    let outcome = match fs::metadata(path) {
        Ok(old) if old.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(old) if !old.is_file() => Ok(()),
        Ok(old) => refuse_read_only(&old).and_then(|()| temporary_beside(path).map(drop)),
        Err(_) => temporary_beside(path).map(drop),
    };
    outcome.map_err(|error| unwritable(path, error))
}

fn unwritable(path: &Path, error: io::Error) -> Failure {
    Mistake::Unwritable { path, error }.worded()
}

fn draft(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut file = temporary_beside(path)?;
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_data()?;
    Ok(file)
}

/// It gets the permissions of any new file, and is removed when dropped.
pub fn temporary_beside(path: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new()
        .prefix(".agentc-")
        .make_in(folder_of(path), |name| File::create_new(name))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// From now on, nothing is written over these files.
pub fn keep<P: AsRef<Path>>(inputs: impl IntoIterator<Item = P>) {
    lock(&INPUTS).extend(inputs.into_iter().filter_map(|path| dunce::canonicalize(path).ok()));
}

/// [`protect`] and [`probe`] for each output.
pub fn reserve<'a>(outputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<(), Failure> {
    outputs.into_iter().try_for_each(|output| protect(output).and_then(|()| probe(output)))
}

/// Refuses to let an output take the place of an input, or of any specification: in
/// `--report *.agent` the first is taken for the report's name.
fn protect(output: &Path) -> Result<(), Failure> {
    refuse_input(output)?;
    if dunce::canonicalize(output).is_ok_and(|target| is_specification(&target)) {
        return Err(Mistake::OverSpecification { path: output }.worded());
    }
    Ok(())
}

fn refuse_input(output: &Path) -> Result<(), Failure> {
    if dunce::canonicalize(output).is_ok_and(|target| lock(&INPUTS).contains(&target)) {
        return Err(Mistake::OverInput { path: output }.worded());
    }
    Ok(())
}
