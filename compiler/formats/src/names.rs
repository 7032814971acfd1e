//! Identifiers that SMV or PRISM accepts.

use rustc_hash::{FxHashMap, FxHashSet};

/// NuSMV's and nuXmv's keywords with a small letter. Those in capitals are avoided all together.
const SMV_WORDS: &str = "abs acos array asin atan bool boolean case clock continuous cos count esac exp extend floor in init \
                        integer itype ln main max min mod next noncontinuous of pi pow process real resize running self signed sin \
                        sizeof sqrt swconst tan time timed toint typeof union unsigned uwconst word word1 xnor xor Integer Real Word";

/// The words of PRISM and Storm, and the names that every translation uses.
const PRISM_WORDS: &str = "A bool C ceil clock const ctmc ctmdp double dtmc E endinit endinvariant endmodule \
    endobservables endplayer endrewards endsystem F false filter floor formula func G global I init int \
    invariant label log ma max mdp min mod module nondeterministic observable observables of P player Pmax \
    Pmin pomdp popta pow prob probabilistic pta R rate rewards Rmax Rmin round S smg stochastic system true \
    U W X atLeastOneOf atMostOneOf exactlyOneOf maxmax maxmin minmax minmin Pmaxmax Pmaxmin Pminmax Pminmin \
    Rmaxmax Rmaxmin Rminmax Rminmin finished next_step pc rules step";

pub(super) struct Identifiers {
    is_reserved: fn(&str) -> bool,
    taken: FxHashSet<String>,
    uses: FxHashMap<String, u32>,
    constants: FxHashMap<String, String>,
}

fn is_among(words: &str, name: &str) -> bool {
    words.split_whitespace().any(|word| word == name)
}

impl Identifiers {
    pub fn smv() -> Self {
        Self::new(|name| {
            name.bytes().all(|byte| byte.is_ascii_uppercase()) || is_among(SMV_WORDS, name)
        })
    }

    pub fn prism() -> Self {
        Self::new(|name| is_among(PRISM_WORDS, name))
    }

    fn new(is_reserved: fn(&str) -> bool) -> Self {
        let (taken, uses, constants) = Default::default();
        Self { is_reserved, taken, uses, constants }
    }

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
        // Storm refuses a name that has this word anywhere in it.
        if (self.is_reserved)("endmodule") {
            plain = plain.replace("endmodule", "end_module");
        }
        if !plain.starts_with(|first: char| first.is_ascii_alphabetic()) {
            plain.insert(0, 'v');
        }
        if (self.is_reserved)(&plain) {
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
