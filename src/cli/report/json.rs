//! The report for programs. Keys may be added within a version; none is removed or changes meaning.

use evaluator::diagnostic::{Ending, Measurement, Point, Trace};
use evaluator::distributed::Load;
use evaluator::lts::{Change, NamedValue, Participant};
use evaluator::text::is_unprintable;
use evaluator::{Location, Lts, Message, Severity, Stop};
use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};

use crate::cli::answer::{Answer, Finding, Loads};
use crate::cli::job::Job;
use crate::cli::process::{Progress, RunStatus, terminal};

const VERSION: u32 = 1;

/// Prints the keys of `body` and the version, on one line.
pub fn print(body: impl Serialize) {
    #[derive(Serialize)]
    struct Versioned<T> {
        version: u32,
        #[serde(flatten)]
        body: T,
    }
    let text = serde_json::to_string(&Versioned { version: VERSION, body }).expect("plain data");
    // JSON allows some control characters unescaped in strings. They are escaped here, to protect a terminal.
    let mut safe = String::with_capacity(text.len() + 1);
    for character in text.chars() {
        match is_unprintable(character) {
            true => safe += &format!("\\u{:04x}", u32::from(character)),
            false => safe.push(character),
        }
    }
    terminal::print_exactly((safe + "\n").as_bytes());
}

/// The name of a limit.
pub fn limit(stop: Stop) -> &'static str {
    match stop {
        Stop::Time => "time",
        Stop::Memory => "memory",
        Stop::Interrupted => "interrupt",
    }
}

/// How far the work had got when a limit ended it.
pub fn progress(progress: &Progress) -> Value {
    let amount = progress.amount().map(|(key, _)| (key, json!(progress.done)));
    let culprit = progress.culprit.as_ref().map(|worker| ("worker", json!(worker)));
    [("activity", json!(progress.activity))].into_iter().chain(amount).chain(culprit).collect()
}

pub fn loads(loads: &Loads) -> Value {
    let entry = |(name, load): &(String, Load)| json!({"name": name, "states": load.states, "bytes_sent": load.bytes_sent});
    loads.iter().map(entry).collect()
}

#[derive(Serialize)]
struct JsonResult<'a> {
    name: &'a str,
    verdict: &'static str,
    expected: &'static str,
    passed: bool,
    model: String,
    property: String,
    seconds: f64,
    warnings: Vec<Value>,
    #[serde(flatten)]
    optional: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace: Option<&'a RawValue>,
}

pub fn print_results(results: &[(&Job, &Answer)]) {
    #[derive(Serialize)]
    struct JsonResults<'a> {
        results: Vec<JsonResult<'a>>,
    }
    print(JsonResults { results: results.iter().map(|(job, answer)| entry(job, answer)).collect() });
}

/// What `reduce` prints.
pub fn print_sizes(job: &Job, answer: &Answer) {
    match (&answer.finding, &answer.progress) {
        (Finding::Verdict(_), _) => {
            let mut fields = answer.json_fields.clone();
            fields.insert("model".to_owned(), job.model.name().into());
            print(fields);
        }
        (Finding::Unknown { stop, .. }, Some(progress)) => print_stop(*stop, progress),
        _ => {}
    }
}

/// What a command without verdicts prints if a limit ends it.
pub fn print_stop(stop: Stop, so_far: &Progress) {
    print(json!({"limit": limit(stop), "seconds": so_far.time.as_secs_f64(), "progress": progress(so_far)}));
}

fn entry<'a>(job: &'a Job, answer: &'a Answer) -> JsonResult<'a> {
    let mut optional = answer.json_fields.clone();
    let mut add = |key: &str, value: Value| drop(optional.insert(key.to_owned(), value));
    match &answer.finding {
        Finding::Verdict(_) => {}
        Finding::Error(error) => add("error", message(error)),
        Finding::Inconclusive(reason) => add("reason", message(reason)),
        Finding::Unknown { stop, growing } => {
            add("limit", limit(*stop).into());
            growing.iter().for_each(|growing| add("growing", message(growing)));
        }
    }
    if let Some(progress) = &answer.progress {
        add("progress", self::progress(progress));
    }
    if !answer.files.is_empty() {
        add("files", answer.files.iter().map(|path| path.to_string_lossy()).collect());
    }
    if !answer.probabilities.is_empty() {
        let probabilities = (answer.probabilities.iter()).map(
            |(state, found)| json!({"value": found.value, "range": found.range, "state": state, "place": place(&found.place)}),
        );
        add("probabilities", probabilities.collect());
    }
    if let Some(blocks) = &answer.statistics {
        let blocks = blocks.iter().map(|block| {
            let (seconds, variables) = (block.time.as_secs_f64(), block.variables);
            json!({"block": block.block, "kind": block.kind, "algorithm": block.algorithm, "variables": variables, "seconds": seconds})
        });
        add("blocks", blocks.collect());
    }
    if !answer.actions.is_empty() {
        let actions = answer.actions.iter().map(|action| {
            let [compiled, interpreted] =
                [action.compiled, action.interpreted].map(|time| time.as_secs_f64());
            json!({"name": action.name, "compiled": compiled, "interpreted": interpreted})
        });
        add("actions", actions.collect());
    }
    if !answer.loads.is_empty() {
        add("workers", loads(&answer.loads));
    }
    JsonResult {
        name: &job.name,
        verdict: answer.finding.word(),
        expected: Finding::Verdict(job.expected).word(),
        passed: answer.finding.status(job) == RunStatus::Success,
        model: job.model.name(),
        property: job.property.source.name(),
        seconds: answer.time.as_secs_f64(),
        warnings: answer.warnings.iter().map(message).collect(),
        optional,
        trace: answer.evidence.as_ref().and_then(|evidence| evidence.json.as_deref()),
    }
}

pub fn message(message: &Message) -> Value {
    let name = if let Severity::Warning(name) = message.severity { Some(name) } else { None };
    let place = message.location.as_ref().map(place);
    json!({"name": name, "message": message.title, "help": message.help, "place": place})
}

fn place(place: &Location) -> Value {
    json!({"file": place.file, "line": place.line, "column": place.column(), "text": place.excerpt()})
}

fn participant(participant: &Participant) -> Value {
    let Participant { component, process, place, offers, .. } = participant;
    let names =
        [("component", component), ("process", process)].into_iter().filter(|name| !name.1.is_empty());
    let place = place.iter().map(|place| ("place", self::place(place)));
    let offers = (!offers.is_empty()).then(|| ("offers", json!(offers)));
    names.map(|(key, name)| (key, json!(name))).chain(place).chain(offers).collect()
}

/// The whole of a trace, which may have millions of steps and so is never held as a tree of values.
pub fn trace(trace: &Trace, model: &dyn Lts) -> Box<RawValue> {
    #[derive(Default, Serialize)]
    struct JsonStep<'a> {
        #[serde(skip_serializing_if = "Option::is_none")]
        label: Option<&'a str>,
        state: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        variables: Option<&'a Map<String, Value>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        changes: Option<Map<String, Value>>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        effect: Vec<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        hidden: Option<String>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        participants: Vec<Value>,
    }
    #[derive(Serialize)]
    #[serde(bound = "I: Clone + Iterator<Item: Serialize>")]
    struct JsonTrace<'a, I> {
        start: JsonStep<'a>,
        #[serde(serialize_with = "sequence")]
        steps: I,
        #[serde(flatten)]
        ending: Value,
        place: Value,
    }
    fn sequence<S: Serializer>(
        items: &(impl Clone + Iterator<Item: Serialize>),
        to: S,
    ) -> Result<S::Ok, S::Error> {
        to.collect_seq(items.clone())
    }

    let valuations: Vec<Map<_, _>> = (trace.valuations.iter())
        .map(|variables| {
            variables.iter().map(|(name, value)| (name.clone(), trace.show(value).into())).collect()
        })
        .collect();
    let values = model.show_values(trace.start.state);
    // A `.plts` model has `changes` even if it has no variables.
    let has_changes = !values.is_empty() || model.variables().is_some();
    let arrival = |point: Point, values: Vec<NamedValue>| JsonStep {
        state: model.show_state(point.state),
        variables: valuations.get(point.valuation as usize).filter(|variables| !variables.is_empty()),
        changes: has_changes.then(|| values.into_iter().map(|(name, value)| (name, value.into())).collect()),
        ..JsonStep::default()
    };
    let sources = std::iter::once(trace.start).chain(trace.steps.iter().map(|&(_, point)| point));
    let steps = trace.steps.iter().zip(sources).map(|(&(label, target), source)| {
        let changes = model.changes(source.state, target.state);
        let origin = model.origin(source.state, label, target.state);
        JsonStep {
            label: Some(model.labels().get(label).text()),
            effect: changes.iter().map(Change::to_string).collect(),
            hidden: origin.hidden,
            participants: origin.participants.iter().map(participant).collect(),
            ..arrival(target, changes.into_iter().map(|change| (change.name, change.value)).collect())
        }
    });
    let mut ending = match trace.ending {
        Ending::Settled => json!({"ending": "settled"}),
        Ending::Deadlock => {
            let waiting = model.waiting(trace.steps.last().map_or(trace.start, |last| last.1).state);
            json!({"ending": "deadlock", "waiting": waiting.iter().map(participant).collect::<Value>()})
        }
        Ending::Loop { from } => json!({"ending": "loop", "loop_from": from}),
        Ending::Tree { states, transitions } => {
            json!({"ending": "tree", "states": states, "transitions": transitions})
        }
    };
    if let Some(Measurement { probability, range, relation, bound, .. }) = trace.measurement {
        ending["probability"] =
            json!({"value": probability, "range": range, "relation": relation.symbol(), "bound": bound});
    }
    let (start, place) =
        (arrival(trace.start, values), trace.has_place().then(|| place(&trace.place)).into());
    to_raw_value(&JsonTrace { start, steps, ending, place }).expect("plain data")
}
