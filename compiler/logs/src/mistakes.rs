//! What can be wrong with a log, as facts, and the words for each.

use std::io;
use std::ops::RangeInclusive;

use agentc_base::{Diagnostic, Span, diagnostics, likely_spelling, listed, named, system_words};
use agentc_rules::CellMeaning;

const QUOTE_SEPARATORS: &str =
    "a cell that contains the separator, such as a decimal comma, needs double quotes around it";
const ONE_CELL_MORE: &str =
    "each row has one cell more than the header, as when R writes row names";
const NO_ROW_NAMES: &str = "in R, write the table with `row.names = FALSE`";
const COMPUTE: &str = "open the workbook in a spreadsheet program, and save it from there";
const DURATIONS: &str =
    "write a duration as a number of seconds, or give a clock its form with `as \"%H:%M:%S\"`";

/// A title or a header, and the one that was probably meant.
pub(super) type Guess<'a> = (&'a str, &'a str);

/// The headers that a declaration needs and a file lacks.
pub(super) struct Lack<'m> {
    pub name: &'m str,
    pub headers: Vec<&'m str>,
}

/// A cell that a later one of its column may contradict.
pub(super) struct Cell {
    pub line: usize,
    pub text: String,
}

diagnostics! {
    pub(super) enum Mistake<'a>: fn in_file(path: &str) -> Diagnostic;

    // The file.
    Unreadable { error: io::Error } => UnreadableLog("cannot read `{path}`: {}", system_words(&error));
    OldWorkbook => UnreadableLog(
        "cannot read `{path}`: it is an `.xls` workbook, or is protected by a password")
        .help("save it as `.xlsx` or CSV");
    UnsoundWorkbook { error: calamine::XlsxError } =>
        UnreadableLog("cannot read `{path}`: it is not a sound `.xlsx` workbook ({error})");
    TooManyMerged { most: usize } =>
        UnreadableLog("cannot read `{path}`: its merged ranges pass the limit of {most} cells");
    NotText => UnreadableLog("cannot read `{path}`: it is neither text nor an `.xlsx` workbook");
    Empty => NothingToJudge("the file is empty");
    NoRows => NothingToJudge("the file has a header but no rows");
    NoRowKept => NothingToJudge("`keep` leaves out every row of the file");
    HiddenSheet { name: &'a str } => HiddenSheet("the hidden sheet {} is read", quoted(name))
        .help("no visible sheet has as good a header; unhide this one, or remove it");
    UnreadSheet { name: &'a str, is_hidden: bool, chosen: &'a str, known_titles: usize } =>
        DoubtfulRow("the {}sheet {} is not read; only `{chosen}` is",
            if is_hidden { "hidden " } else { "" }, quoted(name))
        .help("save each sheet as a file of its own, and name them all")
        .advisory_if(known_titles < 2);
    OtherSeparator { name: &'a str, is_text: bool } => NothingToJudge("{name} separate the columns")
        .help(if is_text { "separate them with commas, semicolons or tabs" }
            else { "give each its own column of the sheet, or save the text as CSV" });
    UnclosedQuote => RowsFormNoRuns("the quote that opens this cell is never closed");
    QuoteOverRows => DoubtfulRow("this quoted cell runs over lines that look like rows")
        .help("if they are rows, a quote is missing or astray");

    // The header.
    TwoDeclarations { a: &'a str, b: &'a str } =>
        AmbiguousHeader("both `log {a}` and `log {b}` fit this header");
    NearlyApplies { lack: Lack<'a>, span: Span, guesses: Vec<Guess<'a>> } =>
        NearlyApplies("`log {}` nearly applies, but {}", lack.name, lacks(&lack))
        .label(span, "not in the file")
        .helps(guesses.iter().take(3).map(|(wanted, title)|
            format!("the header nearest to {} is {}", quoted(wanted), quoted(title))))
        .help("the file is read without any line of this declaration");
    Unshifted { title: &'a str, shift: i64, lack: Option<&'a Lack<'a>> } =>
        DoubtfulRow("the column {} is read without its `after {shift}`", quoted(title))
        .helps(lack.map(does_not_apply));
    CounterOrName { title: &'a str, name: &'a str } => AmbiguousHeader(
        "the header {} could mean two things: write `log.{name}` for the log's own column, or \
        `model.{name}`", quoted(title));
    TwoNames { title: &'a str, a: &'a str, b: &'a str } =>
        AmbiguousHeader("the header {} could mean `{a}` or `{b}`", quoted(title));
    SameColumns { first: usize, second: usize, titles: &'a [String] } =>
        AmbiguousHeader("columns {} and {}, {} and {}, hold the same thing",
            first + 1, second + 1, quoted(&titles[first]), quoted(&titles[second]))
        .help("remove or rename one of them");
    Outranked { title: &'a str, by: &'a str } => IgnoredColumn(
        "the column {} is ignored, because {} names the same thing", quoted(title), quoted(by));
    NoKnownColumn { guesses: Vec<Guess<'a>>, lack: Option<&'a Lack<'a>>, names: Vec<&'a str> } =>
        NothingToJudge("no column is a variable, a param or an agent of the specification")
        .helps(guesses.into_iter().map(did_you_mean))
        .help(lack.map_or_else(|| format!(
            "a header may be {}; a `log` declaration maps other headers to these",
            some_of(names, "or")), does_not_apply));
    Stranger { title: &'a str, guess: Option<Guess<'a>>, lack: Option<&'a Lack<'a>> } =>
        IgnoredColumn("the column {} is not in the specification, and is ignored", quoted(title))
        .helps(guess.map(did_you_mean).or(lack.map(does_not_apply)));
    Strangers { titles: Vec<&'a str>, lack: Option<&'a Lack<'a>> } =>
        IgnoredColumn("{} columns are not in the specification, and are ignored: {}",
            titles.len(), all_quoted(&titles, 5))
        .helps(lack.map(does_not_apply));
    NoSuchColumn { title: &'a str, guess: Option<&'a str> } =>
        NothingToJudge("the file has no column {}", quoted(title))
        .helps(guess.map(|guess| format!("did you mean {}?", quoted(guess))));
    NeverKept { wanted: &'a str, found: &'a str } =>
        NearlyApplies("`keep` lists {}, which no row has", quoted(wanted))
        .help("did you mean {}?", quoted(found));

    // The rows.
    AboveHeader => DoubtfulRow("this row stands above the header, and is not read")
        .help("if it holds data, move it below the header");
    HeaderAgain => RowsFormNoRuns("the header appears again")
        .help("add a `run` column to tell the runs apart, or give each its own file");
    CommentOrName { text: &'a str } => DoubtfulComment("this row is read as a comment")
        .help("if {} is a name, write it without the `#`", quoted(text))
        .help("if it is a comment, put a space after the `#`");
    LongRow { cells: usize, width: usize } =>
        RowsFormNoRuns("this row has {cells} cells, but the header has {width}")
        .help(QUOTE_SEPARATORS);
    ShortRow { may_be_comment: bool } =>
        DoubtfulRow("this row is shorter than the header; the missing cells are read as empty")
        .advisory_if(may_be_comment);
    RowNames => RowsFormNoRuns("{ONE_CELL_MORE}").help(NO_ROW_NAMES).help(QUOTE_SEPARATORS);
    PerhapsRowNames => DoubtfulRow("{ONE_CELL_MORE}")
        .help("the first cell is read as the first column's, and the last is left out")
        .help(NO_ROW_NAMES).advisory();
    BlankRow { may_be_layout: bool } => DoubtfulRow("this blank row is not counted as a tick")
        .help("if it is one, write `?` in a cell or add a `tick` column")
        .advisory_if(may_be_layout);
    Footer { is_note: bool } => DoubtfulRow("this row looks like {}, but is read as a tick",
            if is_note { "a note" } else { "a row of totals" })
        .help("remove it, or leave it out with `keep`; a `tick` column would tell the rows of data")
        .advisory();

    // The runs and their ticks.
    NamelessRun => DoubtfulRow("this row names no run, and is read as part of the run above it");
    RunOfAnError { name: &'a str } => DoubtfulRow("this run is named after an error")
        .help(BadCell::ErrorValue { text: name }).advisory();
    RunInOtherCase => DoubtfulRow(
        "this run's name differs from an earlier one's only in letter case; they are read as two \
        runs");
    LateStart =>
        DoubtfulRow("this run starts after the first tick, so the ticks before are unknown")
        .help("if the count starts from 1, say so in a `log` declaration; if this is a row of \
            totals, remove it");
    OutOfOrder { text: &'a str, earlier: usize, has_run: bool } =>
        RowsFormNoRuns("tick {} does not come after the tick of row {earlier}", quoted(text))
        .help(if has_run { "sort each run's rows by tick, with one row for each" }
            else { "if a new run starts here, add a `run` column" });
    LongGap { most: u64 } => RowsFormNoRuns("more than {most} ticks are missing before this row")
        .help("the column must count ticks, not time; a `log` declaration can say where the count \
            starts");

    // The cells.
    Cell { line: usize, title: &'a str, cause: String } =>
        UnreadableCell("row {line}, column `{title}`: {cause}");
    Headless => IgnoredColumn("this cell's column has no header, and is ignored");
    FormulaNeeded { title: &'a str } => FormulaNeeded("{}", no_stored_value(title)).help(COMPUTE);
    UnknownFormula { title: &'a str, line: usize, at: usize } =>
        FormulaWithoutValue("{}", no_stored_value(title))
        .help("the cell {}{line} is read as unknown", column_letters(at)).help(COMPUTE);
    BeforeTickZero => DoubtfulRow("this cell belongs before tick 0, and is not used");
    NoTime => DoubtfulRow("this row has no time, so its clock is unknown");
    ClockOrDuration =>
        DoubtfulRow("these times are read as a clock, in seconds since the run's first")
        .help(DURATIONS).advisory();
    ClockGoesBack => DoubtfulRow("this time is earlier than the one before it")
        .help("a run that passes midnight needs dates too");
    DoubtfulMark { text: &'a str, is_point: bool } =>
        DoubtfulRow("the {mark} in {} is read as a decimal {mark}",
            quoted(text), mark = if is_point { "point" } else { "comma" })
        .help("if it separates thousands, save the numbers without it").advisory();
    UnreadParam { name: &'a str, is_set: bool } =>
        IgnoredColumn("the column `{name}` is not read, though its values differ from {}",
            if is_set { "that of `--set`" } else { "one another" })
        .help("a continuous param has one value for all runs; for a measurement or a condition, \
            declare a `real` variable").advisory();
}

diagnostics! {
    /// Why a cell cannot be read. Its words end a message that says which cell it is.
    pub(super) enum BadCell<'a>: fn worded() -> Diagnostic;

    ErrorValue { text: &'a str } => UnreadableCell(
        "{} is a spreadsheet's error; mend the formula, or write `?`", quoted(text));
    InRecord { text: &'a str, cause: String } => UnreadableCell("in {}, {cause}", quoted(text));
    NoCode { codes: &'a [(String, CellMeaning)], cause: String } => UnreadableCell(
        "{cause} (its codes are {})", some_of(codes.iter().map(|(name, _)| &**name), "and"));
    NoTruthValue { text: &'a str } =>
        UnreadableCell("{} is not true or false, yes or no, or 1 or 0", quoted(text));
    NoName { text: &'a str, names: Vec<&'a str> } =>
        UnreadableCell("{} is not one of {}", quoted(text), choices(text, &names));
    NoAction { text: &'a str, agent: &'a str, names: Vec<&'a str> } =>
        UnreadableCell("{} is not an action of {agent}: {}", quoted(text), choices(text, &names));
    TwoNames { text: &'a str, a: &'a str, b: &'a str } =>
        UnreadableCell("{} could be `{a}` or `{b}`", quoted(text));
    PartlyUnknown { text: &'a str } =>
        UnreadableCell("{} is partly unknown; write all its actions, or only `?`", quoted(text));

    Empty => UnreadableCell("the cell is empty, but a whole number is needed");
    NotWhole { text: &'a str } => UnreadableCell("{} is not a whole number", quoted(text));
    TwoNumbers { text: &'a str, a: i64, b: i64 } =>
        UnreadableCell("{} could be {a} or {b}; write it without a separator", quoted(text));
    Outside { text: &'a str, allowed: RangeInclusive<i64> } =>
        UnreadableCell("{} lies outside {}..{}", quoted(text), allowed.start(), allowed.end());
    NoNumber { text: &'a str } => UnreadableCell("{} is not a number", quoted(text));
    MixedMarks { cell: &'a Cell, other: &'a Cell } => UnreadableCell(
        "{cell} may have a thousands separator, since the column also has {other}; write it \
        without one");

    NumberAndTime { number: &'a Cell, time: &'a Cell } =>
        UnreadableCell("the column has both a number, {number}, and a date or a time, {time}");
    BadFormat { format: &'a str } => UnreadableCell(
        "{} is not a whole format of a date or a time, as `%m/%d/%Y %H:%M:%S` is", quoted(format));
    NoTime { text: &'a str, format: &'a str } =>
        UnreadableCell("{} is not a time of the form {}", quoted(text), quoted(format));
    NoNumberOrTime { text: &'a str } => UnreadableCell(
        "{} is not a number; for a time, give its form with `as` in a `log` declaration",
        quoted(text));
    DurationOrTime { text: &'a str } =>
        UnreadableCell("{} could be a duration or a time of day; {DURATIONS}", quoted(text));

    NamelessRun => UnreadableCell("the run has no name");
    PartOfName => UnreadableCell("this part of the run's name is missing");
    SameName { name: &'a str } =>
        UnreadableCell("other cells of an earlier row also make the name {}", quoted(name));
    BeforeFirstTick { text: &'a str, first: i64 } =>
        UnreadableCell("{} lies before the first tick, which is {first}", quoted(text));
    ParamChanges { earlier: usize } =>
        UnreadableCell("a param cannot change during a run, but it differs from row {earlier}");
}

/// [`Domain::parse`](agentc_rules::Domain::parse) takes and gives a cause in words.
impl From<BadCell<'_>> for String {
    fn from(cause: BadCell<'_>) -> Self {
        cause.worded().message
    }
}

impl std::fmt::Display for Cell {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} in row {}", quoted(&self.text), self.line)
    }
}

/// The help for a warning that is given once for several places.
pub(super) fn first_of(count: usize) -> Option<String> {
    (count > 1).then(|| format!("this is the first of {count} such places"))
}

/// A cell in backquotes, cut short if it is long.
pub(super) fn quoted(text: &str) -> String {
    let line = text.lines().next().unwrap_or("");
    let start: String = line.chars().take(60).collect();
    format!("`{start}{}`", if start.len() < text.len() { "..." } else { "" })
}

fn all_quoted(texts: &[&str], most: usize) -> String {
    listed(texts.iter().copied().map(quoted), "and", most)
}

fn some_of<'a>(names: impl IntoIterator<Item = &'a str>, joint: &str) -> String {
    named(names, joint, 8)
}

fn choices(text: &str, names: &[&str]) -> String {
    let guess = likely_spelling(text, names.iter().copied());
    let guess = guess.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
    some_of(names.iter().copied(), "or") + &guess
}

fn did_you_mean((title, guess): Guess<'_>) -> String {
    format!("did you mean `{guess}` for {}?", quoted(title))
}

fn lacks(lack: &Lack<'_>) -> String {
    format!("the file lacks {}", all_quoted(&lack.headers, 6))
}

fn does_not_apply(lack: &Lack<'_>) -> String {
    format!("`log {}` does not apply, because {}", lack.name, lacks(lack))
}

fn no_stored_value(title: &str) -> String {
    format!("a formula in the column {} has no stored value", quoted(title))
}

/// `A` for 0, and `AA` for 26.
fn column_letters(at: usize) -> String {
    let before = if at < 26 { String::new() } else { column_letters(at / 26 - 1) };
    format!("{before}{}", char::from(b'A' + (at % 26) as u8))
}
