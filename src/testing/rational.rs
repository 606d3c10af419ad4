//! Geometry in rational arithmetic, by general methods that know nothing of triangles.

use crate::math::{Ray, Triangle, Vec3};
use num_bigint::BigInt;
pub use num_rational::BigRational as Q;
pub use num_traits::{Signed, ToPrimitive, Zero};

pub type Point = [Q; 3];

pub fn q(x: f64) -> Q {
    Q::from_float(x).unwrap()
}

pub fn point(p: &Vec3) -> Point {
    [q(p.x), q(p.y), q(p.z)]
}

pub fn arrow(from: &Vec3, to: &Vec3) -> Point {
    [0, 1, 2].map(|k| q(to[k]) - q(from[k]))
}

pub fn dot(a: &Point, b: &Point) -> Q {
    (0..3).map(|k| &a[k] * &b[k]).sum()
}

pub fn cross(a: &Point, b: &Point) -> Point {
    [0, 1, 2].map(|k| &a[(k + 1) % 3] * &b[(k + 2) % 3] - &a[(k + 2) % 3] * &b[(k + 1) % 3])
}

/// An equation, times a positive number that makes its coefficients integers.
fn whole(row: &[Q]) -> Vec<BigInt> {
    let widen =
        |scale: BigInt, x: &Q| if (&scale % x.denom()).is_zero() { scale } else { (x * &scale).denom() * scale };
    let scale = row.iter().fold(row.iter().map(Q::denom).max().unwrap().clone(), widen);
    row.iter().map(|x| x.numer() * (&scale / x.denom())).collect()
}

/// Eliminates with no fractions, after Bareiss (1968): all rows share the `denominator`, which is the last pivot.
fn pivot(rows: &mut [Vec<BigInt>], row: usize, column: usize, denominator: &mut BigInt) {
    let lead = std::mem::take(&mut rows[row]);
    for other in rows.iter_mut().filter(|other| !other.is_empty()) {
        let factor = other[column].clone();
        other.iter_mut().zip(&lead).for_each(|(x, y)| *x = (&*x * &lead[column] - &factor * y) / &*denominator);
    }
    *denominator = lead[column].clone();
    rows[row] = lead;
}

/// Solves a square system whose rows end in their right-hand side. `None` if it is singular.
pub fn solve(rows: Vec<Vec<Q>>) -> Option<Vec<Q>> {
    let (mut rows, mut denominator) = (Vec::from_iter(rows.iter().map(|row| whole(row))), BigInt::from(1));
    for i in 0..rows.len() {
        let usable = (i..rows.len()).find(|&row| !rows[row][i].is_zero())?;
        rows.swap(i, usable);
        pivot(&mut rows, i, i, &mut denominator);
    }
    Some(rows.into_iter().map(|mut row| Q::new(row.pop().unwrap(), denominator.clone())).collect())
}

/// Whether some convex combination of `a` equals one of `b`: phase one of the simplex method, with Bland's rule.
pub fn hulls_meet(a: &[Vec3], b: &[Vec3]) -> bool {
    let row = |of_a: &dyn Fn(&Vec3) -> f64, of_b: &dyn Fn(&Vec3) -> f64, total: f64| -> Vec<BigInt> {
        whole(&Vec::from_iter(a.iter().map(of_a).chain(b.iter().map(of_b)).chain([total]).map(q)))
    };
    let mut rows: Vec<Vec<BigInt>> = (0..3).map(|k| row(&|p| p[k], &|p| -p[k], 0.0)).collect();
    rows.extend([row(&|_| 1.0, &|_| 0.0, 1.0), row(&|_| 0.0, &|_| 1.0, 1.0)]);
    let last = a.len() + b.len();
    rows.push((0..=last).map(|column| rows.iter().map(|row| &row[column]).sum()).collect());
    let (mut basis, mut denominator) = (Vec::from_iter(last..last + 5), BigInt::from(1));
    while let Some(column) = (0..last).find(|&column| rows[5][column].is_positive()) {
        let bounded = (0..5).filter(|&row| rows[row][column].is_positive());
        let key = |row: usize, other: usize| (&rows[row][last] * &rows[other][column], basis[row]);
        let row = bounded.min_by(|&i, &j| key(i, j).cmp(&key(j, i))).unwrap();
        pivot(&mut rows, row, column, &mut denominator);
        basis[row] = column;
    }
    rows[5][last].is_zero()
}

/// The squared distance between two disjoint triangles: the least over the affine hulls of all sets of corners.
pub fn squared_distance(a: &Triangle, b: &Triangle) -> Q {
    let members =
        |triangle: &Triangle, set: usize| (0..3).filter(|i| set >> i & 1 == 1).map(|i| triangle[i]).collect::<Vec<_>>();
    let between = |a: Vec<Vec3>, b: Vec<Vec3>| {
        let steps: Vec<Point> =
            a[1..].iter().map(|p| arrow(&a[0], p)).chain(b[1..].iter().map(|p| arrow(p, &b[0]))).collect();
        let gap = arrow(&a[0], &b[0]);
        let weights = solve(steps.iter().map(|s| steps.iter().chain([&gap]).map(|t| dot(s, t)).collect()).collect())?;
        let (on_a, on_b) = weights.split_at(a.len() - 1);
        let is_inside = |weights: &[Q]| weights.iter().all(|w| !w.is_negative()) && weights.iter().sum::<Q>() <= q(1.0);
        let covered: Q = steps.iter().zip(&weights).map(|(step, weight)| dot(step, &gap) * weight).sum();
        (is_inside(on_a) && is_inside(on_b)).then(|| dot(&gap, &gap) - covered)
    };
    let sets = (1..8usize)
        .flat_map(|i| (1..8usize).map(move |j| (i, j)))
        .filter(|(i, j)| i.count_ones() + j.count_ones() <= 4);
    sets.filter_map(|(i, j)| between(members(a, i), members(b, j))).min().unwrap()
}

/// The `[t, u, v]` of a ray's hit on a triangle.
pub fn ray_triangle(ray: &Ray, [a, b, c]: &Triangle) -> Option<[Q; 3]> {
    let columns = [point(ray.dir()), arrow(b, a), arrow(c, a), arrow(ray.origin(), a)];
    let [t, u, v]: [Q; 3] =
        solve((0..3).map(|k| columns.iter().map(|c| c[k].clone()).collect()).collect())?.try_into().ok()?;
    (t.is_positive() && !u.is_negative() && !v.is_negative() && &u + &v <= q(1.0)).then_some([t, u, v])
}

/// Whether two triangles of one mesh intersect outside their shared vertices. Their intersection is convex, and its
/// corners are where three of their bounding planes cross. They do if one of those lies outside the hull of the shared
/// vertices.
pub fn intersect_unshared(a: &Triangle, b: &Triangle) -> bool {
    let is_zero = |p: &Point| p.iter().all(Q::is_zero);
    let shared: Vec<&Vec3> = a.iter().filter(|corner| b.contains(corner)).collect();
    let normals = [a, b].map(|t| cross(&arrow(&t[0], &t[1]), &arrow(&t[0], &t[2])));
    if normals.iter().any(is_zero) {
        return false;
    }
    // Each triangle's plane, and then its three walls, which look inwards.
    let through = |normal: Point, at: &Vec3| (dot(&normal, &point(at)), normal);
    let mut planes = vec![through(normals[0].clone(), &a[0]), through(normals[1].clone(), &b[0])];
    for (t, normal) in [a, b].into_iter().zip(&normals) {
        planes.extend((0..3).map(|i| through(cross(normal, &arrow(&t[i], &t[(i + 1) % 3])), &t[i])));
    }
    let last_second = if is_zero(&cross(&normals[0], &normals[1])) { 7 } else { 1 };
    (1..=last_second).flat_map(|i| (i + 1..8).map(move |j| [0, i, j])).any(|three| {
        let rows = three.map(|at| planes[at].1.iter().chain([&planes[at].0]).cloned().collect());
        let Some(Ok::<Point, _>(corner)) = solve(rows.into()).map(TryInto::try_into) else { return false };
        let height = |at: usize| dot(&planes[at].1, &corner) - &planes[at].0;
        let from = |p: &Vec3| [0, 1, 2].map(|k| &corner[k] - q(p[k]));
        height(1).is_zero()
            && (2..8).all(|at| !height(at).is_negative())
            && match shared[..] {
                [p] => !is_zero(&from(p)),
                [p, q] => !is_zero(&cross(&from(p), &from(q))),
                _ => true,
            }
    })
}
