//! `--report`: the page at that path always belongs to the last command that named it.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::OnceLock;

use agentc_render::html;
use agentc_report::Invocation;

use crate::files;
use crate::options::ModelOptions;

static ARGUMENTS: OnceLock<Vec<OsString>> = OnceLock::new();

/// A merge's page gives the one command that would have written it.
pub fn stand_for(arguments: Vec<OsString>) {
    ARGUMENTS.get_or_init(|| arguments);
}

pub fn invocation(model: &ModelOptions) -> Invocation {
    let arguments = ARGUMENTS.get_or_init(|| std::env::args_os().skip(1).collect());
    let arguments = arguments.iter().map(|it| it.to_string_lossy().into_owned());
    Invocation { arguments: arguments.collect(), assignments: model.assignments.clone() }
}

/// Replaces an earlier page by one that says there is no result, since a command may be refused or
/// killed before it has one. Any other file is left alone: it may turn out to be an import. So is
/// an input that has been [kept](files::keep).
pub fn withdraw(path: Option<&Path>, model: &ModelOptions) {
    let Some(path) = path.filter(|path| path.is_file()) else { return };
    let mut start = [0; html::DOCTYPE.len()];
    let is_read = File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    if is_read && start == html::DOCTYPE.as_bytes() {
        // The command reports such a failure itself, when it probes the path.
        let _ = files::export(path, html::unfinished(&invocation(model)));
    }
}
