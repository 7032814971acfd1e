//! The child's side: verifies one file, and says what it finds as soon as it finds it.

use std::io::{self, Write};
use std::path::Path;
use std::process::exit;
use std::sync::Arc;

use agentc_base::{Budget, lock};
use agentc_driver::{Compilation, Request};
use agentc_report::Unused;
use agentc_report::store::{Share, Store};
use agentc_report::worker::{Job, Message, Task};
use agentc_rules::{Question, QuestionKind};
use agentc_verify::Keeping;
use signal_hook::consts::SIGINT;

use crate::cache::{Cache, Pool};
use crate::disk::Disk;
use crate::mistakes::{Mistake, Outcome};
use crate::options::ModelOptions;
use crate::threads;

/// The only argument of a worker. It is no command, so that shells do not offer it.
pub const ARGUMENT: &str = "--worker";

pub fn run() -> Outcome {
    // A terminal sends Ctrl-C to parent and child alike. The parent decides what follows.
    let _ = signal_hook::flag::register(SIGINT, Arc::default());
    let job: Job = receive().ok_or_else(|| Mistake::StrayWorker.worded())?;
    let budget = Budget::default();
    let raised = budget.clone();
    let listen = move || {
        while let Some(why) = receive() {
            raised.stop(why);
        }
        exit(0)
    };
    let listener = std::thread::Builder::new().spawn(listen);
    listener.map_err(|error| Mistake::NoThread { error: &error }.worded())?;
    threads::run(job.threads, || verify(job, &budget))
}

fn verify(job: Job, budget: &Budget) -> ! {
    let buffers = job.buffers.into_iter();
    let disk =
        buffers.fold(Disk::default(), |disk, (path, text)| disk.with_buffer(path.as_ref(), text));
    let disk = disk.with_copies(&job.copies).recording(job.lists_inputs || job.cache.is_some());
    let (cache, share) =
        (job.cache.as_ref().map(|folder| Cache::new(folder.as_ref())), job.options.share);
    let pool = Pool { pieces: job.pieces.into(), cache: cache.as_ref() };
    let own_cache = Store(cache.as_ref().map(|it| it as _));
    let keeping = Keeping {
        cache: own_cache,
        pool: if share == Share::Whole { own_cache } else { Store(Some(&pool)) },
        wording: None,
    };
    let (evidence, policy) = (job.evidence, job.policy.map(Into::into));
    let request = ModelOptions { assignments: job.assignments, only: job.only }.request();
    let request = Request { evidence, policy, lenient: job.lenient, ..request };
    let compilation = compile(&disk, Path::new(&job.path), &request);
    // Shards must agree even on a log that only one of them reads.
    for model in compilation.model.iter().filter(|_| share.is_part()) {
        model.named_files().iter().for_each(|path| _ = disk.input(path, false));
    }
    send(&Message::Compiled {
        sources: compilation.sources.clone(),
        diagnostics: compilation.diagnostics.clone(),
        outline: compilation.model.as_ref().map(agentc_driver::outline),
        unused: compilation.unused.clone(),
    });
    let rules = compilation.model.as_ref().and_then(|model| match job.task {
        Task::Check => {
            let tell = |update| send(&Message::Update(update));
            compilation.check_keeping(&disk, &job.options, budget, keeping, &tell);
            None
        }
        Task::Compile => None,
        Task::Rules => agentc_formats::rules(model).0,
        Task::BehaviourRules { path, name } => {
            let mut spans = model.behaviours.iter().map(|behaviour| behaviour.span);
            let span = spans.find(|&it| it.range == name && model.sources.path(it) == path);
            span.map(|span| agentc_formats::behaviour_rules(model, span))
        }
    });
    rules.into_iter().for_each(|text| send(&Message::Rules(text)));
    let pieces = if share.is_part() { lock(&pool.pieces).clone() } else { Default::default() };
    let reuse = cache.as_ref().map(|it| *lock(&it.reuse)).unwrap_or_default();
    send(&Message::Kept { inputs: disk.inputs(share.is_part() && share.has(0)), pieces, reuse });
    send(&Message::Finished);
    // Freeing a large model piece by piece would only keep the parent waiting.
    exit(0)
}

/// Evidence names what only the files with a judgement can be expected to declare.
fn compile(disk: &Disk, path: &Path, request: &Request) -> Compilation {
    if !request.evidence.is_empty() {
        let without = Request { evidence: Vec::new(), ..request.clone() };
        let mut bare = agentc_driver::compile(disk, path, &without);
        let judges = |question: &Question| question.kind == QuestionKind::Judgement;
        if bare.model.as_ref().is_some_and(|model| !model.questions.iter().any(judges)) {
            bare.unused.push(Unused::Evidence);
            return bare;
        }
    }
    agentc_driver::compile(disk, path, request)
}

fn receive<T: serde::de::DeserializeOwned>() -> Option<T> {
    serde_json::from_str(&io::stdin().lines().next()?.ok()?).ok()
}

fn send(message: &Message) {
    let sent = serde_json::to_vec(message).map_err(io::Error::other).and_then(|mut line| {
        line.push(b'\n');
        io::stdout().lock().write_all(&line)
    });
    if let Err(error) = sent {
        if error.kind() != io::ErrorKind::BrokenPipe {
            crate::console::note(&format!("cannot send a result: {error}\n"));
        }
        exit(1);
    }
}
