//! `merc-driver MODEL.aut FORMULA` prints `TRUE` or `FALSE`. The formula is in mCRL2's syntax.

use std::fs::File;

use merc_lts::read_mcrl2_aut;
use merc_syntax::UntypedStateFrmSpec;
use merc_vpg::{PG, solve_zielonka, translate};

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, model, formula] = &arguments[..] else { panic!("usage: merc-driver MODEL.aut FORMULA") };
    let lts = read_mcrl2_aut(File::open(model).expect("a readable file")).expect("a valid model");
    let formula = UntypedStateFrmSpec::parse(formula).expect("a valid formula").formula;
    let game = translate(&lts, &formula).expect("a formula without data");
    let ([won_by_verifier, _], _) = solve_zielonka(&game, false);
    println!("{}", if won_by_verifier[*game.initial_vertex()] { "TRUE" } else { "FALSE" });
}
