//! A `for` over processes, as a broadcast (Esparza, Finkel and Mayr, LICS 1999).
//!
//! Each round runs on the state before the loop. That is right if the rounds commute, which is enforced: a
//! round sees only its own cell of an array or a set that the loop assigns, and nothing of any other variable
//! that the loop assigns. To such a variable it may add, or give the one value that all rounds give it.

use std::collections::BTreeMap;

use super::survey::Domain;
use super::table::Table;
use crate::base::source::Span;
use crate::cover::linear::Linear;
use crate::cover::translate::branch::combine;
use crate::cover::translate::executor::Executor;
use crate::cover::translate::expression::whole;
use crate::cover::translate::operation::product;
use crate::cover::translate::symbolic::SymValue;
use crate::cover::translate::{Exec, ExecError};
use crate::data::{Binder, Expr, ExprKind, Function, Type, Value, VariableId};
use crate::model::plts::Statement;

/// A round that is under way.
pub struct Round {
    /// The place of the loop's variable.
    pub span: Span,
    /// Its assignments to variables that are not tables, each with an amount. They wait until the loop ends.
    deferred: Vec<(VariableId, Update, Linear)>,
}

#[derive(Clone, PartialEq)]
enum Update {
    /// `+=` or `-=` by the amount.
    Accumulate(Function),
    /// The amount is 1.
    Set(Value),
}

pub fn shared(span: Span) -> ExecError {
    ExecError::unsupported(span, "a `for` whose rounds may depend on the order of the processes")
}

/// The variable of which `target` is a part.
fn root(mut target: &Expr) -> VariableId {
    loop {
        match target.kind {
            ExprKind::Variable(variable) => return variable,
            _ => target = whole(target).1,
        }
    }
}

impl Executor<'_> {
    /// Runs `body` for each process of `domain`.
    pub fn broadcast(&mut self, binder: &Binder, domain: &Domain, body: &[Statement]) -> Exec<()> {
        let (span, population) = (binder.span, domain.population);
        if self.round.is_some() {
            return Err(ExecError::unsupported(span, "a `for` over processes inside another"));
        }
        let (mut tables, mut others, mut expressions) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        for statement in Statement::all_in(body) {
            statement.for_each_expression(&mut |expr| expressions.push(expr));
            let Statement::Assign { target, .. } = statement else { continue };
            let (variable, ty) = (root(target), self.definitions.variable(root(target)).ty);
            if self.layout.population_of_table(self.definitions, ty) == Some(population) {
                tables.insert(
                    variable,
                    self.get(variable, span).and_then(|old| self.table(old, population, span))?,
                );
            } else {
                others.insert(variable, target.span);
            }
        }
        expressions.into_iter().try_for_each(|expr| self.read_pointers(expr))?;
        let groups = self.survey(population, span, |this, process| {
            for (&variable, table) in &tables {
                this.bind(variable, Ok(SymValue::Table(Table { owner: Some(process), ..table.clone() })));
            }
            others.iter().for_each(|(&variable, &span)| this.bind(variable, Err(shared(span))));
            let is_member = this.bind_member(binder, domain, process)?;
            this.round = Some(Round { span, deferred: Vec::new() });
            let outcome = this.run(if is_member { body } else { &[] });
            let round = this.round.take().expect("rounds do not nest");
            outcome?;
            let mut cells = Vec::new();
            for &variable in tables.keys() {
                let table = this.get(variable, span).and_then(|new| this.table(new, population, span))?;
                cells.push(this.cell(&table, process, span)?);
            }
            Ok((cells, round.deferred))
        })?;
        for (position, (&variable, old)) in tables.iter().enumerate() {
            let cells = groups.iter().map(|group| (group.who, group.result.0[position].clone()));
            self.bind(variable, Ok(SymValue::Table(Table::new(self.layout, population, old.is_set, cells))));
        }
        for (variable, span) in others {
            let mut updates = Vec::new();
            for group in &groups {
                for (_, update, amount) in group.result.1.iter().filter(|entry| entry.0 == variable) {
                    updates.push((update, product(amount, &group.size, span)?));
                }
            }
            self.apply_deferred(variable, &updates, span)?;
        }
        Ok(())
    }

    /// Carries out `variable := value` in a round.
    pub fn assign_in_round(&mut self, variable: VariableId, value: &Expr, span: Span) -> Exec<()> {
        use Function::*;
        let (definitions, ty) = (self.definitions, self.definitions.variable(variable).ty);
        let accumulation = match &value.kind {
            ExprKind::Apply(function @ (Add | Subtract | Union | Diff), operands) => {
                matches!(operands[0].kind, ExprKind::Variable(own) if own == variable)
                    .then(|| (*function, &operands[1]))
            }
            _ => None,
        };
        let (update, amount) = match accumulation {
            Some(_) if self.layout.population_of_table(definitions, ty).is_some() => {
                return self.value(value).and_then(|set| self.store(variable, set, span));
            }
            _ if self.sorts.affect(ty) => return Err(shared(span)),
            Some((function, amount)) if definitions.base(ty) == Type::Nat => {
                (Update::Accumulate(function), self.sum(amount)?)
            }
            _ => {
                let value = self.value(value).and_then(|value| self.conform(value, ty, span))?;
                (Update::Set(self.force(value, span)?), Linear::constant(1))
            }
        };
        self.round
            .iter_mut()
            .for_each(|round| round.deferred.push((variable, update.clone(), amount.clone())));
        Ok(())
    }

    /// Makes the `updates` of all rounds to `variable`. Each comes with its amount for a whole group.
    fn apply_deferred(
        &mut self,
        variable: VariableId,
        updates: &[(&Update, Linear)],
        span: Span,
    ) -> Exec<()> {
        let Some(&(update, _)) = updates.first() else { return Ok(()) };
        if updates.iter().any(|(other, _)| *other != update) {
            return Err(shared(span));
        }
        let total = combine(updates.iter().map(|(_, amount)| (1, amount)), span)?;
        let value = match update {
            Update::Accumulate(function) => {
                let operands = vec![self.get(variable, span)?, SymValue::Number(Type::Nat, total)];
                self.apply(*function, operands, Type::Nat, span)?
            }
            Update::Set(value) if self.branch.is_natural(&total.plus(-1), span)? => {
                SymValue::Known(value.clone())
            }
            Update::Set(_) => return Ok(()),
        };
        self.store(variable, value, span)
    }
}
