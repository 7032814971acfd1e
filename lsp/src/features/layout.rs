//! Folding and formatting.

use agentc_base::{Diagnostic, TextRange};
use agentc_syntax::{TokenKind, tokens};
use lsp_types::{FoldingRange, FoldingRangeKind, MessageType, TextEdit};

use super::Subject;

/// What stands between brackets, but for the line that closes them; and runs of comments.
pub(crate) fn folds(subject: &Subject) -> Vec<FoldingRange> {
    let lines = &subject.lines;
    let fold = |start_line, end_line, kind| FoldingRange {
        start_line,
        end_line,
        kind,
        ..Default::default()
    };
    let (mut folds, mut open) = (Vec::<FoldingRange>::new(), Vec::new());
    let mut last_code = None;
    for (kind, range) in tokens(&lines.text) {
        let (first, last) = (lines.position(range.start).line, lines.position(range.end).line);
        match (kind, range.of(&lines.text)) {
            (TokenKind::Comment | TokenKind::DocComment, _) => {
                match folds.last_mut().filter(|it| it.kind.is_some() && it.end_line + 1 == first) {
                    _ if last_code == Some(first) && first == last => {}
                    Some(run) => run.end_line = last,
                    None => folds.push(fold(first, last, Some(FoldingRangeKind::Comment))),
                }
                continue;
            }
            (_, "{" | "(" | "[") => open.push(first),
            (_, "}" | ")" | "]") => {
                folds.extend(open.pop().map(|start| fold(start, last.saturating_sub(1), None)));
            }
            _ => {}
        }
        last_code = Some(last);
    }
    folds.retain(|it| it.start_line < it.end_line);
    folds.sort_by_key(|it| (it.start_line, std::cmp::Reverse(it.end_line)));
    folds.dedup_by_key(|it| it.start_line);
    folds
}

/// One edit, from the first line that changes to the last. A file with syntax errors gets `None`,
/// and the user a message.
pub(crate) fn format(subject: &Subject) -> Option<Vec<TextEdit>> {
    let old = &*subject.lines.text;
    let new = agentc_syntax::format(subject.file, old);
    let new = new.inspect_err(|errors| explain(subject, errors)).ok()?;
    if new == old {
        return Some(Vec::new());
    }
    let lines = |text| str::split_inclusive(text, '\n');
    let length = |(old, new): (&str, &str)| (old == new).then_some(old.len());
    let start: usize = lines(old).zip(lines(&new)).map_while(length).sum();
    let ends = lines(&old[start..]).rev().zip(lines(&new[start..]).rev());
    let kept: usize = ends.map_while(length).sum();
    let range = TextRange { start: start as u32, end: (old.len() - kept) as u32 };
    Some(vec![TextEdit::new(subject.lines.range(range), new[start..new.len() - kept].to_owned())])
}

fn explain(subject: &Subject, errors: &[Diagnostic]) {
    let Some(error) = errors.first() else { return };
    let place =
        error.labels.first().map(|label| format!("{}: ", subject.sources.place(label.span)));
    let message = format!("Not formatted: {}{}", place.unwrap_or_default(), error.message);
    subject.client.show(MessageType::WARNING, &message);
}
