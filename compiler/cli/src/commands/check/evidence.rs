//! The files that back verdicts: `--traces`, as logs that `monitor` reads back, `--policies` and `--certificates`.

use std::collections::BTreeSet;
use std::path::Path;

use agentc_render::style::{counted, printable};
use agentc_report::{Answer, Case, FileReport};

use crate::mistakes::Failure;
use crate::{console, files};

/// In bytes. File systems allow 255, and a number and the extension are still to come.
const LONGEST_NAME: usize = 200;

pub fn write_traces(folder: &Path, reports: &[FileReport]) -> Result<(), Failure> {
    let mut names = Names::default();
    for report in reports {
        for answer in report.results() {
            for trace in answer.cases.iter().flat_map(|case| &case.trace) {
                let name = names.fresh(report, answer, &trace.case);
                files::write(&folder.join(name + ".csv"), agentc_render::trace::csv(trace))?;
            }
        }
    }
    names.announce("trace", folder);
    Ok(())
}

pub fn write_policies(folder: &Path, reports: &[FileReport]) -> Result<(), Failure> {
    let mut names = Names::default();
    for report in reports {
        for answer in report.results() {
            for policy in answer.cases.iter().flat_map(|case| &case.policies) {
                let name = names.fresh(report, answer, &policy.case);
                files::write(&folder.join(name + ".csv"), agentc_render::policy::csv(policy))?;
            }
        }
    }
    names.announce("table", folder);
    Ok(())
}

pub fn write_certificates(folder: &Path, reports: &[FileReport]) -> Result<(), Failure> {
    let mut names = Names::default();
    for report in reports {
        for (position, certificate) in &report.certificates {
            let name = names.fresh(report, &report.answers[position], &Case::new());
            files::write(&folder.join(format!("{name}.aig")), &certificate.circuit)?;
            files::write(&folder.join(format!("{name}.invariant.aig")), &certificate.invariant)?;
        }
    }
    names.announce("certificate", folder);
    Ok(())
}

/// In lower case, since some file systems ignore letter case.
#[derive(Default)]
struct Names(BTreeSet<String>);

impl Names {
    /// `mouse.well_being.mind=delayed_response.swap=true`
    fn fresh(&mut self, report: &FileReport, answer: &Answer, case: &Case) -> String {
        let file = Path::new(&report.path).file_stem().unwrap_or_default().to_string_lossy();
        let case = case.iter().map(|(name, value)| format!(".{name}={value}"));
        let stem = format!("{file}.{}{}", answer.name, case.collect::<String>());
        let stem = stem.replace(|c: char| !c.is_alphanumeric() && !"._=-".contains(c), "_");
        let stem = &stem[..stem.floor_char_boundary(LONGEST_NAME)];
        let (mut name, mut copies) = (stem.to_owned(), 1);
        while !self.0.insert(name.to_lowercase()) {
            copies += 1;
            name = format!("{stem}.{copies}");
        }
        name
    }

    fn announce(&self, noun: &str, folder: &Path) {
        let written = counted(self.0.len(), noun);
        console::note(&printable(&format!("wrote {written} to {}\n", folder.display())));
    }
}
