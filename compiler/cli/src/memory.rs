//! How much memory the system allows, and how much a process holds. All figures are bytes.

use std::fs::read_to_string;
use std::path::Path;

use agentc_base::Diagnostic;
use sysinfo::{MemoryRefreshKind, Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::mistakes::Mistake;

/// 80% of the least of the machine's memory, the control group's limit and `ulimit`.
pub fn default_limit() -> Option<u64> {
    let limits = [physical(), control_group(), address_space(), ulimit("Max resident set")];
    limits.into_iter().flatten().min().map(|bytes| bytes / 5 * 4)
}

/// The limit on mappings, which even the untouched part of a stack counts against.
pub fn address_space() -> Option<u64> {
    ["Max address space", "Max data size"].into_iter().filter_map(ulimit).min()
}

/// What a process holds in memory, and on Linux in swap too, which `sysinfo` does not tell.
pub fn held_by(process: u32) -> Option<u64> {
    if !cfg!(target_os = "linux") {
        return resident(process);
    }
    let status = read_to_string(format!("/proc/{process}/status")).ok()?;
    Some((field(&status, "VmRSS:")? + field(&status, "VmSwap:").unwrap_or(0)) * 1024)
}

/// The warning that a limit on memory does nothing, if this running process cannot be measured.
pub fn unmeasured(process: u32) -> Option<Diagnostic> {
    held_by(process).is_none().then(|| Mistake::Unmeasured.worded())
}

fn resident(process: u32) -> Option<u64> {
    let (mut system, process) = (System::new().ok()?, Pid::from_u32(process));
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[process]), true, wanted);
    Some(system.process(process)?.memory()).filter(|&bytes| bytes > 0)
}

fn physical() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    Some(system.total_memory()).filter(|&bytes| bytes > 0)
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

#[cfg(test)]
mod tests {
    use agentc_base::Code;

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
    fn the_measure_for_other_systems_is_in_bytes() {
        let block = std::hint::black_box(vec![1_u8; 64 << 20]);
        let held = resident(std::process::id()).unwrap();
        assert!(block.len() as u64 <= held && held < physical().unwrap(), "{held}");
    }

    #[test]
    fn a_process_that_cannot_be_measured_is_warned_of() {
        let nobody = i32::MAX as u32;
        assert_eq!(resident(nobody), None);
        assert_eq!(unmeasured(nobody).unwrap().code, Code::MemoryUnmeasured);
        assert_eq!(unmeasured(std::process::id()), None);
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
