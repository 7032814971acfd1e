//! Small helpers for messages.

/// `a`, `a and b`, `a, b and c`, with the rest counted if there are more than `most`.
pub fn listed(items: impl IntoIterator<Item: Into<String>>, joint: &str, most: usize) -> String {
    let items = Vec::from_iter(items.into_iter().map(Into::into));
    match &items[..] {
        [] => String::new(),
        [only] => only.clone(),
        _ if items.len() > most => {
            format!("{} {joint} {} more", items[..most].join(", "), items.len() - most)
        }
        [first @ .., last] => format!("{} {joint} {last}", first.join(", ")),
    }
}

/// The same, with each in backquotes.
pub fn named(
    names: impl IntoIterator<Item: std::fmt::Display>,
    joint: &str,
    most: usize,
) -> String {
    listed(names.into_iter().map(|name| format!("`{name}`")), joint, most)
}

/// The system's words, without its error number or the name of a temporary file.
pub fn system_words(error: &std::io::Error) -> String {
    let text = error.to_string();
    let mut letters = text.split(" (os error").next().unwrap_or(&text).chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

/// The candidate that `word` is most likely a slip for; the first, among equals.
pub fn likely_spelling<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let length = word.chars().count();
    let allowed = ((length + 1) / 3).min(3);
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| length <= 200 && candidate.chars().count().abs_diff(length) <= allowed)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}
