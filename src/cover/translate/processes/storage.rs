//! Which variables are columns of a population.

use super::population::{ColumnId, ColumnKind, Pointer};
use crate::base::source::Span;
use crate::cover::translate::Exec;
use crate::cover::translate::executor::is_open;
use crate::cover::translate::layout::{PlaceLayout, Storage, listed};
use crate::data::{Constructor, Definitions, Expr, Shape, Type, Value, VariableId};

impl PlaceLayout {
    /// The population whose sort is `ty`.
    pub fn population_of(&self, ty: Type) -> Option<usize> {
        self.populations.iter().position(|population| population.sort == ty)
    }

    /// The population whose processes index the array `ty`, or are the members of the set `ty`.
    pub fn population_of_table(&self, definitions: &Definitions, ty: Type) -> Option<usize> {
        let (Shape::Array { index: sort, .. } | Shape::Set(sort)) = definitions.shape(ty)? else {
            return None;
        };
        self.population_of(*sort)
    }

    /// The storage for a part of `variable` of the type `ty`, if that is a column of some population.
    pub fn process_storage(
        &mut self,
        definitions: &Definitions,
        (variable, name): (VariableId, &str),
        ty: Type,
        span: Span,
    ) -> Exec<Option<Storage>> {
        let column = |layout: &mut Self, population: usize, kind, element| {
            let values = listed(definitions, element, span)?;
            let position =
                layout.populations[population].add_column((variable, name.to_owned()), kind, values, span)?;
            Exec::Ok(ColumnId { population, position })
        };
        if let Some(population) = self.population_of_table(definitions, ty) {
            return Ok(Some(Storage::Column(match definitions.shape(ty) {
                Some(&Shape::Array { element, .. }) => column(self, population, ColumnKind::Array, element)?,
                _ => column(self, population, ColumnKind::Set, Type::Bool)?,
            })));
        }
        let forms = definitions.constructors(ty);
        let mut types =
            forms.iter().filter(|_| forms.len() > 1).flat_map(|form| &form.fields).map(|field| field.ty);
        let Some(population) = self.population_of(ty).or_else(|| types.find_map(|ty| self.population_of(ty)))
        else {
            return Ok(None);
        };
        let (sort, mut variant) = (self.populations[population].sort, None);
        if let (Type::Defined(id), false) = (sort, forms.is_empty()) {
            let open = |form: &Constructor| {
                form.fields.iter().filter(|field| is_open(definitions, field.ty)).count()
            };
            let process = |form: &Constructor| form.fields.iter().position(|field| field.ty == sort);
            if forms.iter().any(|form| open(form) != usize::from(process(form).is_some())) {
                return Ok(None);
            }
            let mut single = definitions.clone();
            single.types[id.index()] = Shape::Opaque { size: Expr::constant(Value::Nat(1), span) };
            let cell = self.block(&single, name.to_owned(), ty, span)?;
            self.cells.push(cell);
            variant = Some((self.cells.len() - 1, forms.iter().map(process).collect()));
        }
        let column = column(self, population, ColumnKind::Pointer, Type::Bool)?;
        Ok(Some(Storage::Pointer(Pointer { column, variant })))
    }
}
