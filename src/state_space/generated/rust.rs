//! Models that are written in Rust.

use std::fmt::{Debug, Display};
use std::hash::Hash;

use hashbrown::HashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Generated, Generator, Packed, StateEncoding, StepBuffer, Width};
use crate::base::bytes::{append_words, read_words};
use crate::base::limits::Limits;
use crate::base::message::{Message, Result};
use crate::state_space::{LabelId, Labels, Lts, RowVisitor, StateId, Transition};

/// A transition system given by its successor function. [`OnTheFly`] makes it an [`Lts`].
///
/// ```
/// use evaluator::lts::{Model, OnTheFly, summarise};
///
/// struct Clock;
///
/// impl Model for Clock {
///     type State = u8;
///     type Action = String;
///
///     fn initial_states(&self) -> Vec<u8> {
///         vec![0]
///     }
///
///     fn successors(&self, &hour: &u8, mut step: impl FnMut(String, u8)) -> evaluator::Result<()> {
///         step(format!("strike !{}", hour + 1), (hour + 1) % 12);
///         Ok(())
///     }
/// }
///
/// assert_eq!(summarise(&OnTheFly::new(Clock), &Default::default())?.states, 12);
/// # Ok::<(), evaluator::Error>(())
/// ```
pub trait Model: Send + Sync {
    /// States are stored and compared in serialised form. So serialise every field, and prefer
    /// `BTreeSet` to `HashSet`, whose order would make one state into many.
    type State: Serialize + DeserializeOwned + Debug;

    /// Displayed as a label of an `.aut` file: `send !1 !TRUE`, or `i` for an internal step.
    type Action: Display + Eq + Hash + Send;

    /// The states in each of which a property must hold.
    fn initial_states(&self) -> Vec<Self::State>;

    /// Calls `step` for each transition out of `state`, in the same order every time.
    ///
    /// An error ends the run, and is reported with a trace that leads to it.
    fn successors(&self, state: &Self::State, step: impl FnMut(Self::Action, Self::State)) -> Result<()>;

    /// Whether states [choose among distributions](Labels::has_choices), whose steps are written
    /// `toss; prob 0.5; choice 1`. Otherwise all the steps of a state form one distribution.
    fn has_choices(&self) -> bool {
        false
    }

    /// The state as traces show it.
    fn show_state(&self, state: &Self::State) -> String {
        format!("{state:?}")
    }
}

/// A [`Model`] as an [`Lts`], whose states are computed and stored when a search reaches them.
pub struct OnTheFly<M: Model>(Generated<Serialised<M>>);

impl<M: Model> OnTheFly<M> {
    /// Explores nothing yet.
    pub fn new(model: M) -> Self {
        let labels = Labels::default().with_choices(model.has_choices());
        Self(Generated::new(Serialised { model, labels }))
    }

    /// The same, with the initial states listed as far as `limits` allow. Each search brings its own limits.
    pub fn with_limits(model: M, limits: &Limits) -> Self {
        let model = Self::new(model);
        // The first search tries again, and reports the error.
        model.0.initial_states_within(limits).ok();
        model
    }

    /// The state behind a number that this system gave out, as in a trace.
    pub fn state(&self, state: StateId) -> Result<M::State> {
        Codec::default().unpack(&self.0.words(state))
    }
}

impl<M: Model> Lts for OnTheFly<M> {
    fn initial_states(&self) -> Result<Vec<StateId>> {
        self.0.initial_states()
    }

    fn successors<'a>(&'a self, state: StateId, buffer: &'a mut Vec<Transition>) -> Result<&'a [Transition]> {
        self.0.successors(state, buffer)
    }

    fn for_each_successors(&self, states: &[StateId], limits: &Limits, visit: RowVisitor<'_>) -> Result<()> {
        self.0.for_each_successors(states, limits, visit)
    }

    fn labels(&self) -> &Labels {
        self.0.labels()
    }

    fn stored_states(&self) -> Option<usize> {
        self.0.stored_states()
    }

    fn encoding(&self) -> Option<StateEncoding<'_>> {
        self.0.encoding()
    }

    fn show_state(&self, state: StateId) -> String {
        self.0.show_state(state)
    }
}

struct Serialised<M> {
    model: M,
    labels: Labels,
}

impl<M: Model> Generator for Serialised<M> {
    type Workspace = (Codec, HashMap<M::Action, LabelId>);

    const RUNS_USER_CODE: bool = true;

    fn width(&self) -> Width {
        Width::Variable
    }

    fn labels(&self) -> &Labels {
        &self.labels
    }

    fn is_canonical(&self) -> bool {
        true
    }

    fn initial_states(&self, _: &Limits, steps: &mut StepBuffer) -> Result<()> {
        let mut codec = Codec::default();
        self.model.initial_states().iter().try_for_each(|state| codec.push(LabelId::default(), state, steps))
    }

    fn successors(&self, group: &Packed, local: &mut Self::Workspace, steps: &mut StepBuffer) -> Result<()> {
        steps.expand_each(group, |state, steps| {
            let (codec, labels) = local;
            let mut outcome = Ok(());
            self.model.successors(&codec.unpack(state)?, |action, target| {
                let label =
                    labels.entry(action).or_insert_with_key(|new| self.labels.intern(&new.to_string()));
                if let Err(error) = codec.push(*label, &target, steps) {
                    outcome = Err(error);
                }
            })?;
            outcome
        })
    }

    fn show_state(&self, state: &[u64]) -> String {
        Codec::default().unpack(state).map_or_else(|_| "?".to_owned(), |state| self.model.show_state(&state))
    }
}

/// Buffers for a state in serialised form. It is padded with zeros to whole words. That cannot make two states
/// equal, because no serialised form of a type is a prefix of another.
#[derive(Default)]
struct Codec {
    bytes: Vec<u8>,
    words: Vec<u64>,
}

impl Codec {
    fn push(&mut self, label: LabelId, state: &impl Serialize, steps: &mut StepBuffer) -> Result<()> {
        self.bytes.clear();
        postcard::to_io(state, &mut self.bytes).map_err(unsuitable)?;
        self.words.clear();
        append_words(&mut self.words, &self.bytes);
        steps.push(label, &self.words);
        Ok(())
    }

    fn unpack<S: DeserializeOwned>(&mut self, words: &[u64]) -> Result<S> {
        read_words(&mut self.bytes, words);
        Ok(postcard::from_bytes(&self.bytes).map_err(unsuitable)?)
    }
}

fn unsuitable(error: postcard::Error) -> Message {
    Message::error(format!("cannot store a state of the model: {error}"))
        .help("derive `Serialize` and `Deserialize` without attributes such as `flatten` or `untagged`")
}
