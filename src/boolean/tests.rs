use super::*;
use crate::math::{Triangle, Vec3};
use crate::testing::blocks::Blocks;
use crate::testing::meshes::{cuboid, lathed, mapped, mesh};
use crate::testing::{Random, v};

fn facets(triangles: &[Triangle]) -> Vec<Facet> {
    triangles.iter().zip(0..).map(|(&corners, source)| Facet { corners, weight: 1, source }).collect()
}

fn common(a: &[Triangle], b: &[Triangle], pose: &Pose) -> Vec<Facet> {
    let context = Context::default();
    let [a, b] = [a, b].map(|triangles| ChainMesh::new(&facets(triangles), &context).unwrap());
    let cut = Cut::new([a.posed(pose).unwrap(), b.posed(pose).unwrap()], &context).unwrap();
    cut.facets(Keep::Inside).unwrap().concat()
}

fn is_closed(facets: &[Facet]) -> bool {
    let triangles = facets.iter().flat_map(|facet| (0..facet.weight.abs()).map(|_| facet.outward()));
    mesh(&triangles.collect::<Vec<_>>()).topology().unwrap().is_closed().unwrap()
}

#[test]
fn blocks_that_are_all_ties_share_their_cubes() {
    let mut random = Random::new(400);
    for round in 0..300 {
        let [a, b] = [(); 2].map(|()| Blocks::random(&mut random, 3, 4));
        // A shear keeps the ties exact, and a rotation leaves them to rounding.
        let shear = |p: Vec3| if round % 3 == 1 { v(p.x + p.y - p.z, p.y + 2.0 * p.z, p.z) } else { p };
        let pose = if round % 3 == 2 { random.pose(50.0) } else { Pose::IDENTITY };
        let body = common(&mapped(&a.skin(), shear), &mapped(&b.skin(), shear), &pose);
        let cubes = a.cubes(true).iter().filter(|cube| b.contains(&cube.centre())).count() as f64
            * pose.rotation().determinant().abs();
        assert!(is_closed(&body) && (Mass::of(body.iter()).volume() - cubes).abs() < 1e-11, "{round}: {a:?} {b:?}");
    }
}

#[test]
fn a_union_has_the_cubes_of_all_its_boxes() {
    let mut random = Random::new(401);
    for _ in 0..200 {
        let blocks = Blocks::random(&mut random, 6, 5);
        let mut bodies: Vec<_> = blocks.shells(&mut random).iter().map(|shell| facets(shell)).collect();
        let all = union(&mut bodies, &Context::default()).unwrap();
        let excess = Mass::of(all.iter()).volume() - blocks.cubes(true).len() as f64;
        assert!(is_closed(&all) && excess.abs() < 1e-11, "{blocks:?}: {excess}");
    }
}

/// Triangles that overlapped would have more area than the faces.
#[test]
fn the_triangles_of_a_face_with_holes_do_not_overlap() {
    let mut random = Random::new(402);
    for _ in 0..40 {
        let (steps, mut tubes) = (3 + random.below(30), Vec::new());
        let tube = lathed(&[(1.0, -2.0), (2.0, -2.0), (2.0, 2.0), (1.0, 2.0), (1.0, -2.0)], steps);
        for n in 0..9 {
            let at = v(n % 3, n / 3, 0) * 6.0 + random.in_cube().xy().push(0.0) * random.below(2) as f64 * 0.9;
            tubes.extend(mapped(&tube, |p| p + at));
        }
        // A slab with a hole for each tube is what it shares with their complement.
        let mut around = crate::testing::meshes::flipped(&tubes);
        around.extend(cuboid(v(-50, -50, -5), v(50, 50, 5), 1));
        let slab = cuboid(v(-5, -9, 0), v(40, 19, 1), 1);
        let half = std::f64::consts::PI / steps as f64;
        let (ring, walls) = (3.0 * steps as f64 * half.sin() * half.cos(), 6.0 * steps as f64 * half.sin());
        let outer = 2.0 * (45.0 * 28.0 + 45.0 + 28.0);
        for (other, area) in [(&tubes, 9.0 * (2.0 * ring + walls)), (&around, outer + 9.0 * (walls - 2.0 * ring))] {
            let body = common(&slab, other, &Pose::IDENTITY);
            assert!(is_closed(&body) && (Mass::of(body.iter()).area / area - 1.0).abs() < 1e-12, "{steps}");
        }
    }
}
