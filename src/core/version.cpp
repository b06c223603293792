#include "kcf/backend.hpp"

namespace kcf {

const char* version() { return KCF_VERSION; }

}  // namespace kcf
