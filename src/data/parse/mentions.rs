//! The names in a text, for a formula around it that may give them their meanings.

use super::{Pair, Reader, Rule};
use crate::data::syntax::Name;
use crate::support::pairs::children;

/// One occurrence of a name, other than that of a type or a field.
#[derive(Debug)]
pub(crate) struct Mention {
    pub name: Name,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A variable that the text declares, here or elsewhere.
    Own,
    /// A part of a pattern, which binds the name unless it has a meaning already.
    Pattern,
    Other,
}

impl Reader<'_> {
    /// The names in `root`, from left to right.
    pub(super) fn mentions(&self, root: &Pair<'_>) -> Vec<Mention> {
        let (mut mentions, mut own) = (Vec::new(), hashbrown::HashSet::new());
        for parent in [root.clone()].into_iter().chain(root.clone().into_inner().flatten()) {
            let role = match parent.as_rule() {
                Rule::field | Rule::ty | Rule::type_item => continue,
                Rule::declaration if root.as_rule() == Rule::type_item => continue,
                Rule::binder | Rule::binders | Rule::declaration | Rule::named => Role::Own,
                Rule::pattern => Role::Pattern,
                _ => Role::Other,
            };
            for name in children(&parent, [Rule::name]) {
                own.extend((role == Role::Own).then_some(name.as_str()));
                mentions.push(Mention { name: self.name(&name), role });
            }
        }
        mentions.iter_mut().filter(|it| own.contains(&*it.name.text)).for_each(|it| it.role = Role::Own);
        mentions.sort_by_key(|mention| mention.name.offset);
        mentions
    }
}
