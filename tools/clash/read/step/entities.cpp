#include "entities.hpp"
#include "../occt/session.hpp"

#include <Interface_Check.hxx>
#include <Interface_EntityIterator.hxx>
#include <Interface_Graph.hxx>
#include <StepBasic_NamedUnit.hxx>
#include <StepData_UndefinedEntity.hxx>
#include <StepGeom_PcurveOrSurface.hxx>
#include <StepGeom_SurfaceCurve.hxx>
#include <XSControl_WorkSession.hxx>

#include <filesystem>
#include <sstream>

namespace {

std::vector<Entity> listed(Interface_EntityIterator each) {
    std::vector<Entity> all;
    for (each.Start(); each.More(); each.Next()) all.push_back(each.Value());
    return all;
}

constexpr const char *absent_type = "ABSENT_ENTITY";

/// The number after the last number sign of each of the file's failures that has `phrase` in it.
std::set<int> labels_in_failures(const StepData_StepModel &model, const char *phrase) {
    std::set<int> labels;
    const Handle(Interface_Check) check = model.GlobalCheck();
    for (int i = 1; !check.IsNull() && i <= check->NbFails(); i++)
        if (const std::string message = check->CFail(i); contains(message, phrase))
            labels.insert(std::atoi(message.c_str() + message.rfind('#') + 1));
    labels.erase(labels.begin(), labels.lower_bound(1));
    return labels;
}

} // namespace

StepEntities::StepEntities(const Source &source) {
    const std::string_view text = source.text();
    if (!contains(text.substr(0, 4096), "ISO-10303-21")) fail("is not a STEP file");
    if (text.rfind("END-ISO-10303-21") == text.npos) fail("is cut off: it has no END-ISO-10303-21");
    source.check_encoding();
    // Open CASCADE finds the files that this one refers to only from an absolute path.
    const std::string absolute = std::filesystem::absolute(std::filesystem::u8path(source.path)).u8string();
    const auto load = [&](const std::string &whole) {
        take_complaint();
        if (std::istringstream stream(whole); reader.ReadStream(absolute.c_str(), stream) != IFSelect_RetDone)
            fail("is not valid STEP" + take_complaint());
        model_ = reader.StepModel();
        if (model_->NbEntities() == 0) fail("holds no surfaces");
    };
    load(std::string(text));
    // Open CASCADE binds a reference to an entity that is absent to an arbitrary one, which may even fit. So the file
    // is read again, with a stand-in for each.
    std::string stand_ins;
    for (const int label : labels_in_failures(*model_, "Unresolved Reference"))
        stand_ins += '#' + std::to_string(label) + '=' + absent_type + "('');\n";
    if (!stand_ins.empty()) load(std::string(text).insert(std::min(text.rfind("ENDSEC"), text.size()), stand_ins));
    ambiguous_labels_ = labels_in_failures(*model_, "SEVERAL TIMES");
    spread_damage();
}

std::vector<Entity> StepEntities::users(const Entity &entity) const {
    return entity.IsNull() ? std::vector<Entity>() : listed(reader.WS()->Graph().Sharings(entity));
}

std::vector<Entity> StepEntities::references(const Entity &entity) const {
    return entity.IsNull() ? std::vector<Entity>() : listed(reader.WS()->Graph().Shareds(entity));
}

bool StepEntities::is_unknown(const Entity &entity) const { return is<StepData_UndefinedEntity>(entity); }

std::string StepEntities::type_name(const Entity &entity) const {
    std::vector<std::string> names;
    for (auto part = as<StepData_UndefinedEntity>(entity); !part.IsNull(); part = part->Next())
        names.push_back(part->StepType());
    if (!names.empty()) return joined(names, " ");
    // From the name of Open CASCADE's class, such as StepShape_ManifoldSolidBrep.
    const std::string_view type = entity->DynamicType()->Name();
    std::string name;
    for (const char c : type.substr(type.find('_') + 1))
        name.append(std::isupper(c) && !name.empty() ? "_" : "") += char(std::toupper(c));
    return name;
}

std::string StepEntities::describe(const Entity &entity) const {
    return '#' + std::to_string(model_->IdentLabel(entity)) + " (" + type_name(entity) + ')';
}

std::string StepEntities::why_unread(const Entity &entity) const {
    if (type_name(entity) == absent_type)
        return '#' + std::to_string(model_->IdentLabel(entity)) + " is not in the file";
    return describe(entity) + " is of a type that is not read";
}

std::string StepEntities::fault(const Entity &entity) const {
    const int number = entity.IsNull() ? 0 : model_->Number(entity);
    if (number && !ambiguous_labels_.empty() && ambiguous_labels_.count(model_->IdentLabel(entity)))
        return describe(entity) + " is defined twice";
    if (!number || !model_->IsReportEntity(number)) return "";
    const Handle(Interface_Check) check = model_->Check(number, true);
    for (int i = 1; i <= check->NbFails(); i++) {
        // Names, and hints such as a curve's form, are often malformed. In a unit, the enumerations are what counts.
        const std::string message = lower_case(check->CFail(i));
        const bool is_hint =
            contains(message, "logical") || (contains(message, "enumeration") && !is<StepBasic_NamedUnit>(entity));
        if (contains(message, "string") || is_hint) continue;
        const auto unknown = only<StepData_UndefinedEntity>(references(entity));
        return unknown.empty() ? describe(entity) + " is damaged: " + check->CFail(i) : why_unread(unknown[0]);
    }
    return "";
}

std::string StepEntities::damage(const Entity &entity) const {
    const auto found = culprits_.find(entity.get());
    return found == culprits_.end() ? "" : fault(found->second);
}

void StepEntities::spread_damage() {
    std::vector<std::pair<Entity, Entity>> pending;
    // A curve's images on its surfaces are redundant: without them, Open CASCADE projects the curve.
    const auto is_mended = [](const Entity &user, const Entity &damaged) {
        const auto curve = as<StepGeom_SurfaceCurve>(user);
        if (curve.IsNull() || curve->Curve3d().IsNull() || curve->Curve3d() == damaged) return false;
        curve->SetAssociatedGeometry(array_of(std::vector<StepGeom_PcurveOrSurface>(1), curve->AssociatedGeometry()));
        return true;
    };
    for (int i = 1; i <= model_->NbEntities(); i++) {
        if (!model_->IsReportEntity(i) && ambiguous_labels_.empty()) continue;
        if (const Entity entity = model_->Value(i); !fault(entity).empty() && !is_mended(entity, nullptr))
            pending.emplace_back(entity, entity);
    }
    while (!pending.empty()) {
        const auto [entity, culprit] = pending.back();
        pending.pop_back();
        if (!culprits_.emplace(entity.get(), culprit).second) continue;
        for (const Entity &user : users(entity))
            if (!is_mended(user, entity)) pending.emplace_back(user, culprit);
    }
}
