#include "cuda/vision/call.hpp"

namespace kcf::gpu {
namespace {

std::size_t row_bytes(const View& view) {
  return static_cast<std::size_t>(view.size().width) * CV_ELEM_SIZE(view.type());
}

bool is_in_host_memory(const View& view) { return !view.empty() && !view.is_on_device(); }

}  // namespace

Station::Station() {
  check(cudaGetDevice(&device), "asking for the current GPU");
  context = context_on(device);
  check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device),
        "asking for the GPU's size");
}

Call::Call(Station& station, Stream stream)
    : station_(station), scope_(station.context), stream_(stream) {}

View Call::input(const View& view) {
  if (!is_in_host_memory(view)) return view;
  const View on_device = stand_in(view);
  copy(view, on_device);
  return on_device;
}

View Call::output(const View& view) {
  if (!is_in_host_memory(view)) return view;
  return copies_back_.emplace_back(stand_in(view), view).first;
}

DetectionList Call::output(const DetectionList& list) {
  return {output(list.rows), output(list.count)};
}

void Call::finish(const char* doing) {
  check(cudaGetLastError(), doing);
  if (used_ == 0) return;
  for (const auto& [from, to] : copies_back_) copy(from, to);
  check(cudaStreamSynchronize(stream_), doing);
}

View Call::stand_in(const View& view) {
  if (used_ == station_.stand_ins.size()) station_.stand_ins.emplace_back();
  Buffer<std::byte>& buffer = station_.stand_ins[used_++];
  buffer.reserve(row_bytes(view) * view.size().height * view.planes());
  return View::on_device(buffer.data(), view.size(), view.type(), 0, view.planes());
}

void Call::copy(const View& from, const View& to) const {
  for (int plane = 0; plane < from.planes(); ++plane) {
    const auto start = [plane](const View& view) {
      return static_cast<std::byte*>(view.data()) + plane * view.plane_pitch();
    };
    check(cudaMemcpy2DAsync(start(to), to.pitch(), start(from), from.pitch(), row_bytes(from),
                            from.size().height, cudaMemcpyDefault, stream_),
          "copying between host and device");
  }
}

}  // namespace kcf::gpu
