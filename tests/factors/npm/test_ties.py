import pytest

from whybreak.factors.links import closure
from whybreak.factors.npm.ties import ties, unmet
from whybreak.factors.npm.versions import admits, between, prior
from whybreak.model.npm import NpmPackage


def path(short):
    return "/".join(f"node_modules/{name}" for name in short.split(">"))


def tree(text):
    """`web>leaf 2 a:^1` is leaf 2.0.0, nested in web, which asks for a at ^1."""
    packages = {}
    for short, version, *asks in map(str.split, text.split(",")):
        whole = ".".join([*version.split("."), "0", "0"][:3])
        packages[path(short)] = NpmPackage(short.split(">")[-1], whole, ranges=dict(a.split(":") for a in asks))
    return packages


@pytest.mark.parametrize(
    ("good", "bad", "moved", "along"),
    [
        ("web 1 a:^1, a 1", "web 2 a:^1, a 1.1", "web", ""),
        ("web 1 a:^1, a 1", "web 2 a:^1, a 1.1", "a", ""),
        ("web 1 a:^1, a 1", "web 2 a:^1.1, a 1.1", "web", "a"),
        ("web 1 a:^1, a 1", "web 2 a:^1.1, a 1.1", "a", ""),
        ("web 1 a:^1, a 1", "web 2 a:^2, a 2", "a", "web"),
        ("web 1", "web 2 a:^1, a 1 b:^1, b 1", "web", "a b"),
        ("web 1 a:^1, a 1", "web 2", "a", "web"),
        ("web 1 a:^1, a 1", "web 2 a:^2, web>a 2, a 1", "web", "web>a"),
        ("old 1 a:^1, a 1", "old 1 a:^1, old>a 1, a 2", "a", "old>a"),
        ("web 1 a:^2, web>a 2, a 1", "web 1 a:^2, a 2", "web>a", "a"),
        ("web 1 a:^1, a 1", "web 1 a:^1, a 2", "a", ""),  # an override: the trial decides
    ],
)
def test_a_copy_takes_along_only_what_keeps_ranges_met(good, bad, moved, along):
    good, bad = tree(good), tree(bad)
    differing = [place for place in good | bad if good.get(place) != bad.get(place)]

    chosen = closure(ties(good, bad, differing), [path(moved)])

    assert chosen == {path(short) for short in (moved, *along.split())}
    mix = {place: package for place in good | bad if (package := (bad if place in chosen else good).get(place))}
    assert all(unmet(mix, place) == (unmet(bad, place) if place in bad else []) for place in mix)


@pytest.mark.parametrize(
    ("wanted", "inside", "outside"),
    [
        ("^0.2.3", "0.2.9", "0.3.0"),
        (">= 2.1.2 < 3", "2.5.0", "3.0.0"),
        ("~> 1.2", "1.2.7", "1.3.0"),
        ("1.x || ^v3.1.0", "3.4.0", "2.0.0"),
        ("1.2.3 - 2.3", "2.3.9", "2.4.0"),
        ("npm:@scope/other@^4", "4.2.0", "5.0.0"),
        ("npm:^4", "4.2.0", "5.0.0"),
        ("^1.0.0-beta.2", "1.0.0-beta.10", "1.1.0-beta.1"),
    ],
)
def test_ranges_are_read_as_npm_reads_them(wanted, inside, outside):
    assert admits(wanted, inside) and not admits(wanted, outside)


@pytest.mark.parametrize("wanted", ["latest", "", "github:owner/name#main", "file:../other", "1 - x - y"])
def test_what_is_no_range_admits_any_version(wanted):
    assert admits(wanted, "3.0.0")


def test_releases_run_from_good_to_bad_without_unrelated_prereleases():
    published = ["1.10.0", "1.2.0", "2.0.0-rc.1", "1.0.0", "2.0.0", "2.0.0-rc.2"]
    assert between("1.0.0", "2.0.0", published) == ["1.0.0", "1.2.0", "1.10.0", "2.0.0"]
    assert between("2.0.0-rc.2", "1.2.0", published) == ["2.0.0-rc.2", "2.0.0-rc.1", "1.10.0", "1.2.0"]


def test_a_larger_step_is_likelier_to_matter():
    def of(good, bad):
        return prior(NpmPackage("a", good), NpmPackage("a", bad), direct=False)

    assert of("1.0.0", "1.0.1") < of("1.0.0", "1.1.0") < of("1.0.0", "2.0.0") == of("0.1.0", "0.2.0")
