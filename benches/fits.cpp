// fits [FILE.step...]: the check of true faces beside Open CASCADE's exact distance and Boolean, on one thread each.
// With no file, it takes shafts, balls and rings in their seats, as they are and as NURBS.
#include "timing.hpp"

#include <vde/occt_assembly.hpp>

#include <BRepAlgoAPI_Common.hxx>
#include <BRepAlgoAPI_Cut.hxx>
#include <BRepBuilderAPI_NurbsConvert.hxx>
#include <BRepExtrema_DistShapeShape.hxx>
#include <BRepPrimAPI_MakeCylinder.hxx>
#include <BRepPrimAPI_MakeSphere.hxx>
#include <BRepPrimAPI_MakeTorus.hxx>
#include <STEPControl_Reader.hxx>

using namespace vde::collision;

namespace {

constexpr double tolerance = 0.001, clearance = 0.05, deflection = 0.2;

TopoDS_Shape own_fits() {
    TopoDS_Compound all;
    BRep_Builder builder;
    builder.MakeCompound(all);
    double x = 0;
    for (const double gap : {0.003, 0.0, -0.003})
        for (int kind = 0; kind < 3; kind++) {
            const auto at = [&, centre = x += 100](double z) { return gp_Ax2({centre, 0, z}, {0, 0, 1}); };
            const TopoDS_Shape parts[] = {BRepPrimAPI_MakeCylinder(at(-20), 10 - gap, 40),
                                          BRepPrimAPI_MakeSphere(at(17.5), 12.5 - gap),
                                          BRepPrimAPI_MakeTorus(at(0), 8 - gap, 2)};
            builder.Add(all, BRepAlgoAPI_Cut(BRepPrimAPI_MakeCylinder(at(-10), 20, 20),
                                             BRepPrimAPI_MakeCylinder(at(-10), 10, 20)));
            builder.Add(all, parts[kind]);
        }
    return all;
}

void compare(const std::string &name, const TopoDS_Shape &model) {
    std::vector<TopoDS_Shape> solids;
    for (TopExp_Explorer each(model, TopAbs_SOLID); each.More(); each.Next()) solids.push_back(each.Current());
    std::vector<OcctTessellation> meshes;
    const double meshing = bench::seconds([&] {
        for (const TopoDS_Shape &solid : solids) meshes.emplace_back(solid, deflection, 1, false);
    });
    std::vector<BodyPair> pairs;
    double making = HUGE_VAL, ours = HUGE_VAL;
    for (int round = 0; round < 3; round++) {
        World world;
        making = std::min(making, bench::seconds([&] {
                              for (const OcctTessellation &mesh : meshes) world.add(OcctShape(mesh).shape());
                          }));
        ours = std::min(ours, bench::seconds([&] { (void)world.check({tolerance, clearance}); }));
        pairs = world.candidates();
    }
    const double theirs = bench::seconds([&] {
        for (const BodyPair &pair : pairs) {
            (void)BRepExtrema_DistShapeShape(solids[pair.a], solids[pair.b]).Value();
            (void)BRepAlgoAPI_Common(solids[pair.a], solids[pair.b]).Shape();
        }
    });
    std::printf("%s: %zu pairs\n", name.c_str(), pairs.size());
    bench::print_time("  Open CASCADE", theirs);
    bench::print_time("  the first check", ours);
    bench::print_time("  making the shapes before it", making);
    bench::print_time("  tessellating them before that", meshing);
    bench::print_at_least("  Open CASCADE's time over that of the check", theirs / ours, 20);
}

} // namespace

int main(int count, char **files) {
    set_thread_count(1);
    if (count == 1) {
        compare("fits", own_fits());
        compare("fits as NURBS", BRepBuilderAPI_NurbsConvert(own_fits()));
    }
    for (int i = 1; i < count; i++) {
        STEPControl_Reader reader;
        if (reader.ReadFile(files[i]) != IFSelect_RetDone)
            return std::fprintf(stderr, "%s: is no STEP file\n", files[i]), 2;
        reader.TransferRoots();
        compare(files[i], reader.OneShape());
    }
}
