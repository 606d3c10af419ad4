// STEP's product structure. Open CASCADE converts each solid, but its walk of an assembly takes quadratic time, follows
// cycles, and drops what it cannot place. So the walk is here.
#include "../../base/formats.hpp"
#include "../archive.hpp"
#include "representations.hpp"

#include <STEPConstruct_ExternRefs.hxx>
#include <StepBasic_Product.hxx>
#include <StepBasic_ProductDefinition.hxx>
#include <StepBasic_ProductDefinitionFormation.hxx>
#include <StepRepr_NextAssemblyUsageOccurrence.hxx>
#include <StepRepr_ProductDefinitionShape.hxx>
#include <StepRepr_ShapeAspect.hxx>
#include <StepRepr_ShapeRepresentationRelationship.hxx>
#include <StepShape_ContextDependentShapeRepresentation.hxx>
#include <StepShape_ShapeDefinitionRepresentation.hxx>
#include <StepShape_ShapeRepresentation.hxx>
#include <TCollection_HAsciiString.hxx>

#include <algorithm>
#include <filesystem>
#include <set>

namespace {

namespace fs = std::filesystem;
using Product = Handle(StepBasic_ProductDefinition);
using Usage = Handle(StepRepr_NextAssemblyUsageOccurrence);
using Positioning = Handle(StepShape_ContextDependentShapeRepresentation);
/// The roots of the files that have been read, by their canonical paths.
using Files = Definitions<std::string>;

Node read_file(const Source &source, Files &files);

std::string name_of(const Product &product) {
    if (product.IsNull() || product->Formation().IsNull() || product->Formation()->OfProduct().IsNull()) return "";
    const auto named = product->Formation()->OfProduct();
    const auto name = !named->Name().IsNull() && named->Name()->UsefullLength() > 0 ? named->Name() : named->Id();
    return name.IsNull() ? "" : valid_utf8(name->ToCString());
}

class ProductReader {
public:
    ProductReader(const Source &source, Files &files)
        : source_(source), files_(files), entities_(source), frames_(entities_),
          shapes_(entities_, frames_, [this](const Representation &used) { return mapped(used); }) {
        for (const Product &each : entities_.all<StepBasic_ProductDefinition>()) index(each);
    }

    Node root() {
        report_loose_positionings();
        std::vector<std::pair<Product, Node>> candidates;
        for (int i = 1; i <= entities_.reader.NbRootsForTransfer(); i++)
            if (const auto top = as<StepBasic_ProductDefinition>(entities_.reader.RootForTransfer(i)))
                candidates.emplace_back(top, product(top, true));
        std::vector<Node> roots;
        for (auto &[top, node] : candidates)
            if (!placed_.count(top.get())) roots.push_back(std::move(node));

        report_unreached();
        source_.warn("tessellated bodies are taken for copies of the solids beside them, in", with_copies_);
        if (shapes_.has_assumed_unit) source_.warn("states no unit of length, so millimetres are assumed");
        if (Node all = Node::group("", std::move(roots)); !all.is_empty()) {
            source_.warn("products with no surfaces are left out", empty_products_);
            return all;
        }
        return {};
    }

private:
    /// What refers to a product.
    struct Links {
        std::vector<Usage> components;
        std::vector<Entity> representations, aspects;
        /// Why a representation is missing, if one is.
        std::string loss;
        bool has_shape = false;
    };

    bool is_shape(const Entity &entity) const {
        return is<StepShape_ShapeRepresentation>(entity) || entities_.is_unknown(entity);
    }

    /// Adds the representations of a product's shape, or of an aspect of it.
    void add_representations(const std::vector<Entity> &users, std::vector<Entity> &to, std::string &loss) const {
        for (const auto &link : only<StepShape_ShapeDefinitionRepresentation>(users)) {
            const std::size_t before = to.size();
            for (const Entity &each : entities_.references(link))
                if (is_shape(each)) to.push_back(each);
            if (to.size() == before && loss.empty()) loss = entities_.fault(link);
        }
    }

    void index(const Product &given) {
        Links &links = links_[given.get()];
        const std::vector<Entity> users = entities_.users(given);
        for (const Usage &usage : only<StepRepr_NextAssemblyUsageOccurrence>(users))
            if (usage->RelatingProductDefinition() == given) links.components.push_back(usage);
        for (const auto &shape : only<StepRepr_ProductDefinitionShape>(users)) {
            links.has_shape = true;
            const std::vector<Entity> uses = entities_.users(shape);
            add_representations(uses, links.representations, links.loss);
            // Old files keep the surfaces of a hybrid model in aspects. Newer ones keep datums and tolerances there.
            for (const auto &aspect : only<StepRepr_ShapeAspect>(uses)) {
                const std::vector<Entity> properties = entities_.users(aspect);
                const auto is_tolerance = [&](const Entity &each) {
                    return contains(entities_.type_name(each), "TOLERANCE");
                };
                if (contains(entities_.type_name(aspect), "DATUM") ||
                    std::any_of(properties.begin(), properties.end(), is_tolerance))
                    continue;
                std::string harmless;
                for (const auto &property : only<StepRepr_PropertyDefinition>(properties))
                    add_representations(entities_.users(property), links.aspects, harmless);
            }
        }
        for (const Entity &each : links.representations) owners_.try_emplace(each.get(), given);
    }

    Product owner_of(const Entity &representation) const {
        const auto found = owners_.find(representation.get());
        return found == owners_.end() ? Product() : found->second;
    }

    /// Adds a representation, and then those that plain relationships tie to it. Most programs keep the solids there.
    void add_related(const Entity &start, std::vector<Entity> &all, std::string &loss) const {
        if (std::count(all.begin(), all.end(), start)) return;
        all.push_back(start);
        for (std::size_t next = all.size() - 1; next < all.size(); next++) {
            const Entity from = all[next];
            if (from != start && !owner_of(from).IsNull()) continue;
            for (const Entity &link : entities_.users(from)) {
                if (link->DynamicType() != STANDARD_TYPE(StepRepr_ShapeRepresentationRelationship)) continue;
                const std::vector<Entity> ends = entities_.references(link);
                if (ends.size() < 2 && loss.empty()) loss = entities_.fault(link);
                // Beyond the first step, another product's representation is not this product's.
                for (const Entity &end : ends)
                    if (is_shape(end) && (from == start || owner_of(end).IsNull()) &&
                        !std::count(all.begin(), all.end(), end))
                        all.push_back(end);
            }
        }
    }

    Node product(const Product &given, bool is_root = false) {
        const std::string name = name_of(given);
        return products_.get(given.get(), name, [&] {
            const Links &links = links_.at(given.get());
            const Product outer = std::exchange(current_, given);
            std::string loss = links.loss;
            std::vector<Entity> representations;
            for (const Entity &each : links.representations) add_related(each, representations, loss);
            std::vector<Contents> own = shapes_.read(representations, is_root);
            if (std::exchange(shapes_.has_assumed_copy, false)) with_copies_.push_back(name);
            for (const Entity &aspect : links.aspects)
                if (!entities_.is_unknown(aspect) && !shapes_.repeats_geometry(aspect))
                    for (Contents &each : shapes_.read({aspect}, false)) own.push_back(std::move(each));

            std::vector<Node> children;
            for (const Usage &usage : links.components) children.push_back(component(usage));
            const bool names_shapes = !children.empty() || own.size() > 1;
            for (Contents &each : own) {
                if (names_shapes) each.node.name = each.type;
                children.push_back(std::move(each.node));
            }
            if (!loss.empty()) children.push_back(Node::lost("", loss));
            if (children.empty()) children.push_back(external(given));
            current_ = outer;
            const Node node = Node::group(name, std::move(children));
            if (node.is_empty() && links.components.empty() && (links.has_shape || !is_root))
                empty_products_.push_back(name);
            return node;
        });
    }

    Node component(const Usage &usage) {
        reached_.insert(usage.get());
        const Product child = usage->RelatedProductDefinition();
        if (child.IsNull()) return Node::lost("", entities_.fault(usage));
        Positioning positioning;
        for (const auto &shape : only<StepRepr_ProductDefinitionShape>(entities_.users(usage)))
            for (const Positioning &each : only<StepShape_ContextDependentShapeRepresentation>(entities_.users(shape)))
                positioning = each;
        // Before AP214, a mapped item of the assembly's representation placed the component.
        if (positioning.IsNull() && mapped_in_.count({current_.get(), child.get()})) return {};

        Node node = product(child);
        const auto link = positioning.IsNull() ? nullptr : positioning->RepresentationRelation();
        try {
            if (positioning.IsNull()) throw PlacementError(entities_.describe(usage) + " has no position");
            if (link.IsNull()) throw PlacementError(entities_.fault(positioning));
            const Product first = owner_of(link->Rep1()), second = owner_of(link->Rep2());
            const bool is_child_first = !(second == child || first == current_);
            const Representation used = is_child_first ? link->Rep1() : link->Rep2();
            if (node.is_empty() && !used.IsNull() && owner_of(used).IsNull())
                node = Node::group(node.name, {unowned(used)});
            node.placement = frames_.of_relationship(link, is_child_first);
        } catch (const PlacementError &error) {
            if (!node.is_empty()) node = Node::lost(node.name, std::string("has no placement: ") + error.what());
        }
        node.is_hidden = shapes_.is_hidden(usage) || (!link.IsNull() && shapes_.is_hidden(link));
        return node;
    }

    /// The node of a representation that is no product's own.
    Node unowned(const Representation &used, bool is_named = false) {
        Node node = unowned_.get(used.get(), "", [&] {
            const std::vector<Contents> all = shapes_.read({Entity(used)}, false);
            return all.empty() ? Node() : Node::group(all[0].type, {all[0].node});
        });
        if (!is_named) node.name.clear();
        return node;
    }

    Node mapped(const Representation &used) {
        const Product owner = owner_of(used);
        if (owner.IsNull() || owner == current_) return unowned(used, true);
        placed_.insert(owner.get());
        mapped_in_.insert({current_.get(), owner.get()});
        return product(owner);
    }

    /// The file that holds a product's geometry. A product that has its own may name its native document too.
    Node external(const Product &given) {
        if (!documents_) {
            documents_.emplace();
            STEPConstruct_ExternRefs references(entities_.reader.WS());
            references.LoadExternRefs();
            for (int i = 1; i <= references.NbExternRefs(); i++) {
                const char *name = references.FileName(i);
                if (name && *name) documents_->emplace(references.ProdDef(i).get(), name);
            }
        }
        std::string native;
        for (auto [each, end] = documents_->equal_range(given.get()); each != end; ++each) {
            const std::optional<Format> format = format_of(each->second);
            if (format == Format::step || format == Format::packed_step) return referenced_file(each->second);
            native = each->second;
        }
        return native.empty() ? Node()
                              : Node::lost("", "has no geometry here, and refers to " + native + ", which is not STEP");
    }

    Node referenced_file(std::string name) {
        std::replace(name.begin(), name.end(), '\\', '/');
        const fs::path folder = fs::u8path(source_.path).parent_path();
        // A path from the machine that wrote the file is looked for beside this one.
        std::error_code error;
        fs::path path = folder / fs::u8path(name);
        if (!fs::exists(path, error)) path = folder / fs::u8path(name).filename();
        if (!fs::exists(path, error)) return Node::lost("", "refers to " + name + ", which is missing");
        if (fs::equivalent(path, fs::u8path(source_.path), error)) return {};
        return files_.get(fs::canonical(path).u8string(), name, [&] {
            try {
                Source other{path.u8string(), contents(path.u8string()), source_.options, source_.diagnostics};
                if (format_of(name) == Format::packed_step) other.bytes = unpack_single_file(other.bytes);
                // The product that refers to the file gives the name.
                Node root = read_file(other, files_);
                if (root.children().size() == 1) root = root.children()[0];
                root.name.clear();
                return root.is_empty() ? Node::lost("", "refers to " + name + ", which holds no surfaces") : root;
            } catch (const LimitError &) {
                throw;
            } catch (const std::runtime_error &cause) {
                return Node::lost("", "refers to " + name + ", which " + cause.what());
            }
        });
    }

    /// A position whose instance is lost. Its product must not pass for a root, and stand at the origin.
    void report_loose_positionings() {
        for (const Positioning &each : entities_.all<StepShape_ContextDependentShapeRepresentation>()) {
            const auto shape = each->RepresentedProductRelation();
            const std::string fault = entities_.fault(shape.IsNull() ? Entity(each) : Entity(shape));
            if (fault.empty() ||
                (!shape.IsNull() && is<StepRepr_NextAssemblyUsageOccurrence>(shape->Definition().Value())))
                continue;
            const auto link = each->RepresentationRelation();
            const Product child = link.IsNull() ? Product() : owner_of(link->Rep1());
            placed_.insert(child.get());
            source_.omit(name_of(child), "an instance is in no assembly: " + fault);
        }
    }

    void report_unreached() {
        for (const Usage &usage : entities_.all<StepRepr_NextAssemblyUsageOccurrence>()) {
            if (reached_.count(usage.get())) continue;
            // Products that contain each other have no root. This finds their cycle.
            if (const Product parent = usage->RelatingProductDefinition()) product(parent);
            const Product child = usage->RelatedProductDefinition();
            if (child.IsNull() || !product(child).is_empty())
                source_.omit(name_of(child), "the instance " + entities_.describe(usage) + " is in no assembly");
        }
        for (const Entity &item : shapes_.strays()) {
            const auto name = as<StepRepr_RepresentationItem>(item)->Name();
            source_.omit(name.IsNull() ? "" : name->ToCString(), entities_.describe(item) + " belongs to no product");
        }
    }

    const Source &source_;
    Files &files_;
    StepEntities entities_;
    Frames frames_;
    RepresentationReader shapes_;
    std::unordered_map<const void *, Links> links_;
    std::unordered_map<const void *, Product> owners_;
    Definitions<const void *> products_, unowned_;
    /// The product that is being read.
    Product current_;
    /// The usages that have been followed, and the products that are no roots although no usage places them.
    std::unordered_set<const void *> reached_, placed_;
    /// Each assembly, with each product that one of its mapped items places.
    std::set<std::pair<const void *, const void *>> mapped_in_;
    std::optional<std::multimap<const void *, std::string>> documents_;
    std::vector<std::string> empty_products_, with_copies_;
};

Node read_file(const Source &source, Files &files) { return ProductReader(source, files).root(); }

} // namespace

Node read_step(const Source &source) {
    Files files;
    return read_file(source, files);
}
