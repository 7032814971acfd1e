//! `agentc merge`

use std::path::PathBuf;

use clap::Parser;

use super::{Command, check, fit};
use crate::failure::{Failure, Outcome};
use crate::shards::arguments::{Arguments, OUTPUTS};
use crate::{page, shards, threads};

#[derive(clap::Args)]
#[command(args = outputs())]
pub struct Args {
    /// What each shard printed
    #[arg(required = true, value_name = "SHARD.json")]
    shards: Vec<PathBuf>,
}

/// Those of the commands that have shards, each of which judges its own.
fn outputs() -> Vec<clap::Arg> {
    let commands =
        [<check::Args as clap::Args>::augment_args, <fit::FitArgs as clap::Args>::augment_args]
            .map(|add| add(clap::Command::new("")));
    let find = |long: &&str| {
        commands
            .iter()
            .flat_map(clap::Command::get_arguments)
            .find(|it| it.get_long() == Some(long))
    };
    let own = |it: &clap::Arg| match it.get_long() {
        Some("format") => {
            it.clone().value_parser(["text", "json", "sarif", "sarif-alerts", "junit", "csv"])
        }
        _ => it.clone().conflicts_with(clap::builder::Resettable::Reset),
    };
    OUTPUTS.iter().filter_map(find).map(own).collect()
}

pub fn run(args: &Args) -> Outcome {
    let (files, own) = (shards::read_all(&args.shards)?, Arguments::of_this_process());
    if let Some(option) = ["policies", "certificates"]
        .into_iter()
        .find(|it| own.has(it) && !files.iter().all(|file| file.arguments.has(it)))
    {
        return Err(Failure::usage(format!("the shards were run without `--{option}`"))
            .help("give it to each of them too"));
    }
    let whole = files[0].arguments.merged_by(&own);
    let refuse =
        |why: &str| Failure::usage(format!("these are shards of `{}`: {why}", whole.command));
    let parsed =
        crate::Arguments::try_parse_from(["agentc".into()].into_iter().chain(whole.words()));
    let parsed = parsed.map_err(|error| {
        refuse(error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: "))
    })?;
    page::stand_for(whole.words());
    let works = Vec::from_iter(files.into_iter().map(|file| file.work));
    match &parsed.command {
        Command::Check(args) => check::merge(args, works),
        Command::Fit(args) => threads::run(args.common.jobs.count(), || fit::fit(args, works))?,
        Command::Recover(args) => {
            threads::run(args.common.jobs.count(), || fit::recover(args, works))?
        }
        _ => Err(refuse("that command has none")),
    }
}
