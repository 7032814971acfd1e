//! Embeds `explanations/*.md`, so that a new file is a new code for `agentc explain`.

use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=explanations");
    let mut entries = Vec::new();
    for entry in fs::read_dir("explanations")? {
        let path = entry?.path();
        if let Some(code) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".md")) {
            entries.push((code.to_owned(), fs::read_to_string(&path)?));
        }
    }
    entries.sort();
    fs::write(Path::new(&env::var("OUT_DIR")?).join("explanations.rs"), format!("&{entries:?}"))?;
    Ok(())
}
