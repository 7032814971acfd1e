//! A trace in the Informal Trace Format of Apalache and Quint (Apalache's ADR-015).
//!
//! An array is a map, and an agent is the set of actions that it performs. Readers of the format
//! expect only strings under `#meta`, apart from `index`.

use agentc_base::Sources;
use agentc_report::Value;
use agentc_report::trace::{Tick, Trace};
use indexmap::IndexMap;
use serde_json::{Map, Value as Json, json};

use super::text::{notes_of, phase_name, reasons_of};

pub fn itf(trace: &Trace, sources: &Sources) -> Json {
    let mut itf = itf_heading(trace);
    itf["states"] = itf_states(trace, sources).collect();
    itf
}

/// One at a time, since each repeats every variable and all of them may not fit in memory.
pub(crate) fn itf_states(trace: &Trace, sources: &Sources) -> impl Iterator<Item = Json> {
    let arrays = arrays(trace);
    trace.ticks.iter().zip(trace.states()).enumerate().map(move |(index, (tick, values))| {
        let mut state = Map::new();
        state.insert("#meta".to_owned(), meta(trace, index, tick, sources));
        state.extend(trace.case.iter().map(|(name, value)| (name.clone(), scalar(value))));
        for (name, cells) in &arrays {
            state.insert((*name).to_owned(), array(trace, cells, &values));
        }
        for (at, agent) in trace.agents.iter().enumerate() {
            state.insert(agent.clone(), json!({ "#set": tick.actions_of(at).collect::<Vec<_>>() }));
        }
        Json::Object(state)
    })
}

fn arrays(trace: &Trace) -> IndexMap<&str, Vec<usize>> {
    let mut arrays: IndexMap<&str, Vec<usize>> = IndexMap::new();
    for (at, cell) in trace.variables.iter().enumerate() {
        arrays.entry(&cell.array).or_default().push(at);
    }
    arrays
}

/// Every field but `states`.
pub(crate) fn itf_heading(trace: &Trace) -> Json {
    let names = arrays(trace).into_keys().chain(trace.agents.iter().map(String::as_str));
    let mut itf = json!({
        "#meta": {
            "format": "ITF",
            "format-description": "https://apalache-mc.org/docs/adr/015adr-trace.html",
        },
        "params": trace.case.iter().map(|(name, _)| name).collect::<Vec<_>>(),
        "vars": names.collect::<Vec<_>>(),
    });
    if !trace.notes.is_empty() {
        itf["#meta"]["description"] = trace.notes.join("\n").into();
    }
    if let Some(tick) = trace.loop_to {
        itf["loop"] = tick.into();
    }
    itf
}

fn meta(trace: &Trace, index: usize, tick: &Tick, sources: &Sources) -> Json {
    let remarks: Vec<&str> = tick.remarks.iter().map(|remark| remark.text.as_str()).collect();
    let mail = Vec::from_iter(tick.mail.iter().map(|(passage, it)| trace.tell(*passage, it)));
    let fields = [
        ("event", tick.event.as_ref().map(|event| event.text.clone())),
        ("fault", tick.fault.as_ref().map(|fault| fault.text.clone())),
        ("messages", Some(mail.join("\n"))),
        ("notes", Some(notes_of(tick, sources))),
        ("phase", tick.cut_at.map(|phase| phase_name(phase).to_owned())),
        ("remarks", Some(remarks.join("\n"))),
        ("why", Some(reasons_of(trace, tick, sources))),
    ];
    let mut meta = json!({ "index": index });
    for (key, text) in fields {
        if let Some(text) = text.filter(|text| !text.is_empty()) {
            meta[key] = text.into();
        }
    }
    meta
}

fn array(trace: &Trace, cells: &[usize], values: &[Value]) -> Json {
    if let [only] = cells
        && trace.variables[*only].indices.is_empty()
    {
        return scalar(&values[*only]);
    }
    let entry = |&at: &usize| {
        let key = match trace.variables[at].indices.as_slice() {
            [index] => scalar(index),
            indices => json!({ "#tup": indices.iter().map(scalar).collect::<Vec<_>>() }),
        };
        json!([key, scalar(&values[at])])
    };
    json!({ "#map": cells.iter().map(entry).collect::<Vec<_>>() })
}

fn scalar(value: &Value) -> Json {
    match value {
        Value::Bool(value) => (*value).into(),
        Value::Int(value) => json!({ "#bigint": value.to_string() }),
        Value::Name(name) => name.as_str().into(),
        // ITF has no other number than the integer.
        Value::None | Value::Real(_) => value.to_string().into(),
        Value::Record(_, fields) => {
            fields.iter().map(|(name, value)| (name.clone(), scalar(value))).collect()
        }
    }
}
