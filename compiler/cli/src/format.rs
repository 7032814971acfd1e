//! The forms in which `check` and `compile` give their results, and the status of the whole run.

use std::path::Path;

use agentc_render::report::{self, SarifOptions};
use agentc_report::{FileReport, Status};

use crate::mistakes::Failure;
use crate::options::WarningOptions;
use crate::{console, explanations, files};

#[derive(clap::Args)]
pub struct FormatOptions {
    /// The form of the results; diagnostics also go to standard error as text
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    warnings: WarningOptions,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Sarif,
    // Only what GitHub should show as an alert.
    SarifAlerts,
    Junit,
}

impl FormatOptions {
    pub fn is_text(&self) -> bool {
        self.format == Format::Text
    }

    pub fn status(&self, reports: &[FileReport]) -> Status {
        let status = reports.iter().map(FileReport::status).fold(Status::Success, Status::max);
        self.warnings.status(status, reports.iter().flat_map(|report| &report.diagnostics))
    }

    /// A command that cannot start still owes a tool its document.
    pub fn refuse(&self, path: &Path, failure: Failure) -> Failure {
        let mut report = FileReport::new(path.display().to_string());
        report.diagnostics.push(failure.clone());
        self.print(&[report], Status::Invalid).err().unwrap_or(failure)
    }

    /// Prints the document for a tool to read, unless the format is text.
    pub fn print(&self, reports: &[FileReport], status: Status) -> Result<(), Failure> {
        let warnings = self.warnings.policy();
        match self.format {
            Format::Text => Ok(()),
            Format::Json => console::print_pieces(|write| report::json(reports, write)),
            Format::Sarif | Format::SarifAlerts => {
                let options = SarifOptions {
                    with_answers: self.format == Format::Sarif,
                    explain: explanations::find,
                    lasting_name: &files::lasting_name,
                };
                console::print(&report::sarif(reports, status, &options))
            }
            Format::Junit => console::print(&report::junit(reports, warnings)),
        }
    }
}
