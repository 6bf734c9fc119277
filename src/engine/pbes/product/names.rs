//! Names for nodes that are the same in every process that checks the same property. Their numbers are not.

use super::ProductGraph;
use crate::base::bytes::{put, take};
use crate::data::Slot;
use crate::engine::pbes::nodes::{NodeKey, NodeShape};
use crate::engine::solve::NodeId;

impl ProductGraph<'_> {
    /// The name of a node that is no constant: its key and its values. The auxiliary nodes of one node form a chain,
    /// so they add their position in that.
    pub fn node_name(&self, node: NodeId) -> Vec<u8> {
        let (nodes, mut name) = (&self.instantiator.nodes, Vec::new());
        let mut chain = std::iter::successors(Some(nodes.whole(node)), |&part| nodes.next_part(part));
        let position = chain.position(|part| part == node).expect("a part is in its chain");
        put(&mut name, &(nodes.identity(node), nodes.values(self.pbes(), nodes.closure(node)), position));
        name
    }

    /// The node that has `name`, which is added if it is new.
    pub fn named_node(&mut self, mut name: &[u8]) -> NodeId {
        let (identity, values, position): (NodeKey, Vec<Slot>, usize) = take(&mut name);
        let whole = self.instantiator.node_with(identity, &values);
        if position > 0 && matches!(self.instantiator.nodes.shapes[whole.index()], NodeShape::Unknown) {
            self.instantiator.unfold(whole);
        }
        let mut chain = std::iter::successors(Some(whole), |&part| self.instantiator.nodes.next_part(part));
        chain.nth(position).expect("a node unfolds alike in every process")
    }
}
