//! The triangles of two solids that are near each other, refined towards their true faces.
//!
//! An edge is split at the true point above its middle, in both its triangles, so the surface stays closed. Only what
//! is still near the other surface is refined far.

use crate::boolean::{Chain, ChainMesh, Cut, Facet, Keep, NO_SOURCE};
use crate::math::{self, Triangle, Vec3, max, norm};
use crate::mesh;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::solid::TrueSolid;
use rustc_hash::FxHashMap;

const UNSPLIT: u32 = u32::MAX;

/// Inside a triangle, a quadratic is at most this many times what it is at the middles of the sides.
pub const INNER_SAG: f64 = 4.0 / 3.0;

/// How much more a triangle that is not near may sag.
const FAR_SAG: f64 = 16.0;

#[derive(Clone, Copy)]
pub struct Cell {
    corners: [u32; 3],
    weight: i8,
    pub source: u32,
    /// The barycentric weights of its corners in its source.
    domain: Triangle,
    pub is_near: bool,
    /// By side: from its middle to the true point there.
    pub sags: [Vec3; 3],
}

impl Cell {
    fn edge(&self, side: usize) -> [u32; 2] {
        let (from, to) = (self.corners[side], self.corners[(side + 1) % 3]);
        [from.min(to), from.max(to)]
    }

    pub fn sag(&self) -> f64 {
        self.sags.iter().map(norm).fold(0.0, max)
    }
}

/// The true middle of an edge.
#[derive(Clone, Copy)]
struct Middle {
    sag: Vec3,
    vertex: u32,
    /// Whether a triangle beyond the vicinity has the edge too.
    is_fixed: bool,
}

/// All points are in the solid's own frame.
pub struct Vicinity<'a> {
    pub solid: &'a TrueSolid<'a>,
    whole: Chain<'a>,
    /// Those of the whole chain, with 0 for the triangles that are here.
    other_weights: Vec<i8>,
    vertices: Vec<Vec3>,
    pub cells: Vec<Cell>,
    middles: FxHashMap<[u32; 2], Middle>,
}

impl<'a> Vicinity<'a> {
    /// Has the triangles that `is_listed`.
    fn new(solid: &'a TrueSolid<'a>, whole: Chain<'a>, is_listed: &[bool], is_near: &[bool]) -> Result<Self> {
        let topology = whole.topology;
        let listed = || (0..is_listed.len() as u32).filter(|&at| is_listed[at as usize] && whole.weight(at) != 0);
        let cell = |triangle: u32| {
            let Facet { corners, weight, source } = whole.facet(triangle);
            let domain = match (source != NO_SOURCE).then(|| solid.solid.topology.triangle(source)) {
                Some(of_source) if of_source != corners => corners.map(|corner| math::weights_in(&of_source, &corner)),
                _ => [Vec3::x(), Vec3::y(), Vec3::z()],
            };
            let (corners, is_near) = (topology.indices[triangle as usize], is_near[triangle as usize]);
            Cell { corners, weight, source, domain, is_near, sags: [Vec3::zeros(); 3] }
        };
        let mut vicinity = Self {
            solid,
            whole,
            other_weights: memory::collect(whole.weights.iter().zip(is_listed).map(|item| item.0 * i8::from(!item.1)))?,
            vertices: memory::collect(topology.vertices.iter().copied())?,
            cells: memory::collect(listed().map(cell))?,
            middles: FxHashMap::default(),
        };
        if !solid.faces.brep.is_plain() {
            vicinity.measure(0)?;
            for (&[from, to], middle) in &mut vicinity.middles {
                let [first, second] = [from, to].map(|vertex| topology.vertex_triangles.at(vertex as usize));
                middle.is_fixed = std::cmp::min_by_key(first, second, |fan| fan.len()).iter().any(|&other| {
                    let corners = topology.indices[other as usize];
                    vicinity.other_weights[other as usize] != 0 && corners.contains(&from) && corners.contains(&to)
                });
            }
        }
        Ok(vicinity)
    }

    /// Finds the sags of the cells from `first` on. The curve of an edge comes before the surface of either face.
    fn measure(&mut self, first: usize) -> Result<()> {
        let Self { solid, vertices, cells, middles, .. } = self;
        memory::reserve(middles, 3 * (cells.len() - first))?;
        for is_of_curves in [true, false] {
            for (cell, side) in cells[first..].iter().flat_map(|cell| (0..3).map(move |side| (cell, side))) {
                let (edge, ends) = (cell.edge(side), [cell.domain[side], cell.domain[(side + 1) % 3]]);
                if cell.source != NO_SOURCE && !middles.contains_key(&edge) {
                    let flat = (vertices[edge[0] as usize] + vertices[edge[1] as usize]) / 2.0;
                    let point = match is_of_curves {
                        true => solid.faces.onto_edge(cell.source, &((ends[0] + ends[1]) / 2.0), &flat),
                        false => Some(solid.faces.onto_surface(cell.source, &ends, &flat)),
                    };
                    middles.extend(point.map(|at| (edge, Middle { sag: at - flat, vertex: UNSPLIT, is_fixed: false })));
                }
            }
        }
        for cell in &mut cells[first..] {
            cell.sags = [0, 1, 2].map(|side| middles.get(&cell.edge(side)).map_or(Vec3::zeros(), |middle| middle.sag));
        }
        Ok(())
    }

    /// Splits once each edge that sags by more than `limit` gives for its length. Returns whether there was any.
    fn split(&mut self, limit: &dyn Fn(f64) -> f64, context: &Context) -> Result<bool> {
        let before = self.vertices.len();
        for cell in self.cells.iter().filter(|cell| cell.source != NO_SOURCE) {
            context.check()?;
            // No split brings an edge nearer to its face than the face's own corners and curves are.
            let floor = self.solid.faces.doubt(cell.source).mismatch;
            for side in 0..3 {
                let [from, to] = cell.edge(side).map(|vertex| self.vertices[vertex as usize]);
                let most = max(limit(norm(&(to - from))) * if cell.is_near { 1.0 } else { FAR_SAG }, floor);
                if norm(&cell.sags[side]) > most
                    && let Some(middle) = self.middles.get_mut(&cell.edge(side))
                    && middle.vertex == UNSPLIT
                    && !middle.is_fixed
                {
                    middle.vertex = self.vertices.len() as u32;
                    self.vertices.try_push((from + to) / 2.0 + middle.sag)?;
                }
            }
        }
        if self.vertices.len() == before {
            return Ok(false);
        }
        let (mut kept, mut parts) = (Vec::new(), Vec::new());
        for cell in &self.cells {
            match [0, 1, 2].map(|side| self.middles.get(&cell.edge(side)).map_or(UNSPLIT, |middle| middle.vertex)) {
                [UNSPLIT, UNSPLIT, UNSPLIT] => kept.try_push(*cell)?,
                middles => divide(cell, middles, &mut parts)?,
            }
        }
        let first = kept.len();
        self.cells = memory::collect(kept.into_iter().chain(parts))?;
        self.middles.retain(|_, middle| middle.vertex == UNSPLIT);
        self.measure(first).map(|()| true)
    }

    pub fn facet(&self, cell: &Cell) -> Facet {
        let corners = cell.corners.map(|vertex| self.vertices[vertex as usize]);
        Facet { corners, weight: cell.weight, source: cell.source }
    }

    /// The most that a cell which is near may be from its face.
    pub fn deviation(&self) -> f64 {
        INNER_SAG * self.cells.iter().filter(|cell| cell.is_near).map(Cell::sag).fold(0.0, max)
    }
}

/// `middles` has the new vertex of each side that is split.
fn divide(cell: &Cell, middles: [u32; 3], parts: &mut Vec<Cell>) -> Result<()> {
    let whole = (0..3).filter(|&side| middles[side] == UNSPLIT).count();
    // Counted from the side that is unlike the other two. Nodes 3 to 5 are the middles of the sides.
    let first = (0..3).find(|&side| (middles[side] == UNSPLIT) == (whole == 1)).unwrap_or(0);
    let pattern: &[[usize; 3]] = match whole {
        0 => &[[0, 3, 5], [3, 1, 4], [5, 4, 2], [3, 4, 5]],
        1 => &[[0, 1, 4], [0, 4, 5], [5, 4, 2]],
        _ => &[[0, 3, 2], [3, 1, 2]],
    };
    for nodes in pattern {
        let at = |node: usize| (first + node) % 3;
        let corners = nodes.map(|node| if node < 3 { cell.corners[at(node)] } else { middles[at(node)] });
        let domain = nodes.map(|node| (cell.domain[at(node)] + cell.domain[at(node + node / 3)]) / 2.0);
        parts.try_push(Cell { corners, domain, ..*cell })?;
    }
    Ok(())
}

/// The vicinities of two solids, and their meshes as of the last refinement.
pub struct VicinityPair<'a> {
    pub sides: [Vicinity<'a>; 2],
    meshes: [ChainMesh; 2],
    /// True faces that are farther apart are not near.
    reach: f64,
    context: &'a Context<'a>,
}

impl<'a> VicinityPair<'a> {
    /// If it `is_solid`, the chains are closed. It then also has the triangles that are inside the other solid, and
    /// those around the near ones, so that a cut of the two vicinities is that of the solids.
    pub fn new(
        solids: &'a [TrueSolid<'a>; 2],
        chains: [Chain<'a>; 2],
        reach: f64,
        is_solid: bool,
        context: &'a Context<'a>,
    ) -> Result<Self> {
        let spread = solids[0].faces.brep.deviation + solids[1].faces.brep.deviation;
        let is_near = mesh::near_triangles(chains[0].surface, chains[1].surface, reach + spread, [true; 2], context)?;
        let cut = is_solid.then(|| Cut::new(chains, context)).transpose()?;
        let vicinity = |side: usize| {
            let (topology, mut is_listed) = (chains[side].topology, memory::collect(is_near[side].iter().copied())?);
            if let Some(cut) = &cut {
                cut.visit(side, Keep::Inside, &mut |part| {
                    is_listed[part.triangle as usize] = true;
                    Ok(())
                })?;
                let mut is_touched = memory::filled(topology.vertices.len(), false)?;
                let listed = topology.indices.iter().zip(&is_listed).filter(|item| *item.1);
                listed.flat_map(|item| item.0).for_each(|&vertex| is_touched[vertex as usize] = true);
                for (is_listed, corners) in is_listed.iter_mut().zip(&topology.indices) {
                    *is_listed = corners.iter().any(|&vertex| is_touched[vertex as usize]);
                }
            }
            Vicinity::new(&solids[side], chains[side], &is_listed, &is_near[side])
        };
        let sides = [vicinity(0)?, vicinity(1)?];
        Ok(Self { meshes: meshes_of(&sides, context)?, sides, reach, context })
    }

    pub fn cell_count(&self) -> usize {
        self.sides[0].cells.len() + self.sides[1].cells.len()
    }

    pub fn deviation(&self) -> f64 {
        self.sides[0].deviation() + self.sides[1].deviation()
    }

    /// One round of [`Vicinity::split`], which makes up to four times as many cells.
    pub fn refine(&mut self, limit: &dyn Fn(f64) -> f64) -> Result<bool> {
        if !(self.sides[0].split(limit, self.context)? | self.sides[1].split(limit, self.context)?) {
            return Ok(false);
        }
        self.meshes = meshes_of(&self.sides, self.context)?;
        let ([a, b], reach) = (self.chains()?, self.reach + self.deviation());
        let is_near = mesh::near_triangles(a.surface, b.surface, reach, [true; 2], self.context)?;
        for (side, is_near) in self.sides.iter_mut().zip(is_near) {
            side.cells.iter_mut().zip(is_near).for_each(|(cell, is_near)| cell.is_near &= is_near);
        }
        Ok(true)
    }

    /// Their triangles are the cells, in order.
    pub fn chains(&self) -> Result<[Chain<'_>; 2]> {
        let posed = |side: usize| self.meshes[side].posed(self.sides[side].whole.surface.pose);
        Ok([posed(0)?, posed(1)?])
    }

    /// Cuts the two, once each has been moved inwards by `inset`.
    pub fn with_cut<T>(&self, inset: f64, body: impl FnOnce(&Cut) -> Result<T>) -> Result<T> {
        let rest = |side: &'_ Vicinity<'a>| -> Chain<'a> { side.whole };
        let mut rests = self.sides.each_ref().map(rest);
        (0..2).for_each(|side| rests[side].weights = &self.sides[side].other_weights);
        let mut chains = self.chains()?;
        (0..2).for_each(|side| chains[side].rest = Some(&rests[side]));
        let insets;
        if inset > 0.0 {
            insets = [chains[0].inset(inset, self.context)?, chains[1].inset(inset, self.context)?];
            for side in 0..2 {
                chains[side] = insets[side].posed(chains[side].surface.pose)?;
                chains[side].rest = Some(&rests[side]);
            }
        }
        body(&Cut::new(chains, self.context)?)
    }
}

fn meshes_of(sides: &[Vicinity; 2], context: &Context) -> Result<[ChainMesh; 2]> {
    let mesh =
        |side: &Vicinity| ChainMesh::new(&memory::collect(side.cells.iter().map(|cell| side.facet(cell)))?, context);
    Ok([mesh(&sides[0])?, mesh(&sides[1])?])
}
