// libccd's GJK. Its MPR needs an interior point, which a support callback does not give.
#include "jobs.hpp"

#include <ccd/ccd.h>

namespace compare {
namespace {

static_assert(sizeof(ccd_vec3_t) == sizeof(vde_vec3), "libccd must be built in double precision");

void support(const void *object, const ccd_vec3_t *dir, ccd_vec3_t *out) {
    auto *s = static_cast<const vde_support *>(object);
    s->support(s->user, reinterpret_cast<const vde_vec3 *>(dir), reinterpret_cast<vde_vec3 *>(out));
}

struct Ccd : Backend {
    Job job(const Callbacks &in) override {
        ccd_t ccd;
        CCD_INIT(&ccd);
        ccd.support1 = ccd.support2 = support;
        ccd.max_iterations = 100;
        return each([&in, ccd](std::size_t i) { return ccdGJKIntersect(&in.a[i], &in.b[i], &ccd); });
    }
};

} // namespace

Backend *new_backend() { return new Ccd; }

} // namespace compare
