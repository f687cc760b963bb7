"""`whybreak completion`"""

import click


@click.command(
    "completion",
    epilog="""\b
Examples:
  eval "$(whybreak completion bash)"    # in ~/.bashrc
  eval "$(whybreak completion zsh)"     # in ~/.zshrc, after compinit
  whybreak completion fish | source     # in ~/.config/fish/config.fish""",
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(ctx: click.Context, shell: str) -> int:
    """Print the completion script for bash, zsh or fish."""
    from click.shell_completion import shell_complete

    return shell_complete(ctx.find_root().command, {}, "whybreak", "_WHYBREAK_COMPLETE", f"{shell}_source")
