from tests.project import causes


def test_the_demo_finds_two_variables_among_46(project):
    report = project.json("demo")
    assert causes(report) == [["FEATURE_CACHE", "TZ"]]
    assert report["differences"] == 46
