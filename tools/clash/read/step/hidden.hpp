// What a STEP file marks as invisible.
#pragma once
#include "entities.hpp"

#include <unordered_set>

/// The items, representations, instances and their placements that are invisible, by style or by layer. One that is
/// invisible only in some view, or only along one path through several sub-assemblies, is not among them.
std::unordered_set<const void *> hidden_entities(const StepEntities &entities);
