//! `agentc simulate --interactive`

use std::num::NonZero;
use std::path::Path;

use agentc_base::Budget;
use agentc_logs::parse_value;
use agentc_render::style::{counted, printable};
use agentc_render::trace::{self, Narrator};
use agentc_report::trace::Trace;
use agentc_report::{SimulationReport, Status, case_name};
use agentc_rules::{Domain, Evaluator, Model, show_double, show_number};
use agentc_verify::simulate::{Dice, Prompt, Session, View};
use agentc_verify::trace::Reasons;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::Args;
use crate::disk::Disk;
use crate::mistakes::{Failure, Mistake, Outcome};
use crate::{console, files};

const HELP: &str = "\
  2, left, true     take that option or value
  Enter, random     leave this choice to chance, or go through a tick that has none
  run [N]           leave N ticks to chance
  back [N]          take back N moves
  print EXPRESSION  its value in the last tick; past operators work
  state             every variable in the last tick
  why               the last tick, with the causes of its actions
  trace             the run so far
  save FILE         the run: as a log (.csv), as ITF (.json), as a page (.html) or as text
  quit
";

/// Each move replays the run, which must stay quick.
const MOST_TICKS: usize = 100_000;

struct Console<'a> {
    args: &'a Args,
    model: &'a Model,
    /// It has no trace.
    report: &'a SimulationReport,
    budget: &'a Budget,
    session: Session,
    view: View,
}

/// What a command leaves to be done.
enum Effect {
    /// The session has moved, and the person must be shown where to.
    Moved,
    Stayed,
    Quit,
}

pub fn run(args: &Args, model: &Model, report: &SimulationReport, budget: &Budget) -> Outcome {
    let terminal = |error| Mistake::NoTerminal { error }.worded();
    let mut editor = DefaultEditor::new().map_err(terminal)?;
    let mut session = Session::new(Dice::new(args.seed, 0));
    let view = session.view(model, args.reasons());
    let mut console = Console { args, model, report, budget, session, view };
    say("Type `help` for the commands.\n")?;
    say(&console.news(0))?;
    loop {
        let line = match editor.readline(&format!("tick {}> ", console.view.trace.ticks.len())) {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => break,
            Err(ReadlineError::Io(error)) if error.kind() == std::io::ErrorKind::InvalidData => {
                say("that is not text in UTF-8\n")?;
                continue;
            }
            Err(error) => return Err(terminal(error)),
        };
        editor.add_history_entry(&line).map_err(terminal)?;
        match console.obey(line.trim()) {
            Ok(Effect::Quit) => break,
            Ok(Effect::Stayed) => {}
            Ok(Effect::Moved) => console.refresh()?,
            Err(message) => say(&format!("{message}\n"))?,
        }
    }
    Ok(if matches!(console.view.prompt, Prompt::Ended) { Status::Failed } else { Status::Success })
}

fn say(text: &str) -> Result<(), Failure> {
    console::print(&printable(text))
}

impl Console<'_> {
    /// An error is a message, and leaves everything as it was.
    fn obey(&mut self, line: &str) -> Result<Effect, String> {
        if let Some(position) = self.named_answer(line) {
            self.session.answer(position);
            return Ok(Effect::Moved);
        }
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let rest = rest.trim();
        let count = || match rest {
            "" => Ok(1),
            _ => rest
                .parse()
                .map(NonZero::get)
                .map_err(|_| format!("`{rest}` is not a positive whole number")),
        };
        let text = match word.trim_start_matches(':') {
            "" | "random" | "r" | "next" | "n" | "step" | "run"
                if matches!(self.view.prompt, Prompt::Ended) =>
            {
                return Err("the run has ended in a fault; `back` leaves it".to_owned());
            }
            "" | "random" | "r" | "next" | "n" | "step" if rest.is_empty() => {
                self.session.roll(self.model);
                return Ok(Effect::Moved);
            }
            "run" => {
                let end = self.view.trace.ticks.len().saturating_add(count()?);
                if end > MOST_TICKS {
                    return Err(format!("a session holds at most {MOST_TICKS} ticks"));
                }
                self.session
                    .run_until(self.model, end, self.budget)
                    .map_err(|error| error.message)?;
                return Ok(Effect::Moved);
            }
            "back" | "b" | "undo" => {
                let undone = (0..count()?).take_while(|_| self.session.back()).count();
                return if undone > 0 {
                    Ok(Effect::Moved)
                } else {
                    Err("there is no move to take back".to_owned())
                };
            }
            "quit" | "q" | "exit" => return Ok(Effect::Quit),
            "help" | "h" | "?" => format!("{HELP}{}", self.question()),
            "print" | "p" | "eval" => self.evaluate(rest)?,
            "state" => self.state()?,
            "why" => {
                let trace = self.session.view(self.model, Reasons::Given).trace;
                self.story(&trace, trace.ticks.len().checked_sub(1).ok_or(NO_TICK)?)
            }
            "trace" => self.story(&self.view.trace, 0),
            "save" => self.save(rest)?,
            _ => return Err(self.complaint(line)),
        };
        say(&text).map_or(Ok(Effect::Quit), |()| Ok(Effect::Stayed))
    }

    /// The position of the option or value that a line names.
    fn named_answer(&self, line: &str) -> Option<u64> {
        match &self.view.prompt {
            Prompt::Option { options, .. } => {
                let by_number = line.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
                let at = by_number.or_else(|| options.iter().position(|option| option == line));
                at.filter(|&at| at < options.len()).map(|at| at as u64)
            }
            // `n` for `no` would also be `next`.
            Prompt::Value { domain, .. } if line != "n" => {
                let (value, least) = (parse_value(domain, line).ok()??, domain.bounds().0);
                Some(if domain.is_real() { value.cast_unsigned() } else { value.abs_diff(least) })
            }
            Prompt::Value { .. } | Prompt::Tick | Prompt::Ended | Prompt::Excluded => None,
        }
    }

    fn complaint(&self, line: &str) -> String {
        let wanted = match &self.view.prompt {
            Prompt::Option { options, .. } => format!("an option from 1 to {}, or ", options.len()),
            Prompt::Value { domain, .. } => format!("a value ({}), or ", values(domain)),
            Prompt::Tick | Prompt::Ended | Prompt::Excluded => String::new(),
        };
        format!("`{line}` is not {wanted}a command; `help` lists them")
    }

    fn refresh(&mut self) -> Result<(), Failure> {
        let told = self.view.trace.ticks.len();
        let view = self.session.view(self.model, self.args.reasons());
        if let Prompt::Excluded = view.prompt
            && self.session.back()
        {
            let again = self.question();
            return say(&format!(
                "`init` rules that start out; try another value, or `back`\n{again}"
            ));
        }
        self.view = view;
        say(&self.news(told))
    }

    /// The ticks after those that have been told, and what is asked next.
    fn news(&self, told: usize) -> String {
        let trace = &self.view.trace;
        let story = match trace.ticks.len() {
            count if count < told => format!("back at the start of tick {count}\n"),
            _ => self.story(trace, told),
        };
        story + &self.question()
    }

    fn story(&self, trace: &Trace, from: usize) -> String {
        let mut narrator = Narrator::new(trace, &self.model.sources).starting_at(from);
        let ticks: String = trace.ticks[from..].iter().map(|tick| narrator.tick(tick)).collect();
        ticks + &narrator.finish()
    }

    fn question(&self) -> String {
        let at = |span| self.model.sources.place(span);
        match &self.view.prompt {
            Prompt::Option { question, options, span } => {
                let lines = (1..).zip(options).map(|(number, it)| format!("  {number}  {it}\n"));
                format!("Pick {question} ({}):\n{}", at(*span), lines.collect::<String>())
            }
            Prompt::Value { question, domain, span } => {
                format!("Pick {question} ({}): {}\n", at(*span), values(domain))
            }
            Prompt::Tick => "The next tick has no choice; press Enter.\n".to_owned(),
            Prompt::Ended => "The fault ends the run.\n".to_owned(),
            Prompt::Excluded => "`init` rules out the only start.\n".to_owned(),
        }
    }

    fn state(&self) -> Result<String, String> {
        let trace = &self.view.trace;
        let values = trace.states().last().ok_or(NO_TICK)?;
        let case = (!trace.case.is_empty()).then(|| format!("  {}\n", case_name(&trace.case)));
        let lines = trace.variables.iter().zip(values);
        let lines = lines.map(|(cell, value)| format!("  {} = {value}\n", cell.name));
        Ok(case.into_iter().chain(lines).collect())
    }

    /// The expression may need memory of its own, so the run is replayed on a model that has it.
    fn evaluate(&mut self, expression: &str) -> Result<String, String> {
        if expression.is_empty() {
            return Err("write an expression after `print`".to_owned());
        }
        let mut request = self.args.model.request();
        let params = self.model.continuous.iter();
        let drawn = params.filter_map(|it| Some((it.name.clone(), show_double(it.open.err()?))));
        request.settings.assignments.splice(..0, drawn);
        request.expressions.push(expression.to_owned());
        let loader = self.model.sources.0.values().fold(Disk::default(), |disk, source| {
            disk.with_buffer(Path::new(&source.path), source.text.to_string())
        });
        let mut compilation = agentc_driver::compile(&loader, &self.args.file, &request);
        let Some((model, extra)) =
            compilation.model.as_ref().and_then(|it| Some((it, it.extras.last()?)))
        else {
            compilation.diagnostics.retain(|diagnostic| diagnostic.is_error());
            console::diagnostics(&compilation.diagnostics, &compilation.sources);
            return Ok(String::new());
        };
        let state = self.session.view(model, Reasons::Omitted).state.ok_or(NO_TICK)?;
        let mut evaluator = Evaluator::new(&model.exprs, &state);
        if let Some(check) = extra.checks.iter().find(|check| !evaluator.holds(check.holds)) {
            return Err(format!("it has no value: {}", evaluator.describe(&check.fault)));
        }
        let value = match &extra.names {
            Some(names) => names.show(evaluator.stored(names, extra.part.expr)),
            None => show_number(&evaluator.real(extra.part.expr)),
        };
        Ok(value + "\n")
    }

    fn save(&mut self, name: &str) -> Result<String, String> {
        let name = name.trim_matches(['"', '\'']);
        if name.is_empty() {
            return Err("write a file's name after `save`".to_owned());
        }
        let (path, sources) = (Path::new(name), &self.model.sources);
        let run = self.session.view(self.model, Reasons::Given).trace;
        if run.ticks.is_empty() {
            return Err(NO_TICK.to_owned());
        }
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let text = match extension.as_str() {
            "csv" => trace::csv(&run),
            "json" | "itf" => format!("{:#}\n", trace::itf(&run, sources)),
            "html" => {
                let (trace, report) = (Some(run.clone()), self.report.clone());
                self.args.page(&SimulationReport { trace, has_reasons: true, ..report })
            }
            _ => trace::whole_text(&run, sources),
        };
        if let Err(failure) = files::export(path, text) {
            console::failure(failure);
            return Ok(String::new());
        }
        Ok(format!("saved {} to {name}\n", counted(run.ticks.len(), "tick")))
    }
}

const NO_TICK: &str = "no tick is finished yet";

fn values(domain: &Domain) -> String {
    match domain {
        Domain::Bool => "true or false".to_owned(),
        Domain::Real => "a number".to_owned(),
        Domain::Range { min, max } => format!("{min}..{max}"),
        Domain::Enum(names) => agentc_base::listed(names.iter(), "or", 20),
        Domain::Records(_) => format!("{} to {}", domain.show(0), domain.show(domain.bounds().1)),
        Domain::Optional(plain) => format!("none, or {}", values(plain)),
    }
}
