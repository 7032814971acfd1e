//! Shards and the cache, which must change no result.

mod cache;
mod shards;

use crate::support::{Folder, text_of};

/// The crosswalk's counterfactuals are few, to keep this quick.
fn with_examples() -> Folder {
    let folder = Folder::with(&[]);
    for entry in std::fs::read_dir(crate::support::repository().join("examples")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let text = text_of(&format!("examples/{name}"));
        folder.write(
            &name,
            text.replace("sampling: high_agency;", "sampling: high_agency; batch: 2; limit: 3;"),
        );
    }
    folder
}

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}
