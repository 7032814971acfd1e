//! Identifiers that SMV accepts.

use rustc_hash::{FxHashMap, FxHashSet};

/// NuSMV's and nuXmv's keywords with a small letter. Those in capitals are avoided all together.
const KEYWORDS: &str = "abs acos array asin atan bool boolean case clock continuous cos count esac exp extend floor in init \
                        integer itype ln main max min mod next noncontinuous of pi pow process real resize running self signed sin \
                        sizeof sqrt swconst tan time timed toint typeof union unsigned uwconst word word1 xnor xor Integer Real Word";

#[derive(Default)]
pub(super) struct Identifiers {
    taken: FxHashSet<String>,
    uses: FxHashMap<String, u32>,
    constants: FxHashMap<String, String>,
}

impl Identifiers {
    /// `mouse.performs(goto(p1))` becomes `mouse_performs_goto_p1`.
    pub fn fresh(&mut self, name: &str) -> String {
        let mut plain = String::new();
        for letter in name.chars().take(100) {
            match letter {
                _ if letter.is_ascii_alphanumeric() => plain.push(letter),
                _ if letter.is_alphanumeric() => plain += &format!("u{:x}", u32::from(letter)),
                _ if !plain.is_empty() && !plain.ends_with('_') => plain.push('_'),
                _ => {}
            }
        }
        plain.truncate(plain.trim_end_matches('_').len());
        if !plain.starts_with(|first: char| first.is_ascii_alphabetic()) {
            plain.insert(0, 'v');
        }
        if plain.bytes().all(|byte| byte.is_ascii_uppercase())
            || KEYWORDS.split_whitespace().any(|keyword| keyword == plain)
        {
            plain.push('_');
        }
        let mut identifier = plain.clone();
        while !self.taken.insert(identifier.clone()) {
            let count = self.uses.entry(plain.clone()).or_insert(1);
            *count += 1;
            identifier = format!("{plain}_{count}");
        }
        identifier
    }

    /// Enums that share a value's name share its constant.
    pub fn constant(&mut self, name: &str) -> String {
        if !self.constants.contains_key(name) {
            let identifier = self.fresh(name);
            self.constants.insert(name.to_owned(), identifier);
        }
        self.constants[name].clone()
    }
}
