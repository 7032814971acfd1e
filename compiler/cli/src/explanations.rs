//! The long texts of the diagnostic codes.

/// Each code with its Markdown, in order. The build script gathers them.
const TEXTS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/explanations.rs"));

pub fn codes() -> impl Iterator<Item = &'static str> {
    TEXTS.iter().map(|(code, _)| *code)
}

/// The title and the rest.
pub fn find(code: &str) -> Option<(&'static str, &'static str)> {
    let (_, text) = TEXTS.iter().find(|(each, _)| *each == code)?;
    let (title, rest) = text.split_once('\n')?;
    Some((title.trim_start_matches('#').trim(), rest.trim()))
}
