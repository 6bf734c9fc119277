//! Values whose parts are terms.

use super::{Encoded, Encoder};
use crate::data::Type;
use crate::prove::smt::{Bound, Sort, Term};

/// A value without collections in it has a *key*: the list of its terms. Equal values have equal keys, since
/// the fields of the constructors that a variant does not have are zero.
#[derive(Clone, Debug, PartialEq)]
pub enum Symbolic {
    Scalar(Term),
    /// The position of the constructor, and the fields of each constructor.
    Variant {
        tag: Term,
        forms: Vec<Vec<Symbolic>>,
    },
    /// By the key of the index.
    Array {
        index: Type,
        cells: Table,
    },
    Bag(Bag),
    /// The elements by position from 0, and the same as a bag.
    Seq {
        length: Term,
        cells: Table,
        bag: Bag,
    },
}

/// A function from keys to values.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub key: Vec<Bound>,
    pub entry: Box<Symbolic>,
}

/// How often each key occurs: never less than zero, and zero for all but finitely many.
#[derive(Clone, Debug, PartialEq)]
pub struct Bag {
    /// Its bounds say nothing of the elements.
    pub element: Type,
    pub counts: Table,
}

impl From<Term> for Symbolic {
    fn from(term: Term) -> Self {
        Self::Scalar(term)
    }
}

impl Table {
    pub fn new(key: Vec<Bound>, entry: impl Into<Symbolic>) -> Self {
        Self { key, entry: Box::new(entry.into()) }
    }

    pub fn at(&self, key: &[Term]) -> Symbolic {
        self.entry.substitute(&self.key, key)
    }

    pub fn at_position(&self, position: &Term) -> Symbolic {
        self.at(std::slice::from_ref(position))
    }
}

impl Bag {
    pub fn count(&self, key: &[Term]) -> Term {
        self.counts.at(key).term().clone()
    }
}

impl Symbolic {
    pub fn term(&self) -> &Term {
        let Self::Scalar(term) = self else {
            unreachable!("type checking makes this a number or a truth value")
        };
        term
    }

    /// All its terms: its key, if it has one.
    pub fn key(&self) -> Vec<Term> {
        match self {
            Self::Scalar(term) => vec![term.clone()],
            Self::Variant { tag, forms } => {
                std::iter::once(tag.clone()).chain(forms.iter().flatten().flat_map(Self::key)).collect()
            }
            Self::Array { cells, .. } => cells.entry.key(),
            Self::Bag(bag) => bag.counts.entry.key(),
            Self::Seq { length, cells, bag } => {
                [vec![length.clone()], cells.entry.key(), bag.counts.entry.key()].concat()
            }
        }
    }

    pub fn has_key(&self) -> bool {
        match self {
            Self::Scalar(_) => true,
            Self::Variant { forms, .. } => forms.iter().flatten().all(Self::has_key),
            _ => false,
        }
    }

    pub fn size(&self) -> usize {
        self.key().iter().map(Term::size).max().unwrap_or(0)
    }

    pub fn substitute(&self, variables: &[Bound], values: &[Term]) -> Self {
        self.map(&mut |term| term.substitute(variables, values))
    }

    /// The value of the same shape whose terms are all zero.
    pub fn zeroed(&self) -> Self {
        self.map(&mut |term| Term::zero(term.sort()))
    }

    /// Changes each term, in the order of the key.
    pub fn map(&self, change: &mut impl FnMut(&Term) -> Term) -> Self {
        match self {
            Self::Scalar(term) => change(term).into(),
            Self::Variant { tag, forms } => Self::Variant {
                tag: change(tag),
                forms: forms
                    .iter()
                    .map(|form| form.iter().map(|field| field.map(change)).collect())
                    .collect(),
            },
            Self::Array { index, cells } => Self::Array { index: *index, cells: cells.map(change) },
            Self::Bag(bag) => Self::Bag(Bag { counts: bag.counts.map(change), ..*bag }),
            Self::Seq { length, cells, bag } => Self::Seq {
                length: change(length),
                cells: cells.map(change),
                bag: Bag { counts: bag.counts.map(change), ..*bag },
            },
        }
    }
}

impl Table {
    fn map(&self, change: &mut impl FnMut(&Term) -> Term) -> Self {
        Self::new(self.key.clone(), self.entry.map(change))
    }
}

impl Encoder<'_> {
    /// The table with keys like those of `like`, whose entries `entry` gives.
    pub(super) fn tabulate(
        &mut self,
        like: &Table,
        entry: impl FnOnce(&mut Self, &[Term]) -> Encoded<Symbolic>,
    ) -> Encoded<Table> {
        let key = self.renamed(&like.key);
        let entry = entry(self, &Bound::terms(&key))?;
        Ok(Table::new(key, entry))
    }

    /// `then` if `condition` holds, and else `otherwise`.
    pub(super) fn merge(
        &mut self,
        condition: &Term,
        then: &Symbolic,
        otherwise: &Symbolic,
    ) -> Encoded<Symbolic> {
        use Symbolic::{Array, Scalar, Seq, Variant};
        let tables = |this: &mut Self, a: &Table, b: &Table| {
            this.tabulate(a, |this, key| this.merge(condition, &a.at(key), &b.at(key)))
        };
        Ok(match (then, otherwise) {
            _ if then == otherwise => then.clone(),
            (Scalar(a), Scalar(b)) => condition.choose(a, b).into(),
            (Variant { tag: s, forms: a }, Variant { tag: t, forms: b }) => {
                let forms = a.iter().zip(b).map(|(a, b)| {
                    a.iter().zip(b).map(|(a, b)| self.merge(condition, a, b)).collect::<Encoded<_>>()
                });
                Variant { forms: forms.collect::<Encoded<_>>()?, tag: condition.choose(s, t) }
            }
            (Array { index, cells: a }, Array { index: other, cells: b }) => {
                self.require_same_indices(*index, *other)?;
                Array { index: *index, cells: tables(self, a, b)? }
            }
            (Symbolic::Bag(a), Symbolic::Bag(b)) => {
                Symbolic::Bag(Bag { counts: tables(self, &a.counts, &b.counts)?, ..*a })
            }
            (Seq { length: m, cells: a, bag: s }, Seq { length: n, cells: b, bag: t }) => Seq {
                length: condition.choose(m, n),
                cells: tables(self, a, b)?,
                bag: Bag { counts: tables(self, &s.counts, &t.counts)?, ..*s },
            },
            _ => unreachable!("the two values have compatible types"),
        })
    }

    /// That two values of compatible types are equal.
    pub fn equal(&mut self, left: &Symbolic, right: &Symbolic) -> Encoded<Term> {
        use Symbolic::{Array, Seq, Variant};
        Ok(match (left, right) {
            _ if left.has_key() => Term::same(&left.key(), &right.key()),
            (Variant { tag: s, forms: a }, Variant { tag: t, forms: b }) => {
                let mut parts = vec![s.equals(t)];
                for (tag, (a, b)) in (0..).zip(a.iter().zip(b)) {
                    for (a, b) in a.iter().zip(b) {
                        parts.push(s.equals(&Term::int(tag)).implies(&self.equal(a, b)?));
                    }
                }
                Term::all(parts)
            }
            (Array { index, cells: a }, Array { index: other, cells: b }) => {
                self.require_same_indices(*index, *other)?;
                let indices = self.whole_type(*index)?;
                let key = indices.value.key();
                indices.all(&self.equal(&a.at(&key), &b.at(&key))?)
            }
            (Symbolic::Bag(a), Symbolic::Bag(b)) => self.compare_bags(a, b, Term::equals)?,
            (Seq { length: m, cells: a, bag: s }, Seq { length: n, cells: b, bag: t }) => {
                let same_at = |position: &Term| {
                    Term::same(&a.at_position(position).key(), &b.at_position(position).key())
                };
                let same_cells = match m.number().or(n.number()) {
                    Some(length @ ..=8) => {
                        Term::all((0..length).map(|position| same_at(&Term::int(position))))
                    }
                    _ => {
                        let position = self.variable(Sort::Int);
                        is_position(&position.term(), m)
                            .implies(&same_at(&position.term()))
                            .for_all(&[position])
                    }
                };
                let equal = m.equals(n).and(&same_cells);
                let same_elements = self.compare_bags(s, t, Term::equals)?;
                self.axioms.push(equal.implies(&same_elements).closed());
                equal
            }
            _ => unreachable!("the two values have compatible types"),
        })
    }
}

/// That a sequence of that length has an element at `position`.
pub(super) fn is_position(position: &Term, length: &Term) -> Term {
    position.is_natural().and(&position.below(length))
}
