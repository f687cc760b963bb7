from pathlib import Path

import click
import requests
import yaml
from dateutil.parser import parse
from jinja2 import Template
from rich.console import Console
from tenacity import retry, stop_after_attempt

PAGE = Template("{% for s in services %}<p>{{ s.name }}: {{ s.state }} since {{ s.since.date() }}</p>{% endfor %}")


@retry(stop=stop_after_attempt(3))
def notify(hook):
    requests.post(hook, timeout=5).raise_for_status()


@click.command()
@click.argument("target", type=click.Path(path_type=Path))
@click.option("--dry-run/--no-dry-run", default=False, envvar="DRY_RUN")
@click.option("--hook", help="Call this address afterwards.")
def publish(target, dry_run, hook):
    services = yaml.safe_load(Path("services.yaml").read_text())
    page = PAGE.render(services=[{**service, "since": parse(service["since"])} for service in services])
    Console().print(f"Rendered {len(services)} services")
    if dry_run:
        return
    target.write_text(page)
    if hook:
        notify(hook)
