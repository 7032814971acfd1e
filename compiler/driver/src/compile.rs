//! From a path to executable rules.

use std::collections::BTreeMap;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

use agentc_analysis::report::Update;
use agentc_analysis::{Context, Files, Options, Readable};
use agentc_rules::{Budget, Model, Real, Settings};
use agentc_semantics::Program;
use agentc_syntax::{Diagnostic, Sources};

/// Opens specifications and their imports, besides logs and policies.
pub trait Loader: Files {
    /// One name for all the paths to a file, so that it is imported once.
    fn identity(&self, path: &Path) -> PathBuf;
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub settings: Settings,
    /// The formulas of `--evidence`.
    pub evidence: Vec<String>,
}

pub struct Compilation {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if a diagnostic is an error.
    pub model: Option<Model>,
    program: Option<Program>,
    settings: Settings,
}

pub fn compile(_loader: &dyn Loader, _path: &Path, request: &Request) -> Compilation {
    let diagnostics = vec![Diagnostic::error("E100", "the front end is not built yet")];
    let settings = request.settings.clone();
    Compilation { sources: Sources::default(), diagnostics, model: None, program: None, settings }
}

/// Compiles a specification that imports only the standard library.
pub fn compile_text(text: &str, request: &Request) -> Compilation {
    let path = Path::new("main.agent");
    compile(&MemoryLoader([(path.to_owned(), text.into())].into()), path, request)
}

impl Compilation {
    /// Answers the model's questions, if there is a model.
    pub fn check(
        &self,
        files: &dyn Files,
        options: &Options,
        budget: &Budget,
        send: &(dyn Fn(Update) + Sync),
    ) {
        let (Some(model), Some(program)) = (&self.model, &self.program) else { return };
        let relower = |consts: &[(String, Real)]| {
            let settings = Settings { counterfactual: consts.to_vec(), ..self.settings.clone() };
            let (model, diagnostics) = agentc_rules::lower(program, &settings);
            model.ok_or(diagnostics)
        };
        agentc_analysis::checks::answer_all(
            &Context { model, options, budget, files, relower: &relower },
            send,
        );
    }
}

/// Files that exist only in memory.
#[derive(Clone, Debug, Default)]
pub struct MemoryLoader(pub BTreeMap<PathBuf, Vec<u8>>);

impl Files for MemoryLoader {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Readable>> {
        let bytes = self.0.get(&self.identity(path)).ok_or(io::ErrorKind::NotFound)?;
        Ok(Box::new(Cursor::new(bytes.clone())))
    }
}

impl Loader for MemoryLoader {
    fn identity(&self, path: &Path) -> PathBuf {
        path.components().collect()
    }
}
