#include "cuda/graphs.hpp"

#include <cudaTypedefs.h>

#include <unordered_map>

#include "cutting.hpp"

namespace takt::cuda {
namespace {

constexpr std::string_view reading = "to read a graph";
constexpr std::string_view editing = "to edit a graph";

cudaGraphNode_t in_clone(cudaGraphNode_t original, cudaGraph_t copy) {
  cudaGraphNode_t node = nullptr;
  check(cudaGraphNodeFindInClone(&node, original, copy), editing);
  return node;
}

// The runtime's function for this has other arguments in CUDA 12 than in 13.
Edges edges_between(cudaGraph_t graph, const std::vector<cudaGraphNode_t>& nodes) {
  static const auto get_edges = driver<PFN_cuGraphGetEdges_v12030>("cuGraphGetEdges");
  std::size_t count = 0;
  check(get_edges(graph, nullptr, nullptr, nullptr, &count), reading);
  if (count == 0) return {};
  std::vector<cudaGraphNode_t> from(count);
  std::vector<cudaGraphNode_t> to(count);
  std::vector<CUgraphEdgeData> kinds(count);  // must be asked for if any edge is not a plain one
  check(get_edges(graph, from.data(), to.data(), kinds.data(), &count), reading);

  std::unordered_map<cudaGraphNode_t, std::size_t> index;
  for (std::size_t i = 0; i < nodes.size(); ++i) index[nodes[i]] = i;
  Edges edges;
  for (std::size_t i = 0; i < count; ++i) edges.emplace_back(index.at(from[i]), index.at(to[i]));
  return edges;
}

cudaGraphNode_t add_child(cudaGraph_t graph, cudaGraph_t child, cudaGraphNode_t after) {
  cudaGraphNode_t node = nullptr;
  check(cudaGraphAddChildGraphNode(&node, graph, &after, after != nullptr ? 1 : 0, child), editing);
  return node;
}

}  // namespace

OwnedGraph record(cudaStream_t stream, const std::function<void()>& enqueue) {
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "to begin a capture");
  enqueue();
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(stream, &graph), "to end a capture");
  return OwnedGraph(graph);
}

OwnedGraph clone(cudaGraph_t graph) {
  cudaGraph_t copy = nullptr;
  check(cudaGraphClone(&copy, graph), "to clone a graph");
  return OwnedGraph(copy);
}

std::vector<cudaGraphNode_t> ordered_nodes(cudaGraph_t graph) {
  std::size_t count = 0;
  check(cudaGraphGetNodes(graph, nullptr, &count), reading);
  if (count == 0) return {};
  std::vector<cudaGraphNode_t> nodes(count);
  check(cudaGraphGetNodes(graph, nodes.data(), &count), reading);
  std::vector<cudaGraphNode_t> ordered;
  for (const std::size_t i : dependency_order(count, edges_between(graph, nodes)))
    ordered.push_back(nodes[i]);
  return ordered;
}

OwnedGraph piece_of(cudaGraph_t graph, std::size_t first, std::size_t end) {
  OwnedGraph copy = clone(graph);
  const std::vector<cudaGraphNode_t> nodes = ordered_nodes(graph);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (i < first || i >= end) check(cudaGraphDestroyNode(in_clone(nodes[i], copy.get())), editing);
  }
  return copy;
}

OwnedGraph in_sequence(std::vector<OwnedGraph> parts) {
  if (parts.size() == 1) return std::move(parts.front());
  cudaGraph_t graph = nullptr;
  check(cudaGraphCreate(&graph, 0), editing);
  OwnedGraph whole(graph);
  cudaGraphNode_t last = nullptr;
  for (const OwnedGraph& part : parts) last = add_child(graph, part.get(), last);
  return whole;
}

OwnedExec instantiate(cudaGraph_t graph, bool for_device_launch) {
  cudaGraphExec_t exec = nullptr;
  check(cudaGraphInstantiate(&exec, graph,
                             for_device_launch ? cudaGraphInstantiateFlagDeviceLaunch : 0),
        "to instantiate a graph");
  return OwnedExec(exec);
}

cudaGraphNodeType type_of(cudaGraphNode_t node) {
  cudaGraphNodeType type{};
  check(cudaGraphNodeGetType(node, &type), reading);
  return type;
}

}  // namespace takt::cuda
