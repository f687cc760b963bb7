import pytest

from tests.project import causes
from whybreak.report.redact import Redactor

# The tokens are made up, and put together here so that scanners do not take them for real ones.
JWT = "eyJhbGciOiJIUzI1NiJ9." + "eyJzdWIiOiJ0ZXN0In0." + "c2lnbmF0dXJlLW9mLXRlc3Q"
KEY = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC"
SECRETS = {
    "PGPASSWORD": ("{}", "plum-tree"),
    "DB_PASS": ("{}", "letmein"),
    "apiKey": ("{}", "orchard77"),
    "SENTRY_DSN": ("https://{}@errors.example/42", "a1b2c3d4e5"),
    "COOKIE": ("session={}; theme=dark", "quiet-river"),
    "SLACK_WEBHOOK": ("https://chat.example/services/{}", "T0/B0/wombat"),
    "STORE": ("postgres://shop:{}@localhost/shop", "p4ss%40word"),
    "MIRROR": ("https://files.example/list?page=2&access_token={}", "greenhouse"),
    "CONNECTION": ("Server=localhost;User Id=sa;Password={};", "Tr0mbone"),
    "OPTS": ("-Xmx1g -Ddb.password={} -ea", "marmalade"),
    "FLAGS": ("--verbose --token {} --retries 3", "lighthouse"),
    "HEADERS": ("Authorization: Basic {}", "dXNlcjpwZWFy"),
    "SIGNER": ("-----BEGIN PRIVATE" + " KEY-----\n{}\n-----END PRIVATE KEY-----", KEY),
    "CLAIMS": ("{}", JWT),
    "UPSTREAM": ("{}", "x9Kq2Lm7Vb4Nc8Zr1Tp6Wy3Hd5Gf0JsA"),
}
HARMLESS = {
    "KEYBOARD_LAYOUT": "dvorak",
    "MAX_TOKENS": "4096",
    "AUTH_ENABLED": "true",
    "PASSWORD_MIN_LENGTH": "12",
    "TOKENIZERS_PARALLELISM": "maybe",
    "GITHUB_SHA": "3f786850e387550fdab836ed7e6dc881de23001b",
    "DATABASE_URL": "postgres://localhost:5432/shop",
    "PYTHONPATH": "/opt/app/lib/python3.11/site-packages",
}


def test_no_secret_reaches_any_output_or_file(project, tmp_path):
    bad = {name: form.format(secret) for name, (form, secret) in SECRETS.items()}
    command = project.script(f"""
        for name in {list(SECRETS)}: print(repr(env(name)), env(name))
        print(sys.argv)
        if env("STORE") and env("DB_PASS"): raise ValueError("denied: " + env("STORE") + " " + env("DB_PASS"))
    """)
    arguments = ["--password", "in-the-arguments", "--url=https://me:also-an-argument@shop.example", "plum-tree"]
    setups, saved = project.setups({}, bad, noise=0), tmp_path / "report.json"
    shown = [
        project.run("bisect", *setups, "-v", "--report-json", saved, "--", *command, *arguments),
        project.run("bisect", *setups, "--max-runs=1", "--", *command, *arguments),
        project.run("bisect", *setups, "--", "no-such-program", *arguments),
        project.run("bisect", *setups, "app.py", *arguments[3:], "https://me:also-an-argument@shop.example"),
        project.run("diff", "good.env", "bad.env"),
    ]
    assert [done.returncode for done in shown] == [0, 4, 5, 1, 0]
    files = [saved, *(tmp_path / "cache").rglob("*.jsonl")]
    everything = "".join([*(done.stdout + done.stderr for done in shown), *(file.read_text() for file in files)])
    hidden = [secret for _, secret in SECRETS.values()] + ["in-the-arguments", "also-an-argument"]
    assert [secret for secret in hidden if secret in everything] == []
    assert "postgres://shop:<redacted>@localhost/shop" in shown[0].stdout


@pytest.mark.parametrize(("name", "value"), HARMLESS.items())
def test_a_harmless_value_stays_readable(name, value):
    redactor = Redactor()
    redactor.learn([(name, value)])
    assert redactor.value(name, value) == value
    assert redactor.text(f"{name}={value}") == f"{name}={value}"


@pytest.mark.parametrize("line", ["sorted(rows, key=len)", "token = next_token()", "auth = request.auth", "pin: str"])
def test_source_code_that_only_speaks_of_secrets_stays_readable(line):
    assert Redactor().text(line) == line


def test_the_keys_of_kubernetes_selectors_and_references_stay_readable(project):
    project.write("good.yaml", "stripe: {key: old-plum}\n")
    project.write(
        "bad.yaml",
        """
        stripe: {key: new-plum}
        tolerations: [{key: dedicated-pool, operator: Exists}]
        valueFrom: {secretKeyRef: {name: shop, key: db-login}}
        """,
    )
    shown = project.run("diff", "good.yaml", "bad.yaml").stdout
    assert "dedicated-pool" in shown and "db-login" in shown and "plum" not in shown


def test_errors_about_bad_input_quote_no_secret(project):
    project.write("a.yaml", "password: *plum-tree\n")
    for arguments in (["a.yaml", "a.yaml"], ["a.yaml", "a.yaml", "DB_PASS=plum-tree"]):
        done = project.run("diff", *arguments)
        assert done.returncode == 1 and "plum-tree" not in done.stderr


def test_a_secret_that_is_the_cause_is_named_and_shown_as_changed(project):
    setups = project.setups({"API_TOKEN": "the-old-one"}, {"API_TOKEN": "the-new-one"})
    command = project.script("assert 'old' in env('API_TOKEN')")
    report = project.bisect(*setups, "--", *command)
    assert causes(report) == [["API_TOKEN"]]
    [change] = report["causes"][0]["changes"]
    assert (change["good"], change["bad"]) == ("<redacted>", "<redacted, changed>")
    assert "the-old-one → the-new-one" in project.run("bisect", *setups, "--show-values", "--", *command).stdout


@pytest.mark.parametrize("padding", [0, 30_000])
@pytest.mark.parametrize(
    "text",
    [
        "<property>\n  <name>db.password</name>\n  <value>@@</value>\n</property>\n",
        "{{ if .db }}\nenv:\n- name: DB_PASSWORD\n  value: @@\n{{ end }}\n",
        "{{ if .db }}\nkind: Secret\nstringData:\n  db: @@\n{{ end }}\n",
        'SECRET_KEY = (\n    "@@"\n)\n',
    ],
)
def test_a_secret_in_a_hunk_is_known_by_a_name_on_an_earlier_line(project, text, padding):
    for side, secret in (("old", "orchard77"), ("new", "orchard88")):
        project.write(f"{side}.conf", "# nothing\n" * padding + text.replace("@@", secret))
    shown = project.run("diff", "old.conf", "new.conf").stdout
    assert "<redacted" in shown and "orchard" not in shown


def test_the_token_of_an_address_is_kept_out_of_errors(project):
    done = project.run("inspect", "http://localhost/bad.json?token=orchard77")
    assert "?token=<redacted>" in done.stderr


@pytest.mark.parametrize(
    "text",
    [
        "args: [serve, --db-password, orchard77]",
        "test: [CMD, mysqladmin, ping, -porchard77]",
        "common: &c orchard77\npassword: *c",
        "kind: Secret\ndata:\n  conn: b3JjaGFyZDc3",
    ],
)
def test_a_secret_that_its_own_key_does_not_name_is_hidden_in_the_output(project, text):
    for name, size in (("old.yaml", 1), ("new.yaml", 2)):
        project.write(name, f"{text}\nsize: {size}\n")
    project.write("t.sh", "grep -q 'size: 1' new.yaml || { echo error: orchard77 is wrong; exit 1; }")
    report = project.bisect("--good", "old.yaml", "--bad", "new.yaml", "--", "sh", "t.sh")
    assert report["failure"] == ["error: <redacted> is wrong"]


def test_a_password_in_a_key_is_hidden(project):
    for name, size in (("old.json", 1), ("new.json", 2)):
        project.write(name, f'{{"https://me:orchard77@files.example/": {size}}}')
    report = project.bisect("--good", "old.json", "--bad", "new.json", "-v", "--", "grep", "-q", "1}", "new.json")
    assert report["status"] == "found" and "orchard77" not in str(report)
