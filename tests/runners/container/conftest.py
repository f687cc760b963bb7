import secrets
import subprocess

import pytest

from tests.runners.container.places import Namespace, eventually, need


@pytest.fixture
def docker():
    need("Docker")


@pytest.fixture
def namespace():
    need("Kubernetes")
    made = Namespace(f"test-{secrets.token_hex(4)}")
    subprocess.run(["kubectl", "create", "namespace", made.name], check=True, capture_output=True)
    eventually(lambda: len(made.items("serviceaccounts,configmaps")) == 2)
    yield made
    made.kubectl("delete", "namespace", made.name, "--wait=false")
