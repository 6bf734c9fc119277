//! The values that a bound variable runs through, each with the condition under which it does.
//!
//! For a large or infinite type it finds the bounds in the condition, as the interpreter does.

use super::{Attempt, Compiler};
use crate::automaton::compile::circuit::{ONE, Operation, Wire, ZERO};
use crate::automaton::compile::term::{Bag, Entry, Term};
use crate::data::{Among, Binder, Expr, ExprKind, Function, Pattern, Quantifier, Type, VariableId};
use crate::support::stack::with_room;

/// A type with at most so many values is listed without a look at the condition.
const FEW: u64 = 64;

/// An interval whose ends vary over more numbers than this is counted from its lower end.
const WIDE: i128 = 256;

/// How many numbers are then listed. States that have more are interpreted.
const COUNTED: i64 = 32;

/// A condition, and the truth value that makes a value matter.
type Wanted<'e> = (&'e Expr, bool);

/// How the elements of a collection must come. The values of a type always increase.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Any,
    /// As in the collection.
    Listed,
    /// Increasing, and each once.
    Distinct,
}

/// What a condition says of a variable's values.
enum Bound {
    Values(Vec<Entry>),
    /// The least and the greatest number, where they are known. There is none unless `possible` holds.
    Interval {
        low: Option<Wire>,
        high: Option<Wire>,
        possible: Wire,
    },
}

impl Bound {
    const fn free(possible: Wire) -> Self {
        Self::Interval { low: None, high: None, possible }
    }
}

impl Compiler<'_> {
    /// The values of `binder`, less some for which the condition does not have the wanted truth value.
    pub fn members(
        &mut self,
        binder: &Binder,
        condition: Option<Wanted<'_>>,
        order: Order,
    ) -> Option<Vec<Entry>> {
        let ty = self.definitions.variable(binder.variable).ty;
        let few = self.definitions.cardinality(ty).is_some_and(|count| count <= FEW);
        match (&binder.among, condition) {
            (Among::Elements(collection), _) => Some(match (self.term(collection)?, order) {
                (all, Order::Distinct) => all.bag(&mut self.circuit).distinct_in_order(&mut self.circuit),
                (Term::Bag(bag), Order::Listed) => bag.in_order(&mut self.circuit),
                (all, _) => all.entries(&mut self.circuit),
            }),
            (Among::Between(low, high), _) => {
                let (low, high) = (self.number(low)?, self.number(high)?);
                self.numbers(ty, Some(low), Some(high))
            }
            (Among::All, Some(condition)) if !few => {
                let found = self.with([], |this| this.candidates(binder.variable, condition));
                let fitting = found.into_iter().map(|Entry { count, element }| {
                    let misfit = self.misfit(ty, &element);
                    Entry { count: self.circuit.select(misfit, ZERO, count), element }
                });
                Some(Bag::of(fitting.collect(), &mut self.circuit).distinct_in_order(&mut self.circuit))
            }
            (Among::All, _) => self.whole_type(ty),
        }
    }

    /// Runs `work` for one of the members of `binder`.
    pub fn for_member<T>(
        &mut self,
        binder: &Binder,
        member: &Entry,
        work: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let present = member.is_present(&mut self.circuit);
        self.with([(binder.variable, Attempt::sound(member.element.clone()))], |this| {
            this.provided(present, work)
        })
    }

    fn whole_type(&mut self, ty: Type) -> Option<Vec<Entry>> {
        Some(self.all_values(ty)?.into_iter().map(Entry::once).collect())
    }

    /// The numbers of the type `ty` between the bounds.
    fn numbers(&mut self, ty: Type, mut low: Option<Wire>, mut high: Option<Wire>) -> Option<Vec<Entry>> {
        let own = self.definitions.bounds(ty);
        let least = own.map(|(least, _)| least).or((ty == Type::Nat).then_some(0));
        let [least, greatest] =
            [least, own.map(|own| own.1)].map(|end| end.map(|n| self.circuit.constant(n)));
        (low, high) =
            (self.tighter(Operation::Max, low, least), self.tighter(Operation::Min, high, greatest));
        let (low, high) = self.or_give_up(low.zip(high))?;
        let (first, last) = (self.circuit.interval(low).low, self.circuit.interval(high).high);
        let span = i128::from(last) - i128::from(first) + 1;
        let numbers: Vec<Wire> =
            if span <= WIDE || self.circuit.known(low).and(self.circuit.known(high)).is_some() {
                self.spend(span.clamp(0, usize::MAX as i128) as usize)?;
                (first..=last).map(|number| self.circuit.constant(number)).collect()
            } else {
                let mut numbers = Vec::new();
                for offset in 0..=COUNTED {
                    let offset = self.circuit.constant(offset);
                    numbers.push(self.add(low, offset));
                }
                let all_listed = self.circuit.less(high, numbers.pop()?);
                let some_left = self.circuit.not(all_listed);
                self.give_up_where(some_left);
                numbers
            };
        let circuit = &mut self.circuit;
        let entry = |number| {
            let (below, above) = (circuit.less(number, low), circuit.less(high, number));
            let outside = circuit.or(below, above);
            Entry { count: circuit.not(outside), element: Term::Number(number) }
        };
        Some(numbers.into_iter().map(entry).collect())
    }

    fn tighter(&mut self, operation: Operation, a: Option<Wire>, b: Option<Wire>) -> Option<Wire> {
        a.into_iter().chain(b).reduce(|a, b| self.circuit.binary(operation, a, b))
    }

    /// Some values, in any order, among which are all that give the condition its wanted truth value.
    fn candidates(&mut self, variable: VariableId, condition: Wanted<'_>) -> Vec<Entry> {
        let ty = self.definitions.variable(variable).ty;
        match with_room(|| self.bound(variable, condition)) {
            Bound::Values(values) => values,
            Bound::Interval { low, high, possible } => {
                let values = self.provided(possible, |this| match low.or(high) {
                    Some(_) => this.numbers(ty, low, high),
                    None => this.whole_type(ty),
                });
                self.only_where(possible, values.unwrap_or_default())
            }
        }
    }

    fn only_where(&mut self, condition: Wire, entries: Vec<Entry>) -> Vec<Entry> {
        entries.into_iter().map(|x| Entry { count: self.circuit.masked(condition, x.count), ..x }).collect()
    }

    /// `variable` has no term meanwhile, so whatever reads it has none either.
    fn bound(&mut self, variable: VariableId, (condition, wanted): Wanted<'_>) -> Bound {
        match &condition.kind {
            ExprKind::Apply(Function::Not, operands) => self.bound(variable, (&operands[0], !wanted)),
            ExprKind::Apply(function @ (Function::And | Function::Or | Function::Implies), operands) => {
                let operands = operands.iter().enumerate().map(|(position, operand)| {
                    (operand, wanted != (*function == Function::Implies && position == 0))
                });
                if (*function == Function::And) == wanted {
                    return self.bound_by_all(variable, operands);
                }
                if !reads(condition, variable) {
                    return self.bound_by_atom(variable, (condition, wanted));
                }
                Bound::Values(operands.flat_map(|operand| self.candidates(variable, operand)).collect())
            }
            ExprKind::Quantify(quantifier, _, body)
                if *quantifier == if wanted { Quantifier::Exists } else { Quantifier::Forall }
                    && reads(body, variable) =>
            {
                self.with([], |this| this.bound(variable, (body, wanted)))
            }
            _ => self.bound_by_atom(variable, (condition, wanted)),
        }
    }

    /// Each operand must have its wanted value, so any one of them gives a bound.
    fn bound_by_all<'e>(
        &mut self,
        variable: VariableId,
        operands: impl Iterator<Item = Wanted<'e>>,
    ) -> Bound {
        let (mut least, mut greatest, mut reached) = (None, None, ONE);
        for operand in operands {
            match self.provided(reached, |this| Some(this.bound(variable, operand))) {
                Some(Bound::Interval { low, high, possible }) => {
                    least = self.tighter(Operation::Max, least, low);
                    greatest = self.tighter(Operation::Min, greatest, high);
                    reached = self.circuit.and(reached, possible);
                }
                Some(Bound::Values(values)) => return Bound::Values(self.only_where(reached, values)),
                None => break,
            }
        }
        Bound::Interval { low: least, high: greatest, possible: reached }
    }

    fn bound_by_atom(&mut self, variable: VariableId, (atom, wanted): Wanted<'_>) -> Bound {
        let Attempt { result, fault } = self.attempt(|this| this.number(atom));
        let decided = result.map_or(ONE, |truth| {
            let rejects = if wanted { self.circuit.not(truth) } else { truth };
            let sound = self.circuit.equals(fault, 0);
            let rejects = self.circuit.and(sound, rejects);
            self.circuit.not(rejects)
        });
        let Attempt { result: bound, fault } = self.attempt(|this| this.solve(variable, atom, wanted));
        let Some(bound) = bound else { return Bound::free(decided) };
        self.fail(fault);
        bound
    }

    fn solve(&mut self, variable: VariableId, atom: &Expr, wanted: bool) -> Option<Bound> {
        let (function, left, right) = match &atom.kind {
            ExprKind::Is(subject, pattern) if wanted && reads(atom, variable) => {
                let subject = Entry::once(self.term(subject)?);
                return self.in_pattern(variable, pattern, subject).map(Bound::Values);
            }
            ExprKind::Apply(function, operands) if let [left, right] = &operands[..] => {
                (*function, left, right)
            }
            _ => return None,
        };
        let on_left = reads(left, variable);
        let (term, other) = if on_left { (left, right) } else { (right, left) };
        (reads(term, variable) && !reads(other, variable)).then_some(())?;
        let other = self.term(other)?;
        let (less, strict) = match (function, wanted) {
            (Function::IsIn, true) if on_left => {
                let entries = other.entries(&mut self.circuit).into_iter();
                let found = entries.map(|entry| self.in_term(variable, term, entry));
                return Some(Bound::Values(found.collect::<Option<Vec<_>>>()?.concat()));
            }
            (Function::Equal, true) | (Function::NotEqual, false) => {
                return self.in_term(variable, term, Entry::once(other)).map(Bound::Values);
            }
            (Function::Less, _) => (wanted, wanted),
            (Function::LessOrEqual, _) => (wanted, !wanted),
            (Function::Greater, _) => (!wanted, wanted),
            (Function::GreaterOrEqual, _) => (!wanted, !wanted),
            _ => return None,
        };
        let (true, Term::Number(limit)) = (is_variable(term, variable), other) else { return None };
        let is_upper = less == on_left;
        let gap = self.circuit.constant(if is_upper { -i64::from(strict) } else { strict.into() });
        let end = self.add(limit, gap);
        Some(Bound::Interval {
            low: (!is_upper).then_some(end),
            high: is_upper.then_some(end),
            possible: ONE,
        })
    }

    /// If `term = value` fixes the variable: its value, or none if the two are never equal.
    fn in_term(&mut self, variable: VariableId, term: &Expr, value: Entry) -> Option<Vec<Entry>> {
        let ExprKind::Construct(_, tag, fields) = &term.kind else {
            return is_variable(term, variable).then(|| vec![value]);
        };
        self.in_fields(*tag, fields, &value, |this, field, part| this.in_term(variable, field, part))
    }

    /// The same for `value is pattern`.
    fn in_pattern(&mut self, variable: VariableId, pattern: &Pattern, value: Entry) -> Option<Vec<Entry>> {
        match pattern {
            Pattern::Any | Pattern::Bind(_) => None,
            Pattern::Equal(term) => self.in_term(variable, term, value),
            Pattern::Construct(_, tag, fields) => {
                self.in_fields(*tag, fields, &value, |this, field, part| {
                    this.in_pattern(variable, field, part)
                })
            }
            Pattern::Seq(first, _) if first.len() > value.element.list().slots.len() => Some(Vec::new()),
            Pattern::Seq(first, rest) => {
                let list = value.element.list();
                let long_enough = self.circuit.exceeds(list.length, first.len() as i64 - 1);
                let count = self.circuit.masked(long_enough, value.count);
                let others = Term::List(list.skip(first.len(), &mut self.circuit));
                let parts = list.slots[..first.len()].iter().cloned().chain([others]);
                let mut pairs = first.iter().chain(rest.as_deref()).zip(parts);
                pairs.find_map(|(pattern, element)| {
                    self.in_pattern(variable, pattern, Entry { count, element })
                })
            }
        }
    }

    /// The first result of `search` in a field, where `value` has the constructor `tag`.
    fn in_fields<F>(
        &mut self,
        tag: u32,
        fields: &[F],
        value: &Entry,
        mut search: impl FnMut(&mut Self, &F, Entry) -> Option<Vec<Entry>>,
    ) -> Option<Vec<Entry>> {
        let variant = value.element.variant();
        if variant.fields(tag).len() < fields.len() {
            return Some(Vec::new());
        }
        let applies = self.circuit.equals(variant.tag, tag.into());
        let count = self.circuit.masked(applies, value.count);
        let mut pairs = fields.iter().zip(variant.fields(tag).iter().cloned());
        pairs.find_map(|(field, element)| search(self, field, Entry { count, element }))
    }
}

fn is_variable(expr: &Expr, variable: VariableId) -> bool {
    matches!(expr.kind, ExprKind::Variable(own) if own == variable)
}

fn reads(expr: &Expr, variable: VariableId) -> bool {
    let mut found = false;
    expr.for_each_variable(&mut |read| found |= read == variable);
    found
}
