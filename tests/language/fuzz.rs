//! Mutated formulas get a property or a located error, never a panic.
//! Set `EVALUATOR_FUZZ_CASES` for a longer run.

use evaluator::{Error, ParseOptions, Property, Stage};
use fastrand::Rng;

use crate::{cadp, constants};

const SEEDS: [&str; 8] = [
    "[ true * . { cmd ? i : nat where i < n } ] forall j : nat among { i + 1 ... n - 1 } . ( j <> 2 ) implies < ( not { rec ! j } ) + > @",
    "nu Y ( c , d : nat := 0 ) . ( [ a ] ( c < 8 and Y ( c + 1 , d ) ) and ([[ b ]] -| xor false) or << c ? >> mu X . X )",
    "library standard.mcl , ctl.mcl end_library macro M ( x , y ) = x . y end_macro NEVER ( M ( a , 'b\\(.*\\)' # \"c\" ) ) and AF ( true )",
    "< loop ( s : nat := 0 ) : ( t : int ) in { G ? x : nat ... ? 1 | - 2 } . continue ( s ^ x ) | tau . exit ( - s ) end loop > ( t = 5 )",
    "< for k : nat from 1 to 3 step 2 do a { k , } end for . while < a > true do b { ... 2 } end while . repeat nil until true end repeat > true",
    "case n in 0 | 1 -> @ ( a ) | x : nat where x isin insert ( 1 , empty ) -> false | any of nat -> if true then true elsif false then true end if end case",
    "[ choice b : bool in case b is true -> export ( x : real := 1.5 ) | any -> { ? x : real } end case end choice ] let s : string := string ( x ) in nth ( s , 1 ) = 'a' end let",
    "(* é *) exists x : int among { - 1 ... 1 } . < if x % 2 = 0 then a implies b else let y : int := x of int in { G ! y ! 1 / 0 } end let end if > true",
];

const ODDITIES: [&str; 12] =
    ["\"", "'", "\\", "(*", "é", "\u{a0}", "\0", "\r\n", "&&", "99999999999999999999", "1e999", "\"\\x\""];

fn mutant(rng: &mut Rng, vocabulary: &[&str]) -> String {
    let mut words: Vec<&str> = SEEDS[rng.usize(..SEEDS.len())].split(' ').collect();
    for _ in 0..rng.usize(1..4) {
        let (at, other) = (rng.usize(..words.len()), rng.usize(..words.len()));
        let word = vocabulary[rng.usize(..vocabulary.len())];
        match rng.u8(..6) {
            0 => words.insert(at, word),
            1 => words[at] = word,
            2 => words[at] = "",
            3 => words.swap(at, other),
            4 => words.truncate(at + 1),
            _ => drop(words.splice(at..at, words[other..words.len().min(other + 6)].to_vec())),
        }
    }
    words.iter().flat_map(|&word| [word, if rng.u8(..30) == 0 { "" } else { " " }]).collect()
}

#[test]
fn mutants_never_panic() {
    let cases = std::env::var("EVALUATOR_FUZZ_CASES").map_or(1_500, |cases| cases.parse().unwrap());
    let vocabulary: Vec<&str> = SEEDS.iter().flat_map(|seed| seed.split(' ')).chain(ODDITIES).collect();
    let strict = constants(&[("n", "3")]);
    let options = [ParseOptions { constants: strict.constants.clone(), ..cadp() }, strict];
    for seed in 0..cases {
        let mut rng = Rng::with_seed(seed);
        let text = mutant(&mut rng, &vocabulary);
        let outcome =
            std::panic::catch_unwind(|| match Property::parse("fuzz", &text, &options[seed as usize % 2]) {
                Ok(property) => drop(evaluator::emit(&property, Stage::Hmlr)),
                Err(Error::Input(message)) => {
                    let shown = message.to_string();
                    assert!(
                        message.location.is_some() && !message.help.is_empty() && !shown.contains("kw_"),
                        "{shown}"
                    );
                }
                Err(other) => panic!("{other}"),
            });
        assert!(outcome.is_ok(), "case {seed}: {text}");
    }
}

#[test]
fn the_seeds_are_valid() {
    for seed in SEEDS {
        crate::parse(seed, &constants(&[("n", "3")]));
    }
}
