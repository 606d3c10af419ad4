//! Rigid transforms, mirrors included, and the bounds on their rounding.

use super::{MAX_COORDINATE, Mat3, ROUNDOFF, Vec3, check_range, max, max_abs, unit_scale};
use crate::runtime::error::{About, Error, ErrorKind, Result, fail};
use crate::runtime::memory;
use crate::runtime::prefetch::prefetch;
use crate::runtime::simd::*;

/// A rotation or a mirror, then a translation. The matrix is only nearly orthonormal: see
/// [`Pose::orthonormality_error`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    rows: [[f64; 4]; 3],
    orthonormality_error: f64,
}

impl Pose {
    pub const IDENTITY: Self =
        Self { rows: [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]], orthonormality_error: 0.0 };

    /// The accepted orthonormality error: enough for a matrix that was computed in single precision.
    pub const MAX_ORTHONORMALITY_ERROR: f64 = 1e-5;

    /// Validates the rows of `[R | t]`.
    #[inline(always)]
    pub fn new(rows: &[[f64; 4]; 3]) -> Result<Self> {
        Self::checked_orthonormality(baseline(), rows)
            .map(|orthonormality_error| Self { rows: *rows, orthonormality_error })
    }

    pub fn from_parts(rotation: &Mat3, origin: &Vec3) -> Result<Self> {
        Self::new(&Self::in_range(rotation, origin).rows)
    }

    /// The rotation by the quaternion `[w, x, y, z]`, of any length but zero.
    pub fn from_quaternion(quaternion: [f64; 4]) -> Result<Self> {
        check_range(&quaternion, f64::MAX)?;
        let magnitude = quaternion.iter().fold(0.0, |most, part| max(most, part.abs()));
        if magnitude == 0.0 {
            fail!(Invalid, "is zero");
        }
        // A power of two keeps the squares in range. With no square root, quarter turns about an axis are exact.
        let [w, x, y, z] = quaternion.map(|part| part * unit_scale(magnitude));
        let [ww, xx, yy, zz] = [w * w, x * x, y * y, z * z];
        let rows = [
            [(ww + xx) - (yy + zz), 2.0 * (x * y - w * z), 2.0 * (x * z + w * y), 0.0],
            [2.0 * (x * y + w * z), (ww + yy) - (xx + zz), 2.0 * (y * z - w * x), 0.0],
            [2.0 * (x * z - w * y), 2.0 * (y * z + w * x), (ww + zz) - (xx + yy), 0.0],
        ];
        Self::new(&rows.map(|row| row.map(|entry| entry / ((ww + xx) + (yy + zz)))))
    }

    /// The pose that applies `first`, and then this one. It fails if that product is not a valid pose.
    pub fn after(&self, first: &Self) -> Result<Self> {
        Self::new(&self.carrying(first).rows)
    }

    /// [`Pose::after`], unchecked. Its orthonormality error is about the sum of the two.
    pub fn carrying(&self, first: &Self) -> Self {
        let entry = |i: usize, j: usize| {
            let row = &self.rows[i];
            (row[0] * first.rows[0][j] + row[1] * first.rows[1][j]) + row[2] * first.rows[2][j]
        };
        Self::in_range(&Mat3::from_fn(entry), &self.apply(&first.translation()))
    }

    /// The pose that undoes this one. It fails if that inverse is not a valid pose.
    pub fn inverse(&self) -> Result<Self> {
        let rotated = Self::in_range(&self.inverse_rotation(), &Vec3::zeros());
        Self::new(&rotated.moved_to(&rotated.apply(&-self.translation())).rows)
    }

    /// An unchecked pose, for one between two valid poses. It may be a little further from orthonormal than either.
    pub fn in_range(rotation: &Mat3, origin: &Vec3) -> Self {
        let rows = each3!(i => [rotation[(i, 0)], rotation[(i, 1)], rotation[(i, 2)], origin[i]]);
        Self { orthonormality_error: Self::orthonormality_of(baseline(), &rows).0, rows }
    }

    /// The orthonormality error, and whether the pose is valid. An entry that is not finite fails its column's
    /// `stretch`.
    #[inline(always)]
    fn orthonormality_of<S: Simd>(simd: S, rows: &[[f64; 4]; 3]) -> (f64, bool) {
        let wide = |lanes: [f64; 4]| f64x4::simd_from(simd, lanes);
        let [x, y, z] = each3!(i => wide(rows[i]));
        let rotated = |row: f64x4<S>| wide([row[1], row[2], row[0], row[3]]);
        let stretch = (x * x + y * y + z * z - 1.0).abs();
        let shear = (x * rotated(x) + y * rotated(y) + z * rotated(z)).abs();
        let errors = shear.max(stretch);
        let is_rigid = (stretch.simd_le(Self::MAX_ORTHONORMALITY_ERROR)
            & shear.simd_le(Self::MAX_ORTHONORMALITY_ERROR))
        .to_bitmask()
            & 7
            == 7;
        let [x, y, z] = each3!(i => rows[i][3].abs() <= MAX_COORDINATE);
        (max(max(errors[0], errors[1]), errors[2]), is_rigid & x & y & z)
    }

    #[inline(always)]
    fn checked_orthonormality<S: Simd>(simd: S, rows: &[[f64; 4]; 3]) -> Result<f64> {
        let (orthonormality_error, is_valid) = Self::orthonormality_of(simd, rows);
        if is_valid { Ok(orthonormality_error) } else { Err(Self::fault(rows, orthonormality_error)) }
    }

    /// The identity, moved to a point that is in range.
    #[inline(always)]
    pub fn at(point: &Vec3) -> Self {
        Self::IDENTITY.moved_to(point)
    }

    /// A pose with this rotation, and its origin at a point that is in range.
    #[inline(always)]
    pub fn moved_to(&self, point: &Vec3) -> Self {
        Self {
            rows: each3!(i => [self.rows[i][0], self.rows[i][1], self.rows[i][2], point[i]]),
            orthonormality_error: self.orthonormality_error,
        }
    }

    #[cold]
    fn fault(rows: &[[f64; 4]; 3], orthonormality_error: f64) -> Error {
        if let Err(error) = check_range(rows.as_flattened(), MAX_COORDINATE) {
            return error;
        }
        let cause = format_args!(
            "the rotation is {orthonormality_error:.1e} from orthonormal, more than the {:e} allowed; \
             bake any scale or shear into the vertices",
            Self::MAX_ORTHONORMALITY_ERROR
        );
        Error::new(ErrorKind::Invalid, cause)
    }

    #[inline(always)]
    pub fn rows(&self) -> &[[f64; 4]; 3] {
        &self.rows
    }

    /// Bitwise equality. Unlike `==`, it tells 0 from -0.
    #[inline(always)]
    pub fn has_bits_of<S: Simd>(&self, simd: S, other: &Self) -> bool {
        let bits = |row: [f64; 4]| f64x4::simd_from(simd, row).bitcast::<u64x4<S>>();
        let [x, y, z] = each3!(i => bits(self.rows[i]) ^ bits(other.rows[i]));
        (x | y | z).simd_eq(0).all_true()
    }

    /// The columns of `[R | t]`. Lane 3 repeats lane 2.
    #[inline(always)]
    pub fn columns<S: Simd>(&self, simd: S) -> [f64x4<S>; 4] {
        let [x, y, z] = each3!(i => f64x4::simd_from(simd, self.rows[i]));
        let column = |j: usize| f64x4::simd_from(simd, [x[j], y[j], z[j], z[j]]);
        [column(0), column(1), column(2), column(3)]
    }

    #[inline(always)]
    pub fn rotation(&self) -> Mat3 {
        Mat3::from_fn(|i, j| self.rows[i][j])
    }

    #[inline(always)]
    pub fn translation(&self) -> Vec3 {
        Vec3::new(self.rows[0][3], self.rows[1][3], self.rows[2][3])
    }

    /// The true inverse of the rotation. The transpose is the inverse only to within the orthonormality error.
    #[inline(always)]
    pub fn inverse_rotation(&self) -> Mat3 {
        let [x, y, z] = self.rows.map(|row| Vec3::new(row[0], row[1], row[2]));
        let columns = [y.cross(&z), z.cross(&x), x.cross(&y)];
        Mat3::from_columns(&columns) * (1.0 / x.dot(&columns[0]))
    }

    /// The largest entry of `RᵀR - I`, as computed. The pose changes a length by a factor within
    /// `1 ± (2 orthonormality_error + 8 u)`, since an eigenvalue of `RᵀR` is within three entries of 1.
    #[inline(always)]
    pub fn orthonormality_error(&self) -> f64 {
        self.orthonormality_error
    }

    #[inline(always)]
    pub fn is_mirror(&self) -> bool {
        self.rotation().determinant() < 0.0
    }

    /// The posed point that all exact answers are about. The order of operations is part of the contract.
    #[inline(always)]
    pub fn apply(&self, p: &Vec3) -> Vec3 {
        let row = |r: &[f64; 4]| ((r[0] * p.x + r[1] * p.y) + r[2] * p.z) + r[3];
        Vec3::new(row(&self.rows[0]), row(&self.rows[1]), row(&self.rows[2]))
    }

    /// Bounds the length of the error of [`Pose::apply`] on points with coordinates up to `magnitude`.
    ///
    /// A row's products and first two sums err by `3 u √3 magnitude`, its last sum by `u (√3 magnitude + |t|)`,
    /// and three rows make `√3` times that. Underflow adds less than the least normal number.
    #[inline(always)]
    pub fn rounding(&self, magnitude: f64) -> f64 {
        ROUNDOFF * (13.0 * magnitude + 2.0 * max_abs(&self.translation())) + f64::MIN_POSITIVE
    }
}

/// Many poses, checked but not copied.
pub struct Poses<'a> {
    rows: &'a [[[f64; 4]; 3]],
    errors: Vec<f64>,
}

impl<'a> Poses<'a> {
    pub fn new(rows: &'a [[[f64; 4]; 3]]) -> Result<Self> {
        let mut errors = memory::filled(rows.len(), 0.0)?;
        dispatch!(simd => {
            for (at, (rows, orthonormality_error)) in rows.iter().zip(&mut errors).enumerate() {
                // The poses are seldom cached, and the hardware prefetcher stops at each page boundary.
                prefetch(std::ptr::from_ref(rows).wrapping_add(32), size_of_val(rows));
                *orthonormality_error = Pose::checked_orthonormality(simd, rows).about_item("poses", at)?;
            }
            Ok(())
        })
        .map(|()| Self { rows, errors })
    }

    #[inline(always)]
    pub fn at(&self, at: usize) -> Pose {
        Pose { rows: self.rows[at], orthonormality_error: self.errors[at] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Random, moved, pose, v};
    use nalgebra::{Quaternion, UnitQuaternion};

    #[test]
    fn a_quaternion_of_any_length_turns_as_in_nalgebra() {
        let mut random = Random::new(1);
        for scale in [1.0, -3.0, 1e-300, 1e300].repeat(100) {
            let [w, x, y, z] = [(); 4].map(|()| random.between(-1.0, 1.0));
            let expected = UnitQuaternion::from_quaternion(Quaternion::new(w, x, y, z)).to_rotation_matrix();
            let found = Pose::from_quaternion([w, x, y, z].map(|part| part * scale)).unwrap();
            assert!((found.rotation() - expected.matrix()).amax() < 2e-15);
        }
        for part in [5e-324, 0.5f64.sqrt(), f64::MAX] {
            let quarter_turn = Pose::from_quaternion([part, 0.0, 0.0, part]).unwrap();
            assert_eq!(quarter_turn.apply(&v(1, 2, 3)), v(-2, 1, 3));
        }
    }

    #[test]
    fn a_product_applies_both_and_an_inverse_undoes_a_single_precision_pose() {
        let mut random = Random::new(2);
        for sign in [1.0, -1.0].repeat(200) {
            let single = random.rotation().map(|entry| sign * f64::from(entry as f32));
            let (a, b, point) = (pose(single, random.in_cube()), random.pose(1.0), random.in_cube());
            assert!((a.after(&b).unwrap().apply(&point) - a.apply(&b.apply(&point))).amax() < 1e-14);
            assert!((a.inverse().unwrap().apply(&a.apply(&point)) - point).amax() < 1e-14);
        }
    }

    #[test]
    fn a_result_that_is_no_pose_is_refused() {
        let (stretched, far) = (pose(Mat3::identity() * 1.000004, v(0, 0, 0)), moved(v(1e30, 1e30, 0)));
        assert_eq!(stretched.after(&stretched).unwrap_err().kind(), ErrorKind::Invalid);
        assert_eq!(far.after(&far).unwrap_err().kind(), ErrorKind::Limit);
        let rotated = Pose::from_quaternion([2.0, 0.0, 0.0, 1.0]).unwrap().moved_to(&far.translation());
        assert_eq!(rotated.inverse().unwrap_err().kind(), ErrorKind::Limit);
    }
}
