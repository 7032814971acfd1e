//! From a path to executable rules.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Cursor};
use std::path::{Component, Path, PathBuf};

use agentc_base::{Budget, Diagnostic, Files, Key, Readable, Sources};
use agentc_lower::Settings;
use agentc_report::{Options, Unused, Update};
use agentc_rules::{Model, Real};
use agentc_semantics::typed::Program;
use agentc_semantics::{Extra, Workspace};
use agentc_verify::policy::Given;
use agentc_verify::{Context, Keeping, Wording};

use crate::read::TextReader;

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
    /// Expressions of any type. They follow the evidence among the model's extras.
    pub expressions: Vec<String>,
    /// Whether to pass over the names in `settings` that this specification does not declare, as
    /// when one command line serves many files.
    pub lenient: bool,
    /// The table of `--policy`.
    pub policy: Option<PathBuf>,
}

pub struct Compilation {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if a diagnostic is an error.
    pub model: Option<Model>,
    /// What a lenient request passed over.
    pub unused: Vec<Unused>,
    program: Option<Program>,
    settings: Settings,
    policy: Option<Given>,
    policy_path: Option<PathBuf>,
}

pub fn compile(loader: &dyn Loader, path: &Path, request: &Request) -> Compilation {
    let evidence =
        request.evidence.iter().map(|text| Extra { path: "--evidence", text, is_condition: true });
    let expressions =
        request.expressions.iter().map(|text| Extra { path: "input", text, is_condition: false });
    let extras: Vec<_> = evidence.chain(expressions).collect();
    let mut workspace = Workspace::default();
    let (sources, program, mut diagnostics) = match workspace.load(&TextReader(loader), path) {
        Ok(root) => workspace.analysis(root).program(&extras),
        Err(unreadable) => (Sources::default(), None, vec![*unreadable]),
    };
    // The lowering then reuses its memory.
    drop(workspace);
    let mut settings = request.settings.clone();
    let unused = match &program {
        Some(program) if request.lenient => drop_undeclared(program, &mut settings),
        _ => Vec::new(),
    };
    let mut model = program.as_ref().and_then(|program| {
        let (mut model, more) = agentc_lower::lower(program, &settings);
        diagnostics.extend(more);
        if settings.only.is_empty() && !request.settings.only.is_empty() {
            model.iter_mut().for_each(|model| model.questions.clear());
        }
        model
    });
    let (mut policy, policy_path) = (None, request.policy.clone());
    if let (Some(rules), Some(path)) = (&mut model, &policy_path) {
        let given = Given::read(rules, loader, path, &mut diagnostics);
        match given.and_then(|given| given.apply(rules).map(|()| given)) {
            Ok(given) => policy = Some(given),
            Err(error) => {
                diagnostics.push(*error);
                model = None;
            }
        }
    }
    Compilation { sources, diagnostics, model, unused, program, settings, policy, policy_path }
}

fn drop_undeclared(program: &Program, settings: &mut Settings) -> Vec<Unused> {
    let values: BTreeSet<_> = program.inputs.iter().map(|it| program.name_of(it)).collect();
    let is_asked =
        |name: &str| program.questions.iter().any(|it| agentc_lower::names_question(name, it));
    let assignments = settings.assignments.extract_if(.., |(name, _)| !values.contains(&**name));
    let only = settings.only.extract_if(.., |name| !is_asked(name));
    assignments.map(|(name, _)| Unused::Set(name)).chain(only.map(Unused::Only)).collect()
}

/// Compiles a specification that imports only the standard library.
pub fn compile_text(text: &str, request: &Request) -> Compilation {
    let path = Path::new("main.agent");
    compile(&MemoryLoader([(path.to_owned(), text.into())].into()), path, request)
}

impl Compilation {
    /// Every file that it has read, or that its questions will.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let sources = self.sources.0.values().map(|source| PathBuf::from(&source.path));
        let named = self.model.iter().flat_map(Model::named_files);
        sources.chain(named).chain(self.policy_path.clone()).collect()
    }

    /// The same specification under other settings.
    pub fn relower(&self, change: impl FnOnce(&mut Settings)) -> Result<Model, Vec<Diagnostic>> {
        let mut settings = self.settings.clone();
        change(&mut settings);
        let (model, diagnostics) =
            agentc_lower::lower(self.program.as_ref().ok_or(Vec::new())?, &settings);
        let mut model = model.ok_or(diagnostics)?;
        if let Some(policy) = &self.policy {
            policy.apply(&mut model).map_err(|error| vec![*error])?;
        }
        Ok(model)
    }

    /// Answers the model's questions, if there is a model.
    pub fn check(
        &self,
        files: &dyn Files,
        options: &Options,
        budget: &Budget,
        send: &(dyn Fn(Update) + Sync),
    ) {
        self.check_keeping(files, options, budget, Keeping::default(), send);
    }

    /// The same, with results taken from the stores and added to them.
    pub fn check_keeping(
        &self,
        files: &dyn Files,
        options: &Options,
        budget: &Budget,
        keeping: Keeping<'_>,
        send: &(dyn Fn(Update) + Sync),
    ) {
        let Some(model) = &self.model else { return };
        let relower = |consts: &[(String, Real)]| {
            self.relower(|settings| settings.counterfactual = consts.to_vec())
        };
        let wording = keeping.pool.0.and_then(|_| self.wording(model, files));
        let keeping = Keeping { wording: wording.as_ref(), ..keeping };
        let context = Context { model, options, budget, files, relower: &relower, keeping };
        agentc_verify::checks::answer_all(&context, send);
    }

    /// `None` if the policy's table cannot be read.
    fn wording<'a>(&self, model: &'a Model, files: &dyn Files) -> Option<Wording<'a>> {
        let policy: Option<Vec<_>> = self.policy_path.iter().map(|it| files.digest(it)).collect();
        let key = Key::of((&self.settings.assignments, policy?));
        let questions = crate::outline(model).questions.into_iter();
        let declarations = questions
            .map(|it| (it.span, it.declaration.span))
            .filter(|(name, whole)| name.file == whole.file && name.range.end <= whole.range.end);
        Some(Wording::new(&model.sources, declarations.collect(), &key))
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
        let mut plain = PathBuf::new();
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
                _ => plain.push(part),
            }
        }
        plain
    }
}
