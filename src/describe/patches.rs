//! Contact patches: the parts of A's boundary that B's faces within the tolerance.

use super::vicinity::{Cell, INNER_SAG, VicinityPair};
use crate::boolean::Chain;
use crate::check::rounding_tolerance;
use crate::math::{self, Aabb, Pose, Triangle, Vec3, max, norm, pow2};
use crate::primitive::clip_polygon::{ClipPolygon, HalfSpace};
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;
use crate::shape::PosedShape;
use crate::solid::{RelativePose, TrueSolid};

/// The cosine of the widest angle at which two triangles face each other: 30 degrees. At a wider one, the faces meet
/// only at an edge.
const FACING: f64 = 0.866;

/// A chord that sags by this share of its length turns by an eighth of a radian. A polygon of such chords lacks 0.3% of
/// its circle's area.
const ROUND: f64 = pow2(-6);

/// A pair with more cells is only refined until it is round.
const MAX_CELLS: usize = 1 << 11;

/// These make round any chord that turns by up to a radian.
const ROUNDING_ROUNDS: usize = 3;

/// Where one face of A meets one of B.
#[derive(Clone, Debug)]
pub struct ContactPatch {
    pub area: f64,
    /// The mean of A's outward normals. It is shorter than 1 on a curved face.
    pub normal: Vec3,
    /// One triangle of each face.
    pub triangles: [Option<u32>; 2],
    /// Convex polygons that do not overlap, one after another, and how many corners each has.
    pub corners: Vec<Vec3>,
    pub sizes: Vec<u32>,
}

pub fn contact_area(a: PosedShape, b: PosedShape, tolerance: f64, context: &Context) -> Result<f64> {
    Ok(patches(a, b, tolerance, context)?.iter().map(|patch| patch.area).sum())
}

/// A part of a cell that is not buried, posed and wound to face outwards.
#[derive(Clone, Copy)]
struct Tile {
    cell: u32,
    corners: Triangle,
    normal: Vec3,
    is_sheet: bool,
    deviation: f64,
}

struct Contacts<'a> {
    pair: &'a VicinityPair<'a>,
    chains: [Chain<'a>; 2],
    tolerance: f64,
    rounding: f64,
    /// The most of any tile of B.
    deviation: f64,
}

/// The largest first.
pub fn patches(a: PosedShape, b: PosedShape, tolerance: f64, context: &Context) -> Result<Vec<ContactPatch>> {
    let rounding = rounding_tolerance(a, b);
    let tolerance = tolerance + rounding;
    if !a.shape.loose_bounds(a.pose).grown(tolerance).meets(&b.shape.loose_bounds(b.pose)) {
        return Ok(Vec::new());
    }
    let solids = [a.true_solid(context)?, b.true_solid(context)?];
    let chains = [solids[0].solid.shells()?, solids[1].solid.shells()?];
    let mut pair = VicinityPair::new(
        &solids,
        chains,
        tolerance + solids[0].faces.deflection + solids[1].faces.deflection,
        false,
        context,
    )?;
    let limit = |length: f64| math::min(ROUND * length, max(tolerance / 16.0, ROUND * ROUND * length));
    while pair.cell_count() <= MAX_CELLS && pair.refine(&limit)? {}
    for _ in 0..ROUNDING_ROUNDS {
        pair.refine(&|length| ROUND * length)?;
    }
    let of_cell = |cell: &Cell| deviation(&solids[1], cell);
    let deviation = pair.sides[1].cells.iter().filter(|cell| cell.is_near).map(of_cell).fold(0.0, max);
    let contacts = Contacts { pair: &pair, chains: pair.chains()?, tolerance, rounding, deviation };

    let mut found = Vec::new();
    for cell in (0..pair.sides[0].cells.len() as u32).filter(|&at| pair.sides[0].cells[at as usize].is_near) {
        context.check_now()?;
        contacts.visit_tiles(0, cell, &mut |tile| {
            contacts.visit_polygons(tile, &mut |other, polygon, normal| {
                let sources = [contacts.chains[0].source(cell), contacts.chains[1].source(other)];
                let faces = [solids[0].face_key(sources[0])?, solids[1].face_key(sources[1])?];
                found.try_push((faces, sources, polygon, normal))
            })
        })?;
    }
    sort::by_key(&mut found, |item| item.0)?;
    let mut patches = memory::try_collect(found.chunk_by(|x, y| x.0 == y.0).map(|run| {
        let whole: f64 = run.iter().map(|item| area(&item.2)).sum();
        Ok(ContactPatch {
            area: whole,
            normal: run.iter().map(|item| item.3 * (area(&item.2) / whole)).sum(),
            triangles: [a.shape.host_triangle(Some(run[0].1[0]))?, b.shape.host_triangle(Some(run[0].1[1]))?],
            corners: memory::collect(run.iter().flat_map(|item| item.2.corners()).copied())?,
            sizes: memory::collect(run.iter().map(|item| item.2.corners().len() as u32))?,
        })
    }))?;
    sort::by(&mut patches, |x, y| y.area.total_cmp(&x.area)).map(|()| patches)
}

/// The most that a cell is from its true face.
fn deviation(solid: &TrueSolid, cell: &Cell) -> f64 {
    INNER_SAG * cell.sag() + solid.faces.doubt(cell.source).deflection
}

fn area(polygon: &ClipPolygon) -> f64 {
    polygon.triangles().map(|[a, b, c]| norm(&(b - a).cross(&(c - a))) / 2.0).sum()
}

/// The three planes through a triangle's sides along `normal`, facing outwards.
fn walls(corners: &Triangle, normal: &Vec3) -> [HalfSpace; 3] {
    let sense = 1f64.copysign(normal.dot(&(corners[1] - corners[0]).cross(&(corners[2] - corners[0]))));
    [0, 1, 2].map(|k| {
        let outward = math::unit(&(corners[(k + 1) % 3] - corners[k]).cross(normal)).unwrap_or_default();
        HalfSpace { origin: corners[k], normal: outward * sense, offset: 0.0 }
    })
}

impl Contacts<'_> {
    fn visit_tiles(&self, side: usize, cell: u32, visit: &mut dyn FnMut(&Tile) -> Result<()>) -> Result<()> {
        let (vicinity, chain) = (&self.pair.sides[side], &self.chains[side]);
        let (solid, source): (&TrueSolid, u32) = (vicinity.solid, chain.source(cell));
        let is_sheet = solid.facing(source)? == 0.0;
        let deviation = deviation(solid, &vicinity.cells[cell as usize]);
        let mut take = |corners: &Triangle| {
            let [a, b, c] = corners.map(|corner| chain.surface.pose.apply(&corner));
            let corners = if chain.weight(cell) < 0 { [a, c, b] } else { [a, b, c] };
            math::rough_normal(&corners)
                .map_or(Ok(()), |normal| visit(&Tile { cell, corners, normal, is_sheet, deviation }))
        };
        match solid.faces.brep.is_plain() {
            true => solid.solid.boundary().visit_exposed(source, take),
            false => take(&chain.topology.triangle(cell)),
        }
    }

    /// The tiles of one side that may be within `reach` of a triangle, in order.
    fn tiles_near(&self, side: usize, corners: &Triangle, reach: f64) -> Result<Vec<Tile>> {
        let (mut cells, mut tiles) = (Vec::new(), Vec::new());
        self.chains[side].surface.visit_near_triangle(corners, reach, &mut |cell, other| {
            if crate::mesh::may_be_within(corners, other, reach) {
                cells.try_push(cell)?;
            }
            Ok(Some(reach))
        })?;
        cells.sort_unstable();
        cells.into_iter().try_for_each(|cell| self.visit_tiles(side, cell, &mut |tile| tiles.try_push(*tile)))?;
        Ok(tiles)
    }

    /// The planes around the points of a tile that another is within reach of, and the normal towards it. `None`
    /// unless the two face each other.
    fn shadow(&self, tile: &Tile, other: &Tile) -> Option<([HalfSpace; 5], Vec3)> {
        let cosine = -tile.normal.dot(&other.normal);
        if cosine < FACING && !((tile.is_sheet || other.is_sheet) && cosine <= -FACING) {
            return None;
        }
        let offset = (self.tolerance + tile.deviation + other.deviation) * cosine.abs();
        let [above, below] =
            [other.normal, -other.normal].map(|normal| HalfSpace { origin: other.corners[0], normal, offset });
        let [a, b, c] = walls(&other.corners, &tile.normal);
        Some(([a, b, c, above, below], if cosine < 0.0 && !other.is_sheet { -tile.normal } else { tile.normal }))
    }

    /// What of a polygon is within some planes, unless that is no wider than rounding.
    fn clipped(&self, mut polygon: ClipPolygon, planes: &[HalfSpace]) -> Option<ClipPolygon> {
        for plane in planes {
            if polygon.cut(plane).is_some() && polygon.corners().is_empty() {
                return None;
            }
        }
        (area(&polygon) > self.rounding * polygon.bounds().longest_side()).then_some(polygon)
    }

    /// Takes what is within some planes out of each polygon.
    fn subtract(&self, polygons: &mut Vec<ClipPolygon>, planes: &[HalfSpace]) -> Result<()> {
        for at in (0..polygons.len()).rev() {
            let parts = polygons[at].triangles().map(|corners| ClipPolygon::new(&corners));
            let shared: f64 = parts.filter_map(|part| self.clipped(part, planes)).map(|part| area(&part)).sum();
            if shared > pow2(-16) * area(&polygons[at]) {
                let whole = polygons.swap_remove(at);
                for mut rest in whole.triangles().map(|corners| ClipPolygon::new(&corners)) {
                    for plane in planes {
                        let beyond = rest.cut(plane).and_then(|beyond| self.clipped(beyond, &[]));
                        beyond.into_iter().try_for_each(|beyond| polygons.try_push(beyond))?;
                        if rest.corners().is_empty() {
                            break;
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// Passes `visit` the polygons of a tile of A that are in contact, each with B's cell and the normal.
    fn visit_polygons(&self, tile: &Tile, visit: &mut dyn FnMut(u32, ClipPolygon, Vec3) -> Result<()>) -> Result<()> {
        let reach = self.tolerance + tile.deviation + self.deviation;
        // Where shells overlap, the first of the faces that lie on each other counts.
        let mut covered = Vec::new();
        if self.pair.sides[0].solid.solid.solid.may_overlap_itself() {
            for twin in self.tiles_near(0, &tile.corners, self.rounding)? {
                let is_level =
                    twin.corners.iter().all(|at| tile.normal.dot(&(at - tile.corners[0])).abs() <= self.rounding);
                if twin.cell < tile.cell && is_level && twin.normal.dot(&tile.normal) > 0.0 {
                    covered.try_push(walls(&twin.corners, &tile.normal))?;
                }
            }
        }
        let mut shadows: Vec<(Aabb, [HalfSpace; 5])> = Vec::new();
        for other in self.tiles_near(1, &tile.corners, reach)? {
            let Some((planes, normal)) = self.shadow(tile, &other) else { continue };
            let Some(polygon) = self.clipped(ClipPolygon::new(&tile.corners), &planes) else { continue };
            if !self.is_truly_near(tile, &other, &polygon.middle())? {
                continue;
            }
            let (bounds, mut polygons) = (polygon.bounds(), memory::filled(1, polygon)?);
            covered.iter().try_for_each(|walls| self.subtract(&mut polygons, walls))?;
            for earlier in shadows.iter().filter(|earlier| earlier.0.meets(&bounds)) {
                self.pair.sides[0].solid.solid.context.check()?;
                self.subtract(&mut polygons, &earlier.1)?;
            }
            shadows.try_push((bounds, planes))?;
            polygons.into_iter().try_for_each(|polygon| visit(other.cell, polygon, normal))?;
        }
        Ok(())
    }

    /// Whether the true faces are within the tolerance at a point of a tile.
    fn is_truly_near(&self, tile: &Tile, other: &Tile, point: &Vec3) -> Result<bool> {
        let solids = self.pair.sides.each_ref().map(|side| side.solid);
        if solids.iter().all(|solid| solid.faces.brep.is_plain()) {
            return Ok(true);
        }
        let (mut at, mut slack) = (RelativePose::between(&Pose::IDENTITY, solids[0].solid.pose).apply(point), 0.0);
        let mut height = 0.0;
        for (side, cell) in [tile.cell, other.cell].into_iter().enumerate() {
            let (solid, source) = (solids[side], self.chains[side].source(cell));
            let Some(foot) =
                solid.faces.surface_or_plane(source).and_then(|on| on.foot(&at, &solid.faces.middle_uv(source)))
            else {
                return Ok(true);
            };
            slack += solid.faces.doubt(source).deflection + solid.faces.doubt(source).mismatch;
            (at, height) = (RelativePose::new(solids[0].solid, solids[1].solid).apply(&foot.point), foot.height);
        }
        Ok(height.abs() <= self.tolerance + slack)
    }
}
