// Conversions from the real Eigen and glm.
#include "../../tests-c/harness.hpp"

#include <Eigen/Geometry>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>

namespace {

template <class... T> constexpr bool are_points = (std::is_convertible_v<T, Point3D> && ...);
template <class... T> constexpr bool are_no_points = (!std::is_constructible_v<Point3D, T> && ...);

static_assert(are_points<Eigen::Vector3f, Eigen::RowVector3d, Eigen::Vector4d, glm::vec3, glm::dvec4>);
static_assert(are_no_points<Eigen::Quaterniond, Eigen::Map<Eigen::Quaternionf>, glm::quat, glm::dquat>);
static_assert(are_no_points<Eigen::Vector2d, Eigen::Matrix3d, Eigen::MatrixXd, glm::vec2, glm::mat4>);
static_assert(!std::is_constructible_v<Pose, Eigen::Vector3d> && !std::is_constructible_v<Pose, glm::mat3>);
// Only the engine's points convert back.
static_assert(!std::is_convertible_v<Point3D, glm::dvec3>);

bool turns_and_moves(const Pose &pose) { return (pose.apply({1, 0, 0}) - Point3D(1, 3, 3)).norm() < 1e-6; }

void eigen() {
    const Eigen::Vector3d offset(1, 2, 3);
    CHECK(Point3D(offset) == Point3D(1, 2, 3) && Point3D(2 * offset) == Point3D(2, 4, 6));
    CHECK(Point3D(Eigen::VectorXd(offset)) == Point3D(1, 2, 3));
    CHECK_THROWS(VDE_ERR_INVALID, Point3D(Eigen::VectorXd(2)));

    Eigen::Matrix4d matrix;
    matrix << 0, -1, 0, 1, 1, 0, 0, 2, 0, 0, 1, 3, 0, 0, 0, 1;
    CHECK(turns_and_moves(matrix) && turns_and_moves(Eigen::Isometry3d(matrix)) &&
          turns_and_moves(matrix.topRows<3>()));
    CHECK(turns_and_moves(Pose::from_quaternion(Eigen::Quaterniond(1, 0, 0, 1), offset)));
    CHECK_THROWS(VDE_ERR_INVALID, Pose(matrix.transpose()));
}

void glm_types() {
    const glm::quat turn = glm::angleAxis(glm::radians(90.0f), glm::vec3(0, 0, 1));
    const glm::mat4 matrix = glm::translate(glm::mat4(1), glm::vec3(1, 2, 3)) * glm::mat4_cast(turn);
    CHECK(turns_and_moves(matrix) && turns_and_moves(glm::mat4x3(matrix)));
    CHECK(turns_and_moves(Pose(glm::inverse(matrix)).inverse()));
    CHECK(turns_and_moves(Pose::from_quaternion(turn, glm::vec3(1, 2, 3))));
    CHECK_THROWS(VDE_ERR_INVALID, Pose(glm::transpose(matrix)));
    CHECK_THROWS(VDE_ERR_INVALID, Pose(glm::perspective(1.0, 1.0, 1.0, 9.0)));
}

} // namespace

int main() {
    eigen();
    glm_types();
    return finish();
}
