// Embree, in single precision: default, RTC_SCENE_FLAG_ROBUST (embree-robust), spatial splits (embree-high).
#include "jobs.hpp"

#if EMBREE_MAJOR == 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif
#ifdef __x86_64__
#include <pmmintrin.h>
#endif

namespace compare {
namespace {

struct Mesh {
    RTCScene scene;
    Mesh(const Part &part, RTCDevice device, const std::string &variant) : scene(rtcNewScene(device)) {
        RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
        auto *xyz = static_cast<float *>(
            rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 12, part.vertices.size()));
        for (Vector3D v : part.vertices) *xyz++ = v.x, *xyz++ = v.y, *xyz++ = v.z;
        std::copy(part.triangles.begin(), part.triangles.end(),
                  static_cast<Face *>(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 12,
                                                              part.triangles.size())));
        if (variant == "robust") rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
        if (variant == "high") rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
        rtcCommitGeometry(geometry);
        rtcAttachGeometry(scene, geometry);
        rtcReleaseGeometry(geometry);
        rtcCommitScene(scene);
    }
    ~Mesh() { rtcReleaseScene(scene); }
    double cast(const Ray3Dd &r) const {
        const float x = r.origin.x, y = r.origin.y, z = r.origin.z;
        const float dx = r.direction.x, dy = r.direction.y, dz = r.direction.z;
        RTCRayHit q;
        q.ray = {x, y, z, 0, dx, dy, dz, 0, INFINITY, ~0u, 0, 0};
        q.hit.geomID = RTC_INVALID_GEOMETRY_ID;
#if EMBREE_MAJOR == 4
        rtcIntersect1(scene, &q);
#else
        RTCIntersectContext context;
        rtcInitIntersectContext(&context);
        rtcIntersect1(scene, &context, &q);
#endif
        return q.hit.geomID == RTC_INVALID_GEOMETRY_ID ? 0 : q.ray.tfar;
    }
};

struct Embree : Backend {
    RTCDevice device() const {
#ifdef __x86_64__
        // As Embree advises.
        _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
        _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
#endif
        return rtcNewDevice(("threads=" + std::to_string(threads)).c_str());
    }
    Job job(const Build &in) override { return build_job<Mesh>(in, device(), variant); }
    Job job(const Rays &in) override { return ray_job<Mesh>(in, device(), variant); }
};

} // namespace

Backend *new_backend() { return new Embree; }

} // namespace compare
