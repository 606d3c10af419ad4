//! From the host's description to a [`Brep`]: what belongs to what, and whether it fits.

use super::curve::Curve;
use super::edge::{Edge, NO_EDGE, Side};
use super::surface::{Analytic, Surface, Uv};
use super::{Brep, Face, Facet, NO_FACE, TrueFaces, measure, recognise, trim};
use crate::math::{Aabb, MAX_COORDINATE, Vec3, check_range, check_size, max, min, norm, pow2};
use crate::mesh::{Mesh, Topology};
use crate::runtime::csr::Csr;
use crate::runtime::error::{About, Error, ErrorKind, Result, fail};
use crate::runtime::memory::{self, TryPush};
use rustc_hash::FxHashMap;

/// A corner may be off its surface or curve by the stated tolerances, and by this fraction of the mesh's size.
const MAX_MISMATCH: f64 = pow2(-10);

/// Products of four lengths must not underflow.
const LEAST_SIZE: f64 = 1e-30;

#[derive(Default)]
pub struct FaceInput {
    /// `None` if the face is its triangles.
    pub surface: Option<Result<Surface>>,
    /// How far the surface may be from the true one.
    pub tolerance: f64,
    /// How far the triangles may be from the face. It counts only if there is no surface, or that is refused.
    pub deflection: f64,
}

pub struct EdgeInput {
    pub curve: Result<Curve>,
    /// How far the curve may be from the true edge.
    pub tolerance: f64,
    /// The mesh's vertices along it, in order.
    pub points: Vec<Vec3>,
    /// On a spline, their parameters.
    pub parameters: Vec<f64>,
}

pub struct BrepInput<'a> {
    /// By triangle: an index into `faces`, or [`NO_FACE`].
    pub triangle_faces: &'a [u32],
    /// By triangle and corner. It may be empty if no surface is a spline.
    pub uvs: &'a [[Uv; 3]],
    pub faces: Vec<FaceInput>,
    pub edges: Vec<EdgeInput>,
}

#[derive(Clone, Copy)]
pub enum Item {
    Face(usize),
    Edge(usize),
}

/// Receives a surface or a curve that is refused, and the cause. Unless it returns an error, the rest is built without.
pub type Fault<'a> = &'a mut dyn FnMut(Item, Error) -> Result<()>;

/// Passes on a fault of the data, but not a lack of memory.
fn report<T>(outcome: Result<T>, item: Item, fault: Fault) -> Result<Option<T>> {
    match outcome {
        Ok(value) => Ok(Some(value)),
        Err(error) if error.kind() == ErrorKind::Memory => Err(error),
        Err(error) => fault(item, error).map(|()| None),
    }
}

/// A side of a triangle, by its vertices in increasing order.
type Ends = [u32; 2];

fn ends(topology: &Topology, triangle: u32, corner: usize) -> Ends {
    let [a, b] = [corner, (corner + 1) % 3].map(|k| topology.indices[triangle as usize][k]);
    [a.min(b), a.max(b)]
}

/// The stretch of an edge between two vertices.
#[derive(Clone, Copy)]
struct Segment {
    edge: u32,
    /// At the lower vertex and at the higher.
    parameters: [f64; 2],
}

impl Face {
    fn of_triangles(deflection: f64) -> Self {
        Self { surface: None, deflection, reference: (0, 1.0), bounds: Aabb::EMPTY }
    }
}

impl Brep {
    pub fn new(mesh: &Mesh, input: BrepInput, fault: Fault) -> Result<Self> {
        let BrepInput { triangle_faces, uvs, faces, edges } = input;
        let is_missing = |&face: &u32| face != NO_FACE && face as usize >= faces.len();
        if let Some(at) = triangle_faces.iter().position(is_missing) {
            fail!(Index, "triangle_faces[{at}]: there is no face {} among {}", triangle_faces[at], faces.len());
        }
        if triangle_faces.is_empty() {
            return Ok(Self::PLAIN);
        }
        let (topology, size) = (mesh.topology()?, mesh.bounds().longest_side());
        if size < LEAST_SIZE {
            fail!(Limit, "a mesh with faces must be at least {LEAST_SIZE:e} across");
        }
        let facets = memory::collect(triangle_faces.iter().map(|&face| Facet { face, ..Facet::default() }))?;
        let mut brep = Self { facets, ..Self::PLAIN };
        let segments = brep.add_edges(topology, edges, MAX_MISMATCH * size, fault)?;
        brep.add_sides(topology, &segments)?;

        let keyed = || triangle_faces.iter().zip(0..).filter(|item| *item.0 != NO_FACE).map(|(&face, at)| (face, at));
        let triangles_of = Csr::new(faces.len(), keyed)?;
        for (number, input) in faces.into_iter().enumerate() {
            check_size(input.tolerance).about("tolerance").about_item("faces", number)?;
            check_size(input.deflection).about("deflection").about_item("faces", number)?;
            let (triangles, deflection) = (triangles_of.at(number), input.deflection);
            brep.faces.try_push(Face::of_triangles(deflection))?;
            let Some(surface) = input.surface.filter(|surface| surface.is_err() || !triangles.is_empty()) else {
                continue;
            };
            let fitted = surface
                .and_then(|surface| brep.fit(topology, triangles, surface, uvs, input.tolerance, MAX_MISMATCH * size));
            if report(fitted, Item::Face(number), fault)?.is_none() {
                brep.faces[number] = Face::of_triangles(deflection);
                for &triangle in triangles {
                    let facet = &mut brep.facets[triangle as usize];
                    for side in &mut brep.sides[facet.sides.start as usize..facet.sides.end as usize] {
                        (side.lune, side.is_bent) = (0.0, false);
                    }
                    *facet = Facet { face: facet.face, sides: facet.sides.clone(), ..Facet::default() };
                }
            }
        }
        brep.allow_for_missing_curves(topology)?;
        trim::find(&mut brep, mesh)?;
        brep.is_analytic = true;
        for (facet, triangle) in brep.facets.iter().zip(0..) {
            let face = brep.faces.get_mut(facet.face as usize);
            brep.deviation = max(brep.deviation, facet.deviation);
            brep.is_analytic &= face.as_ref().is_some_and(|face| matches!(face.surface, Some(Surface::Analytic(_))));
            if let Some(face) = face {
                face.bounds =
                    face.bounds.union(&Aabb::of_triangle(&topology.triangle(triangle)).grown(facet.deviation));
            }
        }
        Ok(brep)
    }

    /// Returns the segments of the edges, with their tolerances.
    fn add_edges(
        &mut self,
        topology: &Topology,
        edges: Vec<EdgeInput>,
        slack: f64,
        fault: Fault,
    ) -> Result<FxHashMap<Ends, (Segment, f64)>> {
        let (mut vertices, mut segments) = (FxHashMap::default(), FxHashMap::default());
        let key = |point: &Vec3| [0, 1, 2].map(|k| (point[k] + 0.0).to_bits().rotate_right(32));
        if !edges.is_empty() {
            memory::reserve(&mut vertices, topology.vertices.len())?;
            vertices.extend(topology.vertices.iter().map(key).zip(0u32..));
        }
        for (number, input) in edges.into_iter().enumerate() {
            check_size(input.tolerance).about("tolerance").about_item("edges", number)?;
            let fitted = input
                .curve
                .and_then(|curve| fit_edge(curve, &input.points, input.parameters, 2.0 * input.tolerance + slack));
            let Some((edge, parameters, error)) = report(fitted, Item::Edge(number), fault)? else { continue };
            memory::reserve(&mut segments, input.points.len())?;
            for (points, parameters) in input.points.windows(2).zip(parameters.windows(2)) {
                let (Some(&a), Some(&b)) = (vertices.get(&key(&points[0])), vertices.get(&key(&points[1]))) else {
                    continue;
                };
                let parameters = [parameters[usize::from(a > b)], parameters[usize::from(a <= b)]];
                let segment = Segment { edge: self.edges.len() as u32, parameters };
                segments.insert([a.min(b), a.max(b)], (segment, input.tolerance + error));
            }
            self.edges.try_push(edge)?;
        }
        Ok(segments)
    }

    /// A side ends its face if it is on an edge, or if no other triangle of the face has it.
    fn add_sides(&mut self, topology: &Topology, segments: &FxHashMap<Ends, (Segment, f64)>) -> Result<()> {
        let mut uses = FxHashMap::<(Ends, u32), u32>::default();
        let sides =
            || (0..topology.indices.len() as u32).flat_map(|triangle| [0, 1, 2].map(|corner| (triangle, corner)));
        memory::reserve(&mut uses, 2 * topology.indices.len())?;
        for (triangle, corner) in sides() {
            memory::reserve(&mut uses, 1)?;
            *uses.entry((ends(topology, triangle, corner), self.face_of(triangle))).or_default() += 1;
        }
        for (triangle, corner) in sides() {
            let (ends, facet) = (ends(topology, triangle, corner), &mut self.facets[triangle as usize]);
            if corner == 0 {
                facet.sides = self.sides.len() as u32..self.sides.len() as u32;
            }
            let segment = segments.get(&ends);
            if ends[0] == ends[1] || facet.face == NO_FACE || segment.is_none() && uses[&(ends, facet.face)] > 1 {
                continue;
            }
            let (Segment { edge, mut parameters }, tolerance) =
                segment.copied().unwrap_or((Segment { edge: NO_EDGE, parameters: [0.0; 2] }, 0.0));
            if topology.indices[triangle as usize][corner] != ends[0] {
                parameters.reverse();
            }
            self.sides.try_push(Side { triangle, corner, edge, parameters, ..Side::default() })?;
            facet.sides.end += 1;
            facet.tolerance = max(facet.tolerance, tolerance);
        }
        Ok(())
    }

    /// Gives the last face its surface, and measures its triangles against that.
    fn fit(
        &mut self,
        topology: &Topology,
        triangles: &[u32],
        mut surface: Surface,
        uvs: &[[Uv; 3]],
        mut tolerance: f64,
        slack: f64,
    ) -> Result<()> {
        if let Surface::Spline(spline) = &surface {
            if uvs.is_empty() {
                fail!(Null, "is a NURBS, but corner_uvs is NULL");
            }
            let (mut low, mut high) = (Uv::repeat(f64::INFINITY), Uv::repeat(f64::NEG_INFINITY));
            for (at, uv) in triangles.iter().flat_map(|&at| uvs[at as usize].map(|uv| (at, uv))) {
                check_range(uv.as_slice(), MAX_COORDINATE).about_item("corner_uvs of triangles", at as usize)?;
                (low, high) = (low.inf(&uv), high.sup(&uv));
            }
            if let Some((analytic, error)) = recognise::surface(spline, &low, &high)? {
                (surface, tolerance) = (Surface::Analytic(analytic), tolerance + error);
            } else {
                memory::resize(&mut self.uvs, uvs.len(), [Uv::zeros(); 3])?;
                for &at in triangles {
                    let corners = topology.triangle(at);
                    self.uvs[at as usize] = [0, 1, 2].map(|k| spline.refined(uvs[at as usize][k], &corners[k]));
                }
            }
        }
        if let Surface::Analytic(analytic) = &mut surface {
            let corners = || triangles.iter().flat_map(|&at| topology.triangle(at));
            let worst = |sheet: &Analytic| corners().map(|corner| sheet.height(&corner).abs()).fold(0.0, max);
            *analytic = analytic.other_sheet().filter(|other| worst(other) < worst(analytic)).unwrap_or(*analytic);
        }
        let face = self.faces.len() - 1;
        self.faces[face] = Face { surface: Some(surface), ..Face::of_triangles(0.0) };
        let limit = 2.0 * triangles.iter().map(|&at| self.facets[at as usize].tolerance).fold(tolerance, max) + slack;
        triangles.iter().for_each(|&at| self.facets[at as usize].tolerance += tolerance);
        measure::face(self, topology, triangles, limit)
    }

    /// Where no curve is given, the true edge is taken to be as near to a side as the faces that meet there are.
    fn allow_for_missing_curves(&mut self, topology: &Topology) -> Result<()> {
        let (faces, mut bulges) =
            (TrueFaces { brep: self, topology, deflection: 0.0 }, FxHashMap::<Ends, f64>::default());
        for side in self.sides.iter().filter(|side| side.edge == NO_EDGE) {
            let chart = faces.chart(side.triangle);
            let (start, end) = (chart.corners[side.corner], chart.corners[(side.corner + 1) % 3]);
            let bulge =
                |share| norm(&(chart.point(&side.weights(share)) - start).cross(&(end - start))) / norm(&(end - start));
            memory::reserve(&mut bulges, 1)?;
            *bulges.entry(ends(topology, side.triangle, side.corner)).or_default() +=
                [0.25, 0.5, 0.75].map(bulge).into_iter().fold(0.0, max);
        }
        for side in self.sides.iter().filter(|side| side.edge == NO_EDGE) {
            let (facet, bulge) =
                (&mut self.facets[side.triangle as usize], bulges[&ends(topology, side.triangle, side.corner)]);
            (facet.mismatch, facet.deviation) = (max(facet.mismatch, 2.0 * bulge), max(facet.deviation, 2.0 * bulge));
        }
        Ok(())
    }
}

/// Returns the edge, the parameters of its points, and the error of taking a spline for a line or a circle.
fn fit_edge(mut curve: Curve, points: &[Vec3], mut parameters: Vec<f64>, limit: f64) -> Result<(Edge, Vec<f64>, f64)> {
    if points.len() < 2 {
        fail!(Invalid, "vertex_count: is {}, but an edge has two ends", points.len());
    }
    let mut error = 0.0;
    let range_of = |parameters: &[f64]| {
        parameters.iter().fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], &t| [min(low, t), max(high, t)])
    };
    if let Curve::Spline(spline) = &curve {
        if parameters.len() != points.len() {
            fail!(Null, "is a NURBS, but parameters is NULL");
        }
        check_range(&parameters, MAX_COORDINATE).about("parameters")?;
        if let Some(analytic) = recognise::curve(spline, range_of(&parameters))? {
            (curve, error) = analytic;
        }
    }
    if !matches!(curve, Curve::Spline(_)) {
        let next = |last: &mut f64, point: &Vec3| {
            *last = curve.parameter_of(point, *last);
            Some(*last)
        };
        parameters = memory::collect(points.iter().scan(0.0, next))?;
    }
    for (at, (point, &t)) in points.iter().zip(&parameters).enumerate() {
        let distance = norm(&(curve.nearest(point, t, [t; 2]).point - point));
        if distance.is_nan() || distance > limit {
            fail!(Invalid, "vertices[{at}] is {distance:.3e} from the curve");
        }
    }
    let (first, last) = (points[0], points[points.len() - 1]);
    let chord = match &curve {
        Curve::Circle { axis, .. } if norm(&(last - first)) > pow2(-10) * norm(&(points[1] - first)) => {
            let turn = axis.dir.dot(&(first - axis.origin).cross(&(points[1] - axis.origin)));
            Some([first, (last - first).cross(&axis.dir) * turn.signum()])
        }
        _ => None,
    };
    Ok((Edge { curve, range: range_of(&parameters), chord, overhang: 0.0 }, parameters, error))
}
