//! Lemmas on recursive functions. The solver has no quantifier over collections, so a lemma is instantiated here,
//! by matching one of its calls, a *trigger*, against each opaque call of a query.
//!
//! Matching only guesses values. Any instance is true, since it is guarded by the types of the variables.

use super::calls::OpaqueCall;
use super::{Encoded, SmtEncoder, SmtValue};
use crate::data::{Expr, ExprKind, Function, FunctionId, Type, VariableId};
use crate::prove::expr;
use crate::prove::smt::{Smt, SmtNode, SmtOp};

/// The last generation of calls at which a lemma is instantiated.
const MAX_GENERATION: usize = 2;

/// The most instances for one match.
const MAX_INSTANCES: usize = 4;

/// A condition that holds for all values of some variables, and so in all states, reachable or not.
#[derive(Clone, Debug)]
pub struct FunctionLemma {
    /// They include the state variables that it reads.
    pub variables: Vec<VariableId>,
    /// Nothing is claimed where this has a run-time error.
    pub provided: Option<Expr>,
    pub condition: Expr,
    /// A function whose definition adds nothing to the lemma. This is a hint.
    pub closed_form_of: Option<FunctionId>,
}

type Bindings = Vec<(VariableId, SmtValue)>;

struct Trigger<'e> {
    function: FunctionId,
    arguments: &'e [Expr],
    /// How many of the lemma's variables it binds, whether it is inside another call, and whether it takes an
    /// argument apart. The greater, the fewer useless instances.
    rank: (usize, bool, bool),
}

fn bound(bindings: &Bindings, variable: VariableId) -> Option<SmtValue> {
    bindings.iter().find(|(own, _)| *own == variable).map(|(_, value)| value.clone())
}

/// How many occurrences of `variables` in `pattern` get a value by matching.
fn matched(pattern: &Expr, variables: &[VariableId]) -> usize {
    match &pattern.kind {
        ExprKind::Variable(own) => usize::from(variables.contains(own)),
        ExprKind::Cast(operand, _) => matched(operand, variables),
        ExprKind::Apply(Function::Add | Function::Subtract | Function::Append, parts)
        | ExprKind::Collection(_, parts) => parts.iter().map(|part| matched(part, variables)).sum(),
        _ => 0,
    }
}

impl SmtEncoder<'_> {
    /// That `lemma` holds with its variables at `values`, if those are in their types.
    pub fn lemma_at(&mut self, lemma: &FunctionLemma, values: &[SmtValue]) -> Encoded<Smt> {
        let typed = self.are_typed(&lemma.variables, values)?;
        self.with(&lemma.variables, values, |this| {
            let provided = lemma.provided.as_ref().map(|provided| this.value(provided)).transpose()?;
            let premise = provided.iter().fold(typed, |typed, provided| typed.and(&provided.defined));
            Ok(premise.implies(&this.holds(&lemma.condition)?))
        })
    }

    /// Adds the induction hypotheses for `lemma` at `values`, along the recursion of `call`: the lemma holds at
    /// the arguments of each recursive call (Boyer and Moore, 1979). Each hypothesis demands that fixed measures
    /// of the lemma's variables decrease, so it is sound however those arguments were found.
    pub fn assume_smaller(&mut self, lemma: &FunctionLemma, values: &[SmtValue], call: &Expr) -> Encoded<()> {
        let ExprKind::Call(id, arguments) = &call.kind else { return Ok(()) };
        let Some(function) = self.calls.function(*id) else { return Ok(()) };
        let actual: Vec<_> = function.inputs.iter().copied().zip(arguments.iter().cloned()).collect();
        let measures: Vec<Expr> =
            function.measures.iter().flatten().map(|measure| expr::substitute(measure, &actual)).collect();
        let own = self.value(call)?.defined;
        let is_own = |call: &&OpaqueCall<'_>| own.parts(&SmtOp::And).last() == Some(&call.result.defined);
        (self.calls.generation, self.calls.parent) =
            (1, self.calls.opaque.iter().find(is_own).map(|call| call.family));
        let inputs = self.values(arguments.iter().map(|argument| (argument, None)))?.0;
        for site in self.recursive_calls(function, &inputs)? {
            self.add_axiom(|this| {
                let bindings = this.match_all(arguments, &site.inputs)?;
                let smaller: Vec<SmtValue> = (lemma.variables.iter().zip(values))
                    .map(|(&variable, old)| bound(&bindings, variable).unwrap_or_else(|| old.clone()))
                    .collect();
                let decreases = this.decreases(&measures, &lemma.variables, [&smaller, values])?;
                Ok(decreases.implies(&this.lemma_at(lemma, &smaller)?))
            });
        }
        Ok(())
    }

    /// Adds the instances of `lemma` that bear on `call`.
    pub(super) fn instantiate(&mut self, lemma: &FunctionLemma, call: &OpaqueCall<'_>) {
        let mut triggers = Vec::new();
        self.triggers(lemma, &lemma.condition, false, &mut triggers);
        let best = triggers.iter().map(|trigger| trigger.rank).max();
        let fits = |trigger: &Trigger<'_>| Some(trigger.rank) == best && trigger.function == call.function.id;
        // To take an argument apart makes calls that can be taken apart again.
        if let Some(Trigger { arguments, rank: (_, _, splits), .. }) = triggers.into_iter().find(fits)
            && call.generation <= if splits { 0 } else { MAX_GENERATION }
            && let Ok(mut bindings) = self.match_all(arguments, &call.inputs)
        {
            let inputs = call.function.inputs.iter().copied().zip(call.inputs.iter().cloned());
            bindings.extend(inputs.skip(arguments.len()));
            let choices: Vec<Vec<SmtValue>> = (lemma.variables.iter())
                .map(|&own| bound(&bindings, own).map_or_else(|| self.candidates(own), |value| vec![value]))
                .collect();
            for values in expr::product(&choices, MAX_INSTANCES) {
                self.add_axiom(|this| this.lemma_at(lemma, &values));
            }
        }
    }

    /// Finds the innermost recursive calls in `whole`, and says whether there are any.
    fn triggers<'e>(
        &self,
        lemma: &FunctionLemma,
        whole: &'e Expr,
        is_nested: bool,
        found: &mut Vec<Trigger<'e>>,
    ) -> bool {
        let is_call = matches!(whole.kind, ExprKind::Call(id, _) if self.calls.function(id).is_some());
        let mut has_calls = false;
        whole.for_each_operand(&mut |part| {
            has_calls |= self.triggers(lemma, part, is_nested || is_call, found)
        });
        if let (ExprKind::Call(function, arguments), true) = (&whole.kind, is_call && !has_calls) {
            let covered = arguments.iter().map(|argument| matched(argument, &lemma.variables)).sum();
            let splits = arguments.iter().any(|argument| matches!(argument.kind, ExprKind::Apply(..)));
            found.push(Trigger { function: *function, arguments, rank: (covered, is_nested, splits) });
        }
        is_call || has_calls
    }

    /// Values for a variable that no trigger binds: all of them at once, or else the collections of the query's calls.
    fn candidates(&mut self, variable: VariableId) -> Vec<SmtValue> {
        let (definitions, ty) = (self.definitions, self.definitions.variable(variable).ty);
        if let Ok((_, any)) = self.generic(ty) {
            return vec![any];
        }
        let calls = self.calls.opaque.iter().filter(|call| call.generation == 0);
        let inputs = calls.flat_map(|call| call.function.inputs.iter().zip(&call.inputs));
        let fitting =
            inputs.filter(|(input, _)| definitions.compatible(definitions.variable(**input).ty, ty));
        fitting.map(|(_, value)| value.clone()).collect()
    }

    fn match_all(&mut self, patterns: &[Expr], values: &[SmtValue]) -> Encoded<Bindings> {
        let all = patterns.iter().zip(values).map(|(pattern, value)| self.solve(pattern, value));
        Ok(all.collect::<Encoded<Vec<_>>>()?.concat())
    }

    /// Values for the variables of `pattern` that are likely to make it equal to `value`.
    fn solve(&mut self, pattern: &Expr, value: &SmtValue) -> Encoded<Bindings> {
        match (&pattern.kind, value) {
            (ExprKind::Variable(variable), _) => Ok(vec![(*variable, value.clone())]),
            (ExprKind::Cast(operand, _), SmtValue::Scalar(_)) => self.solve(operand, value),
            (
                ExprKind::Apply(sign @ (Function::Add | Function::Subtract), operands),
                SmtValue::Scalar(total),
            ) if matches!(operands[1].kind, ExprKind::Constant(_)) => {
                let step = self.number(&operands[1])?;
                let rest = if *sign == Function::Add { total.minus(&step) } else { total.plus(&step) };
                self.solve(&operands[0], &rest.into())
            }
            (ExprKind::Collection(_, elements), SmtValue::Seq { cells, .. }) => {
                let cells: Vec<_> =
                    (0..elements.len()).map(|at| cells.at_position(&Smt::int(at as i128))).collect();
                self.match_all(elements, &cells)
            }
            (ExprKind::Apply(Function::Append, operands), _) => {
                let is_listed = |side: usize| matches!(operands[side].kind, ExprKind::Collection(..));
                let known = self.calls.appended.iter().find(|[whole, ..]| whole == value);
                let parts = match known.filter(|_| !is_listed(0) && !is_listed(1)) {
                    Some([_, front, back]) => [front.clone(), back.clone()],
                    None => self.split(value, self.definitions.type_of(pattern), is_listed(0))?,
                };
                self.match_all(operands, &parts)
            }
            _ => Ok(Vec::new()),
        }
    }

    /// `sequence`, cut after its first element or before its last. To cut an unknown one is of no use.
    fn split(&mut self, sequence: &SmtValue, ty: Type, after_first: bool) -> Encoded<[SmtValue; 2]> {
        let SmtValue::Seq { length, cells, .. } = sequence else {
            unreachable!("only sequences are appended")
        };
        let is_result = |call: &OpaqueCall<'_>| call.result.value.key().first() == Some(length);
        if matches!(length.node(), SmtNode::Apply(SmtOp::Symbol(_), _))
            && !self.calls.opaque.iter().any(is_result)
        {
            return Err(self.unsupported("a sequence that nothing has been appended to"));
        }
        let position = if after_first { Smt::int(0) } else { length.offset(-1) };
        let one = self.listed(ty, &[cells.at_position(&position)])?.value;
        let mut others = self.without(sequence, &position)?.value;
        if let (SmtValue::Seq { cells: kept, .. }, false) = (&mut others, after_first) {
            *kept = cells.clone();
        }
        Ok(if after_first { [one, others] } else { [others, one] })
    }
}
