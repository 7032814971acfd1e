//! `agentc simulate`

mod continuous;
mod interactive;

use std::path::PathBuf;

use agentc_base::Budget;
use agentc_driver::Compilation;
use agentc_monitor::Measures;
use agentc_render::style::printable;
use agentc_render::trace::{LogWriter, Narrator, itf};
use agentc_report::trace::Trace;
use agentc_report::{SimulationReport, Status, for_case};
use agentc_rules::Model;
use agentc_verify::simulate::{Dice, Simulation};
use agentc_verify::trace::Reasons;

use self::continuous::{Cells, with_values};
use crate::disk::Disk;
use crate::mistakes::{Mistake, Outcome};
use crate::options::{LimitOptions, MeasureOptions, ModelOptions, PolicyOptions};
use crate::{console, files, page};

/// Output is written in pieces of about this many bytes.
const PIECE: usize = 1 << 14;

#[derive(clap::Args)]
pub struct Args {
    /// The specification
    file: PathBuf,

    /// How many ticks to show, from tick 0
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u64).range(1..))]
    ticks: u64,

    /// The seed of every random choice, that of the case included
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// How many runs to write
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    runs: u64,

    /// Give the chain of causes of each action
    #[arg(long)]
    why: bool,

    /// Make each choice yourself
    #[arg(long, conflicts_with_all = ["runs", "format", "report", "ticks", "measures"])]
    interactive: bool,

    /// The form of the run
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Write each run to a file of its own in this folder
    #[arg(short, long, value_name = "DIR", conflicts_with = "interactive")]
    output: Option<PathBuf>,

    /// Also write the run as a web page
    #[arg(long, value_name = "FILE.html", conflicts_with = "runs")]
    report: Option<PathBuf>,

    #[command(flatten)]
    measures: MeasureOptions,
    #[command(flatten)]
    model: ModelOptions,

    #[command(flatten)]
    policy: PolicyOptions,

    #[command(flatten)]
    limits: LimitOptions,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    /// A log, which `monitor` reads
    Csv,
    /// The Informal Trace Format, in JSON
    Itf,
}

pub fn run(args: &Args) -> Outcome {
    if args.format == Format::Itf && args.runs > 1 && args.output.is_none() {
        return Err(Mistake::SeveralItfRuns.worded());
    }
    if args.format == Format::Csv && args.why && args.report.is_none() {
        console::note("a log has no place for reasons; `--why` shows them in text and ITF\n");
    }
    files::keep([&args.file]);
    page::withdraw(args.report.as_deref(), &args.model);
    let budget = args.limits.guard();
    let compilation = args.model.compile(&Disk::default(), &args.file, args.policy.policy.clone());
    console::diagnostics(&compilation.diagnostics, &compilation.sources);
    files::reserve(args.report.iter().chain(&args.measures.measures))?;
    let mut report = SimulationReport {
        path: args.file.display().to_string(),
        sources: compilation.sources.clone(),
        diagnostics: compilation.diagnostics.clone(),
        outline: compilation.model.as_ref().map(agentc_driver::outline),
        seed: args.seed,
        has_reasons: args.why,
        ..SimulationReport::default()
    };
    let status = match &compilation.model {
        None => Status::Invalid,
        Some(model) if args.interactive => {
            let (drawn, _) = with_values(&compilation, model, args.seed, 0)?;
            return interactive::run(args, drawn.as_ref().unwrap_or(model), &report, &budget);
        }
        Some(model) => simulate_all(args, &compilation, model, &mut report, &budget)?,
    };
    if let Some(path) = &args.report {
        files::write(path, args.page(&report))?;
    }
    Ok(status)
}

fn simulate_all(
    args: &Args,
    compilation: &Compilation,
    model: &Model,
    report: &mut SimulationReport,
    budget: &Budget,
) -> Outcome {
    let (mut status, mut measures, mut names) = (Status::Success, Measures::new(model), Vec::new());
    args.output.as_deref().map(files::create_folder).transpose()?;
    for number in 1..=args.runs {
        let (drawn, dice) = with_values(compilation, model, args.seed, number - 1)?;
        let own = drawn.as_ref().unwrap_or(model);
        let (mut measuring, cells) = (measures.start(names.len()), Cells::new(model, own));
        let measure = &mut |state: &[i64]| {
            measures.advance(&mut measuring, &|var| cells.get(var, state), true)
        };
        status = status.max(simulate(args, own, (number, dice), report, measure, budget)?);
        names.extend((!model.measures.is_empty()).then(|| number.to_string()));
        if console::is_closed() || status == Status::Invalid || budget.check().is_err() {
            break;
        }
    }
    report.measures = measures.finish(&names);
    if args.format == Format::Text || args.output.is_some() {
        console::print(&agentc_render::measures::text(&report.measures, console::style()))?;
    }
    args.measures.write(&report.measures)?;
    Ok(status)
}

impl Args {
    fn reasons(&self) -> Reasons {
        if self.why { Reasons::Given } else { Reasons::Omitted }
    }

    /// `DIR/lamp.07.itf.json`. The numbers have one width, so that the names sort.
    fn file_for(&self, run: u64) -> Option<PathBuf> {
        let (stem, width) =
            (self.file.file_stem().unwrap_or_default().display(), self.runs.to_string().len());
        let extension = match self.format {
            Format::Text => "txt",
            Format::Csv => "csv",
            Format::Itf => "itf.json",
        };
        Some(self.output.as_ref()?.join(format!("{stem}.{run:0width$}.{extension}")))
    }

    fn page(&self, report: &SimulationReport) -> String {
        agentc_render::html::simulation(report, &page::invocation(&self.model))
    }
}

/// Writes one run as it goes. Only ITF and a report keep its ticks.
fn simulate(
    args: &Args,
    model: &Model,
    (number, dice): (u64, Dice),
    report: &mut SimulationReport,
    measure: &mut dyn FnMut(&[i64]),
    budget: &Budget,
) -> Outcome {
    let sources = &model.sources;
    let mut simulation = match Simulation::new(model, dice, args.reasons(), budget) {
        Ok(simulation) => simulation,
        Err(error) => {
            console::diagnostics(std::slice::from_ref(&error), sources);
            report.diagnostics.push(error);
            return Ok(if budget.check().is_ok() { Status::Invalid } else { Status::Unknown });
        }
    };
    let heading = simulation.heading();
    let (mut narrator, mut log) =
        (Narrator::new(&heading, sources), LogWriter::new(&heading, number));
    let mut text = match args.format {
        Format::Text => title(args, &heading, number),
        Format::Csv if number == 1 || args.output.is_some() => log.header(),
        Format::Csv | Format::Itf => String::new(),
    };
    let (mut kept, mut status) = (Vec::new(), Status::Success);
    for at in 0..args.ticks {
        let Some(tick) = simulation.next() else { break };
        if tick.fault.is_none() && !model.measures.is_empty() {
            measure(simulation.state());
        }
        match args.format {
            Format::Text => text += &printable(&narrator.tick(&tick)),
            Format::Csv => text += &log.row(&tick),
            Format::Itf => {}
        }
        if let Some(fault) = &tick.fault {
            status = Status::Failed;
            if args.format != Format::Text {
                let place = sources.place(fault.span);
                let note =
                    format!("fault in tick {at} of run {number}: {} ({place})\n", fault.text);
                console::note(&printable(&note));
            }
        }
        if args.format == Format::Itf || args.report.is_some() {
            kept.push(tick);
        }
        if text.len() >= PIECE && args.output.is_none() {
            console::print(&std::mem::take(&mut text))?;
        }
        if let Err(stop) = budget.check() {
            console::note(&format!("stopped after tick {at}: {stop}\n"));
            report.stopped = Some(stop);
            status = status.max(Status::Unknown);
            break;
        }
        if console::is_closed() && args.report.is_none() {
            break;
        }
    }
    let trace = Trace { ticks: kept, ..heading.clone() };
    match args.format {
        Format::Text => text += &narrator.finish(),
        Format::Csv => {}
        Format::Itf => text = format!("{:#}\n", itf(&trace, sources)),
    }
    match args.file_for(number) {
        Some(path) => files::export(&path, text)?,
        None => console::print(&text)?,
    }
    report.trace = Some(trace);
    Ok(status)
}

fn title(args: &Args, heading: &Trace, number: u64) -> String {
    let gap = if number > 1 && args.output.is_none() { "\n" } else { "" };
    let run = if args.runs > 1 { format!("Run {number}") } else { "A run".to_owned() };
    format!("{gap}{}\n", for_case(&format!("{run} with seed {}", args.seed), &heading.case))
}
