//! mCRL2's modal formulas, the `.mcf` files.
//!
//! A formula is parsed by itself, but has its meaning only together with a model: that gives the declarations, and
//! the labels from which infinite quantifiers take their values. So it is translated once for each model.
//!
//! | Module | Its job |
//! |---|---|
//! | `parse` | texts to `syntax`, for formulas and for the declarations of a specification |
//! | `signature`, `typing` | declarations and sorts; the result is `terms` and `nnf` |
//! | `labels` | what the labels tell, and whether they fit the declarations |
//! | `finite` | quantifiers, each bound by an action or given a list of values |
//! | `lower` | the typed formula, and functions of the data layer |

mod finite;
mod labels;
mod lower;
mod nnf;
mod parse;
mod signature;
mod sorts;
mod syntax;
mod terms;
mod translator;
mod typing;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::formula::Formula;
use super::mcl::MAX_BYTES;
use super::{ParseOptions, Property};
use crate::base::file::read_text;
use crate::base::limits::Limits;
use crate::base::message::{Message, Result};
use crate::base::source::Sources;
use crate::data::{Expr, ExprKind, Scope, Type};
use crate::state_space::Lts;
pub(super) use labels::ModelLabels;
use parse::{FormulaAst, read_declarations, read_formula};
use signature::McfSignature;
use syntax::Specification;
use translator::{McfError, McfTranslator};

/// A formula that is parsed, and waits for its model.
#[derive(Clone, Debug)]
pub(crate) struct McfProperty {
    parsed: Arc<(FormulaAst, Specification)>,
    /// The specification that the user names.
    pub declarations: Option<PathBuf>,
    /// The one that serves if it exists, and the model has no declarations of its own.
    pub default_declarations: Option<PathBuf>,
}

/// Reads the formula `text`, which is at `path`.
pub(super) fn read(path: &Path, text: &str, _: &ParseOptions) -> Result<Property> {
    let (mut scope, mut specification) = (Scope::default(), Specification::default());
    let source = scope.sources.add(path.display().to_string(), within_limit(path, text)?.to_owned());
    let formula = read_formula(&scope.sources, source, &mut specification)
        .map_err(|error| error.locate(&scope.sources))?;
    // Whatever forgets to translate it gets an error, and no verdict.
    let missing = Formula::data(Expr { kind: ExprKind::Unmatched(Type::Bool), span: formula.0.span });
    let pending = McfProperty {
        parsed: Arc::new((formula, specification)),
        declarations: None,
        default_declarations: None,
    };
    Ok(Property { pending: Some(pending), ..Property::new(missing, scope) })
}

fn within_limit<'t>(path: &Path, text: &'t str) -> Result<&'t str> {
    let error = || {
        Message::error(format!("`{}` is larger than the limit of {} MiB", path.display(), MAX_BYTES >> 20))
            .into()
    };
    Some(text).filter(|text| text.len() <= MAX_BYTES).ok_or_else(error)
}

impl McfProperty {
    /// The property for the model that has `labels`. `sources` has the text of the formula. The outer error is one that no model or
    /// declarations can mend.
    pub fn translate(
        &self,
        sources: &Sources,
        labels: ModelLabels<'_>,
        limits: &Limits,
    ) -> Result<Result<Property>> {
        let model = labels.model;
        model.map_or(Ok(()), require_suitable)?;
        let (((formula, other_reading), own), mut scope) =
            (&*self.parsed, Scope { sources: sources.clone(), ..Scope::default() });
        scope.definitions.is_mcrl2 = true;
        let (mut specification, mut files) = (own.clone(), Vec::new());
        for (name, text) in self.specifications(model)? {
            files.push(format!("`{name}`"));
            let source = scope.sources.add(name, text);
            read_declarations(&scope.sources, source, &mut specification)
                .map_err(|error| error.locate(&scope.sources))?;
        }
        specification.equations.rotate_left(own.equations.len());
        let signature = McfSignature::new(&specification).map_err(|error| error.locate(&scope.sources))?;
        let declared_in = (!files.is_empty()).then(|| files.join(" and "));
        let mut translator =
            McfTranslator::new(scope, &specification, signature, declared_in, labels, limits);
        let mut translate = || {
            translator.check_labels()?;
            other_reading.iter().try_for_each(|other| translator.require_one_reading(other, |_| false))?;
            let original = Rc::new(translator.formula(formula, true)?);
            translator.original = Some(original.clone());
            let finite = translator.make_finite(&original, false)?;
            translator.lower(&finite)
        };
        match (translate(), &translator.declared_in, &translator.scope.sources) {
            (Ok(formula), ..) => Ok(Ok(Property::new(formula, translator.scope))),
            (Err(McfError::Other(error)), ..) => Err(error),
            (Err(McfError::Undeclared(error)), None, sources) => {
                Ok(Err(error.locate(sources).help(self.advice()).into()))
            }
            (Err(McfError::Undeclared(error)), Some(files), sources) => {
                let error = error.locate(sources).help(format!("the declarations are those in {files}"));
                if model.is_some() { Err(error.into()) } else { Ok(Err(error.into())) }
            }
            (Err(McfError::Invalid(error) | McfError::Overloaded(error)), _, sources) => {
                Err(error.locate(sources).into())
            }
        }
    }

    /// The name and the text of each file that has the model's declarations.
    fn specifications(&self, model: Option<&dyn Lts>) -> Result<Vec<(String, String)>> {
        let own = model.map(Lts::data_specifications).unwrap_or_default();
        let default = self.default_declarations.as_ref().filter(|path| own.is_empty() && path.exists());
        let Some(path) = self.declarations.as_ref().or(default) else {
            return own.into_iter().map(|one| Ok((one.file().to_owned(), one.text()?))).collect();
        };
        Ok(vec![(path.display().to_string(), within_limit(path, &read_text(path, MAX_BYTES)?)?.to_owned())])
    }

    fn advice(&self) -> String {
        let place = self
            .default_declarations
            .as_ref()
            .map(|path| format!("save the specification as `{}`, or ", path.display()));
        format!(
            "this needs the model's declarations: {}name its .mcrl2 file with --declarations, or check its .lts file",
            place.unwrap_or_default()
        )
    }
}

fn require_suitable(model: &dyn Lts) -> Result<()> {
    let labels = model.labels();
    if labels.has_choices() || labels.iter().any(|(_, label)| label.probability().is_some()) {
        let error = Message::error("an .mcf formula cannot be checked on a probabilistic model");
        return Err(error.help("write the property in MCL, which has `prob`").into());
    }
    if labels.internal().is_ordinary_for_mcrl2()
        && model.alphabet().is_some_and(|alphabet| !alphabet.hidden.is_empty())
    {
        let error = Message::error(
            "the hidden actions of the model are called `i`, which is an ordinary action in an .mcf formula",
        );
        return Err(error.help("read the model with `tau` as its internal action").into());
    }
    Ok(())
}
