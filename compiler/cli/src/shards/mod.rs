//! `--shard`: the file in which a shard hands its share of the work to `merge`.

pub mod arguments;
mod read;

use agentc_report::store::Shard;
use agentc_report::worker::{Input, Job};
use agentc_report::{FileReport, Status};
use serde::{Deserialize, Serialize};

use crate::cache::{self, Pieces};
use crate::console;
use crate::mistakes::{Failure, Mistake, Outcome};
use arguments::Arguments;
pub use read::read_all;

const MOST_SHARDS: usize = 100_000;

#[derive(clap::Args)]
pub struct ShardOptions {
    /// Do only the Kth of N shares of the work, and print it as JSON for `agentc merge`
    #[arg(long, value_name = "K/N", value_parser = shard)]
    pub shard: Option<Shard>,
}

#[derive(Serialize, Deserialize)]
pub struct ShardFile {
    #[serde(flatten)]
    pub head: Head,
    pub arguments: Arguments,
    /// Why it did not finish its share.
    pub stopped: Option<String>,
    pub work: Work,
}

/// Every version of the file has these fields.
#[derive(Serialize, Deserialize)]
pub struct Head {
    version: u32,
    agentc: String,
    /// From 1.
    shard: usize,
    shards: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Work {
    /// For `check`, every specification. Otherwise what was read, with copies in the first shard.
    pub inputs: Vec<Input>,
    /// Of `check`, each with its position among the inputs.
    pub files: Vec<(usize, Job, FileReport)>,
    /// Of `fit` and `recover`.
    pub pieces: Pieces,
}

impl ShardOptions {
    /// Refuses the outputs that only the merge can write.
    pub fn begin(&self) -> Result<Option<Shard>, Failure> {
        match self.shard.and_then(|_| Arguments::of_this_process().only_for_a_merge()) {
            Some(option) => Err(Mistake::OnlyForMerge { option }.worded()),
            None => Ok(self.shard),
        }
    }
}

/// Only the merge knows the verdict, so a shard that has done its share succeeds.
pub fn finish(shard: Shard, work: Work, stopped: Option<String>) -> Outcome {
    let status = if stopped.is_some() { Status::Unknown } else { Status::Success };
    let head =
        Head { version: 1, agentc: cache::build(), shard: shard.index + 1, shards: shard.count };
    let file = ShardFile { head, arguments: Arguments::of_this_process(), stopped, work };
    let json = serde_json::to_string(&file)
        .map_err(|error| Mistake::UnwritableShard { error: error.into() }.worded())?;
    console::print(&(json + "\n"))?;
    let state =
        file.stopped.map_or("is done, and `agentc merge` gives the results".to_owned(), |why| {
            format!("was stopped: {why}")
        });
    console::note(&format!("shard {} of {} {state}\n", file.head.shard, shard.count));
    Ok(status)
}

fn shard(text: &str) -> Result<Shard, String> {
    let numbers =
        text.split_once('/').and_then(|(k, n)| k.trim().parse().ok().zip(n.trim().parse().ok()));
    let fitting =
        numbers.filter(|(k, n): &(usize, usize)| (1..=*n).contains(k) && *n <= MOST_SHARDS);
    fitting
        .map(|(k, count)| Shard { index: k - 1, count })
        .ok_or(format!("write K/N with K from 1 to N, such as `2/8`, and N at most {MOST_SHARDS}"))
}
