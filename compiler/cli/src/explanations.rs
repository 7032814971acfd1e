//! The long texts of the diagnostic codes.

/// Each code with its Markdown, in order. The build script gathers them.
const TEXTS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/explanations.rs"));

/// Each code, with its title and the rest.
pub fn all() -> impl Iterator<Item = (&'static str, (&'static str, &'static str))> {
    TEXTS.iter().filter_map(|(code, text)| {
        let (title, rest) = text.split_once('\n')?;
        Some((*code, (title.trim_start_matches('#').trim(), rest.trim())))
    })
}

pub fn find(code: &str) -> Option<(&'static str, &'static str)> {
    all().find(|(each, _)| *each == code).map(|(_, text)| text)
}
