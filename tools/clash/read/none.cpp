// In place of the readers, in a build without Open CASCADE.
#include "read.hpp"

std::vector<Model> read_models(const std::vector<Input> &inputs, const ReadOptions &, Diagnostics &) {
    throw std::runtime_error(inputs[0].file + ": this build reads no files; configure it with -DVDE_WITH_OCCT=ON");
}
