//! `agentc completions` and `agentc man`, both generated from the arguments' definitions.

use std::io;

use agentc_report::Status;
use clap::CommandFactory;
use clap_mangen::Man;

use crate::mistakes::{Mistake, Outcome};
use crate::{Arguments, console};

#[derive(clap::Args)]
pub struct CompletionsArgs {
    /// The shell to complete for
    #[arg(value_enum)]
    shell: clap_complete::Shell,
}

pub fn completions(args: &CompletionsArgs) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Arguments::command(), "agentc", &mut script);
    console::print(&String::from_utf8_lossy(&script))?;
    Ok(Status::Success)
}

pub fn man() -> Outcome {
    let page = page().map_err(|error| Mistake::NoManual { error }.worded())?;
    console::print(&page)?;
    Ok(Status::Success)
}

/// One page, with a section for each command.
fn page() -> io::Result<String> {
    let mut command = Arguments::command().disable_help_subcommand(true);
    command.build();
    let whole = Man::new(command.clone());
    let mut page = Vec::new();
    whole.render_title(&mut page)?;
    whole.render_name_section(&mut page)?;
    whole.render_synopsis_section(&mut page)?;
    whole.render_options_section(&mut page)?;
    let mut page = String::from_utf8_lossy(&page).into_owned();
    for command in command.get_subcommands() {
        let (man, mut section) = (Man::new(command.clone()), Vec::new());
        man.render_synopsis_section(&mut section)?;
        man.render_description_section(&mut section)?;
        man.render_options_section(&mut section)?;
        page += &format!(".SH \"AGENTC {}\"\n", command.get_name().to_uppercase());
        for line in String::from_utf8_lossy(&section).lines() {
            page += if line.starts_with(".SH") { ".PP" } else { line };
            page += "\n";
        }
    }
    Ok(format!("{page}.SH \"EXIT STATUS\"\n.nf\n{}\n.fi\n", crate::EXIT_STATUSES))
}
