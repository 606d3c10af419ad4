//! Reads the fuzzer's bytes as choices, nearly all of which lead to a tie or a near-tie.

use crate::*;

pub struct Input<'a> {
    bytes: std::slice::Iter<'a, u8>,
    /// The step of the lattice on which most points lie.
    pub step: f64,
    /// The centre of the lattice.
    pub centre: Vec3,
    /// The lattice's axes, which may be rotated, sheared or squashed.
    axes: Mat3,
    /// The largest coordinate. At first it leaves room to pose a point.
    pub limit: f64,
    points: Vec<Vec3>,
    last_turn: Mat3,
}

impl<'a> Input<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let (centre, axes) = (Vec3::zeros(), Mat3::identity());
        let mut input =
            Self { bytes: bytes.iter(), step: 1.0, centre, axes, limit: 1e29, points: vec![], last_turn: axes };
        input.step = match input.below(16) {
            ..8 => 1.0,
            8..14 => input.pick(&[0.1, 25.4, 1e-3, pow2(-30), pow2(60), 1e28, 1e-40, 1e-160]),
            _ => input.any_magnitude().min(1e28),
        };
        let away = input.pick(&[0.0, 0.0, 0.0, 0.0, 0.0, 1e3, 1e9, pow2(50)]) * input.step;
        input.centre = input.on_lattice() * away.min(1e28);
        input.axes = match input.below(12) {
            ..8 => axes,
            8 => input.random().rotation(),
            9 => input.random().rotation().map(|x| (x * pow2(45)).round() * pow2(-45)),
            10 => Mat3::new(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, -1.0, 0.0),
            _ => Mat3::from_diagonal(&v(1, input.pick(&[1.0, 1e-6]), input.small())),
        };
        input
    }

    /// A choice below `count`. Past the end of the input it is always 0.
    pub fn below(&mut self, count: usize) -> usize {
        let mut byte = || usize::from(self.bytes.next().copied().unwrap_or(0));
        (if count > 256 { byte() << 8 | byte() } else { byte() }) % count
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn is_spent(&self) -> bool {
        self.bytes.len() == 0
    }

    /// A seeded generator, for input in general position.
    pub fn random(&mut self) -> Random {
        Random::new(self.below(1 << 16) as u64)
    }

    /// A power of two, from 1 to below the rounding of 1.
    pub fn small(&mut self) -> f64 {
        pow2(-(self.below(64) as i32))
    }

    /// A power of two, from the least subnormal number to the limit of coordinates.
    pub fn any_magnitude(&mut self) -> f64 {
        pow2(self.below(1174) as i32 - 974) * pow2(-100)
    }

    pub fn on_lattice(&mut self) -> Vec3 {
        let code = self.below(125);
        Vec3::from([code, code / 5, code / 25].map(|digit| [0.0, 1.0, -1.0, 2.0, -2.0][digit % 5]))
    }

    pub fn nudged(&mut self, x: f64) -> f64 {
        self.pick(&[x, x.next_up(), x.next_down()])
    }

    /// The position of a point that is given in steps of the lattice.
    pub fn at_lattice(&self, point: Vec3) -> Vec3 {
        self.clamped(self.axes * point * self.step + self.centre)
    }

    pub fn clamped(&self, point: Vec3) -> Vec3 {
        point.map(|x| x.clamp(-self.limit, self.limit))
    }

    /// Records points from which later ones may be derived.
    pub fn remember(&mut self, points: &[Vec3]) {
        self.points.extend(points);
    }

    fn earlier(&mut self) -> Vec3 {
        if self.points.is_empty() {
            return self.centre;
        }
        let back = self.below(self.points.len().min(256));
        self.points[self.points.len() - 1 - back]
    }

    pub fn point(&mut self) -> Vec3 {
        let point = match self.below(32) {
            kind @ ..18 => {
                let steps = match kind {
                    ..13 => self.on_lattice(),
                    13..16 => self.on_lattice() + self.on_lattice() / 4.0,
                    _ => self.random().in_cube() * 2.0,
                };
                self.at_lattice(steps)
            }
            18..21 => self.earlier(),
            21..23 => (self.earlier() + self.earlier()) / 2.0,
            23 => self.earlier() + (self.earlier() - self.earlier()),
            24 => (self.earlier() + self.earlier() + self.earlier()) / 3.0,
            25..28 => self.earlier().map(|x| self.nudged(x)),
            28 | 29 => self.earlier() + self.on_lattice() * self.small() * self.step,
            30 => self.earlier() + self.on_lattice() / self.small() * self.step,
            _ => self.earlier() + self.on_lattice() * self.any_magnitude(),
        };
        self.points.push(self.clamped(point));
        self.clamped(point)
    }

    pub fn points<const N: usize>(&mut self) -> [Vec3; N] {
        [(); N].map(|()| self.point())
    }

    /// A size, a margin or a tolerance.
    pub fn length(&mut self) -> f64 {
        let steps = match self.below(8) {
            ..5 => self.pick(&[1.0, 0.5, 0.0, 2.0, 0.25]),
            5 => self.random().between(0.0, 2.0),
            6 => self.nudged(1.0),
            _ => self.small(),
        };
        steps * self.step
    }

    /// An origin and a direction, which may be zero or out of range.
    pub fn line(&mut self) -> [Vec3; 2] {
        let [origin, target] = self.points();
        let dir = match self.below(8) {
            ..4 => target - origin,
            4 => self.on_lattice(),
            5 => unit(&(target - origin)).unwrap_or_default(),
            6 => (target - origin) * self.any_magnitude(),
            _ => Vec3::from_fn(|_, _| self.pick(&[1.0, -1.0, 0.0, -0.0, 1e60, -1e-270, 1e-310])),
        };
        [origin, dir]
    }

    pub fn ray(&mut self) -> Ray {
        let [origin, dir] = self.line();
        Ray::new(origin, dir).or_else(|_| Ray::new(origin, unit(&dir).unwrap_or(Vec3::x()))).unwrap()
    }

    /// A rotation or a mirror, which may be only as orthonormal as the library demands.
    pub fn turn(&mut self) -> Mat3 {
        self.last_turn = match self.below(8) {
            ..3 => Mat3::identity(),
            3 | 4 => self.random().lattice_turn(),
            5 => self.random().pose(0.0).rotation(),
            6 => Mat3::identity() + (self.on_lattice() * self.small() * 1e-4).cross_matrix(),
            _ => self.last_turn,
        };
        self.last_turn
    }

    /// A pose that takes `home` to some point.
    pub fn pose(&mut self, home: &Vec3) -> Pose {
        let turn = self.turn();
        pose(turn, if self.one_in(4) { self.centre } else { self.point() } - turn * home)
    }

    /// Now and then, makes one of the numbers a bad one.
    pub fn spoil(&mut self, numbers: &mut [f64]) {
        if !numbers.is_empty() && self.one_in(24) {
            let bad = self.pick(&[f64::NAN, f64::INFINITY, 1e30f64.next_up(), f64::MAX, 1.5]);
            numbers[self.below(numbers.len())] = self.pick(&[bad, -bad]);
        }
    }

    pub fn spoil_points(&mut self, points: &mut [Vec3]) {
        if !points.is_empty() {
            let at = self.below(points.len());
            self.spoil(points[at].as_mut_slice());
        }
    }
}
