//! From source text to what the user sees.

mod editor;
mod incremental;
mod mistakes;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{Analysis, Reader, Root, Workspace};

/// Files in memory. In a fixture, a line `//- name` begins another file than `main.agent`.
struct Fixture(BTreeMap<PathBuf, String>);

impl Fixture {
    fn new(text: &str) -> Self {
        let mut parts = text.split("//- ");
        let main = ("main.agent", parts.next().unwrap());
        let files = parts.map(|part| part.split_once('\n').unwrap()).chain([main]);
        Self(files.map(|(name, text)| (name.into(), text.to_owned())).collect())
    }

    fn load(&self, workspace: &mut Workspace) -> Root {
        workspace.load(self, Path::new("main.agent")).unwrap()
    }
}

impl Reader for Fixture {
    fn identity(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    fn read(&self, path: &Path) -> Result<Arc<str>, String> {
        self.0.get(path).map(|text| text.as_str().into()).ok_or("there is no such file".to_owned())
    }
}

fn analyse<T>(text: &str, ask: impl FnOnce(Analysis) -> T) -> T {
    let mut workspace = Workspace::default();
    let root = Fixture::new(text).load(&mut workspace);
    ask(workspace.analysis(root))
}

/// Those that import only the library.
fn examples() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|it| it.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|end| end == "agent"));
    paths.sort();
    let texts = paths.iter().map(|path| std::fs::read_to_string(path).unwrap());
    texts.filter(|text| !text.contains("import \"")).collect()
}
