//! JUnit XML, in the dialect that build servers have in common.

use std::path::{Component, Path};

use agentc_base::{Sources, Span};

use crate::style::printable;

pub struct Suite {
    name: String,
    class: String,
    tests: Vec<Test>,
}

impl Suite {
    /// Servers read a class as Java's, with the package before the last dot. So `lab/lamp.v2.agent`
    /// has the class `lab.lamp_v2`.
    pub fn of_file(path: &str, tests: Vec<Test>) -> Self {
        let parts = Path::new(path.strip_suffix(".agent").unwrap_or(path)).components();
        let names = parts.filter(|part| matches!(part, Component::Normal(_)));
        let names = Vec::from_iter(names.map(|it| without_dots(&it.as_os_str().to_string_lossy())));
        let class = if names.is_empty() { without_dots(path) } else { names.join(".") };
        Suite { name: path.to_owned(), class, tests }
    }

    pub fn of_run(log: &str, run: &str, tests: Vec<Test>) -> Self {
        let Suite { name, class, tests } = Suite::of_file(log, tests);
        let (name, class) =
            (format!("{name}: run {run}"), format!("{class}: run {}", without_dots(run)));
        Suite { name, class, tests }
    }
}

fn without_dots(name: &str) -> String {
    name.replace('.', "_")
}

pub struct Test {
    pub name: String,
    /// A path and a line.
    pub place: Option<(String, usize)>,
    pub outcome: Outcome,
    /// The longer story, such as a trace.
    pub details: String,
}

/// All but a pass have a one-line message.
pub enum Outcome {
    Passed,
    Failure(String),
    Error(String),
    Skipped(String),
}

pub fn place(span: Span, sources: &Sources) -> Option<(String, usize)> {
    Some((sources.path(span).to_owned(), sources.line(span)))
}

pub fn document(suites: &[Suite]) -> String {
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    let all = suites.iter().flat_map(|suite| &suite.tests);
    xml += &format!("<testsuites name=\"agentc\" {}>\n", counts(all));
    for suite in suites {
        let (name, class) = (attribute(&suite.name), attribute(&suite.class));
        xml += &format!("  <testsuite name=\"{name}\" {}>\n", counts(suite.tests.iter()));
        xml.extend(suite.tests.iter().map(|test| test_case(&class, test)));
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

fn counts<'a>(tests: impl Iterator<Item = &'a Test>) -> String {
    let [mut passed, mut failures, mut errors, mut skipped] = [0; 4];
    for test in tests {
        *match test.outcome {
            Outcome::Passed => &mut passed,
            Outcome::Failure(_) => &mut failures,
            Outcome::Error(_) => &mut errors,
            Outcome::Skipped(_) => &mut skipped,
        } += 1;
    }
    let all = passed + failures + errors + skipped;
    format!(r#"tests="{all}" failures="{failures}" errors="{errors}" skipped="{skipped}""#)
}

fn test_case(class: &str, test: &Test) -> String {
    let place = test.place.as_ref().map_or(String::new(), |(path, line)| {
        format!(r#" file="{}" line="{line}""#, attribute(path))
    });
    let start =
        format!(r#"    <testcase name="{}" classname="{class}"{place}"#, attribute(&test.name));
    let details = escape(&test.details);
    let element = |tag: &str, message: &str| {
        format!(r#"<{tag} message="{}">{details}</{tag}>"#, attribute(message))
    };
    let content = match &test.outcome {
        Outcome::Passed if details.is_empty() => return start + "/>\n",
        Outcome::Passed => format!("<system-out>{details}</system-out>"),
        Outcome::Failure(message) => element("failure", message),
        Outcome::Error(message) => element("error", message),
        Outcome::Skipped(message) => element("skipped", message),
    };
    format!("{start}>\n      {content}\n    </testcase>\n")
}

/// A parser would turn a plain tab or line break in an attribute into a space.
fn attribute(text: &str) -> String {
    escape(text).replace('\n', "&#10;").replace('\t', "&#9;")
}

fn escape(text: &str) -> String {
    let text = printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace('"', "&quot;").replace('\'', "&#39;")
}
