//! How much memory the system allows, and how much a process holds. All figures are bytes.

use std::fs::read_to_string;
use std::path::Path;
use std::process::Command;

/// 80% of the least of the machine's memory, the control group's limit and `ulimit`.
pub fn default_limit() -> Option<u64> {
    let limits = [physical(), control_group(), address_space(), ulimit("Max resident set")];
    limits.into_iter().flatten().min().map(|bytes| bytes / 5 * 4)
}

/// The limit on mappings, which even the untouched part of a stack counts against.
pub fn address_space() -> Option<u64> {
    ["Max address space", "Max data size"].into_iter().filter_map(ulimit).min()
}

/// What a process holds in memory or in swap.
pub fn held_by(process: u32) -> Option<u64> {
    if cfg!(target_os = "linux") {
        let status = read_to_string(format!("/proc/{process}/status")).ok()?;
        Some((field(&status, "VmRSS:")? + field(&status, "VmSwap:").unwrap_or(0)) * 1024)
    } else {
        Some(ask("ps", &["-o", "rss=", "-p", &process.to_string()])? * 1024)
    }
}

fn physical() -> Option<u64> {
    if cfg!(target_os = "linux") {
        Some(field(&read_to_string("/proc/meminfo").ok()?, "MemTotal:")? * 1024)
    } else {
        ask("sysctl", &["-n", "hw.memsize"])
    }
}

fn ulimit(name: &str) -> Option<u64> {
    field(&read_to_string("/proc/self/limits").ok()?, name)
}

fn control_group() -> Option<u64> {
    control_group_in(Path::new("/sys/fs/cgroup"), &read_to_string("/proc/self/cgroup").ok()?)
}

/// The least limit of the group and those above it, in either version of the hierarchy.
fn control_group_in(root: &Path, memberships: &str) -> Option<u64> {
    let limit = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (root, file) = match controllers {
            "" => (root.to_owned(), "memory.max"),
            _ if controllers.split(',').any(|each| each == "memory") => {
                (root.join("memory"), "memory.limit_in_bytes")
            }
            _ => return None,
        };
        let groups = Path::new(group.trim_start_matches('/')).ancestors();
        groups.filter_map(|each| field(&read_to_string(root.join(each).join(file)).ok()?, "")).min()
    };
    memberships.lines().filter_map(limit).min()
}

/// The number after `name` at the start of a line. There is none where it says `unlimited` or `max`.
fn field(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}

fn ask(program: &str, arguments: &[&str]) -> Option<u64> {
    let output = Command::new(program).args(arguments).output().ok()?;
    field(&String::from_utf8_lossy(&output.stdout), "")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit(files: &[(&str, &str)], memberships: &str) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        control_group_in(root.path(), memberships)
    }

    #[test]
    fn a_group_inherits_the_least_limit_above_it() {
        let files =
            [("a/b/memory.max", "max\n"), ("a/memory.max", "500\n"), ("memory.max", "900\n")];
        assert_eq!(limit(&files, "0::/a/b\n"), Some(500));
        assert_eq!(limit(&files[..1], "0::/a/b\n"), None);
    }

    #[test]
    fn a_container_sees_its_own_group_at_the_root_of_the_first_hierarchy() {
        let files = [("memory/memory.limit_in_bytes", "700\n")];
        assert_eq!(limit(&files, "5:cpu:/x\n4:memory:/docker/1f\n"), Some(700));
    }
}
