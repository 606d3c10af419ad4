//! A solid as a closed chain, whose winding number is 1 in it and 0 outside. Where shells overlap or have holes, that
//! is not the mesh's own.

use super::caps;
use super::edges::HalfEdge;
use super::shells::Role;
use super::{PosedSolidMesh, Solid};
use crate::boolean::{self, Chain, ChainMesh, Facet};
use crate::math::pow2;
use crate::mesh::{Mesh, Topology};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;

impl<'a> PosedSolidMesh<'a> {
    /// The triangles as they count in their shells, whether or not those are closed and apart.
    pub fn shells(self) -> Result<Chain<'a>> {
        Chain::new(self.surface(), &self.solid.shells.weights, &self.solid.components)
    }

    pub fn has_skin(self) -> bool {
        self.solid.skin.is_made() || self.solid.is_own_skin()
    }

    /// It is made when it is first needed. With holes, it is an estimate.
    pub fn skin(self, context: &Context) -> Result<Chain<'a>> {
        let Self { solid, mesh, topology, .. } = self;
        if solid.is_own_skin() {
            return self.shells();
        }
        solid
            .skin
            .get_or_try(|| ChainMesh::new(&solid.skin_facets(mesh, topology, context)?, context))?
            .posed(self.pose)
    }
}

impl Solid {
    fn is_own_skin(&self) -> bool {
        let is_material = |role: Role| matches!(role, Role::Material | Role::Cavity { .. });
        !self.may_overlap_itself() && self.shells.list.iter().all(|shell| is_material(shell.role))
    }

    fn skin_facets(&self, mesh: &Mesh, topology: &Topology, context: &Context) -> Result<Vec<Facet>> {
        const OPEN: u32 = u32::MAX;
        let shells = &self.shells;
        let body_of = |triangle: u32| match shells.of(triangle)?.role {
            Role::Material => Some(shells.number_of(triangle)),
            Role::Cavity { of } => Some(of),
            Role::Open | Role::CavityOfOpen => Some(OPEN),
        };
        let weighted = self.rings.triangles().filter(|&triangle| shells.weights[triangle as usize] != 0);
        let mut by_body = memory::collect(weighted.filter_map(|triangle| Some([body_of(triangle)?, triangle])))?;
        sort::pairs(&mut by_body)?;
        let (mut bodies, mut hollows, mut strays) = (Vec::new(), Vec::<Vec<Facet>>::new(), Vec::new());
        let mut weights = memory::collect(shells.weights.iter().copied())?;
        for run in by_body.chunk_by(|a, b| a[0] == b[0]) {
            let triangles = run.iter().map(|item| item[1]);
            let facet = |source: u32| Facet {
                corners: topology.triangle(source),
                weight: shells.weights[source as usize],
                source,
            };
            let parts = match shells.list.get(run[0][0] as usize) {
                None => caps::closed(self, mesh, &memory::collect(triangles.map(facet))?, context)?,
                Some(shell) if shell.is_compound && !shell.has_cavities => {
                    self.cycles(topology, triangles, &mut weights, context)?
                }
                Some(_) => memory::filled(1, memory::collect(triangles.map(facet))?)?,
            };
            for part in parts {
                if boolean::Mass::of(part.iter()).volume() < 0.0 { &mut hollows } else { &mut bodies }
                    .try_push(part)?;
            }
        }
        // A hollow with cracks is taken out of the smallest body around it, and not out of an island within it.
        let boxes = memory::collect(bodies.iter().map(|body: &Vec<Facet>| Facet::bounds(body.iter())))?;
        for hollow in hollows {
            context.check_now()?;
            let own = Facet::bounds(hollow.iter());
            let around = boxes
                .iter()
                .zip(&mut bodies)
                .filter(|(bounds, _)| bounds.grown(pow2(-10) * own.longest_side()).holds(&own));
            match around.min_by(|a, b| a.0.longest_side().total_cmp(&b.0.longest_side())) {
                Some((_, body)) => hollow.into_iter().try_for_each(|facet| body.try_push(facet))?,
                None => strays.try_push(hollow)?,
            }
        }
        let all = boolean::union(&mut bodies, context)?;
        memory::collect(all.into_iter().chain(strays.into_iter().flatten()))
    }

    /// Takes a shell that is joined at non-manifold edges apart into closed chains, since its cells may overlap. Each
    /// grows across manifold edges first, and across another only if that is still open. It uses up the `weights`.
    fn cycles(
        &self,
        topology: &Topology,
        triangles: impl Iterator<Item = u32>,
        weights: &mut [i8],
        context: &Context,
    ) -> Result<Vec<Vec<Facet>>> {
        let (mut cycles, mut members) = (Vec::new(), rustc_hash::FxHashMap::<u32, i8>::default());
        for first in triangles {
            while weights[first as usize] != 0 {
                let (mut cycle, mut edges, mut next) = (Vec::new(), [Vec::new(), Vec::new()], Some(first));
                members.clear();
                while let Some(source) = next.take() {
                    context.check()?;
                    let weight = weights[source as usize].signum();
                    weights[source as usize] -= weight;
                    memory::reserve(&mut members, 1)?;
                    *members.entry(source).or_default() += weight;
                    cycle.try_push(Facet { corners: topology.triangle(source), weight, source })?;
                    for edge in HalfEdge::of(source) {
                        edges[usize::from(self.rings.twin(edge).is_none())].try_push(edge)?;
                    }
                    while let Some(edge) = next.is_none().then(|| edges[0].pop().or_else(|| edges[1].pop())).flatten() {
                        let balance = self.rings.balance(topology, edge, |at| members.get(&at).copied().unwrap_or(0));
                        let is_closing = |other: &HalfEdge| {
                            let rate = other.direction(topology) * i32::from(weights[other.triangle() as usize]);
                            i64::from(rate) * balance < 0
                                && self.shells.number_of(other.triangle()) == self.shells.number_of(first)
                        };
                        next = self.rings.around(edge).find(is_closing).map(HalfEdge::triangle);
                    }
                }
                cycles.try_push(cycle)?;
            }
        }
        Ok(cycles)
    }
}
