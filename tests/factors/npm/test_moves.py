"""Mixes of two random lock files."""

from hypothesis import given
from hypothesis import strategies as st

from whybreak.factors.links import closure
from whybreak.factors.npm.moves import Moves
from whybreak.factors.npm.versions import admits
from whybreak.model.npm import NpmPackage
from whybreak.model.npm_graph import Edge, Graph, Node

NAMES = "abcd"
VERSIONS = ("1.0.0", "1.1.0", "2.0.0")
RANGES = ("^1.0.0", "^1.1.0", "1.0.0", "^2.0.0", "*")
requests = st.dictionaries(st.sampled_from(NAMES), st.sampled_from(RANGES), max_size=3)


@st.composite
def sides(draw):
    """Two resolutions against one registry."""
    manager = draw(st.sampled_from(["yarn", "pnpm"]))
    published = {(name, version): draw(requests) for name in NAMES for version in VERSIONS}

    def side():
        picks = {(n, r): draw(st.sampled_from([v for v in VERSIONS if admits(r, v)])) for n in NAMES for r in RANGES}

        def edges(asker, asked):
            by_range = manager == "yarn" and asker
            return {
                n: Edge(f"{n}@{r}" if by_range else f"{asker} {n}", f"{n}@{picks[n, r]}", r) for n, r in asked.items()
            }

        nodes = {
            f"{n}@{v}": Node(NpmPackage(n, v, ranges=asked), edges(f"{n}@{v}", asked))
            for (n, v), asked in published.items()
        }
        own = edges("", draw(requests))
        reached = closure({key: [e.target for e in node.edges.values()] for key, node in nodes.items()}, targets(own))
        return Graph("", ".", manager, {key: nodes[key] for key in reached}, {"": own}, {}, {})

    return side(), side()


def targets(edges):
    return [edge.target for _, edge in sorted(edges.items())]


def shape(graph):
    return targets(graph.own[""]), {key: targets(node.edges) for key, node in graph.nodes.items()}


@given(sides())
def test_no_moves_give_the_good_side_and_all_give_the_bad_one(both):
    moves = Moves(*both)
    assert shape(moves.mix(set())) == shape(both[0])
    assert shape(moves.mix(set(moves.all))) == shape(both[1])


@given(sides(), st.randoms(use_true_random=False))
def test_in_any_mix_every_package_gets_a_version_that_it_asked_for(both, random):
    moves = Moves(*both)
    mix = moves.mix(closure(moves.requires()[0], [move for move in moves.all if random.random() < 0.5]))
    for node in mix.nodes.values():
        assert node.edges.keys() == node.package.ranges.keys()
        assert all(admits(edge.wanted, mix.nodes[edge.target].package.version) for edge in node.edges.values())
