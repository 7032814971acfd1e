//! `agentc new`

use std::path::PathBuf;

use agentc_output::report::Status;
use agentc_output::style::printable;
use agentc_syntax::Diagnostic;

use crate::failure::Outcome;
use crate::{console, files};

#[derive(clap::Args)]
pub struct Args {
    /// The folder, which may exist already
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

const SPECIFICATION: &str = "main.agent";
const FILES: [(&str, &str); 4] = [
    (SPECIFICATION, include_str!("../../starter/main.agent")),
    (".editorconfig", include_str!("../../starter/editorconfig")),
    (".vscode/settings.json", include_str!("../../starter/settings.json")),
    (".github/workflows/agentc.yml", include_str!("../../starter/workflow.yml")),
];

pub fn run(args: &Args) -> Outcome {
    let specification = args.folder.join(SPECIFICATION);
    if specification.symlink_metadata().is_ok() {
        let message = format!("`{}` already exists", specification.display());
        return Err(Diagnostic::error("E904", message).help("choose another folder").into());
    }
    for (name, text) in FILES {
        let path = args.folder.join(name);
        let done = if files::create(&path, text)? { "created" } else { "kept your" };
        console::print(&printable(&format!("{done} {}\n", path.display())))?;
    }
    console::print(&printable(&format!("\nNext: agentc check {}\n", specification.display())))?;
    Ok(Status::Success)
}
