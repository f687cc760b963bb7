"""What is taken for a secret, and what is not. All values are made up."""

import pytest

from whybreak.model.report import Change
from whybreak.report.redact import Redactor

SECRET = "plumtree77"


def knowing(**values):
    redactor = Redactor()
    redactor.learn(values.items())
    return redactor


@pytest.mark.parametrize(
    "name",
    """
    MYSQL_PWD GPG_PRIVATE_KEY CACHE_API_KEY OBJECT_STORAGE_SECRET_KEY API_TOKENS SIGNINGKEY SEED_PHRASE REDISPASS DB_PSW
    WIFI_PSK PHPSESSID NO_REPLY_PASSWORD MAX_BOT_TOKEN DB_PASSWORD_USER TOKEN_PROD npm_config__authToken
    /db/password/value /passwords/0 /api_keys/alice /stripe/key /stringData/username
    """.split(),
)
def test_a_value_is_hidden_by_its_name(name):
    assert Redactor().value(name, SECRET) == "<redacted>"


@pytest.mark.parametrize(
    "form",
    [
        "postgres://me@corp.example:@@@db/shop",
        "nats://@@@queue:4222",
        "me:@@@proxy.example:8080",
        "postgres%3A%2F%2Fme%3A@@%40db",
        "jdbc:oracle:thin:scott/@@@db:1521",
        "https://chat.example/bot12345:@@/send",
        "password   = b'@@'",
        "password: str = '@@'",
        "password:\t@@",
        "test_password: @@",
        "password: |\n  @@\n",
        "'password' => '@@'",
        "<password>@@</password>",
        '<add key="ApiKey" value="@@" />',
        '{"name": "DB_PASSWORD", "value": "@@"}',
        "- name: DB_PASSWORD\n  value: @@",
        "('password', '@@')",
        '"api_keys": ["@@", "@@"]',
        "args: [--password, @@]",
        "Authorization: ApiKey @@",
        "sshpass -p @@ ssh",
        "docker login -u me -p @@",
        "redis-cli -a @@ ping",
        "keytool -storepass @@",
        "machine files.example login me password @@",
        "requirepass @@",
        "CREATE USER me WITH PASSWORD '@@'",
        "ENV API_TOKEN @@",
        "DB_PASSWORD ?= @@",
        'password: process.env.DB_PASSWORD || "@@"',
        "const key = process.env['API_KEY'] ?? '@@';",
        'os.getenv("DB_PASSWORD") or "@@"',
        "<name>db.password</name>\n  <value>@@</value>",
        "<password><![CDATA[@@]]></password>",
        "localhost:5432:shop:app:@@",
        "-uroot -p@@",
        "sqlcmd -S localhost -U sa -P @@",
        "<password>\n  @@\n</password>",
        '<property name="password">\n  <value>@@</value>',
        "│ DB_PASSWORD │ @@ │",
        'KEY = os.environ.get(\n    "SHOP_SECRET",\n    "@@",\n)',
        "jwtSecret:\n    '@@',\n",
        'API_TOKEN = (\n    "@@"\n)',
        "const password = `@@`;",
        "EXISTING_SECRET=@@",
    ],
)
def test_only_the_secret_is_taken_out_of_a_text(form):
    assert Redactor().text(form.replace("@@", SECRET, 2)) == form.replace("@@", "<redacted>", 2)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Server=db;Password=my plum tree;Pooling=true", "Server=db;Password=<redacted>;Pooling=true"),
        ("password=plum,tree&bush&page=2", "password=<redacted>&page=2"),
        ('"password": "plum\\"tree", "port": 1', '"password": "<redacted>", "port": 1'),
        ("password: my plum tree # the old one", "password: <redacted> # the old one"),
        ("{api_keys: [ab, cd], port: 1}", "{api_keys: [<redacted>], port: 1}"),
    ],
)
def test_a_secret_in_a_setting_may_hold_spaces_and_punctuation(text, shown):
    assert Redactor().value("line 3", text) == shown


@pytest.mark.parametrize(
    ("name", "value"),
    {
        "GOOGLE_APPLICATION_CREDENTIALS": "/etc/shop/account.json",
        "AUTH_USER_MODEL": "shop.User",
        "TOKEN_BUDGET": "4096",
        "MAX_NEW_TOKENS": "2048",
        "PASS_THRESHOLD": "0.85",
        "JWT_ALGORITHM": "HS256",
        "GIT_CONFIG_KEY_0": "safe.directory",
        "DATABASE_DSN": "postgres://localhost/shop",
        "IMAGE": "shop@sha256:3f786850e387550fdab836ed7e6dc881de23001b",
        "PATH": "/nix/store/9krlzvny65gdc8s7kpb6lkx8cd02c25b-python3-3.11.2/bin",
        "/tolerations/0/key": "dedicated",
        "/server/proxy_pass": "http://backend/api",
        "/db/password": "${DB_PASSWORD}",
        "/image/tag": "3f786850e387550fdab836ed7e6dc881de23001b",
        "/auth/existingSecret": "shop-db",
        "/kafka.producer.key-serializer": "org.example.LongSerializer",
    }.items(),
)
def test_a_value_that_is_only_about_secrets_stays_readable(name, value):
    assert Redactor().value(name, value) == value


@pytest.mark.parametrize(
    "line",
    [
        "FAILED tests/test_auth.py::test_token[key=a] - KeyError: 'API_KEY'",
        "test_password_reset: FAILED",
        "--- PASS: TestHTTP2ServerWithTLS13AndIPv6Only",
        "test_s3_utf8_i18n_v2_to_v3_e2e",
        "Error: invalid token: expired",
        "ERROR auth: connection refused",
        "Bearer authentication failed",
        "PASS src/auth.test.js",
        "assert token == 5",
        "self.password = password",
        "send(auth=auth, cookies=merge_cookies(jar, more))",
        "pyjwt==2.8.0 jsonwebtoken: 9.0.0",
        "hf_hub_download_with_retry()",
        "docker run -u node:node shop",
        "http://localhost:8080?mail=me@shop.example",
        'key = "user_id"',
        'headers = {"Authorization": f"Bearer {token}"}',
        "credentials: 'include',",
        "ValueError: Invalid password: too short",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "uses: actions/checkout@3f786850e387550fdab836ed7e6dc881de23001b",
        'secrets:\n  "region": eu',
    ],
)
def test_what_tells_one_failure_from_another_stays_readable(line):
    assert Redactor().text(line) == line


@pytest.mark.parametrize(
    "line",
    [
        "Uid=sa;Pwd={plum4tree};",
        "DB_PASSWORD=plum_${STAGE}",
        'key = "plum_tree_bush"',
        "password=`a`plum7",
        "export TAG=1 X=3f786850e387550fdab836ed7e6dc881de23001b",
    ],
)
def test_a_secret_that_looks_like_code_is_still_hidden(line):
    shown = Redactor().text(line)
    assert "plum" not in shown and "3f78" not in shown


def test_a_password_that_is_an_everyday_word_does_not_blot_out_test_names():
    redactor, line = knowing(DB_PASSWORD="test", PGPASSWORD="shop"), "npm test: test_shop_opens failed"
    assert (redactor.value("DB_PASSWORD", "test"), redactor.text(line)) == ("<redacted>", line)


@pytest.mark.parametrize("form", ["'{head}...{tail}'", "got {head}…", "'{head}...{middle}...", "b'..... ...{tail}'"])
def test_a_secret_that_was_cut_short_is_hidden_too(form):
    parts = {"head": "orchard-wi", "middle": "y-plum-", "tail": "m-trees"}
    shown = knowing(API_TOKEN="orchard-with-many-plum-trees").text(form.format(**parts))
    assert shown == form.format(**dict.fromkeys(parts, "<redacted>"))


def test_a_value_that_was_narrowed_in_the_middle_of_a_secret_shows_no_part_of_it():
    change = Change("env", "STORE", None, "postgres://me:ab,cd@db/shop", narrowed=("postgres://me:ab", "cd@db/shop"))
    assert Redactor().deep(change).narrowed == ("postgres://me:<redacted>", "<redacted>@db/shop")


@pytest.mark.parametrize("printed", ["'plum'\\''s & pears'", "plum\\'s\\ \\&\\ pears", "plum&#x27;s &amp; pears"])
def test_a_secret_is_hidden_as_a_shell_or_a_page_quotes_it(printed):
    assert "pears" not in knowing(DB_PASSWORD="plum's & pears").text(printed)


def test_a_secret_within_a_secret_is_hidden_on_its_own():
    redactor = knowing(CREDENTIALS=f'{{"client_id": "shop", "client_secret": "{SECRET}"}}')
    assert redactor.text(f"got {SECRET} for shop") == "got <redacted> for shop"


def test_the_address_of_a_file_in_a_package_index_stays_readable():
    line = f"https://files.example/packages/4c/9b/{'1f0e3d5c7b9a' * 5}/six-1.16.0.tar.gz"
    assert Redactor().text(line) == line
