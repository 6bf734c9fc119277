//! The search and the checker of certificates, against each other.

#[path = "../../tests/cover/random.rs"]
mod random;

use super::certificate::{CertificateError, CoverCertificate};
use super::linear::{Linear, PlaceId};
use super::search::{Outcome, explore};
use super::system::LinearBound;
use super::translate::{Abstraction, translate};
use crate::base::limits::Limits;
use crate::model::plts::Model;

fn abstraction(text: &str) -> Abstraction {
    let model = Model::parse("test.plts", text).unwrap();
    translate(&model, &[], &model.invariants, &|_| Ok(()), &Limits::default()).unwrap().abstraction
}

/// The certificate, if there is one, from rounds that start with the budget `first`.
fn search(abstraction: &Abstraction, first: usize) -> Option<CoverCertificate> {
    let rounds = std::iter::successors(Some(first), |work| work.checked_mul(2));
    match explore(&abstraction.system, &abstraction.violations, rounds, &Limits::default()).unwrap().unwrap()
    {
        Outcome::Safe(certificate) => Some(certificate),
        Outcome::Unsafe(_) => None,
    }
}

fn check(abstraction: &Abstraction, certificate: &CoverCertificate) -> Result<(), CertificateError> {
    certificate.check(&abstraction.system, &abstraction.violations, &Limits::default())
}

#[test]
fn the_three_searches_agree() {
    for seed in 0..100 {
        let mut generator = random::Generator { rng: fastrand::Rng::with_seed(seed), is_monotone: true };
        let (actions, bad) = (generator.actions(), generator.condition());
        let abstraction =
            abstraction(&format!("{actions} invariant safe is not ({bad} and y > 2) end automaton"));
        let (plain, guessed) = (search(&abstraction, usize::MAX), search(&abstraction, 1));
        assert_eq!(plain.is_some(), guessed.is_some(), "seed {seed}");
        let (Some(plain), Some(guessed)) = (plain, guessed) else { continue };
        assert_eq!([check(&abstraction, &plain), check(&abstraction, &guessed)], [Ok(()); 2], "seed {seed}");
    }
}

/// No linear bound shows this safe, since both ways in need what the other takes. The clock has no part in it.
const RIVALS: &str = "automaton Rivals is
  var left, right: nat := 1, first, second: nat := 0, clock: 0 ... 19 := 0
  action one pre left > 0 and right > 0 eff left -= 1; first += 1
  action two pre left > 0 and right > 0 eff right -= 1; second += 1
  action tick eff clock := (clock + 1) % 20
  invariant apart is not (first > 0 and second > 0 and clock = 0)
end automaton";

#[test]
fn guessing_drops_what_does_not_matter() {
    let abstraction = abstraction(RIVALS);
    let (plain, guessed) = (search(&abstraction, usize::MAX).unwrap(), search(&abstraction, 1).unwrap());
    assert_eq!([plain.basis.len(), guessed.basis.len()], [20, 1]);
    assert_eq!(check(&abstraction, &guessed), Ok(()));
}

#[test]
fn no_element_of_a_plain_basis_can_go() {
    let abstraction = abstraction(&include_str!("../../models/abp.plts").replace("values - 1", "1"));
    let whole = search(&abstraction, usize::MAX).unwrap();
    assert!(whole.basis.iter().any(|element| element.words.iter().any(|word| word.len() > 1)));
    for position in 0..whole.basis.len() {
        let mut partial = whole.clone();
        partial.basis.remove(position);
        assert!(check(&abstraction, &partial).is_err(), "{position}");
    }
}

#[test]
fn each_kind_of_flaw_in_a_certificate_is_found() {
    let abstraction = abstraction(RIVALS);
    let sound = search(&abstraction, usize::MAX).unwrap();
    let flawed = |change: &dyn Fn(&mut CoverCertificate)| {
        let mut certificate = sound.clone();
        change(&mut certificate);
        check(&abstraction, &certificate)
    };
    let bound = |place, constant| LinearBound { excess: Linear::place(PlaceId(place), constant) };
    assert_eq!(flawed(&|_| ()), Ok(()));
    assert_eq!(flawed(&|certificate| certificate.basis.clear()), Err(CertificateError::Bad));
    assert_eq!(flawed(&|certificate| certificate.bounds.clear()), Err(CertificateError::Predecessor));
    assert_eq!(
        flawed(&|certificate| certificate.basis.push(abstraction.system.bottom())),
        Err(CertificateError::Initial)
    );
    assert_eq!(flawed(&|certificate| certificate.bounds.push(bound(0, 0))), Err(CertificateError::Bound));
    assert_eq!(flawed(&|certificate| certificate.bounds.push(bound(2, 0))), Err(CertificateError::Bound));
    assert_eq!(flawed(&|certificate| certificate.bounds.push(bound(0, -1))), Ok(()));
}
