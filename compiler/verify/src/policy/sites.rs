//! The names that a table has for a model's choices, for their options, and for what they may depend on.

use agentc_base::Span;
use agentc_rules::{AgentId, Arm, Domain, ExprId, LocalId, Model, Role, Sort, Statement, VarId};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

const LONGEST_QUOTE: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Init,
    Act,
    Obs,
    Decision(AgentId),
}

/// The choice of an event, or an `Any` or a `Choose`.
pub struct Site {
    pub name: String,
    pub moment: Moment,
    pub options: Options,
    /// The address of its statement, or 0 for the events.
    pub address: usize,
    locals: Vec<LocalId>,
}

pub enum Options {
    Values(Domain),
    Named(Vec<String>),
}

pub struct Column {
    pub name: String,
    pub expr: ExprId,
    pub domain: Domain,
    pub source: Source,
}

#[derive(Clone, Copy)]
pub enum Source {
    Now(VarId),
    Before,
    /// One less than its least value stands for [`Column::unseen`].
    Percept(AgentId),
    Local(LocalId),
}

impl Column {
    /// Its cell for a percept that is not perceived, which is none of its values.
    pub fn unseen(&self) -> &'static str {
        let is_taken = matches!(self.domain.plain(), Domain::Enum(names) if names.iter().any(|it| it.eq_ignore_ascii_case("unseen")));
        if is_taken { "not seen" } else { "unseen" }
    }
}

impl Options {
    pub fn show(&self, option: u64) -> String {
        match self {
            Options::Values(domain) => domain.show(domain.bounds().0 + option as i64),
            Options::Named(names) => names[option as usize].clone(),
        }
    }
}

impl Site {
    /// Whether the column has a value there.
    pub fn can_read(&self, model: &Model, column: &Column) -> bool {
        match (column.source, self.moment) {
            (Source::Local(local), _) => self.locals.contains(&local),
            (Source::Now(var), _) if model.is_param(var) => true,
            (_, Moment::Init) => false,
            (Source::Before, moment) => moment == Moment::Act,
            (Source::Percept(owner), moment) => moment == Moment::Decision(owner),
            (Source::Now(var), Moment::Obs) => !is_fleeting(model, var),
            (Source::Now(var), Moment::Decision(agent)) => {
                !matches!(model[var].role, Role::Performs(_) | Role::Outbox)
                    || model[var].agent <= Some(agent)
            }
            (Source::Now(_), Moment::Act) => true,
        }
    }
}

/// Whether `obs` or `inf` writes it afresh.
pub fn is_fleeting(model: &Model, var: VarId) -> bool {
    let is_copy = model[var].role == Role::Monitor && model[var].next.is_none();
    is_copy
        || matches!(
            model[var].role,
            Role::Performs(_) | Role::Outbox | Role::Percept | Role::Awake | Role::Received
        )
}

/// Those that a reader knows best come first.
pub fn columns(model: &mut Model) -> Vec<Column> {
    let (mut all, mut hidden) = (Vec::new(), Vec::new());
    for var in model.var_ids() {
        let (name, domain, expr) =
            (model[var].name.clone(), model[var].domain.clone(), model.read(var));
        if model[var].role == Role::World {
            let expr = model.exprs.before(var, domain.sort());
            hidden.push(Column {
                name: format!("before({name})"),
                expr,
                domain: domain.clone(),
                source: Source::Before,
            });
        }
        if model[var].is_declared() { &mut all } else { &mut hidden }.push(Column {
            name,
            expr,
            domain,
            source: Source::Now(var),
        });
    }
    for (id, agent) in (0..).map(AgentId).zip(&model.agents) {
        for percept in &agent.percepts {
            let unseen = model.exprs.int(percept.domain.bounds().0 - 1);
            let (name, expr) = (
                format!("{}.observed({})", agent.name, percept.name),
                model.exprs.if_else(percept.sensed, percept.value, unseen),
            );
            all.push(Column {
                name,
                expr,
                domain: percept.domain.clone(),
                source: Source::Percept(id),
            });
        }
    }
    for (id, local) in (0..).map(LocalId).zip(&model.locals) {
        let domain = match local.sort {
            Sort::Bool => Domain::Bool,
            Sort::Int { min, max } => Domain::Range { min, max },
            Sort::Real => continue,
        };
        hidden.push(Column {
            name: format!("let {}", local.name),
            expr: model.exprs.local(id, local.sort),
            domain,
            source: Source::Local(id),
        });
    }
    all.extend(hidden);
    all
}

/// That of the events comes first. The others are in the order of [`Model::statements`].
pub fn sites(model: &Model) -> Vec<Site> {
    let events = Options::Named(distinct(
        ["none"].into_iter().chain(model.events.iter().map(|it| it.name.as_str())),
    ));
    let first = Site {
        name: "event".to_owned(),
        moment: Moment::Act,
        options: events,
        address: 0,
        locals: Vec::new(),
    };
    let mut finder =
        Finder { model, sites: vec![first], locals: IndexMap::new(), quotes: FxHashMap::default() };
    let fixed = [
        ("initial", Moment::Init),
        ("delivery", Moment::Act),
        ("", Moment::Act),
        ("every tick", Moment::Act),
        ("obs", Moment::Obs),
        ("", Moment::Obs),
    ];
    let owners = (fixed.into_iter().map(|(name, moment)| (name.to_owned(), moment)))
        .chain(
            model
                .actions
                .iter()
                .map(|it| (format!("{}.{}", model[it.agent].name, it.name), Moment::Act)),
        )
        .chain(model.events.iter().map(|it| (format!("event {}", it.name), Moment::Act)))
        .chain(model.agent_ids().map(|id| (model[id].name.clone(), Moment::Decision(id))));
    model
        .blocks()
        .zip(owners)
        .for_each(|(block, (owner, moment))| finder.block(block, &owner, moment));
    let names = distinct(finder.sites.iter().map(|site| site.name.as_str()));
    finder.sites.into_iter().zip(names).map(|(site, name)| Site { name, ..site }).collect()
}

/// An arm that is always open is better known by its first assignment.
fn label(model: &Model, arm: &Arm) -> String {
    let assignment = arm.body.iter().find_map(|statement| match *statement {
        Statement::Assign { span, .. } => Some(
            Vec::from_iter(model.sources.text(span).trim_end_matches(';').split_whitespace())
                .join(" "),
        ),
        _ => None,
    });
    match arm.text.trim() {
        "" => "option".to_owned(),
        "true" => assignment
            .filter(|it| (1..=LONGEST_QUOTE).contains(&it.len()))
            .unwrap_or_else(|| "true".to_owned()),
        text => text.to_owned(),
    }
}

/// The second of a name gets `(2)`.
fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut uses = FxHashMap::<&str, usize>::default();
    let numbered =
        |name: &'a str| match *uses.entry(name).and_modify(|count| *count += 1).or_insert(1) {
            1 => name.to_owned(),
            count => format!("{name} ({count})"),
        };
    names.map(numbered).collect()
}

struct Finder<'m> {
    model: &'m Model,
    sites: Vec<Site>,
    /// Those that have a value here, by name.
    locals: IndexMap<&'m str, LocalId>,
    quotes: FxHashMap<Span, String>,
}

impl<'m> Finder<'m> {
    fn block(&mut self, block: &'m [Statement], owner: &str, moment: Moment) {
        let (model, outer) = (self.model, self.locals.clone());
        for statement in block {
            let (arms, otherwise) = statement.branches();
            let labels = Vec::from_iter(arms.iter().map(|arm| label(model, arm)));
            let labels = distinct(labels.iter().map(String::as_str));
            let site = match *statement {
                Statement::Let { local, .. } => {
                    self.locals.insert(&model[local].name, local).and(None)
                }
                Statement::Any { var, .. } if moment == Moment::Init => Some((
                    format!("{owner} {}", model[var].name),
                    Options::Values(model[var].domain.clone()),
                )),
                Statement::Any { var, span } => Some((
                    format!("{owner}: {} := any{}", model[var].name, self.repeat(span)),
                    Options::Values(model[var].domain.clone()),
                )),
                Statement::Choose { span, .. } => {
                    Some((format!("{owner}: {}", self.quote(span)), Options::Named(labels.clone())))
                }
                _ => None,
            };
            let (address, locals) =
                (std::ptr::from_ref(statement).addr(), self.locals.values().copied());
            self.sites.extend(site.map(|(name, options)| Site {
                name,
                moment,
                options,
                address,
                locals: locals.collect(),
            }));
            for (arm, label) in arms.iter().zip(labels) {
                let is_choice = matches!(statement, Statement::Choose { .. });
                self.block(
                    &arm.body,
                    &if is_choice { format!("{owner}, {label}") } else { owner.to_owned() },
                    moment,
                );
            }
            self.block(otherwise, owner, moment);
        }
        self.locals = outer;
    }

    /// The words of the source. Unlike a line's number, they outlast an edit elsewhere.
    fn quote(&mut self, span: Span) -> String {
        let words =
            Vec::from_iter(self.model.sources.text(span).split_whitespace().take(LONGEST_QUOTE))
                .join(" ");
        let head = words
            .split_once(" {")
            .map(|(head, _)| head)
            .filter(|head| *head != "maybe")
            .unwrap_or(&words);
        format!(
            "{}{}",
            head[..head.floor_char_boundary(LONGEST_QUOTE)].trim_end(),
            self.repeat(span)
        )
    }

    /// ` #2` where the file has the same text earlier.
    fn repeat(&mut self, span: Span) -> &str {
        let sources = &self.model.sources;
        self.quotes.entry(span).or_insert_with(|| {
            let earlier = sources
                .get(span.file)
                .and_then(|file| file.text.get(..span.range.start as usize))
                .unwrap_or_default();
            match earlier.matches(sources.text(span)).count() {
                count @ 1.. if sources.text(span).contains(' ') => format!(" #{}", count + 1),
                _ => String::new(),
            }
        })
    }
}
