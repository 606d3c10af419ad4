// In place of the readers, in a build without Open CASCADE.
#include "../assembly.hpp"

Assembly read_assembly(const std::vector<std::string> &files, const ReadOptions &) {
    throw std::runtime_error(files[0] + ": this build reads no files; configure it with -DVDE_WITH_OCCT=ON");
}
