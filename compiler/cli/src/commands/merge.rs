//! `agentc merge`

use std::path::PathBuf;

use clap::Parser;

use super::{Command, check, fit};
use crate::mistakes::{Mistake, Outcome};
use crate::shards::arguments::{Arguments, OUTPUTS};
use crate::{page, shards};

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
    let is_lacking = |it: &&str| own.has(it) && !files.iter().all(|file| file.arguments.has(it));
    if let Some(option) = ["policies", "certificates"].into_iter().find(is_lacking) {
        return Err(Mistake::ShardsWithout { option }.worded());
    }
    let whole = files[0].arguments.merged_by(&own);
    let (command, words) = (&whole.command, ["agentc".into()].into_iter().chain(whole.words()));
    let parsed = crate::Arguments::try_parse_from(words);
    let parsed = parsed.map_err(|error| Mistake::UnfitOptions { command, error }.worded())?;
    page::stand_for(whole.words());
    let works = Vec::from_iter(files.into_iter().map(|file| file.work));
    match &parsed.command {
        Command::Check(args) => check::merge(args, works),
        Command::Fit(args) => args.run(works),
        Command::Recover(args) => args.run(works),
        _ => Err(Mistake::Unsharded { command }.worded()),
    }
}
