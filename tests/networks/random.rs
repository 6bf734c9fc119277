//! The lazy product beside the naive one, on random networks.

use evaluator::lts::{summarise, write_aut};
use evaluator::{CheckOptions, Explicit, Lts, ParseOptions, Property, Verdict, check};
use fastrand::Rng;

use crate::cluster::{compare_check, compare_summary, on_seeds};
use crate::naive::{Behaviour, Element, Selection};
use crate::{Folder, explore, families};

const GATES: [&str; 3] = ["a", "b", "c"];
const LABELS: [&str; 5] = ["a", "b", "c", "a !1", "b !1"];

/// Makes a behaviour together with its text.
struct Author<'a> {
    rng: Rng,
    folder: &'a Folder,
    components: usize,
    /// Each state of a component may also offer nearly so many values on a gate.
    values: usize,
}

fn joined<T>(items: &[T], separator: &str, show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(separator)
}

fn list(elements: &[Element]) -> String {
    joined(elements, ", ", |(name, degree)| degree.map_or(format!("{name:?}"), |n| format!("{name:?} # {n}")))
}

impl Author<'_> {
    fn several<T>(&mut self, count: std::ops::Range<usize>, make: impl Fn(&mut Self) -> T) -> Vec<T> {
        (0..self.rng.usize(count)).map(|_| make(self)).collect()
    }

    fn name(&mut self, by_gate: bool) -> String {
        self.rng.choice(if by_gate { &GATES[..] } else { &LABELS }).unwrap().to_string()
    }

    fn elements(&mut self, by_gate: bool) -> Vec<Element> {
        self.several(0..3, |author| (author.name(by_gate), author.rng.bool().then(|| author.rng.usize(0..4))))
    }

    fn component(&mut self) -> (Behaviour, String) {
        let states = self.rng.usize(1..4);
        let mut edges = self.several(2 * states..3 * states + 2, |author| {
            let label = match author.rng.u8(..12) {
                0 => "i".into(),
                1 => "exit".into(),
                _ => author.name(false),
            };
            (author.rng.usize(..states), label, author.rng.usize(..states))
        });
        for state in 0..if self.values > 0 { states } else { 0 } {
            let (gate, odds) = (self.name(true), self.rng.choice([1, 9]).unwrap());
            for value in 0..self.values {
                let edge = (state, format!("{gate} !{value}"), self.rng.usize(..states));
                edges.extend((self.rng.u8(..10) < odds).then_some(edge));
            }
        }
        let lines = joined(&edges, "\n", |edge| format!("{edge:?}"));
        let name = format!("c{}.aut", self.components);
        self.components += 1;
        self.folder.write(&name, format!("des (0, {}, {states})\n{lines}", edges.len()));
        (Behaviour::Component(edges), name)
    }

    fn behaviour(&mut self, depth: u32) -> (Behaviour, String) {
        if depth == 0 || self.components >= 5 {
            return self.component();
        }
        let by_gate = self.rng.bool();
        match self.rng.u8(..9) {
            kind @ 0..4 => self.unary(kind, by_gate, depth),
            4 | 5 => self.par(by_gate, depth),
            6 => self.vectors(by_gate, depth),
            _ => {
                let ((left, first), (right, second)) = (self.behaviour(depth - 1), self.behaviour(depth - 1));
                let global =
                    (self.rng.u8(..4) > 0).then(|| self.several(0..3, |author| (author.name(true), None)));
                let operator = match global.as_deref() {
                    None => "||".into(),
                    Some([]) => "|||".into(),
                    Some(gates) => format!("|[{}]|", list(gates)),
                };
                let branches = vec![(Vec::new(), left), (Vec::new(), right)];
                (Behaviour::Par { by_gate: true, global, branches }, format!("({first} {operator} {second})"))
            }
        }
    }

    fn unary(&mut self, kind: u8, by_gate: bool, depth: u32) -> (Behaviour, String) {
        let (body, text) = self.behaviour(depth - 1);
        let (body, mode) = (Box::new(body), if by_gate { "gate" } else { "total" });
        let all_but = self.rng.u8(..4) == 0;
        let names = self.several(0..3, |author| author.name(by_gate));
        let head = format!(
            "{} {}",
            if all_but { "all but" } else { "" },
            joined(&names, ",", |name| format!("{name:?}"))
        );
        let selection = Selection { by_gate, all_but, names };
        match kind {
            0 => (Behaviour::Hide(selection, body), format!("{mode} hide {head} in {text} end hide")),
            1 => (Behaviour::Cut(selection, body), format!("{mode} cut {head} in {text} end cut")),
            2 => {
                let pairs = self.several(1..3, |author| (author.name(by_gate), author.name(by_gate)));
                let head = joined(&pairs, ", ", |(old, new)| format!("{old:?} -> {new:?}"));
                (
                    Behaviour::Rename { by_gate, pairs, body },
                    format!("{mode} rename {head} in {text} end rename"),
                )
            }
            _ => {
                let mut chain = ["a", "b", "c", "i"].map(String::from).to_vec();
                self.rng.shuffle(&mut chain);
                chain.truncate(self.rng.usize(2..5));
                let text = format!("prio {} in {text} end prio", chain.join(" > "));
                (Behaviour::Prio(chain, body), text)
            }
        }
    }

    fn par(&mut self, by_gate: bool, depth: u32) -> (Behaviour, String) {
        let global = (self.rng.u8(..6) > 0).then(|| self.elements(by_gate));
        let branches = self.several(2..5, |author| (author.elements(by_gate), author.behaviour(depth - 1)));
        let text = format!(
            "{} par {} in {} end par",
            if by_gate { "" } else { "label" },
            global.as_deref().map_or("all".into(), list),
            joined(&branches, " || ", |(interface, (_, text))| format!("{} -> {text}", list(interface))),
        );
        let branches = branches.into_iter().map(|(interface, (operand, _))| (interface, operand)).collect();
        (Behaviour::Par { by_gate, global, branches }, text)
    }

    fn vectors(&mut self, by_gate: bool, depth: u32) -> (Behaviour, String) {
        let (operands, texts): (Vec<_>, Vec<_>) =
            self.several(1..4, |author| author.behaviour(depth - 1)).into_iter().unzip();
        let vectors = self.several(2..8, |author| {
            let mover = author.rng.usize(..texts.len());
            let entries =
                (0..texts.len()).map(|k| (k == mover || author.rng.bool()).then(|| author.name(by_gate)));
            (
                entries.collect::<Vec<_>>(),
                if author.rng.u8(..8) == 0 { "i".into() } else { author.name(by_gate) },
            )
        });
        let head = joined(&vectors, ",\n", |(entries, result)| {
            let entry =
                |entry: &Option<String>| entry.as_ref().map_or("_".into(), |name| format!("{name:?}"));
            format!("{} -> {result:?}", joined(entries, " * ", entry))
        });
        let text = format!(
            "{} par using {head} in {} end par",
            if by_gate { "gate" } else { "label" },
            texts.join(" || ")
        );
        (Behaviour::Vectors { by_gate, vectors, operands }, text)
    }
}

/// The text of a random network, whose components are written to `folder`.
pub fn network(folder: &Folder, seed: u64, depth: u32) -> String {
    Author { rng: Rng::with_seed(seed), folder, components: 0, values: 0 }.behaviour(depth).1
}

pub fn holds(model: &dyn Lts, property: &Property) -> bool {
    matches!(check(model, property, &CheckOptions::default()).unwrap().verdict, Verdict::True)
}

fn properties() -> [Property; 3] {
    ["[ true* ] < true > true", "< true* . \"a\" . tau* . \"b\" > @", "mu X . [ not { b ?any } ] X"]
        .map(|text| Property::parse("test", text, &ParseOptions::default()).unwrap())
}

#[test]
fn several_workers_agree_with_one_process() {
    let rich = on_seeds(10, |cluster, seed| {
        let folder = Folder::new();
        let text = network(&folder, seed, 2);
        let (open, case) = (|| folder.open(&text).unwrap(), format!("seed {seed}: {text}"));
        compare_check(cluster, &case, || (open(), properties()[seed as usize % 3].clone())).0.unwrap();
        compare_summary(cluster, &case, open)
    });
    assert!(rich > 0.05, "{rich}");
}

#[test]
fn the_lazy_product_is_the_naive_one_and_checks_like_its_file() {
    let properties = properties();
    let (folder, mut rich) = (Folder::new(), 0);
    for seed in 0..1000 {
        let mut author = Author { rng: Rng::with_seed(seed), folder: &folder, components: 0, values: 0 };
        let (behaviour, text) = author.behaviour(1 + seed as u32 % 3);
        let Some(expected) = behaviour.graph(author.components, 100) else { continue };
        let network = folder.open(&text).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let verdicts = properties.each_ref().map(|property| holds(&*network, property));
        assert_eq!(explore(&*network), expected, "seed {seed}: {text}");

        let mut file = Vec::new();
        write_aut(&*network, &mut file, &Default::default()).unwrap();
        let file = Explicit::parse("product", str::from_utf8(&file).unwrap(), &Default::default()).unwrap();
        assert_eq!(
            properties.each_ref().map(|property| holds(&file, property)),
            verdicts,
            "seed {seed}: {text}"
        );
        rich += usize::from(expected.len() > 3);
    }
    assert!(rich > 150, "only {rich} products had more than three states");
}

#[test]
fn a_wide_state_has_the_same_transitions_once_it_has_an_index() {
    let folder = Folder::new();
    for seed in 0..150 {
        let mut author = Author { rng: Rng::with_seed(seed), folder: &folder, components: 0, values: 45 };
        let (behaviour, text) = author.behaviour(1 + seed as u32 % 2);
        let Some(expected) = behaviour.graph(author.components, 30) else { continue };
        let network = folder.open(&text).unwrap();
        let initial = network.initial_states().unwrap()[0];
        let first_steps = || network.successors(initial, &mut Vec::new()).unwrap().to_vec();
        let scanned = first_steps();
        assert!((0..5).all(|_| first_steps() == scanned), "seed {seed}: {text}");
        assert_eq!(explore(&*network), expected, "seed {seed}: {text}");
    }
}

#[test]
fn the_philosophers_as_a_network_are_the_benchmark_family() {
    let folder = Folder::new();
    let recipe: families::Recipe = "philosophers --n 7".parse().unwrap();
    let (network, file) = (folder.write("table.exp", ""), folder.write("table.aut", ""));
    recipe.write_network(&network).unwrap();
    recipe.build().write(std::fs::File::create(&file).unwrap()).unwrap();
    let [network, file] = [network, file].map(|path| {
        summarise(&*evaluator::lts::open(&path, &Default::default()).unwrap(), &Default::default()).unwrap()
    });
    assert_eq!(network, file);
}
