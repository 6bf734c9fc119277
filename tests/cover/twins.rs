//! Random nets and channel systems, against simulators that share nothing with the importers.

use evaluator::automaton::Run;
use evaluator::cover::{Format, Verdict};
use evaluator::data::Value;
use fastrand::Rng;

use crate::{cases, decide, reachable};

const PLACES: usize = 5;

type Marking = [i64; PLACES];

struct Transition {
    guard: Marking,
    /// By place: the places whose sum it gets, and what is added to that.
    updates: [(Vec<usize>, i64); PLACES],
}

impl Transition {
    fn random(rng: &mut Rng) -> Self {
        let (mut guard, mut updates) = ([0; PLACES], std::array::from_fn(|place| (vec![place], 0)));
        for _ in 0..rng.usize(1..3) {
            let (from, to) = (rng.usize(..PLACES), rng.usize(..PLACES));
            guard[from] += i64::from(rng.u8(..8) > 0);
            updates[from].1 -= 1;
            updates[to].1 += if rng.u8(..8) == 0 { 2 } else { 1 };
        }
        if rng.u8(..3) == 0 {
            let (moved, _) = std::mem::take(&mut updates[rng.usize(..PLACES)]);
            updates[rng.usize(..PLACES)].0.extend(moved.into_iter().filter(|_| rng.u8(..4) > 0));
        }
        Self { guard, updates }
    }

    fn fire(&self, marking: &Marking) -> Option<Marking> {
        let next = self
            .updates
            .each_ref()
            .map(|(sum, more)| sum.iter().map(|&place| marking[place]).sum::<i64>() + more);
        (covers(marking, &self.guard) && covers(&next, &[0; PLACES])).then_some(next)
    }

    fn text(&self) -> String {
        let update = |(place, (sum, more)): (usize, &(Vec<usize>, i64))| {
            format!(
                "p{place}' = 0{} {more:+}",
                sum.iter().map(|place| format!(" + p{place}")).collect::<String>()
            )
        };
        // The source of a transfer needs no update to be emptied.
        let is_implied = |&(place, (sum, more)): &(usize, &(Vec<usize>, i64))| {
            sum.is_empty() && *more == 0 && self.updates.iter().any(|(sum, _)| sum.contains(&place))
        };
        let updates: Vec<_> =
            self.updates.iter().enumerate().filter(|update| !is_implied(update)).map(update).collect();
        format!("{} -> {};\n", at_least(&self.guard), updates.join(", "))
    }
}

fn covers(marking: &Marking, least: &Marking) -> bool {
    marking.iter().zip(least).all(|(count, least)| count >= least)
}

fn at_least(least: &Marking) -> String {
    let bounds: Vec<_> =
        least.iter().enumerate().map(|(place, count)| format!("p{place} >= {count}")).collect();
    bounds.join(", ")
}

/// The counterexample to the file `text`, or `None` if that is safe.
fn refute(format: Format, text: &str) -> Option<Run> {
    match decide(&format.parse("random", text).unwrap().model, &[]).unwrap() {
        Verdict::True(_) => None,
        Verdict::False(counterexample) => Some(counterexample.run),
        Verdict::Unknown(reason) | Verdict::Undefined(reason, _) => panic!("{reason}\n{text}"),
    }
}

#[test]
fn nets_agree_with_forward_exploration() {
    compare_nets(cases(300), 1);
}

/// The backward search does not get that far in its first turn, so the forward one finds the runs.
#[test]
fn nets_with_far_targets_agree_with_forward_exploration() {
    compare_nets(cases(24), 40);
}

/// Each target asks for a multiple of `tokens` on its places.
fn compare_nets(count: u64, tokens: i64) {
    let mut safe = 0;
    for seed in 0..count {
        let mut rng = Rng::with_seed(seed);
        let transitions: Vec<_> = (0..rng.usize(2..7)).map(|_| Transition::random(&mut rng)).collect();
        let mut target = [0; PLACES];
        (0..rng.usize(1..4)).for_each(|_| target[rng.usize(1..PLACES)] += tokens);
        let rules: String = transitions.iter().map(Transition::text).collect();
        let text = format!(
            "vars p0 p1 p2 p3 p4 rules\n{rules}init p0 >= 1, p1 = 1, p2 = 0, p3 = 0, p4 = 0 target {}",
            at_least(&target)
        );
        let Some(run) = refute(Format::Spec, &text) else {
            let starts = (1..5).map(|size| [size, 1, 0, 0, 0]).collect();
            let states = reachable(starts, 300, |marking| {
                transitions.iter().filter_map(|rule| rule.fire(marking)).collect()
            });
            assert!(!states.iter().any(|marking| covers(marking, &target)), "{text}");
            safe += 1;
            continue;
        };
        let start = [run.states()[0][0].number().unwrap() as i64, 1, 0, 0, 0];
        let fire = |marking, name: &str| transitions[name[1..].parse::<usize>().unwrap() - 1].fire(&marking);
        assert!(
            start[0] >= 1 && run.actions().try_fold(start, fire).is_some_and(|end| covers(&end, &target)),
            "{text}"
        );
    }
    assert!((count / 5..count * 9 / 10).contains(&safe), "{safe}");
}

/// The states of two automata, and the contents of two channels.
type Configuration = ([usize; 2], [Vec<usize>; 2]);

struct Move {
    owner: usize,
    from: usize,
    to: usize,
    channel: usize,
    sends: bool,
    message: usize,
}

impl Move {
    fn take(&self, (states, channels): &Configuration) -> Option<Configuration> {
        let (mut states, mut channels) = (*states, channels.clone());
        (std::mem::replace(&mut states[self.owner], self.to) == self.from).then_some(())?;
        let channel = &mut channels[self.channel];
        if self.sends {
            channel.push(self.message);
        } else if channel.is_empty() || channel.remove(0) != self.message {
            return None;
        }
        Some((states, channels))
    }
}

fn successors(moves: &[Move], configuration: &Configuration) -> Vec<Configuration> {
    let positions = (0..2)
        .flat_map(|channel| (0..configuration.1[channel].len()).map(move |position| (channel, position)));
    let losses = positions.map(|(channel, position)| {
        let mut next = configuration.clone();
        next.1[channel].remove(position);
        next
    });
    moves.iter().filter_map(|step| step.take(configuration)).chain(losses).collect()
}

/// Each configuration of `run`, whose variables are found by their names.
fn configurations(run: &Run) -> Vec<Configuration> {
    let model = run.instance().model();
    let digit = |value: &Value| value.to_string().trim_start_matches('m').parse().unwrap();
    let read = |state: &Vec<Value>| {
        let find = |name: &str| {
            let is_named = |declared: &evaluator::automaton::StateVariable| {
                model.definitions.variable(declared.variable).name == name
            };
            model.state.iter().position(is_named).map(|position| &state[position])
        };
        let contents = |name| find(name).iter().flat_map(|channel| channel.elements()).map(digit).collect();
        (["a0", "a1"].map(|name| digit(find(name).unwrap())), ["channel0", "channel1"].map(contents))
    };
    run.states().iter().map(read).collect()
}

#[test]
fn lossy_channel_systems_agree_with_forward_exploration() {
    let (count, mut safe) = (cases(300), 0);
    for seed in 0..count {
        let mut rng = Rng::with_seed(seed);
        let mut text = "scm random: nb_channels = 2; lossy: 0, 1 parameters: real m0; real m1;\n".to_owned();
        let mut moves = Vec::new();
        for owner in 0..2 {
            text += &format!("automaton a{owner}: initial: 0\n");
            for from in 0..4 {
                text += &format!("state {from}:\n");
                for to in [(from + 1) % 4, rng.usize(..=from)] {
                    let (channel, sends, message) = (rng.usize(..2), rng.bool(), rng.usize(..2));
                    text += &format!(
                        "to {to}: when true, {channel} {} m{message};\n",
                        if sends { '!' } else { '?' }
                    );
                    moves.push(Move { owner, from, to, channel, sends, message });
                }
            }
        }
        let bad = [rng.usize(1..4), rng.usize(1..4)];
        text += &format!("bad_states: (automaton a0: in {}: true automaton a1: in {}: true)", bad[0], bad[1]);
        let Some(run) = refute(Format::Scm, &text) else {
            let states = reachable(vec![Configuration::default()], 300, |state| successors(&moves, state));
            assert!(states.iter().all(|(states, _)| *states != bad), "{text}");
            safe += 1;
            continue;
        };
        let path = configurations(&run);
        assert!(path[0] == Configuration::default() && path[path.len() - 1].0 == bad, "{text}");
        assert!(path.windows(2).all(|pair| successors(&moves, &pair[0]).contains(&pair[1])), "{text}");
    }
    assert!((count / 5..count * 4 / 5).contains(&safe), "{safe}");
}
