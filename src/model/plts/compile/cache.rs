//! When to compile, when to compile again, and when to say that the interpreter does the work.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::base::message::Message;
use crate::model::plts::Instance;
use crate::model::plts::layout::StateLayout;

/// A model that takes less than this to interpret is never compiled.
const FIRST_WAIT: Duration = Duration::from_micros(200);

/// The steps that an action or a condition may take to compile. Each attempt that runs out is followed by one with the next number.
pub(super) const FUELS: [usize; 3] = [1 << 21, 1 << 23, 1 << 25];

/// The user is told once the interpreter has taken this long on states that no code will take.
const SLOW: Duration = Duration::from_secs(2);

/// What a compilation gives.
pub trait Code {
    /// Whether it leaves out a part for which there was too little fuel.
    fn lacks_fuel(&self) -> bool {
        false
    }
}

/// Whether the actions and conditions of an instance are compiled or interpreted. The results are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Execution {
    /// Interpret at first, and compile once that has taken long enough to pay off.
    #[default]
    Adaptive,
    /// Compile before the first state, and whenever the layout has grown. The interpreter still takes the
    /// states that the code declines, such as those with a run-time error.
    Compiled,
    /// Never compile.
    Interpreted,
}

/// The newest code, which threads share.
///
/// With [`Execution::Adaptive`], a compilation waits until the interpreter has run for as long as the previous
/// compilation took. So compiling never dominates, however often the layout grows.
pub struct CodeCache<C> {
    pub execution: Execution,
    version: Mutex<Version<C>>,
}

struct Version<C> {
    code: Option<Arc<C>>,
    /// The generation of the layout for which a compilation was last tried.
    generation: Option<usize>,
    /// How much longer the interpreter has to run before the next compilation.
    wait: Duration,
    /// The position in [`FUELS`] for the next compilation.
    effort: usize,
    /// Whether the last compilation ran out of fuel, and there is more to be had.
    may_retry: bool,
    /// Whether it has given no code even with the most fuel.
    is_hopeless: bool,
    /// When the last compilation ended, and how long the interpreter has run since on states that fit its layout.
    declined: (Instant, Duration),
}

impl<C: Code> CodeCache<C> {
    pub fn new(execution: Execution) -> Self {
        let declined = (Instant::now(), Duration::ZERO);
        let version = Version {
            code: None,
            generation: None,
            wait: FIRST_WAIT,
            effort: 0,
            may_retry: false,
            is_hopeless: false,
            declined,
        };
        Self { execution, version: Mutex::new(version) }
    }

    /// The code to use for the next states, if it differs from `current`. `interpreted` is the time that the
    /// interpreter took on the previous states, if it ran at all. `compile` gets the fuel and the old code, and
    /// fails if the fuel runs out. `slowness` gives the warning that the interpreter does much of the work.
    pub fn newer(
        &self,
        current: Option<&Arc<C>>,
        interpreted: Option<Duration>,
        instance: &Instance,
        compile: impl FnOnce(&StateLayout, usize, Option<&C>) -> Option<C>,
        slowness: impl FnOnce(Option<&C>) -> Message,
    ) -> Option<Arc<C>> {
        let waited = match self.execution {
            Execution::Adaptive => interpreted?,
            Execution::Compiled => Duration::MAX,
            Execution::Interpreted => return None,
        };
        let (version, layout) =
            (&mut *self.version.lock().unwrap_or_else(PoisonError::into_inner), instance.layout());
        if version.is_hopeless || (version.generation == Some(layout.generation) && !version.may_retry) {
            let (since, declined) = &mut version.declined;
            *declined += interpreted.unwrap_or_default();
            if *declined >= SLOW && *declined >= since.elapsed() / 4 {
                let code = version.code.as_deref().filter(|_| !version.is_hopeless);
                instance.slowness.get_or_init(|| slowness(code));
            }
        } else {
            version.wait = version.wait.saturating_sub(waited);
            if version.wait.is_zero() {
                let start = Instant::now();
                let outcome = compile(&layout, FUELS[version.effort], version.code.as_deref());
                version.record(outcome, layout.generation, start);
            }
        }
        version.code.clone().filter(|code| !current.is_some_and(|current| Arc::ptr_eq(current, code)))
    }
}

impl<C: Code> Version<C> {
    /// Notes a compilation that began at `start`. If it has failed, the old code still serves the smaller states.
    fn record(&mut self, outcome: Option<C>, generation: usize, start: Instant) {
        (self.generation, self.wait) = (Some(generation), start.elapsed());
        self.may_retry = outcome.as_ref().is_none_or(C::lacks_fuel) && self.effort + 1 < FUELS.len();
        self.is_hopeless = outcome.is_none() && !self.may_retry;
        if self.may_retry {
            (self.effort, self.wait) = (self.effort + 1, self.wait * (FUELS[1] / FUELS[0]) as u32);
        }
        self.code = outcome.map(Arc::new).or(self.code.take());
        self.declined = (Instant::now(), Duration::ZERO);
    }
}
