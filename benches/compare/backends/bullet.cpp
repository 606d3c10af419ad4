// Bullet in double precision, margins 0. bullet: btGjkPairDetector, and btDbvtBroadphase as it comes.
// bullet-epa2: btGjkEpaSolver2 alone. bullet-deferred: one tree-against-tree pass per frame.
#include "jobs.hpp"

#include <BulletCollision/NarrowPhaseCollision/btGjkEpa2.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkEpaPenetrationDepthSolver.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkPairDetector.h>
#include <BulletCollision/NarrowPhaseCollision/btPointCollector.h>
#include <btBulletCollisionCommon.h>

namespace compare {
namespace {

btVector3 native(Vector3D v) { return {v.x, v.y, v.z}; }
btTransform transform(const Pose &p) {
    auto &m = p.m;
    return btTransform({m[0][0], m[0][1], m[0][2], m[1][0], m[1][1], m[1][2], m[2][0], m[2][1], m[2][2]},
                       {m[0][3], m[1][3], m[2][3]});
}

struct Boxes {
    const MovingBoxes &in;
    btDbvtBroadphase broadphase;
    std::vector<btBroadphaseProxy *> proxies;
    Boxes(const MovingBoxes &given, bool deferred) : in(given) {
        broadphase.m_deferedcollide = deferred;
        for (std::size_t i = 0; i < in.half.size(); i++) {
            AABB3D b = in.box(0, i);
            proxies.push_back(broadphase.createProxy(native(b.min), native(b.max), BOX_SHAPE_PROXYTYPE,
                                                     reinterpret_cast<void *>(i), 1, -1, nullptr));
        }
        broadphase.optimize();
    }
    ~Boxes() {
        for (auto *proxy : proxies) btAlignedFree(proxy); // destroyProxy scans every pair
    }
    void step(std::size_t frame) {
        for (std::size_t i = 0; i < proxies.size(); i++) {
            AABB3D b = in.box(frame, i);
            broadphase.setAabb(proxies[i], native(b.min), native(b.max), nullptr);
        }
        broadphase.calculateOverlappingPairs(nullptr);
    }
    std::vector<BodyPair> candidates() {
        auto id = [](btBroadphaseProxy *p) { return std::uint32_t(reinterpret_cast<std::size_t>(p->m_clientObject)); };
        auto &all = broadphase.getOverlappingPairCache()->getOverlappingPairArray();
        std::vector<BodyPair> out;
        for (int i = 0; i < all.size(); i++) out.push_back({id(all[i].m_pProxy0), id(all[i].m_pProxy1)});
        return out;
    }
};

btConvexShape *convex(const ConvexPairs &in) {
    if (in.kind == ConvexPairs::Kind::box) return new btBoxShape(native(in.half));
    if (in.kind == ConvexPairs::Kind::cylinder) return new btCylinderShapeZ(native(in.half));
    return new btConvexHullShape(&in.hull.vertices[0].x, in.hull.vertices.size(), sizeof(Vector3D));
}

struct Bullet : Backend {
    Job job(const ConvexPairs &in) override {
        std::shared_ptr<btConvexShape> shape(convex(in));
        shape->setMargin(0);
        auto a = mapped(in.a, transform), b = mapped(in.b, transform);
        if (variant == "epa2")
            return each([=, depth = in.wants_depth](std::size_t i) {
                btGjkEpaSolver2::sResults result;
                btVector3 guess = a[i].getBasis().transpose() * (a[i].getOrigin() - b[i].getOrigin());
                bool ok = depth
                              ? btGjkEpaSolver2::Penetration(shape.get(), a[i], shape.get(), b[i], guess, result, false)
                              : btGjkEpaSolver2::Distance(shape.get(), a[i], shape.get(), b[i], guess, result);
                return ok ? std::abs(result.distance) : 0;
            });
        return each([=](std::size_t i) {
            btVoronoiSimplexSolver simplex;
            btGjkEpaPenetrationDepthSolver epa;
            btGjkPairDetector detector(shape.get(), shape.get(), &simplex, &epa);
            btGjkPairDetector::ClosestPointInput input;
            input.m_transformA = a[i];
            input.m_transformB = b[i];
            btPointCollector result;
            detector.getClosestPoints(input, result, nullptr);
            return result.m_hasResult ? std::abs(result.m_distance) : 0;
        });
    }
    Job job(const MovingBoxes &in) override { return broad_job<Boxes>(in, variant == "deferred"); }
};

} // namespace

Backend *new_backend() { return new Bullet; }

} // namespace compare
