//! Finds the cavities. A shell is one if the innermost shell wholly around it is material and faces the opposite way.

use super::open_boundary::OpenBoundary;
use super::shells::{Role, Shells};
use super::winding::INSIDE;
use crate::math::{self, Aabb, Triangle, Vec3, pow2};
use crate::mesh::{self, CrossingSink, Mesh, PosedMesh, Topology};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;

/// Stands for all open shells together.
const OPEN: u32 = u32::MAX;

/// A shell with no more than this share of another's volume can be inside it. One with more is a second copy.
const SMALLER: f64 = 1.0 - pow2(-20);

/// Shells in one place whose volumes differ by less than this share are copies, perhaps meshed anew.
const COPY: f64 = 0.02;

/// A shell that surrounds one point of another.
#[derive(Clone, Copy)]
struct Enclosure {
    inner: u32,
    outer: u32,
    /// Of the outer one as it is stored, with a sign.
    volume: f64,
}

/// The shells of a B-rep do not cross, though their triangles may by as much as its `deviation`. For a plain mesh that
/// is 0.
pub fn find_cavities(
    shells: &mut Shells,
    mesh: &Mesh,
    open: &OpenBoundary,
    deviation: f64,
    context: &Context,
) -> Result<()> {
    let closed = || shells.list.iter().filter(|shell| shell.role == Role::Material);
    let has_facing = |is_inward: bool| {
        closed().any(|shell| shell.has_no_facing || (shell.volume < 0.0) == is_inward)
            || !open.is_empty() && (shells.open_sign < 0) == is_inward
    };
    if closed().next().is_none() || !has_facing(false) || !has_facing(true) {
        return Ok(());
    }
    let topology = mesh.topology()?;
    let mut enclosures = enclosures(shells, mesh, open, deviation, context)?;
    if deviation == 0.0 {
        let crossed = crossed(shells, mesh, topology, &enclosures, context)?;
        enclosures.retain(|enclosure| crossed.binary_search(&[enclosure.inner, enclosure.outer]).is_err());
    }

    // The largest shells first, so that the role of an outer one is known. Each one's innermost enclosure comes first.
    let size = |shell: u32| shells.list[shell as usize].volume.abs();
    sort::by(&mut enclosures, |a, b| {
        size(b.inner)
            .total_cmp(&size(a.inner))
            .then(a.inner.cmp(&b.inner))
            .then(a.volume.abs().total_cmp(&b.volume.abs()))
    })?;
    let mut shared_out: Vec<Enclosure> = Vec::new();
    for around in enclosures.chunk_by(|a, b| a.inner == b.inner) {
        // A hollow part that is stored twice has two innermost shells around each cavity, and each gets one copy.
        let is_copy = |a: f64, b: f64| (a - b).abs() <= COPY * a.abs();
        let copies = || around.iter().filter(|other| is_copy(around[0].volume, other.volume));
        let is_taken = |new: &Enclosure| {
            let own = &shells.list[new.inner as usize];
            let mut others =
                shared_out.iter().filter(|old| old.outer == new.outer).map(|old| &shells.list[old.inner as usize]);
            others.any(|other| other.bounds.meets(&own.bounds) && is_copy(own.volume, other.volume))
        };
        let mut chosen = around[0];
        if copies().count() > 1 {
            context.check_now()?;
            chosen = copies().copied().find(|copy| !is_taken(copy)).unwrap_or(chosen);
            shared_out.try_push(chosen)?;
        }
        let Enclosure { inner, outer, volume } = chosen;
        let is_toss_up = [inner, outer]
            .iter()
            .any(|&shell| shells.list.get(shell as usize).is_some_and(|shell| shell.has_no_facing));
        if !is_toss_up && (volume < 0.0) == (shells.list[inner as usize].volume < 0.0) {
            continue;
        }
        if outer == OPEN {
            shells.list[inner as usize].role = Role::CavityOfOpen;
        } else if shells.list[outer as usize].role == Role::Material {
            shells.list[inner as usize].role = Role::Cavity { of: outer };
            shells.list[outer as usize].has_cavities = true;
        }
    }
    // A cavity of the open shells is turned over if they are, and otherwise faces as it is stored.
    let is_open_inward = shells.open_sign < 0;
    shells.turn_over(&|shell| match shell.role {
        Role::CavityOfOpen => shell.has_no_facing || (shell.volume < 0.0) != is_open_inward,
        role => matches!(role, Role::Cavity { .. }),
    });
    Ok(())
}

/// A triangle of a closed shell, moved just inside it. A shell that is flush with the one around it is then clear of
/// it.
fn inset(shells: &Shells, topology: &Topology, index: u32, deviation: f64) -> Option<Triangle> {
    let (triangle, weight) = (topology.triangle(index), shells.weights[index as usize]);
    let shell = shells.of(index).filter(|shell| shell.role == Role::Material && weight != 0)?;
    let offset = math::rough_normal(&triangle)? * ((shell.slack + 2.0 * deviation) * -f64::from(weight.signum()));
    let middle = math::centroid(&triangle);
    Some(triangle.map(|corner| math::clamped(&(corner + (middle - corner) * pow2(-16) + offset))))
}

fn enclosures(
    shells: &Shells,
    mesh: &Mesh,
    open: &OpenBoundary,
    deviation: f64,
    context: &Context,
) -> Result<Vec<Enclosure>> {
    let (topology, (open_bounds, open_volume)) = (mesh.topology()?, shells.open_extent());
    // The widest triangle of each shell.
    let mut widest = memory::filled(shells.list.len(), (-1.0, None::<Vec3>))?;
    for index in 0..topology.indices.len() as u32 {
        context.check()?;
        let width = Aabb::of_triangle(&topology.triangle(index)).middle_side();
        if let Some(best) = widest.get_mut(shells.number_of(index) as usize).filter(|best| width > best.0)
            && let Some(triangle) = inset(shells, topology, index, deviation)
        {
            *best = (width, Some(math::centroid(&triangle)));
        }
    }
    let open_shells = shells.list.iter().filter(|shell| shell.role == Role::Open);
    let mut open_groups = memory::collect(open_shells.map(|shell| mesh.group_of(shell.first_triangle)))?;
    open_groups.sort_unstable();
    let (mut found, mut crossings) = (Vec::new(), Crossings { shells, list: Vec::new(), outcome: Ok(()) });
    for ((shell, inner), (_, point)) in shells.list.iter().zip(0..).zip(widest) {
        context.check()?;
        let Some((point, dir)) = point.and_then(|at| Some((at, mesh.crossings_from(None, &at, &mut crossings)?)))
        else {
            continue;
        };
        std::mem::replace(&mut crossings.outcome, Ok(()))?;
        sort::pairs(&mut crossings.list)?;
        let mut offer = |outer: u32, bounds: &Aabb, volume: f64| {
            let is_around = bounds.grown(shell.slack + 2.0 * deviation).holds(&shell.bounds)
                && shell.volume.abs() < SMALLER * volume.abs();
            if is_around { found.try_push(Enclosure { inner, outer, volume }) } else { Ok(()) }
        };
        // Each group of a mesh is a solid by itself.
        let (mut open_count, group) = (0, mesh.group_of(shell.first_triangle));
        for run in crossings.list.chunk_by(|a, b| a[0] == b[0]) {
            let (outer, count) = (&shells.list[run[0][0] as usize], run.iter().map(|item| item[1] as i32).sum::<i32>());
            match outer.role {
                Role::Open => open_count += count,
                _ if count != 0 && mesh.group_of(outer.first_triangle) == group => {
                    offer(run[0][0], &outer.bounds, outer.volume)?
                }
                _ => {}
            }
        }
        let winding = open.winding(open_count, &point, &dir) * f64::from(shells.open_sign);
        if winding.abs() >= INSIDE && open_groups.binary_search(&group).is_ok() {
            offer(OPEN, &open_bounds, open_volume.copysign(winding))?;
        }
    }
    Ok(found)
}

/// Each enclosed shell with each other one that it passes through, sorted.
fn crossed(
    shells: &Shells,
    mesh: &Mesh,
    topology: &Topology,
    enclosures: &[Enclosure],
    context: &Context,
) -> Result<Vec<[u32; 2]>> {
    let mut is_enclosed = memory::filled(shells.list.len(), false)?;
    enclosures.iter().for_each(|enclosure| is_enclosed[enclosure.inner as usize] = true);
    let (mut triangles, mut owners) = (Vec::new(), Vec::new());
    for index in 0..topology.indices.len() as u32 {
        context.check()?;
        let owner = shells.number_of(index);
        if let Some(triangle) =
            is_enclosed.get(owner as usize).filter(|&&is| is).and_then(|_| inset(shells, topology, index, 0.0))
        {
            triangles.try_push(triangle)?;
            owners.try_push(owner)?;
        }
    }
    let insets = Mesh::of_triangles(&triangles)?;
    let is_other = |[i, j]: [u32; 2]| shells.weights[j as usize] != 0 && shells.number_of(j) != owners[i as usize];
    let mut pairs = mesh::pairs_where(PosedMesh::unposed(&insets), PosedMesh::unposed(mesh), &is_other, context)?;
    for [i, j] in &mut pairs {
        let is_open = shells.of(*j).is_some_and(|shell| shell.role == Role::Open);
        (*i, *j) = (owners[*i as usize], if is_open { OPEN } else { shells.number_of(*j) });
    }
    sort::pairs(&mut pairs).map(|()| pairs)
}

/// Each crossing as its shell, and the bits of its signed weight.
struct Crossings<'a> {
    shells: &'a Shells,
    list: Vec<[u32; 2]>,
    outcome: Result<()>,
}

impl CrossingSink for Crossings<'_> {
    fn clear(&mut self) {
        self.list.clear();
    }

    fn add(&mut self, triangle: u32, sign: i32) {
        let count = sign * i32::from(self.shells.weights[triangle as usize]);
        if count != 0 && self.outcome.is_ok() {
            self.outcome = self.list.try_push([self.shells.number_of(triangle), count as u32]);
        }
    }
}
