//! `agentc new`

use std::path::PathBuf;

use agentc_render::style::printable;
use agentc_report::Status;

use crate::mistakes::{Mistake, Outcome};
use crate::{console, files};

#[derive(clap::Args)]
pub struct Args {
    /// The folder, which may exist already
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// What the specification is for
    #[arg(long, value_enum, default_value_t)]
    template: Template,

    /// Write a pipeline that divides the work among several machines; the project may exist already
    #[arg(long, value_enum, value_name = "ENGINE")]
    ci: Option<Ci>,

    /// Among how many
    #[arg(long, value_name = "N", default_value_t = 4, requires = "ci", value_parser = clap::value_parser!(u8).range(1..=200))]
    shards: u8,

    /// The Git address from which the workflow installs agentc [default: the one it was cloned from]
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    git: Option<String>,

    /// The commit that the workflow installs [default: the one that this agentc was built from]
    #[arg(long, value_name = "COMMIT", value_parser = commit)]
    rev: Option<String>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Template {
    /// A world, an agent and some checks
    #[default]
    Checks,
    /// Two theories to fit, a measure and a log
    Experiment,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Ci {
    Github,
    Gitlab,
    Slurm,
}

const PLAIN_WORKFLOW: &str = include_str!("../../starter/workflow.yml");
const SPECIFICATION: &str = "main.agent";
const TRIALS: &str = "trials.csv";
const WORKFLOW: &str = ".github/workflows/agentc.yml";

pub fn run(args: &Args) -> Outcome {
    let specification = args.folder.join(SPECIFICATION);
    if args.ci.is_none() && specification.symlink_metadata().is_ok() {
        return Err(Mistake::Exists { path: &specification }.worded());
    }
    let create = |name: &str, text: &str| {
        let path = args.folder.join(name);
        let is_new = files::create(&path, text)?;
        let done = if is_new { "created" } else { "kept your" };
        console::print(&printable(&format!("{done} {}\n", path.display()))).map(|()| is_new)
    };
    let next = match args.template {
        Template::Checks => {
            create(SPECIFICATION, include_str!("../../starter/main.agent"))?;
            format!("check {}", specification.display())
        }
        Template::Experiment => {
            create(SPECIFICATION, include_str!("../../starter/experiment.agent"))?;
            create(TRIALS, include_str!("../../starter/trials.csv"))?;
            format!("fit {} {}", specification.display(), args.folder.join(TRIALS).display())
        }
    };
    create(".editorconfig", include_str!("../../starter/editorconfig"))?;
    create(".vscode/settings.json", include_str!("../../starter/settings.json"))?;
    let built_from = option_env!("AGENTC_BUILT_ADDRESS").and_then(|it| address(it).ok());
    let origin = Origin {
        address: args.git.clone().or(built_from),
        commit: args.rev.as_deref().or(option_env!("AGENTC_BUILT_COMMIT")),
    };
    let (name, pipeline) = match args.ci {
        None => (WORKFLOW, PLAIN_WORKFLOW),
        Some(Ci::Github) => (WORKFLOW, include_str!("../../starter/matrix.yml")),
        Some(Ci::Gitlab) => (".gitlab-ci.yml", include_str!("../../starter/gitlab.yml")),
        Some(Ci::Slurm) => ("slurm.sh", include_str!("../../starter/slurm.sh")),
    };
    let each = Vec::from_iter((1..=args.shards).map(|it| it.to_string())).join(", ");
    let pipeline = origin
        .fill(pipeline)
        .replace("@SHARDS@", &args.shards.to_string())
        .replace("@EACH_SHARD@", &each);
    match (create(name, &pipeline)?, args.ci) {
        (true, Some(Ci::Slurm)) | (false, None) => {}
        (true, _) => console::print(&origin.account())?,
        (false, Some(_)) => console::print(&format!(
            "\nTo get the new pipeline, move {name} away and run this again.\n"
        ))?,
    }
    console::print(&printable(&format!("\nNext: agentc {next}\n")))?;
    Ok(Status::Success)
}

/// What the workflow installs, as far as that is known.
struct Origin<'a> {
    address: Option<String>,
    commit: Option<&'a str>,
}

impl Origin<'_> {
    fn fill(&self, workflow: &str) -> String {
        workflow
            .replace("@COMMIT@", self.commit.unwrap_or("COMMIT"))
            .replace("@ADDRESS@", self.address.as_deref().unwrap_or_default())
    }

    fn account(&self) -> String {
        const ADDRESS: &str =
            "the Git address of agentc between the empty quotes, as `--git ADDRESS` does";
        const COMMIT: &str = "a commit of agentc in place of COMMIT, as `--rev COMMIT` does";
        let missing = match (&self.address, self.commit) {
            (Some(address), Some(commit)) => {
                return format!(
                    "\nThe workflow installs agentc from {address}, which must have the commit {commit}.\n"
                );
            }
            (None, Some(_)) => ADDRESS.to_owned(),
            (Some(_), None) => COMMIT.to_owned(),
            (None, None) => format!("{ADDRESS}, and\n  {COMMIT}"),
        };
        format!(
            "\nThis agentc does not know where it is published, so the workflow cannot run yet. Write in it\n  {missing}.\n"
        )
    }
}

/// It has no character that YAML, or an expression of GitHub's, would read as more than text.
fn address(text: &str) -> Result<String, &'static str> {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-._~:/@%+".contains(it);
    let is_url =
        text.split_once("://").is_some_and(|(how, rest)| !how.is_empty() && !rest.is_empty());
    let refusal =
        "write a URL such as `https://HOST/PATH`, with `%` escapes for unusual characters";
    (is_url && text.chars().all(is_plain)).then(|| text.to_owned()).ok_or(refusal)
}

fn commit(text: &str) -> Result<String, &'static str> {
    let is_hash = (7..=64).contains(&text.len()) && text.bytes().all(|it| it.is_ascii_hexdigit());
    is_hash
        .then(|| text.to_owned())
        .ok_or("write a commit's hash, since a branch or a tag can move")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_build_did_not_record_is_asked_for_and_not_made_up() {
        let origin = Origin { address: None, commit: None };
        let (workflow, account) = (origin.fill(PLAIN_WORKFLOW), origin.account());
        assert!(workflow.contains("|| '' }}") && workflow.contains("--rev COMMIT "), "{workflow}");
        assert!(account.contains("--git ADDRESS") && account.contains("--rev COMMIT"), "{account}");
    }
}
