//! Diagnostics as text and JSON.

use std::ops::Range;

use agentc_base::{Code, Diagnostic, FileId, Label, Source, Sources, Span};
use codespan_reporting::diagnostic::{self as codespan, LabelStyle, Severity};
use codespan_reporting::files::{self, Files};
use codespan_reporting::term::{self, termcolor};
use serde_json::{Value, json};

use crate::style::{Style, printable};

/// Text shows no more diagnostics than this for one file.
pub(crate) const MOST_SHOWN: usize = 200;
/// A line with more bytes than this is shown only around its label.
const LONG_LINE: usize = 400;
const CONTEXT: usize = 60;

/// Each with its source lines, and an empty line after it.
pub fn text(diagnostics: &[Diagnostic], sources: &Sources, style: Style) -> String {
    let mut excerpts = Excerpts::default();
    let mut text = String::new();
    for diagnostic in diagnostics.iter().take(MOST_SHOWN) {
        let converted = convert(diagnostic, sources, &mut excerpts);
        let mut buffer = match style {
            Style::Plain => termcolor::Buffer::no_color(),
            Style::Coloured => termcolor::Buffer::ansi(),
        };
        match term::emit_to_write_style(&mut buffer, &Default::default(), &excerpts, &converted) {
            Ok(()) => text += String::from_utf8_lossy(buffer.as_slice()).trim_end(),
            Err(_) => text += &printable(&one_line(diagnostic, sources)),
        }
        text += "\n\n";
    }
    if diagnostics.len() > MOST_SHOWN {
        let rest = diagnostics.len() - MOST_SHOWN;
        text += &format!("{rest} more not shown; `--format json` lists them all\n\n");
    }
    text
}

/// `main.agent:3:7: error[E101]: ..`
pub fn one_line(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let place = Region::of(diagnostic, sources);
    let place =
        place.map_or(String::new(), |at| format!("{}:{}:{}: ", at.path, at.line, at.column));
    format!("{place}{}[{}]: {}", severity(diagnostic), diagnostic.code, diagnostic.message)
}

/// A diagnostic without a place, such as one about the command line, is put at the start of `path`.
pub(crate) fn json(all: &[Diagnostic], sources: &Sources, path: &str) -> Value {
    all.iter().map(|each| object(each, sources, path)).collect()
}

fn object(diagnostic: &Diagnostic, sources: &Sources, path: &str) -> Value {
    let place = Region::of(diagnostic, sources).unwrap_or(Region::point(path, 1, 1));
    let label = |label: &Label| {
        let mut object = Region::of_span(label.span, sources).map_or(json!({}), |at| json!(at));
        object["message"] = json!(label.text);
        object
    };
    json!({
        "severity": severity(diagnostic),
        "code": diagnostic.code.as_str(),
        "message": diagnostic.message,
        "path": place.path,
        "line": place.line,
        "column": place.column,
        "end_line": place.end_line,
        "end_column": place.end_column,
        "labels": diagnostic.labels.iter().map(label).collect::<Value>(),
        "help": diagnostic.help,
    })
}

pub(crate) fn severity(diagnostic: &Diagnostic) -> &'static str {
    if diagnostic.is_error() { "error" } else { "warning" }
}

/// Lines and columns start at 1, and the end column is excluded.
#[derive(Clone, Copy, serde::Serialize)]
pub(crate) struct Region<'a> {
    pub path: &'a str,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
    #[serde(skip)]
    pub is_file: bool,
}

impl<'a> Region<'a> {
    pub fn of(diagnostic: &'a Diagnostic, sources: &'a Sources) -> Option<Self> {
        match &diagnostic.outside {
            Some(outside) => Some(Region::point(&outside.path, outside.line, outside.column)),
            None => Region::of_span(diagnostic.labels.first()?.span, sources),
        }
    }

    pub fn of_span(span: Span, sources: &'a Sources) -> Option<Self> {
        let source = sources.get(span.file)?;
        let (line, column) = source.line_and_column(span.range.start);
        let (end_line, end_column) = source.line_and_column(span.range.end);
        let (path, is_file) = (&source.path, source.is_file);
        Some(Region { path, line, column, end_line, end_column, is_file })
    }

    pub fn point(path: &'a str, line: usize, column: usize) -> Self {
        let (line, column) = (line.max(1), column.max(1));
        Region { path, line, column, end_line: line, end_column: column, is_file: true }
    }
}

fn convert<'a>(
    diagnostic: &Diagnostic,
    sources: &'a Sources,
    excerpts: &mut Excerpts<'a>,
) -> codespan::Diagnostic<usize> {
    let severity = if diagnostic.is_error() { Severity::Error } else { Severity::Warning };
    let mut converted = codespan::Diagnostic::new(severity);
    let mut message = diagnostic.message.clone();
    // A file that cannot be read has no lines, and the message names it.
    if let Some(at) =
        diagnostic.outside.as_ref().filter(|_| diagnostic.code != Code::UnreadableSource)
    {
        message = format!("{}:{}:{}: {message}", at.path, at.line, at.column);
    }
    for (position, label) in diagnostic.labels.iter().enumerate() {
        let Some(source) = sources.get(label.span.file) else { continue };
        let (file, range) = excerpts.add(source, label.span);
        let style = if position == 0 { LabelStyle::Primary } else { LabelStyle::Secondary };
        let text = printable(&label.text);
        converted.labels.push(codespan::Label::new(style, file, range).with_message(text));
    }
    converted.notes = diagnostic.help.iter().map(|help| printable(help).into_owned()).collect();
    converted.with_code(diagnostic.code).with_message(printable(&message))
}

/// The text that codespan-reporting may quote: whole files, or parts of lines too long to show.
#[derive(Default)]
struct Excerpts<'a>(Vec<Excerpt<'a>>);

struct Excerpt<'a> {
    source: &'a Source,
    file: FileId,
    range: Range<usize>,
    text: String,
    line_starts: Vec<usize>,
}

impl<'a> Excerpts<'a> {
    /// The excerpt that shows a span, and the span's place in it.
    fn add(&mut self, source: &'a Source, span: Span) -> (usize, Range<usize>) {
        let text = &*source.text;
        let first = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        let start = text.floor_char_boundary(span.range.start as usize).max(first);
        let end = text.floor_char_boundary(span.range.end as usize).max(start);
        let line_start = text[..start].rfind('\n').map_or(first, |at| at + 1);
        let line_end = |from: usize| text[from..].find('\n').map_or(text.len(), |at| from + at);
        let range = if text[line_start..line_end(end)].lines().any(|line| line.len() > LONG_LINE) {
            let from = text.floor_char_boundary(start.saturating_sub(CONTEXT)).max(line_start);
            let to = text.floor_char_boundary(end.min(start + CONTEXT) + CONTEXT);
            from..to.min(line_end(start))
        } else {
            first..text.len()
        };
        let within = start - range.start..end.min(range.end) - range.start;
        let known = self.0.iter().position(|each| each.file == span.file && each.range == range);
        let id = known.unwrap_or_else(|| {
            let text = mask_controls(&text[range.clone()]);
            let line_starts = files::line_starts(&text).collect();
            self.0.push(Excerpt { source, file: span.file, range, text, line_starts });
            self.0.len() - 1
        });
        (id, within)
    }

    fn get(&self, id: usize) -> Result<&Excerpt<'a>, files::Error> {
        self.0.get(id).ok_or(files::Error::FileMissing)
    }
}

/// Keeps every offset, so each replacement is as long as what it replaces.
fn mask_controls(text: &str) -> String {
    let mask = |c: char| match c {
        '\n' | '\t' => c,
        '\r' => ' ',
        _ if c.is_ascii_control() => '?',
        _ if c.is_control() => '¿',
        _ => c,
    };
    text.chars().map(mask).collect()
}

impl<'a> Files<'a> for Excerpts<'_> {
    type FileId = usize;
    type Name = String;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<String, files::Error> {
        Ok(printable(&self.get(id)?.source.path).into_owned())
    }

    fn source(&'a self, id: usize) -> Result<&'a str, files::Error> {
        Ok(&self.get(id)?.text)
    }

    fn line_index(&'a self, id: usize, offset: usize) -> Result<usize, files::Error> {
        Ok(self.get(id)?.line_starts.partition_point(|&start| start <= offset) - 1)
    }

    fn line_range(&'a self, id: usize, line: usize) -> Result<Range<usize>, files::Error> {
        let Excerpt { text, line_starts, .. } = self.get(id)?;
        let start = |line: usize| line_starts.get(line).copied().unwrap_or(text.len());
        Ok(start(line)..start(line + 1))
    }

    fn line_number(&'a self, id: usize, line: usize) -> Result<usize, files::Error> {
        let excerpt = self.get(id)?;
        Ok(excerpt.source.line(excerpt.range.start as u32) + line)
    }

    fn column_number(&'a self, id: usize, _: usize, offset: usize) -> Result<usize, files::Error> {
        let excerpt = self.get(id)?;
        Ok(excerpt.source.line_and_column((excerpt.range.start + offset) as u32).1)
    }
}
