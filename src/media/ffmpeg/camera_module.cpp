// Apart from the video module, since libavdevice loads the libraries of every device and filter.

extern "C" {
#include <libavdevice/avdevice.h>
}

#include "kcf/export.hpp"

extern "C" KCF_API void kcf_camera() { avdevice_register_all(); }
