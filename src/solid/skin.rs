//! A solid as a closed chain, whose winding number is 1 in it and 0 outside. Where shells overlap or have holes, that
//! is not the mesh's own.

use super::boundary::Boundary;
use super::shells::{Role, Shell};
use super::{PosedSolidMesh, Solid};
use super::{caps, cycles};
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
        let mut by_body =
            memory::collect(self.rings.triangles().filter_map(|triangle| Some([body_of(triangle)?, triangle])))?;
        sort::pairs(&mut by_body)?;
        let mut parts = Vec::new();
        for run in by_body.chunk_by(|a, b| a[0] == b[0]) {
            let (number, triangles) = (run[0][0], run.iter().map(|item| item[1]));
            let facet = |source: u32| {
                let is_wound = |shell: &Shell| shell.has_envelope && matches!(shell.role, Role::Cavity { .. });
                let at = source as usize;
                let weight =
                    if shells.of(source).is_some_and(is_wound) { -shells.envelopes[at] } else { shells.weights[at] };
                (weight != 0).then(|| Facet { corners: topology.triangle(source), weight, source })
            };
            let Some(shell) = shells.list.get(number as usize) else {
                let closed = caps::closed(self, mesh, &memory::collect(triangles.filter_map(facet))?, context)?;
                closed.into_iter().try_for_each(|part| parts.try_push(part))?;
                continue;
            };
            if !shell.is_compound {
                parts.try_push(memory::collect(triangles.filter_map(facet))?)?;
                continue;
            }
            // The envelope is taken apart by itself. It then hides whatever is made of the further windings within it.
            let own = memory::collect(triangles.clone().filter(|&at| shells.number_of(at) == number))?;
            let envelope = |at: u32| if shell.has_envelope { shells.envelopes[at as usize] } else { 0 };
            let rest = |at: u32| shells.weights[at as usize].saturating_sub(envelope(at));
            let (boundary, mut layers) = (Boundary { solid: self, mesh, topology, context }, Vec::new());
            if shell.has_envelope {
                layers.try_push(cycles::union(boundary, &own, &envelope)?)?;
            }
            layers.try_push(cycles::union(boundary, &own, &rest)?)?;
            // A cavity is taken out of all the cells that it is in.
            let cavities = triangles.filter(|&at| shells.number_of(at) != number).filter_map(facet);
            parts.try_push(memory::collect(boolean::union(&mut layers, context)?.into_iter().chain(cavities))?)?;
        }
        united(parts, context)
    }
}

/// The union of closed chains. Those that face inwards are hollows in the others.
pub(super) fn united(parts: Vec<Vec<Facet>>, context: &Context) -> Result<Vec<Facet>> {
    let (mut bodies, mut hollows, mut strays) = (Vec::new(), Vec::new(), Vec::new());
    for part in parts {
        if boolean::Mass::of(part.iter()).volume() < 0.0 { &mut hollows } else { &mut bodies }.try_push(part)?;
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
