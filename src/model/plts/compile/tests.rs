//! Compiled code against the interpreter, and the circuit's identities against plain arithmetic.

#[path = "../../../../tests/automata/phrases.rs"]
mod phrases;

use std::sync::Arc;

use fastrand::Rng;

use super::cache::{Code, FUELS};
use super::circuit::{Circuit, Gate, Operation, Wire};
use super::evaluation::UNROLLING_IN_TESTS;
use super::machine::each_lane;
use super::{CodeCache, ConditionCode, Execution, Fallback, LANES, Labelling, Runner, Successors, Tester};

use crate::base::message::Message;
use crate::data::{Definitions, Shape, Type, Value};
use crate::model::plts::{Instance, Model};
use crate::state_space::Labels;
use crate::state_space::generated::{Packed, StepBuffer};
use phrases::Writer;

const FUEL: usize = FUELS[0];

const MODELS: u64 = 120;

/// How many of the states that the interpreter can handle are handled by the code too.
#[derive(Default)]
struct Coverage {
    compiled: usize,
    possible: usize,
    failing: usize,
}

impl Coverage {
    fn note(&mut self, compiled: bool, possible: bool) {
        self.compiled += usize::from(compiled);
        self.possible += usize::from(possible);
        self.failing += usize::from(!possible);
    }

    fn require(&self, percent: usize) {
        let Self { compiled, possible, failing } = *self;
        assert!(failing > possible / 20 && possible > failing, "{failing} states fail and {possible} do not");
        assert!(100 * compiled >= percent * possible, "only {compiled} of {possible} states ran compiled");
    }
}

fn instance(text: &str) -> Instance {
    Model::parse("random.plts", text)
        .and_then(|model| model.instantiate(&[]))
        .unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// A value whose collections and unbounded numbers mostly stay below `size`.
pub fn value(rng: &mut Rng, definitions: &Definitions, ty: Type, size: usize) -> Value {
    match (definitions.shape(ty), definitions.cardinality(ty)) {
        (_, Some(count)) => definitions.nth(ty, rng.u64(..count)),
        (None, _) => {
            let limit = if rng.u8(..20) == 0 { 1 << (4 * size) } else { 2 + size as u64 };
            if ty == Type::Nat {
                Value::Nat(rng.u64(..limit))
            } else {
                Value::Int(rng.i64(-(limit as i64)..limit as i64))
            }
        }
        (Some(Shape::Variant(forms)), _) => {
            let tag = rng.usize(..forms.len());
            let fields = forms[tag].fields.iter().map(|field| value(rng, definitions, field.ty, size));
            definitions.construct(ty, tag as u32, fields.collect())
        }
        (Some(shape), _) => {
            let length = match *shape {
                Shape::Array { index, .. } => {
                    definitions.cardinality(index).expect("a finite index") as usize
                }
                _ => rng.usize(..=size),
            };
            let element = definitions.element(ty).expect("a collection");
            definitions
                .collect(ty, (0..length).map(|_| value(rng, definitions, element, size.max(2) - 1)).collect())
        }
    }
}

/// Random states, with their words.
fn states(rng: &mut Rng, instance: &Instance, count: usize, size: usize) -> (Vec<Vec<Value>>, Packed) {
    let definitions = &instance.model().definitions;
    let types: Vec<_> = instance
        .model()
        .state_variables()
        .iter()
        .map(|&variable| definitions.variable(variable).ty)
        .collect();
    let state = |_| types.iter().map(|&ty| value(rng, definitions, ty, size)).collect();
    let states: Vec<Vec<Value>> = (0..count).map(state).collect();
    let packed = packed(instance, &states);
    (states, packed)
}

fn packed(instance: &Instance, states: &[Vec<Value>]) -> Packed {
    let (mut packed, mut words) = (Packed::default(), Vec::new());
    for state in states {
        instance.pack(state, &mut words);
        packed.push(words.iter().copied());
    }
    packed
}

fn interpret(Labelling { instance, labels }: Labelling<'_>, state: &[Value]) -> Option<StepBuffer> {
    let (mut steps, mut words) = (StepBuffer::default(), Vec::new());
    let outcome = instance.successors(state, &mut |event, target| {
        instance.pack(target, &mut words);
        steps.push(labels.intern(&instance.label(event)), &words);
    });
    outcome.ok().map(|()| steps)
}

/// Interprets what the code leaves, and notes for which actions and lanes.
struct Noting<'a> {
    labelling: Labelling<'a>,
    states: &'a [Vec<Value>],
    declined: Vec<(usize, usize)>,
}

impl Fallback for Noting<'_> {
    fn interpret(&mut self, action: usize, lane: usize, row: &mut StepBuffer) -> bool {
        let (Labelling { instance, labels }, mut words) = (self.labelling, Vec::new());
        self.declined.push((action, lane));
        let outcome = instance.steps_of(action, &instance.slots(&self.states[lane]), &mut |event, target| {
            instance.pack(target, &mut words);
            row.push(labels.intern(&instance.label(event)), &words);
        });
        outcome.is_ok()
    }
}

/// Runs `states` through `runner`, which must agree with the interpreter. Gives the lanes that it has finished, and
/// the actions and lanes that it has left to the interpreter on the way.
fn compare(
    runner: &mut Runner,
    labelling: Labelling<'_>,
    states: &[Vec<Value>],
) -> (u64, Vec<(usize, usize)>) {
    let mut noting = Noting { labelling, states, declined: Vec::new() };
    let finished = runner.run(&packed(labelling.instance, states), labelling, &mut noting);
    for lane in each_lane(finished) {
        let expected = interpret(labelling, &states[lane]);
        assert_eq!(
            Some(runner.row(lane).records()),
            expected.as_ref().map(StepBuffer::records),
            "{:?}\n{:?}",
            states[lane],
            labelling.instance.model().sources
        );
    }
    (finished, noting.declined)
}

fn runner(instance: &Instance, fuel: usize) -> Runner {
    let code = Successors::compile(instance, &instance.layout(), fuel, None);
    Runner::new(Arc::new(code.expect("enough fuel to read a state")))
}

#[test]
fn successors_agree_with_the_interpreter() {
    let mut coverage = Coverage::default();
    for seed in 0..MODELS {
        let mut rng = Rng::with_seed(seed);
        let text = Writer::new(&mut rng).model();
        UNROLLING_IN_TESTS.set(if seed % 2 == 0 { 0 } else { 1 << 13 });
        let (instance, labels) = (instance(&text), Labels::default());
        let labelling = Labelling { instance: &instance, labels: &labels };
        let mut previous: Option<Runner> = None;
        // Each round first runs the previous code, for which some of the states are too large.
        for (count, size) in [(2, 1), (rng.usize(5..=LANES / 2), 3)] {
            let (states, _) = states(&mut rng, &instance, count, size);
            let possible: Vec<_> = states.iter().map(|state| interpret(labelling, state).is_some()).collect();
            previous.as_mut().map(|runner| compare(runner, labelling, &states));
            let (finished, declined) = compare(previous.insert(runner(&instance, FUEL)), labelling, &states);
            let compiled = declined.iter().fold(finished, |lanes, (_, lane)| lanes & !(1 << lane));
            (0..count).for_each(|lane| coverage.note(compiled >> lane & 1 == 1, possible[lane]));
            // With little fuel, some actions are left out.
            let scarce = Successors::compile(&instance, &instance.layout(), 1 << rng.u32(12..16), None);
            scarce.map(|code| compare(&mut Runner::new(Arc::new(code)), labelling, &states));
        }
    }
    coverage.require(95);
}

#[test]
fn conditions_agree_with_the_interpreter() {
    let mut coverage = Coverage::default();
    let instance = instance(&Writer::new(&mut Rng::with_seed(0)).model());
    for seed in 0..3 * MODELS {
        let mut rng = Rng::with_seed(seed);
        let text = Writer::new(&mut rng).condition();
        UNROLLING_IN_TESTS.set(if seed % 3 == 0 { 1 << 13 } else { 0 });
        let observation = instance.observe("condition", &text, &[("v0", Type::Nat)], Some(Type::Bool));
        let observation = observation.unwrap_or_else(|error| panic!("{error}"));
        let (count, arguments) = (if rng.bool() { 1 } else { 16 }, [Value::Nat(rng.u64(..4))]);
        let (states, packed) = states(&mut rng, &instance, count, 3);
        let code = ConditionCode::compile(&instance, &instance.layout(), observation.condition(), FUEL)
            .expect("small code");
        let (compiled, holds) = Tester::new(Arc::new(code)).run(&packed, &arguments);
        for (lane, state) in states.iter().enumerate() {
            let expected = observation.evaluate(&instance, state, &arguments);
            coverage.note(compiled >> lane & 1 == 1, expected.is_ok());
            if compiled >> lane & 1 == 1 {
                assert_eq!(
                    Ok(Value::Bool(holds >> lane & 1 == 1)),
                    expected,
                    "seed {seed}: {text} in {state:?}"
                );
            }
        }
    }
    coverage.require(95);
}

#[test]
fn a_state_keeps_its_words_as_the_layout_grows() {
    for seed in 0..10 {
        let mut rng = Rng::with_seed(seed);
        let instance = instance(&Writer::new(&mut rng).model());
        let rounds: Vec<_> = [0, 1, 2, 4, 15].map(|size| states(&mut rng, &instance, 8, size)).into();
        let mut words = Vec::new();
        for (states, packed) in &rounds {
            for (position, state) in states.iter().enumerate() {
                instance.pack(state, &mut words);
                assert_eq!(
                    (&words[..], &instance.unpack(&words)),
                    (packed.get(position), state),
                    "seed {seed}"
                );
            }
        }
    }
}

#[test]
fn simplified_gates_keep_their_values_and_stay_in_their_intervals() {
    use Operation::*;
    const OPERATIONS: [Operation; 15] = [
        Add, Subtract, Multiply, Divide, Modulo, And, Or, Xor, Equal, Less, Min, Max, Select, Extract,
        Deposit,
    ];
    const NUMBERS: [i64; 14] = [0, 1, 1, 2, 3, 7, 10, 63, 255, 1000, (1 << 30) - 1, -1, i64::MIN, i64::MAX];
    for seed in 0..3000 {
        let (mut rng, mut circuit) = (Rng::with_seed(seed), Circuit::new(FUEL));
        let inputs = [rng.i64(..), rng.i64(-3..4), rng.i64(..)];
        let mut built: Vec<(Wire, i64)> =
            NUMBERS.iter().map(|&number| (circuit.constant(number), number)).collect();
        built.extend(inputs.iter().enumerate().map(|(word, &value)| (circuit.input(word), value)));
        for _ in 0..60 {
            let operation = OPERATIONS[rng.usize(..OPERATIONS.len())];
            let [a, b, c] = [NUMBERS.len(), 0, 0].map(|first| built[rng.usize(first..built.len())]);
            let (a, b) = if rng.u8(..4) == 0 { (b, a) } else { (a, b) };
            built.push((circuit.apply(operation, [a.0, b.0, c.0]), operation.apply(a.1, b.1, c.1)));
        }
        let mut values: Vec<i64> = Vec::new();
        for wire in (0..circuit.wire_count()).map(Wire::new) {
            values.push(match circuit.gate(wire) {
                Gate::Constant(number) => number,
                Gate::Input(word) => inputs[word],
                Gate::Apply(operation, [a, b, c]) => {
                    operation.apply(values[a.index()], values[b.index()], values[c.index()])
                }
                Gate::Local(..) | Gate::Compound(..) => unreachable!("there are only operations"),
            });
            let interval = circuit.interval(wire);
            assert!(
                (interval.low..=interval.high).contains(&values[wire.index()]),
                "seed {seed}: {:?}",
                circuit.gate(wire)
            );
        }
        assert!(built.iter().all(|&(wire, value)| values[wire.index()] == value), "seed {seed}");
    }
}

#[test]
fn the_interpreter_takes_what_is_past_the_limits_of_the_code() {
    let text = "automaton Limits is var n: nat := 0
        function endless (k: nat): bool is k = 0 or endless (k)
        function sum_to (k: nat): nat is if k = 0 then 0 else k + sum_to (k - 1) end if
        end automaton";
    // Each is compiled for the first number, and not for the second.
    let cases = [
        ("endless (n) or true", [0, 1]),
        ("sum_to (n) > 50", [200, 2000]),
        ("n * n * n > 7", [1000, 2_500_000]),
        ("exists k: nat . (k < n and k * k = n)", [10_000, 2_000_000]),
    ];
    for (condition, numbers) in cases {
        let (instance, mut packed, mut words) = (instance(text), Packed::default(), Vec::new());
        for number in numbers {
            instance.pack(&[Value::Nat(number)], &mut words);
            packed.push(words.iter().copied());
        }
        let observation = instance.observe("condition", condition, &[], Some(Type::Bool)).unwrap();
        let code =
            ConditionCode::compile(&instance, &instance.layout(), observation.condition(), FUEL).unwrap();
        assert_eq!(Tester::new(Arc::new(code)).run(&packed, &[]), (1, 1), "{condition}");
    }
}

impl Code for () {}

#[test]
fn a_forced_execution_ignores_the_clock() {
    let instance = instance("automaton A is var n: nat := 0 end automaton");
    let code = |execution, time| {
        CodeCache::new(execution).newer(None, time, &instance, |_, _, _| Some(()), |_| unreachable!())
    };
    assert!(code(Execution::Compiled, None).is_some());
    assert!(code(Execution::Interpreted, Some(std::time::Duration::MAX)).is_none());
}

#[test]
fn a_compilation_gets_more_fuel_before_the_user_is_told_that_it_fails() {
    let instance = instance("automaton A is var n: nat := 0 action large end automaton");
    let (cache, mut fuels) = (CodeCache::<()>::new(Execution::Adaptive), Vec::new());
    for _ in 0..=FUELS.len() {
        assert_eq!(instance.slowness.get(), None);
        let compile = |_: &_, fuel, _: Option<&_>| {
            fuels.push(fuel);
            None
        };
        let hour = std::time::Duration::from_secs(3600);
        cache.newer(None, Some(hour), &instance, compile, |_| Message::warning("interpreted", "slow"));
    }
    assert_eq!(fuels, FUELS);
    assert!(instance.slowness.get().is_some());
}

fn initial_states(instance: &Instance) -> Vec<Vec<Value>> {
    let mut states = Vec::new();
    instance.initial_states(&Default::default(), &mut |state| states.push(state.to_vec())).unwrap();
    states
}

#[test]
fn only_the_actions_that_cannot_be_compiled_are_interpreted() {
    let instance = instance(
        "automaton A is
           type List is nil | cons (nat, List)
           var n: 0 ... 2, list: List := nil
           action first eff n := 1
           action large (a, b: 0 ... 60) pre a * b = n + 5000
           action push pre n = 1 eff list := cons (n, list)
           action last eff n := 2
         end automaton",
    );
    let (labels, states) = (Labels::default(), initial_states(&instance));
    let labelling = Labelling { instance: &instance, labels: &labels };
    let (finished, mut declined) = compare(&mut runner(&instance, 1000), labelling, &states);
    declined.sort_unstable();
    assert_eq!((finished, declined), (0b111, vec![(1, 0), (1, 1), (1, 2), (2, 1)]));
}

#[test]
fn paxos_with_sets_is_compiled_whole() {
    let model = Model::parse("paxos.plts", include_str!("../../../../models/paxos.plts")).unwrap();
    let (instance, labels) =
        (model.instantiate(&[("ballots".into(), "3".into())]).unwrap(), Labels::default());
    let labelling = Labelling { instance: &instance, labels: &labels };
    assert_eq!(compare(&mut runner(&instance, FUEL), labelling, &initial_states(&instance)), (1, Vec::new()));
}
