//! An arbitrary sequence is seen in two ways: by its cells, and as a bag. These axioms link the two.

use super::symbolic::{SmtBag, SmtTable, is_position};
use super::{Encoded, SmtEncoder};
use crate::prove::smt::{BoundVar, Query, Smt, Sort};

/// The axioms on the bag of one sequence.
pub struct Link {
    count: Smt,
    axioms: Vec<Smt>,
    /// All that they say of the cells alone: those are in their type.
    typed: Smt,
}

impl SmtEncoder<'_> {
    /// Adds the axioms that relate the cells of a sequence to its bag of elements.
    pub(super) fn link(
        &mut self,
        length: &Smt,
        cells: &SmtTable,
        bag: &SmtBag,
        indices: &[BoundVar],
    ) -> Encoded<()> {
        let key_at = |position: &Smt| cells.at_position(position).key();
        let [i, j] = [(); 2].map(|()| self.variable(Sort::Int).term());
        let twice =
            Smt::all([i.is_natural(), i.below(&j), j.below(length), Smt::same(&key_at(&i), &key_at(&j))]);
        let key = self.renamed(&bag.counts.key);
        let [first, last] =
            ["first", "last"].map(|name| self.symbol(name, &[indices, &key].concat(), Sort::Int));
        let key = BoundVar::terms(&key);
        let count = bag.count(&key);
        let found = |position: &Smt| is_position(position, length).and(&Smt::same(&key_at(position), &key));
        let spread = first.plus(&count).at_most(&last.offset(1));
        let axioms = [
            length.is_natural(),
            is_position(&i, length).implies(&bag.count(&key_at(&i)).is_positive()),
            twice.implies(&Smt::int(2).at_most(&bag.count(&key_at(&i)))),
            count.is_positive().implies(&Smt::all([found(&first), found(&last), spread])),
        ];
        let axioms = axioms.map(|axiom| axiom.closed());
        self.axioms.extend(axioms.clone());
        let typed =
            is_position(&i, length).implies(&self.inhabits(&cells.at_position(&i), bag.element)?).closed();
        self.links.push(Link { count, axioms: axioms[1..].to_vec(), typed });
        let size = self.bag_size(bag)?;
        self.totals.relate(length.equals(&size));
        Ok(())
    }

    /// Adds an axiom that only says which values a type has.
    pub(super) fn add_typing(&mut self, axiom: Smt) {
        self.typings.push(axiom.clone());
        self.axioms.push(axiom);
    }

    /// Unlinks the bags that `query` does not use. Their axioms are costly where it compares many sequences.
    pub(super) fn drop_unused_links(&self, query: &mut Query) {
        for Link { count, axioms, typed } in &self.links {
            let (mut own, mut is_used) = (None, false);
            count.for_each_symbol(&mut |symbol| own = Some(symbol.clone()));
            for formula in query
                .formulas()
                .filter(|&formula| !axioms.contains(formula) && !self.typings.contains(formula))
            {
                formula.for_each_symbol(&mut |symbol| is_used |= own.as_ref() == Some(symbol));
            }
            if !is_used {
                query.assertions.retain(|formula| !axioms.contains(formula));
                query.assertions.push(typed.clone());
            }
        }
    }
}
