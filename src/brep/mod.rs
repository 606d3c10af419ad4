//! The true faces that a mesh was made from. `docs/faces.md` describes them.
//!
//! A `chart` maps each triangle onto its face's `surface`. Where the image of a side is not on its edge's `curve`, a
//! lune lies between the two. The image is bent to follow the curve if it is wide enough. Otherwise a lune outside
//! it is a piece of its own, and one inside is cut off by a `trim`.
//! So a face is covered by `piece`s, over which any smooth function is a `field` with bounds.

mod build;
mod chart;
mod curve;
mod edge;
pub mod field;
mod knots;
mod measure;
mod nearest;
mod nodes;
mod piece;
mod projection;
mod recognise;
mod spline;
mod surface;
#[cfg(test)]
mod tests;
mod trim;

pub use build::{BrepInput, EdgeInput, FaceInput, Fault, Item};
pub use curve::Curve;
pub use knots::Knots;
pub use nearest::{Feature, Nearest};
pub use piece::{Least, Patch, Piece, RESOLVED_STEPS};
pub use spline::{SplineCurve, SplineSurface, check_control_point_count};
pub use surface::{Analytic, Axis, Surface, SurfaceRef, Uv, direction};

use crate::math::{self, Aabb, Vec3};
use crate::mesh::Topology;
use chart::Chart;
use edge::{Edge, Side};
use std::ops::Range;

/// The face of a triangle that has none.
pub const NO_FACE: u32 = u32::MAX;

pub struct Brep {
    faces: Vec<Face>,
    edges: Vec<Edge>,
    /// By triangle. Empty for a plain mesh.
    facets: Vec<Facet>,
    /// By triangle and corner. Empty if no surface is a spline.
    uvs: Vec<[Uv; 3]>,
    /// The sides that end a face, in the order of their triangles.
    sides: Vec<Side>,
    /// Indices into `sides`, in the order of the triangles that they trim.
    trims: Vec<u32>,
    /// The greatest of any triangle.
    pub deviation: f64,
    /// Whether every triangle is on an analytic surface.
    is_analytic: bool,
}

struct Face {
    /// `None` if the face is its triangles.
    surface: Option<Surface>,
    /// How far those may be from the true face.
    deflection: f64,
    /// The triangle that best tells the face's sides apart, and 1 or -1 as its winding agrees with the surface's normal.
    reference: (u32, f64),
    /// Around the true face.
    bounds: Aabb,
}

/// What is known of one triangle.
#[derive(Clone, Default)]
struct Facet {
    face: u32,
    sides: Range<u32>,
    trims: Range<u32>,
    deviation: f64,
    /// How far its pieces are from the quartics through their nodes, where those are too few for a spline.
    roughness: f64,
    mismatch: f64,
    tolerance: f64,
    /// How far beyond an edge its trims may leave a point, for rounding.
    trim_rounding: f64,
}

/// How far from the truth the geometry around a triangle may be.
#[derive(Clone, Copy, Default)]
pub struct Doubt {
    /// By how much the corners, curves and surfaces there disagree, as measured.
    pub mismatch: f64,
    /// The greatest of that, what the host has stated, and the rounding of a trim.
    pub tolerance: f64,
    /// Of a triangle without a surface.
    pub deflection: f64,
}

impl Brep {
    /// That of a mesh whose triangles stand for themselves.
    pub const PLAIN: Self = Self {
        faces: Vec::new(),
        edges: Vec::new(),
        facets: Vec::new(),
        uvs: Vec::new(),
        sides: Vec::new(),
        trims: Vec::new(),
        deviation: 0.0,
        is_analytic: false,
    };

    pub fn is_plain(&self) -> bool {
        self.facets.is_empty()
    }

    pub fn face_of(&self, triangle: u32) -> u32 {
        self.facets.get(triangle as usize).map_or(NO_FACE, |facet| facet.face)
    }

    /// How far any triangle may be from its true face, given the deflection of those that have none.
    pub fn deflection(&self, of_faceless: f64) -> f64 {
        let of_facet = |facet: &Facet| match self.faces.get(facet.face as usize) {
            Some(face) => face.deflection + facet.deviation,
            None => of_faceless,
        };
        self.facets.iter().map(of_facet).fold(0.0, math::max)
    }

    pub fn bytes(&self) -> usize {
        let of_face = |face: &Face| if let Some(Surface::Spline(spline)) = &face.surface { spline.bytes() } else { 0 };
        let of_edge = |edge: &Edge| if let Curve::Spline(spline) = &edge.curve { spline.bytes() } else { 0 };
        let lists = size_of_val(&self.faces[..]) + size_of_val(&self.edges[..]) + size_of_val(&self.facets[..]);
        let more = size_of_val(&self.uvs[..]) + size_of_val(&self.sides[..]) + size_of_val(&self.trims[..]);
        lists + more + self.faces.iter().map(of_face).sum::<usize>() + self.edges.iter().map(of_edge).sum::<usize>()
    }
}

/// A mesh's triangles with their faces, in the mesh's own frame.
#[derive(Clone, Copy)]
pub struct TrueFaces<'a> {
    pub brep: &'a Brep,
    pub topology: &'a Topology,
    /// Of the triangles that have no face.
    pub deflection: f64,
}

impl<'a> TrueFaces<'a> {
    #[inline]
    fn facet(self, triangle: u32) -> Option<&'a Facet> {
        self.brep.facets.get(triangle as usize)
    }

    #[inline]
    fn face(self, triangle: u32) -> Option<&'a Face> {
        self.brep.faces.get(self.facet(triangle)?.face as usize)
    }

    /// `None` for a triangle that stands for itself.
    #[inline]
    pub fn surface(self, triangle: u32) -> Option<&'a Surface> {
        self.face(triangle)?.surface.as_ref()
    }

    /// A triangle's surface, or else its plane if it has one.
    pub fn surface_or_plane(self, triangle: u32) -> Option<SurfaceRef<'a>> {
        self.surface(triangle).map(Surface::borrow).or_else(|| {
            let [a, b, c] = self.topology.triangle(triangle);
            Some(SurfaceRef::Analytic(Analytic::Plane(Axis { origin: a, dir: crate::exact::unit_normal(&a, &b, &c)? })))
        })
    }

    /// The triangle that stands for all on this one's surface, and 1 or -1 as its winding agrees with that surface's
    /// normal. A triangle without a surface stands for itself.
    #[inline]
    pub fn reference(self, triangle: u32) -> (u32, f64) {
        self.face(triangle).filter(|face| face.surface.is_some()).map_or((triangle, 1.0), |face| face.reference)
    }

    /// Each face's reference triangle and box, if all are analytic and they are few enough to try one by one.
    pub fn few_analytic_faces(self) -> Option<impl Iterator<Item = (u32, &'a Aabb)>> {
        (self.brep.is_analytic && self.brep.faces.len() <= 16)
            .then(|| self.brep.faces.iter().map(|face| (face.reference.0, &face.bounds)))
    }

    /// How far a triangle is from its part of the face, and that part from the triangle.
    #[inline]
    pub fn deviation(self, triangle: u32) -> f64 {
        self.facet(triangle).map_or(0.0, |facet| facet.deviation)
    }

    #[inline]
    pub fn doubt(self, triangle: u32) -> Doubt {
        let of_facet = |facet: &Facet| (facet.mismatch, math::max(facet.tolerance, facet.trim_rounding));
        let (mismatch, tolerance) = self.facet(triangle).map_or((0.0, 0.0), of_facet);

        let deflection = self.face(triangle).map_or(self.deflection, |face| face.deflection);
        Doubt { mismatch, tolerance: math::max(mismatch, tolerance), deflection }
    }

    fn chart(self, triangle: u32) -> Chart<'a> {
        let uvs = self.brep.uvs.get(triangle as usize).copied().unwrap_or_default();
        Chart::new(self.topology.triangle(triangle), self.surface(triangle).map(Surface::borrow), &uvs)
    }

    /// The parameters of a triangle's middle, from which its spline is searched.
    pub fn middle_uv(self, triangle: u32) -> Uv {
        self.chart(triangle).uv(&Vec3::repeat(1.0 / 3.0))
    }

    /// Whether a box of parameters meets that of a triangle on a spline.
    pub fn meets_uv_bounds(self, triangle: u32, [low, high]: &[Uv; 2]) -> bool {
        let [own_low, own_high] = self.chart(triangle).uv_bounds(&Piece::WHOLE);
        (0..2).all(|k| low[k] <= own_high[k] && own_low[k] <= high[k])
    }

    /// The axis of a triangle's surface or, `by_edges`, of a circle that ends or trims it.
    pub fn axis(self, triangle: u32, by_edges: bool) -> Option<Axis> {
        let of_side = |side: &Side| match self.brep.edges.get(side.edge as usize)?.curve {
            Curve::Circle { axis, .. } => Some(axis),
            _ => None,
        };
        match self.surface(triangle) {
            _ if by_edges => self.sides(triangle).iter().chain(self.trims(triangle)).find_map(of_side),
            Some(Surface::Analytic(surface)) => surface.axis(),
            _ => None,
        }
    }

    fn sides(self, triangle: u32) -> &'a [Side] {
        self.facet(triangle).map_or(&[], |facet| &self.brep.sides[facet.sides.start as usize..facet.sides.end as usize])
    }

    fn trims(self, triangle: u32) -> impl Iterator<Item = &'a Side> {
        let range = self.facet(triangle).map_or(0..0, |facet| facet.trims.clone());
        range.map(move |at| &self.brep.sides[self.brep.trims[at as usize] as usize])
    }
}
