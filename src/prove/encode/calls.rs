//! Calls of the model's functions. A call is inlined, unless it is one of a recursion whose depth is not a small
//! constant. The result of such an *opaque* call is made of new symbols, of which `unfolding` says more.
//!
//! Invariant: the symbols stand for the function's result, or for a blank value that is not `defined` if the
//! inputs are outside their types, or if the call fails or does not return.

use super::symbolic::SmtTable;
use super::{Encoded, FunctionLemma, Partial, SmtEncoder, SmtValue};
use crate::data::{Expr, FunctionId, VariableId};
use crate::prove::smt::{BoundVar, Smt, Sort};

/// How deep calls are inlined. A recursion ends sooner only where its conditions are constant.
const MAX_INLINING: usize = 24;

/// Variables from this number on are the keys of tables in [`canonical`] terms.
const CANONICAL: u32 = 1 << 29;

/// A function whose calls may be opaque.
#[derive(Clone, Debug)]
pub struct RecursiveFunction {
    pub id: FunctionId,
    /// Its parameters, and then the state variables that it reads.
    pub inputs: Vec<VariableId>,
    /// Numbers that decrease, lexicographically, with each recursive call. `None` until that is proved.
    pub measures: Option<Vec<Expr>>,
}

#[derive(Default)]
pub struct Calls<'a> {
    pub functions: &'a [RecursiveFunction],
    pub lemmas: &'a [FunctionLemma],
    /// The condition on the model's parameters under which those are proved, unless the query asserts it.
    pub premise: Option<Smt>,
    pub families: Vec<Family>,
    /// Each opaque call once, in order.
    pub opaque: Vec<OpaqueCall<'a>>,
    /// How many axioms in a row have led to what is being encoded.
    pub generation: usize,
    /// The family of the call that the latest of them is about.
    pub parent: Option<usize>,
    /// Each sequence that `++` has made, and its two parts.
    pub appended: Vec<[SmtValue; 3]>,
    /// Conditions that hold if the interpreter gets here, each with the variables that it introduces.
    pub path: Vec<(Smt, Vec<BoundVar>)>,
    sites: Vec<CallSite>,
    depth: usize,
    is_inlining: bool,
}

/// The calls of one function on the same collections. A collection is no term, and so cannot be an argument of
/// a symbol. The other inputs are, and so are the variables that the collections mention.
#[derive(Clone)]
pub struct Family {
    pub function: FunctionId,
    pub collections: Vec<SmtValue>,
    pub context: Vec<BoundVar>,
    /// Stands for the keys of the other inputs.
    pub key: Vec<BoundVar>,
    pub result: Partial,
    pub generation: usize,
    pub parent: Option<usize>,
    canonical: Vec<Smt>,
}

#[derive(Clone)]
pub struct OpaqueCall<'a> {
    pub function: &'a RecursiveFunction,
    pub family: usize,
    pub inputs: Vec<SmtValue>,
    pub result: Partial,
    pub generation: usize,
}

/// An opaque call at one place.
pub struct CallSite {
    function: FunctionId,
    pub inputs: Vec<SmtValue>,
    /// Holds, for some values of its variables, whenever the interpreter makes the call.
    pub reached: Smt,
}

impl<'a> Calls<'a> {
    pub fn function(&self, id: FunctionId) -> Option<&'a RecursiveFunction> {
        self.functions.iter().find(|function| function.id == id)
    }
}

/// The terms of `value`, with the keys of its tables numbered from `first`. Two tables that differ only in the
/// names of their keys then have the same terms.
fn canonical(value: &SmtValue, first: u32) -> Vec<Smt> {
    let table = |table: &SmtTable| {
        let key: Vec<Smt> =
            (first..).zip(&table.key).map(|(id, own)| BoundVar { id, ..*own }.term()).collect();
        canonical(&table.at(&key), first + key.len() as u32)
    };
    match value {
        SmtValue::Scalar(term) => vec![term.clone()],
        SmtValue::Variant { tag, forms } => {
            forms.iter().flatten().flat_map(|field| canonical(field, first)).chain([tag.clone()]).collect()
        }
        SmtValue::Array { cells, .. } => table(cells),
        SmtValue::Bag(bag) => table(&bag.counts),
        SmtValue::Seq { length, cells, bag } => {
            [vec![length.clone()], table(cells), table(&bag.counts)].concat()
        }
    }
}

/// Whether `value` is known well enough that it might end a recursion.
fn has_constant_part(value: &SmtValue) -> bool {
    match value {
        SmtValue::Scalar(term) => term.number().is_some() || term.is(true) || term.is(false),
        SmtValue::Variant { tag: size, .. } | SmtValue::Seq { length: size, .. } => size.number().is_some(),
        SmtValue::Array { .. } | SmtValue::Bag(_) => false,
    }
}

impl<'a> SmtEncoder<'a> {
    /// From now on, calls of `functions` may be opaque. What is proved of them holds where `premise` does.
    pub fn use_recursion(
        &mut self,
        functions: &'a [RecursiveFunction],
        lemmas: &'a [FunctionLemma],
        premise: Option<Smt>,
    ) {
        self.calls = Calls { functions, lemmas, premise, ..Calls::default() };
    }

    pub fn has_opaque_calls(&self) -> bool {
        !self.calls.opaque.is_empty()
    }

    /// What `inlined` makes of the body, or `opaque` of the result; and that the arguments are sound.
    pub(super) fn call<T>(
        &mut self,
        function: FunctionId,
        arguments: &[Expr],
        call: &Expr,
        inlined: impl FnOnce(&mut Self, &Expr) -> Encoded<T>,
        opaque: impl FnOnce(Partial) -> T,
    ) -> Encoded<(T, Smt)> {
        let (definitions, declared) = (self.definitions, self.definitions.function(function));
        self.span = call.span;
        if self.calls.depth == MAX_INLINING {
            return Err(self.unsupported("a recursion that it cannot prove to terminate"));
        }
        let types = declared.parameters.iter().map(|&parameter| Some(definitions.variable(parameter).ty));
        let (values, defined) = self.values(arguments.iter().zip(types))?;
        let was_inlining = self.calls.is_inlining;
        if let Some(recursive) = self.calls.function(function).filter(|_| !was_inlining) {
            if !self.is_shallow(function, &values) {
                return Ok((opaque(self.opaque_call(recursive, values, &defined)?), defined));
            }
            self.calls.is_inlining = true;
        }
        self.calls.depth += 1;
        let result = self.with(&declared.parameters, &values, |this| inlined(this, &declared.body));
        (self.calls.depth, self.calls.is_inlining) = (self.calls.depth - 1, was_inlining);
        Ok((result?, defined))
    }

    /// Runs `work` with `variables` bound to `values`.
    pub(super) fn with<T>(
        &mut self,
        variables: &[VariableId],
        values: &[SmtValue],
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.scoped(|this| {
            variables.iter().zip(values).for_each(|(&variable, value)| this.bind(variable, value.clone()));
            work(this)
        })
    }

    /// Runs `work`, which encodes what the interpreter evaluates only if `condition` holds.
    pub(super) fn only_if<T>(&mut self, condition: Smt, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.calls.path.len();
        self.calls.path.push((condition, Vec::new()));
        let result = work(self);
        self.calls.path.truncate(outer);
        result
    }

    /// The result of `function` by its definition.
    pub(super) fn body(&mut self, function: &RecursiveFunction, inputs: &[SmtValue]) -> Encoded<Partial> {
        let declared = self.definitions.function(function.id);
        self.with(&function.inputs, inputs, |this| this.value_in(&declared.body, declared.result))
    }

    /// The calls of `function` that it makes itself, directly or through functions that are inlined.
    pub fn recursive_calls(
        &mut self,
        function: &RecursiveFunction,
        inputs: &[SmtValue],
    ) -> Encoded<Vec<CallSite>> {
        self.calls.sites.clear();
        self.calls.path.clear();
        self.body(function, inputs)?;
        Ok(self.calls.sites.drain(..).filter(|site| site.function == function.id).collect())
    }

    /// Whether inlining the call comes to an end. A scratch encoder tries it.
    fn is_shallow(&self, function: FunctionId, arguments: &[SmtValue]) -> bool {
        let declared = self.definitions.function(function);
        arguments.iter().any(has_constant_part) && {
            let mut scratch =
                Self { scope: self.scope.clone(), names: self.names, ..Self::new(self.definitions) };
            scratch.calls.depth = self.calls.depth + 1;
            scratch.with(&declared.parameters, arguments, |this| this.value(&declared.body)).is_ok()
        }
    }

    fn opaque_call(
        &mut self,
        function: &'a RecursiveFunction,
        mut inputs: Vec<SmtValue>,
        defined: &Smt,
    ) -> Encoded<Partial> {
        for &variable in &function.inputs[inputs.len()..] {
            inputs.push(self.lookup(variable)?.value.clone());
        }
        let (keyed, collections): (Vec<SmtValue>, _) = inputs.iter().cloned().partition(SmtValue::has_key);
        let key: Vec<Smt> = keyed.iter().flat_map(SmtValue::key).collect();
        let family = self.family(function.id, collections, &key)?;
        let result = self.calls.families[family].result.substitute(&self.calls.families[family].key, &key);
        if self.calls.opaque.iter().all(|call| call.result.defined != result.defined) {
            let (inputs, result, generation) = (inputs.clone(), result.clone(), self.calls.generation);
            self.calls.opaque.push(OpaqueCall { function, family, inputs, result, generation });
        }
        // To find the values of a bound variable, the interpreter may evaluate any part of the body that does not
        // depend on it, whatever guards that part.
        let is_sure = |(_, own): &&(Smt, Vec<BoundVar>)| own.is_empty() || result.defined.mentions(own);
        let path = self.calls.path.iter().take_while(is_sure).map(|(condition, _)| condition.clone());
        let reached = Smt::all(path).and(defined);
        self.calls.sites.push(CallSite { function: function.id, inputs, reached });
        Ok(result)
    }

    fn family(&mut self, function: FunctionId, collections: Vec<SmtValue>, key: &[Smt]) -> Encoded<usize> {
        let canonical: Vec<Smt> = collections.iter().flat_map(|value| canonical(value, CANONICAL)).collect();
        let is_it = |family: &Family| family.function == function && family.canonical == canonical;
        if let Some(family) = self.calls.families.iter().position(is_it) {
            return Ok(family);
        }
        let mut context: Vec<BoundVar> = canonical.iter().flat_map(Smt::free).copied().collect();
        context.retain(|variable| variable.id < CANONICAL);
        context.sort();
        context.dedup();
        let key: Vec<BoundVar> = key.iter().map(|term| self.variable(term.sort())).collect();
        let (declared, arguments) = (self.definitions.function(function), [&context[..], &key].concat());
        let value = self.arbitrary(&declared.name, declared.result, &arguments)?;
        let defined = self.symbol(&format!("{}.defined", declared.name), &arguments, Sort::Bool);
        let typed = self.inhabits(&value, declared.result)?;
        self.add_typing(defined.implies(&typed).closed());
        let (result, generation, parent) =
            (Partial { value, defined }, self.calls.generation, self.calls.parent);
        self.calls.families.push(Family {
            function,
            collections,
            context,
            key,
            result,
            generation,
            parent,
            canonical,
        });
        Ok(self.calls.families.len() - 1)
    }
}
