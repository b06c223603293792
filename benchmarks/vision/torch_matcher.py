"""Times PyTorch's cdist and topk on the matcher's L2 workload, as gpu_benchmark.cpp times ours."""

import statistics
import time

import torch  # type: ignore[import-not-found, unused-ignore]


def seconds_for_one_search(query: torch.Tensor, train: torch.Tensor) -> float:
    start = time.perf_counter()
    torch.cdist(query, train).topk(2, largest=False)
    torch.cuda.synchronize()
    return time.perf_counter() - start


def main() -> None:
    query, train = 256 * torch.rand(2, 10_000, 128, device="cuda")
    seconds_for_one_search(query, train)
    median = statistics.median(seconds_for_one_search(query, train) for _ in range(100))
    print(f"cdist and topk on {torch.cuda.get_device_name()}: median {1000 * median:.3f} ms")


if __name__ == "__main__":
    main()
