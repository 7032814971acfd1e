//! `--traces DIR`: each trace as a log that `monitor` reads back.

use std::collections::BTreeSet;
use std::path::Path;

use agentc_render::style::{counted, printable};
use agentc_report::trace::Trace;
use agentc_report::{Answer, FileReport};

use crate::failure::Failure;
use crate::{console, files};

/// In bytes. File systems allow 255, and a number and the extension are still to come.
const LONGEST_NAME: usize = 200;

pub fn write(folder: &Path, reports: &[FileReport]) -> Result<(), Failure> {
    let mut taken = BTreeSet::new();
    for report in reports {
        for answer in report.results() {
            for trace in answer.cases.iter().flat_map(|case| &case.trace) {
                let stem = name(report, answer, trace);
                // Some file systems ignore letter case.
                let (mut name, mut copies) = (stem.clone(), 1);
                while !taken.insert(name.to_lowercase()) {
                    copies += 1;
                    name = format!("{stem}.{copies}");
                }
                files::write(&folder.join(name + ".csv"), agentc_render::trace::csv(trace))?;
            }
        }
    }
    let written = counted(taken.len(), "trace");
    console::note(&printable(&format!("wrote {written} to {}\n", folder.display())));
    Ok(())
}

/// `mouse.well_being.mind=delayed_response.swap=true`
fn name(report: &FileReport, answer: &Answer, trace: &Trace) -> String {
    let file = Path::new(&report.path).file_stem().unwrap_or_default().to_string_lossy();
    let case = trace.case.iter().map(|(name, value)| format!(".{name}={value}"));
    let name = format!("{file}.{}{}", answer.name, case.collect::<String>());
    let name = name.replace(|c: char| !c.is_alphanumeric() && !"._=-".contains(c), "_");
    name[..name.floor_char_boundary(LONGEST_NAME)].to_owned()
}
