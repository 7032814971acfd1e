//! Whatever is done to files and folders, the editor ends up showing what `agentc check` finds.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rand::seq::{IteratorRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use super::client::{PATIENCE, list};
use super::vscode::{Event, Screen, VsCode, WORKSPACE};
use crate::support::{Folder, seeds};

/// A file imports one of the kind before its own. There are few names, so that an import which has
/// broken is often mended, and by another file than it had.
const KINDS: [&str; 3] = ["base", "moth", "main"];
const FOLDERS: [&str; 3] = ["a", "b", "c"];
const TOPS: [&str; 2] = [WORKSPACE, "outside"];

#[test]
fn the_editor_ends_up_showing_what_check_finds() {
    let mut seen = BTreeSet::new();
    for seed in seeds(0..4) {
        let mut user = User::new(seed);
        for _ in 0..25 {
            for _ in 0..user.random.gen_range(1..=3) {
                user.act();
            }
            let expected = checked(&user.code);
            user.code.send_events();
            while user.code.screen != expected && user.code.listen(PATIENCE) {}
            assert_eq!(user.code.screen, expected, "seed {seed}, after {:#?}", user.history);
            seen.extend(expected.verdicts.into_values());
        }
    }
    assert_eq!(seen, ["holds", "fails", BROKEN].map(str::to_owned).into());
}

struct User {
    code: VsCode,
    random: ChaCha8Rng,
    history: Vec<String>,
    /// From where and to where.
    moves: Vec<[PathBuf; 2]>,
}

impl User {
    fn new(seed: u64) -> Self {
        let code = VsCode::start(&["work/a/b", "work/c", "outside/a"]);
        let random = ChaCha8Rng::seed_from_u64(seed);
        let mut user = Self { code, random, history: Vec::new(), moves: Vec::new() };
        [0, 0, 1, 1, 2, 2].into_iter().for_each(|kind| user.create(kind));
        (0..3).for_each(|_| _ = user.open());
        user
    }

    fn act(&mut self) {
        // The editor may be behind with the server's messages.
        while self.random.gen_bool(0.9) && self.code.listen(Duration::ZERO) {}
        match self.random.gen_range(0..20) {
            0..=2 => self.open(),
            3 => self.close(),
            4..=7 => self.edit(),
            8 => self.save(),
            9..=10 => self.on_disk(Path::is_file).map(|path| self.rewrite(&path)),
            11 => (0..KINDS.len()).choose(&mut self.random).map(|kind| self.create(kind)),
            12 => self.delete(),
            13..=15 => self.move_away(),
            _ => self.moves.pop().and_then(|[from, to]| self.shift(&to, &from)),
        };
    }

    fn open(&mut self) -> Option<()> {
        let path = self.on_disk(Path::is_file).filter(|it| !self.code.buffers.contains_key(it))?;
        self.history.push(format!("open {path:?}"));
        self.code.open(&path, fs::read_to_string(self.code.top.join(&path)).unwrap());
        Some(())
    }

    fn close(&mut self) -> Option<()> {
        let path = self.open_file()?;
        self.history.push(format!("close {path:?}"));
        self.code.close(&path);
        Some(())
    }

    fn edit(&mut self) -> Option<()> {
        let path = self.open_file()?;
        let text = self.text_for(&path);
        self.history.push(format!("type in {path:?}: {text}"));
        self.code.edit(&path, text);
        Some(())
    }

    fn save(&mut self) -> Option<()> {
        let path =
            self.open_file().filter(|it| self.code.top.join(it).parent().unwrap().is_dir())?;
        self.write(&path, self.code.buffers[&path].clone());
        Some(())
    }

    fn create(&mut self, kind: usize) {
        let name = format!("{}{}.agent", KINDS[kind], self.random.gen_range(0..2));
        let path = self.on_disk(Path::is_dir).unwrap().join(name);
        self.rewrite(&path);
    }

    fn rewrite(&mut self, path: &Path) {
        let text = self.text_for(path);
        self.write(path, text);
    }

    fn write(&mut self, path: &Path, text: String) {
        self.history.push(format!("write {path:?}: {text}"));
        let full = self.code.top.join(path);
        let event = if full.exists() { Event::Changed } else { Event::Created };
        fs::write(full, text).unwrap();
        self.code.happened(event, path);
    }

    fn delete(&mut self) -> Option<()> {
        let path = self.movable()?;
        self.history.push(format!("delete {path:?}"));
        let full = self.code.top.join(&path);
        if full.is_dir() { fs::remove_dir_all(full) } else { fs::remove_file(full) }.unwrap();
        self.code.happened(Event::Deleted, &path);
        Some(())
    }

    fn move_away(&mut self) -> Option<()> {
        let from = self.movable()?;
        let name = match self.code.top.join(&from).is_dir() {
            true => (*FOLDERS.choose(&mut self.random)?).to_owned(),
            false => format!("{}{}.agent", KINDS[kind_of(&from)], self.random.gen_range(0..2)),
        };
        let to = self.on_disk(Path::is_dir)?.join(name);
        self.shift(&from, &to)?;
        self.moves.push([from, to]);
        Some(())
    }

    /// In the explorer, open files move too. In a terminal they stay, as deleted files.
    fn shift(&mut self, from: &Path, to: &Path) -> Option<()> {
        let [old, new] = [from, to].map(|path| self.code.top.join(path));
        (!new.exists()).then(|| fs::rename(old, new))?.ok()?;
        let in_explorer = self.random.gen_bool(0.6);
        self.history.push(format!("move {from:?} to {to:?}; in the explorer: {in_explorer}"));
        self.code.happened(Event::Deleted, from);
        self.code.happened(Event::Created, to);
        for path in self.code.buffers.clone().keys().filter(|_| in_explorer) {
            let Ok(rest) = path.strip_prefix(from) else { continue };
            let moved: PathBuf = to.iter().chain(rest).collect();
            if self.code.top.join(&moved).exists() && !self.code.buffers.contains_key(&moved) {
                let text = self.code.close(path);
                self.code.open(&moved, text);
            }
        }
        Some(())
    }

    /// It has one check, whose verdict depends on every file that it imports.
    fn text_for(&mut self, path: &Path) -> String {
        let (kind, number) = (kind_of(path), self.random.gen_range(0..4));
        let imported = self.on_disk(|it| it.is_file() && kind_of(it) + 1 == kind);
        let imported = imported.unwrap_or_else(|| "work/base0.agent".into());
        let shared =
            path.parent().unwrap().iter().zip(&imported).take_while(|(a, b)| a == b).count();
        let up = "../".repeat(path.iter().count() - 1 - shared);
        let down: PathBuf = imported.iter().skip(shared).collect();
        let import = format!("import \"{up}{}\";", down.display());
        let world = "world { var x: 0..3 = 0; event up when x < TOP { x := x + 1; } }";
        let text = match kind {
            0 => format!("const TOP = {number};\n{world}\ncheck low: AG x < 2;\n"),
            1 => format!("{import}\nconst MOST = {number};\ncheck within: AG x <= MOST;\n"),
            _ => format!("{import}\ncheck apart: AG x + MOST != {number};\n"),
        };
        match self.random.gen_range(0..16) {
            0 => text.replace("AG x", "AG y"),
            1 => text + "def = ;\n",
            _ => text,
        }
    }

    fn open_file(&mut self) -> Option<PathBuf> {
        self.code.buffers.keys().choose(&mut self.random).cloned()
    }

    /// A folder half of the time.
    fn movable(&mut self) -> Option<PathBuf> {
        let wants_folder = self.random.gen_bool(0.5);
        self.on_disk(|it| it.is_dir() == wants_folder && !TOPS.iter().any(|top| it.ends_with(top)))
    }

    fn on_disk(&mut self, test: impl Fn(&Path) -> bool) -> Option<PathBuf> {
        let all = entries(&self.code.top).into_iter();
        all.filter(|path| test(&self.code.top.join(path))).choose(&mut self.random)
    }
}

fn kind_of(path: &Path) -> usize {
    let name = path.file_name().unwrap().to_str().unwrap();
    KINDS.iter().position(|kind| name.starts_with(kind)).unwrap()
}

/// Every file and folder, each after the folder that holds it.
fn entries(top: &Path) -> Vec<PathBuf> {
    let (mut all, mut waiting) = (Vec::new(), TOPS.map(PathBuf::from).to_vec());
    while let Some(path) = waiting.pop() {
        let inside = fs::read_dir(top.join(&path)).into_iter().flatten();
        waiting.extend(inside.map(|entry| path.join(entry.unwrap().file_name())));
        all.push(path);
    }
    all.sort();
    all
}

const BROKEN: &str = "not checked: there are errors";

/// What `agentc check` says of each open file, in a copy with the editor's text in it.
fn checked(code: &VsCode) -> Screen {
    let mut screen = Screen::default();
    for (open, text) in &code.buffers {
        let (copy, name) = (Folder::with(&[]), open.to_str().unwrap());
        // From a folder that is gone, no import leads anywhere.
        let has_folder = code.top.join(open).parent().unwrap().is_dir();
        for path in entries(&code.top).into_iter().filter(|_| has_folder) {
            match fs::read_to_string(code.top.join(&path)) {
                Ok(saved) => {
                    fs::write(copy.path().join(&path), code.buffers.get(&path).unwrap_or(&saved))
                }
                Err(_) => fs::create_dir(copy.path().join(&path)),
            }
            .unwrap();
        }
        copy.write(name, text);
        let report = copy.run(&["check", name, "--format", "json"]).file();

        let top = copy.path().canonicalize().unwrap();
        let place = |it: &Value, code: &Value| {
            let file = top.join(it["path"].as_str().unwrap()).canonicalize().unwrap();
            let (line, code) = (it["line"].as_u64().unwrap(), code.as_str().unwrap().to_owned());
            (file.strip_prefix(&top).unwrap().to_owned(), line, code)
        };
        screen
            .diagnostics
            .extend(list(&report["diagnostics"]).iter().map(|it| place(it, &it["code"])));
        screen.verdicts.insert(open.clone(), BROKEN.to_owned());
        for result in list(&report["results"]) {
            let (file, line, verdict) = place(result, &result["cases"][0]["verdict"]);
            if file == *open {
                screen.verdicts.insert(open.clone(), verdict.clone());
            }
            screen.diagnostics.extend((verdict == "fails").then_some((file, line, verdict)));
        }
    }
    screen
}
