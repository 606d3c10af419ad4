use super::*;

fn block() -> Vec<Triangle> {
    cuboid(v(0, 0, 0), v(2, 3, 4), 1)
}

/// The diagnosis with its measures rounded.
fn rounded(triangles: &[Triangle]) -> Diagnosis {
    let (found, round) = (diagnosis(triangles), |x: f64| (x * 1e6).round() / 1e6);
    Diagnosis { volume: round(found.volume), area: round(found.area), ..found }
}

#[test]
fn each_fault_of_a_block_is_counted() {
    let clean = Diagnosis { shells: 1, volume: 24.0, area: 52.0, ..Diagnosis::default() };
    let with = |more: &[Triangle]| rounded(&[&block()[..], more].concat());
    assert_eq!(rounded(&[]), Diagnosis::default());
    assert_eq!(with(&[]), clean);
    assert_eq!(rounded(&flipped(&block())), Diagnosis { flipped_triangles: 12, ..clean });
    assert_eq!(
        rounded(&[&flipped(&block()[..3]), &block()[3..]].concat()),
        Diagnosis { flipped_triangles: 3, ..clean }
    );
    assert_eq!(with(&flipped(&block())), Diagnosis { doubled_triangles: 12, ..clean });
    assert_eq!(with(&block()[..5]), Diagnosis { doubled_triangles: 5, ..clean });
    assert_eq!(with(&[[v(0, 0, 0), v(0, 0, 0), v(2, 0, 0)]]), Diagnosis { collapsed_triangles: 1, ..clean });

    let holed = rounded(&block()[1..]);
    assert!(holed.is_estimate && (holed.open_shells, holed.boundary_edges) == (1, 3), "{holed:?}");
    let at_hole = block()[1 + holed.first_open_triangle.unwrap() as usize];
    assert_eq!(at_hole.iter().filter(|corner| block()[0].contains(corner)).count(), 2);
}

#[test]
fn shells_are_counted_by_their_roles() {
    let with = |more: &[Triangle]| rounded(&[&block()[..], more].concat());
    let (inner, beside) = (cuboid(v(0.5, 1, 1), v(1.5, 2, 2), 1), cuboid(v(2, 0, 0), v(3, 3, 4), 1));
    let hollow = with(&flipped(&inner));
    assert_eq!(hollow, Diagnosis { shells: 2, cavities: 1, volume: 23.0, area: 58.0, ..Diagnosis::default() });
    assert_eq!(
        with(&inner),
        Diagnosis { shells: 2, buried_triangles: 12, volume: 24.0, area: 52.0, ..Diagnosis::default() }
    );
    let joined = with(&beside);
    assert_eq!((joined.shells, joined.non_manifold_edges, joined.volume, joined.area), (2, 4, 36.0, 66.0));
}

#[test]
fn a_buried_sheet_leaves_no_hole_but_a_fin_does() {
    let sheet = |from: f64, to: f64| grid(1, 1, |i, j| v([from, to][i], 3.0 * j as f64, 4.0 * i as f64));
    let [partition, fin] = [sheet(0.0, 2.0), sheet(0.0, -2.0)].map(|sheet| rounded(&[block(), sheet].concat()));
    assert!(!partition.is_estimate && partition.volume == 24.0 && partition.area == 52.0, "{partition:?}");
    assert!(fin.is_estimate && (fin.shells, fin.open_shells) == (2, 1), "{fin:?}");
}

#[test]
fn measures_keep_their_precision_at_any_size_and_place() {
    for (scale, place) in [(1e-90, 0.0), (1e20, 0.0), (1.0, 1e9)] {
        let found = diagnosis(&mapped(&block(), |point| (point * scale).add_scalar(place)));
        assert!(is_close(found.volume, 24.0 * scale * scale * scale) && is_close(found.area, 52.0 * scale * scale));
    }
}

#[test]
fn a_third_copy_of_one_face_does_not_turn_a_two_sided_shell_over() {
    let inner = cuboid(v(0.5, 1, 1), v(1.5, 2, 2), 1);
    for extra in [&block()[..1], &inner[..2]] {
        let both = [block(), inner.clone()].concat();
        let found = rounded(&[both.clone(), flipped(&both), flipped(extra)].concat());
        assert_eq!((found.cavities, found.volume), (0, 24.0));
    }
}

#[test]
fn copies_of_a_face_that_are_cut_and_wound_differently_are_measured_once() {
    let mut random = Random::new(183);
    for round in 0..400 {
        let both = mistreated(&[block(), block()].concat(), &mut random, 6);
        let is_extra = |triangle: &Triangle| triangle.iter().all(|corner| corner.z == 0.0) && random.below(2) == 0;
        let extra: Vec<Triangle> = both.iter().copied().filter(is_extra).collect();
        let found = rounded(&[both.clone(), flipped(&both), flipped(&extra)].concat());
        assert!(found.is_estimate || (found.volume, found.area) == (24.0, 52.0), "round {round}: {found:?}");
    }
}
