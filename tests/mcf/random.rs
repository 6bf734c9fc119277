//! Random formulas with data agree with the naive evaluator, or are refused for an infinite quantifier.

use evaluator::{Logic, ParseOptions, Property};
use fastrand::Rng;

use crate::cluster::{compare_check, generated, holds, on_seeds};
use crate::naive::{Graph, Number, Tree, bag_text};
use crate::verdict;

const ACTIONS: [(char, usize); 5] = [('a', 1), ('a', 1), ('b', 1), ('c', 2), ('i', 0)];

#[derive(Clone, Default)]
struct Context {
    variables: usize,
    /// For each fixed point: whether it has a parameter, and whether it may be called here.
    fixpoints: Vec<(bool, bool)>,
    is_action: bool,
}

fn bag<T>(random: &mut Rng, mut argument: impl FnMut(&mut Rng) -> T) -> Vec<(char, Vec<T>)> {
    let size = random.choice([0, 1, 1, 1, 1, 1, 1, 2, 2]).unwrap();
    let mut action = |_| {
        let (name, arity) = random.choice(ACTIONS).unwrap();
        (name, (0..arity).map(|_| argument(random)).collect())
    };
    (0..size).map(&mut action).collect()
}

fn number(random: &mut Rng, variables: usize) -> Number {
    match random.u8(..16) {
        _ if variables == 0 => Number::Literal(random.usize(..4)),
        0..3 => Number::Literal(random.usize(..4)),
        3 => Number::Next(random.usize(..variables)),
        4..10 => Number::Variable(variables - 1),
        _ => Number::Variable(random.usize(..variables)),
    }
}

fn regular(random: &mut Rng, depth: usize, context: &Context) -> Box<Tree> {
    match random.u8(..8) {
        choice @ 0..2 if depth > 0 => {
            let sign = [".", "+"][usize::from(choice)];
            Tree::Infix(sign, regular(random, depth - 1, context), regular(random, depth - 1, context)).into()
        }
        2 if depth > 0 => Tree::Star(regular(random, depth - 1, context)).into(),
        choice => formula(
            random,
            usize::from(choice % 3),
            &Context { is_action: true, fixpoints: Vec::new(), ..*context },
        ),
    }
}

fn formula(random: &mut Rng, depth: usize, context: &Context) -> Box<Tree> {
    let Context { variables, is_action, .. } = *context;
    let negated =
        Context { fixpoints: context.fixpoints.iter().map(|&(has, may)| (has, !may)).collect(), ..*context };
    let callable =
        random.choice(Vec::from_iter((0..context.fixpoints.len()).filter(|&at| context.fixpoints[at].1)));
    Box::new(match if depth == 0 { random.u8(..5) } else { random.u8(5..18) } {
        0 => Tree::Compare(
            random.choice(["==", "!=", "<", ">="]).unwrap(),
            number(random, variables),
            number(random, variables),
        ),
        1 => Tree::Truth(random.bool()),
        2..5 | 13.. if is_action => Tree::Actions(bag(random, |random| number(random, variables))),
        2..4 if let Some(at) = callable => {
            Tree::Call(at, context.fixpoints[at].0.then(|| number(random, variables)))
        }
        2..5 => Tree::Modality(random.bool(), regular(random, 0, context), Tree::Truth(random.bool()).into()),
        5 => Tree::Not(formula(random, depth - 1, &negated)),
        6..10 => {
            let sign = random.choice(["&&", "||", "=>"]).unwrap();
            let left = random.usize(..depth);
            Tree::Infix(
                sign,
                formula(random, left, if sign == "=>" { &negated } else { context }),
                formula(random, depth - 1, context),
            )
        }
        10..13 if variables < 3 => {
            let inner = Context { variables: variables + 1, ..context.clone() };
            Tree::Quantifier(
                random.bool(),
                random.usize(..4) / 3,
                formula(random, depth - usize::from(!is_action), &inner),
            )
        }
        10..13 if is_action => Tree::Truth(true),
        13..15 if context.fixpoints.len() < 2 => {
            let first = (variables < 3 && random.bool()).then(|| number(random, variables));
            let mut inner =
                Context { variables: variables + usize::from(first.is_some()), ..context.clone() };
            inner.fixpoints.push((first.is_some(), true));
            Tree::Fixpoint(random.bool(), first, formula(random, depth - 1, &inner))
        }
        _ => Tree::Modality(random.bool(), regular(random, 2, context), formula(random, depth - 1, context)),
    })
}

/// A graph, its `.aut` text, and a formula.
fn case(seed: u64) -> (Graph, String, Tree) {
    let (random, states) = (&mut Rng::with_seed(seed), 3);
    let mut edge =
        |_| (random.usize(..states), bag(random, |random| random.usize(..3)), random.usize(..states));
    let mut graph = Graph { states, edges: (0..9).map(&mut edge).collect() };
    let mut model = format!("des (0,{},{states})\n", graph.edges.len());
    for (from, label, to) in &mut graph.edges {
        let text =
            bag_text(label.iter().map(|(name, all)| (*name, all.iter().map(usize::to_string).collect())));
        model += &format!("({from},\"{text}\",{to})\n");
        label.sort();
    }
    let body = formula(random, 1 + seed as usize % 4, &Context { variables: 1, ..Context::default() });
    (graph, model, Tree::Quantifier(random.bool(), 0, body))
}

#[test]
fn random_formulas_agree_with_the_definitions() {
    let rounds: u64 = std::env::var("MCF_ROUNDS").map_or(1500, |rounds| rounds.parse().unwrap());
    let mut verdicts = [0; 2];
    for seed in 0..rounds {
        let (graph, model, tree) = case(seed);
        let (text, specification) =
            (tree.text(0, 0), ["", "act a, b: Nat; c: Nat # Nat; i;"][seed as usize / 4 % 2]);
        match verdict(&model, specification, &text) {
            Ok(found) => {
                assert_eq!(
                    found,
                    tree.holds(&graph, &Vec::new(), &[], &[]) & 1 == 1,
                    "seed {seed}: {text}\n{model}"
                );
                verdicts[usize::from(found)] += 1;
            }
            Err(error) => {
                // Where only equality tells the values of one sort apart, there is always a verdict.
                let may_fail = [" < ", " >= ", " mod ", "Pos"].iter().any(|part| text.contains(part));
                assert!(may_fail && error.contains("cannot be made finite"), "seed {seed}: {text}\n{error}");
            }
        }
    }
    assert!(verdicts.iter().all(|&count| count > rounds / 4), "{verdicts:?}");
}

#[test]
fn several_workers_agree_with_one_process() {
    let share = on_seeds(25, |cluster, seed| {
        let (_, model, tree) = case(seed);
        let text = tree.text(0, 0);
        let parse = || Property::parse_in(Logic::Mcf, "p.mcf", &text, &ParseOptions::default()).unwrap();
        holds(
            &compare_check(cluster, &format!("seed {seed}: {text}\n{model}"), || {
                (generated(&model), parse())
            })
            .0,
        )
    });
    assert!((0.2..0.8).contains(&share), "{share}");
}
