//! Random safety properties on one finite instance, against the ordinary checker.

use evaluator::automaton::Model;
use evaluator::cover::{Claim, Verdict, cover};
use evaluator::{CheckOptions, Limits, ParseOptions, Property, check};
use fastrand::Rng;

use crate::cases;

const STORE: &str = "automaton Store is
  var free: nat := 2, held: bag of 0 ... 1 := {}
  action put (d: 0 ... 1) pre free > 0 eff free -= 1; held += {d}
  action get (d: 0 ... 1) pre d isin held eff free += 1; held -= {d}
  hidden action spoil pre 1 isin held eff held := held - {1} + {0}
end automaton";

/// `F` stands for a formula and `R` for a regular one. The first of each ends the recursion.
const FORMULAS: &[&str] = &[
    "[ R . R . R ] false",
    "[ R ] (F)",
    "(F) and (F)",
    "not < R . R . R > (k = 0)",
    "(k = 1) or (F)",
    "if k = 0 then F else F end if",
    "forall k:nat among { 0 ... 1 } . (F)",
    "[ R . { get ?k:nat } ] (F)",
    "nu X (c:nat := 0) . ([ { put !k } ] ((c < 2) and X (c + 1)) and [ R ] X (k))",
];
const REGULARS: &[&str] = &[
    "{ put !k }",
    "{ get !k }",
    "'get.*'",
    "tau",
    "(not { put ... })",
    "true",
    "(R . R)",
    "(R | R)",
    "(R)*",
    "((R)* | (R)*)",
    "(R) {2}",
];

fn random(rng: &mut Rng, templates: &[&str], depth: u32) -> String {
    let template = templates[if depth == 0 { 0 } else { rng.usize(..templates.len()) }];
    let expand = |letter| match letter {
        'F' => random(rng, FORMULAS, depth - 1),
        'R' => random(rng, REGULARS, if templates == REGULARS { depth - 1 } else { 2 }),
        other => other.to_string(),
    };
    template.chars().map(expand).collect()
}

#[test]
fn safety_properties_get_the_verdict_of_the_ordinary_checker() {
    let (model, limits) = (Model::parse("store.plts", STORE).unwrap(), Limits::default());
    let (lts, count, mut holding) = (model.instantiate(&[]).unwrap().explore(&limits), cases(150), 0);
    for seed in 0..count {
        let text = format!(
            "let k:nat := {} in {} end let",
            seed % 2,
            random(&mut Rng::with_seed(seed), FORMULAS, 2)
        );
        let property = Property::parse("-e", &text, &ParseOptions::default()).unwrap();
        let expected = check(&*lts, &property, &CheckOptions::default()).unwrap().verdict;
        match (cover(&model, Claim::Property(&property), &[], &limits).unwrap(), expected) {
            (Verdict::True(_), evaluator::Verdict::True) => holding += 1,
            (Verdict::False(_), evaluator::Verdict::False) => {}
            (_, expected) => panic!("{text} is {expected:?}"),
        }
    }
    assert!((count / 8..count * 7 / 8).contains(&holding), "{holding}");
}

/// Each choice doubles the ways to reach the last step without a step.
#[test]
fn a_row_of_optional_parts_is_unfolded_once() {
    let model = Model::parse("store.plts", STORE).unwrap();
    for (last, holds) in [("{ get !0 }", false), ("{ get !2 }", true)] {
        let text = format!("[ {} {last} ] false", "({ put !0 }* | { put !1 }*) . ".repeat(50));
        let property = Property::parse("-e", &text, &ParseOptions::default()).unwrap();
        match cover(&model, Claim::Property(&property), &[], &Limits::default()).unwrap() {
            Verdict::True(_) => assert!(holds),
            Verdict::False(_) => assert!(!holds),
            _ => panic!("no verdict for {last}"),
        }
    }
}
