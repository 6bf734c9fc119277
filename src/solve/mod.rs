//! Local resolution of boolean graphs. Knows nothing of MCL or labels.
//!
//! Each block has its own algorithm, which calls [`Solver::solve`] for vertices of other blocks.
//! Results stay in the [`Cells`], so the total time is linear however many calls there are.

mod acyclic;
mod breadth;
mod cells;
mod general;
mod graph;
mod meter;
mod order;
mod parity;
mod path;
pub mod probability;
mod shorten;

use std::time::Duration;

use foldhash::HashSet;

use crate::limits::Limits;
use crate::logic::{BlockId, BlockKind, Junction};
use crate::lts::StateId;
use crate::message::Result;
use crate::stack::with_room;
use acyclic::Acyclic;
use breadth::{Breadth, Marks};
use cells::{Cells, Prefetcher, Settled, Status};
use general::{General, Order};
use meter::Meter;
use path::PathSearch;
use probability::Chain;

pub use graph::{BooleanGraph, Branch, Edge, Expansion, Form, NodeId, Test, Vertex, Visitor};

/// Which algorithms solve the blocks of equations. The verdict is the same with each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// The best algorithm for each block.
    #[default]
    Auto,
    /// Depth first everywhere: A3, A4, A4cyc and A1.
    DepthFirst,
    /// Breadth first wherever a block allows it, for shallow diagnostics.
    BreadthFirst,
    /// A1 for every block.
    A1,
    /// A2 for every block.
    A2,
    /// A3 for every block. A cycle among the boolean variables is an error.
    Acyclic,
}

/// What solving one block of equations cost.
#[derive(Clone, Debug)]
pub struct BlockStatistics {
    /// The block's number, as [`emit`](crate::emit) prints it.
    pub block: usize,
    /// Its sign and shape, such as `nu, conjunctive`.
    pub kind: String,
    pub algorithm: &'static str,
    /// The boolean variables that were expanded.
    pub variables: u64,
    /// Without the time of the blocks that it called. It is sampled, so only long times are exact.
    pub time: Duration,
}

/// An algorithm, with what it keeps between calls.
enum Algorithm {
    Acyclic(Acyclic),
    Path(PathSearch),
    Breadth(Breadth),
    General(General),
    Markov(Chain),
}

impl Algorithm {
    fn choose(
        block: BlockId,
        kind: BlockKind,
        strategy: Strategy,
        states: Option<usize>,
    ) -> (&'static str, Self) {
        if kind.probabilistic {
            return ("Markov", Self::Markov(Chain::new(states)));
        }
        let acyclic = || ("A3", Self::Acyclic(Acyclic::new(block)));
        let a1 = || ("A1", Self::General(General::new(block, Order::DepthFirst)));
        let a2 = || ("A2", Self::General(General::new(block, Order::BreadthFirst)));
        let breadth_first = match strategy {
            Strategy::Auto => kind.outermost,
            Strategy::BreadthFirst => true,
            Strategy::DepthFirst => false,
            Strategy::A1 => return a1(),
            Strategy::A2 => return a2(),
            Strategy::Acyclic => return acyclic(),
        };
        match (kind.reachability(), kind.junction) {
            (Some(junction), _) if breadth_first => ("BFS", Self::Breadth(Breadth::new(block, junction))),
            _ if kind.priorities.is_none() => acyclic(),
            (Some(junction), _) => ("A4", Self::Path(PathSearch::new(block, junction))),
            (None, Some(junction)) => ("A4cyc", Self::Path(PathSearch::new(block, junction))),
            // Depth first, an alternating block falls into components that are solved one by one.
            _ if breadth_first && !kind.alternates() => a2(),
            _ => a1(),
        }
    }
}

/// A boolean graph, and what is known of its vertices.
pub struct Solver<G: BooleanGraph> {
    graph: G,
    strategy: Strategy,
    cells: Cells,
    marks: Marks,
    /// By block. Each is made on its first call, and taken out while it runs.
    algorithms: Vec<Option<Box<Algorithm>>>,
    meter: Meter,
    /// The roots of the breadth-first searches that found a path, which is a shortest one.
    shortest: HashSet<Vertex>,
    /// How many more vertices [`Solver::shorten`] may look at.
    shortening_budget: usize,
    /// See [`Solver::printed`].
    printed: Vec<(Vertex, f64)>,
}

/// What can be said of a vertex before going deeper into its own block.
enum Survey {
    Settled(Settled),
    /// It hangs on the vertices in the [`Outlook`].
    Open(Junction),
}

/// The unsettled successors of a vertex in its own block, as a reusable buffer.
#[derive(Default)]
struct Outlook {
    expansion: Expansion,
    successors: Vec<Successor>,
}

#[derive(Clone, Copy)]
struct Successor {
    vertex: Vertex,
    /// The position of its edge.
    position: u32,
}

impl<G: BooleanGraph> Solver<G> {
    pub fn new(graph: G, strategy: Strategy, limits: &Limits) -> Self {
        let blocks = graph.blocks().len();
        Self {
            strategy,
            cells: Cells::new(graph.state_count()),
            marks: Marks::new(graph.state_count()),
            algorithms: (0..blocks).map(|_| None).collect(),
            meter: Meter::new(blocks, limits.clone()),
            shortest: HashSet::default(),
            shortening_budget: shorten::BUDGET,
            printed: Vec::new(),
            graph,
        }
    }

    pub fn graph(&self) -> &G {
        &self.graph
    }

    pub fn graph_mut(&mut self) -> &mut G {
        &mut self.graph
    }

    /// The value of a vertex. After an error, the solver is good only for its statistics.
    pub fn solve(&mut self, vertex: Vertex) -> Result<bool> {
        if let Some(value) = self.known(vertex) {
            return Ok(value);
        }
        self.run(self.graph.block(vertex.node), |solver, algorithm| match algorithm {
            Algorithm::Acyclic(search) => search.solve(solver, vertex),
            Algorithm::Path(search) => search.solve(solver, vertex),
            Algorithm::General(search) => search.solve(solver, vertex),
            Algorithm::Markov(chain) => chain.solve(solver, vertex),
            Algorithm::Breadth(_) => {
                solver.breadth_first(algorithm, &[vertex])?;
                Ok(solver.known(vertex) == Some(true))
            }
        })
    }

    /// One of `states` in which `node` is false: where one search covers them all, the nearest to
    /// a failure. To be called before anything else is solved.
    pub fn first_failure(&mut self, node: NodeId, states: &[StateId]) -> Result<Option<StateId>> {
        let roots: Vec<Vertex> = states.iter().map(|&state| Vertex { node, state }).collect();
        if self.graph.constant(node).is_none() {
            let nearest = self.run(self.graph.block(node), |solver, algorithm| match algorithm {
                Algorithm::Breadth(search) if search.junction() == Junction::And => {
                    solver.breadth_first(algorithm, &roots)
                }
                _ => Ok(None),
            })?;
            if let Some(root) = nearest {
                return Ok(Some(root.state));
            }
        }
        for root in roots {
            if !self.solve(root)? {
                return Ok(Some(root.state));
            }
        }
        Ok(None)
    }

    /// Lends the algorithm of a block to `work`, which is charged to that block.
    #[inline]
    fn run<T>(
        &mut self,
        block: BlockId,
        work: impl FnOnce(&mut Self, &mut Algorithm) -> Result<T>,
    ) -> Result<T> {
        let mut algorithm = self.algorithms[block.index()].take().unwrap_or_else(|| {
            let (name, algorithm) = Algorithm::choose(
                block,
                self.graph.blocks()[block.index()],
                self.strategy,
                self.graph.state_count(),
            );
            self.meter.name(block, name);
            Box::new(algorithm)
        });
        let caller = self.meter.enter(block);
        let result = with_room(|| work(self, &mut algorithm));
        self.meter.leave(caller);
        self.algorithms[block.index()] = Some(algorithm);
        result
    }

    /// A breadth-first search that finds its goal leaves most of what it saw unsettled. Doing that
    /// again and again would be quadratic, so the block then goes over to A4.
    fn breadth_first(&mut self, algorithm: &mut Algorithm, roots: &[Vertex]) -> Result<Option<Vertex>> {
        let Algorithm::Breadth(search) = algorithm else {
            unreachable!("the block is searched breadth first")
        };
        let found = search.search(self, roots)?;
        if let Some(root) = found {
            *algorithm = Algorithm::Path(PathSearch::new(self.graph.block(root.node), search.junction()));
            self.shortest.insert(root);
        }
        Ok(found)
    }

    /// The value of a vertex, if it takes no work.
    #[inline]
    pub fn known(&self, vertex: Vertex) -> Option<bool> {
        self.graph.constant(vertex.node).or_else(|| self.settled(vertex).map(|settled| settled.value))
    }

    /// The position of the edge that decides a solved vertex, unless any with its value will do.
    pub fn witness(&self, vertex: Vertex) -> Option<u32> {
        self.settled(vertex)?.witness
    }

    #[inline]
    fn settled(&self, vertex: Vertex) -> Option<Settled> {
        if let Status::Settled(settled) = self.cells.status(vertex) { Some(settled) } else { None }
    }

    /// Polls the limits now and then, for work on the graph that is not the solver's own.
    pub fn tick(&mut self) -> Result<()> {
        Ok(self.meter.count(1)?)
    }

    /// The cost of each block so far.
    pub fn statistics(&self) -> Vec<BlockStatistics> {
        self.meter.statistics(self.graph.blocks())
    }

    /// Expands a vertex, and solves its condition if it has one.
    #[inline]
    pub fn expand(&mut self, vertex: Vertex, expansion: &mut Expansion) -> Result<Junction> {
        match self.graph.expand(vertex, expansion)? {
            Form::Junction(junction) => Ok(junction),
            Form::Branch(branch) => {
                let value = self.solve(Vertex { node: branch.condition, ..vertex })?;
                Ok(follow(branch, vertex, value, expansion))
            }
        }
    }

    /// The same for many vertices, and for several threads at once. After each vertex's edges it
    /// calls `done`: with false if it gave up, where it would have to solve or to grow.
    #[inline(always)]
    fn try_expand<V: Visitor>(
        &self,
        vertices: &[Vertex],
        visitor: &mut V,
        mut done: impl FnMut(&mut V, Vertex, bool),
    ) {
        self.graph.try_expand(
            vertices,
            visitor,
            #[inline(always)]
            |visitor, vertex, form| {
                let is_complete = match form {
                    Some(Form::Junction(_)) => true,
                    Some(Form::Branch(branch)) => self.try_follow(branch, vertex, visitor),
                    None => false,
                };
                done(visitor, vertex, is_complete);
            },
        );
    }

    /// Brings into the cache what expanding `vertices` will read, if the model is stored and large.
    fn prefetch(&self, vertices: &[Vertex]) {
        const STATES_IN_CACHE: usize = 1 << 17;
        if self.graph.state_count().is_some_and(|count| count > STATES_IN_CACHE) {
            self.graph.try_expand(vertices, &mut Prefetcher(&self.cells), |_, _, _| {});
        }
    }

    /// Completes the expansion of a branching vertex, if its condition is known.
    #[inline(never)]
    fn try_follow(&self, branch: Branch, vertex: Vertex, visitor: &mut impl Visitor) -> bool {
        let condition = self.known(Vertex { node: branch.condition, ..vertex });
        condition.map(|value| follow(branch, vertex, value, visitor)).is_some()
    }

    /// Expands a vertex of `block`, and looks at its successors, the cheapest first: those that are
    /// settled, and then those in other blocks.
    #[inline]
    fn survey(&mut self, vertex: Vertex, block: BlockId, outlook: &mut Outlook) -> Result<Survey> {
        self.meter.count(1)?;
        let junction = self.expand(vertex, &mut outlook.expansion)?;
        let decisive = junction.decisive();
        let mut has_foreign = false;
        outlook.successors.clear();
        for (edge, position) in outlook.expansion.edges.iter().zip(0..) {
            match self.known(edge.to) {
                Some(value) if value == decisive => {
                    return Ok(Survey::Settled(Settled::by(decisive, position)));
                }
                Some(_) => {}
                None if self.graph.block(edge.to.node) == block => {
                    outlook.successors.push(Successor { vertex: edge.to, position });
                }
                None => has_foreign = true,
            }
        }
        if has_foreign {
            for (edge, position) in outlook.expansion.edges.iter().zip(0..) {
                if self.graph.block(edge.to.node) != block && self.solve(edge.to)? == decisive {
                    return Ok(Survey::Settled(Settled::by(decisive, position)));
                }
            }
        }
        Ok(if outlook.successors.is_empty() {
            Survey::Settled(Settled::plain(!decisive))
        } else {
            Survey::Open(junction)
        })
    }
}

/// Completes the expansion of a branching vertex whose condition has `value`.
fn follow(branch: Branch, vertex: Vertex, value: bool, visitor: &mut impl Visitor) -> Junction {
    let node = branch.take(vertex.state, value, visitor);
    visitor.edge(Edge { to: Vertex { node, ..vertex }, step: None });
    // With one edge, either junction is right.
    Junction::Or
}
