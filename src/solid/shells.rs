//! The shells of a mesh, and how each triangle counts in its shell.

use super::clusters::{self, Reading};
use super::doubled::Copies;
use super::edges::{EdgeRings, HalfEdge};
use super::patches::{Patch, Patches};
use crate::math::{self, Aabb, Vec3, max, pow2};
use crate::mesh::Topology;
use crate::runtime::context::Context;
use crate::runtime::error::Result;
use crate::runtime::memory::{self, TryPush};
use crate::runtime::sort;

const NONE: u32 = u32::MAX;

/// Taking closed patches away may leave edges with two triangles, which close others. That is tried so many times.
const ROUNDS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Material,
    /// It is taken out of one material shell.
    Cavity {
        of: u32,
    },
    /// It has a border. All open shells have one winding number between them.
    Open,
    /// A closed shell that is a cavity in the open ones.
    CavityOfOpen,
}

#[derive(Clone)]
pub struct Shell {
    pub role: Role,
    /// Of the mesh scaled to about 1. It is negative for a shell that is stored facing inwards.
    pub volume: f64,
    pub bounds: Aabb,
    pub first_triangle: u32,
    /// How many bodies of material it is made of.
    pub cells: u32,
    /// Whether it may be joined at non-manifold edges, and so may bury faces of its own.
    pub is_compound: bool,
    /// Whether its triangles have weights in [`Shells::envelopes`].
    pub has_envelope: bool,
    /// Whether it can surround points by itself, as a flat patch cannot.
    pub is_enclosing: bool,
    pub has_cavities: bool,
    /// Whether the way it faces is a toss-up, so that its place has to tell its role.
    pub has_no_facing: bool,
    /// The thickest gap between it and another shell that is no gap.
    pub slack: f64,
}

pub struct Shells {
    pub list: Vec<Shell>,
    /// By triangle.
    shell_of: Vec<u32>,
    /// By triangle: how often it counts. That is negative if it is stored facing into the material.
    pub weights: Vec<i8>,
    /// By triangle of a shell that may wind more than once around its cells: its weight in their outward boundary.
    /// Empty if there is no such shell.
    pub envelopes: Vec<i8>,
    /// -1 if the open shells have been turned over, being inside out on the whole.
    pub open_sign: i8,
    pub copies: Copies,
}

impl Shells {
    /// No shell is a cavity yet.
    pub fn new(
        bounds: &Aabb,
        topology: &Topology,
        rings: &EdgeRings,
        copies: Copies,
        context: &Context,
    ) -> Result<Self> {
        let count = topology.indices.len();
        let (shell_of, weights) = (memory::filled(count, NONE)?, memory::filled(count, 0)?);
        let mut shells = Self { list: Vec::new(), shell_of, weights, envelopes: Vec::new(), open_sign: 1, copies };
        let mut remaining: Option<EdgeRings> = None;
        for round in 1..=ROUNDS {
            let rings = remaining.as_ref().unwrap_or(rings);
            let patches = Patches::new(bounds, topology, rings, &shells.copies, context)?;
            let is_closed = patches.closed(topology, rings, context)?;
            let is_last =
                round == ROUNDS || !rings.has_junctions || !is_closed.contains(&true) || !is_closed.contains(&false);
            let readings = if is_last && is_closed.contains(&false) {
                clusters::read(&patches, &is_closed, topology, rings, context)?
            } else {
                memory::filled(is_closed.len(), None)?
            };
            shells.add(&patches, &is_closed, &readings, round == 1, topology, context)?;
            if is_last {
                break;
            }
            let is_left = |triangle: u32| rings.has(triangle) && shells.shell_of[triangle as usize] == NONE;
            remaining = Some(rings.subset(&memory::collect((0..count as u32).map(is_left))?)?);
        }
        super::shared_faces::reopen(&mut shells, bounds, topology, rings, context)?;
        shells.face_outwards();
        shells.set_slacks(&topology.vertices);
        Ok(shells)
    }

    /// Makes shells of the patches that are closed or have a reading.
    fn add(
        &mut self,
        patches: &Patches,
        is_closed: &[bool],
        readings: &[Option<Reading>],
        is_first_round: bool,
        topology: &Topology,
        context: &Context,
    ) -> Result<()> {
        // By patch: its shell and its weight. By cluster: its shell.
        let (mut places, mut of_cluster) =
            (memory::filled(readings.len(), (NONE, 0))?, memory::filled(readings.len(), NONE)?);
        for (at, patch) in patches.list.iter().enumerate() {
            let (shell, weight) = match readings[at] {
                None if is_closed[at] => (self.push(Role::Material, 1, patch.has_junctions || !is_first_round)?, 1),
                None => continue,
                Some(Reading::Closed { cluster, weight, cells, envelope }) => {
                    if of_cluster[cluster as usize] == NONE {
                        of_cluster[cluster as usize] = self.push(Role::Material, cells, true)?;
                    }
                    self.list[of_cluster[cluster as usize] as usize].has_envelope = envelope.is_some();
                    if envelope.is_some() && self.envelopes.is_empty() {
                        self.envelopes = memory::filled(self.weights.len(), 0)?;
                    }
                    (of_cluster[cluster as usize], weight)
                }
                Some(Reading::Open) => (self.push_open(patch)?, i8::from(patch.area > 0.0)),
                Some(Reading::TwoSided { .. }) => (self.push_open(patch)?, 0),
            };
            self.list[shell as usize].volume += f64::from(weight) * patch.volume;
            self.list[shell as usize].has_no_facing = is_closed[at] && patch.has_no_facing();
            places[at] = (shell, weight);
        }
        for (triangle, (&sign, &patch)) in patches.signs.iter().zip(&patches.patch_of).enumerate() {
            context.check()?;
            let Some(&(shell, weight)) = places.get(patch as usize).filter(|place| sign != 0 && place.0 != NONE) else {
                continue;
            };
            let corners = topology.triangle(triangle as u32);
            let faces_along = |normal: Vec3| math::rough_normal(&corners).is_some_and(|own| own.dot(&normal) > 0.0);
            self.shell_of[triangle] = shell;
            self.weights[triangle] = match readings[patch as usize] {
                Some(Reading::TwoSided { normal }) => i8::from(faces_along(normal)),
                _ => weight * sign,
            };
            if let Some(Reading::Closed { envelope: Some(envelope), .. }) = readings[patch as usize] {
                self.envelopes[triangle] = envelope * sign;
            }
            let shell = &mut self.list[shell as usize];
            shell.bounds = shell.bounds.union(&Aabb::of_triangle(&corners));
            shell.first_triangle = shell.first_triangle.min(triangle as u32);
        }
        Ok(())
    }

    fn push(&mut self, role: Role, cells: u32, is_compound: bool) -> Result<u32> {
        let (volume, bounds) = (0.0, Aabb::EMPTY);
        self.list.try_push(Shell {
            role,
            volume,
            bounds,
            first_triangle: NONE,
            cells,
            is_compound,
            has_envelope: false,
            is_enclosing: true,
            has_cavities: false,
            has_no_facing: false,
            slack: 0.0,
        })?;
        Ok(self.list.len() as u32 - 1)
    }

    fn push_open(&mut self, patch: &Patch) -> Result<u32> {
        let shell = self.push(Role::Open, u32::from(patch.area > 0.0), false)?;
        // A cube that lacks one face is just enclosing.
        self.list[shell as usize].is_enclosing = patch.vector_area.norm() < 0.25 * patch.area;
        Ok(shell)
    }

    /// A slack allows for vertices that were in single precision near their origin, and for 512 roundings of a double.
    /// Vertices that are plainly rounded to single precision now get two of its roundings, wherever they are.
    fn set_slacks(&mut self, vertices: &[Vec3]) {
        let coordinates = || vertices.iter().flatten();
        let is_single = self.list.len() > 1
            && coordinates().all(|&x| f64::from(x as f32) == x)
            && coordinates().any(|&x| (x as f32).to_bits() & 1 == 1);
        for shell in &mut self.list {
            let (size, magnitude) = (shell.bounds.longest_side(), shell.bounds.magnitude());
            let of_single = if is_single { math::min(pow2(-22) * magnitude, pow2(-8) * size) } else { 0.0 };
            shell.slack = max(max(pow2(-20) * size, pow2(-44) * magnitude), of_single);
        }
    }

    /// Turns each closed shell to face outwards, and the open ones together.
    fn face_outwards(&mut self) {
        let (open_bounds, open_volume) = self.open_extent();
        // Open shells within a closed one may be a cavity with cracks, which has to stay facing the other way.
        let around = self.list.iter().find(|shell| shell.role == Role::Material && shell.bounds.holds(&open_bounds));
        let is_inside_out = !open_bounds.is_empty() && around.map_or(open_volume, |shell| shell.volume) < 0.0;
        self.open_sign = if is_inside_out { -1 } else { 1 };
        self.turn_over(&|shell| if shell.role == Role::Open { is_inside_out } else { shell.volume < 0.0 });
    }

    pub fn turn_over(&mut self, is_chosen: &dyn Fn(&Shell) -> bool) {
        if self.list.iter().any(is_chosen) {
            for (weight, &shell) in self.weights.iter_mut().zip(&self.shell_of) {
                *weight *= if self.list.get(shell as usize).is_some_and(is_chosen) { -1 } else { 1 };
            }
        }
    }

    /// The box of all open shells, and their volume as they are stored.
    pub fn open_extent(&self) -> (Aabb, f64) {
        let open = self.list.iter().filter(|shell| shell.role == Role::Open);
        open.fold((Aabb::EMPTY, 0.0), |(bounds, volume), shell| (bounds.union(&shell.bounds), volume + shell.volume))
    }

    /// The number of a triangle's shell. It is past the end for a triangle that does not count.
    #[inline(always)]
    pub fn number_of(&self, triangle: u32) -> u32 {
        self.shell_of[triangle as usize]
    }

    #[inline(always)]
    pub fn of(&self, triangle: u32) -> Option<&Shell> {
        self.list.get(self.number_of(triangle) as usize)
    }

    /// The edges that no opposite one cancels, as often as they count, sorted.
    pub fn open_edges(&self, topology: &Topology, rings: &EdgeRings, context: &Context) -> Result<Vec<[u32; 2]>> {
        let mut edges = Vec::new();
        for edge in rings.edges() {
            context.check()?;
            let weight = |triangle: u32| self.weights[triangle as usize];
            let cancels = |twin: HalfEdge| {
                twin.start(topology) != edge.start(topology) && weight(twin.triangle()) == weight(edge.triangle())
            };
            if rings.twin(edge).is_some_and(cancels) {
                continue;
            }
            let balance = rings.balance(topology, edge, weight);
            for _ in 0..balance.abs() {
                let [start, end, _] = edge.vertices(topology);
                edges.try_push(if (balance > 0) == (start < end) { [start, end] } else { [end, start] })?;
            }
        }
        sort::pairs(&mut edges).map(|()| edges)
    }
}
