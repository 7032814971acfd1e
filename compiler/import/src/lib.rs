//! Translates a PRISM `dtmc` or `mdp`, and its properties, into the text of a specification.
//!
//! A step is a tick, and a command an urgent event. So a deadlock is a tick without an event, which
//! changes nothing.

mod ast;
mod commands;
mod exclusion;
mod mistakes;
mod model;
mod parse;
mod print;
mod properties;
mod write;

use agentc_base::{Diagnostic, FileId, Source, Sources};

use mistakes::Fallible;

pub const MODEL: FileId = FileId(0);
pub const PROPERTIES: FileId = FileId(1);
const SETTINGS: FileId = FileId(2);

/// The text is not formatted. `sources` has [`MODEL`] and perhaps [`PROPERTIES`], and gains the settings.
pub fn import(
    sources: &mut Sources,
    settings: &[(String, String)],
    warnings: &mut Vec<Diagnostic>,
) -> Fallible<String> {
    let text = settings.iter().map(|(name, value)| format!("const {name} = {value};\n"));
    let source = Source::new("--set".to_owned(), String::from_iter(text).into());
    sources.0.insert(SETTINGS, source.without_file().into());
    let mut items = parse::items(sources, MODEL)?;
    let (declarations, properties) = parse::properties(sources, warnings)?;
    items.extend(declarations);
    let model = model::Model::new(items, parse::items(sources, SETTINGS)?)?;
    write::specification(&model, &properties, sources, warnings)
}
