//! Embeds `explanations/*.md`, so that a new file is a new code for `agentc explain`, and records
//! where this source came from, for the workflow that `agentc new` writes.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    record_the_checkout();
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

/// Records nothing without Git, or where the source is only a part of another project's repository.
fn record_the_checkout() -> Option<()> {
    git(&["ls-files", "--error-unmatch", "build.rs"])?;
    git(&["rev-parse", "--show-prefix"]).filter(|folder| folder == "compiler/cli/")?;
    let branch = git(&["symbolic-ref", "--quiet", "HEAD"]).unwrap_or_else(|| "HEAD".to_owned());
    for name in ["HEAD", "logs/HEAD", &branch, "config"] {
        // Cargo takes a missing file for one that always changes.
        let file = git(&["rev-parse", "--git-path", name]).filter(|it| Path::new(it).exists());
        file.into_iter().for_each(|file| println!("cargo::rerun-if-changed={file}"));
    }
    println!("cargo::rustc-env=AGENTC_BUILT_COMMIT={}", git(&["rev-parse", "HEAD"])?);
    // Two builds share cached results and shards only if their sources are the same.
    for folder in ["..", "../../stdlib"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    if let Some(changes) =
        git(&["diff", "HEAD", "--", "..", "../../stdlib"]).filter(|it| !it.is_empty())
    {
        println!(
            "cargo::rustc-env=AGENTC_BUILT_CHANGES=+{:x}",
            BuildHasherDefault::<DefaultHasher>::new().hash_one(changes)
        );
    }
    // A runner can reach neither a local folder nor, without a key, an address for SSH. A name and
    // a password before the host must not get into the executable.
    let origin = git(&["config", "remote.origin.url"])?;
    let address = origin.strip_prefix("https://")?.rsplit('@').next()?;
    println!("cargo::rustc-env=AGENTC_BUILT_ADDRESS=https://{address}");
    Some(())
}

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").args(arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
