//! Random chains and regular formulas, against derivatives and dense elimination.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::{evidence, holds, model, probability};

const ACTIONS: [&str; 3] = ["a", "b", "c"];

/// By state: the action, the weight and the target of each transition.
type Chain = Vec<Vec<(usize, f64, usize)>>;

/// What is left to match, the next part last.
type Rest<'a> = Vec<&'a Paths>;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Paths {
    /// An action, or any other if not `true`.
    Step(usize, bool),
    Sequence(Vec<Paths>),
    Choice(Vec<Paths>),
    Star(Box<Paths>),
    /// The first if the state has the action, and else the second.
    If(usize, Box<[Paths; 2]>),
}

impl Paths {
    fn random(rng: &mut Rng, depth: u32) -> Self {
        let (action, kind) = (rng.usize(0..3), if depth == 0 { 0 } else { rng.u8(0..8) });
        let mut inner = || Self::random(rng, depth - 1);
        match kind {
            1..=3 => Self::Sequence(vec![inner(), inner()]),
            4 => Self::Choice(vec![inner(), inner()]),
            5 | 6 => Self::Sequence(vec![Self::Star(Box::new(inner())), inner()]),
            7 => Self::If(action, Box::new([inner(), inner()])),
            _ if rng.u8(0..12) == 0 => Self::Sequence(Vec::new()),
            _ => Self::Step(action, rng.bool()),
        }
    }

    fn text(&self) -> String {
        let joined = |parts: &[Self], with| parts.iter().map(Self::text).collect::<Vec<_>>().join(with);
        match self {
            Self::Step(action, is) => format!("({}{})", if *is { "" } else { "not " }, ACTIONS[*action]),
            Self::Sequence(parts) if parts.is_empty() => "nil".to_owned(),
            Self::Sequence(parts) => format!("({})", joined(parts, " . ")),
            Self::Choice(parts) => format!("({})", joined(parts, " | ")),
            Self::Star(body) => format!("({}*)", body.text()),
            // Two spellings of one condition, of which the second nests a `prob`.
            Self::If(0, both) => format!("if < a > true then {} end if", joined(&both[..], " else ")),
            Self::If(action, both) => {
                format!(
                    "if prob {} is > 0 end prob then {} end if",
                    ACTIONS[*action],
                    joined(&both[..], " else ")
                )
            }
        }
    }
}

/// All that `rests` become without a step, in a state with these transitions.
fn closure<'a>(rests: &BTreeSet<Rest<'a>>, transitions: &[(usize, f64, usize)]) -> BTreeSet<Rest<'a>> {
    let (mut all, mut pending) = (BTreeSet::new(), Vec::from_iter(rests.iter().cloned()));
    while let Some(mut rest) = pending.pop() {
        let next = if all.insert(rest.clone()) { rest.pop() } else { None };
        let starts: Vec<Rest<'a>> = match next {
            None | Some(Paths::Step(..)) => Vec::new(),
            Some(Paths::Sequence(parts)) => vec![parts.iter().rev().collect()],
            Some(Paths::Choice(parts)) => parts.iter().map(|part| vec![part]).collect(),
            Some(star @ Paths::Star(body)) => vec![Vec::new(), vec![star, body]],
            Some(Paths::If(action, both)) => {
                vec![vec![&both[usize::from(transitions.iter().all(|step| step.0 != *action))]]]
            }
        };
        pending.extend(starts.into_iter().map(|start| [rest.clone(), start].concat()));
    }
    all
}

/// The probability from each state.
fn naive(chain: &Chain, paths: &Paths) -> Vec<f64> {
    let mut vertices: Vec<_> = (0..chain.len()).map(|state| (state, BTreeSet::from([vec![paths]]))).collect();
    // For each vertex, whether it accepts, and its edges.
    let mut rows: Vec<(bool, Vec<(usize, f64)>)> = Vec::new();
    while let Some((state, rests)) = vertices.get(rows.len()).cloned() {
        let rests = closure(&rests, &chain[state]);
        let (accepts, total) =
            (rests.contains(&Vec::new()), chain[state].iter().map(|step| step.1).sum::<f64>());
        let edges = chain[state].iter().filter(|_| !accepts).map(|&(action, weight, target)| {
            let after = rests.iter().filter_map(|rest| match rest.split_last()? {
                (Paths::Step(wanted, is), after) if (*wanted == action) == *is => Some(after.to_vec()),
                _ => None,
            });
            let vertex = (target, after.collect());
            if !vertices.contains(&vertex) {
                vertices.push(vertex.clone());
            }
            (vertices.iter().position(|known| *known == vertex).unwrap(), weight / total)
        });
        rows.push((accepts, edges.collect()));
    }
    let count = rows.len();
    let mut can_accept: Vec<bool> = rows.iter().map(|row| row.0).collect();
    for vertex in (0..count).cycle().take(count * count) {
        can_accept[vertex] |= rows[vertex].1.iter().any(|&(next, _)| can_accept[next]);
    }
    let mut matrix = vec![vec![0.0; count + 1]; count];
    for (vertex, (accepts, edges)) in rows.iter().enumerate() {
        (matrix[vertex][vertex], matrix[vertex][count]) = (1.0, f64::from(*accepts));
        edges
            .iter()
            .filter(|_| can_accept[vertex])
            .for_each(|&(next, chance)| matrix[vertex][next] -= chance);
    }
    for pivot in 0..count {
        let known = matrix[pivot].clone();
        for other in (0..count).filter(|&other| other != pivot) {
            let factor = matrix[other][pivot] / known[pivot];
            (0..=count).for_each(|column| matrix[other][column] -= factor * known[column]);
        }
    }
    (0..chain.len()).map(|state| matrix[state][count] / matrix[state][state]).collect()
}

#[test]
fn probabilities_verdicts_and_evidence_agree_with_the_naive_twin() {
    let mut uncertain = 0;
    for seed in 0..1000 {
        let mut rng = Rng::with_seed(seed);
        let states = rng.usize(1..8);
        let mut row = |_| -> Vec<_> {
            let count = if rng.u8(0..12) == 0 { 0 } else { rng.usize(1..5) };
            (0..count)
                .map(|_| (rng.usize(0..3), f64::from(rng.u8(1..9)) / 8.0, rng.usize(0..states)))
                .collect()
        };
        let chain: Chain = (0..states).map(&mut row).collect();
        let line = |from, &(action, weight, to): &(usize, f64, usize)| {
            (from, format!("{}; prob {weight}", ACTIONS[action]), to)
        };
        let lines = (0..states).flat_map(|from| chain[from].iter().map(move |step| line(from, step)));
        let (model, paths) = (model(&lines.collect::<Vec<_>>()), Paths::random(&mut rng, 3));
        let (expected, text) = (naive(&chain, &paths), paths.text());

        let found = probability(&model, &text);
        assert!((found - expected[0]).abs() < 1e-9, "seed {seed}: {text}: {found} for {}", expected[0]);
        assert_eq!(
            (found == 0.0, found == 1.0),
            (expected[0] < 1e-11, expected[0] > 1.0 - 1e-11),
            "seed {seed}"
        );
        uncertain += usize::from(found > 0.0 && found < 1.0);

        let bound = rng.f64();
        let formula = format!("[ true . true ] prob {text} is > {bound} end prob");
        let mut reached = chain[0].iter().flat_map(|step| &chain[step.2]);
        let verdict = reached.all(|step| expected[step.2] > bound);
        assert_eq!(holds(&model, &formula), verdict, "seed {seed}: {formula}");
        assert_eq!(
            holds(&evidence(&model, &formula), &formula),
            verdict,
            "seed {seed}: evidence for {formula}"
        );
    }
    assert!(uncertain > 300, "only {uncertain} probabilities are neither 0 nor 1");
}
