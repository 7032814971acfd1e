//! `agentc explain`

use agentc_render::style::Tone;
use agentc_report::Status;

use crate::mistakes::{Failure, Mistake, Outcome};
use crate::{console, explanations};

#[derive(clap::Args)]
pub struct Args {
    /// A diagnostic's code, such as E900; without one, all codes are listed
    code: Option<String>,
}

pub fn run(args: &Args) -> Outcome {
    let text = match &args.code {
        Some(code) => explain(&code.trim().to_uppercase())?,
        None => {
            explanations::all().map(|(code, (title, _))| format!("{code}  {title}\n")).collect()
        }
    };
    console::print(&text)?;
    Ok(Status::Success)
}

fn explain(code: &str) -> Result<String, Failure> {
    let (title, body) =
        explanations::find(code).ok_or_else(|| Mistake::NoSuchCode { code }.worded())?;
    let mut text = console::style().paint(Tone::Strong, &format!("{code}: {title}")) + "\n\n";
    let mut margin = "";
    for line in body.lines() {
        match line.strip_prefix("```") {
            Some(info) if margin.is_empty() => {
                margin = "    ";
                if let Some((_, name)) = info.split_once("file=") {
                    text += &format!("With {name}:\n\n");
                }
            }
            Some(_) => margin = "",
            None if line.is_empty() => text += "\n",
            None => text += &format!("{margin}{line}\n"),
        }
    }
    Ok(text)
}
