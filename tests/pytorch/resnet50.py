"""Hands a captured ResNet-50 to the executor, through the library of resnet50_bridge.cpp.

Usage: resnet50.py LIBRARY PLATFORM. Does nothing where PyTorch is missing.
"""

import ctypes
import importlib.util
import sys


def main(library: str, platform: str) -> int:
    if not (importlib.util.find_spec("torch") and importlib.util.find_spec("torchvision")):
        print("ResNet-50: skipped, since PyTorch and torchvision are not installed")
        return 0
    import torch
    import torchvision

    # With random weights, batch statistics keep the output finite and dependent on the input.
    model = torchvision.models.resnet50().cuda().half().train()
    frame = torch.randn(8, 3, 224, 224, device="cuda").half()
    graph = torch.cuda.CUDAGraph(keep_graph=True)
    with torch.no_grad():
        for _ in range(3):
            model(frame)
        with torch.cuda.graph(graph):
            output = model(frame)

    # Called when the executor has warmed the graph up, so that only its jobs can give the result.
    @ctypes.CFUNCTYPE(None)
    def change_input() -> None:
        frame.normal_()
        output.fill_(float("nan"))
        torch.cuda.current_stream().synchronize()

    run = ctypes.CDLL(library).run_beside_control
    failed = run(ctypes.c_void_p(graph.raw_cuda_graph()), platform.encode(), change_input)
    scheduled = output.clone()
    graph.replay()
    same = torch.equal(scheduled, output) and float(output.float().std()) > 0
    print(f"ResNet-50: the output is {'identical to' if same else 'NOT'} the unscheduled one")
    return 0 if same and not failed else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
