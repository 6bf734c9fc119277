//! Checks a proof graph (*Proof graphs for parameterised Boolean equation systems*) against the equations and the
//! model. It uses nothing that a solver computed.
//!
//! A proof graph is valid under three conditions:
//!
//! - Each claim follows from its reasons.
//! - On every cycle, the highest priority agrees with the claimed value: `nu` for true, and `mu` for false.
//! - In a fair block, a cycle that decides a claim is fair. A cycle that is unfair is exempt from the rule above.
//!
//! Cost: one expansion for each claim, and at most one pass for strongly connected components for each
//! priority and each strong assumption.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::chain::ChainCheck;
use super::extract::{ClaimId, ProofGraph, Reason, ReasonKind, VertexClaim};
use super::fairness::unfair_claims;
use crate::base::limits::Limits;
use crate::base::message::{Message, Result};
use crate::engine::solve::{BesEdge, BooleanGraph, BranchTest, Vertex, VertexExpansion, VertexForm};

/// The claims between two polls of the limits.
const PERIOD: u32 = 1 << 14;

/// Fails unless `evidence` proves that each of `roots` has `value`.
pub(crate) fn validate(
    graph: &mut impl BooleanGraph,
    evidence: &ProofGraph,
    roots: &[Vertex],
    value: bool,
    limits: &Limits,
) -> Result<()> {
    let verdicts = evidence.claims().take(roots.len()).map(|(_, claim)| (claim.vertex, claim.value));
    let mut is_sound = verdicts.eq(roots.iter().map(|&root| (root, value)));
    let (mut expansion, mut chains) = (VertexExpansion::default(), ChainCheck::default());
    for (id, claim) in evidence.claims().filter(|(_, claim)| !claim.is_assumed) {
        is_sound &= if graph.is_probabilistic(claim.vertex.node) {
            chains.follows(graph, evidence, id)?
        } else {
            follows(graph, evidence, id, &mut expansion)?
        };
        if id.0 % PERIOD == PERIOD - 1 {
            limits.poll(0)?;
        }
    }
    if is_sound
        && chains.possibilities_have_paths(graph, evidence)
        && cycles_are_sound(graph, evidence, limits)?
    {
        return Ok(());
    }
    let error =
        Message::error("internal error: the evidence does not bear out the verdict, so none is given");
    Err(error.help("this is a bug in evaluator; please report it, with the model and the property").into())
}

/// Whether a claim holds, given that its reasons do.
fn follows(
    graph: &mut impl BooleanGraph,
    evidence: &ProofGraph,
    id: ClaimId,
    expansion: &mut VertexExpansion,
) -> Result<bool> {
    let claim = evidence.claim(id);
    if let Some(value) = graph.constant(claim.vertex.node) {
        return Ok(value == claim.value && evidence.reasons(id).is_empty());
    }
    let (conditions, steps) = evidence.conditions_and_edges(id);
    let claimed = |condition: Vertex| evidence.value_among(conditions, condition);
    let junction = match graph.expand(claim.vertex, expansion)? {
        VertexForm::Junction(junction) => junction,
        VertexForm::Branch(branch) => {
            // With no claim on the condition, assume the branch that the reasons follow. `is_covered` then
            // checks that the other branch is a constant with the claimed value.
            let condition = claimed(Vertex { node: branch.condition, ..claim.vertex });
            let value = condition.unwrap_or(
                steps.iter().any(|reason| evidence.claim(reason.claim).vertex.node == branch.then),
            );
            branch.follow(claim.vertex.state, value, expansion)
        }
    };
    let is_covered = |test: &BranchTest| {
        graph.constant(test.forgone) == Some(claim.value) || claimed(test.condition) == Some(test.value)
    };
    let supports = |reason: &Reason, edge: &BesEdge| {
        let other = evidence.claim(reason.claim);
        reason.kind == ReasonKind::from(*edge) && other.vertex == edge.to && other.value == claim.value
    };
    let edges = &expansion.edges;
    let edges_are_covered = if junction.decisive() == claim.value {
        matches!(steps, [only] if edges.iter().any(|edge| supports(only, edge)))
    } else {
        steps.len() == edges.len() && steps.iter().zip(edges).all(|(reason, edge)| supports(reason, edge))
    };
    Ok(edges_are_covered && expansion.tests.iter().all(is_covered))
}

/// Whether the highest priority on every cycle has the value of the cycle's claims, as far as fairness asks.
fn cycles_are_sound(graph: &mut impl BooleanGraph, evidence: &ProofGraph, limits: &Limits) -> Result<bool> {
    // A cycle stays in one block, so only fair blocks and those with a priority of the opposite value need a search.
    let is_suspect = |claim: VertexClaim| {
        graph
            .blocks()
            .get(graph.block(claim.vertex.node).index())
            .is_some_and(|kind| kind.fair || kind.cycles_can_be(!claim.value))
    };
    let mut regions: Vec<Vec<ClaimId>> =
        vec![evidence.claims().filter(|&(_, claim)| is_suspect(claim)).map(|(id, _)| id).collect()];
    let mut nodes = vec![NodeIndex::end(); evidence.claims.len()];
    while let Some(region) = regions.pop() {
        limits.poll(0)?;
        // Every cycle has an edge to a claim that is no later than its source. A plain path has none.
        let leads_back = |&id: &ClaimId| evidence.reasons(id).iter().any(|reason| reason.claim <= id);
        let is_doubtful = |&id: &ClaimId| {
            let VertexClaim { vertex: Vertex { node, .. }, value, .. } = evidence.claim(id);
            graph.priority(node).value() != value || graph.fair_goal(node) == Some(value)
        };
        if !region.iter().any(is_doubtful) || !region.iter().any(leads_back) {
            continue;
        }
        let mut dependencies: DiGraph<ClaimId, ()> = DiGraph::new();
        region.iter().for_each(|&id| nodes[id.index()] = dependencies.add_node(id));
        for &id in &region {
            let targets = evidence.reasons(id).iter().map(|reason| nodes[reason.claim.index()]);
            dependencies.extend_with_edges(
                targets
                    .filter(|&target| target != NodeIndex::end())
                    .map(|target| (nodes[id.index()], target)),
            );
        }
        region.iter().for_each(|&id| nodes[id.index()] = NodeIndex::end());
        for component in kosaraju_scc(&dependencies) {
            if component.len() == 1 && !dependencies.contains_edge(component[0], component[0]) {
                continue;
            }
            let mut members: Vec<ClaimId> = component.iter().map(|&node| dependencies[node]).collect();
            if !keep_doubtful(graph, evidence, &mut members)? {
                return Ok(false);
            }
            regions.push(members);
        }
    }
    Ok(true)
}

/// Removes from a strongly connected component some claims through which every cycle is sound. Returns false if it
/// finds a cycle that is not.
fn keep_doubtful(
    graph: &mut impl BooleanGraph,
    evidence: &ProofGraph,
    members: &mut Vec<ClaimId>,
) -> Result<bool> {
    let node = |id: ClaimId| evidence.claim(id).vertex.node;
    let top = members.iter().map(|&id| graph.priority(node(id))).max().expect("a component has a member");
    let value = evidence.claim(members[0]).value;
    match graph.fair_goal(node(members[0])) {
        // With one edge for each claim, the component is a single cycle.
        Some(goal) if goal == value => {
            let is_cycle = members.iter().all(|&id| evidence.conditions_and_edges(id).1.len() == 1);
            let is_fair = unfair_claims(graph, evidence, &std::mem::take(members))?.is_empty();
            Ok(is_cycle && is_fair && top.value() == value)
        }
        Some(_) if top.value() != value => {
            let unfair = unfair_claims(graph, evidence, members)?;
            members.retain(|id| !unfair.contains(id));
            Ok(!unfair.is_empty())
        }
        _ => {
            members.retain(|&id| graph.priority(node(id)) != top);
            Ok(top.value() == value)
        }
    }
}
